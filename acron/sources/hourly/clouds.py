"""Chooses three cloud layers that add up to a file's cover and suit its irradiance."""

from typing import NamedTuple

import numpy as np

from acron.core.arrays import Floats
from acron.core.conditions import Values
from acron.core.interpolation import mix, smoothstep
from acron.physics.radiation import cloud_transmission, random_overlap
from acron.regional.cloud_layers.settings import LOW_DECKS
from acron.site.forcing_series import stratiform_share
from acron.sources.hourly.gaps import bridged, interpolated, otherwise
from acron.sources.hourly.records import NO_CEILING_M, HourlyRecords

_MIDDLE_FROM_M, _HIGH_FROM_M = 3700.0, 6000.0  # a ceiling this high is that of a sheet
_USUAL_COVER = 0.3
_BASE_RANGE_M, _LOWEST_CEILING_M, _RAIN_BASE_M = (300.0, 3000.0), 30.0, 700.0
_USUAL_LAYER_DEPTH_M = 600.0
# Tuned curves, each by the clear-sky index.
_GUESSED_COVER = ((0.35, 0.95), (1.0, 0.0))
_MOST_OPAQUE_COVER = ((0.45, 0.7, 1.0), (1.0, 0.8, 0.4))
_LAYER_DEPTH_M = ((0.1, 0.25, 0.5), (1500.0, 700.0, 300.0))
_HIGH_OPACITY = ((0.3, 0.85), (1.0, 0.0))  # by what is left of the index for the high sheet


class HourlyClouds(NamedTuple):
    """The layers at each time stamp, before any rain deck closes over them."""

    low_cover: Floats
    base_m: Floats  # of the low deck, above the station
    depth_m: Floats
    stratiform: Floats
    middle_cover: Floats
    high_cover: Floats
    high_opacity: Floats  # 0 for thin cirrus, 1 for a sheet that hides the sun


def hourly_clouds(
    records: HourlyRecords,
    clear_sky_index: Floats,
    condensation_m: Floats,
    precipitation_mm: Floats,
) -> HourlyClouds:
    """Return layers whose random overlap is the total cover. The index may be NaN."""
    total, opaque, low, middle, high = (
        bridged(records.columns[f"{name}_cover"])
        for name in ("total", "opaque", "low", "middle", "high")
    )
    has_layers = np.isfinite([low, middle, high]).any(axis=0)
    of_layers = random_overlap(random_overlap(*np.nan_to_num([low, middle])), np.nan_to_num(high))
    total = otherwise(total, np.where(has_layers, of_layers, opaque))
    guessed = bridged(np.interp(clear_sky_index, *_GUESSED_COVER), most_h=20)
    total = interpolated(otherwise(total, guessed), _USUAL_COVER)

    # Without layers, the opaque cloud lies at the ceiling, or is low if there is none.
    ceiling_m = _ceiling_m(records.columns["ceiling_m"])
    opaque = np.minimum(otherwise(opaque, total), total)
    is_high = ceiling_m >= _HIGH_FROM_M
    is_middle = (ceiling_m >= _MIDDLE_FROM_M) & ~is_high
    unexplained = uncovered_share(total, random_overlap(*np.nan_to_num([middle, high])))
    low = otherwise(low, np.where(has_layers, unexplained, opaque * ~(is_middle | is_high)))
    middle = otherwise(middle, np.where(has_layers, 0.0, opaque * is_middle))

    # Bright sunshine shows that less of the cloud is opaque. The high sheet makes up the total.
    most = np.minimum(total, otherwise(np.interp(clear_sky_index, *_MOST_OPAQUE_COVER), 1.0))
    low = np.minimum(low, most)
    middle = np.minimum(middle, uncovered_share(most, low, hidden=middle))
    lower = random_overlap(low, middle)
    high = uncovered_share(total, lower, hidden=np.nan_to_num(high))
    left = clear_sky_index / cloud_transmission(lower)
    by_light = np.interp(left, *_HIGH_OPACITY) * smoothstep(0.5, 0.9, high)

    is_wet = (precipitation_mm > 0.0) | (np.append(precipitation_mm[1:], 0.0) > 0.0)
    usual_m = np.clip(condensation_m, *_BASE_RANGE_M)
    usual_m = np.where(is_wet, np.minimum(usual_m, _RAIN_BASE_M), usual_m)
    base_m = np.where(ceiling_m < _MIDDLE_FROM_M, np.maximum(ceiling_m, _LOWEST_CEILING_M), usual_m)
    stratiform = _stratiform(records, low, base_m)
    layer_m = otherwise(np.interp(clear_sky_index, *_LAYER_DEPTH_M), _USUAL_LAYER_DEPTH_M)
    return HourlyClouds(
        low_cover=low,
        base_m=base_m,
        depth_m=mix(LOW_DECKS["cumulus"].depth_m, layer_m, np.minimum(2.0 * stratiform, 1.0)),
        stratiform=stratiform,
        middle_cover=middle,
        high_cover=high,
        high_opacity=otherwise(by_light, is_high * opaque**2),
    )


def uncovered_share(total: Values, lower: Values, hidden: Values = 0.0) -> Floats:
    """Return the cover that brings a lower one up to a total: the inverse of `random_overlap`.

    Above a closed layer any cover would do, and `hidden` is returned.
    """
    gaps = 1.0 - lower
    cover = np.clip((total - lower) / np.maximum(gaps, 1e-6), 0, 1)
    return np.asarray(np.where(gaps > 1e-6, cover, hidden))


def _ceiling_m(coded_m: Floats) -> Floats:
    """Return the ceiling across short gaps, and NaN where there is none."""
    is_unlimited = coded_m >= NO_CEILING_M
    is_open = bridged(np.where(np.isnan(coded_m), np.nan, is_unlimited))
    heights_m = interpolated(np.where(is_unlimited, np.nan, coded_m), np.nan)
    return np.where(is_open < 0.5, heights_m, np.nan)


def _stratiform(records: HourlyRecords, cover: Floats, base_m: Floats) -> Floats:
    """Return the low deck's form. Cumulus needs gaps, sunshine, and a base that thermals reach."""
    sun_deg = records.sun_elevation_deg(np.arange(len(records), dtype=float))
    unheated = np.maximum(1.0 - smoothstep(5.0, 20.0, sun_deg), smoothstep(2000.0, 3000.0, base_m))
    stratus = 1.0 - smoothstep(150.0, 300.0, base_m)
    return np.asarray(np.max([stratiform_share(cover), 0.5 * unheated, stratus], axis=0))
