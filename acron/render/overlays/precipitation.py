"""Rain, snow and hail particles. They fall in real time, however fast the clock runs."""

import math

import numpy as np

from acron.physics import RAIN_FALL_MPS
from acron.regional.precipitation import share_of
from acron.render.frame_data import FrameData
from acron.render.gpu.uniforms import Uniforms
from acron.render.host.view import CameraView
from acron.render.overlays.geometry import DROP_BOXES_M

_FALL_MPS = RAIN_FALL_MPS, 1.1, 14.0  # rain, snow, hail
_SHUTTERS_S = np.array([[1 / 30], [1 / 200], [1 / 150]])  # Ice reads better as dots than streaks.
_LONGEST_STREAK_M = 1.0
_HEAVIEST_MM_H = 40.0
_FLAKES_PER_DROP = 15.0  # Snow falls slowly, so far more of it is in the air for the same water.


class PrecipitationParticles:
    def __init__(self) -> None:
        self._fallen_m = np.zeros((3, 3))
        self._camera_m: tuple[float, ...] | None = None

    def advance(
        self, uniforms: Uniforms, data: FrameData, view: CameraView, dt_s: float, exposure: float
    ) -> bool:
        """Move the particles, set their uniforms, and return whether any are shown."""
        precipitation, last_m, self._camera_m = data.precipitation, self._camera_m, view.position_m
        weighted_mm_h = sum(precipitation) + _FLAKES_PER_DROP * precipitation.snow_mm_h
        shown = min(math.sqrt(weighted_mm_h / _HEAVIEST_MM_H), 1.0)
        shares = (share_of(part_mm_h, sum(precipitation)) for part_mm_h in precipitation[1:])
        uniforms.set(u_drop_shares=(shown, *shares))
        if not shown:
            return False

        velocities_mps = np.array([(*data.snapshot.wind_mps, -fall_mps) for fall_mps in _FALL_MPS])
        if data.snapshot.time_scale > 0.0:
            self._fallen_m = (self._fallen_m + velocities_mps * dt_s) % DROP_BOXES_M[-1]
        if last_m and dt_s > 0.0:
            velocities_mps -= np.subtract(view.position_m, last_m) / dt_s
        streaks_m = velocities_mps * _SHUTTERS_S
        streaks_m *= _LONGEST_STREAK_M / max(math.hypot(*streaks_m[0]), _LONGEST_STREAK_M)
        light = data.lighting.ambient_at_camera + 0.3 * data.lighting.beam_at_camera
        uniforms.set(
            u_drops_m=((self._fallen_m - view.position_m) % DROP_BOXES_M[-1]).ravel(),
            u_streak_m=streaks_m.ravel(),
            u_drop_light=light * (exposure / math.pi),
        )
        return True
