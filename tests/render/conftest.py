from contextlib import ExitStack

import pytest
from panda3d.core import CardMaker, TransparencyAttrib

import acron
from acron.viewer.demo_scene import DemoScene


@pytest.fixture
def stage(base):
    """Makes a stage on flat ground, closing the one before."""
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
    """Makes a plain, unlit square that faces south."""
    from panda3d.core import Shader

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
