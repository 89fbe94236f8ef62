"""The rain from the core of a placed layer."""

from typing import Any, NamedTuple

import numpy as np

from acron.core.conditions import Values
from acron.core.curves import smoothstep
from acron.core.kernels import float_record, formula

UNDER_ALL_M = -1e30
"""The height at which to ask for the showers that reach the ground."""

_RAIN_THINS = (0.7, 1.0)  # of the core's radii
_RAIN_FORMS_OVER_M = 300.0


class Shower(NamedTuple):
    x_m: float
    y_m: float
    east: float  # the direction of its length
    north: float
    half_length_m: float
    half_width_m: float
    rain_mm_h: float
    base_m: float


SHOWER = float_record(Shower._fields)


@formula
def shower_rain_mm_h(showers: Any, x_m: Values, y_m: Values, z_m: Values) -> Values:
    """From `Shower`s, or in a kernel from their records."""
    rain_mm_h = 0.0
    for index in range(len(showers)):
        shower = showers[index]
        east_m, north_m = x_m - shower.x_m, y_m - shower.y_m
        along = (east_m * shower.east + north_m * shower.north) / shower.half_length_m
        across = (east_m * shower.north - north_m * shower.east) / shower.half_width_m
        under = 1.0 - smoothstep(*_RAIN_THINS, np.sqrt(along * along + across * across))
        below = 1.0 - smoothstep(0.0, _RAIN_FORMS_OVER_M, z_m - shower.base_m)
        rain_mm_h = rain_mm_h + shower.rain_mm_h * under * below
    return rain_mm_h
