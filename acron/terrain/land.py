"""The terrain under the weather: its height and land cover at any place."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acron.core.conditions import Values
from acron.core.errors import InputError
from acron.core.jit.kernels import formula
from acron.terrain.chart import Chart
from acron.terrain.cover import UNPAINTED, CoverCodes, CoverGrids, Patch, cover_at, paint
from acron.terrain.farmland.parcels import parcels
from acron.terrain.farmland.relief import (
    NODES,
    PERIOD_M,
    SITE_ELEVATION_M,
    SPACING_M,
    faceted,
    relief,
)
from acron.terrain.noise import Grid
from acron.terrain.scene_ground import ENDLESS_M, LEVEL_GRID, GridFrame, SceneGround, on_grid_m

TerrainKind = Literal["farmland", "flat"]
LOWEST_SITE_M, HIGHEST_SITE_M = -450.0, 6000.0
HIGHEST_M = 9000.0
_PATCH_NODES = 4 * NODES
_SCENE_MARGIN_M = 20_000.0  # round a scene's ground, for its lee waves
_LEAST_FARM_RELIEF_M = 1.0
_PRESAMPLED_M = np.linspace(-40_000.0, 40_000.0, 64)

_BLANK = np.full((1, 1), UNPAINTED, np.uint8)
_BLANK.flags.writeable = False


class HeightGrid(NamedTuple):
    """A terrain's heights in a form that kernels take. The grid is read-only."""

    grid_m: Grid
    spacing_m: float
    lift_m: float
    frame: GridFrame = GridFrame()


@formula
def height_at(heights: HeightGrid, x_m: Values, y_m: Values) -> Values:
    """Return the height above the sea, for scalars or arrays, or for one point in a kernel."""
    right_m, ahead_m = on_grid_m(heights.frame, x_m, y_m)
    return faceted(heights.grid_m, right_m, ahead_m, heights.spacing_m) + heights.lift_m


class Levels(NamedTuple):
    """Percentiles of the land's height above the sea, round a place."""

    lowest_m: float
    low_m: float  # a fifth of it is lower
    median_m: float
    highest_m: float


