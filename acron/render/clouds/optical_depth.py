"""A volume of optical depth toward the key light. It is slow to sweep, so it is cached."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere.atlas import light_texels
from acron.atmosphere.light_sweep import sweep_light
from acron.core.conditions import Vector

STALE_NOISE_OFFSET_M = 40.0
STALE_SHARE = 0.02
_STALE_TURN = math.radians(0.5)


@dataclass(frozen=True, eq=False)
class OpticalDepthVolume:
    texels: NDArray[np.uint16]
    to_light: Vector
    state: tuple[float, ...]
    """What else it was made from, in units of the change that makes it stale."""

    def serves(self, to_light: Vector, state: tuple[float, ...]) -> bool:
        return math.dist(to_light, self.to_light) < _STALE_TURN and math.dist(state, self.state) < 1


def swept_optical_depth(
    profile: NDArray[np.uint8], voxel_m: Vector, to_light: Vector, *, wrap: bool
) -> NDArray[np.uint16]:
    """Sweep light through a density profile, and return the packed optical depths."""
    depth_m = np.empty(profile.shape, np.float32)
    sweep_light(profile, voxel_m, to_light, depth_m, wrap=wrap)
    return light_texels(depth_m)[..., None]
