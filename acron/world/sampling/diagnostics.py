"""The last kernel of sampling, which diagnoses `Conditions` from a filled `SampleState`."""

import math
from dataclasses import fields
from typing import NamedTuple

import numpy as np

from acron import physics
from acron.atmosphere.density import EXTINCTION_PER_M
from acron.atmosphere.probe import DECK_AT, OWN
from acron.core.arrays import Floats, Record, Records
from acron.core.conditions import Conditions, Surface, Values
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import float_record, formula, noalloc_kernel
from acron.physics.extinction import fog_share, fog_transmittance
from acron.physics.radiation import CLEAR_BEAM_SHARE, FORWARD_SCATTER_DEPTH, random_overlap
from acron.physics.sun import SUNRISE_ELEVATION_DEG
from acron.regional.effect_volumes.volume import (
    NO_VOLUME_VALUES,
    VolumeValues,
    set_or,
    shading_fog_per_m,
)
from acron.regional.haze import haze_aloft_per_m, haze_top_m
from acron.regional.precipitation import (
    RainLevels,
    extinction_per_m,
    falling_mm_h,
    split_rates,
    total_mm_h,
    with_blown_snow,
)
from acron.regional.wind.profile import BOUNDARY_LAYER_M
from acron.storms.surface import storm_dimming
from acron.terrain.cover import CoverGrids, cover_at
from acron.terrain.land import HeightGrid, height_at
from acron.world.land.hydrology import Hydrology
from acron.world.sampling.ground import Ground, darkness_at, ground_of, under_volumes
from acron.world.sampling.upper_air import in_cold_pool, put_air, snow_share_of

_SLOPE_OVER_M = 10.0


class SampleParams(NamedTuple):
    """The kernels' parameters, which are the same for all the points of a sample."""

    time_s: float
    site_m: float
    roughness_m: float
    cloud_base_m: float  # these three are the site's `Background`
    snow_share: float
    gustiness: float
    turbulence_intensity: float
    irradiance_scale: float
    layered_share: float  # how far the haze is that of one layer of air
    sun_up: float  # of the beam that casts the shadows
    first_sheet_m: float
    second_sheet_m: float
    first_sheet_depth_m: float
    second_sheet_depth_m: float


SAMPLE_PARAMS_DTYPE = float_record((*SampleParams._fields, *Hydrology._fields))

_AIR = [field.name for field in fields(Conditions) if field.name != "surface"]
_SURFACE = [field.name for field in fields(Surface)]
_WIND, _LAND_COVER = _AIR.index("wind_mps"), _SURFACE.index("land_cover")
_AIR.remove("wind_mps")
CONDITIONS_DTYPE = float_record(
    (*_AIR, *(f"surface_{name}" for name in _SURFACE), "east_mps", "north_mps", "up_mps")
)
SCALARS = len(_AIR) + len(_SURFACE)
"""The number of floats before the wind in a `CONDITIONS_DTYPE` row."""


def conditions_of(scalars: Values, wind_mps: Floats) -> Conditions:
    """Return `Conditions` from one point's leading floats, or from an array of each for many."""
    air = list(scalars)
    surface = air[len(_AIR) :]
    surface[_LAND_COVER] = np.uint8(surface[_LAND_COVER])
    air[len(_AIR) :] = [Surface(*surface)]
    air.insert(_WIND, wind_mps)
    return Conditions(*air)


@formula
def _put_falling(
    conditions: Record,
    sample: Record,
    layer_rains: Records,
    levels: RainLevels,
    inside: VolumeValues,
) -> Values:
    """Write the rain, snow and hail, and return their extinction."""
    z_m = sample.altitude_m
    all_mm_h, hail_mm_h = falling_mm_h(sample, layer_rains, levels, z_m)
    frozen = snow_share_of(sample) if all_mm_h else 0.0
    rates = split_rates(all_mm_h, hail_mm_h, frozen, inside)
    conditions.rain_mm_h, conditions.snow_mm_h, conditions.hail_mm_h = with_blown_snow(
        rates, sample, levels, z_m
    )
    return extinction_per_m(rates) if total_mm_h(rates) else 0.0


