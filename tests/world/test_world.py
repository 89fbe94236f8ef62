"""The world: its storm cell, its decks, its commands and its clock."""

import dataclasses
import gc
import math
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from acron import physics
from acron.atmosphere import CloudVolume
from acron.core.errors import InputError
from acron.world import Scenario, World, bundled_scenarios, load_scenario

# Rain from 15:48 to 16:03, out of the north-west at 10 m/s.
SHOWER = {
    "start_hour_local": 15.5,
    "rain": True,
    "rain_start_h": 15.8,
    "rain_end_h": 16.05,
    "rain_total_mm": 9,
}
UPWIND = np.array([-1, 1]) / math.sqrt(2)
ACROSS = np.array([1, 1]) / math.sqrt(2)
GRID = np.meshgrid(np.linspace(-30e3, 30e3, 151), np.linspace(-30e3, 30e3, 151))


def world_of(sky=None, storm=None, **site):
    return World(Scenario(site=site, sky=sky or {}, storm=storm or {}))


def share_under_cloud(snapshot, z_m, depth=1.0):
    points_m = np.random.default_rng(0).uniform((-9e4, -9e4, z_m), (9e4, 9e4, z_m), (500, 3))
    return np.mean(snapshot.clouds.sun_column(points_m, (0, 0, 1)) > depth)


def test_the_storm_scenario_opens_on_a_distant_cell_in_clear_air():
    world = World(load_scenario("storm"))
    ((x_m, y_m, _),) = world.snapshot.shafts
    assert 10_000 < math.hypot(x_m, y_m) < 22_000
    assert x_m < 0 < y_m
    assert world.time_scale == 10
    assert not any(world.snapshot.ground(0, 0))
    while world.snapshot.site.rain_mm_h == 0:
        assert world.snapshot.site.visibility_m >= 60_000
        assert world.snapshot.site.sim_s < 1800, "the rain never came"
        world.step(30)


def test_the_other_scenarios_open_as_their_names_say():
    opening = {name: World(load_scenario(name)).snapshot for name in bundled_scenarios()}
    assert 0.3 <= opening["fair"].clouds.deck.cover <= 0.4
    assert 25 <= opening["fair"].site.sun_elevation_deg <= 40
    assert opening["overcast"].clouds.deck.cover > 0.9
    assert opening["overcast"].clouds.deck.stratiform == 1
    assert opening["fog"].site.visibility_m < 1000
    assert -2 < opening["sunset"].site.sun_elevation_deg < 8
    assert opening["night"].to_sun[2] < -0.3
    assert opening["night"].to_moon[2] > 0.3
    assert opening["night"].moon_lit > 0.9
    assert (opening["snow"].site.precipitation, opening["snow"].site.snow_cover) == ("snow", 1)
    mature, young, dying = opening["squall"].clouds.heroes
    assert (mature.scale, mature.strength, mature.anvil) == (1, 1, 1)
    assert young.scale < 0.8
    assert young.anvil == 0
    assert dying.strength < 0.8 < dying.anvil


@pytest.mark.parametrize("start_h", [15.5, 15.9037, 16.2])
def test_the_ground_at_the_site_is_the_state(start_h):
    world = world_of(**{**SHOWER, "start_hour_local": start_h})
    commands = {50: 0, 52: None, 70: 3, 75: None}
    for count in range(260):
        if count in commands:
            world.set_manual_rain(commands[count])
        world.step(23.3)
        site = world.snapshot.site
        expected = site.rain_mm_h, site.surface_wetness, site.storm_darkness, site.puddles
        assert world.snapshot.ground(0, 0)[:4] == pytest.approx(expected, abs=1e-9)


def test_the_swath_is_wet_while_the_farm_is_dry_and_dries_from_behind():
    world = world_of(**SHOWER)
    along_km = np.array([0, 8, 13, 22, 28, 80])
    ground = world.snapshot.ground(*np.outer(UPWIND, 1000 * along_km))
    assert (ground.rain_mm_h > 0).tolist() == [False, False, True, False, False, False]
    assert ground.wetness[[0, 1, 2, 5]].tolist() == [0, 0, 1, 0]
    assert 1 > ground.wetness[3] > ground.wetness[4] > 0
    assert ground.storm_darkness[2] > 0.8
    assert not any(world.snapshot.ground(*(13_000 * UPWIND + 9000 * ACROSS)))


