"""A scenario's `[terrain]` table."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, field_validator, model_validator

from acron.core.arrays import Floats
from acron.core.errors import InputError
from acron.core.files import read_limited
from acron.core.settings import (
    Number,
    Position,
    SettingsError,
    SettingsModel,
    split_list,
    suggestion,
)
from acron.site import Settings
from acron.terrain import Chart, LandCover, Patch, Terrain, TerrainKind
from acron.terrain.land import HIGHEST_M, HIGHEST_SITE_M, LOWEST_SITE_M
from acron.terrain.maps.sea import flooded
from acron.terrain.noise import Grid

if TYPE_CHECKING:
    from acron.terrain.maps.georeference import Georeference

MAP_KEYS = ("height_map", "cover_map")
MOST_PATCHES = 64
_MOST_MAP_BYTES = 100 * 2**20
_SHORTEST_M, _LONGEST_M = 500, 1_000_000
_MOST_MISMATCH = 0.05  # between the two maps, as a share of their size
_COVERS = [cover.name.lower() for cover in LandCover]
_Result = TypeVar("_Result")


def _cover_name(name: object) -> str:
    if str(name).lower() not in _COVERS:
        raise ValueError(f"should be a land cover; {suggestion(str(name), _COVERS)}")
    return str(name).lower()


CoverName = Annotated[str, BeforeValidator(_cover_name)]
Elevation = Annotated[Number, Field(ge=-12_000, le=HIGHEST_M)]
Side = Annotated[Number, Field(ge=_SHORTEST_M, le=_LONGEST_M)]


class PatchSettings(SettingsModel):
    """An entry of `[[terrain.patches]]`: a disc of another land cover."""

    cover: CoverName = "town"
    position_m: Position = (0.0, 0.0)
    radius_m: Number = Field(default=1000.0, ge=50, le=20_000)


class TerrainSettings(SettingsModel):
    """The `[terrain]` table: a generated kind of land, or a user's maps."""

    kind: TerrainKind = "farmland"  # where there is no map
    elevation_m: Number | None = Field(default=None, ge=LOWEST_SITE_M, le=HIGHEST_SITE_M)
    height_map: bytes | None = Field(default=None, repr=False)  # given as a path too
    cover_map: bytes | None = Field(default=None, repr=False)
    width_m: Side | None = None  # of the maps, from west to east; None: their own
    length_m: Side | None = None  # None: in their own proportion, or as for square pixels
    centre_m: Position = (0.0, 0.0)
    height_range_m: Annotated[tuple[Elevation, Elevation], BeforeValidator(split_list)] | None = (
        None
    )
    height_encoding: Literal["metres", "feet", "terrain-rgb", "terrarium"] | None = None
    georeferenced: bool = True  # whether a map's own place and size count
    sea: bool | None = None  # None: in a map of true heights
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

    @property
    def knows_its_place(self) -> bool:
        return bool(self._georeference and self._georeference.crs)

    def placed(self, site: Settings) -> tuple[Settings, Self]:
        """Return the site located on a georeferenced map, and the map about it. Given keys stay."""
        place, terrain = self._georeference, self
        if place is None or not self.knows_its_place:
            return site, self
        sides_m = self._sides_m()
        keys: dict[str, Any] = site.model_dump(exclude_unset=True)
        if not keys.keys() >= {"latitude_deg", "longitude_deg"}:
            shares = np.clip(-np.linalg.solve(sides_m, self.centre_m), -0.5, 0.5)[None]
            lat_deg, lon_deg = np.ravel(place.lat_lon_deg(shares)).tolist()
            keys = {"latitude_deg": lat_deg, "longitude_deg": lon_deg} | keys
        elif self.width_m is None and "centre_m" not in self.model_fields_set:
            share = place.share_at(site.latitude_deg, site.longitude_deg)
            if share is not None and np.hypot(*sides_m @ share) >= 1.0:
                centre_m = tuple((-sides_m @ share).tolist())
                terrain = type(self)(**self.model_dump(exclude_unset=True), centre_m=centre_m)
        keys.setdefault("utc_offset_h", round(keys["longitude_deg"] / 15.0))
        return Settings(**keys), terrain

    def _chart(self) -> Chart | None:
        if self.height_map is None and self.cover_map is None:
            return None
        from acron.terrain.maps import images  # most scenarios never pay for Pillow's import

        if self.height_encoding and self.height_range_m:
            raise SettingsError(("height_encoding", "give this or height_range_m, not both"))
        legend = {key: LandCover[name.upper()] for key, name in self.legend.items()}
        heights_m = self._read(
            "height_map", images.read_heights, self.height_range_m, self.height_encoding
        )
        cover = self._read("cover_map", images.read_cover, legend)
        shapes = [picture.shape for picture in (heights_m, cover) if picture is not None]
        # Heights stand at the corners of cells, so one pixel more or less is no mismatch.
        rows, columns = shapes[0]
        if abs(shapes[-1][0] * columns / shapes[-1][1] / rows - 1.0) > _MOST_MISMATCH:
            sizes = " and ".join(f"{width} by {height}" for height, width in shapes)
            raise SettingsError(("cover_map", f"should have the height map's shape; got {sizes}"))
        sides_m = self._sides_m(rows / columns)
        size_m = np.hypot(*sides_m)
        sea = None if heights_m is None else self._sea(heights_m)
        chart = Chart.of(heights_m, cover, tuple(size_m), self.centre_m, sides_m / size_m, sea)
        if self.elevation_m is None and not LOWEST_SITE_M <= chart.height_m[0, 0] <= HIGHEST_SITE_M:
            why = (
                f"puts the site at {chart.height_m[0, 0]:.0f} m, outside {LOWEST_SITE_M:g} to "
                f"{HIGHEST_SITE_M:g} m; move it with centre_m, or set elevation_m"
            )
            raise SettingsError(("height_map", why))
        return chart

    def _sea(self, heights_m: Grid) -> NDArray[np.bool_] | None:
        has_true_heights = self.height_range_m is None and self.elevation_m is None
        if not (has_true_heights if self.sea is None else self.sea):
            return None
        # Surveys such as SRTM give the sea as 0 m. In other maps, that may be a plain.
        return flooded(heights_m <= 0.0 if self.knows_its_place or self.sea else heights_m < 0.0)

    @cached_property
    def _georeference(self) -> "Georeference | None":
        """The georeference of the height map, or else of the cover map."""
        if not self.georeferenced or (self.height_map is None and self.cover_map is None):
            return None
        from acron.terrain.maps.images import read_georeference

        heights, cover = (self._read(key, read_georeference) for key in MAP_KEYS)
        apart_m = heights.apart_m(cover) if heights and cover else 0.0
        if heights and apart_m > _MOST_MISMATCH * np.abs(heights.sides_m).max():
            why = (
                f"has a corner {apart_m:,.0f} m from the height map's; "
                "cut both to the same land, or set georeferenced = false"
            )
            raise SettingsError(("cover_map", why))
        return heights or cover

    def _sides_m(self, length_per_width: float = 1.0) -> Floats:
        """Return the map's side vectors, as in a `Georeference`, at the size that the keys give."""
        place = self._georeference
        sides_m = place.sides_m if place else np.diag([1.0, length_per_width])
        own_m = np.hypot(*sides_m)
        if self.width_m is None and not place:
            raise SettingsError(("width_m", "a map needs its width on the ground, west to east"))
        if self.width_m is None and not _SHORTEST_M <= own_m[0] <= own_m.max() <= _LONGEST_M:
            why = (
                f"is needed: by its own scale the map is {own_m[0]:,.0f} by {own_m[1]:,.0f} m, "
                f"and a side is from {_SHORTEST_M:,} to {_LONGEST_M:,} m"
            )
            raise SettingsError(("width_m", why))
        width_m = self.width_m or own_m[0]
        return np.asarray(
            sides_m / own_m * (width_m, self.length_m or width_m * own_m[1] / own_m[0])
        )

    def _read(self, key: str, read: Callable[..., _Result], *how: object) -> _Result | None:
        content = getattr(self, key)
        try:
            return None if content is None else read(content, *how)
        except InputError as error:
            raise SettingsError((key, str(error))) from None

    @field_validator(*MAP_KEYS, mode="before")
    @classmethod
    def _load(cls, picture: object) -> object:
        if not isinstance(picture, str | os.PathLike):
            return picture
        path = Path(picture)
        content = read_limited(path, "map", _MOST_MAP_BYTES)
        if path.suffix.lower() not in (".hgt", ".r16"):
            return content
        from acron.terrain.maps.gdal_files import raw_as_geotiff

        return raw_as_geotiff(content, path.name)  # a saved world keeps no file's name

    @model_validator(mode="after")
    def _check_maps(self) -> Self:
        """Read the maps now, so that a mistake in one is a mistake in the scenario."""
        _ = self.land
        return self
