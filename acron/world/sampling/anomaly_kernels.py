"""The kernels of a `Locality`: each turns the site's weather into that of other places."""

import math
from typing import Any, NamedTuple

import numpy as np

from acron.atmosphere.layers.layer_field import Decks
from acron.atmosphere.layers.low_deck import off_street_m
from acron.atmosphere.probe import DECK_AT, ENTRY, FIRST_SHEET, OWN, shade_distance_m
from acron.core.arrays import Floats, Record, Records
from acron.core.conditions import Values, Vector
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import float_record, formula, lean_kernel
from acron.physics.precipitation import FILM_CAPACITY_MM
from acron.physics.radiation import clear_sky_ghi_by_sine, overlay
from acron.regional.airmass.tile_map import TileMap
from acron.regional.column_field import fill_local
from acron.regional.column_state import AT, CHANNELS, Row
from acron.regional.stations import StationTable
from acron.site.fog import undispersed_per_m
from acron.site.water import PUDDLE_CAPACITY_MM
from acron.storms.surface import rain_darkness
from acron.terrain.projection import seen_from

NEAR_M = 15_000.0
TRACE_MM_H = 1e-6  # less is what rounding leaves of a difference
_LEAST_DEPTH_M = 100.0
_STREET_EDGE_M = 600.0
_HOME, _RESIDUAL = 0, 1


class Terms(NamedTuple):
    """What is the same for all places at one moment."""

    clock_s: float
    plan_share: float
    skies_share: float  # the weight of the regions that have skies of their own
    open_share: float  # how much of the sky a rain deck over all the land leaves to them
    heaps_apart: float
    cover_pinned: float  # how far a command has set the cover, and to what
    pinned_cover: float
    wind_free: float
    lowest_base_m: float
    thinning: float  # the site's pressure over that at sea level
    open_wetness: float
    open_puddles: float
    sun_east: float
    sun_north: float
    sun_up: float
    middle_shown: float  # as in the `Sky`
    high_shown: float
    streets_shown: float
    waves_x: float  # of the streets
    waves_y: float
    drift_east_m: float  # of the low deck
    drift_north_m: float
    tiles_share: float  # the weight of the regions that have tiles


TERMS = float_record((*Terms._fields, *Decks._fields))  # the decks are the site's


class Differences(NamedTuple):
    """A `Locality` in the form that kernels take."""

    sources: tuple[tuple[float, TileMap, StationTable], ...]  # each region's, after its weight
    at_site: Floats  # two `Local`s: what they gave the site, and that less their own values there
    terms: Records  # one


@formula
def nearness(x_m: Values, y_m: Values) -> Values:
    """1 at the site, and 0 from where it has no say of its own."""
    return 1.0 - smoothstep(0.0, NEAR_M**2, x_m * x_m + y_m * y_m)


@formula
def _fill_there(differences: Differences, x_m: float, y_m: float, there: Row, part: Row) -> None:
    """Write the regions' own values, each by its weight. `part` is a spare row."""
    near = nearness(x_m, y_m)
    for channel in range(CHANNELS):  # the site follows straight lines between quarters of an hour
        there[channel] = near * differences.at_site[_RESIDUAL, channel]
    for weight, tiles, stations in differences.sources:
        if weight > 0.0:
            fill_local(tiles, stations, differences.terms[0].clock_s, x_m, y_m, part)
            for channel in range(CHANNELS):
                there[channel] += weight * part[channel]


@formula
def _cover(terms: Record, local: Row) -> Any:
    cover = mix(local[AT.cover], local[AT.layer_cover], terms.heaps_apart)
    cover = mix(cover, terms.skies_share * terms.pinned_cover, terms.cover_pinned)
    return overlay(cover, local[AT.closure])


