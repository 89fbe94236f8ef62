"""The materials of painted land cover, and the textures that painted_cover.glsl reads."""

import numpy as np
from panda3d.core import Texture

from acron.terrain import LandCover, Terrain
from acron.terrain.cover import UNPAINTED
from acron.terrain.farmland.relief import slopes
from acron.viewer.scenery.farmland_textures import texels
from acron.viewer.scenery.resources import NEAREST, TRILINEAR, make_texture
from acron.viewer.scenery.town import TOWN_M, town_plan

_BRIGHTEST = 0.85
COVER_MATERIALS = {  # linear albedo, and how mottled it is
    LandCover.GRASS: (0.1, 0.13, 0.052, 0.4),
    LandCover.CROP: (0.125, 0.135, 0.06, 0.2),
    LandCover.SOIL: (0.16, 0.12, 0.08, 0.4),
    LandCover.WOOD: (0.04, 0.06, 0.025, 1.0),
    LandCover.WATER: (0.012, 0.022, 0.026, 0.0),
    LandCover.ROAD: (0.12, 0.115, 0.11, 0.15),
    LandCover.TOWN: (0.125, 0.115, 0.085, 0.5),
    LandCover.ROCK: (0.2, 0.185, 0.165, 0.8),
    LandCover.SAND: (0.42, 0.34, 0.22, 0.15),
    LandCover.CONIFER: (0.022, 0.04, 0.022, 1.0),
    LandCover.SHRUB: (0.1, 0.105, 0.052, 0.85),
    LandCover.MARSH: (0.065, 0.085, 0.05, 0.6),
    LandCover.SNOW: (0.8, 0.82, 0.85, 0.06),
    LandCover.GLACIER: (0.55, 0.66, 0.74, 0.3),
}


def cover_inputs(terrain: Terrain) -> dict[str, Texture | float]:
    """Return painted_cover.glsl's inputs. Albedo is stored as its root, for precision when dark."""
    codes = terrain.covers.painted
    materials = np.array([COVER_MATERIALS[cover] for cover in LandCover])
    roots = np.sqrt(materials[:, :3].T / _BRIGHTEST)
    colours = np.zeros(UNPAINTED + 1, np.uint32)
    known = texels(*roots, np.arange(len(materials)) == LandCover.WATER).view(np.uint32)[:, 0]
    colours[: len(known)], colours[UNPAINTED] = known, known[LandCover.GRASS]
    painted = colours[codes].view(np.uint8).reshape(*codes.shape, 4)
    plan = np.sqrt(town_plan().albedo.transpose(2, 0, 1) / _BRIGHTEST)
    return {
        "cover_codes": make_texture("cover codes", codes, NEAREST),
        "cover_colours": make_texture("cover colours", painted, TRILINEAR),
        "cover_materials": make_texture(
            "cover materials", texels(*roots, materials[:, 3])[None], NEAREST
        ),
        "town": make_texture("town", texels(*plan, plan[0]), TRILINEAR),
        "cover_m": terrain.covers.spacing_m,
        "town_m": TOWN_M,
        "brightest_cover": _BRIGHTEST,
    }


def map_inputs(terrain: Terrain) -> dict[str, Texture | float]:
    """Return the further inputs that user_map.frag needs."""
    grid_m, spacing_m, *_ = terrain.heights
    east, north = (0.5 + 0.25 * np.sign(s) * np.sqrt(np.abs(s)) for s in slopes(grid_m, spacing_m))
    return {
        "slopes": make_texture("slopes", texels(east, north, east, east), TRILINEAR),
        "lattice_m": spacing_m,
    }
