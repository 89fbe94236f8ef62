"""Completes hourly records: gaps are interpolated, and what a file lacks is guessed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron import physics
from acron.core.arrays import Floats
from acron.physics.air import STANDARD_AIR_C, dew_point_of_vapour_c, saturation_vapour_pressure_hpa
from acron.sources.hourly.clouds import HourlyClouds, hourly_clouds
from acron.sources.hourly.gaps import bridged, interpolated, otherwise
from acron.sources.hourly.records import HourlyRecords

_USUAL_SPREAD_C, _WET_SPREAD_C = 6.0, 1.0
_USUAL_PRESSURE_HPA, _HIGHEST_MEAN_HPA = 1013.25, 1050.0
_USUAL_WIND_MPS, _USUAL_WIND_FROM_DEG = 3.0, 270.0
_DRY_VISIBILITY_M, _FOG_VISIBILITY_M, _LEAST_VISIBILITY_M = 50_000.0, 500.0, 50.0
_WATER_MM_PER_SNOW_M = 100.0  # as for `site.snow_depth_cm`
_LEAST_CLEAR_WM2 = 100.0  # under a lower sun, irradiance says little about cloud
# For the notes: each quantity, and the columns that can give it.
_QUANTITIES = {
    "temperature": ("air_c",),
    "humidity": ("dew_point_c", "relative_humidity"),
    "pressure": ("station_pressure_hpa", "sea_level_pressure_hpa"),
    "wind speed": ("wind_mps",),
    "wind direction": ("wind_from_deg",),
    "gusts": ("gust_mps",),
    "cloud cover": ("total_cover", "opaque_cover", "low_cover", "middle_cover", "high_cover"),
    "ceiling": ("ceiling_m",),
    "visibility": ("visibility_m",),
    "precipitation": ("precipitation_mm",),
    "snow depth": ("snow_depth_m",),
    "irradiance": ("ghi_wm2",),
}


class FilledHours(NamedTuple):
    """A value for each row of some `HourlyRecords`. Only those that say so may be NaN."""

    air_c: Floats
    dew_point_c: Floats
    sea_level_pressure_hpa: Floats
    wind_mps: Floats
    wind_from_deg: Floats
    gust_ratio: Floats  # over the mean wind; NaN: unknown
    extinction_per_m: Floats
    has_visibility: Floats  # 1 where that extinction was seen, and so includes what falls
    precipitation_mm: Floats
    snow_share: Floats  # NaN: the wet bulb decides
    lying_snow_mm: Floats  # as water; NaN: unknown
    clouds: HourlyClouds


def filled_hours(records: HourlyRecords) -> FilledHours:
    columns, elevation_m = records.columns, records.place.elevation_m or 0.0
    precipitation_mm = otherwise(columns["precipitation_mm"], otherwise(columns["coded_mm_h"], 0.0))
    is_foggy = columns["coded_fog"] > 0.0
    air_c = _air_c(records)
    dew_point_c = _dew_point_c(records, air_c, is_foggy | (precipitation_mm > 0.0))
    wind_mps = interpolated(columns["wind_mps"], _USUAL_WIND_MPS)

    air_per_m = physics.air_extinction_per_m(elevation_m)
    growth = physics.haze_growth(physics.relative_humidity(air_c, dew_point_c))
    usual_per_m = air_per_m + (physics.KOSCHMIEDER / _DRY_VISIBILITY_M - air_per_m) * growth
    usual_per_m = np.where(is_foggy, physics.KOSCHMIEDER / _FOG_VISIBILITY_M, usual_per_m)
    visibility_m = np.maximum(bridged(columns["visibility_m"]), _LEAST_VISIBILITY_M)

    condensation_m = np.asarray(physics.condensation_level_m(air_c, dew_point_c))
    return FilledHours(
        air_c=air_c,
        dew_point_c=dew_point_c,
        sea_level_pressure_hpa=_sea_level_pressure_hpa(records),
        wind_mps=wind_mps,
        wind_from_deg=_wind_from_deg(columns["wind_from_deg"], wind_mps),
        gust_ratio=bridged(columns["gust_mps"]) / np.maximum(wind_mps, 0.1),
        extinction_per_m=otherwise(physics.KOSCHMIEDER / visibility_m, usual_per_m),
        has_visibility=np.isfinite(visibility_m).astype(float),
        precipitation_mm=precipitation_mm,
        snow_share=columns["snow_share"],
        lying_snow_mm=_WATER_MM_PER_SNOW_M * bridged(columns["snow_depth_m"], most_h=48),
        clouds=hourly_clouds(records, _clear_sky_index(records), condensation_m, precipitation_mm),
    )


def missing_hours(records: HourlyRecords) -> dict[str, int]:
    """Return how many hours lack each quantity, by its name for a user."""
    return {
        name: int(np.isnan([records.columns[key] for key in keys]).all(axis=0).sum())
        for name, keys in _QUANTITIES.items()
    }


def _air_c(records: HourlyRecords) -> Floats:
    """Return the temperature. A gap keeps the file's mean daily cycle."""
    air_c = records.columns["air_c"]
    hours, known = np.arange(air_c.size) % 24, np.isfinite(air_c)
    if not known.any():
        standard_c = physics.air_aloft_c(STANDARD_AIR_C, 0.0, records.place.elevation_m or 0.0)
        return interpolated(records.columns["dew_point_c"] + _USUAL_SPREAD_C, float(standard_c))
    counts = np.bincount(hours[known], minlength=24)
    seen = np.flatnonzero(counts)
    means_c = np.bincount(hours[known], air_c[known], 24)[seen] / counts[seen]
    cycle_c = np.interp(hours, seen, means_c, period=24)
    return otherwise(air_c, cycle_c + interpolated(air_c - cycle_c, 0.0))