@formula
def _decks(terms: Record, there: Row, home: Row) -> Decks:
    share = terms.open_share
    cover = _cover(terms, there) - _cover(terms, home)
    base_m = terms.base_m + share * (there[AT.base_m] - home[AT.base_m])
    middle = terms.middle_shown * (there[AT.middle_cover] - home[AT.middle_cover])
    high = terms.high_shown * (there[AT.high_cover] - home[AT.high_cover])
    # The picture keeps these two in one channel, since only cumulus has streets.
    form = clamp(terms.stratiform + share * (there[AT.stratiform] - home[AT.stratiform]), 0.0, 1.0)
    form -= (
        share * terms.streets_shown * (1.0 - terms.cover_pinned) * clamp(there[AT.streets], 0, 1)
    )
    return Decks(
        clamp(terms.cover + share * cover, 0.0, 1.0),
        np.maximum(base_m, terms.lowest_base_m),
        np.maximum(terms.depth_m + share * (there[AT.depth_m] - home[AT.depth_m]), _LEAST_DEPTH_M),
        np.maximum(form, 0.0),
        clamp(terms.middle_cover + middle, 0.0, 1.0),
        clamp(terms.middle_veil + there[AT.middle_veil] - home[AT.middle_veil], 0.0, 1.0),
        clamp(terms.high_cover + high, 0.0, 1.0),
        clamp(terms.high_veil + there[AT.high_veil] - home[AT.high_veil], -1.0, 1.0),
        np.maximum(-form, 0.0),
    )


@formula
def _convection(terms: Record, there: Row, streets: Values, x_m: float, y_m: float) -> Any:
    """The strength of thermals at a place. Between streets the air sinks."""
    air_m = x_m - terms.drift_east_m, y_m - terms.drift_north_m
    off_m = off_street_m((terms.waves_x, terms.waves_y), streets, *air_m)
    return max(there[AT.convection], 0.0) * (1.0 - smoothstep(0.0, _STREET_EDGE_M, off_m))


@formula
def _change_air(spot: Record, terms: Record, there: Row, home: Row) -> None:
    spot.open_air_c += there[AT.air_c] - home[AT.air_c]
    dew_point_c = spot.open_dew_point_c + there[AT.dew_point_c] - home[AT.dew_point_c]
    spot.open_dew_point_c = min(dew_point_c, spot.open_air_c)
    spot.mean_air_c += there[AT.mean_air_c] - home[AT.mean_air_c]
    spot.station_above_m = there[AT.station_above_m]
    spot.haze_per_m = max(spot.haze_per_m + there[AT.haze_per_m] - home[AT.haze_per_m], 0.0)
    spot.pressure_hpa += terms.thinning * (there[AT.pressure_hpa] - home[AT.pressure_hpa])
    spot.tile_turbulence = max(there[AT.turbulence], 0.0)
    to_sun = terms.sun_east, terms.sun_north, terms.sun_up
    sine = clamp(seen_from(to_sun, spot.x_m, spot.y_m)[2], -1.0, 1.0)
    spot.sun_elevation_deg = math.degrees(math.asin(sine))
    spot.clear_ghi_wm2 = clear_sky_ghi_by_sine(sine)


@formula
def _gloom(terms: Record, local: Row) -> Any:
    return local[AT.closure] * rain_darkness(terms.plan_share * max(local[AT.rain_mm_h], 0.0))


@formula
def _fog_per_m(spot: Record, terms: Record, local: Row) -> Any:
    """A region's fog, under the wind and the cover that a spot has."""
    wind_mps = math.sqrt(spot.open_east_mps**2 + spot.open_north_mps**2)
    left_per_m = undispersed_per_m(local[AT.fog_per_m], wind_mps, spot.open_cover)
    return mix(local[AT.fog_per_m], left_per_m, terms.tiles_share)


