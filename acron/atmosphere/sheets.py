"""The middle and high decks, as thin sheets. `shaders/cloud/sheets.glsl` is this logic's twin."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere.noise import cloud_noise, sheet_noise, wrapped
from acron.core.draws import uniforms
from acron.core.kernels import fast_kernel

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

    def optical_depth(
        self, xy_m: NDArray[np.float64], covers: NDArray[np.float64], veils: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """Straight through the sheet, at (n, 2) world points with a cover and a veil each."""
        uv = (xy_m - self.offset_m) / SHEET_TILE_M
        return _fill_depths(sheet_noise(), cloud_noise(), uv, *self.ends, np.stack([covers, veils]))

    def mean_transmittance(self, slant: float) -> float:
        """Over the whole sheet, of a beam whose path is `slant` times the vertical."""
        nearly = Sheet(round(self.cover, 2), genus=self.genus, veil=round(self.veil, 2))
        return _mean_transmittance(nearly, round(slant, 2))


@lru_cache(maxsize=64)
def _mean_transmittance(sheet: Sheet, slant: float) -> float:
    xy_m, each = SHEET_TILE_M * uniforms(0, "sheet", 500, 2), np.ones(500)
    depths = sheet.optical_depth(xy_m, sheet.cover * each, sheet.veil * each)
    return float(np.exp(-slant * depths).mean())


@fast_kernel
def _fill_depths(
    flat: NDArray[np.uint8],
    solid: NDArray[np.uint8],
    uv: NDArray[np.float64],
    own: Genus,
    veiled: Genus,
    states: NDArray[np.float64],
) -> NDArray[np.float64]:
    depths = np.empty(len(uv))
    for index in range(len(uv)):
        (u, v), (cover, veil) = uv[index], states[:, index]
        genus = Genus(
            own.veil + (veiled.veil - own.veil) * veil,
            own.strands + (veiled.strands - own.strands) * veil,
            own.cells * (1.0 - veil),
            own.cell_repeats,
        )
        patch = wrapped(flat, 0, u, v, 0.0) + cover * (1.0 + 0.4 * cover * cover) - 1.0
        patch = min(max(2.5 * patch, 0.0), 1.0)
        strand = wrapped(flat, 1, SHEET_STRAND_SCALE * u, SHEET_STRAND_SCALE * v, 0.0)
        u, v = u * genus.cell_repeats, v * genus.cell_repeats
        billow = wrapped(solid, 0, u, v, SHEET_CELL_TILT[0] * u + SHEET_CELL_TILT[1] * v)
        cell = max(billow + 0.25 * strand + 0.55 * math.sqrt(patch) - 1.0, 0.0)
        depths[index] = patch * (
            genus.veil * patch + genus.strands * 0.5 * strand**2 * (strand + patch)
        )
        depths[index] += genus.cells * cell * math.sqrt(cell) * min(8.0 * patch, 1.0)
    return depths
