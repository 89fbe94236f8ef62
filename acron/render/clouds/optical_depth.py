"""A volume of optical depth toward the key light. It is slow to sweep, so it is cached."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere.atlas import light_texels
from acron.atmosphere.light_sweep import sweep_light
from acron.core.conditions import Vector
from acron.render.cache_key import CacheKey, Near

STALE_NOISE_OFFSET_M = 40.0
STALE_SHARE = 0.02
_STALE_TURN = math.radians(0.5)


@dataclass(frozen=True, eq=False)
class OpticalDepthVolume:
    key: CacheKey
    to_light: Vector
    texels: NDArray[np.uint16]


def volume_key(exact: tuple[object, ...], to_light: Vector, drifts: Sequence[float]) -> CacheKey:
    """Return a volume's key. Each of `drifts` is in units of the change that makes it stale."""
    light = Near(values=to_light, tolerance=_STALE_TURN)
    return CacheKey(exact=exact, near=(light, Near(values=drifts, tolerance=1.0)))


def swept_optical_depth(
    key: CacheKey, profile: NDArray[np.uint8], voxel_m: Vector, to_light: Vector, *, wrap: bool
) -> OpticalDepthVolume:
    """Sweep light through a density profile, and return the packed optical depths."""
    depth_m = np.empty(profile.shape, np.float32)
    sweep_light(profile, voxel_m, to_light, depth_m, wrap=wrap)
    return OpticalDepthVolume(key=key, to_light=to_light, texels=light_texels(depth_m)[..., None])
