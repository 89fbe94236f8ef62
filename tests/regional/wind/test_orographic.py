"""Air over a straight, bell-shaped ridge, against the geometry and against linear theory."""

import numpy as np
import pytest

from acron.regional.wind.orographic import lee_waves, ridge_lift, wave_lift, wavelength_m
from acron.terrain import Chart, Terrain

HIGH_M, WIDE_M = 300.0, 1200.0
ACROSS_M = np.linspace(-32_000, 32_000, 1025)
PROFILE_M = (HIGH_M * np.exp(-((ACROSS_M / WIDE_M) ** 2))).astype(np.float32)
RIDGE = Terrain(chart=Chart.of(np.tile(PROFILE_M, (2, 1)), None, (64_000, 64_000)))


def test_air_at_the_ground_follows_the_slope():
    x_m = np.linspace(-3000, 3000, 61)
    slope = -2 * x_m / WIDE_M**2 * HIGH_M * np.exp(-((x_m / WIDE_M) ** 2))
    up_mps, turbulence = ridge_lift(RIDGE.heights, x_m, 0.0, 0.0, 10.0, 4.0)
    assert up_mps == pytest.approx(10 * slope, abs=0.03)
    assert not turbulence[x_m < 0].any()
    assert turbulence[x_m > 0].max() > 0.2


def test_ridge_lift_fades_with_height_and_needs_wind_across_the_ridge():
    up_mps, _ = ridge_lift(RIDGE.heights, -850.0, 0.0, np.arange(0.0, 3000, 200), 10.0, 0.0)
    assert (np.diff(up_mps[:10]) < 0).all()
    assert abs(up_mps[-1]) < 0.05
    for wind_mps in ((0.0, 10.0), (0.0, 0.0)):
        assert ridge_lift(RIDGE.heights, -850.0, 0.0, 50.0, *wind_mps)[0] == pytest.approx(0)


@pytest.mark.parametrize("east_mps", [14.0, -14.0])
def test_waves_stand_in_the_lee_a_wavelength_apart(east_mps):
    length_m = wavelength_m(14.0)
    behind_m = np.arange(-7000, 25_000, 50.0)  # farther upwind lie the waves of the map's mirror
    waves = lee_waves(RIDGE, length_m, east_mps, 0.0)
    up_mps = wave_lift(waves, np.sign(east_mps) * behind_m, 0.0, 3048.0, 3000.0)
    peaks = (up_mps > np.roll(up_mps, 1)) & (up_mps > np.roll(up_mps, -1)) & (up_mps > 0.3)
    assert behind_m[peaks][:3] == pytest.approx(length_m * np.array([0.5, 1.5, 2.5]), abs=350)
    assert np.abs(up_mps[behind_m < -5000]).max() < 0.02 * up_mps.max()

    z_m = np.arange(0.0, 9000, 50)
    column_mps = wave_lift(waves, np.sign(east_mps) * length_m / 2, 0.0, z_m, z_m)
    assert z_m[column_mps.argmax()] == 3050
    assert column_mps[0] == 0


def test_waves_turn_with_the_wind_without_a_jump():
    turns = np.radians(np.arange(78, 92, 0.25))
    up_mps = [
        wave_lift(lee_waves(RIDGE, 7000.0, 14 * np.sin(turn), 14 * np.cos(turn)), 3500, 0, 3e3, 3e3)
        for turn in turns
    ]
    assert np.abs(np.diff(up_mps)).max() < 0.01 * max(up_mps)
