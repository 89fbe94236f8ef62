"""The kernels of an `AnomalyField`, which add a place's anomalies to the site's weather."""

import math
from typing import NamedTuple

import numpy as np

from acron.atmosphere.layers.layer_field import Decks
from acron.atmosphere.layers.low_deck import off_street_m
from acron.atmosphere.probe import ENTRY, FIRST_SHEET, OWN, shade_distance_m
from acron.core.arrays import Floats, Record, Records
from acron.core.conditions import Values, Vector
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import float_record, formula, noalloc_kernel
from acron.physics.precipitation import FILM_CAPACITY_MM
from acron.physics.radiation import clear_sky_ghi_by_sine, random_overlap
from acron.regional.column_state import AT, CHANNELS, ColumnRow
from acron.site.fog import undispersed_per_m
from acron.site.water import PUDDLE_CAPACITY_MM
from acron.storms.surface import rain_darkness
from acron.terrain.projection import local_direction

SITE_INFLUENCE_M = 15_000.0
TRACE_MM_H = 1e-6  # less is what rounding leaves of a difference
_LEAST_DEPTH_M = 100.0
_STREET_EDGE_M = 600.0
_SITE_COLUMN, _RESIDUAL = 0, 1
CROSSING_FLOATS = 4  # where a ray crosses a deck: its x and y, its sample, and its point on the ray


class AnomalyParams(NamedTuple):
    """The kernels' parameters, which are the same for all places at one moment."""

    plan_share: float
    skies_share: float  # the weight of the fields that have skies of their own
    radiation_fog_share: float  # the weight of those whose fog is radiation fog
    uncovered_share: float  # how much of the sky a rain deck over all the land leaves to them
    single_cumulus_share: float
    cover_override_share: float  # how far a command has set the cover, and to what
    override_cover: float
    wind_free: float
    lowest_base_m: float
    pressure_ratio: float  # the site's pressure over that at sea level
    ambient_wetness: float
    ambient_puddles: float
    sun_east: float
    sun_north: float
    sun_up: float
    middle_shown: float  # as in `CloudLayers.shown`
    high_shown: float
    streets_shown: float
    waves_x: float  # of the streets
    waves_y: float
    drift_east_m: float  # of the low deck
    drift_north_m: float


ANOMALY_PARAMS_DTYPE = float_record((*AnomalyParams._fields, *Decks._fields))  # the site's decks


@formula
def site_weight(x_m: Values, y_m: Values) -> Values:
    """Return the weight of the site's own values: 1 there, and 0 from `SITE_INFLUENCE_M`."""
    return 1.0 - smoothstep(0.0, SITE_INFLUENCE_M**2, x_m * x_m + y_m * y_m)


@formula
def _match_site(at_site: Floats, x_m: float, y_m: float, column: ColumnRow) -> None:
    """Nudge a column in place toward the site's, which is linear between quarters of an hour."""
    weight = site_weight(x_m, y_m)
    if weight > 0.0:
        for channel in range(CHANNELS):
            column[channel] += weight * at_site[_RESIDUAL, channel]


@formula
def _cover(params: Record, column: ColumnRow) -> Values:
    cover = mix(column[AT.cover], column[AT.layer_cover], params.single_cumulus_share)
    cover = mix(cover, params.skies_share * params.override_cover, params.cover_override_share)
    return random_overlap(cover, column[AT.rain_deck_cover])


@formula
def _decks(params: Record, column: ColumnRow, site: ColumnRow) -> Decks:
    share = params.uncovered_share
    cover = _cover(params, column) - _cover(params, site)
    base_m = params.base_m + share * (column[AT.base_m] - site[AT.base_m])
    middle = params.middle_shown * (column[AT.middle_cover] - site[AT.middle_cover])
    high = params.high_shown * (column[AT.high_cover] - site[AT.high_cover])
    # The picture keeps these two in one channel, since only cumulus has streets.
    form = clamp(
        params.stratiform + share * (column[AT.stratiform] - site[AT.stratiform]), 0.0, 1.0
    )
    form -= (
        share
        * params.streets_shown
        * (1.0 - params.cover_override_share)
        * clamp(column[AT.streets], 0, 1)
    )
    return Decks(
        cover=clamp(params.cover + share * cover, 0.0, 1.0),
        base_m=np.maximum(base_m, params.lowest_base_m),
        depth_m=np.maximum(
            params.depth_m + share * (column[AT.depth_m] - site[AT.depth_m]), _LEAST_DEPTH_M
        ),
        stratiform=np.maximum(form, 0.0),
        middle_cover=clamp(params.middle_cover + middle, 0.0, 1.0),
        middle_veil=clamp(
            params.middle_veil + column[AT.middle_veil] - site[AT.middle_veil], 0.0, 1.0
        ),
        high_cover=clamp(params.high_cover + high, 0.0, 1.0),
        high_veil=clamp(params.high_veil + column[AT.high_veil] - site[AT.high_veil], -1.0, 1.0),
        streets=np.maximum(-form, 0.0),
    )


