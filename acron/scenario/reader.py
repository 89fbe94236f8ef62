"""Reading a scenario from a TOML file, with overrides."""

import copy
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from acron.climate import bundled_climates
from acron.core.errors import InputError
from acron.core.files import read_table
from acron.core.paths import CONFIG
from acron.core.settings import SettingsError, suggestion
from acron.core.text import printable
from acron.scenario.schema import Scenario
from acron.scenario.terrain import MAP_KEYS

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
_KEPT_UNDER_METAR = ("seed", "seconds_per_game_minute", "roughness_m")


def bundled_scenarios() -> tuple[str, ...]:
    """The names that `load_scenario` knows, in the order of the viewer's number keys."""
    return _BUNDLED


def load_scenario(
    name_or_path: str | os.PathLike[str] = "storm", overrides: Mapping[str, object] | None = None
) -> Scenario:
    """A bundled scenario or a file, with overrides such as `{"site.seed": 7}`.

    An override may be text, as typed on a command line; None or "none" clears an optional key.
    One `InputError` names every mistake.
    """
    source = os.fspath(name_or_path)
    is_bundled = name_or_path in _BUNDLED
    path = CONFIG / "scenarios" / f"{source}.toml" if is_bundled else Path(source)
    values = {"name": printable(path.stem)[:255], **_read_table(path)}
    climate = values.get("climate")
    if isinstance(climate, str) and climate.lower() not in bundled_climates():
        values["climate"] = path.parent / climate
    if isinstance(values.get("sounding"), str):
        values["sounding"] = path.parent / values["sounding"]
    terrain = values.get("terrain")
    for key in MAP_KEYS:
        if isinstance(terrain, dict) and isinstance(terrain.get(key), str):
            terrain[key] = path.parent / terrain[key]
    overrides = {
        "metar.source" if key == "metar" else key: value for key, value in (overrides or {}).items()
    }
    file_site = values.get("site")
    _prepare_metar(values, path.parent, overrides, is_bundled)
    if str(overrides.get("climate")).lower() != "none":  # it displaces the file's other source
        for table in ("airmass", "stations"):
            values.pop(table, None)
    for key, value in overrides.items():
        _override(values, key, value)
    try:
        scenario = Scenario(**values)
        if scenario.metar and not scenario.metar.airport and isinstance(file_site, dict):
            # A station in no list brings no place to displace the file's.
            place = {key: file_site[key] for key in _PLACE_KEYS if key in file_site}
            values |= {"site": place | values["site"], "metar": scenario.metar}
            scenario = Scenario(**values)
        keeps_zone = not is_bundled or overrides.keys() & {"site", "site.utc_offset_h"}
        # A bundled scenario's time zone belongs to its own place, and not to a map's.
        if scenario.terrain.knows_its_place and not keeps_zone and "utc_offset_h" in values["site"]:
            del values["site"]["utc_offset_h"]
            return Scenario(**values)
        return scenario
    except SettingsError as error:
        lines = [
            f"metar: {why}"
            if key == "metar" and "metar.source" in overrides
            else f"{source}: {key}{' (overridden)' if key in overrides else ''}: {why}"
            for key, why in error.problems
        ]
        raise InputError("\n".join(lines)) from None


def _prepare_metar(
    values: dict[str, Any], folder: Path, overrides: dict[str, object], is_bundled: bool
) -> None:
    """Make `metar` a table. Reports from an override displace the file's own place and weather."""
    if isinstance(values.get("metar"), str):
        values["metar"] = {"source": values["metar"]}
    metar, site = values.get("metar"), values.get("site", {})
    if isinstance(metar, dict) and os.path.exists(beside := folder / str(metar.get("source"))):  # noqa: PTH110
        metar["source"] = str(beside)
    if isinstance(overrides.get("metar.source"), os.PathLike):
        overrides["metar.source"] = str(overrides["metar.source"])
    if "metar.source" in overrides and metar is None and isinstance(site, dict):
        values["site"] = {key: site[key] for key in _KEPT_UNDER_METAR if key in site}
        for table in ("climate", "cells", "airmass", "stations", "wind", "convection", "clouds"):
            values.pop(table, None)
        if is_bundled:  # their views and fast clocks were composed for their own weather
            values.pop("camera", None)
            values["site"].pop("seconds_per_game_minute", None)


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
    """The table that `cells.N` and the like name. The first free number adds one."""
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
