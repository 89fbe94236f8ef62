"""Random events that are the same on every machine."""

import numbers
import reprlib

import numpy as np

from acron.core.conditions import Values
from acron.core.errors import InputError
from acron.core.jit.kernels import ufunc_kernel
from acron.core.random import stream, uniform
from acron.effects.limits import checked


@ufunc_kernel
def _uniform(key: np.uint64, index: int) -> float:
    return uniform(key, index)


@checked
def event_draw(time_s: Values, salt: str, seed: int = 0, period_s: Values = 1.0) -> Values:
    """Return a number in [0, 1) that holds through each period of time, and is new in the next.

    The salt names the event: draws with different salts or seeds are independent (SplitMix64).
    """
    if not isinstance(salt, str):
        raise InputError(f"salt should be a string, not {reprlib.repr(salt)}")
    if not isinstance(seed, numbers.Integral):
        raise InputError(f"seed should be a whole number, not {reprlib.repr(seed)}")
    return _uniform(stream(int(seed), salt), np.int64(np.floor(time_s / period_s)))
