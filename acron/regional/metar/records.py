"""The records of a file of METAR reports in JSON, XML or CSV, each read by its own parser.

Services name their fields as they please, so a field is known by what it holds.
"""

import csv
import html
import io
import json
import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from acron.core.errors import InputError
from acron.regional.metar.dates import WrittenDate, dates_in
from acron.regional.metar.report import HEAD

_JSON_START = re.compile(r'\{\s*"|\[\s*[\["{]')  # a log's lines may begin with a bracket too
_VALUE_START = re.compile(r"\S")
_MOST_DATES = 32  # in one record

# Named values in upper case. One that holds no report is folded into text.
Fields = list[tuple[str, "Fields | str"]]


class ReportRecord(NamedTuple):
    """A record of a file: the text that holds its reports, and its dates."""

    text: str  # in upper case, with one report or many
    dates: list[WrittenDate]  # in its other fields


def records_in(text: str) -> list[ReportRecord]:
    """Return the records of JSON, XML or CSV. Text of no such format is one record."""
    text = text.lstrip("\ufeff").strip()
    try:
        if _JSON_START.match(text):
            return list(_records([("", _json_fields(value)) for value in _json_values(text)], []))
        if text.startswith("<"):
            return _markup_records(text)
    except RecursionError:
        raise InputError("its records are nested too deeply") from None
    return _table_records(text.upper()) or [ReportRecord(text=text.upper(), dates=[])]


def _json_values(text: str) -> Iterator[object]:
    """Yield the values of one JSON document, or of one to a line."""
    decoder, end = json.JSONDecoder(parse_int=str, strict=False), 0
    while start := _VALUE_START.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except ValueError as error:
            raise InputError(f"not valid JSON: {error}") from None
        yield value


def _json_fields(value: object) -> Fields | str:
    if isinstance(value, dict):
        return _folded([(name.upper(), _json_fields(inner)) for name, inner in value.items()])
    if isinstance(value, list):
        return _folded([("", _json_fields(inner)) for inner in value])
    return str(value).upper()


def _markup_records(text: str) -> list[ReportRecord]:
    """Return the records of XML, or the text of a web page as one."""
    if not text.startswith("<?xml") and re.search("<(html|pre|br|p)[ >/]", text, re.I):
        page_text = html.unescape(re.sub("<[^<>]*>", "\n", text))
        return [ReportRecord(text=page_text.upper(), dates=[])]
    if "<!ENTITY" in text:  # a few of them can expand to gigabytes
        raise InputError("XML that declares entities is not read")
    try:
        return list(_records([("", _xml_fields(ElementTree.fromstring(text)))], []))
    except ElementTree.ParseError as error:
        raise InputError(f"not valid XML: {error}") from None


def _xml_fields(element: ElementTree.Element) -> Fields | str:
    text = (element.text or "").upper()
    if not (len(element) or element.attrib):
        return text
    fields: Fields = [(name, value.upper()) for name, value in element.attrib.items()]
    fields += [("tag", element.tag.upper()), ("", text)]
    for child in element:
        fields += [(child.tag.upper(), _xml_fields(child)), ("", (child.tail or "").upper())]
    return _folded(fields)


def _table_records(text: str) -> list[ReportRecord]:
    """Return a table's records, or none if a row from the first report on has only one cell."""
    for delimiter in filter(text.__contains__, "\t;,|"):
        reader = csv.reader(io.StringIO(text, None), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [cells for row in reader if (cells := [cell for cell in row if cell.strip()])]
        except csv.Error:
            continue
        first = next((at for at, row in enumerate(rows) if any(map(HEAD.search, row))), None)
        if first is None or any(len(row) < 2 for row in rows[first:]):
            continue
        has_header = first > 0 and len(rows[first - 1]) > 1
        if has_header or not HEAD.search(rows[first][0]):  # else the signs may part its groups
            title = dates_in("\n".join(map(" ".join, rows[:first])))[::-1][:_MOST_DATES]
            table: list[Fields] = [[(str(at), cell) for at, cell in enumerate(row)] for row in rows]
            return [record for row in table[first:] for record in _records(row, title)]
    return []


def _records(fields: Fields, outer_dates: list[WrittenDate]) -> Iterator[ReportRecord]:
    """Yield the reports among fields, with their own record's dates or else the outer one's."""
    texts = [(name, value) for name, value in fields if isinstance(value, str)]
    reports = [(name, text) for name, text in texts if HEAD.search(text)]
    others = [text.strip() for _, text in texts if not HEAD.search(text)]
    dates = dates_in(", ".join(others))
    dates += [] if any(date.is_sure for date in dates) else outer_dates
    if len(dict(reports)) < len(reports):  # a list of lines, in which a date stands by its report
        yield ReportRecord(
            text="\n".join(text for _, text in texts), dates=outer_dates[:_MOST_DATES]
        )
    elif reports and len(dates) > _MOST_DATES:
        raise InputError("its dates are listed apart from its reports; give each report a record")
    else:
        for name, text in reports:
            flags = [flag for flag in ("TAF", "COR") if flag in others or name.endswith(flag)]
            yield ReportRecord(text=" ".join([*flags, text]), dates=dates)
    for _, value in fields:
        if not isinstance(value, str):
            yield from _records(value, dates[: _MOST_DATES + 1])


def _folded(fields: Fields) -> Fields | str:
    """Return fields as one text, unless they hold a report."""
    texts = [value for _, value in fields if isinstance(value, str) and not HEAD.search(value)]
    return ", ".join(texts) if len(texts) == len(fields) else fields
