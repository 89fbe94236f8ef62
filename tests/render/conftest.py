from contextlib import ExitStack

import pytest
from panda3d.core import Camera, CardMaker, NodePath, Shader, TransparencyAttrib

import acron
from acron.viewer.demo_scene import DemoScene


@pytest.fixture
def demo_scene(base):
    """Return a function that makes a demo scene on flat ground, closing the one before."""
    with ExitStack() as stack:

        def make(scenario="fair", quality="low", *, after_s=0.0, **overrides):
            stack.close()
            settings = {key.replace("__", "."): value for key, value in overrides.items()}
            world = acron.World(acron.load_scenario(scenario, {"terrain.kind": "flat"} | settings))
            world.step(after_s)
            return stack.enter_context(DemoScene(base, world, quality))

        yield make


@pytest.fixture
def card(base):
    """Return a function that makes a plain, unlit square that faces south."""
    shader = Shader.make(
        Shader.SL_GLSL,
        """#version 330
        uniform mat4 p3d_ModelViewProjectionMatrix;
        in vec4 p3d_Vertex;
        void main() { gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex; }""",
        """#version 330
        uniform vec4 colour;
        out vec4 o_colour;
        void main() { o_colour = colour; }""",
    )
    root = base.render.attach_new_node("cards")

    def make(position_m, side_m, colour):
        maker = CardMaker("card")
        maker.set_frame(-side_m / 2, side_m / 2, -side_m / 2, side_m / 2)
        square = root.attach_new_node(maker.generate())
        square.set_pos(*position_m)
        square.set_two_sided(True)
        square.set_shader(shader)
        square.set_shader_input("colour", colour)
        if colour[3] < 1:
            square.set_transparency(TransparencyAttrib.M_alpha)
        return square

    yield make
    root.remove_node()


class SmallScene:
    """A scene of its own, drawn into a small buffer, which is quick."""

    CLEAR = (("terrain.kind", "flat"), ("sky.cover", 0), ("sky.high_cover", 0))

    def __init__(self, base, stack):
        self._base, self._stack = base, stack
        self.scene = NodePath("small scene")
        self.window = self.new_window()
        self.camera = self.new_camera(self.window)

    def new_window(self):
        window = self._base.win.make_texture_buffer("small", 64, 32)
        window.set_clear_color((1, 0, 1, 1))
        self._stack.callback(window.engine.remove_window, window)
        return window

    def new_camera(self, window=None, part=(0, 1, 0, 1), pitch_deg=0):
        camera = self.scene.attach_new_node(Camera("small camera"))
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
def small(base):
    with ExitStack() as stack:
        yield SmallScene(base, stack)


@pytest.fixture
def drawn_program(base):
    """Return a function that finds the program that a pass of the attached weather draws with."""

    def find(name):
        buffer = next(one for one in base.graphics_engine.windows if one.name == f"acron {name}")
        scene = buffer.active_display_regions[-1].camera.get_top()
        return scene.find("**/+GeomNode").get_shader()

    return find
