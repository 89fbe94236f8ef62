"""Survey coordinates, in which every field is a rectangle.

They are the world's after a chain of shears, each a periodic zigzag. The chain keeps areas, has an
exact inverse and does nothing near the site. It turns and bends the fields differently on each
repeat of the parcel map, which hides that repeat.
"""

import numpy as np

from acron.core.conditions import Values
from acron.core.jit.kernels import formula
from acron.terrain.farmland.relief import PERIOD_M

# Whole cycles east and north in one period of the land, and the slope of the zigzag's flanks.
_ZIGZAGS = np.array(
    [
        (47, 19, 0.15),
        (-17, 41, -0.17),
        (23, -22, 0.17),
        (13, 16, -0.18),
        (-3, 11, 0.25),
        (7, 2, 0.3),
        (3, -4, -0.3),
    ]
)
_CYCLES_PER_M = _ZIGZAGS[:, :2] / PERIOD_M
_SHIFT_M = (
    _CYCLES_PER_M[:, ::-1] * (-1, 1) * _ZIGZAGS[:, 2:] / (_CYCLES_PER_M**2).sum(1, keepdims=True)
)
Shears = tuple[tuple[float, ...], ...]
SHEARS: Shears = tuple(map(tuple, np.hstack([_CYCLES_PER_M, _SHIFT_M]).tolist()))
"""For each shear: its cycles for each metre east and north, and the shift at right angles."""


@formula
def to_survey(x_m: Values, y_m: Values) -> tuple[Values, Values]:
    """Return the survey coordinates, in metres, of world coordinates as scalars or arrays."""
    return _sheared(x_m, y_m, SHEARS, 1)


def from_survey(u_m: Values, v_m: Values) -> tuple[Values, Values]:
    """Return the world coordinates of survey coordinates."""
    return _sheared(u_m, v_m, SHEARS[::-1], -1)


@formula
def _sheared(x_m: Values, y_m: Values, shears: Shears, sign: int) -> tuple[Values, Values]:
    for per_x, per_y, shift_x_m, shift_y_m in shears:
        phase = per_x * x_m + per_y * y_m
        zigzag = sign * np.minimum(np.maximum(abs(phase - np.rint(phase)) - 0.125, 0.0), 0.3)
        x_m, y_m = x_m + shift_x_m * zigzag, y_m + shift_y_m * zigzag
    return x_m, y_m
