"""Fields, hedges, tracks and roads: a map in survey coordinates that repeats.

Each plot of the map is one byte: `use * 8 + tone * 2 + northward`. The tone (0 to 3) tells apart
fields of one use, and `northward` is the direction of a field's rows or of a strip.
"""

from collections.abc import Iterator
from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

from acron.core.conditions import Values
from acron.core.jit.kernels import formula
from acron.core.random import uniforms
from acron.terrain.farmland.relief import node

PLOTS = 2048
PLOT_M = 8.0
CODES_PER_USE = 8


class LandUse(IntEnum):
    """The use of a plot. Strips one plot wide come first."""

    ROAD = 0
    TRACK = 1
    VERGE = 2
    HEDGE = 3
    TREE = 4
    WOODLOT = 5
    PASTURE = 6
    MEADOW = 7
    HAY = 8
    MAIZE = 9
    BEANS = 10
    BARLEY = 11
    WHEAT = 12
    STUBBLE = 13
    TILLED = 14
    YARD = 15


FARMYARD_CODE = LandUse.YARD * CODES_PER_USE + 1
"""The code of the one plot in the middle of each neighbouring farm's yard."""


# Each use appears as often as it is listed. A district is biased to one end of the list.
_ROTATION = (
    [LandUse.WOODLOT] * 2
    + [LandUse.PASTURE] * 6
    + [LandUse.MEADOW] * 3
    + [LandUse.WOODLOT, LandUse.HAY, LandUse.HAY, LandUse.HAY]
    + [LandUse.MAIZE, LandUse.BEANS] * 4
    + [LandUse.BARLEY] * 3
    + [LandUse.WHEAT, LandUse.STUBBLE, LandUse.TILLED, LandUse.WHEAT] * 2
)
_HOME_PLOTS = 80  # the home farm reaches this far each way from the site
_HEDGE_PLOTS = 45  # the length of a roadside hedge
_FARMYARD_PLOTS = 110  # from one farm to the next along a road
_Box = tuple[int, int, int, int]  # west, east, south and north, in plots

# The home farm's land, in plots from the site. Later entries cover earlier ones.
_HOME: tuple[tuple[LandUse, int, _Box], ...] = (
    (LandUse.PASTURE, 2, (-80, 80, -80, 80)),
    (LandUse.WHEAT, 4, (-46, -13, -9, 26)),
    (LandUse.MAIZE, 3, (-80, -46, -9, 38)),
    (LandUse.BARLEY, 5, (-13, 12, 13, 48)),
    (LandUse.BEANS, 2, (-46, -13, 26, 58)),
    (LandUse.STUBBLE, 4, (-80, -46, 38, 80)),
    (LandUse.TILLED, 2, (-46, -13, 58, 80)),
    (LandUse.HAY, 2, (-13, 30, 48, 80)),
    (LandUse.MEADOW, 2, (12, 44, -9, 18)),
    (LandUse.WHEAT, 3, (12, 52, 18, 48)),
    (LandUse.WOODLOT, 0, (30, 52, 48, 66)),
    (LandUse.MAIZE, 5, (52, 80, 18, 80)),
    (LandUse.TILLED, 5, (44, 80, -9, 18)),
    (LandUse.BEANS, 5, (-30, 6, -44, -10)),
    (LandUse.STUBBLE, 2, (6, 50, -36, -10)),
    (LandUse.HAY, 5, (-80, -30, -36, -10)),
    (LandUse.WOODLOT, 0, (-80, -58, -36, -20)),
    (LandUse.MAIZE, 0, (6, 50, -80, -36)),
    (LandUse.WHEAT, 1, (-30, 6, -80, -44)),
    (LandUse.BARLEY, 3, (50, 80, -58, -10)),
)
_HOME_HEDGES: tuple[tuple[float, _Box], ...] = (  # the share of trees, and the strip
    (0.3, (-47, -46, -9, 80)),
    (0.1, (-46, -13, 26, 27)),
    (0.55, (-80, -46, 38, 39)),
    (0.15, (-14, -13, -9, 13)),
    (0.1, (-13, 52, 48, 49)),
    (0.2, (12, 13, 13, 48)),
    (0.3, (13, 80, 18, 19)),
    (0.6, (44, 45, -9, 18)),
    (0.25, (-31, -30, -80, -10)),
    (0.2, (6, 50, -37, -36)),
    (0.4, (50, 51, -80, -10)),
    (0.5, (-80, -31, -37, -36)),
    (0.1, (-30, 6, -45, -44)),
    (0.12, (-80, -14, -9, -8)),
)


@cache
def parcels() -> NDArray[np.uint8]:
    """Return the map, indexed [north, east] from the site.

    It is read-only and made on first use.
    """
    builder = _ParcelBuilder()
    # The home farm is laid out in the middle, and the map is then rolled to bring it to the site.
    middle = PLOTS // 2
    west = south = middle - _HOME_PLOTS
    east = north = middle + _HOME_PLOTS
    road = middle - 10
    for box in (
        (0, west, 0, road),
        (0, west, road, PLOTS),
        (west, PLOTS, north, PLOTS),
        (east, PLOTS, road, north),
        (east, PLOTS, 0, road),
        (west, east, 0, south),
    ):
        builder.district(box)
    for use, variant, box in _HOME:
        builder.plots(box, middle)[:] = use * CODES_PER_USE + variant
    for trees, box in _HOME_HEDGES:
        builder.hedge(builder.plots(box, middle), trees)
    builder.strip(builder.plots((-14, -13, 13, 80), middle), LandUse.TRACK)
    builder.strip(builder.plots((-14, 1, 12, 13), middle), LandUse.TRACK)
    builder.strip(builder.plots((west, east, road, road + 1)), LandUse.ROAD)
    codes = np.roll(builder.codes, (middle, middle), (0, 1))
    codes.flags.writeable = False
    return codes


