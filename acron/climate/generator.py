"""Generates three years of days from twelve months: red noise, fitted to each month's figures.

The three years form a ring, as the file repeats. They are laid out as common years; a leap year
reads the same records one date earlier from 29 February on.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from acron.climate import sky_index
from acron.climate.dat_file import COMPASS, DAY, FASTEST_MPH, PATTERNS, Climate
from acron.climate.months import DAY_MIN, Month
from acron.core.arrays import Floats
from acron.core.checks import checked_count
from acron.core.errors import InputError
from acron.core.random import uniforms

DEFAULT_SEED = 42

Ints = NDArray[np.int64]

_MONTH_DAYS = np.array([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
_YEAR_DAYS = 365
_RING_DAYS = PATTERNS * _YEAR_DAYS
_RING_MONTH = np.repeat(np.arange(12 * PATTERNS), np.tile(_MONTH_DAYS, PATTERNS))
_MONTH = _RING_MONTH % 12
_LEAP_MONTH = np.where(np.arange(_RING_DAYS) % _YEAR_DAYS < 59, _MONTH, np.roll(_MONTH, 1))
_FIFTEENTHS = np.cumsum(np.tile(_MONTH_DAYS, PATTERNS)) - np.tile(_MONTH_DAYS, PATTERNS) + 14
_DAYS = np.arange(_RING_DAYS, dtype=np.float64)
_HALF_DAYS = np.arange(2 * _RING_DAYS) / 2  # midday, then midnight

_WARM_SPELL_DAYS = 4.0
_WET_SPELL_DAYS = 1.8
_WIND_SPELL_DAYS = 2.5
_INDEX_SIGMA_PER_RDEV = 0.15
_RAINLESS_INDEX = 30.0  # the usual sky of a month with no rain
_DAYS_OVER_WSPEED = 0.02


def generate(months: Sequence[Month], seed: int = DEFAULT_SEED, name: str = "climate") -> Climate:
    """Return a climate made from twelve months. The same months and seed give the same bytes."""
    if len(months) != 12:
        raise InputError(f"a climate has 12 months, not {len(months)}")
    seed = checked_count("a seed", seed, 0, 2**64 - 1)

    wetness = _red_noise(seed, "wet", _WET_SPELL_DAYS)
    # A month's rain hangs on its few wettest days. Left alone, one year would get nearly all of it.
    wetness -= 0.7 * _blend(_means(wetness, np.repeat(_RING_MONTH, 2)), _HALF_DAYS)
    sky = _sky(months, wetness)
    tenths_c = _temperature(months, _red_noise(seed, "warm", _WARM_SPELL_DAYS), sky)
    ring = np.empty(_RING_DAYS, DAY)
    ring["midday_tenths_c"], ring["midnight_tenths_c"] = tenths_c.reshape(-1, 2).T
    ring["midday_sky"], ring["midnight_sky"] = sky.reshape(-1, 2).T
    ring["wind_mph"] = _wind_speed(months, seed, wetness[::2])
    ring["wind_from"] = _wind_direction(months, seed)
    ring["light_up_min"] = np.rint(_blend([month.light_up_min for month in months], _DAYS))
    ring["light_down_min"] = np.rint(_blend([month.light_down_min for month in months], _DAYS))
    # A leap year's extra day repeats the 365th, so New Year follows as smoothly from either.
    years = ring.reshape(PATTERNS, _YEAR_DAYS)
    return Climate(
        content=np.concatenate([years, years[:, -1:]], axis=1, dtype=DAY).tobytes(), name=name
    )


def _red_noise(seed: int, salt: str, memory_days: float) -> Floats:
    """Return red noise of unit variance round the ring, for each half day."""
    radius, turn = uniforms(seed, f"climate {salt}", 2, _HALF_DAYS.size)
    white = np.sqrt(-2.0 * np.log1p(-radius)) * np.cos(2.0 * np.pi * turn)
    fading = np.exp(-_HALF_DAYS / memory_days)
    red = np.fft.irfft(np.fft.rfft(white) * np.fft.rfft(fading))
    return np.asarray((red - red.mean()) / red.std())


def _blend(monthly: Sequence[float] | Floats, days: Floats) -> Floats:
    """Interpolate linearly between values on the 15ths, of 12 months or of the ring's 36."""
    knots = np.resize(np.asarray(monthly, np.float64), _FIFTEENTHS.size)
    return np.interp(days, _FIFTEENTHS, knots, period=_RING_DAYS)


def _means(values: Floats, groups: Ints) -> Floats:
    return np.asarray(np.bincount(groups, values) / np.bincount(groups))


def _solve(rising: Callable[[Floats], Floats], goals: Floats, low: float, high: float) -> Floats:
    """Find by bisection the argument at which each element of a rising function meets its goal."""
    guess, stride = np.full(goals.size, 0.5 * (low + high)), 0.25 * (high - low)
    while stride > 0.01:
        guess += np.where(rising(guess) < goals, stride, -stride)
        stride /= 2
    return guess


