"""Single cumulus, such as those that cap thermals: their lobes, and the footprint of those."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere.layers.layer_field import CumulusField
from acron.atmosphere.layers.low_deck import LAYER_ASPECT, LAYER_EDGE_M, LAYER_RANGE_M
from acron.core.arrays import Floats
from acron.core.boxes import Box, longer_side
from acron.core.jit.kernels import fast_kernel, formula

CUMULUS_CLEAR_M = 0.7 * LAYER_RANGE_M
"""The distance that stands for no cumulus."""

CUMULUS_REACH_M = 2500.0
"""No cumulus has any effect farther than this from its centre."""

_LOBES = 5
_NEAR_M = 350.0  # Farther than this from a cumulus, its bounding circle stands for it.
_CELL_M = 1000.0


class CumulusTable(NamedTuple):
    """A spatial grid of the cumulus over a square."""

    lobes: Floats
    """[cumulus, 1 + lobe, 4]: x, y, radius and the dome's radius. Row 0 bounds the others."""
    corner_m: tuple[float, float]
    cells: int
    """The number of cells along a side."""
    starts: NDArray[np.int64]
    members: NDArray[np.int64]
    """Cell c touches the cumulus `members[starts[c] : starts[c + 1]]`."""


NO_CUMULI = CumulusTable(
    lobes=np.empty((0, 1 + _LOBES, 4)),
    corner_m=(0.0, 0.0),
    cells=0,
    starts=np.zeros(1, np.int64),
    members=np.empty(0, np.int64),
)


def lobes_near(field: CumulusField, x_m: float, y_m: float, reach_m: float) -> Floats:
    """Return the `CumulusTable.lobes` of all cumulus that touch a square."""
    return _lobes(np.ascontiguousarray(field(x_m, y_m, reach_m + CUMULUS_REACH_M), np.float64))


def cumuli_in(rows: Floats, box_m: Box) -> CumulusTable:
    """Return the table for a box, from a `CumulusField`'s rows within `CUMULUS_REACH_M` of it."""
    cells = math.floor(longer_side(box_m) / _CELL_M) + 1
    lobes = _lobes(np.ascontiguousarray(rows, np.float64))
    starts, members = _sort_into_cells(lobes, box_m[:2], cells)
    return CumulusTable(
        lobes=lobes, corner_m=box_m[:2], cells=cells, starts=starts, members=members
    )


@fast_kernel
def _lobes(rows: Floats) -> Floats:
    lobes = np.empty((len(rows), 1 + _LOBES, 4))
    for index in range(len(rows)):
        x_m, y_m, radius_m, depth_m, variant = rows[index]
        # Noise erodes every envelope, so this one is made larger once it has begun to show.
        erosion_m = 0.5 * LAYER_EDGE_M * min(radius_m / 120.0, 1.0)
        lobes[index, 0] = x_m, y_m, 1.25 * radius_m + erosion_m, 0.0
        lobes[index, 1] = x_m, y_m, 0.7 * radius_m + erosion_m, LAYER_ASPECT * (depth_m + erosion_m)
        for lobe in range(1, _LOBES):
            draw, other_draw = (
                variant * (37.0 * lobe + 11.0) % 1.0,
                variant * (101.0 * lobe + 3.0) % 1.0,
            )
            turn = math.tau * (variant + (lobe + 0.7 * draw) / (_LOBES - 1))
            out_m = radius_m * (0.4 + 0.3 * other_draw)
            lobes[index, 1 + lobe] = (
                x_m + out_m * math.cos(turn),
                y_m + out_m * math.sin(turn),
                radius_m * (0.3 + 0.25 * draw) + erosion_m,
                LAYER_ASPECT * (depth_m * (0.75 - 0.4 * other_draw) + erosion_m),
            )
    return lobes


