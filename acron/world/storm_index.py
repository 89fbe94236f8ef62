"""The storms that no list holds: those of tiles and of other stations, near any place."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from acron.atmosphere import Hero
from acron.core.arrays import Record, Records
from acron.core.boxes import Box
from acron.core.interpolation import clamp, smoothstep
from acron.core.jit.kernels import formula, kernel, lean_kernel
from acron.core.units import HOUR_S
from acron.regional.airmass.tiles import TILE_M
from acron.regional.column_state import USUAL_DRYING_MM_H
from acron.regional.sample_state import below_of, put_below
from acron.site import State
from acron.site.forcing import QUARTER_S
from acron.storms.cell import STAGE, Stage, cell_table, centre_m, fill_stage, maturity, scale_at
from acron.storms.lightning import Lightning
from acron.storms.storm import Living, Storm, hero_of, shape_of
from acron.storms.surface import below_cells, in_shaft, joined
from acron.terrain import Terrain
from acron.world.sampling.anomaly_kernels import nearness

SIGHT_M = 100_000.0
"""Storms are known at least this far from a place, along each axis."""
_STEP_M = 0.5 * TILE_M
_WET_FOR_S = 0.3 / USUAL_DRYING_MM_H * HOUR_S  # behind a shaft
_LONGEST_TRAIL_M = 80_000.0

Finder = Callable[[Box, float, float], tuple[Storm, ...]]
Reach = tuple[int, int, int, int]  # a `Box`, in steps


class RoamingStorm(NamedTuple):
    """The `source` of such a storm's hero."""

    seed: int


def reach_of(west_m: float, south_m: float, east_m: float, north_m: float) -> Reach:
    """A box that holds these places with a margin, and stays the same while they move a little."""
    return (
        math.floor((west_m - SIGHT_M) / _STEP_M),
        math.floor((south_m - SIGHT_M) / _STEP_M),
        math.ceil((east_m + SIGHT_M) / _STEP_M),
        math.ceil((north_m + SIGHT_M) / _STEP_M),
    )


@dataclass(frozen=True, eq=False)
class Herd:
    """The storms of a box through a quarter of an hour, with those whose tracks are still wet."""

    storms: tuple[Storm, ...]
    cells: Records
    lightning: Lightning


class Roaming:
    """It keeps the herds that were last asked for, and the few shapes that their storms share."""

    def __init__(self, finder: Finder, land: Terrain, start_s: float) -> None:
        self._herd = lru_cache(maxsize=16)(partial(_gather, finder, land, start_s))
        self.shape_of = cache(shape_of)  # a blend of regions has more than that keeps itself

    def near(self, reach: Reach, report: Records) -> "Near":
        """At the moment of the site's report."""
        herd = self._herd(reach, math.floor(report["clock_s"][0] / QUARTER_S))
        stages = np.zeros(len(herd.cells), STAGE)
        _fill_stages(herd.cells, stages, report)
        return Near(self, reach, herd, stages, report)


def _gather(finder: Finder, land: Terrain, start_s: float, reach: Reach, knot: int) -> Herd:
    west_m, south_m, east_m, north_m = (_STEP_M * step for step in reach)
    from_s, to_s = knot * QUARTER_S - _WET_FOR_S, (knot + 1) * QUARTER_S
    storms = finder((west_m, south_m, east_m, north_m), from_s, to_s)
    cells = cell_table(storm.cell for storm in storms)
    return Herd(storms, cells, Lightning(storms, land, start_s))


@dataclass(frozen=True, eq=False)
class Near:
    """A herd at one moment."""

    roaming: Roaming
    reach: Reach
    herd: Herd
    stages: Records
    report: Records

    @cached_property
    def living(self) -> Living:
        pairs = zip(self.herd.storms, map(Stage._make, self.stages.tolist()), strict=True)
        return tuple((storm, stage) for storm, stage in pairs if stage.scale > 0.0)

    @cached_property
    def heroes(self) -> tuple[Hero, ...]:
        shape = self.roaming.shape_of
        return tuple(
            hero_of(shape(*storm.looks), stage, storm.base_m or 0.0, RoamingStorm(storm.seed))
            for storm, stage in self.living
        )

    def moved(self, reach: Reach) -> "Near":
        """The storms near other places, at the same moment."""
        return self if reach == self.reach else self._others(reach)

    @cached_property
    def _others(self) -> Callable[[Reach], "Near"]:
        return lru_cache(maxsize=4)(partial(self.roaming.near, report=self.report))

    def fill(self, spots: Records, site: State) -> None:
        """Add what they do to spots, and the region's water. The last spot must be the site."""
        _fill_below(
            self.herd.cells, self.stages, self.report, site.surface_wetness, site.puddles, spots
        )


@kernel
def _fill_stages(cells: Records, stages: Records, reports: Records) -> None:
    for index in range(cells.size):
        report = reports[0]
        fill_stage(stages[index], cells[index], report.clock_s, report.spell_evaporating_mm_h)


@formula
def _trail(cell: Record, clock_s: float, x_m: float, y_m: float) -> float:
    """How wet a cell has left a place. The ground dries at one rate here, whatever the weather."""
    centre_x_m, centre_y_m = centre_m(cell, clock_s)
    east_m, north_m = x_m - centre_x_m, y_m - centre_y_m
    if abs(east_m * cell.heading_north - north_m * cell.heading_east) > cell.radius_m:
        return 0.0
    behind_m = max(-east_m * cell.heading_east - north_m * cell.heading_north, 0.0)
    ago_s = behind_m / cell.speed_mps
    left = 1.0 - max(ago_s / _WET_FOR_S, behind_m / _LONGEST_TRAIL_M)
    if left <= 0.0:
        return 0.0
    progress, _, share = in_shaft(cell, scale_at(cell, clock_s - ago_s), east_m, north_m)
    fallen = smoothstep(0.0, 0.1, progress) * share * maturity(cell, clock_s - ago_s)
    return float(left * smoothstep(0.02, 0.15, fallen))


@lean_kernel
def _fill_below(
    cells: Records,
    stages: Records,
    reports: Records,
    wetness: float,
    puddles: float,
    spots: Records,
) -> None:
    report = reports[0]
    for at in range(spots.size):
        spot, trails = spots[at], 0.0
        for index in range(cells.size):
            trails = max(trails, _trail(cells[index], report.clock_s, spot.x_m, spot.y_m))
        roaming = below_cells(cells, stages, report, spot.x_m, spot.y_m)
        put_below(spot, joined(below_of(spot), roaming))
        trails *= report.plan_share
        spot.wetness = clamp(max(spot.wetness + spot.more_wetness, trails), 0.0, 1.0)
        spot.puddles = clamp(spot.puddles + spot.more_puddles, 0.0, 1.0)
        spot.snow_cover = clamp(spot.snow_cover + spot.more_snow_cover, 0.0, 1.0)

    # Away from the site, the water is an estimate. At the site it is known.
    guessed = spots[spots.size - 1]
    for at in range(spots.size - 1):
        spot = spots[at]
        near = nearness(spot.x_m, spot.y_m)
        spot.wetness = clamp(spot.wetness + near * (wetness - guessed.wetness), 0.0, 1.0)
        spot.puddles = clamp(spot.puddles + near * (puddles - guessed.puddles), 0.0, 1.0)
