"""Turns hourly values into the quarter-hourly knots that the site model joins with lines."""

from typing import NamedTuple

import numpy as np

from acron import physics
from acron.core.arrays import Floats
from acron.core.interpolation import mix, smoothstep
from acron.core.units import DAY_S, HOUR_S
from acron.physics.air import STANDARD_AIR_C
from acron.physics.radiation import cloud_transmission, random_overlap
from acron.physics.wind import as_complex, from_deg
from acron.regional.cloud_layers.settings import LOW_DECKS
from acron.sources.hourly.clouds import uncovered_share
from acron.sources.hourly.gaps import otherwise
from acron.sources.hourly.records import HourlyRecords, Integers
from acron.sources.hourly.weather_file import WeatherFile
from acron.storms.surface import rain_darkness, storm_dimming

KNOTS_AN_HOUR = 4
_MARGIN_H = (
    36  # a whole day and the reach of the fit, so that no knot depends on the span asked for
)
_SAMPLES_A_KNOT = 3
_FIT_ROUNDS = 6
_MOST_CLEAR_SKY_INDEX = 2.0  # at sunrise the clear sky is too dim to divide by
_HAZE_IN_DRY_AIR_PER_M = physics.KOSCHMIEDER / 1500.0  # at most; any more is fog
_HAZE_IN_MOIST_AIR_PER_M = physics.KOSCHMIEDER / 12_000.0
_FOG_DEPTH_M = (100.0, 400.0)


class Knots(NamedTuple):
    """The weather at each quarter hour, named as in `ForcingSeries` and `HourlyClouds`."""

    air_c: Floats
    dew_point_c: Floats
    sea_level_pressure_hpa: Floats
    wind_mps: Floats
    wind_from_deg: Floats
    gust_ratio: Floats
    rain_mm_h: Floats
    rain_deck_cover: Floats
    wet_bulb_shift_c: Floats
    least_snow_mm: Floats
    haze_per_m: Floats
    fog_per_m: Floats
    fog_depth_m: Floats
    low_cover: Floats
    base_m: Floats
    depth_m: Floats
    stratiform: Floats
    middle_cover: Floats
    high_cover: Floats
    high_opacity: Floats
    sheet_cover: Floats
    upper_cover: Floats
    irradiance_scale: Floats