@fast_kernel
def _sort_into_cells(
    lobes: Floats, corner_m: tuple[float, float], cells: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    starts, members = np.zeros(cells * cells + 2, np.int64), np.empty(0, np.int64)
    for filling in (False, True):
        for index in range(len(lobes)):
            x_m, y_m, bound_m, _ = lobes[index, 0]
            for j in _touched(y_m - corner_m[1], bound_m + _NEAR_M, _CELL_M, cells):
                for i in _touched(x_m - corner_m[0], bound_m + _NEAR_M, _CELL_M, cells):
                    if filling:
                        members[starts[j * cells + i + 1]] = index
                    starts[j * cells + i + 2 - filling] += 1
        if not filling:
            for cell in range(1, len(starts)):
                starts[cell] += starts[cell - 1]
            members = np.empty(starts[-1], np.int64)
    return starts, members


@formula
def _touched(middle_m: float, reach_m: float, cell_m: float, cells: int) -> range:
    first, last = math.floor((middle_m - reach_m) / cell_m), (middle_m + reach_m) / cell_m
    return range(max(first, 0), min(math.ceil(last), cells))


@formula
def _add_cumulus(
    lobes: Floats, index: int, x_m: float, y_m: float, sums: tuple[float, float, float]
) -> tuple[float, float, float]:
    """Keep the least distance, and a mean of dome radii that favours the nearest lobes."""
    least_m, weighted_m, weights = sums
    for lobe in range(1, 1 + _LOBES):
        east_m, north_m = x_m - lobes[index, lobe, 0], y_m - lobes[index, lobe, 1]
        distance_m = math.sqrt(east_m * east_m + north_m * north_m) - lobes[index, lobe, 2]
        weight = max(1.0 - distance_m / _NEAR_M, 0.0) ** 4
        least_m = min(least_m, distance_m)
        weighted_m, weights = weighted_m + weight * lobes[index, lobe, 3], weights + weight
    return least_m, weighted_m, weights


@formula
def cumulus_at(cumuli: CumulusTable, x_m: float, y_m: float) -> tuple[float, float]:
    """Return the distance to the nearest footprint, or less, and the radius of the dome there."""
    i = math.floor((x_m - cumuli.corner_m[0]) / _CELL_M)
    j = math.floor((y_m - cumuli.corner_m[1]) / _CELL_M)
    if not (0 <= i < cumuli.cells and 0 <= j < cumuli.cells):
        return CUMULUS_CLEAR_M, 0.0
    sums = _NEAR_M, 0.0, 1e-9
    for member in range(
        cumuli.starts[j * cumuli.cells + i], cumuli.starts[j * cumuli.cells + i + 1]
    ):
        index = cumuli.members[member]
        east_m, north_m = x_m - cumuli.lobes[index, 0, 0], y_m - cumuli.lobes[index, 0, 1]
        if east_m * east_m + north_m * north_m < (cumuli.lobes[index, 0, 2] + _NEAR_M) ** 2:
            sums = _add_cumulus(cumuli.lobes, index, x_m, y_m, sums)
    return sums[0], sums[1] / sums[2]


@fast_kernel
def cumulus_map(
    lobes: Floats, corner_m: tuple[float, float], texel_m: float, texels: int
) -> NDArray[np.float32]:
    """Return `cumulus_at` on a grid, [y, x, 2], with true far distances for rays to skip by."""
    distance_m = np.full((texels, texels), CUMULUS_CLEAR_M, np.float32)
    sums = np.zeros((texels, texels, 2), np.float32)
    for index in range(len(lobes)):
        x_m, y_m, bound_m, _ = lobes[index, 0]
        x_m, y_m, reach_m = x_m - corner_m[0], y_m - corner_m[1], bound_m + CUMULUS_CLEAR_M
        for j in _touched(y_m, reach_m, texel_m, texels):
            for i in _touched(x_m, reach_m, texel_m, texels):
                at_m = (i + 0.5) * texel_m, (j + 0.5) * texel_m
                out_m = math.sqrt((at_m[0] - x_m) ** 2 + (at_m[1] - y_m) ** 2) - bound_m
                if out_m < _NEAR_M:
                    east_m, north_m = at_m[0] + corner_m[0], at_m[1] + corner_m[1]
                    start = CUMULUS_CLEAR_M, 0.0, 0.0
                    out_m, weighted_m, weights = _add_cumulus(lobes, index, east_m, north_m, start)
                    sums[j, i, 0] += weighted_m
                    sums[j, i, 1] += weights
                distance_m[j, i] = min(distance_m[j, i], out_m)
    for j in range(texels):
        for i in range(texels):
            sums[j, i, 1] = sums[j, i, 0] / (sums[j, i, 1] + 1e-9)
            sums[j, i, 0] = distance_m[j, i]
    return sums
