"""Finding reports in text, as people paste it and as archives write it, and dating them."""

import datetime
import re
from collections.abc import Iterable
from typing import NamedTuple

from acron.core.errors import InputError
from acron.regional.report import Report, decode

STATION = r"[A-Z][A-Z0-9]{3}"
_HEAD = re.compile(
    rf"(?<![A-Z0-9/])(?:(?:METAR|SPECI|COR)\s+){{0,3}}({STATION})\s+(\d{{6}})Z?(?!\w)"
)
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_YEAR, _NUMBER, _MONTH = r"((?:19|20|21)\d\d)", r"(\d\d?)", rf"({'|'.join(_MONTHS)})[A-Z]*"
_DATE_FORMS = (
    rf"{_YEAR}[-/.]{_NUMBER}[-/.]{_NUMBER}",
    rf"{_YEAR}(\d\d)(\d\d)\d{{4}}",
    rf"{_NUMBER}[-/.]{_NUMBER}[-/.]{_YEAR}",
    rf"{_NUMBER}[- ]{_MONTH}[- ]{_YEAR}",
    rf"{_MONTH} {_NUMBER},? {_YEAR}",
)
_DATE = re.compile(rf"(?<![A-Z0-9])(?:{'|'.join(_DATE_FORMS)})(?!\d)")
_REPORT_ENDS = re.compile(rf'[=#",;`]|\n[^\s,;]*[,;]|{_DATE.pattern}')
_EXAMPLE = "KSFO 151756Z 28012KT 10SM FEW020 18/11 A3002"
_LONGEST_GAP_DAYS = 62  # between two months that have a 31st


class Bulletin(NamedTuple):
    reports: tuple[Report, ...]  # in the order of the text
    refused: tuple[str, ...]  # why each of the others could not be read


class Dated(NamedTuple):
    time: datetime.datetime  # UTC
    report: Report


def has_report(text: str) -> bool:
    """Whether anything in the text begins as a report does."""
    return _HEAD.search(text.upper()) is not None


def read_bulletin(text: str) -> Bulletin:
    """Every report in the text. It is an `InputError` if none can be read."""
    text = "\n".join(text.upper().splitlines())
    heads = list(_HEAD.finditer(text))
    if not heads:
        raise InputError(f"found no METAR report; one begins with a station and a time: {_EXAMPLE}")
    reports, refused = [], []
    above = text[: heads[0].start()]
    for head, end in zip(heads, [*(head.start() for head in heads[1:]), None], strict=True):
        rest = text[head.end() : end]
        # A date after a report on its line is its own, unless the next report is on that line too.
        beside, breaks, below = rest.partition("\n")
        if end and not breaks:
            beside, below = "", rest
        dates, above = [*_DATE.finditer(beside), *_DATE.finditer(above)], below
        try:
            date = _date(dates[-1], int(head[2][:2])) if dates else None
            reports.append(decode(head[1], head[2], _REPORT_ENDS.split(rest, 1)[0], date))
        except InputError as error:
            refused.append(str(error))
    if not reports:
        raise InputError(refused[0])
    return Bulletin(tuple(reports), tuple(refused))


def parse_metar(text: str) -> Report:
    """One report, in any letter case, on any number of lines, with or without a date above it."""
    reports, refused = read_bulletin(text)
    if len(reports) + len(refused) > 1:
        raise InputError("this text holds several METAR reports; read_bulletin reads them all")
    return reports[0]


def in_time_order(reports: Iterable[Report], not_after: datetime.date) -> tuple[Dated, ...]:
    """One station's reports with their dates. Of two for one time, the later in the text counts.

    A report has only the day of its month. It takes the date nearest to its date line, or else to
    the report before it. The first takes, failing that, the last date up to `not_after`.
    """
    by_time: dict[datetime.datetime, Report] = {}
    date = None
    for report in reports:
        near = report.near_date or date
        offsets = (
            sorted(range(-_LONGEST_GAP_DAYS, _LONGEST_GAP_DAYS), key=abs)
            if near
            else range(0, -_LONGEST_GAP_DAYS, -1)
        )
        dates = ((near or not_after) + datetime.timedelta(days) for days in offsets)
        date = next(date for date in dates if date.day == report.day)
        by_time[datetime.datetime.combine(date, report.time, datetime.UTC)] = report
    return tuple(Dated(time, by_time[time]) for time in sorted(by_time))


def _date(found: re.Match[str], day: int) -> datetime.date:
    """Where 01/02/2026 could be either of two dates, it is the one on the report's day."""
    parts = [part for part in found.groups() if part]
    numbers = [_MONTHS.index(part) + 1 if part in _MONTHS else int(part) for part in parts]
    if len(parts[0]) < len(parts[2]):  # the year is last
        first, second, year = numbers
        day_is_first = parts[1] in _MONTHS or (parts[0] not in _MONTHS and first == day)
        numbers = [year, second, first] if day_is_first else [year, first, second]
        if "".join(parts).isdigit() and numbers[2] != day:
            raise InputError(f"{found[0]} is not on its report's day; write it as YYYY-MM-DD")
    try:
        return datetime.date(*numbers)
    except ValueError:
        raise InputError(f"{found[0]} is not a date") from None
