"""Widgets: a label, a button, a slider and a text field, on DirectGui's input handling.

A widget holds no value. It asks for one each time that it is drawn. DirectGui's events only queue
callbacks for `handle_input`, so that none runs in the middle of them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, cast

from direct.gui import DirectGuiGlobals
from direct.gui.DirectEntry import DirectEntry
from direct.gui.DirectFrame import DirectFrame
from panda3d.core import NodePath, PGEntry, PGItem

from acron.viewer.ui.overlay import ACCENT, BRIGHT, DIM, add_card, overlay_shader, stretch
from acron.viewer.ui.text import add_text, font, write

_IDLE, _HOVERED = (1.0, 1.0, 1.0, 0.13), (1.0, 1.0, 1.0, 0.26)
_CHOSEN, _FIELD = (0.2, 0.46, 0.8, 1.0), (0.0, 0.0, 0.0, 0.45)
_VALUE_EM = 5.6
_MOST_LETTERS = 400


class PixelBox(NamedTuple):
    """A rectangle in pixels, from the top left of the parent."""

    left: int
    top: int
    width: int
    height: int


def add_region(parent: NodePath, box: PixelBox) -> DirectFrame:
    """Add an invisible rectangle that takes mouse clicks from the rest of the viewer."""
    region = DirectFrame(
        parent,
        state=DirectGuiGlobals.NORMAL,
        relief=None,
        pos=(box.left, 0, -box.top),
        frameSize=(0, box.width, -box.height, 0),
    )
    region.bind(DirectGuiGlobals.B1RELEASE, lambda _: _end_typing())
    return region


def _end_typing() -> None:
    if focused := PGItem.get_focus_item():
        focused.set_focus(False)


class Widget:
    """The base of all widgets. Its `region` has its origin at the widget's top left."""

    share: float = 1.0  # of its row's width

    def build(self, parent: NodePath, box: PixelBox, em: int) -> None:
        self.box, self._em, self._hovered = box, em, False
        self._queued: list[Callable[[], object]] = []
        self._text_top = (box.height - 1.3 * em) / 2
        self.region = add_region(parent, box)
        self.region.bind(DirectGuiGlobals.WITHIN, self._hover, [True])
        self.region.bind(DirectGuiGlobals.WITHOUT, self._hover, [False])

    def handle_input(self, pointer_x_px: float) -> None:
        """Run the queued callbacks. `pointer_x_px` is from the widget's left."""
        queued, self._queued = self._queued, []
        for callback in queued:
            callback()

    def draw(self) -> None:
        pass

    def destroy(self) -> None:
        self.region.destroy()

    def _hover(self, hovered: bool, _: object) -> None:
        self._hovered = hovered


@dataclass(eq=False)
class Label(Widget):
    text: Callable[[], str]
    share: float = 1.0
    align: float = 0.0

    def build(self, parent: NodePath, box: PixelBox, em: int) -> None:
        super().build(parent, box, em)
        self._text = add_text(self.region, BRIGHT if self.align else DIM)

    def draw(self) -> None:
        x_px = self.align * self.box.width
        write(self._text, self.text(), self._em, x_px, self._text_top, self.align)


@dataclass(eq=False)
class Button(Widget):
    text: str
    press: Callable[[], object]
    is_chosen: Callable[[], bool] = bool
    share: float = 1.0

    def build(self, parent: NodePath, box: PixelBox, em: int) -> None:
        super().build(parent, box, em)
        self._card = add_card(self.region, _IDLE)
        stretch(self._card, box.width, box.height, em / 3)
        write(add_text(self.region, BRIGHT), self.text, em, box.width / 2, self._text_top, 0.5)
        self.region.bind(DirectGuiGlobals.B1PRESS, lambda _: self._queued.append(self.press))

    def draw(self) -> None:
        tint = _CHOSEN if self.is_chosen() else _HOVERED if self._hovered else _IDLE
        self._card.set_shader_input("tint", tint)


