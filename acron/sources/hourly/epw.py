"""Reads EnergyPlus weather files (EPW)."""

import math
import re
from collections.abc import Sequence

import numpy as np

from acron.core.arrays import Floats
from acron.core.errors import InputError
from acron.sources.hourly.csv_table import Row, check_widths, numbers
from acron.sources.hourly.present_weather import UNKNOWN, PresentWeather, coded_columns, of_epw_code
from acron.sources.hourly.records import HourlyRecords, Place
from acron.sources.hourly.station_year import stamp_of, station_records

# The position of each quantity, its name in the format, and the factor to acron's unit.
_FIELDS = {
    "air_c": (6, "dry bulb temperature", 1.0),
    "dew_point_c": (7, "dew point", 1.0),
    "relative_humidity": (8, "relative humidity", 0.01),
    "station_pressure_hpa": (9, "station pressure", 0.01),
    "ghi_wm2": (13, "global horizontal radiation", 1.0),
    "wind_from_deg": (20, "wind direction", 1.0),
    "wind_mps": (21, "wind speed", 1.0),
    "total_cover": (22, "total sky cover", 0.1),
    "opaque_cover": (23, "opaque sky cover", 0.1),
    "visibility_m": (24, "visibility", 1.0),
    "ceiling_m": (25, "ceiling height", 1.0),
    "snow_depth_m": (30, "snow depth", 0.01),
    "precipitation_mm": (33, "liquid precipitation depth", 1.0),
}
_OBSERVED, _CODES, _PERIOD = 26, 27, 34
_LEAST_FIELDS, _MOST_FIELDS = 26, 35  # older files end early
_MISSING_MM, _MISSING_VISIBILITIES = 999.0, (777.7, 999.0, 9999.0)


def is_epw(rows: Sequence[Row]) -> bool:
    return rows[0].text(0).upper() == "LOCATION"


def read_epw(rows: Sequence[Row]) -> HourlyRecords:
    """Return the records of an EPW file's rows."""
    location = rows[0]
    elevation_m = location.number(9, "elevation")
    place = Place(
        name=location.text(1),
        latitude_deg=location.number(6, "latitude"),
        longitude_deg=location.number(7, "longitude"),
        utc_offset_h=location.number(8, "time zone"),
        elevation_m=None if math.isnan(elevation_m) else elevation_m,
    )
    titles = [row.text(0).upper() for row in rows[:20]]
    if "DATA PERIODS" not in titles:
        raise InputError("an EPW file's header should end with a DATA PERIODS line")
    count = titles.index("DATA PERIODS") + 1
    header, data = rows[:count], rows[count:]
    if (an_hour := header[-1].number(2, "number of records an hour")) > 1:
        raise header[-1].refusal(f"has {an_hour:g} records an hour, and acron reads only one")
    check_widths(data, _LEAST_FIELDS, _MOST_FIELDS)

    times = (
        numbers(data, *field).tolist() for field in enumerate(("year", "month", "day", "hour"))
    )
    stamps = [stamp_of(*time) for time in zip(data, *times, strict=True)]
    columns = {key: factor * numbers(data, at, name) for key, (at, name, factor) in _FIELDS.items()}
    columns["visibility_m"] = _visibility_m(columns["visibility_m"])
    columns["precipitation_mm"][columns["precipitation_mm"] >= _MISSING_MM] = np.nan
    columns["ghi_wm2"] = _hourly_ghi_wm2(columns["ghi_wm2"], header, place)
    columns |= coded_columns(map(_present_weather, data))
    periods_h = numbers(data, _PERIOD, "liquid precipitation quantity")
    return station_records("EPW", place, stamps, columns, periods_h)


def _present_weather(row: Row) -> PresentWeather:
    if row.number(_OBSERVED, "present weather observation") != 0.0:
        return UNKNOWN
    # A spreadsheet drops the leading zeros, unless an apostrophe keeps them.
    code = Row(line=row.line, cells=[row.text(_CODES).strip("'")]).number(0, "present weather code")
    return of_epw_code(int(code)) if 0 <= code < 1e9 else UNKNOWN


def _visibility_m(coded: Floats) -> Floats:
    """Convert the format's kilometres, unless the file plainly has metres, as some TMYx do."""
    values = np.where(np.isin(coded, _MISSING_VISIBILITIES), np.nan, coded)
    is_in_metres = np.count_nonzero(values > 1000.0) > np.count_nonzero(values <= 1000.0)
    return values if is_in_metres else 1000.0 * values


def _hourly_ghi_wm2(ghi_wm2: Floats, header: Sequence[Row], place: Place) -> Floats:
    """Move PVGIS's irradiance, which is of a moment near the stamp in UTC, to mid-hour."""
    comments = " ".join(row.text(1) for row in header)
    found = re.search(r"Irradiance Time Offset \(h\): *(-?\d\.?\d*)", comments)
    if not (found and ghi_wm2.size):
        return ghi_wm2
    hours = np.arange(ghi_wm2.size)
    known_wm2 = np.where(ghi_wm2 < 9999.0, ghi_wm2, np.nan)
    measured_h = hours + float(found[1]) + place.utc_offset_h
    return np.asarray(np.interp(hours - 0.5, measured_h, known_wm2))
