"""Read-back of the last frame: its pixels, its float buffers and its passes' times."""

import statistics
import timeit
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from panda3d import core as p3d

from acron.core.errors import InputError
from acron.render.gpu.targets import RenderTarget
from acron.render.gpu.textures import as_array
from acron.render.view_renderer import ViewRenderer

_TRIES = 3  # A resize costs a frame.


def picture(output: p3d.GraphicsOutput | None) -> NDArray[np.uint8]:
    if output is None or not output.is_valid():
        raise InputError("No screenshot: the window has been closed")
    if isinstance(output, p3d.GraphicsWindow) and not output.count_textures():
        # Mesa can crash on reading a window that is being resized, unless it is mid-frame.
        shot = p3d.Texture()
        output.add_render_texture(shot, p3d.GraphicsOutput.RTM_copy_ram)
        for _ in range(_TRIES):
            if not shot.has_ram_image():
                output.engine.render_frame()
        output.clear_render_textures()
    else:
        shot = output.get_screenshot()
    if not (shot and shot.has_ram_image()):
        raise InputError("No screenshot: the window is not being drawn")
    pixels = as_array(shot.get_ram_image_as("RGB"), np.uint8)
    return np.array(pixels.reshape(shot.y_size, shot.x_size, 3)[::-1])


def buffers(renderer: ViewRenderer, render: Callable[[], None]) -> dict[str, NDArray[np.float32]]:
    pipeline = renderer.pipeline
    with pipeline.only([pipeline.measure]):
        render()
    distance_m, opacity, is_sky, _ = np.moveaxis(pipeline.measure.read(), -1, 0)
    return {
        "radiance": pipeline.composite.read()[..., :3] / np.float32(renderer.exposure),
        "depth_m": np.where(is_sky, np.float32(np.inf), distance_m),
        "cloud_opacity": opacity.copy(),
    }


def pass_times_ms(
    renderer: ViewRenderer, render: Callable[[], None], frames: int, prepare: Callable[[], None]
) -> dict[str, float]:
    def median_ms(*targets: RenderTarget) -> float:
        with renderer.pipeline.only(targets):
            return 1000.0 * statistics.median(timeit.repeat(render, number=1, repeat=frames))

    present_ms = median_ms()
    drawn = [target for target in renderer.pipeline.targets if target.buffer.active]
    times_ms = {target.name: max(median_ms(target) - present_ms, 0.0) for target in drawn}
    python_ms = 1000.0 * statistics.median(timeit.repeat(prepare, number=1, repeat=frames))
    return times_ms | {"present": present_ms, "python": python_ms}
