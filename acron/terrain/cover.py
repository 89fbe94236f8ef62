"""Land cover: the farmland's own land uses, and cover that is painted over them."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.core.conditions import Values
from acron.core.jit.kernels import formula
from acron.terrain.farmland.parcels import LandUse, use_in
from acron.terrain.farmland.relief import bilinear, node
from acron.terrain.farmland.survey import to_survey
from acron.terrain.noise import Grid
from acron.terrain.scene_ground import GridFrame, is_on_grid

CoverCodes = NDArray[np.uint8]
UNPAINTED = 255


class LandCover(IntEnum):
    """A class of land cover. The farmland has only the first six."""

    GRASS = 0
    CROP = 1
    SOIL = 2
    WOOD = 3
    WATER = 4
    ROAD = 5
    TOWN = 6
    ROCK = 7
    SAND = 8
    CONIFER = 9
    SHRUB = 10
    MARSH = 11
    SNOW = 12
    GLACIER = 13


_USES = {
    LandCover.GRASS: (LandUse.VERGE, LandUse.PASTURE, LandUse.MEADOW, LandUse.HAY),
    LandCover.CROP: (LandUse.MAIZE, LandUse.BEANS, LandUse.BARLEY, LandUse.WHEAT),
    LandCover.SOIL: (LandUse.TRACK, LandUse.STUBBLE, LandUse.TILLED, LandUse.YARD),
    LandCover.WOOD: (LandUse.HEDGE, LandUse.TREE, LandUse.WOODLOT),
    LandCover.ROAD: (LandUse.ROAD,),
}
_COVER = {use: cover for cover, uses in _USES.items() for use in uses}
_COVER_BY_USE = np.array([_COVER[use] for use in LandUse], np.int64)
_GRASS, _WOOD, _WATER = int(LandCover.GRASS), int(LandCover.WOOD), int(LandCover.WATER)


class CoverGrids(NamedTuple):
    """A terrain's cover in a form that kernels take. Its grids are read-only, and repeat."""

    painted: CoverCodes
    spacing_m: float  # of `painted`
    farmed: bool  # whether what is unpainted is farmland, rather than grass
    plots: CoverCodes
    forest_m: Grid
    water_m: Grid
    farms: GridFrame = GridFrame()  # beyond which there is grass in the farmland's place


@formula
def cover_at(covers: CoverGrids, x_m: Values, y_m: Values) -> Values:
    """Return `LandCover` codes, for scalars or arrays, or for one point in a kernel."""
    painted = painted_at(covers.painted, covers.spacing_m, x_m, y_m)
    if not covers.farmed:
        return _replaced(painted, painted == UNPAINTED, _GRASS)
    u_m, v_m = to_survey(x_m, y_m)
    cover = _COVER_BY_USE[use_in(covers.plots, u_m, v_m)]
    cover = _replaced(cover, bilinear(covers.forest_m, x_m, y_m) > 0, _WOOD)
    cover = _replaced(cover, bilinear(covers.water_m, x_m, y_m) > 0, _WATER)
    cover = _replaced(_GRASS, is_on_grid(covers.farms, x_m, y_m), cover)
    return _replaced(painted, painted == UNPAINTED, cover)


@formula
def painted_at(painted: CoverCodes, spacing_m: float, x_m: Values, y_m: Values) -> Values:
    """Return the painted code of the nearest node."""
    column, row = np.int64(np.rint(x_m / spacing_m)), np.int64(np.rint(y_m / spacing_m))
    return np.int64(node(painted, column, row))


@formula
def _replaced(code: Values, where: Values, other: Values) -> Values:
    """Replace codes where a condition holds. In a kernel, `np.where` would allocate."""
    return code + where * (other - code)


class Patch(NamedTuple):
    """A roughly round piece of land with a cover of its own."""

    cover: LandCover
    x_m: float
    y_m: float
    radius_m: float


def paint(codes: CoverCodes, spacing_m: float, patch: Patch) -> None:
    """Paint a patch on a repeating grid. Its outline strays up to a fifth from the circle."""
    reach = min(int(1.2 * patch.radius_m / spacing_m) + 1, len(codes) // 2)
    columns, rows = (
        round(at_m / spacing_m) + np.arange(-reach, reach + 1) for at_m in (patch.x_m, patch.y_m)
    )
    east_m, north_m = columns * spacing_m - patch.x_m, rows[:, None] * spacing_m - patch.y_m
    turn = np.arctan2(north_m, east_m) + patch.x_m + patch.y_m  # so that no two look alike
    lobes = 0.09 * np.sin(3 * turn) + 0.07 * np.sin(5 * turn + 1) + 0.04 * np.sin(11 * turn)
    inside = np.hypot(east_m, north_m) < patch.radius_m * (1 + lobes)
    inside[reach, reach] = True  # or a small patch could fall between the nodes of a wide map
    row, column = np.nonzero(inside)
    codes[rows[row] % len(codes), columns[column] % len(codes)] = patch.cover