def knots_from(weather: WeatherFile, first: int, count: int, site_m: float) -> Knots:
    """Return `count` knots from the `first`, where knot 0 is the file's first time stamp."""
    records, filled, clouds = weather.records, weather.filled, weather.filled.clouds
    first_hour = first // KNOTS_AN_HOUR - _MARGIN_H
    hours = first_hour + np.arange(count // KNOTS_AN_HOUR + 2 * _MARGIN_H + 2)
    rows = records.rows(hours)

    def between(column: Floats) -> Floats:
        return _subdivided(column[rows], KNOTS_AN_HOUR)

    # Outside the file nothing falls. From here on, hour i runs from stamp i to stamp i + 1.
    fallen_mm = (filled.precipitation_mm[rows] * (records.wraps | (rows == hours)))[1:]
    rain_mm_h = _rain_mm_h(fallen_mm)
    is_closed = np.append(fallen_mm, 0.0) + np.append(0.0, fallen_mm) > 0.0
    rain_deck_cover = _subdivided(is_closed.astype(float), KNOTS_AN_HOUR)

    air_c, dew_point_c = between(filled.air_c), between(filled.dew_point_c)
    pressure_hpa = between(filled.sea_level_pressure_hpa)
    humidity = physics.relative_humidity(air_c, dew_point_c)
    station_hpa = physics.pressure_aloft_hpa(pressure_hpa, STANDARD_AIR_C, 0.0, site_m)
    wet_bulb_c = physics.wet_bulb_c(air_c, humidity, station_hpa)
    shift_c = _wet_bulb_shift_c(wet_bulb_c, filled.snow_share[rows[1:]])

    snow_share = physics.snow_share(wet_bulb_c + shift_c)
    falling_per_m = physics.precipitation_extinction_per_m(rain_mm_h, snow_share)
    total_per_m = np.exp(_subdivided(np.log(filled.extinction_per_m[rows]), KNOTS_AN_HOUR))
    total_per_m -= physics.air_extinction_per_m(site_m)
    suspended_per_m = np.maximum(total_per_m - between(filled.has_visibility) * falling_per_m, 0.0)
    moist = smoothstep(0.8, 0.95, humidity)
    haze_per_m = np.minimum(
        suspended_per_m, mix(_HAZE_IN_DRY_AIR_PER_M, _HAZE_IN_MOIST_AIR_PER_M, moist)
    )

    # The trace of wind keeps a bearing through a calm.
    wind_mps = as_complex(filled.wind_mps[rows] + 1e-9, filled.wind_from_deg[rows])
    wind_mps = _subdivided(wind_mps, KNOTS_AN_HOUR)

    # Joint covers are interpolated, so that an overcast stays closed as it changes its layer.
    low, base_m = between(clouds.low_cover), between(clouds.base_m)
    lower = random_overlap(clouds.low_cover[rows], clouds.middle_cover[rows])
    high, opacity = clouds.high_cover[rows], clouds.high_opacity[rows]
    total, shading = (random_overlap(lower, cover) for cover in (high, high * np.sqrt(opacity)))
    lower, total, shading, high, opaque_high = (
        _subdivided(cover, KNOTS_AN_HOUR)
        for cover in (lower, total, shading, high, high * np.sqrt(opacity))
    )
    middle = _sheet_cover(lower, low, hidden=between(clouds.middle_cover))
    high = _sheet_cover(total, lower, hidden=high)
    opaque_high = np.minimum(_sheet_cover(shading, lower, hidden=opaque_high), high)
    sheet_cover = random_overlap(middle, opaque_high)
    transmission = _transmission(low, sheet_cover, rain_deck_cover, rain_mm_h)
    knots = Knots(
        air_c=air_c,
        dew_point_c=dew_point_c,
        sea_level_pressure_hpa=pressure_hpa,
        wind_mps=np.abs(wind_mps),
        wind_from_deg=from_deg(wind_mps),
        gust_ratio=between(filled.gust_ratio),
        rain_mm_h=rain_mm_h,
        rain_deck_cover=rain_deck_cover,
        wet_bulb_shift_c=shift_c,
        least_snow_mm=np.nan_to_num(between(filled.lying_snow_mm)),
        haze_per_m=haze_per_m,
        fog_per_m=suspended_per_m - haze_per_m,
        fog_depth_m=np.minimum(_FOG_DEPTH_M[0] + low * base_m, _FOG_DEPTH_M[1]),
        low_cover=low,
        base_m=base_m,
        depth_m=mix(between(clouds.depth_m), LOW_DECKS["nimbostratus"].depth_m, rain_deck_cover),
        stratiform=mix(between(clouds.stratiform), 1.0, rain_deck_cover),
        middle_cover=middle,
        high_cover=high,
        high_opacity=(opaque_high / np.maximum(high, 1e-6)) ** 2,
        sheet_cover=sheet_cover,
        upper_cover=random_overlap(middle, high),
        irradiance_scale=_irradiance_scale(records, hours[1:], transmission),
    )
    start = first - first_hour * KNOTS_AN_HOUR
    return Knots._make(values[start : start + count] for values in knots)


def _subdivided(values: Floats, parts: int) -> Floats:
    """Return values with evenly spaced ones on the lines between them, both ends included."""
    inner = values[:-1, None] + np.diff(values)[:, None] * (np.arange(parts) / parts)
    return np.asarray(np.append(inner, values[-1]))


def _sheet_cover(total: Floats, lower: Floats, hidden: Floats) -> Floats:
    """Return the cover over a lower one. Over a closed layer it is ready for that to open."""
    cover = uncovered_share(total, lower, hidden=np.nan)
    beside = np.fmax(np.roll(cover, 1), np.roll(cover, -1))
    return otherwise(cover, otherwise(beside, hidden))


def _rain_mm_h(fallen_mm: Floats) -> Floats:
    """Return rates at the knots whose integral over each hour is that hour's total."""
    at_stamps = np.minimum(np.append(fallen_mm, 0.0), np.append(0.0, fallen_mm))
    inner = (KNOTS_AN_HOUR * fallen_mm - 0.5 * (at_stamps[:-1] + at_stamps[1:])) / (
        KNOTS_AN_HOUR - 1
    )
    rates_mm_h = np.append(np.repeat(inner, KNOTS_AN_HOUR), 0.0)
    rates_mm_h[::KNOTS_AN_HOUR] = at_stamps
    return np.asarray(rates_mm_h)


def _wet_bulb_shift_c(wet_bulb_c: Floats, hourly_share: Floats) -> Floats:
    """Return the shift that makes what falls as frozen as each hour's share, where that is known.

    Snow turns to rain between 0 and 2 °C. The margins make it hold for 200 m of height.
    """
    share = np.append(np.repeat(hourly_share, KNOTS_AN_HOUR), np.nan)
    share = otherwise(np.roll(share, 1), share)  # a stamp belongs to the hour that it ends
    shifts_c = np.minimum(-1.5 - wet_bulb_c, 0.0), np.maximum(3.5 - wet_bulb_c, 0.0)
    mixed_c = 2.0 * (1.0 - share) - wet_bulb_c
    return otherwise(np.select([share > 0.9, share < 0.1], shifts_c, mixed_c), 0.0)


def _transmission(low: Floats, sheets: Floats, rain_deck: Floats, rain_mm_h: Floats) -> Floats:
    """Return the site model's own cloud transmission, `_SAMPLES_A_KNOT` times a knot."""
    low, sheets, rain_deck, rain_mm_h = (
        _subdivided(values, _SAMPLES_A_KNOT) for values in (low, sheets, rain_deck, rain_mm_h)
    )
    cover = random_overlap(random_overlap(low, rain_deck), sheets)
    return np.asarray(
        cloud_transmission(cover) * storm_dimming(rain_deck * rain_darkness(rain_mm_h))
    )


def _irradiance_scale(records: HourlyRecords, hours: Integers, transmission: Floats) -> Floats:
    """Return the factor at each knot that gives these hours the irradiance that the file has.

    The clear-sky index runs in straight lines between the middles of the hours, and is fitted to
    their means. What the fit misses, mostly round sunrise and sunset, is spread over the day.
    """
    rows, samples = records.rows(hours), KNOTS_AN_HOUR * _SAMPLES_A_KNOT
    sample_hours = np.append(rows[:, None] - 1.0 + np.arange(samples) / samples, rows[-1])
    clear_wm2 = physics.clear_sky_ghi(records.sun_elevation_deg(sample_hours))

    def hourly_mean(values: Floats) -> Floats:
        return np.asarray(0.5 * (values[:-1] + values[1:]).reshape(-1, samples).mean(axis=1))

    def result_wm2(scale: Floats) -> Floats:
        return hourly_mean(clear_wm2 * transmission * _subdivided(scale, _SAMPLES_A_KNOT))

    def at_knots(hourly: Floats) -> Floats:
        half = KNOTS_AN_HOUR // 2
        return np.pad(_subdivided(hourly, KNOTS_AN_HOUR), half, "edge")

    unscaled_wm2, hourly_clear_wm2 = hourly_mean(clear_wm2 * transmission), hourly_mean(clear_wm2)
    measured_wm2 = records.columns["ghi_wm2"][rows]
    goal_wm2 = otherwise(measured_wm2, unscaled_wm2)
    # A watt on both sides of each ratio makes it 1 in the dark.
    index = (goal_wm2 + hourly_mean(transmission)) / (hourly_clear_wm2 + 1.0)
    is_measured = at_knots(np.isfinite(measured_wm2).astype(float))
    for _ in range(_FIT_ROUNDS):
        index = np.minimum(index, _MOST_CLEAR_SKY_INDEX)
        scale = mix(1.0, at_knots(index) / transmission[::_SAMPLES_A_KNOT], is_measured)
        index = index * (goal_wm2 + 1.0) / (result_wm2(scale) + 1.0)

    solar_s = records.start_s + HOUR_S * (hours - 0.5 + records.place.longitude_deg / 15.0)
    days = (solar_s // DAY_S - solar_s[0] // DAY_S).astype(np.int64)
    daily = (np.bincount(days, goal_wm2) + 1e-3) / (np.bincount(days, result_wm2(scale)) + 1e-3)
    return np.asarray(scale * at_knots(np.minimum(daily, _MOST_CLEAR_SKY_INDEX)[days]))
