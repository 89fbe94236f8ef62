"""Reads the hourly part of Open-Meteo's JSON and CSV, from its forecast or its archive."""

import datetime
import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from acron.core.arrays import Floats
from acron.core.errors import InputError
from acron.core.units import FOOT_M, HOUR_S
from acron.sources.hourly.csv_table import Row, check_widths, heading_key, numbers
from acron.sources.hourly.present_weather import coded_columns, of_wmo_code
from acron.sources.hourly.records import CLEAREST_M, HourlyRecords, Place, hourly_records

# Each unit's factor to acron's, by its ASCII letters in lower case. The service's default is first.
_TEMPERATURE = {"c": 1.0, "f": 5.0 / 9.0}
_SPEED = {"km/h": 1.0 / 3.6, "m/s": 1.0, "mp/h": 0.44704, "mph": 0.44704, "kn": 1852.0 / HOUR_S}
_SHARE = {"%": 0.01}
_PRESSURE = {"hpa": 1.0}
_LENGTH = {"m": 1.0, "cm": 0.01, "ft": FOOT_M, "inch": 0.0254}
_WATER = {"mm": 1.0, "inch": 25.4}
_SNOWFALL = {"cm": 10.0 / 7.0, "inch": 25.4 / 7.0}  # to water: the service's snow is 7 times deeper
_IRRADIANCE = {"w/m": 1.0, "w/m2": 1.0}
# The older names differ only in their underscores, so names are matched without them.
_VARIABLES = {
    "temperature_2m": ("air_c", _TEMPERATURE),
    "dew_point_2m": ("dew_point_c", _TEMPERATURE),
    "relative_humidity_2m": ("relative_humidity", _SHARE),
    "surface_pressure": ("station_pressure_hpa", _PRESSURE),
    "pressure_msl": ("sea_level_pressure_hpa", _PRESSURE),
    "wind_speed_10m": ("wind_mps", _SPEED),
    "wind_direction_10m": ("wind_from_deg", {"": 1.0}),
    "wind_gusts_10m": ("gust_mps", _SPEED),
    "cloud_cover": ("total_cover", _SHARE),
    "cloud_cover_low": ("low_cover", _SHARE),
    "cloud_cover_mid": ("middle_cover", _SHARE),
    "cloud_cover_high": ("high_cover", _SHARE),
    "visibility": ("visibility_m", _LENGTH),
    "snow_depth": ("snow_depth_m", _LENGTH),
    "shortwave_radiation": ("ghi_wm2", _IRRADIANCE),
    "precipitation": ("precipitation_mm", _WATER),
    # These are only steps to the columns of `HourlyRecords`.
    "direct_radiation": ("direct_wm2", _IRRADIANCE),
    "diffuse_radiation": ("diffuse_wm2", _IRRADIANCE),
    "rain": ("rain_mm", _WATER),
    "showers": ("showers_mm", _WATER),
    "snowfall": ("snow_mm", _SNOWFALL),
    "weather_code": ("code", {"wmo code": 1.0}),
}
_BY_LETTERS = {heading_key(name): variable for name, variable in _VARIABLES.items()}
_COVER_OF_CODES = (0.05, 0.35, 0.65, 0.95)  # the service's meaning of the codes 0 to 3
_PLACE_KEYS = ("latitude", "longitude", "elevation", "utc_offset_seconds")
_ONE_PLACE = "holds several places; download one at a time"
_NO_HOURS = "has no hourly values; ask Open-Meteo for some, such as hourly=temperature_2m"
_LONGEST_STEP_H = 6


def read_open_meteo_json(text: str) -> HourlyRecords:
    """Return the records of a JSON reply."""
    try:
        reply = json.loads(text, parse_int=float)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from None
    if isinstance(reply, list) and len(reply) == 1:
        reply = reply[0]
    if not isinstance(reply, dict):
        raise InputError(_ONE_PLACE if len(reply) > 1 else _NO_HOURS)
    if reply.get("error"):
        raise InputError(f"is a refusal from Open-Meteo: {str(reply.get('reason'))[:200]}")
    hourly, units = reply.get("hourly"), reply.get("hourly_units")
    if not (isinstance(hourly, dict) and isinstance(times := hourly.get("time"), list)):
        raise InputError(_NO_HOURS)

    def values_of(name: str) -> Floats:
        values = hourly[name]
        if not (isinstance(values, list) and len(values) == len(times)):
            raise InputError(f"hourly.{name} should list {len(times)} values, one for each time")
        return np.array([_json_number(value, f"hourly.{name}") for value in values])

    header = {key: _json_number(reply.get(key), key) for key in _PLACE_KEYS}
    offset_s = header["utc_offset_seconds"]
    return _records(
        header,
        str(reply.get("timezone", "")),
        np.array([_time_s(str(time), offset_s) for time in times]),
        {name: str(units.get(name, "")) if isinstance(units, dict) else "" for name in hourly},
        values_of,
    )


