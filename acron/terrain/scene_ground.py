"""The ground of a host's scene: a rectangle of heights, amid a level plain."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from acron.core.conditions import Values
from acron.core.interpolation import clamp
from acron.core.jit.kernels import formula
from acron.terrain.noise import Grid

MOST_NODES = 1024  # along a side
ENDLESS_M = 1e15

LEVEL_GRID = np.zeros((1, 1), np.float32)
LEVEL_GRID.flags.writeable = False


class GridFrame(NamedTuple):
    """A grid's placement. By default it starts at the site, faces north and repeats without end."""

    sine: float = 0.0  # of the bearing of its columns
    cosine: float = 1.0
    left_m: float = 0.0  # its first node, along its own axes
    back_m: float = 0.0
    least_m: float = -ENDLESS_M
    width_m: float = ENDLESS_M
    length_m: float = ENDLESS_M


@formula
def on_grid_m(frame: GridFrame, x_m: Values, y_m: Values) -> tuple[Values, Values]:
    """Return the grid's nearest point to a place, measured from its first node."""
    return (
        clamp(x_m * frame.cosine - y_m * frame.sine - frame.left_m, frame.least_m, frame.width_m),
        clamp(x_m * frame.sine + y_m * frame.cosine - frame.back_m, frame.least_m, frame.length_m),
    )


@formula
def is_on_grid(frame: GridFrame, x_m: Values, y_m: Values) -> Values:
    right_m, ahead_m = on_grid_m(frame, x_m, y_m)
    is_past_start = (right_m > frame.least_m) & (ahead_m > frame.least_m)
    return is_past_start & (right_m < frame.width_m) & (ahead_m < frame.length_m)


@dataclass(frozen=True, eq=False)
class SceneGround:
    """A height field taken from a host's scene. By default it is the plain alone.

    Lengths count from the site, along the scene's axes.
    """

    height_m: Grid = field(default_factory=lambda: LEVEL_GRID)
    """The heights above the plain, [forward, right]: read-only, square, 0 from the border out."""
    spacing_m: float = 1.0
    corner_m: tuple[float, float] = (0.0, 0.0)
    size_m: tuple[float, float] = (0.0, 0.0)
    bearing_deg: float = 0.0  # of the scene's forward axis

    @property
    def frame(self) -> GridFrame:
        bearing = math.radians(self.bearing_deg)
        return GridFrame(
            sine=math.sin(bearing),
            cosine=math.cos(bearing),
            left_m=self.corner_m[0],
            back_m=self.corner_m[1],
            least_m=0.0,
            width_m=self.size_m[0],
            length_m=self.size_m[1],
        )

    def places_m(self, count: int) -> tuple[Values, Values]:
        """Return the east and north of `count` by `count` points, from corner to corner."""
        frame, shares = self.frame, np.linspace(0.0, 1.0, count)
        right_m = frame.left_m + shares * frame.width_m
        ahead_m = frame.back_m + shares[:, None] * frame.length_m
        return (
            right_m * frame.cosine + ahead_m * frame.sine,
            ahead_m * frame.cosine - right_m * frame.sine,
        )

    def matches(self, other: "SceneGround") -> bool:
        placed_alike = (self.frame, self.spacing_m) == (other.frame, other.spacing_m)
        return placed_alike and np.array_equal(self.height_m, other.height_m)
