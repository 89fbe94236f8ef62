"""Wind as a vector, and its change with height near the ground."""

import numpy as np

from acron.core.conditions import Values
from acron.core.jit.kernels import formula

GUST_SIGMAS = 2.5  # how far a gust stands above the mean wind


@formula
def wind_vector(speed_mps: Values, from_deg: Values) -> tuple[Values, Values]:
    """Return the air's velocity (east, north) in a wind that blows from a bearing."""
    bearing = np.radians(from_deg)
    return -speed_mps * np.sin(bearing), -speed_mps * np.cos(bearing)


@formula
def log_wind_ratio(height_m: Values, roughness_m: Values) -> Values:
    """Return the wind at a height over that at 10 m: the neutral log profile, to about 100 m."""
    return np.log(np.maximum(height_m / roughness_m, 1.0)) / np.log(10.0 / roughness_m)


def as_complex(speed_mps: Values, bearing_deg: Values) -> Values:
    """Return a wind as the complex number east + 1j × north."""
    east_mps, north_mps = wind_vector(speed_mps, bearing_deg)
    return east_mps + 1j * north_mps


@formula
def from_deg(wind_mps: Values) -> Values:
    """Return the bearing that a wind from `as_complex` comes from."""
    return np.degrees(np.arctan2(-np.real(wind_mps), -np.imag(wind_mps))) % 360.0
