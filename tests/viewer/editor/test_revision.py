import datetime

import pytest

from acron import World, load_scenario
from acron.core.errors import InputError
from acron.viewer.editor.revision import UNSET, continued_at, revised, source_of, with_source


def reopened(world):
    return World(continued_at(world.target, world.target_age_s, world.snapshot.local_time))


def test_a_revision_is_checked_and_leaves_the_rest_alone():
    storm = load_scenario("storm")
    other = revised(storm, {"site.wind_mps": 12, "site.seed": UNSET})
    assert (other.site.wind_mps, other.site.seed) == (12, 42)
    assert revised(other, {"site.wind_mps": 5, "site.seed": 217}) == storm
    with pytest.raises(InputError, match=r"sky\.cover"):
        revised(storm, {"sky.cover": 2})


@pytest.mark.parametrize("name", ["storm", "squall"])
def test_storms_carry_on_from_where_they_are_even_after_the_clock_is_set(name):
    world = World(load_scenario(name))
    world.step(600)
    world.set_time(6.25, "2026-03-01")
    world.step(300)
    again = reopened(world)
    assert again.snapshot.local_time == world.snapshot.local_time
    assert again.snapshot.local_time.date() == datetime.date(2026, 3, 1)
    assert len(again.snapshot.shafts) == len(world.snapshot.shafts) > 0
    for shaft, same in zip(world.snapshot.shafts, again.snapshot.shafts, strict=True):
        assert same == pytest.approx(shaft, abs=1)


def test_a_front_carries_on_from_where_it_is():
    world = World(load_scenario("front"))
    world.step(2 * 3600)
    points = [(x_m, 0) for x_m in range(-200_000, 200_001, 25_000)]
    again = reopened(world)
    tiles = [world.snapshot.tile_at(*point) for point in points]
    assert len(set(tiles)) > 3
    assert [again.snapshot.tile_at(*point) for point in points] == tiles


@pytest.mark.parametrize("name", ["squall", "overcast"])
def test_what_is_long_over_is_left_out(name):
    later = continued_at(load_scenario(name), 9 * 86_400, datetime.datetime(2026, 8, 1, 12))
    assert (later.cells, later.site.rain) == ((), False)


def test_any_source_follows_any_other():
    choices = {
        "plan": "",
        "climate": "polar",
        "airmass": {"tile": "low"},
        "metar": "EGLL 151150Z 24005KT 9999 BKN020 12/08 Q1010",
    }
    for first, choice in choices.items():
        scenario = with_source(load_scenario("storm"), first, choice)
        for second in choices:
            assert source_of(with_source(scenario, second, choices[second])) == second
    assert scenario.site.latitude_deg == pytest.approx(51.47, abs=0.01)
