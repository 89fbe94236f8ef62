"""The middle and high decks, as thin sheets. `shaders/cloud/sheets.glsl` is this logic's twin."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere.noise import cloud_noise, sheet_noise, wrapped
from acron.core.draws import uniforms
from acron.core.kernels import fast_kernel, float_record, formula, records

SHEET_TILE_M = 184320.0
SHEET_STRAND_SCALE = 5.0
SHEET_CELL_TILT = (0.21, 0.33)
"""The slice through the billows rises along x and y, so that cells repeat only with the tile."""


class Genus(NamedTuple):
    """Vertical optical depths of a sheet's three ingredients, and the size of its cells."""

    veil: float
    strands: float
    cells: float
    cell_repeats: float
    """Of the billow noise in one tile. A multiple of 100, for the tilt to wrap."""


GENERA = {
    "cirrus": Genus(0.04, 0.45, 0.0, 100.0),
    "cirrostratus": Genus(0.2, 0.16, 0.0, 100.0),
    "cirrocumulus": Genus(0.03, 0.05, 1.1, 200.0),
    "altocumulus": Genus(0.0, 0.0, 9.0, 100.0),
    "altostratus": Genus(13.0, 7.0, 0.0, 100.0),
}


@dataclass(frozen=True)
class Sheet:
    """A sheet at one moment."""

    cover: float = 0.0
    height_m: float = 9000.0
    offset_m: tuple[float, float] = (0.0, 0.0)
    genus: str = "cirrus"
    veil: float = 0.0
    """How far it has thickened from its genus into the even veil of its height."""

    @property
    def ends(self) -> tuple[Genus, Genus]:
        """Its ingredients at a `veil` of 0 and of 1."""
        veiled = "altostratus" if self.genus.startswith("alto") else "cirrostratus"
        return GENERA[self.genus], GENERA[veiled]

    def mean_transmittance(self, slant: float) -> float:
        """Over the whole sheet, of a beam whose path is `slant` times the vertical."""
        nearly = Sheet(round(self.cover, 2), genus=self.genus, veil=round(self.veil, 2))
        return _mean_transmittance(nearly, round(slant, 2))


SHEET_ROW = float_record(
    ("height_m", "east_m", "north_m", *Genus._fields, "veiled_veil", "veiled_strands")
)


def sheet_rows(sheets: Iterable[Sheet]) -> NDArray[np.void]:
    """As kernels take them, without their covers and veils, which may differ by place."""
    rows = ((one.height_m, *one.offset_m, *one.ends[0], *one.ends[1][:2]) for one in sheets)
    return records(rows, SHEET_ROW)


@lru_cache(maxsize=64)
def _mean_transmittance(sheet: Sheet, slant: float) -> float:
    xy_m, state = SHEET_TILE_M * uniforms(0, "sheet", 500, 2), (sheet.cover, sheet.veil)
    depths = _depths(sheet_noise(), cloud_noise(), sheet_rows([sheet]), xy_m, *map(float, state))
    return float(np.exp(-slant * depths).mean())


@formula
def sheet_depth(
    flat: NDArray[np.uint8],
    solid: NDArray[np.uint8],
    sheet: Any,
    place_m: tuple[float, float],
    cover: float,
    veil: float,
) -> float:
    """The optical depth straight through a `SHEET_ROW`, from the sheets' and the cloud's noise."""
    u, v = (place_m[0] - sheet.east_m) / SHEET_TILE_M, (place_m[1] - sheet.north_m) / SHEET_TILE_M
    patch = wrapped(flat, 0, u, v, 0.0) + cover * (1.0 + 0.4 * cover * cover) - 1.0
    if patch <= 0.0:
        return 0.0
    patch = min(2.5 * patch, 1.0)
    strand = wrapped(flat, 1, SHEET_STRAND_SCALE * u, SHEET_STRAND_SCALE * v, 0.0)
    even = sheet.veil + (sheet.veiled_veil - sheet.veil) * veil
    strands = sheet.strands + (sheet.veiled_strands - sheet.strands) * veil
    depth = patch * (even * patch + strands * 0.5 * strand**2 * (strand + patch))
    cells = sheet.cells * (1.0 - veil)
    if cells > 0.0:
        x, y = u * sheet.cell_repeats, v * sheet.cell_repeats
        billow = wrapped(solid, 0, x, y, SHEET_CELL_TILT[0] * x + SHEET_CELL_TILT[1] * y)
        cell = max(billow + 0.25 * strand + 0.55 * math.sqrt(patch) - 1.0, 0.0)
        depth += cells * cell * math.sqrt(cell) * min(8.0 * patch, 1.0)
    return float(depth)


@fast_kernel
def _depths(
    flat: NDArray[np.uint8],
    solid: NDArray[np.uint8],
    sheets: NDArray[np.void],
    xy_m: NDArray[np.float64],
    cover: float,
    veil: float,
) -> NDArray[np.float64]:
    depths = np.empty(len(xy_m))
    for at in range(len(xy_m)):
        depths[at] = sheet_depth(flat, solid, sheets[0], (xy_m[at, 0], xy_m[at, 1]), cover, veil)
    return depths
