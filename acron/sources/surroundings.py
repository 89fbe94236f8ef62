"""The site model's `Surroundings`, built from any source and a scenario's `[wind]` table."""

from dataclasses import replace
from typing import Any

from acron.physics.radiation import random_overlap
from acron.regional.convection.settings import ConvectionSettings
from acron.regional.wind.sampling import WindModel
from acron.site import Surroundings
from acron.site.forcing_series import Days, ForcingSeries, ObservedForcing
from acron.site.prognostic import DECK_CLOSES_S
from acron.site.thermal_cover import USUAL_STRENGTH, ThermalForcing
from acron.sources.base import WeatherSource


def site_surroundings(source: WeatherSource[Any], winds: WindModel | None) -> Surroundings:
    """Return the site model's inputs for a source's weather, without its listed storms."""
    context, field = source.context, source.field
    layers, site_m = context.layers, float(context.land.site_elevation_m)
    unobserved = ObservedForcing(
        fog_depth_m=1.0,
        turbulence_intensity=context.site.turbulence_intensity,
        sheet_cover=layers.middle.cover,
        upper_cover=random_overlap(layers.middle.cover, layers.high.cover),
    )

    def series(days: Days) -> ForcingSeries:
        own = source.series(days)
        own = own._replace(observed=own.observed or unobserved)
        own = winds.site_series(own, context.site.latitude_deg) if winds else own
        return field.site_series(own, days) if field else own

    surroundings = Surroundings(
        elevation_m=site_m,
        cover=layers.cover,
        base_above_m=None if layers.base_m is None else layers.base_m - site_m,
        steady_rain_mm_h=layers.steady_rain_mm_h,
        rain_fade_s=DECK_CLOSES_S,
        source=series,
        observed=source.is_observed or field is not None,
        has_skies=bool(field and field.has_skies),
        has_radiation_fog=bool(field and field.has_radiation_fog),
        delay_s=context.delay_s,
        gust=winds.gust_site if winds else None,
        drifts=winds.settings.drift if winds else True,
        wind_sounding=context.wind_sounding,
    )
    if surroundings.has_skies:
        surroundings = replace(surroundings, find_cells=source.cells_near_site)
    return source.with_history(surroundings)


def thermal_forcing(
    table: ConvectionSettings, source: WeatherSource[Any], is_deck_given: bool
) -> ThermalForcing:
    """Return what a `[convection]` table means under a source. `[sky]` may give a deck."""
    by_field = bool(source.field and source.field.sets_convection)
    usual = 1.0 if by_field else USUAL_STRENGTH
    strength = usual if table.strength is None else table.strength
    return ThermalForcing(
        strength=0.0 if by_field else strength,
        tile_factor=strength if by_field else 0.0,
        blue_share=table.blue_share,
        replace_cumulus=not is_deck_given,
    )
