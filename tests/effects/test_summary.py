import dataclasses
import math

import numpy as np
import pytest

from acron import World, effects, load_scenario
from acron.core.errors import InputError
from acron.terrain import LandCover
from acron.world import bundled_scenarios

FARM_M, LAKE_M, HIGH_M = (0, 0, 202), (-620, 1800, 176), (0, 0, 9000)


@pytest.fixture(scope="module")
def fair():
    return World(load_scenario("fair"))


def at(world, point_m, **assumed):
    return effects.report(world.sample(point_m), effects.Assumptions(**assumed))


def test_a_report_is_the_functions_of_the_conditions(fair):
    here = fair.sample((0, 0, 1200))
    report = effects.report(here)
    air = here.air_c, here.relative_humidity, here.pressure_hpa
    assert report["wet_bulb_c"] == effects.wet_bulb_c(*air)
    assert report["engine_power_index"] == effects.engine_power_index(effects.air_density(*air))
    assert report["tide_m"] == effects.tide_m(fair.snapshot.local_time.timestamp())
    assert {type(value) for value in report.values()} == {float, int, str}


def test_what_does_not_apply_is_left_out(fair):
    farm, lake, high = (at(fair, point_m) for point_m in (FARM_M, LAKE_M, HIGH_M))
    assert high.keys() - farm.keys() == {"useful_consciousness_s"}
    assert {
        "traction_index",
        "fire_spread_index_mps",
        "cone_index_kpa",
    } <= farm.keys() - lake.keys()
    snowy = at(World(load_scenario("snow")), FARM_M)
    assert snowy.keys() ^ farm.keys() == {"avalanche_slope_index", "fire_spread_index_mps"}
    airborne = effects.report(dataclasses.replace(fair.sample(FARM_M), surface=None))
    assert "wbgt_c" in airborne
    assert "frost_depth_m" not in airborne


def test_many_points_give_what_each_gives_alone(fair):
    many = at(fair, [FARM_M, LAKE_M, HIGH_M])
    for row, point_m in enumerate((FARM_M, LAKE_M, HIGH_M)):
        applying = {
            name: values[row]
            for name, values in many.items()
            if values[row] != "" and values[row] == values[row]
        }
        assert applying == pytest.approx(at(fair, point_m))
    assert all(values.shape == (0,) for values in at(fair, np.empty((0, 3))).values())


@pytest.mark.parametrize(
    ("cover", "soil_moisture", "state", "cone_kpa"),
    [
        (LandCover.GRASS, 0.0, "dry", 1500),
        (LandCover.GRASS, 1.0, "mud", 150),
        (LandCover.MARSH, 0.0, "mud", 150),
        (LandCover.ROAD, 1.0, "dry", None),
        (LandCover.ROCK, 1.0, "dry", None),
        (LandCover.SNOW, 1.0, "snow", None),
        (LandCover.GLACIER, 1.0, "snow", None),
    ],
)
def test_the_ground_is_that_of_its_cover(fair, cover, soil_moisture, state, cone_kpa):
    here = fair.sample(FARM_M)
    below = dataclasses.replace(
        here.surface, land_cover=cover.value, soil_moisture=soil_moisture, wetness=0.0
    )
    report = effects.report(dataclasses.replace(here, surface=below))
    assert report["surface_state"] == state
    assert report.get("cone_index_kpa") == pytest.approx(cone_kpa)
    assert ("avalanche_slope_index" in report) == (state == "snow")


def test_the_edge_of_space_has_a_report(fair):
    assert at(fair, (0, 0, 90_000))["engine_power_index"] < 1e-5
    assert at(fair, [FARM_M, (0, 0, 1e6)])["wbgt_c"][0] == pytest.approx(at(fair, FARM_M)["wbgt_c"])


def test_height_weakens_engines_and_strengthens_the_sun(fair):
    low, high = at(fair, FARM_M), at(fair, HIGH_M)
    assert high["engine_power_index"] < high["turbo_power_index"] < low["engine_power_index"]
    assert high["uv_index"] > 1.5 * low["uv_index"]
    assert high["seeing_index"] < low["seeing_index"]


def test_someone_standing_feels_the_wind_of_the_weather_report():
    world = World(load_scenario("snow", {"site.wind_mps": 10}))
    site = world.snapshot.site
    expected_c = effects.wind_chill_c(site.air_c, site.wind_mps)
    assert at(world, (0, 0, 200))["wind_chill_c"] == pytest.approx(expected_c)


def test_a_foggy_dawn_ducts_and_noon_does_not(fair):
    world = World(load_scenario("fog"))
    world.step_to(4)
    assert at(world, FARM_M)["link_margin_db"] > at(fair, FARM_M)["link_margin_db"] + 2


def test_assumptions_are_used_and_checked(fair):
    usual = at(fair, FARM_M)
    changed = at(fair, FARM_M, distance_m=1e5, slip=0.02, ozone_du=400, fetch_m=50)
    for name in ("link_margin_db", "traction_index", "uv_index", "wave_height_m"):
        assert changed[name] < usual[name]
    with pytest.raises(InputError, match="sky_wave_hz"):
        effects.Assumptions(sky_wave_hz=math.nan)


HARSH = [
    {"site.low_c": -90, "site.high_c": -85, "site.wind_mps": 100, "site.turbulence_intensity": 1},
    {"site.low_c": 59, "site.high_c": 60, "site.dew_point_c": 40, "site.wind_mps": 0},
    {"site.manual_rain_mm_h": 300, "site.prior_rain_mm": 5000, "site.prior_rain_hours": 1e300},
]


@pytest.mark.parametrize(
    ("name", "overrides"),
    [(name, {}) for name in bundled_scenarios()] + [("fair", harsh) for harsh in HARSH],
)
def test_every_world_has_a_finite_report_everywhere(name, overrides):
    world = World(load_scenario(name, overrides))
    points_m = np.random.default_rng(3).uniform((-2e4, -2e4, 0), (2e4, 2e4, 1), (60, 3))
    points_m[:, 2] = 30_000 * points_m[:, 2] ** 3
    for _ in range(3):
        here = world.sample(points_m)
        report = effects.report(here)
        land = here.surface.land_cover != LandCover.WATER
        assert np.isfinite(report["traction_index"][land]).all()
        for effect, values in report.items():
            if values.dtype.kind == "f":
                assert not np.isinf(values).any(), effect
        for always in ("wbgt_c", "air_density_kg_m3", "wet_bulb_c", "path_loss_db", "river_rise_m"):
            assert np.isfinite(report[always]).all()
        world.step(20_000)
