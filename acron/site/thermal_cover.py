"""The share of the sky that thermals' clouds cover, as a mean over the land."""

import math
from typing import NamedTuple

import numpy as np

from acron.core.conditions import Values
from acron.core.interpolation import smoothstep
from acron.core.jit.kernels import formula
from acron.physics.sun import to_sun

USUAL_STRENGTH, MOST_STRENGTH = 0.7, 2.0
_GROUND_LAG_H = 0.2  # by which the ground's warmth lags the sun
_STRONGEST_H = 3.5  # after true noon
_OVERHEAD_VIGOUR = 0.8  # under a sun that reaches the zenith
_SHADING_COVERS = (0.3, 0.9)  # of the low deck, between which convection dies
_MIDDLE_SHADE, _SNOW_SHADE = 0.7, 0.8
_MEAN_AGE_H = 0.25
_AREA, _AREA_GROWTH = 0.075, 1.84  # within 0.03 of the cover that is drawn over farmland


class ThermalForcing(NamedTuple):
    """The forcing of thermals, from a scenario's `[convection]` table."""

    strength: float
    tile_factor: float  # by which the tiles' own strength counts
    blue_share: float
    replace_cumulus: bool  # whether their clouds take the place of the low deck's cumulus


@formula
def sun_factors(after_noon_h: Values, sin_declination: Values, sin_latitude: float) -> Values:
    """Return the sun's factors on the birth rate of thermals at an hour, and on their vigour."""
    number = np.maximum(to_sun(after_noon_h - _GROUND_LAG_H, sin_declination, sin_latitude)[2], 0.0)
    noon_sine = np.maximum(to_sun(0.0, sin_declination, sin_latitude)[2], 0.0)
    afternoon = 0.5 + 0.5 * np.cos((after_noon_h - _STRONGEST_H) * math.pi / 12.0)
    return number, _OVERHEAD_VIGOUR * np.sqrt(noon_sine) * afternoon


@formula
def cloud_area(after_noon_h: Values, sin_declination: Values, sin_latitude: float) -> Values:
    """Return the summed area of thermals' clouds over that of the land, at a strength of 1."""
    number, vigour = sun_factors(after_noon_h - _MEAN_AGE_H, sin_declination, sin_latitude)
    return _AREA * number * vigour * np.exp(_AREA_GROWTH * vigour)


@formula
def heated_share(low_cover: float, middle_cover: float, snow_cover: float) -> Values:
    """Return the share of the convective strength left by other clouds' shade and lying snow."""
    sunny = (1.0 - smoothstep(*_SHADING_COVERS, low_cover)) * (1.0 - _MIDDLE_SHADE * middle_cover)
    return sunny * (1.0 - _SNOW_SHADE * snow_cover)


@formula
def cover_of_area(area: float) -> float:
    """Return the cover of randomly overlapping clouds with this summed area."""
    return 1.0 - math.exp(-area)
