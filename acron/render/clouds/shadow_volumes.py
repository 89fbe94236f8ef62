"""All cached optical depth toward the key light, and the atlases that hold the heroes."""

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
from acron.render.clouds.layer_shadows import LayerShadows
from acron.render.clouds.optical_depth import (
    STALE_NOISE_OFFSET_M,
    STALE_SHARE,
    OpticalDepthVolume,
    swept_optical_depth,
    volume_key,
)
from acron.render.clouds.sheet_shadows import SheetShadows

_NO_SHAPE, _NO_LIGHT = np.zeros((1, 1, 1, 4), np.uint8), np.zeros((1, 1, 1, 1), np.uint16)


class HeroSlot(NamedTuple):
    """A hero's shape as it is drawn, and its shadow volume."""

    shape: VolumeShape
    light: OpticalDepthVolume


@dataclass(frozen=True)
class ShadowVolumes:
    """The shadows of the low deck, the heroes and a sheet."""

    layer: LayerShadows
    heroes: dict[Hashable, HeroSlot]
    """The slots by `by_key`'s keys, in the atlases' order: near heroes, then distant ones."""
    layout: AtlasLayout
    shape_atlas: NDArray[np.uint8]
    light_atlas: NDArray[np.uint16]
    sheet: SheetShadows | None = None


def by_key(heroes: Iterable[Hero]) -> dict[Hashable, Hero]:
    """Index heroes by key, numbering any that share one, as a storm blended with itself does."""
    counts: defaultdict[Hashable, Iterator[int]] = defaultdict(count)
    return {(hero.key, next(counts[hero.key])): hero for hero in heroes}


def _in_atlas_order(
    ranked: dict[Hashable, Hero], cached: Iterable[Hashable]
) -> dict[Hashable, Hero]:
    """Order the near and the distant heroes as before, since a new order rebuilds the atlases."""
    places, keys = {key: place for place, key in enumerate(cached)}, list(ranked)
    near, distant = (
        sorted(group, key=lambda key: places.get(key, len(places)))
        for group in (keys[:NEAR_HEROES], keys[NEAR_HEROES:])
    )
    keys = near + distant
    shapes = fitted([ranked[key].shape for key in keys], NEAR_HEROES)
    return {key: replace(ranked[key], shape=shape) for key, shape in zip(keys, shapes, strict=True)}


def _slot(hero: Hero, clouds: Clouds, to_light: Vector, cached: HeroSlot | None) -> HeroSlot:
    drifts = (
        0.5 * clouds.noise_offset_m / STALE_NOISE_OFFSET_M,
        hero.strength / STALE_SHARE,
        hero.anvil / STALE_SHARE,
    )
    key = volume_key((hero.shape,), to_light, drifts)
    if cached and cached.light.key.matches(key):
        return cached
    profile = bake_hero(hero, clouds)
    light = swept_optical_depth(key, profile, hero.shape.voxel_size_m, to_light, wrap=False)
    return HeroSlot(shape=hero.shape, light=light)


def refreshed(
    cached: ShadowVolumes | None,
    clouds: Clouds,
    to_light: Vector,
    camera_m: Vector,
    revision: int = 0,
) -> ShadowVolumes:
    """Return shadows for clouds whose nearest heroes come first, reusing what is valid.

    `revision` is the snapshot's, which changes with each command.
    """
    before = cached.heroes if cached else {}
    heroes = _in_atlas_order(by_key(clouds.heroes), before)
    slots = {key: _slot(hero, clouds, to_light, before.get(key)) for key, hero in heroes.items()}
    layer = layer_shadows.refreshed(
        cached.layer if cached else None, clouds, to_light, camera_m, revision
    )
    if cached and list(slots.items()) == list(before.items()):
        return replace(cached, layer=layer)
    shapes = [slot.shape for slot in slots.values()]
    if cached and shapes == [slot.shape for slot in before.values()]:
        layout, shape_atlas = cached.layout, cached.shape_atlas
    else:
        layout = lay_out(shapes, NEAR_HEROES)
        shape_atlas = packed([hero.texels for hero in heroes.values()], layout, _NO_SHAPE)
    light_atlas = packed([slot.light.texels for slot in slots.values()], layout, _NO_LIGHT)
    return ShadowVolumes(
        layer=layer, heroes=slots, layout=layout, shape_atlas=shape_atlas, light_atlas=light_atlas
    )
