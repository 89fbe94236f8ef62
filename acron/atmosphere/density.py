"""The density model: how noise erodes an envelope into cloud.

`shaders/cloud/density.glsl` has the same logic, and gets its constants from here.
"""

import numpy as np

from acron.core.arrays import Record
from acron.core.conditions import Values
from acron.core.jit.kernels import formula

EXTINCTION_PER_M = 0.07
"""The extinction of cloud at density 1. Measured cumulus lies between 0.05 and 0.12."""

DENSITY_GAIN = 8.0
"""Density reaches 1 an eighth of the way through the edge, which keeps billows crisp."""

ICE_GAIN = 1.2
"""Ice has no crisp edge."""

DETAIL_SCALE = 7.0
"""Repeats of the fine noise in one of the coarse; whole, so that both wrap together."""

DETAIL_DEPTH = 0.25
BASE_DETAIL_DEPTH = 0.42
"""The fine noise's share of the erosion: higher up in a cloud, and at its ragged base."""

HERO_NOISE_TILE_M = 5600.0
HERO_BASE_EDGE = 0.3
"""A hero's edge narrows to this share at its floor, so that the base stays flat."""

HERO_FRINGE_EDGES = 0.1
"""No cloud lies farther than this outside a hero's envelope."""

HERO_RETREAT_EDGES = 3.5
"""How far, in edge widths, a hero's surface draws back as its strength goes to 0."""

SUMMIT = (0.55, 0.8)
"""Between these shares of its box's height, a hero's towers come to need its anvil."""

HEIGHT_GRADIENT_M = 480.0
BASE_DENSITY = 0.3
"""Droplets grow as air rises: cloud is this thin and wispy at its base, and full this far up."""

ICE_DENSITY = 0.4
ICE_EDGES = 2.2
"""An anvil thickens to this density over this many edges, so that its rim is translucent."""

ICE_RIM = 0.55
"""The profile of an anvil's rim, which the noise erodes into fibres."""

SHEET_DENSITY = 0.4
"""The density that stratiform cloud reaches."""

NOISE_RISE_MPS = 0.8
"""How fast billows rise through their envelope."""


@formula
def eroded(profile: float, noise: float, fibrous: float = 0.0) -> float:
    """Return the density, 0..1, that noise leaves of a profile.

    This is remap(noise, 1 - profile, 1, 0, 1), softened by the profile, with the core filled.
    """
    gain = DENSITY_GAIN + (ICE_GAIN - DENSITY_GAIN) * fibrous * fibrous
    return min(max(gain * (noise + profile - 1.0), 0.0), 1.0)


@formula
def expected_density(profile: Values) -> Values:
    """Return the mean of `eroded` over noise that is uniform on 0..1, for a scalar or an array."""
    ramp = np.minimum(profile, 1.0 / DENSITY_GAIN)
    return 0.5 * DENSITY_GAIN * ramp * ramp + (profile - ramp)


@formula
def profile_for(density: float) -> float:
    """Return the profile that has an `expected_density`, up to a profile of 1."""
    knee = 0.5 / DENSITY_GAIN
    return min(density + knee, 1.0) if density > knee else (2.0 * density / DENSITY_GAIN) ** 0.5


@formula
def height_gradient_at(height_m: float) -> float:
    """Return the density's ramp, 0..1, at a height above a cloud's base."""
    return min(max(height_m / HEIGHT_GRADIENT_M, 0.0), 1.0)


@formula
def layer_density(stratiform: float, height_gradient: float) -> float:
    """Return the density that the low deck reaches inside its billows."""
    cumulus = BASE_DENSITY + (1.0 - BASE_DENSITY) * height_gradient
    return cumulus + (SHEET_DENSITY - cumulus) * stratiform


@formula
def hero_voxel(
    texel: tuple[float, float, float], height_m: float, hero: Record
) -> tuple[float, float, float]:
    """Return the profile, share of ice and peak density at a height above a hero's floor.

    `texel` is the packed type, profile and distance, each 0..1, and `hero` a `HERO_ROW`.
    """
    cloud_type, profile, distance = texel
    ice = max(2.0 * cloud_type - 1.0, 0.0)
    life = hero["strength"] + (hero["anvil"] - hero["strength"]) * ice
    summit = ((height_m + hero["floor_m"]) / hero["size_m"][2] - SUMMIT[0]) / (
        SUMMIT[1] - SUMMIT[0]
    )
    life = min(life, 1.0 + (hero["anvil"] - 1.0) * min(max(summit, 0.0), 1.0))
    inside = (1.0 - 2.0 * distance) * hero["range_m"] / hero["edge_m"]
    inside -= HERO_RETREAT_EDGES * (1.0 - life)
    profile = min(profile, inside + HERO_FRINGE_EDGES)
    frozen = min(max(inside / ICE_EDGES, 0.0), 1.0)
    profile += (
        (ICE_RIM + (1.0 - ICE_RIM) * frozen - profile) * ice * min(max(8.0 * inside, 0.0), 1.0)
    )
    profile = min(profile / min(max(height_m / hero["edge_m"], HERO_BASE_EDGE), 1.0), 1.0)
    frozen = ICE_DENSITY * frozen * frozen
    peak_density = frozen + (1.0 - frozen) * (1.0 - ice) ** 3
    return profile, ice, peak_density * life * layer_density(0.0, height_gradient_at(height_m))