def test_rain_upwind_is_the_sites_rain_later():
    world = world_of(**SHOWER)
    upwind_mm_h = world.snapshot.ground(*(13_000 * UPWIND)).rain_mm_h
    world.step(1300)
    assert world.snapshot.site.rain_mm_h == pytest.approx(upwind_mm_h)


@pytest.mark.parametrize(
    ("change", "storm"),
    [({}, {}), ({"rain_end_h": 16.8}, {}), ({"seed": 5}, {"speed_mps": 14, "from_deg": 200})],
)
def test_all_rain_lies_in_the_shaft_and_under_the_cells_cloud(change, storm):
    snapshot = world_of({"cover": 0, "high_cover": 0}, storm, **{**SHOWER, **change}).snapshot
    x_m, y_m = (axis[snapshot.ground(*GRID).rain_mm_h > 0] for axis in GRID)
    ((centre_x_m, centre_y_m, radius_m),) = snapshot.shafts
    assert x_m.size > 200
    assert np.hypot(x_m - centre_x_m, y_m - centre_y_m).max() <= radius_m
    points_m = np.stack([x_m, y_m, np.full_like(x_m, 300)], axis=1)
    assert snapshot.clouds.sun_column(points_m, (0, 0, 1)).min() > 3


def test_fair_cumulus_stay_fair_while_the_cell_passes():
    stormy, fair = world_of(**SHOWER), world_of(start_hour_local=15.5)
    clear_of_cirrus = 1 - (1 - fair.snapshot.site.cloud_cover) / 0.95
    assert fair.snapshot.clouds.deck.cover == pytest.approx(clear_of_cirrus)
    for world in (stormy, fair):
        world.step_to(15.9)
    assert stormy.snapshot.site.cloud_cover == 1
    assert stormy.snapshot.clouds.deck == fair.snapshot.clouds.deck


@pytest.mark.parametrize("genus", ["cumulus", "stratocumulus", "stratus", "nimbostratus"])
def test_a_low_genus_alone_decides_the_deck(genus):
    snapshot = world_of({"genus": genus}, clouds="clear").snapshot
    deck = snapshot.clouds.deck
    shape = {"cumulus": (0, 1300), "stratocumulus": (0.5, 600), "stratus": (1, 400)}
    assert (deck.stratiform, deck.depth_m) == shape.get(genus, (1, 2600))
    assert (deck.base_m < 500) == (genus == "stratus")
    assert (snapshot.site.rain_mm_h > 0) == (genus == "nimbostratus")
    assert share_under_cloud(snapshot, 200) == pytest.approx(snapshot.site.cloud_cover, abs=0.2)
    assert snapshot.site.cloud_cover > 0.3


@pytest.mark.parametrize(
    ("level", "genus"),
    [("middle", name) for name in ("altocumulus", "altostratus")]
    + [("high", name) for name in ("cirrus", "cirrocumulus", "cirrostratus")],
)
def test_a_sheets_genus_alone_shows_it(level, genus):
    snapshot = world_of({"cover": 0, f"{level}_genus": genus}).snapshot
    sheet = snapshot.clouds.sheets[0]
    assert sheet.genus == genus
    assert (sheet.height_m > 6000) == (level == "high")
    assert share_under_cloud(snapshot, sheet.height_m - 10, depth=0.02) > 0.15


def test_three_decks_take_their_own_keys_and_drift_apart():
    middle = {"middle_genus": "altostratus", "middle_cover": 0.7, "middle_height_m": 3500}
    high = {"high_genus": "cirrocumulus", "high_cover": 0.2, "high_height_m": 11_000}
    world = world_of({"genus": "stratus", "cover": 0.5, "base_m": 600, **middle, **high})
    world.step(600)
    clouds = world.snapshot.clouds
    assert (clouds.deck.cover, clouds.deck.base_m) == (0.5, 600)
    assert [(sheet.cover, sheet.height_m) for sheet in clouds.sheets] == [(0.7, 3500), (0.2, 11e3)]
    assert math.hypot(*clouds.sheets[1].offset_m) > 1.5 * math.hypot(*clouds.deck.offset_m)
    assert world.snapshot.site.cloud_cover == pytest.approx(1 - 0.5 * 0.3 * 0.8)


def test_cumulonimbus_by_name_stands_before_the_camera():
    world = World(Scenario(sky={"genus": "cumulonimbus"}, camera={"bearing_deg": 90}))
    ((x_m, y_m, _),) = world.snapshot.shafts
    assert x_m > 15_000 > 1000 > abs(y_m)
    assert world.snapshot.clouds.heroes[0].anvil == 1


