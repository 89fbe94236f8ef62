"""How a view is given, and its limits. This module is light, so that `--help` can quote it."""

from typing import NamedTuple

FLOOR_M = -500.0  # under the lowest land
CEILING_M = 30_000.0
RANGE_M = 1_000_000.0  # east, west, north and south of the site
FOV_RANGE_DEG = (1.0, 150.0)
SIDE_RANGE_PX = (16, 8192)

Size = tuple[int, int]
Rows = list[tuple[str, str]]  # of a card or a table: a label and a value each


class Pose(NamedTuple):
    """Metres east, north and above the sea; degrees clockwise from north and above level."""

    x_m: float
    y_m: float
    z_m: float
    bearing_deg: float
    pitch_deg: float
