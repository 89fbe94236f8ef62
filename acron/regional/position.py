"""The keys that give a position, in metres from the site or in degrees."""

from typing import Self

from pydantic import Field, model_validator

from acron.core.settings import Number, Position, SettingsError, SettingsModel
from acron.site import Settings
from acron.terrain import from_lat_lon


class PositionSettings(SettingsModel):
    """The base of settings that have a position. With neither form of it, that is the site."""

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
        """Return the position east and north of the site."""
        if self.latitude_deg is None or self.longitude_deg is None:
            return self.position_m or (0.0, 0.0)
        x_m, y_m = from_lat_lon(
            self.latitude_deg, self.longitude_deg, site.latitude_deg, site.longitude_deg
        )
        return float(x_m), float(y_m)
