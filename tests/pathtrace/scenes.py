"""The clouds, cameras and suns that are both path traced and drawn."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from acron.atmosphere import Clouds, CloudVolume, Deck, Hero
from acron.atmosphere.layers import low_deck
from acron.physics import direction

PIXELS = 64
ASYMMETRY = 0.85
"""The g of the Henyey-Greenstein phase function that stands for droplets."""

SUNS = {  # Elevation and azimuth. A scene's first camera looks north.
    "front": (30, 160),
    "side": (35, 270),
    "back": (30, 20),
    "high": (65, 110),
    "low side": (8, 100),
    "low back": (12, 345),
}
REPORTED_SUNS = tuple(SUNS)[:3]
TO_SUNS = np.array([direction(*angles) for angles in SUNS.values()], np.float64)
_BASE_M = 1500.0


@dataclass(frozen=True)
class Camera:
    position_m: tuple
    bearing_deg: float
    pitch_deg: float
    half_width: float
    """The tangent of half its field of view."""
    block: int = 1
    """Pictures are compared in squares of this many pixels."""

    @property
    def rays(self):
        """The rays' right, up and centre, as rows."""
        ahead = np.array(direction(self.pitch_deg, self.bearing_deg))
        right = np.array(direction(0.0, self.bearing_deg + 90.0))
        return np.array([self.half_width * right, self.half_width * np.cross(right, ahead), ahead])


@dataclass(frozen=True)
class Scene:
    clouds: Clouds
    low_m: np.ndarray
    high_m: np.ndarray
    cameras: dict
    samples: int
    periodic: bool = False

    def grid(self, voxels=5e6):
        """Extinction per m at voxel centres, [z, y, x], and a voxel's side. It starts at low_m."""
        size_m = self.high_m - self.low_m
        voxel_m = (size_m.prod() / voxels) ** (1 / 3)
        x, y, z = (
            np.arange(low + voxel_m / 2, high, voxel_m)
            for low, high in zip(self.low_m, self.high_m, strict=True)
        )
        planes = [
            self.clouds.extinction_at(np.stack(np.meshgrid(x, y, z_m), -1).reshape(-1, 3))
            for z_m in z
        ]
        return np.array(planes, np.float32).reshape(len(z), len(y), len(x)), voxel_m


@dataclass(frozen=True, eq=False)
class _MappedClouds(Clouds):
    """Clouds on a map of their own, so that one can stand alone."""

    own_map: low_deck.LayerMap = None

    @property
    def layer(self):
        return self.own_map


def _mapped(deck, distance_m, tallness):
    planes = np.broadcast_arrays(0.5 + 0.5 * distance_m / low_deck.LAYER_RANGE_M, tallness)
    texels = np.round(65535 * np.stack(planes, -1).clip(0, 1)).astype(np.uint16)
    texels.flags.writeable = False
    return _MappedClouds(deck=deck, own_map=low_deck.LayerMap(texels, np.zeros(2)))


def _facing(middle_m, width_m, bearing_deg, pitch_deg, distance_m):
    position_m = middle_m - distance_m * np.array(direction(pitch_deg, bearing_deg))
    return Camera(tuple(position_m), bearing_deg, pitch_deg, 0.5 * width_m / distance_m)


def _round_about(clouds, low_m, high_m, samples):
    """A scene whose box and cameras fit the cloud that lies within these bounds."""
    extinction, voxel_m = Scene(clouds, low_m, high_m, {}, 0).grid(3e5)
    filled_m = low_m + voxel_m * np.argwhere(extinction > 0)[:, ::-1]
    low_m, high_m = filled_m.min(0) - voxel_m, filled_m.max(0) + 2 * voxel_m
    middle_m, width_m = (low_m + high_m) / 2, (high_m - low_m).max()
    cameras = {
        "level": _facing(middle_m, width_m, 0, 8, 2.5 * width_m),
        "above": _facing(middle_m, width_m, 130, -35, 2.5 * width_m),
        "below": _facing(middle_m, width_m, 240, 40, 2.5 * width_m),
        "close": _facing(middle_m, 0.45 * width_m, 310, -5, 1.5 * width_m),
    }
    return Scene(clouds, low_m, high_m, cameras, samples)


