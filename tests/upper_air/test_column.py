"""A world's column of air, against the AFGL atmospheres, physical laws and a sounding."""

import cmath
import json
import math
import zipfile
from pathlib import Path

import numpy as np
import pytest
from scipy.integrate import cumulative_trapezoid

from acron import Scenario, World, load_scenario, load_world, save_scenario
from acron.core.errors import InputError

AFGL = np.genfromtxt(Path(__file__).with_name("afgl_1986.csv"), None, delimiter=",", encoding=None)
PLACES = {  # the latitude and the northern month of each
    "tropical": (15, 4),
    "midlatitude_summer": (45, 7),
    "midlatitude_winter": (45, 1),
    "subarctic_summer": (60, 7),
    "subarctic_winter": (60, 1),
    "us_standard": (45, 4),
}
CLOUDLESS = {"cover": 0, "high_cover": 0}
FLAT = {"kind": "flat"}


def clear_world(sky=CLOUDLESS, **site):
    return World(Scenario(site={"fog": "off", **site}, sky=sky, terrain=FLAT))


def column(world, heights_m, x_m=0.0):
    return world.sample(np.stack(np.broadcast_arrays(x_m, 0.0, heights_m), axis=1))


def level_wind(air):
    return air.wind_mps[..., 0] + 1j * air.wind_mps[..., 1]


def tropopause_m(world, x_m=0.0):
    """The WMO's: where the lapse rate first falls under 2 K/km, above 5 km."""
    heights_m = np.arange(5000.0, 20_000.0, 20.0)
    return heights_m[np.argmax(np.diff(column(world, heights_m, x_m).air_c) > -0.04)]


@pytest.mark.parametrize("hour", [5, 15])
@pytest.mark.parametrize("hemisphere", [1, -1])
@pytest.mark.parametrize("name", PLACES)
def test_it_is_near_the_afgl_atmospheres(name, hemisphere, hour):
    km, hpa, kelvin, ppmv = np.array([row[1:] for row in AFGL.tolist() if row[0] == name]).T
    latitude_deg, month = PLACES[name]
    world = clear_world(
        latitude_deg=hemisphere * latitude_deg,
        month=month if hemisphere > 0 else month + 6 - 12 * (month > 6),
        low_c=kelvin[0] - 277.15,
        high_c=kelvin[0] - 269.15,
        start_hour_local=hour,
    )
    air = column(world, 1000 * km)
    assert air.air_c + 273.15 == pytest.approx(kelvin, abs=10)
    assert air.pressure_hpa[km <= 20] == pytest.approx(hpa[km <= 20], rel=0.05)

    # Murphy and Koop's law for supercooled water, without its small term for the warmest air.
    dew_k = air.dew_point_c + 273.15
    vapour_pa = np.exp(54.842763 - 6763.22 / dew_k - 4.21 * np.log(dew_k) + 0.000367 * dew_k)
    stratosphere = (km >= 18) & (km <= 45)
    ratio = 1e4 * vapour_pa / air.pressure_hpa / ppmv
    assert (np.abs(np.log(ratio[stratosphere])) < np.log(3)).all()
    assert air.relative_humidity[(km >= 20) & (km <= 45)].max() < 0.05
    assert air.relative_humidity[(km >= 8) & (km <= 45)].max() < 0.4


@pytest.mark.parametrize(
    "overrides",
    [
        {"site.start_hour_local": 5},
        {"site.start_hour_local": 16, "site.high_c": 44},
        {"site.low_c": -50, "site.high_c": -46, "site.latitude_deg": 70, "site.month": 1},
    ],
)
def test_it_is_hydrostatic_and_no_steeper_than_the_dry_adiabat(overrides):
    heights_m = np.linspace(200, 40_000, 8000)
    air = column(World(load_scenario("fair", overrides)), heights_m)
    falls = cumulative_trapezoid(9.80665 / (287.05287 * (air.air_c + 273.15)), heights_m, initial=0)
    assert air.pressure_hpa == pytest.approx(air.pressure_hpa[0] * np.exp(-falls), rel=5e-5)
    assert (-np.diff(air.air_c) / np.diff(heights_m)).max() < 0.0102


def test_a_clear_night_has_an_inversion_and_the_air_above_it_keeps_no_hours():
    heights_m = np.array([2, 400, 4000])
    dawn, afternoon = (column(clear_world(start_hour_local=h), heights_m).air_c for h in (6, 16))
    assert dawn[1] > dawn[0] + 1
    assert afternoon[1] < afternoon[0] - 3
    assert afternoon[0] - dawn[0] > 10
    assert afternoon[2] == pytest.approx(dawn[2], abs=0.5)


