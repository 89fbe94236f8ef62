"""Commands to a running world."""

import datetime
import math
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pvlib
import pytest

from acron.atmosphere import CloudVolume
from acron.core.errors import InputError
from acron.world import Scenario, World, load_scenario

GRID = np.meshgrid(*[np.linspace(-20_000, 20_000, 41)] * 2)
RAINY = {"sky": {"genus": "nimbostratus"}, "site": {"wind_mps": 9, "wind_from_deg": 20}}
SMALL = {"depth_m": 7000, "body_radius_m": 2000, "anvil_radius_m": 3000, "seed": 1}
DENVER = "KDEN 151753Z 36010KT 2SM -RA OVC008 08/07 A3002"


def trace(world, seconds, step_s):
    """Rows of what is drawn and felt, each scaled so that 1 is a great change."""
    rows = []
    for count in range(round(seconds / step_s) + 1):
        world.step(step_s if count else 0)
        now, deck = world.snapshot, world.snapshot.clouds.deck
        heroes, sheets = now.clouds.heroes, now.clouds.sheets
        rows.append(
            [
                *(deck.cover, deck.stratiform, deck.base_m / 1500, deck.depth_m / 1500),
                *np.divide(deck.offset_m, 3000),
                *np.divide(now.steady_wind_mps, 20),
                *(now.site.air_c / 30, now.site.rain_mm_h / 20, now.site.storm_darkness),
                *(now.site.surface_wetness / 3, now.fog_per_m * 50, now.haze_per_m * 1e3),
                sum(sheet.cover for sheet in sheets),
                sum(hero.scale * (hero.strength + hero.anvil) for hero in heroes) / 8,
            ]
        )
    return np.array(rows)


def largest_change(rows):
    return np.abs(np.diff(rows, axis=0)).max()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("storm", "snow"),
        ("fair", "squall"),
        ("squall", Scenario(metar=DENVER)),
        ("fog", Scenario(climate="maritime", sky={"high_genus": "cirrostratus"})),
    ],
    ids=["storm to snow", "fair to squall", "squall to METAR", "fog to a climate"],
)
def test_nothing_jumps_in_a_blend(first, second):
    world = World(load_scenario(first))
    before = trace(world, 2, 1)
    world.blend_to(second, 150)
    rows = np.vstack([before, trace(world, 160, 1)])
    assert largest_change(rows) < 0.035
    assert np.abs(rows[-1] - rows[0]).max() > 0.3


def test_a_blend_that_is_interrupted_again_and_again_neither_jumps_nor_piles_up():
    world, targets = World(load_scenario("fair")), [Scenario(**RAINY), load_scenario("fog")]
    rows = []
    for count in range(14):
        world.blend_to(targets[count % 2], 300)
        rows.append(trace(world, 8, 1))
    assert largest_change(np.vstack(rows)) < 0.03
    assert len(world._simulation.blend.compiled) <= 6


def test_a_blend_ends_in_the_other_weather_at_the_worlds_own_place_and_time():
    place = {"latitude_deg": -33, "month": 1, "start_hour_local": 14, "seed": 9}
    world = World(Scenario(site=place, terrain={"elevation_m": 900}))
    unblended = World(world.scenario)
    reference = World(
        Scenario(sky=RAINY["sky"], site=RAINY["site"] | place, terrain=world.scenario.terrain)
    )
    world.set_cover(0)
    world.set_wind(30, 90)
    world.set_manual_rain(50)
    world.step(0)
    world.blend_to(Scenario(**RAINY), 600)
    for each in (world, unblended, reference):
        each.step(7200)
    now, expected = world.snapshot, reference.snapshot
    assert (now.local_time, now.to_sun) == (
        unblended.snapshot.local_time,
        unblended.snapshot.to_sun,
    )
    for name in ("air_c", "rain_mm_h", "wind_mps", "wind_from_deg", "pressure_hpa", "cloud_cover"):
        assert getattr(now.site, name) == pytest.approx(getattr(expected.site, name), rel=1e-4)
    assert now.clouds.deck.base_m == expected.clouds.deck.base_m == 1600
    assert (world.target.sky.genus, world.scenario.sky.genus) == ("nimbostratus", None)


def test_the_other_scenarios_storm_stands_as_it_opens_and_then_keeps_its_timetable():
    world, storm = World(load_scenario("night")), World(load_scenario("storm"))
    world.blend_to("storm", 300)
    world.step(300)
    assert np.array(world.snapshot.shafts) == pytest.approx(np.array(storm.snapshot.shafts))
    assert world.snapshot.clouds.heroes[0].shape is storm.snapshot.clouds.heroes[0].shape
    world.step(17 * 60)
    assert world.snapshot.site.rain_total_mm == 0
    world.step(17 * 60)
    assert world.snapshot.site.rain_total_mm == pytest.approx(9, rel=0.01)


