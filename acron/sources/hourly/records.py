"""The one shape that every format's reader returns: a place, and a row for every hour."""

import calendar
import datetime
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron import physics
from acron.core.arrays import Floats
from acron.core.conditions import Values
from acron.core.errors import InputError
from acron.core.units import DAY_S, HOUR_S
from acron.terrain.land import HIGHEST_SITE_M, LOWEST_SITE_M

Integers = NDArray[np.int64]

NO_CEILING_M = 20_000.0
CLEAREST_M = 300_000.0
_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
_FIRST_S, _LAST_S = (calendar.timegm((year, 1, 1, 0, 0, 0)) for year in (1901, 2200))
_MOST_YEARS = 50
_HIGH_SUN_DEG = 20.0
_FEBRUARY_29 = 59  # days after New Year

# A value outside its range counts as missing, which covers most formats' missing-value codes.
# Each value belongs to its time stamp, unless it is marked as of the hour before the stamp.
RANGES = {
    "air_c": (-90.0, 60.0),
    "dew_point_c": (-100.0, 40.0),
    "relative_humidity": (0.001, 1.1),
    "station_pressure_hpa": (400.0, 1100.0),
    "sea_level_pressure_hpa": (850.0, 1100.0),
    "wind_mps": (0.0, 90.0),
    "wind_from_deg": (0.0, 360.0),
    "gust_mps": (0.0, 120.0),
    "total_cover": (0.0, 1.0),
    "opaque_cover": (0.0, 1.0),
    "low_cover": (0.0, 1.0),
    "middle_cover": (0.0, 1.0),
    "high_cover": (0.0, 1.0),
    "ceiling_m": (1.0, NO_CEILING_M),  # above the station
    "visibility_m": (0.0, CLEAREST_M),
    "snow_depth_m": (0.0, 9.0),
    "ghi_wm2": (0.0, 1500.0),  # the mean of the hour before
    "precipitation_mm": (0.0, 150.0),  # as water, in the hour before
    "snow_share": (0.0, 1.0),  # of that
    "coded_mm_h": (0.0, 150.0),  # the usual rate for the present weather
    "coded_fog": (0.0, 1.0),  # 1 if the present weather is fog
}


class Place(NamedTuple):
    name: str
    latitude_deg: float
    longitude_deg: float
    elevation_m: float | None
    utc_offset_h: float


