"""The low deck: a 2.5-D map of where its clouds stand and how tall they grow.

The map holds the distance to the nearest cloud's footprint, so a change of cover only moves a
threshold, and clouds swell or shrink without a rebuild.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere.noise import smooth_noise
from acron.core.jit.kernels import fast_kernel, formula
from acron.core.random import uniforms

LAYER_TILE_M = 61440.0
LAYER_TEXELS = 512
LAYER_RANGE_M = 3000.0
"""The map's distances run from minus to plus this."""

LAYER_NOISE_TILE_M = LAYER_TILE_M / 32
LAYER_NOISE_TILT = (3 / 32, 5 / 32)
"""The noise rises along x and y, so that it repeats only with the map."""

LAYER_EDGE_M = 330.0
LAYER_BASE_EDGE_M = 130.0
"""How deep the noise cuts into a cloud's sides and top, and into its base, in a deep deck."""

LAYER_ASPECT = 0.85
"""A dome's radius over its height."""

LAYER_TALLEST_M = 1500.0

LAYER_STREETS = 14
"""The number of cloud streets across the map."""

LAYER_STREET_SHARE = 0.44
"""The share of the ground that lies under streets, where a `DeckField` asks for them."""

_CLOUDS = 1500
_LOBES = 7


@dataclass(frozen=True)
class Deck:
    """The low deck at one moment."""

    cover: float = 0.0
    """The share of ground that it hides from above."""
    base_m: float = 1400.0
    depth_m: float = 1300.0
    """The depth of its tallest clouds."""
    stratiform: float = 0.0
    """The cloud's form: 0 for cumulus, and 1 for a sheet."""
    offset_m: tuple[float, float] = (0.0, 0.0)
    """How far its wind has carried it."""
    streets_deg: float | None = None
    """The bearing along which its cumulus line up, if they do so everywhere."""
    street_bearing_deg: float = 0.0
    """The bearing of the streets in places where `Decks.streets` asks for them."""


class Domes(NamedTuple):
    """The parameters by which a deck turns the map into an envelope of domes."""

    spread_m: float
    """Footprints grow by this."""
    top_gain_m: float
    top_bias_m: float
    base_edge_m: float
    """How deep the noise cuts into the base."""
    stratiform: float
    edge_m: float
    streets: float

    @property
    def depth_m(self) -> float:
        return max(self.top_gain_m + self.top_bias_m, self.base_edge_m)


@dataclass(frozen=True, eq=False)
class LayerMap:
    """The low deck's periodic weather map."""

    texels: NDArray[np.uint16]
    """[y, x, 2]: the distance to the nearest footprint, and that cloud's relative height."""
    quantiles_m: NDArray[np.float64]
    """The quantiles of the distance, at even steps from 0 to 1."""

    def domes(self, deck: Deck) -> Domes:
        spread_m = spread_for(self.quantiles_m, deck.cover, 0.0)
        return domes_for(spread_m, float(deck.depth_m), float(deck.stratiform), 0.0)


@formula
def spread_for(quantiles_m: NDArray[np.float64], cover: float, streets: float) -> float:
    """Return how far footprints must grow to hide a share of the ground."""
    cover = max(cover, min(cover * streets / LAYER_STREET_SHARE, 0.86))
    place = min(max(cover, 0.0), 1.0) * (len(quantiles_m) - 1)
    step = min(int(place), len(quantiles_m) - 2)
    spread_m = float(
        quantiles_m[step] + (quantiles_m[step + 1] - quantiles_m[step]) * (place - step)
    )
    # Noise erodes every footprint, and the last holes in an overcast close early.
    spread_m += 0.5 * LAYER_EDGE_M * min(cover / 0.02, 1.0)
    spread_m += LAYER_RANGE_M * (max(cover - 0.86, 0.0) / 0.14) ** 3
    # A clear sky is pushed far away, so that rays skip it.
    return spread_m - LAYER_TALLEST_M * max(1.0 - cover / 0.001, 0.0)


@fast_kernel
def spreads_for(
    quantiles_m: NDArray[np.float64], covers: NDArray[np.float64], streets: NDArray[np.float64]
) -> NDArray[np.float64]:
    return np.array([spread_for(quantiles_m, covers[at], streets[at]) for at in range(len(covers))])


