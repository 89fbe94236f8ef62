"""The last kernel of a sample: from a filled spot to its `Conditions`."""

import math
from dataclasses import fields
from typing import NamedTuple

import numpy as np

from acron import physics
from acron.atmosphere.density import EXTINCTION_PER_M
from acron.atmosphere.probe import DECK_AT, OWN
from acron.core.arrays import Floats
from acron.core.conditions import Conditions, Surface, Values
from acron.core.curves import clamp, mix, smoothstep
from acron.core.kernels import float_record, formula, lean_kernel
from acron.physics.extinction import fog_above_m, fog_share
from acron.physics.sun import SUNRISE_ELEVATION_DEG
from acron.regional.haze import haze_top_m, layered_haze_per_m
from acron.regional.volumes import Inside
from acron.site.state import Record, Records
from acron.site.storm import overlay, storm_dimming
from acron.terrain.cover import Covers, cover_at
from acron.terrain.land import Heights
from acron.world.catchment import Land
from acron.world.column import put_air, snow_share_of
from acron.world.draughts import BOUNDARY_LAYER_M
from acron.world.ground import Ground, ground_of, showered, under_volumes
from acron.world.overrides import override
from acron.world.showers import UNDER_ALL_M, shower_rain_mm_h
from acron.world.surface import put_surface

_RAIN_FORMS_OVER_M = 400.0  # above the cloud's base
_CLEAR_BEAM_SHARE = 0.85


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
    counted_cover: float  # of the low deck with its thermals' clouds; negative without thermals
    sun_up: float  # of the beam that casts the shadows
    first_sheet_m: float
    second_sheet_m: float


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
    answer: Record, spot: Record, moment: Record, ground: Ground, base_m: float, shower_mm_h: float
) -> Values:
    """Write the rain, snow and hail, and return their extinction."""
    z_m = spot.altitude_m
    fall_left = spot.above_ground_m / (spot.above_ground_m + max(base_m - z_m, 1.0))
    falling_mm_h = mix(ground.rain_mm_h, ground.aloft_mm_h, fall_left)
    falling_mm_h *= 1.0 - smoothstep(0.0, _RAIN_FORMS_OVER_M, z_m - base_m)
    answer.hail_mm_h = falling_mm_h * ground.hail_share
    falling_mm_h += shower_mm_h
    if falling_mm_h <= 0.0:
        answer.rain_mm_h = answer.snow_mm_h = 0.0
        return 0.0
    frozen = snow_share_of(spot)
    answer.rain_mm_h = (falling_mm_h - answer.hail_mm_h) * (1.0 - frozen)
    answer.snow_mm_h = (falling_mm_h - answer.hail_mm_h) * frozen
    return physics.precipitation_extinction_per_m(falling_mm_h, frozen)


@formula
def _dry_extinction_per_m(spot: Record, moment: Record, decks: Floats) -> Values:
    """Of all but what falls."""
    site_m = moment.site_m
    above_site_m = spot.altitude_m - site_m
    haze_per_m = spot.haze_per_m * math.exp(-above_site_m / physics.HAZE_SCALE_HEIGHT_M)
    if moment.layered_share > 0.0:
        top_m = haze_top_m(decks[DECK_AT.base_m] - site_m, decks[DECK_AT.cover])
        layered_per_m = layered_haze_per_m(spot.haze_per_m, site_m, above_site_m, top_m)
        haze_per_m = mix(haze_per_m, layered_per_m, moment.layered_share)
    return (
        physics.air_extinction_per_m(spot.altitude_m)
        + haze_per_m
        + spot.fog_per_m * fog_share(above_site_m, spot.fog_depth_m)
        + EXTINCTION_PER_M * spot.density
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
def _put_daylight(
    answer: Record, spot: Record, moment: Record, decks: Floats, ground: Ground
) -> None:
    """The beam, the cloud overhead, and the sunshine on a level plate."""
    z_m = spot.altitude_m
    # The earth's curve keeps a level beam's path through fog finite.
    fog = spot.fog_per_m * fog_above_m(z_m - moment.site_m, spot.fog_depth_m)
    sunlight = math.exp(-spot.optical_depth - fog / max(moment.sun_up, 0.01))
    sunlight *= smoothstep(SUNRISE_ELEVATION_DEG, 0.0, spot.sun_elevation_deg)

    under_deck = 1.0 - clamp((z_m - decks[DECK_AT.base_m]) / decks[DECK_AT.depth_m], 0.0, 1.0)
    cover = moment.counted_cover if moment.counted_cover >= 0.0 else decks[DECK_AT.cover]
    shaded = 1.0 - sunlight
    cover = overlay(cover * under_deck, spot.shade * shaded)
    cover = overlay(cover, decks[DECK_AT.middle_cover] * shaded * (z_m < moment.first_sheet_m))
    cover = overlay(cover, decks[DECK_AT.high_cover] * shaded * (z_m < moment.second_sheet_m))
    # Cloud turns some beam into diffuse light: a full overcast leaves the site model's quarter.
    diffuse = 1.0 - _CLEAR_BEAM_SHARE + 0.1 * cover
    diffuse *= storm_dimming(ground.storm_darkness * under_deck)
    beam = _CLEAR_BEAM_SHARE * sunlight
    answer.sunlight, answer.cloud_cover = sunlight, cover
    answer.ghi_wm2 = spot.clear_ghi_wm2 * (beam + diffuse)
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
        ground = lying = ground_of(spot)
        shower_mm_h = 0.0
        if showers.size:
            lying = showered(ground, shower_rain_mm_h(showers, spot.x_m, spot.y_m, UNDER_ALL_M))
            shower_mm_h = shower_rain_mm_h(showers, spot.x_m, spot.y_m, spot.altitude_m)
        if insides.size:
            lying = under_volumes(lying, _inside(insides[at, 1]), moment.snow_share)
        put_surface(answer, spot, moment, heights, lying)
        answer.surface_land_cover = cover_at(covers, spot.x_m, spot.y_m)

        put_air(answer, spot, moment)
        _put_daylight(answer, spot, moment, over, ground)
        wet_per_m = _put_falling(answer, spot, moment, ground, over[DECK_AT.base_m], shower_mm_h)
        dry_per_m = _dry_extinction_per_m(spot, moment, over)
        answer.snow_mm_h += spot.blown_snow_mm_h * fog_share(
            spot.altitude_m - moment.site_m, spot.fog_depth_m
        )
        answer.visibility_m = physics.visibility_m(dry_per_m + wet_per_m)
        answer.east_mps, answer.north_mps = spot.east_mps, spot.north_mps
        answer.up_mps, answer.turbulence = spot.up_mps, _turbulence(spot, moment, over)
        answer.cloud_density, answer.altitude_m = spot.density, spot.altitude_m
        answer.time_s, answer.sun_elevation_deg = moment.time_s, spot.sun_elevation_deg
        if insides.size:
            override(answer, _inside(insides[at, 0]))
