"""A profile: levels of the free atmosphere, from a latitude and a season or from a sounding.

Values are linear in height between levels, and the levels reach past any height that is sampled.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from acron.core.arrays import Floats
from acron.core.conditions import Values
from acron.core.interpolation import mix
from acron.core.jit.kernels import float_record, formula
from acron.physics.air import (
    DRY_AIR_J_KG_K,
    GRAVITY_MPS2,
    LAPSE_C_PER_M,
    STANDARD_PRESSURE_HPA,
    ZERO_C_K,
    dew_point_of_vapour_c,
)
from acron.upper_air.sounding import Sounding

LEVEL = float_record(("height_m", "air_c", "dew_point_c", "log_pressure", "east_mps", "north_mps"))
"""A level. `log_pressure` is relative to the first's. The wind is a sounding's, or else 0."""
ProfileLevels = NDArray[np.void]

TROPOPAUSE = 3
"""The tropopause's index among the levels of a `climatology`."""
_FOOT_M, _HEAD_M = -10_000.0, 120_000.0
_STRATOSPHERIC_VAPOUR = 4e-6  # by volume
_TROPOSPHERIC_SPREADS_C = (4.0, 4.0, 9.0, 13.0)  # at the levels up to the tropopause
_DRY_WITHIN_M = 2000.0  # above it
_JOINS_OVER_M = 5000.0  # from a sounding's top to the climatology
_WARMEST_DAY = 200.0  # of the year, in the north
_YEAR_DAYS = 365.2422

# Heights [km] and temperatures [K] of straight lines through the AFGL atmospheres (Anderson and
# others, 1986): the sea, 3 km, the tropopause, the stratosphere, its top, and the mesosphere.
_LATITUDES_DEG = (15.0, 45.0, 60.0)
_TROPICS = (0, 3, 16.5, 23, 32, 49, 58, 70, 85), (299.5, 283, 194, 217, 237, 272, 259, 219, 170)
_SUMMERS = np.array(
    [
        _TROPICS,
        ((0, 3, 13, 18, 32, 49, 58, 70, 83), (294.5, 279.5, 215, 216, 238, 278, 263, 218, 159)),
        ((0, 3, 10, 23, 32, 48, 58, 70, 83), (287.5, 271.5, 225, 225, 239, 280, 270, 217, 156)),
    ]
)
_WINTERS = np.array(
    [
        _TROPICS,
        ((0, 3, 10, 25, 32, 49, 58, 70, 87), (273, 261.5, 219, 214, 220, 268, 255, 231, 197)),
        ((0, 3, 8.6, 25, 32, 51, 58, 70, 90), (263, 253, 217, 211, 217, 261, 254, 245, 201)),
    ]
)
_THERMOSPHERE_C_PER_M = 0.0017


def climatology(latitude_deg: float, day_of_year: Values) -> ProfileLevels:
    """Return the climatological levels on a day, or a row of them for each of many days."""
    season = np.cos(math.tau / _YEAR_DAYS * (np.asarray(day_of_year) - _WARMEST_DAY))
    summer = 0.5 + 0.5 * math.copysign(1.0, latitude_deg) * season
    shares = [np.interp(abs(latitude_deg), _LATITUDES_DEG, one) for one in np.eye(3)]
    winter_corners, summer_corners = np.tensordot(shares, [_WINTERS, _SUMMERS], (0, 1))
    corners = mix(winter_corners, summer_corners, summer[..., None, None])
    height_m, air_c = 1000.0 * corners[..., 0, :], corners[..., 1, :] - ZERO_C_K

    levels = np.zeros((*summer.shape, height_m.shape[-1] + 3), LEVEL)
    at_corners = np.delete(np.arange(levels.shape[-1]), (0, TROPOPAUSE + 1, -1))
    heights_m, airs_c = levels["height_m"], levels["air_c"]
    heights_m[..., at_corners], airs_c[..., at_corners] = height_m, air_c
    heights_m[..., 0], airs_c[..., 0] = _FOOT_M, air_c[..., 0] - LAPSE_C_PER_M * _FOOT_M
    heights_m[..., -1] = _HEAD_M
    airs_c[..., -1] = air_c[..., -1] + _THERMOSPHERE_C_PER_M * (_HEAD_M - height_m[..., -1])
    dry_share = _DRY_WITHIN_M / (heights_m[..., TROPOPAUSE + 2] - heights_m[..., TROPOPAUSE])
    for values in (heights_m, airs_c):
        below, above = values[..., TROPOPAUSE], values[..., TROPOPAUSE + 2]
        values[..., TROPOPAUSE + 1] = mix(below, above, dry_share)
    _integrate_pressure(levels)

    over_sea = np.exp(levels["log_pressure"] - levels["log_pressure"][..., 1:2])
    vapour_hpa = _STRATOSPHERIC_VAPOUR * STANDARD_PRESSURE_HPA * over_sea
    levels["dew_point_c"] = dew_point_of_vapour_c(vapour_hpa)
    moist = slice(TROPOPAUSE + 1)
    levels["dew_point_c"][..., moist] = airs_c[..., moist] - _TROPOSPHERIC_SPREADS_C
    return levels


@lru_cache(maxsize=16)
def levels_of(sounding: Sounding | None, latitude_deg: float, day_of_year: float) -> ProfileLevels:
    """Return a sounding's levels with the climatology above them, or the climatology alone."""
    usual = climatology(latitude_deg, day_of_year)
    if sounding is None:
        return usual
    own_m, joined_m = sounding.height_m, sounding.height_m[-1] + _JOINS_OVER_M
    higher_m = usual["height_m"][usual["height_m"] > own_m[-1]]
    above_m = np.union1d(higher_m, [joined_m])
    left = np.maximum((joined_m - above_m) / _JOINS_OVER_M, 0.0)

    levels = np.zeros(1 + len(own_m) + len(above_m), LEVEL)
    levels["height_m"] = np.concatenate([[_FOOT_M], own_m, above_m])
    for name in ("air_c", "dew_point_c"):
        own_c = getattr(sounding, name)
        at_top_c, *above_c = np.interp([own_m[-1], *above_m], usual["height_m"], usual[name])
        foot_c = own_c[0] + LAPSE_C_PER_M * (own_m[0] - _FOOT_M)
        levels[name] = np.concatenate([[foot_c], own_c, above_c + left * (own_c[-1] - at_top_c)])
    for name in ("east_mps", "north_mps"):
        levels[name] = np.interp(levels["height_m"], own_m, getattr(sounding, name))
    _integrate_pressure(levels)
    return levels


@formula
def log_pressure_fall(depth_m: Values, foot_c: Values, head_c: Values) -> Values:
    """Return the hydrostatic fall of log pressure in a dry layer of any constant lapse rate."""
    sum_k = foot_c + head_c + 2.0 * ZERO_C_K
    contrast = ((foot_c - head_c) / sum_k) ** 2
    series = 1.0 + contrast * (1.0 / 3.0 + contrast * (1.0 / 5.0))  # of artanh(x) / x
    return 2.0 * GRAVITY_MPS2 / DRY_AIR_J_KG_K * depth_m * series / sum_k


def _integrate_pressure(levels: ProfileLevels) -> None:
    air_c: Floats = levels["air_c"]
    falls = log_pressure_fall(np.diff(levels["height_m"]), air_c[..., :-1], air_c[..., 1:])
    levels["log_pressure"][..., 1:] = -np.cumsum(falls, axis=-1)