@formula
def domes_for(spread_m: float, depth_m: float, stratiform: float, streets: float) -> Domes:
    # A thin deck has narrow edges and a more level top, or the noise would cut right through it.
    deep = min(depth_m * (0.15 + depth_m / 4150.0) / LAYER_EDGE_M, 1.0)
    base_edge_m = deep * LAYER_BASE_EDGE_M + stratiform * min(0.15 * depth_m, 300.0)
    spread_m -= 0.5 * LAYER_EDGE_M * (1.0 - deep)
    depth_m += 0.5 * LAYER_EDGE_M * deep
    level = (0.9 - 0.3 * deep) * stratiform
    shrink_m = min(spread_m, 0.0) * depth_m / LAYER_TALLEST_M
    lift_m = min(max(0.3 * spread_m, 0.0), 0.25 * depth_m) * (1.0 - level)
    gain_m = depth_m * (1.0 - level) - lift_m
    bias_m = depth_m * level + lift_m + shrink_m
    return Domes(
        spread_m=spread_m,
        top_gain_m=gain_m,
        top_bias_m=bias_m,
        base_edge_m=base_edge_m,
        stratiform=stratiform,
        edge_m=deep * LAYER_EDGE_M,
        streets=streets,
    )


class DeckColumn(NamedTuple):
    """The envelope over one place."""

    footprint_m: float
    """The distance to a cloud's foot; negative under one."""
    radius_m: float
    base_edge_m: float
    stratiform: float
    edge_m: float


def street_waves(bearing_deg: float) -> tuple[float, float]:
    """Return how many streets cross the map along x and y: whole numbers, so that they tile."""
    bearing = math.radians(bearing_deg)
    along_x, along_y = LAYER_STREETS * math.cos(bearing), -LAYER_STREETS * math.sin(bearing)
    return float(round(along_x)), float(round(along_y))


@formula
def off_street_m(waves: tuple[float, float], streets: float, x_m: float, y_m: float) -> float:
    """Return how far a place in the deck's own frame lies outside the nearest street."""
    phase = (x_m * waves[0] + y_m * waves[1]) / LAYER_TILE_M
    aside = abs(phase - math.floor(phase + 0.5)) - 0.5 * LAYER_STREET_SHARE / max(streets, 0.01)
    return aside * (LAYER_TILE_M / LAYER_STREETS)


@formula
def deck_column(
    texels: NDArray[np.uint16], domes: Domes, waves: tuple[float, float], x_m: float, y_m: float
) -> DeckColumn:
    """Return the envelope over a place in the deck's own frame."""
    packed_distance, tallness = map_at(texels, x_m, y_m)
    footprint_m = (2.0 * packed_distance - 1.0) * LAYER_RANGE_M - domes.spread_m
    if domes.streets > 0.0:  # Tall clouds bulge out of their street, which hides its straight edge.
        bulge_m = LAYER_TALLEST_M * (tallness - 0.2)
        footprint_m = max(footprint_m, off_street_m(waves, domes.streets, x_m, y_m) - bulge_m)
    radius_m = LAYER_ASPECT * max(tallness * domes.top_gain_m + domes.top_bias_m, 0.0)
    return DeckColumn(
        footprint_m=footprint_m,
        radius_m=radius_m,
        base_edge_m=domes.base_edge_m,
        stratiform=domes.stratiform,
        edge_m=domes.edge_m,
    )


@formula
def with_cumulus(deck: DeckColumn, footprint_m: float, radius_m: float) -> DeckColumn:
    """Merge a single cumulus into the deck's envelope. The deeper footprint decides."""
    share = min(max(0.5 + (deck.footprint_m - footprint_m) / LAYER_EDGE_M, 0.0), 1.0)
    return DeckColumn(
        footprint_m=min(deck.footprint_m, footprint_m),
        radius_m=deck.radius_m + (radius_m - deck.radius_m) * share,
        base_edge_m=deck.base_edge_m + (LAYER_BASE_EDGE_M - deck.base_edge_m) * share,
        stratiform=deck.stratiform * (1.0 - share),
        edge_m=deck.edge_m + (LAYER_EDGE_M - deck.edge_m) * share,
    )


@formula
def dome_distance_m(column: DeckColumn, height_m: float) -> float:
    """Return the signed distance to the column's dome, at a height above the base."""
    out_m, up_m = max(column.footprint_m + column.radius_m, 0.0), LAYER_ASPECT * height_m
    return math.sqrt(out_m * out_m + up_m * up_m) - column.radius_m


@formula
def layer_profile(dome_m: float, height_m: float, column: DeckColumn) -> float:
    return max(min(min(-dome_m / column.edge_m, height_m / column.base_edge_m), 1.0), 0.0)


@fast_kernel
def _stamp(lobes: NDArray[np.float64], planes: NDArray[np.float32]) -> None:
    """Draw lobes on the map: the least distance, and a mean height that favours the nearest."""
    texel_m = np.float32(LAYER_TILE_M / LAYER_TEXELS)
    for x_m, y_m, radius_m, tallness in lobes:
        reach = int((radius_m + 0.7 * LAYER_RANGE_M) / texel_m)
        column, row = int(x_m / texel_m), int(y_m / texel_m)
        for j in range(row - reach, row + reach + 1):
            across_m2 = ((j + 0.5) * texel_m - y_m) ** 2
            y = j & (LAYER_TEXELS - 1)
            for i in range(column - reach, column + reach + 1):
                x = i & (LAYER_TEXELS - 1)
                distance_m = math.sqrt(((i + 0.5) * texel_m - x_m) ** 2 + across_m2) - radius_m
                weight = (1500.0 / (distance_m + 1.1 * LAYER_TALLEST_M)) ** 8
                planes[y, x, 0] = min(planes[y, x, 0], distance_m)
                planes[y, x, 1] += weight * tallness
                planes[y, x, 2] += weight


