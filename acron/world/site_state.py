"""The site's diagnostics, corrected for the effect volumes and placed layers over the site."""

import math

import numpy as np

from acron import physics
from acron.core.arrays import Record, Records
from acron.physics.precipitation import FILM_CAPACITY_MM
from acron.regional.effect_volumes.sampling import over_site_m
from acron.regional.effect_volumes.volume import NO_VOLUME_VALUES, VolumeValues, set_or
from acron.regional.precipitation import (
    LayerRain,
    RainLevels,
    extinction_per_m,
    share_of,
    split_rates,
)
from acron.regional.sample_state import SampleState
from acron.site import Background
from acron.site.diagnostics import classify_precipitation
from acron.site.fog import fogginess_of
from acron.site.mixing import ambient_snow_share
from acron.storms.surface import storm_dimming
from acron.upper_air.wind import deck_ratio
from acron.world.blend import Blend
from acron.world.sampling.ground import Ground, ground_of, under_volumes


def apply_local_weather(diagnostic_rows: Records, now: Background, blend: Blend) -> None:
    """Change the `State` fields of one row to what `ground` and `sample` have at the site."""
    diagnostics: Record = diagnostic_rows.view((np.record, diagnostic_rows.dtype))[0]
    drift_m = deck_ratio(now.hemisphere) * complex(
        now.displacement_east_m, now.displacement_north_m
    )
    inside = NO_VOLUME_VALUES
    if volumes := blend.volumes(now.clock_s):
        point_m = over_site_m(blend.terrain)
        inside = volumes.time_series(point_m, np.array(drift_m), np.array(diagnostics.sim_s))
    layer_rains = blend.layer_rains(now, (drift_m.real, drift_m.imag))
    with_layer_rain = _ground(diagnostics, layer_rains, float(blend.terrain.height_m(0.0, 0.0)))
    if with_layer_rain.rain_mm_h == diagnostics.rain_mm_h and np.isnan(inside).all():
        return

    ground = under_volumes(with_layer_rain, inside, now.snow_share)
    dimming = storm_dimming(with_layer_rain.storm_darkness - diagnostics.storm_darkness)
    _dim(diagnostics, dimming * set_or(inside.light, 1.0))
    _put_falling(diagnostics, with_layer_rain, inside, blend.terrain.site_elevation_m)
    diagnostics.rain_mm_h, diagnostics.hail_share = ground.rain_mm_h, ground.hail_share
    diagnostics.storm_darkness, diagnostics.surface_wetness = ground.storm_darkness, ground.wetness
    diagnostics.surface_film_mm = FILM_CAPACITY_MM * ground.wetness
    classify_precipitation(diagnostics)
    diagnostics.evaporation_mm_h = 0.0
    if diagnostics.rain_mm_h == 0.0 and diagnostics.net_radiation_wm2 > 0.0:
        diagnostics.evaporation_mm_h = physics.priestley_taylor_mm_h(
            diagnostics.net_radiation_wm2, diagnostics.air_c, diagnostics.pressure_hpa
        )


def _ground(diagnostics: Record, layer_rains: tuple[LayerRain, ...], ground_m: float) -> Ground:
    """Return the site's `Ground`, adding the placed layers' rain to what the site model has."""
    sample = SampleState(
        ground_m=ground_m,
        rain_mm_h=diagnostics.rain_mm_h,
        hail_mm_h=diagnostics.rain_mm_h * diagnostics.hail_share,
        darkness=diagnostics.storm_darkness,
        wetness=diagnostics.surface_wetness,
    )
    return ground_of(sample, layer_rains, RainLevels(site_m=ground_m, base_m=ground_m, depth_m=0.0))


def _dim(diagnostics: Record, light: float) -> None:
    air = diagnostics.air_c, diagnostics.dew_point_c, diagnostics.cloud_cover
    before_wm2 = physics.net_radiation_wm2(diagnostics.ghi_wm2, *air)
    diagnostics.cloud_transmission *= light
    diagnostics.ghi_wm2 *= light
    diagnostics.net_radiation_wm2 += (
        physics.net_radiation_wm2(diagnostics.ghi_wm2, *air) - before_wm2
    )


def _put_falling(
    diagnostics: Record, with_layer_rain: Ground, inside: VolumeValues, site_m: float
) -> None:
    """Write the share of snow, and the visibility through the precipitation."""
    hail_mm_h = with_layer_rain.rain_mm_h * with_layer_rain.hail_share
    rates = split_rates(
        with_layer_rain.rain_mm_h, hail_mm_h, ambient_snow_share(diagnostics), inside
    )
    diagnostics.snow_share = share_of(rates.snow_mm_h, rates.rain_mm_h + rates.snow_mm_h)
    fogless_per_m = physics.air_extinction_per_m(site_m) + diagnostics.haze_per_m
    fogless_per_m += extinction_per_m(rates)
    visibility_m = physics.visibility_m(fogless_per_m + diagnostics.fog_per_m)
    diagnostics.visibility_m = set_or(inside.visibility_m, visibility_m)
    if not math.isnan(inside.visibility_m):
        fog_per_m = physics.KOSCHMIEDER / inside.visibility_m - fogless_per_m
        diagnostics.fogginess = fogginess_of(max(fog_per_m, 0.0))
