"""Long runs stay in range, and nothing makes the clouds jump. tests/decade.py runs ten years."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from acron.forecast import forecast
from acron.world import World, load_scenario
from acron.world.simulation import LandState

DECADE = runpy.run_path(str(Path(__file__).parents[1] / "decade.py"))


@pytest.mark.parametrize(
    ("place", "source"), [*zip(DECADE["PLACES"], DECADE["SOURCES"] * 2, strict=True)]
)
def test_half_a_year_stays_in_range(place, source):
    assert DECADE["faults"](place, source, years=0.5, looks=4) == {}


def test_the_check_of_ranges_finds_a_nan_and_a_value_out_of_range():
    found = dict(DECADE["faults_of"]({"site": {"air_c": 70.0, "other": np.array([0, np.nan])}}))
    assert found.keys() == {"air_c", "other"}


def test_a_year_of_fronts_brings_a_temperate_lands_rain():
    assert 700 < forecast(load_scenario("front"), 8760, 86_400).columns["rain_total_mm"][-1] < 1100


def test_ticks_tell_the_time_since_the_start_through_a_blend_and_a_jump(monkeypatch):
    told_s, advance = [], LandState.advance

    def listen(land_state, ticks):
        told_s.extend(ticks["sim_s"])
        advance(land_state, ticks)

    monkeypatch.setattr(LandState, "advance", listen)
    world = World(load_scenario("fair"))
    told_s.clear()
    world.blend_to("fog", 600)
    world.step(1200)
    world.set_time(3)
    world.step(600)
    assert told_s == sorted(told_s)
    assert [at_s for at_s in np.unique(told_s) if at_s % 60 == 0] == list(range(0, 1801, 60))


def seen_from_the_drifting_air(world, drift_m=None):
    """Cloud at points that go with the low deck, and how far the deck and the sheets have gone."""
    clouds = world.snapshot.clouds
    x_m, y_m, share = np.random.default_rng(0).uniform(-1, 1, (3, 3000))
    east_m, north_m = np.subtract(clouds.deck.offset_m, drift_m or clouds.deck.offset_m)
    x_m, y_m = 8000 * x_m + east_m, 8000 * y_m + north_m
    z_m = clouds.decks_at(x_m, y_m).base_m + 300 + 250 * share
    density = world.sample(np.stack([x_m, y_m, z_m], axis=1)).cloud_density
    return density, np.array([deck.offset_m for deck in (clouds.deck, *clouds.sheets)])


@pytest.mark.parametrize("years", [0, 1])
@pytest.mark.parametrize(
    "source",
    [{}, {"climate": "maritime"}, {"airmass.tile": "low_border", "airmass.mode": "repeat"}],
)
def test_no_cloud_jumps_at_new_year_or_as_the_wind_turns_or_the_clock_changes_speed(source, years):
    eve = {"site.year": 2028, "site.month": 12, "site.day": 31, "site.start_hour_local": "23:59:50"}
    world = World(load_scenario("fair", eve | source | {"site.clouds": "partly_cloudy"}))
    world.step(years * 365 * 86_400)
    world.set_cover(0.6, 0)
    world.step(0)
    drift_m = world.snapshot.clouds.deck.offset_m
    commands = {
        14: lambda: world.set_wind(20, 10, over_s=0),
        18: lambda: world.set_wind(20, 190),
        22: lambda: world.set_time_scale(60_000),
        26: lambda: world.set_wind(None),
    }
    frames = []
    for second in range(30):
        commands.get(second, lambda: None)()
        world.step(1)
        frames.append(seen_from_the_drifting_air(world, drift_m))
    density, offsets_m = map(np.array, zip(*frames, strict=True))
    assert density.mean() > 0.05
    assert np.abs(np.diff(density, axis=0)).mean(axis=1).max() < 0.05 * density.mean()
    assert np.linalg.norm(np.diff(offsets_m, axis=0), axis=2).max() < 3.6 * 20  # the wind aloft
