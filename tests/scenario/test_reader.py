"""Scenario files as people write them."""

import re

import pytest

from acron.core.errors import InputError
from acron.core.paths import CONFIG
from acron.world import Scenario, bundled_scenarios, load_scenario

CLEAN = '# Orage d\'été\n[site]\nstart_hour_local = "15:30"\nclouds = "overcast"\n'


@pytest.fixture
def load(tmp_path):
    def load_content(content):
        path = tmp_path / "mine.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_scenario(path)

    return load_content


def test_an_override_reaches_into_a_list_at_any_depth():
    keys = {"terrain.patches.0.cover": "wood", "airmass.tiles.0.skies.0.depth_m": "700"}
    scenario = load_scenario("front", keys)
    assert scenario.terrain.patches[0].cover == "wood"
    assert scenario.airmass.tiles[0].skies[0].depth_m == (700,)


def test_every_file_in_config_is_bundled_and_loads():
    files = {path.stem for path in (CONFIG / "scenarios").glob("*.toml")}
    assert {load_scenario(name).name for name in bundled_scenarios()} == files


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace('"15:30"', "15.5"),
        CLEAN.replace('"15:30"', '"15.5"'),
        CLEAN.replace('"15:30"', "15:30:00"),
        'version = "1"\n' + CLEAN,
    ],
)
def test_ways_of_saving_and_spelling_give_one_scenario(load, content):
    expected = Scenario(name="mine", site={"start_hour_local": 15.5, "clouds": "overcast"})
    assert load(content) == expected


def test_overrides_may_be_typed_or_text():
    typed = {"site.seed": 7, "site.rain": False, "sky.cover": None, "camera.position_m": (1, 2, 3)}
    text = {"site.seed": "7", "site.rain": "false", "sky.cover": "none"}
    for position in ("1,2,3", "[1, 2, 3]"):
        scenario = load_scenario("storm", {**text, "camera.position_m": position})
        assert scenario == load_scenario("storm", typed)
    assert (scenario.site.seed, scenario.site.rain) == (7, False)
    assert scenario.site.month == load_scenario("storm").site.month
    words = load_scenario("fair", {"site.clouds": '"overcast"', "terrain.kind": "flat"})
    assert (words.site.clouds, words.terrain.kind) == ("overcast", "flat")


def test_an_override_changes_a_listed_cell_or_adds_one():
    cells = load_scenario("squall", {"cells.1.life_h": "4", "cells.3.position_m": "1,2"}).cells
    assert (len(cells), cells[1].life_h, cells[3].position_m) == (4, 4, (1, 2))
    assert cells[0] == load_scenario("squall").cells[0]


def test_all_mistakes_come_in_one_message(load):
    with pytest.raises(InputError) as raised:
        load("seed = 1\n[site]\nwind_mph = 3\nlow_c = nan\n[sky]\ncover = 30\n[camra]\n")
    lines = str(raised.value).splitlines()
    assert len(lines) == 5
    for expected in (
        r"site\.wind_mph: .*did you mean wind_mps\?",
        r"site\.low_c: .*finite",
        r"sky\.cover: .*less than or equal to 1 \(got 30\)",
        r"camra: .*did you mean camera\?",
        r"seed: .*did you mean site\.seed\?",
    ):
        assert any(re.search(r"mine\.toml: " + expected, line) for line in lines), expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("version = 2", "version: .*version 1"),
        ("#" * 300_000, "at most 256 KiB"),
        (CLEAN.encode("utf-16"), "save it as UTF-8"),
        ("[site]\nseed =\u00a07", r"line 2.*seed =\\xa07"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("site = 3", "site: should be a table"),
        ("[site]\nwind_mps = true", "wind_mps: should be a number"),
        ("[site]\nprior_rain_hours = inf", "prior_rain_hours: .*finite"),
        ("[site]\nmonth = 2\nday = 29", "site.day: 2026-02 has only 28 days"),
        ('[site]\nstart_hour_local = "15:75"', "start_hour_local: should be a time"),
        ('[site]\nclouds = "fair"', "clouds: .*'fair_cumulus'"),
        ("[site]\nrain = true\nrain_end_h = 2", "rain_end_h: .*26 is 02:00"),
        ("[site]\nrain = true\nrain_total_mm = 4000", "rain_total_mm: is over 1000 mm/h"),
        ("[site]\nrain = true\n[storm]\nspeed_mps = 20", "storm.speed_mps: .*72.0 km"),
        ("[camera]\nposition_m = [1, 2]", "camera.position_m"),
        ("[cells]\nlife_h = 2", r"cells: .*\[\[cells\]\]"),
        ("[[cells]]\n[[cells]]\nlife = 2", r"cells\.1\.life: .*did you mean life_h"),
        ("[[cells]]\nposition_m = [nan, 0]", r"cells\.0\.position_m\.0: .*finite"),
        ("[[cells]]\n" * 13, "cells: .*at most 12 cells"),
        ('[sky]\ngenus = "cirrus"', "sky.genus: .*'stratus'"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_a_bad_file_gets_its_cause(load, content, cause):
    with pytest.raises(InputError, match=r"mine\.toml: .*" + cause):
        load(content)


@pytest.mark.parametrize(
    ("name", "overrides", "cause"),
    [
        ("strom", None, "did you mean storm"),
        (".", None, "cannot read the scenario"),
        ("fair", {"site.cloud": "clear"}, r"site.cloud \(overridden\): .*did you mean clouds"),
        ("fair", {"site.wind_mps": "nan"}, "finite"),
        ("fair", {"site.fog": "none"}, "'off'"),
        ("fair", {"version.major": 1}, "version is a value"),
        ("squall", {"cells.4.life_h": 1}, "N from 0 to 3"),
        ("squall", {"cells.life_h": 1}, "write cells.N.KEY"),
    ],
)
def test_a_bad_name_or_override_gets_its_cause(name, overrides, cause):
    with pytest.raises(InputError, match=cause):
        load_scenario(name, overrides)
