"""When lightning strikes, and what a strike looks like."""

import math

import numpy as np
import pytest

from acron.core.errors import InputError
from acron.world import Scenario, World, load_scenario


@pytest.fixture(scope="module")
def world():
    return World(load_scenario("storm"))


@pytest.fixture(scope="module")
def strikes(world):
    return world.snapshot.strikes(-3600, 7200)


def test_a_mature_cell_flashes_five_times_a_minute_and_a_quarter_reach_the_ground(strikes):
    assert len(strikes) / 180 == pytest.approx(5, rel=0.1)
    assert np.mean([strike.to_ground for strike in strikes]) == pytest.approx(0.25, abs=0.05)
    gaps_s = np.diff([strike.time_s for strike in strikes])
    assert gaps_s.min() > 0
    assert gaps_s.std() / gaps_s.mean() == pytest.approx(1, abs=0.2)  # as in a Poisson process


def test_strikes_depend_on_the_seed_and_not_on_when_or_how_they_are_asked_for(world):
    later = World(load_scenario("storm"))
    later.step(4000)
    pieces = [later.snapshot.strikes(at * 0.25, (at + 1) * 0.25) for at in range(2400)]
    expected = world.snapshot.strikes(0, 600)
    assert sum(pieces, ()) == expected
    assert World(load_scenario("storm", {"site.seed": 5})).snapshot.strikes(0, 600) != expected


def test_young_and_dying_cells_flash_less():
    snapshot = World(Scenario(cells=[{"life_h": 10}])).snapshot
    hourly = [len(snapshot.strikes(3600 * h, 3600 * (h + 1))) for h in (-5, -3, 0, 2, 4)]
    assert hourly[0] == hourly[4] == 0
    assert hourly[2] > 2 * max(hourly[1], hourly[3])
    assert min(hourly[1], hourly[3]) > 0


@pytest.mark.parametrize(
    ("name", "overrides"),
    [("storm", {"sky.lightning": "false"}), ("storm", {"storm.flashes_per_min": 0}), ("fair", {})],
)
def test_no_lightning_when_it_is_off_or_has_no_cell(name, overrides):
    assert World(load_scenario(name, overrides)).snapshot.strikes(-1e9, 1e9) == ()


def test_flashes_begin_inside_the_cloud():
    world = World(load_scenario("storm"))
    densities = []
    for strike in world.snapshot.strikes(0, 900):
        world.step(strike.time_s - world.snapshot.site.sim_s)
        densities.append(world.field.density_at(strike.origin_m))
    assert np.mean(np.array(densities) > 0) > 0.9


def test_a_channel_is_a_crooked_tree_from_the_cloud_to_the_terrain(world, strikes):
    assert all(strike.segments().shape == (0, 7) for strike in strikes if not strike.to_ground)
    for strike in [strike for strike in strikes if strike.to_ground][:60]:
        rows = strike.segments()
        main, branches = rows[rows[:, 6] == 1], rows[rows[:, 6] < 1]
        assert 200 < len(branches) < len(rows) < 600
        assert tuple(main[0, :3]) == strike.origin_m
        assert main[-1, 5] == world.terrain.height_m(*main[-1, 3:5])
        assert np.array_equal(main[1:, :3], main[:-1, 3:6])
        assert set(map(tuple, branches[:, :3])) <= set(map(tuple, rows[:, 3:6]))
        assert branches[:, 5].min() > main[-1, 5]
        assert branches[:, 6].min() > 0
        length_m = np.linalg.norm(main[:, 3:6] - main[:, :3], axis=1).sum()
        assert 1.1 < length_m / math.dist(strike.origin_m, strike.foot_m) < 1.6


def test_a_flash_flickers_and_goes_out(strikes):
    for strike in strikes[:40]:
        assert 0.2 < strike.duration_s < 0.75
        assert [strike.brightness(age_s) for age_s in (-0.01, 0, 5)] == [0, 1, 0]
        light = strike.brightness(np.linspace(0, strike.duration_s, 600))
        assert 0 <= light[-1] < 1e-9 < light[:-1].min() < light.max() == 1
        assert 2 <= np.sum(np.diff(light) > 0.05) <= 5


@pytest.mark.parametrize("bad", [math.nan, math.inf, "now"])
def test_a_bad_time_is_refused(world, bad):
    with pytest.raises(InputError, match="finite number"):
        world.snapshot.strikes(0, bad)
