"""Worlds of release 0.1.0 keep their reports and their land, however such inputs are read today."""

import json

import pytest

import acron
from acron.core.errors import InputError
from acron.regional import find_airport
from tests.release_0_1.odd_worlds import FOLDER, OLD_TAF, stored

STORED = {
    one["name"]: one
    for one in map(json.loads, (FOLDER / "stored.jsonl").read_text("utf-8").splitlines())
}


def assert_stored(world, expected):
    found = stored(world)
    assert found["exact"] == expected["exact"]
    for name, values in expected["close"].items():
        assert found["close"][name] == pytest.approx(values, abs=0.02), name


@pytest.mark.parametrize("name", STORED)
def test_a_world_opens_as_it_was_runs_on_and_is_saved_again(name, tmp_path):
    world = acron.load_world(FOLDER / f"{name}.acron")
    assert_stored(world, STORED[name])
    world.step(1800)
    world.save(tmp_path / "again.acron")
    assert_stored(acron.load_world(tmp_path / "again.acron"), stored(world))


def test_a_saved_taf_is_played_and_saved_as_a_scenario_though_a_new_one_is_refused(tmp_path):
    world = acron.load_world(FOLDER / "only_a_taf.acron")
    acron.save_scenario(world.scenario, tmp_path / "again.toml")
    for one in (world, acron.World(acron.load_scenario(tmp_path / "again.toml"))):
        assert one.snapshot.site.visibility_m == pytest.approx(3000, rel=0.05)
    with pytest.raises(InputError, match="is a forecast"):
        acron.Scenario(metar=OLD_TAF)


def test_only_a_new_world_takes_the_elevation_of_a_station_that_has_since_been_listed():
    old = acron.load_world(FOLDER / "station_since_listed_flat.acron")
    new = acron.Scenario(metar=old.snapshot.metar.metar, terrain={"kind": "flat"})
    assert old.terrain.site_elevation_m == 0
    assert new.terrain.land.site_elevation_m == find_airport("CPBT").elevation_m > 900
