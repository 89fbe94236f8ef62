"""Vertical profiles of haze and rain at the camera, as the few knots that shaders integrate."""

import math
from typing import NamedTuple

import numpy as np

from acron import physics
from acron.atmosphere import Deck
from acron.core.arrays import Floats
from acron.regional.haze import TRANSITION_M, haze_aloft_per_m, haze_top_m
from acron.regional.precipitation import RainLevels, deck_rain_span_m, formed_share
from acron.world import Snapshot

LEAST_HAZE_PER_M = 1e-8
_MELTING_SEARCH_M = np.linspace(0.0, 6400.0, 65)  # above the site
_NEARLY = 0.07  # Between this share of snow and its complement, the share is nearly linear.
_ABOVE_LAYER_M = 1500.0


class AirProfiles(NamedTuple):
    """The profiles, named as the uniforms of `air/extinction.glsl` and `air/precipitation.glsl`."""

    haze_layer_m: tuple[float, float, float]
    haze_layer_shares: tuple[float, float, float]
    melting_m: tuple[float, float]
    rain_heights_m: Floats
    rain_per_m: Floats


def air_profiles(snapshot: Snapshot, deck: Deck) -> AirProfiles:
    """Return the profiles under `deck`, the one overhead."""
    site_m, rain_mm_h = snapshot.site_elevation_m, snapshot.deck_rain_mm_h
    falls = rain_mm_h or snapshot.shafts or snapshot.widespread_rain or snapshot.active_volumes
    melting_m = _melting_m(snapshot) if falls else (site_m, site_m + 1.0)
    low_m, top_m = deck_rain_span_m(
        RainLevels(site_m=site_m, base_m=deck.base_m, depth_m=deck.depth_m)
    )
    # Each height is a little above the last, or a slab would have no depth.
    heights_m = np.sort([*np.minimum(melting_m, top_m), low_m, top_m]) + np.arange(-3.0, 1.0)
    snow_share = np.interp(heights_m, melting_m, (0.0, 1.0))
    falling_mm_h = rain_mm_h * formed_share(low_m, top_m, heights_m)
    per_m = physics.precipitation_extinction_per_m(falling_mm_h, snow_share)
    layer_m, layer_shares = _haze_layer(snapshot, deck)
    return AirProfiles(
        haze_layer_m=layer_m,
        haze_layer_shares=layer_shares,
        melting_m=melting_m,
        rain_heights_m=heights_m,
        rain_per_m=-np.diff(per_m),
    )


def _melting_m(snapshot: Snapshot) -> tuple[float, float]:
    """Return the bottom and top of the lowest melting layer, fitted as a linear ramp."""
    heights_m = snapshot.site_elevation_m + _MELTING_SEARCH_M
    shares = np.maximum.accumulate(snapshot.ambient_snow_share(heights_m))
    if shares[0] >= 1.0 - _NEARLY or shares[-1] < 1.0 - _NEARLY:  # all snow, or all rain
        at_m = heights_m[0] - 10_000.0 if shares[0] >= 1.0 - _NEARLY else heights_m[-1]
        return at_m, at_m + 1.0
    ends = max(shares[0], _NEARLY), 1.0 - _NEARLY
    low_m, high_m = np.interp(ends, shares + 1e-9 * np.arange(len(shares)), heights_m)
    per_share_m = max(high_m - low_m, 1.0) / (ends[1] - ends[0])
    return low_m - ends[0] * per_share_m, high_m + _NEARLY * per_share_m


def _haze_layer(
    snapshot: Snapshot, deck: Deck
) -> tuple[tuple[float, float, float], tuple[float, float, float]]:
    """Return `haze_layer_m` and `haze_layer_shares`."""
    site_m, layered = snapshot.site_elevation_m, snapshot.layered_haze_share
    haze_per_m = max(snapshot.haze_per_m, LEAST_HAZE_PER_M)
    top_m = float(haze_top_m(deck.base_m - site_m, deck.cover))
    low_m = max(layered * top_m, 1.0)
    high_m = low_m + max(layered * TRANSITION_M, 1.0)
    low, high, above = (
        max(haze_aloft_per_m(haze_per_m, site_m, above_m, top_m, layered) / haze_per_m, 1e-9)
        for above_m in (low_m, high_m, high_m + _ABOVE_LAYER_M)
    )
    scale_m = _ABOVE_LAYER_M / max(math.log(high / above), 0.1)
    return (low_m, high_m, scale_m), (low, high, 1.0 / haze_per_m)
