"""The exact Euclidean distance to the points where a surface cuts the lines between voxels.

The transform is separable, as in Felzenszwalb and Huttenlocher (2012). A cut lies off the grid
along one axis only: the squared distance to it is measured along that axis first, and then spread
along the other two. Every grid here has its rows padded to whole SIMD vectors.
"""

import numpy as np
from numpy.typing import NDArray

from acron.core.jit import simd
from acron.core.jit.kernels import formula, kernel, parallel_for
from acron.core.jit.simd import WIDTH

_X, _Y, _Z = range(3)
_MEASURE, _SPREAD, _SPREAD_AND_MERGE = range(3)
_FAR = 1e15  # no cut; its square still fits a float32
_RUN = 8  # rows that share one search


def squared_distance_to_cuts(
    level: NDArray[np.float32],
    nx: int,
    sides: tuple[float, float, float],
    squared: NDArray[np.float32],
    spare: NDArray[np.float32],
) -> None:
    """Fill `squared` for the surface between `level > 0` and the rest, on voxels of `sides`."""
    nz, ny, _ = level.shape
    for job, axis, source, target in (
        (_MEASURE, _Z, level, squared),
        (_SPREAD, _Y, squared, squared),
        (_MEASURE, _Y, level, spare),
        (_SPREAD_AND_MERGE, _Z, spare, squared),
        (_SPREAD, _X, squared, squared),
        (_MEASURE, _X, level, spare),
        (_SPREAD, _Y, spare, spare),
        (_SPREAD_AND_MERGE, _Z, spare, squared),
    ):
        parallel_for(_pass, ny if axis == _Z else nz, job, axis, nx, sides[axis], source, target)


