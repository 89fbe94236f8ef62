"""Checks on the numbers and points that a caller gives. Each `InputError` names the argument."""

import math
import reprlib
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acron.core.errors import InputError

LIMIT = 1e12  # far beyond any length in metres, and far short of overflow


def checked_number(name: str, value: float, low: float = -LIMIT, high: float = LIMIT) -> float:
    """Return the value as a float, if it is a number within the bounds."""
    if not (isinstance(value, float | Real) and low <= value <= high):
        raise InputError(f"{name} should be a number from {low:g} to {high:g}, not {value!r}")
    return float(value)


def finite_array(values: ArrayLike, name: str) -> NDArray[np.float64]:
    """Return a float copy of the values, if they hold no NaN or infinity."""
    try:
        array = np.array(values, np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} should be numbers: {error}") from None
    if not np.isfinite(array).all():
        raise InputError(f"{name} should be finite, without NaN or infinity")
    return array


def finite_points(points_m: ArrayLike) -> NDArray[np.float64]:
    """Return one point (x, y, z), or an (n, 3) array of them, as a `finite_array`."""
    points = finite_array(points_m, "a point")
    if points.ndim not in (1, 2) or points.shape[-1] != 3:
        raise InputError(f"a point is x, y and z, and many are (n, 3); got shape {points.shape}")
    return points


def checked_count(name: str, value: int, least: int, most: int) -> int:
    if not isinstance(value, Integral) or not least <= value <= most:
        raise InputError(f"{name} should be a whole number from {least} to {most}, not {value!r}")
    return int(value)


def checked_array(
    name: str, value: ArrayLike, least: float = -LIMIT, most: float = LIMIT
) -> NDArray[np.float64]:
    array = finite_array(value, name)
    if not ((array >= least) & (array <= most)).all():
        raise InputError(
            f"{name} should hold numbers from {least:g} to {most:g}, not {reprlib.repr(value)}"
        )
    return array


def checked_vector(
    name: str, value: ArrayLike, least: float = -LIMIT, most: float = LIMIT
) -> NDArray[np.float64]:
    vector = checked_array(name, value, least, most)
    if vector.shape != (3,):
        raise InputError(f"{name} should be three numbers (x, y, z), not {reprlib.repr(value)}")
    return vector


def unit_vector(name: str, value: ArrayLike) -> NDArray[np.float64]:
    vector = checked_vector(name, value, -1e300, 1e300)
    if not vector.any():
        raise InputError(f"{name} should have a direction, but is (0, 0, 0)")
    return vector / math.hypot(*vector)
