"""Reading a scenario from a TOML file, with overrides."""

import copy
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from acron.core.errors import InputError
from acron.core.files import read_table
from acron.core.paths import CONFIG
from acron.core.settings import SettingsError, suggestion
from acron.core.text import printable
from acron.scenario.schema import SOURCES, Scenario, displaced_by
from acron.scenario.terrain import MAP_KEYS
from acron.sources.base import WeatherSource

MAX_FILE_BYTES = 256 * 1024
_BUNDLED = (
    "storm",
    "fair",
    "overcast",
    "fog",
    "sunset",
    "night",
    "snow",
    "squall",
    "front",
    "soaring",
    "barrier",
)
_LISTS = ("cells", "stations", "effect_volumes", "clouds", "patches", "tiles", "skies", "waypoints")
_PLACE_KEYS = ("latitude_deg", "longitude_deg", "utc_offset_h")
_KEPT_IF_OBSERVED = ("seed", "seconds_per_game_minute", "roughness_m")


def bundled_scenarios() -> tuple[str, ...]:
    """Return the names that `load_scenario` knows, in the order of the viewer's number keys."""
    return _BUNDLED


def load_scenario(
    name_or_path: str | os.PathLike[str] = "storm", overrides: Mapping[str, object] | None = None
) -> Scenario:
    """Load a bundled scenario or a file, with overrides such as `{"site.seed": 7}`.

    An override may be text, as typed on a command line; None or "none" clears an optional key.
    One `InputError` names every mistake.
    """
    source = os.fspath(name_or_path)
    is_bundled = name_or_path in _BUNDLED
    path = CONFIG / "scenarios" / f"{source}.toml" if is_bundled else Path(source)
    values = {"name": printable(path.stem)[:255], **_read_table(path)}
    if isinstance(values.get("sounding"), str):
        values["sounding"] = path.parent / values["sounding"]
    terrain = values.get("terrain")
    for key in MAP_KEYS:
        if isinstance(terrain, dict) and isinstance(terrain.get(key), str):
            terrain[key] = path.parent / terrain[key]
    overrides, file_site = dict(overrides or {}), values.get("site")
    named = {
        kind.key for kind in SOURCES if _prepare_source(kind, values, path, overrides, is_bundled)
    }
    for key, value in overrides.items():
        _override(values, key, value)
    try:
        scenario = Scenario(**values)
        kind, given = scenario.chosen_source
        if not kind.knows_its_place(given) and isinstance(file_site, dict):
            place = {key: file_site[key] for key in _PLACE_KEYS if key in file_site}
            values |= {"site": place | values["site"], kind.key: given}
            scenario = Scenario(**values)
        keeps_zone = not is_bundled or overrides.keys() & {"site", "site.utc_offset_h"}
        # A bundled scenario's time zone belongs to its own place, and not to a map's.
        if scenario.terrain.knows_its_place and not keeps_zone and "utc_offset_h" in values["site"]:
            del values["site"]["utc_offset_h"]
            return Scenario(**values)
        return scenario
    except SettingsError as error:
        lines = [
            f"{key}: {why}"
            if key in named
            else f"{source}: {key}{' (overridden)' if key in overrides else ''}: {why}"
            for key, why in error.problems
        ]
        raise InputError("\n".join(lines)) from None


def _prepare_source(
    kind: type[WeatherSource[Any]],
    values: dict[str, Any],
    path: Path,
    overrides: dict[str, object],
    is_bundled: bool,
) -> bool:
    """Find a source's file beside the scenario's, and make way for one that an override names.

    Return whether an override names measured weather, whose faults are then not the scenario's.
    """
    if not kind.file:
        return False
    key, (*tables, name) = kind.file.key, kind.file.key.split(".")
    if tables and isinstance(values.get(kind.key), str):  # the short form of its table
        values[kind.key] = {name: values[kind.key]}
    table = values.get(kind.key) if tables else values
    if isinstance(table, dict) and isinstance(table.get(name), str):
        table[name] = kind.file.beside(path.parent, table[name])
    if tables and kind.key in overrides:
        overrides[key] = overrides.pop(kind.key)
    if isinstance(overrides.get(key), os.PathLike):
        overrides[key] = str(overrides[key])
    if str(overrides.get(key)).lower() == "none":
        return False
    if kind.key not in values and isinstance(site := values.get("site", {}), dict):
        for displaced in displaced_by(kind):
            values.pop(displaced, None)
        if kind.is_observed:
            values["site"] = {one: site[one] for one in _KEPT_IF_OBSERVED if one in site}
        if kind.is_observed and is_bundled:  # their views and fast clocks suit their own weather
            values.pop("camera", None)
            values["site"].pop("seconds_per_game_minute", None)
    return kind.is_observed


def _read_table(path: Path) -> dict[str, Any]:
    advice = f"; for a bundled one, {suggestion(path.stem, _BUNDLED)}"
    table = read_table(path, "scenario", MAX_FILE_BYTES, advice)
    if not table:
        raise InputError(f"{path}: is empty; the smallest scenario is `version = 1`")
    return table


def _override(values: dict[str, Any], key: str, value: object) -> None:
    *tables, name = (part.strip() for part in key.split("."))
    parts = iter(tables)
    for table in parts:
        if table in _LISTS:
            values = _listed(values, key, table, next(parts, ""))
            continue
        values = values.setdefault(table, {})
        if not isinstance(values, dict):
            raise InputError(f"cannot set {key}: {table} is a value, not a table")
    if isinstance(value, str):
        value = value.strip().strip("\"'")
        value = None if value.lower() == "none" else value
    values[name] = copy.deepcopy(value)  # a later key may write into a table


def _listed(values: dict[str, Any], key: str, name: str, number: str) -> dict[str, Any]:
    """Return the table that a key such as `cells.N` names. The first free number adds one."""
    listed = values.setdefault(name, [])
    if not isinstance(listed, list | tuple) or not all(isinstance(one, dict) for one in listed):
        raise InputError(f"cannot set {key}: {name} should be a list of tables")
    with_new: list[dict[str, Any]] = [*listed, {}]
    numbered = {str(number): table for number, table in enumerate(with_new)}
    if number not in numbered:
        raise InputError(f"cannot set {key}: write {name}.N.KEY, with N from 0 to {len(listed)}")
    if int(number) == len(listed):
        values[name] = with_new
    return numbered[number]