def test_streets_lie_along_the_decks_drift():
    assert world_of().snapshot.clouds.deck.streets_deg is None
    world = world_of({"streets": True}, wind_from_deg=300)
    world.step(600)
    deck = world.snapshot.clouds.deck
    assert deck.streets_deg == pytest.approx(math.degrees(math.atan2(*deck.offset_m)))


def test_fog_fills_the_valley_and_the_ridge_stands_clear():
    world = World(load_scenario("fog", {"site.start_hour_local": "07:55"}))  # before it thins
    x_m = np.linspace(-9000, 0, 91)
    land_m = world.terrain.height_m(x_m, -1900)
    seen_m = world.sample(np.column_stack([x_m, np.full(91, -1900), land_m + 2])).visibility_m
    assert seen_m[land_m.argmin()] < 400 < 10_000 < seen_m[land_m.argmax()]
    for _ in range(144):
        assert land_m.max() > world.snapshot.fog_top_m + 150
        world.step(600)


def test_a_long_rain_is_a_deck_that_rains_everywhere():
    world = world_of(rain=True, rain_start_h=14, rain_end_h=20, rain_total_mm=18)
    world.step_to(15)
    snapshot = world.snapshot
    assert (snapshot.clouds.heroes, snapshot.shafts) == ((), ())
    assert (snapshot.clouds.deck.cover, snapshot.clouds.deck.stratiform) == (1, 1)
    assert snapshot.deck_rain_mm_h == snapshot.site.rain_mm_h > 0
    assert (snapshot.ground(*GRID).rain_mm_h == snapshot.site.rain_mm_h).all()


def test_manual_rain_shows_at_once_closes_the_deck_and_wets_the_ground():
    world = world_of()
    fair = world.snapshot.clouds.deck
    world.set_time_scale(0)
    world.set_manual_rain(20)
    world.step(0)
    snapshot = world.snapshot
    assert (snapshot.deck_rain_mm_h, snapshot.manual_rain_mm_h, snapshot.time_scale) == (20, 20, 0)
    assert snapshot.clouds.deck == fair
    world.step(10)
    assert fair.cover + 0.2 < world.snapshot.clouds.deck.cover < 0.8
    world.step(10)
    assert world.snapshot.clouds.deck.cover == 1
    assert world.snapshot.deck_darkness > 0.7
    world.step(40)
    assert world.snapshot.ground(*GRID).wetness.min() == 1


def test_manual_zero_fades_the_shaft_and_none_brings_it_back():
    world = world_of(**SHOWER)
    planned_mm_h = world.snapshot.ground(*GRID).rain_mm_h.max()
    for command, shares in ((0, (0.5, 0)), (None, (0.5, 1))):
        world.set_manual_rain(command)
        for share in shares:
            world.step(10)
            peak_mm_h = world.snapshot.ground(*GRID).rain_mm_h.max()
            assert peak_mm_h == pytest.approx(share * planned_mm_h, rel=0.02)
            assert bool(world.snapshot.shafts) == (share > 0)


def test_nothing_jumps_at_ticks_midnight_or_commands():
    world = world_of(
        **{**SHOWER, "start_hour_local": 23.95, "rain_start_h": 24, "rain_end_h": 24.25}
    )
    places_m = np.outer(UPWIND, np.linspace(0, 3000, 40))
    commands = {3000: 20, 3070: 0, 3100: 5, 3500: None}
    rows, wetness = [], []
    for count in range(4000):
        if count in commands:
            world.set_manual_rain(commands[count])
        world.step(0.1)
        now, deck = world.snapshot, world.snapshot.clouds.deck
        rows.append(
            [
                *(deck.cover, deck.stratiform, now.site.storm_darkness),
                *(deck.base_m / 1500, deck.depth_m / 1500, now.site.air_c / 2),
                *np.divide(deck.offset_m, 100),
                *np.divide(now.wind_mps, 30),
                *np.multiply(now.to_sun + now.to_moon, 500),
                now.haze_per_m * 1e5,
            ]
        )
        wetness.append(now.ground(*places_m).wetness)
    assert np.abs(np.diff(rows, axis=0)).max() < 0.01
    assert np.abs(np.diff(wetness, axis=0)).max() < 0.01


def test_frame_rate_and_clock_speed_do_not_change_the_weather():
    ends = []
    for step_s in (0.25, 37.5, 750):
        world = world_of(**SHOWER)
        world.set_time_scale(step_s)
        for command in (None, 0, None):
            world.set_manual_rain(command)
            for _ in range(int(750 / step_s)):
                world.step(step_s)
        end = world.snapshot
        ends.append((end.site, end.clouds.deck, np.array(end.ground(*GRID)).tobytes()))
    assert ends[0] == ends[1] == ends[2]


