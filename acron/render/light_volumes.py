"""Swept light for the layer and the heroes, and the atlases that hold the heroes."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere import Clouds, Hero
from acron.atmosphere.carving import carve_hero
from acron.atmosphere.volume_shape import Scalar, VolumeShape
from acron.core.conditions import Vector
from acron.render import layer_light
from acron.render.layer_light import LayerLight
from acron.render.light_sweeps import STALE_BOIL_M, STALE_SHARE, LightVolume, swept

MOST_HEROES = 4
_NO_SHAPE, _NO_LIGHT = np.zeros((1, 1, 1, 4), np.uint8), np.zeros((1, 1, 1, 1), np.uint16)


class Slot(NamedTuple):
    shape: VolumeShape
    light: LightVolume


@dataclass(frozen=True)
class LightVolumes:
    layer: LayerLight
    heroes: dict[Hashable, Slot]
    """As `by_key` has them, in the order in which the atlases stack them along z."""
    shape_atlas: NDArray[np.uint8]
    light_atlas: NDArray[np.uint16]


def by_key(heroes: Iterable[Hero]) -> dict[Hashable, Hero]:
    """Heroes that share a key, as a storm does with itself in a blend, are numbered."""
    counts: defaultdict[Hashable, Iterator[int]] = defaultdict(count)
    return {(hero.key, next(counts[hero.key])): hero for hero in heroes}


def _slot(hero: Hero, clouds: Clouds, to_light: Vector, known: Slot | None) -> Slot:
    state = (
        0.5 * clouds.boil_m / STALE_BOIL_M,
        hero.strength / STALE_SHARE,
        hero.anvil / STALE_SHARE,
    )
    if known and known.shape is hero.shape and known.light.serves(to_light, state):
        return known
    texels = swept(carve_hero(hero, clouds), hero.shape.voxel_size_m, to_light, wrap=False)
    return Slot(hero.shape, LightVolume(texels, to_light, state))


def _stacked(volumes: list[NDArray[Scalar]], empty: NDArray[Scalar]) -> NDArray[Scalar]:
    if len(volumes) < 2:
        return volumes[0] if volumes else empty
    depths, *sides = np.transpose([volume.shape for volume in volumes])
    atlas = np.zeros((depths.sum(), *np.max(sides, axis=1)), empty.dtype)
    for volume, end in zip(volumes, depths.cumsum(), strict=True):
        atlas[end - len(volume) : end, : volume.shape[1], : volume.shape[2]] = volume
    return atlas


def refreshed(
    known: LightVolumes | None,
    clouds: Clouds,
    to_light: Vector,
    camera_m: Vector,
    commanded: bool = False,
) -> LightVolumes:
    """Volumes for these clouds, reusing what still serves of `known`."""
    before = known.heroes if known else {}
    slots = {
        key: _slot(hero, clouds, to_light, before.get(key))
        for key, hero in by_key(clouds.heroes).items()
    }
    # The windows know when they are stale by the time alone.
    lasting = known.layer if known and not (commanded and known.layer.maps) else None
    layer = layer_light.refreshed(lasting, clouds, to_light, camera_m)
    if known and list(slots.items()) == list(before.items()):
        return replace(known, layer=layer)
    if known and [s.shape for s in slots.values()] == [s.shape for s in before.values()]:
        shapes = known.shape_atlas
    else:
        shapes = _stacked([hero.texels for hero in clouds.heroes], _NO_SHAPE)
    lights = _stacked([slot.light.texels for slot in slots.values()], _NO_LIGHT)
    return LightVolumes(layer, slots, shapes, lights)
