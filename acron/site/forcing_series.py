"""The forcing time series that a source gives the site model, at every quarter of an hour."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from acron.core.conditions import Values
from acron.core.interpolation import smoothstep
from acron.core.jit.kernels import formula

KNOTS_A_DAY = 96
KNOT_HOURS = np.arange(KNOTS_A_DAY) * (24.0 / KNOTS_A_DAY)
MARGIN_DAYS = 3


class Days(NamedTuple):
    """A run of days at the site. Each field is a column: one row a day."""

    since_start: Values  # 0 on the start day
    date: Values  # datetime64
    sunrise_h: Values
    sunset_h: Values


class ObservedForcing(NamedTuple):
    """Measured quantities that take the place of the site model's own diagnosis."""

    haze_per_m: Values = 0.0
    fog_per_m: Values = 0.0
    fog_depth_m: Values = 0.0
    turbulence_intensity: Values = 0.0
    sheet_cover: Values = 0.0  # of the sheets together, as far as they are opaque
    upper_cover: Values = 0.0  # of the sheets together, however thin they are
    wet_bulb_shift_c: Values = 0.0  # added to the wet bulb to decide between rain and snow
    blown_snow_mm_h: Values = 0.0  # raised from the ground; the fog holds its extinction
    least_snow_mm: Values = 0.0  # that must lie, as water, for there to be snow to blow
    irradiance_scale: Values = 1.0  # measured sunshine over that which the cloud cover would leave


class ForcingSeries(NamedTuple):
    """The forcing, as values that broadcast to the shape (days, `KNOT_HOURS`).

    The kernel interpolates them linearly, so no source can make the weather jump. The first and
    last `MARGIN_DAYS` are there only as neighbours. The values of any other day must not depend on
    which days are requested.
    """

    low_c: Values  # of the whole day, as is the high
    high_c: Values
    air_c: Values
    dew_point_c: Values
    sea_level_pressure_hpa: Values
    cover: Values  # of the fair-weather deck
    warmth: Values  # 0..1: where the air is in the day's range. It drives convection.
    wind_mps: Values  # the mean at 10 m
    wind_from_deg: Values
    night_wind_share: Values = 1.0  # what is left of that wind while the sun is down
    rain_mm_h: Values = 0.0  # from a deck, the same everywhere
    rain_deck_cover: Values = 0.0  # the cover of that deck, 0..1
    layer_cover: Values | None = None  # without the cumulus; None: by the `stratiform_share`
    convection: Values = 0.0  # the strength that tiles give thermals
    mean_air_c: Values | None = None  # of the air mass; None: the `daily_mean` of the air
    steering_mps: tuple[Values, Values] | None = None  # east and north; None: the wind itself
    observed: ObservedForcing | None = None  # for `Surroundings` that are `observed`


SeriesSource: TypeAlias = Callable[[Days], ForcingSeries]


@formula
def stratiform_share(cover: Values) -> Values:
    """Return how far a fair-weather deck has spread from cumulus to a layer, 0..1."""
    return smoothstep(0.6, 0.9, cover)


def daily_mean(values: Values) -> Values:
    """Return the mean of the 24 hours up to each knot.

    Each day is summed separately, so its rounding does not depend on the days requested.
    """
    so_far = np.cumsum(values, axis=1)
    day_before = np.roll(so_far, 1, axis=0)
    return (day_before[:, -1:] - day_before + so_far) / KNOTS_A_DAY
