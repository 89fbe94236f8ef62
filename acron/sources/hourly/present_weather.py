"""What present-weather codes say of precipitation and fog."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from acron.core.arrays import Floats


class PresentWeather(NamedTuple):
    rate_mm_h: float = 0.0  # as water
    snow_share: float = math.nan  # NaN: it does not say
    is_fog: bool = False


UNKNOWN = PresentWeather(rate_mm_h=math.nan)
_FOG = PresentWeather(is_fog=True)


def _by_intensity(rates_mm_h: tuple[float, ...], snow_share: float) -> list[PresentWeather]:
    return [PresentWeather(rate_mm_h=rate, snow_share=snow_share) for rate in rates_mm_h]


# Each is light, moderate and heavy.
_DRIZZLE = _by_intensity((0.15, 0.4, 0.8), 0.0)
_RAIN = _by_intensity((0.5, 3.0, 8.0), 0.0)
_SLEET = _by_intensity((0.5, 1.5, 3.0), 0.5)
_SNOW = _by_intensity((0.3, 1.2, 3.0), 1.0)
_GRAINS = _by_intensity((0.05, 0.1, 0.2), 1.0)
_THUNDERY = _by_intensity((4.0, 10.0), math.nan)

# WMO code table 4677, from the first code of each run.
_WMO_RUNS = {
    42: [_FOG] * 8,
    50: [_DRIZZLE[at] for at in (0, 0, 1, 1, 2, 2, 0, 1, 1, 2)],
    60: [*(_RAIN[at] for at in (0, 0, 1, 1, 2, 2, 0, 1)), *_SLEET[:2]],
    70: [*(_SNOW[at] for at in (0, 0, 1, 1, 2, 2)), *[_GRAINS[0]] * 3, _SLEET[0]],
    80: [*_RAIN, *_SLEET[:2], *_SNOW[:2], *_SLEET[:2], _RAIN[0]],
    90: [_RAIN[1], *_RAIN[:2], *_SLEET[:2], *(_THUNDERY[at] for at in (0, 0, 1, 0, 1))],
}
_WMO = dict.fromkeys(range(42), PresentWeather()) | {
    code: weather for first, run in _WMO_RUNS.items() for code, weather in enumerate(run, first)
}
# For each place of an EPW's nine digits, the weather of the digits from 0 on.
_EPW_PLACES: dict[int, list[PresentWeather]] = {
    1: _RAIN * 3,
    2: [*_RAIN, *_DRIZZLE * 2],
    3: [*_SNOW * 2, *_GRAINS],
    4: [*_SNOW * 2, *_GRAINS],
    5: _SLEET,
    8: _SLEET,
}
_EPW_FOG_PLACE, _EPW_FOGS = 6, "578"  # the lighter ones are what a METAR calls mist


def of_wmo_code(code: float) -> PresentWeather:
    """Return the weather of a code from 0 to 99, as TMY3 and Open-Meteo give it."""
    return _WMO.get(int(code), UNKNOWN) if math.isfinite(code) else UNKNOWN


def of_epw_code(code: int) -> PresentWeather:
    """Return the weather of an EPW's nine digits."""
    digits = f"{code:09}"
    falling = [
        kinds[int(digits[place])]
        for place, kinds in _EPW_PLACES.items()
        if int(digits[place]) < len(kinds)
    ]
    rate_mm_h = sum(one.rate_mm_h for one in falling)
    snow_mm_h = sum(one.rate_mm_h * one.snow_share for one in falling)
    return PresentWeather(
        rate_mm_h=rate_mm_h,
        snow_share=snow_mm_h / rate_mm_h if falling else math.nan,
        is_fog=digits[_EPW_FOG_PLACE] in _EPW_FOGS,
    )


def coded_columns(weathers: Iterable[PresentWeather]) -> dict[str, Floats]:
    """Return the columns of `HourlyRecords` that come from the codes."""
    rates_mm_h, snow_shares, fogs = np.array(list(weathers), float).reshape(-1, 3).T
    return {
        "coded_mm_h": rates_mm_h,
        "snow_share": snow_shares,
        "coded_fog": np.where(np.isnan(rates_mm_h), np.nan, fogs),
    }
