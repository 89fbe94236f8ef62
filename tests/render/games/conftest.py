from contextlib import ExitStack

import pytest
from panda3d.core import Camera, NodePath

import acron


class Little:
    """A scene of its own, drawn into a small buffer, which is quick."""

    CLEAR = (("terrain.kind", "flat"), ("sky.cover", 0), ("sky.high_cover", 0))

    def __init__(self, base, stack):
        self._base, self._stack = base, stack
        self.scene = NodePath("little scene")
        self.window = self.new_window()
        self.camera = self.new_camera(self.window)

    def new_window(self):
        window = self._base.win.make_texture_buffer("little", 64, 32)
        window.set_clear_color((1, 0, 1, 1))
        self._stack.callback(window.engine.remove_window, window)
        return window

    def new_camera(self, window=None, part=(0, 1, 0, 1), pitch_deg=0):
        camera = self.scene.attach_new_node(Camera("little camera"))
        camera.set_pos_hpr((0, 0, 2), (0, pitch_deg, 0))
        if window:
            window.make_display_region(*part).camera = camera
        return camera

    def attach(self, scenario=None, *, threaded=False, **options):
        scenario = scenario or acron.load_scenario("fair", dict(self.CLEAR))
        weather = acron.attach(
            self._base,
            None if scenario == "default" else scenario,
            "low",
            threaded=threaded,
            window=self.window,
            scene=self.scene,
            **options,
        )
        self._stack.callback(weather.detach)
        return weather


@pytest.fixture
def little(base):
    with ExitStack() as stack:
        yield Little(base, stack)
