"""Placing a user's glTF model (`--scenery`) on the terrain."""

import math
from pathlib import Path

from panda3d.core import NodePath

from acron.core.errors import InputError
from acron.render.gpu.programs import load_shader, publish_includes
from acron.viewer.gltf import read_gltf
from acron.viewer.input.free_camera import EYE_HEIGHT_M
from acron.viewer.view import Pose
from acron.world import Scenario

LARGEST_M = 50_000.0
_NEAREST_M = 4.5  # to the camera


class UserModel:
    """A model placed at the scenario's camera position, with the camera moved back to see it."""

    def __init__(self, path: Path) -> None:
        model = read_gltf(path)
        bounds = model.get_tight_bounds()
        if bounds is None:
            raise InputError(f"{path}: has no mesh to show")
        low, high = bounds
        self._size_m = high - low
        if not self._size_m.length() <= LARGEST_M:
            raise InputError(f"{path}: a model is at most {LARGEST_M / 1000:g} km across")
        self._root = NodePath("model")
        model.reparent_to(self._root)
        model.set_pos(-(low.x + high.x) / 2, -(low.y + high.y) / 2, -low.z)
        publish_includes()
        self._root.set_shader(load_shader("viewer", "model", "model"))

    def place(self, scene: NodePath, scenario: Scenario) -> Pose:
        """Put the model on the ground, and return a view of it along the scenario's bearing."""
        camera, terrain = scenario.camera, scenario.terrain.land
        x_m, y_m, _ = camera.position_m
        self._root.reparent_to(scene)
        self._root.set_pos(x_m, y_m, 0.0)
        self.snap_to_ground(scenario)

        half_fov = math.radians(camera.fov_deg) / 2
        back_m = max(0.9 * self._size_m.length() / math.tan(half_fov), _NEAREST_M)
        bearing = math.radians(camera.bearing_deg)
        x_m, y_m = x_m - back_m * math.sin(bearing), y_m - back_m * math.cos(bearing)
        middle_m = self._root.get_z() + self._size_m.z / 2
        z_m = max(middle_m + 0.15 * back_m, float(terrain.height_m(x_m, y_m)) + EYE_HEIGHT_M)
        # The model goes low in the picture, and leaves the rest to the sky.
        pitch = math.atan2(middle_m - z_m, back_m) + 0.4 * half_fov
        return Pose.at((x_m, y_m, z_m), camera.bearing_deg, math.degrees(pitch))

    def snap_to_ground(self, scenario: Scenario) -> None:
        """Move the model up or down to the scenario's terrain."""
        self._root.set_z(float(scenario.terrain.land.height_m(*self._root.get_pos().xy)))


def load_model(path: Path | None) -> UserModel | None:
    return UserModel(path) if path else None
