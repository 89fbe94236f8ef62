"""Cameras that come, go and multiply."""

import numpy as np
import pytest
from panda3d import core as p3d
from panda3d.core import CardMaker, NodePath, OrthographicLens, Shader, Texture

import acron
from acron.core.errors import InputError

LEFT, RIGHT = (0, 0.5, 0, 1), (0.5, 1, 0, 1)
VERTEX = """#version 330
    uniform mat4 p3d_ModelViewProjectionMatrix;
    in vec4 p3d_Vertex;
    void main() { gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex; }"""
PAINTED = """#version 330
    uniform vec4 paint;
    out vec4 colour;
    void main() { colour = paint; }"""


def wall(scene, y, half_side):
    maker = CardMaker("wall")
    maker.set_frame(-half_side, half_side, -half_side, half_side)
    node = scene.attach_new_node(maker.generate())
    node.set_pos(0, y, 2)
    node.set_shader(Shader.make(Shader.SL_GLSL, VERTEX, PAINTED))
    node.set_shader_input("paint", (0, 0, 0, 1))
    return node


def seen(weather, window=None, columns=np.s_[:]):
    """Bare magenta, blue sky or green ground."""
    weather.draw()
    shot = (window or weather._window).get_screenshot()
    pixels = np.frombuffer(shot.get_ram_image_as("RGB"), np.uint8).reshape(32, 64, 3)
    red, green, blue = pixels[:, columns].mean(axis=(0, 1))
    return "bare" if green == 0 else "sky" if blue > green > red else "ground"


def test_a_screen_that_is_split_later_gets_weather_on_both_sides(small):
    weather = small.attach()
    small.camera.set_p(60)
    assert seen(weather) == "sky"
    small.camera.node().get_display_region(0).dimensions = LEFT
    second = small.new_camera(small.window, RIGHT, pitch_deg=-60)
    assert seen(weather, columns=np.s_[:32]) == "sky"
    assert seen(weather, columns=np.s_[32:]) == "ground"
    assert weather.cameras == [small.camera, second]
    weather.remove_camera(second)
    assert seen(weather, columns=np.s_[32:]) == "bare"
    assert second.node().initial_state.is_empty()


@pytest.mark.parametrize("asking", ["window", "camera"])
def test_a_camera_swapped_on_the_region_inherits_the_weather(small, asking):
    region = small.camera.node().get_display_region(0)
    weather, other = small.attach(), small.new_camera(pitch_deg=-60)
    (region if asking == "window" else small.camera.node().get_display_region(0)).camera = other
    assert seen(weather) == "ground"
    assert weather.cameras == [other]
    weather.detach()
    assert region.camera == other


def test_weather_waits_for_a_camera_and_leaves_one_that_is_not_perspective(small):
    small.camera.node().active = False
    weather = small.attach()
    assert seen(weather) == "bare"
    late = small.new_camera(small.window, pitch_deg=60)
    assert seen(weather) == "sky"
    late.node().set_lens(OrthographicLens())
    assert seen(weather) == "bare"
    with pytest.raises(InputError, match="perspective"):
        weather.add_camera(late)
    with pytest.raises(InputError, match=r"base\.cam"):
        weather.add_camera(small.scene)


def test_a_buffer_s_camera_is_added_by_name_and_its_buffer_may_close(base, small):
    padding = Texture.get_textures_power_2()
    weather, mirror = small.attach(), small.new_window()
    camera = small.new_camera(mirror, pitch_deg=60)
    assert seen(weather, mirror) == "bare"
    weather.add_camera(camera)
    assert seen(weather, mirror) == "sky"
    base.graphics_engine.remove_window(mirror)
    weather.draw()
    assert weather.cameras == [small.camera]
    weather.detach()
    assert Texture.get_textures_power_2() == padding


def test_each_camera_gives_the_scene_s_shaders_its_own_place(small):
    weather = small.attach()
    small.camera.node().get_display_region(0).dimensions = LEFT
    small.new_camera(small.window, RIGHT).set_x(1)
    fragment = """#version 330
        #pragma include "acron/place.glsl"
        out vec4 colour;
        void main() { colour = vec4(vec3(acron_camera_m.x), 1); }"""
    wall(small.scene, 5, 50).set_shader(Shader.make(Shader.SL_GLSL, VERTEX, fragment))
    weather.draw()
    picture = weather.picture()
    assert picture[:, :32].max() < 30
    assert picture[:, 32:].min() > 200