@pytest.mark.parametrize("report", ["2026/01/15 UEEE", "2026/07/15 NZSP"])
def test_the_air_over_a_very_cold_station_is_warmer_than_its_ground(report):
    date, station = report.split()
    world = World(Scenario(metar=f"{date}\n{station} 150000Z 00000KT 9999 SKC M48/M52 Q1020"))
    air_c = column(world, world.terrain.site_elevation_m + np.arange(0, 25_000, 500)).air_c
    assert air_c[0] == pytest.approx(-48)
    assert air_c[3] > -38
    assert air_c.min() > -75


def test_the_tropopause_moves_with_latitude_season_and_air_mass():
    tropics = tropopause_m(clear_world(latitude_deg=5, low_c=24, high_c=30))
    arctic = tropopause_m(clear_world(latitude_deg=70, month=1, low_c=-25, high_c=-20))
    assert 16_000 < tropics < 18_000
    assert 7000 < arctic < 9500

    world = World(Scenario(climate="continental", site={"month": 7}, terrain=FLAT))
    summer_m = tropopause_m(world)
    world.set_time(12, "2027-01-15")
    world.step(0)
    assert tropopause_m(world) < summer_m - 2000

    air = {"dew_point_c": 2, "sea_level_pressure_hpa": 1010, "visibility_m": 30_000}
    stations = [{"position_m": (x_m, 0), "air_c": c, **air} for x_m, c in ((-9e4, 10), (9e4, 22))]
    world = World(Scenario(stations=stations, terrain=FLAT))
    assert tropopause_m(world, 9e4) > tropopause_m(world, -9e4) + 1000


def test_a_hilltop_has_the_air_of_its_height():
    world = World(load_scenario("fair", {"site.start_hour_local": 6}))
    x_m, y_m = (grid.ravel() for grid in np.meshgrid(*[np.linspace(-3e4, 3e4, 30)] * 2))
    air = world.sample(np.column_stack([x_m, y_m, world.terrain.height_m(x_m, y_m)]))
    assert np.ptp(air.altitude_m) > 200
    for name in ("air_c", "relative_humidity", "pressure_hpa"):
        assert getattr(air.surface, name) == pytest.approx(getattr(air, name))


@pytest.mark.parametrize("keys", [{}, {"wind": {"model": "aloft"}}, {"airmass": {}}])
def test_the_south_mirrors_the_north(keys):
    def winds(latitude_deg, month):
        site = {"latitude_deg": latitude_deg, "month": month, "wind_from_deg": 270, "wind_mps": 6}
        sky = {"streets": True}
        world = World(Scenario(site=site, sky=sky, terrain=FLAT, **keys))
        world.step(600)
        clouds = world.snapshot.clouds
        drifts_m = [complex(*one.offset_m) for one in (clouds.deck, *clouds.sheets)]
        streets = 1j * cmath.rect(1, -math.radians(clouds.deck.streets_deg))
        return np.array([*level_wind(column(world, [2000, 9000])), *drifts_m, streets])

    north, south = winds(40, 7), winds(-40, 1)
    assert np.angle(north[1]) < np.angle(north[0]) <= 0.01  # clockwise with height
    assert np.angle(south) == pytest.approx(-np.angle(north), abs=0.01)


def test_the_anvils_of_tiles_lean_to_the_pole_of_a_westerly_track():
    def bearings_deg(latitude_deg):
        airmass = {"mode": "repeat", "tile": "thunderstorms", "from_deg": 270}
        site = {"latitude_deg": latitude_deg, "start_hour_local": 16}
        storms = World(Scenario(airmass=airmass, site=site, terrain=FLAT)).snapshot.storms
        return [storm.cloud.anvil_toward_deg for storm, _ in storms]

    assert max(bearings_deg(30)) < 80 < 100 < min(bearings_deg(-30))


def test_the_wind_is_strongest_under_the_tropopause():
    world, heights_m = clear_world(), np.arange(1000, 30_000, 500)
    speeds_mps = np.abs(level_wind(column(world, heights_m)))
    assert 8000 < heights_m[speeds_mps.argmax()] < tropopause_m(world) + 1000
    assert speeds_mps[-1] < 0.5 * speeds_mps.max()


