"""A scenario's `[terrain]` table."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BeforeValidator, Field, field_validator, model_validator

from acron.core.errors import InputError
from acron.core.files import read_limited
from acron.regional.keys import Position, split
from acron.site.section import Number, Section, SettingsError, suggestion
from acron.terrain import Chart, LandCover, Patch, Terrain, TerrainKind
from acron.terrain.land import HIGHEST_M, HIGHEST_SITE_M, LOWEST_SITE_M

MAP_KEYS = ("height_map", "cover_map")
MOST_PATCHES = 64
_MOST_MAP_BYTES = 100 * 2**20
_COVERS = [cover.name.lower() for cover in LandCover]
_Pixels = TypeVar("_Pixels")


def _cover_name(name: object) -> str:
    if str(name).lower() not in _COVERS:
        raise ValueError(f"should be a land cover; {suggestion(str(name), _COVERS)}")
    return str(name).lower()


CoverName = Annotated[str, BeforeValidator(_cover_name)]
Height = Annotated[Number, Field(ge=-12_000, le=HIGHEST_M)]
Side = Annotated[Number, Field(ge=500, le=1e6)]


class PatchSettings(Section):
    cover: CoverName = "town"
    position_m: Position = (0.0, 0.0)
    radius_m: Number = Field(default=1000.0, ge=50, le=20_000)


class TerrainSettings(Section):
    kind: TerrainKind = "farmland"  # where there is no map
    elevation_m: Number | None = Field(default=None, ge=LOWEST_SITE_M, le=HIGHEST_SITE_M)
    height_map: bytes | None = Field(default=None, repr=False)  # given as a path too
    cover_map: bytes | None = Field(default=None, repr=False)
    width_m: Side | None = None  # of the maps, from west to east
    length_m: Side | None = None  # None: as for square pixels
    centre_m: Position = (0.0, 0.0)
    height_range_m: Annotated[tuple[Height, Height], BeforeValidator(split)] | None = None
    legend: dict[str, CoverName] = Field(default={}, max_length=256)
    patches: tuple[PatchSettings, ...] = Field(default=(), max_length=MOST_PATCHES)

    def __hash__(self) -> int:
        return hash((self.kind, self.elevation_m, self.height_map, self.cover_map, self.patches))

    @cached_property
    def land(self) -> Terrain:
        patches = tuple(
            Patch(LandCover[patch.cover.upper()], *patch.position_m, patch.radius_m)
            for patch in self.patches
        )
        return Terrain(self.kind, self.elevation_m, self._chart(), patches)

    def _chart(self) -> Chart | None:
        if self.height_map is None and self.cover_map is None:
            return None
        from acron.terrain import images  # most scenarios never pay for Pillow's import

        if self.width_m is None:
            raise SettingsError(("width_m", "a map needs its width on the ground, west to east"))
        legend = {key: LandCover[name.upper()] for key, name in self.legend.items()}
        heights_m = self._read("height_map", images.read_heights, self.height_range_m)
        cover = self._read("cover_map", images.read_cover, legend)
        shapes = [picture.shape for picture in (heights_m, cover) if picture is not None]
        # Heights stand at the corners of cells, so one pixel more or less is no mismatch.
        rows, columns = shapes[0]
        if abs(shapes[-1][0] * columns / shapes[-1][1] / rows - 1.0) > 0.05:
            sizes = " and ".join(f"{width} by {height}" for height, width in shapes)
            raise SettingsError(("cover_map", f"should have the height map's shape; got {sizes}"))
        size_m = self.width_m, self.length_m or self.width_m * rows / columns
        chart = Chart.of(heights_m, cover, size_m, self.centre_m)
        if self.elevation_m is None and not LOWEST_SITE_M <= chart.height_m[0, 0] <= HIGHEST_SITE_M:
            why = (
                f"puts the site at {chart.height_m[0, 0]:.0f} m, outside {LOWEST_SITE_M:g} to "
                f"{HIGHEST_SITE_M:g} m; move it with centre_m, or set elevation_m"
            )
            raise SettingsError(("height_map", why))
        return chart

    def _read(self, key: str, read: Callable[[bytes, Any], _Pixels], how: object) -> _Pixels | None:
        content = getattr(self, key)
        try:
            return None if content is None else read(content, how)
        except InputError as error:
            raise SettingsError((key, str(error))) from None

    @field_validator(*MAP_KEYS, mode="before")
    @classmethod
    def _load(cls, picture: object) -> object:
        if not isinstance(picture, str | os.PathLike):
            return picture
        return read_limited(Path(picture), "map", _MOST_MAP_BYTES)

    @model_validator(mode="after")
    def _check_maps(self) -> Self:
        """Read them now, so that a mistake in one is a mistake in the scenario."""
        _ = self.land
        return self
