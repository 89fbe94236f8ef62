"""The population of thermals: a function of seed, place and time, with no stored state.

The air that drifts with the low deck is cut into a grid of cells, and time into slots. Each cell
has one candidate thermal in each slot, whose random numbers are keyed on the two. The sun and the
ground at its birth decide whether it forms and how strong it is. The ground that it has crossed
since decides how far it has aged.
"""

import math
from typing import NamedTuple

import numpy as np

from acron.core.arrays import Floats, Record, Records
from acron.core.conditions import Values, Vector
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import float_record, formula, kernel
from acron.core.random import splitmix64, uniform
from acron.core.units import HOUR_S, KNOT_MPS
from acron.regional.convection.heating import BEST_CHANCE, SurfaceHeating
from acron.site.thermal_cover import sun_factors
from acron.terrain.farmland.relief import bilinear
from acron.terrain.land import height_at
from acron.terrain.projection import local_direction

LONGEST_LIFE_S = 1800.0  # over the best ground
LAST_AGE = 1.2  # in lifetimes: the sink outlasts the lift
TRAIL_STEP_S = 60.0
TRAIL_KNOTS = int(LAST_AGE * LONGEST_LIFE_S / TRAIL_STEP_S) + 2
PRESENCE_RANGE = (0.85, 1.15)
"""A thermal fades in as the convective strength passes these shares of its threshold."""

THERMAL_DTYPE = float_record(
    (
        "x_m",
        "y_m",
        "threshold",  # the convective strength at which its `presence` is about a half
        "potential",  # 0 to 2.2: its strength by chance and by its ground, at any hour
        "vigour",  # 0 to 1.8: that, under the sun of its birth
        "age",  # in lifetimes
        # Random numbers, each 0..1.
        "look",
        "size",
        "capping",
        "coning",
        "shaping",
        "core",
    )
)

_LEAST_FADE = 0.06  # of strength, or the last clouds would vanish at once
_CELL_M, _SLOT_S = 700.0, 540.0
_CANDIDATES_PER_M2 = 4000.0 / 40_000.0**2  # at a strength of 1
_BIRTHS_A_CANDIDATE = _CANDIDATES_PER_M2 * _CELL_M**2 * BEST_CHANCE * _SLOT_S / LONGEST_LIFE_S
_AGEING_STEP_S = 90.0
_SUN_CELLS = 64  # along the side of a block that shares one sun
_LEAST_VIGOUR = 0.15
_LEE_PER_MPS = 0.2 / KNOT_MPS  # of the births, for each m/s by which the wind runs downhill
_LEAST_IN_LEE = 0.2
_SLOPE_OVER_S = 40.0  # of drift
_GROUP_CELLS = 7
_GROUPING = 0.65  # how far births stray from their mean, from one group of clouds to the next
_SOURCE_BIRTHS = (2.5, 7.0)  # a heat source ignores groups and streets, and has no weak thermals
_LEAST_SOURCE_SHARE, _SOURCE_LIFE_FACTOR = 0.45, 1.4
_STREET_SPACING_M = 4400.0
_MOST_IN_STREETS = 16.0 / 5.0  # over the mean of a cosine's sixth power


class PopulationParams(NamedTuple):
    """The parameters that decide the thermals at one moment, as kernels take them."""

    key: np.uint64
    clock_s: float  # one that never jumps
    to_sun: Vector  # at the site, as is the north pole of the sky
    to_pole: Vector
    is_round: bool  # whether other places have a sun of their own
    trail_m: Floats  # the deck's offset now, and then at the last `TRAIL_KNOTS` whole minutes
    street_waves_per_m: tuple[float, float]  # at right angles to the streets; zeros for none
    strongest: float  # no convective strength that will be applied is greater
    heating: SurfaceHeating


def street_waves_per_m(streets_deg: float | None) -> tuple[float, float]:
    """Return the wave vector of cloud streets that lie along a bearing, or zeros for none."""
    if streets_deg is None:
        return 0.0, 0.0
    bearing = math.radians(streets_deg)
    return math.cos(bearing) / _STREET_SPACING_M, -math.sin(bearing) / _STREET_SPACING_M


@formula
def _offset_m(trail_m: Floats, now_s: float, clock_s: float) -> tuple[float, float]:
    """Return how far the deck had drifted at an earlier time."""
    minute_s = math.floor(now_s / TRAIL_STEP_S) * TRAIL_STEP_S
    if clock_s > minute_s:
        knot, share = 0, (now_s - clock_s) / (now_s - minute_s)
    else:
        back = (minute_s - clock_s) / TRAIL_STEP_S
        knot, share = 1 + int(back), back - int(back)
    return (
        mix(trail_m[knot, 0], trail_m[knot + 1, 0], share),
        mix(trail_m[knot, 1], trail_m[knot + 1, 1], share),
    )


