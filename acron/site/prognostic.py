"""The site's prognostic variables, and their integration from tick to tick.

Rates are held from one commit (a tick or a command) to the next. Any moment in between is computed
afresh from the last commit, so the size of a step changes nothing.
"""

import numpy as np

from acron.core.arrays import Record, Records
from acron.core.interpolation import mix, smoothstep
from acron.core.jit.kernels import formula
from acron.core.units import HOUR_S
from acron.site.noise import CHANNELS
from acron.site.water import water_after
from acron.storms.surface import fallen_share, rain_darkness, shaft_over_interval, shaft_rainfall_mm

DECK_CLOSES_S = 20.0
SOIL_CAPACITY_MM = 60.0
SOIL_DRAINS_H = 72.0
_FOG_FORMS_S = 1800.0
_FOG_CLEARS_S = 3000.0  # slower: fog shades the ground that would warm it away
_BASE_LAG_S = 5400.0
_AIR_MOISTENS_S, _AIR_DRIES_S = 600.0, 3600.0

_STORES = "clock_s rain_mm soil_water_mm fogginess rain_saturation cloud_base_m"
_STORES += " displacement_east_m displacement_north_m"
_HELD_RATES = (
    "drying_mm_h evaporation_mm_h melt_mm_h snow_share evaporating_mm_h fog_goal "
    "rain_saturation_goal base_goal_m steering_east_mps steering_north_mps"
)
# Each goes from its first value to its second after `command_s`.
_RAMPS = "manual_mm_h plan_share manual_deck_cover manual_darkness"
PROGNOSTIC_DTYPE = np.dtype(
    [(name, "f8") for name in f"{_STORES} {_HELD_RATES} command_s".split()]
    + [(name, "f8", 2) for name in _RAMPS.split()]
    + [("water", "f8", 3), ("ambient_water", "f8", 3)]  # a `Water`: at the site, and outside storms
    + [("knot", "i8"), ("knots", "f8", (2, CHANNELS))]
)


@formula
def linear_ramp(ramp: Record, since_s: float, fade_s: float) -> float:
    """Return the value of a linear ramp from `ramp[0]` to `ramp[1]`. With no fade it is a step."""
    return float(ramp[1] if since_s >= fade_s else mix(ramp[0], ramp[1], since_s / fade_s))


@formula
def _ramp_integral(ramp: Record, since_s: float, fade_s: float) -> float:
    """Return the integral of `linear_ramp` since the command."""
    fading_s = min(since_s, fade_s)
    mean = 0.5 * (ramp[0] + linear_ramp(ramp, fading_s, fade_s))
    return float(mean * fading_s + ramp[1] * (since_s - fading_s))


@formula
def _ramp_mean(ramp: Record, since_s: float, elapsed_s: float, fade_s: float) -> float:
    """Return the mean of `linear_ramp` over an interval from `since_s` after the command."""
    if elapsed_s == 0.0:
        return 0.0
    if since_s >= fade_s:
        return float(ramp[1])
    until = _ramp_integral(ramp, since_s + elapsed_s, fade_s)
    return (until - _ramp_integral(ramp, since_s, fade_s)) / elapsed_s


@formula
def smooth_ramp(ramp: Record, since_s: float) -> float:
    """Return the value of a smoothstep ramp over `DECK_CLOSES_S`, for cover and darkness."""
    if since_s >= DECK_CLOSES_S:
        return float(ramp[1])
    return float(mix(ramp[0], ramp[1], smoothstep(0.0, DECK_CLOSES_S, since_s)))


@formula
def _relaxed(value: float, goal: float, elapsed_s: float, lag_s: float) -> float:
    """Relax exponentially. An interval is at most a tenth of the lag, so a short series does."""
    lags = elapsed_s * (1.0 / lag_s)
    closed = lags * (1.0 - lags * (1.0 / 2.0 - lags * (1.0 / 6.0 - lags * (1.0 / 24.0))))
    # Subnormal numbers are slow, and a decay toward 0 would otherwise end among them.
    return goal if abs(goal - value) < 1e-12 else value + (goal - value) * closed


@formula
def _fill_interval(
    diagnostics: Record, prognostic: Record, params: Record, series_mm_h: float, clock_s: float
) -> None:
    """Fill in the `INTERVAL_FIELDS`: what all the land gets from the state's time to `clock_s`."""
    diagnostics.clock_s = clock_s
    elapsed_s = diagnostics.interval_s = max(clock_s - prognostic.clock_s, 0.0)
    since_s, fade_s = prognostic.clock_s - prognostic.command_s, params.rain_fade_s
    manual_mm = _ramp_mean(prognostic.manual_mm_h, since_s, elapsed_s, fade_s) * elapsed_s / HOUR_S
    diagnostics.interval_plan_share = _ramp_mean(prognostic.plan_share, since_s, elapsed_s, fade_s)
    plan_mm = (params.steady_rain_mm_h + series_mm_h) * elapsed_s / HOUR_S
    if params.deck_total_mm > 0.0:
        progress = (clock_s - params.rain_start_s) / params.rain_window_s
        earlier = (prognostic.clock_s - params.rain_start_s) / params.rain_window_s
        plan_mm += params.deck_total_mm * fallen_share(earlier, progress)
    diagnostics.interval_deck_mm = manual_mm + plan_mm * diagnostics.interval_plan_share
    diagnostics.interval_drying_mm = prognostic.drying_mm_h * elapsed_s / HOUR_S
    diagnostics.interval_melt_mm = prognostic.melt_mm_h * elapsed_s / HOUR_S
    diagnostics.interval_snow_share = prognostic.snow_share
    diagnostics.interval_evaporating_mm_h = prognostic.evaporating_mm_h


