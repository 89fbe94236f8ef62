"""Writing a scenario file."""

import datetime
import shutil

import pytest

from acron.climate import load_climate, write_dat
from acron.core.errors import InputError
from acron.regional.metar import settings
from acron.world import Scenario, World, bundled_scenarios, load_scenario, save_scenario

REPORTS = (
    "KDEN 312353Z 36010KT 10SM FEW080 25/07 A3002 RMK AO2\n"
    "KAPA 010000Z 00000KT 10SM CLR 20/05 A3001\n"
    "KDEN 010053Z 27020G30KT 2SM -RA BKN030 16/14 A3000\n"
)


def weather(scenario):
    world = World(scenario)
    world.step(4000)
    return world.snapshot.site, world.snapshot.clouds.deck, world.snapshot.local_time


@pytest.mark.parametrize(
    "scenario",
    [
        *bundled_scenarios(),
        Scenario(),
        Scenario(name='a "b"\nü', site={"seed": 2**64 - 1, "wind_mps": 0.1 + 0.2}),
        Scenario(climate="polar", site={"latitude_deg": 40.47}),
    ],
    ids=[*bundled_scenarios(), "default", "odd values", "climate"],
)
def test_a_saved_scenario_loads_back_equal(scenario, tmp_path):
    scenario = load_scenario(scenario) if isinstance(scenario, str) else scenario
    save_scenario(scenario, tmp_path / "mine.toml")
    assert load_scenario(tmp_path / "mine.toml") == scenario
    assert [file.name for file in tmp_path.iterdir()] == ["mine.toml"]


def test_only_the_keys_that_were_given_are_written(tmp_path):
    save_scenario(Scenario(sky={"cover": 0.5}), tmp_path / "mine.toml")
    expected = 'version = 1\nname = "default"\n\n[sky]\ncover = 0.5\n'
    assert (tmp_path / "mine.toml").read_text() == expected


@pytest.mark.parametrize("kind", ["climate file", "climate of another seed", "file", "text"])
def test_what_came_from_outside_goes_with_the_file(kind, tmp_path, monkeypatch):
    outside, folder = tmp_path / "outside", tmp_path / "first"
    folder.mkdir()
    if kind == "climate file":
        write_dat(outside, load_climate("desert"))
        scenario = Scenario(climate=outside)
    elif kind == "climate of another seed":
        scenario = Scenario(climate=load_climate("maritime", seed=5))
    else:
        outside.write_text(REPORTS)
        scenario = Scenario(metar=outside if kind == "file" else REPORTS)
    save_scenario(scenario, folder / "mine.toml")
    expected = weather(scenario)
    outside.unlink(missing_ok=True)
    shutil.move(folder, tmp_path / "moved")
    monkeypatch.setattr(settings, "latest_date", lambda: datetime.date(2199, 1, 1))  # years later
    assert weather(load_scenario(tmp_path / "moved" / "mine.toml")) == expected


def test_what_cannot_be_written_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot write"):
        save_scenario(Scenario(), tmp_path / "missing" / "mine.toml")
    with pytest.raises(InputError, match="takes a Scenario and then a path"):
        save_scenario(tmp_path / "mine.toml", Scenario())
