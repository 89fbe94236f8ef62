"""The sun, by the Astronomical Almanac's short formula: within 0.02° from 1950 to 2050."""

import numpy as np

from acron.core.conditions import Values
from acron.core.interpolation import clamp, mix
from acron.core.jit.kernels import formula
from acron.physics.celestial import (
    days_since_j2000,
    elevation_azimuth,
    equatorial,
    horizontal,
    sidereal_deg,
)

SUNRISE_ELEVATION_DEG = -0.833  # refraction plus the sun's radius


@formula
def sun_longitude_rad(days: Values) -> Values:
    """Return the sun's apparent ecliptic longitude."""
    anomaly = np.radians(357.528 + 0.9856003 * days)
    mean_deg = 280.460 + 0.9856474 * days
    return np.radians(mean_deg + 1.915 * np.sin(anomaly) + 0.020 * np.sin(2.0 * anomaly))


@formula
def slow_solar_terms(days: Values) -> tuple[Values, Values]:
    """Return the declination's sine and the equation of time [h]. Both interpolate over a day."""
    ascension, declination = equatorial(days, sun_longitude_rad(days), 0.0)
    ahead_deg = sidereal_deg(days, 0.0) - np.degrees(ascension) - 360.0 * days
    return np.sin(declination), ((ahead_deg + 180.0) % 360.0 - 180.0) / 15.0


@formula
def mean_noon_h(utc_offset_h: Values, lon_deg: Values) -> Values:
    """Return the local civil time of mean solar noon [h, 0..24]."""
    return (12.0 + utc_offset_h - lon_deg / 15.0) % 24.0


@formula
def to_sun(
    hours_from_noon: Values, sin_declination: Values, sin_latitude: Values
) -> tuple[Values, Values, Values]:
    """Return the unit vector (east, north, up) to the sun, so many hours after true solar noon."""
    return horizontal(hours_from_noon * (np.pi / 12.0), sin_declination, sin_latitude)


@formula
def solar_position(
    day_of_year: Values,
    local_hour: Values,
    utc_offset_h: Values,
    lat_deg: Values,
    lon_deg: Values,
    year: Values = 2026,
) -> tuple[Values, Values]:
    """Return the sun's geometric elevation and its azimuth [deg], without refraction."""
    days = days_since_j2000(day_of_year, local_hour, utc_offset_h, year)
    sin_declination, equation_h = slow_solar_terms(days)
    from_noon_h = local_hour + equation_h - mean_noon_h(utc_offset_h, lon_deg)
    east, north, up = to_sun(from_noon_h, sin_declination, np.sin(np.radians(lat_deg)))
    return elevation_azimuth(east, north, up)


@formula
def _noon_and_half_day_h(days: Values, mean_noon: Values, lat_deg: Values) -> tuple[Values, Values]:
    sin_declination, equation_h = slow_solar_terms(days)
    latitude = np.radians(lat_deg)
    cosine = (np.sin(np.radians(SUNRISE_ELEVATION_DEG)) - np.sin(latitude) * sin_declination) / (
        np.cos(latitude) * np.sqrt(1.0 - sin_declination**2)
    )
    return mean_noon - equation_h, 12.0 * (np.arccos(clamp(cosine, -1.0, 1.0)) / np.pi)


@formula
def sunrise_sunset(
    day_of_year: Values, utc_offset_h: Values, lat_deg: Values, lon_deg: Values, year: Values = 2026
) -> tuple[Values, Values]:
    """Return sunrise and sunset [h after local midnight; they may pass 0 and 24].

    Polar day puts them 12 h either side of solar noon, and polar night puts both at noon.
    """
    midnight = days_since_j2000(day_of_year, 0.0, utc_offset_h, year)
    mean_noon = mean_noon_h(utc_offset_h, lon_deg)
    noon, half = _noon_and_half_day_h(midnight + mean_noon / 24.0, mean_noon, lat_deg)
    # Again with the sun of each event: its declination moves up to 0.1° from noon's.
    rise_noon, before = _noon_and_half_day_h(midnight + (noon - half) / 24.0, mean_noon, lat_deg)
    set_noon, after = _noon_and_half_day_h(midnight + (noon + half) / 24.0, mean_noon, lat_deg)
    crosses_horizon = (half > 0.0) * (half < 12.0)
    sunrise = mix(noon - half, rise_noon - before, crosses_horizon)
    sunset = mix(noon + half, set_noon + after, crosses_horizon)
    return sunrise, clamp(sunset, sunrise, sunrise + 24.0)
