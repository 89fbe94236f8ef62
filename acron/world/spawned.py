"""A storm that a game raises at a place."""

from dataclasses import dataclass, replace
from typing import Self

from pydantic import Field, model_validator

from acron.core.units import HOUR_S
from acron.site import Settings
from acron.site.section import Number, SettingsError
from acron.world.easing import Clock, Count
from acron.world.scenario import CellSettings
from acron.world.storms import Storm, listed_storm

_DECAYING = 0.35  # of its life, as a listed cell's


class SpawnSettings(CellSettings):
    """A `[[cells]]` table whose cell is born at once, and at `position_m` when it is grown."""

    grow_s: Number = Field(default=480.0, ge=1, le=12 * HOUR_S)

    @model_validator(mode="after")
    def _check_life(self) -> Self:
        if self.mature_h is not None:
            raise SettingsError(("mature_h", "a spawned storm is born at once; give grow_s"))
        longest_s = (1.0 - _DECAYING) * self.life_h * HOUR_S
        if self.grow_s > longest_s:
            why = f"should be at most {longest_s:g} in a life of {self.life_h:g} h; raise life_h"
            raise SettingsError(("grow_s", why))
        return self


@dataclass(frozen=True)
class Spawned:
    settings: SpawnSettings
    number: Count  # counts all that a world has spawned, and picks its seed
    born_s: Clock

    @property
    def gone_s(self) -> float:
        return self.born_s + self.settings.life_h * HOUR_S

    def later(self, by_s: float) -> Self:
        return replace(self, born_s=self.born_s + by_s)

    def storm(self, site: Settings) -> Storm:
        storm = listed_storm(self.settings, site, -1 - self.number)  # apart from the listed ones
        grown_s = self.born_s + self.settings.grow_s
        cell = storm.cell._replace(
            placed_s=grown_s,
            born_s=self.born_s,
            grown_s=grown_s,
            fading_s=self.gone_s - _DECAYING * self.settings.life_h * HOUR_S,
            gone_s=self.gone_s,
        )
        return replace(storm, cell=cell)
