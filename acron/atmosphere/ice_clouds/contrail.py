"""The shape of a contrail: two threads that merge, sag into puffs, spread and break up."""

import numpy as np

from acron.atmosphere.ice_clouds.density_grid import ICE_VOXELS, IceShape
from acron.core.arrays import Floats
from acron.core.interpolation import mix, smoothstep
from acron.core.random import uniforms

_VOXELS = ICE_VOXELS[0], ICE_VOXELS[1] // 2, ICE_VOXELS[2]
_BOX_WIDTHS = 2.2
_ENGINES_APART_M = 36.0
_THREAD_M = 7.0  # the standard deviation of a new thread
_MERGES_OVER_M = 3000.0
_PUFF_SPACING_M = 380.0  # Crow's instability: about eight spans of the wing
_OPTICAL_DEPTHS = (2.4, 0.4)  # upward through its axis, when new and when old
_NOISE_TILE_M = (700.0, 420.0, 420.0)


def contrail(length_m: float, width_m: float, depth_m: float, seed: int) -> IceShape:
    """Return a contrail, `width_m` by `depth_m` at its old end. The aircraft is at the end of x."""
    size_m = length_m, _BOX_WIDTHS * width_m, 1.6 * depth_m
    z_m, y_m, x_m = (
        ((np.arange(count) + 0.5) / count - 0.5) * side_m
        for count, side_m in zip(_VOXELS, size_m[::-1], strict=True)
    )
    behind_m, z_m, y_m = 0.5 * length_m - x_m, z_m[:, None, None], y_m[:, None]
    age = behind_m / length_m
    least_y_m, least_z_m = 0.7 * size_m[1] / _VOXELS[1], 0.7 * size_m[2] / _VOXELS[0]
    puff_m = max(_PUFF_SPACING_M, 5.0 * length_m / _VOXELS[2])

    def varying(salt: str, over_m: float) -> Floats:
        """Return value noise along the trail, from about -1 to 1."""
        knots = 2.0 * uniforms(seed, salt, int(length_m / over_m) + 2) - 1.0
        before, share = np.divmod(behind_m / over_m, 1.0)
        at = before.astype(int)
        return np.asarray(mix(knots[at], knots[at + 1], smoothstep(0, 1, share)))

    def plume(y0_m: Floats, z0_m: Floats, wide_m: Floats, deep_m: Floats) -> Floats:
        """Return a plume of unit optical depth through its axis. Shear tilts it as it ages."""
        wide_m, deep_m = np.maximum(wide_m, least_y_m), np.maximum(deep_m, least_z_m)
        up = (z_m - z0_m) / deep_m
        aside = (y_m - y0_m) / wide_m - 0.5 * age * up
        spread = np.minimum(aside**2 + up**2, 60.0)
        return np.asarray(np.exp(-0.5 * spread - 0.03 * spread**2) / (2.2 * deep_m))

    rough = smoothstep(0.05, 0.55, age)
    wide_m = mix(_THREAD_M, 0.24 * width_m, age**1.1) * (
        1.0 + 0.22 * rough * varying("width", 2.3 * puff_m)
    )
    deep_m = mix(_THREAD_M, 0.19 * depth_m, age**0.7)
    axis_y_m = (
        width_m
        * age**1.5
        * (0.17 * varying("meander", 11 * puff_m) + 0.05 * varying("kinks", 2 * puff_m))
    )
    axis_z_m = depth_m * age * (0.12 + 0.05 * varying("heave", 3 * puff_m))
    apart_m = (
        0.5
        * min(_ENGINES_APART_M, 0.3 * width_m)
        * (1.0 - 0.6 * smoothstep(0.0, 2 * _MERGES_OVER_M, behind_m))
    )
    threads = sum(plume(axis_y_m + side * apart_m, axis_z_m, wide_m, deep_m) for side in (-1, 1))

    # The wing's vortices sink, link into rings, and leave a row of puffs under the trail.
    phase = behind_m / puff_m + 0.5 * varying("spacing", 2 * puff_m)
    puffs = np.cos(np.pi * phase) ** 4 * (0.65 + 0.35 * varying("puffs", puff_m))
    puffs *= smoothstep(0.06, 0.25, age) * smoothstep(1.0, 0.45, age)
    under_y_m = axis_y_m - wide_m * (0.9 + 0.4 * varying("swing", puff_m))
    hanging = puffs * plume(
        under_y_m, axis_z_m - deep_m * (1.0 + 1.1 * puffs), 0.6 * wide_m, 0.8 * deep_m
    )

    new, old = _OPTICAL_DEPTHS
    depth = new * (old / new) ** (age**0.7) * smoothstep(30.0, 350.0, behind_m)
    depth *= np.exp(
        rough * (0.5 * varying("moisture", 6 * puff_m) + 0.3 * varying("lumps", puff_m))
    )
    depth *= smoothstep(0.98, 0.6, age + 0.1 * varying("end", 3 * puff_m) * (1.0 - age) * 4 * age)
    extinction_per_m = (depth * (0.55 * threads + 1.3 * hanging)).astype(np.float32)
    extinction_per_m[extinction_per_m < 1e-6] = 0.0
    return IceShape.of(extinction_per_m, size_m, _NOISE_TILE_M, 0.0)
