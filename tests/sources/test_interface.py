"""A source that is written outside acron drives the State, samples and the picture."""

import numpy as np
import pytest

from acron import Scenario, World
from acron.regional.column_field import ColumnField
from acron.regional.column_state import ColumnState
from acron.screenshots import render_view
from acron.sources.base import WeatherSource
from acron.sources.plan import plan_of

NODES_M = [-20_000, -4000, 4000, 20_000]  # from west to east
GRID = {
    "air_c": [10, 14, 16, 20],
    "cover": [1, 1, 0, 0],
    "rain_mm_h": [8, 0, 0, 0],
    "rain_deck_cover": [1, 0, 0, 0],
}
EVERYWHERE = {"dew_point_c": 8, "mean_air_c": 15, "pressure_hpa": 1010, "haze_per_m": 5e-5}
EVERYWHERE |= {"base_m": 800, "depth_m": 900, "stratiform": 1}


class GridField(ColumnField):
    def columns(self, clocks_s, places_m):
        values = {name: np.interp(places_m[:, 0], NODES_M, row) for name, row in GRID.items()}
        return np.stack(np.broadcast_arrays(*ColumnState(**values, **EVERYWHERE)), axis=1)


class GridSource(WeatherSource):
    key, title = "grid", "a grid"
    field = GridField()

    def series(self, days):
        return plan_of(self.context, days)


class GridScenario(Scenario):
    @property
    def chosen_source(self):
        return GridSource, None


@pytest.fixture(scope="module")
def world():
    flat = {"kind": "flat", "elevation_m": 0}
    return World(GridScenario(terrain=flat, site={"start_hour_local": 13, "rain": False}))


def test_the_state_and_samples_have_the_grids_values(world):
    assert world.snapshot.site.air_c == pytest.approx(15)
    assert world.snapshot.site.cloud_cover == pytest.approx(0.5)
    here = world.sample([(x_m, 7000, 0) for x_m in NODES_M])
    assert here.air_c == pytest.approx(GRID["air_c"], abs=0.05)
    assert here.cloud_cover == pytest.approx(GRID["cover"])
    assert here.precipitation_mm_h == pytest.approx(GRID["rain_mm_h"])
    assert here.sunlight[0] < 0.01 < 0.99 < here.sunlight[-1]


def test_manual_rain_falls_on_all_of_the_grid(world):
    raining = World(world.scenario)
    raining.set_manual_rain(3)
    raining.step(60)
    here = raining.sample([(x_m, 7000, 0) for x_m in NODES_M])
    assert here.precipitation_mm_h == pytest.approx([3] * 4)
    assert here.cloud_cover == pytest.approx([1] * 4)


def test_the_picture_is_grey_in_the_west_and_blue_in_the_east(base, world):
    def blueness(x_m):
        red, _, blue = render_view(base, world, "low", (x_m, 0, 10, 0, 70)).mean(axis=(0, 1))
        return blue / red

    assert blueness(12_000) > 1.25 * blueness(-12_000)
