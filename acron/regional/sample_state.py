"""The working record of one sampled point, which the stages of sampling fill in turn."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from acron.atmosphere.probe import PROBE_FIELDS
from acron.core.arrays import Floats, Record, Records
from acron.core.conditions import Values
from acron.core.jit.kernels import float_record, formula
from acron.physics import wind_vector
from acron.site import Background, State
from acron.site.water import water_shares
from acron.storms.surface import CellSurfaceEffects

LOWEST_M, HIGHEST_M = -500.0, 100_000.0  # beyond them the air is that of the limit


class SampleState(NamedTuple):
    """The working state of sampled points, as arrays. Kernels have `SAMPLE_DTYPE` records."""

    # The point and its cloud, in the order of `PROBE_FIELDS`.
    x_m: Values = 0.0
    y_m: Values = 0.0
    z_m: Values = 0.0
    density: Values = 0.0
    optical_depth: Values = 0.0

    # The ambient air at the site's level, named as in `Background` and `State`.
    ambient_air_c: Values = 0.0
    ambient_dew_point_c: Values = 0.0
    mean_air_c: Values = 0.0
    ambient_cover: Values = 0.0
    deck_darkness: Values = 0.0
    deck_rain_mm_h: Values = 0.0
    wet_bulb_shift_c: Values = 0.0
    haze_per_m: Values = 0.0
    fog_per_m: Values = 0.0
    fog_depth_m: Values = 0.0
    blown_snow_mm_h: Values = 0.0
    pressure_hpa: Values = 0.0
    sun_elevation_deg: Values = 0.0
    clear_ghi_wm2: Values = 0.0
    ambient_east_mps: Values = 0.0  # the mean wind at 10 m
    ambient_north_mps: Values = 0.0

    # What lies on the ground, each 0..1.
    wetness: Values = 0.0
    puddles: Values = 0.0
    snow_cover: Values = 0.0
    film_mm: Values = 0.0  # from the cells' precipitation swaths, if there are any
    puddle_mm: Values = 0.0
    snow_mm: Values = 0.0

    # From the regional field.
    wetness_anomaly: Values = 0.0  # over the ambient value at the site
    puddles_anomaly: Values = 0.0
    snow_cover_anomaly: Values = 0.0
    tile_turbulence: Values = 0.0
    convection: Values = 0.0
    mean_convection: Values = 0.0  # across cloud streets and the gaps between them
    station_above_m: Values = 0.0

    # What storm cells do below them, named as in `CellSurfaceEffects`.
    rain_mm_h: Values = 0.0
    aloft_mm_h: Values = 0.0
    hail_mm_h: Values = 0.0
    shade: Values = 0.0
    darkness: Values = 0.0
    cold_pool_share: Values = 0.0
    outflow_east_mps: Values = 0.0
    outflow_north_mps: Values = 0.0

    # The air outside cloud and cold pools: at the point, and at the ground below it.
    column_air_c: Values = 0.0
    column_dew_point_c: Values = 0.0
    column_pressure_hpa: Values = 0.0
    ground_air_c: Values = 0.0
    ground_dew_point_c: Values = 0.0
    ground_pressure_hpa: Values = 0.0

    # The flow of the air at the point.
    altitude_m: Values = 0.0  # within the heights that have air
    ground_m: Values = 0.0
    above_ground_m: Values = 0.0
    east_mps: Values = 0.0
    north_mps: Values = 0.0
    up_mps: Values = 0.0
    turbulence: Values = 0.0  # of draughts
    thermal_cover: Values = 0.0
    under_cells: Values = 0.0  # 1 with a storm cell overhead, and 0 above its top


SAMPLE_DTYPE = float_record(SampleState._fields)
assert SampleState._fields[: len(PROBE_FIELDS)] == PROBE_FIELDS

SampleStage = Callable[..., object]
"""A stage of sampling: a kernel with every argument bound but the last, which are the points'."""


def site_sample(background: Background, site: State) -> Floats:
    """Return the row that every point starts from: the ambient weather at the site."""
    east_mps, north_mps = wind_vector(background.ambient_wind_mps, background.ambient_wind_from_deg)
    wetness, puddles, snow_cover = ambient_water_shares(background)
    state = SampleState(
        ambient_air_c=background.ambient_air_c,
        ambient_dew_point_c=background.ambient_dew_point_c,
        mean_air_c=background.mean_air_c,
        ambient_cover=background.ambient_cover,
        deck_darkness=background.deck_darkness,
        deck_rain_mm_h=background.deck_rain_mm_h,
        wet_bulb_shift_c=background.wet_bulb_shift_c,
        haze_per_m=background.haze_per_m,
        fog_per_m=background.fog_per_m,
        fog_depth_m=background.fog_depth_m,
        blown_snow_mm_h=background.blown_snow_mm_h,
        pressure_hpa=site.pressure_hpa,
        sun_elevation_deg=site.sun_elevation_deg,
        clear_ghi_wm2=site.clear_ghi_wm2,
        ambient_east_mps=east_mps,
        ambient_north_mps=north_mps,
        wetness=wetness,
        puddles=puddles,
        snow_cover=snow_cover,
    )
    return np.fromiter(state, np.float64, len(state))


def ambient_water_shares(background: Background) -> tuple[float, float, float]:
    """Return the wetness, puddles and snow cover of the site, outside storms."""
    return water_shares(
        (background.ambient_film_mm, background.ambient_puddle_mm, background.ambient_snow_mm)
    )


def new_samples(start: Floats, points_m: Floats, spare: int = 0) -> tuple[Floats, Records]:
    """Return copies of `start` for places or points, both as floats and as records.

    `spare` more rows follow them, for the site.
    """
    count, axes = points_m.shape
    rows = np.empty((count + spare, len(start)))
    rows[:] = start
    rows[:count, :axes] = points_m
    return rows, np.ndarray(len(rows), SAMPLE_DTYPE, rows)


@formula
def cell_effects_of(sample: Record) -> CellSurfaceEffects:
    return CellSurfaceEffects(
        rain_mm_h=sample.rain_mm_h,
        aloft_mm_h=sample.aloft_mm_h,
        hail_mm_h=sample.hail_mm_h,
        shade=sample.shade,
        darkness=sample.darkness,
        cold_pool_share=sample.cold_pool_share,
        outflow_east_mps=sample.outflow_east_mps,
        outflow_north_mps=sample.outflow_north_mps,
    )


@formula
def put_cell_effects(sample: Record, effects: CellSurfaceEffects) -> None:
    sample.rain_mm_h = effects.rain_mm_h
    sample.aloft_mm_h = effects.aloft_mm_h
    sample.hail_mm_h = effects.hail_mm_h
    sample.shade = effects.shade
    sample.darkness = effects.darkness
    sample.cold_pool_share = effects.cold_pool_share
    sample.outflow_east_mps = effects.outflow_east_mps
    sample.outflow_north_mps = effects.outflow_north_mps
