"""The 2D overlay's colours, layers and rounded cards, measured in window pixels."""

from functools import cache
from typing import TypeVar

from direct.showbase.ShowBase import ShowBase
from panda3d.core import CardMaker, NodePath, PandaNode, Shader, TransparencyAttrib

from acron.render.gpu.programs import load_shader
from acron.viewer.view import Size

Node = TypeVar("Node", bound=PandaNode)
Colour = tuple[float, float, float, float]

CARD = (0.04, 0.06, 0.09, 0.72)  # dark enough for the labels to be read over sunlit cloud
BRIGHT = (1.0, 1.0, 1.0, 1.0)
DIM = (0.72, 0.79, 0.87, 1.0)
ACCENT = (0.45, 0.72, 1.0, 1.0)
PADDING_EM = 0.8


@cache
def overlay_shader(fragment: str) -> Shader:
    return load_shader("viewer", "overlay", fragment)


def window_size(base: ShowBase) -> Size:
    return base.win.get_x_size(), base.win.get_y_size()


def add_layer(base: ShowBase, name: str) -> NodePath:
    """Add a root node whose children blend over the picture, in the order they were added."""
    root: NodePath = base.pixel2d.attach_new_node(name)
    root.set_transparency(TransparencyAttrib.M_alpha)
    return root


def add_part(parent: NodePath, node: Node, shader: str, tint: Colour) -> "NodePath[Node]":
    part = parent.attach_new_node(node)
    part.set_shader(overlay_shader(shader))
    part.set_shader_input("tint", tint)
    return part


def add_card(parent: NodePath, tint: Colour, shader: str = "card") -> NodePath:
    """Add a one-pixel card with its origin at the top left. `stretch` gives it its size."""
    square = CardMaker("card")
    square.set_frame(0, 1, -1, 0)
    card = add_part(parent, square.generate(), shader, tint)
    stretch(card, 1, 1, 0)
    return card


def stretch(card: NodePath, width_px: float, height_px: float, radius_px: float) -> None:
    card.set_scale(width_px, 1, height_px)
    card.set_shader_inputs(size_px=(width_px, height_px), radius_px=radius_px)


def anchor_at(
    root: NodePath, anchor: tuple[float, float], size_px: Size, window_px: Size, margin_px: int
) -> None:
    """Place a node in the window. `anchor` is (0, 0) at the top left, (1, 1) at bottom right."""
    left, above = (
        margin_px + round(share * (room - taken - 2 * margin_px))
        for share, room, taken in zip(anchor, window_px, size_px, strict=True)
    )
    root.set_pos(left, 0, -above)
