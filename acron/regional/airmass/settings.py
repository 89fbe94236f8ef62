"""A scenario's `[airmass]` table."""

from functools import cached_property
from typing import Literal, Self

from pydantic import Field, model_validator

from acron.core.settings import Bearing, Number, SettingsError, SettingsModel, suggestion
from acron.regional.airmass.tiles import FRONTS, KINDS, LINKED, TILE_M, Tile, bundled_tile

USUAL_SCALE_M = 200_000.0


class AirmassSettings(SettingsModel):
    """The `[airmass]` table: the tiles, and how they move. docs/local-weather.md lists its keys."""

    mode: Literal["single", "repeat", "realistic", "metar"] = "realistic"
    tile: str = "high_border"  # the kind to start in
    sky: str | None = None  # of that tile; None: by the seed
    upwind_m: Number = Field(default=0.0, ge=-2e6, le=2e6)  # from the site to that tile's centre
    speed_mps: Number | None = Field(default=None, ge=0, le=60)  # None: with the low deck
    from_deg: Bearing | None = None
    airmass_scale_m: Number = Field(default=USUAL_SCALE_M, ge=USUAL_SCALE_M, le=800_000)
    pattern_scale_m: Number = Field(default=2 * TILE_M, ge=TILE_M, le=800_000)
    warmer_c: Number = Field(default=0.0, ge=-50, le=20)
    visibility_scale: Number = Field(default=1.0, ge=0.1, le=10)
    tiles: tuple[Tile, ...] = Field(default=(), max_length=64)

    @cached_property
    def kinds(self) -> dict[str, Tile]:
        """The bundled kinds in their order, as the scenario has changed them, and then its own."""
        own = {tile.name: tile.filled for tile in self.tiles}
        return {kind: bundled_tile(kind) for kind in KINDS} | own

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        names = [tile.name for tile in self.tiles]
        if twice := [name for name in names if names.count(name) > 1]:
            raise SettingsError(("tiles", f"two are named {twice[0]}"))
        if self.tile not in self.kinds:
            raise SettingsError(("tile", f"is not a kind; {suggestion(self.tile, self.kinds)}"))
        if self.mode == "repeat" and self.tile in FRONTS:
            raise SettingsError(("tile", 'a front does not repeat; use "realistic" or "single"'))
        if self.mode == "realistic" and self.tile not in LINKED:
            why = f'no other kind leads to {self.tile}; set mode to "repeat" or "single"'
            raise SettingsError(("tile", why))
        skies = [sky.name for sky in self.kinds[self.tile].skies or ()]
        if self.sky is not None and self.sky not in skies:
            raise SettingsError(("sky", f"{self.tile} has no such; {suggestion(self.sky, skies)}"))
        return self
