"""A dark card with a title and two columns of text, drawn over the picture."""

from direct.showbase.ShowBase import ShowBase

from acron.render.gpu.programs import check_programs
from acron.viewer.ui.overlay import (
    ACCENT,
    BRIGHT,
    CARD,
    DIM,
    PADDING_EM,
    add_card,
    add_layer,
    anchor_at,
    overlay_shader,
    stretch,
    window_size,
)
from acron.viewer.ui.text import LINE_EM, add_text, em_px, write
from acron.viewer.view import Rows, Size

_TITLE_EM = 1.3


class Panel:
    """A text card anchored in the window. It is laid out only when something changes.

    `anchor` runs from (0, 0) at the top left of the window to (1, 1) at the bottom right.
    `least_width_em` keeps the width steady as numbers change.
    """

    def __init__(
        self,
        base: ShowBase,
        anchor: tuple[float, float],
        least_width_em: float = 0.0,
        in_front: bool = False,
    ) -> None:
        self._base = base
        self._anchor = anchor
        self._least_width_em = least_width_em
        self._shown: object = None
        self._root = add_layer(base, "panel")
        if in_front:
            self._root.set_bin("gui-popup", 0)
        self._card, self._bar = add_card(self._root, CARD), add_card(self._root, ACCENT)
        self._title = add_text(self._root, BRIGHT)
        self._labels, self._values = add_text(self._root, DIM), add_text(self._root, BRIGHT)
        self.hide()

    def show(self, title: str, rows: Rows, progress: float | None = None) -> None:
        """Show a title, rows of (label, value), and a bar filled to `progress` (0 to 1)."""
        content = (title, rows, progress, window_size(self._base))
        if content != self._shown:
            self._shown = content
            self._lay_out(*content)
        self._root.show()

    def rows_that_fit(self) -> int:
        """Return how many rows the window has room for, under a title."""
        height_px = self._base.win.get_y_size()
        em = em_px(height_px)
        spare_px = height_px - (3 * PADDING_EM + LINE_EM * _TITLE_EM) * em
        return int(spare_px / round(LINE_EM * em))

    def hide(self) -> None:
        self._root.hide()

    def check(self) -> None:
        """Raise if the panel's shaders did not compile. Call it after a frame that showed it."""
        check_programs(
            (f"the HUD's {name}.frag", overlay_shader(name)) for name in ("card", "text")
        )

    def destroy(self) -> None:
        self._root.remove_node()

    def _lay_out(self, title: str, rows: Rows, progress: float | None, window_px: Size) -> None:
        # Whole-pixel positions, and a font rasterised for its size, keep the text crisp.
        em = em_px(window_px[1])
        padding, line = round(PADDING_EM * em), round(LINE_EM * em)
        title_em = round(_TITLE_EM * em)

        top = padding // 2
        title_width = write(self._title, title, title_em, padding, top)
        if title:
            top += round(LINE_EM * title_em)
        labels, values = ("\n".join(row[column] for row in rows) for column in (0, 1))
        labels_width = write(self._labels, labels, em, padding, top)
        indent = labels_width + em if labels_width else 0
        values_width = write(self._values, values, em, padding + indent, top)
        top += line * len(rows)
        width = max(title_width, indent + values_width, round(self._least_width_em * em))

        self._bar.hide()
        if progress is not None:
            thickness = em // 3
            top += padding
            stretch(self._bar, max(progress * width, thickness), thickness, thickness / 2)
            self._bar.set_pos(padding, 0, -top)
            self._bar.show()
            top += padding

        size_px = width + 2 * padding, top + padding // 2
        stretch(self._card, *size_px, em / 2)
        anchor_at(self._root, self._anchor, size_px, window_px, padding)
