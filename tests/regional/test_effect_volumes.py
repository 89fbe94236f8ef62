"""Shapes inside which some of the weather is set outright."""

import math
from itertools import permutations

import numpy as np
import pytest

from acron.core.errors import InputError
from acron.regional import Curve, EffectVolume
from acron.world import World, load_scenario, load_world, save_scenario


def world_of(*volumes):
    keys = {"terrain.kind": "flat", "sky.cover": 0, "effect_volumes": list(volumes)}
    return World(load_scenario("fair", keys))


@pytest.mark.parametrize(
    ("shape", "across_m", "area_m2"),
    [("circle", None, math.pi * 9e6), ("ellipse", 1000, math.pi * 3e6), ("rectangle", 1000, 12e6)],
)
def test_shapes_have_their_area_bearing_and_heights(shape, across_m, area_m2):
    size = {"radius_m": 3000, "across_m": across_m, "bearing_deg": 30, "low_m": -9, "high_m": 800}
    world = world_of({"shape": shape, "rain_mm_h": 4, **size})
    across = np.arange(-4000, 4000, 40.0)
    rain_mm_h = world.snapshot.ground(across, across[:, None]).rain_mm_h
    assert 40**2 * (rain_mm_h == 4).sum() == pytest.approx(area_m2, rel=0.01)
    tip = np.array([math.sin(math.radians(30)), math.cos(math.radians(30)), 0])
    points_m = [2990 * tip, 3010 * tip, (0, 0, 800), (0, 0, 801), (0, 0, -10)]
    assert world.sample(points_m).rain_mm_h.tolist() == [4, 0, 4, 0, 0]
    assert world.snapshot.volume_optics


def test_each_parameter_is_set_and_only_what_falls_changes_another():
    point_m = (0, 0, 300)
    plain = world_of().sample(point_m)

    def read(here):
        values = here.visibility_m, here.rain_mm_h, here.snow_mm_h, here.turbulence
        return [*values, here.wind_mps[2], here.sunlight / plain.sunlight]

    names = "visibility_m", "rain_mm_h", "snow_mm_h", "turbulence", "lift_mps", "light"
    for at, (name, value) in enumerate(zip(names, (90, 3, 2, 0.7, -1.5, 0.4), strict=True)):
        expected = read(plain)
        expected[at] = value
        # Atlas's law for rain, and 1 km for 1 mm/h of snow.
        if per_m := {"rain_mm_h": 0.21e-3 * 3**0.74, "snow_mm_h": 3.912e-3 * 2**0.8}.get(name):
            expected[0] = 3.912 / (3.912 / plain.visibility_m + per_m)
        assert read(world_of({name: value}).sample(point_m)) == pytest.approx(expected), name


def test_the_smallest_volume_wins_in_any_order():
    big = {"radius_m": 5000, "visibility_m": 900, "turbulence": 0.2}
    middle = {"radius_m": 2000, "visibility_m": 300}
    small = {"position_m": (2000, 0), "visibility_m": 50, "turbulence": 0.9}
    for volumes in permutations([big, middle, small]):
        here = world_of(*volumes).sample(np.outer((-3000, 0, 1500, 2500), (1, 0, 0)))
        assert here.visibility_m.tolist() == [900, 300, 50, 50]
        assert here.turbulence.tolist() == [0.2, 0.2, 0.9, 0.9]
    assert world_of(middle, middle | {"visibility_m": 7}).sample((0, 0, 0)).visibility_m == 7


def test_curves_and_functions():
    world = world_of(
        {
            "drift": False,
            "position_m": (5000, 0),
            "lift_mps": {"along": "radius", "at": [0, 0.8, 1], "values": [3, -1, 0]},
            "turbulence": {"along": "height", "at": [100, 300], "values": [1, 0]},
            "rain_mm_h": {"along": "time", "at": [0, 100], "values": [0, 10]},
            "snow_mm_h": {"along": "length", "at": [-1, 1], "values": [0, 2]},
            "visibility_m": lambda x_m, y_m, z_m, sim_s: 1000 + x_m + y_m + z_m + sim_s,
        }
    )
    world.step(30)
    here = world.sample([(5000, 0, 50), (5000, 400, 250)])
    assert here.wind_mps[:, 2] == pytest.approx((3, 1))
    assert here.turbulence == pytest.approx((1, 0.25))
    assert here.rain_mm_h == pytest.approx((3, 3))
    assert here.snow_mm_h == pytest.approx((1, 1.4))
    assert here.visibility_m == pytest.approx((1080, 1680))


def test_an_added_volume_drifts_from_where_it_was_put_and_is_saved(tmp_path):
    world = world_of()
    world.step(1000)
    volume = EffectVolume(
        position_m=(300, 0), visibility_m=Curve(along="time", at=[0], values=[80])
    )
    world.add_effect_volume(volume)
    start_m = np.array(world.snapshot.clouds.deck.offset_m)
    world.step(1000)
    centre_m = world.snapshot.clouds.deck.offset_m - start_m + (300, 0)
    assert np.hypot(*centre_m) > 5000
    world.save(tmp_path / "saved.acron")
    for one in (world, load_world(tmp_path / "saved.acron")):
        (drawn,) = one.snapshot.volume_optics
        assert (drawn.x_m, drawn.y_m, *drawn.profile) == pytest.approx((*centre_m, *[80] * 8))
        assert one.sample((*centre_m, 9)).visibility_m == 80
        one.remove_effect_volume(volume)
        one.step(0)
        assert not one.snapshot.volume_optics


def test_the_ground_is_wet_and_dark_only_under_a_volume_that_reaches_it():
    low, high = (world_of({"rain_mm_h": 5, "light": 0.4, "low_m": z_m}) for z_m in (0, 500))
    ground = low.snapshot.ground(0, 0)
    assert (ground.wetness, math.exp(-2 * ground.storm_darkness)) == pytest.approx((1, 0.4))
    assert high.snapshot.ground(0, 0) == low.snapshot.ground(5000, 0)
    snowy = world_of({"position_m": (4000, 0), "snow_mm_h": 1}).snapshot
    assert (snowy.snow_share_at(9), snowy.around(4000, 0).snow_share_at(9)) == (0, 1)


def test_a_function_must_give_numbers_and_cannot_be_saved(tmp_path):
    world = world_of({"light": lambda *_: math.nan})
    with pytest.raises(InputError, match="function for light"):
        world.sample((0, 0, 0))
    with pytest.raises(InputError, match="cannot be saved"):
        world.save(tmp_path / "saved.acron")
    with pytest.raises(InputError, match="cannot be saved"):
        save_scenario(world.scenario, tmp_path / "saved.toml")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("keys", "why"),
    [
        ({"light": 2}, "light: should be from 0 to 1"),
        ({"lift_mps": math.nan}, "lift_mps"),
        ({"lift_mps": True}, "lift_mps"),
        ({"lift_mps": 10**400}, "lift_mps"),
        ({"rain_mm_h": {"along": "time", "at": [0, 1], "values": [1]}}, "rain_mm_h.values"),
        ({"rain_mm_h": {"along": "time", "at": [1, 0], "values": [1, 1]}}, "should rise"),
        ({"rain_mm_h": {"along": "time", "at": [0], "values": [-1]}}, "should be from 0"),
        ({"low_m": 5, "high_m": 5}, "high_m"),
        ({"across_m": 5}, "one radius"),
        ({"visibility": 5}, "did you mean visibility_m"),
    ],
)
def test_mistakes(keys, why):
    with pytest.raises(InputError, match=why):
        EffectVolume(**keys)