@formula
def _convection(
    params: Record, column: ColumnRow, streets: Values, x_m: float, y_m: float
) -> Values:
    """Return the strength of thermals at a place. Between cloud streets the air sinks."""
    air_m = x_m - params.drift_east_m, y_m - params.drift_north_m
    off_m = off_street_m((params.waves_x, params.waves_y), streets, *air_m)
    return max(column[AT.convection], 0.0) * (1.0 - smoothstep(0.0, _STREET_EDGE_M, off_m))


@formula
def _change_air(sample: Record, params: Record, column: ColumnRow, site: ColumnRow) -> None:
    sample.ambient_air_c += column[AT.air_c] - site[AT.air_c]
    dew_point_c = sample.ambient_dew_point_c + column[AT.dew_point_c] - site[AT.dew_point_c]
    sample.ambient_dew_point_c = min(dew_point_c, sample.ambient_air_c)
    sample.mean_air_c += column[AT.mean_air_c] - site[AT.mean_air_c]
    sample.station_above_m = column[AT.station_above_m]
    sample.haze_per_m = max(sample.haze_per_m + column[AT.haze_per_m] - site[AT.haze_per_m], 0.0)
    sample.pressure_hpa += params.pressure_ratio * (column[AT.pressure_hpa] - site[AT.pressure_hpa])
    sample.tile_turbulence = max(column[AT.turbulence], 0.0)
    to_sun = params.sun_east, params.sun_north, params.sun_up
    sine = clamp(local_direction(to_sun, sample.x_m, sample.y_m)[2], -1.0, 1.0)
    sample.sun_elevation_deg = math.degrees(math.asin(sine))
    sample.clear_ghi_wm2 = clear_sky_ghi_by_sine(sine)


@formula
def _rain_darkness(params: Record, column: ColumnRow) -> Values:
    return column[AT.rain_deck_cover] * rain_darkness(
        params.plan_share * max(column[AT.rain_mm_h], 0.0)
    )


@formula
def _fog_per_m(sample: Record, params: Record, column: ColumnRow) -> Values:
    """Return a field's fog, under a sample's wind and cover."""
    wind_mps = math.sqrt(sample.ambient_east_mps**2 + sample.ambient_north_mps**2)
    left_per_m = undispersed_per_m(column[AT.fog_per_m], wind_mps, sample.ambient_cover)
    return mix(column[AT.fog_per_m], left_per_m, params.radiation_fog_share)


