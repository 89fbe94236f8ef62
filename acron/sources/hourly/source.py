"""The source that plays a file of hourly records."""

import datetime
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from acron import physics
from acron.atmosphere import Sheet
from acron.core.arrays import Floats
from acron.core.interpolation import mix, smoothstep
from acron.core.units import HOUR_S
from acron.physics.wind import GUST_SIGMAS
from acron.regional.cloud_layers.plan import LayerPlan
from acron.site import Settings, Surroundings
from acron.site.forcing import QUARTER_S
from acron.site.forcing_series import KNOTS_A_DAY, Days, ForcingSeries, ObservedForcing
from acron.sources.base import ObservedSource, SiteSetup, SourceContext, SourceFile
from acron.sources.hourly.clouds import uncovered_share
from acron.sources.hourly.filled_hours import missing_hours
from acron.sources.hourly.gaps import otherwise
from acron.sources.hourly.knots import KNOTS_AN_HOUR, Knots, knots_from
from acron.sources.hourly.opening import nearest_date, placed_site
from acron.sources.hourly.weather_file import WeatherFile, parse_weather_file

_HISTORY_DAYS = 3  # for soil water and puddles
_WINTER_DAYS = 180  # that count toward old snow and frost
# Above the site. They are fixed, since a sheet's pattern slides as its height changes.
_MIDDLE_SHEET_M, _HIGH_SHEET_M = 4500.0, 8000.0
_OPAQUE_CIRRUS_SCALE = 32.0  # on its optical depth
_TURBULENCE_RANGE = (0.02, 1.0)


