"""The overlays' geometry. Each is drawn over the composite, only while it has something to show."""

import math

import numpy as np
from numpy.typing import NDArray
from panda3d.core import ColorBlendAttrib, NodePath

from acron.core.random import uniforms
from acron.render.gpu.targets import cone, screen_triangle, triangles
from acron.render.quality import Quality

DEBUG_VIEWS = ("steps", "light depth", "weather map", "atlas")
DROP_BOXES_M = (5.0, 15.0, 45.0)
"""The drops' wrapping boxes. Each side divides the last, so one offset serves them all."""

_STARS = 3000
_PREMULTIPLIED_BLEND = ColorBlendAttrib.make(
    ColorBlendAttrib.M_add, ColorBlendAttrib.O_one, ColorBlendAttrib.O_one_minus_incoming_alpha
)
_UPRIGHT_CORNERS = [(-1, 0), (1, 0), (-1, 1), (1, 1)]


def _strips(vertices: NDArray[np.float64]) -> NodePath:
    """Return quads, given their vertices as [quad, corner, 8]."""
    indices = 4 * np.arange(len(vertices))[:, None] + np.array([0, 1, 2, 2, 1, 3])
    return triangles("strips", vertices, indices)


def _billboards(rows: NDArray[np.float64], corners: list[tuple[int, int]]) -> NodePath:
    vertices = np.repeat(rows[:, None], 4, axis=1)
    vertices[..., 4:6] = corners
    return _strips(vertices)


def _drops(count: int) -> NodePath:
    rows = uniforms(0, "drops", count, 8)
    rows[:, 6] = np.take(DROP_BOXES_M, (rows[:, 6] > 0.1).astype(int) + (rows[:, 6] > 0.5))
    return _billboards(rows, _UPRIGHT_CORNERS)


def _stars() -> NodePath:
    """Return stars at random places, with the real sky's count by magnitude."""
    rows = uniforms(0, "stars", _STARS, 8)
    sine, turn = 2.0 * rows[:, 0] - 1.0, math.tau * rows[:, 1]
    level = np.sqrt(1.0 - sine**2)
    rows[:, :4] = np.stack([level * np.cos(turn), level * np.sin(turn), sine, 2 + 0 * sine], -1)
    rows[:, 6] = (4.0 / (np.arange(_STARS) + 2.0)) ** 0.7  # Three times as many a magnitude down.
    rows[:, 7] = 0.5 * (rows[:, 7] - 0.5)
    return _billboards(rows, [(-1, -1), (1, -1), (-1, 1), (1, 1)])


def _sun_and_moon() -> NodePath:
    rows = np.zeros((2, 8))
    rows[:, 3], rows[:, 6] = (0, 1), 1.0
    return _billboards(rows, [(-1, -1), (1, -1), (-1, 1), (1, 1)])


def _bolt(segments: NDArray[np.float64]) -> NodePath:
    """Return a bolt from rows of start, end and brightness. End vertices negate the brightness."""
    start, end, brightness = segments[:, :3], segments[:, 3:6], segments[:, 6:]
    ones = np.ones_like(brightness)
    corners = [np.hstack([start, brightness, side * ones, end]) for side in (-1, 1)]
    corners += [np.hstack([end, -brightness, side * ones, start]) for side in (1, -1)]
    return _strips(np.stack(corners, axis=1))


class Overlays:
    def __init__(self, parent: NodePath, quality: Quality) -> None:
        geometries = {
            "stars": _stars(),
            "discs": _sun_and_moon(),
            "rainbow": cone(),
            "flash": screen_triangle(),
            "bolt": _bolt(np.ones((1, 7))),
            "splashes": _billboards(
                uniforms(0, "splashes", quality.drops // 8, 8), _UPRIGHT_CORNERS
            ),
            "rain": _drops(quality.drops),
            "debug": screen_triangle(),
        }
        self.nodes = {name: parent.attach_new_node(name) for name in geometries}
        """Each overlay's node, in drawing order, by the name of its program."""
        for name, node in self.nodes.items():
            node.set_attrib(_PREMULTIPLIED_BLEND)
            geometries[name].reparent_to(node)
        self._shown = set(self.nodes)
        self._unprimed = ["bolt", "flash", "splashes", "rain"]

    def show_only(self, names: set[str], prime: bool) -> None:
        """Show only these overlays. `prime` adds an idle one, to compile it ahead of its use."""
        if prime and self._unprimed:
            names = names | {self._unprimed.pop()}
        for name in names - self._shown:
            self.nodes[name].show()
        for name in self._shown - names:
            self.nodes[name].hide()
        self._shown = names

    def set_bolt(self, segments: NDArray[np.float64]) -> None:
        self.nodes["bolt"].get_children().detach()
        _bolt(segments).reparent_to(self.nodes["bolt"])
