"""The periodic noise that erodes cloud, and texture sampling on the CPU.

The noise is the same for every seed.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.core.conditions import Vector
from acron.core.jit.kernels import fast_kernel, formula, parallel_for
from acron.core.random import uniforms

NOISE_TEXELS = 128
_SHEET_TEXELS = 512


class Corners(NamedTuple):
    """The flat offsets of the two columns, two rows and two slices that surround a sample."""

    west: int
    east: int
    south: int
    north: int
    low: int
    high: int


def smooth_noise(seed: int, salt: str, texels: int, *cells: int) -> NDArray[np.float32]:
    """Return periodic value noise about 0, `texels` a side, with so many `cells` an axis."""
    noise = (uniforms(seed, salt, *cells) - 0.5).astype(np.float32)
    for count in cells:
        apart = (np.arange(texels) * count / texels - np.arange(count)[:, None]) % count
        weights = np.exp(-1.6 * np.minimum(apart, count - apart) ** 2)
        weights /= weights.sum(axis=0)
        noise = np.tensordot(noise, weights.astype(np.float32), axes=(0, 0))
    return noise


def equalised(noise: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Equalise the noise's histogram: keep its ranking, and spread it evenly over 0..255."""
    levels = ((noise - noise.min()) * (4095 / np.ptp(noise))).astype(np.uint16)
    counts = np.bincount(levels.ravel()[::7], minlength=4096)
    ranks = (np.cumsum(counts) - counts / 2) / counts.sum()
    return np.asarray(np.round(255 * ranks).astype(np.uint8).take(levels))


@fast_kernel
def _add_billows(
    start: int, stop: int, points: NDArray[np.float64], weight: float, noise: NDArray[np.float32]
) -> None:
    """Add an octave of inverted, squared Worley noise: round bumps that meet in creases."""
    texels, cells = noise.shape[0], points.shape[0]
    cell = texels // cells
    nearest = np.empty(texels + 4 * cell, np.float32)
    along = np.arange(3 * cell).astype(np.float32) / np.float32(cell) - np.float32(1.0)
    for z in range(start, stop):
        for y in range(texels):
            nearest[:] = 1.0
            for k in range(z // cell - 1, z // cell + 2):
                for j in range(y // cell - 1, y // cell + 2):
                    for i in range(-1, cells + 1):
                        point = points[k % cells, j % cells, i % cells]
                        across = np.float32(
                            (k + point[2] - z / cell) ** 2 + (j + point[1] - y / cell) ** 2
                        )
                        if across < 0.8:
                            row, x_cells = nearest[(i + 1) * cell :], np.float32(point[0])
                            for x in range(3 * cell):
                                row[x] = min(row[x], across + (along[x] - x_cells) ** 2)
            for x in range(texels):
                noise[z, y, x] -= weight * min(nearest[x + 2 * cell], 0.8)


@cache
def cloud_noise() -> NDArray[np.uint8]:
    """Return the 3-D noise, [z, y, x, 2]: billows for cumulus, level fibres for sheets and ice."""
    billows = np.zeros((NOISE_TEXELS,) * 3, np.float32)
    for cells, weight in ((4, 1.0), (8, 0.62), (16, 0.38), (32, 0.22)):
        points = uniforms(cells, "billows", cells, cells, cells, 3)
        parallel_for(_add_billows, NOISE_TEXELS, points, weight, billows)
    fibres = np.zeros_like(billows)
    for cells, weight in ((4, 1.0), (9, 0.7), (19, 0.5), (40, 0.33)):
        fibres += weight * smooth_noise(
            cells, "fibres", NOISE_TEXELS, 2 * cells, cells, 1 + cells // 2
        )
    noise = np.stack([equalised(billows), equalised(fibres)], axis=-1)
    noise.flags.writeable = False
    return noise


@cache
def sheet_noise() -> NDArray[np.uint8]:
    """Return the sheets' noise, [1, y, x, 2]: patches, and the curved strands that fill them."""
    texels = _SHEET_TEXELS

    def octaves(
        salt: str, along_y: int, along_x: int, count: int, gain: float
    ) -> NDArray[np.float32]:
        layers = [
            gain**level * smooth_noise(level, salt, texels, along_y << level, along_x << level)
            for level in range(count)
        ]
        return np.asarray(sum(layers), np.float32)

    straight = octaves("strands", 14, 4, 5, 0.72)
    rows = np.arange(texels)[:, None] + 90.0 * octaves("curl", 4, 5, 4, 0.42)
    below, share = np.floor(rows).astype(int), (rows % 1.0).astype(np.float32)
    columns = np.arange(texels)
    strands = straight[below % texels, columns] * (1 - share)
    strands += straight[(below + 1) % texels, columns] * share
    noise = np.stack([equalised(octaves("patches", 14, 8, 4, 0.5)), equalised(strands)], axis=-1)[
        None
    ]
    noise.flags.writeable = False
    return noise


@formula
def sample_wrapped(texels: NDArray[np.uint8], channel: int, u: float, v: float, w: float) -> float:
    """Sample a texture, [z, y, x, channel], as a GPU does with linear filtering and repeat."""
    deep, side = texels.shape[:2]
    x, y, z = u * side - 0.5, v * side - 0.5, w * deep - 0.5
    i, j, k = math.floor(x), math.floor(y), math.floor(z)
    texel = texels.shape[3]
    row = texel * side
    corners = Corners(
        west=texel * (i & (side - 1)),
        east=texel * ((i + 1) & (side - 1)),
        south=row * (j & (side - 1)),
        north=row * ((j + 1) & (side - 1)),
        low=row * side * (k & (deep - 1)),
        high=row * side * ((k + 1) & (deep - 1)),
    )
    return trilinear(texels, channel, corners, (x - i, y - j, z - k))


@formula
def clamped_corners(
    counts: tuple[int, int, int], channels: int, x: float, y: float, z: float
) -> tuple[Corners, Vector]:
    """Return the corners and weights for `trilinear` in a texture that clamps to its edge.

    `counts` and the place are in texels along x, y and z, with the first texel's centre at 0.
    """
    nx, ny, nz = counts
    i, j, k = math.floor(x), math.floor(y), math.floor(z)
    corners = Corners(
        west=channels * max(i, 0),
        east=channels * min(i + 1, nx - 1),
        south=channels * nx * max(j, 0),
        north=channels * nx * min(j + 1, ny - 1),
        low=channels * nx * ny * max(k, 0),
        high=channels * nx * ny * min(k + 1, nz - 1),
    )
    return corners, (x - i, y - j, z - k)


@formula
def trilinear(texels: NDArray[np.uint8], offset: int, corners: Corners, weights: Vector) -> float:
    """Interpolate eight bytes to 0..1. `offset` is the flat index of the first texel's channel."""
    west, east, south, north, low, high = corners
    west, east, flat = west + offset, east + offset, texels.flat
    x, y, z = weights
    lower = _between(flat[west + low + south], flat[east + low + south], x)
    lower += (_between(flat[west + low + north], flat[east + low + north], x) - lower) * y
    upper = _between(flat[west + high + south], flat[east + high + south], x)
    upper += (_between(flat[west + high + north], flat[east + high + north], x) - upper) * y
    return (lower + (upper - lower) * z) / 255.0


@formula
def _between(west: np.uint8, east: np.uint8, weight: float) -> float:
    return float(west) + (float(east) - float(west)) * weight