def _lobes(seed: int, streets_deg: float | None) -> NDArray[np.float64]:
    """Return rows of x, y, radius and tallness: many small clouds and few large, in groups."""
    x, y, size, rise = uniforms(seed, "cumulus", 4, _CLOUDS, 1)
    if streets_deg is not None:
        waves = np.array(street_waves(streets_deg))
        phase = x * waves[0] + y * waves[1]
        phase += (
            1.1
            * smooth_noise(seed, "streets", 64, 5, 5)[(64 * y).astype(int), (64 * x).astype(int)]
        )
        pull = 0.68 * (np.round(phase) - phase) / (waves @ waves)
        x, y, size = (x + pull * waves[0]) % 1.0, (y + pull * waves[1]) % 1.0, 0.7 * size
    groups = smooth_noise(seed, "groups", 64, 7, 7)
    vigour = 1.0 + 1.5 * groups[(64 * y).astype(int), (64 * x).astype(int)]
    radius_m = np.clip(300.0 * vigour * (1.0 - 0.95 * size) ** -0.45, 200.0, 1150.0)

    turn, out, shrink = uniforms(seed, "lobes", 3, _CLOUDS, _LOBES)
    out[:, 0], shrink[:, 0] = -1.0, 1.8  # The first lobe is the cloud's centre.
    reach_m = 0.6 * radius_m * (1.0 + out)
    lobe_m = radius_m * (0.46 + 0.3 * shrink)
    lobes = np.stack(
        [
            x * LAYER_TILE_M + 1.15 * reach_m * np.cos(math.tau * turn),
            y * LAYER_TILE_M + 0.85 * reach_m * np.sin(math.tau * turn),
            lobe_m,
            np.minimum((lobe_m * (0.7 + 0.7 * rise * size) + 120.0) / LAYER_TALLEST_M, 1.0),
        ],
        axis=-1,
    )
    return np.asarray(lobes[np.arange(_LOBES) < 1 + radius_m / 170.0])


@lru_cache(maxsize=4)
def layer_map(seed: int, streets_deg: float | None) -> LayerMap:
    planes = np.full((LAYER_TEXELS, LAYER_TEXELS, 3), (0.7 * LAYER_RANGE_M, 3e-7, 1e-6), np.float32)
    _stamp(_lobes(seed, streets_deg), planes)
    distance_m, tallness = planes[..., 0], planes[..., 1] / planes[..., 2]
    unit = np.stack([0.5 + 0.5 * distance_m / LAYER_RANGE_M, tallness], axis=-1)
    texels = np.round(65535 * unit).astype(np.uint16)
    texels.flags.writeable = False
    ordered_m = np.sort(distance_m, axis=None).astype(np.float64)
    return LayerMap(
        texels=texels, quantiles_m=ordered_m[np.linspace(0, ordered_m.size - 1, 201).astype(int)]
    )


@formula
def map_at(texels: NDArray[np.uint16], x_m: float, y_m: float) -> tuple[float, float]:
    """Sample both channels of the map, each 0..1, with linear filtering and repeat."""
    x, y = x_m * LAYER_TEXELS / LAYER_TILE_M - 0.5, y_m * LAYER_TEXELS / LAYER_TILE_M - 0.5
    i, j = math.floor(x), math.floor(y)
    distance = tallness = 0.0
    for corner in range(4):
        a, b = i + (corner & 1), j + (corner >> 1)
        weight = (1.0 - abs(x - a)) * (1.0 - abs(y - b)) / 65535.0
        distance += weight * texels[b & (LAYER_TEXELS - 1), a & (LAYER_TEXELS - 1), 0]
        tallness += weight * texels[b & (LAYER_TEXELS - 1), a & (LAYER_TEXELS - 1), 1]
    return distance, tallness


@fast_kernel
def fill_envelope(
    texels: NDArray[np.uint16],
    domes: Domes,
    x_m: NDArray[np.float64],
    y_m: NDArray[np.float64],
    heights_m: NDArray[np.float64],
    distance_m: NDArray[np.float32],
) -> None:
    """Fill in the signed distance to the envelope over an air-frame grid."""
    for j in range(len(y_m)):
        for i in range(len(x_m)):
            column = deck_column(texels, domes, (0.0, 0.0), x_m[i], y_m[j])
            for k in range(len(heights_m)):
                dome_m = dome_distance_m(column, heights_m[k])
                distance_m[k, j, i] = max(dome_m, -heights_m[k])
