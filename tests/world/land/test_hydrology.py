"""The river, the frost and the ground follow the world's own rain and temperature."""

import numpy as np
import pytest

from acron import World, effects, load_scenario

HOUR_S = 3600
FARM_M = (0, 0, 202)
RAIN = {
    "site.start_hour_local": 10,
    "site.rain": True,
    "site.rain_start_h": 11,
    "site.rain_end_h": 15,
    "site.rain_total_mm": 50,
}


def world_of(overrides, name="fair"):
    return World(load_scenario(name, overrides))


def history(world, hours, step_s=600):
    snapshots = [world.snapshot]
    for _ in range(hours * HOUR_S // step_s):
        world.step(step_s)
        snapshots.append(world.snapshot)
    return snapshots


def test_the_river_peaks_after_the_rain_and_carries_off_a_part_of_it():
    snapshots = history(world_of(RAIN), hours=40)
    rain_mm_h = np.array([it.site.rain_mm_h for it in snapshots])
    flow_m3_s = np.array([it.land.river_flow_m3_s for it in snapshots]) - 0.5
    assert 3 < (flow_m3_s.argmax() - rain_mm_h.argmax()) / 6 < 6
    assert 0.2 < flow_m3_s.sum() * 600 / (50e6 * 0.05) < 0.6
    assert snapshots[0].land.river_rise_m == 0
    assert max(it.land.river_rise_m for it in snapshots) > 0.8
    assert snapshots[-1].land.river_rise_m < 0.01


@pytest.mark.parametrize(("name", "overrides"), [("fair", RAIN), ("snow", {}), ("storm", {})])
def test_the_size_of_a_step_does_not_matter(name, overrides):
    whole, divided = world_of(overrides, name), world_of(overrides, name)
    whole.step(7 * 1500)
    for _ in range(1500):
        divided.step(7)
    assert whole.snapshot.land == divided.snapshot.land
    assert whole.snapshot.land.river_rise_m + whole.snapshot.land.frost_depth_m > 0.05


def test_the_river_rises_smoothly_between_ticks():
    world = world_of({"site.manual_rain_mm_h": 20})
    world.step(HOUR_S)
    rises_m = np.diff([it.land.river_rise_m for it in history(world, hours=1, step_s=20)])
    assert 0 < rises_m.min() <= rises_m.max() < 4 * rises_m.min()


def test_prior_rain_is_still_in_the_river():
    def rise_m(hours):
        overrides = {"site.prior_rain_mm": 30, "site.prior_rain_hours": hours}
        return world_of(overrides).snapshot.land.river_rise_m

    assert rise_m(4) > rise_m(12) > 0.1 > rise_m(48)


def test_snow_reaches_the_river_only_when_it_melts():
    cold = world_of(RAIN | {"site.low_c": -15, "site.high_c": -8})
    cold.step(10 * HOUR_S)
    assert cold.snapshot.site.lying_snow_mm == pytest.approx(50)
    assert cold.snapshot.land.river_rise_m < 1e-6
    thaw = world_of({"site.snow_depth_cm": 40, "site.low_c": 5, "site.high_c": 12})
    thaw.step(10 * HOUR_S)
    assert thaw.snapshot.land.river_rise_m > 0.2


def test_snow_on_a_full_pack_does_not_reach_the_river():
    world = world_of(RAIN | {"site.low_c": -15, "site.high_c": -8, "site.snow_depth_cm": 1990})
    world.step(6 * HOUR_S)
    assert world.snapshot.site.lying_snow_mm == 2000
    assert world.snapshot.land.river_rise_m < 1e-6


def test_a_climate_starts_with_the_frost_that_a_run_from_summer_reaches():
    def started(year, month):
        return world_of({"climate": "continental", "site.year": year, "site.month": month})

    summer, winter = started(2026, 8), started(2027, 2)
    assert summer.snapshot.land.frost_depth_m == 0
    summer.step((winter.snapshot.local_time - summer.snapshot.local_time).total_seconds())
    reached_m = summer.snapshot.land.frost_depth_m
    # A short day's mean lies about a degree under that of its midday and its midnight.
    assert 0.9 * reached_m < winter.snapshot.land.frost_depth_m < reached_m
    assert reached_m > 1


def test_frost_is_that_of_the_sites_temperatures():
    world = world_of({"site.low_c": -14, "site.high_c": 4})
    frost = effects.Frost((world.snapshot.land.frost_depth_m / 0.05) ** 2)
    frost.thawing_degree_days = (world.snapshot.land.thaw_depth_m / 0.05) ** 2
    snapshots = history(world, hours=72)
    for snapshot in snapshots[1:]:
        frost.step(600, snapshot.site.air_c)
    assert world.snapshot.land.frost_depth_m == pytest.approx(frost.frost_depth_m, rel=0.01)
    assert frost.frost_depth_m > 0.15
    assert max(it.land.thaw_depth_m for it in snapshots) > 0.02  # in the afternoons


def test_rain_turns_the_ground_to_mud_and_it_dries_again():
    world = world_of(RAIN)
    states = []
    for hours in (0, 4, 24 * 8):
        world.step(hours * HOUR_S)
        report = world.effects(world.sample(FARM_M))
        states.append((report["surface_state"], report["passability_index"] == 1))
    assert states == [("dry", True), ("mud", False), ("dry", True)]


@pytest.mark.parametrize("hours", [0, 0.5, 3])
def test_the_surface_at_the_site_is_the_sites_state(hours):
    world = world_of({}, "storm")
    world.step(hours * HOUR_S)
    surface, site = world.sample((0, 0, 3000)).surface, world.snapshot.site
    assert surface.above_ground_m == 2800
    for name in ("air_c", "relative_humidity", "pressure_hpa", "wind_mps", "net_radiation_wm2"):
        assert getattr(surface, name) == pytest.approx(getattr(site, name)), name


def test_sunshine_at_a_point_follows_the_cloud_over_it():
    world = world_of({"site.start_hour_local": 13}, "overcast")
    under, over = (world.sample((0, 0, z_m)) for z_m in (202, 14_000))
    assert under.cloud_cover > 0.9
    assert over.cloud_cover == 0
    assert over.ghi_wm2 == pytest.approx(world.snapshot.site.clear_ghi_wm2)
    assert under.ghi_wm2 < 0.4 * over.ghi_wm2
    assert under.direct_share < 0.2 < 0.8 < over.direct_share
