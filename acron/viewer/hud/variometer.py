"""The glider's variometer dial: a needle for the climb, a dot for its average, and airspeed."""

import math

from direct.showbase.ShowBase import ShowBase

from acron.viewer.glider import Glider
from acron.viewer.ui.overlay import (
    BRIGHT,
    CARD,
    DIM,
    PADDING_EM,
    add_card,
    add_layer,
    anchor_at,
    stretch,
    window_size,
)
from acron.viewer.ui.text import add_text, em_px, write
from acron.viewer.view import Size

_RANGE_MPS = 5
_MARK_ANGLE = math.radians(27)  # for each m/s
_RADIUS_EM = 5.2


class Variometer:
    def __init__(self, base: ShowBase) -> None:
        self._base = base
        self._window_px: Size | None = None
        self._root = add_layer(base, "variometer")
        self._dial = add_card(self._root, CARD, "dial")
        self._dial.set_shader_inputs(mark_angle=_MARK_ANGLE, marks=float(_RANGE_MPS))
        self._figures = {mps: add_text(self._root, DIM) for mps in range(-4, _RANGE_MPS, 2)}
        self._climb, self._speed = add_text(self._root, BRIGHT), add_text(self._root, BRIGHT)
        self._unit = add_text(self._root, DIM)
        self.hide()

    def hide(self) -> None:
        self._root.hide()

    def show(self, glider: Glider) -> None:
        window_px = window_size(self._base)
        em = em_px(window_px[1])
        radius = round(_RADIUS_EM * em)
        if window_px != self._window_px:
            self._window_px = window_px
            self._lay_out(window_px, em, radius)
        climbs_mps = glider.variometer_mps, glider.average_mps
        self._dial.set_shader_input(
            "readings", tuple(min(max(mps, -_RANGE_MPS), _RANGE_MPS) for mps in climbs_mps)
        )
        climb, speed = f"{glider.variometer_mps:+z.1f}", f"{3.6 * glider.airspeed_mps:.0f} km/h"
        if glider.landed:
            speed = "landed"
        write(self._climb, climb, round(1.6 * em), radius + 1.7 * em, radius - 1.75 * em, align=1)
        write(self._speed, speed, em, radius + 3.9 * em, radius + 0.4 * em, align=1)
        self._root.show()

    def _lay_out(self, window_px: Size, em: int, radius: int) -> None:
        stretch(self._dial, 2 * radius, 2 * radius, radius)
        for mps, figure in self._figures.items():
            angle = mps * _MARK_ANGLE
            x_px, y_px = (radius * (1 - 0.64 * way(angle)) for way in (math.cos, math.sin))
            write(figure, str(abs(mps)), em, x_px, y_px - 0.65 * em, align=0.5)
        write(self._unit, "m/s", em, radius + 3.9 * em, radius - 1.15 * em, align=1)
        anchor_at(self._root, (1, 0), (2 * radius, 2 * radius), window_px, round(PADDING_EM * em))