def test_an_earlier_releases_southern_world_keeps_its_deck_in_place(tmp_path):
    world = clear_world(latitude_deg=40)  # whose wind turns as the south's then did
    world.step(3600)
    world.save(tmp_path / "north.acron")
    with zipfile.ZipFile(tmp_path / "north.acron") as archive:
        manifest = json.loads(archive.read("world.json"))
    manifest["scenarios"][0]["site"]["latitude_deg"] = -40
    del manifest["backs_in_south"]
    with zipfile.ZipFile(tmp_path / "south.acron", "w") as archive:
        archive.writestr("world.json", json.dumps(manifest))
    offset_m = load_world(tmp_path / "south.acron").snapshot.clouds.deck.offset_m
    assert offset_m == pytest.approx(world.snapshot.clouds.deck.offset_m)


def sounded_wind(levels):
    return -levels[:, 4] * 1j * np.exp(-1j * np.radians(levels[:, 5]))


@pytest.mark.parametrize("source", [{}, {"metar": "KIND 151654Z 27005KT 10SM CLR 24/12 A2992"}])
def test_a_sounding_holds_above_the_boundary_layer(levels, sounding_file, source):
    world = World(Scenario(sounding=sounding_file, sky=CLOUDLESS, **source))
    aloft, site = levels[2:], world.snapshot.site
    air = column(world, aloft[:, 1])
    assert air.air_c == pytest.approx(aloft[:, 2])
    assert air.dew_point_c == pytest.approx(aloft[:, 3])
    assert air.pressure_hpa == pytest.approx(aloft[:, 0], rel=0.005)
    assert level_wind(air) == pytest.approx(sounded_wind(aloft))
    assert world.snapshot.freezing_level_m == pytest.approx(3000 + 2600 * 7 / 20.5)
    assert column(world, [world.terrain.site_elevation_m]).air_c == pytest.approx(site.air_c)

    above_c = column(world, np.arange(15_000, 40_000, 100)).air_c
    assert np.abs(np.diff(above_c)).max() < 0.5
    assert above_c[-1] > -30


def test_clouds_drift_with_a_soundings_wind(sounding_file):
    world = World(Scenario(sounding=sounding_file, sky={"middle_cover": 0.3}))
    before = world.snapshot.clouds
    world.step(100)
    after = world.snapshot.clouds
    heights_m = [world.terrain.site_elevation_m + 1000, *(one.height_m for one in after.sheets)]
    pairs = zip((before.deck, *before.sheets), (after.deck, *after.sheets), strict=True)
    drifts_mps = [(complex(*two.offset_m) - complex(*one.offset_m)) / 100 for one, two in pairs]
    assert drifts_mps == pytest.approx(level_wind(column(world, heights_m)))


def test_hail_melts_under_a_soundings_high_freezing_level(levels, sounding_file, tmp_path):
    header = sounding_file.read_text().splitlines()[0]
    hot = tmp_path / "hot.csv"
    np.savetxt(hot, np.add(levels, (0, 0, 18, 0, 0, 0)), "%g", ",", header=header, comments="")
    shares = []
    for path in (sounding_file, hot):
        world = World(load_scenario("storm", {"sounding": path, "storm.hail": 1}))
        world.step(1700)
        shares.append(world.snapshot.site.hail_share)
    assert shares[0] > 2 * shares[1] > 0


def test_a_blend_passes_to_a_sounding_smoothly(sounding_file):
    world, seen = World(load_scenario("fair", {"sky.cover": 0})), []
    world.blend_to(Scenario(sounding=sounding_file, sky=CLOUDLESS), 600)
    for _ in range(61):
        air = world.sample((0, 0, 9000))
        seen.append((air.air_c, *air.wind_mps))
        world.step(10)
    assert seen[-1][0] == pytest.approx(-41)
    assert np.abs(np.diff(seen, axis=0)).max() < 1


def test_a_saved_world_and_a_saved_scenario_carry_their_sounding(sounding_file, tmp_path):
    (tmp_path / "day.toml").write_text(f'sounding = "{sounding_file.name}"')
    scenario = load_scenario(tmp_path / "day.toml")
    world = World(scenario)
    world.step(500)
    world.save(tmp_path / "day.acron")
    save_scenario(scenario, tmp_path / "copy.toml")
    sounding_file.unlink()
    assert load_scenario(tmp_path / "copy.toml") == scenario
    again = load_world(tmp_path / "day.acron")
    assert again.sample((0, 0, 1800)).air_c == world.sample((0, 0, 1800)).air_c
    assert again.snapshot.clouds.sheets == world.snapshot.clouds.sheets


@pytest.mark.parametrize(("value", "why"), [("nowhere.txt", "cannot read"), (5, "name of a file")])
def test_a_bad_key_is_named(value, why):
    with pytest.raises(InputError, match=f"sounding.*{why}"):
        load_scenario("fair", {"sounding": value})
