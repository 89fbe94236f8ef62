"""Worlds that release 0.1.0 saved open whole, and carry on."""

import json
import zipfile

import numpy as np
import pytest

import acron
from acron.regional import find_airport
from acron.terrain import LandCover, from_lat_lon
from tests.release_0_1.saved_worlds import FOLDER, stored

STORED = {
    one["name"]: one
    for one in map(json.loads, (FOLDER / "stored.jsonl").read_text("utf-8").splitlines())
}


@pytest.fixture(autouse=True)
def own_service(metar_url, monkeypatch):
    monkeypatch.setenv("ACRON_METAR_URL", metar_url)
    monkeypatch.setenv("no_proxy", "*")


def opened(name):
    return acron.load_world(FOLDER / f"{name}.acron")


def assert_has_keys(settings, saved, key=""):
    """A key that was left unset may since have gained a default."""
    if isinstance(saved, dict):
        for name, value in saved.items():
            found = settings[name] if isinstance(settings, dict) else getattr(settings, name)
            assert_has_keys(found, value, f"{key}.{name}")
    elif isinstance(saved, list):
        for found, value in zip(settings, saved, strict=True):
            assert_has_keys(found, value, key)
    elif saved is not None and key != ".version":
        assert settings == pytest.approx(saved), key


def assert_stored(world, expected):
    found = stored(world)
    assert found["exact"] == expected["exact"]
    assert found["stores"] == pytest.approx(expected["stores"], rel=0.1, abs=0.02)
    assert found["air_c"] == pytest.approx(expected["air_c"], abs=1.5)
    assert found["heights_m"] == pytest.approx(expected["heights_m"], abs=10)


def holds_cloud(world, x_m, y_m):
    around = np.linspace(-900, 900, 7)
    grid = np.meshgrid(x_m + around, y_m + around, np.linspace(1500, 3000, 16))
    return world.sample(np.reshape(grid, (3, -1)).T).cloud_density.max() > 0.05


@pytest.mark.parametrize("name", STORED)
def test_a_world_opens_whole_runs_on_and_is_saved_again(name, tmp_path):
    world = opened(name)
    with zipfile.ZipFile(FOLDER / f"{name}.acron") as archive:
        first, *_, last = json.loads(archive.read("world.json"))["scenarios"]
    assert_has_keys(world.scenario, first)
    assert_has_keys(world.target, last or first)
    assert_stored(world, STORED[name])

    world.step(1800)
    here = world.sample((500, 500, 1500))
    assert np.isfinite([here.air_c, here.visibility_m, here.sunlight, *here.wind_mps]).all()
    assert world.snapshot.site.sim_s == pytest.approx(STORED[name]["exact"]["sim_s"] + 1800)
    world.save(tmp_path / "again.acron")
    assert_stored(acron.load_world(tmp_path / "again.acron"), stored(world))


def test_a_planned_storm_rains_itself_out():
    world = opened("plan_in_storm")
    assert world.snapshot.site.rain_mm_h > 4
    assert world.snapshot.strikes(1680, 2280)
    world.step(1800)
    assert world.snapshot.site.rain_total_mm == pytest.approx(9, rel=0.25)


def test_cells_fog_tiles_thermals_and_hill_clouds_are_there():
    assert len(opened("cells").snapshot.clouds.heroes) >= 3
    assert opened("plan_in_fog").snapshot.site.visibility_m < 1000
    assert opened("airmass").snapshot.fronts(0, 0, 200_000)
    assert opened("soaring").snapshot.thermals(0, 0, 20_000)
    assert opened("barrier").snapshot.clouds.heroes


def test_a_climate_keeps_its_records():
    with zipfile.ZipFile(FOLDER / "climate.acron") as archive:
        records = archive.read("scenarios/0/climate.dat")
    assert opened("climate").scenario.climate.days.tobytes() == records


def test_reports_still_come_and_other_stations_keep_their_weather():
    world = opened("metar_stations")
    site = world.scenario.site.latitude_deg, world.scenario.site.longitude_deg
    rotterdam, brussels = (
        world.sample((*from_lat_lon(port.latitude_deg, port.longitude_deg, *site), 0))
        for port in map(find_airport, ("EHRD", "EBBR"))
    )
    assert rotterdam.visibility_m < 1000
    assert brussels.air_c == pytest.approx(17, abs=2)
    world.step(2 * 3600)
    assert world.snapshot.metar.metar.startswith("EHAM 091325Z")
    assert world.snapshot.site.air_c == pytest.approx(11, abs=1)


def test_stations_wind_and_effect_volumes_hold():
    world = opened("by_place")
    west, east = (
        world.sample((x_m, 0, world.terrain.height_m(x_m, 0) + 2)) for x_m in (-30_000, 33_000)
    )
    assert (west.air_c, east.air_c) == pytest.approx((5, 25), abs=2.5)
    assert world.sample((0, 0, 5000)).wind_mps[:2] == pytest.approx((-30, 0), abs=4)
    assert world.sample((900, 0, 400)).visibility_m == pytest.approx(200, rel=0.1)


def test_placed_clouds_stand_and_rain():
    world = opened("placed_clouds")
    for place_m in ((0, 9000), (9000, 0), (0, -9000), (-9000, 0)):
        assert holds_cloud(world, *place_m)
    assert not holds_cloud(world, 0, 0)
    assert world.snapshot.ground(-9000, 0).rain_mm_h > 1


def test_a_cover_map_and_its_patch_hold():
    land = opened("own_terrain").terrain
    covers = [land.land_cover(*place) for place in ((-3000, 0), (3000, -3000), (4000, 4000))]
    assert covers == [LandCover.WOOD, LandCover.SAND, LandCover.TOWN]


def test_a_blend_ends_in_its_target():
    world = opened("mid_blend")
    assert world.target_age_s == pytest.approx(-600)
    world.step(660)
    assert world.snapshot.metar.metar.startswith("EHEH 091025Z")
    assert world.snapshot.site.air_c == pytest.approx(9, abs=1)


def test_wind_and_cover_reach_what_was_set():
    world = opened("time_wind_and_cover")
    assert world.snapshot.site.wind_mps < 8
    world.step(600)
    now = world.snapshot
    assert (now.site.wind_mps, now.site.wind_from_deg) == pytest.approx((14, 45), rel=0.15)
    assert now.clouds.deck.cover == pytest.approx(0.8, abs=0.05)


def test_manual_rain_and_a_changed_plan_go_on_falling():
    assert opened("manual_rain").snapshot.site.rain_mm_h == pytest.approx(12, rel=0.1)
    assert opened("carried_on").snapshot.site.rain_mm_h > 0.2


def test_a_spawned_storm_lives_and_an_ended_one_keeps_its_track():
    ground = opened("spawned_storms").snapshot.ground
    assert ground(-3000, 2000).rain_mm_h > 10
    assert ground(2500, -3500).wetness > 0.5
    assert ground(40_000, 40_000).wetness < 0.1


def test_added_clouds_and_volumes_stay_and_can_be_removed():
    world = opened("added_things")
    assert [holds_cloud(world, x_m, 0) for x_m in (9000, -9000)] == [True, False]
    inside = world.sample((0, 0, 900))
    assert (inside.visibility_m, inside.wind_mps[2]) == pytest.approx((300, 4), rel=0.1)
    assert holds_cloud(world, 0, 9000)
    world.remove_volume(world.volumes[0])
    world.step(0)
    assert not holds_cloud(world, 0, 9000)