@formula
def _clear_air_per_m(sample: Record, params: Record, decks: Floats) -> Values:
    """Return the extinction of air, haze and fog."""
    site_m = params.site_m
    above_site_m = sample.altitude_m - site_m
    top_m = haze_top_m(decks[DECK_AT.base_m] - site_m, decks[DECK_AT.cover])
    return (
        physics.air_extinction_per_m(sample.altitude_m)
        + haze_aloft_per_m(sample.haze_per_m, site_m, above_site_m, top_m, params.layered_share)
        + sample.fog_per_m * fog_share(above_site_m, sample.fog_depth_m)
    )


@formula
def _turbulence(sample: Record, params: Record, decks: Floats) -> Values:
    """Return a game index, from gusts near the ground, convective cloud and the draughts."""
    wind_mps = math.sqrt(sample.ambient_east_mps**2 + sample.ambient_north_mps**2)
    gusts_mps = params.turbulence_intensity * wind_mps
    mechanical = 0.15 * gusts_mps * math.exp(-sample.above_ground_m / BOUNDARY_LAYER_M)
    in_cloud = sample.density * mix(0.3, 0.1, decks[DECK_AT.stratiform])
    above_deck_m = (
        sample.above_ground_m + params.site_m - decks[DECK_AT.base_m] - decks[DECK_AT.depth_m]
    )
    in_cloud += sample.tile_turbulence * (1.0 - smoothstep(0.0, 1000.0, above_deck_m))
    return min(mechanical + in_cloud + sample.turbulence, 1.0)


@formula
def _share_above(z_m: float, base_m: float, depth_m: float) -> Values:
    return 1.0 - clamp((z_m - base_m) / depth_m, 0.0, 1.0)


@formula
def _cover_above(sample: Record, params: Record, decks: Floats) -> Values:
    """Return the cover overhead. Each deck counts by how much of its depth lies above."""
    z_m, base_m = sample.altitude_m, decks[DECK_AT.base_m]
    cover = random_overlap(decks[DECK_AT.cover], sample.thermal_cover)
    cover *= _share_above(z_m, base_m, decks[DECK_AT.depth_m])
    first = _share_above(z_m, params.first_sheet_m, params.first_sheet_depth_m)
    second = _share_above(z_m, params.second_sheet_m, params.second_sheet_depth_m)
    cover = random_overlap(cover, decks[DECK_AT.middle_cover] * first)
    cover = random_overlap(cover, decks[DECK_AT.high_cover] * second)
    return random_overlap(cover, sample.shade * sample.under_cells)


@formula
def _put_daylight(
    conditions: Record, sample: Record, params: Record, darkness: float, inside: VolumeValues
) -> None:
    """Write the direct beam and the global horizontal irradiance."""
    fog_per_m, light = shading_fog_per_m(sample.fog_per_m, inside), set_or(inside.light, 1.0)
    above_m = sample.altitude_m - params.site_m
    sunlight = math.exp(-sample.optical_depth)
    sunlight *= fog_transmittance(fog_per_m, above_m, sample.fog_depth_m, params.sun_up)
    # Thin cloud scatters the beam onward, and a full overcast leaves the site model's quarter.
    onward = (1.0 - sunlight) * math.exp(-sample.optical_depth / FORWARD_SCATTER_DEPTH)
    diffuse = 1.0 - CLEAR_BEAM_SHARE * (1.0 - onward)
    diffuse *= storm_dimming(darkness)
    sunlight *= smoothstep(SUNRISE_ELEVATION_DEG, 0.0, sample.sun_elevation_deg)
    beam = CLEAR_BEAM_SHARE * sunlight
    conditions.sunlight = light * sunlight
    conditions.ghi_wm2 = light * params.irradiance_scale * sample.clear_ghi_wm2 * (beam + diffuse)
    conditions.direct_share = beam / (beam + diffuse)


