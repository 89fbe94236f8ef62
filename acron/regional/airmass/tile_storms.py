"""The storm cells of tiles. Each tile carries slots, in which one cell follows another."""

import math
from functools import lru_cache
from typing import NamedTuple, get_args

import numpy as np

from acron.core.arrays import Floats, Records
from acron.core.boxes import Box
from acron.core.interpolation import mix
from acron.core.jit.kernels import formula, kernel
from acron.core.random import splitmix64, stream, uniform
from acron.regional.airmass.tile_map import TileMap, from_lattice, sky_of, time_of_day, to_lattice
from acron.regional.airmass.tiles import MOST_STORMS, StormSize
from acron.regional.airmass.tiling import Tiling
from acron.storms.cell import CELL_DTYPE, SHAFT_RADII, SLOWEST_MPS, Cell


class StormDimensions(NamedTuple):
    radius_m: float
    depth_m: float
    anvil_radius_m: float
    rain_mm_h: float
    hail: float


SIZES = (  # in the order of `StormSize`
    StormDimensions(
        radius_m=3600.0, depth_m=7500.0, anvil_radius_m=8000.0, rain_mm_h=18.0, hail=0.0
    ),
    StormDimensions(
        radius_m=5000.0, depth_m=9300.0, anvil_radius_m=11_000.0, rain_mm_h=28.0, hail=0.0
    ),
    StormDimensions(
        radius_m=6000.0, depth_m=10_800.0, anvil_radius_m=14_000.0, rain_mm_h=40.0, hail=0.3
    ),
)
TILE_CELL_DTYPE = np.dtype([("cell", CELL_DTYPE), ("size", "f8"), ("seed", "f8")])
_COLUMNS = TILE_CELL_DTYPE.itemsize // 8
_LIFE_S = 4.0 * 3600.0
_GROWN, _FADING = 0.2, 0.82  # of a life
_SIZE_CHOICES = 48  # a sky's list of sizes is stretched to this length


