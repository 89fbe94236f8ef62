"""Angles without the C library, whose `atan2`, `cos` and `fmod` would be much of a tick's cost."""

import math

import numpy as np

from acron.core.jit.kernels import formula

# atan(x) / x in powers of x², highest first, within 2e-8 for x in 0..1 (Hastings's fit).
_ARCTANGENT = (
    0.0028662257,
    -0.0161657367,
    0.0429096138,
    -0.0752896400,
    0.1065626393,
    -0.1420889944,
    0.1999355085,
    -0.3333314528,
    1.0,
)
# sin(x) / x likewise, within 1e-9 up to a right angle (Taylor's series).
_SINE = tuple((-1) ** power / math.factorial(2 * power + 1) for power in range(6, -1, -1))


@formula
def _odd_series(coefficients: tuple[float, ...], x: float) -> float:
    total = 0.0
    for coefficient in coefficients:
        total = total * (x * x) + coefficient
    return total * x


@formula
def cos_turns(turns: float) -> float:
    """The cosine of 0..1 of a whole turn."""
    return _odd_series(_SINE, 2.0 * np.pi * (abs(turns - 0.5) - 0.25))


@formula
def wrapped_deg(angle_deg: float) -> float:
    """The same direction, from 0 to 360."""
    return float(angle_deg - 360.0 * np.floor(angle_deg / 360.0))


@formula
def bearing_deg(east: float, north: float) -> float:
    """A vector's angle clockwise from north, from −180 to 180, within 2e-6."""
    across, along = abs(east), abs(north)
    ratio = min(across, along) / max(across, along, 1e-300)
    angle_deg = _odd_series(_ARCTANGENT, ratio) * (180.0 / np.pi)
    angle_deg = 90.0 - angle_deg if across > along else angle_deg
    angle_deg = 180.0 - angle_deg if north < 0.0 else angle_deg
    return -angle_deg if east < 0.0 else angle_deg
