"""Precipitation at any height: the one law behind samples, the ground, the drops and the events."""

from typing import Any, NamedTuple

import numpy as np

from acron import physics
from acron.core.arrays import Record
from acron.core.conditions import Values
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import float_record, formula
from acron.physics.extinction import fog_share
from acron.regional.effect_volumes.volume import Inside, set_or

CELL_RAIN_FORMS_M, SHOWER_FORMS_M = 400.0, 300.0  # above the cloud's base
_DECK_RAIN_TOP = 0.75  # of the deck's depth, which only its tallest billows reach
_THINNEST_M = 50.0
_SHOWER_THINS = (0.7, 1.0)  # of the core's radii
_NOTHING_MM_H = 1e-30  # so that what does not fall has shares of 0


class Rates(NamedTuple):
    """What falls, as water."""

    rain_mm_h: Values
    snow_mm_h: Values
    hail_mm_h: Values


class RainLevels(NamedTuple):
    """The heights that shape the precipitation over a place."""

    site_m: Values
    base_m: Values  # of the low deck
    depth_m: Values


class Shower(NamedTuple):
    """The rain from the core of a placed layer."""

    x_m: float
    y_m: float
    east: float  # the direction of its length
    north: float
    half_length_m: float
    half_width_m: float
    rain_mm_h: float
    base_m: float


SHOWER = float_record(Shower._fields)


@formula
def share_of(part_mm_h: Values, whole_mm_h: Values) -> Values:
    return part_mm_h / np.maximum(whole_mm_h, _NOTHING_MM_H)


@formula
def deck_rain_span_m(levels: RainLevels) -> tuple[Values, Values]:
    """The heights between which the deck's rain forms. All of it reaches the site."""
    low_m = np.maximum(levels.base_m, levels.site_m)
    return low_m, np.maximum(levels.base_m + _DECK_RAIN_TOP * levels.depth_m, low_m + _THINNEST_M)


@formula
def formed_share(low_m: Values, top_m: Values, z_m: Values) -> Values:
    """How much of a cloud's precipitation has formed above a height."""
    return clamp((top_m - z_m) / (top_m - low_m), 0.0, 1.0)


@formula
def cell_base_m(spot: Record, levels: RainLevels) -> Values:
    """A storm cell towers over any hill that reaches into it."""
    return np.maximum(levels.base_m, spot.ground_m)


@formula
def shower_mm_h(shower: Any, x_m: Values, y_m: Values) -> Values:
    """Under the base of a `Shower`, or in a kernel of its record."""
    east_m, north_m = x_m - shower.x_m, y_m - shower.y_m
    along = (east_m * shower.east + north_m * shower.north) / shower.half_length_m
    across = (east_m * shower.north - north_m * shower.east) / shower.half_width_m
    radii = np.sqrt(along * along + across * across)
    return shower.rain_mm_h * (1.0 - smoothstep(*_SHOWER_THINS, radii))


@formula
def shower_through_mm_h(shower: Any, x_m: Values, y_m: Values, z_m: Values) -> Values:
    formed = formed_share(shower.base_m, shower.base_m + SHOWER_FORMS_M, z_m)
    return formed * shower_mm_h(shower, x_m, y_m)


@formula
def showers_mm_h(showers: Any, spot: Record, z_m: Values) -> Values:
    total_mm_h = 0.0
    for index in range(len(showers)):
        total_mm_h = total_mm_h + shower_through_mm_h(showers[index], spot.x_m, spot.y_m, z_m)
    return total_mm_h


@formula
def falling_mm_h(
    spot: Record, showers: Any, levels: RainLevels, z_m: Values
) -> tuple[Values, Values]:
    """All that the clouds over a spot let fall through a height, and the hail in it."""
    low_m, top_m = deck_rain_span_m(levels)
    deck_mm_h = spot.deck_rain_mm_h * formed_share(low_m, top_m, z_m)
    # A cell's rain evaporates evenly on its way down.
    base_m = cell_base_m(spot, levels)
    risen = clamp((z_m - spot.ground_m) / np.maximum(base_m - spot.ground_m, 1.0), 0.0, 1.0)
    cells_mm_h = mix(spot.rain_mm_h, spot.aloft_mm_h, risen)
    cells_mm_h = cells_mm_h * formed_share(base_m, base_m + CELL_RAIN_FORMS_M, z_m)
    hail_mm_h = cells_mm_h * share_of(spot.hail_mm_h, spot.rain_mm_h)
    return deck_mm_h + cells_mm_h + showers_mm_h(showers, spot, z_m), hail_mm_h


@formula
def split_rates(total_mm_h: Values, hail_mm_h: Values, snow_share: Values, inside: Inside) -> Rates:
    """By kind, with the rain and the snow that effect volumes set."""
    rest_mm_h = total_mm_h - hail_mm_h
    return Rates(
        set_or(inside.rain_mm_h, rest_mm_h * (1.0 - snow_share)),
        set_or(inside.snow_mm_h, rest_mm_h * snow_share),
        hail_mm_h,
    )


@formula
def with_blown_snow(rates: Rates, spot: Record, levels: RainLevels, z_m: Values) -> Rates:
    """Snow that the wind raises lies as fog does, and the fog's extinction already counts it."""
    blown_mm_h = spot.blown_snow_mm_h * fog_share(z_m - levels.site_m, spot.fog_depth_m)
    return Rates(rates.rain_mm_h, rates.snow_mm_h + blown_mm_h, rates.hail_mm_h)


@formula
def total_mm_h(rates: Rates) -> Values:
    return rates.rain_mm_h + rates.snow_mm_h + rates.hail_mm_h


@formula
def extinction_per_m(rates: Rates) -> Values:
    snow_share = share_of(rates.snow_mm_h, rates.rain_mm_h + rates.snow_mm_h)
    return physics.precipitation_extinction_per_m(total_mm_h(rates), snow_share)
