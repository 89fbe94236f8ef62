"""The constants that Python shares with GLSL. Every pass gets each of them as a `#define`."""

import math
from collections.abc import Callable

from acron import physics
from acron.atmosphere import density, noise
from acron.atmosphere.ice_clouds import density_grid
from acron.atmosphere.layers import low_deck, sheets
from acron.regional.precipitation import CELL_RAIN_FORMS_M
from acron.render.clouds import layer_maps
from acron.render.gpu.programs import Defines
from acron.render.sky import lighting


def _exponent(power_law: Callable[[float], float]) -> float:
    return math.log(power_law(math.e) / power_law(1.0))


SHADER_CONSTANTS: Defines = {
    "AIR_SCALE_HEIGHT_M": physics.AIR_SCALE_HEIGHT_M,
    "HAZE_SCALE_HEIGHT_M": physics.HAZE_SCALE_HEIGHT_M,
    "FOG_FULL_SHARE": physics.FOG_FULL_SHARE,
    "KOSCHMIEDER": physics.KOSCHMIEDER,
    "EXTINCTION_PER_M": density.EXTINCTION_PER_M,
    "DENSITY_GAIN": density.DENSITY_GAIN,
    "ICE_GAIN": density.ICE_GAIN,
    "DETAIL_SCALE": density.DETAIL_SCALE,
    "DETAIL_DEPTH": density.DETAIL_DEPTH,
    "BASE_DETAIL_DEPTH": density.BASE_DETAIL_DEPTH,
    "HERO_NOISE_TILE_M": density.HERO_NOISE_TILE_M,
    "HERO_BASE_EDGE": density.HERO_BASE_EDGE,
    "HERO_FRINGE_EDGES": density.HERO_FRINGE_EDGES,
    "HERO_RETREAT_EDGES": density.HERO_RETREAT_EDGES,
    "SUMMIT": density.SUMMIT,
    "HEIGHT_GRADIENT_M": density.HEIGHT_GRADIENT_M,
    "BASE_DENSITY": density.BASE_DENSITY,
    "ICE_DENSITY": density.ICE_DENSITY,
    "ICE_EDGES": density.ICE_EDGES,
    "ICE_RIM": density.ICE_RIM,
    "SHEET_DENSITY": density.SHEET_DENSITY,
    "NOISE_TEXELS": noise.NOISE_TEXELS,
    "LAYER_TILE_M": low_deck.LAYER_TILE_M,
    "LAYER_RANGE_M": low_deck.LAYER_RANGE_M,
    "LAYER_NOISE_TILE_M": low_deck.LAYER_NOISE_TILE_M,
    "LAYER_NOISE_TILT": low_deck.LAYER_NOISE_TILT,
    "LAYER_EDGE_M": low_deck.LAYER_EDGE_M,
    "LAYER_BASE_EDGE_M": low_deck.LAYER_BASE_EDGE_M,
    "LAYER_ASPECT": low_deck.LAYER_ASPECT,
    "LAYER_TALLEST_M": low_deck.LAYER_TALLEST_M,
    "LAYER_STREETS": low_deck.LAYER_STREETS,
    "LAYER_STREET_SHARE": low_deck.LAYER_STREET_SHARE,
    "SHEET_TILE_M": sheets.SHEET_TILE_M,
    "SHEET_STRAND_SCALE": sheets.SHEET_STRAND_SCALE,
    "SHEET_CELL_TILT": sheets.SHEET_CELL_TILT,
    "SHEET_CELL_RISE": sheets.SHEET_CELL_RISE,
    "SHEET_PATCH_MARGIN": sheets.SHEET_PATCH_MARGIN,
    "SHEET_STRAND_MARGIN": sheets.SHEET_STRAND_MARGIN,
    "SHEET_CELL_MARGIN": sheets.SHEET_CELL_MARGIN,
    "SHEET_USUAL_SHARES": sheets.SHEET_USUAL_SHARES,
    "SHEET_RIM_DEPTH": sheets.SHEET_RIM_DEPTH,
    "SHEET_WAIST": sheets.SHEET_WAIST,
    "ICE_COARSE_DEPTHS": density_grid.ICE_COARSE_DEPTHS,
    "ICE_FINE_DEPTH": density_grid.ICE_FINE_DEPTH,
    "ICE_FINE_SCALE": density_grid.ICE_FINE_SCALE,
    "WINDOWS_M": layer_maps.WINDOWS_M,
    "REGION_NODES": layer_maps.REGION_NODES,
    "REGION_CUMULUS_TEXELS": layer_maps.REGION_CUMULUS_TEXELS,
    "REGION_LOWEST_M": layer_maps.REGION_LOWEST_M,
    "REGION_RANGE_M": layer_maps.REGION_RANGE_M,
    "DEEP_TINT": lighting.DEEP_TINT,
    "CELL_RAIN_FORMS_M": CELL_RAIN_FORMS_M,
    "RAIN_PER_M": physics.rain_extinction_per_m(1.0),
    "RAIN_EXPONENT": _exponent(physics.rain_extinction_per_m),
    "SNOW_PER_M": physics.snow_extinction_per_m(1.0),
    "SNOW_EXPONENT": _exponent(physics.snow_extinction_per_m),
}