@kernel
def _pass(
    start: int,
    stop: int,
    job: int,
    axis: int,
    nx: int,
    side: float,
    source: NDArray[np.float32],
    target: NDArray[np.float32],
) -> None:
    """Run one pass of the transform along an axis, over some planes.

    Each plane is gathered into strips of 16 lines along `axis`, which stay in the cache.
    """
    nz, ny, stride = source.shape
    rows = (nx, ny, nz)[axis]
    strips = simd.padded(ny if axis == _X else nx) // WIDTH
    row_step = ny * stride if axis == _Z else stride
    strip_size = (rows + _RUN + 1) * WIDTH
    given = simd.aligned_zeros(strips * strip_size)
    found = simd.aligned_zeros(strips * strip_size)
    bounds = np.zeros(2 * (rows // _RUN + 2), np.int64)
    for plane in range(start, stop):
        origin = plane * (stride if axis == _Z else ny * stride)
        if axis == _X:
            for strip in range(strips):
                for x in range(0, nx, WIDTH):
                    lines = origin + strip * WIDTH * stride + x, stride, ny - strip * WIDTH
                    simd.transpose_tile(
                        source, lines, given, (strip * strip_size + x * WIDTH, WIDTH, nx - x)
                    )
        else:
            for row in range(rows):
                for strip in range(strips):
                    values = simd.load(source, origin + row * row_step + strip * WIDTH)
                    simd.store(given, strip * strip_size + row * WIDTH, values)
        for strip in range(strips):
            if job == _MEASURE:
                _measure_strip(given, found, strip * strip_size, rows, side)
            else:
                _spread_strip(given, found, strip * strip_size, rows, side, bounds)
        if axis == _X:
            for strip in range(strips):
                for x in range(0, nx, WIDTH):
                    lines = origin + strip * WIDTH * stride + x, stride, ny - strip * WIDTH
                    simd.transpose_tile(
                        found, (strip * strip_size + x * WIDTH, WIDTH, nx - x), target, lines
                    )
        else:
            for row in range(rows):
                for strip in range(strips):
                    at = origin + row * row_step + strip * WIDTH
                    values = simd.load(found, strip * strip_size + row * WIDTH)
                    if job == _SPREAD_AND_MERGE:
                        values = simd.minimum(values, simd.load(target, at))
                    simd.store(target, at, values)


@formula
def _measure_strip(
    level: NDArray[np.float32], squared: NDArray[np.float32], first: int, rows: int, side: float
) -> None:
    """Find the squared distance to the nearest cut of each line, by a scan each way."""
    for step in range(WIDTH, -2 * WIDTH, -2 * WIDTH):
        at = first if step > 0 else first + (rows - 1) * WIDTH
        distance, before = simd.broadcast(_FAR), simd.load(level, at)
        for _ in range(rows):
            here = simd.load(level, at)
            distance = distance + side
            if simd.mask_less(0.0, here) != simd.mask_less(0.0, before):
                cut = here / (here - before) * side
                unless_inside = simd.where_less(0.0, simd.minimum(here, before), distance, cut)
                distance = simd.where_less(0.0, simd.maximum(here, before), unless_inside, distance)
            nearest = distance * distance
            if step < 0:
                nearest = simd.minimum(nearest, simd.load(squared, at))
            simd.store(squared, at, nearest)
            at, before = at + step, here


@formula
def _spread_strip(
    given: NDArray[np.float32],
    found: NDArray[np.float32],
    first: int,
    rows: int,
    side: float,
    bounds: NDArray[np.int64],
) -> None:
    """Set `found[row]` to the least of `given[other] + ((row - other) * side)**2`.

    The best `other` never falls as `row` rises. So bisection finds it for every eighth row, and
    the rows between two of those search only between their answers: `bounds` holds the lowest and
    the highest answer among the SIMD lanes.
    """
    low, high = rows, -1
    for row in range(rows):
        if simd.mask_less(simd.load(given, first + row * WIDTH), _FAR):
            low, high = min(low, row), row
    runs = (rows + _RUN - 1) // _RUN
    bounds[0], bounds[2 * runs + 1] = low, high
    step = simd.broadcast(side)
    reach = 1
    while 2 * reach < runs:
        reach *= 2
    while reach:
        for run in range(reach, runs, 2 * reach):
            low, high = bounds[2 * (run - reach)], bounds[2 * min(run + reach, runs) + 1]
            best, best_row, others = simd.broadcast(_FAR), simd.broadcast(-1.0), simd.broadcast(low)
            for other in range(low, high + 1):
                distance = (others - run * _RUN) * step
                squared = distance * distance + simd.load(given, first + other * WIDTH)
                best_row = simd.where_less(squared, best, others, best_row)
                best = simd.minimum(best, squared)
                others = others + 1.0
            bounds[2 * run] = simd.horizontal_min(simd.where_less(best_row, 0.0, rows, best_row))
            bounds[2 * run + 1] = -simd.horizontal_min(0.0 - best_row)
        reach //= 2
    for run in range(runs):
        # Eight running minima stay in registers; the k**2 of (distance + k * side)**2 comes last.
        b0 = b1 = b2 = b3 = b4 = b5 = b6 = b7 = simd.broadcast(_FAR**2)
        apart = simd.broadcast(run * _RUN + 3 - bounds[2 * run])
        for other in range(bounds[2 * run], bounds[2 * run + 3] + 1):
            distance = apart * step
            squared = distance * distance + simd.load(given, first + other * WIDTH)
            b0 = simd.minimum(b0, squared - distance * (6.0 * side))
            b1 = simd.minimum(b1, squared - distance * (4.0 * side))
            b2 = simd.minimum(b2, squared - distance * (2.0 * side))
            b3 = simd.minimum(b3, squared)
            b4 = simd.minimum(b4, squared + distance * (2.0 * side))
            b5 = simd.minimum(b5, squared + distance * (4.0 * side))
            b6 = simd.minimum(b6, squared + distance * (6.0 * side))
            b7 = simd.minimum(b7, squared + distance * (8.0 * side))
            apart = apart - 1.0
        at = first + run * _RUN * WIDTH
        for row, best in enumerate((b0, b1, b2, b3, b4, b5, b6, b7)):
            simd.store(found, at + row * WIDTH, best + ((row - 3) * side) ** 2)