@dataclass(frozen=True, eq=False)
class HourlyRecords:
    """A file's measurements, an hour apart and with NaN for what is missing.

    Hours are numbered from the first time stamp, and go on past both ends of the file.
    """

    format_name: str
    place: Place
    start_s: float  # the first time stamp, as Unix time
    columns: Mapping[str, Floats]  # one for each of `RANGES`
    wraps: bool  # whether it is one calendar year, which then stands for every year
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.columns["air_c"])

    def time(self, hour: float, zone: datetime.tzinfo | None = None) -> datetime.datetime:
        """Return an hour's time stamp, by default in the place's own time zone."""
        zone = zone or datetime.timezone(datetime.timedelta(hours=self.place.utc_offset_h))
        return (_EPOCH + datetime.timedelta(seconds=self.start_s + HOUR_S * hour)).astimezone(zone)

    def rows(self, hours: Integers) -> Integers:
        """Return the row that stands for each hour. Outside the file its nearest day repeats."""
        count = len(self)
        if self.wraps:
            return self._rows_of_year(hours)
        if count < 24:
            return np.clip(hours, 0, count - 1)
        after = np.where(hours < count, hours, count - 24 + (hours - count) % 24)
        return np.where(hours < 0, hours % 24, after)

    def sun_elevation_deg(self, hours: Values) -> Floats:
        """Return the sun's elevation over the place, at hours that need not be whole."""
        days, utc_s = np.divmod(self.start_s + HOUR_S * hours, DAY_S)
        latitude_deg, longitude_deg = self.place.latitude_deg, self.place.longitude_deg
        sun = physics.solar_position(days + 1, utc_s / HOUR_S, 0, latitude_deg, longitude_deg, 1970)
        return np.asarray(sun[0])

    def _rows_of_year(self, hours: Integers) -> Integers:
        """Match the calendar. A missing 29 February repeats the 28th; a spare one is skipped."""
        dates = np.datetime64(self.time(0).date()) + hours // 24
        years = dates.astype("datetime64[Y]")
        days = (dates - years).astype(np.int64)
        length = ((years + 1).astype("datetime64[D]") - years).astype(np.int64)
        days += (days >= _FEBRUARY_29) * (len(self) // 24 - length)
        return np.asarray(24 * days + hours % 24)


def hourly_records(
    format_name: str,
    place: Place,
    times_s: Floats,
    columns: Mapping[str, Floats],
    wraps: bool = False,
    notes: Iterable[str] = (),
) -> HourlyRecords:
    """Check a reader's values and lay them out by hour. `times_s` is Unix time, in any order."""
    _check_place(place)
    if not times_s.size:
        raise InputError("has no hourly rows")
    start_s, end_s = float(times_s.min()), float(times_s.max())
    if not _FIRST_S <= start_s <= end_s < _LAST_S:
        raise InputError("its times should lie in the years from 1901 to 2199")
    if end_s - start_s > _MOST_YEARS * 366 * DAY_S:
        raise InputError(f"its times should span at most {_MOST_YEARS} years")
    if ((times_s - start_s) % HOUR_S).any():
        raise InputError("its times should be whole hours apart")
    rows = ((times_s - start_s) // HOUR_S).astype(np.int64)
    laid_out = {name: np.full(rows.max() + 1, np.nan) for name in RANGES}
    for name, values in columns.items():
        least, most = RANGES[name]
        laid_out[name][rows] = np.where((least <= values) & (values <= most), values, np.nan)
    if all(np.isnan(values).all() for values in laid_out.values()):
        raise InputError("has no values that acron can use, such as temperature, wind or cloud")
    if repeats := rows.size - np.unique(rows).size:
        notes = (*notes, f"{repeats} rows repeat an earlier time, and take its place.")
    records = HourlyRecords(
        format_name=format_name,
        place=place,
        start_s=start_s,
        columns=laid_out,
        wraps=wraps,
        notes=tuple(notes),
    )
    # No cloud leaves nothing of a high sun, so such zeros stand for missing values.
    zeros = np.flatnonzero(laid_out["ghi_wm2"] == 0.0)
    laid_out["ghi_wm2"][zeros[records.sun_elevation_deg(zeros - 0.5) > _HIGH_SUN_DEG]] = np.nan
    return records


def spread_totals(totals_mm: Floats, periods_h: Floats, times_s: Floats) -> Floats:
    """Return each row's own precipitation, where some totals are for several hours.

    Such a total, less the shorter ones within its period, is shared by the rows that have none.
    """
    order = np.argsort(times_s, kind="stable")
    totals_mm, periods_h, times_s = totals_mm[order], periods_h[order], times_s[order]
    hourly_mm = np.where(periods_h > 1, np.nan, totals_mm)
    longer = np.flatnonzero((periods_h > 1) & np.isfinite(totals_mm))
    firsts = np.searchsorted(times_s, times_s - HOUR_S * periods_h, "right")
    for row in longer[np.argsort(periods_h[longer], kind="stable")]:
        period_mm = hourly_mm[firsts[row] : row + 1]
        unknown = np.isnan(period_mm)
        period_mm[unknown] = max(totals_mm[row] - np.nansum(period_mm), 0.0) / max(unknown.sum(), 1)
    return np.asarray(hourly_mm[np.argsort(order)])


def _check_place(place: Place) -> None:
    limits = {
        "latitude": (place.latitude_deg, -90.0, 90.0),
        "longitude": (place.longitude_deg, -180.0, 180.0),
        "time zone": (place.utc_offset_h, -12.0, 14.0),
        "elevation": (place.elevation_m or 0.0, LOWEST_SITE_M, HIGHEST_SITE_M),
    }
    for name, (value, least, most) in limits.items():
        if not least <= value <= most:
            raise InputError(f"its {name} should be from {least:g} to {most:g}, not {value:g}")
