"""The settings of storm cells: `[storm]`, `[[cells]]` and `World.spawn_storm`."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from acron.core.settings import (
    MAX_RAIN_MM_H,
    Bearing,
    Hours,
    Number,
    Position,
    SettingsError,
    SettingsModel,
    Share,
    Whole,
)
from acron.core.units import HOUR_S
from acron.storms.cell import SHAFT_RADII

MOST_CELLS = 12  # each living one holds about 20 MB of voxels
_USUAL_SPEED_MPS = 10.0
_USUAL_RADIUS_M = 5500.0
MAX_BODY_RADIUS_M = 15_000.0
_LEAST_ANVIL = 1e-4  # a smaller anvil's spheres would be too small for a `CloudVolume`

DECAYING_SHARE = 0.35  # of a spawned cell's life, as of one in `[[cells]]`


class CloudSettings(SettingsModel):
    """The keys that all storm tables share: a cell's heading, cloud, hail and lightning."""

    from_deg: Bearing = 315.0
    depth_m: Number = Field(default=10_000.0, ge=2000, le=18_000)
    anvil: Annotated[Share, AfterValidator(lambda share: share * (share >= _LEAST_ANVIL))] = 1.0
    anvil_radius_m: Number = Field(default=12_000.0, ge=1000, le=50_000)
    anvil_toward_deg: Bearing = 45.0
    shear_mps: Number = Field(default=12.0, ge=0, le=60)
    hail: Share | None = None  # None: by its depth
    flashes_per_min: Number | None = Field(default=None, ge=0, le=30)  # None: by its depth


class CellSettings(CloudSettings):
    """A `[[cells]]` table: a storm cell that a scenario lists."""

    position_m: Position = (-12_000.0, 12_000.0)  # when it is mature
    mature_h: Hours | None = Field(default=None, ge=-12, le=9000)  # None: at the start
    life_h: Number = Field(default=2.0, ge=0.25, le=12)
    speed_mps: Number = Field(default=10.0, ge=0, le=50)
    body_radius_m: Number = Field(default=4500.0, ge=2000, le=MAX_BODY_RADIUS_M)
    rain_mm_h: Number = Field(default=25.0, ge=0, le=MAX_RAIN_MM_H)  # at the cloud's base
    seed: Whole | None = Field(default=None, ge=0, lt=2**64)  # None: from the site's


class StormSettings(CloudSettings):
    """The `[storm]` table: the cell that brings a short, heavy planned rain, if there is one."""

    speed_mps: Number | None = Field(default=None, ge=0.1, le=50)  # None: as the shaft allows
    body_radius_m: Number | None = Field(
        default=None, ge=2000, le=MAX_BODY_RADIUS_M
    )  # None: to fit

    def speed_and_radius(self, window_s: float) -> tuple[float, float]:
        """Return the cell's speed and body radius.

        Those that are not given are chosen so that a shaft that takes `window_s` to pass fits under
        the body.
        """
        radius_per_mps = 0.5 * window_s / SHAFT_RADII
        fastest_mps = (self.body_radius_m or _USUAL_RADIUS_M) / radius_per_mps
        speed_mps = self.speed_mps or min(_USUAL_SPEED_MPS, fastest_mps)
        return speed_mps, self.body_radius_m or max(_USUAL_RADIUS_M, speed_mps * radius_per_mps)


class SpawnSettings(CellSettings):
    """A `[[cells]]` table whose cell is born at once, and at `position_m` when it is grown."""

    grow_s: Number = Field(default=480.0, ge=1, le=12 * HOUR_S)

    @model_validator(mode="after")
    def _check_life(self) -> Self:
        if self.mature_h is not None:
            raise SettingsError(("mature_h", "a spawned storm is born at once; give grow_s"))
        longest_s = (1.0 - DECAYING_SHARE) * self.life_h * HOUR_S
        if self.grow_s > longest_s:
            why = f"should be at most {longest_s:g} in a life of {self.life_h:g} h; raise life_h"
            raise SettingsError(("grow_s", why))
        return self
