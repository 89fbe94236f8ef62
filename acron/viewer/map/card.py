"""The map's card in the HUD. Its image is made on a thread, and only while it is shown."""

import math
import time
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple

from direct.showbase.ShowBase import ShowBase
from panda3d.core import SamplerState, Texture

from acron.core.conditions import Vector
from acron.viewer.background import in_background
from acron.viewer.input.free_camera import FreeCamera
from acron.viewer.ui.overlay import PADDING_EM, add_card, add_layer, anchor_at, stretch, window_size
from acron.viewer.ui.text import em_px
from acron.viewer.view import Size
from acron.world import World

HALF_WIDTHS_M = (25_000.0, 5000.0, 150_000.0)  # in the order that the key steps through
_SIDE_EM = 17
_MARKER_COLOUR = (1.0, 0.95, 0.35, 0.96)
_LEAST_REST_S = 0.5
_REST_SHARE = 4.0  # of the time that the last map took


class _MapImage(NamedTuple):
    """A drawn map as BGR bytes, with the area that it covers and the CPU time that it took."""

    pixels: bytes
    size_px: Size
    centre_m: tuple[float, float]
    half_width_m: float
    took_s: float


class MapCard:
    def __init__(self, base: ShowBase) -> None:
        self._base = base
        self.half_width_m: float | None = None  # None while hidden
        self._pending: Future[_MapImage] | None = None
        self._image: _MapImage | None = None
        self._due_s = 0.0
        self._texture = Texture("map")
        self._texture.minfilter = self._texture.magfilter = SamplerState.FT_nearest
        self._root = add_layer(base, "map")
        self._card = add_card(self._root, _MARKER_COLOUR, "map")
        self._card.set_texture(self._texture)
        self.hide()

    def cycle(self) -> None:
        """Step from hidden through each zoom level, and back to hidden."""
        half_widths_m = (None, *HALF_WIDTHS_M, None)
        self.half_width_m, self._due_s = (
            half_widths_m[half_widths_m.index(self.half_width_m) + 1],
            0.0,
        )
        if self.half_width_m is None:
            self._image = None

    def hide(self) -> None:
        self._root.hide()

    def show(self, world: World, camera: FreeCamera) -> None:
        """Update the map. Call it each frame: the camera's marker moves while an image is made."""
        assert self.half_width_m
        window_px = window_size(self._base)
        em = em_px(window_px[1])
        if self._pending and self._pending.done():
            image, self._pending = self._pending.result(), None
            if image.half_width_m == self.half_width_m:
                self._upload(image)
        if not self._pending and time.monotonic() >= self._due_s:
            job = partial(_make_image, world, camera.position_m, self.half_width_m, em)
            self._pending = in_background("map", job)
        if self._image:
            self._place(self._image, camera, window_px, em)

    def _upload(self, image: _MapImage) -> None:
        self._image = image
        self._due_s = time.monotonic() + max(_LEAST_REST_S, _REST_SHARE * image.took_s)
        self._texture.setup_2d_texture(*image.size_px, Texture.T_unsigned_byte, Texture.F_rgb8)
        self._texture.set_ram_image(image.pixels)

    def _place(self, image: _MapImage, camera: FreeCamera, window_px: Size, em: int) -> None:
        east, north = (
            min(max((at_m - centre_m) / (2.0 * image.half_width_m), -0.48), 0.48)
            for at_m, centre_m in zip(camera.position_m, image.centre_m, strict=False)
        )
        side_px, bearing = image.size_px[0], math.radians(camera.bearing_deg)
        marker = (
            (0.5 + east) * side_px,
            (0.5 - north) * side_px,
            math.sin(bearing),
            math.cos(bearing),
        )
        self._card.set_shader_input("marker", marker)
        stretch(self._card, *image.size_px, em / 2)
        anchor_at(self._root, (1, 1), image.size_px, window_px, round(PADDING_EM * em))
        self._root.show()


def _make_image(world: World, camera_m: Vector, half_width_m: float, em: int) -> _MapImage:
    from acron.viewer.map.data import sample_map_data
    from acron.viewer.map.draw import draw_map

    started_s = time.thread_time()  # not wall time: a kernel may have to be loaded
    data = sample_map_data(world, camera_m, half_width_m)
    picture = draw_map(data, _SIDE_EM * em, em)
    pixels = picture.tobytes("raw", "BGR")
    return _MapImage(
        pixels=pixels,
        size_px=picture.size,
        centre_m=data.centre_m,
        half_width_m=half_width_m,
        took_s=time.thread_time() - started_s,
    )
