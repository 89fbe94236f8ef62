"""The site model's report, as the effect volumes and placed layers over the site change it."""

import math

import numpy as np

from acron import physics
from acron.core.arrays import Record, Records
from acron.physics.precipitation import FILM_CAPACITY_MM
from acron.regional.effect_volumes.sampling import over_site_m
from acron.regional.effect_volumes.volume import NOT_INSIDE, Inside, set_or
from acron.regional.precipitation import RainLevels, Shower, extinction_per_m, share_of, split_rates
from acron.regional.sample_state import Spot
from acron.site import Background
from acron.site.fog import fogginess_of
from acron.site.kernel import name_precipitation
from acron.site.mixing import open_snow_share
from acron.storms.surface import storm_dimming
from acron.upper_air.wind import deck_ratio
from acron.world.blend import Staging
from acron.world.sampling.ground import Ground, ground_of, under_volumes


def apply_local_weather(reports: Records, now: Background, staging: Staging) -> None:
    """Change the `State` fields of one report to what `ground` and `sample` have at the site."""
    report: Record = reports.view((np.record, reports.dtype))[0]
    drift_m = deck_ratio(now.hemisphere) * complex(now.run_east_m, now.run_north_m)
    inside = NOT_INSIDE
    if volumes := staging.volumes(now.clock_s):
        point_m = over_site_m(staging.terrain)
        inside = volumes.passing(point_m, np.array(drift_m), np.array(report.sim_s))
    showers = staging.showers(now, (drift_m.real, drift_m.imag))
    showered = _ground(report, showers, float(staging.terrain.height_m(0.0, 0.0)))
    if showered.rain_mm_h == report.rain_mm_h and np.isnan(inside).all():
        return

    ground = under_volumes(showered, inside, now.snow_share)
    dimming = storm_dimming(showered.storm_darkness - report.storm_darkness)
    _dim(report, dimming * set_or(inside.light, 1.0))
    _put_falling(report, showered, inside, staging.terrain.site_elevation_m)
    report.rain_mm_h, report.hail_share = ground.rain_mm_h, ground.hail_share
    report.storm_darkness, report.surface_wetness = ground.storm_darkness, ground.wetness
    report.surface_film_mm = FILM_CAPACITY_MM * ground.wetness
    name_precipitation(report)
    report.evaporation_mm_h = 0.0
    if report.rain_mm_h == 0.0 and report.net_radiation_wm2 > 0.0:
        report.evaporation_mm_h = physics.priestley_taylor_mm_h(
            report.net_radiation_wm2, report.air_c, report.pressure_hpa
        )


def _ground(report: Record, showers: tuple[Shower, ...], ground_m: float) -> Ground:
    """With the showers. All the rest of the report has reached the ground already."""
    spot = Spot(
        ground_m=ground_m,
        rain_mm_h=report.rain_mm_h,
        hail_mm_h=report.rain_mm_h * report.hail_share,
        darkness=report.storm_darkness,
        wetness=report.surface_wetness,
    )
    return ground_of(spot, showers, RainLevels(site_m=ground_m, base_m=ground_m, depth_m=0.0))


def _dim(report: Record, light: float) -> None:
    air = report.air_c, report.dew_point_c, report.cloud_cover
    before_wm2 = physics.net_radiation_wm2(report.ghi_wm2, *air)
    report.cloud_transmission *= light
    report.ghi_wm2 *= light
    report.net_radiation_wm2 += physics.net_radiation_wm2(report.ghi_wm2, *air) - before_wm2


def _put_falling(report: Record, showered: Ground, inside: Inside, site_m: float) -> None:
    """The share of snow, and how far one sees through what falls."""
    hail_mm_h = showered.rain_mm_h * showered.hail_share
    rates = split_rates(showered.rain_mm_h, hail_mm_h, open_snow_share(report), inside)
    report.snow_share = share_of(rates.snow_mm_h, rates.rain_mm_h + rates.snow_mm_h)
    fogless_per_m = physics.air_extinction_per_m(site_m) + report.haze_per_m
    fogless_per_m += extinction_per_m(rates)
    visibility_m = physics.visibility_m(fogless_per_m + report.fog_per_m)
    report.visibility_m = set_or(inside.visibility_m, visibility_m)
    if not math.isnan(inside.visibility_m):
        fog_per_m = physics.KOSCHMIEDER / inside.visibility_m - fogless_per_m
        report.fogginess = fogginess_of(max(fog_per_m, 0.0))