def is_open_meteo_csv(rows: Sequence[Row]) -> bool:
    return {"latitude", "longitude"} <= set(_names(rows[0]))


def read_open_meteo_csv(rows: Sequence[Row]) -> HourlyRecords:
    """Return the records of a CSV download: a table of the place, and one for each time step."""
    starts = [at for at, row in enumerate(rows) if _is_heading(row)]
    if not starts:
        raise InputError(_NO_HOURS)
    if starts[0] > 2 and "location_id" in _names(rows[0]):
        raise InputError(_ONE_PLACE)
    if starts[0] != 2:
        raise rows[starts[0]].refusal(
            "only the two lines that give the place should come before this"
        )
    place = {name: at for at, name in enumerate(_names(rows[0]))}
    header = {
        key: rows[1].number(place[key], key) if key in place else math.nan for key in _PLACE_KEYS
    }
    zone_name = rows[1].text(place["timezone"]) if "timezone" in place else ""

    hourly: tuple[list[str], Sequence[Row], Floats] | None = None
    for start, end in pairwise([*starts, len(rows)]):
        names, data = _names(rows[start]), rows[start + 1 : end]
        if "time" not in names or not data:
            continue
        times_s = _csv_times_s(data, names.index("time"), header["utc_offset_seconds"])
        # The others are the current weather, and the tables by quarter hours and by days.
        is_hourly = 1 <= _step_h(times_s) <= _LONGEST_STEP_H
        if is_hourly and not (hourly and len(hourly[1]) > len(data)):
            hourly = names, data, times_s
    if not hourly:
        raise InputError(_NO_HOURS)
    names, data, times_s = hourly
    check_widths(data, len(names), len(names))
    headings = [name.removesuffix(")").partition("(") for name in names]
    positions = {name.strip(): at for at, (name, _, _) in enumerate(headings)}
    units = {name.strip(): unit for name, _, unit in headings}
    return _records(
        header, zone_name, times_s, units, lambda name: numbers(data, positions[name], name)
    )


def _names(row: Row) -> list[str]:
    names = [cell.strip().lower() for cell in row.cells]
    while names and not names[-1]:
        names.pop()
    return names


def _is_heading(row: Row) -> bool:
    return any(cell.strip().lower() in ("time", "current_weather_time") for cell in row.cells)


def _json_number(value: object, name: str) -> float:
    if value is None:
        return math.nan
    if not isinstance(value, float):
        raise InputError(f"{name} should hold numbers, not {str(value)[:40]!r}")
    return value if abs(value) < 1e12 else math.nan


def _csv_times_s(data: Sequence[Row], column: int, offset_s: float) -> Floats:
    times_s = []
    for row in data:
        try:
            times_s.append(_time_s(row.text(column), offset_s))
        except InputError as error:
            raise row.refusal(str(error)) from None
    return np.array(times_s)


def _time_s(text: str, offset_s: float) -> float:
    """Return Unix time. The service keeps one offset throughout, even over a change of clocks."""
    if re.fullmatch(r"-?[0-9]{1,10}(\.0)?", text):
        return float(text)
    try:
        time = datetime.datetime.fromisoformat(text)
    except ValueError:
        raise InputError(f"a time should be like 2024-04-16T13:00, not {text[:40]!r}") from None
    if time.tzinfo:
        return time.timestamp()
    return time.replace(tzinfo=datetime.UTC).timestamp() - (offset_s if offset_s == offset_s else 0)


def _step_h(times_s: Floats) -> float:
    steps_s = np.diff(np.unique(times_s))
    return float(steps_s.min() / HOUR_S) if steps_s.size else 1.0


