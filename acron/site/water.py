"""Surface water: the film, puddles and snow. The same rule holds at every place."""

from typing import NamedTuple

from acron.core.arrays import Record
from acron.core.conditions import Values
from acron.core.interpolation import clamp
from acron.core.jit.kernels import formula
from acron.core.units import HOUR_S
from acron.physics.precipitation import FILM_CAPACITY_MM
from acron.site.settings import Settings

PUDDLE_CAPACITY_MM = 5.0
SNOW_CAPACITY_MM = 2000.0  # below so much, old snow turns to firn and leaves the pack
ESTIMATED_DRYING_MM_H = 0.25  # far from the site, where no site model runs
_SOAKS_AWAY_MM_H = 0.3
_USUAL_DRYING_MM_H = 0.1  # since prior rain, whose weather is not known
_SNOW_HIDES_MM = 4.0
_WATER_MM_PER_SNOW_CM = 1.0


class _Interval(NamedTuple):
    """The part of the site model's diagnostics that `water_after` reads."""

    interval_s: float
    interval_deck_mm: float
    interval_drying_mm: float
    interval_melt_mm: float
    interval_snow_share: float
    interval_least_snow_mm: float


class Water(NamedTuple):
    """Depths of surface water, as means over the ground."""

    film_mm: float
    puddle_mm: float
    snow_mm: float


def prior_water(settings: Settings) -> Water:
    """Return the least surface water at the start, from prior rain and lying snow."""
    hours, rain_mm = settings.prior_rain_hours, settings.prior_rain_mm
    film_mm = min(rain_mm, FILM_CAPACITY_MM)
    puddle_mm = min(rain_mm - film_mm, PUDDLE_CAPACITY_MM)
    return Water(
        film_mm=max(film_mm - _USUAL_DRYING_MM_H * hours, 0.0),
        puddle_mm=max(puddle_mm - (_USUAL_DRYING_MM_H + _SOAKS_AWAY_MM_H) * hours, 0.0),
        snow_mm=_WATER_MM_PER_SNOW_CM * settings.snow_depth_cm,
    )


@formula
def water_after(water: Record, diagnostics: Record, cell_mm: float) -> tuple[Water, float]:
    """Return the water after an interval with `cell_mm` of storm rain, and the liquid input."""
    fallen_mm = diagnostics.interval_deck_mm + cell_mm
    snow_mm = max(
        water[2] + fallen_mm * diagnostics.interval_snow_share, diagnostics.interval_least_snow_mm
    )
    melted_mm = min(snow_mm - diagnostics.interval_least_snow_mm, diagnostics.interval_melt_mm)
    liquid_mm = fallen_mm * (1.0 - diagnostics.interval_snow_share) + melted_mm
    film_mm = water[0] + liquid_mm - diagnostics.interval_drying_mm
    lost_mm = diagnostics.interval_drying_mm + _SOAKS_AWAY_MM_H / HOUR_S * diagnostics.interval_s
    puddle_mm = water[1] + max(film_mm - FILM_CAPACITY_MM, 0.0) - lost_mm
    after = Water(
        film_mm=clamp(film_mm, 0.0, FILM_CAPACITY_MM),
        puddle_mm=clamp(puddle_mm, 0.0, PUDDLE_CAPACITY_MM),
        # A saved world may hold more than the capacity.
        snow_mm=min(snow_mm - melted_mm, max(water[2], SNOW_CAPACITY_MM)),
    )
    return after, liquid_mm


@formula
def estimated_water(film_mm: float, puddle_mm: float, rain_mm_h: float, interval_s: float) -> Water:
    """Return the water far from the site after an interval of steady rain, or else of drying."""
    hours = interval_s / HOUR_S
    interval = _Interval(
        interval_s=interval_s,
        interval_deck_mm=hours * rain_mm_h,
        interval_drying_mm=0.0 if rain_mm_h > 0.0 else hours * ESTIMATED_DRYING_MM_H,
        interval_melt_mm=0.0,
        interval_snow_share=0.0,
        interval_least_snow_mm=0.0,
    )
    return water_after((film_mm, puddle_mm, 0.0), interval, 0.0)[0]


@formula
def water_shares(water: Record) -> tuple[Values, Values, Values]:
    """Return the wetness, puddles and snow cover, each 0..1."""
    bare = 1.0 - min(water[2] / _SNOW_HIDES_MM, 1.0)
    return (
        min(water[0] / FILM_CAPACITY_MM, 1.0),  # blending may round past full
        min(water[1] / PUDDLE_CAPACITY_MM, 1.0),
        1.0 - bare * bare,
    )
