import numpy as np
import pytest

from acron import World, load_scenario
from acron.core.errors import InputError
from acron.screenshots import render_view
from acron.viewer.capture.shot import take_shot
from acron.viewer.demo_scene import DemoScene
from acron.viewer.input.free_camera import EYE_HEIGHT_M
from acron.viewer.view import Pose


def resources(base):
    base.graphics_engine.render_frame()  # buffers are freed by the next frame
    return (
        base.render.count_num_descendants(),
        base.graphics_engine.get_num_windows(),
        sorted(task.name for task in base.task_mgr.mgr.get_tasks()),
    )


@pytest.mark.parametrize("threaded", [False, True])
def test_a_closed_scene_leaves_nothing_behind(base, threaded):
    before = resources(base)
    with DemoScene(base, "fair", "low", threaded) as scene:
        scene.update_scenery()
        base.task_mgr.step()
        assert resources(base) != before
    assert resources(base) == before


def test_a_new_world_brings_its_own_land_and_camera(base):
    flat = {"terrain.kind": "flat", "camera.position_m": "0,0,50", "camera.pitch_deg": -90}
    with DemoScene(base, "fair", "low") as scene:
        scene.set_world(World(load_scenario("fair", flat)))
        scene.draw()
        assert scene.weather.buffers()["depth_m"][180, 320] == pytest.approx(50, rel=0.01)


@pytest.mark.parametrize("height_m", [EYE_HEIGHT_M, 300, 29_000])
def test_the_ground_is_within_the_lens_from_any_height(base, height_m):
    with DemoScene(base, load_scenario("fair", {"terrain.kind": "flat"}), "low") as scene:
        scene.place_camera((0, 0, height_m), 0, -90, 120)
        scene.draw()
        depth_m = scene.weather.buffers()["depth_m"]
    assert np.isfinite(depth_m).all()
    assert depth_m.min() == pytest.approx(height_m, rel=0.01)


def test_a_shot_and_a_rendered_view_from_under_the_ground_are_taken_from_above_it(base):
    scenario, buried = load_scenario("fair"), Pose(0, 0, 2, 0, 0)
    shot = take_shot(base, scenario, "low", pose=buried)
    assert shot.raised_to_m == pytest.approx(World(scenario).terrain.height_m(0, 0) + EYE_HEIGHT_M)
    assert np.array_equal(render_view(base, scenario, "low", buried), shot.picture)


@pytest.mark.parametrize(
    ("name", "value"), [("camera", (0, 0, 9)), ("camera", (0, 0, np.nan, 0, 0)), ("fov_deg", 180)]
)
def test_a_bad_view_is_refused_by_name(base, name, value):
    with pytest.raises(InputError, match=name):
        render_view(base, "fair", "low", **{name: value})
