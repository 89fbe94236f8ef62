"""The toast: a short, timed message at the bottom of the window."""

import textwrap
import time

from direct.showbase.ShowBase import ShowBase

from acron.viewer.ui.overlay import window_size
from acron.viewer.ui.panel import Panel
from acron.viewer.ui.text import em_px

_LEAST_S, _S_PER_LETTER = 3.0, 0.08
_LETTER_EM = 0.6  # a little over the mean
_MOST_LINES = 4


class Toast:
    def __init__(self, base: ShowBase) -> None:
        self._base = base
        self._panel = Panel(base, anchor=(0.5, 1), in_front=True)
        self.text, self._until_s = "", 0.0

    def say(self, text: str, seconds: float | None = None) -> None:
        """Replace the message. By default it stays for long enough to be read."""
        self.text = text
        self._until_s = time.monotonic() + (seconds or max(_LEAST_S, _S_PER_LETTER * len(text)))

    def hide(self) -> None:
        self._panel.hide()

    def show(self) -> None:
        if time.monotonic() >= self._until_s:
            self.hide()
            return
        width_px, height_px = window_size(self._base)
        letters = max(int(width_px / (_LETTER_EM * em_px(height_px))), 20)
        lines = textwrap.wrap(self.text, letters, max_lines=_MOST_LINES)
        self._panel.show("", [("", line) for line in lines])
