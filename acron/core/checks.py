"""Checks on the numbers and points that a caller gives. Each `InputError` names the argument."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acron.core.errors import InputError


def checked_number(name: str, value: float, low: float, high: float) -> float:
    """The value as a float, if it is a number within the bounds."""
    if not (isinstance(value, float | Real) and low <= value <= high):
        raise InputError(f"{name} should be a number from {low:g} to {high:g}, not {value!r}")
    return float(value)


def finite_array(values: ArrayLike, name: str) -> NDArray[np.float64]:
    """A float array of one's own, without NaN or infinity."""
    try:
        array = np.array(values, np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} should be numbers: {error}") from None
    if not np.isfinite(array).all():
        raise InputError(f"{name} should be finite, without NaN or infinity")
    return array


def finite_points(points_m: ArrayLike) -> NDArray[np.float64]:
    """One point (x, y, z) or an (n, 3) array of them, as a `finite_array`."""
    points = finite_array(points_m, "a point")
    if points.ndim not in (1, 2) or points.shape[-1] != 3:
        raise InputError(f"a point is x, y and z, and many are (n, 3); got shape {points.shape}")
    return points
