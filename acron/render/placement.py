"""Where a scene lies in the weather: its scale, the height of its ground and its bearing."""

import math
import statistics

import numpy as np
from numpy.typing import ArrayLike, NDArray
from panda3d import core as p3d

from acron.core.checks import LIMIT, checked_number, finite_array
from acron.core.conditions import Vector
from acron.core.errors import InputError
from acron.regional.keys import MAX_REACH_M
from acron.render.view import host_axes
from acron.world import World

_NAME = "acron origin"
_MOST_NODES = 200  # that vote on the scene's height


def _point(point: ArrayLike) -> NDArray[np.float64]:
    array = finite_array(point, "a point")
    if array.shape != (3,):
        raise InputError(f"a point should be three numbers, not {point!r}")
    return array


class Placement:
    """Keeps `origin`, a node of the scene, at the sea's level under the site and facing north."""

    def __init__(
        self,
        scene: p3d.NodePath,
        metres_per_unit: float,
        ground_level: float | None,
        bearing_deg: float | None,
    ) -> None:
        checked_number("metres_per_unit", metres_per_unit, 1 / LIMIT)
        if ground_level is not None:
            checked_number("ground_level", ground_level, -MAX_REACH_M, MAX_REACH_M)
        if scene.find(_NAME):
            raise InputError("this scene has weather already; add_camera gives it another view")
        self._scene, self.metres_per_unit = scene, metres_per_unit
        self._given_level = ground_level
        self._axes = host_axes()
        self._settled = False
        self._guessed = False
        """Whether the scene was found to stand at 0, under the scenario's ground."""
        self.origin = p3d.NodePath(p3d.ModelNode(_NAME))
        self.origin.node().set_preserve_transform(p3d.ModelNode.PT_no_touch)  # by flattening
        self._turn(checked_number("bearing_deg", bearing_deg or 0.0, -360.0, 360.0))
        self.origin.reparent_to(scene)

    def fit(self, world: World, camera: p3d.NodePath) -> None:
        """Put the site's ground at the level given, or else at 0 in a scene that is built there."""
        if not self.origin.has_parent():  # The game has emptied its scene.
            self.origin.reparent_to(self._scene)
        elevation = world.terrain.site_elevation_m / self.metres_per_unit
        level = self._given_level
        if level is None:
            # A host that gives its own land has given its heights.
            if not self._settled and world.terrain.chart is None:
                self._guess(elevation, camera)
            level = 0.0 if self._guessed else elevation
        place = p3d.Point3(p3d.Vec3.up() * (level - elevation))
        if place != self.origin.get_pos():
            self.origin.set_pos(place)

    def reconsider(self) -> None:
        """The world or the scene is new, so an earlier guess may not hold."""
        self._settled = self._guessed = False

    def face(self, camera: p3d.NodePath, bearing_deg: float) -> None:
        """Turn the weather so that a camera looks along a bearing, if the ground was guessed.

        A scene that stands at the scenario's own height was built for it, and keeps its north.
        """
        ahead = self._scene.get_relative_vector(camera, p3d.Vec3.forward())
        right, forward, _ = np.array(ahead) @ self._axes
        self._turn(bearing_deg - math.degrees(math.atan2(right, forward)) if self._guessed else 0.0)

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
        turn = p3d.Quat()
        north = -math.sin(math.radians(bearing_deg)), math.cos(math.radians(bearing_deg)), 0.0
        p3d.look_at(turn, p3d.Vec3(*(self._axes @ north)), p3d.Vec3.up())
        self.origin.set_quat(turn)

    def _guess(self, elevation: float, camera: p3d.NodePath) -> None:
        """The scene's geometry says so, or until there is any, a camera under the ground."""
        up = p3d.Vec3.up()
        self._guessed = camera.get_pos(self._scene).dot(up) < elevation
        nodes = self._scene.find_all_matches("**/+GeomNode")
        spread = range(0, len(nodes), 1 + len(nodes) // _MOST_NODES)
        boxes = filter(None, (nodes[index].get_tight_bounds(self._scene) for index in spread))
        if heights := [0.5 * (low + high).dot(up) for low, high in boxes]:
            self._guessed, self._settled = statistics.median(heights) < 0.5 * elevation, True
