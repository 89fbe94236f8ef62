"""Orographic lift: upslope flow over ridges, rotor turbulence, and standing lee waves."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from acron.core.conditions import Values
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import formula
from acron.regional.convection.heating import read_only_grid
from acron.terrain import Terrain
from acron.terrain.farmland.relief import bilinear
from acron.terrain.land import HeightGrid, height_at
from acron.terrain.noise import Grid

WAVE_PEAK_M = 3048.0  # above the sea

_LEAST_SPAN_M = 60.0
_RIDGE_DECAY_M = 1200.0
_STEEPEST = 1.0  # air that meets a cliff goes round it, or stalls
_ROTOR_PER_MPS = 0.15
_ROTOR_DECAY_M = 300.0

_WAVE_NODES = 256
_WAVE_FADES_BELOW_M = 305.0
_WAVE_GAIN = 0.55
_WAVE_DECAY_LENGTHS = 1.8
_STEEPEST_WAVE = 0.5
_WAVE_BEARING_STEP_DEG = 10.0
_BUOYANCY_PER_S = 0.012  # the Brunt-Vaisala frequency of stable air
WAVELENGTHS_M = (3000.0, 20_000.0)
WAVELENGTH_RATIO = 1.05  # from one tabled length to the next


@formula
def ridge_lift(
    heights: HeightGrid,
    x_m: Values,
    y_m: Values,
    above_ground_m: Values,
    east_mps: Values,
    north_mps: Values,
) -> tuple[Values, Values]:
    """Return the upward speed and the lee's rotor turbulence in a horizontal wind.

    At the ground the air follows the slope. Higher up it follows only the broader slopes, and less.
    It takes arrays, or numbers in a kernel.
    """
    speed_mps = np.sqrt(east_mps**2 + north_mps**2)
    span_m = _LEAST_SPAN_M + above_ground_m
    span_s = span_m / (speed_mps + 1e-9)
    east_m, north_m = east_mps * span_s, north_mps * span_s
    rise_m = height_at(heights, x_m + east_m, y_m + north_m)
    rise_m = rise_m - height_at(heights, x_m - east_m, y_m - north_m)
    following_mps = speed_mps * clamp(0.5 * rise_m / span_m, -_STEEPEST, _STEEPEST)
    rotor = _ROTOR_PER_MPS * np.maximum(-following_mps, 0.0)
    return (
        following_mps * np.exp(-above_ground_m / _RIDGE_DECAY_M),
        rotor * np.exp(-above_ground_m / _ROTOR_DECAY_M),
    )


class LeeWaves(NamedTuple):
    """The lee waves in one wind, as a blend of those from the two nearest tabled bearings."""

    slopes: Grid  # of the streamlines where the wave is strongest
    veered_slopes: Grid
    veer: float
    spacing_m: float
    wind_mps: float
    reach_m: float  # the terrain's `hills_reach_m`


def wavelength_m(wind_mps: float) -> float:
    """Return the lee waves' length: the distance that the wind covers in one buoyancy period."""
    return float(clamp(math.tau * wind_mps / _BUOYANCY_PER_S, *WAVELENGTHS_M))


def tabled_wavelengths_m(length_m: float) -> list[tuple[float, float]]:
    """Return the weight and the length of the two tabled waves that blend into any length."""
    steps, share = divmod(math.log(length_m / WAVELENGTHS_M[0], WAVELENGTH_RATIO), 1)
    shorter_m, longer_m = (WAVELENGTHS_M[0] * WAVELENGTH_RATIO**at for at in (steps, steps + 1))
    return [(1.0 - share, shorter_m), (share, longer_m)]


def lee_waves(terrain: Terrain, length_m: float, east_mps: float, north_mps: float) -> LeeWaves:
    """Return the lee waves of one length that a wind raises over a terrain."""
    steps, veer = divmod(math.degrees(math.atan2(east_mps, north_mps)) / _WAVE_BEARING_STEP_DEG, 1)
    first, second = (
        wave_grids(terrain, length_m, _WAVE_BEARING_STEP_DEG * step % 360.0)[0]
        for step in (steps, steps + 1)
    )
    spacing_m = terrain.period_m / _WAVE_NODES
    return LeeWaves(
        slopes=first,
        veered_slopes=second,
        veer=veer,
        spacing_m=spacing_m,
        wind_mps=math.hypot(east_mps, north_mps),
        reach_m=terrain.hills_reach_m,
    )


@formula
def share_in_reach(reach_m: float, x_m: Values, y_m: Values) -> Values:
    """Return the share of the waves at a place. Their grids repeat even where the hills do not."""
    return smoothstep(reach_m, 0.9 * reach_m, np.maximum(abs(x_m), abs(y_m)))


@formula
def wave_lift(
    waves: LeeWaves, x_m: Values, y_m: Values, z_m: Values, above_ground_m: Values
) -> Values:
    """Return the lee waves' upward speed. It takes arrays, or numbers in a kernel."""
    slope = mix(
        bilinear(waves.slopes, x_m, y_m, waves.spacing_m),
        bilinear(waves.veered_slopes, x_m, y_m, waves.spacing_m),
        waves.veer,
    )
    slope = slope * share_in_reach(waves.reach_m, x_m, y_m)
    height = np.maximum(z_m, 0.0) / WAVE_PEAK_M
    clear = np.minimum(above_ground_m / _WAVE_FADES_BELOW_M, 1.0)
    return waves.wind_mps * slope * height * np.exp(1.0 - height) * clear**2


@lru_cache(maxsize=32)
def wave_grids(terrain: Terrain, length_m: float, toward_deg: float) -> tuple[Grid, Grid]:
    """Return the streamlines' slope along the wind, and their crests' height, as repeating grids.

    The air is a damped oscillator that the land drives as it passes below, so each hill leaves a
    train of waves, whose first crest lies three quarters of a length behind it.
    """
    across_m = terrain.nodes_m(_WAVE_NODES)
    land = np.fft.rfft2(terrain.height_m(across_m, across_m[:, None]))
    # Wavenumbers are in units of the wave's own.
    north = np.fft.fftfreq(_WAVE_NODES, across_m[1])[:, None] * length_m
    east = np.fft.rfftfreq(_WAVE_NODES, across_m[1]) * length_m
    bearing = math.radians(toward_deg)
    along = east * math.sin(bearing) + north * math.cos(bearing)
    damping = 1.0 / (math.tau * _WAVE_DECAY_LENGTHS)
    reaching = np.exp(-np.minimum((east**2 + north**2) / 6.0, 50.0))  # small hills make no wave
    raised_m = -_WAVE_GAIN * land * reaching / ((damping + 1j * along) ** 2 + 1.0)
    slopes = np.fft.irfft2(1j * along * raised_m) * math.tau / length_m
    crests_m = np.fft.irfft2(
        along**2 * np.exp(1.0 - np.minimum(east**2 + north**2, 50.0)) * raised_m
    )
    return read_only_grid(_STEEPEST_WAVE * np.tanh(slopes / _STEEPEST_WAVE)), read_only_grid(
        crests_m
    )
