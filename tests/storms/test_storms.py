"""Storm cells: their lives, their rain and hail, their tracks and their winds."""

import numpy as np
import pytest

from acron.world import Scenario, World, load_scenario

HOUR_S = 3600
# One shape for all, so that it is voxelised once. It comes from the west, mature at the start.
CELL = {"position_m": (0, 0), "from_deg": 270, "seed": 1}
GRID = np.meshgrid(np.linspace(-20e3, 20e3, 81), np.linspace(-20e3, 20e3, 81))
CROSSING = [
    {**CELL, "position_m": (300, 700), "mature_h": 15.4, "rain_mm_h": 12, "hail": 0.5},
    {**CELL, "position_m": (-900, 2000), "mature_h": 15.3, "from_deg": 10, "rain_mm_h": 9},
    {**CELL, "position_m": (2500, 0), "mature_h": 16.5, "speed_mps": 0, "life_h": 1},
]


def world_of(*cells, sky=None, **site):
    site = {"start_hour_local": 15, **site}
    return World(Scenario(site=site, cells=cells, sky={"cover": 0, **(sky or {})}))


def life(world, steps, step_s):
    """Rows of scale, strength, anvil, and the heaviest rain aloft and on the ground."""
    rows = []
    for _ in range(steps):
        snapshot = world.snapshot
        row = [0.15, 0, 0, 0, 0]
        for hero, (_, stage) in zip(snapshot.clouds.heroes, snapshot.storms, strict=True):
            floor_m = hero.origin_m[2] + hero.scale * hero.shape.floor_m
            assert floor_m == pytest.approx(snapshot.clouds.deck.base_m)
            ground = snapshot.ground(stage.x_m + np.linspace(-4000, 4000, 41), stage.y_m)
            assert snapshot.shafts or not ground.aloft_mm_h.any()
            row = [hero.scale, hero.strength, hero.anvil]
            row += [ground.aloft_mm_h.max(), ground.rain_mm_h.max()]
        rows.append(row)
        world.step(step_s)
    return np.array(rows).T


def test_a_cell_grows_rains_and_decays_without_a_jump():
    world = world_of({**CELL, "mature_h": 16.2})
    scale, strength, anvil, aloft_mm_h, rain_mm_h = life(world, 280, 30)
    assert not world.snapshot.clouds.heroes
    assert (strength[0], strength.max(), anvil.max(), scale.max()) == (0, 1, 1, 1)
    for share in (strength, anvil, scale[(strength + anvil) > 0], rain_mm_h / rain_mm_h.max()):
        assert np.abs(np.diff(share)).max() < 0.1
    assert not anvil[scale < 0.7].any()
    assert anvil[np.flatnonzero(strength)[-1]] > 0.2  # the anvil outlives the towers
    virga, wet = np.flatnonzero(aloft_mm_h), np.flatnonzero(rain_mm_h)
    assert virga[0] + 10 < wet[0] < wet[-1] < virga[-1] - 10
    assert strength[wet].min() > 0.9


def test_the_planned_cell_lives_the_same_life_but_longer():
    plan = {"rain": True, "rain_start_h": 15.8, "rain_end_h": 16.05}
    world = world_of(start_hour_local=11, **plan)
    scale, strength, anvil, _, _ = life(world, 120, 300)
    assert (strength[0], strength[-1], anvil[-1]) == (0, 0, 0)
    assert np.sum(scale * strength * anvil == 1) * 300 >= 4 * HOUR_S


def test_dry_air_under_a_high_base_leaves_only_virga():
    light = {**CELL, "rain_mm_h": 10}
    dry, damp = world_of(light, dew_point_c=-5), world_of(light, dew_point_c=22)
    assert damp.snapshot.site.rain_mm_h > 0.8 * dry.snapshot.ground(0, 0).aloft_mm_h > 0
    assert dry.snapshot.shafts
    assert not dry.snapshot.ground(*GRID).rain_mm_h.any()
    assert not dry.snapshot.ground(*GRID).wetness.any()
    air = dry.sample([(0, 0, z_m) for z_m in (200, 1200, 3000)])
    assert (np.diff(air.rain_mm_h + air.snow_mm_h) > 0).all()
    assert air.rain_mm_h[0] == 0
    assert air.relative_humidity[0] < 0.4


def test_each_cell_has_its_own_shape_shaft_and_wet_track():
    world = world_of({"position_m": (0, 12e3)}, {"position_m": (0, -12e3), "from_deg": 90})
    snapshot = world.snapshot
    first, second = (hero.shape for hero in snapshot.clouds.heroes)
    assert first.size_m != second.size_m
    assert [shaft[:2] for shaft in snapshot.shafts] == [(0, 12e3), (0, -12e3)]
    behind = snapshot.ground([-4500, 6000], [16_500, -12_000])
    assert behind.wetness.min() > 0.5
    assert not behind.rain_mm_h.any()
    assert not snapshot.ground([4500, -6000, 0], [7500, -12_000, 0]).wetness.any()


