"""Dates, sidereal time and the sky's coordinates.

Time is `days`: days of UT since 2000-01-01 12:00 (J2000).
"""

import numpy as np

from acron.core.conditions import Values
from acron.core.interpolation import clamp
from acron.core.jit.kernels import formula


@formula
def _leap_days_through(year: Values) -> Values:
    return year // 4 - year // 100 + year // 400


@formula
def day_of_year(year: Values, month: Values, day: Values) -> Values:
    """Return the Gregorian day of the year, from 1. The month is clamped; the day is unchecked."""
    month = clamp(month, 1, 12)
    leap = _leap_days_through(year) - _leap_days_through(year - 1)
    return 275 * month // 9 - (2 - leap) * ((month + 9) // 12) + day - 30


@formula
def days_since_j2000(
    day_of_year: Values, local_hour: Values, utc_offset_h: Values, year: Values = 2026
) -> Values:
    """Return `days` at a local civil time. Day and hour may run past the end of year and day."""
    new_year = 365 * (year - 2000) + _leap_days_through(year - 1) - _leap_days_through(1999)
    return new_year + day_of_year - 1.5 + (local_hour - utc_offset_h) / 24.0


@formula
def sidereal_deg(days: Values, lon_deg: Values) -> Values:
    """Return the local mean sidereal time [deg, 0..360]: the right ascension on the meridian."""
    return (280.46061837 + 360.98564736629 * days + lon_deg) % 360.0


@formula
def equatorial(days: Values, longitude_rad: Values, latitude_rad: Values) -> tuple[Values, Values]:
    """Return the right ascension and declination [rad] of a point in ecliptic coordinates."""
    obliquity = np.radians(23.439 - 4e-7 * days)
    x = np.cos(latitude_rad) * np.cos(longitude_rad)
    y = np.cos(latitude_rad) * np.sin(longitude_rad)
    z = np.sin(latitude_rad)
    return (
        np.arctan2(y * np.cos(obliquity) - z * np.sin(obliquity), x),
        np.arcsin(y * np.sin(obliquity) + z * np.cos(obliquity)),
    )


@formula
def horizontal(
    hour_angle_rad: Values, sin_declination: Values, sin_latitude: Values
) -> tuple[Values, Values, Values]:
    """Return the unit vector (east, north, up) to a body. It takes sines, which change slowly."""
    cos_declination = np.sqrt(1.0 - sin_declination**2)
    cos_latitude = np.sqrt(1.0 - sin_latitude**2)
    to_meridian = cos_declination * np.cos(hour_angle_rad)
    return (
        -cos_declination * np.sin(hour_angle_rad),
        sin_declination * cos_latitude - to_meridian * sin_latitude,
        sin_declination * sin_latitude + to_meridian * cos_latitude,
    )


@formula
def elevation_azimuth(east: Values, north: Values, up: Values) -> tuple[Values, Values]:
    """Return the elevation and azimuth (clockwise from north) [deg] of a vector of any length."""
    elevation = np.arctan2(up, np.sqrt(east * east + north * north))
    return np.degrees(elevation), np.degrees(np.arctan2(east, north)) % 360.0


@formula
def direction(elevation_deg: Values, azimuth_deg: Values) -> tuple[Values, Values, Values]:
    """Return the unit vector (east, north, up) at an elevation and an azimuth."""
    elevation, azimuth = np.radians(elevation_deg), np.radians(azimuth_deg)
    level = np.cos(elevation)
    return level * np.sin(azimuth), level * np.cos(azimuth), np.sin(elevation)
