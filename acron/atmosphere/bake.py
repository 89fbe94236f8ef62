"""Bakes coarse noise into a voxel profile, so that shadows match the billows that are drawn."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere import density
from acron.atmosphere.field import Clouds
from acron.atmosphere.hero import Hero, hero_rows
from acron.atmosphere.layers.low_deck import (
    LAYER_NOISE_TILE_M,
    LAYER_NOISE_TILT,
    deck_column,
    dome_distance_m,
    domes_for,
    layer_profile,
    with_cumulus,
)
from acron.atmosphere.noise import NOISE_TEXELS, cloud_noise
from acron.core.arrays import Floats
from acron.core.jit.kernels import fast_kernel, formula

_COARSE_TEXELS = 32
_MASK = _COARSE_TEXELS - 1
NO_CUMULUS_MAP = np.empty((0, 0, 2), np.float32)
_SOFT_GAIN = 0.35 * density.DENSITY_GAIN  # A voxel is the mean over finer noise.


@cache
def _coarse_billows() -> NDArray[np.float32]:
    step = NOISE_TEXELS // _COARSE_TEXELS
    billows = cloud_noise()[1::2, 1::2, 1::2, 0].reshape((_COARSE_TEXELS, step // 2) * 3)
    mean = billows.mean(axis=(1, 3, 5), dtype=np.float32) / 255
    return np.asarray(0.5 + (mean - 0.5) * (1.0 - density.DETAIL_DEPTH), np.float32)


@formula
def _baked(profile: float, noise: float, peak_density: float) -> float:
    """Return the packed profile whose expected density is that of the eroded voxel."""
    return 255.0 * density.profile_for(
        peak_density * min(max(_SOFT_GAIN * (noise + profile - 1.0), 0), 1)
    )


class VoxelBlock(NamedTuple):
    """A box of voxels in the low deck's own frame."""

    corner_m: tuple[float, float]
    texel_m: float
    texels: int
    floor_m: float
    slice_m: float
    slices: int

    @property
    def voxel_m(self) -> tuple[float, float, float]:
        return self.texel_m, self.texel_m, self.slice_m


@formula
def _bilinear(grid: Floats, plane: int, x: float, y: float) -> float:
    """Sample a plane of [plane, y, x], whose outer values lie at 0 and 1."""
    last = grid.shape[1] - 1
    i, j = max(min(int(x * last), last - 1), 0), max(min(int(y * last), last - 1), 0)
    east, north = min(i + 1, last), min(j + 1, last)
    x, y = x * last - i, y * last - j
    south_row = grid[plane, j, i] + (grid[plane, j, east] - grid[plane, j, i]) * x
    north_row = grid[plane, north, i] + (grid[plane, north, east] - grid[plane, north, i]) * x
    return float(south_row + (north_row - south_row) * y)


@fast_kernel
def _bake_layer(
    texels: NDArray[np.uint16],
    decks: Floats,
    cumuli: NDArray[np.float32],
    billows: NDArray[np.float32],
    noise_offset_m: float,
    street_waves: tuple[float, float],
    block: VoxelBlock,
) -> NDArray[np.uint8]:
    baked = np.zeros((block.slices, block.texels, block.texels), np.uint8)
    per_m = _COARSE_TEXELS / LAYER_NOISE_TILE_M
    spread_m, base_m, depth_m, stratiform = decks[:, 0, 0]
    domes = domes_for(spread_m, depth_m, stratiform, 0.0)
    for y in range(block.texels):
        for x in range(block.texels):
            if decks.shape[1] > 1:
                at = (x + 0.5) / block.texels, (y + 0.5) / block.texels
                base_m, depth_m = _bilinear(decks, 1, *at), _bilinear(decks, 2, *at)
                spread_m, form = _bilinear(decks, 0, *at), _bilinear(decks, 3, *at)
                domes = domes_for(spread_m, depth_m, max(form, 0.0), max(-form, 0.0))
            x_m = block.corner_m[0] + (x + 0.5) * block.texel_m
            y_m = block.corner_m[1] + (y + 0.5) * block.texel_m
            column = deck_column(texels, domes, street_waves, x_m, y_m)
            if cumuli.size:
                column = with_cumulus(column, cumuli[y, x, 0], cumuli[y, x, 1])
            if column.footprint_m >= 0.0:
                continue
            u, v = x_m * per_m, y_m * per_m
            foot = LAYER_NOISE_TILT[0] * u + LAYER_NOISE_TILT[1] * v - noise_offset_m * per_m
            row, across = math.floor(v) & _MASK, math.floor(u) & _MASK
            first = max(math.ceil((base_m - block.floor_m) / block.slice_m - 0.5), 0)
            for z in range(first, block.slices):
                height_m = block.floor_m + (z + 0.5) * block.slice_m - base_m
                dome_m = dome_distance_m(column, height_m)
                if dome_m >= 0.0:
                    break
                noise = billows[math.floor(foot + height_m * per_m) & _MASK, row, across]
                noise += (0.5 - noise) * 0.6 * column.stratiform
                peak_density = density.layer_density(
                    column.stratiform, density.height_gradient_at(height_m)
                )
                baked[z, y, x] = _baked(
                    layer_profile(dome_m, height_m, column), noise, peak_density
                )
    return baked


@fast_kernel
def _bake_hero(
    texels: NDArray[np.uint8],
    rows: NDArray[np.void],
    billows: NDArray[np.float32],
    noise_offset_m: float,
    baked: NDArray[np.uint8],
) -> None:
    hero, per_m = rows[0], _COARSE_TEXELS / density.HERO_NOISE_TILE_M
    voxel_m = hero["size_m"] / hero["voxels"]
    step_u, step_v, step_w = voxel_m * per_m / hero["scale"]
    for z in range(baked.shape[0]):
        height_m = (z + 0.5) * voxel_m[2] - hero["floor_m"]
        plane = billows[math.floor((z + 0.5) * step_w - noise_offset_m * per_m) & _MASK]
        for y in range(baked.shape[1]):
            for x in range(baked.shape[2]):
                if texels[z, y, x, 1]:
                    texel = (
                        texels[z, y, x, 0] / 255,
                        texels[z, y, x, 1] / 255,
                        texels[z, y, x, 2] / 255,
                    )
                    profile, ice, peak_density = density.hero_voxel(texel, height_m, hero)
                    noise = plane[int((y + 0.5) * step_v) & _MASK, int((x + 0.5) * step_u) & _MASK]
                    baked[z, y, x] = _baked(profile, noise + (0.5 - noise) * ice, peak_density)


def bake_layer(
    clouds: Clouds, block: VoxelBlock, decks: Floats, cumuli: NDArray[np.float32] = NO_CUMULUS_MAP
) -> NDArray[np.uint8]:
    """Return the low deck's profile in a block, with the noise baked in.

    `decks` is its spread, base, depth, and stratiform less streets, [4, y, x], from edge to edge
    of the block. `cumuli` is the block's `cumulus_map`.
    """
    texels, billows = clouds.layer.texels, _coarse_billows()
    return _bake_layer(
        texels, decks, cumuli, billows, clouds.noise_offset_m, clouds.street_waves, block
    )


def bake_hero(hero: Hero, clouds: Clouds) -> NDArray[np.uint8]:
    """Return a hero's profile, with the noise baked in."""
    baked = np.zeros_like(hero.shape.profile)
    rows, _ = hero_rows([hero])
    _bake_hero(hero.texels, rows, _coarse_billows(), clouds.noise_offset_m, baked)
    return baked
