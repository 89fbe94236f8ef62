"""Moving the camera by the held keys and the mouse: in free flight, or in the glider."""

import math

from acron.core.interpolation import clamp
from acron.viewer.glider import BEST_GLIDE_MPS, FASTEST_MPS, STALL_MPS, STEEPEST_BANK_DEG, Glider
from acron.viewer.input.controls import Controls
from acron.viewer.input.free_camera import FreeCamera
from acron.viewer.view import Pose
from acron.world import World

LOWEST_LAUNCH_M, TOW_M = 150.0, 600.0  # above the ground
_BANK_DEG_PER_S = 30.0
_LEVELS_WITHIN_DEG = 7.0  # keys cannot find level by themselves
_SPEED_MPS_PER_S = 6.0
_HEAD_RETURNS_S = 0.4
_NOSE_LAG_S = 0.5
_LOOKS = ("drag", "look_left", "look_right", "look_up", "look_down")


class Pilot:
    """The controller of `camera`. In the glider, the bank and the speed stay as they are set."""

    def __init__(self, world: World, pose: Pose) -> None:
        self._world = world
        self.camera = FreeCamera(world.terrain, pose[:3], pose.bearing_deg, pose.pitch_deg)
        self.glider: Glider | None = None
        self.roll_deg = 0.0  # right side down
        self._bank_deg = self._airspeed_mps = self._nose_deg = 0.0
        self._head_deg = (0.0, 0.0)

    def move_to_world(self, world: World) -> None:
        """Continue in another world, at the same height over its site."""
        last = self.camera
        x_m, y_m, z_m = last.position_m
        z_m += world.terrain.site_elevation_m - self._world.terrain.site_elevation_m
        self._world = world
        last.terrain = world.terrain
        last.move_to(x_m, y_m, z_m)
        if self.glider:
            self.glider.world = world
            self.glider.move_to(x_m, y_m, z_m)

    def launch(self) -> None:
        """Start gliding where the camera is, or from tow height if that is too low."""
        camera = self.camera
        x_m, y_m, z_m = camera.position_m
        if camera.above_ground_m < LOWEST_LAUNCH_M:
            z_m += TOW_M - camera.above_ground_m
        self.glider = Glider(self._world, (x_m, y_m, z_m), camera.bearing_deg)
        self._bank_deg, self._airspeed_mps, self._nose_deg = 0.0, BEST_GLIDE_MPS, 0.0
        self._head_deg = (0.0, camera.pitch_deg)

    def leave_glider(self) -> None:
        self.glider, self.roll_deg = None, 0.0

    def steer(self, controls: Controls, dt_s: float) -> None:
        forward, right = controls.axis("forward", "back"), controls.axis("right", "left")
        if self.glider:
            self._glide(self.glider, dt_s, forward, right)
            self._look_from(self.glider, controls, dt_s)
        else:
            self.camera.turn(*controls.look_deg(dt_s))
            up = controls.axis("up", "down")
            self.camera.advance(dt_s, forward, right, up, controls.holds("boost"))

    def _glide(self, glider: Glider, dt_s: float, forward: int, right: int) -> None:
        bank_deg = self._bank_deg + right * _BANK_DEG_PER_S * dt_s
        if not right and abs(bank_deg) < _LEVELS_WITHIN_DEG:
            bank_deg = 0.0
        airspeed_mps = self._airspeed_mps + forward * _SPEED_MPS_PER_S * dt_s
        self._bank_deg = float(clamp(bank_deg, -STEEPEST_BANK_DEG, STEEPEST_BANK_DEG))
        self._airspeed_mps = float(clamp(airspeed_mps, STALL_MPS, FASTEST_MPS))
        glider.advance(dt_s, self._bank_deg, self._airspeed_mps)
        self.camera.move_to(*glider.position_m)

    def _look_from(self, glider: Glider, controls: Controls, dt_s: float) -> None:
        """Aim the camera from the cockpit. The head turns on request, then faces forward again."""
        looking = glider.landed or any(map(controls.holds, _LOOKS))
        kept = 1.0 if looking else math.exp(-dt_s / _HEAD_RETURNS_S)
        right_deg, up_deg = controls.look_deg(dt_s)
        right_deg = math.remainder(kept * self._head_deg[0] + right_deg, 360.0)
        up_deg = float(clamp(kept * self._head_deg[1] + up_deg, -70.0, 70.0))
        self._head_deg = right_deg, up_deg
        self._nose_deg += (glider.path_deg - self._nose_deg) * -math.expm1(-dt_s / _NOSE_LAG_S)
        self.camera.bearing_deg, self.camera.pitch_deg = glider.heading_deg, self._nose_deg
        self.camera.turn(right_deg, up_deg)
        self.roll_deg = glider.bank_deg * math.cos(math.radians(right_deg))