@formula
def _change_under_sky(
    sample: Record, params: Record, column: ColumnRow, site: ColumnRow, decks: Decks
) -> None:
    home_fog_per_m = _fog_per_m(sample, params, site)  # while the sample is still the site's
    rain_mm_h = sample.deck_rain_mm_h + params.plan_share * (
        column[AT.rain_mm_h] - site[AT.rain_mm_h]
    )
    sample.deck_rain_mm_h = rain_mm_h if rain_mm_h > TRACE_MM_H else 0.0
    darkness = sample.deck_darkness + _rain_darkness(params, column) - _rain_darkness(params, site)
    sample.deck_darkness = clamp(darkness, 0.0, 1.0)
    sample.wet_bulb_shift_c += column[AT.wet_bulb_shift_c] - site[AT.wet_bulb_shift_c]
    sample.ambient_cover = random_overlap(decks.cover, decks.middle_cover)
    sample.ambient_east_mps += params.wind_free * (
        column[AT.wind_east_mps] - site[AT.wind_east_mps]
    )
    sample.ambient_north_mps += params.wind_free * (
        column[AT.wind_north_mps] - site[AT.wind_north_mps]
    )
    sample.fog_per_m = max(
        sample.fog_per_m + _fog_per_m(sample, params, column) - home_fog_per_m, 0.0
    )
    sample.fog_depth_m = max(
        sample.fog_depth_m + column[AT.fog_depth_m] - site[AT.fog_depth_m], 1.0
    )
    blown_mm_h = sample.blown_snow_mm_h + column[AT.blown_snow_mm_h] - site[AT.blown_snow_mm_h]
    sample.blown_snow_mm_h = blown_mm_h if blown_mm_h > TRACE_MM_H else 0.0

    # The water is an estimate.
    sample.snow_cover_anomaly = column[AT.snow_cover] - site[AT.snow_cover]
    wetness = max(column[AT.film_mm] / FILM_CAPACITY_MM, smoothstep(0.0, 0.5, column[AT.rain_mm_h]))
    puddles = column[AT.puddle_mm] / PUDDLE_CAPACITY_MM
    sample.wetness_anomaly = params.plan_share * (
        wetness - params.skies_share * params.ambient_wetness
    )
    sample.puddles_anomaly = params.plan_share * (
        puddles - params.skies_share * params.ambient_puddles
    )


@noalloc_kernel
def fill_decks(
    table: Records, at_site: Floats, places_m: Floats, columns: Floats, first: int, out: Floats
) -> None:
    """Write each place's `Decks` and convective strength, in the columns of `out` from `first`."""
    for at in range(len(places_m)):
        x_m, y_m = places_m[at, 0], places_m[at, 1]
        column = columns[at]
        _match_site(at_site, x_m, y_m, column)
        decks = _decks(table[0], column, at_site[_SITE_COLUMN])
        for member in range(len(decks)):
            out[member, first + at] = decks[member]
        out[len(decks), first + at] = _convection(table[0], column, decks.streets, x_m, y_m)


@noalloc_kernel
def fill_ambient_air(
    table: Records,
    at_site: Floats,
    to_sun: Vector,
    sheets_m: tuple[float, float],
    ray_points: int,
    columns: Floats,
    samples: Records,
    decks: Floats,
    crossings: Floats,
) -> int:
    """Change each sample's air from the site's to its own, and write the decks over it.

    The same decks stand at the other points of its ray to the sun. Where one of these lies over
    another place it is listed in `crossings`, whose count is returned.
    """
    params, site, count = table[0], at_site[_SITE_COLUMN], 0
    for at in range(samples.size):
        sample = samples[at]
        column = columns[at]
        _match_site(at_site, sample.x_m, sample.y_m, column)
        over = _decks(params, column, site)
        _change_air(sample, params, column, site)
        sample.convection = _convection(params, column, over.streets, sample.x_m, sample.y_m)
        sample.mean_convection = max(column[AT.convection], 0.0)
        if params.skies_share > 0.0:
            _change_under_sky(sample, params, column, site, over)
        for point in range(ray_points):
            for member in range(len(over)):
                decks[at, point, member] = over[member]
            if point == OWN:
                continue
            height_m = over.base_m if point == ENTRY else sheets_m[point - FIRST_SHEET]
            t_m = shade_distance_m(sample.z_m, to_sun, height_m)
            if t_m > 0.0:
                crossings[count, 0] = sample.x_m + t_m * to_sun[0]
                crossings[count, 1] = sample.y_m + t_m * to_sun[1]
                crossings[count, 2], crossings[count, 3] = at, point
                count += 1
    return count


@noalloc_kernel
def fill_crossed_decks(
    table: Records, at_site: Floats, crossings: Floats, columns: Floats, decks: Floats
) -> None:
    """Write the decks at the `crossings` that `fill_ambient_air` listed."""
    for at in range(len(crossings)):
        column = columns[at]
        _match_site(at_site, crossings[at, 0], crossings[at, 1], column)
        over = _decks(table[0], column, at_site[_SITE_COLUMN])
        for member in range(len(over)):
            decks[int(crossings[at, 2]), int(crossings[at, 3]), member] = over[member]
