import dataclasses
import math
from types import SimpleNamespace

import numpy as np
import pytest

from acron import World, load_scenario
from acron.core.errors import InputError
from acron.viewer.glider import Glider, sink_mps

G = 9.80665


@pytest.fixture(scope="module")
def world():
    return World(load_scenario("fair", {"terrain.kind": "flat"}))


@pytest.fixture
def even_air(world):
    """Makes a world whose air is the same everywhere: dry, at 15 °C, and at rest unless told."""

    def make(**changes):
        still = {"air_c": 15, "relative_humidity": 0, "pressure_hpa": 1013.25, "turbulence": 0}
        here = dataclasses.replace(
            world.sample((0, 0, 10)), **still | {"wind_mps": (0, 0, 0)} | changes
        )
        return SimpleNamespace(
            sample=lambda _: here, terrain=world.terrain, scenario=world.scenario
        )

    return make


def test_the_polar_is_that_of_a_two_seat_trainer():
    speeds_mps = np.linspace(18, 60, 421)
    sinks_mps = np.array([sink_mps(speed) for speed in speeds_mps])
    assert (speeds_mps / sinks_mps).max() == pytest.approx(34)
    assert sinks_mps.min() == pytest.approx(0.65, abs=0.01)
    # For any parabolic drag polar, the least sink is at 3^(-1/4) of the best glide's speed.
    assert speeds_mps[sinks_mps.argmin()] == pytest.approx(25 * 3**-0.25, abs=0.1)


@pytest.mark.parametrize("pressure_hpa", [1013.25, 500])
def test_thin_air_makes_the_glider_faster_but_no_steeper(even_air, pressure_hpa):
    glider = Glider(even_air(pressure_hpa=pressure_hpa), (0, 0, 1000), 90)
    glider.advance(100, 0, 25)
    x_m, y_m, z_m = glider.position_m
    assert x_m == pytest.approx(2500 * math.sqrt(1013.25 / pressure_hpa), rel=1e-3)
    assert y_m == pytest.approx(0, abs=1e-6)
    assert x_m / (1000 - z_m) == pytest.approx(34, rel=1e-3)


def test_a_circle_has_the_textbook_radius_and_drifts_with_the_wind(even_air):
    glider = Glider(even_air(wind_mps=(5, 0, 3)), (0, 0, 1000), 0)
    glider.advance(10, 45, 25)
    start_m, period_s = np.array(glider.position_m), 2 * math.pi * 25 / G
    glider.advance(period_s / 2, 45, 25)
    across_m = np.subtract(glider.position_m, start_m)[:2] - (5 * period_s / 2, 0)
    assert np.hypot(*across_m) == pytest.approx(2 * 25**2 / G, rel=0.01)
    glider.advance(period_s / 2, 45, 25)
    climb_mps = 3 - 1.5 * 25 / 34  # at 45 degrees the induced half of the drag doubles
    assert glider.position_m - start_m == pytest.approx(
        np.array([5, 0, climb_mps]) * period_s, abs=0.1
    )
    assert glider.variometer_mps == pytest.approx(climb_mps, abs=0.01)


def test_pulling_up_trades_speed_for_height_and_does_not_fool_the_variometer(even_air):
    glider = Glider(even_air(), (0, 0, 1000), 0)
    glider.advance(30, 0, 50)
    start_m, lost_m = glider.position_m[2], 0.0
    for _ in range(1000):
        glider.advance(0.02, 0, 0)
        lost_m += 0.02 * sink_mps(glider.airspeed_mps)
        assert glider.variometer_mps < 0
    assert glider.airspeed_mps == pytest.approx(18, abs=0.1)  # it will not stall
    gained_m = glider.position_m[2] - start_m
    assert gained_m + lost_m == pytest.approx((50**2 - 18**2) / (2 * G), rel=0.01)


def test_turbulence_rocks_the_wings_and_the_needle(even_air):
    glider, seen = Glider(even_air(turbulence=0.5), (0, 0, 3000), 0), []
    for _ in range(400):
        glider.advance(0.25, 0, 25)
        seen.append((glider.bank_deg, glider.variometer_mps))
    bank_deg, variometer_mps = np.std(seen, axis=0)
    assert 3 < bank_deg < 9
    assert 0.6 < variometer_mps < 2


def test_the_glider_lands_on_the_terrain_and_stays():
    world = World(load_scenario("night"))
    glider = Glider(world, (500, 0, world.terrain.height_m(500, 0) + 12), 90)
    glider.advance(90, 0, 40)
    x_m, y_m, z_m = landed_m = glider.position_m
    assert glider.landed
    assert z_m == pytest.approx(world.terrain.height_m(x_m, y_m) + 1)
    glider.advance(5, 30, 40)
    assert glider.position_m == landed_m
    glider.move_to(x_m, y_m, 3000)
    glider.advance(5, 30, 40)
    assert glider.position_m == landed_m


@pytest.mark.parametrize("asked", [(math.inf, 0, 25), (1, math.nan, 25), (1, 0, math.nan)])
def test_what_is_no_number_is_refused(world, asked):
    with pytest.raises(InputError, match="should be a number"):
        Glider(world, (0, 0, 1000), 0).advance(*asked)
