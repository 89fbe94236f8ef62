"""Extinction of green light (550 nm) [1/m]. Its terms add, and their sum gives visibility."""

import numpy as np

from acron.core.conditions import Values
from acron.core.interpolation import clamp
from acron.core.jit.kernels import formula

KOSCHMIEDER = 3.912  # −ln of the 2% contrast at which a dark object is lost
AIR_EXTINCTION_PER_M = 1.16e-5  # Rayleigh scattering at sea level
AIR_SCALE_HEIGHT_M = 8000.0
HAZE_SCALE_HEIGHT_M = 2200.0  # about the depth of a summer day's mixed layer
FOG_FULL_SHARE = 0.7  # of its depth, above which fog thins linearly to nothing


@formula
def visibility_m(extinction_per_m: Values) -> Values:
    """Return the meteorological visibility (Koschmieder)."""
    return KOSCHMIEDER / extinction_per_m


@formula
def air_extinction_per_m(height_m: Values) -> Values:
    """Return the extinction of clean air at a height above the sea."""
    return AIR_EXTINCTION_PER_M * np.exp(-height_m / AIR_SCALE_HEIGHT_M)


@formula
def rain_extinction_per_m(rain_mm_h: Values) -> Values:
    """Return the extinction of rain, at any rate from 0 (Atlas 1954)."""
    return 0.21e-3 * rain_mm_h**0.74


@formula
def snow_extinction_per_m(snow_mm_h: Values) -> Values:
    """Return the extinction of snow, by its rate as water. It is tuned: 1 mm/h leaves 1 km."""
    return 1e-3 * KOSCHMIEDER * snow_mm_h**0.8


@formula
def precipitation_extinction_per_m(water_mm_h: Values, snow_share: Values) -> Values:
    """Return the extinction of rain, sleet or snow. Drops and flakes each count by their rate."""
    rain_mm_h, snow_mm_h = water_mm_h * (1.0 - snow_share), water_mm_h * snow_share
    return rain_extinction_per_m(rain_mm_h) + snow_extinction_per_m(snow_mm_h)


@formula
def haze_growth(relative_humidity: Values) -> Values:
    """Return the hygroscopic growth of haze's extinction: Hänel's law, from 1 at 60% up to 95%."""
    return np.sqrt(0.4 / (1.0 - clamp(relative_humidity, 0.6, 0.95)))


@formula
def fog_share(height_m: Values, depth_m: Values) -> Values:
    """Return a fog layer's density, 0..1, at a height above its base."""
    return clamp((1.0 - height_m / depth_m) / (1.0 - FOG_FULL_SHARE), 0.0, 1.0)


@formula
def fog_transmittance(fog_per_m: Values, height_m: Values, depth_m: Values, sine: Values) -> Values:
    """Return the transmittance of a beam, down to a height above the fog's base.

    `sine` is of the beam's elevation. The earth's curvature limits the length of a level path.
    """
    return np.exp(-fog_per_m * fog_above_m(height_m, depth_m) / np.maximum(sine, 0.01))


@formula
def fog_above_m(height_m: Values, depth_m: Values) -> Values:
    """Return the integral of `fog_share` from a height upward."""
    thinning_m = 0.5 * (1.0 - FOG_FULL_SHARE) * depth_m * fog_share(height_m, depth_m) ** 2
    return thinning_m + np.maximum(FOG_FULL_SHARE * depth_m - height_m, 0.0)
