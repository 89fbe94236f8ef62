"""A storm: a cell with its cumulonimbus cloud, and the voxels that draw it."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

from acron.atmosphere import CloudVolume, Hero
from acron.atmosphere.volume_shape import VolumeShape
from acron.core.arrays import Records
from acron.core.interpolation import smoothstep
from acron.core.intervals import ClockTime
from acron.core.random import stream
from acron.core.settings import Count
from acron.core.units import HOUR_S
from acron.physics import direction, wind_vector
from acron.storms.cell import SHAFT_RADII, SHAFT_WIDTH_RADII, SLOWEST_MPS, Cell, CellState
from acron.storms.settings import DECAYING_SHARE, CellSettings, CloudSettings, SpawnSettings

# Born, grown, fading and gone, in lifetimes from the middle of maturity.
_LIFE = (-0.55, -0.1, 0.1, 0.45)

StormShape = tuple[VolumeShape, tuple[float, ...]]  # the voxels, and the tower's foot among them


@dataclass(frozen=True, eq=False)
class Storm:
    """A storm cell with the settings and the seed of its cloud."""

    cell: Cell
    cloud: CloudSettings
    seed: int
    base_m: float | None = None  # of its cloud above the sea, where that does not move
    shape_seed: int | None = None  # None: `seed`

    @property
    def shape_key(self) -> tuple[CloudSettings, float, int]:
        """The arguments of `shape_of`: all that decides the storm's voxels."""
        return (
            self.cloud,
            self.cell.radius_m,
            self.seed if self.shape_seed is None else self.shape_seed,
        )

    def shaft(self, state: CellState) -> tuple[float, float, float]:
        """Return the circle (x, y, radius) that holds all the storm's precipitation."""
        reach_m = max(self.cell.half_length_m, SHAFT_WIDTH_RADII * self.cell.radius_m)
        return state.x_m, state.y_m, reach_m * state.scale


LivingStorms = tuple[tuple[Storm, CellState], ...]


def listed_storm(settings: CellSettings, site_seed: int, start_h: float, number: int) -> Storm:
    """Return the storm of a `[[cells]]` table. `number` picks a seed where the table has none."""
    mature_h = start_h if settings.mature_h is None else settings.mature_h
    born_s, grown_s, fading_s, gone_s = ((mature_h + at * settings.life_h) * HOUR_S for at in _LIFE)
    (x_m, y_m), (heading_east, heading_north) = settings.position_m, heading_of(settings)
    cell = Cell(
        x_m=x_m,
        y_m=y_m,
        placed_s=mature_h * HOUR_S,
        heading_east=heading_east,
        heading_north=heading_north,
        speed_mps=max(settings.speed_mps, SLOWEST_MPS),
        born_s=born_s,
        grown_s=grown_s,
        fading_s=fading_s,
        gone_s=gone_s,
        radius_m=settings.body_radius_m,
        half_length_m=SHAFT_RADII * settings.body_radius_m,
        rain_mm_h=settings.rain_mm_h,
        hail=hail_share(settings),
    )
    seed = int(stream(site_seed, f"cell {number}")) if settings.seed is None else settings.seed
    return Storm(cell=cell, cloud=settings, seed=seed)


def heading_of(cloud: CloudSettings) -> tuple[float, float]:
    """Return the unit vector, east and north, along which a cell moves."""
    east, north = wind_vector(1.0, cloud.from_deg)
    return float(east), float(north)


def hail_share(cloud: CloudSettings) -> float:
    """Return the share of ice in a cell's core: as given, or else by the cloud's depth."""
    by_depth = 0.6 * float(smoothstep(10_000.0, 14_000.0, cloud.depth_m))
    return by_depth if cloud.hail is None else cloud.hail


class StormShapeCache:
    """A cache of each storm's voxels from its birth to its end. One shape serves a whole life."""

    def __init__(self, storms: tuple[Storm, ...]) -> None:
        self._storms = storms
        self._shapes: dict[Storm, StormShape] = {}

    def revised(self, storms: tuple[Storm, ...]) -> "StormShapeCache":
        """Return a cache for other storms. Those that are only retimed keep their voxels."""
        known = {storm.shape_key: shape for storm, shape in self._shapes.items()}
        revised = StormShapeCache(storms)
        revised._shapes = {
            storm: known[storm.shape_key] for storm in storms if storm.shape_key in known
        }
        return revised

    def living(self, cell_states: Records) -> LivingStorms:
        """Return the storms that are alive, each with its row of `cell_states`."""
        pairs = zip(self._storms, map(CellState._make, cell_states.tolist()), strict=True)
        return tuple((storm, state) for storm, state in pairs if state.scale > 0.0)

    def heroes(self, living: LivingStorms, base_m: float) -> tuple[Hero, ...]:
        """Return the clouds of the living storms, with their bases at `base_m`."""
        self._shapes = {
            storm: self._shapes.get(storm) or shape_of(*storm.shape_key) for storm, _ in living
        }
        return tuple(hero_of(self._shapes[storm], state, base_m) for storm, state in living)


def hero_of(shape: StormShape, state: CellState, base_m: float, source: Hashable = None) -> Hero:
    """Return a storm's cloud at its cell's place and size, with its base at `base_m`."""
    voxels, anchor_m = shape
    east_m, north_m, up_m = (state.scale * part for part in anchor_m)
    origin_m = state.x_m - east_m, state.y_m - north_m, base_m - up_m
    return Hero(
        shape=voxels,
        origin_m=origin_m,
        strength=state.strength,
        anvil=state.anvil,
        scale=state.scale,
        source=source,
    )


def shafts_of(living: LivingStorms) -> tuple[tuple[float, float, float], ...]:
    """Return the `Storm.shaft` of each storm that has precipitation."""
    return tuple(storm.shaft(state) for storm, state in living if state.aloft_mm_h > 0.0)


@lru_cache(maxsize=6)  # tile storms share four shapes, which every command needs again
def shape_of(cloud: CloudSettings, radius_m: float, seed: int) -> StormShape:
    """Build the voxels of a cumulonimbus."""
    east, north, _ = direction(0.0, cloud.anvil_toward_deg)
    shear_mps = (float(cloud.shear_mps * east), float(cloud.shear_mps * north))
    volume = CloudVolume.make_cumulonimbus(
        cloud.depth_m, radius_m, shear_mps, cloud.anvil, cloud.anvil_radius_m, seed
    )
    return volume.freeze(), tuple(map(float, volume.anchor))


@dataclass(frozen=True)
class SpawnedStorm:
    """The record of a call of `World.spawn_storm`. Its fields are keys of a saved world."""

    settings: SpawnSettings
    number: Count  # counts all that a world has spawned, and picks its seed
    born_s: ClockTime

    @property
    def gone_s(self) -> float:
        return self.born_s + self.settings.life_h * HOUR_S

    def later(self, by_s: float) -> Self:
        return replace(self, born_s=self.born_s + by_s)

    def storm(self, site_seed: int) -> Storm:
        # Negative numbers keep its seed apart from those of the listed cells.
        storm = listed_storm(self.settings, site_seed, 0.0, -1 - self.number)
        grown_s = self.born_s + self.settings.grow_s
        cell = storm.cell._replace(
            placed_s=grown_s,
            born_s=self.born_s,
            grown_s=grown_s,
            fading_s=self.gone_s - DECAYING_SHARE * self.settings.life_h * HOUR_S,
            gone_s=self.gone_s,
        )
        return replace(storm, cell=cell)
