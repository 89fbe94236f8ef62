"""Keyboard and mouse input: which actions are held, and how far the view is turned."""

import unicodedata
from collections.abc import Callable
from typing import cast

from direct.showbase.DirectObject import DirectObject
from direct.showbase.ShowBase import ShowBase
from panda3d.core import ButtonThrower, GraphicsWindow, ModifierButtons

from acron.viewer.input.keys import KeyBindings, fit_to_layout

_DRAG_DEG_PER_WINDOW_HEIGHT = 110.0
_ARROW_DEG_PER_S = 60.0
_CLOSE = "acron-close"


class Controls(DirectObject):
    """The input state. The mouse turns the view only while dragged, so it is never captured."""

    def __init__(self, base: ShowBase, keys: KeyBindings) -> None:
        assert isinstance(base.win, GraphicsWindow)
        self._window, self._layout = base.win, base.win.get_keyboard_map()
        self.keys = fit_to_layout(keys, lambda us_key: self._layout.get_mapped_button(us_key).name)
        self._held: set[str] = set()
        self._dragged_from: tuple[float, float] | None = None
        self.on_press: Callable[[str, str], None] = lambda action, key: None
        self.on_close: Callable[[], None] = base.userExit
        # Otherwise Panda3D would prefix every key's event with "shift-" during a boost.
        for path in base.dataRoot.find_all_matches("**/+ButtonThrower"):
            cast(ButtonThrower, path.node()).set_modifier_buttons(ModifierButtons())
        self.accept("window-event", self._follow_focus)
        self._window.set_close_request_event(_CLOSE)
        # From a task: the window announces it ahead of keys that were pressed before it.
        self.accept(_CLOSE, base.task_mgr.add, [lambda _: self.on_close(), _CLOSE])
        for action, bound in self.keys.items():
            for key in bound:
                self.accept(key, self._press, [action, key])
                self.accept(f"{key}-up", self._held.discard, [key])

    def holds(self, action: str) -> bool:
        return not self._held.isdisjoint(self.keys[action])

    def axis(self, positive: str, negative: str) -> int:
        return self.holds(positive) - self.holds(negative)

    def look_deg(self, dt_s: float) -> tuple[float, float]:
        """Return how far the view is to turn in this frame, to the right and up."""
        right_deg, up_deg = self._drag_deg()
        return (
            right_deg + self.axis("look_right", "look_left") * _ARROW_DEG_PER_S * dt_s,
            up_deg + self.axis("look_up", "look_down") * _ARROW_DEG_PER_S * dt_s,
        )

    def key_label(self, us_key: str) -> str:
        """Return the label of this keyboard's key at the position of a US keyboard's `us_key`."""
        if button := self._layout.get_mapped_button(us_key):
            return button.name
        # Keys of other scripts, which the font lacks, are engraved with the US letter too.
        label = self._layout.get_mapped_button_label(us_key)
        return label if "LATIN" in unicodedata.name(label[:1] or " ", "") else us_key

    def release_keys(self) -> None:
        """Treat the keyboard's keys as released, until they are pressed again."""
        self._held.intersection_update(self.keys["drag"])

    def _press(self, action: str, key: str) -> None:
        self._held.add(key)
        self.on_press(action, key)

    def _follow_focus(self, window: GraphicsWindow) -> None:
        # When a window loses the keyboard, Panda3D releases no key that is bound by position.
        if not window.get_properties().foreground:
            self.release_keys()

    def _drag_deg(self) -> tuple[float, float]:
        if not self.holds("drag"):
            self._dragged_from = None
            return 0.0, 0.0
        pointer = self._window.get_pointer(0)
        from_x, from_y = self._dragged_from or (pointer.x, pointer.y)
        self._dragged_from = pointer.x, pointer.y
        deg_per_px = _DRAG_DEG_PER_WINDOW_HEIGHT / self._window.get_y_size()
        return (pointer.x - from_x) * deg_per_px, (from_y - pointer.y) * deg_per_px