def _cumulus(at_m, lobes):
    """Lobes are x, y and radius in metres, and tallness."""
    across_m = (
        (np.arange(low_deck.LAYER_TEXELS) + 0.5) * low_deck.LAYER_TILE_M / low_deck.LAYER_TEXELS
    )
    x_m, y_m, radius_m, tallness = np.array(lobes).T[..., None, None]
    distance_m = np.hypot(across_m - at_m - x_m, across_m[:, None] - at_m - y_m) - radius_m
    weight = (distance_m / 1000 + 1.65) ** -8
    tallness = (weight * tallness).sum(0) / weight.sum(0)
    clouds = _mapped(Deck(0.3, _BASE_M, 1300.0), distance_m.min(0), tallness)
    middle_m = np.array([at_m, at_m, _BASE_M + 800])
    return _round_about(clouds, middle_m - 1400, middle_m + 1400, 700)


def _tower(seed, scale, anvil, samples):
    """A storm cell at one stage of its life."""
    shape = CloudVolume.make_cumulonimbus(10000.0, 4500.0, (12.0, 5.0), 1.0, 0.0, seed).freeze()
    hero = Hero(shape, (0.0, 0.0, _BASE_M - scale * shape.floor_m), anvil=anvil, scale=scale)
    nothing_m = np.full((low_deck.LAYER_TEXELS,) * 2, low_deck.LAYER_RANGE_M)
    empty = _mapped(Deck(0.3, _BASE_M, 1300.0), nothing_m, 0.0)
    clouds = _MappedClouds(deck=empty.deck, heroes=(hero,), own_map=empty.layer)
    low_m = np.array(hero.origin_m)
    return _round_about(clouds, low_m, low_m + hero.size_m, samples)


def _slab(optical_depth):
    """A closed, level deck, seen from below, from above and from within."""
    inside_m = np.full((low_deck.LAYER_TEXELS,) * 2, -low_deck.LAYER_RANGE_M)
    below_m = np.linspace((0.0, 0.0, 0.0), (31000.0, 17000.0, 0.0), 400)
    depth_m = 1000.0
    for _ in range(8):
        clouds = _mapped(Deck(1.0, _BASE_M, depth_m, 1.0), inside_m, 1.0)
        depth_m *= (optical_depth / clouds.sun_column(below_m, (0, 0, 1)).mean()) ** 0.7
    top_m, side_m = _BASE_M + clouds.domes.depth_m, low_deck.LAYER_NOISE_TILE_M
    cameras = {
        "below": Camera((0, 0, _BASE_M - 1000), 0, 55, 0.9, 16),
        "above": Camera((0, 0, top_m + 1000), 0, -55, 0.9, 16),
        "inside": Camera((0, 0, _BASE_M + 0.6 * depth_m), 0, 0, 1.5, 16),
    }
    low_m, high_m = np.array([0, 0, _BASE_M]), np.array([side_m, side_m, top_m])
    return Scene(clouds, low_m, high_m, cameras, 60, periodic=True)


_BUILDERS = {
    "cumulus": lambda: _cumulus(
        9000, [(0, 0, 520, 0.7), (380, 150, 330, 0.4), (-300, -250, 300, 0.4)]
    ),
    "puff": lambda: _cumulus(14300, [(0, 0, 260, 0.3), (230, -90, 170, 0.22)]),
    "congestus": lambda: _tower(1, 0.3, 0.0, 600),
    "storm": lambda: _tower(2, 1.0, 1.0, 500),
    "slab 10": lambda: _slab(10),
    "slab 30": lambda: _slab(30),
    "slab 100": lambda: _slab(100),
    "other cumulus": lambda: _cumulus(
        21700, [(60, 0, 450, 0.75), (-330, 120, 340, 0.5), (250, -330, 260, 0.3)]
    ),
    "other congestus": lambda: _tower(7, 0.35, 0.0, 600),
}
HELD_OUT = ("other cumulus", "other congestus")
FITTED = tuple(name for name in _BUILDERS if name not in HELD_OUT)


@cache
def scene_named(name):
    return _BUILDERS[name]()
