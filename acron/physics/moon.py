"""The moon, by the Astronomical Almanac's low-precision series: about 0.3° from 1900 to 2100."""

import numpy as np

from acron.core.conditions import Values
from acron.core.jit.kernels import formula
from acron.physics.celestial import elevation_azimuth, equatorial, horizontal, sidereal_deg
from acron.physics.sun import sun_longitude_rad

# Rows of amplitude [deg], phase [deg] and rate [deg per century].
_LONGITUDE_TERMS = (
    (6.29, 135.0, 477198.87),
    (-1.27, 259.3, -413335.36),
    (0.66, 235.7, 890534.22),
    (0.21, 269.9, 954397.74),
    (-0.19, 357.5, 35999.05),
    (-0.11, 186.5, 966404.03),
)
_LATITUDE_TERMS = (
    (5.13, 93.3, 483202.02),
    (0.28, 228.2, 960400.89),
    (-0.28, 318.3, 6003.15),
    (-0.17, 217.6, -407332.21),
)
_PARALLAX_TERMS = (
    (0.0518, 225.0, 477198.87),
    (0.0095, 349.3, -413335.36),
    (0.0078, 325.7, 890534.22),
    (0.0028, 359.9, 954397.74),
)
_CENTURY_DAYS = 36525.0


@formula
def _sines_deg(terms: tuple[tuple[float, float, float], ...], days: Values) -> Values:
    total = 0.0 * days
    for amplitude, phase, rate in terms:
        total = total + amplitude * np.sin(np.radians(phase + rate * days / _CENTURY_DAYS))
    return total


@formula
def _ecliptic_rad(days: Values) -> tuple[Values, Values]:
    longitude = 218.32 + 481267.881 * days / _CENTURY_DAYS + _sines_deg(_LONGITUDE_TERMS, days)
    return np.radians(longitude), np.radians(_sines_deg(_LATITUDE_TERMS, days))


@formula
def moon_position(days: Values, lat_deg: Values, lon_deg: Values) -> tuple[Values, Values]:
    """Return the moon's elevation and azimuth [deg] seen from the ground, without refraction."""
    longitude, latitude = _ecliptic_rad(days)
    ascension, declination = equatorial(days, longitude, latitude)
    hour_angle = np.radians(sidereal_deg(days, lon_deg)) - ascension
    east, north, up = horizontal(hour_angle, np.sin(declination), np.sin(np.radians(lat_deg)))
    parallax = np.radians(0.9508 + _sines_deg(_PARALLAX_TERMS, days))
    return elevation_azimuth(east, north, up - np.sin(parallax))


@formula
def moon_lit(days: Values) -> Values:
    """Return the share of the moon's disc that is lit: 0 when new, 1 when full."""
    longitude, latitude = _ecliptic_rad(days)
    return 0.5 - 0.5 * np.cos(latitude) * np.cos(longitude - sun_longitude_rad(days))
