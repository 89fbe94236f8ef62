"""The extinction over places, in the few figures from which the renderer rebuilds each column."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from acron.core.conditions import Values
from acron.regional.effect_volumes.volume import VolumeValues, set_or, shading_fog_per_m
from acron.regional.precipitation import (
    CELL_RAIN_FORMS_M,
    LAYER_RAIN_FORMS_M,
    LayerRain,
    RainLevels,
    cell_base_m,
    deck_rain_span_m,
    layer_rain_at_base_mm_h,
)
from acron.regional.sample_state import SampleState
from acron.site import Background

_TRACE_MM_H = 1e-6  # the deck's weight where nothing falls, which keeps the heights continuous


class ExtinctionColumns(NamedTuple):
    """The precipitation, haze and fog over places.

    The precipitation leaves out effect volumes, and the rain that falls everywhere.
    """

    low_mm_h: Values  # on the ground
    high_mm_h: Values  # at `base_m`
    base_m: Values  # it forms between this height and `top_m`
    top_m: Values
    wet_bulb_c: Values  # roughly, at the site's level: it moves the melting level
    haze_per_m: Values  # at the site's level
    fog_per_m: Values
    fog_top_m: Values
    shading_fog_per_m: Values  # over the ground, where an effect volume may clear it
    light: Values  # the share of the beam that effect volumes leave to the ground


def rough_wet_bulb_c(air: SampleState | Background) -> Values:
    """Return an estimate of the wet bulb that is good for differences between places."""
    return 0.55 * air.ambient_air_c + 0.45 * air.ambient_dew_point_c + air.wet_bulb_shift_c


def air_columns(
    sample: SampleState,
    layer_rains: Sequence[LayerRain],
    levels: RainLevels,
    everywhere_mm_h: float,
    at_ground: VolumeValues,
) -> ExtinctionColumns:
    """Return the columns. Where several clouds rain, the heights are their mean by rate."""
    deck_mm_h = np.maximum(sample.deck_rain_mm_h - everywhere_mm_h, 0.0)
    cell_m = cell_base_m(sample, levels)
    clouds = [
        (deck_mm_h + _TRACE_MM_H, *deck_rain_span_m(levels)),
        (sample.aloft_mm_h, cell_m, cell_m + CELL_RAIN_FORMS_M),
        *(
            (
                layer_rain_at_base_mm_h(one, sample.x_m, sample.y_m),
                one.base_m,
                one.base_m + LAYER_RAIN_FORMS_M,
            )
            for one in layer_rains
        ),
    ]
    weights_mm_h = sum(rate_mm_h for rate_mm_h, _, _ in clouds)
    steady_mm_h = sum((rate_mm_h for rate_mm_h, _, _ in clouds[2:]), deck_mm_h)
    return ExtinctionColumns(
        low_mm_h=steady_mm_h + sample.rain_mm_h,
        high_mm_h=steady_mm_h + sample.aloft_mm_h,
        base_m=sum(rate_mm_h * base_m for rate_mm_h, base_m, _ in clouds) / weights_mm_h,
        top_m=sum(rate_mm_h * top_m for rate_mm_h, _, top_m in clouds) / weights_mm_h,
        wet_bulb_c=rough_wet_bulb_c(sample),
        haze_per_m=sample.haze_per_m,
        fog_per_m=sample.fog_per_m,
        fog_top_m=levels.site_m + sample.fog_depth_m,
        shading_fog_per_m=shading_fog_per_m(sample.fog_per_m, at_ground),
        light=set_or(at_ground.light, 1.0),
    )
