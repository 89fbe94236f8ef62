"""Sweeps a voxel grid for the depth of cloud between every voxel and the light.

Each voxel adds its own density to the bilinear depth one slice nearer the light, across the
light's main axis. Whichever axis that is, the voxels are visited in memory order: what a voxel
reads lies in the plane before, the row before, or (for a main axis of x) just before it in its
own row, which makes a running sum with a constant ratio that suits SIMD.
"""

import functools
import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acron.atmosphere.density import expected_density
from acron.atmosphere.volume_shape import read_only
from acron.core.checks import checked_count, checked_vector, unit_vector
from acron.core.errors import InputError
from acron.core.jit import simd
from acron.core.jit.kernels import kernel
from acron.core.jit.simd import WIDTH

MAX_SLICES = 2**31
_WRAP_ERROR = 1e-4  # the share of a row's depth that may be missing at a periodic seam
_PREFETCH_VOXELS = 1000
_LEAST_DEPTH_M = 1e-6  # less becomes 0: the blurred rim of a shadow would reach slow denormals


@functools.cache
def _density_table() -> NDArray[np.float64]:
    return np.asarray(expected_density(np.arange(256) / 255.0), np.float64)


class LightSweep:
    """A sweep of light into `depth_m`, which may be spread over several calls of `advance`.

    `profile` is uint8 and `depth_m` float32, both [z, y, x]. With `wrap` the volume is periodic
    in x and y; light that would need more than one period to climb a voxel is tilted to that.
    """

    def __init__(
        self,
        profile: NDArray[np.uint8],
        voxel_size_m: ArrayLike,
        to_light: ArrayLike,
        depth_m: NDArray[np.float32],
        *,
        wrap: bool = False,
    ) -> None:
        if profile.dtype != np.uint8 or profile.ndim != 3 or profile.size == 0:
            raise InputError(f"profile must be uint8[z, y, x], not {profile.dtype}{profile.shape}")
        if (
            depth_m.dtype != np.float32
            or depth_m.shape != profile.shape
            or not depth_m.flags.carray
        ):
            raise InputError(f"depth_m must be a writable, C-ordered float32{profile.shape}")
        self.to_light = unit_vector("to_light", to_light)
        nz, ny, nx = profile.shape
        voxels_per_m = np.abs(self.to_light) / checked_vector("voxel_size_m", voxel_size_m, 1e-9)
        main_axis = int(voxels_per_m.argmax())
        step_m = 1.0 / voxels_per_m[main_axis]
        self._slopes = voxels_per_m / voxels_per_m[main_axis]
        if wrap and main_axis != 2:
            self._slopes[2] = max(self._slopes[2], 1.0 / (nx, ny)[main_axis])
        self.slices: int = (nx, ny, nz)[main_axis]
        self._slices_done = 0
        self._profile, self._depth_m, self._wrap = read_only(profile), depth_m, bool(wrap)
        self._step_depths_m = (_density_table() * step_m).astype(np.float32)
        self._leaving_m = simd.aligned_zeros(2 * (ny + 1) * simd.padded(nx)).reshape(2, ny + 1, -1)

    def advance(self, max_slices: int = 0) -> bool:
        """Do the work of `max_slices` slices across the main axis (0: all). True when done."""
        max_slices = checked_count("max_slices", max_slices, 0, MAX_SLICES)
        before = self._slices_done
        self._slices_done = min(before + max_slices, self.slices) if max_slices else self.slices
        planes = len(self._profile)
        _sweep_planes(
            before * planes // self.slices,
            self._slices_done * planes // self.slices,
            self._profile,
            self._step_depths_m,
            self._slopes,
            self.to_light >= 0.0,
            self._wrap,
            self._leaving_m,
            self._depth_m,
        )
        return self._slices_done == self.slices


def sweep_light(
    profile: NDArray[np.uint8],
    voxel_size_m: ArrayLike,
    to_light: ArrayLike,
    depth_m: NDArray[np.float32],
    *,
    wrap: bool = False,
) -> None:
    """Fill `depth_m` with the expected density, integrated from each voxel centre to the light."""
    LightSweep(profile, voxel_size_m, to_light, depth_m, wrap=wrap).advance()


