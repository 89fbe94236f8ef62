"""The host's roofs, which keep rain, snow and splashes off what lies beneath."""

import math

import numpy as np
from numpy.typing import NDArray
from panda3d.core import NodePath, TransformState

from acron.core.errors import InputError
from acron.render.uniforms import Uniforms
from acron.render.view import host_axes

_MOST_ROOFS = 4


class Roofs:
    def __init__(self, origin: NodePath, metres_per_unit: float) -> None:
        """`origin` is the weather's own, and may yet be moved in its scene."""
        self._origin, self._metres_per_unit = origin, metres_per_unit
        self._boxes: dict[NodePath, NDArray[np.float64]] = {}
        self._table = np.zeros((0, 8))
        self._tabled_at: TransformState | None = None

    def add(self, node: NodePath) -> None:
        """The node's bounding box, where it stands now, shelters all below the box's top."""
        bounds = node.get_tight_bounds(node)
        if bounds is None:
            raise InputError(f"the roof {node.name!r} has no geometry")
        low, high = (np.array(corner, np.float64) for corner in bounds)
        box = np.diag([*(high - low) / 2, 1.0])  # rows: half of each side, then the middle
        box[3, :3] = (low + high) / 2
        self._boxes[node] = box @ np.array(node.get_mat(self._origin.get_parent()), np.float64)
        self._tabled_at = None

    def remove(self, node: NodePath) -> None:
        self._boxes.pop(node, None)
        self._tabled_at = None

    def _row(self, box: NDArray[np.float64]) -> list[float]:
        axes = host_axes()
        from_scene = np.array(self._origin.get_parent().get_mat(self._origin), np.float64)
        box_m = box @ from_scene[:, :3] @ axes * self._metres_per_unit
        first_m, second_m, up_m = axes.T @ box_m[:3]
        turn = math.atan2(first_m[1], first_m[0])
        place = *(box_m[3] + up_m), math.hypot(*first_m[:2])
        return [*place, math.cos(turn), math.sin(turn), math.hypot(*second_m[:2]), 0.0]

    def set_nearest(self, uniforms: Uniforms, camera_m: tuple[float, float, float]) -> None:
        if self._tabled_at is None or self._tabled_at != self._origin.get_transform():
            self._tabled_at = self._origin.get_transform()
            self._table = np.reshape([self._row(box) for box in self._boxes.values()], (-1, 8))
        rows = self._table - (*camera_m, 0, 0, 0, 0, 0)
        gaps_m = np.hypot(rows[:, 0], rows[:, 1]) - np.hypot(rows[:, 3], rows[:, 6])
        nearest = np.zeros((_MOST_ROOFS, 8))
        nearest[: len(rows)] = rows[np.argsort(gaps_m)[:_MOST_ROOFS]]
        uniforms.set(u_roof_place=nearest[:, :4].ravel(), u_roof_shape=nearest[:, 4:].ravel())
