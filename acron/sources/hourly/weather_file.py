"""A file of hourly records in any of the formats, which its content tells apart."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from acron.core.errors import InputError
from acron.core.files import read_limited
from acron.sources.hourly.csv_table import read_rows
from acron.sources.hourly.epw import is_epw, read_epw
from acron.sources.hourly.filled_hours import FilledHours, filled_hours
from acron.sources.hourly.open_meteo import (
    is_open_meteo_csv,
    read_open_meteo_csv,
    read_open_meteo_json,
)
from acron.sources.hourly.records import HourlyRecords
from acron.sources.hourly.tmy3 import is_tmy3, read_tmy3

MAX_FILE_BYTES = 16 * 1024 * 1024
_CSV_FORMATS = ((is_epw, read_epw), (is_tmy3, read_tmy3), (is_open_meteo_csv, read_open_meteo_csv))


@dataclass(frozen=True)
class WeatherFile:
    """A file's bytes, which a saved world carries, and the records in them."""

    content: bytes = field(repr=False)
    records: HourlyRecords = field(repr=False, compare=False)

    @cached_property
    def filled(self) -> FilledHours:
        return filled_hours(self.records)


def read_weather_file(path: str | os.PathLike[str]) -> WeatherFile:
    content = read_limited(Path(path), "file of hourly records", MAX_FILE_BYTES)
    try:
        return parse_weather_file(content)
    except InputError as error:
        raise InputError(f"{os.fspath(path)}: {error}") from None


def parse_weather_file(content: bytes) -> WeatherFile:
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"a file of hourly records is at most {MAX_FILE_BYTES >> 20} MiB")
    if content.startswith(b"PK\3\4"):
        raise InputError("is a zip archive or a workbook; unpack it, or save it as CSV")
    if b"\0" in content:
        raise InputError("not UTF-8 text; save it as UTF-8")
    # Only names and the signs in units lie outside ASCII, so any 8-bit encoding will do.
    return WeatherFile(content=content, records=_records(content.decode("utf-8-sig", "replace")))


def _records(text: str) -> HourlyRecords:
    if text.lstrip().startswith(("{", "[")):
        return read_open_meteo_json(text)
    rows = read_rows(text)
    if not rows:
        raise InputError("is empty")
    for is_format, read in _CSV_FORMATS:
        if is_format(rows):
            return read(rows)
    for sign, name in ((";", "semicolons"), ("\t", "tabs")):
        if sign in rows[0].cells[0]:
            raise rows[0].refusal(f"has {name} between values; use commas, and decimal points")
    raise rows[0].refusal(
        "should begin an EPW file (LOCATION,...), a TMY3 file (the station, above the line "
        "Date (MM/DD/YYYY),...), or Open-Meteo's JSON or CSV (latitude,longitude,...)"
    )
