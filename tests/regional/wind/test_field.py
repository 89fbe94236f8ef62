"""The `[wind]` table."""

import numpy as np
import pytest

from acron.core.errors import InputError
from acron.forecast import forecast
from acron.regional.wind.field import boundary_layer, wind_table
from acron.regional.wind.settings import WindSettings
from acron.site import Settings
from acron.world import World, load_scenario

KNOT_MPS = 0.514444


def world_of(others=None, **wind):
    return World(load_scenario("fair", {"terrain.kind": "flat", "wind": wind} | (others or {})))


def wind_at(world, *points_m):
    return world.sample(np.array(points_m, float)).wind_mps[:, :2]


def test_a_constant_wind_is_slowed_near_the_ground_and_carries_the_clouds():
    world = world_of(speed_mps=10, from_deg=270)
    world.step(5000)
    heights_m = (0, 22.86, 45.72, 9000)
    winds_mps = wind_at(world, *((3e6, 0, z_m) for z_m in heights_m))
    assert winds_mps == pytest.approx(np.outer((9, 9.5, 10, 10), (1, 0)))
    assert world.snapshot.clouds.deck.offset_m == pytest.approx((50_000, 0), abs=1e-3)
    assert wind_at(world, (0, 0, 10))[0] == pytest.approx(world.snapshot.wind_mps)


def test_the_boundary_layer_follows_the_land():
    table = wind_table(WindSettings(), Settings(), 0.0, 3000.0, 1.0)
    assert boundary_layer(table, 0.0, 0.0) == pytest.approx((0.3, 914.4), abs=0.01)  # a gorge
    assert boundary_layer(table, 2900.0, 0.0)[1] == pytest.approx(45.72 + 30)
    assert boundary_layer(table, 3100.0, 0.0)[1] == pytest.approx(45.72 - 10)
    assert boundary_layer(table, 5000.0, 0.0)[1] == pytest.approx(15.24)
    plain = world_of(speed_mps=9, from_deg=270, terrain=False)
    assert wind_at(plain, (0, 0, 0), (0, 0, 183))[:, 0] == pytest.approx((3, 9))

    world = world_of({"terrain.kind": "farmland"}, speed_mps=10, from_deg=270)
    vale, ridge = ((x_m, 0, world.terrain.height_m(x_m, 0) + 10) for x_m in (-3900, -7000))
    in_vale_mps, on_ridge_mps = wind_at(world, vale, ridge)[:, 0]
    assert in_vale_mps < 9.2 < on_ridge_mps


def test_levels_are_joined_as_vectors():
    world = world_of(levels=[[1000, 10, 270], [3000, 20, 180]])
    winds_mps = wind_at(world, (0, 0, 500), (0, 0, 2000), (0, 0, 8000))
    assert winds_mps == pytest.approx(np.array([(10, 0), (5, 10), (0, 20)]))


def test_waypoints_blend_by_inverse_distance():
    west = {"position_m": (-50_000, 0), "levels": [[0, 8, 270]]}
    east = {"position_m": (150_000, 0), "levels": [[0, 4, 180], [4000, 20, 180]]}
    world = world_of(waypoints=[west, east])
    winds_mps = wind_at(world, (-50_000, 0, 2000), (0, 0, 2000), (150_000, 0, 2000))
    assert winds_mps == pytest.approx(np.array([(8, 0), (6, 3), (0, 12)]), abs=0.01)
    assert wind_at(world, (0, 0, 10))[0] == pytest.approx(world.snapshot.wind_mps)


def test_a_reports_wind_is_that_at_10_m_under_the_usual_profile():
    world = world_of({"metar": "EHAM 151155Z 27020KT 9999 FEW030 18/10 Q1015"}, model="aloft")
    ground_m = world.terrain.site_elevation_m
    assert world.snapshot.background.ambient_wind_mps == pytest.approx(20 * KNOT_MPS, rel=1e-4)
    (high_mps,) = wind_at(world, (0, 0, ground_m + 10 + 30_000 * 0.3048))
    assert 1.7 < (np.hypot(*high_mps) / KNOT_MPS - 20) / (20 / 0.922) < 2.2
    assert 10 < np.degrees(np.arctan2(-high_mps[1], high_mps[0])) < 14