def use_at(u_m: Values, v_m: Values) -> Values:
    """Return the `LandUse` codes at survey coordinates."""
    return use_in(parcels(), u_m, v_m)


@formula
def use_in(plots: NDArray[np.uint8], u_m: Values, v_m: Values) -> Values:
    """Return `use_at` in a kernel, which must be handed the map."""
    column, row = np.int64(np.floor(u_m / PLOT_M)), np.int64(np.floor(v_m / PLOT_M))
    return node(plots, column, row) // CODES_PER_USE


class _ParcelBuilder:
    """A builder that halves land recursively: into districts between roads, farms, then fields."""

    def __init__(self) -> None:
        self.codes = np.empty((PLOTS, PLOTS), np.uint8)
        self._draws: Iterator[float] = iter(uniforms(0, "parcels", 60_000).tolist())
        self._tree_draws = uniforms(0, "hedges", 2 * PLOTS)

    def plots(self, box: _Box, origin: int = 0) -> NDArray[np.uint8]:
        west, east, south, north = box
        return self.codes[origin + south : origin + north, origin + west : origin + east]

    def district(self, box: _Box) -> None:
        west, east, south, north = box
        if (east - west) * (north - south) > 45_000 + 90_000 * next(self._draws):
            for half in self._halves(box):
                self.district(half)
            return
        self._farm(box, arable_bias=next(self._draws))
        for start in range(west, east, _HEDGE_PLOTS):
            self._roadside((start, min(start + _HEDGE_PLOTS, east), south + 1, south + 2))
        for start in range(south, north, _HEDGE_PLOTS):
            self._roadside((west + 1, west + 2, start, min(start + _HEDGE_PLOTS, north)))
        for start in range(west + 15, east - 60, _FARMYARD_PLOTS):
            self._farmyard(start + int(40 * next(self._draws)), south)
        self.strip(self.plots((west, east, south, south + 1)), LandUse.ROAD)
        self.strip(self.plots((west, west + 1, south, north)), LandUse.ROAD)

    def strip(self, plots: NDArray[np.uint8], use: LandUse) -> None:
        plots[:] = use * CODES_PER_USE + (plots.shape[1] == 1)

    def hedge(self, plots: NDArray[np.uint8], trees: float) -> None:
        first = int(next(self._draws) * PLOTS)
        is_tree = self._tree_draws[first : first + plots.size].reshape(plots.shape) < trees
        plots[:] = LandUse.HEDGE * CODES_PER_USE + is_tree * CODES_PER_USE

    def _farmyard(self, west: int, road: int) -> None:
        """Add a yard in a paddock on the north side of a road, sheltered by trees."""
        east, north = west + 13, road + 13
        self.plots((west, east, road, north))[:] = LandUse.PASTURE * CODES_PER_USE
        self.hedge(self.plots((west, west + 1, road, north)), trees=0.9)
        self.hedge(self.plots((west, east, north - 1, north)), trees=0.8)
        self.strip(self.plots((west + 7, west + 8, road, road + 5)), LandUse.TRACK)
        self.plots((west + 5, west + 10, road + 5, road + 8))[:] = LandUse.YARD * CODES_PER_USE
        self.codes[road + 6, west + 7] = FARMYARD_CODE

    def _roadside(self, box: _Box) -> None:
        draw = next(self._draws)
        if draw < 0.6:
            self.hedge(self.plots(box), trees=draw)

    def _farm(self, box: _Box, arable_bias: float) -> None:
        west, east, south, north = box
        area = (east - west) * (north - south)
        if area < 600 + 2600 * arable_bias**2 + 2600 * next(self._draws) ** 3:
            self._field(box, arable_bias)
            return
        first, second = self._halves(box)
        self._farm(first, arable_bias)
        self._farm(second, arable_bias)
        west, east, south, north = second
        northward = west != box[0]
        line = self.plots(
            (west, west + 1, south, north) if northward else (west, east, south, south + 1)
        )
        draw = next(self._draws)
        if area > 9000 and draw < 0.45:
            self.strip(line, LandUse.TRACK)
        elif draw > 0.12 + 0.35 * arable_bias:
            self.hedge(line, trees=0.08 + 0.9 * next(self._draws) ** 1.5)
        elif draw > 0.15:
            self.strip(line, LandUse.VERGE)

    def _field(self, box: _Box, arable_bias: float) -> None:
        west, east, south, north = box
        use = _ROTATION[int(next(self._draws) ** (1.9 - 1.35 * arable_bias) * len(_ROTATION))]
        tone = int(4 * next(self._draws))
        self.plots(box)[:] = use * CODES_PER_USE + 2 * tone + (north - south > east - west)

    def _halves(self, box: _Box) -> tuple[_Box, _Box]:
        west, east, south, north = box
        share = 0.3 + 0.4 * next(self._draws)
        if (east - west) * (0.6 + 0.9 * next(self._draws)) > north - south:
            cut = west + int(share * (east - west))
            return (west, cut, south, north), (cut, east, south, north)
        cut = south + int(share * (north - south))
        return (west, east, south, cut), (west, east, cut, north)
