"""A scenario's `[wind]` and `[lift]` tables."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from acron.core.settings import Bearing, Number, SettingsError, SettingsModel
from acron.regional.position import PositionSettings

Speed = Annotated[Number, Field(ge=0, le=150)]
WindLevel = tuple[Annotated[Number, Field(ge=-500, le=100_000)], Speed, Bearing]


def _rising(levels: tuple[WindLevel, ...]) -> tuple[WindLevel, ...]:
    if any(lower[0] >= upper[0] for lower, upper in pairwise(levels)):
        raise ValueError("should rise; each is [height_m, speed_mps, from_deg]")
    return levels


WindLevels = Annotated[
    tuple[WindLevel, ...], Field(min_length=1, max_length=32), AfterValidator(_rising)
]


class Waypoint(PositionSettings):
    """A `[[wind.waypoints]]` table: the wind profile over a place."""

    levels: WindLevels


class WindSettings(SettingsModel):
    """The `[wind]` table. docs/local-weather.md lists its keys."""

    model: Literal["constant", "tile", "aloft", "waypoints"] | None = None  # None: by the rest
    speed_mps: Speed | None = None  # above the boundary layer; None: from the wind at 10 m
    from_deg: Bearing | None = None
    levels: WindLevels | None = None
    waypoints: tuple[Waypoint, ...] = Field(default=(), max_length=64)
    terrain: bool = True  # shapes the boundary layer
    gust_hz: Number = Field(default=0.3, gt=0, le=5)
    gust_strength: Number | None = Field(default=None, ge=0, le=3)  # None: 0, or as reported
    gust_turn_deg: Number = Field(default=0.0, ge=0, le=180)
    drift: bool = True

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        given = [key for key in ("speed_mps", "levels", "waypoints") if self._has(key)]
        if given[1:]:
            raise SettingsError((given[1], f"give this or {given[0]}, not both"))
        if self.from_deg is not None and given != ["speed_mps"]:
            raise SettingsError(("from_deg", "goes with speed_mps"))
        for key, model in (("levels", "aloft"), ("waypoints", "waypoints")):
            if self._has(key) and self.model not in (None, model):
                raise SettingsError((key, f'needs the model "{model}", not "{self.model}"'))
        if self.model == "waypoints" and not self.waypoints:
            raise SettingsError(("waypoints", "list at least one, each under [[wind.waypoints]]"))
        return self

    def _has(self, key: str) -> bool:
        return getattr(self, key) not in (None, ())

    @property
    def is_given(self) -> bool:
        """Whether the table gives the wind. Otherwise it comes from the scenario's source."""
        return any(map(self._has, ("speed_mps", "levels", "waypoints")))

    @property
    def follows_tiles(self) -> bool:
        """Whether the tiles of an airmass change the wind."""
        return self.model == "tile" or not (self.model or self.levels or self.waypoints)


class LiftSettings(SettingsModel):
    """The `[lift]` table: orographic lift on ridges, and lee waves."""

    ridge: bool = False
    wave: bool = False
    wavelength_m: Number | None = Field(default=None, ge=3000, le=20_000)  # None: by the wind
