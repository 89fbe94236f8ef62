"""Precipitation at any height: the one law behind samples, the ground, the drops and the events."""

from typing import Any, NamedTuple

import numpy as np

from acron import physics
from acron.core.arrays import Record
from acron.core.conditions import Values
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import float_record, formula
from acron.physics.extinction import fog_share
from acron.regional.effect_volumes.volume import VolumeValues, set_or

CELL_RAIN_FORMS_M, LAYER_RAIN_FORMS_M = 400.0, 300.0  # above the cloud's base
_DECK_RAIN_TOP = 0.75  # of the deck's depth, which only its tallest billows reach
_THINNEST_M = 50.0
_LAYER_RAIN_THINS = (0.7, 1.0)  # of the core's radii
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


class LayerRain(NamedTuple):
    """The rain from the core of a placed layer."""

    x_m: float
    y_m: float
    east: float  # the direction of its length
    north: float
    half_length_m: float
    half_width_m: float
    rain_mm_h: float
    base_m: float


LAYER_RAIN_DTYPE = float_record(LayerRain._fields)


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
def cell_base_m(sample: Record, levels: RainLevels) -> Values:
    """A storm cell towers over any hill that reaches into it."""
    return np.maximum(levels.base_m, sample.ground_m)


@formula
def layer_rain_at_base_mm_h(layer_rain: Any, x_m: Values, y_m: Values) -> Values:
    """Under the base of a `LayerRain`, or in a kernel of its record."""
    east_m, north_m = x_m - layer_rain.x_m, y_m - layer_rain.y_m
    along = (east_m * layer_rain.east + north_m * layer_rain.north) / layer_rain.half_length_m
    across = (east_m * layer_rain.north - north_m * layer_rain.east) / layer_rain.half_width_m
    radii = np.sqrt(along * along + across * across)
    return layer_rain.rain_mm_h * (1.0 - smoothstep(*_LAYER_RAIN_THINS, radii))


@formula
def layer_rain_through_mm_h(layer_rain: Any, x_m: Values, y_m: Values, z_m: Values) -> Values:
    formed = formed_share(layer_rain.base_m, layer_rain.base_m + LAYER_RAIN_FORMS_M, z_m)
    return formed * layer_rain_at_base_mm_h(layer_rain, x_m, y_m)


@formula
def all_layer_rain_mm_h(layer_rains: Any, sample: Record, z_m: Values) -> Values:
    total_mm_h = 0.0
    for index in range(len(layer_rains)):
        total_mm_h = total_mm_h + layer_rain_through_mm_h(
            layer_rains[index], sample.x_m, sample.y_m, z_m
        )
    return total_mm_h


@formula
def falling_mm_h(
    sample: Record, layer_rains: Any, levels: RainLevels, z_m: Values
) -> tuple[Values, Values]:
    """All that the clouds over a spot let fall through a height, and the hail in it."""
    low_m, top_m = deck_rain_span_m(levels)
    deck_mm_h = sample.deck_rain_mm_h * formed_share(low_m, top_m, z_m)
    # A cell's rain evaporates evenly on its way down.
    base_m = cell_base_m(sample, levels)
    risen = clamp((z_m - sample.ground_m) / np.maximum(base_m - sample.ground_m, 1.0), 0.0, 1.0)
    cells_mm_h = mix(sample.rain_mm_h, sample.aloft_mm_h, risen)
    cells_mm_h = cells_mm_h * formed_share(base_m, base_m + CELL_RAIN_FORMS_M, z_m)
    hail_mm_h = cells_mm_h * share_of(sample.hail_mm_h, sample.rain_mm_h)
    return deck_mm_h + cells_mm_h + all_layer_rain_mm_h(layer_rains, sample, z_m), hail_mm_h


@formula
def split_rates(
    total_mm_h: Values, hail_mm_h: Values, snow_share: Values, inside: VolumeValues
) -> Rates:
    """By kind, with the rain and the snow that effect volumes set."""
    rest_mm_h = total_mm_h - hail_mm_h
    return Rates(
        set_or(inside.rain_mm_h, rest_mm_h * (1.0 - snow_share)),
        set_or(inside.snow_mm_h, rest_mm_h * snow_share),
        hail_mm_h,
    )


@formula
def with_blown_snow(rates: Rates, sample: Record, levels: RainLevels, z_m: Values) -> Rates:
    """Snow that the wind raises lies as fog does, and the fog's extinction already counts it."""
    blown_mm_h = sample.blown_snow_mm_h * fog_share(z_m - levels.site_m, sample.fog_depth_m)
    return Rates(rates.rain_mm_h, rates.snow_mm_h + blown_mm_h, rates.hail_mm_h)


@formula
def total_mm_h(rates: Rates) -> Values:
    return rates.rain_mm_h + rates.snow_mm_h + rates.hail_mm_h


@formula
def extinction_per_m(rates: Rates) -> Values:
    snow_share = share_of(rates.snow_mm_h, rates.rain_mm_h + rates.snow_mm_h)
    return physics.precipitation_extinction_per_m(total_mm_h(rates), snow_share)