def _dew_point_c(records: HourlyRecords, air_c: Floats, is_wet: NDArray[np.bool_]) -> Floats:
    vapour_hpa = records.columns["relative_humidity"] * saturation_vapour_pressure_hpa(air_c)
    dew_point_c = otherwise(records.columns["dew_point_c"], dew_point_of_vapour_c(vapour_hpa))
    usual_c = air_c - np.where(is_wet, _WET_SPREAD_C, _USUAL_SPREAD_C)
    spread_c = interpolated(air_c - dew_point_c, air_c - usual_c)
    return np.minimum(otherwise(bridged(dew_point_c), air_c - spread_c), air_c)


def _sea_level_pressure_hpa(records: HourlyRecords) -> Floats:
    """Reduce station pressure by the site model's own rule, so that it comes back unchanged."""
    station_hpa, elevation_m = records.columns["station_pressure_hpa"], records.place.elevation_m
    given_hpa = records.columns["sea_level_pressure_hpa"]
    reduced_hpa = station_hpa / physics.pressure_aloft_hpa(
        1.0, STANDARD_AIR_C, 0.0, elevation_m or 0.0
    )
    if np.count_nonzero(reduced_hpa > _HIGHEST_MEAN_HPA) > np.isfinite(reduced_hpa).sum() / 2:
        reduced_hpa = station_hpa  # some tools write sea-level pressure in its place
    if elevation_m is None and np.isfinite(given_hpa).any():
        return interpolated(given_hpa, _USUAL_PRESSURE_HPA)
    return interpolated(otherwise(bridged(reduced_hpa), given_hpa), _USUAL_PRESSURE_HPA)


def _wind_from_deg(from_deg: Floats, wind_mps: Floats) -> Floats:
    """Return the bearing. Through gaps and calms it turns by the shorter way."""
    bearings = np.radians(np.where(wind_mps > 0.0, from_deg, np.nan))
    usual = np.radians(_USUAL_WIND_FROM_DEG)
    east = interpolated(np.sin(bearings), np.sin(usual))
    north = interpolated(np.cos(bearings), np.cos(usual))
    return np.asarray(np.degrees(np.arctan2(east, north)) % 360.0)


def _clear_sky_index(records: HourlyRecords) -> Floats:
    """Return irradiance over that of a clear sky round each time stamp, or NaN in poor light."""
    elevation_deg = records.sun_elevation_deg(np.arange(len(records)) - 0.5)
    clear_wm2 = physics.clear_sky_ghi(elevation_deg)
    before = records.columns["ghi_wm2"] / np.where(clear_wm2 > _LEAST_CLEAR_WM2, clear_wm2, np.nan)
    after = np.append(before[1:], np.nan)
    return 0.5 * (otherwise(before, after) + otherwise(after, before))
