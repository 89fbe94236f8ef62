"""Finding reports in text, as people paste it and as archives write it, and ordering them."""

import datetime
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from acron.core.errors import InputError
from acron.regional.metar.dates import DATE, WrittenDate, dates_in, report_dates
from acron.regional.metar.records import ReportRecord, records_in
from acron.regional.metar.report import HEAD, STATION, Report, decode

_REPORT_ENDS = re.compile(
    r'[=",;`]|(?<!\S)#|\bTAF\b|\n[^\s,;]*[,;]'
    # A date, with any label. Before the pressure, 17/15/88 is a mistyped temperature.
    rf"|(?:\n[^\n\d]{{0,40}})?{DATE.pattern}(?!\s+[AQ]\d{{4}}\b)"
)
SAVED_HEADING = "# Reports saved by acron\n"
_SAVED_REPORT = re.compile(rf'({STATION}) (\d{{6}})Z ([^a-z=",;`]+)')
_EXAMPLE = "KSFO 151756Z 28012KT 10SM FEW020 18/11 A3002"
_LONGEST_GAP_DAYS = 62  # between two months that have a 31st


class Bulletin(NamedTuple):
    """The reports that a text holds."""

    reports: tuple[Report, ...]  # in the order of the text
    refused: tuple[str, ...]  # why each of the others could not be read


class DatedReport(NamedTuple):
    time: datetime.datetime  # UTC
    report: Report


def read_bulletin(text: str) -> Bulletin:
    """Read every report in plain text, JSON, XML or CSV. Raise `InputError` if none can be read."""
    if saved := _saved_reports(text):
        return Bulletin(reports=saved, refused=())
    found, refused, taken = [], [], set()
    for record in records_in(text):
        for head, body, flags, dates in _parts(record):
            try:
                report = decode(head["station"], head["stamp"], body, flags)
            except InputError as error:
                refused.append(str(error))
                continue
            # A date that heads many reports is that of each station's first; the rest follow on.
            own = [date for date in dates if (report.station, id(date)) not in taken]
            taken |= {(report.station, id(date)) for date in own}
            found.append((report, own))
    dates_found = list(report_dates(found))
    # A station's first report may have no date but one that is written with another report.
    latest = next((date for date in dates_found if isinstance(date, datetime.date)), None)
    reports, stations = [], set()
    for (report, _), date in zip(found, dates_found, strict=True):
        if isinstance(date, InputError):
            refused.append(str(date))
            continue
        latest = date or latest
        reports.append(replace(report, near_date=date if report.station in stations else latest))
        stations.add(report.station)
    if not reports:
        none = f"found no METAR report; one begins with a station and a time: {_EXAMPLE}"
        raise InputError([*refused, none][0])
    return Bulletin(reports=tuple(reports), refused=tuple(refused))


def parse_metar(text: str) -> Report:
    """Read one report, in any letter case, on any number of lines, with or without a date."""
    reports, refused = read_bulletin(text)
    if len(reports) + len(refused) > 1:
        raise InputError("this text holds several METAR reports; read_bulletin reads them all")
    return reports[0]


def saved_text(reports: Iterable[DatedReport]) -> str:
    """Return text that `read_bulletin` reads back word for word, in any later release too."""
    return SAVED_HEADING + "".join(f"{time:%Y-%m-%d}\n{report.metar}\n" for time, report in reports)


def saved_report(metar: str) -> Report:
    """Return the report that had this `Report.metar`."""
    if not (parts := _SAVED_REPORT.fullmatch(metar)):
        raise InputError(f"{metar[:80]!r} is not a saved METAR report")
    return decode(parts[1], parts[2], parts[3], [], is_saved=True)


def _saved_reports(text: str) -> tuple[Report, ...]:
    """Return the reports of unedited `saved_text`, or none. An edited file is read as any other."""
    if not text.startswith(SAVED_HEADING):
        return ()
    lines = text.splitlines()[1:]
    try:
        return tuple(
            replace(saved_report(metar), near_date=datetime.date.fromisoformat(date))
            for date, metar in zip(lines[::2], lines[1::2], strict=True)
        )
    except ValueError:  # an `InputError` too
        return ()


def in_time_order(reports: Iterable[Report], not_after: datetime.date) -> tuple[DatedReport, ...]:
    """Return one station's reports with their dates, in the order of time.

    Of two for one time, the latest correction counts, or else the later in the text.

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
        time = datetime.datetime.combine(date, report.time, datetime.UTC)
        if report.correction >= by_time.get(time, report).correction:
            by_time[time] = report
    return tuple(DatedReport(time=time, report=by_time[time]) for time in sorted(by_time))


def _parts(
    record: ReportRecord,
) -> Iterator[tuple[re.Match[str], str, list[str], list[WrittenDate]]]:
    """Yield each report's head, its body, the words such as COR that flag it, and its dates."""
    text = "\n".join(record.text.splitlines())
    heads = list(HEAD.finditer(text))
    above, *rests = HEAD.split(text)[:: HEAD.groups + 1]
    dates_above, heading = dates_in(above), []
    dates_follow = bool(heads) and _dates_follow(dates_above, heads[-1]["stamp"], rests[-1])
    for head, rest in zip(heads, rests, strict=True):
        beside, breaks, below = rest.partition("\n")
        if head is not heads[-1] and not breaks:  # a date between two on one line is the second's
            beside, below = "", rest
        dates_below = dates_in(below)
        near = dates_below if dates_follow else dates_above[::-1]
        if head["bulletin"]:  # a WMO heading, such as FTUK31 EGRR 151100 CCA, flags all under it
            heading = ["TAF"] * head["bulletin"].startswith(("FC", "FT")) + beside.split()[:1]
            dates_above += dates_below
            continue
        dates = [*(date._replace(is_sure=False) for date in dates_in(beside)), *near, *record.dates]
        yield head, _REPORT_ENDS.split(rest, 1)[0], heading + head["flags"].split(), dates
        dates_above = dates_below


def _dates_follow(above_first: list[WrittenDate], last_stamp: str, after_last: str) -> bool:
    """Return whether the text has each date on a line under its report, and not over it."""
    below_last = [date for date in dates_in(after_last.partition("\n")[2]) if date.is_sure]
    stamps = {f"{time:%d%H%M}" for date in below_last for time in date.readings.values()}
    return last_stamp in stamps or bool(below_last and not above_first)
