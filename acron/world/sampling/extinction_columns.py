"""What dims the air over places, in the few figures from which a picture rebuilds each column."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from acron.core.conditions import Values
from acron.regional.effect_volumes.volume import Inside, set_or, shading_fog_per_m
from acron.regional.precipitation import (
    CELL_RAIN_FORMS_M,
    SHOWER_FORMS_M,
    RainLevels,
    Shower,
    cell_base_m,
    deck_rain_span_m,
    shower_mm_h,
)
from acron.regional.sample_state import Spot
from acron.site import Background

_TRACE_MM_H = 1e-6  # the deck's weight where nothing falls, which keeps the heights continuous


class AirColumns(NamedTuple):
    """The precipitation leaves out effect volumes, and what falls everywhere."""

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


def rough_wet_bulb_c(air: Spot | Background) -> Values:
    """Good for differences between places."""
    return 0.55 * air.open_air_c + 0.45 * air.open_dew_point_c + air.wet_bulb_shift_c


def air_columns(
    spot: Spot,
    showers: Sequence[Shower],
    levels: RainLevels,
    everywhere_mm_h: float,
    at_ground: Inside,
) -> AirColumns:
    """Where several clouds rain on one place, the heights are their mean by rate."""
    deck_mm_h = np.maximum(spot.deck_rain_mm_h - everywhere_mm_h, 0.0)
    cell_m = cell_base_m(spot, levels)
    clouds = [
        (deck_mm_h + _TRACE_MM_H, *deck_rain_span_m(levels)),
        (spot.aloft_mm_h, cell_m, cell_m + CELL_RAIN_FORMS_M),
        *(
            (shower_mm_h(one, spot.x_m, spot.y_m), one.base_m, one.base_m + SHOWER_FORMS_M)
            for one in showers
        ),
    ]
    weights_mm_h = sum(rate_mm_h for rate_mm_h, _, _ in clouds)
    steady_mm_h = sum((rate_mm_h for rate_mm_h, _, _ in clouds[2:]), deck_mm_h)
    return AirColumns(
        low_mm_h=steady_mm_h + spot.rain_mm_h,
        high_mm_h=steady_mm_h + spot.aloft_mm_h,
        base_m=sum(rate_mm_h * base_m for rate_mm_h, base_m, _ in clouds) / weights_mm_h,
        top_m=sum(rate_mm_h * top_m for rate_mm_h, _, top_m in clouds) / weights_mm_h,
        wet_bulb_c=rough_wet_bulb_c(spot),
        haze_per_m=spot.haze_per_m,
        fog_per_m=spot.fog_per_m,
        fog_top_m=levels.site_m + spot.fog_depth_m,
        shading_fog_per_m=shading_fog_per_m(spot.fog_per_m, at_ground),
        light=set_or(at_ground.light, 1.0),
    )
