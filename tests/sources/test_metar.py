"""Worlds made from METAR reports."""

import datetime
import math

import numpy as np
import pytest
from click.testing import CliRunner

from acron.cli import commands
from acron.core.errors import InputError
from acron.forecast.run import forecast
from acron.terrain import Terrain
from acron.world import World, load_scenario

FOG = "KLXV 151753Z 00000KT 1/16SM FZFG VV001 M05/M05 A3012"
STORM = "KDEN 152053Z 27015G30KT 2SM +TSRA BKN025CB 18/16 A2992"
DAY = """2026/07/15 12:00
KDEN 151153Z 35010KT 10SM SCT120 15/05 A3010
KAPA 151153Z 18005KT 1/2SM FG OVC002 11/11 A3010
KDEN 151253Z 01020KT 3SM RA OVC010 BKN200 09/08 A3000
KDEN 151353Z NIL
KDEN 151453Z 01020KT 2SM +TSRA BKN030CB 10/08 A3000
KDEN 151553Z 01005KT 10SM FEW050 18/08 A3005
"""


def world_of(text, **overrides):
    keys = {key.replace("__", "."): value for key, value in overrides.items()}
    return World(load_scenario("storm", {"metar": text, "metar.month": "2026-07", **keys}))


def above_site(world, up_m):
    return world.sample((0, 0, world.terrain.site_elevation_m + up_m))


@pytest.mark.parametrize(
    ("report", "month", "local"),
    [
        ("KDEN 152053Z", "2026-07", "2026-07-15T14:53-06:00"),
        ("KDEN 010253Z", "2026-01", "2025-12-31T19:53-07:00"),
        ("VNKT 311800Z", "2026-03", "2026-03-31T23:45+05:45"),
        ("NZAA 311200Z", "2025-12", "2026-01-01T01:00+13:00"),
    ],
)
def test_the_clock_is_the_stations(report, month, local):
    now = world_of(f"{report} 9999", metar__month=month).snapshot.local_time
    assert (now + datetime.timedelta(milliseconds=1)).isoformat(timespec="minutes") == local


def test_with_no_month_a_report_is_the_latest_that_it_can_be():
    now = datetime.datetime.now(datetime.UTC)
    scenario = load_scenario("storm", {"metar": f"KDEN {now:%d%H%M}Z 9999"})
    assert abs(World(scenario).snapshot.local_time - now) < datetime.timedelta(seconds=61)


@pytest.mark.parametrize("kind", ["farmland", "flat"])
def test_fog_at_a_high_airport(kind):
    world = world_of(FOG, terrain__kind=kind)
    assert world.terrain.height_m(0, 0) == pytest.approx(3027, abs=2)
    assert world.scenario.camera.position_m[2] == pytest.approx(3030, abs=2)
    assert world.snapshot.clouds.deck.base_m == pytest.approx(3027 + 30, abs=2)
    here = above_site(world, 2)
    assert here.visibility_m == pytest.approx(100.6, abs=1)
    assert here.pressure_hpa == pytest.approx(703.5, abs=2)  # the standard 698.7, at this QNH
    assert above_site(world, 1500).visibility_m > 10_000


def test_a_thunderstorm_stands_over_the_station_with_the_reported_air():
    world = world_of(STORM)
    winds = []
    for _ in range(200):
        world.step(90)
        winds.append(above_site(world, 10).wind_mps)
    snapshot, here = world.snapshot, above_site(world, 2)
    assert np.mean(winds, axis=0)[:2] == pytest.approx((7.7, 0), abs=1.2)
    assert snapshot.site.gust_mps == pytest.approx(15.4, abs=0.1)
    assert (here.air_c, here.dew_point_c) == pytest.approx((18, 16), abs=1)
    assert here.visibility_m == pytest.approx(3219, rel=0.02)
    assert here.rain_mm_h > 7.6
    assert snapshot.site.rain_total_mm == pytest.approx(5 * snapshot.site.rain_mm_h, rel=0.01)
    assert snapshot.site.storm_darkness > 0.4
    assert snapshot.strikes(0, 600)
    assert above_site(world, 4000).cloud_density > 0
    assert snapshot.ground(20_000, 0).rain_mm_h == 0


@pytest.mark.parametrize(("groups", "thunder"), [("VCTS SCT040", True), ("FEW040CB", False)])
def test_a_distant_cell_leaves_the_station_dry(groups, thunder):
    snapshot = world_of(f"KDEN 152053Z 27010KT 10SM {groups} 25/15 A2992").snapshot
    assert (len(snapshot.storms), snapshot.site.rain_mm_h) == (1, 0)
    assert bool(snapshot.strikes(0, 600)) == thunder


@pytest.mark.parametrize(
    ("groups", "kind"),
    [
        ("-FZRA OVC010 M04/M05", "rain"),
        ("-SN OVC010 04/02", "snow"),
        ("RASN OVC010 04/03", "sleet"),
        ("TSGRRA BKN030CB 18/15", "hail"),
        ("-SHSN SCT020 M02/M05", "snow"),
    ],
)
def test_what_falls_is_what_was_seen(groups, kind):
    world = world_of(f"EGLL 151150Z 24005KT 2000 {groups} Q1000")
    here = above_site(world, 2)
    assert world.snapshot.site.precipitation == kind
    assert (here.rain_mm_h > 0, here.snow_mm_h > 0) == (kind != "snow", kind in ("snow", "sleet"))
    assert here.visibility_m == pytest.approx(2000, rel=0.02)


