"""Fills the voids of a height map from their rims."""

import numpy as np
from numpy.typing import NDArray

from acron.core.jit.kernels import kernel
from acron.terrain.noise import Grid

_MOST_SWEEPS, _FEWEST_SWEEPS = 2000, 3
_UPDATES_PER_LEVEL = 50_000_000  # bounds the time; coarser levels have done the work by then


def filled(heights_m: Grid) -> Grid:
    """Replace each NaN by the smoothest surface that meets the rim, by Laplace's equation."""
    void = np.isnan(heights_m)
    if not void.any():
        return heights_m
    # A map of half the size gives the first guess, so that a wide void needs few sweeps.
    guess_m = filled(_halved(heights_m)).repeat(2, 0).repeat(2, 1)
    heights_m = np.where(void, guess_m[: void.shape[0], : void.shape[1]], heights_m)
    sweeps = _UPDATES_PER_LEVEL // void.size
    _relax(heights_m, void, min(max(sweeps, _FEWEST_SWEEPS), _MOST_SWEEPS))
    return heights_m


def _halved(heights_m: Grid) -> Grid:
    even_m = np.pad(heights_m, [(0, side % 2) for side in heights_m.shape], "edge")
    rows_m = _mean(even_m[::2], even_m[1::2])
    return _mean(rows_m[:, ::2], rows_m[:, 1::2])


def _mean(first_m: Grid, second_m: Grid) -> Grid:
    """Return the mean of two grids, leaving out NaN."""
    return np.asarray((np.fmin(first_m, second_m) + np.fmax(first_m, second_m)) / 2, np.float32)


@kernel
def _relax(heights_m: Grid, void: NDArray[np.bool_], sweeps: int) -> None:
    rows, columns = void.shape
    for _ in range(sweeps):
        for row in range(rows):
            above_m, below_m = heights_m[max(row - 1, 0)], heights_m[min(row + 1, rows - 1)]
            line_m = heights_m[row]
            for at in range(columns):
                if void[row, at]:
                    beside_m = line_m[max(at - 1, 0)] + line_m[min(at + 1, columns - 1)]
                    line_m[at] = 0.25 * (above_m[at] + below_m[at] + beside_m)