def test_a_blend_in_no_time_is_a_cut():
    world = World(load_scenario("storm"))
    world.blend_to(Scenario(**RAINY), 0)
    world.step(0)
    assert (world.snapshot.clouds.heroes, world.snapshot.site.rain_mm_h) == ((), 2)
    world.blend_to("storm", 0)
    world.step(0)
    assert (world.snapshot.clouds.heroes[0].scale, world.snapshot.site.rain_mm_h) == (1, 0)


def test_in_a_blend_the_state_the_ground_and_samples_agree_and_the_rain_adds_up():
    world = World(load_scenario("storm", {"site.start_hour_local": 15.8}))
    world.blend_to(Scenario(**RAINY), 1200)
    rates_mm_h = [0.0]
    for _ in range(130):
        world.step(10)
        site = world.snapshot.site
        rates_mm_h.append(site.rain_mm_h)
        expected = site.rain_mm_h, site.surface_wetness, site.storm_darkness, site.puddles
        assert world.snapshot.ground(0, 0)[:4] == pytest.approx(expected, abs=1e-9)
        here = world.sample((0, 0, world.terrain.site_elevation_m))
        assert here.visibility_m == pytest.approx(site.visibility_m, rel=0.01)
    assert site.rain_total_mm == pytest.approx(np.trapezoid(rates_mm_h) * 10 / 3600, rel=0.02)


def test_rain_waits_for_its_cloud():
    world = World(Scenario(sky={"cover": 0}))
    world.blend_to(Scenario(**RAINY), 600)
    world.step(200)
    assert 0.2 < world.snapshot.clouds.deck.cover < 0.3
    assert world.snapshot.site.rain_mm_h < 0.05


def test_set_wind_is_reached_and_the_clouds_drift_is_its_integral():
    world = World(Scenario(site={"start_hour_local": 2, "turbulence_intensity": 0}))
    world.set_wind(20, 10, over_s=40)
    winds_mps = [world.sample((0, 0, 2000)).wind_mps[:2]]
    for _ in range(100):
        world.step(1)
        winds_mps.append(world.sample((0, 0, 2000)).wind_mps[:2])
    assert largest_change(np.array(winds_mps)) < 2.2
    site = world.snapshot.site
    assert (site.wind_mps, site.wind_from_deg) == pytest.approx((20, 10))
    run_m = np.trapezoid(winds_mps, axis=0)
    assert math.dist(world.snapshot.clouds.deck.offset_m, run_m) < 0.02 * math.hypot(*run_m)

    world.set_wind(None)
    world.step(20)
    untouched = World(world.scenario)
    untouched.step(120)
    assert world.snapshot.site.wind_mps == untouched.snapshot.site.wind_mps


def test_set_cover_is_reached_held_and_given_back():
    world, untouched = World(Scenario()), World(Scenario())
    world.set_cover(0.9)
    assert largest_change(trace(world, 20, 0.25)) < 0.03
    world.step(3 * 86_400)
    assert world.snapshot.clouds.deck.cover == 0.9
    assert world.snapshot.site.cloud_cover == pytest.approx(1 - 0.1 * 0.95)  # with the cirrus
    world.set_cover(None, over_s=0)
    world.step(0)
    untouched.step(3 * 86_400 + 20)
    assert world.snapshot.clouds.deck.cover == untouched.snapshot.clouds.deck.cover


def test_a_value_that_is_set_in_every_frame_is_followed():
    world = World(Scenario(sky={"cover": 0}))
    for _ in range(200):
        world.set_cover(1)
        world.step(0.1)
    assert world.snapshot.clouds.deck.cover > 0.8


