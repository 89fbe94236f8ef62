"""Cloud density and ray-marched optical depth: `shaders/cloud/density.glsl` on the CPU."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere import density as d
from acron.atmosphere.layers.cumulus import CumulusTable, cumulus_at
from acron.atmosphere.layers.layer_field import Decks
from acron.atmosphere.layers.low_deck import (
    LAYER_NOISE_TILE_M,
    LAYER_NOISE_TILT,
    LAYER_TALLEST_M,
    DeckColumn,
    Domes,
    deck_column,
    dome_distance_m,
    domes_for,
    layer_profile,
    spread_for,
    with_cumulus,
)
from acron.atmosphere.layers.sheets import Genus, genus_of, place_in_column, sheet_optical_depth
from acron.atmosphere.noise import clamped_corners, sample_wrapped, trilinear
from acron.core.arrays import Floats, Record
from acron.core.boxes import NO_BOX, Box, box_including
from acron.core.conditions import Values, Vector
from acron.core.interpolation import smoothstep
from acron.core.jit.kernels import fast_noalloc_kernel, formula

_COLUMN_STEP_M = 30.0
_MOST_COLUMN_STEPS = 1000
_LONGEST_COLUMN_M = 100_000.0
_TALLEST_CUMULUS_M = 3200.0
_SHADING_REACH_M = 6000.0  # Cumulus this far from where a ray enters the deck may shade it.
_FARTHEST_SHADE_M = 100_000.0
_FARTHEST_SHEET_M = 1e12  # Under level light a texel's number would overflow.

PROBE_FIELDS = ("x_m", "y_m", "z_m", "density", "optical_depth")
"""The first floats in a probe's row. The caller may keep more after these."""
DENSITY, OPTICAL_DEPTH = 3, 4

OWN, ENTRY, FIRST_SHEET, RAY_POINTS = 0, 1, 2, 4
"""Where a probe needs `Decks`: at its own place, and where its ray meets the deck and each sheet.

They come as [probe, ray point, member], or as one probe's for all. A ray takes the low deck to be,
all along, as it is where the ray enters it.
"""
DECK_AT: Any = Decks._make(range(len(Decks._fields)))  # each member's index, by name

Indices = NDArray[np.int64]


class CloudMedium(NamedTuple):
    """The inputs of cloud density, except for decks and single cumulus, as kernels take them."""

    noise: NDArray[np.uint8]
    layer: NDArray[np.uint16]
    quantiles_m: Floats
    offset_m: tuple[float, float]
    street_waves: tuple[float, float]
    noise_offset_m: float
    heroes: NDArray[np.void]
    hero_texels: NDArray[np.uint8]
    sheet_noise: NDArray[np.uint8]
    sheets: NDArray[np.void]


@formula
def shade_distance_m(z_m: Values, toward: Vector, height_m: Values) -> Values:
    """Return the distance along a ray to its ray point for a height."""
    return np.minimum(np.maximum((height_m - z_m) / _not_zero(toward[2]), 0.0), _FARTHEST_SHADE_M)


@formula
def _not_zero(part: float) -> float:
    """Keep a divisor away from 0, since a fast kernel must not meet infinity."""
    return part if abs(part) > 1e-9 else 1e-9


@formula
def between_m(at_m: float, part: float, low_m: float, high_m: float) -> tuple[float, float]:
    """Return the interval of a ray in which one coordinate lies between two values."""
    per_m = 1.0 / _not_zero(part)
    one_m, other_m = (low_m - at_m) * per_m, (high_m - at_m) * per_m
    return min(one_m, other_m), max(one_m, other_m)


@formula
def _hero_at(
    texels: NDArray[np.uint8], hero: Record, x: float, y: float, z: float
) -> tuple[Vector, float]:
    """Return `hero_voxel`, and the distance to cloud, at a point from a hero's lowest corner."""
    size_m, voxels = hero["size_m"], hero["voxels"]
    outside_m = max(-x, x - size_m[0], -y, y - size_m[1], -z, z - size_m[2])
    if outside_m >= 0.0:
        return (0.0, 0.0, 0.0), outside_m
    nx, ny, nz = int(voxels[0]), int(voxels[1]), int(voxels[2])
    u, v, w = x * nx / size_m[0] - 0.5, y * ny / size_m[1] - 0.5, z * nz / size_m[2] - 0.5
    corners, weights = clamped_corners((nx, ny, nz), 4, u, v, w)
    first = int(hero["offset"])
    distance = trilinear(texels, first + 2, corners, weights)
    clear_m = (2.0 * distance - 1.0) * hero["range_m"]
    if clear_m > d.HERO_FRINGE_EDGES * hero["edge_m"]:
        return (0.0, 0.0, 0.0), clear_m
    texel = (
        trilinear(texels, first, corners, weights),
        trilinear(texels, first + 1, corners, weights),
        distance,
    )
    return d.hero_voxel(texel, z - hero["floor_m"], hero), clear_m


