"""What EPW and TMY3 files share: their calendar, and their codes for ceiling and precipitation."""

import calendar
import datetime
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from acron.core.arrays import Floats
from acron.core.units import HOUR_S
from acron.sources.hourly.csv_table import Row
from acron.sources.hourly.records import (
    NO_CEILING_M,
    RANGES,
    HourlyRecords,
    Place,
    hourly_records,
    spread_totals,
)

_COMMON_YEAR, _LEAP_YEAR = 2026, 2024  # in which a typical year is laid out
_UNLIMITED_CEILINGS_M = (22_000.0, 77_777.0)
_CIRROFORM_CODE, _CIRROFORM_M = 88_888.0, 8000.0
_LONGEST_PERIOD_H = 24
_LEAST_PLACEHOLDER_HOURS = 30 * 24


class Stamp(NamedTuple):
    """A row's time, in local standard time."""

    date: datetime.date
    hour: int  # 1 to 24


def stamp_of(row: Row, year: float, month: float, day: float, hour: float) -> Stamp:
    """Return a checked time stamp. Hour 0 becomes hour 24 of the day before."""
    if hour not in range(25):
        raise row.refusal(f"the hour should be a whole number from 1 to 24, not {hour:g}")
    try:
        # Tools write typical years with any year, and spreadsheets drop the century.
        full_year = int(year) + (2000 if year < 50 else 1900 if year < 100 else 0)
        date = datetime.date(full_year, int(month), int(day))
        return Stamp(date=date - datetime.timedelta(hour == 0), hour=int(hour) or 24)
    except (ValueError, OverflowError):
        raise row.refusal(f"there is no day {day:g} of month {month:g} in {year:g}") from None


def station_records(
    format_name: str,
    place: Place,
    stamps: Sequence[Stamp],
    columns: Mapping[str, Floats],
    periods_h: Floats,
    notes: Sequence[str] = (),
) -> HourlyRecords:
    """Return a station's records. `periods_h` is how long each precipitation total took."""
    dates = [stamp.date for stamp in stamps]
    is_typical = _is_typical(stamps)
    year = _typical_year(dates) if is_typical else None
    if year:
        moved = {date: _in_year(date, year) for date in set(dates)}
        dates = [moved[date] for date in dates]
    hours = 24.0 * (np.array([date.toordinal() for date in dates]) - _ordinal(1970))
    hours += [stamp.hour for stamp in stamps]
    times_s = HOUR_S * hours - np.round(HOUR_S * place.utc_offset_h)
    wraps = bool(year and np.ptp(hours) + 1 == 24 * (365 + calendar.isleap(year)))

    columns, notes = dict(columns), list(notes)
    columns["ceiling_m"] = _ceiling_m(columns["ceiling_m"])
    totals_mm = columns["precipitation_mm"]
    if _is_in_tenths(totals_mm):
        totals_mm = totals_mm / 10.0
        notes.append(
            "Its precipitation is in steps of 0.01 inch times ten, so it is divided by 10."
        )
    most_mm = RANGES["precipitation_mm"][1]
    if too_high := np.count_nonzero(totals_mm > most_mm):
        notes.append(f"{too_high} precipitation totals over {most_mm:g} mm are left out.")
    totals_mm = np.where((totals_mm >= 0.0) & (totals_mm <= most_mm), totals_mm, np.nan)
    periods_h = np.where(periods_h <= _LONGEST_PERIOD_H, periods_h, 1.0)
    columns["precipitation_mm"] = spread_totals(totals_mm, periods_h, times_s)
    for name in ("ceiling_m", "visibility_m", "precipitation_mm"):
        # Tools that lack a quantity often write one number all the way down.
        if len(stamps) >= _LEAST_PLACEHOLDER_HOURS and np.ptp(columns[name]) == 0.0:
            del columns[name]
    return hourly_records(format_name, place, times_s, columns, wraps, notes)


def _ordinal(year: int) -> int:
    return datetime.date(year, 1, 1).toordinal()


def _is_typical(stamps: Sequence[Stamp]) -> bool:
    """Return whether the rows are one calendar year, or months of different years."""
    dates = {stamp.date for stamp in stamps}
    if not dates or len({(date.month, date.day) for date in dates}) < len(dates):
        return False
    first, last = min(dates), max(dates)
    is_whole_year = first.year == last.year and (last - first).days >= 364
    return is_whole_year or len({date.year for date in dates}) > 1 + _runs_on(first, last, dates)


def _runs_on(first: datetime.date, last: datetime.date, dates: set[datetime.date]) -> bool:
    """Return whether the days follow one another over a New Year, but for short gaps."""
    return (last - first).days < min(len(dates) + 31, 366)


def _typical_year(dates: Sequence[datetime.date]) -> int:
    """Return a year of the right length: the file's own, if it has only one."""
    is_leap = sum((date.month, date.day) == (2, 29) for date in dates) > 1
    years = {date.year for date in dates}
    if len(years) == 1 and 1901 < min(years) < 2199 and calendar.isleap(min(years)) == is_leap:
        return min(years)
    return _LEAP_YEAR if is_leap else _COMMON_YEAR


def _in_year(date: datetime.date, year: int) -> datetime.date:
    """Move a date to a year. A lone 29 February comes from 00:00 on 1 March, and is the 28th."""
    return datetime.date(year, date.month, min(date.day, calendar.monthrange(year, date.month)[1]))


def _ceiling_m(coded_m: Floats) -> Floats:
    ceiling_m = np.where(np.isin(coded_m, _UNLIMITED_CEILINGS_M), NO_CEILING_M, coded_m)
    return np.where(coded_m == _CIRROFORM_CODE, _CIRROFORM_M, ceiling_m)


def _is_in_tenths(totals_mm: Floats) -> bool:
    """Return whether totals are in tenths of a millimetre, as in many files made from US gauges.

    Those count hundredths of an inch, so 3, 5 and 8 are common, and 1, 2 and 4 are rare.
    """
    steps, between = (np.isin(totals_mm, some).sum() for some in ((3, 5, 8), (1, 2, 4)))
    fractions = np.count_nonzero(totals_mm % 1.0 > 0.0)
    return bool(steps >= 20 and steps > 2 * (between + fractions))
