"""Conditions at points, from the ground to the stratosphere."""

import dataclasses
import math

import numpy as np
import pytest
from scipy.integrate import cumulative_trapezoid

from acron import physics
from acron.core.errors import InputError
from acron.regional import EffectVolume
from acron.world import World, bundled_scenarios, load_scenario

POINTS_M = np.random.default_rng(0).uniform((-2e4, -2e4, -50), (2e4, 2e4, 14_000), (400, 3))


def column(heights_m, x_m=0.0, y_m=0.0):
    return np.stack(np.broadcast_arrays(x_m, y_m, heights_m), axis=1)


@pytest.mark.parametrize(
    ("name", "overrides", "seconds"),
    [
        ("fair", {}, 0),
        ("fair", {"terrain.kind": "flat", "site.fog": "fixed"}, 0),
        ("fog", {}, 0),
        ("storm", {}, 1500),
        ("overcast", {"site.manual_rain_mm_h": 5}, 100),
    ],
)
def test_a_sample_at_the_site_is_the_state(name, overrides, seconds):
    world = World(load_scenario(name, overrides))
    world.step(seconds)
    snapshot = world.snapshot
    here = world.sample((0, 0, snapshot.site_elevation_m))
    for field in [
        "air_c",
        "dew_point_c",
        "relative_humidity",
        "pressure_hpa",
        "visibility_m",
        "rain_mm_h",
    ]:
        assert getattr(here, field) == pytest.approx(getattr(snapshot.site, field)), field
    at_mast = world.sample((0, 0, snapshot.site_elevation_m + 10))
    assert at_mast.wind_mps == pytest.approx((*snapshot.wind_mps, 0), rel=1e-3)


def flattened(conditions):
    fields = dataclasses.asdict(conditions)
    return {f"surface.{name}": value for name, value in fields.pop("surface").items()} | fields


@pytest.mark.parametrize("name", bundled_scenarios())
def test_arrays_match_points_and_stay_in_range(name):
    world = World(load_scenario(name))
    points_m = np.concatenate([POINTS_M, column([-1e6, 0, 30_000, 1e6])])
    many = flattened(world.sample(points_m))
    kinds = {"wind_mps": np.ndarray, "surface.land_cover": np.uint8}
    for at in (0, 17, -1):
        for field, value in flattened(world.sample(points_m[at])).items():
            assert value == pytest.approx(many[field][at]), field
            assert isinstance(value, kinds.get(field, float)), field
    assert all(np.isfinite(values).all() for values in many.values())
    for field in ("relative_humidity", "turbulence", "cloud_density", "sunlight", "cloud_cover"):
        assert 0 <= many[field].min() <= many[field].max() <= 1


def test_the_column_is_hydrostatic():
    heights_m = np.linspace(200, 20_000, 2000)
    air = World(load_scenario("fair")).sample(column(heights_m))
    density = physics.air_density(air.air_c, 0, air.pressure_hpa)
    weight_hpa = cumulative_trapezoid(9.80665 * density, heights_m, initial=0) / 100
    assert air.pressure_hpa[0] - weight_hpa == pytest.approx(air.pressure_hpa, abs=0.01)


def test_a_cell_rains_below_blinds_inside_and_is_sunlit_above():
    world = World(load_scenario("storm"))
    ((x_m, y_m, _),) = world.snapshot.shafts
    base_m = world.snapshot.clouds.deck.base_m
    air = world.sample(column([base_m - 300, base_m + 1500, 25_000], x_m, y_m))
    assert (air.rain_mm_h > 0).tolist() == [True, False, False]
    assert air.visibility_m[1] < 200 < air.visibility_m[0] < 3000 < air.visibility_m[2]
    assert air.relative_humidity[1] == 1
    assert air.sunlight[1] < 0.01
    assert air.sunlight[2] == 1
    assert air.turbulence[1] > 0.4 > 0.01 > air.turbulence[2]


def test_fog_has_a_top_with_sun_above_it():
    world = World(load_scenario("fog", {"sky.cover": 0, "sky.high_cover": 0}))
    snapshot = world.snapshot
    air = world.sample(column([snapshot.site_elevation_m + 2, snapshot.fog_top_m + 1]))
    assert air.visibility_m[0] < 1000 < 10_000 < air.visibility_m[1]
    assert air.sunlight[0] < 0.2 < 0.99 < air.sunlight[1]


def test_rain_is_snow_higher_up_on_a_cold_day():
    cold = {"site.low_c": 3, "site.high_c": 4, "site.manual_rain_mm_h": 2, "sky.base_m": 900}
    air = World(load_scenario("fair", cold)).sample(column([200, 880]))
    assert air.rain_mm_h == pytest.approx([2, 0])
    assert air.snow_mm_h == pytest.approx([0, 2])


def test_there_is_no_sunlight_at_night():
    assert not World(load_scenario("night")).sample(POINTS_M).sunlight.any()


