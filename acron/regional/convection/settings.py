"""A scenario's `[convection]` table."""

from pydantic import Field

from acron.core.settings import Number, SettingsModel
from acron.site.thermal_cover import MOST_STRENGTH


class ConvectionSettings(SettingsModel):
    """The `[convection]` table: cumulus on thermals. Without it a scenario has no thermals."""

    # None: that of the tiles, or else the usual one. With tiles, a value multiplies theirs.
    strength: Number | None = Field(default=None, ge=0, le=MOST_STRENGTH)
    roughness: Number = Field(default=0.5, ge=0, le=1)  # from a calm day to a rough one
    blue_share: Number = Field(default=0.0, ge=0, le=1)  # of thermals, that have no cloud
    thermals: bool = True  # False keeps the clouds, and takes their lift away
