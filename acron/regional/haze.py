"""The vertical profile of haze: exponential, or a mixed layer with a top."""

import numpy as np

from acron import physics
from acron.core.conditions import Values
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import formula
from acron.core.units import FOOT_M

_CLEAR_TOP_M = 9000 * FOOT_M
TRANSITION_M = 1500 * FOOT_M
_GAIN_BELOW, _GAIN_THROUGH = 0.2 / FOOT_M, 5.0 / FOOT_M  # metres of visibility for each of height
_THINS_M = 1500.0


@formula
def haze_top_m(base_m: Values, cover: Values) -> Values:
    """Return the haze layer's top above the site: cloud base, or 9,000 ft under a clear sky."""
    return mix(_CLEAR_TOP_M, base_m, smoothstep(0.0, 0.1, cover))


@formula
def haze_aloft_per_m(
    haze_per_m: float, site_m: float, above_m: float, top_m: float, layered_share: float
) -> Values:
    """Return the haze's extinction at a height above the site.

    `layered_share` mixes an exponential profile (0) with a layer that ends at `top_m` (1).
    """
    aloft_per_m = haze_per_m * np.exp(-above_m / physics.HAZE_SCALE_HEIGHT_M)
    if layered_share > 0.0:
        layered_per_m = _layered_haze_per_m(haze_per_m, site_m, above_m, top_m)
        aloft_per_m = mix(aloft_per_m, layered_per_m, layered_share)
    return aloft_per_m


@formula
def _layered_haze_per_m(
    haze_per_m: Values, site_m: float, above_m: Values, top_m: Values
) -> Values:
    """Return a haze layer's extinction at a height, from that at the site's level."""
    within_m = clamp(above_m, 0.0, top_m + TRANSITION_M)
    gain_m = _GAIN_BELOW * within_m
    gain_m = gain_m + (_GAIN_THROUGH - _GAIN_BELOW) * np.maximum(within_m - top_m, 0.0)
    low_m = physics.visibility_m(physics.air_extinction_per_m(site_m) + haze_per_m)
    left = physics.KOSCHMIEDER / (low_m + gain_m) - physics.air_extinction_per_m(site_m + within_m)
    return np.maximum(left, 0.0) * np.exp(-np.maximum(above_m - within_m, 0.0) / _THINS_M)
