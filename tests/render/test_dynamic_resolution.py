from itertools import pairwise

import pytest

from acron.render.dynamic_resolution import DetailScales, DynamicResolution
from acron.viewer.capture.comparison import compare


def settle(target_fps, fixed_ms, at_full_detail_ms):
    """The frame times of a machine whose cost goes with the pixels, and the levels chosen."""
    resolution, history = DynamicResolution(), []
    resolution.target_fps = target_fps
    for _ in range(4000):
        detail = DetailScales.at(resolution.level)
        pixels = detail.picture_scale**2 * (0.5 + 0.5 * detail.cloud_scale**2)
        history.append((fixed_ms + at_full_detail_ms * pixels, resolution.level))
        resolution.note_frame(history[-1][0] / 1000)
    return history


@pytest.mark.parametrize("cost_ms", [38, 45, 60, 80, 100])
def test_it_settles_near_the_target_in_small_steps_and_stays(cost_ms):
    frames_ms, levels = zip(*settle(30, 3, cost_ms), strict=True)
    assert 0.85 <= frames_ms[-1] * 30 / 1000 <= 1.08
    assert sum(a != b for a, b in pairwise(levels[-1000:])) <= 2  # one try at more detail
    assert max(abs(a - b) for a, b in pairwise(levels)) < 0.11


@pytest.mark.parametrize(("target_fps", "cost_ms"), [(30, 10), (None, 200)])
def test_it_keeps_the_preset_where_it_can_or_is_not_asked(target_fps, cost_ms):
    assert {level for _, level in settle(target_fps, 3, cost_ms)} == {1.0}


def test_one_stall_costs_no_detail():
    resolution = DynamicResolution()
    resolution.target_fps = 30
    for frame in range(100):
        resolution.note_frame(2.0 if frame == 50 else 0.02)
        assert resolution.level == 1.0


def test_less_detail_gives_the_same_scene_with_no_break_in_the_history(demo_scene):
    scene = demo_scene("storm")
    scene.converge()
    whole = scene.weather.picture()
    for level in (0.95, 0.9, 0.6, 0.45, 0.3, 0.0):
        scene.weather._resolution.level = level
        scene.draw()
        assert compare(scene.weather.picture(), whole).mean < 0.04 + 0.04 * (1 - level), level
    assert scene.weather.buffers()["radiance"].shape == (216, 384, 3)


def test_detail_returns_under_a_screen_that_refreshes_at_the_target():
    resolution = DynamicResolution()
    resolution.target_fps = 60
    for dt_s in [1 / 30] * 100 + [1 / 60] * 3000:
        resolution.note_frame(dt_s)
    assert resolution.level == 1.0
