"""A camera's pose, and the limits of views. It imports nothing heavy, so `--help` can use it."""

from collections.abc import Sequence
from typing import NamedTuple, Self

FLOOR_M = -500.0  # under the lowest land
CEILING_M = 30_000.0
RANGE_M = 1_000_000.0  # east, west, north and south of the site
FOV_RANGE_DEG = (1.0, 150.0)
SIDE_RANGE_PX = (16, 8192)

Size = tuple[int, int]
Rows = list[tuple[str, str]]  # of a card or a table: a label and a value each


class Pose(NamedTuple):
    """A camera's position and direction.

    Metres east, north and above the sea; degrees clockwise from north and above level.
    """

    x_m: float
    y_m: float
    z_m: float
    bearing_deg: float
    pitch_deg: float

    @classmethod
    def at(cls, position_m: Sequence[float], bearing_deg: float, pitch_deg: float) -> Self:
        x_m, y_m, z_m = position_m
        return cls(x_m=x_m, y_m=y_m, z_m=z_m, bearing_deg=bearing_deg, pitch_deg=pitch_deg)