@formula
def _density_and_clearance(
    medium: CloudMedium, heroes: Indices, column: DeckColumn, base_m: float, point_m: Vector
) -> tuple[float, float]:
    """Return the density at a point, and a distance within which deck and heroes have none."""
    x_m, y_m, z_m = point_m
    x, y, z = x_m - medium.offset_m[0], y_m - medium.offset_m[1], z_m - base_m
    dome_m = dome_distance_m(column, z)
    profile, clear_m, height_gradient = (
        layer_profile(dome_m, z, column),
        max(dome_m, -z),
        d.height_gradient_at(z),
    )
    fibrous, peak_density = (
        0.6 * column.stratiform,
        d.layer_density(column.stratiform, height_gradient),
    )
    z += LAYER_NOISE_TILT[0] * x + LAYER_NOISE_TILT[1] * y
    tile_m, scale = LAYER_NOISE_TILE_M, 1.0

    # Where envelopes overlap, the one that holds the point deepest decides.
    for index in range(heroes.size):
        hero = medium.heroes[heroes[index]]
        local = x_m - hero["origin_m"][0], y_m - hero["origin_m"][1], z_m - hero["origin_m"][2]
        voxel, to_hero_m = _hero_at(medium.hero_texels, hero, *local)
        clear_m = min(clear_m, to_hero_m)
        if voxel[0] > max(profile, 0.0):
            (profile, fibrous, peak_density), (x, y, z) = voxel, local
            tile_m, scale = d.HERO_NOISE_TILE_M, hero["scale"]
            height_gradient = d.height_gradient_at(z - hero["floor_m"])
    if profile <= 0.0:
        return 0.0, clear_m

    u, v, w = x / scale / tile_m, y / scale / tile_m, (z / scale - medium.noise_offset_m) / tile_m
    fine = d.BASE_DETAIL_DEPTH + (d.DETAIL_DEPTH - d.BASE_DETAIL_DEPTH) * height_gradient
    noise = (1.0 - fine) * mixed_noise(medium.noise, u, v, w, fibrous)
    density = d.eroded(profile, noise, fibrous)
    if density != d.eroded(profile, noise + fine, fibrous):  # or else the detail changes nothing
        at = d.DETAIL_SCALE * u, d.DETAIL_SCALE * v, d.DETAIL_SCALE * w
        noise += fine * mixed_noise(medium.noise, *at, max(fibrous, 1.0 - height_gradient))
        density = d.eroded(profile, noise, fibrous)
    return peak_density * density, clear_m


@formula
def mixed_noise(
    texels: NDArray[np.uint8], u: float, v: float, w: float, fibre_share: float
) -> float:
    """Sample the cloud noise, blended from billows to fibres."""
    billow = sample_wrapped(texels, 0, u, v, w)
    if fibre_share == 0.0:
        return billow
    return billow + (sample_wrapped(texels, 1, u, v, w) - billow) * fibre_share


@formula
def _list_crossed_heroes(
    medium: CloudMedium, point_m: Vector, toward: Vector, length_m: float, scratch: Indices
) -> int:
    """List in `scratch` the heroes whose boxes a ray meets within a length, and count them."""
    count = 0
    for index in range(medium.heroes.size):
        corner_m, size_m = medium.heroes[index]["origin_m"], medium.heroes[index]["size_m"]
        from_m, to_m = 0.0, length_m
        for axis in range(3):
            span_m = between_m(point_m[axis] - corner_m[axis], toward[axis], 0.0, size_m[axis])
            from_m, to_m = max(from_m, span_m[0]), min(to_m, span_m[1])
        scratch[count] = index
        count += from_m <= to_m
    return count


@formula
def _domes(quantiles_m: Floats, decks: Floats) -> Domes:
    streets = decks[DECK_AT.streets]
    spread_m = spread_for(quantiles_m, decks[DECK_AT.cover], streets)
    return domes_for(spread_m, decks[DECK_AT.depth_m], decks[DECK_AT.stratiform], streets)


