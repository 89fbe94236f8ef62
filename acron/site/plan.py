"""The planned forcing: one day's weather, repeated with a drifting temperature."""

import numpy as np

from acron.core.interpolation import clamp, mix
from acron.core.random import normal, stream
from acron.core.units import HOUR_S
from acron.physics.diurnal import coldest_hour, temperature_between_lows_c
from acron.site.forcing_series import KNOT_HOURS, Days, ForcingSeries
from acron.site.settings import Settings
from acron.storms.cell import SHAFT_RADII, Cell

_DEW_UNDER_LOW_C = 0.5
_NIGHT_WIND_SHARE = 0.65
# Born, grown, fading and gone, from the moment when the planned cell crosses the site.
_PLANNED_LIFE_H = (-3.75, -2.0, 2.0, 4.25)


def planned_series(settings: Settings, cover: float, days: Days) -> ForcingSeries:
    """Return the planned forcing, without its rain, which the kernel has in closed form."""
    since_start, sunrise_h, sunset_h = days.since_start[:, 0], days.sunrise_h, days.sunset_h
    key = stream(settings.seed, "site days")
    draws = np.array([normal(key, day) if day > 0 else 0.0 for day in since_start.tolist()])
    shift_c = settings.day_to_day_sigma_c * draws
    low_c, high_c = settings.low_c + shift_c, settings.high_c + shift_c

    # Each knot belongs to the cycle that began at the last morning's low.
    coldest_h = 24.0 * since_start + coldest_hour(sunrise_h, sunset_h)[:, 0]
    clock_h = 24.0 * days.since_start + KNOT_HOURS
    day = clamp(np.searchsorted(coldest_h, clock_h, "right") - 1, 0, since_start.size - 2)
    since_h, period_h = clock_h - coldest_h[day], np.diff(coldest_h)[day]
    air_c = temperature_between_lows_c(
        since_h, period_h, (sunset_h - sunrise_h)[day, 0], low_c[day], high_c[day], low_c[day + 1]
    )
    floor_c = mix(low_c[day], low_c[day + 1], since_h / period_h)
    range_c = settings.high_c - settings.low_c

    dew_point_c = settings.dew_point_c
    if dew_point_c is None:
        dew_point_c = settings.low_c - _DEW_UNDER_LOW_C
    drift_c = mix(shift_c[:, None], np.roll(shift_c, -1)[:, None], KNOT_HOURS / 24.0)
    return ForcingSeries(
        low_c=low_c[:, None],
        high_c=high_c[:, None],
        air_c=mix(air_c, floor_c + 0.5 * range_c, 0.5 * cover * cover),  # cloud narrows the range
        dew_point_c=dew_point_c + drift_c,
        sea_level_pressure_hpa=settings.sea_level_pressure_hpa,
        cover=cover,
        warmth=clamp((air_c - floor_c) / range_c, 0.0, 1.0),
        wind_mps=settings.wind_mps,
        wind_from_deg=settings.wind_from_deg,
        night_wind_share=_NIGHT_WIND_SHARE,
    )


def planned_cell(
    settings: Settings,
    heading: tuple[float, float] = (1.0, 0.0),
    speed_mps: float = 10.0,
    radius_m: float | None = None,
    hail: float = 0.0,
) -> Cell:
    """Return the long-lived cell whose shaft brings the planned rain across the site."""
    window_h = settings.rain_end_h - settings.rain_start_h
    crossing_s = (settings.rain_start_h + 0.5 * window_h) * HOUR_S
    half_length_m = 0.5 * speed_mps * window_h * HOUR_S
    born_s, grown_s, fading_s, gone_s = (crossing_s + HOUR_S * h for h in _PLANNED_LIFE_H)
    return Cell(
        x_m=0.0,
        y_m=0.0,
        placed_s=crossing_s,
        heading_east=heading[0],
        heading_north=heading[1],
        speed_mps=speed_mps,
        born_s=born_s,
        grown_s=grown_s,
        fading_s=fading_s,
        gone_s=gone_s,
        radius_m=radius_m or half_length_m / SHAFT_RADII,
        half_length_m=half_length_m,
        rain_mm_h=settings.rain_total_mm / window_h,
        offsets_evaporation=1.0,
        hail=hail,
    )