@pytest.mark.parametrize(("sector", "widest_deg"), [("", 0), ("330V030", 30)])
def test_gusts_swing_through_the_reported_sector(sector, widest_deg):
    world = world_of({"metar": f"EHAM 151155Z 36012KT {sector} 9999 18/10 Q1015"})
    turns_deg = []
    for _ in range(200):
        world.step(10)
        ((east_mps, north_mps),) = wind_at(world, (0, 0, world.terrain.site_elevation_m + 10))
        assert (east_mps, north_mps) == pytest.approx(world.snapshot.wind_mps, abs=1e-6)
        turns_deg.append(np.degrees(np.arctan2(-east_mps, -north_mps)))
    assert (min(turns_deg), max(turns_deg)) == pytest.approx((-widest_deg, widest_deg), abs=4)


def test_the_wind_differs_by_tile_only_in_that_model():
    tiles = {"airmass.mode": "repeat"}
    points_m = [(x_m, 0, 3000) for x_m in np.arange(0, 4e5, 4e4)]
    spreads = [
        np.ptp(wind_at(world_of(tiles, model=model, speed_mps=10), *points_m), axis=0).max()
        for model in ("constant", "tile")
    ]
    assert spreads[0] < 1e-9
    assert spreads[1] > 1


@pytest.mark.parametrize("hz", [0.2, 0.5])
def test_gusts_have_their_frequency_strength_and_turn(hz):
    gusts = {"gust_hz": hz, "gust_strength": 0.6, "gust_turn_deg": 30}
    world = world_of(speed_mps=25 * KNOT_MPS, from_deg=270, **gusts)
    columns = forecast(world.scenario, 1, 1).columns
    steady_mps = world.snapshot.background.ambient_wind_mps
    factor = columns["wind_mps"] / steady_mps
    assert (factor.min(), factor.mean(), factor.max()) == pytest.approx((1, 1.3, 1.6), abs=0.02)
    peaks = ((factor[1:-1] > factor[:-2]) & (factor[1:-1] > factor[2:])).sum()
    assert 3 * peaks / 3600 == pytest.approx(hz, rel=0.1)  # one random value in three is a peak
    assert 25 < np.abs(columns["wind_from_deg"] - 270).max() <= 30
    assert np.abs(np.diff(columns["wind_from_deg"])).max() <= 30 / 5 * hz

    world.step(1234)
    assert world.snapshot.site.wind_mps == pytest.approx(columns["wind_mps"][1234])
    mast_mps, under_mps, over_mps = wind_at(world, (0, 0, 10), (0, 0, 105), (0, 0, 2.5 * 45.73))
    assert mast_mps == pytest.approx(world.snapshot.wind_mps)
    assert over_mps == pytest.approx((25 * KNOT_MPS, 0))
    assert under_mps != pytest.approx(over_mps)


def test_without_drift_the_wind_blows_and_all_else_stays():
    others = {"airmass.tile": "cold_front", "effect_volumes": [{"visibility_m": 99}]}
    world = world_of(others, speed_mps=10, drift=False)
    before = world.snapshot
    world.step(3600)
    assert world.snapshot.clouds.deck.offset_m == (0, 0)
    assert world.snapshot.volume_optics[0][:2] == before.volume_optics[0][:2]
    assert (world.snapshot.fronts(0, 0, 1e4)[0].line_m == before.fronts(0, 0, 1e4)[0].line_m).all()
    assert np.hypot(*wind_at(world, (0, 0, 12_000))[0]) > 5


def test_a_calm_has_no_gusts():
    world = world_of(model="aloft", speed_mps=0, gust_strength=2, gust_turn_deg=90)
    assert (wind_at(world, (0, 0, 5), (0, 0, 9000)) == 0).all()


@pytest.mark.parametrize(
    ("wind", "why"),
    [
        ({"levels": [[900, 1, 0], [100, 1, 0]]}, "should rise"),
        ({"levels": [[0, 1, 0]], "speed_mps": 3}, "not both"),
        ({"levels": [[0, 1, 0]], "model": "constant"}, "needs the model"),
        ({"model": "waypoints"}, "list at least one"),
        ({"from_deg": 90}, "goes with speed_mps"),
        ({"gust_hz": 0}, "wind.gust_hz"),
    ],
)
def test_mistakes(wind, why):
    with pytest.raises(InputError, match=why):
        world_of(**wind)