@pytest.mark.parametrize(
    ("hour", "date", "expected"),
    [
        (6.5, None, "2026-09-05T06:30"),
        (0, None, "2026-09-05T00:00"),
        (24, None, "2026-09-06T00:00"),
        (12, "1999-12-24", "1999-12-24T12:00"),
        (17.25, datetime.date(2200, 3, 1), "2200-03-01T17:15"),
    ],
)
def test_set_time_moves_the_sun_and_leaves_the_storm_as_it_was(hour, date, expected):
    world, untouched = World(load_scenario("storm")), World(load_scenario("storm"))
    for each in (world, untouched):
        each.step(600.1)
    world.set_time(hour, date)
    world.step(0)
    now = world.snapshot
    assert now.local_time.isoformat(timespec="minutes") == f"{expected}-04:00"
    sun = pvlib.solarposition.spa_python(pd.DatetimeIndex([now.local_time]), 40.47, -86.99)
    assert now.site.sun_elevation_deg == pytest.approx(sun["elevation"].iloc[0], abs=0.05)
    assert now.clouds.deck.offset_m == untouched.snapshot.clouds.deck.offset_m
    assert now.ground(*GRID).wetness == pytest.approx(
        untouched.snapshot.ground(*GRID).wetness, abs=1e-6
    )
    world.step(1500)
    assert world.snapshot.site.sim_s == 2100.1
    assert world.snapshot.site.rain_total_mm == pytest.approx(9, rel=0.01)


def test_set_time_takes_a_planned_rain_and_a_blend_along():
    world = World(load_scenario("overcast"))  # rain in 2.5 hours
    world.set_cover(0.2, over_s=100)
    world.step(30)
    cover = world.snapshot.clouds.deck.cover
    world.set_time(3)
    world.step(0)
    assert world.snapshot.clouds.deck.cover == pytest.approx(cover)
    world.step_to(5.4)
    assert world.snapshot.site.rain_total_mm == 0
    world.step_to(12)
    assert world.snapshot.site.rain_total_mm == pytest.approx(18)


def test_a_spawned_storm_grows_from_nothing_rains_flashes_wets_the_ground_and_goes():
    world = World(Scenario())
    before = trace(world, 4, 4)
    world.spawn_storm((5000, -3000), life_h=0.5, rain_mm_h=60, speed_mps=4, **SMALL)
    assert largest_change(np.vstack([before, trace(world, 480, 4)])[:, -1]) < 0.01
    now = world.snapshot
    assert now.shafts[0][:2] == pytest.approx((5000, -3000))
    assert now.ground(5000, -3000).rain_mm_h > 20
    assert world.sample((5000, -3000, 4000)).cloud_density > 0
    world.step(600)
    assert len(world.snapshot.strikes(484, 1084)) > 10
    assert world.snapshot.ground(5000, -3000).wetness > 0.8  # the shaft has just passed
    assert world.snapshot.ground(-5000, 3000).wetness == 0
    world.step(720)
    assert world.snapshot.storms == world.snapshot.clouds.heroes == ()


def test_a_spawned_storm_does_not_flash_where_the_scenario_has_lightning_off():
    world = World(Scenario(sky={"lightning": False}))
    world.spawn_storm((0, 0), flashes_per_min=30, **SMALL)
    world.step(0)
    assert world.snapshot.strikes(0, 7200) == ()


def test_the_site_stays_wetter_than_the_ambient_land_once_its_storm_is_forgotten():
    world = World(Scenario(site={"start_hour_local": 22}))
    world.spawn_storm((0, 0), life_h=0.25, rain_mm_h=80, speed_mps=0, **SMALL)
    world.step(1000)
    world.set_cover(0.3)
    world.step(120)
    assert world.snapshot.site.surface_wetness > 0.5
    assert world.snapshot.ground(30_000, 0).wetness == 0


@pytest.mark.parametrize("site", [{}, {"low_c": -15, "high_c": -8}], ids=["rain", "snow"])
def test_ended_storms_do_not_pile_up(site):
    world = World(Scenario(site=site))
    for count in range(24):
        world.spawn_storm((9000 * count, 0), life_h=0.25, speed_mps=0, **SMALL)
        world.step(960)
    assert world.snapshot.swath.committed.cells.size == 1
    assert world.snapshot.swath.committed.strips.size <= 13


def test_too_many_storms_at_once_are_refused_until_some_end():
    world = World(Scenario())
    for count in range(12):
        world.spawn_storm((0, 0), life_h=0.25, speed_mps=0, **SMALL)
        if count == 5:
            world.step(1)
    with pytest.raises(InputError, match="at most 12"):
        world.spawn_storm((0, 0))
    world.step(900)
    world.spawn_storm((0, 0))


def test_a_volume_is_in_the_weather_from_the_next_step_until_it_is_removed():
    world, volume = World(Scenario(sky={"cover": 0})), CloudVolume((2000, 2000, 2000), 16, 16, 16)
    volume.add_sphere((1000, 1000, 1000), 900)
    volume.voxelize()
    volume.origin = (0, 0, 3000)
    densities = []
    for command in (world.add_volume, world.remove_volume):
        command(volume)
        world.step(0)
        densities.append((world.volumes, world.sample((1000, 1000, 4000)).cloud_density > 0))
    assert densities == [((volume,), True), ((), False)]


