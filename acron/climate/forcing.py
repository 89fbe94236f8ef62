"""A climate's forcing: from its two readings a day to the weather of every quarter of an hour.

Arrays have a row for each day. A reading holds for the twelve hours round it, so a day is made of
the end of last night's, the whole of its midday's, and the start of its own midnight's.
"""

import datetime

import numpy as np

from acron import physics
from acron.climate import sky_index
from acron.climate.dat_file import MPS_PER_MPH, Climate, record_index
from acron.core.arrays import Records
from acron.core.conditions import Values
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.random import uniforms
from acron.site.forcing_series import KNOT_HOURS, KNOTS_A_DAY, Days, ForcingSeries
from acron.storms.surface import rain_saturation

_MIDDAY = KNOTS_A_DAY // 2
_FROM_READING_H = KNOT_HOURS[:_MIDDAY] - 6.0
_SHOWERS = 3  # in twelve hours
_SHOWER_H = 1.0
_DECK_COVER_NEAR_RAIN = (1.0, 0.85, 0.5, 0.15)  # one knot from it, two, ...
_WIDEST_RANGE_C = 30.0
_DRY_SEASON_DAYS = 31
_MOIST_KNOTS = 4  # for which rain keeps the air moist
_MOST_MOISTENING_C = 4.0
_THAW_SUNSHINE_WM2 = 200.0  # a mean from 06:00 to 18:00


class ClimateSeries:
    """The `SeriesSource` of a climate. The seed times the showers."""

    def __init__(self, climate: Climate, seed: int) -> None:
        self._days = climate.days
        self._draws = uniforms(seed, "climate rain", climate.days.size, 2, _SHOWERS)
        self._dew_point_depression_c = _dew_point_depression_c(climate.days)

    def __call__(self, days: Days) -> ForcingSeries:
        index = record_index(days.date[:, 0])
        records = self._days[index]
        readings_c = _readings_c(records)
        sky = clamp(_sky_indices(records), 0, sky_index.WETTEST)

        warmth = physics.diurnal_temperature(KNOT_HOURS, days.sunrise_h, days.sunset_h, 0, 1, 0)
        floor_c, range_c = _floor_and_range_c(readings_c, warmth)
        air_c = floor_c + range_c * warmth
        rain_mm_h = _rain_mm_h(sky, self._draws[index])
        rain_deck_cover = _rain_deck_cover(rain_mm_h)
        dew_point_c = floor_c - _through_day(self._dew_point_depression_c[index])
        wind_from_deg = 45.0 * (records["wind_from"] - 1.0)
        return ForcingSeries(
            low_c=air_c.min(axis=1, keepdims=True),
            high_c=air_c.max(axis=1, keepdims=True),
            air_c=air_c,
            dew_point_c=dew_point_c + _moistening_c(rain_mm_h, air_c - dew_point_c),
            sea_level_pressure_hpa=_between(1023.0 - 0.08 * _mean_of_three(sky), 0.0),
            cover=_between(sky_index.cover(sky), 3.0),
            warmth=warmth * smoothstep(0.0, 4.0, range_c),
            wind_mps=_through_day(MPS_PER_MPH * records["wind_mph"]) * _diurnal_wind_factor(),
            wind_from_deg=_through_day(wind_from_deg, period=360.0),
            rain_mm_h=rain_mm_h,
            rain_deck_cover=rain_deck_cover,
        )


def old_snow_mm(climate: Climate, date: datetime.date) -> float:
    """Return roughly the snow, as water, that the past year's records leave lying on a date."""
    records = _year_before(climate, date)
    air_c, fallen_mm = _readings_c(records), sky_index.depth_mm(_sky_indices(records))
    melt_mm = 12.0 * physics.snow_melt_mm_h(air_c, np.array([_THAW_SUNSHINE_WM2, 0.0]))
    gained_mm = np.cumsum(fallen_mm * physics.snow_share(air_c) - melt_mm)
    return float(gained_mm[-1] - min(gained_mm.min(), 0.0))


def past_air_c(climate: Climate, date: datetime.date) -> Values:
    """Return the temperature at each midday and midnight of the year up to a date, in order."""
    return _readings_c(_year_before(climate, date)).ravel()


def _year_before(climate: Climate, date: datetime.date) -> Records:
    return climate.days[record_index(np.datetime64(date) + np.arange(-365, 0))]


def _readings_c(records: Records) -> Values:
    return 0.1 * np.stack([records["midday_tenths_c"], records["midnight_tenths_c"]], axis=1)


def _sky_indices(records: Records) -> Values:
    return np.stack([records["midday_sky"], records["midnight_sky"]], axis=1).astype(np.float64)


def _mean_of_three(pairs: Values) -> Values:
    return (np.roll(pairs, 1) + pairs + np.roll(pairs, -1)) / 3.0


def _between(pairs: Values, held_h: float | None = None) -> Values:
    """Interpolate readings: by a line, or by a curve that holds each for `held_h` either side."""
    since_h = KNOT_HOURS[:_MIDDAY]
    share = since_h / 12.0 if held_h is None else smoothstep(held_h, 12.0 - held_h, since_h)
    return mix(np.roll(pairs, 1)[..., None], pairs[..., None], share).reshape(-1, KNOTS_A_DAY)


