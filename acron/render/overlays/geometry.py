"""What is drawn over the composed picture, and only while it has something to show."""

import math

import numpy as np
from numpy.typing import NDArray
from panda3d.core import ColorBlendAttrib, NodePath

from acron.core.random import uniforms
from acron.render.gpu.targets import cone, screen_triangle, triangles
from acron.render.quality import Quality

DEBUG_VIEWS = ("steps", "light depth", "weather map", "atlas")
DROP_BOXES_M = (5.0, 15.0, 45.0)
"""Each divides the last, so that one wrapped offset serves them all."""

_STARS = 3000
_OVER = ColorBlendAttrib.make(
    ColorBlendAttrib.M_add, ColorBlendAttrib.O_one, ColorBlendAttrib.O_one_minus_incoming_alpha
)
_UPRIGHT = [(-1, 0), (1, 0), (-1, 1), (1, 1)]


def _strips(vertices: NDArray[np.float64]) -> NodePath:
    """From [strip, corner, 8]."""
    indices = 4 * np.arange(len(vertices))[:, None] + np.array([0, 1, 2, 2, 1, 3])
    return triangles("strips", vertices, indices)


def _squares(rows: NDArray[np.float64], corners: list[tuple[int, int]]) -> NodePath:
    vertices = np.repeat(rows[:, None], 4, axis=1)
    vertices[..., 4:6] = corners
    return _strips(vertices)


def _drops(count: int) -> NodePath:
    rows = uniforms(0, "drops", count, 8)
    rows[:, 6] = np.take(DROP_BOXES_M, (rows[:, 6] > 0.1).astype(int) + (rows[:, 6] > 0.5))
    return _squares(rows, _UPRIGHT)


def _stars() -> NodePath:
    """Strewn at random, with the real sky's count by magnitude."""
    rows = uniforms(0, "stars", _STARS, 8)
    sine, turn = 2.0 * rows[:, 0] - 1.0, math.tau * rows[:, 1]
    level = np.sqrt(1.0 - sine**2)
    rows[:, :4] = np.stack([level * np.cos(turn), level * np.sin(turn), sine, 2 + 0 * sine], -1)
    rows[:, 6] = (4.0 / (np.arange(_STARS) + 2.0)) ** 0.7  # Three times as many a magnitude down.
    rows[:, 7] = 0.5 * (rows[:, 7] - 0.5)
    return _squares(rows, [(-1, -1), (1, -1), (-1, 1), (1, 1)])


def _sun_and_moon() -> NodePath:
    rows = np.zeros((2, 8))
    rows[:, 3], rows[:, 6] = (0, 1), 1.0
    return _squares(rows, [(-1, -1), (1, -1), (-1, 1), (1, 1)])


def _bolt(segments: NDArray[np.float64]) -> NodePath:
    """From rows of start, end and brightness. A vertex at the end has its brightness negated."""
    start, end, brightness = segments[:, :3], segments[:, 3:6], segments[:, 6:]
    ones = np.ones_like(brightness)
    corners = [np.hstack([start, brightness, side * ones, end]) for side in (-1, 1)]
    corners += [np.hstack([end, -brightness, side * ones, start]) for side in (1, -1)]
    return _strips(np.stack(corners, axis=1))


class Overlays:
    def __init__(self, parent: NodePath, quality: Quality) -> None:
        self._nodes: dict[str, NodePath] = {}
        self.shaded: list[tuple[NodePath, str, str]] = []
        """Each with its vertex and fragment shader."""
        for name, geometry, vertex, fragment in (
            ("stars", _stars(), "overlay/celestial", "overlay/celestial"),
            ("discs", _sun_and_moon(), "overlay/celestial", "overlay/celestial"),
            ("rainbow", cone(), "overlay/rainbow", "overlay/rainbow"),
            ("flash", screen_triangle(), "common/screen", "overlay/flash"),
            ("bolt", _bolt(np.ones((1, 7))), "overlay/bolt", "overlay/bolt"),
            (
                "splashes",
                _squares(uniforms(0, "splashes", quality.drops // 8, 8), _UPRIGHT),
                "overlay/splashes",
                "overlay/splashes",
            ),
            ("rain", _drops(quality.drops), "overlay/rain", "overlay/rain"),
            ("debug", screen_triangle(), "common/screen", "overlay/debug"),
        ):
            node = self._nodes[name] = parent.attach_new_node(name)
            node.set_attrib(_OVER)
            geometry.reparent_to(node)
            self.shaded.append((node, vertex, fragment))
        self._shown = set(self._nodes)
        self._unprimed = ["bolt", "flash", "splashes", "rain"]

    def show_only(self, names: set[str], prime: bool) -> None:
        """With `prime`, also draws one idle overlay, so that its first use finds it compiled."""
        if prime and self._unprimed:
            names = names | {self._unprimed.pop()}
        for name in names - self._shown:
            self._nodes[name].show()
        for name in self._shown - names:
            self._nodes[name].hide()
        self._shown = names

    def set_bolt(self, segments: NDArray[np.float64]) -> None:
        self._nodes["bolt"].get_children().detach()
        _bolt(segments).reparent_to(self._nodes["bolt"])