def test_the_weather_does_not_depend_on_how_time_is_divided():
    commands = [
        lambda world: world.spawn_storm((-2000, 0), grow_s=60, life_h=0.25, **SMALL),
        lambda world: world.set_wind(14, 80, over_s=450),
        lambda world: world.blend_to(Scenario(**RAINY), 500),
        lambda world: (world.set_cover(0.1), world.set_time(4.01)),
        lambda world: world.set_manual_rain(0),
    ]
    ends = []
    for step_s in (3.125, 37.5, 300):
        world = World(load_scenario("storm"))
        for command in commands:
            command(world)
            for _ in range(int(300 / step_s)):
                world.step(step_s)
        end = world.snapshot
        ground = np.array(end.ground(*GRID)).tobytes()
        ends.append((end.site, end.land, end.clouds.deck, end.strikes(0, 1500), ground))
    assert ends[0] == ends[1] == ends[2]


def test_a_swath_that_dries_and_is_rained_on_again_does_not_depend_on_the_steps():
    site = {"rain": True, "rain_start_h": 19, "rain_end_h": 23, "rain_total_mm": 7}
    ends = []
    for steps in (1, 12):
        world = World(Scenario(site=site))
        world.spawn_storm((0, 0), life_h=0.25, **SMALL)
        for _ in range(steps):
            world.step(36_000 / steps)
        ends.append((world.snapshot.swath, np.array(world.snapshot.ground(*GRID)).tobytes()))
    assert ends[0] == ends[1]


def test_commands_do_not_wait_for_a_step_that_is_under_way(monkeypatch):
    world = World(Scenario())
    inside, done = threading.Event(), threading.Event()
    monkeypatch.setattr(world._simulation.model, "step", lambda _: (inside.set(), done.wait(20)))
    with ThreadPoolExecutor(1) as pool:
        step = pool.submit(world.step, 1)
        assert inside.wait(20)
        world.blend_to("fog", 60)
        world.set_time(3)
        world.set_wind(8, 90, over_s=0)
        world.set_cover(0.5, over_s=0)
        world.spawn_storm((0, 0), **SMALL)
        world.remove_volume(None)
        assert not step.done()
        done.set()
    monkeypatch.undo()
    world.step(1)
    now = world.snapshot
    assert (now.local_time.hour, len(now.storms), now.clouds.deck.cover) == (3, 1, 0.5)


def test_threads_may_step_and_command_together():
    world, fog = World(Scenario()), load_scenario("fog")

    def work(share):
        for count in range(15):
            world.set_wind(count, 90 * share)
            world.set_cover(count / 15)
            if count % 5 == 0:
                world.blend_to(fog, 30)
                world.set_time(count)
                world.spawn_storm((0, 0), **SMALL)
            world.step(7)
            assert world.sample((0, 0, 300)).visibility_m > 0

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert (world.snapshot.site.sim_s, len(world.snapshot.storms)) == (420, 12)


@pytest.mark.parametrize(
    ("call", "arguments", "keys", "message"),
    [
        ("blend_to", ("fgo", 60), {}, "did you mean fog"),
        ("blend_to", (None, 60), {}, "takes a Scenario"),
        ("blend_to", ("fog", math.nan), {}, "over_s should be a number"),
        ("set_time", (25,), {}, "the hour should be"),
        ("set_time", (5, "2026-02-30"), {}, "the date should be"),
        ("set_time", (5, datetime.date(1066, 1, 1)), {}, "from 1900 to 2200"),
        ("set_wind", (5,), {}, "needs the bearing"),
        ("set_wind", (-1, 0), {}, "the wind in m/s"),
        ("set_wind", (1, math.inf), {}, "bearing should be"),
        ("set_cover", (50,), {}, "from 0 to 1"),
        ("set_cover", (0.5, -1), {}, "over_s"),
        ("spawn_storm", ((0, 0, 0),), {}, "is x and y"),
        ("spawn_storm", ((0, math.nan),), {}, "finite"),
        ("spawn_storm", ((0, 0),), {"rain_mmh": 5}, "did you mean rain_mm_h"),
        ("spawn_storm", ((0, 0),), {"mature_h": 5}, "give grow_s"),
        ("spawn_storm", ((0, 0),), {"grow_s": 9000}, "raise life_h"),
        ("add_volume", ("cloud",), {}, "takes a CloudVolume"),
    ],
)
def test_a_bad_command_is_refused_at_once(call, arguments, keys, message):
    with pytest.raises(InputError, match=message):
        getattr(World(Scenario()), call)(*arguments, **keys)
