"""The scene-to-world transform: a scene's scale, the height of its ground and its bearing."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from panda3d import core as p3d

from acron.core.checks import LIMIT, checked_number, finite_array
from acron.core.conditions import Vector
from acron.core.errors import InputError
from acron.render.host.view import host_axes

_NAME = "acron origin"


def _point(point: ArrayLike) -> NDArray[np.float64]:
    array = finite_array(point, "a point")
    if array.shape != (3,):
        raise InputError(f"a point should be three numbers, not {point!r}")
    return array


class SceneTransform:
    """Keeps `origin`, a node of the scene, at the sea's level under the site and facing north."""

    def __init__(
        self, scene: p3d.NodePath, metres_per_unit: float, bearing_deg: float | None
    ) -> None:
        checked_number("metres_per_unit", metres_per_unit, 1 / LIMIT)
        if scene.find(_NAME):
            raise InputError("this scene has weather already; add_camera gives it another view")
        self._scene, self.metres_per_unit = scene, metres_per_unit
        self._axes = host_axes()
        self._is_lifted = False
        self.origin = p3d.NodePath(p3d.ModelNode(_NAME))
        self.origin.node().set_preserve_transform(p3d.ModelNode.PT_no_touch)  # by flattening
        self._turn(checked_number("bearing_deg", bearing_deg or 0.0, -360.0, 360.0))
        self.origin.reparent_to(scene)

    def fit(self, elevation_m: float, plain_m: float | None, camera: p3d.NodePath) -> None:
        """Put the site's elevation at a height of the scene. With none, keep the camera over it."""
        if not self.origin.has_parent():  # The game has emptied its scene.
            self.origin.reparent_to(self._scene)
        if plain_m is None:
            camera_m = camera.get_pos(self._scene).dot(p3d.Vec3.up()) * self.metres_per_unit
            plain_m = 0.0 if camera_m < elevation_m else elevation_m
        self._is_lifted = plain_m != elevation_m
        place = p3d.Point3(p3d.Vec3.up() * ((plain_m - elevation_m) / self.metres_per_unit))
        if place != self.origin.get_pos():
            self.origin.set_pos(place)

    def face(self, camera: p3d.NodePath, bearing_deg: float) -> None:
        """Turn the weather so that a camera looks along a bearing, if the scene has been lifted.

        A scene that stands at the scenario's own height was built for it, and keeps its north.
        """
        ahead = self._scene.get_relative_vector(camera, p3d.Vec3.forward())
        right, forward, _ = np.array(ahead) @ self._axes
        turn_deg = (bearing_deg - math.degrees(math.atan2(right, forward))) % 360.0
        self._turn(turn_deg if self._is_lifted else 0.0)

    def to_world(self, point: ArrayLike) -> Vector:
        local = (_point(point) - np.array(self.origin.get_pos())) @ self._turning().T
        x_m, y_m, z_m = (local @ self._axes * self.metres_per_unit).tolist()
        return x_m, y_m, z_m

    def to_scene(self, point_m: ArrayLike) -> p3d.Point3:
        local = _point(point_m) / self.metres_per_unit @ self._axes.T
        return self.origin.get_pos() + p3d.Vec3(*(local @ self._turning()))

    def remove(self) -> None:
        self.origin.detach_node()

    def _turning(self) -> NDArray[np.float64]:
        return np.array(self.origin.get_mat(), np.float64)[:3, :3]

    def _turn(self, bearing_deg: float) -> None:
        self.bearing_deg, turn = bearing_deg, p3d.Quat()
        north = -math.sin(math.radians(bearing_deg)), math.cos(math.radians(bearing_deg)), 0.0
        p3d.look_at(turn, p3d.Vec3(*(self._axes @ north)), p3d.Vec3.up())
        self.origin.set_quat(turn)
