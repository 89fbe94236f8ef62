"""Which thermals are alive: a function of seed, place and time, with nothing remembered.

The air that drifts with the low deck is cut into cells, and time into slots. Each cell has one
try in each slot, whose draws are keyed on the two. The sun and the ground that the try stood over
decide whether it succeeded and how strong it is, and the ground crossed since how far it has aged.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.core.arrays import Floats
from acron.core.conditions import Vector
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import formula, kernel
from acron.core.random import splitmix64, uniform
from acron.core.units import HOUR_S, KNOT_MPS
from acron.regional.convection.heating import BEST_CHANCE, SurfaceHeating
from acron.site.thermal_cover import sun_factors
from acron.terrain.farmland.relief import bilinear
from acron.terrain.land import height_at
from acron.terrain.projection import local_direction

LONGEST_LIFE_S = 1800.0  # over the best ground
LAST_AGE = 1.2  # in lives: the sink outlasts the lift
TRAIL_STEP_S = 60.0
TRAIL_KNOTS = int(LAST_AGE * LONGEST_LIFE_S / TRAIL_STEP_S) + 2
PRESENCE_RANGE = (0.85, 1.15)
"""A thermal fades in as the convective strength passes these shares of what it needs."""

THERMAL_DTYPE = np.dtype(
    [
        (name, "f8")
        for name in (
            "x_m",
            "y_m",
            "needs",  # the convective strength at which it is half there
            "potential",  # 0 to 2.2: its luck and its ground, at any hour
            "vigour",  # 0 to 1.8: that, under the sun of its birth
            "age",  # in lives
            *("look", "size", "capping", "coning", "shaping", "core"),  # draws, each 0..1
        )
    ]
)

_LEAST_FADE = 0.06  # of strength, or the last clouds would go out like lamps
_CELL_M, _SLOT_S = 700.0, 540.0
_TRIES_PER_M2 = 4000.0 / 40_000.0**2  # at a strength of 1
_BIRTHS_A_TRY = _TRIES_PER_M2 * _CELL_M**2 * BEST_CHANCE * _SLOT_S / LONGEST_LIFE_S
_AGEING_STEP_S = 90.0
_SUN_CELLS = 64  # along the side of a block that shares one sun
_LEAST_VIGOUR = 0.15
_LEE_PER_MPS = 0.2 / KNOT_MPS  # of the births, for each m/s by which the wind runs downhill
_LEAST_IN_LEE = 0.2
_SLOPE_OVER_S = 40.0  # of drift
_GROUP_CELLS = 7
_GROUPING = 0.65  # how far births stray from their mean, from one group of clouds to the next
_SOURCE_BIRTHS = (2.5, 7.0)  # a heat source ignores the air's own pattern, and sheds no weaklings
_LEAST_SOURCE_LUCK, _SOURCE_HARDINESS = 0.45, 1.4
_STREET_SPACING_M = 4400.0
_MOST_IN_STREETS = 16.0 / 5.0  # over the mean of a cosine's sixth power


class PopulationParams(NamedTuple):
    """All that decides the thermals at one moment, in a form that kernels take."""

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
    if streets_deg is None:
        return 0.0, 0.0
    bearing = math.radians(streets_deg)
    return math.cos(bearing) / _STREET_SPACING_M, -math.sin(bearing) / _STREET_SPACING_M


@formula
def _offset_m(trail_m: Floats, now_s: float, clock_s: float) -> tuple[float, float]:
    """How far the deck had drifted at an earlier time."""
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
    """A smooth factor of mean 1: clouds come in loose groups, with blue holes between them."""
    west, south = column // _GROUP_CELLS, row // _GROUP_CELLS
    east, north = column / _GROUP_CELLS - west, row / _GROUP_CELLS - south
    level = 0.0
    for corner in range(4):
        weight = (east if corner & 1 else 1.0 - east) * (north if corner & 2 else 1.0 - north)
        level += weight * uniform(key, ((west + (corner & 1)) << 32) + south + (corner >> 1))
    return float(1.0 + _GROUPING * clamp(3.0 * (level - 0.5), -1.0, 1.0))


@formula
def _age(
    day: PopulationParams, air_x_m: float, air_y_m: float, born_s: float, hardiness: float
) -> float:
    """In lives, or anything from `LAST_AGE` up. Cool ground ages a thermal faster."""
    age, clock_s = 0.0, born_s
    while clock_s < day.clock_s and age < LAST_AGE:
        east_m, north_m = _offset_m(day.trail_m, day.clock_s, clock_s)
        x_m, y_m = air_x_m + east_m, air_y_m + north_m
        warmth = bilinear(day.heating.warmth, x_m, y_m, day.heating.spacing_m)
        life_s = LONGEST_LIFE_S * min(hardiness * warmth, 1.0)
        age += min(_AGEING_STEP_S, day.clock_s - clock_s) / life_s
        clock_s += _AGEING_STEP_S
    return age


@formula
def _streets(day: PopulationParams, air_x_m: float, air_y_m: float) -> float:
    per_x, per_y = day.street_waves_per_m
    if per_x == 0.0 and per_y == 0.0:
        return 1.0
    return _MOST_IN_STREETS * math.cos(math.pi * (per_x * air_x_m + per_y * air_y_m)) ** 6


@formula
def _try(
    thermal: Any,
    day: PopulationParams,
    key: np.uint64,
    cell: tuple[int, int, int],
    sun: tuple[float, float],
    grouping: float,
) -> bool:
    """Fill in the thermal of a cell's try, if it has one. A cell is a column, a row and a slot."""
    column, row, slot = cell
    draw = uniform(key, 0) / (_BIRTHS_A_TRY * sun[0])
    most = day.strongest / PRESENCE_RANGE[0]
    born_s = (slot + uniform(key, 1)) * _SLOT_S
    if not 0.0 < day.clock_s - born_s < LAST_AGE * LONGEST_LIFE_S:
        return False
    air_x_m, air_y_m = (column + uniform(key, 2)) * _CELL_M, (row + uniform(key, 3)) * _CELL_M
    pattern, heating = grouping * _streets(day, air_x_m, air_y_m), day.heating
    east_m, north_m = _offset_m(day.trail_m, day.clock_s, born_s)
    x_m, y_m = air_x_m + east_m, air_y_m + north_m
    has_hills = max(abs(x_m), abs(y_m)) < heating.hills_reach_m
    births = bilinear(
        heating.births if has_hills else heating.level_births, x_m, y_m, heating.spacing_m
    )
    source = smoothstep(*_SOURCE_BIRTHS, births)
    births *= mix(pattern, 1.0, source)
    if draw >= most * births:
        return False
    east_m, north_m = _offset_m(day.trail_m, day.clock_s, born_s - _SLOPE_OVER_S)
    upwind_m = height_at(heating.heights, air_x_m + east_m, air_y_m + north_m)
    downhill_mps = (upwind_m - height_at(heating.heights, x_m, y_m)) / _SLOPE_OVER_S
    thermal.needs = draw / (births * clamp(1.0 - _LEE_PER_MPS * downhill_mps, _LEAST_IN_LEE, 1.0))
    if thermal.needs >= most:
        return False

    warmth = bilinear(heating.warmth, x_m, y_m, heating.spacing_m)
    luck = mix(_LEAST_SOURCE_LUCK * source, 1.0, uniform(key, 4))
    thermal.potential = 1.5 * luck + 2.0 * BEST_CHANCE * warmth**2
    thermal.vigour = thermal.potential * sun[1]
    if thermal.vigour < _LEAST_VIGOUR:
        return False
    thermal.age = _age(day, air_x_m, air_y_m, born_s, mix(1.0, _SOURCE_HARDINESS, source))
    thermal.x_m, thermal.y_m = air_x_m + day.trail_m[0, 0], air_y_m + day.trail_m[0, 1]
    thermal.look, thermal.size, thermal.capping = uniform(key, 5), uniform(key, 6), uniform(key, 7)
    thermal.coning, thermal.shaping = uniform(key, 8), uniform(key, 9)
    thermal.core = uniform(key, 10)
    return bool(thermal.age < LAST_AGE)


