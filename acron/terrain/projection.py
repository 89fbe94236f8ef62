"""The one map projection: azimuthal equidistant about the site, on a sphere.

Distances and bearings from the site are true. Arguments are scalars or arrays.
"""

import numpy as np
from numpy.typing import ArrayLike

from acron.core.conditions import Values, Vector
from acron.core.jit.kernels import formula
from acron.core.units import EARTH_RADIUS_M


def to_lat_lon(
    x_m: ArrayLike, y_m: ArrayLike, site_lat_deg: float, site_lon_deg: float
) -> tuple[Values, Values]:
    """Return the latitude and longitude in degrees of the point x east and y north of the site."""
    site_lat = np.radians(site_lat_deg)
    arc = np.hypot(x_m, y_m) / EARTH_RADIUS_M
    per_m = np.sinc(arc / np.pi) / EARTH_RADIUS_M
    east, north, up = np.multiply(x_m, per_m), np.multiply(y_m, per_m), np.cos(arc)
    polar = up * np.sin(site_lat) + north * np.cos(site_lat)
    meridional = up * np.cos(site_lat) - north * np.sin(site_lat)
    lon_deg = site_lon_deg + np.degrees(np.arctan2(east, meridional))
    return np.degrees(np.arctan2(polar, np.hypot(east, meridional))), (lon_deg + 180) % 360 - 180


def from_lat_lon(
    lat_deg: ArrayLike, lon_deg: ArrayLike, site_lat_deg: float, site_lon_deg: float
) -> tuple[Values, Values]:
    """Return metres east and north of the site: the inverse of `to_lat_lon`."""
    site_lat, lat = np.radians(site_lat_deg), np.radians(lat_deg)
    lon = np.radians(np.subtract(lon_deg, site_lon_deg))
    east, meridional, polar = np.cos(lat) * np.sin(lon), np.cos(lat) * np.cos(lon), np.sin(lat)
    north = polar * np.cos(site_lat) - meridional * np.sin(site_lat)
    up = polar * np.sin(site_lat) + meridional * np.cos(site_lat)
    distance_m = EARTH_RADIUS_M * np.arctan2(np.hypot(east, north), up)
    bearing = np.arctan2(east, north)
    return distance_m * np.sin(bearing), distance_m * np.cos(bearing)


@formula
def local_direction(toward: Vector, x_m: Values, y_m: Values) -> Vector:
    """Turn a direction at the site into the local axes of another place on the round earth."""
    distance_m = np.maximum(np.sqrt(x_m * x_m + y_m * y_m), 1e-9)
    east, north, arc = x_m / distance_m, y_m / distance_m, distance_m / EARTH_RADIUS_M
    out, cos, sin = toward[0] * east + toward[1] * north, np.cos(arc), np.sin(arc)
    change = out * (cos - 1.0) - toward[2] * sin
    return toward[0] + change * east, toward[1] + change * north, toward[2] * cos + out * sin
