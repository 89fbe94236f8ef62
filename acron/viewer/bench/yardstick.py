"""The yardstick: the time of one fixed frame, as a unit that carries between machines.

The frame is 640x360, and makes 64 trilinear fetches a pixel from a 64³ RGBA8 texture.
"""

import statistics
import time

from direct.showbase.ShowBase import ShowBase
from panda3d.core import Camera, CardMaker, NodePath, OrthographicLens, SamplerState, Texture

from acron.core.random import uniforms
from acron.viewer.ui.overlay import overlay_shader

YARDSTICK_SIZE = (640, 360)
_SIDE_TEXELS = 64
_FETCHES = 64
_WARM_UP_FRAMES = 3
_TIMED_FRAMES = 25


def yardstick_ms(base: ShowBase) -> float:
    """Return the fixed frame's median time. It needs `gl-finish`, and no open `DemoScene`."""
    engine = base.graphics_engine
    buffer = base.win.make_texture_buffer("yardstick", *YARDSTICK_SIZE)
    buffer.make_display_region().camera = _scene()
    base.win.active = False
    times_ms = []
    try:
        for _ in range(_WARM_UP_FRAMES + _TIMED_FRAMES):
            start_s = time.perf_counter()
            engine.render_frame()
            times_ms.append(1000 * (time.perf_counter() - start_s))
    finally:
        base.win.active = True
        engine.remove_window(buffer)
    return statistics.median(times_ms[_WARM_UP_FRAMES:])


def _scene() -> NodePath:
    """Return a camera that sees only a full-screen quad with the workload's shader."""
    volume = Texture("yardstick")
    side = _SIDE_TEXELS
    volume.setup_3d_texture(side, side, side, Texture.T_unsigned_byte, Texture.F_rgba8)
    volume.set_ram_image((256 * uniforms(0, "yardstick", 4 * side**3)).astype("uint8"))
    volume.minfilter = volume.magfilter = SamplerState.FT_linear

    square = CardMaker("yardstick")
    square.set_frame_fullscreen_quad()
    card = NodePath(square.generate())
    card.set_shader(overlay_shader("yardstick"))
    card.set_shader_inputs(volume=volume, fetches=_FETCHES)
    card.set_depth_test(False)
    card.set_depth_write(False)

    lens = OrthographicLens()
    lens.set_film_size(2, 2)
    lens.set_near_far(-1, 1)
    return card.attach_new_node(Camera("yardstick", lens))
