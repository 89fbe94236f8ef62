"""Reads NREL's typical meteorological years (TMY3), and files in their layout."""

import math
import re
from collections.abc import Sequence

import numpy as np

from acron.core.arrays import Floats
from acron.sources.hourly.csv_table import Row, check_widths, heading_key, numbers
from acron.sources.hourly.present_weather import coded_columns, of_wmo_code
from acron.sources.hourly.records import HourlyRecords, Place
from acron.sources.hourly.station_year import Stamp, stamp_of, station_records

# The heading of each quantity, and the factor to acron's unit.
_FIELDS = {
    "air_c": ("Dry-bulb (C)", 1.0),
    "dew_point_c": ("Dew-point (C)", 1.0),
    "relative_humidity": ("RHum (%)", 0.01),
    "station_pressure_hpa": ("Pressure (mbar)", 1.0),
    "ghi_wm2": ("GHI (W/m^2)", 1.0),
    "wind_from_deg": ("Wdir (degrees)", 1.0),
    "wind_mps": ("Wspd (m/s)", 1.0),
    "total_cover": ("TotCld (tenths)", 0.1),
    "opaque_cover": ("OpqCld (tenths)", 0.1),
    "visibility_m": ("Hvis (m)", 1.0),
    "ceiling_m": ("CeilHgt (m)", 1.0),
    "precipitation_mm": ("Lprecip depth (mm)", 1.0),
}
_DATE, _TIME = "Date (MM/DD/YYYY)", "Time (HH:MM)"
_PERIOD, _CODE = "Lprecip quantity (hr)", "PresWth (METAR code)"  # the codes are WMO's numbers
_UNLIMITED_VISIBILITY = 7777.0
_DATE_FORM, _TIME_FORM = re.compile(r"(\d\d?)/(\d\d?)/(\d{2,4})"), re.compile(r"(\d\d?)(?::00)+")


def is_tmy3(rows: Sequence[Row]) -> bool:
    return len(rows) > 1 and heading_key(_DATE) in _headings(rows[1])


def read_tmy3(rows: Sequence[Row]) -> HourlyRecords:
    """Return the records of a TMY3 file's rows."""
    station, header, *data = rows
    elevation_m = station.number(6, "elevation")
    place = Place(
        name=station.text(1),
        utc_offset_h=station.number(3, "time zone"),
        latitude_deg=station.number(4, "latitude"),
        longitude_deg=station.number(5, "longitude"),
        elevation_m=None if math.isnan(elevation_m) else elevation_m,
    )
    headings = _headings(header)
    if heading_key(_TIME) not in headings:
        raise header.refusal(f"should have a column {_TIME}")
    width = max(headings.values()) + 1
    check_widths(data, width, width)

    def column(heading: str) -> Floats:
        at = headings.get(heading_key(heading))
        return np.full(len(data), np.nan) if at is None else numbers(data, at, heading)

    stamps = [
        _stamp(row, headings[heading_key(_DATE)], headings[heading_key(_TIME)]) for row in data
    ]
    columns = {key: factor * column(heading) for key, (heading, factor) in _FIELDS.items()}
    columns["visibility_m"][columns["visibility_m"] == _UNLIMITED_VISIBILITY] = np.nan
    columns |= coded_columns(map(of_wmo_code, column(_CODE).tolist()))
    return station_records("TMY3", place, stamps, columns, column(_PERIOD))


def _headings(header: Row) -> dict[str, int]:
    return {heading_key(cell): at for at, cell in enumerate(header.cells) if cell.strip()}


def _stamp(row: Row, date_at: int, time_at: int) -> Stamp:
    date, time = _DATE_FORM.fullmatch(row.text(date_at)), _TIME_FORM.fullmatch(row.text(time_at))
    if not date:
        raise row.refusal(f"the date should be MM/DD/YYYY, not {row.text(date_at)[:40]!r}")
    if not time:
        raise row.refusal(f"the time should be HH:00, not {row.text(time_at)[:40]!r}")
    month, day, year = map(int, date.groups())
    return stamp_of(row, year, month, day, int(time[1]))
