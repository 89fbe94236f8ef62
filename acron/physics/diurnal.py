"""Air temperature through the day, after Parton and Logan (1981)."""

import numpy as np

from acron.core.conditions import Values
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import formula

_PEAK_LAG_H = 1.86  # Parton and Logan's a
_NIGHT_DECAY = 2.2  # b
_LOW_BEFORE_SUNRISE_H = 0.17  # −c


@formula
def _polar_share(daylight_h: Values) -> Values:
    """Return the weight of a plain cosine, which takes over where the sun hardly rises or sets."""
    return smoothstep(7.0, 10.0, np.abs(daylight_h - 12.0))


@formula
def coldest_hour(sunrise_h: Values, sunset_h: Values) -> Values:
    """Return the local time of the day's low [h]."""
    warmest_h = 0.5 * (sunrise_h + sunset_h) + _PEAK_LAG_H - _LOW_BEFORE_SUNRISE_H
    polar = _polar_share(sunset_h - sunrise_h)
    return mix(sunrise_h - _LOW_BEFORE_SUNRISE_H, warmest_h - 12.0, polar)


@formula
def temperature_between_lows_c(
    since_low_h: Values,
    period_h: Values,
    daylight_h: Values,
    low_c: Values,
    high_c: Values,
    next_low_c: Values,
) -> Values:
    """Return the temperature between one morning's low and the next, `period_h` later."""
    sunlit_h = clamp(daylight_h, 2.0, period_h - 2.0)  # leaves the decay a night to happen in
    to_sunset_h = sunlit_h + _LOW_BEFORE_SUNRISE_H
    phase = np.pi * np.minimum(since_low_h, to_sunset_h) / (sunlit_h + 2.0 * _PEAK_LAG_H)
    by_day_c = mix(low_c, high_c, np.sin(phase))
    night = np.maximum(since_low_h - to_sunset_h, 0.0) / (period_h - to_sunset_h)
    warmth_left = np.exp(-_NIGHT_DECAY * night) - night * np.exp(-_NIGHT_DECAY)

    cycle = since_low_h / period_h
    polar_c = mix(mix(low_c, next_low_c, cycle), high_c, np.sin(np.pi * cycle) ** 2)
    return mix(mix(next_low_c, by_day_c, warmth_left), polar_c, _polar_share(daylight_h))


@formula
def diurnal_temperature(
    hour: Values,
    sunrise_h: Values,
    sunset_h: Values,
    low_c: Values,
    high_c: Values,
    next_low_c: Values,
) -> Values:
    """Return the air temperature [°C] at a local hour. Yesterday is taken to be like today."""
    since_low_h = hour - coldest_hour(sunrise_h, sunset_h)
    coming_low_c = mix(next_low_c, low_c, since_low_h < 0.0)
    return temperature_between_lows_c(
        since_low_h % 24.0, 24.0, sunset_h - sunrise_h, low_c, high_c, coming_low_c
    )
