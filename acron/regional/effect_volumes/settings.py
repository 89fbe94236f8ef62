"""The settings of effect volumes: `[[effect_volumes]]` and `World.add_effect_volume`."""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Annotated, Literal, Self, TypeAlias

import numpy as np
from pydantic import Field, PlainSerializer, PlainValidator, ValidationInfo, model_validator

from acron.core.arrays import Floats
from acron.core.conditions import Values
from acron.core.errors import InputError
from acron.core.settings import MAX_RAIN_MM_H, Bearing, Number, SettingsError, SettingsModel
from acron.regional.position import PositionSettings

MOST_VOLUMES = 256
MOST_KNOTS = 32

Along = Literal["time", "height", "radius", "length"]
ValueFunction: TypeAlias = Callable[[Floats, Floats, Floats, float], Values]
"""A function of x and y from the volume's centre and z above the sea, each (n,), and `sim_s`."""


LIMITS = {  # the least and the most of each parameter
    "visibility_m": (1, 1e6),
    "rain_mm_h": (0, MAX_RAIN_MM_H),
    "snow_mm_h": (0, MAX_RAIN_MM_H),
    "turbulence": (0, 1),
    "lift_mps": (-100, 100),
    "light": (0, 1),
}


class Curve(SettingsModel):
    """A piecewise linear function, which is constant beyond its first and last points."""

    along: Along
    at: tuple[Number, ...] = Field(min_length=1, max_length=MOST_KNOTS)
    values: tuple[Number, ...]

    @model_validator(mode="after")
    def _check_points(self) -> Self:
        if len(self.values) != len(self.at):
            raise SettingsError(("values", "should be as many as there are in `at`"))
        if any(before >= after for before, after in pairwise(self.at)):
            raise SettingsError(("at", "should rise"))
        return self


def _checked(value: object, info: ValidationInfo) -> "float | Curve | ValueFunction | None":
    """Return a parameter as a number, a `Curve` or a function, or raise `ValueError`."""
    if value is None or callable(value):
        return value
    if isinstance(value, dict):
        value = Curve(**{str(key): item for key, item in value.items()})
    elif not isinstance(value, Curve):
        if isinstance(value, bool) or not isinstance(value, str | int | float | np.number):
            raise ValueError("should be a number, a table of along, at and values, or a function")
        value = float(str(value))  # as text, a whole number of any size has a float
    low, high = LIMITS[info.field_name or ""]
    if not all(low <= one <= high for one in getattr(value, "values", [value])):
        raise ValueError(f"should be from {low:g} to {high:g}")
    return value


def _dumped(value: object) -> object:
    return value.model_dump(mode="json") if isinstance(value, Curve) else value


Parameter: TypeAlias = Annotated[
    float | Curve | ValueFunction | None, PlainValidator(_checked), PlainSerializer(_dumped)
]


class EffectVolume(PositionSettings):
    """A shape between two heights, inside which some of the weather is set outright.

    Where several set one parameter, the smallest wins. docs/local-weather.md lists the keys.
    """

    shape: Literal["circle", "ellipse", "rectangle"] = "circle"
    radius_m: Number = Field(default=1000.0, ge=1, le=1e6)  # along the bearing
    across_m: Number | None = Field(default=None, ge=1, le=1e6)  # None: the same
    bearing_deg: Bearing = 0.0
    low_m: Number = Field(default=-500.0, ge=-500, le=100_000)  # above the sea
    high_m: Number = Field(default=10_000.0, ge=-500, le=100_000)
    drift: bool = True
    visibility_m: Parameter = None
    rain_mm_h: Parameter = None
    snow_mm_h: Parameter = None
    turbulence: Parameter = None
    lift_mps: Parameter = None
    light: Parameter = None

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.high_m <= self.low_m:
            raise SettingsError(("high_m", f"should be above low_m ({self.low_m:g})"))
        if self.shape == "circle" and self.across_m not in (None, self.radius_m):
            raise SettingsError(("across_m", 'a circle has one radius; set shape to "ellipse"'))
        return self

    @property
    def size_m3(self) -> float:
        area_m2 = (4.0 if self.shape == "rectangle" else math.pi) * self.radius_m
        return area_m2 * (self.across_m or self.radius_m) * (self.high_m - self.low_m)


def check_savable(volumes: Iterable[EffectVolume]) -> None:
    """Raise `InputError` if a volume has a Python function, which no file can hold."""
    if any(callable(value) for volume in volumes for _, value in volume):
        raise InputError("an effect volume with a Python function cannot be saved; use a Curve")
