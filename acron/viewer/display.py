"""Panda3D's set-up: a window or a headless buffer, temporary settings, and in-memory files."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Literal

from direct.showbase.ShowBase import ShowBase
from panda3d.core import (
    Filename,
    GraphicsOutput,
    GraphicsPipe,
    GraphicsPipeSelection,
    GraphicsWindow,
    VirtualFileMountRamdisk,
    VirtualFileSystem,
    WindowProperties,
    load_prc_file_data,
    unload_prc_file,
)

from acron.core.errors import GraphicsError
from acron.core.jit.kernels import WORKERS
from acron.render.gpu.driver import check_driver, is_software
from acron.viewer.view import Size

# macOS gives GLSL 330 only to a core profile. Every system gets one, so that tests cover it.
# NVIDIA's driver gives exactly the version that is asked for.
# In a core profile the border of a font's page is opaque, and would show beside some letters.
_SETTINGS = """
window-title acron
gl-version 3 3
textures-power-2 none
text-wrap-mode clamp
notify-level-device fatal
notify-level-task fatal
notify-level-text error
notify-level-ShowBase error
"""
_QUIET = "notify-level-display fatal"  # where acron raises a clearer error
_SOFTWARE_SIZE = (960, 540) if WORKERS > 4 else (720, 405)  # a software driver draws on the CPU
_SHARE_OF_SCREEN = 0.75
_CENTRED = (-2, -2)
_DRIVER_ADVICE = (
    "acron needs a graphics driver with OpenGL 3.3. "
    "On Debian or Ubuntu, install libgl1, libegl1 and libgl1-mesa-dri."
)


class NoDisplayError(GraphicsError):
    """The error for a machine with no screen to open a window on."""


class _Base(ShowBase):
    def createBaseAudioManagers(self) -> None:  # noqa: N802
        """Open no audio device: the viewer opens one after its first frame, if it is to sound."""


@contextmanager
def prc_settings(*settings: str) -> Iterator[None]:
    """Apply lines of Panda3D's configuration within a `with` block."""
    page = load_prc_file_data("acron temporary", "\n".join(settings))
    try:
        yield
    finally:
        unload_prc_file(page)


def open_window(size: Size | None = None) -> ShowBase:
    """Return a ShowBase that draws into a window. With no size, it picks one for the driver."""
    pipe = _find_pipe("pandagl")
    if pipe is None:
        raise NoDisplayError("no display was found")
    base = _open(pipe, "onscreen", size or _SOFTWARE_SIZE)
    # Only an open window tells which driver it has.
    if size is None and not is_software(base.win.gsg.driver_renderer):
        _enlarge(base.win, pipe)
    return base


def open_headless(size: Size) -> ShowBase:
    """Return a ShowBase that draws into an offscreen buffer. On Linux it needs no display."""
    pipe = _find_pipe("p3headlessgl", "pandagl")
    if pipe is None:
        raise GraphicsError(f"OpenGL could not be started. {_DRIVER_ADVICE}")
    return _open(pipe, "offscreen", size)


def _enlarge(window: GraphicsOutput, pipe: GraphicsPipe) -> None:
    # By height alone: several screens side by side count as one wide display.
    height = max(round(_SHARE_OF_SCREEN * pipe.display_height), _SOFTWARE_SIZE[1])
    width = min(height * 16 // 9, max(pipe.display_width, _SOFTWARE_SIZE[0]))
    assert isinstance(window, GraphicsWindow)
    window.request_properties(WindowProperties(size=(width, height), origin=_CENTRED))


@prc_settings(_QUIET)
def _find_pipe(*modules: str) -> GraphicsPipe | None:
    for module in modules:
        pipe = GraphicsPipeSelection.get_global_ptr().make_module_pipe(module)
        if pipe is not None and pipe.is_valid():
            return pipe
    return None


def _open(
    pipe: GraphicsPipe, window_type: Literal["onscreen", "offscreen"], size: Size
) -> ShowBase:
    load_prc_file_data("acron viewer", _SETTINGS)
    base = _Base(windowType="none")
    base.windowType = window_type
    base.pipe = pipe
    with prc_settings(_QUIET):
        opened = base.open_default_window(pipe=pipe, size=size, requireWindow=False)
    if not opened:
        base.destroy()
        raise GraphicsError(f"OpenGL could not draw at {size[0]}x{size[1]}. {_DRIVER_ADVICE}")
    check_driver(base.win.gsg)
    base.disable_mouse()  # Panda3D's own trackball would move the camera
    base.pixel2d.set_scale(2 / size[0], 1, 2 / size[1])  # ShowBase waits for a window's event
    return base


def memory_file(name: str, content: bytes) -> Filename:
    """Put bytes on a RAM disk and return their name, for loaders that take only a file."""
    file = _ram_disk() / name
    VirtualFileSystem.get_global_ptr().write_file(file, content, False)
    return file


@cache
def _ram_disk() -> Filename:
    folder = Filename("/acron-memory")
    VirtualFileSystem.get_global_ptr().mount(VirtualFileMountRamdisk(), folder, 0)
    return folder
