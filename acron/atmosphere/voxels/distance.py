"""The signed distance to the surface where a voxel level passes through zero.

It starts from the distance to the surface's cuts with the grid's lines, not to voxel centres: so
one transform serves both sides, and it has no terraces. Near the surface the gaps between those
points would still show as ripples, so there each voxel looks down the gradient for the surface.
"""

import math

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere.voxels.cut_distance import squared_distance_to_cuts
from acron.atmosphere.voxels.metaballs import interleaved_slice
from acron.core.jit import simd
from acron.core.jit.kernels import formula, kernel, parallel_for
from acron.core.jit.simd import WIDTH, SimdVector

Triple = tuple[SimdVector, SimdVector, SimdVector]

# Lengths here are in units of a voxel's longest side, so that float32 serves boxes of any size.
_REFINED_INSIDE = 4.0  # deeper, the ripples are under a sixteenth of a voxel
_REFINED_OUTSIDE = 1.5  # as far as a sample at the surface interpolates from
_CUT_GAP = 0.45  # how much nearer than the nearest cut the surface is looked for
_LEAST = 1e-6  # no distance is 0, so that its sign always tells the side


def cut_floor(level: NDArray[np.float32], floor_voxels: float) -> None:
    """Clear `level` below a height, in voxels from the box's bottom, with its zero just there."""
    lowest = math.ceil(min(max(floor_voxels - 0.5, 0.0), len(level)))
    if 0 < lowest < len(level):
        below = floor_voxels + 0.5 - lowest
        on_floor = np.maximum(level[lowest], 0.0) * np.float32(-below / max(1.0 - below, 1e-4))
        np.minimum(level[lowest - 1], on_floor, out=level[lowest - 1])
        lowest -= 1
    level[:lowest] = -1.0


