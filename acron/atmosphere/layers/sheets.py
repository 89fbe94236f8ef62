"""The middle and high decks. `shaders/cloud/sheets.glsl` has the same logic.

A sheet is a map of optical depth. Each column's cloud lies in a parabola about one height, and is
deeper where there is more of it, so cells are lenses and the rims of patches are thin.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere.noise import cloud_noise, sample_wrapped, sheet_noise
from acron.core.arrays import Record
from acron.core.jit.kernels import fast_noalloc_kernel, float_record, formula, records
from acron.core.random import uniforms

SHEET_TILE_M = 184320.0
SHEET_STRAND_SCALE = 5.0
SHEET_CELL_TILT = (0.21, 0.33)
"""The slice through the billows rises along x and y, so that cells repeat only with the tile."""

SHEET_CELL_RISE = 0.5
"""Cells change this much more slowly with height, so that one height can stand for a column."""

SHEET_PATCH_MARGIN, SHEET_STRAND_MARGIN, SHEET_CELL_MARGIN = 0.03, 0.11, 0.16
"""Patches and cells grow by these, since their rims are too thin to be seen."""

SHEET_USUAL_SHARES = (1.0, 0.3, 0.4)
"""The share of each ingredient's optical depth that the middle of a patch has."""

SHEET_RIM_DEPTH = 0.15
"""The share of its genus's depth that a column of the thinnest cloud has."""

SHEET_WAIST = 0.35
"""The share of that depth, from the base, toward which thin cloud shrinks."""


class Genus(NamedTuple):
    """The vertical optical depths of a sheet's three ingredients, and its greatest depth.

    The ingredients are a smooth veil, fibrous strands, and cells.
    """

    veil: float
    strands: float
    cells: float
    depth_m: float


GENERA = {
    "cirrus": Genus(veil=0.04, strands=0.45, cells=0.0, depth_m=1000.0),
    "cirrostratus": Genus(veil=0.2, strands=0.16, cells=0.0, depth_m=1200.0),
    "cirrocumulus": Genus(veil=0.005, strands=0.02, cells=1.1, depth_m=200.0),
    "altocumulus": Genus(veil=0.0, strands=0.0, cells=9.0, depth_m=300.0),
    "altostratus": Genus(veil=13.0, strands=7.0, cells=0.0, depth_m=1200.0),
}


@formula
def usual_optical_depth(genus: Genus) -> float:
    """Return the vertical optical depth at the middle of a patch."""
    veil, strands, cells = SHEET_USUAL_SHARES
    return veil * genus.veil + strands * genus.strands + cells * genus.cells


@dataclass(frozen=True)
class Sheet:
    """A sheet at one moment."""

    cover: float = 0.0
    """The share of the sky in which it can be seen."""
    height_m: float = 9000.0
    """The altitude of its base."""
    offset_m: tuple[float, float] = (0.0, 0.0)
    genus: str = "cirrus"
    veil: float = 0.0
    """The shift from its genus: at 1 to its level's stratiform genus, at -1 to the cellular."""
    optical_scale: float = 1.0
    """A factor on its genus's optical depth."""

    @property
    def is_middle(self) -> bool:
        return self.genus.startswith("alto")

    @property
    def origin_m(self) -> tuple[float, float]:
        """Where its pattern begins. The middle and the high sheet must overlap at random."""
        shift_m = 0.5 * SHEET_TILE_M * self.is_middle
        return self.offset_m[0] + shift_m, self.offset_m[1] + shift_m

    @property
    def cell_repeats(self) -> float:
        """The repeats of the billow noise in one tile: a multiple of 100, for the tilt to wrap."""
        return 100.0 if self.is_middle else 200.0

    @property
    def forms(self) -> tuple[Genus, ...]:
        """The ingredients at a `veil` of 0, 1 and -1."""
        prefix, scale = "alto" if self.is_middle else "cirro", self.optical_scale
        genera = (GENERA[name] for name in (self.genus, f"{prefix}stratus", f"{prefix}cumulus"))
        return tuple(
            Genus(
                veil=scale * one.veil,
                strands=scale * one.strands,
                cells=scale * one.cells,
                depth_m=one.depth_m,
            )
            for one in genera
        )

    @property
    def form(self) -> Genus:
        """The ingredients at the present `veil`."""
        own, veiled, celled = self.forms
        return mixed_genus(own, veiled if self.veil > 0.0 else celled, abs(self.veil))

    def mean_transmittance(self, slant: float) -> float:
        """Return the sheet's mean transmittance, on a path `slant` times the vertical one."""
        nearly = Sheet(cover=round(self.cover, 2), genus=self.genus, veil=round(self.veil, 2))
        return _mean_transmittance(nearly, round(slant * self.optical_scale, 2))

    def veiled(self) -> "Sheet":
        """Return the sheet as a `DeckField` needs it: of a plain genus, with a `veil`."""
        genus, veil = _PLAIN_FORMS.get(self.genus, (self.genus, self.veil))
        return replace(self, genus=genus, veil=veil)


_PLAIN_FORMS = {
    "altostratus": ("altocumulus", 1.0),
    "cirrostratus": ("cirrus", 1.0),
    "cirrocumulus": ("cirrus", -1.0),
}
_FORM_FIELDS = [f"{form}{name}" for form in ("", "veiled_", "celled_") for name in Genus._fields]
SHEET_ROW = float_record(("height_m", "east_m", "north_m", "cell_repeats", *_FORM_FIELDS))


def sheet_rows(sheets: Iterable[Sheet]) -> NDArray[np.void]:
    """Return sheets as kernels take them, without cover and veil, which may differ by place."""
    rows = ((one.height_m, *one.origin_m, one.cell_repeats, *sum(one.forms, ())) for one in sheets)
    return records(rows, SHEET_ROW)


