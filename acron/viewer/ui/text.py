"""Pixel-aligned text for the overlay, and its font."""

from functools import cache, lru_cache

from panda3d.core import DynamicTextFont, Filename, NodePath, SamplerState, TextNode
from PIL import ImageFont

from acron.core.text import printable
from acron.viewer.display import memory_file
from acron.viewer.ui.overlay import Colour, add_part

LINE_EM = 1.4


def em_px(window_height_px: int) -> int:
    """Return the font size: 15 px at 540, in proportion below that, and half as steep above."""
    return round(max(min(window_height_px / 36, 7.5 + window_height_px / 72), 11))


def add_text(parent: NodePath, tint: Colour) -> "NodePath[TextNode]":
    return add_part(parent, TextNode("text"), "text", tint)


def write(
    part: "NodePath[TextNode]", text: str, em: int, x_px: float, top_px: float, align: float = 0.0
) -> int:
    """Set and place text, and return its width. `align` is the share of it left of `x_px`."""
    node, text = part.node(), printable(text)
    if (node.font, node.text) != (font(em), text):  # setting either rebuilds the glyphs
        node.font, node.text = font(em), text
    # Panda3D leaves the width of an empty text uninitialised.
    width_px = round(node.get_width() * em) if text.strip() else 0
    part.set_scale(em)
    part.set_pos(round(x_px - align * width_px), 0, -round(top_px) - em)
    return width_px


@lru_cache(maxsize=8)  # each size that a window passes through has its own pages of glyphs
def font(em: int) -> DynamicTextFont:
    sized = DynamicTextFont(_font_file())
    # Twice the size, halved by the texture filter. Panda3D's own halving shifts glyphs up or down.
    sized.pixels_per_unit, sized.scale_factor = 2 * em, 1
    sized.line_height = round(LINE_EM * em) / em
    sized.minfilter = sized.magfilter = SamplerState.FT_linear
    return sized


@cache
def _font_file() -> Filename:
    """Return Pillow's Aileron font. Panda3D's own has digits of uneven height."""
    aileron = ImageFont.load_default(size=10)
    assert isinstance(aileron, ImageFont.FreeTypeFont)
    return memory_file("aileron.ttf", aileron.font_bytes)
