"""The last kernel of a sample: from a filled spot to its `Conditions`."""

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
from acron.core.jit.kernels import float_record, formula, lean_kernel
from acron.physics.extinction import fog_share, fog_transmittance
from acron.physics.radiation import CLEAR_BEAM_SHARE, ONWARD_FADES_DEPTH, overlay
from acron.physics.sun import SUNRISE_ELEVATION_DEG
from acron.regional.effect_volumes.volume import NOT_INSIDE, Inside, set_or, shading_fog_per_m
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
from acron.terrain.cover import Covers, cover_at
from acron.terrain.land import Heights, height_at
from acron.world.land.hydrology import Land
from acron.world.sampling.ground import Ground, darkness_at, ground_of, under_volumes
from acron.world.sampling.upper_air import in_cold_pool, put_air, snow_share_of

_SLOPE_OVER_M = 10.0


class Moment(NamedTuple):
    """What is the same for all the points of a sample."""

    time_s: float
    site_m: float
    roughness_m: float
    cloud_base_m: float  # these three are the site's `Background`
    snow_share: float
    gustiness: float
    turbulence_intensity: float
    layered_share: float  # how far the haze is that of one layer of air
    sun_up: float  # of the beam that casts the shadows
    first_sheet_m: float
    second_sheet_m: float
    first_sheet_depth_m: float
    second_sheet_depth_m: float


MOMENT = float_record((*Moment._fields, *Land._fields))

_AIR = [field.name for field in fields(Conditions) if field.name != "surface"]
_SURFACE = [field.name for field in fields(Surface)]
_WIND, _LAND_COVER = _AIR.index("wind_mps"), _SURFACE.index("land_cover")
_AIR.remove("wind_mps")
ANSWER = float_record(
    (*_AIR, *(f"surface_{name}" for name in _SURFACE), "east_mps", "north_mps", "up_mps")
)
SCALARS = len(_AIR) + len(_SURFACE)
"""How many of an answer's floats come before its wind."""


def conditions_of(scalars: Values, wind_mps: Floats) -> Conditions:
    """From the leading floats of one answer, or from a row of each for many."""
    air = list(scalars)
    surface = air[len(_AIR) :]
    surface[_LAND_COVER] = np.uint8(surface[_LAND_COVER])
    air[len(_AIR) :] = [Surface(*surface)]
    air.insert(_WIND, wind_mps)
    return Conditions(*air)


@formula
def _put_falling(
    answer: Record, spot: Record, showers: Records, levels: RainLevels, inside: Inside
) -> Values:
    """Write the rain, snow and hail, and return their extinction."""
    z_m = spot.altitude_m
    all_mm_h, hail_mm_h = falling_mm_h(spot, showers, levels, z_m)
    frozen = snow_share_of(spot) if all_mm_h else 0.0
    rates = split_rates(all_mm_h, hail_mm_h, frozen, inside)
    answer.rain_mm_h, answer.snow_mm_h, answer.hail_mm_h = with_blown_snow(rates, spot, levels, z_m)
    return extinction_per_m(rates) if total_mm_h(rates) else 0.0


@formula
def _clear_air_per_m(spot: Record, moment: Record, decks: Floats) -> Values:
    """The extinction of air, haze and fog."""
    site_m = moment.site_m
    above_site_m = spot.altitude_m - site_m
    top_m = haze_top_m(decks[DECK_AT.base_m] - site_m, decks[DECK_AT.cover])
    return (
        physics.air_extinction_per_m(spot.altitude_m)
        + haze_aloft_per_m(spot.haze_per_m, site_m, above_site_m, top_m, moment.layered_share)
        + spot.fog_per_m * fog_share(above_site_m, spot.fog_depth_m)
    )


@formula
def _turbulence(spot: Record, moment: Record, decks: Floats) -> Values:
    """A game index: gusts near the ground, convective cloud, and the draughts."""
    wind_mps = math.sqrt(spot.open_east_mps**2 + spot.open_north_mps**2)
    gusts_mps = moment.turbulence_intensity * wind_mps
    mechanical = 0.15 * gusts_mps * math.exp(-spot.above_ground_m / BOUNDARY_LAYER_M)
    in_cloud = spot.density * mix(0.3, 0.1, decks[DECK_AT.stratiform])
    above_deck_m = (
        spot.above_ground_m + moment.site_m - decks[DECK_AT.base_m] - decks[DECK_AT.depth_m]
    )
    in_cloud += spot.tile_turbulence * (1.0 - smoothstep(0.0, 1000.0, above_deck_m))
    return min(mechanical + in_cloud + spot.turbulence, 1.0)


@formula
def _share_above(z_m: float, base_m: float, depth_m: float) -> Values:
    return 1.0 - clamp((z_m - base_m) / depth_m, 0.0, 1.0)


@formula
def _cover_above(spot: Record, moment: Record, decks: Floats) -> Values:
    """Each deck counts by how much of its depth lies overhead."""
    z_m, base_m = spot.altitude_m, decks[DECK_AT.base_m]
    cover = overlay(decks[DECK_AT.cover], spot.thermal_cover)
    cover *= _share_above(z_m, base_m, decks[DECK_AT.depth_m])
    first = _share_above(z_m, moment.first_sheet_m, moment.first_sheet_depth_m)
    second = _share_above(z_m, moment.second_sheet_m, moment.second_sheet_depth_m)
    cover = overlay(cover, decks[DECK_AT.middle_cover] * first)
    cover = overlay(cover, decks[DECK_AT.high_cover] * second)
    return overlay(cover, spot.shade * spot.under_cells)


