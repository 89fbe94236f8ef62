"""The `State` is the weather at the site, inside any effect volume and under any placed layer."""

import dataclasses
import math

import numpy as np
import pytest

from acron.forecast import forecast
from acron.regional import EffectVolume
from acron.site import Precipitation
from acron.world import World, load_scenario, load_world

STILL = {"drift": False}
LAYER = {"kind": "layer", "radii_m": (3000, 2000), "base_m": 900, "rain_mm_h": 6}
UPWIND = {"position_m": (-3000, 0)}
WEST = {"site.wind_from_deg": 255, "site.wind_mps": 5}
RAINING = {"site.manual_rain_mm_h": 4}


def scenario_of(*volumes, name="fair", keys=None):
    flat = {"terrain.kind": "flat", "effect_volumes": list(volumes)}
    return load_scenario(name, flat | (keys or {}))


def site_of(world):
    return dataclasses.asdict(world.snapshot.site)


@pytest.mark.parametrize(
    ("volume", "keys", "kind"),
    [
        ({"rain_mm_h": 7}, {}, "rain"),
        ({"snow_mm_h": 2}, {}, "snow"),
        ({"snow_mm_h": 4}, RAINING, "sleet"),
        ({"rain_mm_h": 0}, RAINING, "none"),
        ({"visibility_m": 150, "light": 0.3}, {}, "none"),
        ({"rain_mm_h": 7, "low_m": 500}, {}, "none"),
        ({"light": 0.5}, {"clouds": [LAYER]}, "rain"),
        ({}, {"clouds": [LAYER], "site.low_c": -15, "site.high_c": -8}, "snow"),
        ({"rain_mm_h": 0.2}, {"airmass.tile": "cold_front"}, "rain"),
    ],
)
def test_the_state_agrees_with_the_sample_and_the_ground(volume, keys, kind):
    world = World(scenario_of(volume | STILL, keys=keys))
    world.step(45)
    site, here, ground = world.snapshot.site, world.sample((0, 0, 1)), world.snapshot.ground(0, 0)
    assert site.precipitation == kind
    assert site.precipitation_mm_h == pytest.approx(here.precipitation_mm_h, abs=1e-9)
    assert site.precipitation_mm_h == pytest.approx(ground.precipitation_mm_h, abs=1e-9)
    assert site.visibility_m == pytest.approx(here.visibility_m, rel=0.01)
    assert site.storm_darkness == pytest.approx(ground.storm_darkness)
    assert site.surface_wetness == pytest.approx(ground.wetness)


def test_a_volume_dims_the_sunshine_and_leaves_other_places_alone():
    keys = {"airmass.tile": "high"}
    plain = World(scenario_of(keys=keys))
    world = World(scenario_of({"light": 0.25, "rain_mm_h": 3, "visibility_m": 150}, keys=keys))
    site = world.snapshot.site
    assert site.ghi_wm2 == pytest.approx(0.25 * plain.snapshot.site.ghi_wm2)
    assert site.net_radiation_wm2 < 0.5 * plain.snapshot.site.net_radiation_wm2
    assert site.fogginess > 0.9
    assert site.evaporation_mm_h == 0 < plain.snapshot.site.evaporation_mm_h
    assert world.snapshot.ground(1100, 0) == plain.snapshot.ground(1100, 0)


def test_a_passing_volume_leaves_its_rate_times_its_time():
    world = World(scenario_of({"rain_mm_h": 36, "radius_m": 1500, **UPWIND}, keys=WEST))
    world.step(1800)
    east_m, north_m = world.snapshot.clouds.deck.offset_m
    run_m = math.hypot(east_m, north_m)
    chord_m = 2 * math.sqrt(1500**2 - (3000 * north_m / run_m) ** 2)
    site = world.snapshot.site
    assert site.precipitation is Precipitation.NONE
    assert site.rain_total_mm == pytest.approx(36 / 3600 * chord_m / (run_m / 1800), abs=0.02)


@pytest.mark.parametrize("change", ["none", "blend", "added"])
def test_the_total_is_the_integral_of_the_rate(change):
    ramp = {"along": "time", "at": [100, 700], "values": [0, 20]}
    keys = WEST | {"clouds": [LAYER | UPWIND]}
    world = World(scenario_of({"snow_mm_h": ramp, **STILL}, keys=keys))
    if change == "blend":
        world.blend_to(scenario_of(keys=WEST), 590)
    if change == "added":
        world.place_clouds(**LAYER, over_s=1200, drifts=False)
    rates_mm_h = []
    for _ in range(300):
        world.step(2.5)
        rates_mm_h.append(world.snapshot.ground(0, 0).precipitation_mm_h)
        world.step(2.5)
    total_mm = np.sum(rates_mm_h) * 5 / 3600
    assert total_mm > 0.2
    assert world.snapshot.site.rain_total_mm == pytest.approx(total_mm, rel=0.05, abs=0.05)


def test_a_dry_volume_stops_the_total_from_when_it_is_added_until_it_is_removed():
    world, shelter = World(scenario_of(keys=RAINING)), EffectVolume(rain_mm_h=0, drift=False)
    world.step(910)
    world.add_effect_volume(shelter)
    world.step(2000)
    assert world.snapshot.site.rain_total_mm == pytest.approx(4 * 910 / 3600)
    world.remove_effect_volume(shelter)
    world.step(890)
    assert world.snapshot.site.rain_total_mm == pytest.approx(2)


def test_neither_the_step_nor_a_save_changes_the_state(tmp_path):
    scenario = scenario_of({"rain_mm_h": 9, **UPWIND}, keys=WEST | {"clouds": [LAYER | UPWIND]})
    whole, pieces = World(scenario), World(scenario)
    for world in (whole, pieces):
        world.blend_to(scenario_of({"snow_mm_h": 1, **STILL}), 1500)
    whole.step(2000)
    for step_s in (0.25, 7, 392.75):
        pieces.step(step_s)
    assert pieces.snapshot.site.rain_total_mm > 0
    pieces.save(tmp_path / "saved.acron")
    pieces = load_world(tmp_path / "saved.acron")
    for _ in range(32):
        pieces.step(50)
    assert site_of(pieces) == site_of(whole)


@pytest.mark.parametrize(
    ("volumes", "keys"), [([{"rain_mm_h": 9, **UPWIND}], {}), ([], {"clouds": [LAYER | UPWIND]})]
)
def test_a_forecast_has_the_worlds_state(volumes, keys):
    scenario = scenario_of(*volumes, keys=WEST | keys)
    run, world = forecast(scenario, 0.5, 100), World(scenario)
    assert run.columns["rain_total_mm"][-1] > 0.1
    for row in range(len(run)):
        assert all(run.cells(name)[row] == value for name, value in site_of(world).items())
        world.step(100)


def test_the_state_leaves_out_what_a_python_function_sets():
    def never(*_):
        raise AssertionError

    world = World(scenario_of({"rain_mm_h": never, "visibility_m": 300, **STILL}, keys=RAINING))
    world.step(900)
    site = world.snapshot.site
    assert (site.precipitation_mm_h, site.rain_total_mm, site.visibility_m) == pytest.approx(
        (4, 1, 300)
    )
