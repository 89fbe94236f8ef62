"""A climate's twelve months, as `weather.ini` gives them."""

import calendar
import json
import os
import re
import reprlib
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

from acron.core.errors import InputError
from acron.core.files import read_limited
from acron.core.settings import SettingsError, suggestion

MAX_INI_BYTES = 1024 * 1024
DAY_MIN = 1440
COLDEST_TENTHS_C, HOTTEST_TENTHS_C = -900, 600
MAX_WIND_MPH = 200
_MOST_PROBLEMS = 20

# For each key of the file: its field, its bounds, and its unit.
_KEYS = {
    "AvTemp": ("mean_tenths_c", COLDEST_TENTHS_C, HOTTEST_TENTHS_C, "tenths of a °C"),
    "Dev": ("deviation_tenths_c", 0, 500, "tenths of a °C"),
    "AvRain": ("rain_tenths_mm_day", 0, 1000, "tenths of a mm a day"),
    "RDev": ("rain_deviation", 0, 5000, "no unit"),
    "WindN": ("north_weight", 0, 100, "a weight"),
    "WindS": ("south_weight", 0, 100, "a weight"),
    "WindE": ("east_weight", 0, 100, "a weight"),
    "WindW": ("west_weight", 0, 100, "a weight"),
    "WSpeed": ("high_wind_mph", 0, MAX_WIND_MPH, "mph"),
    "Lightup": ("light_up_min", 0, DAY_MIN, "minutes"),
    "Lightdn": ("light_down_min", 0, DAY_MIN, "minutes"),
}
_SPELLINGS = {key.lower(): key for key in _KEYS}


@dataclass(frozen=True)
class Month:
    """A month's section of the file, in its units. An impossible value raises `InputError`."""

    mean_tenths_c: int
    deviation_tenths_c: int
    rain_tenths_mm_day: int
    rain_deviation: int
    north_weight: int
    south_weight: int
    east_weight: int
    west_weight: int
    high_wind_mph: int
    light_up_min: int
    light_down_min: int

    def __post_init__(self) -> None:
        if problems := list(self._out_of_range()) or list(self._contradictions()):
            raise SettingsError(*problems)

    @property
    def wind_weights(self) -> tuple[int, int, int, int]:
        """The four winds' weights, clockwise from north."""
        return self.north_weight, self.east_weight, self.south_weight, self.west_weight

    def _out_of_range(self) -> Iterator[tuple[str, str]]:
        for key, (field, least, most, unit) in _KEYS.items():
            value = getattr(self, field)
            if not (isinstance(value, Integral) and least <= int(value) <= most):
                yield key, f"should be a whole number from {least} to {most} ({unit}), not {value}"

    def _contradictions(self) -> Iterator[tuple[str, str]]:
        mean, deviation = self.mean_tenths_c, self.deviation_tenths_c
        if mean - deviation < COLDEST_TENTHS_C or mean + deviation > HOTTEST_TENTHS_C:
            limits = f"{COLDEST_TENTHS_C // 10} to {HOTTEST_TENTHS_C // 10} °C"
            yield "Dev", f"{mean / 10:g} ± {deviation / 10:g} °C goes beyond {limits}"
        if self.high_wind_mph > 0 and not any(self.wind_weights):
            yield "WindN", "WindN, WindS, WindE and WindW are all 0, so the wind has no direction"
        if self.light_down_min < self.light_up_min:
            yield "Lightdn", "is before Lightup; use the 24-hour clock, and 24:00 at the latest"


@dataclass
class _Section:
    line: int
    entries: dict[str, tuple[int, str]]  # by key: its line and its text


Problems = list[tuple[int, str]]  # line, or 0 for the whole file, and complaint


