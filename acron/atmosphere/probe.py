"""Cloud density at points and along rays: the twin of `shaders/cloud/density.glsl`."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere import density as d
from acron.atmosphere.heaps import Heaps, heap_at
from acron.atmosphere.layer import (
    LAYER_NOISE_TILE_M,
    LAYER_NOISE_TILT,
    Domes,
    deck_column,
    dome_distance_m,
    domes_for,
    layer_profile,
    map_at,
    spread_for,
    with_heap,
)
from acron.atmosphere.noise import wrapped
from acron.core.kernels import fast_kernel, formula

_COLUMN_STEP_M = 30.0
_MOST_COLUMN_STEPS = 1000
_LONGEST_COLUMN_M = 100_000.0
_TALLEST_HEAP_M = 3200.0


class Medium(NamedTuple):
    """All that density depends on, in a form that kernels take."""

    noise: NDArray[np.uint8]
    layer: NDArray[np.uint16]
    quantiles_m: NDArray[np.float64]
    offset_m: tuple[float, float]
    boil_m: float
    heroes: NDArray[np.void]
    hero_voxels: NDArray[np.uint8]
    """Rows of shape texels, one hero after another."""
    heaps: Heaps


@fast_kernel
def _hero_at(
    medium: Medium, index: int, x: float, y: float, z: float
) -> tuple[tuple[float, float, float], float]:
    """`hero_voxel` at a point in metres from the hero's lowest corner, and the way to its cloud."""
    hero = medium.heroes[index]
    size_m, (nx, ny, nz) = hero["size_m"], hero["voxels"]
    outside_m = max(-x, x - size_m[0], -y, y - size_m[1], -z, z - size_m[2])
    if outside_m >= 0.0:
        return (0.0, 0.0, 0.0), outside_m
    u, v, w = x * nx / size_m[0] - 0.5, y * ny / size_m[1] - 0.5, z * nz / size_m[2] - 0.5
    i, j, k = math.floor(u), math.floor(v), math.floor(w)
    kind = profile = distance = 0.0
    for corner in range(8):
        a, b, c = i + (corner & 1), j + (corner >> 1 & 1), k + (corner >> 2)
        weight = (1.0 - abs(u - a)) * (1.0 - abs(v - b)) * (1.0 - abs(w - c)) / 255.0
        row = min(max(c, 0), nz - 1) * ny + min(max(b, 0), ny - 1)
        voxel = hero["first_voxel"] + row * nx + min(max(a, 0), nx - 1)
        kind += weight * medium.hero_voxels[voxel, 0]
        profile += weight * medium.hero_voxels[voxel, 1]
        distance += weight * medium.hero_voxels[voxel, 2]
    clear_m = (2.0 * distance - 1.0) * hero["range_m"]
    return d.hero_voxel((kind, profile, distance), z - hero["floor_m"], hero), clear_m


@fast_kernel
def density_and_clearance(
    medium: Medium, domes: Domes, base_m: float, x_m: float, y_m: float, z_m: float
) -> tuple[float, float]:
    """The density at a point, and a distance within which there is no cloud."""
    x, y, z = x_m - medium.offset_m[0], y_m - medium.offset_m[1], z_m - base_m
    column = deck_column(*map_at(medium.layer, x, y), domes)
    if medium.heaps.cells:
        column = with_heap(column, *heap_at(medium.heaps, x_m, y_m))
    dome_m = dome_distance_m(column, z)
    profile, clear_m, ripe = layer_profile(dome_m, z, column), max(dome_m, -z), d.ripeness(z)
    fibrous, full = 0.6 * column.stratiform, d.layer_density(column.stratiform, ripe)
    z += LAYER_NOISE_TILT[0] * x + LAYER_NOISE_TILT[1] * y
    tile_m, scale = LAYER_NOISE_TILE_M, 1.0

    # Where envelopes overlap, the one that holds the point deepest decides.
    for index in range(len(medium.heroes)):
        hero = medium.heroes[index]
        local = x_m - hero["origin_m"][0], y_m - hero["origin_m"][1], z_m - hero["origin_m"][2]
        voxel, to_hero_m = _hero_at(medium, index, *local)
        clear_m = min(clear_m, to_hero_m)
        if voxel[0] > max(profile, 0.0):
            (profile, fibrous, full), (x, y, z) = voxel, local
            tile_m, scale = d.HERO_NOISE_TILE_M, hero["scale"]
            ripe = d.ripeness(z - hero["floor_m"])
    if profile <= 0.0:
        return 0.0, clear_m

    u, v, w = x / scale / tile_m, y / scale / tile_m, (z / scale - medium.boil_m) / tile_m
    noise, fine = 0.0, d.BASE_DETAIL_DEPTH + (d.DETAIL_DEPTH - d.BASE_DETAIL_DEPTH) * ripe
    for repeats, share, fibre_share in (
        (1.0, 1.0 - fine, fibrous),
        (d.DETAIL_SCALE, fine, max(fibrous, 1.0 - ripe)),
    ):
        at = repeats * u, repeats * v, repeats * w
        billow, fibre = wrapped(medium.noise, 0, *at), wrapped(medium.noise, 1, *at)
        noise += share * (billow + (fibre - billow) * fibre_share)
    return full * d.eroded(profile, noise, fibrous), clear_m


