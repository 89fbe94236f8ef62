"""Weather that differs from place to place is drawn where it is simulated."""

import numpy as np
import pytest

import acron
from acron.atmosphere import Clouds, Deck
from acron.render.clouds import layer_shadows
from acron.render.frame_data import FrameDataBuilder

FOG_VOLUME = {
    "sky__cover": 0,
    "sky__high_cover": 0,
    "effect_volumes__0__visibility_m": 400,
    "effect_volumes__0__position_m": "0,0",
    "effect_volumes__0__high_m": 600,
}


def test_a_window_is_made_again_only_once_the_camera_has_left_its_middle():
    def cumuli(x_m, y_m, reach_m):
        return np.array([[0.0, 0.0, 600.0, 900.0, 0.3]])

    clouds, up = Clouds(deck=Deck(offset_m=(5e6, 0)), cumuli=cumuli), (0.0, 0.0, 1.0)
    first = layer_shadows.refreshed(None, clouds, up, (0.0, 0.0, 0.0))
    assert first.texels.any()
    assert layer_shadows.refreshed(first, clouds, up, (500.0, 0.0, 0.0)) is first
    assert layer_shadows.refreshed(first, clouds, up, (9000.0, 0.0, 0.0)) is not first


def test_contrast_in_an_effect_volume_obeys_its_visibility(demo_scene, card):
    scene = demo_scene(**FOG_VOLUME)
    assert scene.weather.world.sample((0, 0, 100)).visibility_m == pytest.approx(400, rel=0.02)

    def middle():
        scene.place_camera((0, 0, 100), 0, 0, 4)
        scene.converge()
        return scene.weather.buffers()["radiance"][175:185, 310:330, 1].mean()

    def contrast(distance_m):
        black = card((0, distance_m, 100), distance_m / 50, (0, 0, 0, 1))
        fogged = middle()
        black.remove_node()
        return 1 - fogged / middle()

    assert contrast(0.8 * 400) > 0.02 > contrast(1.2 * 400)


def test_a_command_to_a_paused_world_reaches_the_maps():
    world = acron.World(acron.load_scenario("front", {"terrain.kind": "flat"}))
    builder = FrameDataBuilder(world, (0.0, 0.0, 30.0))
    before = builder.shadows.layer.texels.mean()
    world.set_cover(1.0, over_s=0)
    world.step(0)
    builder.update_data((0.0, 0.0, 30.0))
    builder.update_shadows()
    assert builder.shadows.layer.texels.mean() > 1.3 * before


def test_a_storm_blended_with_itself_has_a_slot_for_each_of_the_two():
    world = acron.World(acron.load_scenario("storm"))
    world.blend_to("storm", 300)
    world.step(150)
    volumes = FrameDataBuilder(world, (0.0, 0.0, 30.0)).shadows
    assert len(volumes.heroes) == len(world.snapshot.clouds.heroes) == 2
    assert len(volumes.shape_atlas) == len(volumes.light_atlas)