@pytest.mark.parametrize("bad", [(0, 0), (0, 0, math.nan), (1e30, 0, 0), "here", [[0, 0, 0], [0]]])
def test_bad_points_are_refused(bad):
    with pytest.raises(InputError, match="a point"):
        World(load_scenario("fair")).sample(bad)


def test_snow_turns_to_sleet_and_rain_below_the_freezing_level():
    cool = {"site.low_c": 4, "site.high_c": 5, "site.manual_rain_mm_h": 2, "sky.base_m": 900}
    world = World(load_scenario("fair", cool))
    snapshot, heights_m = world.snapshot, np.linspace(200, 880, 35)
    air = world.sample(column(heights_m))
    assert world.sample((0, 0, snapshot.freezing_level_m)).air_c == pytest.approx(0, abs=1e-9)
    assert snapshot.snow_share_at([200, snapshot.freezing_level_m]) == pytest.approx(
        [0, 1], abs=0.02
    )
    by_wet_bulb = physics.wet_bulb_c(air.air_c, air.relative_humidity, air.pressure_hpa)
    assert air.snow_mm_h / 2 == pytest.approx(physics.snow_share(by_wet_bulb))
    assert air.sleet_mm_h[0] == 0 < 1.5 < air.sleet_mm_h.max()


def test_the_decks_snow_is_what_shortens_the_view():
    snapshot = World(load_scenario("snow")).snapshot
    rest_per_m = snapshot.haze_per_m + physics.air_extinction_per_m(snapshot.site_elevation_m)
    snow_per_m = physics.snow_extinction_per_m(snapshot.site.precipitation_mm_h)
    total_per_m = snow_per_m + snapshot.fog_per_m + rest_per_m
    assert 3.912 / total_per_m == pytest.approx(snapshot.site.visibility_m)
    assert snow_per_m > 0.5 * total_per_m


BUSY = {
    "stations": [
        {"position_m": [9000, 0], "air_c": 9, "dew_point_c": 3}
        | {"sea_level_pressure_hpa": 1000, "visibility_m": 9000}
    ],
    "wind": {"levels": [[0, 5, 240], [3000, 15, 270]], "gust_strength": 0.5},
    "convection": {"blue_share": 0.1},
    "effect_volumes": [EffectVolume(radius_m=9000, light=0.5, lift_mps=lambda x, y, z, t: x / 1e4)],
}


@pytest.mark.parametrize(("name", "keys", "hour"), [("soaring", {}, 17.5), ("front", BUSY, 10)])
def test_a_point_has_the_same_conditions_however_it_is_asked_for(name, keys, hour):
    """Far-flung batches are split among squares, passes and threads, and thermals are kept."""
    world = World(load_scenario(name, keys))
    world.step_to(hour)
    spread_m = np.repeat([[2e4, 2e4, 3e3], [4e5, 4e5, 3e3]], (5000, 30), axis=0)
    points_m = np.random.default_rng(1).uniform((-1, -1, 0.1), 1, spread_m.shape) * spread_m
    many = flattened(world.sample(points_m))
    world.step(0)
    for at in (*range(0, 5000, 50), *range(5000, 5030, 6)):
        for field, value in flattened(world.sample(points_m[at])).items():
            assert value == pytest.approx(many[field][at], abs=1e-6), (at, field)


@pytest.mark.parametrize("name", ["soaring", "storm"])
def test_sampled_cloud_and_sunlight_are_those_that_are_drawn(name):
    world = World(load_scenario(name))
    clouds, points_m = world.snapshot.clouds, POINTS_M * (1, 1, 0.25)
    air = world.sample(points_m)
    assert air.cloud_density.any()
    assert air.cloud_density == pytest.approx(clouds.density_at(points_m))
    depth = clouds.sun_column(points_m, world.snapshot.to_sun)
    assert air.sunlight == pytest.approx(np.exp(-depth), abs=1e-6)


def test_no_points_have_no_conditions():
    for name in ("storm", "front", "soaring"):
        air = World(load_scenario(name)).sample(np.empty((0, 3)))
        assert air.wind_mps.shape == (0, 3)
        assert air.air_c.shape == air.surface.land_cover.shape == (0,)


def test_a_step_never_calls_a_volumes_function():
    calls = []
    volume = EffectVolume(drift=False, light=lambda x, y, z, t: calls.append(t) or 0.5)
    world = World(load_scenario("fair", {"effect_volumes": [volume]}))
    world.sample((0, 0, 300))
    world.step(1)
    assert calls == [0]


def test_a_wind_table_leaves_the_cirrus_in_the_cloud_cover():
    plain, windy = (
        World(load_scenario("fair", {"sky.high_cover": 0.8} | keys)).sample(POINTS_M)
        for keys in ({}, {"wind": {"gust_hz": 0.2}})
    )
    assert windy.cloud_cover.mean() == pytest.approx(plain.cloud_cover.mean(), abs=0.03)
