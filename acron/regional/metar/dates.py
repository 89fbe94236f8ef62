"""The dates that are written with METAR reports, which hold only the day of their month."""

import datetime
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from acron.core.errors import InputError
from acron.regional.metar.report import Report

_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_YEAR, _NAME = r"(?:19|20|21)\d\d", rf"(?:{'|'.join(_MONTHS)})[A-Z]{{0,6}}"
_FORMS = (
    rf"({_YEAR})[-/.](\d\d?|{_NAME})[-/.](\d\d?)",
    rf"({_YEAR})(\d\d)(\d\d)(?=T?\d{{4}}(?:\d\d)?(?!\d))",
    rf"(\d\d?)(?P<sign>[-/.])(\d\d?)(?P=sign)({_YEAR}|\d\d)",
    rf"(\d\d?)(?:ST|ND|RD|TH|\.)?[- ]?({_NAME})[-,.]? ?({_YEAR}|(?<=-)\d\d)",
    rf"({_NAME})\.? (\d\d?)(?:ST|ND|RD|TH)?,? +({_YEAR})",
)
_TIME = (
    r"(?:[T\s,;]{0,3}(?P<hour>\d\d?)[: ]?(?P<minute>\d\d)(?::?\d\d)?(?P<half> ?[AP]M)?"
    r"(?![-/.]\w{1,3}[-/.]))?(?!\d)"  # the year of a second date is no time
)
DATE = re.compile(rf"(?<![A-Z0-9./])(?:{'|'.join(_FORMS)}){_TIME}")
# Year, month and day as columns or run together; Unix time in s or ms; a spreadsheet's days.
_NUMBERS = re.compile(
    rf"(?<!\S)(?:({_YEAR})[, ]*(\d\d?)[, ]*(\d\d?)|(\d{{9,10}})(?:000)?|([2-5]\d{{4}}[.,]\d+))"
    r"(?![^\s,])"
)
_UNIX_EPOCH, _SHEET_EPOCH = datetime.datetime(1970, 1, 1), datetime.datetime(1899, 12, 30)
_HOUR = datetime.timedelta(hours=1)
_ORDERS = ("YMD", "DMY", "MDY")
_IN_UTC, _IN_LOCAL_TIME, _WITHIN_A_DAY, _FAR = range(4)  # how well a date suits a report


class WrittenDate(NamedTuple):
    """A date found in text, with each way in which it can be read."""

    text: str
    readings: dict[str, datetime.datetime]  # by each of `_ORDERS` in which it is a date
    has_time: bool
    is_sure: bool  # False for what may be other figures: it counts only if it suits the report
    is_count: bool = False  # of seconds or days, which must also have the report's minute


def dates_in(text: str) -> list[WrittenDate]:
    """Return the dates in upper-case text: written ones in its order, and then bare numbers."""
    return [*map(_written_date, DATE.finditer(text)), *_bare_numbers(text)]


def report_dates(
    reports: Sequence[tuple[Report, Sequence[WrittenDate]]],
) -> Iterator[datetime.date | InputError | None]:
    """Yield the date that best suits each report of those written with it, or why none does.

    Where 02/01/26 suits a report in two orders, the order that suits the whole file best counts.
    """
    suited = [_best_by_order(*pair) for pair in reports]
    misfits: Counter[str] = Counter()
    for best in filter(None, suited):
        misfits.update({order: best[order][0] if order in best else _FAR for order in _ORDERS})
    for (report, written), best in zip(reports, suited, strict=True):
        least = min((misfits[order] for order in best), default=0)
        dates = {date for order, (_, _, date) in best.items() if misfits[order] == least}
        sure = next((one for one in written if one.is_sure), None)
        if sure and not dates:  # such as the date that heads a month of reports
            dates = {time.date() for time in sure.readings.values()}
        if sure and len(dates) != 1:
            why = f"may be {' or '.join(map(str, sorted(dates)))}" if dates else "is not a date"
            yield InputError(f"{report.title}: {sure.text} {why}; write it as YYYY-MM-DD")
        else:
            yield min(dates, default=None)


def _best_by_order(
    report: Report, written: Sequence[WrittenDate]
) -> dict[str, tuple[int, float, datetime.date]]:
    """Return each order's best misfit, hours from the report's time, and UTC date of the report."""
    best: dict[str, tuple[int, float, datetime.date]] = {}
    for one in written:
        for order, time in one.readings.items():
            if one.is_count and (time.minute - report.time.minute) % 15:  # zones go by quarters
                continue
            days = (time.date() + datetime.timedelta(offset) for offset in (0, -1, 1))
            if date := next((day for day in days if day.day == report.day), None):
                if one.has_time:
                    ahead_h = (time - datetime.datetime.combine(date, report.time)) / _HOUR
                else:  # its own day counts as UTC, though for less than an exact time does
                    ahead_h = 0.9 if date == time.date() else 12.0
                misfit = _IN_LOCAL_TIME if -12.5 <= ahead_h <= 14.5 else _WITHIN_A_DAY
                fit = _IN_UTC if abs(ahead_h) < 1.0 else misfit, abs(ahead_h), date
                if order not in best or fit[:2] < best[order][:2]:
                    best[order] = fit
    return best


def _written_date(found: re.Match[str]) -> WrittenDate:
    parts = [part for part in found.groups()[:-3] if part and part != found["sign"]]
    hour, minute = int(found["hour"] or 0), int(found["minute"] or 0)
    if found["half"]:
        hour = hour % 12 + 12 * ("P" in found["half"])
    has_time = bool(found["hour"]) and hour <= 24 and minute < 60
    time = datetime.timedelta(hours=hour, minutes=minute) * has_time
    # Only a date in figures with its year last, or in two figures, can be read in several orders.
    only = "YMD" if found[1] or found[4] else "MDY" if parts[0].isalpha() else "DMY"
    readings = {}
    for order in _ORDERS:
        year, month, day = (parts[(order if found["sign"] else only).index(at)] for at in "YMD")
        with suppress(ValueError):
            if len(year) > 1:
                number = _MONTHS.index(month[:3]) + 1 if month.isalpha() else int(month)
                century = 0 if year[2:] else 1900 if int(year) >= 69 else 2000  # as POSIX has it
                readings[order] = datetime.datetime(century + int(year), number, int(day)) + time
    return WrittenDate(text=found[0], readings=readings, has_time=has_time, is_sure=True)


def _bare_numbers(text: str) -> Iterator[WrittenDate]:
    """Yield the numbers in text that may be dates."""
    for found in _NUMBERS.finditer(text):
        year, month, day, unix_s, days = found.groups()
        with suppress(ValueError):
            if unix_s:
                time = _UNIX_EPOCH + datetime.timedelta(seconds=int(unix_s))
            elif days:
                minutes = round(float(days.replace(",", ".")) * 24 * 60)
                time = _SHEET_EPOCH + datetime.timedelta(minutes=minutes)
            else:
                time = datetime.datetime(int(year), int(month), int(day))
            readings = dict.fromkeys(_ORDERS, time)
            yield WrittenDate(
                text=found[0],
                readings=readings,
                has_time=not year,
                is_sure=False,
                is_count=not year,
            )
