"""A scenario as plain data with the files that it names, and as a TOML file."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from acron.core.errors import InputError
from acron.core.files import write_together
from acron.core.settings import SettingsModel
from acron.regional.effect_volumes.settings import check_savable
from acron.scenario.schema import SOURCES, Scenario
from acron.sources.base import SourceFile
from acron.upper_air import parse_sounding


class ExternalFile(NamedTuple):
    """A description of how the file that a scenario's key names is stored with the scenario."""

    suffix: str
    content: Callable[[Scenario], bytes | None]  # as a file; None if the key is not in use
    value: Callable[[bytes], object]  # what the key takes in the place of a path
    name: Callable[[Scenario], str | None] = lambda _: None  # a text that serves without a file


def _of_source(key: str, file: SourceFile[Any]) -> ExternalFile:
    given = attrgetter(key)
    return ExternalFile(
        suffix=file.suffix,
        content=lambda scenario: None if given(scenario) is None else file.content(given(scenario)),
        value=file.value,
        name=lambda scenario: file.name(given(scenario), scenario.site.seed),
    )


# Every key that names a file must be here, or a saved world would depend on that file.
EXTERNAL_FILES = {
    **{kind.file.key: _of_source(kind.key, kind.file) for kind in SOURCES if kind.file},
    "sounding": ExternalFile(
        suffix=".txt",
        content=lambda scenario: scenario.sounding.content if scenario.sounding else None,
        value=parse_sounding,
    ),
    "terrain.height_map": ExternalFile(
        suffix=".heights", content=attrgetter("terrain.height_map"), value=bytes
    ),
    "terrain.cover_map": ExternalFile(
        suffix=".cover", content=attrgetter("terrain.cover_map"), value=bytes
    ),
}


def packed(scenario: Scenario) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Return a scenario's other keys as JSON values, and the contents of its files by key."""
    check_savable(scenario.effect_volumes)
    files = {key: file.content(scenario) for key, file in EXTERNAL_FILES.items()}
    keys = scenario.model_dump(mode="json", exclude=_excluded())
    for key in (key for kind in SOURCES for key in kind.machine_keys):
        table, _, name = key.partition(".")
        if keys[table] and name not in getattr(scenario, table).model_fields_set:
            del keys[table][name]
    return keys, {key: content for key, content in files.items() if content is not None}


def unpacked(keys: dict[str, Any], files: Mapping[str, bytes]) -> Scenario:
    """Return the scenario that was `packed`, without reading a file or fetching anything."""
    for key, file in EXTERNAL_FILES.items():
        with suppress(KeyError, TypeError):
            *tables, name = key.split(".")
            table = keys
            for part in tables:
                table = table[part]
            if table is not None and not (isinstance(table, dict) and name not in table):
                raise InputError(f"{key} should be held in the file, and not name another")
        if key in files:
            _put(keys, key, file.value(files[key]))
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
    for key, file in EXTERNAL_FILES.items():
        content = file.content(scenario)
        if content is not None and (name := file.name(scenario)):
            _put(keys, key, name)
        elif content is not None:
            beside = target.with_suffix(f".{key.partition('.')[0]}{file.suffix}")
            pieces[beside] = [content]
            _put(keys, key, beside.name)
    write_together({**pieces, target: [tomli_w.dumps(keys).encode()]})


def _given_keys(scenario: Scenario) -> dict[str, Any]:
    """Return the keys that were set, or that the source filled in."""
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
