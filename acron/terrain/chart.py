"""A user's map, laid on a lattice that repeats: mirrored at its edges, so the land has no end."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acron.core.errors import InputError
from acron.terrain.cover import UNPAINTED, Codes
from acron.terrain.noise import Grid

_FEWEST_CELLS, MOST_CELLS = 256, 1024  # along the longer side


@dataclass(frozen=True, eq=False)
class Chart:
    """Read-only square grids, indexed [y, x], with node (0, 0) at the site."""

    height_m: Grid
    cover: Codes
    spacing_m: float

    @classmethod
    def of(
        cls,
        heights_m: Grid | None,
        cover: Codes | None,
        size_m: tuple[float, float],
        centre_m: tuple[float, float] = (0.0, 0.0),
    ) -> "Chart":
        """From one or two pictures of the same land, whose top rows are its north edge."""
        heights_m = np.zeros((2, 2), np.float32) if heights_m is None else heights_m
        cover = np.full((2, 2), UNPAINTED, np.uint8) if cover is None else cover
        if not np.isfinite(heights_m).all() or not 0.0 < min(size_m) <= max(size_m) < np.inf:
            raise InputError("a map needs finite heights, and a size above 0")
        pixels = max(*heights_m.shape, *cover.shape)
        cells = min(max(1 << (pixels - 2).bit_length(), _FEWEST_CELLS), MOST_CELLS)
        spacing_m = max(size_m) / cells
        # Even counts put a node at the map's centre.
        across, along = (2 * max(round(side_m / spacing_m / 2), 1) for side_m in size_m)
        shift = (
            round(centre_m[1] / spacing_m) - along // 2,
            round(centre_m[0] / spacing_m) - across // 2,
        )
        heights_m = _stretched(_stretched(heights_m[::-1], along).T, across).T
        rows, columns = map(_nearest, cover.shape, (along, across))
        cover = cover[::-1][np.ix_(rows, columns)]
        return cls(_repeating(heights_m, cells, shift), _repeating(cover, cells, shift), spacing_m)


def _stretched(rows: Grid, cells: int) -> Grid:
    """`cells + 1` rows, interpolated from the first of these to the last."""
    at = np.linspace(0, len(rows) - 1, cells + 1)
    before = np.minimum(at.astype(np.intp), len(rows) - 2)
    share = (at - before).astype(np.float32)[:, None]
    return np.asarray(rows[before] + share * (rows[before + 1] - rows[before]), np.float32)


def _nearest(pixels: int, cells: int) -> NDArray[np.intp]:
    return np.minimum(np.arange(cells + 1) * pixels // cells, pixels - 1)


def _repeating(nodes: NDArray[Any], cells: int, shift: tuple[int, int]) -> NDArray[Any]:
    square = np.pad(nodes, [(0, cells + 1 - side) for side in nodes.shape], "reflect")
    grid = np.ascontiguousarray(np.roll(np.pad(square, (0, cells - 1), "reflect"), shift, (0, 1)))
    grid.flags.writeable = False
    return grid