def measure_distance(
    grids: NDArray[np.float32],
    voxel_size_m: NDArray[np.float64],
    edge_m: float,
    distance_m: NDArray[np.float32],
    profile: NDArray[np.uint8],
) -> None:
    """Fill `distance_m`, negative where the level is positive, and `profile`, 255 from `edge_m` in.

    `grids` are the level and two more to work in, with rows padded to whole SIMD vectors. The
    box's walls are not a surface. With no surface the distance is the box's diagonal.
    """
    level, work, spare = grids
    nz, ny, nx = distance_m.shape
    unit_m = float(voxel_size_m.max())
    side_x, side_y, side_z = (voxel_size_m / unit_m).tolist()
    sides = side_x, side_y, side_z
    diagonal = math.hypot(nx * side_x, ny * side_y, nz * side_z)
    squared_distance_to_cuts(level, nx, sides, work, spare)
    parallel_for(_take_signed_roots, level.size // WIDTH, diagonal, level, work)
    parallel_for(_finish, nz, sides, unit_m, edge_m, level, work, distance_m, profile)


@kernel
def _take_signed_roots(
    start: int, stop: int, most: float, level: NDArray[np.float32], work: NDArray[np.float32]
) -> None:
    for at in range(start * WIDTH, stop * WIDTH, WIDTH):
        root = simd.minimum(simd.sqrt(simd.maximum(simd.load(work, at), _LEAST**2)), most)
        simd.store(work, at, simd.where_less(0.0, simd.load(level, at), 0.0 - root, root))


@kernel
def _finish(
    start: int,
    stop: int,
    sides: tuple[float, float, float],
    unit_m: float,
    edge_m: float,
    level: NDArray[np.float32],
    work: NDArray[np.float32],
    distance_m: NDArray[np.float32],
    profile: NDArray[np.uint8],
) -> None:
    nz, ny, nx = distance_m.shape
    stride = level.shape[2]
    plane = simd.aligned_zeros(ny * stride)
    near_x, near_y = simd.aligned_zeros(ny * nx + WIDTH), simd.aligned_zeros(ny * nx + WIDTH)
    refined = simd.aligned_zeros(WIDTH)
    for turn in range(start, stop):
        z = interleaved_slice(turn, nz)
        count = 0
        for y in range(ny):
            for x in range(0, nx, WIDTH):
                distance = simd.load(work, (z * ny + y) * stride + x)
                simd.store(plane, y * stride + x, distance)
                near = simd.mask_less(-_REFINED_INSIDE, distance)
                near &= simd.mask_less(distance, _REFINED_OUTSIDE)
                near &= simd.mask_less(simd.lane_indices(), nx - x)
                while near:
                    near_x[count], near_y[count] = x + simd.first_lane(near), y
                    near &= near - 1
                    count += 1
        for first in range(0, count, WIDTH):
            voxels = simd.load(near_x, first), simd.load(near_y, first), simd.broadcast(z)
            simd.store(refined, 0, _refine(voxels, (nx, ny, nz), sides, level, work))
            for index in range(first, min(first + WIDTH, count)):
                plane[int(near_y[index]) * stride + int(near_x[index])] = refined[index - first]
        for y in range(ny):
            for x in range(0, nx, WIDTH):
                metres = simd.load(plane, y * stride + x) * unit_m
                depth = simd.minimum(simd.maximum(metres * (-255.0 / edge_m), 0.0), 255.0)
                simd.store_run(distance_m, (z * ny + y) * nx + x, 1, nx - x, metres)
                simd.store_run(profile, (z * ny + y) * nx + x, 1, nx - x, depth + 0.5)


@formula
def _refine(
    voxels: Triple,
    counts: tuple[int, int, int],
    sides: tuple[float, float, float],
    level: NDArray[np.float32],
    work: NDArray[np.float32],
) -> SimdVector:
    """Return the distance along the gradient to the trilinear level's zero, where that is less."""
    x, y, z = voxels
    nx, ny, nz = counts
    stride, row = level.shape[2], z * ny + y
    west, east = simd.minimum(x, 1.0), simd.minimum(nx - 1.0 - x, 1.0)
    south, north = simd.minimum(y, 1.0), simd.minimum(ny - 1.0 - y, 1.0)
    down, up = simd.minimum(z, 1.0), simd.minimum(nz - 1.0 - z, 1.0)
    distance = simd.gather(work, row, stride, x, 0)
    rise_x = (
        simd.gather(work, row, stride, x + east, 0) - simd.gather(work, row, stride, x - west, 0)
    ) / ((west + east) * sides[0])
    rise_y = (
        simd.gather(work, row + north, stride, x, 0) - simd.gather(work, row - south, stride, x, 0)
    ) / ((south + north) * sides[1])
    rise_z = (
        simd.gather(work, row + up * ny, stride, x, 0)
        - simd.gather(work, row - down * ny, stride, x, 0)
    ) / ((down + up) * sides[2])
    sign = simd.where_less(distance, 0.0, -1.0, 1.0)
    scale = sign / (-_LEAST - simd.sqrt(rise_x * rise_x + rise_y * rise_y + rise_z * rise_z))
    direction = rise_x * scale / sides[0], rise_y * scale / sides[1], rise_z * scale / sides[2]

    far = distance * sign
    close = simd.maximum(far - _CUT_GAP, 0.0)
    past, across = _probe(voxels, direction, far, sign, counts, sides, level)
    short, _ = _probe(voxels, direction, close, sign, counts, sides, level)
    short = simd.minimum(short, 0.0)
    found = close + (far - close) * short / (short - past)
    # Stay within a voxel of the distance to the nearest centre on the other side.
    found = simd.minimum(simd.maximum(found, simd.maximum(across - 1.0, _LEAST)), far)
    return simd.where_less(0.0, past, found, far) * sign


@formula
def _probe(
    voxels: Triple,
    direction: Triple,
    length: SimdVector,
    sign: SimdVector,
    counts: tuple[int, int, int],
    sides: tuple[float, float, float],
    level: NDArray[np.float32],
) -> tuple[SimdVector, SimdVector]:
    """Return the level at `length` along `direction`, positive past the surface, and a distance.

    That is from the start to the nearest corner of the cell reached that lies past the surface.
    """
    x, part_x = _cell(voxels[0] + direction[0] * length, counts[0])
    y, part_y = _cell(voxels[1] + direction[1] * length, counts[1])
    z, part_z = _cell(voxels[2] + direction[2] * length, counts[2])
    stride, row = level.shape[2], z * counts[1] + y
    value, nearest = simd.broadcast(0.0), simd.broadcast(1e30)
    for corner in range(8):
        i, j, k = corner & 1, corner >> 1 & 1, corner >> 2
        past = sign * simd.gather(level, row, stride, x, (k * counts[1] + j) * stride + i)
        weight = (part_x if i else 1.0 - part_x) * (part_y if j else 1.0 - part_y)
        value = value + past * weight * (part_z if k else 1.0 - part_z)
        to_x = (x + i - voxels[0]) * sides[0]
        to_y = (y + j - voxels[1]) * sides[1]
        to_z = (z + k - voxels[2]) * sides[2]
        squared = to_x * to_x + to_y * to_y + to_z * to_z
        nearest = simd.where_less(0.0, past, simd.minimum(nearest, squared), nearest)
    return value, simd.sqrt(nearest)


@formula
def _cell(index: SimdVector, count: int) -> tuple[SimdVector, SimdVector]:
    index = simd.minimum(simd.maximum(index, 0.0), count - 1.0)
    low = simd.minimum(simd.truncate(index), count - 2.0)
    return low, index - low
