"""The file of a saved world: `world.json`, with arrays and external files beside it in an archive.

The file holds the scenarios, the commands in force and the prognostic state. Nothing is replayed,
so loading takes the same time however long the world has run.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from acron.atmosphere import CloudVolume
from acron.core.errors import InputError
from acron.core.intervals import MOST_CLOCK_S
from acron.core.settings import MAX_RAIN_MM_H, Number, SettingsModel, Whole
from acron.regional.effect_volumes.settings import check_savable
from acron.regional.wind.advection import KEPT_TICKS, Displacement
from acron.scenario.schema import Scenario
from acron.scenario.writer import EXTERNAL_FILES, packed, unpacked
from acron.site.water import Water
from acron.upper_air.wind import hemisphere_of
from acron.world.commands import MOST_ENTRIES, CommandState
from acron.world.land.swath import STRIP_DTYPE, SavedStrip
from acron.world.saving.archive import read_archive, write_archive
from acron.world.saving.ground import SavedGround, packed_ground, unpacked_ground
from acron.world.saving.ranges import check_ranges
from acron.world.saving.upgrade import with_saved_land, with_southern_displacement
from acron.world.saving.volume import SavedVolume, packed_volume, unpacked_volume
from acron.world.simulation import Checkpoint

FORMAT = "acron world"
VERSION = 1  # a key that has a default may be added without raising it
_MANIFEST, _GROUND = "world.json", "ground"
_MAX_MANIFEST_BYTES = 8 * 2**20
# The site's stores whose keys in the file differ from their names in the code.
_STORE_KEYS = {
    "displacement_east_m": "run_east_m",
    "displacement_north_m": "run_north_m",
    "ambient_water": "open_water",
    "manual_deck_cover": "manual_closure",
    "rain_saturation": "soaking",
    "rain_saturation_goal": "soaking_goal",
}
_STORE_NAMES = {key: name for name, key in _STORE_KEYS.items()}

Store = Annotated[Number, Field(ge=-1e15, le=1e15)]
Velocity = Annotated[Number, Field(ge=-2000, le=2000)]
Index = Annotated[Whole, Field(ge=-(2**31), le=2**31)]


class SavedWorld(NamedTuple):
    """The contents of a saved world's file."""

    scenario: Scenario  # the world's first
    checkpoint: Checkpoint
    time_scale: float
    volumes: tuple[CloudVolume, ...]


class _Strip(SettingsModel):
    cell: str
    heading_east: Number = Field(ge=-1, le=1)
    heading_north: Number = Field(ge=-1, le=1)
    row_m: Number = Field(ge=1, le=1e6)
    column_m: Number = Field(ge=1, le=1e6)
    first_row: Index
    rows: Index = Field(ge=2)
    first_column: Index
    columns: Index = Field(ge=2)


class _Manifest(SettingsModel):
    """The keys of `world.json`, but for its format, its version and the scenarios."""

    sim_s: Number = Field(ge=0, le=MOST_CLOCK_S)
    time_scale: Number
    manual_rain_mm_h: Number | None = Field(ge=0, le=MAX_RAIN_MM_H)
    direction: CommandState
    site: dict[str, list[Store]]
    catchment: dict[str, Store]
    strips: list[_Strip]
    volumes: list[SavedVolume]
    drift: list[tuple[Store, Displacement, Displacement]] = Field(default=[], max_length=1000)
    ground: SavedGround | None = None
    extra_rain_mm: Store = 0.0
    idle_winds: list[tuple[Store, Velocity, Velocity]] = Field(default=[], max_length=KEPT_TICKS)
    backs_in_south: bool = False  # release 0.1.0 turned the wind clockwise with height there too


