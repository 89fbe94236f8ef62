"""The column of air over a place: a profile, fitted to the air at the ground.

The climatology is raised or lowered as a whole to suit the air mass, whose temperature is the
day's mean at the ground. So the tropopause is higher over warm air. A sounding stays as it is.
What is left between the profile and the air at the ground fades through a boundary layer: a deep
mixed layer where the ground is the warmer, and a shallow inversion where it is the colder.
"""

import math
from typing import NamedTuple

import numpy as np

from acron import physics
from acron.core.arrays import Floats
from acron.core.conditions import Values
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import formula, noalloc_kernel
from acron.physics.air import LAPSE_C_PER_M
from acron.upper_air.profile import TROPOPAUSE, ProfileLevels, log_pressure_fall

_DRY_ADIABAT_C_PER_M = 0.0098
_MIXED_DEW_LAPSE_C_PER_M = 0.0018
_SPREAD_BETWEEN_CLOUDS_C = 3.0
_SPREAD_OVER_INVERSION_C = 8.0  # cold ground has taken vapour from the air, as well as heat
_DRIES_OVER_M = 1500.0  # above the condensation level
_SHALLOWEST_M, _DEEPEST_INVERSION_M, _DEEPEST_MIXING_M = 300.0, 1500.0, 5000.0
_INVERSION_M_PER_C = 40.0
_SOUNDING_HOLDS_M = 1000.0  # above the ground
# Beyond these means at sea level, the free air follows the ground by `_FOLLOWS_ON_C` at most.
# Cold pools under an inversion, and convection caps what the whole troposphere can gain.
_COLD_C, _HOT_C, _FOLLOWS_ON_C = 0.0, 24.0, 4.0
_HIGHEST_FREEZING_M = 12_000.0  # the stratopause is above 0 °C too


class AirColumn(NamedTuple):
    """The fit of a profile to one place. Its foot is where the air at the ground is known."""

    foot_m: float
    air_c: float
    dew_point_c: float
    is_sounding: bool
    lift_m: float  # by which the profile is raised
    free_air_c: float  # the profile's, at the foot
    free_log_pressure: float  # the profile's, at the foot
    layer_m: float  # the depth of the boundary layer


class AirState(NamedTuple):
    """The air at one height."""

    air_c: float
    dew_point_c: float
    log_pressure: float  # relative to the foot's, or in a profile to its first level's


@formula
def level_below(levels: ProfileLevels, height_m: float) -> tuple[int, float]:
    """Return the last level at or below a height, and how far the height is toward the next."""
    low, high = 0, levels.size - 1
    while high - low > 1:
        middle = (low + high) // 2
        if levels[middle].height_m <= height_m:
            low = middle
        else:
            high = middle
    return low, (height_m - levels[low].height_m) / (levels[high].height_m - levels[low].height_m)


@formula
def _free_air(levels: ProfileLevels, height_m: float) -> AirState:
    at, share = level_below(levels, height_m)
    below, above = levels[at], levels[at + 1]
    air_c = mix(below.air_c, above.air_c, share)
    fall = log_pressure_fall(height_m - below.height_m, below.air_c, air_c)
    return AirState(
        air_c=air_c,
        dew_point_c=mix(below.dew_point_c, above.dew_point_c, share),
        log_pressure=below.log_pressure - fall,
    )


@formula
def _isotherm_m(levels: ProfileLevels, top: int, air_c: float) -> Values:
    """Return the greatest height, below a colder level, at which a profile has a temperature."""
    at = top - 1
    while at > 0 and levels[at].air_c < air_c:
        at -= 1
    below, above = levels[at], levels[at + 1]
    fall_c = max(below.air_c - above.air_c, 1e-9)
    return mix(below.height_m, above.height_m, (below.air_c - air_c) / fall_c)


@formula
def _lift_m(levels: ProfileLevels, foot_m: float, mean_air_c: float) -> Values:
    """Return how far the climatology must rise to have the air mass's temperature at the foot."""
    usual_sea_c = levels[1].air_c
    sea_c = mean_air_c + usual_sea_c - _free_air(levels, foot_m).air_c
    beyond_c = sea_c - clamp(sea_c, min(_COLD_C, usual_sea_c), max(_HOT_C, usual_sea_c))
    followed_c = _FOLLOWS_ON_C * beyond_c / (abs(beyond_c) + _FOLLOWS_ON_C)
    return foot_m - _isotherm_m(levels, TROPOPAUSE, mean_air_c - beyond_c + followed_c)


@formula
def column_over(
    levels: ProfileLevels,
    is_sounding: bool,
    foot_m: float,
    air_c: float,
    dew_point_c: float,
    mean_air_c: float,
) -> AirColumn:
    """Return the column that has this air, and this daily mean, at a height above the sea."""
    lift_m = 0.0 if is_sounding else _lift_m(levels, foot_m, mean_air_c)
    free = _free_air(levels, foot_m - lift_m)
    warmer_c = air_c - free.air_c
    mixing_m = min(warmer_c / (_DRY_ADIABAT_C_PER_M - LAPSE_C_PER_M), _DEEPEST_MIXING_M)
    inversion_m = min(_SHALLOWEST_M - _INVERSION_M_PER_C * warmer_c, _DEEPEST_INVERSION_M)
    layer_m = max(mixing_m, inversion_m, _SHALLOWEST_M)
    if is_sounding:
        layer_m = min(layer_m, _SOUNDING_HOLDS_M)
    return AirColumn(
        foot_m=foot_m,
        air_c=air_c,
        dew_point_c=dew_point_c,
        is_sounding=is_sounding,
        lift_m=lift_m,
        free_air_c=free.air_c,
        free_log_pressure=free.log_pressure,
        layer_m=layer_m,
    )