@formula
def advance_prognostics(
    diagnostics: Record,
    prognostic: Record,
    params: Record,
    cells: Records,
    series_mm_h: float,
    clock_s: float,
) -> None:
    """Advance the prognostic state to a time up to the next tick, and diagnose that interval.

    `series_mm_h` is the mean rate of the forcing's own rain over the interval.
    """
    _fill_interval(diagnostics, prognostic, params, series_mm_h, clock_s)
    if diagnostics.interval_s > 0.0:
        apply_interval(diagnostics, prognostic, cells)


@formula
def _differ(one: Record, other: Record) -> bool:
    return bool(one[0] != other[0] or one[1] != other[1] or one[2] != other[2])


@formula
def apply_interval(diagnostics: Record, prognostic: Record, cells: Records) -> None:
    """Integrate the prognostic state over the interval that the diagnostics describe."""
    elapsed_s = diagnostics.interval_s
    cell_mm = 0.0
    for index in range(cells.size):
        scale, mean_mm_h = shaft_over_interval(cells[index], diagnostics)
        if mean_mm_h > 0.0:
            cell_mm += shaft_rainfall_mm(cells[index], diagnostics, scale, mean_mm_h, 0.0, 0.0)

    prognostic.clock_s = diagnostics.clock_s
    prognostic.rain_mm += diagnostics.interval_deck_mm + cell_mm
    water, liquid_mm = water_after(prognostic.water, diagnostics, cell_mm)
    ambient_water = water
    if cell_mm > 0.0 or _differ(prognostic.ambient_water, prognostic.water):
        ambient_water = water_after(prognostic.ambient_water, diagnostics, 0.0)[0]
    for store in range(len(water)):
        prognostic.ambient_water[store] = ambient_water[store]
        prognostic.water[store] = water[store]
    lost_per_h = prognostic.evaporation_mm_h / SOIL_CAPACITY_MM + 1.0 / SOIL_DRAINS_H
    soil_mm = prognostic.soil_water_mm * (1.0 - lost_per_h * elapsed_s / HOUR_S) + liquid_mm
    prognostic.soil_water_mm = min(soil_mm, SOIL_CAPACITY_MM)
    fog_lag_s = _FOG_FORMS_S if prognostic.fog_goal > prognostic.fogginess else _FOG_CLEARS_S
    prognostic.fogginess = _relaxed(prognostic.fogginess, prognostic.fog_goal, elapsed_s, fog_lag_s)
    saturation_lag_s = (
        _AIR_MOISTENS_S
        if prognostic.rain_saturation_goal > prognostic.rain_saturation
        else _AIR_DRIES_S
    )
    prognostic.rain_saturation = _relaxed(
        prognostic.rain_saturation, prognostic.rain_saturation_goal, elapsed_s, saturation_lag_s
    )
    prognostic.cloud_base_m = _relaxed(
        prognostic.cloud_base_m, prognostic.base_goal_m, elapsed_s, _BASE_LAG_S
    )
    prognostic.displacement_east_m += prognostic.steering_east_mps * elapsed_s
    prognostic.displacement_north_m += prognostic.steering_north_mps * elapsed_s


def command_rain(prognostic: Record, rain_mm_h: float | None, fade_s: float) -> None:
    """Start the ramps toward a manual rate, or back to the plan, from where they are now."""
    since_s = prognostic["clock_s"] - prognostic["command_s"]
    rate_mm_h = rain_mm_h or 0.0
    falling_mm_h = linear_ramp(prognostic["manual_mm_h"], since_s, fade_s)
    prognostic["manual_mm_h"] = (falling_mm_h if rain_mm_h is None else rate_mm_h, rate_mm_h)
    prognostic["plan_share"] = (
        linear_ramp(prognostic["plan_share"], since_s, fade_s),
        rain_mm_h is None,
    )
    prognostic["manual_deck_cover"] = (
        smooth_ramp(prognostic["manual_deck_cover"], since_s),
        rate_mm_h > 0.0,
    )
    darkness = smooth_ramp(prognostic["manual_darkness"], since_s)
    prognostic["manual_darkness"] = (darkness, rain_darkness(rate_mm_h))
    prognostic["command_s"] = prognostic["clock_s"]
