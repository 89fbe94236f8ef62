import json

import pytest
from click.testing import CliRunner

from acron import World, load_scenario
from acron.cli import commands


def sample(*arguments):
    result = CliRunner().invoke(commands, ["sample", *arguments])
    assert result.exit_code == 0, result.output
    return result


def test_json_is_what_the_world_gives_at_that_place_and_time():
    found = json.loads(sample("--at", "16:10", "--position", "500,-20,9000", "--json").stdout)
    world = World(load_scenario("storm"))
    world.step_to(16 + 10 / 60)
    here = world.sample((500, -20, 9000))
    assert found["time"][11:16] == "16:10"
    assert found["conditions"]["air_c"] == here.air_c
    assert found["conditions"]["wind_mps"] == list(here.wind_mps)
    assert found["effects"] == world.effects(here)


def test_a_sounding_runs_from_the_ground_to_15_km():
    levels = json.loads(sample("fair", "--sounding", "--json").stdout)["sounding"]
    assert (levels[0]["altitude_m"], levels[-1]["altitude_m"]) == (210, 15_000)
    pressures = [level["pressure_hpa"] for level in levels]
    assert pressures == sorted(pressures, reverse=True)
    table = sample("fair", "--sounding").stdout.partition("Sounding\n")[2].splitlines()[:-2]
    assert len(table) == 1 + len(levels)
    assert len({len(line) for line in table}) == 1


@pytest.mark.parametrize(
    ("units", "altitude", "speed"), [("metric", "3,048 m", "m/s"), ("aviation", "10,000 ft", "kt")]
)
def test_text_is_ascii_in_the_units_asked_for(units, altitude, speed):
    text = sample("fair", "--position", "0,0,3048", "--units", units).stdout
    assert text.isascii()
    assert f"Altitude             {altitude}" in text
    assert speed in text
    assert max(map(len, text.splitlines())) <= 80


def test_a_position_under_the_ground_is_raised_and_the_json_stays_clean():
    result = sample("fair", "--position", "0,0,0", "--json")
    assert "raised to Z = 202.0" in result.stderr
    assert json.loads(result.stdout)["position_m"] == [0, 0, 202]


def test_precipitation_is_all_that_falls():
    arguments = "snow", "--set", "site.manual_rain_mm_h=3"
    here = json.loads(sample(*arguments, "--json").stdout)["conditions"]
    assert (here["precipitation_mm_h"], here["rain_mm_h"]) == pytest.approx((3, 0))
    assert "Precipitation        3.0" in sample(*arguments).stdout