@formula
def _dew_point_c(column: AirColumn, above_m: float, air_c: float, free_c: float) -> Values:
    """Return the dew point: a mixed layer's up to the clouds, and the profile's above them."""
    spread_c = column.air_c - column.dew_point_c
    least_spread_c = mix(
        min(spread_c, _SPREAD_BETWEEN_CLOUDS_C),
        _SPREAD_BETWEEN_CLOUDS_C,
        smoothstep(0.0, 2000.0, above_m),
    )
    mixed_c = clamp(
        column.dew_point_c - _MIXED_DEW_LAPSE_C_PER_M * above_m,
        air_c - max(spread_c, _SPREAD_OVER_INVERSION_C),
        air_c - least_spread_c,
    )
    if column.is_sounding:
        return min(mix(mixed_c, free_c, smoothstep(0.0, 0.6 * _SOUNDING_HOLDS_M, above_m)), air_c)
    base_m = clamp(physics.condensation_level_m(column.air_c, column.dew_point_c), 600.0, 3000.0)
    return mix(mixed_c, min(mixed_c, free_c), smoothstep(0.0, _DRIES_OVER_M, above_m - base_m))


@formula
def air_at(levels: ProfileLevels, column: AirColumn, height_m: float) -> AirState:
    """Return the air outside cloud, at a height above the sea."""
    above_m, warmer_c = height_m - column.foot_m, column.air_c - column.free_air_c
    free = _free_air(levels, height_m - column.lift_m)
    within_m = min(above_m, column.layer_m)
    kept_c = warmer_c * min(1.0 - within_m / column.layer_m, 1.0)
    top_c = free.air_c
    if above_m > within_m:
        top_c = _free_air(levels, column.foot_m + within_m - column.lift_m).air_c
    log_pressure = (
        free.log_pressure
        - column.free_log_pressure
        + log_pressure_fall(within_m, column.free_air_c, top_c)
        - log_pressure_fall(within_m, column.air_c, top_c + kept_c)
    )
    air_c = free.air_c + kept_c
    return AirState(
        air_c=air_c,
        dew_point_c=_dew_point_c(column, above_m, air_c, free.dew_point_c),
        log_pressure=log_pressure,
    )


@formula
def tropopause_m(levels: ProfileLevels, column: AirColumn) -> Values:
    """Return the height of the climatology's tropopause, or infinity for a sounding."""
    return math.inf if column.is_sounding else levels[TROPOPAUSE].height_m + column.lift_m


@formula
def _free_freezing_m(levels: ProfileLevels) -> Values:
    return _isotherm_m(levels, level_below(levels, _HIGHEST_FREEZING_M)[0] + 1, 0.0)


@formula
def _freezing_m(levels: ProfileLevels, column: AirColumn, free_m: float) -> Values:
    low_m, high_m = column.foot_m, column.foot_m + column.layer_m
    if free_m + column.lift_m >= high_m:
        return free_m + column.lift_m
    if column.air_c <= 0.0:
        return physics.freezing_level_m(column.air_c, low_m)
    low_c, high_c = column.air_c, air_at(levels, column, high_m).air_c
    for _ in range(6):  # by false position: a level may lie within the boundary layer
        height_m = mix(low_m, high_m, low_c / max(low_c - high_c, 1e-12))
        air_c = air_at(levels, column, height_m).air_c
        if air_c > 0.0:
            low_m, low_c = height_m, air_c
        else:
            high_m, high_c = height_m, air_c
    return height_m


@noalloc_kernel
def _fill_freezing_levels(
    days: ProfileLevels,
    is_sounding: bool,
    foot_m: float,
    air_c: Floats,
    mean_air_c: Floats,
    out: Floats,
) -> None:
    free_m = 0.0
    for day in range(len(out)):
        levels = days[min(day, len(days) - 1)]
        if day < len(days):
            free_m = _free_freezing_m(levels)
        for at in range(out.shape[1]):
            low_c = air_c[day, at]
            column = column_over(levels, is_sounding, foot_m, low_c, low_c, mean_air_c[day, at])
            out[day, at] = _freezing_m(levels, column, free_m)


def freezing_levels_m(
    days: ProfileLevels, is_sounding: bool, foot_m: float, air_c: Floats, mean_air_c: Floats
) -> Floats:
    """Return the greatest altitude that has 0 °C. In a frost it may be below the foot.

    Each array has a row for each day, except that one row of levels may serve for all.
    """
    out = np.empty(air_c.shape)
    _fill_freezing_levels(days, is_sounding, float(foot_m), air_c, mean_air_c, out)
    return out
