"""The summed field of metaballs, as a level that is positive inside their envelope.

A ball's field is `weight * (1 - (q / reach)**2)**4 / threshold` out to `q = reach`, where `q` is
the distance from its centre in units of its radii. With `reach**2 = 1 / (1 - sqrt(threshold))`
a lone ball of weight 1 meets the threshold at `q = 1`. The steep power keeps the creases between
neighbours, and the level is the sum's fourth root, which is nearly linear across a voxel.
"""

import math

import numpy as np
from numpy.typing import NDArray

from acron.core.jit import simd
from acron.core.jit.kernels import formula, kernel, parallel_for
from acron.core.jit.simd import WIDTH

# A halo too faint to move the envelope carries a thin ball's type to all the voxels that a sample
# inside it interpolates from. Without it an anvil would have a skin of cumulus.
_HALO_VOXELS = 2.0
_HALO_FIELD = 1e-20
_NO_FIELD = 1e-35  # keeps the type at 0, not 0 / 0, where no ball reaches


def sum_metaballs(
    balls: NDArray[np.float64],
    threshold: float,
    voxel_size_m: NDArray[np.float64],
    level: NDArray[np.float32],
    cloud_type: NDArray[np.uint8],
) -> None:
    """Fill `level` (rows padded to whole SIMD vectors) and `cloud_type`.

    A row of `balls` is centre xyz and radii xyz in metres, weight and cloud type.
    """
    reach = (1.0 - math.sqrt(threshold)) ** -0.5
    in_voxels = balls.copy()
    in_voxels[:, 0:3] = balls[:, 0:3] / voxel_size_m - 0.5
    in_voxels[:, 3:6] = balls[:, 3:6] * reach / voxel_size_m
    parallel_for(_sum_slices, len(level), in_voxels, math.sqrt(threshold), level, cloud_type)


@formula
def interleaved_slice(turn: int, count: int) -> int:
    """Order even slices before odd ones, so that threads share the crowded heights."""
    return 2 * turn if 2 * turn < count else 2 * (count - turn) - 1


@kernel
def _sum_slices(
    start: int,
    stop: int,
    balls: NDArray[np.float64],
    iso_level: float,
    level: NDArray[np.float32],
    cloud_type: NDArray[np.uint8],
) -> None:
    nz, ny, nx = cloud_type.shape
    stride = level.shape[2]
    sums = simd.aligned_zeros(2 * ny * stride)  # per SIMD vector: field, then field * type
    for turn in range(start, stop):
        z = interleaved_slice(turn, nz)
        for ball in range(len(balls)):
            centre_x, centre_y, centre_z = balls[ball, 0], balls[ball, 1], balls[ball, 2]
            reach_x, reach_y, reach_z = balls[ball, 3], balls[ball, 4], balls[ball, 5]
            if abs(z - centre_z) >= reach_z + _HALO_VOXELS:
                continue
            left_z = 1.0 - ((z - centre_z) / reach_z) ** 2
            halo_z = 1.0 - ((z - centre_z) / (reach_z + _HALO_VOXELS)) ** 2
            per_x, per_halo_x = 1.0 / reach_x, 1.0 / (reach_x + _HALO_VOXELS)
            per_y, per_halo_y = 1.0 / reach_y, 1.0 / (reach_y + _HALO_VOXELS)
            half_x, half_y = math.sqrt(halo_z) / per_halo_x, math.sqrt(halo_z) / per_halo_y
            first_x = int(min(max(centre_x - half_x + 1.0, 0.0), stride)) // WIDTH * WIDTH
            stop_x = int(min(max(centre_x + half_x + 1.0, 0.0), nx))
            first_y = int(min(max(centre_y - half_y + 1.0, 0.0), ny))
            stop_y = int(min(max(centre_y + half_y + 1.0, 0.0), ny))
            weight, ball_type = simd.broadcast(balls[ball, 6]), simd.broadcast(balls[ball, 7])
            for x in range(first_x, stop_x, WIDTH):
                across = simd.lane_indices() + (x - centre_x)
                left_x = left_z - (across * per_x) * (across * per_x)
                halo_x = halo_z - (across * per_halo_x) * (across * per_halo_x)
                for y in range(first_y, stop_y):
                    falloff = simd.maximum(left_x - ((y - centre_y) * per_y) ** 2, 0.0)
                    halo = simd.maximum(halo_x - ((y - centre_y) * per_halo_y) ** 2, 0.0)
                    falloff = falloff * falloff
                    field = (falloff * falloff + halo * _HALO_FIELD) * weight
                    at = 2 * (y * stride + x)
                    simd.store(sums, at, simd.load(sums, at) + field)
                    simd.store(sums, at + WIDTH, simd.load(sums, at + WIDTH) + field * ball_type)
        for y in range(ny):
            for x in range(0, nx, WIDTH):
                at = 2 * (y * stride + x)
                root = ball_type = field = simd.load(sums, at)
                if simd.mask_less(0.0, field):
                    root = simd.sqrt(simd.sqrt(field))
                    ball_type = simd.load(sums, at + WIDTH) / (field + _NO_FIELD) * 255.0 + 0.5
                    simd.store(sums, at, 0.0)
                    simd.store(sums, at + WIDTH, 0.0)
                simd.store(level, (z * ny + y) * stride + x, root - iso_level)
                simd.store_run(cloud_type, (z * ny + y) * nx + x, 1, nx - x, ball_type)
