"""Rows of widgets on a card, at the top left of the window."""

from collections.abc import Callable, Sequence
from itertools import accumulate

from direct.showbase.ShowBase import ShowBase
from panda3d.core import GraphicsWindow

from acron.core.errors import InputError
from acron.viewer.ui.overlay import CARD, PADDING_EM, add_card, add_layer, stretch
from acron.viewer.ui.widgets import PixelBox, Widget, add_region

FormRow = Sequence[Widget]  # an empty one is a gap

_WIDTH_EM, _ROW_EM, _GAP_EM = 24, 1.6, 0.25


class Form:
    """A card of widgets. `on_error` gets the message of any `InputError` that a callback raises."""

    def __init__(
        self, base: ShowBase, rows: Sequence[FormRow], em: int, on_error: Callable[[str], None]
    ) -> None:
        self._window, self._on_error = base.win, on_error
        self.rows = rows
        self._root = add_layer(base, "form")
        margin, gap, height = (round(ems * em) for ems in (PADDING_EM, _GAP_EM, _ROW_EM))
        width, inner = _WIDTH_EM * em, 2 * margin
        tops = list(accumulate((gap + (height if row else gap) for row in rows), initial=inner))
        self._backing = add_region(
            self._root,
            PixelBox(left=margin, top=margin, width=width + inner, height=tops[-1] - gap),
        )
        stretch(add_card(self._backing, CARD), width + inner, tops[-1] - gap, em / 2)
        for row, top in zip(rows, tops, strict=False):
            shares = list(accumulate((widget.share for widget in row), initial=0.0))
            for widget, start, end in zip(row, shares, shares[1:], strict=False):
                left, right = (round((width + gap) * at / shares[-1]) for at in (start, end))
                box = PixelBox(left=inner + left, top=top, width=right - left - gap, height=height)
                widget.build(self._root, box, em)

    def draw(self) -> None:
        """Handle the input since the last frame, and draw the widgets' values."""
        window = self._window
        pointer_x_px = window.get_pointer(0).x if isinstance(window, GraphicsWindow) else 0.0
        for widget in self._widgets():
            try:
                widget.handle_input(pointer_x_px - widget.box.left)
            except InputError as error:
                self._on_error(str(error))
            widget.draw()

    def destroy(self) -> None:
        for widget in self._widgets():
            widget.destroy()
        self._backing.destroy()
        self._root.remove_node()

    def _widgets(self) -> list[Widget]:
        return [widget for row in self.rows for widget in row]
