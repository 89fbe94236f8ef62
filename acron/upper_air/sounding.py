"""Reads a sounding: the University of Wyoming's text or CSV, or a CSV with acron's columns."""

import csv
import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from acron import physics
from acron.core.arrays import Floats
from acron.core.errors import InputError
from acron.core.files import read_limited
from acron.core.units import KNOT_MPS
from acron.physics.air import DRY_AIR_J_KG_K, GRAVITY_MPS2, ZERO_C_K

MAX_FILE_BYTES = 4 * 2**20
_FEWEST_LEVELS = 4
_LOWEST_TOP_HPA = 500.0
_MISSING = ("", "-", "m", "na", "n/a", "nan", "null")
_MISSING_NUMBERS = (-999.0, -9999.0, 9999.0, 99999.0)
_DRYING_C_PER_M, _DRIEST_SPREAD_C = 0.005, 30.0  # above the last dew point
_MOST_SINKING_M = 100.0  # balloons bob, and interpolated heights are rounded
_HYDROSTATIC_SLACK = 0.2  # of the depth; heights in feet or kilometres miss it by far more

# The range of each column, and its headings in Wyoming's CSV and text.
_COLUMNS = {
    "pressure_hpa": (0.0001, 1100.0, "pressure_hpa", "pres"),
    "height_m": (-1000.0, 100_000.0, "geopotential_height_m", "hght"),
    "air_c": (-130.0, 60.0, "temperature_c", "temp"),
    "dew_point_c": (-160.0, 60.0, "dew_point_temperature_c", "dwpt"),
    "wind_mps": (0.0, 200.0, "wind_speed_m_s", "sped"),
    "wind_from_deg": (0.0, 360.0, "wind_direction_degree", "drct"),
}
_IN_KNOTS = ("sknt", "wind_speed_knot")
_NAMES = {
    **{heading: name for name, (_, _, *known) in _COLUMNS.items() for heading in (name, *known)},
    **dict.fromkeys(_IN_KNOTS, "wind_mps"),
}

SoundingRow = tuple[int, list[str]]  # a line's number, and its cells


@dataclass(frozen=True)
class Sounding:
    """A sounding's levels from the lowest up, with no gaps. Equality compares only `content`."""

    content: bytes = field(repr=False)
    pressure_hpa: Floats = field(compare=False, repr=False)
    height_m: Floats = field(compare=False, repr=False)  # above the sea
    air_c: Floats = field(compare=False, repr=False)
    dew_point_c: Floats = field(compare=False, repr=False)
    east_mps: Floats = field(compare=False, repr=False)  # toward the east
    north_mps: Floats = field(compare=False, repr=False)


