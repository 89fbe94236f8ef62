"""The land that weather happens over."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acron.core.errors import InputError
from acron.core.kernels import formula
from acron.terrain.chart import Chart
from acron.terrain.cover import UNPAINTED, Codes, Covers, Patch, cover_at, paint
from acron.terrain.noise import Grid
from acron.terrain.parcels import parcels
from acron.terrain.relief import NODES, PERIOD_M, SITE_ELEVATION_M, SPACING_M, faceted, relief

TerrainKind = Literal["farmland", "flat"]
LOWEST_SITE_M, HIGHEST_SITE_M = -450.0, 6000.0
HIGHEST_M = 9000.0
_PATCH_NODES = 4 * NODES
_PRESAMPLED_M = np.linspace(-40_000.0, 40_000.0, 64)

_LEVEL = np.zeros((1, 1), np.float32)
_BLANK = np.full((1, 1), UNPAINTED, np.uint8)
_LEVEL.flags.writeable = _BLANK.flags.writeable = False


class Heights(NamedTuple):
    """A terrain's heights in a form that kernels take. The grid is read-only, and repeats."""

    grid_m: Grid
    spacing_m: float
    lift_m: float


@formula
def height_at(heights: Heights, x_m: Any, y_m: Any) -> Any:
    """Metres above the sea, for scalars or arrays, or for one point in a kernel."""
    return faceted(heights.grid_m, x_m, y_m, heights.spacing_m) + heights.lift_m


class Levels(NamedTuple):
    """How high the land round a place lies, above the sea."""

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
    """

    kind: TerrainKind = "farmland"
    elevation_m: float | None = None
    chart: Chart | None = None
    patches: tuple[Patch, ...] = ()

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
        """After this far east or north, the heights and the painted cover repeat."""
        return len(self.chart.height_m) * self.chart.spacing_m if self.chart else PERIOD_M

    @property
    def site_elevation_m(self) -> float:
        """The height above the sea at x = y = 0."""
        return self._usual_elevation_m if self.elevation_m is None else self.elevation_m

    @property
    def lift_m(self) -> float:
        """How far the land stands above its usual height."""
        return self.site_elevation_m - self._usual_elevation_m

    @property
    def _usual_elevation_m(self) -> float:
        if self.chart:
            return float(self.chart.height_m[0, 0])
        return SITE_ELEVATION_M if self.is_farmland else 0.0

    @cached_property
    def heights(self) -> Heights:
        """What `height_at` takes."""
        unfarmed_m = self.chart.height_m if self.chart else _LEVEL
        grid_m = relief().height_m if self.is_farmland else unfarmed_m
        spacing_m = self.chart.spacing_m if self.chart else SPACING_M
        return Heights(grid_m, spacing_m, float(self.lift_m))

    @cached_property
    def covers(self) -> Covers:
        """What `cover_at` takes."""
        painted = self._painted()
        spacing_m = self.period_m / len(painted)
        if self.is_farmland:
            return Covers(painted, spacing_m, True, parcels(), relief().forest_m, relief().water_m)
        return Covers(painted, spacing_m, False, _BLANK, _LEVEL, _LEVEL)

    def height_m(self, x_m: ArrayLike, y_m: ArrayLike) -> Any:
        """Metres above the sea, for scalars or arrays."""
        return height_at(self.heights, *_places(x_m, y_m))

    def land_cover(self, x_m: ArrayLike, y_m: ArrayLike) -> Any:
        """`LandCover` codes, for scalars or arrays."""
        return cover_at(self.covers, *_places(x_m, y_m)).astype(np.uint8)

    def presample(self, x_m: float, y_m: float) -> Levels:
        """The levels of the land in the 80 km square about a place."""
        heights_m = self.height_m(x_m + _PRESAMPLED_M, y_m + _PRESAMPLED_M[:, None])
        return Levels(*np.percentile(heights_m, (0, 20, 50, 100)).tolist())

    def _painted(self) -> Codes:
        codes = self.chart.cover if self.chart else _BLANK
        if not self.patches:
            return codes
        codes = codes.copy() if self.chart else np.tile(codes, (_PATCH_NODES, _PATCH_NODES))
        for patch in self.patches:
            paint(codes, self.period_m / len(codes), patch)
        codes.flags.writeable = False
        return codes


def _places(x_m: ArrayLike, y_m: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    x_m, y_m = np.asarray(x_m, np.float64), np.asarray(y_m, np.float64)
    if not np.isfinite(x_m + y_m).all():
        raise InputError("a place on the terrain needs a finite x and y")
    return x_m, y_m