def write_saved(path: Path, saved: SavedWorld) -> None:
    """Create or replace the file in one step."""
    checkpoint, members = saved.checkpoint, {}
    check_savable(added.volume for added in checkpoint.command_state.effect_volumes)
    strips, volumes = [], []
    for number, (cell, strip, nodes) in enumerate(checkpoint.strips):
        keys = _Strip.model_fields.keys() - {"cell"}
        strips.append(_Strip(cell=cell, **{key: strip[key].item() for key in keys}))
        members[f"strips/{number}"] = nodes.astype("<f8").tobytes()
    for number, volume in enumerate(saved.volumes):
        described, members[f"volumes/{number}"] = packed_volume(volume)
        volumes.append(described)
    tables: list[dict[str, Any] | None] = []  # None: the first again
    entries = checkpoint.command_state.entries
    for number, scenario in enumerate([saved.scenario, *(entry.scenario for entry in entries)]):
        if number and scenario is saved.scenario:
            tables.append(None)
            continue
        table, files = packed(scenario)
        tables.append(table)
        members |= {_file_name(number, key): content for key, content in files.items()}

    ground = None
    if checkpoint.ground:
        ground, members[_GROUND] = packed_ground(checkpoint.ground)
    manifest = _Manifest(
        sim_s=checkpoint.sim_s,
        time_scale=saved.time_scale,
        manual_rain_mm_h=checkpoint.manual_rain_mm_h,
        direction=checkpoint.command_state,
        site=_renamed(checkpoint.site, _STORE_KEYS),
        catchment=checkpoint.hydrology,
        strips=strips,
        volumes=volumes,
        drift=checkpoint.advection,
        ground=ground,
        extra_rain_mm=checkpoint.extra_rain_mm,
        idle_winds=list(checkpoint.unadvected_winds),
        backs_in_south=True,
    ).model_dump(mode="json", by_alias=True)
    head = {"format": FORMAT, "version": VERSION, "scenarios": tables}
    text = json.dumps(head | manifest, allow_nan=False).encode()
    if len(text) > _MAX_MANIFEST_BYTES:
        raise InputError(f"cannot write {path}: its volumes' balls or its reports are too many")
    write_archive(path, {_MANIFEST: text, **members})


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the file in whatever is found wrong with it."""
    try:
        yield
    except InputError as error:
        raise InputError("\n".join(f"{path}: {why}" for why in str(error).splitlines())) from None
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
        raise InputError(f"{path}: damaged: {type(error).__name__}: {error}") from error


def read_saved(path: Path) -> SavedWorld:
    """Read what `write_saved` wrote. Call it within `reading`."""
    members = read_archive(path)
    values = _manifest_values(members)
    tables = values.pop("scenarios")
    if not 2 <= len(tables) <= 1 + MOST_ENTRIES:
        raise InputError(f"damaged: it should hold from 2 to {1 + MOST_ENTRIES} scenarios")
    initial = _scenario(0, tables[0], members)
    for number, (entry, table) in enumerate(
        zip(values["direction"]["acts"], tables[1:], strict=True), 1
    ):
        entry["scenario"] = initial if table is None else _scenario(number, table, members)
    manifest = _Manifest(**values)
    checkpoint = Checkpoint(
        sim_s=manifest.sim_s,
        command_state=manifest.direction,
        manual_rain_mm_h=manifest.manual_rain_mm_h,
        site=_renamed(manifest.site, _STORE_NAMES),
        hydrology=manifest.catchment,
        strips=[_strip(one, members[f"strips/{at}"]) for at, one in enumerate(manifest.strips)],
        advection=manifest.drift,
        ground=unpacked_ground(manifest.ground, members[_GROUND]) if manifest.ground else None,
        extra_rain_mm=manifest.extra_rain_mm,
        unadvected_winds=manifest.idle_winds,
    )
    check_ranges(checkpoint, _STORE_KEYS)
    if hemisphere_of(initial.site.latitude_deg) < 0.0 and not manifest.backs_in_south:
        checkpoint = with_southern_displacement(checkpoint)
    volumes = tuple(
        unpacked_volume(volume, members[f"volumes/{number}"])
        for number, volume in enumerate(manifest.volumes)
    )
    return SavedWorld(
        scenario=initial, checkpoint=checkpoint, time_scale=manifest.time_scale, volumes=volumes
    )


def _manifest_values(members: Mapping[str, bytes]) -> dict[str, Any]:
    text = members.get(_MANIFEST, b"null")
    if len(text) > _MAX_MANIFEST_BYTES:
        raise InputError(f"{_MANIFEST} is over {_MAX_MANIFEST_BYTES >> 20} MiB")
    values = json.loads(text)
    if not isinstance(values, dict) or values.pop("format", None) != FORMAT:
        raise InputError("not a saved world")
    version = values.pop("version")
    if version != VERSION:
        raise InputError(
            f"saved in version {version!r:.20} of the format, and this acron reads version "
            f"{VERSION}; install a newer acron"
        )
    return values


def _renamed(stores: Mapping[str, list[float]], names: Mapping[str, str]) -> dict[str, list[float]]:
    return {names.get(name, name): store for name, store in stores.items()}


def _file_name(scenario: int, key: str) -> str:
    return f"scenarios/{scenario}/{key}{EXTERNAL_FILES[key].suffix}"


def _scenario(number: int, table: dict[str, Any], members: Mapping[str, bytes]) -> Scenario:
    names = {key: _file_name(number, key) for key in EXTERNAL_FILES}
    files = {key: members[name] for key, name in names.items() if name in members}
    return unpacked(*with_saved_land(table, files))


def _strip(saved: _Strip, content: bytes) -> SavedStrip:
    strip = np.zeros(1, STRIP_DTYPE)
    for key, value in saved.model_dump(exclude={"cell"}).items():
        strip[key] = value
    # The kernels index the nodes by the strip unchecked, so they must agree.
    nodes = np.frombuffer(content, "<f8").reshape(saved.rows * saved.columns, len(Water._fields))
    return saved.cell, strip, nodes.astype(np.float64)