@pytest.mark.parametrize("season", [{}, {"low_c": -2, "high_c": 3, "snow_depth_cm": 0.5}])
def test_the_ground_at_the_site_is_the_state_where_tracks_cross(season):
    world = world_of(*CROSSING, prior_rain_mm=2, prior_rain_hours=1, **season)
    rates_mm_h = [world.snapshot.site.rain_mm_h]
    for _ in range(900):
        world.step(9.7)
        site, ground = world.snapshot.site, world.snapshot.ground(0, 0)
        expected = site.rain_mm_h, site.surface_wetness, site.storm_darkness, site.puddles
        assert ground[:5] == pytest.approx((*expected, site.snow_cover), abs=1e-9)
        assert ground.hail_share == pytest.approx(site.hail_share)
        rates_mm_h.append(site.rain_mm_h)
    assert site.rain_total_mm > 3
    assert np.trapezoid(rates_mm_h, dx=9.7 / HOUR_S) == pytest.approx(site.rain_total_mm, rel=0.005)


def test_the_size_of_a_step_changes_no_track():
    ends = []
    for step_s in (7.5, 900, 6300):
        world = world_of(*CROSSING)
        for _ in range(int(6300 / step_s)):
            world.step(step_s)
        ends.append((world.snapshot.site, np.array(world.snapshot.ground(*GRID)).tobytes()))
    assert ends[0] == ends[1] == ends[2]


def test_puddles_outlast_the_film_along_a_track_and_then_all_is_even():
    world = world_of(CELL)
    world.step(3 * HOUR_S)
    ground = world.snapshot.ground(0, [0, 9000])
    assert ground.puddles[0] > 0.2 > ground.puddles[1] == ground.wetness[0] == 0
    world.step(24 * HOUR_S)
    assert world.snapshot.swath is None


def test_a_winter_cell_lays_a_track_of_snow():
    world = world_of({**CELL, "rain_mm_h": 15}, low_c=-9, high_c=-4)
    assert world.sample((0, 0, 200)).snow_mm_h == pytest.approx(world.snapshot.site.rain_mm_h)
    world.step(2 * HOUR_S)
    ground = world.snapshot.ground(0, [0, 9000])
    assert ground.snow_cover[0] > 0.8 > ground.snow_cover[1] == ground.wetness[0] == 0


def test_hail_falls_in_the_core_and_melts_more_in_heat():
    mild, hot = (world_of({**CELL, "hail": 0.6}, low_c=c - 8, high_c=c) for c in (20, 36))
    site, air = mild.snapshot.site, mild.sample((0, 0, 200))
    assert site.precipitation == "hail"
    assert air.hail_mm_h == pytest.approx(site.hail_share * site.rain_mm_h)
    assert air.hail_mm_h + air.rain_mm_h == pytest.approx(site.rain_mm_h)
    assert site.hail_share > 2 * hot.snapshot.site.hail_share > 0
    edge = mild.snapshot.ground(3400, 0)
    assert edge.rain_mm_h > edge.hail_share == 0
    assert not world_of(CELL).snapshot.ground(*GRID).hail_share.any()


def test_air_rises_in_the_tower_sinks_in_the_shaft_and_spreads_on_the_ground():
    world = world_of(CELL, wind_mps=0)
    base_m = world.snapshot.clouds.deck.base_m
    up_mps = world.sample([(0, 0, base_m + 5500), (0, 0, 900), (6500, 0, 800)]).wind_mps[:, 2]
    assert up_mps[0] > 15 > up_mps[2] > 2 > -5 > up_mps[1]
    ring_m = np.array([(4000, 0), (0, 4000), (-4000, 0), (0, -4000)])
    low = world.sample(np.column_stack([ring_m, world.terrain.height_m(*ring_m.T) + 10]))
    outward_mps = np.sum(low.wind_mps[:, :2] * ring_m, axis=1) / 4000
    assert outward_mps.argmax() == 0
    assert outward_mps.min() > 2
    assert not world.sample([(12_000, 0, 900), (0, 0, 14_000)]).wind_mps.any()


def test_a_young_cell_lifts_under_its_base_and_a_dying_one_sinks_inside():
    young, dying = (world_of({**CELL, "speed_mps": 0, "mature_h": h}) for h in (15.7, 14.55))
    assert young.sample((0, 0, 1200)).wind_mps[2] > 2
    assert dying.sample((0, 0, 2500)).wind_mps[2] < -2


def test_the_gust_front_comes_before_the_rain_with_cool_rough_air():
    world = World(load_scenario("storm", {"site.turbulence_intensity": 0}))
    calm, still = world.snapshot.site, world.sample((0, 0, 500)).turbulence
    roughest = 0
    while world.snapshot.site.rain_mm_h == 0:
        ahead = world.snapshot
        assert ahead.site.sim_s < HOUR_S / 2, "the rain never came"
        roughest = max(roughest, world.sample((0, 0, 500)).turbulence)
        world.step(20)
    assert np.hypot(*ahead.wind_mps) > calm.wind_mps + 7
    assert calm.wind_from_deg + 10 < ahead.site.wind_from_deg < world.scenario.storm.from_deg
    assert ahead.site.air_c < calm.air_c - 4
    assert roughest > still + 0.4