def read_ini(path: str | os.PathLike[str]) -> tuple[Month, ...]:
    """Return the months from January to December. One `InputError` names each mistake's line."""
    content = read_limited(Path(path), "weather.ini", MAX_INI_BYTES)
    # Keys and values are ASCII, so a comment in a Windows code page may decode to anything.
    text = content.decode(json.detect_encoding(content), "replace")

    problems: Problems = []
    sections = _sections(text, problems)
    if not sections:
        raise InputError(f"{path}: has no [Month(1)] to [Month(12)] sections")
    months = []
    for number in range(1, 13):
        title = f"[Month({number})] ({calendar.month_name[number]})"
        if number not in sections:
            problems.append((0, f"{title} is missing"))
        elif month := _month(sections[number], title, problems):
            months.append(month)
    if problems:
        lines = [
            f"{path}{f', line {line}' if line else ''}: {why}" for line, why in sorted(problems)
        ]
        if len(lines) > _MOST_PROBLEMS:
            lines[_MOST_PROBLEMS:] = [f"and {len(lines) - _MOST_PROBLEMS} more"]
        raise InputError("\n".join(lines))
    return tuple(months)


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Yield numbered lines without comments. configparser would join indented keys."""
    for line, whole in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        plain = unicodedata.normalize("NFKC", re.split(r";|#|//", whole)[0])
        if statement := re.sub("[\u2010-\u2013\u2212]", "-", plain).strip(" \t\f\x1a\ufeff\u200b"):
            yield line, statement


def _sections(text: str, problems: Problems) -> dict[int, _Section]:
    sections: dict[int, _Section] = {}
    section: _Section | None = None  # None outside the months: the game ignores what is there
    for line, statement in _statements(text):
        if statement.startswith("["):
            section = None
            if title := re.fullmatch(r"\[month\((\d{1,9})\)\]", "".join(statement.split()).lower()):
                number, section = int(title[1]), _Section(line=line, entries={})
                if not 1 <= number <= 12:
                    problems.append((line, f"{statement}: months run from 1 to 12"))
                elif (first := sections.setdefault(number, section)) is not section:
                    problems.append((line, f"{statement} is already on line {first.line}"))
        elif section:
            name, equals, value = (part.strip() for part in statement.partition("="))
            key = _SPELLINGS.get(name.lower())
            if not equals:
                problems.append((line, f"{reprlib.repr(statement)} is not KEY = VALUE"))
            elif not key:
                advice = suggestion(name[:40], _SPELLINGS)
                problems.append((line, f"unknown key {reprlib.repr(name)}; {advice}"))
            elif key in section.entries:
                problems.append((line, f"{key} is already on line {section.entries[key][0]}"))
            else:
                section.entries[key] = line, value.strip("\"'\u2018\u2019\u201c\u201d")
    return sections


def _month(section: _Section, title: str, problems: Problems) -> Month | None:
    if missing := [key for key in _KEYS if key not in section.entries]:
        problems.append((section.line, f"{title} lacks {', '.join(missing)}"))
    values = {}
    for key, (line, text) in section.entries.items():
        field, _, _, unit = _KEYS[key]
        try:
            values[field] = _minutes(text) if unit == "minutes" else _whole(text, unit)
        except ValueError as error:
            problems.append((line, f"{title} {key}: {error}, not {reprlib.repr(text)}"))
    if len(values) == len(_KEYS):
        try:
            return Month(**values)
        except SettingsError as error:
            problems += [
                (section.entries[k][0], f"{title} {k}: {why}") for k, why in error.problems
            ]
    return None


def _whole(text: str, unit: str) -> int:
    # 12.5 may be degrees or tenths, so it is refused rather than rounded.
    if not re.fullmatch(r"[-+]?\d{1,9}", text):
        raise ValueError(f"should be a whole number ({unit})")
    return int(text)


def _minutes(text: str) -> int:
    clock = re.fullmatch(r"(\d{1,2})\s*:\s*([0-5]\d)(?::00)?", text)
    if not clock or (minutes := 60 * int(clock[1]) + int(clock[2])) > DAY_MIN:
        raise ValueError("should be a time from 00:00 to 24:00")
    return minutes