@formula
def _column(medium: CloudMedium, domes: Domes, x_m: float, y_m: float) -> DeckColumn:
    if domes.spread_m <= medium.quantiles_m[0] - LAYER_TALLEST_M:  # no cover, so no need to look
        return DeckColumn(
            footprint_m=LAYER_TALLEST_M,
            radius_m=0.0,
            base_edge_m=domes.base_edge_m,
            stratiform=domes.stratiform,
            edge_m=domes.edge_m,
        )
    air_m = x_m - medium.offset_m[0], y_m - medium.offset_m[1]
    return deck_column(medium.layer, domes, medium.street_waves, *air_m)


@formula
def _among_cumuli_m(ray_decks: Floats, z_m: float, toward: Vector) -> tuple[float, float]:
    """Return the interval of a ray in which single cumulus may shade it."""
    entry_m, base_m = (
        shade_distance_m(z_m, toward, ray_decks[OWN, DECK_AT.base_m]),
        ray_decks[ENTRY, DECK_AT.base_m],
    )
    reach_m = _SHADING_REACH_M / max(abs(toward[0]), abs(toward[1]), 1e-9)
    from_m, to_m = between_m(z_m - base_m, toward[2], 0.0, _TALLEST_CUMULUS_M)
    return max(from_m, entry_m - reach_m, 0.0), min(to_m, entry_m + reach_m)


@formula
def _march_m(
    medium: CloudMedium,
    cumuli: CumulusTable,
    ray_decks: Floats,
    ray: tuple[Vector, Vector],
    heroes_m: tuple[float, float],
    enough_m: float,
    scratch: Indices,
) -> float:
    """March a ray, and return its density times metres, up to `enough_m`.

    `heroes_m` is the range of heights that holds all heroes.
    """
    (x_m, y_m, z_m), toward = ray
    domes, base_m = _domes(medium.quantiles_m, ray_decks[ENTRY]), ray_decks[ENTRY, DECK_AT.base_m]
    depth_m, cumuli_m = max(domes.top_gain_m + domes.top_bias_m, 0.0), (-1.0, -1.0)
    if cumuli.cells:
        depth_m, cumuli_m = (
            max(depth_m, _TALLEST_CUMULUS_M),
            _among_cumuli_m(ray_decks, z_m, toward),
        )
    low_m, high_m = min(base_m, heroes_m[0]), max(base_m + depth_m, heroes_m[1])
    t_m, end_m = between_m(z_m, toward[2], low_m, high_m)
    t_m, end_m = max(t_m, 0.0), min(end_m, _LONGEST_COLUMN_M)
    heroes = scratch[: _list_crossed_heroes(medium, ray[0], toward, end_m, scratch)]
    step_m = max(_COLUMN_STEP_M, (end_m - t_m) / _MOST_COLUMN_STEPS)
    t_m, total_m, steps_per_m = t_m + 0.5 * step_m, 0.0, 1.0 / step_m
    while t_m < end_m and total_m < enough_m:
        at_m = x_m + t_m * toward[0], y_m + t_m * toward[1], z_m + t_m * toward[2]
        column = _column(medium, domes, at_m[0], at_m[1])
        if cumuli_m[0] <= t_m <= cumuli_m[1]:
            column = with_cumulus(column, *cumulus_at(cumuli, at_m[0], at_m[1]))
        density, clear_m = _density_and_clearance(medium, heroes, column, base_m, at_m)
        if t_m < cumuli_m[0]:
            clear_m = min(clear_m, cumuli_m[0] - t_m)
        total_m += density * step_m
        # Whole steps, so that the sum changes smoothly as the ray moves.
        t_m += step_m * max(np.floor(clear_m * steps_per_m), 1.0)
    return total_m


@formula
def _sheet_state(medium: CloudMedium, decks: Floats, slot: int) -> tuple[float, Genus]:
    """Return a sheet's cover and ingredients under some `Decks`."""
    genus = genus_of(medium.sheets[slot], decks[DECK_AT.middle_veil + 2 * slot])
    return decks[DECK_AT.middle_cover + 2 * slot], genus


