"""A free-flying camera that stays above the ground."""

import math
from collections.abc import Sequence

from acron.terrain import Terrain
from acron.viewer.view import CEILING_M, RANGE_M

EYE_HEIGHT_M = 1.7
SPEEDS_MPS = (1.5, 3, 6, 12, 25, 40, 60, 100, 160, 250, 400, 600)  # from a walk to a jet
BOOST = 5.0
_EASING_S = 0.15


class FreeCamera:
    """The camera's position, direction and velocity."""

    def __init__(
        self, terrain: Terrain, position_m: Sequence[float], bearing_deg: float, pitch_deg: float
    ) -> None:
        self.terrain = terrain
        self._speed_index = SPEEDS_MPS.index(60)
        self._velocity_mps = [0.0, 0.0, 0.0]
        self.bearing_deg = bearing_deg
        self.pitch_deg = pitch_deg
        self.move_to(*position_m)

    @property
    def speed_mps(self) -> float:
        """The speed that the movement keys give, without boost."""
        return SPEEDS_MPS[self._speed_index]

    def change_speed(self, steps: int) -> None:
        self._speed_index = min(max(self._speed_index + steps, 0), len(SPEEDS_MPS) - 1)

    def turn(self, right_deg: float, up_deg: float) -> None:
        self.bearing_deg = (self.bearing_deg + right_deg) % 360
        self.pitch_deg = min(max(self.pitch_deg + up_deg, -90.0), 90.0)

    def advance(self, dt_s: float, forward: float, right: float, up: float, boost: bool) -> None:
        """Fly for `dt_s` seconds: forward along the view, right level, and up vertical."""
        bearing, pitch = math.radians(self.bearing_deg), math.radians(self.pitch_deg)
        level = forward * math.cos(pitch)
        heading = (
            level * math.sin(bearing) + right * math.cos(bearing),
            level * math.cos(bearing) - right * math.sin(bearing),
            forward * math.sin(pitch) + up,
        )
        speed_mps = self.speed_mps * (BOOST if boost else 1.0) / max(math.hypot(*heading), 1.0)

        # The velocity eases toward the one asked for. Integrated exactly, so that the same keys
        # cover the same distance at any frame rate.
        kept = math.exp(-dt_s / _EASING_S)
        position_m = list(self.position_m)
        for axis in range(3):
            wanted_mps = heading[axis] * speed_mps
            excess_mps = self._velocity_mps[axis] - wanted_mps
            position_m[axis] += wanted_mps * dt_s + excess_mps * _EASING_S * (1 - kept)
            self._velocity_mps[axis] = wanted_mps + excess_mps * kept
        self.move_to(*position_m)

    def move_to(self, x_m: float, y_m: float, z_m: float) -> None:
        x_m = min(max(x_m, -RANGE_M), RANGE_M)
        y_m = min(max(y_m, -RANGE_M), RANGE_M)
        ground_m = float(self.terrain.height_m(x_m, y_m))
        z_m = min(max(z_m, ground_m + EYE_HEIGHT_M), CEILING_M)
        self.position_m = (x_m, y_m, z_m)
        self.above_ground_m = z_m - ground_m
