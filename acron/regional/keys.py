"""Kinds of key that several of a scenario's tables share."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from acron.site import Settings
from acron.site.section import Number, Section, SettingsError
from acron.terrain import from_lat_lon

MAX_REACH_M = 1e7


def split(value: object) -> object:
    """Text such as `60,-140`, from a command line, as a list."""
    return value.strip().strip("[]()").split(",") if isinstance(value, str) else value


Bearing = Annotated[Number, Field(ge=-360, le=360)]
Share = Annotated[Number, Field(ge=0, le=1)]
Coordinate = Annotated[Number, Field(ge=-MAX_REACH_M, le=MAX_REACH_M)]
Position = Annotated[tuple[Coordinate, Coordinate], BeforeValidator(split)]


class Placed(Section):
    """Something at a place, given in metres from the site or in degrees. Neither is the site."""

    position_m: Position | None = None
    latitude_deg: Number | None = Field(default=None, ge=-90, le=90)
    longitude_deg: Number | None = Field(default=None, ge=-180, le=180)

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        if (self.latitude_deg is None) != (self.longitude_deg is None):
            raise SettingsError(("latitude_deg", "goes together with longitude_deg"))
        if self.position_m and self.latitude_deg is not None:
            raise SettingsError(("position_m", "give this or a latitude and longitude, not both"))
        return self

    def place_m(self, site: Settings) -> tuple[float, float]:
        """East and north of the site."""
        if self.latitude_deg is None or self.longitude_deg is None:
            return self.position_m or (0.0, 0.0)
        x_m, y_m = from_lat_lon(
            self.latitude_deg, self.longitude_deg, site.latitude_deg, site.longitude_deg
        )
        return float(x_m), float(y_m)
