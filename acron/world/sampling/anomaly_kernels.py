"""The kernels of a `AnomalyField`: each turns the site's weather into that of other places."""

import math
from typing import Any, NamedTuple

import numpy as np

from acron.atmosphere.layers.layer_field import Decks
from acron.atmosphere.layers.low_deck import off_street_m
from acron.atmosphere.probe import DECK_AT, ENTRY, FIRST_SHEET, OWN, shade_distance_m
from acron.core.arrays import Floats, Record, Records
from acron.core.conditions import Values, Vector
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import float_record, formula, noalloc_kernel
from acron.physics.precipitation import FILM_CAPACITY_MM
from acron.physics.radiation import clear_sky_ghi_by_sine, random_overlap
from acron.regional.airmass.tile_map import TileMap
from acron.regional.column_field import fill_column
from acron.regional.column_state import AT, CHANNELS, ColumnRow
from acron.regional.stations import StationTable
from acron.site.fog import undispersed_per_m
from acron.site.water import PUDDLE_CAPACITY_MM
from acron.storms.surface import rain_darkness
from acron.terrain.projection import local_direction

NEAR_M = 15_000.0
TRACE_MM_H = 1e-6  # less is what rounding leaves of a difference
_LEAST_DEPTH_M = 100.0
_STREET_EDGE_M = 600.0
_HOME, _RESIDUAL = 0, 1


class AnomalyParams(NamedTuple):
    """What is the same for all places at one moment."""

    clock_s: float
    plan_share: float
    skies_share: float  # the weight of the regions that have skies of their own
    open_share: float  # how much of the sky a rain deck over all the land leaves to them
    single_cumulus_share: float
    cover_override_share: float  # how far a command has set the cover, and to what
    override_cover: float
    wind_free: float
    lowest_base_m: float
    thinning: float  # the site's pressure over that at sea level
    ambient_wetness: float
    ambient_puddles: float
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


ANOMALY_PARAMS_DTYPE = float_record(
    (*AnomalyParams._fields, *Decks._fields)
)  # the decks are the site's


class AnomalyInputs(NamedTuple):
    """A `AnomalyField` in the form that kernels take."""

    sources: tuple[tuple[float, TileMap, StationTable], ...]  # each region's, after its weight
    at_site: (
        Floats  # two `ColumnState`s: what they gave the site, and that less their own values there
    )
    params: Records  # one


@formula
def nearness(x_m: Values, y_m: Values) -> Values:
    """1 at the site, and 0 from where it has no say of its own."""
    return 1.0 - smoothstep(0.0, NEAR_M**2, x_m * x_m + y_m * y_m)


@formula
def _fill_there(
    inputs: AnomalyInputs, x_m: float, y_m: float, there: ColumnRow, part: ColumnRow
) -> None:
    """Write the regions' own values, each by its weight. `part` is a spare row."""
    near = nearness(x_m, y_m)
    for channel in range(CHANNELS):  # the site follows straight lines between quarters of an hour
        there[channel] = near * inputs.at_site[_RESIDUAL, channel]
    for weight, tiles, stations in inputs.sources:
        if weight > 0.0:
            fill_column(tiles, stations, inputs.params[0].clock_s, x_m, y_m, part)
            for channel in range(CHANNELS):
                there[channel] += weight * part[channel]


@formula
def _cover(params: Record, local: ColumnRow) -> Any:
    cover = mix(local[AT.cover], local[AT.layer_cover], params.single_cumulus_share)
    cover = mix(cover, params.skies_share * params.override_cover, params.cover_override_share)
    return random_overlap(cover, local[AT.rain_deck_cover])