def test_layers_stand_above_the_station():
    world = world_of("KDEN 152053Z 27010KT 10SM SCT040 BKN120 FEW250 25/10 A2992")
    clouds, ground_m = world.snapshot.clouds, world.terrain.site_elevation_m
    heights_m = clouds.deck.base_m, *(sheet.height_m for sheet in clouds.sheets)
    assert np.subtract(heights_m, ground_m) == pytest.approx((1219.2, 3657.6, 7620), abs=1)
    assert clouds.deck.cover == 3.5 / 8
    assert world.snapshot.site.visibility_m > 16_093  # 10SM means at least that


def test_a_file_runs_through_its_first_stations_reports_without_a_jump(tmp_path):
    (tmp_path / "day.txt").write_text(DAY)
    (tmp_path / "day.toml").write_text('metar = "day.txt"')
    world = World(load_scenario(tmp_path / "day.toml"))
    assert world.scenario.metar.reports[1:3] == (("KDEN 151353Z reports no weather",), ("KAPA",))
    rows, titles = [], []
    for _ in range(4 * 360 + 1):
        now = world.snapshot
        sheets = sum(sheet.cover for sheet in now.clouds.sheets)
        deck = now.clouds.deck
        rows.append((now.site.air_c, now.site.rain_mm_h, deck.base_m, deck.cover, sheets))
        titles.append(now.metar.title)
        assert math.cos(math.radians(now.site.wind_from_deg)) > 0.8  # it turns the short way
        world.step(10)
    rows = np.array(rows)
    assert rows[::360, 0] == pytest.approx([15, 9, 9, 10, 18], abs=1)
    assert (rows[::360, 1] > 0).tolist() == [False, True, True, True, False]
    assert [title[7:9] for title in titles[::360]] == ["11", "12", "12", "14", "15"]
    assert (np.abs(np.diff(rows, axis=0)).max(axis=0) < [0.2, 0.6, 15, 0.03, 0.03]).all()

    leap = World(world.scenario)
    leap.step(world.snapshot.site.sim_s)
    assert leap.snapshot.site == world.snapshot.site
    assert forecast(world.scenario, 4).columns["air_c"] == pytest.approx(rows[::360, 0])


def test_a_report_soon_after_the_first_does_not_hide_it():
    world = world_of("KDEN 151147Z 10SM CLR 20/05 KDEN 151152Z 1/4SM FG 10/10")
    assert world.snapshot.site.air_c == pytest.approx(20, abs=1)
    world.step(1800)
    assert world.snapshot.site.air_c == pytest.approx(10, abs=1)


def test_a_station_can_be_named_or_placed():
    assert world_of(DAY, metar__station="kapa").snapshot.site.visibility_m < 810
    place = {"site__latitude_deg": 10, "site__longitude_deg": 60, "terrain__elevation_m": -300}
    world = world_of("QQQQ 150800Z 9999", **place)
    assert (world.snapshot.site.local_hour, world.terrain.height_m(0, 0)) == (12, -300)


def test_a_station_in_no_list_keeps_the_scenarios_place_and_says_so(tmp_path):
    path = tmp_path / "alps.toml"
    path.write_text("[site]\nlatitude_deg = 47\nlongitude_deg = 11\nutc_offset_h = 2\nmonth = 1")
    site = load_scenario(path, {"metar": "2020-06-15 QQQQ 150800Z 9999"}).site
    assert (site.latitude_deg, site.longitude_deg) == (47, 11)
    assert (site.month, site.start_hour_local) == (6, 10)
    assert load_scenario(path, {"metar": "KDEN 150800Z 9999"}).site.longitude_deg < -100

    arguments = ["forecast", "--hours", "0", "--metar", "QQQQ 150800Z 9999"]
    result = CliRunner().invoke(commands, arguments)
    assert result.exit_code == 0
    assert "QQQQ is not in the list of stations" in result.stderr
    assert "latitude 40.47, longitude -86.99" in result.stderr


def test_manual_rain_still_rules():
    world = world_of(STORM)
    world.set_manual_rain(0)
    world.step(60)
    assert world.snapshot.site.rain_mm_h == 0


def test_raised_land_keeps_its_shape():
    x_m = np.linspace(-9000, 9000, 7)
    raised = Terrain("farmland", 1200.0).height_m(x_m, 500) - Terrain().height_m(x_m, 500)
    assert raised == pytest.approx(1000, abs=1e-3)
    with pytest.raises(InputError, match="elevation"):
        Terrain("flat", math.nan)


@pytest.mark.parametrize(
    ("text", "overrides", "why"),
    [
        ("missing.txt", {}, "'missing.txt' is not a file"),
        (DAY, {"metar__station": "KSFO"}, "no report of KSFO.*KDEN, KAPA"),
        ("KDEN 311153Z 9999", {"metar__month": "2026-02"}, "no such day"),
        (FOG, {"metar__month": "July"}, "metar.month"),
        (FOG, {"metar__url": "file:///metar"}, "metar.url"),
        (FOG, {"climate": "desert"}, "not both"),
    ],
)
def test_mistakes(text, overrides, why):
    with pytest.raises(InputError, match=why):
        world_of(text, **overrides)