@formula
def _put_surface(
    conditions: Record, sample: Record, params: Record, heights: HeightGrid, ground: Ground
) -> None:
    """Write all of the `Surface` but the land cover."""
    height_m = sample.ground_m
    east_m = height_at(heights, sample.x_m + _SLOPE_OVER_M, sample.y_m) - height_m
    north_m = height_at(heights, sample.x_m, sample.y_m + _SLOPE_OVER_M) - height_m
    rise = math.sqrt(east_m * east_m + north_m * north_m) / _SLOPE_OVER_M
    conditions.surface_above_ground_m = sample.above_ground_m
    conditions.surface_slope_deg = math.degrees(math.atan(rise))

    air_c, dew_point_c = in_cold_pool(
        sample, params, height_m, sample.ground_air_c, sample.ground_dew_point_c
    )
    conditions.surface_air_c, conditions.surface_pressure_hpa = air_c, sample.ground_pressure_hpa
    conditions.surface_relative_humidity = physics.relative_humidity(air_c, dew_point_c)
    east_mps = sample.ambient_east_mps + sample.outflow_east_mps
    north_mps = sample.ambient_north_mps + sample.outflow_north_mps
    conditions.surface_wind_mps = params.gustiness * math.sqrt(east_mps**2 + north_mps**2)
    cover = random_overlap(sample.ambient_cover, sample.shade)
    passed = physics.cloud_transmission(cover) * storm_dimming(ground.storm_darkness)
    conditions.surface_net_radiation_wm2 = physics.net_radiation_wm2(
        sample.clear_ghi_wm2 * passed, air_c, dew_point_c, cover
    )

    conditions.surface_wetness, conditions.surface_snow_cover = ground.wetness, ground.snow_cover
    conditions.surface_soil_moisture = max(params.soil_moisture, ground.puddles)
    conditions.surface_frost_depth_m = params.frost_depth_m
    conditions.surface_thaw_depth_m = params.thaw_depth_m
    conditions.surface_river_flow_m3_s = params.river_flow_m3_s
    conditions.surface_river_rise_m = params.river_rise_m


@formula
def _inside(row: Floats) -> VolumeValues:
    return VolumeValues(
        visibility_m=row[0],
        rain_mm_h=row[1],
        snow_mm_h=row[2],
        turbulence=row[3],
        lift_mps=row[4],
        light=row[5],
    )


@noalloc_kernel
def fill_conditions(
    params_row: Records,
    heights: HeightGrid,
    covers: CoverGrids,
    layer_rains: Records,
    samples: Records,
    decks: Floats,
    volume_rows: Floats,
    out: Records,
) -> None:
    """Write each sample's conditions. `volume_rows` has the effect volumes' values, or is empty."""
    params = params_row[0]
    for at in range(out.size):
        sample, conditions, over = samples[at], out[at], decks[min(at, len(decks) - 1), OWN]
        levels = RainLevels(
            site_m=params.site_m, base_m=over[DECK_AT.base_m], depth_m=over[DECK_AT.depth_m]
        )
        ground, inside = ground_of(sample, layer_rains, levels), NO_VOLUME_VALUES
        if volume_rows.size:
            inside = _inside(volume_rows[at, 0])
            ground = under_volumes(ground, _inside(volume_rows[at, 1]), params.snow_share)
        _put_surface(conditions, sample, params, heights, ground)
        conditions.surface_land_cover = cover_at(covers, sample.x_m, sample.y_m)

        put_air(conditions, sample, params)
        darkness = darkness_at(sample, layer_rains, levels, sample.altitude_m)
        _put_daylight(conditions, sample, params, darkness, inside)
        conditions.cloud_cover = _cover_above(sample, params, over)
        per_m = _clear_air_per_m(sample, params, over)
        per_m += _put_falling(conditions, sample, layer_rains, levels, inside)
        conditions.visibility_m = set_or(inside.visibility_m, physics.visibility_m(per_m))
        if sample.density > 0.0:  # Cloud is there whatever a volume sets.
            per_m = (
                physics.KOSCHMIEDER / conditions.visibility_m + EXTINCTION_PER_M * sample.density
            )
            conditions.visibility_m = physics.visibility_m(per_m)
        conditions.east_mps, conditions.north_mps = sample.east_mps, sample.north_mps
        conditions.up_mps = set_or(inside.lift_mps, sample.up_mps)
        conditions.turbulence = set_or(inside.turbulence, _turbulence(sample, params, over))
        conditions.cloud_density, conditions.altitude_m = sample.density, sample.altitude_m
        conditions.time_s, conditions.sun_elevation_deg = params.time_s, sample.sun_elevation_deg