@formula
def _change_under_sky(spot: Record, terms: Record, there: Row, home: Row, decks: Decks) -> None:
    home_fog_per_m = _fog_per_m(spot, terms, home)  # while the spot is still the site's
    rain_mm_h = spot.deck_rain_mm_h + terms.plan_share * (there[AT.rain_mm_h] - home[AT.rain_mm_h])
    spot.deck_rain_mm_h = rain_mm_h if rain_mm_h > TRACE_MM_H else 0.0
    darkness = spot.deck_darkness + _gloom(terms, there) - _gloom(terms, home)
    spot.deck_darkness = clamp(darkness, 0.0, 1.0)
    spot.wet_bulb_shift_c += there[AT.wet_bulb_shift_c] - home[AT.wet_bulb_shift_c]
    spot.open_cover = overlay(decks.cover, decks.middle_cover)
    spot.open_east_mps += terms.wind_free * (there[AT.wind_east_mps] - home[AT.wind_east_mps])
    spot.open_north_mps += terms.wind_free * (there[AT.wind_north_mps] - home[AT.wind_north_mps])
    spot.fog_per_m = max(spot.fog_per_m + _fog_per_m(spot, terms, there) - home_fog_per_m, 0.0)
    spot.fog_depth_m = max(spot.fog_depth_m + there[AT.fog_depth_m] - home[AT.fog_depth_m], 1.0)
    blown_mm_h = spot.blown_snow_mm_h + there[AT.blown_snow_mm_h] - home[AT.blown_snow_mm_h]
    spot.blown_snow_mm_h = blown_mm_h if blown_mm_h > TRACE_MM_H else 0.0

    # The water is an estimate.
    spot.more_snow_cover = there[AT.snow_cover] - home[AT.snow_cover]
    wetness = max(there[AT.film_mm] / FILM_CAPACITY_MM, smoothstep(0.0, 0.5, there[AT.rain_mm_h]))
    puddles = there[AT.puddle_mm] / PUDDLE_CAPACITY_MM
    spot.more_wetness = terms.plan_share * (wetness - terms.skies_share * terms.open_wetness)
    spot.more_puddles = terms.plan_share * (puddles - terms.skies_share * terms.open_puddles)


@lean_kernel
def fill_decks(
    differences: Differences, x_m: Floats, y_m: Floats, out: Floats, room: Floats
) -> None:
    """Write a column for each place: its `Decks`, and then its convective strength."""
    there = room[0]
    for at in range(len(x_m)):
        _fill_there(differences, x_m[at], y_m[at], there, room[1])
        decks = _decks(differences.terms[0], there, differences.at_site[_HOME])
        for member in range(len(decks)):
            out[member, at] = decks[member]
        out[len(decks), at] = _convection(
            differences.terms[0], there, decks.streets, x_m[at], y_m[at]
        )


@lean_kernel
def fill_open_air(
    differences: Differences,
    to_sun: Vector,
    sheets_m: tuple[float, float],
    stops: int,
    spots: Records,
    decks: Floats,
    room: Floats,
) -> None:
    """Change each spot from the site's to its own, and write the decks at its first stops."""
    terms, home, there = differences.terms[0], differences.at_site[_HOME], room[0]
    for at in range(spots.size):
        spot = spots[at]
        for stop in range(max(stops, 1)):
            t_m = 0.0
            if stop != OWN:
                height_m = (
                    decks[at, OWN, DECK_AT.base_m]
                    if stop == ENTRY
                    else sheets_m[stop - FIRST_SHEET]
                )
                t_m = shade_distance_m(spot.z_m, to_sun, height_m)
            if t_m > 0.0 or stop == OWN:
                x_m, y_m = spot.x_m + t_m * to_sun[0], spot.y_m + t_m * to_sun[1]
                _fill_there(differences, x_m, y_m, there, room[1])
                over = _decks(terms, there, home)
                if stop == OWN:
                    _change_air(spot, terms, there, home)
                    spot.convection = _convection(terms, there, over.streets, x_m, y_m)
                    spot.mean_convection = max(there[AT.convection], 0.0)
                    if terms.skies_share > 0.0:
                        _change_under_sky(spot, terms, there, home, over)
                for member in range(len(over) if stops else 0):
                    decks[at, stop, member] = over[member]
            else:
                for member in range(decks.shape[2]):
                    decks[at, stop, member] = decks[at, OWN, member]