@formula
def _cell_key(key: np.uint64, column: int, row: int) -> np.uint64:
    return splitmix64(key, (column << 32) + row)


@formula
def _grouping(key: np.uint64, column: int, row: int) -> float:
    """Return a smooth factor of mean 1, which gathers clouds in groups with clear sky between."""
    west, south = column // _GROUP_CELLS, row // _GROUP_CELLS
    east, north = column / _GROUP_CELLS - west, row / _GROUP_CELLS - south
    level = 0.0
    for corner in range(4):
        weight = (east if corner & 1 else 1.0 - east) * (north if corner & 2 else 1.0 - north)
        level += weight * uniform(key, ((west + (corner & 1)) << 32) + south + (corner >> 1))
    return float(1.0 + _GROUPING * clamp(3.0 * (level - 0.5), -1.0, 1.0))


@formula
def _age(
    params: PopulationParams, air_x_m: float, air_y_m: float, born_s: float, life_factor: float
) -> float:
    """Return a thermal's age in lifetimes, up to about `LAST_AGE`. Cool ground ages it faster."""
    age, clock_s = 0.0, born_s
    while clock_s < params.clock_s and age < LAST_AGE:
        east_m, north_m = _offset_m(params.trail_m, params.clock_s, clock_s)
        x_m, y_m = air_x_m + east_m, air_y_m + north_m
        warmth = bilinear(params.heating.warmth, x_m, y_m, params.heating.spacing_m)
        life_s = LONGEST_LIFE_S * min(life_factor * warmth, 1.0)
        age += min(_AGEING_STEP_S, params.clock_s - clock_s) / life_s
        clock_s += _AGEING_STEP_S
    return age


@formula
def _streets(params: PopulationParams, air_x_m: float, air_y_m: float) -> float:
    """Return the factor of mean 1 by which cloud streets change the birth rate."""
    per_x, per_y = params.street_waves_per_m
    if per_x == 0.0 and per_y == 0.0:
        return 1.0
    return _MOST_IN_STREETS * math.cos(math.pi * (per_x * air_x_m + per_y * air_y_m)) ** 6


@formula
def _fill_candidate(
    thermal: Record,
    params: PopulationParams,
    key: np.uint64,
    cell: tuple[int, int, int],
    sun: tuple[float, float],
    grouping: float,
) -> bool:
    """Fill in the candidate of a (column, row, slot), and return whether it is a living thermal."""
    column, row, slot = cell
    draw = uniform(key, 0) / (_BIRTHS_A_CANDIDATE * sun[0])
    most = params.strongest / PRESENCE_RANGE[0]
    born_s = (slot + uniform(key, 1)) * _SLOT_S
    if not 0.0 < params.clock_s - born_s < LAST_AGE * LONGEST_LIFE_S:
        return False
    air_x_m, air_y_m = (column + uniform(key, 2)) * _CELL_M, (row + uniform(key, 3)) * _CELL_M
    pattern, heating = grouping * _streets(params, air_x_m, air_y_m), params.heating
    east_m, north_m = _offset_m(params.trail_m, params.clock_s, born_s)
    x_m, y_m = air_x_m + east_m, air_y_m + north_m
    has_hills = max(abs(x_m), abs(y_m)) < heating.hills_reach_m
    births = bilinear(
        heating.births if has_hills else heating.level_births, x_m, y_m, heating.spacing_m
    )
    source = smoothstep(*_SOURCE_BIRTHS, births)
    births *= mix(pattern, 1.0, source)
    if draw >= most * births:
        return False
    east_m, north_m = _offset_m(params.trail_m, params.clock_s, born_s - _SLOPE_OVER_S)
    upwind_m = height_at(heating.heights, air_x_m + east_m, air_y_m + north_m)
    downhill_mps = (upwind_m - height_at(heating.heights, x_m, y_m)) / _SLOPE_OVER_S
    thermal.threshold = draw / (
        births * clamp(1.0 - _LEE_PER_MPS * downhill_mps, _LEAST_IN_LEE, 1.0)
    )
    if thermal.threshold >= most:
        return False

    warmth = bilinear(heating.warmth, x_m, y_m, heating.spacing_m)
    random_share = mix(_LEAST_SOURCE_SHARE * source, 1.0, uniform(key, 4))
    thermal.potential = 1.5 * random_share + 2.0 * BEST_CHANCE * warmth**2
    thermal.vigour = thermal.potential * sun[1]
    if thermal.vigour < _LEAST_VIGOUR:
        return False
    thermal.age = _age(params, air_x_m, air_y_m, born_s, mix(1.0, _SOURCE_LIFE_FACTOR, source))
    thermal.x_m, thermal.y_m = air_x_m + params.trail_m[0, 0], air_y_m + params.trail_m[0, 1]
    thermal.look, thermal.size, thermal.capping = uniform(key, 5), uniform(key, 6), uniform(key, 7)
    thermal.coning, thermal.shaping = uniform(key, 8), uniform(key, 9)
    thermal.core = uniform(key, 10)
    return bool(thermal.age < LAST_AGE)