@formula
def _fill_suns(day: PopulationParams, column: int, row: int, first_slot: int, suns: Floats) -> None:
    """For each slot, the sun's part in a block's number of thermals and in their vigour."""
    sun, pole = day.to_sun, day.to_pole
    if day.is_round:
        x_m = (column + 0.5) * _SUN_CELLS * _CELL_M + day.trail_m[0, 0]
        y_m = (row + 0.5) * _SUN_CELLS * _CELL_M + day.trail_m[0, 1]
        sun, pole = local_direction(sun, x_m, y_m), local_direction(pole, x_m, y_m)
    noon_past_h, declination, latitude = solar_angles(sun, pole)
    for index in range(len(suns)):
        ago_h = (day.clock_s - (first_slot + index + 0.5) * _SLOT_S) / HOUR_S
        suns[index, 0], suns[index, 1] = sun_factors(noon_past_h - ago_h, declination, latitude)


@formula
def solar_angles(to_sun: Vector, to_pole: Vector) -> tuple[float, float, float]:
    """The hours since true noon, and the sines of the sun's declination and of the latitude."""
    (east, north, up), latitude = to_sun, clamp(to_pole[2], -1.0, 1.0)
    declination = clamp(east * to_pole[0] + north * to_pole[1] + up * to_pole[2], -1.0, 1.0)
    hour_angle = math.atan2(north * to_pole[0] - east * to_pole[1], up - latitude * declination)
    return hour_angle * 12.0 / math.pi, declination, latitude


