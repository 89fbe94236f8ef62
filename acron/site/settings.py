"""The `[site]` table: the place, the date and the planned weather."""

import calendar
import datetime
from contextlib import suppress
from enum import StrEnum
from typing import Annotated, Self

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from acron.core.errors import InputError
from acron.core.settings import MAX_RAIN_MM_H, Hours, Number, SettingsError, SettingsModel, Whole
from acron.core.units import HOUR_S

MAX_WIND_MPS = 100.0
_FIRST_YEAR, _LAST_YEAR = 1900, 2200
_CELL_LONGEST_H = 1.5
_CELL_LIGHTEST_MM_H = 4.0


class FogMode(StrEnum):
    """The way in which fog is decided."""

    AUTO = "auto"  # radiation fog forms and clears by itself
    OFF = "off"  # haze and rain still reduce visibility
    FIXED = "fixed"  # visibility is held at `fixed_visibility_m`


class CloudPreset(StrEnum):
    """A named amount of fair-weather cloud."""

    CLEAR = "clear"
    FAIR_CUMULUS = "fair_cumulus"
    PARTLY_CLOUDY = "partly_cloudy"
    OVERCAST = "overcast"

    @property
    def cover(self) -> float:
        """The share of the sky covered, before convection, storms and noise."""
        return {"clear": 0.04, "fair_cumulus": 0.25, "partly_cloudy": 0.5, "overcast": 0.93}[self]


def checked_date(date: datetime.date | str) -> datetime.date:
    """Return a date, given as one or as ISO text, if it lies within the supported years."""
    with suppress(ValueError):
        day = datetime.date.fromisoformat(
            f"{date:%Y-%m-%d}" if isinstance(date, datetime.date) else str(date)
        )
        if _FIRST_YEAR <= day.year <= _LAST_YEAR:
            return day
    raise InputError(
        f'the date should be one such as "2026-12-24", from {_FIRST_YEAR} to {_LAST_YEAR}, '
        f"not {date!r}"
    )


def _raised_to(floor: float) -> AfterValidator:
    return AfterValidator(lambda value: max(value, floor))


class Settings(SettingsModel):
    """The site's settings, listed in docs/scenarios.md. The default is a July day in Indiana."""

    year: Whole = Field(default=2026, ge=_FIRST_YEAR, le=_LAST_YEAR)
    month: Whole = Field(default=7, ge=1, le=12)
    day: Whole = Field(default=15, ge=1, le=31)
    start_hour_local: Hours = Field(default=10.0, ge=0, le=24)
    utc_offset_h: Number = Field(default=-4.0, ge=-12, le=14)
    latitude_deg: Number = Field(default=40.47, ge=-90, le=90)
    longitude_deg: Number = Field(default=-86.99, ge=-180, le=180)
    seconds_per_game_minute: Annotated[Number, Field(ge=0), _raised_to(0.001)] = 60.0

    low_c: Number = Field(default=16.0, ge=-90, le=59)
    high_c: Number = Field(default=28.0, ge=-90, le=60, validate_default=True)
    dew_point_c: Number | None = Field(default=None, ge=-100, le=40)  # None: just under the low
    day_to_day_sigma_c: Number = Field(default=1.2, ge=0, le=10)
    sea_level_pressure_hpa: Number = Field(default=1013.25, ge=850, le=1100)

    wind_mps: Number = Field(default=3.5, ge=0, le=MAX_WIND_MPS)
    wind_from_deg: Number = Field(default=225.0, ge=-360, le=360)
    turbulence_intensity: Number = Field(default=0.2, ge=0, le=1)
    roughness_m: Number = Field(default=0.03, ge=1e-5, le=2)

    clouds: CloudPreset = CloudPreset.FAIR_CUMULUS
    rain: bool = False
    # Hours after the start day's midnight: 26 is 02:00 on the next day.
    rain_start_h: Hours = Field(default=15.0, ge=-12, le=9000)
    rain_end_h: Hours = Field(default=16.0, ge=-12, le=9000)
    rain_total_mm: Number = Field(default=10.0, ge=0, le=5000)
    prior_rain_mm: Number = Field(default=0.0, ge=0, le=5000)
    prior_rain_hours: Number = Field(default=12.0, ge=0)
    snow_depth_cm: Number = Field(default=0.0, ge=0, le=2000)  # lying at the start
    manual_rain_mm_h: Number = Field(default=-1.0, le=MAX_RAIN_MM_H)  # negative: the plan

    fog: FogMode = FogMode.AUTO
    fixed_visibility_m: Annotated[Number, Field(ge=0, le=300_000), _raised_to(20.0)] = 800.0
    clear_visibility_m: Number = Field(default=50_000.0, ge=1000, le=300_000)

    seed: Whole = Field(default=42, ge=0, lt=2**64)

    @field_validator("high_c")
    @classmethod
    def _keep_above_low(cls, high_c: float, checked: ValidationInfo) -> float:
        return float(max(high_c, checked.data.get("low_c", high_c) + 1.0))

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        problems = []
        last_day = calendar.monthrange(self.year, self.month)[1]
        if self.day > last_day:
            problems.append(("day", f"{self.year}-{self.month:02} has only {last_day} days"))
        window_h = self.rain_end_h - self.rain_start_h
        if self.rain and window_h <= 0:
            why = f"should be after rain_start_h ({self.rain_start_h:g}); 26 is 02:00 next day"
            problems.append(("rain_end_h", why))
        elif self.rain and self.rain_total_mm > MAX_RAIN_MM_H * window_h:
            why = f"is over {MAX_RAIN_MM_H:g} mm/h across the rain window"
            problems.append(("rain_total_mm", why))
        if problems:
            raise SettingsError(*problems)
        return self

    @property
    def date(self) -> datetime.date:
        return datetime.date(self.year, self.month, self.day)

    @property
    def midnight(self) -> datetime.datetime:
        """The beginning of the start day, in the site's time zone."""
        zone = datetime.timezone(datetime.timedelta(hours=self.utc_offset_h))
        return datetime.datetime.combine(self.date, datetime.time(), zone)

    @property
    def rain_window_s(self) -> float:
        return (self.rain_end_h - self.rain_start_h) * HOUR_S

    @property
    def rain_is_cell(self) -> bool:
        """Whether the planned rain is short and heavy enough to be one storm cell's."""
        window_h = self.rain_end_h - self.rain_start_h
        heavy = self.rain_total_mm >= _CELL_LIGHTEST_MM_H * window_h
        return self.rain and heavy and window_h <= _CELL_LONGEST_H
