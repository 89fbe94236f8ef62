"""The wind field of a `[wind]` table: the free wind, the boundary layer and gusts."""

import math
from typing import NamedTuple

import numpy as np

from acron import physics
from acron.core.arrays import Floats
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import formula, kernel
from acron.core.random import uniform
from acron.core.units import FOOT_M, KNOT_MPS
from acron.regional.wind.settings import (
    Waypoint,
    WindSettings,
)
from acron.site import Settings

REPORTED_AT_M = 10.0
_LEVEL_DEPTH_M = 150 * FOOT_M  # of the boundary layer
_DEPTHS_M = (50 * FOOT_M, 3000 * FOOT_M)
_PLAIN_DEPTH_M, _PLAIN_LOSS = 600 * FOOT_M, 2.0 / 3.0
_NEAREST_M = 100.0
_TURN_EVENTS = 10  # in which the direction may cross its range, from one side to the other
# Height above the site [kft], gain, added speed [kt] and veer [deg] of a usual westerly flow.
_USUAL_PROFILE = np.array(
    [
        (0, 1.0, 0, 0),
        (5, 1.05, 0, 1),
        (10, 1.3, 0, 3.5),
        (18, 1.5, 5, 5.5),
        (24, 1.95, 10, 10),
        (30, 1.95, 20, 12),
        (34, 1.95, 40, 14),
        (39, 2.35, 50, 15),
        (45, 2.35, 55, 16.5),
    ]
) * (1000 * FOOT_M, 1.0, KNOT_MPS, math.pi / 180.0)


class WindTable(NamedTuple):
    """The wind profiles of a `[wind]` table, as kernels take them."""

    places_m: Floats  # [waypoint, x and y]
    profiles: Floats  # [waypoint, level, height and east and north]
    veer: float  # of the usual profile: 1 north, −1 south, and 0 where that is not used
    site_m: float
    median_m: float  # of the land; NaN for a boundary layer that takes no notice of it


class Gusts(NamedTuple):
    """The parameters of the gusts, which are seeded noise that travels with the wind."""

    key: np.uint64
    hz: float
    strength: float
    turn_rad: float
    east_s_per_m: float  # the inverse of their velocity
    north_s_per_m: float


def wind_table(
    settings: WindSettings, site: Settings, site_m: float, median_m: float, hemisphere: float
) -> WindTable:
    """Return the profiles of a `[wind]` table. Each is resampled at the heights of all."""
    from_deg = site.wind_from_deg if settings.from_deg is None else settings.from_deg
    one = Waypoint(levels=settings.levels or ((0.0, settings.speed_mps or 0.0, from_deg),))
    waypoints = settings.waypoints or (one,)
    heights_m = np.unique([level[0] for waypoint in waypoints for level in waypoint.levels])
    profiles = np.empty((len(waypoints), len(heights_m), 3))
    for profile, waypoint in zip(profiles, waypoints, strict=True):
        own_m, *wind = np.transpose(waypoint.levels)
        parts = [np.interp(heights_m, own_m, part) for part in physics.wind_vector(*wind)]
        profile[:] = np.transpose([heights_m, *parts])
    is_usual = settings.model == "aloft" and not settings.levels
    return WindTable(
        places_m=np.array([waypoint.place_m(site) for waypoint in waypoints]),
        profiles=profiles,
        veer=hemisphere * is_usual,
        site_m=site_m,
        median_m=median_m if settings.terrain else math.nan,
    )


@formula
def _clockwise(angle_rad: float) -> complex:
    """Return the factor that turns a complex wind clockwise by an angle."""
    return complex(math.cos(angle_rad), -math.sin(angle_rad))


@formula
def _between(levels: Floats, height_m: float) -> tuple[int, int, float]:
    """Return the rows below and above a height, and how far it is toward the second."""
    above = 0
    while above < len(levels) - 1 and levels[above, 0] < height_m:
        above += 1
    below = max(above - 1, 0)
    gap_m = max(levels[above, 0] - levels[below, 0], 1e-9)
    return below, above, clamp((height_m - levels[below, 0]) / gap_m, 0.0, 1.0)


@formula
def given_wind(table: WindTable, x_m: float, y_m: float, z_m: float) -> complex:
    """Return the wind of the table's levels, as east + 1j × north. Weights go as 1 / distance."""
    profiles, places_m = table.profiles, table.places_m
    below, above, share = _between(profiles[0], z_m)
    east_mps = north_mps = total = 0.0
    for index in range(len(places_m)):
        squared_m2 = (x_m - places_m[index, 0]) ** 2 + (y_m - places_m[index, 1]) ** 2
        weight = 1.0 / math.sqrt(squared_m2 + _NEAREST_M**2)
        east_mps += weight * mix(profiles[index, below, 1], profiles[index, above, 1], share)
        north_mps += weight * mix(profiles[index, below, 2], profiles[index, above, 2], share)
        total += weight
    return complex(east_mps / total, north_mps / total)


