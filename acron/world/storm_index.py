"""A spatial cache of the storms that a field generates: those of tiles and of other stations."""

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
from acron.core.jit.kernels import formula, kernel, noalloc_kernel
from acron.core.units import HOUR_S
from acron.regional.airmass.tiles import TILE_M
from acron.regional.sample_state import cell_effects_of, put_cell_effects
from acron.site import State
from acron.site.forcing import QUARTER_S
from acron.site.water import ESTIMATED_DRYING_MM_H
from acron.storms.cell import (
    CELL_STATE_DTYPE,
    CellState,
    cell_table,
    centre_m,
    fill_cell_state,
    maturity,
    scale_at,
)
from acron.storms.lightning import Lightning
from acron.storms.storm import LivingStorms, Storm, hero_of, shape_of
from acron.storms.surface import cell_surface_effects, combined_effects, shaft_coordinates
from acron.terrain import Terrain
from acron.world.sampling.anomaly_kernels import site_weight

SIGHT_M = 100_000.0
"""Storms are known at least this far from a place, along each axis."""
_STEP_M = 0.5 * TILE_M
_WET_FOR_S = 0.3 / ESTIMATED_DRYING_MM_H * HOUR_S  # behind a shaft
_LONGEST_SWATH_M = 80_000.0

StormFinder = Callable[[Box, float, float], tuple[Storm, ...]]
SearchBox = tuple[int, int, int, int]  # a `Box`, in steps


class IndexedStorm(NamedTuple):
    """The `source` of a generated storm's hero cloud."""

    seed: int


def search_box_of(west_m: float, south_m: float, east_m: float, north_m: float) -> SearchBox:
    """Return a box round these places, with a margin, that is stable while they move a little."""
    return (
        math.floor((west_m - SIGHT_M) / _STEP_M),
        math.floor((south_m - SIGHT_M) / _STEP_M),
        math.ceil((east_m + SIGHT_M) / _STEP_M),
        math.ceil((north_m + SIGHT_M) / _STEP_M),
    )


@dataclass(frozen=True, eq=False)
class StormSet:
    """The storms of a box through a quarter of an hour, with those whose swaths are still wet."""

    storms: tuple[Storm, ...]
    cells: Records
    lightning: Lightning


class StormIndex:
    """A cache of the latest `StormSet`s, and of the few shapes that their storms share."""

    def __init__(self, finder: StormFinder, land: Terrain, start_s: float) -> None:
        self._storm_set = lru_cache(maxsize=16)(partial(_gather, finder, land, start_s))
        self.shape_of = cache(shape_of)  # a blend of fields outgrows that function's own cache

    def nearby(self, search_box: SearchBox, diagnostics: Records) -> "NearbyStorms":
        """Return the storms of a box, at the time of the site's diagnostics."""
        storm_set = self._storm_set(search_box, math.floor(diagnostics["clock_s"][0] / QUARTER_S))
        cell_states = np.zeros(len(storm_set.cells), CELL_STATE_DTYPE)
        _fill_cell_states(storm_set.cells, cell_states, diagnostics)
        return NearbyStorms(
            storm_index=self,
            search_box=search_box,
            storm_set=storm_set,
            cell_states=cell_states,
            diagnostics=diagnostics,
        )


def _gather(
    finder: StormFinder, land: Terrain, start_s: float, search_box: SearchBox, knot: int
) -> StormSet:
    west_m, south_m, east_m, north_m = (_STEP_M * step for step in search_box)
    from_s, to_s = knot * QUARTER_S - _WET_FOR_S, (knot + 1) * QUARTER_S
    storms = finder((west_m, south_m, east_m, north_m), from_s, to_s)
    cells = cell_table(storm.cell for storm in storms)
    return StormSet(storms=storms, cells=cells, lightning=Lightning(storms, land, start_s))