@formula
def _sheet_density(medium: CloudMedium, decks: Floats, point_m: Vector) -> float:
    per_m, noises = 0.0, (medium.sheet_noise, medium.noise)
    for slot in range(medium.sheets.size):
        sheet, (cover, genus) = medium.sheets[slot], _sheet_state(medium, decks, slot)
        above_m = point_m[2] - sheet.height_m
        if 0.0 < above_m < genus.depth_m and cover > 0.0:
            depth = sheet_optical_depth(noises, sheet, genus, point_m, cover, 0.0)
            up, depth_m = place_in_column(genus, depth, above_m)
            per_m += depth * 6.0 * up * (1.0 - up) / depth_m
    return per_m / d.EXTINCTION_PER_M


@formula
def _sheets_optical_depth(
    medium: CloudMedium, ray_decks: Floats, point_m: Vector, toward: Vector
) -> float:
    """Return the sheets' optical depth along a ray, taking each as it is half way through."""
    total, noises, rises = 0.0, (medium.sheet_noise, medium.noise), _not_zero(toward[2]) > 0.0
    for slot in range(medium.sheets.size):
        sheet = medium.sheets[slot]
        cover, genus = _sheet_state(medium, ray_decks[FIRST_SHEET + slot], slot)
        above_m = point_m[2] - sheet.height_m
        from_m, to_m = between_m(above_m, toward[2], 0.0, genus.depth_m)
        if to_m > 0.0 and cover > 0.0:
            t_m = min(0.5 * (max(from_m, 0.0) + to_m), _FARTHEST_SHEET_M)
            x_m, y_m, z_m = point_m
            at_m = x_m + t_m * toward[0], y_m + t_m * toward[1], z_m + t_m * toward[2]
            depth = sheet_optical_depth(noises, sheet, genus, at_m, cover, 0.0)
            below = smoothstep(0.0, 1.0, place_in_column(genus, depth, above_m)[0])
            total += depth * (1.0 - below if rises else below)
    return total / max(abs(toward[2]), 0.1)


@fast_noalloc_kernel
def fill_probes(
    medium: CloudMedium,
    cumuli: CumulusTable,
    decks: Floats,
    probes: Floats,
    wants_density: bool,
    toward: Vector,
    enough: float,
    scratch: Indices,
) -> None:
    """Write densities if they are wanted, and optical depths toward a light if `enough` is over 0.

    No depth is given as more than `enough`. `scratch` is as long as there are heroes.
    """
    heroes_m = 1e30, -1e30
    for index in range(medium.heroes.size):
        low_m, depth_m = medium.heroes[index]["origin_m"][2], medium.heroes[index]["size_m"][2]
        heroes_m = min(heroes_m[0], low_m), max(heroes_m[1], low_m + depth_m)
    for at in range(len(probes)):
        point_m, ray_decks = (
            (probes[at, 0], probes[at, 1], probes[at, 2]),
            decks[min(at, len(decks) - 1)],
        )
        if wants_density:
            column = _column(medium, _domes(medium.quantiles_m, ray_decks[OWN]), *point_m[:2])
            if cumuli.cells:
                column = with_cumulus(column, *cumulus_at(cumuli, *point_m[:2]))
            heroes = scratch[: _list_crossed_heroes(medium, point_m, toward, 0.0, scratch)]
            base_m = ray_decks[OWN, DECK_AT.base_m]
            density = _density_and_clearance(medium, heroes, column, base_m, point_m)[0]
            probes[at, DENSITY] = min(
                density + _sheet_density(medium, ray_decks[OWN], point_m), 1.0
            )
        if enough > 0.0:
            depth = _sheets_optical_depth(medium, ray_decks, point_m, toward)
            left_m = (enough - depth) / d.EXTINCTION_PER_M
            cloud_m = _march_m(
                medium, cumuli, ray_decks, (point_m, toward), heroes_m, left_m, scratch
            )
            probes[at, OPTICAL_DEPTH] = min(depth + d.EXTINCTION_PER_M * cloud_m, enough)


@fast_noalloc_kernel
def cumulus_boxes(decks: Floats, probes: Floats, toward: Vector) -> tuple[Box, Box]:
    """Return the boxes in which `fill_probes` needs cumulus: for densities, and optical depths."""
    own_m = rays_m = NO_BOX
    for at in range(len(probes)):
        x_m, y_m = probes[at, 0], probes[at, 1]
        own_m = box_including(own_m, x_m, y_m)
        span_m = _among_cumuli_m(decks[min(at, len(decks) - 1)], probes[at, 2], toward)
        if span_m[0] <= span_m[1]:
            for t_m in span_m:
                rays_m = box_including(rays_m, x_m + t_m * toward[0], y_m + t_m * toward[1])
    return own_m, rays_m if rays_m[0] <= rays_m[2] else own_m
