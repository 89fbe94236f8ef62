"""Precipitation at any height, as samples, the ground, the drawn drops and events all have it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from acron import physics
from acron.core.arrays import Record, Records
from acron.core.conditions import Values
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import float_record, formula
from acron.physics.extinction import fog_share
from acron.regional.effect_volumes.volume import VolumeValues, set_or

CELL_RAIN_FORMS_M, LAYER_RAIN_FORMS_M = 400.0, 300.0  # above the cloud's base
_DECK_RAIN_TOP = 0.75  # of the deck's depth, which only its tallest clouds reach
_THINNEST_M = 50.0
_LAYER_RAIN_THINS = (0.7, 1.0)  # of the core's radii
_NOTHING_MM_H = 1e-30  # so that what does not fall has shares of 0


class Rates(NamedTuple):
    """Precipitation rates by phase, as liquid water."""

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
LayerRains = Sequence[LayerRain] | Records  # kernels take the second, of `LAYER_RAIN_DTYPE`


@formula
def share_of(part_mm_h: Values, whole_mm_h: Values) -> Values:
    """Return one rate as a share of another, or 0 where both are 0."""
    return part_mm_h / np.maximum(whole_mm_h, _NOTHING_MM_H)


@formula
def deck_rain_span_m(levels: RainLevels) -> tuple[Values, Values]:
    """Return the heights between which the low deck's rain forms. All of it reaches the site."""
    low_m = np.maximum(levels.base_m, levels.site_m)
    return low_m, np.maximum(levels.base_m + _DECK_RAIN_TOP * levels.depth_m, low_m + _THINNEST_M)


@formula
def formed_share(low_m: Values, top_m: Values, z_m: Values) -> Values:
    """Return the share of a cloud's precipitation that has formed above a height."""
    return clamp((top_m - z_m) / (top_m - low_m), 0.0, 1.0)


@formula
def cell_base_m(sample: Record, levels: RainLevels) -> Values:
    """Return the height of a storm cell's base, which rests on any hill that reaches into it."""
    return np.maximum(levels.base_m, sample.ground_m)


@formula
def layer_rain_at_base_mm_h(layer_rain: LayerRain | Record, x_m: Values, y_m: Values) -> Values:
    """Return a placed layer's rain rate at a place under its base."""
    east_m, north_m = x_m - layer_rain.x_m, y_m - layer_rain.y_m
    along = (east_m * layer_rain.east + north_m * layer_rain.north) / layer_rain.half_length_m
    across = (east_m * layer_rain.north - north_m * layer_rain.east) / layer_rain.half_width_m
    radii = np.sqrt(along * along + across * across)
    return layer_rain.rain_mm_h * (1.0 - smoothstep(*_LAYER_RAIN_THINS, radii))


@formula
def layer_rain_through_mm_h(
    layer_rain: LayerRain | Record, x_m: Values, y_m: Values, z_m: Values
) -> Values:
    """Return the rate at which a placed layer's rain falls through a point."""
    formed = formed_share(layer_rain.base_m, layer_rain.base_m + LAYER_RAIN_FORMS_M, z_m)
    return formed * layer_rain_at_base_mm_h(layer_rain, x_m, y_m)


@formula
def all_layer_rain_mm_h(layer_rains: LayerRains, sample: Record, z_m: Values) -> Values:
    """Return the rain rate of all placed layers, at a height over a sample's place."""
    total_mm_h = 0.0
    for index in range(len(layer_rains)):
        total_mm_h = total_mm_h + layer_rain_through_mm_h(
            layer_rains[index], sample.x_m, sample.y_m, z_m
        )
    return total_mm_h


@formula
def falling_mm_h(
    sample: Record, layer_rains: LayerRains, levels: RainLevels, z_m: Values
) -> tuple[Values, Values]:
    """Return the total precipitation rate at a height over a sample's place, and its hail."""
    low_m, top_m = deck_rain_span_m(levels)
    deck_mm_h = sample.deck_rain_mm_h * formed_share(low_m, top_m, z_m)
    # A cell's rain evaporates evenly on its way down.
    base_m = cell_base_m(sample, levels)
    height_share = clamp(
        (z_m - sample.ground_m) / np.maximum(base_m - sample.ground_m, 1.0), 0.0, 1.0
    )
    cells_mm_h = mix(sample.rain_mm_h, sample.aloft_mm_h, height_share)
    cells_mm_h = cells_mm_h * formed_share(base_m, base_m + CELL_RAIN_FORMS_M, z_m)
    hail_mm_h = cells_mm_h * share_of(sample.hail_mm_h, sample.rain_mm_h)
    return deck_mm_h + cells_mm_h + all_layer_rain_mm_h(layer_rains, sample, z_m), hail_mm_h


@formula
def split_rates(
    total_mm_h: Values, hail_mm_h: Values, snow_share: Values, in_volumes: VolumeValues
) -> Rates:
    """Split a total rate by phase, and apply the rain and the snow that effect volumes set."""
    rest_mm_h = total_mm_h - hail_mm_h
    return Rates(
        rain_mm_h=set_or(in_volumes.rain_mm_h, rest_mm_h * (1.0 - snow_share)),
        snow_mm_h=set_or(in_volumes.snow_mm_h, rest_mm_h * snow_share),
        hail_mm_h=hail_mm_h,
    )


@formula
def with_blown_snow(rates: Rates, sample: Record, levels: RainLevels, z_m: Values) -> Rates:
    """Return rates with blowing snow added. It lies as fog does, whose extinction includes it."""
    blown_mm_h = sample.blown_snow_mm_h * fog_share(z_m - levels.site_m, sample.fog_depth_m)
    return Rates(
        rain_mm_h=rates.rain_mm_h, snow_mm_h=rates.snow_mm_h + blown_mm_h, hail_mm_h=rates.hail_mm_h
    )


@formula
def total_mm_h(rates: Rates) -> Values:
    return rates.rain_mm_h + rates.snow_mm_h + rates.hail_mm_h


@formula
def extinction_per_m(rates: Rates) -> Values:
    """Return the extinction coefficient of precipitation at these rates."""
    snow_share = share_of(rates.snow_mm_h, rates.rain_mm_h + rates.snow_mm_h)
    return physics.precipitation_extinction_per_m(total_mm_h(rates), snow_share)
