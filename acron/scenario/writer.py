"""A scenario as plain data with the files that it names, and as a TOML file."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from acron.climate import Climate, bundled_climates, load_climate
from acron.core.errors import InputError
from acron.core.files import write_together
from acron.core.settings import SettingsModel
from acron.regional.effect_volumes.volume import check_savable
from acron.regional.metar.bulletin import SAVED_HEADING, saved_text
from acron.scenario.schema import Scenario
from acron.upper_air import parse_sounding


class ExternalFile(NamedTuple):
    """How the file that a scenario's key names travels with the scenario."""

    suffix: str
    content: Callable[[Scenario], bytes | None]  # as a file; None if the key is not in use
    value: Callable[[bytes], object]  # what the key takes in the place of a path
    needs_no_file: Callable[[Scenario], bool] = lambda _: False  # the key's own text will do


def _reports_text(scenario: Scenario) -> bytes | None:
    """With their dates, or they would be taken for those of the month in which they are read."""
    if not scenario.metar:
        return None
    others = (dated for _, reports in scenario.metar.neighbours for dated in reports)
    dated = (*scenario.metar.reports.dated, *others)
    return saved_text(dated).encode()


def _has_bundled_climate(scenario: Scenario) -> bool:
    climate = scenario.climate
    if not (climate and climate.name.lower() in bundled_climates()):
        return False
    return climate == load_climate(climate.name, scenario.site.seed)


# Every key that names a file must be here, or a saved world would depend on that file.
EXTERNAL_FILES = {
    "climate": ExternalFile(
        ".dat",
        lambda scenario: scenario.climate.content if scenario.climate else None,
        Climate,
        _has_bundled_climate,
    ),
    "metar.source": ExternalFile(
        ".txt",
        _reports_text,
        lambda content: (
            SAVED_HEADING + content.decode().removeprefix(SAVED_HEADING)
        ),  # 0.1.0 had none
        lambda scenario: bool(scenario.metar and scenario.metar.is_live),
    ),
    "sounding": ExternalFile(
        ".txt",
        lambda scenario: scenario.sounding.content if scenario.sounding else None,
        parse_sounding,
    ),
    "terrain.height_map": ExternalFile(".heights", attrgetter("terrain.height_map"), bytes),
    "terrain.cover_map": ExternalFile(".cover", attrgetter("terrain.cover_map"), bytes),
}


def packed(scenario: Scenario) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Every key that names no file, as JSON takes it, and the files by their keys."""
    check_savable(scenario.effect_volumes)
    files = {key: outside.content(scenario) for key, outside in EXTERNAL_FILES.items()}
    keys = scenario.model_dump(mode="json", exclude=_excluded())
    if scenario.metar and "url" not in scenario.metar.model_fields_set:
        del keys["metar"]["url"]  # it is this machine's, and may hold a key to the service
    return keys, {key: content for key, content in files.items() if content is not None}


def unpacked(keys: dict[str, Any], files: Mapping[str, bytes]) -> Scenario:
    """The scenario that was `packed`. It reads no file and fetches nothing."""
    for key, outside in EXTERNAL_FILES.items():
        with suppress(KeyError, TypeError):
            *tables, name = key.split(".")
            table = keys
            for part in tables:
                table = table[part]
            if table is not None and not (isinstance(table, dict) and name not in table):
                raise InputError(f"{key} should be held in the file, and not name another")
        if key in files:
            _put(keys, key, outside.value(files[key]))
    return Scenario(**keys)


def save_scenario(scenario: Scenario, path: str | os.PathLike[str]) -> None:
    """Write a file that `load_scenario` opens to the same weather.

    What it took from other files is written beside it, as `NAME.climate.dat` and the like.
    """
    import tomli_w

    if not isinstance(scenario, Scenario):
        raise InputError(f"save_scenario takes a Scenario and then a path, not {scenario!r}")
    target, keys = Path(path), _given_keys(scenario)
    if not target.name:
        raise InputError(f"cannot write {target}: it is a folder")
    pieces: dict[Path, list[bytes]] = {}
    for key, outside in EXTERNAL_FILES.items():
        content = outside.content(scenario)
        if content is not None and outside.needs_no_file(scenario):
            value = attrgetter(key)(scenario)
            _put(keys, key, getattr(value, "name", value))
        elif content is not None:
            beside = target.with_suffix(f".{key.partition('.')[0]}{outside.suffix}")
            pieces[beside] = [content]
            _put(keys, key, beside.name)
    write_together({**pieces, target: [tomli_w.dumps(keys).encode()]})


def _given_keys(scenario: Scenario) -> dict[str, Any]:
    """Those that were set, or that METAR reports or a climate filled in."""
    check_savable(scenario.effect_volumes)
    tables = {name for name, value in scenario if isinstance(value, SettingsModel)}
    given = scenario.model_construct(
        scenario.model_fields_set | tables | {"version", "name"}, **dict(scenario)
    )
    keys = given.model_dump(mode="json", exclude=_excluded(), exclude_unset=True, exclude_none=True)
    # An empty table still counts where leaving it out means having none.
    switches = {name for name, field in Scenario.model_fields.items() if field.default is None}
    return {key: value for key, value in keys.items() if value not in ({}, []) or key in switches}


def _excluded() -> dict[str, Any]:
    excluded: dict[str, Any] = {}
    for key in EXTERNAL_FILES:
        _put(excluded, key, True)
    return excluded


def _put(keys: dict[str, Any], key: str, value: object) -> None:
    *tables, name = key.split(".")
    for table in tables:
        keys = keys.setdefault(table, {})
    keys[name] = value