def _sky(months: Sequence[Month], wetness: Floats) -> Floats:
    """Return sky indices whose rain over the three years is each month's.

    One year may be wetter.
    """
    month = np.repeat(_MONTH, 2)
    goals_mm = np.array([month.rain_tenths_mm_day / 20 for month in months])  # a half day
    sigmas = _blend([_INDEX_SIGMA_PER_RDEV * month.rain_deviation for month in months], _HALF_DAYS)
    ceiling = np.where(goals_mm > 0, sky_index.WETTEST, sky_index.LAST_DRY)[month]

    def fit(shape: Floats) -> Floats:
        def rain_mm(shifts: Floats) -> Floats:
            return _means(sky_index.depth_mm(np.rint(shape + shifts[month])), month)

        return _solve(rain_mm, goals_mm, -5000.0, 5000.0)

    # First each month's own level; then, with the levels blended, what its total still lacks.
    # A little spread, even with no RDev, lets rounding to whole indices average out.
    swings = np.maximum(sigmas, 1.0) * wetness
    levels = np.where(goals_mm > 0, fit(swings), _RAINLESS_INDEX)
    blended = _blend(levels, _HALF_DAYS) + swings
    shifts = np.where(goals_mm > 0, fit(blended), 0.0)
    return np.asarray(np.clip(np.rint(blended + shifts[month]), 0, ceiling))


def _temperature(months: Sequence[Month], warmth: Floats, sky: Floats) -> Floats:
    """Return temperatures in tenths of a degree. Each month has its mean, within its bounds."""
    means = np.array([month.mean_tenths_c for month in months], np.float64)
    deviations = np.array([month.deviation_tenths_c for month in months], np.float64)
    lowest, highest = (np.repeat(bound, 2) for bound in _bounds(means, deviations))
    cloudiness = np.minimum(sky / sky_index.LAST_DRY, 1.0)
    # Where the sun hardly rises or hardly sets, midday is little warmer than midnight.
    light = _blend([month.light_down_min - month.light_up_min for month in months], _HALF_DAYS)
    rhythm = np.clip(1.5 * np.sin(np.pi * light / DAY_MIN), 0.2, 1.0)
    by_day = rhythm * np.resize([1.0, -1.0], sky.size)
    swings = _blend(deviations, _HALF_DAYS) * (
        0.55 * np.tanh(0.7 * warmth) + 0.45 * by_day * (1.0 - 0.65 * cloudiness)
    )

    # The levels are moved, not the months' days, so that the fit leaves no step between months.
    month, goals = np.repeat(_RING_MONTH, 2), np.tile(means, PATTERNS)
    levels = goals.copy()
    for _ in range(20):
        blended = _blend(levels, _HALF_DAYS) + swings
        levels += goals - _means(np.clip(blended, lowest, highest), month)

    def shifted(shifts: Floats) -> Floats:
        return np.asarray(np.clip(np.rint(blended + shifts[month]), lowest, highest))

    # This is next to nothing, unless narrow bounds leave neighbours no room to blend.
    return shifted(_solve(lambda shifts: _means(shifted(shifts), month), goals, -4096.0, 4096.0))


def _bounds(means: Floats, deviations: Floats) -> tuple[Floats, Floats]:
    """Return each day's limits: those of its month in a leap year too, where the two overlap."""
    lows, highs = means - deviations, means + deviations
    lowest = np.maximum(lows[_MONTH], lows[_LEAP_MONTH])
    highest = np.minimum(highs[_MONTH], highs[_LEAP_MONTH])
    overlap = lowest <= highest
    return np.where(overlap, lowest, lows[_MONTH]), np.where(overlap, highest, highs[_MONTH])


def _ranks(values: Floats) -> Floats:
    """Return each day's rank, 0..1, among the days of its month in all three years."""
    ranks = np.empty(_RING_DAYS)
    for month in range(12):
        days = np.flatnonzero(np.equal(_MONTH, month))
        ranks[days[np.argsort(values[days], kind="stable")]] = np.arange(0.5, days.size) / days.size
    return ranks


def _wind_speed(months: Sequence[Month], seed: int, wetness: Floats) -> Floats:
    """Return speeds from a Rayleigh distribution. Windy days tend to be the wet ones."""
    ranks = _ranks(0.85 * _red_noise(seed, "wind", _WET_SPELL_DAYS)[::2] + 0.5 * wetness)
    high_mph = np.array([month.high_wind_mph for month in months])[_MONTH]
    shares = np.sqrt(np.log1p(-ranks) / np.log(_DAYS_OVER_WSPEED))
    return np.asarray(np.minimum(np.rint(high_mph * shares), FASTEST_MPH))


def _wind_direction(months: Sequence[Month], seed: int) -> Ints:
    """Return a wandering bearing, cut into sectors that hold each month's share of days."""
    east, north = (_red_noise(seed, salt, _WIND_SPELL_DAYS)[::2] for salt in ("east", "north"))
    ranks = _ranks(np.arctan2(east, north))
    edges = np.array([np.cumsum(_compass_shares(month)) for month in months])
    return np.asarray(1 + (ranks[:, None] > edges[_MONTH, :-1]).sum(axis=1))


def _compass_shares(month: Month) -> Floats:
    """Return eight shares that give back the four weights, if north-east counts half to each."""
    weights = np.array(month.wind_weights if any(month.wind_weights) else (1, 1, 1, 1))
    between = 0.5 * np.minimum(weights, np.roll(weights, -1))
    shares = np.empty(len(COMPASS))
    shares[::2], shares[1::2] = weights - 0.5 * (between + np.roll(between, 1)), between
    return np.asarray(shares / weights.sum())