def read_sounding(path: str | os.PathLike[str]) -> Sounding:
    """Return the sounding in a file. An `InputError` names the file and what is wrong with it."""
    content = read_limited(Path(path), "sounding", MAX_FILE_BYTES)
    try:
        return parse_sounding(content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def parse_sounding(content: bytes) -> Sounding:
    """Return the first sounding in a file's content.

    Gaps in dew point and wind are interpolated.
    """
    lines = content.decode("utf-8-sig", errors="replace").splitlines()
    headings, rows = _table(lines)
    levels = np.array([_level(headings, row) for row in rows]).reshape(-1, len(_COLUMNS))
    pressure_hpa, height_m, air_c, dew_point_c, wind_mps, from_deg = _ascent(levels).T
    _check_depth(pressure_hpa, height_m, air_c)

    spread_c = np.maximum(air_c - dew_point_c, 0.0)
    filled_c = _filled(height_m, spread_c, "a dew point")
    above_last_m = np.maximum(height_m - height_m[~np.isnan(spread_c)][-1], 0.0)
    drier_c = np.minimum(filled_c + _DRYING_C_PER_M * above_last_m, _DRIEST_SPREAD_C)
    east_mps, north_mps = physics.wind_vector(wind_mps, np.where(wind_mps == 0.0, 0.0, from_deg))
    return Sounding(
        content=content,
        pressure_hpa=pressure_hpa,
        height_m=height_m,
        air_c=air_c,
        dew_point_c=air_c - np.maximum(filled_c, drier_c),
        east_mps=_filled(height_m, east_mps, "a wind"),
        north_mps=_filled(height_m, north_mps, "a wind"),
    )


def _table(lines: list[str]) -> tuple[list[str], Iterator[SoundingRow]]:
    """Return the headings, as lower-case words between underscores, and the rows below them."""
    for at, line in enumerate(lines):
        line = line.lower()
        if line.split()[:2] == ["pres", "hght"]:
            return _complete(line.split()), _fixed_width_rows(lines, at)
        for separator in ",;\t":
            headings = ["_".join(re.findall(r"\w+", cell)) for cell in _cells(line, separator)]
            if sum(heading in _NAMES for heading in headings) > 1:
                return _complete(headings), _separated_rows(lines, at, separator)
    raise InputError(
        "not a sounding; give the University of Wyoming's text or CSV, or a CSV in UTF-8 with "
        f"the columns {', '.join(_COLUMNS)}"
    )


def _complete(headings: list[str]) -> list[str]:
    names = [_NAMES.get(heading) for heading in headings]
    if missing := [name for name in _COLUMNS if name not in names]:
        raise InputError(f"the sounding has no column {' or '.join(missing)}")
    return headings


def _cells(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(f"not a sounding: {error}") from None
    return [cell.strip() for cell in cells]


def _separated_rows(lines: list[str], header: int, separator: str) -> Iterator[SoundingRow]:
    width = len(_cells(lines[header], separator))
    for number, line in enumerate(lines[header + 1 :], header + 2):
        cells = _cells(line, separator)
        if line == lines[header] or line.lstrip().startswith("<"):  # the next sounding, or HTML
            return
        if any(cells[width:]):
            raise InputError(f"line {number} has {len(cells)} values under {width} headings")
        if not line.lstrip().startswith("# "):
            yield number, [cell.replace(",", ".") for cell in cells] if separator != "," else cells


def _fixed_width_rows(lines: list[str], header: int) -> Iterator[SoundingRow]:
    """Yield the rows of a text table. In a row with blanks, values are placed by their ends."""
    ends = [heading.end() for heading in re.finditer(r"\S+", lines[header])]
    has_begun = False
    for number, line in enumerate(lines[header + 1 :], header + 2):
        values = list(re.finditer(r"\S+", line))
        if not re.match(r"\s*\d+\.?\d*(\s+-?\d|\s*$)", line):
            if has_begun and values:  # the station's particulars follow the table
                return
            continue
        has_begun = True
        if len(values) == len(ends):
            yield number, line.split()
            continue
        cells = dict.fromkeys(ends, "") | {value.end(): value[0] for value in values}
        if len(cells) > len(ends):
            raise InputError(f"line {number} lacks values, and is not aligned with the headings")
        yield number, list(cells.values())


def _level(headings: list[str], row: SoundingRow) -> list[float]:
    """Return a row's values in the order of `_COLUMNS`, with NaN for those that are missing."""
    number, cells = row
    level = dict.fromkeys(_COLUMNS, math.nan)
    for heading, cell in zip(headings, cells, strict=False):
        name = _NAMES.get(heading)
        if name is None or cell.lower() in _MISSING:
            continue
        try:
            value = float(cell.replace("−", "-"))
        except ValueError:
            raise InputError(
                f"line {number}: {name} should be a number, not {cell!r:.40}"
            ) from None
        if value in _MISSING_NUMBERS and (name != "height_m" or value < 0.0):
            continue
        value *= KNOT_MPS if heading in _IN_KNOTS else 1.0
        low, high, *_ = _COLUMNS[name]
        if not low <= value <= high:
            raise InputError(
                f"line {number}: {name} should be from {low:g} to {high:g}, not {value:g}"
            )
        level[name] = value
    return list(level.values())


def _ascent(levels: Floats) -> Floats:
    """Return the levels with a pressure, height and temperature, each above all before it."""
    levels = levels[~np.isnan(levels[:, :3]).any(axis=1)]
    levels = levels[np.argsort(-levels[:, 0], kind="stable")]
    highest_before_m = np.maximum.accumulate(np.append(-math.inf, levels[:-1, 1]))
    rise_m = levels[:, 1] - highest_before_m[: len(levels)]
    if (sunken := levels[rise_m < -_MOST_SINKING_M]).size:
        raise InputError(
            f"{sunken[0, 0]:g} hPa is at {sunken[0, 1]:g} m, below one of the greater pressures"
        )
    ascent = levels[rise_m > 0.0]
    if len(ascent) < _FEWEST_LEVELS:
        raise InputError(
            f"the sounding is too short: it needs {_FEWEST_LEVELS} rising levels with a pressure, "
            f"a height and a temperature, and has {len(ascent)}"
        )
    return np.asarray(ascent)


def _check_depth(pressure_hpa: Floats, height_m: Floats, air_c: Floats) -> None:
    if pressure_hpa[-1] > _LOWEST_TOP_HPA:
        raise InputError(
            f"the sounding is too short: it ends at {pressure_hpa[-1]:g} hPa, and should reach "
            f"{_LOWEST_TOP_HPA:g} hPa"
        )
    layer_k = 0.5 * (air_c[1:] + air_c[:-1]) + ZERO_C_K
    depth_m = DRY_AIR_J_KG_K / GRAVITY_MPS2 * (layer_k @ -np.diff(np.log(pressure_hpa)))
    given_m = height_m[-1] - height_m[0]
    if abs(given_m - depth_m) > _HYDROSTATIC_SLACK * depth_m:
        raise InputError(
            f"the heights span {given_m:.0f} m where the pressures span about {depth_m:.0f} m; "
            "give metres and hPa"
        )


def _filled(height_m: Floats, values: Floats, what: str) -> Floats:
    known = ~np.isnan(values)
    if not known.any():
        raise InputError(f"no level of the sounding has {what}")
    return np.asarray(np.interp(height_m, height_m[known], values[known]))
