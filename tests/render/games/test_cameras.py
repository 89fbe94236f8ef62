"""Cameras that come, go and multiply."""

import numpy as np
import pytest
from panda3d.core import CardMaker, OrthographicLens, Shader, Texture

from acron.core.errors import InputError

LEFT, RIGHT = (0, 0.5, 0, 1), (0.5, 1, 0, 1)


def seen(weather, window=None, columns=np.s_[:]):
    """Bare magenta, blue sky or green ground."""
    weather.draw()
    shot = (window or weather._window).get_screenshot()
    pixels = np.frombuffer(shot.get_ram_image_as("RGB"), np.uint8).reshape(32, 64, 3)
    red, green, blue = pixels[:, columns].mean(axis=(0, 1))
    return "bare" if green == 0 else "sky" if blue > green > red else "ground"


def test_a_screen_that_is_split_later_gets_weather_on_both_sides(little):
    weather = little.attach()
    little.camera.set_p(60)
    assert seen(weather) == "sky"
    little.camera.node().get_display_region(0).dimensions = LEFT
    second = little.new_camera(little.window, RIGHT, pitch_deg=-60)
    assert seen(weather, columns=np.s_[:32]) == "sky"
    assert seen(weather, columns=np.s_[32:]) == "ground"
    assert weather.cameras == [little.camera, second]
    weather.remove_camera(second)
    assert seen(weather, columns=np.s_[32:]) == "bare"
    assert second.node().initial_state.is_empty()


@pytest.mark.parametrize("asking", ["window", "camera"])
def test_a_camera_swapped_on_the_region_inherits_the_weather(little, asking):
    region = little.camera.node().get_display_region(0)
    weather, other = little.attach(), little.new_camera(pitch_deg=-60)
    (region if asking == "window" else little.camera.node().get_display_region(0)).camera = other
    assert seen(weather) == "ground"
    assert weather.cameras == [other]
    weather.detach()
    assert region.camera == other


def test_weather_waits_for_a_camera_and_leaves_one_that_is_not_perspective(little):
    little.camera.node().active = False
    weather = little.attach()
    assert seen(weather) == "bare"
    late = little.new_camera(little.window, pitch_deg=60)
    assert seen(weather) == "sky"
    late.node().set_lens(OrthographicLens())
    assert seen(weather) == "bare"
    with pytest.raises(InputError, match="perspective"):
        weather.add_camera(late)
    with pytest.raises(InputError, match=r"base\.cam"):
        weather.add_camera(little.scene)


def test_a_buffer_s_camera_is_added_by_name_and_its_buffer_may_close(base, little):
    padding = Texture.get_textures_power_2()
    weather, mirror = little.attach(), little.new_window()
    camera = little.new_camera(mirror, pitch_deg=60)
    assert seen(weather, mirror) == "bare"
    weather.add_camera(camera)
    assert seen(weather, mirror) == "sky"
    base.graphics_engine.remove_window(mirror)
    weather.draw()
    assert weather.cameras == [little.camera]
    weather.detach()
    assert Texture.get_textures_power_2() == padding


def test_each_camera_gives_the_scene_s_shaders_its_own_place(little):
    weather = little.attach()
    little.camera.node().get_display_region(0).dimensions = LEFT
    little.new_camera(little.window, RIGHT).set_x(1)
    maker = CardMaker("wall")
    maker.set_frame(-50, 50, -50, 50)
    wall = little.scene.attach_new_node(maker.generate())
    wall.set_y(5)
    vertex = """#version 330
        uniform mat4 p3d_ModelViewProjectionMatrix;
        in vec4 p3d_Vertex;
        void main() { gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex; }"""
    fragment = """#version 330
        #pragma include "acron/place.glsl"
        out vec4 colour;
        void main() { colour = vec4(vec3(acron_camera_m.x), 1); }"""
    wall.set_shader(Shader.make(Shader.SL_GLSL, vertex, fragment))
    weather.draw()
    picture = weather.picture()
    assert picture[:, :32].max() < 30
    assert picture[:, 32:].min() > 200
