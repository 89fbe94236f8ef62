"""The forcing of the site's kernel, as tables: the site's parameters, the days and their knots.

A knot is a row for every quarter of an hour. What changes slowly is computed here on whole arrays,
so that the kernel has only to interpolate it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from acron import physics
from acron.core.arrays import Records
from acron.core.conditions import Values
from acron.core.interpolation import mix
from acron.core.random import stream
from acron.core.units import DAY_S, HOUR_S
from acron.physics.air import STANDARD_AIR_C
from acron.physics.sun import mean_noon_h, slow_solar_terms, to_sun
from acron.site.forcing_series import (
    KNOT_HOURS,
    KNOTS_A_DAY,
    MARGIN_DAYS,
    Days,
    ObservedForcing,
    SeriesSource,
    daily_mean,
    stratiform_share,
)
from acron.site.plan import planned_series
from acron.site.settings import FogMode, Settings
from acron.site.thermal_cover import MOST_STRENGTH, ThermalForcing, cloud_area
from acron.storms.cell import Cell
from acron.upper_air import Sounding
from acron.upper_air.column import freezing_levels_m
from acron.upper_air.profile import climatology, levels_of
from acron.upper_air.wind import hemisphere_of, sounded_steering_mps

QUARTER_S = DAY_S / KNOTS_A_DAY
_DAYS_AHEAD = 90

CellFinder = Callable[[float, float], list[Cell]]
"""A function that returns the generated storm cells near the site between two times."""


@dataclass(frozen=True)
class Surroundings:
    """The inputs of the site model that a world supplies, beyond its `Settings`."""

    elevation_m: float = 0.0
    cover: float | None = None  # fixes the fair-weather cover
    base_above_m: float | None = None  # fixes the height that a cell's rain falls from
    steady_rain_mm_h: float = 0.0  # from a permanent overcast
    cells: tuple[Cell, ...] | None = None  # all storm cells; None: only the plan's, if it has one
    rain_fade_s: float = 0.0  # over which planned rain gives way to manual rain, and back
    source: SeriesSource | None = None  # of the days' weather; None: the plan in the `Settings`
    observed: bool = False  # the source's air, cover, haze and fog are used unchanged
    has_skies: bool = False  # the source's cloud and rain differ from place to place
    has_radiation_fog: bool = False  # the source's fog is yet to be dispersed by wind and cloud
    history_days: int = 1  # run before the start day, to spin up the state
    old_snow_mm: float = 0.0  # lying when that history begins, as water
    past_air_c: tuple[float, ...] = ()  # every twelve hours before it, for a world's frost
    delay_s: float = 0.0  # the plan's start and its rain come this much later on the clock
    find_cells: CellFinder | None = None
    gust: Callable[[Records, Values], None] | None = None  # adds gusts to rows, given their clocks
    drifts: bool = True  # False: clouds are not advected
    sounding: Sounding | None = None  # of the upper air; None: as is usual for place and season
    wind_sounding: Sounding | None = None  # whose wind advects the clouds
    thermals: ThermalForcing | None = None


class ForcingTables:
    """The kernel's forcing tables for some settings, computed a season ahead."""

    tables: tuple[Records, Records, Records]  # the parameters, the days and their knots

    def __init__(self, settings: Settings, surroundings: Surroundings) -> None:
        self._settings, self._surroundings = settings, surroundings
        self.params = site_params(settings, surroundings)
        self.gust, self.drifts = surroundings.gust, surroundings.drifts
        self._from_s, self._to_s = math.inf, -math.inf

    def ensure_interval(self, from_s: float, to_s: float) -> None:
        """Make `tables` cover an interval of the clock, of a few days at most."""
        if not (self._from_s <= from_s and to_s < self._to_s):
            today = int(from_s // DAY_S)
            last = today + _DAYS_AHEAD
            days, knots = days_and_knots(self._settings, self._surroundings, today - 2, last + 1)
            self.tables = self.params, days, knots
            self._from_s, self._to_s = (today - 1) * DAY_S, last * DAY_S


def _table(shape: int | tuple[int, int], **columns: object) -> Records:
    values = {name: np.asarray(column) for name, column in columns.items()}
    layout = np.dtype([(name, value.dtype) for name, value in values.items()], align=True)
    table = np.empty(shape, layout)
    for name, value in values.items():
        table[name] = value
    return table


def site_params(settings: Settings, surroundings: Surroundings) -> Records:
    """Return the one-row table of the parameters that stay the same from day to day."""
    air_per_m = physics.air_extinction_per_m(surroundings.elevation_m)
    rain_start_s = settings.rain_start_h * HOUR_S
    window_s = (settings.rain_end_h - settings.rain_start_h) * HOUR_S if settings.rain else HOUR_S
    total_mm = settings.rain_total_mm if settings.rain else 0.0
    start_s = settings.start_hour_local * HOUR_S
    before_start = physics.rain_plan_fraction((start_s - rain_start_s) / window_s)
    return _table(
        1,
        noise_key=stream(settings.seed, "site noise"),
        gust_key=stream(settings.seed, "site gusts"),
        start_s=start_s + surroundings.delay_s,
        crop_wind_ratio=physics.log_wind_ratio(2.5, settings.roughness_m),
        screen_wind_ratio=physics.log_wind_ratio(2.0, settings.roughness_m),
        hemisphere=hemisphere_of(settings.latitude_deg),
        air_per_m=air_per_m,
        dry_haze_per_m=physics.KOSCHMIEDER / settings.clear_visibility_m - air_per_m,
        rain_start_s=rain_start_s + surroundings.delay_s,
        rain_window_s=window_s,
        deck_total_mm=0.0 if settings.rain_is_cell else total_mm,  # or else a cell brings it
        rain_planned_mm=total_mm * (1.0 - before_start),
        rain_fade_s=float(surroundings.rain_fade_s),
        base_follows=surroundings.base_above_m is None,
        base_above_m=float(surroundings.base_above_m or 0.0),
        steady_rain_mm_h=float(surroundings.steady_rain_mm_h),
        observed=surroundings.observed,
        has_skies=surroundings.has_skies,
        has_radiation_fog=surroundings.has_radiation_fog,
        cover_varies=surroundings.cover is None and not surroundings.observed,
        layer_only=bool(surroundings.thermals and surroundings.thermals.replace_cumulus),
        fog_forms=settings.fog is FogMode.AUTO,
        fixed_visibility_m=settings.fixed_visibility_m if settings.fog is FogMode.FIXED else 0.0,
    )


def _freezing_above_m(
    settings: Settings,
    surroundings: Surroundings,
    day_of_year: Values,
    air_c: Values,
    mean_air_c: Values,
) -> Values:
    """Return the freezing level above the site at each knot."""
    sounding, site_m = surroundings.sounding, surroundings.elevation_m
    if sounding:  # the season counts only above its top
        days = levels_of(sounding, settings.latitude_deg, 0.0)[None]
    else:
        days = climatology(settings.latitude_deg, day_of_year[:, 0])
    return freezing_levels_m(days, sounding is not None, site_m, air_c, mean_air_c) - site_m


def days_and_knots(
    settings: Settings, surroundings: Surroundings, first: int, last: int
) -> tuple[Records, Records]:
    """Return a row for each day from `first` to `last`, and their knots. Day 0 is the start."""
    index = np.arange(first - MARGIN_DAYS, last + MARGIN_DAYS + 1)[:, None]
    day_of_year = physics.day_of_year(settings.year, settings.month, settings.day) + index
    utc_offset_h, year = settings.utc_offset_h, settings.year
    sunrise_h, sunset_h = physics.sunrise_sunset(
        day_of_year, utc_offset_h, settings.latitude_deg, settings.longitude_deg, year
    )
    sin_declination, equation_h = (
        mix(at_midnight, np.roll(at_midnight, -1), KNOT_HOURS / 24.0)
        for at_midnight in slow_solar_terms(
            physics.days_since_j2000(day_of_year, 0.0, utc_offset_h, year)
        )
    )
    after_noon_h = KNOT_HOURS + equation_h - mean_noon_h(utc_offset_h, settings.longitude_deg)
    solar_angles = after_noon_h, sin_declination, np.sin(np.radians(settings.latitude_deg))
    sun_east, sun_north, sun_up = to_sun(*solar_angles)

    requested = Days(
        since_start=index,
        date=np.datetime64(settings.date) + index,
        sunrise_h=sunrise_h,
        sunset_h=sunset_h,
    )
    fixed_cover = surroundings.cover
    if surroundings.source:
        series = surroundings.source(requested)
    else:
        series = planned_series(
            settings, settings.clouds.cover if fixed_cover is None else fixed_cover, requested
        )
    steering_mps = series.steering_mps or physics.wind_vector(series.wind_mps, series.wind_from_deg)
    if surroundings.wind_sounding:
        sounded_mps = sounded_steering_mps(
            surroundings.wind_sounding,
            hemisphere_of(settings.latitude_deg),
            surroundings.elevation_m,
        )
        steering_mps = sounded_mps.real, sounded_mps.imag
    steering_east_mps, steering_north_mps = steering_mps if surroundings.drifts else (0.0, 0.0)
    observed = series.observed or ObservedForcing(
        turbulence_intensity=settings.turbulence_intensity
    )
    cover = series.cover if fixed_cover is None else float(fixed_cover)
    layer_cover = series.layer_cover
    thermal_area = 0.0
    if thermals := surroundings.thermals:
        of_tiles = thermals.tile_factor * np.clip(series.convection, 0.0, MOST_STRENGTH)
        capped = (1.0 - thermals.blue_share) * (thermals.strength + of_tiles)
        thermal_area = capped * cloud_area(*solar_angles)
    pressure_ratio = physics.pressure_aloft_hpa(1.0, STANDARD_AIR_C, 0.0, surroundings.elevation_m)
    zeros = np.zeros((index.size, KNOTS_A_DAY))
    air_c = zeros + series.air_c
    mean_air_c = daily_mean(air_c) if series.mean_air_c is None else zeros + series.mean_air_c
    days = _table(
        index.shape,
        index=index,
        day_of_year=day_of_year,
        sunrise_h=sunrise_h,
        sunset_h=sunset_h,
        low_c=series.low_c,
        high_c=series.high_c,
    )
    knots = _table(
        (index.size, KNOTS_A_DAY),
        sun_east=sun_east,
        sun_north=sun_north,
        sun_up=sun_up,
        air_c=air_c,
        mean_air_c=mean_air_c,
        freezing_above_m=_freezing_above_m(settings, surroundings, day_of_year, air_c, mean_air_c),
        dew_point_c=series.dew_point_c,
        pressure_hpa=series.sea_level_pressure_hpa * pressure_ratio,
        cover=cover,
        layer_cover=cover * stratiform_share(cover) if layer_cover is None else layer_cover,
        thermal_area=thermal_area,
        warmth=series.warmth,
        wind_mps=series.wind_mps,
        wind_from_deg=series.wind_from_deg,
        night_wind_share=series.night_wind_share,
        steering_east_mps=steering_east_mps,
        steering_north_mps=steering_north_mps,
        rain_mm_h=series.rain_mm_h,
        rain_deck_cover=series.rain_deck_cover,
        **observed._asdict(),
    )
    return days[MARGIN_DAYS:-MARGIN_DAYS].ravel(), knots[MARGIN_DAYS:-MARGIN_DAYS].ravel()
