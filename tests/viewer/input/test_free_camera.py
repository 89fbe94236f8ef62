import math

import pytest

from acron.terrain import Terrain
from acron.viewer.input.free_camera import BOOST, EYE_HEIGHT_M, FreeCamera
from acron.viewer.view import CEILING_M, RANGE_M


def travel(seconds, frames, bearing_deg=0, pitch_deg=0, forward=0, right=0, up=0, boost=False):
    """The move that holding keys makes, once the camera has come to rest again."""
    camera = FreeCamera(Terrain("flat"), (0, 0, 5000), bearing_deg, pitch_deg)
    for _ in range(frames):
        camera.advance(seconds / frames, forward, right, up, boost)
    camera.advance(10, 0, 0, 0, False)
    x_m, y_m, z_m = camera.position_m
    return x_m, y_m, z_m - 5000


@pytest.mark.parametrize(
    ("keys", "expected_m"),
    [
        ({"forward": 1}, (0, 60, 0)),
        ({"forward": 1, "bearing_deg": 90}, (60, 0, 0)),
        ({"forward": 1, "pitch_deg": 30}, (0, 60 * math.sqrt(0.75), 30)),
        ({"right": 1, "bearing_deg": 90, "pitch_deg": 45}, (0, -60, 0)),
        ({"up": -1, "pitch_deg": 45}, (0, 0, -60)),
        ({"forward": 1, "right": 1}, (60 / math.sqrt(2), 60 / math.sqrt(2), 0)),
        ({"forward": -1, "boost": True}, (0, -60 * BOOST, 0)),
    ],
)
@pytest.mark.parametrize("frames", [2, 144])
def test_a_second_of_keys_covers_the_same_ground_at_any_frame_rate(keys, expected_m, frames):
    assert travel(1, frames, **keys) == pytest.approx(expected_m, abs=1e-6)


def test_a_dive_across_hills_never_goes_under_them():
    terrain = Terrain()
    camera = FreeCamera(terrain, (0, 0, -100), 40, -30)
    heights_m = []
    for _ in range(300):
        camera.advance(0.2, 1, 0, -1, True)
        x_m, y_m, z_m = camera.position_m
        assert z_m == pytest.approx(terrain.height_m(x_m, y_m) + EYE_HEIGHT_M)
        heights_m.append(z_m)
    assert max(heights_m) - min(heights_m) > 5


def test_the_camera_stops_at_the_ceiling_and_the_range():
    camera = FreeCamera(Terrain("flat"), (0, 0, 10), 90, 0)
    camera.advance(1e6, 1, 0, 1, True)
    assert camera.position_m[::2] == (RANGE_M, CEILING_M)


def test_the_wheel_runs_from_a_walk_to_a_jet():
    camera = FreeCamera(Terrain("flat"), (0, 0, 10), 0, 0)
    camera.change_speed(-100)
    assert camera.speed_mps < 2
    camera.change_speed(+100)
    assert camera.speed_mps > 340


def test_the_bearing_wraps_and_the_pitch_stops_at_the_zenith():
    camera = FreeCamera(Terrain("flat"), (0, 0, 10), 350, 80)
    camera.turn(30, 30)
    assert (camera.bearing_deg, camera.pitch_deg) == (20, 90)
