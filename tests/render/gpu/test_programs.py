import re

from panda3d.core import Shader

from acron.core.paths import SHADERS
from acron.render.gpu.programs import MOST_PROGRAMS, note_use
from acron.render.gpu.shader_constants import SHADER_CONSTANTS


def test_every_shared_constant_is_used_by_a_shader():
    source = "".join(path.read_text("utf-8") for path in SHADERS.rglob("*.*"))
    assert SHADER_CONSTANTS.keys() <= set(re.findall(r"\w+", source))


def test_programs_long_unused_are_freed_and_come_back_when_drawn_with(
    base, demo_scene, drawn_program
):
    scene, prepared = demo_scene(), base.win.gsg.prepared_objects
    scene.converge()
    before, march = scene.weather.picture(), drawn_program("march")
    assert march.is_prepared(prepared)
    for number in range(MOST_PROGRAMS):
        note_use(
            Shader.make(Shader.SL_GLSL, *[f"#version 330\nint n{number};\nvoid main() {{}}"] * 2)
        )
    assert not march.is_prepared(prepared)
    scene.converge()
    assert (scene.weather.picture() == before).all()