@kernel
def thermals_in(
    day: PopulationParams, west_m: float, east_m: float, south_m: float, north_m: float
) -> NDArray[np.void]:
    """The thermals whose centres lie in a rectangle, in an order that it does not change."""
    first_slot = math.floor((day.clock_s - LAST_AGE * LONGEST_LIFE_S) / _SLOT_S)
    suns = np.empty((math.floor(day.clock_s / _SLOT_S) + 1 - first_slot, 2))
    offset_x_m, offset_y_m = day.trail_m[0]
    first_row, last_row = _cell(south_m - offset_y_m), _cell(north_m - offset_y_m)
    first_column, last_column = _cell(west_m - offset_x_m), _cell(east_m - offset_x_m)
    thermals, count = np.empty(0, THERMAL_DTYPE), 0
    groups_key, sunned = splitmix64(day.key, -1), (1 << 62, 0)
    for row in range(first_row, last_row + 1):
        scratch = count + len(suns) * (last_column - first_column + 1)
        if scratch > len(thermals):
            roomier = np.empty(2 * scratch, THERMAL_DTYPE)
            roomier[:count] = thermals[:count]
            thermals = roomier
        for column in range(first_column, last_column + 1):
            block = (column // _SUN_CELLS, row // _SUN_CELLS) if day.is_round else (0, 0)
            if block != sunned:
                sunned = block
                _fill_suns(day, block[0], block[1], first_slot, suns)
            cell_key, grouping = _cell_key(day.key, column, row), _grouping(groups_key, column, row)
            for index in range(len(suns)):
                thermal, cell = thermals[count], (column, row, first_slot + index)
                sun, key = (suns[index, 0], suns[index, 1]), splitmix64(cell_key, cell[2])
                if sun[0] > 0.0 and _try(thermal, day, key, cell, sun, grouping):
                    count += west_m <= thermal.x_m <= east_m and south_m <= thermal.y_m <= north_m
    return thermals[:count]


@formula
def _cell(at_m: float) -> int:
    return math.floor(at_m / _CELL_M)


@formula
def presence(needs: Any, strength: Any) -> Any:
    """0 to 1: how far a thermal is there at a convective strength."""
    return smoothstep(PRESENCE_RANGE[0] * needs, PRESENCE_RANGE[1] * needs + _LEAST_FADE, strength)
