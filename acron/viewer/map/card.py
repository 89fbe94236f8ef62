"""The map that M shows. It is surveyed and painted on a thread, and only while it is shown."""

import math
import time
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple

from direct.showbase.ShowBase import ShowBase
from panda3d.core import SamplerState, Texture

from acron.core.conditions import Vector
from acron.viewer.background import in_background
from acron.viewer.input.flight import Flight
from acron.viewer.ui.overlay import PADDING_EM, add_card, add_layer, anchor_at, stretch, window_size
from acron.viewer.ui.text import em_px
from acron.viewer.view import Size
from acron.world import World

REACHES_M = (25_000.0, 5000.0, 150_000.0)  # in the order that the key steps through
_SIDE_EM = 17
_DART = (1.0, 0.95, 0.35, 0.96)
_LEAST_REST_S = 0.5
_REST_SHARE = 4.0  # of the time that the last map took


class _Sheet(NamedTuple):
    pixels: bytes
    size_px: Size
    centre_m: tuple[float, float]
    reach_m: float
    took_s: float


class MapCard:
    def __init__(self, base: ShowBase) -> None:
        self._base = base
        self.reach_m: float | None = None  # None while hidden
        self._making: Future[_Sheet] | None = None
        self._sheet: _Sheet | None = None
        self._due_s = 0.0
        self._texture = Texture("map")
        self._texture.minfilter = self._texture.magfilter = SamplerState.FT_nearest
        self._root = add_layer(base, "map")
        self._card = add_card(self._root, _DART, "map")
        self._card.set_texture(self._texture)
        self.hide()

    def cycle(self) -> None:
        """From hidden through each reach, and back to hidden."""
        reaches_m = (None, *REACHES_M, None)
        self.reach_m, self._due_s = reaches_m[reaches_m.index(self.reach_m) + 1], 0.0
        if self.reach_m is None:
            self._sheet = None

    def hide(self) -> None:
        self._root.hide()

    def show(self, world: World, flight: Flight) -> None:
        """Call it in each frame: the dart moves on while the next map is made."""
        assert self.reach_m
        window_px = window_size(self._base)
        em = em_px(window_px[1])
        if self._making and self._making.done():
            sheet, self._making = self._making.result(), None
            if sheet.reach_m == self.reach_m:
                self._put_up(sheet)
        if not self._making and time.monotonic() >= self._due_s:
            job = partial(_make_sheet, world, flight.position_m, self.reach_m, em)
            self._making = in_background("map", job)
        if self._sheet:
            self._place(self._sheet, flight, window_px, em)

    def _put_up(self, sheet: _Sheet) -> None:
        self._sheet = sheet
        self._due_s = time.monotonic() + max(_LEAST_REST_S, _REST_SHARE * sheet.took_s)
        self._texture.setup_2d_texture(*sheet.size_px, Texture.T_unsigned_byte, Texture.F_rgb8)
        self._texture.set_ram_image(sheet.pixels)

    def _place(self, sheet: _Sheet, flight: Flight, window_px: Size, em: int) -> None:
        east, north = (
            min(max((at_m - centre_m) / (2.0 * sheet.reach_m), -0.48), 0.48)
            for at_m, centre_m in zip(flight.position_m, sheet.centre_m, strict=False)
        )
        side_px, bearing = sheet.size_px[0], math.radians(flight.bearing_deg)
        dart = (0.5 + east) * side_px, (0.5 - north) * side_px, math.sin(bearing), math.cos(bearing)
        self._card.set_shader_input("dart", dart)
        stretch(self._card, *sheet.size_px, em / 2)
        anchor_at(self._root, (1, 1), sheet.size_px, window_px, round(PADDING_EM * em))
        self._root.show()


def _make_sheet(world: World, camera_m: Vector, reach_m: float, em: int) -> _Sheet:
    from acron.viewer.map.data import survey
    from acron.viewer.map.draw import paint

    started_s = time.thread_time()  # not the wall's: a kernel may have to be loaded
    found = survey(world, camera_m, reach_m)
    page = paint(found, _SIDE_EM * em, em)
    pixels = page.tobytes("raw", "BGR")
    return _Sheet(pixels, page.size, found.centre_m, reach_m, time.thread_time() - started_s)
