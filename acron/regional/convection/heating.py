"""Surface heating: how readily each place sheds thermals, by land cover and prominence."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from acron.core.arrays import Floats
from acron.core.interpolation import smoothstep
from acron.terrain import LandCover, Terrain
from acron.terrain.land import HeightGrid
from acron.terrain.noise import Grid

BEST_CHANCE = 0.35
CHANCES = {
    LandCover.TOWN: BEST_CHANCE,
    LandCover.ROAD: BEST_CHANCE,
    LandCover.ROCK: 0.3,
    LandCover.SAND: 0.25,
    LandCover.SOIL: 0.25,
    LandCover.GRASS: 0.2,
    LandCover.CROP: 0.2,
    LandCover.CONIFER: 0.2,
    LandCover.SHRUB: 0.15,
    LandCover.WOOD: 0.1,
    LandCover.MARSH: 0.05,
    LandCover.SNOW: 0.04,
    LandCover.GLACIER: 0.03,
    LandCover.WATER: 0.01,
}
"""The chance that a candidate becomes a thermal. Birth rate and lifetime each go as its root."""

_NODES = 256
_SAMPLES_A_NODE = 2  # each way
_GATHERS_OVER_M = 120.0
_NEIGHBOURHOOD_M = 3000.0
_CONTRAST_POWER = 3.0
_MOST_CONTRAST = 1.7  # or every shore would be a wall of cloud
# Hot ground amid cooler land is a heat source, which sheds one thermal after another.
_SOURCE_CHANCES, _SOURCE_CONTRASTS, _SOURCE_INFLOW = (0.24, 0.3), (1.25, 1.55), 70.0
_DOUBLING_HEIGHT_M = 300.0  # above the neighbourhood
_HIGH_GROUND_FACTORS = (0.1, 3.0)
_CHANCE_BY_COVER = np.array([CHANCES[cover] for cover in LandCover], np.float32)


class SurfaceHeating(NamedTuple):
    """Read-only, repeating grids of surface heating, and the land that they belong to."""

    warmth: Grid  # the root of the cover's chance over the best: 0 to 1
    births: Grid  # the rate, against that of endless level town
    level_births: Grid  # the same without hills, for beyond their reach
    hills_reach_m: float
    spacing_m: float
    heights: HeightGrid


@lru_cache(maxsize=2)
def surface_heating(terrain: Terrain) -> SurfaceHeating:
    """Return a terrain's surface heating.

    Land that is warmer or higher than its neighbourhood draws the air in, at the cost of the rest.
    """
    spacing_m = terrain.period_m / _NODES
    across_m = terrain.nodes_m(_NODES * _SAMPLES_A_NODE) - 0.5 * spacing_m / _SAMPLES_A_NODE
    samples = _CHANCE_BY_COVER[terrain.land_cover(across_m, across_m[:, None])]
    chance = samples.reshape(_NODES, _SAMPLES_A_NODE, _NODES, -1).mean(axis=(1, 3))
    chance = np.maximum(_blurred(chance, _GATHERS_OVER_M / spacing_m), _CHANCE_BY_COVER.min())
    contrast = np.minimum(chance / _blurred(chance, _NEIGHBOURHOOD_M / spacing_m), _MOST_CONTRAST)
    source = smoothstep(*_SOURCE_CHANCES, chance) * smoothstep(*_SOURCE_CONTRASTS, contrast)
    inflow = contrast**_CONTRAST_POWER + _SOURCE_INFLOW * source
    inflow /= _blurred(inflow, _NEIGHBOURHOOD_M / spacing_m)

    nodes_m = terrain.nodes_m(_NODES)
    height_m = terrain.height_m(nodes_m, nodes_m[:, None])
    prominence_m = height_m - _blurred(height_m, _NEIGHBOURHOOD_M / spacing_m)
    high_ground = np.clip(1.0 + prominence_m / _DOUBLING_HEIGHT_M, *_HIGH_GROUND_FACTORS)

    warmth = np.sqrt(np.minimum(chance / BEST_CHANCE, 1.0))
    return SurfaceHeating(
        warmth=read_only_grid(warmth),
        births=read_only_grid(warmth * inflow * high_ground),
        level_births=read_only_grid(warmth * inflow),
        hills_reach_m=terrain.hills_reach_m,
        spacing_m=spacing_m,
        heights=terrain.heights,
    )


def _blurred(grid: Grid | Floats, deviation_nodes: float) -> Floats:
    """Return a repeating grid after a Gaussian blur."""
    apart = np.fft.fftfreq(len(grid)) * len(grid)
    gaussian = np.exp(-0.5 * np.minimum((apart / deviation_nodes) ** 2, 100.0))
    response = np.fft.fft(gaussian / gaussian.sum()).real
    return np.fft.irfft2(np.fft.rfft2(grid) * np.outer(response, response[: len(grid) // 2 + 1]))


def read_only_grid(values: ArrayLike) -> Grid:
    """Return values as the read-only float32 grid that kernels are compiled for."""
    grid = np.array(values, np.float32, order="C")
    grid.flags.writeable = False
    return grid