@formula
def free_wind(table: WindTable, x_m: float, y_m: float, z_m: float, added_mps: complex) -> complex:
    """Return the wind clear of the ground. `added_mps` is what the weather adds to the table's."""
    wind_mps = given_wind(table, x_m, y_m, z_m) + added_mps
    if table.veer == 0.0:
        return wind_mps
    below, above, share = _between(_USUAL_PROFILE, z_m - table.site_m - REPORTED_AT_M)
    gain = mix(_USUAL_PROFILE[below, 1], _USUAL_PROFILE[above, 1], share)
    gain += mix(_USUAL_PROFILE[below, 2], _USUAL_PROFILE[above, 2], share) / max(abs(wind_mps), 1.0)
    veer_rad = table.veer * mix(_USUAL_PROFILE[below, 3], _USUAL_PROFILE[above, 3], share)
    return complex(wind_mps * gain * _clockwise(veer_rad))


@formula
def boundary_layer(table: WindTable, ground_m: float, above_ground_m: float) -> tuple[float, float]:
    """Return the share of the free wind that blows at a height, and the boundary layer's depth.

    The layer is deep in valleys and thin on hills. At its foot, level land takes 10% of the wind
    and a gorge 70%.
    """
    depth_m, loss = _PLAIN_DEPTH_M, _PLAIN_LOSS
    if not math.isnan(table.median_m):
        sunk_m = table.median_m - ground_m
        depth_m = clamp(_LEVEL_DEPTH_M + sunk_m * (0.3 if sunk_m > 0.0 else 0.1), *_DEPTHS_M)
        loss = max(0.1 + 0.2 * math.log(depth_m / _LEVEL_DEPTH_M), 0.0)
    return 1.0 - loss * max(1.0 - above_ground_m / depth_m, 0.0), depth_m


@formula
def gust(gusts: Gusts, clock_s: float, x_m: float, y_m: float) -> tuple[float, float]:
    """Return a full gust's gain in speed, as a share of the wind, and its turn clockwise [rad]."""
    events = gusts.hz * (clock_s - gusts.east_s_per_m * x_m - gusts.north_s_per_m * y_m)
    event, turn_event = math.floor(events), math.floor(events / _TURN_EVENTS)
    share = smoothstep(0.0, 1.0, events - event)
    force = mix(uniform(gusts.key, 2 * event), uniform(gusts.key, 2 * event + 2), share)
    share = events / _TURN_EVENTS - turn_event
    turn = mix(
        uniform(gusts.key, 2 * turn_event + 1), uniform(gusts.key, 2 * turn_event + 3), share
    )
    return gusts.strength * force, gusts.turn_rad * (2.0 * turn - 1.0)


@formula
def gust_share(free_mps: float, depth_m: float, above_ground_m: float) -> float:
    """Return the share of the gusts that reaches a height.

    It is 1 up to 10 m, and 0 from a height of the boundary layer's depth for each 10 kt of wind.
    """
    top_m = depth_m * max(0.1 * free_mps / KNOT_MPS, 1.0)
    return float(clamp((top_m - above_ground_m) / (top_m - REPORTED_AT_M), 0.0, 1.0))


@formula
def wind_at(
    table: WindTable,
    gusts: Gusts,
    clock_s: float,
    point_m: tuple[float, float, float],
    ground_m: float,
    added_mps: complex,
    outflow_mps: complex,
) -> complex:
    """Return the wind at a point, with gusts and storm outflow, as east + 1j × north."""
    x_m, y_m, z_m = point_m
    above_ground_m = max(z_m - ground_m, 0.0)
    free_mps = free_wind(table, x_m, y_m, z_m, added_mps)
    speed_share, depth_m = boundary_layer(table, ground_m, above_ground_m)
    wind_mps = speed_share * free_mps + outflow_mps
    share = gust_share(math.sqrt(free_mps.real**2 + free_mps.imag**2), depth_m, above_ground_m)
    if share == 0.0 or gusts.strength == gusts.turn_rad == 0.0:
        return wind_mps
    force, turn_rad = gust(gusts, clock_s, x_m, y_m)
    return wind_mps * (1.0 + share * force) * _clockwise(share * turn_rad)


@kernel
def gusts_at_site(gusts: Gusts, clocks_s: Floats) -> Floats:
    """Return `gust` at the site for n times, as (2, n)."""
    out = np.empty((2, len(clocks_s)))
    for at in range(len(clocks_s)):
        out[0, at], out[1, at] = gust(gusts, clocks_s[at], 0.0, 0.0)
    return out
