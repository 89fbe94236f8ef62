"""What falls and what lies on the ground: for arrays of places, or for one in a kernel."""

from typing import NamedTuple

import numpy as np

from acron.core.conditions import Values
from acron.core.curves import smoothstep
from acron.core.kernels import formula
from acron.regional.volumes import Inside
from acron.site.state import Record
from acron.site.storm import overlay, rain_darkness
from acron.world.overrides import darkness, falling

_NO_RAIN_MM_H = 1e-30  # which has no hail


class Ground(NamedTuple):
    rain_mm_h: Values  # all precipitation that reaches the ground, as water
    wetness: Values  # 0..1
    storm_darkness: Values  # 0..1
    puddles: Values  # 0..1
    snow_cover: Values  # 0..1
    aloft_mm_h: Values  # at the cloud's base: more than `rain_mm_h` where some evaporates
    hail_share: Values  # 0..1 of `rain_mm_h`


@formula
def ground_of(spot: Record) -> Ground:
    """Clear of showers and effect volumes."""
    rain_mm_h = spot.deck_rain_mm_h + spot.rain_mm_h
    return Ground(
        rain_mm_h,
        spot.wetness,
        overlay(spot.deck_darkness, spot.darkness),
        spot.puddles,
        spot.snow_cover,
        spot.deck_rain_mm_h + spot.aloft_mm_h,
        spot.hail_mm_h / np.maximum(rain_mm_h, _NO_RAIN_MM_H),
    )


@formula
def showered(ground: Ground, more_mm_h: Values) -> Ground:
    """Under the rain of placed layers."""
    rain_mm_h = ground.rain_mm_h + more_mm_h
    return Ground(
        rain_mm_h,
        np.maximum(ground.wetness, smoothstep(0.0, 0.5, more_mm_h)),
        overlay(ground.storm_darkness, rain_darkness(more_mm_h)),
        ground.puddles,
        ground.snow_cover,
        ground.aloft_mm_h + more_mm_h,
        ground.hail_share * ground.rain_mm_h / np.maximum(rain_mm_h, _NO_RAIN_MM_H),
    )


@formula
def under_volumes(ground: Ground, inside: Inside, snow_share: float) -> Ground:
    """Where effect volumes reach the ground."""
    hail_mm_h = ground.rain_mm_h * ground.hail_share
    rain_mm_h = falling(inside, ground.rain_mm_h - hail_mm_h, snow_share)[0] + hail_mm_h
    return Ground(
        rain_mm_h,
        np.fmax(ground.wetness, smoothstep(0.0, 0.5, inside.rain_mm_h)),
        overlay(ground.storm_darkness, darkness(inside)),
        ground.puddles,
        ground.snow_cover,
        np.maximum(ground.aloft_mm_h + rain_mm_h - ground.rain_mm_h, rain_mm_h),
        hail_mm_h / np.maximum(rain_mm_h, _NO_RAIN_MM_H),
    )