def test_only_a_named_camera_gets_the_weather_if_one_was_named_to_attach(small):
    weather = small.attach(camera=small.camera)
    small.new_camera(small.window, RIGHT)
    weather.draw()
    assert weather.cameras == [small.camera]


def test_a_camera_that_leaves_the_scene_loses_the_weather_and_is_not_kept(small):
    weather, second = small.attach(), small.new_camera(small.window, RIGHT)
    weather.add_camera(second)
    weather.draw()
    second.reparent_to(NodePath("menu"))
    weather.draw()
    assert weather.cameras == [small.camera]
    watched = p3d.WeakNodePath(second)
    small.window.remove_display_region(second.node().get_display_region(0))
    second.remove_node()
    weather.draw()
    assert watched.was_deleted()
    assert not weather._cameras.wanted


@pytest.mark.parametrize("lens", ["stretched", "endless", "offset"])
def test_depth_is_true_through_any_perspective_camera(small, lens):
    weather, camera = small.attach(), small.camera
    wall(small.scene, 20, 1000)
    camera.set_hpr(10, 15, 0)
    if lens == "stretched":
        camera.set_scale(1, 2, 3)
    elif lens == "endless":
        camera.node().get_lens().set_far(float("inf"))
    else:
        camera.node().get_lens().set_film_offset(0.2, 0.1)
    weather.draw()
    ray = p3d.Point3()
    camera.node().get_lens().extrude_depth((1 - 1 / 64, 1 - 1 / 32, 0), ray)
    ray = small.scene.get_relative_vector(camera, ray).normalized()
    assert weather.buffers()["depth_m"][0, -1] == pytest.approx(20 / ray.y, rel=2e-3)


def test_glass_obeys_the_camera_s_mask_and_tag_states(small):
    weather, camera = small.attach(), small.camera.node()
    red, green = wall(small.scene, 5, 50), wall(small.scene, 4, 50)
    red.set_tag("look", "red")
    camera.tag_state_key, camera.camera_mask = "look", p3d.BitMask32.bit(3)
    reddening = p3d.ShaderAttrib.make().set_shader_input("paint", (9, 0, 0, 0.99), 1)
    camera.set_tag_state("red", p3d.RenderState.make(reddening))
    green.set_shader_input("paint", (0, 9, 0, 0.99))
    green.hide(p3d.BitMask32.bit(3))
    for pane in (red, green):
        pane.set_transparency(p3d.TransparencyAttrib.M_alpha)
    small.camera.get_children().detach()  # as when a game takes a weapon away
    weather.draw()
    red, green, _ = weather.picture()[16, 32]
    assert red > 250 > 100 > green


def test_one_weather_s_end_leaves_another_s_buffers_unpadded(base, small):
    before = Texture.get_textures_power_2()
    Texture.set_textures_power_2(p3d.ATS_down)
    try:
        first = small.attach()
        second = acron.attach(base, first.world, "low", threaded=False)
        first.detach()
        meanwhile = Texture.get_textures_power_2()
        second.detach()
        assert (meanwhile, Texture.get_textures_power_2()) == (p3d.ATS_none, p3d.ATS_down)
    finally:
        Texture.set_textures_power_2(before)


def test_the_scene_s_shaders_get_true_metres_from_a_scaled_camera(small):
    weather = small.attach(metres_per_unit=0.5)
    small.camera.set_scale(3)
    vertex = """#version 330
        #pragma include "acron/place.glsl"
        uniform mat4 p3d_ModelViewProjectionMatrix, p3d_ModelViewMatrix;
        in vec4 p3d_Vertex;
        out float north_m;
        void main() {
            gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
            north_m = acron_offset_m((p3d_ModelViewMatrix * p3d_Vertex).xyz).y;
        }"""
    fragment = """#version 330
        in float north_m;
        out vec4 colour;
        void main() { colour = vec4(vec3(abs(north_m - 10.0) < 0.01), 1); }"""
    wall(small.scene, 20, 50).set_shader(Shader.make(Shader.SL_GLSL, vertex, fragment))
    weather.draw()
    assert weather.picture()[8, 32].min() > 200
