"""The surface effects of storm cells: rain and hail, shade, the cold pool and the gust front.

The site model and the samples of other places share these formulas.
"""

import math
from typing import NamedTuple

import numpy as np

from acron.core.arrays import Record, Records
from acron.core.conditions import Values
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import formula
from acron.core.units import HOUR_S
from acron.physics.precipitation import rain_plan_fraction, rain_plan_intensity
from acron.physics.radiation import random_overlap
from acron.storms.cell import SHAFT_WIDTH_RADII, centre_m, scale_at, shaft_mm_h

GUST_FRONT_RADII = 1.55  # where the cold pool ends, in radii of the cell's body
_FRONT_WIDTH_RADII = 0.25
_SHADE_RADII = 1.5
_DIMMING_DEPTH = 2.0  # with the overcast's quarter, the darkest storm leaves 3% of the sunshine
_OUTFLOW_MPS = 11.0  # from the heaviest shaft
_SPREAD_CLOSED_C_PER_MM_H = 8.0  # by light rain; tuned
_MOST_CLOSED = 0.9  # of the dew-point spread
_CARRIED_DOWN = 0.4  # of the cell's own speed, by its downdraught


class CellSurfaceEffects(NamedTuple):
    """The total effect of storm cells at a place on the ground. Arrays, for many places."""

    rain_mm_h: Values
    aloft_mm_h: Values
    hail_mm_h: Values
    shade: Values
    darkness: Values
    cold_pool_share: Values  # 0..1: how far the cold pool has replaced the ambient air
    outflow_east_mps: Values
    outflow_north_mps: Values


@formula
def storm_dimming(darkness: Values) -> Values:
    """Return the share of daylight that a storm darkness leaves."""
    return np.exp(-_DIMMING_DEPTH * darkness)


@formula
def darkness_for(dimming: Values) -> Values:
    """Return the storm darkness, at most 1, that leaves this share of daylight."""
    return -np.log(np.maximum(dimming, storm_dimming(1.0))) / _DIMMING_DEPTH


@formula
def rain_darkness(rain_mm_h: Values) -> Values:
    """Return the darkness, 0..1, of a cloud that rains at this mean rate."""
    return rain_mm_h / (rain_mm_h + 6.0)


@formula
def combined_effects(one: CellSurfaceEffects, other: CellSurfaceEffects) -> CellSurfaceEffects:
    """Return the total effect of two sets of cells."""
    return CellSurfaceEffects(
        rain_mm_h=one.rain_mm_h + other.rain_mm_h,
        aloft_mm_h=one.aloft_mm_h + other.aloft_mm_h,
        hail_mm_h=one.hail_mm_h + other.hail_mm_h,
        shade=random_overlap(one.shade, other.shade),
        darkness=random_overlap(one.darkness, other.darkness),
        cold_pool_share=random_overlap(one.cold_pool_share, other.cold_pool_share),
        outflow_east_mps=one.outflow_east_mps + other.outflow_east_mps,
        outflow_north_mps=one.outflow_north_mps + other.outflow_north_mps,
    )


@formula
def rain_saturation(rain_mm_h: Values, spread_c: Values) -> Values:
    """Return how far steady rain takes air toward its wet bulb, 0..1. Light rain does little."""
    return 1.0 - np.exp(-_SPREAD_CLOSED_C_PER_MM_H * rain_mm_h / np.maximum(spread_c, 1.0))


@formula
def rain_cooled(air_c: Values, dew_point_c: Values, saturation: Values) -> tuple[Values, Values]:
    """Return the temperature and the dew point after evaporative cooling by rain.

    `saturation`, 0..1, is how far both have moved toward the wet bulb.
    """
    closed_c = _MOST_CLOSED * saturation * (air_c - dew_point_c)
    # A line through Δ / (Δ + γ) of the psychrometric equation, which keeps the wet bulb.
    cooling = clamp(0.4 + 0.0145 * mix(dew_point_c, air_c, 0.25), 0.1, 0.85)
    return air_c - cooling * closed_c, dew_point_c + (1.0 - cooling) * closed_c


@formula
def shaft_coordinates(
    cell: Record, scale: float, east_m: float, north_m: float
) -> tuple[float, float, float]:
    """Return where a place, east and north of a cell's centre, lies in the rain shaft.

    The results are the progress of its rain (0..1 inside the shaft), the length of the chord that
    passes over it [m], and its share of the centre line's rate. The shaft is an ellipse, so to the
    side of the track the rain is shorter as well as lighter.
    """
    across_m = east_m * cell.heading_north - north_m * cell.heading_east
    side = abs(across_m) / (SHAFT_WIDTH_RADII * cell.radius_m * scale)
    along_m = east_m * cell.heading_east + north_m * cell.heading_north
    if side >= 1.0:
        return 0.0, 1.0, 0.0
    chord_m = 2.0 * cell.half_length_m * scale * math.sqrt(1.0 - side * side)
    return 0.5 - along_m / chord_m, chord_m, 1.0 - smoothstep(0.25, 1.0, side)


