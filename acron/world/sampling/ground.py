"""Precipitation and surface water at the ground: for arrays of places, or for one in a kernel."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from acron.core.arrays import Record, Records
from acron.core.conditions import Values
from acron.core.interpolation import smoothstep
from acron.core.jit.kernels import formula
from acron.physics.radiation import random_overlap
from acron.regional.cloud_layers.settings import LOW_DECKS
from acron.regional.effect_volumes.volume import VolumeValues, set_or
from acron.regional.precipitation import (
    LayerRain,
    RainLevels,
    all_layer_rain_mm_h,
    cell_base_m,
    deck_rain_span_m,
    falling_mm_h,
    formed_share,
    share_of,
    split_rates,
    total_mm_h,
)
from acron.storms.surface import darkness_for, rain_darkness

_RAIN_DECK_DEPTH_M = LOW_DECKS["nimbostratus"].depth_m
_WETTING_MM_H = 0.5
CELL_DARKENS_M = 5000.0  # above its base

LayerRains: TypeAlias = Sequence[LayerRain] | Records  # records in a kernel


class Ground(NamedTuple):
    """The precipitation that reaches the ground at places, and the water that lies there."""

    rain_mm_h: Values  # the same as `precipitation_mm_h`
    wetness: Values  # 0..1
    storm_darkness: Values  # 0..1
    puddles: Values  # 0..1
    snow_cover: Values  # 0..1
    aloft_mm_h: Values  # at the cloud's base: more than reaches the ground where some evaporates
    hail_share: Values  # 0..1 of what falls

    @property
    def precipitation_mm_h(self) -> Values:
        """The rain, snow and hail that reach the ground, as water."""
        return self.rain_mm_h


@formula
def darkness_at(sample: Record, layer_rains: LayerRains, levels: RainLevels, z_m: Values) -> Values:
    """Return the storm darkness at a height, which is that of the rain cloud still above it."""
    low_m, top_m = deck_rain_span_m(levels)
    deck = sample.deck_darkness * formed_share(low_m, top_m, z_m)
    base_m = cell_base_m(sample, levels)
    cells = sample.darkness * formed_share(base_m, base_m + CELL_DARKENS_M, z_m)
    return random_overlap(
        random_overlap(deck, cells), rain_darkness(all_layer_rain_mm_h(layer_rains, sample, z_m))
    )


@formula
def ground_of(sample: Record, layer_rains: LayerRains, levels: RainLevels) -> Ground:
    """Return a sample's `Ground`, ignoring effect volumes."""
    z_m = sample.ground_m
    all_mm_h, hail_mm_h = falling_mm_h(sample, layer_rains, levels, z_m)
    layer_mm_h = all_layer_rain_mm_h(layer_rains, sample, z_m)
    under_deck = formed_share(*deck_rain_span_m(levels), z_m)

    # The water that lies is reckoned for low ground. What stands above a rain deck got none of it,
    # and unless that deck still rains, it is taken to have had the usual depth.
    raining = smoothstep(0.0, 0.1, sample.deck_rain_mm_h)
    depth_m = np.maximum(levels.depth_m, _RAIN_DECK_DEPTH_M * (1.0 - raining))
    reached = formed_share(
        *deck_rain_span_m(RainLevels(site_m=levels.site_m, base_m=levels.base_m, depth_m=depth_m)),
        z_m,
    )
    reached = smoothstep(0.0, 0.2, reached)
    uncounted_mm_h = layer_mm_h + (1.0 - reached) * all_mm_h
    return Ground(
        rain_mm_h=all_mm_h,
        wetness=np.maximum(
            sample.wetness * reached, smoothstep(0.0, _WETTING_MM_H, uncounted_mm_h)
        ),
        storm_darkness=darkness_at(sample, layer_rains, levels, z_m),
        puddles=sample.puddles * reached,
        snow_cover=sample.snow_cover,
        aloft_mm_h=sample.deck_rain_mm_h * under_deck + sample.aloft_mm_h + layer_mm_h,
        hail_share=share_of(hail_mm_h, all_mm_h),
    )


@formula
def under_volumes(ground: Ground, inside: VolumeValues, snow_share: Values) -> Ground:
    """Return the `Ground` as the effect volumes that reach it change it."""
    hail_mm_h = ground.rain_mm_h * ground.hail_share
    all_mm_h = total_mm_h(split_rates(ground.rain_mm_h, hail_mm_h, snow_share, inside))
    return Ground(
        rain_mm_h=all_mm_h,
        wetness=np.fmax(ground.wetness, smoothstep(0.0, _WETTING_MM_H, inside.rain_mm_h)),
        storm_darkness=random_overlap(
            ground.storm_darkness, darkness_for(set_or(inside.light, 1.0))
        ),
        puddles=ground.puddles,
        snow_cover=ground.snow_cover,
        aloft_mm_h=np.maximum(ground.aloft_mm_h + all_mm_h - ground.rain_mm_h, all_mm_h),
        hail_share=share_of(hail_mm_h, all_mm_h),
    )