def _records(
    header: Mapping[str, float],
    zone_name: str,
    times_s: Floats,
    units: Mapping[str, str],
    values_of: Callable[[str], Floats],
) -> HourlyRecords:
    columns: dict[str, Floats] = {}
    for name, unit in units.items():
        if variable := _BY_LETTERS.get(heading_key(name)):
            key, factors = variable
            columns[key] = _converted(values_of(name), name, unit, factors)
    if not columns:
        raise InputError(
            f"has none of the variables that acron reads, for one model: {', '.join(_VARIABLES)}"
        )
    columns, notes = _combined(columns), []
    if 1 < (step_h := _step_h(times_s)) <= _LONGEST_STEP_H:
        times_s, columns = _by_hours(times_s, columns, int(step_h))
        notes.append(f"Its rows are {step_h:g} hours apart, so any irradiance in it is not used.")

    offset_h, longitude_deg = header["utc_offset_seconds"] / HOUR_S, header["longitude"]
    if math.isnan(offset_h) or (offset_h == 0.0 and zone_name.upper() in ("GMT", "UTC", "")):
        offset_h = float(np.round(longitude_deg / 15.0)) + 0.0  # and never minus zero
        if offset_h:
            notes.append(
                f"Its times are in GMT, so the clock is set to UTC{offset_h:+g} by the longitude. "
                "To change that, set site.utc_offset_h."
            )
    place = Place(
        name="",
        latitude_deg=header["latitude"],
        longitude_deg=longitude_deg,
        elevation_m=None if math.isnan(header["elevation"]) else header["elevation"],
        utc_offset_h=offset_h,
    )
    return hourly_records("Open-Meteo", place, times_s, columns, notes=notes)


def _converted(values: Floats, name: str, unit: str, factors: Mapping[str, float]) -> Floats:
    # Without its other characters a unit is the same in any encoding.
    letters = unit.encode("ascii", "ignore").decode().lower().strip(" ?") or next(iter(factors))
    if letters == "undefined":  # the model lacks this variable
        return np.full(values.shape, np.nan)
    if letters not in factors:
        raise InputError(
            f"{name} is in {unit[:40]!r}, which is not one of Open-Meteo's units for it"
        )
    return (values - 32.0 * (letters == "f")) * factors[letters]


def _combined(given: Mapping[str, Floats]) -> dict[str, Floats]:
    """Return the columns of `HourlyRecords`, with sums in the place of their parts."""
    columns = dict(given)
    missing = np.full(len(next(iter(given.values()))), np.nan)
    direct_wm2, diffuse_wm2, rain_mm, showers_mm, snow_mm, codes = (
        columns.pop(key, missing)
        for key in ("direct_wm2", "diffuse_wm2", "rain_mm", "showers_mm", "snow_mm", "code")
    )

    def fall_back(key: str, values: Floats) -> None:
        own = columns.get(key, missing)
        columns[key] = np.where(np.isnan(own), values, own)

    fall_back("ghi_wm2", direct_wm2 + diffuse_wm2)
    parts_mm = np.array([rain_mm, showers_mm, snow_mm])
    summed_mm = np.where(np.isnan(parts_mm).all(axis=0), np.nan, np.nansum(parts_mm, axis=0))
    fall_back("precipitation_mm", summed_mm)
    total_mm = columns["precipitation_mm"]
    columns["snow_share"] = np.minimum(snow_mm / np.where(total_mm > 0.0, total_mm, np.nan), 1.0)
    for key, values in coded_columns(map(of_wmo_code, codes.tolist())).items():
        fall_back(key, values)
    if "low_cover" not in columns:
        fall_back("total_cover", np.interp(codes, range(4), _COVER_OF_CODES) + 0.0 * codes)
    columns["visibility_m"] = np.minimum(columns.get("visibility_m", missing), CLEAREST_M)
    return columns


def _by_hours(
    times_s: Floats, columns: Mapping[str, Floats], step_h: int
) -> tuple[Floats, dict[str, Floats]]:
    """Add rows for the hours within each longer step, which share its precipitation."""
    back_h = np.arange(step_h)[::-1]
    hourly = {
        key: np.where(back_h == 0, values[:, None], np.nan).ravel()
        for key, values in columns.items()
        if key != "ghi_wm2"
    }
    hourly["precipitation_mm"] = np.repeat(columns["precipitation_mm"] / step_h, step_h)
    hourly["snow_share"] = np.repeat(columns["snow_share"], step_h)
    return (times_s[:, None] - HOUR_S * back_h).ravel(), hourly
