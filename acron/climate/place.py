"""Finds the place on the earth whose sun best fits a climate's light times."""

from typing import NamedTuple

import numpy as np

from acron import physics
from acron.climate.dat_file import PATTERN_DAYS, PATTERNS, Climate
from acron.climate.months import DAY_MIN

_DAYS = np.arange(1, PATTERN_DAYS, 5)


class ClimatePlace(NamedTuple):
    latitude_deg: float
    longitude_deg: float


def fit_place(climate: Climate, utc_offset_h: float) -> ClimatePlace:
    """Return the latitude whose days fit best in length, and the longitude of the same noon."""
    days = climate.days.reshape(PATTERNS, PATTERN_DAYS)[:, _DAYS - 1]
    up_min = days["light_up_min"].astype(np.float64)
    length_min = days["light_down_min"] - up_min
    length_min += DAY_MIN * (length_min < 0)  # dark falls after midnight

    latitude_deg = 0.0
    for reach_deg, step_deg in ((80.0, 10.0), (9.0, 1.0), (0.9, 0.1)):
        trials_deg = latitude_deg + np.arange(-reach_deg, reach_deg + step_deg / 2, step_deg)
        rise_h, set_h = physics.sunrise_sunset(_DAYS, 0.0, trials_deg[:, None], 0.0)
        misfit = np.square(60.0 * (set_h - rise_h) - length_min.mean(axis=0)).sum(axis=1)
        latitude_deg = float(trials_deg[misfit.argmin()])

    # A day of no light, or of no dark, tells nothing of its noon.
    timed = (length_min > 0) & (length_min < DAY_MIN - 1)
    noon_h = np.mean((up_min + length_min / 2)[timed]) / 60 if timed.any() else 12.0
    longitude_deg = (15.0 * (12.0 + utc_offset_h - noon_h) + 180.0) % 360.0 - 180.0
    return ClimatePlace(
        latitude_deg=round(latitude_deg, 1), longitude_deg=round(float(longitude_deg), 1)
    )
