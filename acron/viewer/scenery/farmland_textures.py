"""The summer material of each land use, and the textures that farmland.glsl reads."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from panda3d.core import Texture

from acron.terrain.farmland.parcels import CODES_PER_USE, PLOT_M, LandUse, parcels
from acron.terrain.farmland.relief import SPACING_M, relief, slopes
from acron.terrain.farmland.survey import SHEARS
from acron.viewer.scenery.resources import (
    BILINEAR,
    NEAREST,
    TRILINEAR,
    load_texture,
    make_texture,
)

_BRIGHTEST_ALBEDO = 0.3
_FOREST_OUTLINE_M = 500.0
_WATER_OUTLINE_M = 600.0
_SHORE = 0.25  # the waterline in the relief's last channel

LAND_CONSTANTS: dict[str, object] = {  # of farmland.glsl
    "SHEARS": ", ".join(f"vec4{shear}" for shear in SHEARS),
    "PLOT_M": PLOT_M,
    "BRIGHTEST_ALBEDO": _BRIGHTEST_ALBEDO,
    "FOREST_OUTLINE_M": _FOREST_OUTLINE_M,
    "WATER_OUTLINE_M": _WATER_OUTLINE_M,
    "SHORE": _SHORE,
}


class LandUseMaterial(NamedTuple):
    """A land use's range of linear albedo, its tree cover, and the contrast of its close detail."""

    first: tuple[float, float, float]
    last: tuple[float, float, float]
    trees: float = 0.0
    rows: float = 0.0
    tramlines: float = 0.0
    swaths: float = 0.0
    stoniness: float = 0.0


_ROUGH = (0.098, 0.118, 0.05)
LAND_USE_MATERIALS = {
    LandUse.ROAD: LandUseMaterial(first=(0.135, 0.128, 0.11), last=(0.135, 0.128, 0.11)),
    LandUse.TRACK: LandUseMaterial(first=(0.15, 0.145, 0.08), last=(0.15, 0.145, 0.08)),
    LandUse.VERGE: LandUseMaterial(first=_ROUGH, last=_ROUGH),
    LandUse.HEDGE: LandUseMaterial(first=_ROUGH, last=_ROUGH, trees=0.85),
    LandUse.TREE: LandUseMaterial(first=_ROUGH, last=_ROUGH, trees=1.0),
    LandUse.WOODLOT: LandUseMaterial(first=_ROUGH, last=_ROUGH, trees=1.0),
    LandUse.PASTURE: LandUseMaterial(first=(0.088, 0.122, 0.046), last=(0.125, 0.148, 0.06)),
    LandUse.MEADOW: LandUseMaterial(first=(0.118, 0.138, 0.058), last=(0.155, 0.158, 0.076)),
    LandUse.HAY: LandUseMaterial(
        first=(0.115, 0.145, 0.055), last=(0.18, 0.178, 0.085), rows=0.04, swaths=0.11
    ),
    LandUse.MAIZE: LandUseMaterial(
        first=(0.058, 0.088, 0.04), last=(0.078, 0.11, 0.045), rows=0.5, swaths=0.04
    ),
    LandUse.BEANS: LandUseMaterial(
        first=(0.072, 0.11, 0.05), last=(0.1, 0.135, 0.058), rows=0.38, tramlines=0.5, swaths=0.025
    ),
    LandUse.BARLEY: LandUseMaterial(
        first=(0.135, 0.15, 0.06), last=(0.205, 0.185, 0.085), rows=0.08, tramlines=0.5, swaths=0.02
    ),
    LandUse.WHEAT: LandUseMaterial(
        first=(0.205, 0.168, 0.082), last=(0.25, 0.2, 0.102), rows=0.1, tramlines=0.55, swaths=0.02
    ),
    LandUse.STUBBLE: LandUseMaterial(
        first=(0.2, 0.17, 0.098),
        last=(0.25, 0.21, 0.125),
        rows=0.16,
        tramlines=0.15,
        swaths=0.09,
        stoniness=0.4,
    ),
    LandUse.TILLED: LandUseMaterial(
        first=(0.1, 0.075, 0.052), last=(0.165, 0.125, 0.085), rows=0.28, swaths=0.06, stoniness=1.0
    ),
    LandUse.YARD: LandUseMaterial(first=(0.22, 0.2, 0.17), last=(0.22, 0.2, 0.17), stoniness=1.0),
}


@cache
def land_texels() -> tuple[NDArray[np.uint8], ...]:
    """Return the texels of the fields, traits and relief textures. Any thread may call this."""
    materials = [LAND_USE_MATERIALS[use] for use in LandUse]
    tones = np.arange(CODES_PER_USE) // 2 / 3
    albedos = np.concatenate(
        [
            material.first + np.outer(tones, np.subtract(material.last, material.first))
            for material in materials
        ]
    )
    trees = np.repeat([material.trees for material in materials], CODES_PER_USE)
    red, green, blue = albedos.T / _BRIGHTEST_ALBEDO
    by_code = texels(red, green, blue, trees).view(np.uint32).ravel()
    fields = by_code[parcels()].view(np.uint8).reshape(*parcels().shape, 4)
    traits = texels(*np.array([material[3:] for material in materials]).T)

    land = relief()
    # A square root gives gentle slopes most of the 256 levels.
    east, north = (0.5 + 0.5 * np.sign(s) * np.sqrt(np.abs(s)) for s in slopes(land.height_m))
    forest = 0.5 + land.forest_m / _FOREST_OUTLINE_M
    dryness = np.minimum(_SHORE - land.water_m / _WATER_OUTLINE_M, 0.42 + 0.58 * land.dryness)
    return fields, traits[None], texels(east, north, forest, dryness)


@cache
def land_inputs() -> dict[str, Texture | float]:
    """Return farmland.glsl's shader inputs."""
    fields, traits, relief_texels = land_texels()
    return {
        "fields": make_texture("fields", fields, TRILINEAR),
        "plots": make_texture("plots", parcels(), NEAREST),
        "traits": make_texture("traits", traits, NEAREST),
        "relief": make_texture("relief", relief_texels, BILINEAR),
        "mottle": load_texture("mottle", BILINEAR),
        "grain": load_texture("grain", BILINEAR),
        "lattice_m": SPACING_M,
    }


def texels(*rgba: NDArray[np.floating | np.bool_]) -> NDArray[np.uint8]:
    """Pack four channels from 0 to 1 into the BGRA bytes that `make_texture` takes."""
    red, green, blue, alpha = rgba
    channels = [
        (255 * value.clip(0, 1) + 0.5).astype(np.uint8) for value in (blue, green, red, alpha)
    ]
    return np.stack(channels, axis=-1)
