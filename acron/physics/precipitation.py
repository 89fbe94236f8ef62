"""The time profile of a rain event, the phase of precipitation, and snowmelt."""

import numpy as np

from acron.core.conditions import Values
from acron.core.interpolation import clamp, smoothstep
from acron.core.jit.kernels import formula

RAIN_FALL_MPS = 6.5  # a drop of 2 mm at sea level (Gunn and Kinzer 1949)
FILM_CAPACITY_MM = 0.3  # the film of water that wets a surface fully
ALL_SNOW_C, NO_SNOW_C = 0.0, 2.0  # of the wet bulb
_FUSION_J_KG = 3.34e5


@formula
def rain_plan_fraction(progress: Values) -> Values:
    """Return the share of an event's rain that has fallen, 0..1 through it: a Beta(1.6, 3) CDF."""
    u = clamp(progress, 0.0, 1.0)
    return u**1.6 * (1.0 + (1.0 - u) * (3.68 - 2.08 * u))  # exactly 1 at the end


@formula
def rain_plan_intensity(progress: Values) -> Values:
    """Return the rain rate over its mean: the slope of `rain_plan_fraction`. It peaks at 3/13."""
    u = clamp(progress, 0.0, 1.0)
    return 7.488 * u**0.6 * (1.0 - u) ** 2


@formula
def snow_share(wet_bulb_c: Values) -> Values:
    """Return the frozen share of precipitation: all at a wet bulb of 0 °C, and none at 2 °C."""
    return 1.0 - smoothstep(ALL_SNOW_C, NO_SNOW_C, wet_bulb_c)


@formula
def hail_survival(freezing_above_m: Values) -> Values:
    """Return the share of hail still frozen after a fall from a freezing level this far above."""
    return 1.0 - smoothstep(2500.0, 6000.0, freezing_above_m)


@formula
def snow_melt_mm_h(air_c: Values, ghi_wm2: Values) -> Values:
    """Return the snowmelt, as water: 3 mm a degree-day, and a tenth of the sunshine's energy."""
    sun_mm_h = 0.1 * ghi_wm2 * 3600.0 / _FUSION_J_KG
    return 0.125 * np.maximum(air_c, 0.0) + sun_mm_h * smoothstep(-1.0, 1.0, air_c)
