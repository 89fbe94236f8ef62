"""Positions of trees, hedges and farmsteads: pure functions of place that match the land cover.

`Plants` has a row for each: x, y and z of the foot; half the width and half the height; half a
hedge's length east and north (all metres); the kind; a tint from 0 to 1; the draw distance.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acron.core.arrays import Floats
from acron.core.random import uniforms
from acron.terrain.farmland.parcels import (
    CODES_PER_USE,
    FARMYARD_CODE,
    PLOT_M,
    PLOTS,
    LandUse,
    parcels,
)
from acron.terrain.farmland.relief import bilinear, faceted, relief
from acron.terrain.farmland.survey import from_survey

Plants = NDArray[np.float64]
SPRUCE, SHRUB, HEDGE = 5, 6, 7  # cells of the tree atlas, after four broad trees and a poplar
NEAR_DRAW_DISTANCE_M = 900.0
FAR_DRAW_DISTANCE_M = 3000.0

_WIDTH_BY_KIND = np.array([1.0, 0.85, 0.92, 1.05, 0.3, 0.5, 1.5, 1.5])  # for a height of 1
_RANDOM_PERIOD = 128  # plots before the random numbers repeat


def plants(
    x_m: Floats,
    y_m: Floats,
    height_m: Floats,
    kind: ArrayLike,
    tint: NDArray[np.floating],
    draw_distance_m: Floats | float,
) -> Plants:
    """Return plants of natural proportions, standing on the ground."""
    kind = np.asarray(kind, np.intp)
    z_m = faceted(relief().height_m, x_m, y_m)
    tint = np.where(kind == SPRUCE, 0.15 * tint, tint)
    shape = (height_m * _WIDTH_BY_KIND[kind] / 2, height_m / 2, 0, 0)
    return np.stack(np.broadcast_arrays(x_m, y_m, z_m, *shape, kind, tint, draw_distance_m), axis=1)


def near_plants(column: int, row: int, size: int) -> Plants:
    """Return a chunk's plants that are drawn only from close by: hedges, and dense woodland."""
    chunk = _Chunk(column, row, size)
    return np.vstack([chunk.hedges(), chunk.woods(2, 0.85, 15.0, NEAR_DRAW_DISTANCE_M)])


def far_plants(column: int, row: int, size: int) -> Plants:
    """Return a chunk's plants that are drawn from afar: lone trees, and the woods' tallest."""
    chunk = _Chunk(column, row, size)
    return np.vstack([chunk.hedge_trees(), chunk.woods(4, 0.95, 20.0, FAR_DRAW_DISTANCE_M)])


def farmsteads(column: int, row: int, size: int) -> NDArray[np.float64]:
    """Return a chunk's farmsteads: a row of x, y, z and a random number for each."""
    return _Chunk(column, row, size).farmsteads()


@cache
def _randoms() -> NDArray[np.float64]:
    return uniforms(0, "planting", _RANDOM_PERIOD, _RANDOM_PERIOD, 6)


class _Chunk:
    """A square of `size` plots a side, whose south-west corner is a multiple of `size`."""

    def __init__(self, column: int, row: int, size: int) -> None:
        self._column, self._row = column, row
        self._codes = parcels()[row % PLOTS :, column % PLOTS :][:size, :size]
        self._uses = self._codes // CODES_PER_USE

    def hedges(self) -> Plants:
        is_hedge = (self._uses == LandUse.HEDGE) | (self._uses == LandUse.TREE)
        rows, columns = np.nonzero(is_hedge)
        northward = np.roll(is_hedge, 1, 0)[rows, columns] | np.roll(is_hedge, -1, 0)[rows, columns]
        _, _, _, size, _, tint = self._randoms(rows, columns)
        x_m, y_m = self._places(rows + 0.5, columns + 0.5)
        hedges = plants(x_m, y_m, 3.2 + 2 * size**2, HEDGE, 0.1 + 0.6 * tint, NEAR_DRAW_DISTANCE_M)
        end_x_m, end_y_m = self._places(rows + 0.5 + northward, columns + 1.5 - northward)
        hedges[:, 3] *= 0.75
        hedges[:, 5], hedges[:, 6] = 0.55 * (end_x_m - x_m), 0.55 * (end_y_m - y_m)
        return hedges.compress(_on_open_land(x_m, y_m), axis=0)

    def hedge_trees(self) -> Plants:
        rows, columns = np.nonzero(self._uses == LandUse.TREE)
        chance, _, _, size, kind, tint = self._randoms(rows, columns)
        x_m, y_m = self._places(rows + 0.5, columns + 0.5)
        draw_distance_m = FAR_DRAW_DISTANCE_M * (0.55 + 0.45 * size)
        trees = plants(x_m, y_m, 7 + 11 * size, 4.15 * kind, tint, draw_distance_m)
        return trees.compress(_on_open_land(x_m, y_m) & (chance < 0.6), axis=0)

    def woods(self, stride: int, share: float, tall_m: float, draw_distance_m: float) -> Plants:
        """Return one tree for each of a `share` of the wooded squares of `stride` plots."""
        rows, columns = stride * np.indices(self._uses[::stride, ::stride].shape).reshape(2, -1)
        chance, east, north, size, kind, tint = self._randoms(rows + stride // 2, columns)
        rows, columns = rows + stride * north, columns + stride * east
        x_m, y_m = self._places(rows, columns)
        use = self._uses[rows.astype(int), columns.astype(int)]
        wooded = (use == LandUse.WOODLOT) | (bilinear(relief().forest_m, x_m, y_m) > 0)
        (kept,) = np.nonzero(wooded & (chance < share))
        kept = kept[bilinear(relief().water_m, x_m[kept], y_m[kept]) < 0]
        # Half are leafy to the ground, which closes the edge of a wood.
        kind = np.array([0, 2, 3, SHRUB, SHRUB, SHRUB])[(6 * kind[kept]).astype(int)]
        height_m = tall_m * (0.8 + 0.35 * size[kept]) * np.where(kind >= SHRUB, 0.85, 1)
        draw_distance_m = draw_distance_m * (0.7 + 0.3 * size[kept])
        return plants(x_m[kept], y_m[kept], height_m, kind, 0.55 * tint[kept] ** 2, draw_distance_m)

    def farmsteads(self) -> NDArray[np.float64]:
        rows, columns = np.nonzero(self._codes == FARMYARD_CODE)
        x_m, y_m = self._places(rows + 0.5, columns + 0.5)
        z_m = faceted(relief().height_m, x_m, y_m)
        farms = np.stack([x_m, y_m, z_m, self._randoms(rows, columns)[0]], axis=1)
        return farms.compress(_on_open_land(x_m, y_m, margin_m=40), axis=0)

    def _places(
        self, rows: NDArray[np.floating], columns: NDArray[np.floating]
    ) -> tuple[Floats, Floats]:
        return from_survey((self._column + columns) * PLOT_M, (self._row + rows) * PLOT_M)

    def _randoms(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Floats:
        return _randoms()[
            (self._row + rows) % _RANDOM_PERIOD, (self._column + columns) % _RANDOM_PERIOD
        ].T


def _on_open_land(x_m: Floats, y_m: Floats, margin_m: float = 0.0) -> NDArray[np.bool_]:
    land = relief()
    within_m: Floats = np.maximum(
        bilinear(land.forest_m, x_m, y_m), bilinear(land.water_m, x_m, y_m) + 15
    )
    return within_m < -margin_m
