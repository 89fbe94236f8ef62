"""GLSL's `clamp`, `mix` and `smoothstep`, for scalars, arrays and kernels alike."""

import numpy as np

from acron.core.conditions import Values
from acron.core.jit.kernels import formula


@formula
def clamp(value: Values, low: Values, high: Values) -> Values:
    """Limit a value to a range, like `np.clip`, which numba lacks for scalars."""
    return np.minimum(np.maximum(value, low), high)


@formula
def mix(start: Values, end: Values, share: Values) -> Values:
    """Interpolate linearly, from `start` at share 0 to `end` at share 1."""
    return start + (end - start) * share


@formula
def smoothstep(low: Values, high: Values, value: Values) -> Values:
    """Rise from 0 at `low` to 1 at `high`, with no kink at either."""
    share = clamp((value - low) / (high - low), 0.0, 1.0)
    return share * share * (3.0 - 2.0 * share)