@fast_kernel
def column_m(
    medium: Medium,
    domes: Domes,
    base_m: float,
    point_m: tuple[float, float, float],
    toward: tuple[float, float, float],
    enough_m: float,
) -> float:
    """Density times metres from a point along a unit vector, until that passes `enough_m`."""
    low_m, high_m = base_m, base_m + max(domes.top_gain_m + domes.top_bias_m, 0.0)
    if medium.heaps.cells:
        high_m = max(high_m, base_m + _TALLEST_HEAP_M)
    for hero in medium.heroes:
        low_m = min(low_m, hero["origin_m"][2])
        high_m = max(high_m, hero["origin_m"][2] + hero["size_m"][2])
    x_m, y_m, z_m = point_m
    rise = toward[2] or 1e-9
    to_low_m, to_high_m = (low_m - z_m) / rise, (high_m - z_m) / rise
    t_m = max(min(to_low_m, to_high_m), 0.0)
    end_m = min(max(to_low_m, to_high_m), _LONGEST_COLUMN_M)
    step_m = max(_COLUMN_STEP_M, (end_m - t_m) / _MOST_COLUMN_STEPS)
    t_m, total_m = t_m + 0.5 * step_m, 0.0
    while t_m < end_m and total_m < enough_m:
        at_m = x_m + t_m * toward[0], y_m + t_m * toward[1], z_m + t_m * toward[2]
        density, clear_m = density_and_clearance(medium, domes, base_m, *at_m)
        total_m += density * step_m
        # Whole steps, so that the sum changes smoothly as the ray moves.
        t_m += step_m * max(math.floor(clear_m / step_m), 1)
    return total_m


@formula
def _deck(medium: Medium, decks: NDArray[np.float64], index: int) -> tuple[Domes, float]:
    cover, base_m, depth_m, stratiform = decks[:, min(index, decks.shape[1] - 1)]
    return domes_for(spread_for(medium.quantiles_m, cover), depth_m, stratiform), base_m


@fast_kernel
def densities(
    medium: Medium, decks: NDArray[np.float64], points_m: NDArray[np.float64]
) -> NDArray[np.float64]:
    """`decks` holds the low deck's four members of `Decks`, for each point or once for all."""
    out = np.empty(len(points_m))
    for index in range(len(out)):
        x_m, y_m, z_m = points_m[index]
        out[index] = density_and_clearance(medium, *_deck(medium, decks, index), x_m, y_m, z_m)[0]
    return out


@fast_kernel
def columns_m(
    medium: Medium,
    decks: NDArray[np.float64],
    points_m: NDArray[np.float64],
    toward: tuple[float, float, float],
) -> NDArray[np.float64]:
    """`column_m` from each point."""
    out = np.empty(len(points_m))
    for index in range(len(out)):
        x_m, y_m, z_m = points_m[index]
        out[index] = column_m(medium, *_deck(medium, decks, index), (x_m, y_m, z_m), toward, 1e30)
    return out