@dataclass(frozen=True)
class Terrain:
    """Endless land, the same for every weather seed.

    `farmland` repeats every 65.5 km, and its maps are made on first use. `flat` is level grass at
    the height of the sea. A `chart` takes the place of either, and `patches` are painted over any.
    The land is raised or lowered as a whole to put the site at `elevation_m`.
    A host's `scene` takes the place of all the heights, and of the farmland.
    """

    kind: TerrainKind = "farmland"
    elevation_m: float | None = None
    chart: Chart | None = None
    patches: tuple[Patch, ...] = ()
    scene: SceneGround | None = None

    def __post_init__(self) -> None:
        if self.kind not in get_args(TerrainKind):
            raise InputError(f"terrain kind must be farmland or flat, not {self.kind!r}")
        if self.elevation_m is not None and not LOWEST_SITE_M <= self.elevation_m <= HIGHEST_SITE_M:
            raise InputError(
                f"a site's elevation must be from {LOWEST_SITE_M:g} to {HIGHEST_SITE_M:g} m, "
                f"not {self.elevation_m!r}"
            )

    @property
    def is_farmland(self) -> bool:
        return self.kind == "farmland" and self.chart is None

    @property
    def period_m(self) -> float:
        """The distance east or north after which the land repeats.

        A scene lies within one period.
        """
        if not self.scene:
            return self._cover_period_m
        side_m = 2.0 * (float(np.abs(self.scene.places_m(2)).max()) + _SCENE_MARGIN_M)
        return self._cover_period_m * math.ceil(side_m / self._cover_period_m)

    @property
    def hills_reach_m(self) -> float:
        """The distance east, west, north or south of the site within which hills have effect."""
        return 0.5 * self.period_m if self.scene else ENDLESS_M

    def nodes_m(self, count: int) -> NDArray[np.float64]:
        """Return the coordinates of a grid's nodes over one period of the land. The first is 0."""
        return np.fft.fftfreq(count) * self.period_m

    def under(self, scene: SceneGround | None) -> "Terrain":
        """Return the terrain with a host's scene as its ground, if there is one."""
        return replace(self, scene=scene) if scene else self

    @property
    def _cover_period_m(self) -> float:
        return len(self.chart.height_m) * self.chart.spacing_m if self.chart else PERIOD_M

    @property
    def site_elevation_m(self) -> float:
        """The height above the sea at x = y = 0."""
        return self._usual_elevation_m if self.elevation_m is None else self.elevation_m

    @property
    def lift_m(self) -> float:
        """The height by which the land has been raised above its usual one."""
        return self.site_elevation_m - self._usual_elevation_m

    @property
    def _usual_elevation_m(self) -> float:
        if self.chart:
            return float(self.chart.height_m[0, 0])
        return SITE_ELEVATION_M if self.is_farmland else 0.0

    @cached_property
    def heights(self) -> HeightGrid:
        """The heights as `height_at` takes them."""
        if scene := self.scene:
            return HeightGrid(
                grid_m=scene.height_m,
                spacing_m=scene.spacing_m,
                lift_m=float(self.site_elevation_m),
                frame=scene.frame,
            )
        unfarmed_m = self.chart.height_m if self.chart else LEVEL_GRID
        grid_m = relief().height_m if self.is_farmland else unfarmed_m
        spacing_m = self.chart.spacing_m if self.chart else SPACING_M
        return HeightGrid(grid_m=grid_m, spacing_m=spacing_m, lift_m=float(self.lift_m))

    @cached_property
    def lowest_m(self) -> float:
        return float(self.heights.grid_m.min()) + self.lift_m

    @cached_property
    def highest_m(self) -> float:
        return float(self.heights.grid_m.max()) + self.lift_m

    @cached_property
    def covers(self) -> CoverGrids:
        """The cover as `cover_at` takes it."""
        painted = self._painted()
        spacing_m = self._cover_period_m / len(painted)
        if not self._has_farms():
            return CoverGrids(
                painted=painted,
                spacing_m=spacing_m,
                farmed=False,
                plots=_BLANK,
                forest_m=LEVEL_GRID,
                water_m=LEVEL_GRID,
            )
        land, farms = relief(), self.heights.frame
        return CoverGrids(
            painted=painted,
            spacing_m=spacing_m,
            farmed=True,
            plots=parcels(),
            forest_m=land.forest_m,
            water_m=land.water_m,
            farms=farms,
        )

    def height_m(self, x_m: ArrayLike, y_m: ArrayLike) -> Values:
        """Return the height above the sea, for scalars or arrays."""
        return height_at(self.heights, *_places(x_m, y_m))

    def land_cover(self, x_m: ArrayLike, y_m: ArrayLike) -> Values:
        """Return `LandCover` codes, for scalars or arrays."""
        return cover_at(self.covers, *_places(x_m, y_m)).astype(np.uint8)

    def presample(self, x_m: float, y_m: float) -> Levels:
        """Return the `Levels` of the land in the 80 km square about a place."""
        heights_m = self.height_m(x_m + _PRESAMPLED_M, y_m + _PRESAMPLED_M[:, None])
        lowest_m, low_m, median_m, highest_m = np.percentile(heights_m, (0, 20, 50, 100)).tolist()
        return Levels(lowest_m=lowest_m, low_m=low_m, median_m=median_m, highest_m=highest_m)

    def _has_farms(self) -> bool:
        """Return whether there are farms.

        A scene has them only if built on the farmland's heights.
        """
        if not (self.is_farmland and self.scene):
            return self.is_farmland
        if not self.scene.height_m.any():
            return False
        places_m = self.scene.places_m(32)
        farmland_m = replace(self, scene=None).height_m(*places_m)
        relief_m = np.median(abs(farmland_m - self.site_elevation_m))
        error_m = np.median(abs(farmland_m - self.height_m(*places_m)))
        return bool(relief_m > _LEAST_FARM_RELIEF_M and error_m < 0.25 * relief_m)

    def _painted(self) -> CoverCodes:
        codes = self.chart.cover if self.chart else _BLANK
        if not self.patches:
            return codes
        codes = codes.copy() if self.chart else np.tile(codes, (_PATCH_NODES, _PATCH_NODES))
        for patch in self.patches:
            paint(codes, self._cover_period_m / len(codes), patch)
        codes.flags.writeable = False
        return codes


def _places(x_m: ArrayLike, y_m: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    x_m, y_m = np.asarray(x_m, np.float64), np.asarray(y_m, np.float64)
    if not np.isfinite(x_m + y_m).all():
        raise InputError("a place on the terrain needs a finite x and y")
    return x_m, y_m