@formula
def within_gust_front(cell: Record, state: Record, x_m: float, y_m: float) -> bool:
    """Return whether a place is inside a cell's gust front, beyond which it has no effect."""
    reach_m = GUST_FRONT_RADII * cell.radius_m * state.scale
    return bool((x_m - state.x_m) ** 2 + (y_m - state.y_m) ** 2 < reach_m**2)


@formula
def cell_surface_effects(
    cells: Records, cell_states: Records, diagnostics: Record, x_m: float, y_m: float
) -> CellSurfaceEffects:
    """Return the cells' rain, shade and cold pool at a place, at the time of `diagnostics`."""
    rain_mm_h = aloft_mm_h = hail_mm_h = shade = darkness = 0.0
    cold_pool_share = east_mps = north_mps = 0.0
    for index in range(cells.size):
        cell, state = cells[index], cell_states[index]
        if not within_gust_front(cell, state, x_m, y_m):
            continue
        east_m, north_m = x_m - state.x_m, y_m - state.y_m
        radius_m = cell.radius_m * state.scale
        radii = math.sqrt(east_m**2 + north_m**2) / radius_m

        progress, _, share = shaft_coordinates(cell, state.scale, east_m, north_m)
        if 0.0 < progress < 1.0:
            share *= rain_plan_intensity(progress) * diagnostics.plan_share
            rain_mm_h += share * state.ground_mm_h
            aloft_mm_h += share * state.aloft_mm_h
            core = state.vigour * state.anvil * (1.0 - smoothstep(0.35, 0.7, radii))
            hail_mm_h += share * state.ground_mm_h * cell.hail * core * diagnostics.hail_survival

        covered = state.strength * state.scale * (1.0 - smoothstep(0.7, _SHADE_RADII, radii))
        shade = random_overlap(shade, covered)
        # The cloud stays, paler, when manual rain stops its shaft.
        cell_darkness = rain_darkness(max(state.aloft_mm_h, 3.0)) * (
            0.5 + 0.5 * diagnostics.plan_share
        )
        darkness = random_overlap(darkness, covered * cell_darkness)

        cold_pool = 1.0 - smoothstep(GUST_FRONT_RADII - _FRONT_WIDTH_RADII, GUST_FRONT_RADII, radii)
        cold_pool *= cell.cold_pool
        # Virga cools the air, but only rain that reaches the ground saturates it.
        cooling = smoothstep(0.0, 12.0, state.aloft_mm_h) + smoothstep(0.0, 12.0, state.ground_mm_h)
        cold_pool_share = random_overlap(cold_pool_share, 0.5 * cold_pool * cooling)
        intensity = cold_pool * rain_darkness(state.aloft_mm_h)
        outward_per_s = _OUTFLOW_MPS / (radius_m * math.sqrt(radii * radii + 0.25))
        carried_mps = _CARRIED_DOWN * cell.speed_mps
        east_mps += intensity * (outward_per_s * east_m + carried_mps * cell.heading_east)
        north_mps += intensity * (outward_per_s * north_m + carried_mps * cell.heading_north)
    return CellSurfaceEffects(
        rain_mm_h=rain_mm_h,
        aloft_mm_h=aloft_mm_h,
        hail_mm_h=hail_mm_h,
        shade=shade,
        darkness=darkness,
        cold_pool_share=cold_pool_share,
        outflow_east_mps=east_mps,
        outflow_north_mps=north_mps,
    )


@formula
def shaft_over_interval(cell: Record, diagnostics: Record) -> tuple[float, float]:
    """Return a shaft's scale and mean rate at the ground [mm/h] over a step's interval."""
    middle_s = diagnostics.clock_s - 0.5 * diagnostics.interval_s
    if not cell.born_s < middle_s < cell.gone_s:
        return 1.0, 0.0
    _, ground_mm_h = shaft_mm_h(cell, middle_s, diagnostics.interval_evaporating_mm_h)
    return scale_at(cell, middle_s), ground_mm_h * diagnostics.interval_plan_share


@formula
def shaft_rainfall_mm(
    cell: Record, diagnostics: Record, scale: float, mean_mm_h: float, x_m: float, y_m: float
) -> float:
    """Return a step's rainfall at a place: the exact integral of the shaft that passed over it.

    `scale` and `mean_mm_h` are the results of `shaft_over_interval`.
    """
    centre_x_m, centre_y_m = centre_m(cell, diagnostics.clock_s)
    progress, chord_m, share = shaft_coordinates(cell, scale, x_m - centre_x_m, y_m - centre_y_m)
    moved_m = cell.speed_mps * diagnostics.interval_s
    fallen = fallen_share(progress - moved_m / chord_m, progress)
    return float(fallen * share * mean_mm_h * chord_m / (HOUR_S * cell.speed_mps))


@formula
def fallen_share(from_progress: float, to_progress: float) -> float:
    """Return the share of an event's rain that falls between two points of its progress."""
    if to_progress <= 0.0 or from_progress >= 1.0:
        return 0.0
    return float(max(rain_plan_fraction(to_progress) - rain_plan_fraction(from_progress), 0.0))