class HourlySource(ObservedSource[WeatherFile]):
    key, title = "weather", "hourly records"
    file = SourceFile[WeatherFile](
        key="weather",
        suffix=".txt",
        content=lambda weather: weather.content,
        value=parse_weather_file,
    )

    def __init__(self, given: WeatherFile, context: SourceContext) -> None:
        super().__init__(given, context)
        # The time stamps lie on the site model's knots, so they are delayed by whole ones.
        midnight_s = context.scenario_site.midnight.timestamp() - given.records.start_s
        self._midnight_knot = round(midnight_s / QUARTER_S)
        self._clock_knot = self._midnight_knot - round(context.delay_s / QUARTER_S)
        self._day_knots = lru_cache(maxsize=2)(self._knots_of_day)

    @classmethod
    def site_setup(cls, given: WeatherFile, site: Settings) -> SiteSetup:
        records = given.records
        return SiteSetup(site=placed_site(records, site), elevation_m=records.place.elevation_m)

    @classmethod
    def nearest_date(cls, given: WeatherFile, site: Settings, date: datetime.date) -> datetime.date:
        return nearest_date(given.records, site.utc_offset_h, date)

    @classmethod
    def notes(cls, given: WeatherFile, site: Settings) -> Iterator[str]:
        records, place = given.records, given.records.place
        where = f"latitude {place.latitude_deg:g}, longitude {place.longitude_deg:g}"
        first, last = (records.time(hour, site.midnight.tzinfo) for hour in (0, len(records) - 1))
        span = f"{first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}"
        yield (
            f"{records.format_name} records of {f'{place.name}, ' if place.name else ''}{where}: "
            f"{'a year that repeats' if records.wraps else span}. Opening on {site.date}."
        )
        yield from records.notes
        missing = missing_hours(records)
        if absent := [name for name, hours in missing.items() if hours == len(records)]:
            yield f"Not in the file, and so guessed: {', '.join(absent)}."
        if gaps := [
            f"{name} {hours}" for name, hours in missing.items() if 0 < hours < len(records)
        ]:
            yield f"Hours that are missing, and so filled in: {', '.join(gaps)}."

    def series(self, days: Days) -> ForcingSeries:
        day_count = np.size(days.since_start)
        knots = self._knots(int(np.min(days.since_start)) * KNOTS_A_DAY, day_count * KNOTS_A_DAY)
        knots = Knots._make(values.reshape(day_count, KNOTS_A_DAY) for values in knots)
        return ForcingSeries(
            low_c=knots.air_c.min(axis=1, keepdims=True),
            high_c=knots.air_c.max(axis=1, keepdims=True),
            air_c=knots.air_c,
            dew_point_c=knots.dew_point_c,
            sea_level_pressure_hpa=knots.sea_level_pressure_hpa,
            cover=knots.low_cover,
            layer_cover=knots.low_cover * np.minimum(2.0 * knots.stratiform, 1.0),
            warmth=0.0,
            wind_mps=knots.wind_mps,
            wind_from_deg=knots.wind_from_deg,
            rain_mm_h=knots.rain_mm_h,
            rain_deck_cover=knots.rain_deck_cover,
            observed=ObservedForcing(
                haze_per_m=knots.haze_per_m,
                fog_per_m=knots.fog_per_m,
                fog_depth_m=knots.fog_depth_m,
                turbulence_intensity=self._turbulence_intensity(knots.gust_ratio),
                sheet_cover=knots.sheet_cover,
                upper_cover=knots.upper_cover,
                wet_bulb_shift_c=knots.wet_bulb_shift_c,
                least_snow_mm=knots.least_snow_mm,
                irradiance_scale=knots.irradiance_scale,
            ),
        )

    def with_history(self, surroundings: Surroundings) -> Surroundings:
        """Add the snow that the past winter has left, unless its depth is known, and its frost."""
        records, filled = self.given.records, self.given.filled
        last_hour = self._midnight_knot // KNOTS_AN_HOUR - 24 * _HISTORY_DAYS
        hours = last_hour + np.arange(-24 * _WINTER_DAYS, 0) + 1
        rows = records.rows(hours if records.wraps else hours[hours >= 0])
        air_c, snow_mm = filled.air_c[rows], 0.0
        if rows.size:
            shares = otherwise(filled.snow_share[rows], physics.snow_share(air_c))
            melt_mm = physics.snow_melt_mm_h(air_c, np.nan_to_num(records.columns["ghi_wm2"][rows]))
            balance_mm = np.cumsum(shares * filled.precipitation_mm[rows] - melt_mm)
            left_mm = balance_mm[-1] - min(balance_mm.min(), 0.0)
            snow_mm = float(otherwise(filled.lying_snow_mm[rows[-1]], left_mm))
        half_days_c = air_c[air_c.size % 12 :].reshape(-1, 12).mean(axis=1)
        return replace(
            surroundings,
            history_days=_HISTORY_DAYS,
            old_snow_mm=snow_mm,
            past_air_c=tuple(half_days_c.tolist()),
        )

    def layers(self, clock_s: float) -> LayerPlan:
        knot = math.floor(clock_s / QUARTER_S)
        day, at = divmod(knot, KNOTS_A_DAY)
        table = self._day_knots(day)
        now = Knots._make(mix(table[at], table[at + 1], clock_s / QUARTER_S - knot).tolist())
        plan = self.context.layers
        site_m = plan.site_elevation_m
        # The site model interpolates the sheets' joint cover, so the high one follows from that.
        high_cover = float(uncovered_share(now.upper_cover, now.middle_cover, now.high_cover))
        middle_cover = float(now.middle_cover)
        return replace(
            plan,
            base_m=site_m + float(now.base_m),
            depth_m=float(now.depth_m),
            stratiform=float(now.stratiform),
            rain_deck_cover=float(now.rain_deck_cover),
            middle=Sheet(
                cover=middle_cover,
                height_m=site_m + _MIDDLE_SHEET_M,
                genus="altocumulus",
                veil=float(smoothstep(0.7, 1.0, middle_cover)),
            ),
            high=Sheet(
                cover=high_cover,
                height_m=site_m + _HIGH_SHEET_M,
                genus="cirrus",
                veil=float(smoothstep(0.6, 1.0, high_cover)),
                optical_scale=_OPAQUE_CIRRUS_SCALE ** float(now.high_opacity),
            ),
        )

    def gusts(self) -> Floats | None:
        ratios = self.given.filled.gust_ratio
        if np.isnan(ratios).all():
            return None
        times_s = HOUR_S * np.arange(ratios.size) - QUARTER_S * self._clock_knot
        strengths = GUST_SIGMAS * self._turbulence_intensity(ratios)
        return np.vstack([times_s, strengths, np.zeros(ratios.size)])

    def _turbulence_intensity(self, gust_ratio: Floats) -> Floats:
        measured = np.clip((gust_ratio - 1.0) / GUST_SIGMAS, *_TURBULENCE_RANGE)
        return otherwise(measured, self.context.site.turbulence_intensity)

    def _knots(self, first: int, count: int) -> Knots:
        """Return some knots, numbered on the world's clock."""
        site_m = self.context.layers.site_elevation_m
        return knots_from(self.given, self._clock_knot + first, count, site_m)

    def _knots_of_day(self, day: int) -> Floats:
        """Return a row of `Knots` values for each knot of a day, both midnights included."""
        return np.column_stack(self._knots(day * KNOTS_A_DAY, KNOTS_A_DAY + 1))
