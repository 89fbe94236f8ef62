"""A terrain-following cloud base: it rises with a region's land, but not with single peaks."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from acron.atmosphere import Deck, Hero
from acron.atmosphere.layers.layer_field import DeckField, Decks
from acron.atmosphere.probe import DECK_AT, ENTRY, OWN, shade_distance_m
from acron.core.arrays import Floats, Records
from acron.core.conditions import Values, Vector
from acron.core.interpolation import mix
from acron.core.jit.kernels import formula, noalloc_kernel
from acron.core.units import FOOT_M
from acron.storms.storm import LivingStorms
from acron.terrain import Terrain
from acron.terrain.land import HeightGrid, height_at

_NODES = 64
_REGION_M = np.linspace(-40_000.0, 40_000.0, 17)
_SURROUNDINGS_M = np.linspace(-3000.0, 3000.0, 7)
_FOLLOWS_WITHIN_M = 1000.0 * FOOT_M  # cumulus higher than this over a hill rises less with it
_LEAST_RELIEF_M = 50.0


class SmoothedRelief(NamedTuple):
    """Smoothed levels of the land, each less its value at the site."""

    layered: HeightGrid  # half way from the lowest land of the region to its lowest fifth
    low: HeightGrid  # that fifth
    hills: HeightGrid  # how far the ground round about rises from there, as far as the median


class BaseFollowing(NamedTuple):
    """The relief that the cloud base follows, and how far it does."""

    relief: SmoothedRelief
    site_m: float
    share: float  # the weight, in a blend, of the scenarios whose base follows the land


@lru_cache(maxsize=2)
def smoothed_relief(terrain: Terrain) -> SmoothedRelief | None:
    """Return a terrain's smoothed relief, or None if it is too even to move a cloud."""
    # The farmland is the same in every region, and a host's scene is smaller than one.
    if terrain.scene or not terrain.chart:
        return None
    spacing_m = terrain.period_m / _NODES
    nodes_m = spacing_m * np.arange(_NODES)

    def heights_around(offsets_m: Floats) -> Floats:
        x_m = nodes_m[:, None, None] + offsets_m
        y_m = nodes_m[:, None, None, None] + offsets_m[:, None]
        return np.asarray(terrain.height_m(x_m, y_m).reshape(_NODES, _NODES, -1))

    lowest_m, low_m, median_m = map(
        _smoothed, np.percentile(heights_around(_REGION_M), (0, 20, 50), -1)
    )
    hills_m = _smoothed(
        np.clip(heights_around(_SURROUNDINGS_M).mean(-1) - low_m, 0.0, median_m - low_m)
    )
    layered_m = 0.5 * (lowest_m + low_m)
    if max(map(np.ptp, (layered_m, low_m, hills_m))) < _LEAST_RELIEF_M:
        return None
    return SmoothedRelief(
        layered=_as_heights(layered_m, spacing_m),
        low=_as_heights(low_m, spacing_m),
        hills=_as_heights(hills_m, spacing_m),
    )


def _smoothed(grid: Floats) -> Floats:
    for axis in (0, 1, 0, 1):
        grid = 0.5 * grid + 0.25 * (np.roll(grid, 1, axis) + np.roll(grid, -1, axis))
    return grid


def _as_heights(level_m: Floats, spacing_m: float) -> HeightGrid:
    grid_m = (level_m - level_m[0, 0]).astype(np.float32)
    grid_m.flags.writeable = False
    return HeightGrid(grid_m=grid_m, spacing_m=spacing_m, lift_m=0.0)


@formula
def base_rise_m(
    following: BaseFollowing, x_m: Values, y_m: Values, base_m: Values, stratiform: Values
) -> Values:
    """Return how much higher a deck's base lies than over level land. It is 0 at the site."""
    relief = following.relief
    hills_m = height_at(relief.hills, x_m, y_m)
    clearance_m = np.maximum(base_m - following.site_m - hills_m, _FOLLOWS_WITHIN_M)
    cumulus_m = height_at(relief.low, x_m, y_m) + hills_m * _FOLLOWS_WITHIN_M / clearance_m
    return following.share * mix(cumulus_m, height_at(relief.layered, x_m, y_m), stratiform)


def terrain_following_decks(
    following: BaseFollowing, level: DeckField, x_m: Floats, y_m: Floats
) -> Decks:
    """Return the decks that `level` gives over level land, with their bases on the terrain."""
    decks = level(x_m, y_m)
    rise_m = base_rise_m(following, x_m, y_m, decks.base_m, decks.stratiform)
    return decks._replace(base_m=decks.base_m + rise_m)


def raise_storm_clouds(
    heroes: tuple[Hero, ...], storms: LivingStorms, following: BaseFollowing | None, deck: Deck
) -> tuple[Hero, ...]:
    """Return the clouds of storms, each moved to the base that the deck has at its place."""
    if not following:
        return heroes
    rises_m = (
        base_rise_m(following, cell.x_m, cell.y_m, deck.base_m, deck.stratiform)
        for _, cell in storms
    )
    return tuple(hero.raised(rise_m) for hero, rise_m in zip(heroes, rises_m, strict=True))


@noalloc_kernel
def raise_deck_bases(
    following: BaseFollowing, toward: Vector, samples: Records, decks: Floats
) -> None:
    """Raise the deck's base over each sample, and where its ray toward the light enters it."""
    for at in range(samples.size):
        sample, t_m = samples[at], 0.0
        for ray_point in (OWN, ENTRY):
            x_m, y_m = sample.x_m + t_m * toward[0], sample.y_m + t_m * toward[1]
            deck = decks[at, ray_point]
            base_m = deck[DECK_AT.base_m]
            base_m += base_rise_m(following, x_m, y_m, base_m, deck[DECK_AT.stratiform])
            deck[DECK_AT.base_m] = base_m
            t_m = shade_distance_m(sample.z_m, toward, base_m)
