"""The working row of a point: kernels fill it in turn, until it holds all that a sample needs."""

from collections.abc import Callable
from typing import Any, NamedTuple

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
    """Arrays, for many points. In a kernel it is a `SAMPLE_DTYPE` record, with the same names."""

    # As a probe of the clouds has them.
    x_m: Values = 0.0
    y_m: Values = 0.0
    z_m: Values = 0.0
    density: Values = 0.0
    optical_depth: Values = 0.0

    # The open air at the site's level, named as in `Background` and `State`.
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
    film_mm: Values = 0.0  # as the cells' tracks have it, if there are any
    puddle_mm: Values = 0.0
    snow_mm: Values = 0.0

    # The tiles' and stations' own.
    wetness_anomaly: Values = 0.0  # than the open land has at the site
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
    under_cells: Values = 0.0  # 1 with a cell's tower overhead, and 0 above its top


SAMPLE_DTYPE = float_record(SampleState._fields)
assert SampleState._fields[: len(PROBE_FIELDS)] == PROBE_FIELDS

SampleStage = Callable[..., Any]
"""A kernel with all its arguments bound but the last ones, which are those of the points."""


def site_sample(now: Background, site: State) -> Floats:
    """The row that every point starts from: the open land at the site."""
    known = (
        *(0.0,) * len(PROBE_FIELDS),
        *(
            now.ambient_air_c,
            now.ambient_dew_point_c,
            now.mean_air_c,
            now.ambient_cover,
            now.deck_darkness,
        ),
        *(now.deck_rain_mm_h, now.wet_bulb_shift_c, now.haze_per_m, now.fog_per_m, now.fog_depth_m),
        now.blown_snow_mm_h,
        *(site.pressure_hpa, site.sun_elevation_deg, site.clear_ghi_wm2),
        *wind_vector(now.ambient_wind_mps, now.ambient_wind_from_deg),
        *ambient_water_shares(now),
    )
    sample = np.zeros(len(SampleState._fields))
    sample[: len(known)] = known
    return sample


def ambient_water_shares(now: Background) -> tuple[float, float, float]:
    """The wetness, puddles and snow cover of the open land."""
    return water_shares((now.ambient_film_mm, now.ambient_puddle_mm, now.ambient_snow_mm))


def new_samples(start: Floats, points_m: Floats, spare: int = 0) -> tuple[Floats, Records]:
    """Rows for places or points, and so many more for the site, both as floats and as records."""
    count, axes = points_m.shape
    rows = np.empty((count + spare, len(start)))
    rows[:] = start
    rows[:count, :axes] = points_m
    return rows, np.ndarray(len(rows), SAMPLE_DTYPE, rows)


@formula
def cell_effects_of(sample: Record) -> CellSurfaceEffects:
    return CellSurfaceEffects(
        *(
            sample.rain_mm_h,
            sample.aloft_mm_h,
            sample.hail_mm_h,
            sample.shade,
            sample.darkness,
            sample.cold_pool_share,
        ),
        *(sample.outflow_east_mps, sample.outflow_north_mps),
    )


@formula
def put_cell_effects(sample: Record, below: CellSurfaceEffects) -> None:
    sample.rain_mm_h, sample.aloft_mm_h, sample.hail_mm_h = below[0], below[1], below[2]
    sample.shade, sample.darkness, sample.cold_pool_share = (
        below.shade,
        below.darkness,
        below.cold_pool_share,
    )
    sample.outflow_east_mps, sample.outflow_north_mps = (
        below.outflow_east_mps,
        below.outflow_north_mps,
    )
