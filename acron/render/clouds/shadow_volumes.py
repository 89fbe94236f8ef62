"""Swept light for the layer and the heroes, and the atlases that hold the heroes."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere import Clouds, Hero
from acron.atmosphere.bake import bake_hero
from acron.atmosphere.volume_shape import VolumeShape
from acron.core.conditions import Vector
from acron.render.clouds import layer_shadows
from acron.render.clouds.hero_atlas import AtlasLayout, fitted, lay_out, packed
from acron.render.clouds.hero_lod import NEAR_HEROES
from acron.render.clouds.layer_shadows import LayerLight
from acron.render.clouds.sheet_shadows import SheetShadows
from acron.render.clouds.swept_light import STALE_NOISE_OFFSET_M, STALE_SHARE, LightVolume, swept

_NO_SHAPE, _NO_LIGHT = np.zeros((1, 1, 1, 4), np.uint8), np.zeros((1, 1, 1, 1), np.uint16)


class Slot(NamedTuple):
    shape: VolumeShape
    light: LightVolume


@dataclass(frozen=True)
class LightVolumes:
    layer: LayerLight
    heroes: dict[Hashable, Slot]
    """As `by_key` has them, in the atlases' order: the near ones, and then the distant."""
    layout: AtlasLayout
    shape_atlas: NDArray[np.uint8]
    light_atlas: NDArray[np.uint16]
    sheet: SheetShadows | None = None


def by_key(heroes: Iterable[Hero]) -> dict[Hashable, Hero]:
    """Heroes that share a key, as a storm does with itself in a blend, are numbered."""
    counts: defaultdict[Hashable, Iterator[int]] = defaultdict(count)
    return {(hero.key, next(counts[hero.key])): hero for hero in heroes}


def _in_atlas_order(
    ranked: dict[Hashable, Hero], known: Iterable[Hashable]
) -> dict[Hashable, Hero]:
    """The near and the distant each keep their known order, for a new one remakes the atlases."""
    places, keys = {key: place for place, key in enumerate(known)}, list(ranked)
    near, distant = (
        sorted(group, key=lambda key: places.get(key, len(places)))
        for group in (keys[:NEAR_HEROES], keys[NEAR_HEROES:])
    )
    keys = near + distant
    shapes = fitted([ranked[key].shape for key in keys], NEAR_HEROES)
    return {key: replace(ranked[key], shape=shape) for key, shape in zip(keys, shapes, strict=True)}


def _slot(hero: Hero, clouds: Clouds, to_light: Vector, known: Slot | None) -> Slot:
    state = (
        0.5 * clouds.noise_offset_m / STALE_NOISE_OFFSET_M,
        hero.strength / STALE_SHARE,
        hero.anvil / STALE_SHARE,
    )
    if known and known.shape is hero.shape and known.light.serves(to_light, state):
        return known
    texels = swept(bake_hero(hero, clouds), hero.shape.voxel_size_m, to_light, wrap=False)
    return Slot(hero.shape, LightVolume(texels, to_light, state))


def refreshed(
    known: LightVolumes | None,
    clouds: Clouds,
    to_light: Vector,
    camera_m: Vector,
    commanded: bool = False,
) -> LightVolumes:
    """Volumes for clouds whose nearest heroes come first, reusing what serves of `known`."""
    before = known.heroes if known else {}
    heroes = _in_atlas_order(by_key(clouds.heroes), before)
    slots = {key: _slot(hero, clouds, to_light, before.get(key)) for key, hero in heroes.items()}
    # The windows know when they are stale by the time alone.
    lasting = known.layer if known and not (commanded and known.layer.maps) else None
    layer = layer_shadows.refreshed(lasting, clouds, to_light, camera_m)
    if known and list(slots.items()) == list(before.items()):
        return replace(known, layer=layer)
    shapes = [slot.shape for slot in slots.values()]
    if known and shapes == [slot.shape for slot in before.values()]:
        layout, shape_atlas = known.layout, known.shape_atlas
    else:
        layout = lay_out(shapes, NEAR_HEROES)
        shape_atlas = packed([hero.texels for hero in heroes.values()], layout, _NO_SHAPE)
    light_atlas = packed([slot.light.texels for slot in slots.values()], layout, _NO_LIGHT)
    return LightVolumes(layer, slots, layout, shape_atlas, light_atlas)