@dataclass(eq=False)
class Slider(Widget):
    """A slider over `steps` positions. A press jumps to the pointer; the wheel moves by one."""

    steps: int
    step: Callable[[], int]
    format_value: Callable[[int], str]
    choose: Callable[[int], object]
    preview: Callable[[int], object] | None = None  # while dragged; it chooses when let go

    def build(self, parent: NodePath, box: PixelBox, em: int) -> None:
        super().build(parent, box, em)
        self._dragging = self._released = False
        self._held_step = -1
        self._knob_px, self._rail_px = 2 * round(0.45 * em), 2 * max(round(em / 7), 1)
        self._travel_px = box.width - round(_VALUE_EM * em) - self._knob_px
        rail, self._fill = add_card(self.region, _HOVERED), add_card(self.region, ACCENT)
        for part in (rail, self._fill):
            part.set_z((self._rail_px - box.height) // 2)
        stretch(rail, self._travel_px + self._knob_px, self._rail_px, self._rail_px / 2)
        self._knob, self._text = add_card(self.region, DIM), add_text(self.region, BRIGHT)
        stretch(self._knob, self._knob_px, self._knob_px, self._knob_px / 2)
        self.region["frameSize"] = (0, self._travel_px + self._knob_px + em / 2, -box.height, 0)
        self.region.bind(DirectGuiGlobals.B1PRESS, self._start_drag)
        self.region.bind(DirectGuiGlobals.B1RELEASE, self._end_drag)
        for way, steps in (("up", 1), ("down", -1)):
            self.region.bind(f"press-wheel_{way}-", self._nudge, [steps])

    def x_px(self, step: int) -> float:
        """Return where the middle of the knob is at a step."""
        return self._knob_px / 2 + self._travel_px * step / (self.steps - 1)

    def handle_input(self, pointer_x_px: float) -> None:
        if self._dragging:
            self._drag(pointer_x_px)
        super().handle_input(pointer_x_px)

    def draw(self) -> None:
        step = self._held_step if self._dragging else self.step()
        x_px = round(self.x_px(step))
        stretch(self._fill, x_px, self._rail_px, self._rail_px / 2)
        self._knob.set_pos(x_px - self._knob_px // 2, 0, (self._knob_px - self.box.height) // 2)
        self._knob.set_shader_input("tint", BRIGHT if self._hovered or self._dragging else DIM)
        write(
            self._text, self.format_value(step), self._em, self.box.width, self._text_top, align=1
        )

    def _drag(self, pointer_x_px: float) -> None:
        share = (pointer_x_px - self._knob_px / 2) / self._travel_px
        step = self._clamp_step(round(share * (self.steps - 1)))
        if self._released:
            self._queued.append(partial(self.choose, step))
        elif self.preview and step != self._held_step:
            self._queued.append(partial(self.preview, step))
        self._held_step, self._dragging = step, not self._released

    def _clamp_step(self, step: int) -> int:
        return min(max(step, 0), self.steps - 1)

    def _start_drag(self, _: object) -> None:
        self._dragging, self._released, self._held_step = True, False, -1

    def _end_drag(self, _: object) -> None:
        self._released = True
        _end_typing()

    def _nudge(self, steps: int, _: object) -> None:
        self._queued.append(partial(self.choose, self._clamp_step(self.step() + steps)))


@dataclass(eq=False)
class TextField(Widget):
    """A line of text, which outlives the widget's nodes. Enter calls `accept`."""

    text: str
    accept: Callable[[], object]
    share: float = 1.0
    _entry: DirectEntry | None = None
    _had_focus: bool = False

    def build(self, parent: NodePath, box: PixelBox, em: int) -> None:
        super().build(parent, box, em)
        stretch(add_card(self.region, _FIELD), box.width, box.height, em / 3)
        inset, baseline = em // 2, round(self._text_top) + em
        width_em = (box.width - 2 * inset) / em
        self._entry = entry = DirectEntry(
            self.region,
            initialText=self.text,
            entryFont=font(em),
            width=width_em,
            overflow=True,
            relief=None,
            scale=em,
            pos=(inset, 0, -baseline),
            frameSize=(-0.5, width_em + 0.5, (baseline - box.height) / em, baseline / em),
            suppressKeys=False,
            command=lambda _: self._queued.append(self.accept),
        )
        cast(PGEntry, entry.guiItem).set_max_chars(_MOST_LETTERS)
        entry.set_shader(overlay_shader("text"))
        entry.set_shader_input("tint", BRIGHT)

    @property
    def typing(self) -> bool:
        """Whether it has the focus, or had it this frame: key events arrive after it is lost."""
        return self._had_focus or bool(self._entry and self._entry.guiItem.get_focus())

    def handle_input(self, pointer_x_px: float) -> None:
        assert self._entry
        self.text = self._entry.get(plain=True)
        self._had_focus = self._entry.guiItem.get_focus()
        super().handle_input(pointer_x_px)

    def leave(self) -> None:
        self._had_focus = False
        if self._entry:
            self._entry.guiItem.set_focus(False)

    def destroy(self) -> None:
        self.leave()
        self._entry = None
        super().destroy()