@formula
def _fill_suns(
    params: PopulationParams, column: int, row: int, first_slot: int, suns: Floats
) -> None:
    """Write the sun's factors on a block's number of thermals and their vigour, for each slot."""
    sun, pole = params.to_sun, params.to_pole
    if params.is_round:
        x_m = (column + 0.5) * _SUN_CELLS * _CELL_M + params.trail_m[0, 0]
        y_m = (row + 0.5) * _SUN_CELLS * _CELL_M + params.trail_m[0, 1]
        sun, pole = local_direction(sun, x_m, y_m), local_direction(pole, x_m, y_m)
    noon_past_h, declination, latitude = solar_angles(sun, pole)
    for index in range(len(suns)):
        ago_h = (params.clock_s - (first_slot + index + 0.5) * _SLOT_S) / HOUR_S
        suns[index, 0], suns[index, 1] = sun_factors(noon_past_h - ago_h, declination, latitude)


@formula
def solar_angles(to_sun: Vector, to_pole: Vector) -> tuple[float, float, float]:
    """Return the hours since solar noon, and the sines of the declination and the latitude."""
    (east, north, up), latitude = to_sun, clamp(to_pole[2], -1.0, 1.0)
    declination = clamp(east * to_pole[0] + north * to_pole[1] + up * to_pole[2], -1.0, 1.0)
    hour_angle = math.atan2(north * to_pole[0] - east * to_pole[1], up - latitude * declination)
    return hour_angle * 12.0 / math.pi, declination, latitude


@kernel
def thermals_in(
    params: PopulationParams, west_m: float, east_m: float, south_m: float, north_m: float
) -> Records:
    """Return the thermals whose centres lie in a rectangle. Their order does not depend on it."""
    first_slot = math.floor((params.clock_s - LAST_AGE * LONGEST_LIFE_S) / _SLOT_S)
    suns = np.empty((math.floor(params.clock_s / _SLOT_S) + 1 - first_slot, 2))
    offset_x_m, offset_y_m = params.trail_m[0]
    first_row, last_row = _cell(south_m - offset_y_m), _cell(north_m - offset_y_m)
    first_column, last_column = _cell(west_m - offset_x_m), _cell(east_m - offset_x_m)
    thermals, count = np.empty(0, THERMAL_DTYPE), 0
    groups_key, sun_block = splitmix64(params.key, -1), (1 << 62, 0)
    for row in range(first_row, last_row + 1):
        capacity = count + len(suns) * (last_column - first_column + 1)
        if capacity > len(thermals):
            larger = np.empty(2 * capacity, THERMAL_DTYPE)
            larger[:count] = thermals[:count]
            thermals = larger
        for column in range(first_column, last_column + 1):
            block = (column // _SUN_CELLS, row // _SUN_CELLS) if params.is_round else (0, 0)
            if block != sun_block:
                sun_block = block
                _fill_suns(params, block[0], block[1], first_slot, suns)
            cell_key, grouping = (
                _cell_key(params.key, column, row),
                _grouping(groups_key, column, row),
            )
            for index in range(len(suns)):
                thermal, cell = thermals[count], (column, row, first_slot + index)
                sun, key = (suns[index, 0], suns[index, 1]), splitmix64(cell_key, cell[2])
                if sun[0] > 0.0 and _fill_candidate(thermal, params, key, cell, sun, grouping):
                    count += west_m <= thermal.x_m <= east_m and south_m <= thermal.y_m <= north_m
    return thermals[:count]


@formula
def _cell(at_m: float) -> int:
    return math.floor(at_m / _CELL_M)


@formula
def presence(threshold: Values, strength: Values) -> Values:
    """Return how far a thermal has faded in, 0..1, at a convective strength."""
    return smoothstep(
        PRESENCE_RANGE[0] * threshold, PRESENCE_RANGE[1] * threshold + _LEAST_FADE, strength
    )