def test_the_revision_rises_with_each_command_and_with_nothing_else():
    world, volume = World(Scenario()), CloudVolume((900, 900, 900), 4, 4, 4)
    commands = [
        lambda: world.set_wind(3, 0),
        lambda: world.set_manual_rain(2),
        lambda: world.set_time(3),
        lambda: world.add_volume(volume),
        lambda: world.remove_volume(volume),
        lambda: world.blend_to("fog", 60),
    ]
    for command in commands:
        before = world.snapshot.revision
        world.step(100)
        command()
        assert world.snapshot.revision == before
        world.step(0)
        assert world.snapshot.around(9000, 0).revision > before


@pytest.mark.parametrize("name", ["storm", "front", "soaring", "barrier", "airports"])
def test_old_commands_and_dead_worlds_are_freed_without_the_collector(name):
    reports = "KDEN 151753Z 36010KT 10SM FEW080 25/07 A3002 KAPA 151753Z 2SM -RA OVC008 12/11"
    world = World(Scenario(metar=reports) if name == "airports" else load_scenario(name))
    world.sample((0, 0, 900))  # compiling leaves cycles of its own
    gc.disable()
    try:
        for _ in range(2):
            blend = world._simulation.blend
            held = [
                blend,
                blend.compiled[0],
                blend.compiled[0].forcing,
                blend.compiled[0].field,
            ]
            held = [weakref.ref(one) for one in held if one]
            del blend
            world.set_time(3)
            world.step(60)
            world.sample((0, 0, 900))
        assert [one() for one in held if one()] == []
        placed = [hero.shape for hero in world.snapshot.clouds.heroes if name == "barrier"]
        held = [weakref.ref(one) for one in (world, world._simulation.blend, *placed)]
        del world, placed
        assert [one() for one in held if one()] == []
    finally:
        gc.enable()


def test_a_snapshot_outlives_later_steps():
    world = world_of(**SHOWER)
    snapshot = world.snapshot
    before = np.array(snapshot.ground(*GRID))
    world.step(3600)
    assert np.array_equal(snapshot.ground(*GRID), before)
    with pytest.raises(dataclasses.FrozenInstanceError):
        snapshot.time_scale = 2


def test_the_deck_drifts_with_the_wind_at_its_height():
    world = world_of()
    assert world.snapshot.clouds.deck.offset_m == (0, 0)
    world.step(1000)
    deck = world.snapshot.clouds.deck
    wind_mps = world.sample((0, 0, deck.base_m)).wind_mps
    assert deck.offset_m == pytest.approx(1000 * wind_mps[:2])


def test_the_sky_table_overrides_the_deck():
    snapshot = world_of({"cover": 0.4, "base_m": 2000, "depth_m": 700, "high_cover": 0}).snapshot
    deck = snapshot.clouds.deck
    assert (deck.cover, deck.base_m, deck.depth_m) == (snapshot.site.cloud_cover, 2000, 700)
    assert (deck.cover, snapshot.clouds.sheets) == (0.4, ())


def test_step_to_goes_to_the_next_time_the_clock_shows_an_hour():
    world = world_of(month=12, day=31, start_hour_local="10:07")
    world.step_to(10 + 7 / 60)
    assert world.snapshot.site.sim_s == 0
    world.step_to(9.5)
    assert world.snapshot.local_time.isoformat() == "2027-01-01T09:30:00-04:00"
    sun = physics.solar_position(1, 9.5, -4, 40.47, -86.99, 2027)
    assert world.snapshot.to_sun == pytest.approx(physics.direction(*sun), abs=1e-4)


def test_threads_may_step_command_and_sample_together():
    world = world_of(**SHOWER)

    def work(share):
        for count in range(100):
            world.set_manual_rain((None, 0, 20)[(share + count) % 3])
            world.step(7)
            assert world.sample((0, 0, 300)).visibility_m > 0

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert world.snapshot.site.sim_s == 2800


@pytest.mark.parametrize("bad", [math.nan, math.inf, -1, 1e12, "fast"])
@pytest.mark.parametrize("call", ["step", "step_to", "set_manual_rain", "set_time_scale"])
def test_bad_commands_are_refused(call, bad):
    with pytest.raises(InputError, match="should be a number from 0"):
        getattr(world_of(), call)(bad)
