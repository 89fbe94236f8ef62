"""Visibility and optical turbulence: how far and how steadily one can see."""

import numpy as np

from acron import physics
from acron.core.conditions import Values
from acron.core.interpolation import clamp
from acron.effects.limits import checked
from acron.physics.air import ZERO_C_K

_EYE_M = 2.0
_STEADIEST_CN2 = 1e-17

rain_extinction_per_m = checked(physics.rain_extinction_per_m)


@checked
def visibility_index(visibility_m: Values) -> Values:
    """Return a game index, 0.05..1: visibility as a share of 20 km."""
    return clamp(visibility_m / 20_000.0, 0.05, 1.0)


@checked
def ground_excess_c(net_radiation_wm2: Values, wind_mps: Values) -> Values:
    """Return roughly how much warmer the ground is than the air; below 0 on a clear night.

    Half of the net radiation is taken to heat the air, across a conductance that grows with wind.
    """
    return 0.5 * net_radiation_wm2 / (10.0 + 4.0 * wind_mps)


@checked
def refractive_structure(
    air_c: Values, pressure_hpa: Values, ground_excess_c: Values, above_ground_m: Values = _EYE_M
) -> Values:
    """Return Cn² [m^−⅔], the strength of optical turbulence in the boundary layer.

    The temperature's structure parameter goes as the square of the ground's excess, and falls with
    height as in free convection. Over cold ground, as at night, it is a hundredth as large.
    """
    stirring = 0.01 + 0.99 * (ground_excess_c > 0.0)
    height_m = np.maximum(above_ground_m, _EYE_M)
    thermal = 0.01 * stirring * ground_excess_c**2 * height_m ** (-4.0 / 3.0)
    return thermal * (79e-6 * pressure_hpa / (air_c + ZERO_C_K) ** 2) ** 2


@checked
def seeing_index(cn2: Values) -> Values:
    """Return a game index of shimmer: 0.1 at a Cn² of 10⁻¹⁷ or less, and 1 at 10⁻¹² or more."""
    decades = np.log10(np.maximum(cn2 / _STEADIEST_CN2, 1.0))
    return np.minimum(0.1 + 0.9 * decades / 5.0, 1.0)
