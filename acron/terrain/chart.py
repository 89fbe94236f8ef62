"""A user's map, resampled to a repeating grid. It is mirrored at its edges, so land has no end."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acron.core.arrays import Floats
from acron.core.errors import InputError
from acron.terrain.cover import UNPAINTED, CoverCodes, LandCover
from acron.terrain.noise import Grid

_FEWEST_CELLS, MOST_CELLS = 256, 1024  # along the longer side


@dataclass(frozen=True, eq=False)
class Chart:
    """A map's heights and cover: read-only square grids, [y, x], with node (0, 0) at the site."""

    height_m: Grid
    cover: CoverCodes
    spacing_m: float

    @classmethod
    def of(
        cls,
        heights_m: Grid | None,
        cover: CoverCodes | None,
        size_m: tuple[float, float],
        centre_m: tuple[float, float] = (0.0, 0.0),
        axes: Floats | None = None,
        sea: NDArray[np.bool_] | None = None,
    ) -> "Chart":
        """Return the chart of one or two pictures of the same land, whose top rows face north.

        For a turned map, the columns of `axes` point right and up the pictures, as unit vectors
        east and north.

        `sea` marks the heights that are under water, unless the cover there is land.
        """
        heights_m = np.zeros((2, 2), np.float32) if heights_m is None else heights_m
        cover = np.full((2, 2), UNPAINTED, np.uint8) if cover is None else cover
        if not np.isfinite(heights_m).all() or not 0.0 < min(size_m) <= max(size_m) < np.inf:
            raise InputError("a map needs finite heights, and a size above 0")
        sides_m = (np.eye(2) if axes is None else axes) * size_m
        extent_m = np.abs(sides_m).sum(axis=1)
        pixels = max(*heights_m.shape, *cover.shape)
        cells = min(max(1 << (pixels - 2).bit_length(), _FEWEST_CELLS), MOST_CELLS)
        spacing_m = float(extent_m.max()) / cells
        # Even counts put a node at the map's centre.
        across, along = (2 * max(round(side_m / spacing_m / 2), 1) for side_m in extent_m)
        shift = (
            round(centre_m[1] / spacing_m) - along // 2,
            round(centre_m[0] / spacing_m) - across // 2,
        )
        nodes = np.meshgrid(np.linspace(-0.5, 0.5, across + 1), np.linspace(-0.5, 0.5, along + 1))
        shares = np.tensordot(np.linalg.inv(sides_m) * extent_m, nodes, 1) + 0.5
        right, up = 1.0 - np.abs(shares % 2.0 - 1.0)  # mirrored in the corners of a turned map
        heights_m = _interpolated(heights_m[::-1], up, right)
        cover = cover[::-1][_nearest(up, cover.shape[0]), _nearest(right, cover.shape[1])]
        if sea is not None and sea.any():
            wet = (_interpolated(sea[::-1], up, right) > 0.0) & (heights_m <= 0.0)
            wet &= np.isin(cover, (UNPAINTED, LandCover.WATER))
            heights_m[wet], cover[wet] = 0.0, LandCover.WATER
        return cls(
            height_m=_repeating(heights_m, cells, shift),
            cover=_repeating(cover, cells, shift),
            spacing_m=spacing_m,
        )


def _interpolated(pixels: NDArray[Any], up: Floats, right: Floats) -> Grid:
    """Sample pixels bilinearly, at shares of the way from the first row and column to the last."""
    rows, columns = pixels.shape
    y, x = up * (rows - 1), right * (columns - 1)
    row, column = (
        np.minimum(y.astype(np.intp), rows - 2),
        np.minimum(x.astype(np.intp), columns - 2),
    )
    x, y = x - column, y - row
    lower, upper = (
        pixels[at, column] * (1 - x) + pixels[at, column + 1] * x for at in (row, row + 1)
    )
    return np.asarray(lower + y * (upper - lower), np.float32)


def _nearest(shares: Floats, pixels: int) -> NDArray[np.intp]:
    # Without the nudge, rounding would put a node on the border of two pixels in either.
    return np.minimum((shares * pixels + 1e-9).astype(np.intp), pixels - 1)


def _repeating(nodes: NDArray[Any], cells: int, shift: tuple[int, int]) -> NDArray[Any]:
    square = np.pad(nodes, [(0, cells + 1 - side) for side in nodes.shape], "reflect")
    grid = np.ascontiguousarray(np.roll(np.pad(square, (0, cells - 1), "reflect"), shift, (0, 1)))
    grid.flags.writeable = False
    return grid