@kernel
def _sweep_planes(
    start: int,
    stop: int,
    profile: NDArray[np.uint8],
    step_depths_m: NDArray[np.float32],
    slopes: NDArray[np.float64],
    from_high: NDArray[np.bool_],
    wrap: bool,
    leaving_m: NDArray[np.float32],
    depth_m: NDArray[np.float32],
) -> None:
    """Sweep some planes. Planes, rows and SIMD lanes are counted from the light's side.

    `slopes` are the voxels that a ray moves along x, y and z in a step; the greatest is 1.
    `leaving_m` holds, for two planes, the depth half a step past each centre. Its row 0 stays 0.
    """
    nz, ny, nx = profile.shape
    stride = leaving_m.shape[2]
    step_x = -1 if from_high[0] else 1
    # Processors do not prefetch rows that run against the order of their own voxels.
    ahead = (_PREFETCH_VOXELS // nx + 1) * (-nx if from_high[1] else nx)
    # A wall is half a voxel away. This slope gives a full layer beside it just that depth.
    wall_x = 2.0 * slopes[0] / (1.0 + slopes[0])
    wall_y = 2.0 * slopes[1] / (1.0 + slopes[1])
    wall_z = 2.0 * slopes[2] / (1.0 + slopes[2])
    slope_x = simd.broadcast(slopes[0])
    first_slope_x = simd.where_less(simd.lane_indices(), 0.0 if wrap else 1.0, wall_x, slope_x)
    clear_m, solid_m = simd.broadcast(step_depths_m[0]), simd.broadcast(step_depths_m[255])
    for plane in range(start, stop):
        z = nz - 1 - plane if from_high[2] else plane
        slope_z = slopes[2] if plane else wall_z
        this_plane, last_plane = plane & 1, ~plane & 1
        lead_in = 0
        if wrap and slope_z < 1.0 and slopes[1] > 0.0:
            # Rows depend on each other in a ring: start early enough to forget the start.
            kept = (1.0 - slope_z) * slopes[1] / (1.0 - (1.0 - slope_z) * (1.0 - slopes[1]))
            lead_in = int(math.log(_WRAP_ERROR) / math.log(kept)) + 1
        slope_y = ratio = -1.0
        from_row = from_plane = from_both = ratio_1 = ratio_2 = ratio_4 = ratio_8 = slope_x
        ratio_16 = ratios = slope_x
        row = (lead_in // ny + 1) * ny - lead_in - 1
        row %= ny
        for _ in range(lead_in + ny):
            row = row + 1 if row + 1 < ny else 0
            wanted_y = slopes[1] if row or wrap else wall_y
            if slope_y != wanted_y:
                slope_y = wanted_y
                from_row = simd.broadcast(slope_y * (1.0 - slope_z))
                from_plane = simd.broadcast((1.0 - slope_y) * slope_z)
                from_both = simd.broadcast(slope_y * slope_z)
                ratio = (1.0 - slope_y) * (1.0 - slope_z)
                ratio_1 = simd.broadcast(ratio)
                ratio_2 = ratio_1 * ratio_1
                ratio_4 = ratio_2 * ratio_2
                ratio_8 = ratio_4 * ratio_4
                ratio_16 = ratio_8 * ratio_8
                ratios = ratio_1 * simd.shift(1.0, ratio_1, 1)
                ratios = ratios * simd.shift(1.0, ratios, 2)
                ratios = ratios * simd.shift(1.0, ratios, 4)
                ratios = ratios * simd.shift(1.0, ratios, 8)
            last_row = ny if wrap and row == 0 else row
            here = (this_plane * (ny + 1) + row + 1) * stride
            # Under a main axis of z rows are independent, and need not wait for each other.
            in_row = (this_plane * (ny + 1) + last_row) * stride if slope_z < 1.0 else 0
            in_plane = (last_plane * (ny + 1) + row + 1) * stride
            in_both = (last_plane * (ny + 1) + last_row) * stride
            y = ny - 1 - row if from_high[1] else row
            first = (z * ny + y) * nx + (nx - 1 if from_high[0] else 0)
            entering = carried = simd.broadcast(0.0)
            if wrap:
                entering = (
                    from_row * leaving_m[this_plane, last_row, nx - 1]
                    + from_plane * leaving_m[last_plane, row + 1, nx - 1]
                    + from_both * leaving_m[last_plane, last_row, nx - 1]
                )
            for lap in range(2 if wrap and ratio > 0.0 else 1):
                if lap:  # the first lap's end, summed over all the laps before it
                    end_m = leaving_m[this_plane, row + 1, nx - 1]
                    carried = simd.broadcast(end_m / (1.0 - ratio**nx))
                slope, before = first_slope_x, entering
                for x in range(0, nx, WIDTH):
                    simd.prefetch(profile, first + step_x * x + ahead)
                    simd.prefetch(depth_m, first + step_x * x + ahead)
                    codes = simd.load_run(profile, first + step_x * x, step_x, nx - x)
                    own = clear_m
                    if simd.mask_less(0.0, codes):
                        own = solid_m
                        if simd.mask_less(codes, 255.0):
                            own = simd.look_up(step_depths_m, codes)
                    beside = (
                        from_plane * simd.load(leaving_m, in_plane + x)
                        + from_both * simd.load(leaving_m, in_both + x)
                        + from_row * simd.load(leaving_m, in_row + x)
                    )
                    leaving = own + beside + slope * (simd.shift(before, beside, 1) - beside)
                    slope, before = slope_x, beside
                    if ratio > 0.0:
                        leaving = leaving + ratio_1 * simd.shift(0.0, leaving, 1)
                        leaving = leaving + ratio_2 * simd.shift(0.0, leaving, 2)
                        leaving = leaving + ratio_4 * simd.shift(0.0, leaving, 4)
                        leaving = leaving + ratio_8 * simd.shift(0.0, leaving, 8)
                        passed_on = simd.broadcast_last(leaving) + ratio_16 * carried
                        leaving, carried = leaving + ratios * carried, passed_on
                    leaving = simd.where_less(leaving, _LEAST_DEPTH_M, 0.0, leaving)
                    simd.store(leaving_m, here + x, leaving)
                    centre = simd.maximum(leaving - 0.5 * own, 0.0)
                    simd.store_run(depth_m, first + step_x * x, step_x, nx - x, centre)
