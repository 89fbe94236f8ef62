"""The host's roofs, which keep rain, snow and splashes off what lies beneath."""

import math

import numpy as np
from numpy.typing import NDArray
from panda3d.core import NodePath, TransformState

from acron.core.conditions import Vector
from acron.core.errors import InputError
from acron.render.gpu.uniforms import Uniforms, declared_floats
from acron.render.host.view import host_axes


def _row(box_m: NDArray[np.float64]) -> list[float]:
    """Return the level rectangle over a possibly tilted box, as `overlay/roofs.glsl` reads it."""
    half_sides_m, middle_m = box_m[:3], box_m[3]
    east_m, north_m, _ = max(half_sides_m, key=lambda side_m: math.hypot(*side_m[:2]))
    turn = math.atan2(north_m, east_m)
    cos, sin = math.cos(turn), math.sin(turn)
    frame = np.array([(cos, sin, 0.0), (-sin, cos, 0.0), (0.0, 0.0, 1.0)])
    along_m, across_m, up_m = np.abs(half_sides_m @ frame.T).sum(axis=0)
    return [*middle_m[:2], middle_m[2] + up_m, along_m, cos, sin, across_m, 0.0]


class Roofs:
    def __init__(self, scene: NodePath, origin: NodePath, metres_per_unit: float) -> None:
        """Start with no roofs. `origin` is the weather's own, and may yet be moved in the scene."""
        self._scene, self._origin, self._metres_per_unit = scene, origin, metres_per_unit
        self._boxes: dict[NodePath, NDArray[np.float64]] = {}
        """The boxes in the scene's frame. Rows: half of each side, then the middle."""
        self._in_scene: set[NodePath] = set()
        """The roofs last seen in the scene. A roof that never was, as in an instance, stays."""
        self._table = np.zeros((0, 8))
        self._tabled_at: TransformState | None = None

    def add(self, node: NodePath) -> None:
        """Shelter all that lies below the top of a node's bounding box, where it stands now."""
        if not (isinstance(node, NodePath) and node):
            raise InputError(f"a roof should be a NodePath that is not empty, not {node!r}")
        bounds = node.get_tight_bounds(node)
        if bounds is None:
            raise InputError(f"the roof {node.name!r} has no geometry")
        low, high = (np.array(corner, np.float64) for corner in bounds)
        box = np.diag([*(high - low) / 2, 1.0])
        box[3, :3] = (low + high) / 2
        # A copy, since `remove_node` empties the host's path and so changes its hash.
        node = NodePath(node)
        self._boxes[node] = box @ np.array(node.get_mat(self._scene), np.float64)
        if node.is_same_graph(self._scene):
            self._in_scene.add(node)
        self._tabled_at = None

    def remove(self, node: NodePath) -> None:
        self._boxes.pop(node, None)
        self._in_scene.discard(node)
        self._tabled_at = None

    def forget_removed(self) -> None:
        in_scene = {node for node in self._boxes if node.is_same_graph(self._scene)}
        for node in self._in_scene - in_scene:
            self.remove(node)
        self._in_scene = in_scene

    def set_nearest(self, uniforms: Uniforms, camera_m: Vector) -> None:
        if self._tabled_at is None or self._tabled_at != self._origin.get_transform():
            self._tabled_at = self._origin.get_transform()
            from_scene = np.array(self._scene.get_mat(self._origin), np.float64)
            to_m = from_scene[:, :3] @ host_axes() * self._metres_per_unit
            self._table = np.reshape([_row(box @ to_m) for box in self._boxes.values()], (-1, 8))
        rows = self._table - (*camera_m, 0, 0, 0, 0, 0)
        gaps_m = np.hypot(rows[:, 0], rows[:, 1]) - np.hypot(rows[:, 3], rows[:, 6])
        nearest = np.zeros((declared_floats("u_roof_place") // 4, 8))
        nearest[: len(rows)] = rows[np.argsort(gaps_m)[: len(nearest)]]
        uniforms.set(u_roof_place=nearest[:, :4].ravel(), u_roof_shape=nearest[:, 4:].ravel())