@lru_cache(maxsize=64)  # every jump of the clock asks again, for every sky
def _size_choices(sizes: tuple[StormSize, ...]) -> tuple[int, ...]:
    names = get_args(StormSize)
    return tuple(
        names.index(sizes[at * len(sizes) // _SIZE_CHOICES]) for at in range(_SIZE_CHOICES)
    )


class TileStorms:
    """A finder of the storm cells of a tiling, at any place and time."""

    def __init__(self, tiles: Tiling, seed: int) -> None:
        self._map, self._key = tiles.map, stream(seed, "tile storms")
        self._plans = np.array(
            [
                (sky.storms, sky.storms_in_line, sky.storms_by_day, *_size_choices(sky.storm_sizes))
                for sky in tiles.skies
            ],
            np.float64,
        )
        self.any = bool(self._plans[:, 0].take(tiles.map.sky).any())

    def within(self, box_m: Box, from_s: float, to_s: float) -> Records:
        """Return the `TILE_CELL_DTYPE` rows of the cells that pass over a box in a span of time."""
        rows = _find(self._map, self._plans, self._key, box_m, from_s, to_s)
        return rows.view(TILE_CELL_DTYPE)[:, 0]


@formula
def _tiles_under(tiles: TileMap, box_m: Box, from_s: float, to_s: float) -> tuple[range, range]:
    """Return the ranges, along and across, of the tiles that pass over a box."""
    first_i = first_j = math.inf
    last_i = last_j = -math.inf
    for corner in range(8):
        x_m, y_m = box_m[2 * (corner & 1)], box_m[1 + (corner & 2)]
        along, across = to_lattice(tiles.frame, to_s if corner & 4 else from_s, x_m, y_m)
        first_i, last_i = min(first_i, along), max(last_i, along)
        first_j, last_j = min(first_j, across), max(last_j, across)
    # Between the corners, rows slide by less than two tiles.
    return (
        range(math.floor(first_i) - 2, math.floor(last_i) + 3),
        range(math.floor(first_j), math.floor(last_j) + 1),
    )


@formula
def _crossing_s(at_m: float, speed_mps: float, low_m: float, high_m: float) -> tuple[float, float]:
    """Return the times at which a point that moves along an axis enters and leaves a range."""
    if speed_mps == 0.0:
        return (-math.inf, math.inf) if low_m <= at_m <= high_m else (math.inf, -math.inf)
    one_s, other_s = (low_m - at_m) / speed_mps, (high_m - at_m) / speed_mps
    return min(one_s, other_s), max(one_s, other_s)


@kernel
def _find(
    tiles: TileMap, plans: Floats, key: np.uint64, box_m: Box, from_s: float, to_s: float
) -> Floats:
    frame = tiles.frame
    speed_mps = math.hypot(frame.east_mps, frame.north_mps)
    heading = -frame.upwind_east, -frame.upwind_north
    if speed_mps > 0.0:
        heading = frame.east_mps / speed_mps, frame.north_mps / speed_mps
    found = []
    rows, columns = _tiles_under(tiles, box_m, from_s, to_s)
    for i in rows:
        for j in columns:
            plan = plans[sky_of(tiles, i, j)]
            count, in_line, by_day = int(plan[0]), plan[1] > 0.0, plan[2] > 0.0
            for slot in range(count):
                slot_key = splitmix64(splitmix64(key, i), j * MOST_STORMS + slot)
                scatter = 0.1 if in_line else 0.8
                along = i + 0.5 + scatter * (uniform(slot_key, 0) - 0.5)
                across = j + (slot + 0.5 + 0.3 * (uniform(slot_key, 1) - 0.5)) / count
                x_m, y_m = from_lattice(frame, frame.start_s, along, across)
                east_s = _crossing_s(x_m, frame.east_mps, box_m[0], box_m[2])
                north_s = _crossing_s(y_m, frame.north_mps, box_m[1], box_m[3])
                first_s = max(from_s, frame.start_s + max(east_s[0], north_s[0]))
                last_s = min(to_s, frame.start_s + min(east_s[1], north_s[1]))
                if first_s > last_s:
                    continue
                # Neighbours in a line are out of step, so that it never has a wide gap.
                phase = 0.382 * (j * count + slot) + 0.15 * uniform(slot_key, 2) + uniform(key, i)
                first, last = first_s / _LIFE_S + phase, last_s / _LIFE_S + phase
                for life in range(math.floor(first), math.floor(last) + 1):
                    born_s, life_key = (life - phase) * _LIFE_S, splitmix64(slot_key, 3 + life)
                    middle_s = born_s + 0.5 * _LIFE_S
                    east_m, north_m = from_lattice(frame, middle_s, along, across)
                    if (
                        by_day
                        and uniform(life_key, 0) >= time_of_day(tiles, middle_s, east_m)[0] ** 4
                    ):
                        continue
                    size = plan[3 + int(_SIZE_CHOICES * uniform(life_key, 1))]
                    radius_m, _, _, rain_mm_h, hail = SIZES[int(size)]
                    cell = Cell(
                        x_m=east_m,
                        y_m=north_m,
                        placed_s=middle_s,
                        heading_east=heading[0],
                        heading_north=heading[1],
                        speed_mps=max(speed_mps, SLOWEST_MPS),
                        born_s=born_s,
                        grown_s=born_s + _GROWN * _LIFE_S,
                        fading_s=born_s + _FADING * _LIFE_S,
                        gone_s=born_s + _LIFE_S,
                        radius_m=radius_m,
                        half_length_m=SHAFT_RADII * radius_m,
                        rain_mm_h=rain_mm_h * mix(0.8, 1.2, uniform(life_key, 2)),
                        offsets_evaporation=0.0,
                        hail=hail,
                        cold_pool=1.0,
                    )
                    found.append((cell, size, np.floor(2.0**52 * uniform(life_key, 3))))
    table = np.empty((len(found), _COLUMNS))
    for index, (cell, size, seed) in enumerate(found):
        for column in range(len(cell)):
            table[index, column] = cell[column]
        table[index, -2], table[index, -1] = size, seed
    return table
