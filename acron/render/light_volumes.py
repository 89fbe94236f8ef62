"""Swept light for the layer and the heroes: slow to make, so kept until it is out of date."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere import Clouds, Hero
from acron.atmosphere.atlas import light_texels
from acron.atmosphere.carving import Block, carve_hero, carve_layer
from acron.atmosphere.layer import LAYER_TEXELS, LAYER_TILE_M
from acron.atmosphere.light_sweep import sweep_light
from acron.atmosphere.volume_shape import Scalar, VolumeShape
from acron.core.conditions import Vector

MOST_HEROES = 4
_LAYER_SLICES = 16
_NO_SHAPE, _NO_LIGHT = np.zeros((1, 1, 1, 4), np.uint8), np.zeros((1, 1, 1, 1), np.uint16)
_STALE_TURN = math.radians(0.5)
_STALE_SHAPE_M = 12.0
_STALE_BOIL_M = 40.0
_STALE_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class LightVolume:
    texels: NDArray[np.uint16]
    to_light: Vector
    state: tuple[float, ...]
    """What else it was made from, in units of the change that makes it stale."""

    def serves(self, to_light: Vector, state: tuple[float, ...]) -> bool:
        return math.dist(to_light, self.to_light) < _STALE_TURN and math.dist(state, self.state) < 1


class Slot(NamedTuple):
    shape: VolumeShape
    light: LightVolume


@dataclass(frozen=True)
class LightVolumes:
    layer: LightVolume
    heroes: dict[Hashable, Slot]
    """By `Hero.key`, in the order in which the atlases stack them along z."""
    shape_atlas: NDArray[np.uint8]
    light_atlas: NDArray[np.uint16]


def _sweep(
    profile: NDArray[np.uint8], voxel_m: Vector, to_light: Vector, *, wrap: bool
) -> NDArray[np.uint16]:
    depth_m = np.empty(profile.shape, np.float32)
    sweep_light(profile, voxel_m, to_light, depth_m, wrap=wrap)
    return light_texels(depth_m)[..., None]


def _layer(clouds: Clouds, to_light: Vector, known: LightVolume | None) -> LightVolume:
    # Once the deck has closed, spreading it further changes nothing.
    spread_m, gain_m, bias_m, *_ = clouds.domes
    shape_m = min(spread_m, 3000.0), gain_m, bias_m
    state = (
        clouds.boil_m / _STALE_BOIL_M,
        clouds.deck.stratiform / _STALE_SHARE,
        *(metres / _STALE_SHAPE_M for metres in shape_m),
    )
    if known and known.serves(to_light, state):
        return known
    side_m = LAYER_TILE_M / LAYER_TEXELS
    voxel_m = side_m, side_m, clouds.domes.depth_m / _LAYER_SLICES
    profile = carve_layer(
        clouds,
        Block((0.0, 0.0), side_m, LAYER_TEXELS, 0.0, voxel_m[2], _LAYER_SLICES),
        np.array([spread_m, 0.0, clouds.deck.depth_m, clouds.deck.stratiform]).reshape(4, 1, 1),
    )
    return LightVolume(_sweep(profile, voxel_m, to_light, wrap=True), to_light, state)


def _slot(hero: Hero, clouds: Clouds, to_light: Vector, known: Slot | None) -> Slot:
    state = (
        0.5 * clouds.boil_m / _STALE_BOIL_M,
        hero.strength / _STALE_SHARE,
        hero.anvil / _STALE_SHARE,
    )
    if known and known.shape is hero.shape and known.light.serves(to_light, state):
        return known
    texels = _sweep(carve_hero(hero, clouds), hero.shape.voxel_size_m, to_light, wrap=False)
    return Slot(hero.shape, LightVolume(texels, to_light, state))


def _stacked(volumes: list[NDArray[Scalar]], empty: NDArray[Scalar]) -> NDArray[Scalar]:
    if len(volumes) < 2:
        return volumes[0] if volumes else empty
    depths, *sides = np.transpose([volume.shape for volume in volumes])
    atlas = np.zeros((depths.sum(), *np.max(sides, axis=1)), empty.dtype)
    for volume, end in zip(volumes, depths.cumsum(), strict=True):
        atlas[end - len(volume) : end, : volume.shape[1], : volume.shape[2]] = volume
    return atlas


def refreshed(known: LightVolumes | None, clouds: Clouds, to_light: Vector) -> LightVolumes:
    """Volumes for these clouds, reusing what still serves of `known`."""
    before = known.heroes if known else {}
    slots = {h.key: _slot(h, clouds, to_light, before.get(h.key)) for h in clouds.heroes}
    layer = _layer(clouds, to_light, known.layer if known else None)
    if known and list(slots.items()) == list(before.items()):
        return replace(known, layer=layer)
    if known and [s.shape for s in slots.values()] == [s.shape for s in before.values()]:
        shapes = known.shape_atlas
    else:
        shapes = _stacked([hero.texels for hero in clouds.heroes], _NO_SHAPE)
    lights = _stacked([slot.light.texels for slot in slots.values()], _NO_LIGHT)
    return LightVolumes(layer, slots, shapes, lights)