@formula
def _decks(params: Record, there: ColumnRow, home: ColumnRow) -> Decks:
    share = params.open_share
    cover = _cover(params, there) - _cover(params, home)
    base_m = params.base_m + share * (there[AT.base_m] - home[AT.base_m])
    middle = params.middle_shown * (there[AT.middle_cover] - home[AT.middle_cover])
    high = params.high_shown * (there[AT.high_cover] - home[AT.high_cover])
    # The picture keeps these two in one channel, since only cumulus has streets.
    form = clamp(params.stratiform + share * (there[AT.stratiform] - home[AT.stratiform]), 0.0, 1.0)
    form -= (
        share
        * params.streets_shown
        * (1.0 - params.cover_override_share)
        * clamp(there[AT.streets], 0, 1)
    )
    return Decks(
        clamp(params.cover + share * cover, 0.0, 1.0),
        np.maximum(base_m, params.lowest_base_m),
        np.maximum(params.depth_m + share * (there[AT.depth_m] - home[AT.depth_m]), _LEAST_DEPTH_M),
        np.maximum(form, 0.0),
        clamp(params.middle_cover + middle, 0.0, 1.0),
        clamp(params.middle_veil + there[AT.middle_veil] - home[AT.middle_veil], 0.0, 1.0),
        clamp(params.high_cover + high, 0.0, 1.0),
        clamp(params.high_veil + there[AT.high_veil] - home[AT.high_veil], -1.0, 1.0),
        np.maximum(-form, 0.0),
    )


@formula
def _convection(params: Record, there: ColumnRow, streets: Values, x_m: float, y_m: float) -> Any:
    """The strength of thermals at a place. Between streets the air sinks."""
    air_m = x_m - params.drift_east_m, y_m - params.drift_north_m
    off_m = off_street_m((params.waves_x, params.waves_y), streets, *air_m)
    return max(there[AT.convection], 0.0) * (1.0 - smoothstep(0.0, _STREET_EDGE_M, off_m))


@formula
def _change_air(sample: Record, params: Record, there: ColumnRow, home: ColumnRow) -> None:
    sample.ambient_air_c += there[AT.air_c] - home[AT.air_c]
    dew_point_c = sample.ambient_dew_point_c + there[AT.dew_point_c] - home[AT.dew_point_c]
    sample.ambient_dew_point_c = min(dew_point_c, sample.ambient_air_c)
    sample.mean_air_c += there[AT.mean_air_c] - home[AT.mean_air_c]
    sample.station_above_m = there[AT.station_above_m]
    sample.haze_per_m = max(sample.haze_per_m + there[AT.haze_per_m] - home[AT.haze_per_m], 0.0)
    sample.pressure_hpa += params.thinning * (there[AT.pressure_hpa] - home[AT.pressure_hpa])
    sample.tile_turbulence = max(there[AT.turbulence], 0.0)
    to_sun = params.sun_east, params.sun_north, params.sun_up
    sine = clamp(local_direction(to_sun, sample.x_m, sample.y_m)[2], -1.0, 1.0)
    sample.sun_elevation_deg = math.degrees(math.asin(sine))
    sample.clear_ghi_wm2 = clear_sky_ghi_by_sine(sine)


@formula
def _gloom(params: Record, local: ColumnRow) -> Any:
    return local[AT.rain_deck_cover] * rain_darkness(
        params.plan_share * max(local[AT.rain_mm_h], 0.0)
    )


@formula
def _fog_per_m(sample: Record, params: Record, local: ColumnRow) -> Any:
    """A region's fog, under the wind and the cover that a spot has."""
    wind_mps = math.sqrt(sample.ambient_east_mps**2 + sample.ambient_north_mps**2)
    left_per_m = undispersed_per_m(local[AT.fog_per_m], wind_mps, sample.ambient_cover)
    return mix(local[AT.fog_per_m], left_per_m, params.tiles_share)