@formula
def _put_daylight(
    answer: Record, spot: Record, moment: Record, darkness: float, inside: Inside
) -> None:
    """The beam, and the sunshine on a level plate."""
    fog_per_m, light = shading_fog_per_m(spot.fog_per_m, inside), set_or(inside.light, 1.0)
    above_m = spot.altitude_m - moment.site_m
    sunlight = math.exp(-spot.optical_depth)
    sunlight *= fog_transmittance(fog_per_m, above_m, spot.fog_depth_m, moment.sun_up)
    # Thin cloud scatters the beam onward, and a full overcast leaves the site model's quarter.
    onward = (1.0 - sunlight) * math.exp(-spot.optical_depth / ONWARD_FADES_DEPTH)
    diffuse = 1.0 - CLEAR_BEAM_SHARE * (1.0 - onward)
    diffuse *= storm_dimming(darkness)
    sunlight *= smoothstep(SUNRISE_ELEVATION_DEG, 0.0, spot.sun_elevation_deg)
    beam = CLEAR_BEAM_SHARE * sunlight
    answer.sunlight = light * sunlight
    answer.ghi_wm2 = light * spot.clear_ghi_wm2 * (beam + diffuse)
    answer.direct_share = beam / (beam + diffuse)


@formula
def _inside(row: Floats) -> Inside:
    return Inside(row[0], row[1], row[2], row[3], row[4], row[5])


@lean_kernel
def fill_answers(
    moments: Records,
    heights: Heights,
    covers: Covers,
    showers: Records,
    spots: Records,
    decks: Floats,
    insides: Floats,
    answers: Records,
) -> None:
    """Write an `ANSWER` for each spot. `insides` is as `Overrides.about` gives it, or empty."""
    moment = moments[0]
    for at in range(answers.size):
        spot, answer, over = spots[at], answers[at], decks[min(at, len(decks) - 1), OWN]
        levels = RainLevels(moment.site_m, over[DECK_AT.base_m], over[DECK_AT.depth_m])
        ground, inside = ground_of(spot, showers, levels), NOT_INSIDE
        if insides.size:
            inside = _inside(insides[at, 0])
            ground = under_volumes(ground, _inside(insides[at, 1]), moment.snow_share)
        put_surface(answer, spot, moment, heights, ground)
        answer.surface_land_cover = cover_at(covers, spot.x_m, spot.y_m)

        put_air(answer, spot, moment)
        darkness = darkness_at(spot, showers, levels, spot.altitude_m)
        _put_daylight(answer, spot, moment, darkness, inside)
        answer.cloud_cover = _cover_above(spot, moment, over)
        per_m = _clear_air_per_m(spot, moment, over)
        per_m += _put_falling(answer, spot, showers, levels, inside)
        answer.visibility_m = set_or(inside.visibility_m, physics.visibility_m(per_m))
        if spot.density > 0.0:  # Cloud is there whatever a volume sets.
            per_m = physics.KOSCHMIEDER / answer.visibility_m + EXTINCTION_PER_M * spot.density
            answer.visibility_m = physics.visibility_m(per_m)
        answer.east_mps, answer.north_mps = spot.east_mps, spot.north_mps
        answer.up_mps = set_or(inside.lift_mps, spot.up_mps)
        answer.turbulence = set_or(inside.turbulence, _turbulence(spot, moment, over))
        answer.cloud_density, answer.altitude_m = spot.density, spot.altitude_m
        answer.time_s, answer.sun_elevation_deg = moment.time_s, spot.sun_elevation_deg


@formula
def put_surface(
    answer: Record, spot: Record, moment: Record, heights: Heights, ground: Ground
) -> None:
    """Write all of an answer's `Surface` but the land cover."""
    height_m = spot.ground_m
    east_m = height_at(heights, spot.x_m + _SLOPE_OVER_M, spot.y_m) - height_m
    north_m = height_at(heights, spot.x_m, spot.y_m + _SLOPE_OVER_M) - height_m
    rise = math.sqrt(east_m * east_m + north_m * north_m) / _SLOPE_OVER_M
    answer.surface_above_ground_m = spot.above_ground_m
    answer.surface_slope_deg = math.degrees(math.atan(rise))

    air_c, dew_point_c = in_cold_pool(
        spot, moment, height_m, spot.ground_air_c, spot.ground_dew_point_c
    )
    answer.surface_air_c, answer.surface_pressure_hpa = air_c, spot.ground_pressure_hpa
    answer.surface_relative_humidity = physics.relative_humidity(air_c, dew_point_c)
    east_mps = spot.open_east_mps + spot.outflow_east_mps
    north_mps = spot.open_north_mps + spot.outflow_north_mps
    answer.surface_wind_mps = moment.gustiness * math.sqrt(east_mps**2 + north_mps**2)
    cover = overlay(spot.open_cover, spot.shade)
    passed = physics.cloud_transmission(cover) * storm_dimming(ground.storm_darkness)
    answer.surface_net_radiation_wm2 = physics.net_radiation_wm2(
        spot.clear_ghi_wm2 * passed, air_c, dew_point_c, cover
    )

    answer.surface_wetness, answer.surface_snow_cover = ground.wetness, ground.snow_cover
    answer.surface_soil_moisture = max(moment.soil_moisture, ground.puddles)
    answer.surface_frost_depth_m = moment.frost_depth_m
    answer.surface_thaw_depth_m = moment.thaw_depth_m
    answer.surface_river_flow_m3_s = moment.river_flow_m3_s
    answer.surface_river_rise_m = moment.river_rise_m