@dataclass(frozen=True, eq=False)
class NearbyStorms:
    """A `StormSet` with its cells' states at one moment."""

    storm_index: StormIndex
    search_box: SearchBox
    storm_set: StormSet
    cell_states: Records
    diagnostics: Records

    @cached_property
    def living(self) -> LivingStorms:
        pairs = zip(
            self.storm_set.storms, map(CellState._make, self.cell_states.tolist()), strict=True
        )
        return tuple((storm, cell_state) for storm, cell_state in pairs if cell_state.scale > 0.0)

    @cached_property
    def heroes(self) -> tuple[Hero, ...]:
        shape = self.storm_index.shape_of
        return tuple(
            hero_of(
                shape(*storm.shape_key), cell_state, storm.base_m or 0.0, IndexedStorm(storm.seed)
            )
            for storm, cell_state in self.living
        )

    def in_box(self, search_box: SearchBox) -> "NearbyStorms":
        """Return the storms of another box, at the same moment."""
        return self if search_box == self.search_box else self._others(search_box)

    @cached_property
    def _others(self) -> Callable[[SearchBox], "NearbyStorms"]:
        return lru_cache(maxsize=4)(partial(self.storm_index.nearby, diagnostics=self.diagnostics))

    def fill(self, samples: Records, site: State) -> None:
        """Add the storms' effects and the surface water to samples. The last must be the site."""
        _fill_cell_effects(
            self.storm_set.cells,
            self.cell_states,
            self.diagnostics,
            site.surface_wetness,
            site.puddles,
            samples,
        )


@kernel
def _fill_cell_states(cells: Records, cell_states: Records, diagnostic_rows: Records) -> None:
    for index in range(cells.size):
        diagnostics = diagnostic_rows[0]
        fill_cell_state(
            cell_states[index],
            cells[index],
            diagnostics.clock_s,
            diagnostics.interval_evaporating_mm_h,
        )


@formula
def _swath_wetness(cell: Record, clock_s: float, x_m: float, y_m: float) -> float:
    """Return how wet a cell has left a place, at a drying rate that ignores the weather."""
    centre_x_m, centre_y_m = centre_m(cell, clock_s)
    east_m, north_m = x_m - centre_x_m, y_m - centre_y_m
    if abs(east_m * cell.heading_north - north_m * cell.heading_east) > cell.radius_m:
        return 0.0
    behind_m = max(-east_m * cell.heading_east - north_m * cell.heading_north, 0.0)
    ago_s = behind_m / cell.speed_mps
    left = 1.0 - max(ago_s / _WET_FOR_S, behind_m / _LONGEST_SWATH_M)
    if left <= 0.0:
        return 0.0
    progress, _, share = shaft_coordinates(cell, scale_at(cell, clock_s - ago_s), east_m, north_m)
    fallen = smoothstep(0.0, 0.1, progress) * share * maturity(cell, clock_s - ago_s)
    return float(left * smoothstep(0.02, 0.15, fallen))


@noalloc_kernel
def _fill_cell_effects(
    cells: Records,
    cell_states: Records,
    diagnostic_rows: Records,
    wetness: float,
    puddles: float,
    samples: Records,
) -> None:
    diagnostics = diagnostic_rows[0]
    for at in range(samples.size):
        sample, swath_wetness = samples[at], 0.0
        for index in range(cells.size):
            swath_wetness = max(
                swath_wetness,
                _swath_wetness(cells[index], diagnostics.clock_s, sample.x_m, sample.y_m),
            )
        effects = cell_surface_effects(cells, cell_states, diagnostics, sample.x_m, sample.y_m)
        put_cell_effects(sample, combined_effects(cell_effects_of(sample), effects))
        swath_wetness *= diagnostics.plan_share
        sample.wetness = clamp(
            max(sample.wetness + sample.wetness_anomaly, swath_wetness), 0.0, 1.0
        )
        sample.puddles = clamp(sample.puddles + sample.puddles_anomaly, 0.0, 1.0)
        sample.snow_cover = clamp(sample.snow_cover + sample.snow_cover_anomaly, 0.0, 1.0)

    # Away from the site, the water is an estimate. At the site it is known.
    estimate = samples[samples.size - 1]
    for at in range(samples.size - 1):
        sample = samples[at]
        weight = site_weight(sample.x_m, sample.y_m)
        sample.wetness = clamp(sample.wetness + weight * (wetness - estimate.wetness), 0.0, 1.0)
        sample.puddles = clamp(sample.puddles + weight * (puddles - estimate.puddles), 0.0, 1.0)
