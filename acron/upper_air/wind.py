"""The free wind: from the steering wind it grows and turns with height, or it is a sounding's.

Winds are complex numbers here, east + 1j × north. A hemisphere is 1 in the north, and −1 south.
"""

import cmath
import math

import numpy as np

from acron.core.conditions import Values
from acron.core.interpolation import mix, smoothstep
from acron.core.jit.kernels import formula
from acron.upper_air.sounding import Sounding

DECK_ABOVE_M = 1000.0
"""The height above the site of the wind that carries the low cloud."""
# Ratios to the steering wind in the north, where the wind veers with height.
_AT_DECK, _AT_JET = cmath.rect(1.8, math.radians(-20.0)), cmath.rect(3.5, math.radians(-40.0))
_STRATOSPHERIC_SHARE = 0.35  # of the jet
_SLACKENS_M = (1000.0, 9000.0)  # above the tropopause


def hemisphere_of(latitude_deg: float) -> float:
    return math.copysign(1.0, latitude_deg)


@formula
def wind_ratio(hemisphere: float, height_m: float, tropopause_m: float) -> Values:
    """Return the usual free wind at an altitude, as a ratio to the steering wind.

    It is the same through all the heights of the low deck, which drifts as one.
    """
    ratio = mix(_AT_DECK, _AT_JET, smoothstep(5000.0, 9000.0, height_m))
    slack = smoothstep(*_SLACKENS_M, max(height_m - tropopause_m, 0.0))
    return complex(ratio.real, hemisphere * ratio.imag) * mix(1.0, _STRATOSPHERIC_SHARE, slack)


def cloud_ratio(hemisphere: float, height_m: float) -> complex:
    """Return a cloud's drift as a ratio to the steering wind. Cloud lies below the tropopause."""
    return complex(wind_ratio(hemisphere, height_m, math.inf))


def deck_ratio(hemisphere: float) -> complex:
    """Return the low deck's `cloud_ratio`."""
    return complex(_AT_DECK.real, hemisphere * _AT_DECK.imag)


def sounded_wind_mps(sounding: Sounding, height_m: float) -> complex:
    winds_mps = sounding.east_mps + 1j * sounding.north_mps
    return complex(np.interp(height_m, sounding.height_m, winds_mps))


def sounded_steering_mps(sounding: Sounding, hemisphere: float, site_m: float) -> complex:
    """Return the steering wind that makes the low deck drift as a sounding has it."""
    return sounded_wind_mps(sounding, site_m + DECK_ABOVE_M) / deck_ratio(hemisphere)