@lru_cache(maxsize=64)
def _mean_transmittance(sheet: Sheet, slant: float) -> float:
    x_m, y_m = SHEET_TILE_M * uniforms(0, "sheet", 2, 500)
    states = np.tile([[float(sheet.cover)], [float(sheet.veil)], [0.0]], len(x_m))
    return float(np.exp(-slant * optical_depths(sheet, x_m, y_m, states)).mean())


@formula
def mixed_genus(one: Genus, other: Genus, share: float) -> Genus:
    return Genus(
        veil=one.veil + (other.veil - one.veil) * share,
        strands=one.strands + (other.strands - one.strands) * share,
        cells=one.cells + (other.cells - one.cells) * share,
        depth_m=one.depth_m + (other.depth_m - one.depth_m) * share,
    )


@formula
def genus_of(sheet: Record, veil: float) -> Genus:
    """Return the ingredients of a `SHEET_ROW` at a place that has this `Sheet.veil`."""
    own = Genus(veil=sheet.veil, strands=sheet.strands, cells=sheet.cells, depth_m=sheet.depth_m)
    if veil > 0.0:
        end = Genus(
            veil=sheet.veiled_veil,
            strands=sheet.veiled_strands,
            cells=sheet.veiled_cells,
            depth_m=sheet.veiled_depth_m,
        )
    else:
        end = Genus(
            veil=sheet.celled_veil,
            strands=sheet.celled_strands,
            cells=sheet.celled_cells,
            depth_m=sheet.celled_depth_m,
        )
    return mixed_genus(own, end, abs(veil))


@formula
def sheet_optical_depth(
    noises: tuple[NDArray[np.uint8], NDArray[np.uint8]],
    sheet: Record,
    genus: Genus,
    point_m: tuple[float, float, float],
    cover: float,
    blur: float,
) -> float:
    """Return the vertical optical depth of a `SHEET_ROW`, from the sheet and cloud noises.

    Its cells are taken as they are at the point's height. At a `blur` of 1 they are even,
    for maps that are too coarse to hold them.
    """
    flat, solid = noises
    u, v = (point_m[0] - sheet.east_m) / SHEET_TILE_M, (point_m[1] - sheet.north_m) / SHEET_TILE_M
    # Cells leave gaps, so their patches and their share of each are both the root of the cover.
    root, whole = math.sqrt(cover), genus.veil + genus.strands + genus.cells
    margin = SHEET_PATCH_MARGIN + SHEET_STRAND_MARGIN * (genus.strands / whole) ** 2
    spread = cover + (root - cover) * genus.cells / whole
    spread += min(4.0 * spread, margin) + 0.35 * max(10.0 * cover - 9.0, 0.0) ** 4
    patch = min(2.5 * (sample_wrapped(flat, 0, u, v, 0.0) + spread - 1.0), 1.0)
    if patch <= 0.0:
        return 0.0
    strand = sample_wrapped(flat, 1, SHEET_STRAND_SCALE * u, SHEET_STRAND_SCALE * v, 0.0)
    depth = patch * (genus.veil * patch + genus.strands * 0.5 * strand**2 * (strand + patch))
    if genus.cells > 0.0:
        x, y = u * sheet.cell_repeats, v * sheet.cell_repeats
        up_m = min(max(point_m[2] - sheet.height_m, 0.0), genus.depth_m) - 0.5 * genus.depth_m
        up = SHEET_CELL_RISE * up_m * sheet.cell_repeats / SHEET_TILE_M
        billow = sample_wrapped(
            solid, 0, x, y, SHEET_CELL_TILT[0] * x + SHEET_CELL_TILT[1] * y + up
        )
        bias = 0.25 * strand + 0.55 * math.sqrt(patch) + root + SHEET_CELL_MARGIN - 1.675
        cell = max(billow + (0.5 - billow) * blur + bias, 0.0)
        depth += genus.cells * cell * math.sqrt(cell) * min(8.0 * patch, 1.0)
    return float(depth)


@formula
def place_in_column(genus: Genus, optical_depth: float, above_base_m: float) -> tuple[float, float]:
    """Return how far up through a column's cloud a height lies, 0..1, and that cloud's depth."""
    fullness = math.sqrt(min(optical_depth / usual_optical_depth(genus), 1.0))
    depth_m = genus.depth_m * (SHEET_RIM_DEPTH + (1.0 - SHEET_RIM_DEPTH) * fullness)
    up = (above_base_m - SHEET_WAIST * (genus.depth_m - depth_m)) / depth_m
    return min(max(up, 0.0), 1.0), depth_m


def optical_depths(
    sheet: Sheet, x_m: NDArray[np.float64], y_m: NDArray[np.float64], states: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Return the vertical optical depth at n places. `states` is cover, veil and blur, (3, n)."""
    noises, depths = (sheet_noise(), cloud_noise()), np.empty(len(x_m))
    _fill_optical_depths(noises, sheet_rows([sheet]), x_m, y_m, states, depths)
    return depths


@fast_noalloc_kernel
def _fill_optical_depths(
    noises: tuple[NDArray[np.uint8], NDArray[np.uint8]],
    sheets: NDArray[np.void],
    x_m: NDArray[np.float64],
    y_m: NDArray[np.float64],
    states: NDArray[np.float64],
    depths: NDArray[np.float64],
) -> None:
    sheet = sheets[0]
    for at in range(len(x_m)):
        genus = genus_of(sheet, states[1, at])
        point_m = x_m[at], y_m[at], sheet.height_m + 0.5 * genus.depth_m
        depths[at] = sheet_optical_depth(
            noises, sheet, genus, point_m, states[0, at], states[2, at]
        )