def _through_day(daily: Values, period: float | None = None) -> Values:
    """Hold each day's value from 06:00 to 18:00, and blend into the next overnight."""
    to_last, to_next = np.roll(daily, 1) - daily, np.roll(daily, -1) - daily
    if period:  # the short way round
        to_next = (to_next + period / 2) % period - period / 2
        to_last = -np.roll(to_next, 1)
    morning, evening = smoothstep(6.0, -6.0, KNOT_HOURS), smoothstep(18.0, 30.0, KNOT_HOURS)
    return daily[:, None] + to_last[:, None] * morning + to_next[:, None] * evening


def _diurnal_wind_factor() -> Values:
    """Return the factor on the record's wind, which is 1 at midday and drops at night."""
    return 1.0 - 0.3 * np.cos(np.pi * KNOT_HOURS / 24.0) ** 4


def _floor_and_range_c(readings_c: Values, warmth: Values) -> tuple[Values, Values]:
    """Return a floor and a range such that floor + range × warmth meets every reading."""
    at_readings = np.stack([warmth[:, _MIDDAY], np.roll(warmth[:, 0], -1)], axis=1)
    by_day = np.array([1.0, -1.0])
    rise_c = by_day * (readings_c - _mean_of_three(readings_c))
    rise = by_day * (at_readings - _mean_of_three(at_readings))
    # The limits hold where the clock is far from the sun's time, or a night is the warmer.
    range_c = clamp(rise_c / np.maximum(rise, 0.35), 0.0, _WIDEST_RANGE_C)
    return _between(readings_c - range_c * at_readings), _between(range_c)


def _rain_mm_h(sky: Values, draws: Values) -> Values:
    """Spread each reading's depth over showers or steady rain. Some falls at the reading."""
    wet, showery = sky > sky_index.LAST_DRY, sky_index.is_showery(sky)
    steady = wet & ~showery
    shapes = np.zeros((*sky.shape, _MIDDAY))
    shapes[showery] = _showers(draws[showery])
    shapes[steady] = _steady_rain(
        draws[steady], np.roll(steady, 1)[steady], np.roll(steady, -1)[steady]
    )
    shapes[wet] *= (sky_index.depth_mm(sky[wet]) / (12.0 * shapes[wet].mean(axis=1)))[:, None]
    return np.roll(shapes, _MIDDAY // 2).reshape(-1, KNOTS_A_DAY)


def _showers(draws: Values) -> Values:
    peaks_h = 11.0 * (draws - 0.5) * (np.arange(_SHOWERS) > 0)
    from_peak_h = np.abs(_FROM_READING_H - peaks_h[..., None])
    return np.maximum(1.0 - from_peak_h * (2.0 / _SHOWER_H), 0.0).sum(axis=1)


def _steady_rain(draws: Values, runs_from_last: Values, runs_into_next: Values) -> Values:
    """Return the shape of steady rain.

    It joins a neighbour's, or starts and ends at drawn times.
    """
    early = _FROM_READING_H < 0.0
    runs_on = np.where(early, runs_from_last[:, None], runs_into_next[:, None])
    reach_h = 3.0 + 3.0 * np.where(early, draws[:, 0:1], draws[:, 1:2])
    shape = np.where(runs_on, 1.0, 1.0 - smoothstep(0.2, 1.0, np.abs(_FROM_READING_H) / reach_h))
    swell = (0.3 + 1.5 * draws[:, 0:1]) * _FROM_READING_H + 2.0 * np.pi * draws[:, 2:3]
    return shape * (1.0 + 0.5 * draws[:, 1:2] * np.sin(swell))


def _rain_deck_cover(rain_mm_h: Values) -> Values:
    """Return the rain deck's cover: whole wherever rain falls, and gathering in the hour before."""
    rain_deck_cover = wet = (rain_mm_h > 0.0).astype(np.float64)
    for knots, share in enumerate(_DECK_COVER_NEAR_RAIN, 1):
        near = np.maximum(np.roll(wet, knots), np.roll(wet, -knots))
        rain_deck_cover = np.maximum(rain_deck_cover, share * near)
    return rain_deck_cover


def _moistening_c(rain_mm_h: Values, spread_c: Values) -> Values:
    """Return how far the last hour's rain has lifted the dew point.

    The records fix the temperature, so rain cannot saturate warm, dry air by cooling it.
    """
    lately_mm_h = sum(np.roll(rain_mm_h, knots) for knots in range(_MOIST_KNOTS)) / _MOIST_KNOTS
    return rain_saturation(lately_mm_h, spread_c) * np.minimum(0.85 * spread_c, _MOST_MOISTENING_C)


def _dew_point_depression_c(days: Records) -> Values:
    """Estimate how far the dew point lies under each day's low. The file has no humidity.

    The guess is 1 °C where a month's rain matches what warmth dries; 12 °C in a desert.
    """
    rain_mm = sky_index.depth_mm(_sky_indices(days)).sum(axis=1)
    drying_mm = np.maximum(0.016 * days["midday_tenths_c"], 0.3)
    window = np.ones(_DRY_SEASON_DAYS)
    rain_mm, drying_mm = (
        np.convolve(np.pad(daily, _DRY_SEASON_DAYS // 2, "wrap"), window, "valid")
        for daily in (rain_mm, drying_mm)
    )
    return 1.0 + 11.0 * np.exp(-4.0 * rain_mm / drying_mm)
