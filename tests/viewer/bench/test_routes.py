import numpy as np
import pytest

from acron import World
from acron.core.errors import InputError
from acron.viewer.bench.routes import pose_along, view_scenario


def fly(view, overrides=None):
    world = World(view_scenario(view, overrides or {}))
    return world, np.array([pose_along(view, world, along) for along in np.linspace(0, 1, 100)])


@pytest.mark.parametrize(("view", "z_m", "pitch_deg"), [("ground", 30, 22), ("above", 3200, -14)])
def test_the_views_are_those_in_which_the_peer_was_timed(view, z_m, pitch_deg):
    world, poses = fly(view)
    assert world.terrain.kind == "flat"
    assert 25 <= world.snapshot.site.sun_elevation_deg <= 40
    assert 0.3 <= world.snapshot.clouds.deck.cover <= 0.4
    assert world.time_scale > 0
    assert (poses[:, [2, 4]] == (z_m, pitch_deg)).all()
    assert (np.diff(poses[:, [1, 3]], axis=0) > 0).all()  # always moving and turning


def test_among_is_at_a_height_where_there_is_cloud_but_never_in_one():
    world, poses = fly("among")
    x_m, y_m = np.random.default_rng(0).uniform(-20_000, 20_000, (2, 2000))
    level_m = np.column_stack([x_m, y_m, np.full(2000, poses[0, 2])])
    assert (world.field.density_at(level_m) > 0).mean() > 0.05
    assert not world.field.density_at(poses[:, :3]).any()
    world.step(100)
    assert not world.field.density_at(poses[:, :3]).any()


def test_the_storm_route_goes_from_the_ground_through_rain_and_the_tower():
    world, poses = fly("storm")
    points_m = poses[:, :3]
    above_ground_m = points_m[:, 2] - world.terrain.height_m(*points_m.T[:2])
    assert 0 < above_ground_m[0] < 100
    assert above_ground_m.min() > 0
    here = world.sample(points_m)
    assert (here.rain_mm_h > 5).sum() >= 10
    assert ((here.cloud_density > 0.2) & (points_m[:, 2] > 4000)).sum() >= 10


def test_the_storm_route_needs_a_storm():
    with pytest.raises(InputError, match="raining cell"):
        fly("storm", {"site.rain": False})