@formula
def _change_under_sky(
    sample: Record, params: Record, there: ColumnRow, home: ColumnRow, decks: Decks
) -> None:
    home_fog_per_m = _fog_per_m(sample, params, home)  # while the spot is still the site's
    rain_mm_h = sample.deck_rain_mm_h + params.plan_share * (
        there[AT.rain_mm_h] - home[AT.rain_mm_h]
    )
    sample.deck_rain_mm_h = rain_mm_h if rain_mm_h > TRACE_MM_H else 0.0
    darkness = sample.deck_darkness + _gloom(params, there) - _gloom(params, home)
    sample.deck_darkness = clamp(darkness, 0.0, 1.0)
    sample.wet_bulb_shift_c += there[AT.wet_bulb_shift_c] - home[AT.wet_bulb_shift_c]
    sample.ambient_cover = random_overlap(decks.cover, decks.middle_cover)
    sample.ambient_east_mps += params.wind_free * (there[AT.wind_east_mps] - home[AT.wind_east_mps])
    sample.ambient_north_mps += params.wind_free * (
        there[AT.wind_north_mps] - home[AT.wind_north_mps]
    )
    sample.fog_per_m = max(
        sample.fog_per_m + _fog_per_m(sample, params, there) - home_fog_per_m, 0.0
    )
    sample.fog_depth_m = max(sample.fog_depth_m + there[AT.fog_depth_m] - home[AT.fog_depth_m], 1.0)
    blown_mm_h = sample.blown_snow_mm_h + there[AT.blown_snow_mm_h] - home[AT.blown_snow_mm_h]
    sample.blown_snow_mm_h = blown_mm_h if blown_mm_h > TRACE_MM_H else 0.0

    # The water is an estimate.
    sample.more_snow_cover = there[AT.snow_cover] - home[AT.snow_cover]
    wetness = max(there[AT.film_mm] / FILM_CAPACITY_MM, smoothstep(0.0, 0.5, there[AT.rain_mm_h]))
    puddles = there[AT.puddle_mm] / PUDDLE_CAPACITY_MM
    sample.more_wetness = params.plan_share * (
        wetness - params.skies_share * params.ambient_wetness
    )
    sample.more_puddles = params.plan_share * (
        puddles - params.skies_share * params.ambient_puddles
    )


@noalloc_kernel
def fill_decks(
    inputs: AnomalyInputs, x_m: Floats, y_m: Floats, out: Floats, scratch: Floats
) -> None:
    """Write a column for each place: its `Decks`, and then its convective strength."""
    there = scratch[0]
    for at in range(len(x_m)):
        _fill_there(inputs, x_m[at], y_m[at], there, scratch[1])
        decks = _decks(inputs.params[0], there, inputs.at_site[_HOME])
        for member in range(len(decks)):
            out[member, at] = decks[member]
        out[len(decks), at] = _convection(inputs.params[0], there, decks.streets, x_m[at], y_m[at])


@noalloc_kernel
def fill_ambient_air(
    inputs: AnomalyInputs,
    to_sun: Vector,
    sheets_m: tuple[float, float],
    stops: int,
    samples: Records,
    decks: Floats,
    scratch: Floats,
) -> None:
    """Change each spot from the site's to its own, and write the decks at its first stops."""
    params, home, there = inputs.params[0], inputs.at_site[_HOME], scratch[0]
    for at in range(samples.size):
        sample = samples[at]
        for stop in range(max(stops, 1)):
            t_m = 0.0
            if stop != OWN:
                height_m = (
                    decks[at, OWN, DECK_AT.base_m]
                    if stop == ENTRY
                    else sheets_m[stop - FIRST_SHEET]
                )
                t_m = shade_distance_m(sample.z_m, to_sun, height_m)
            if t_m > 0.0 or stop == OWN:
                x_m, y_m = sample.x_m + t_m * to_sun[0], sample.y_m + t_m * to_sun[1]
                _fill_there(inputs, x_m, y_m, there, scratch[1])
                over = _decks(params, there, home)
                if stop == OWN:
                    _change_air(sample, params, there, home)
                    sample.convection = _convection(params, there, over.streets, x_m, y_m)
                    sample.mean_convection = max(there[AT.convection], 0.0)
                    if params.skies_share > 0.0:
                        _change_under_sky(sample, params, there, home, over)
                for member in range(len(over) if stops else 0):
                    decks[at, stop, member] = over[member]
            else:
                for member in range(decks.shape[2]):
                    decks[at, stop, member] = decks[at, OWN, member]
