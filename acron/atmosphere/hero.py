"""A voxel cloud, placed in the world and at some stage of its life."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere.atlas import shape_texels
from acron.atmosphere.volume_shape import VolumeShape, read_only

HERO_ROW = np.dtype(
    [
        ("origin_m", "f8", 3),
        ("size_m", "f8", 3),
        ("voxels", "i8", 3),
        ("first_voxel", "i8"),
        *((name, "f8") for name in ("floor_m", "edge_m", "range_m", "scale", "strength", "anvil")),
    ]
)

_texels: WeakKeyDictionary[VolumeShape, NDArray[np.uint8]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Hero:
    """One shape serves a storm's whole life: it grows by `scale`, and never needs a rebuild."""

    shape: VolumeShape
    origin_m: tuple[float, float, float]
    """Its box's lowest corner."""
    strength: float = 1.0
    """Below 1 its liquid towers shrink and thin, until nothing is left of them at 0."""
    anvil: float = 1.0
    """Likewise for its ice."""
    scale: float = 1.0
    source: Hashable = None
    """What it stays while its shape is rebuilt, if it is."""

    @property
    def key(self) -> Hashable:
        return self.shape if self.source is None else self.source

    @property
    def size_m(self) -> list[float]:
        return [side_m * self.scale for side_m in self.shape.size_m]

    @property
    def middle_m(self) -> list[float]:
        return [low + side / 2 for low, side in zip(self.origin_m, self.size_m, strict=True)]

    @property
    def top_m(self) -> float:
        return self.origin_m[2] + self.size_m[2]

    @property
    def texels(self) -> NDArray[np.uint8]:
        """Packed once for each shape. Python reads the very texels that the GPU does."""
        if self.shape not in _texels:
            _texels[self.shape] = read_only(shape_texels(self.shape))
        return _texels[self.shape]


def distinct_shapes(heroes: Sequence[Hero]) -> tuple[VolumeShape, ...]:
    """In an order that does not depend on the heroes'. The storms of a front share a few."""
    return tuple(sorted({hero.shape for hero in heroes}, key=id))


def hero_rows(heroes: Sequence[Hero]) -> NDArray[np.void]:
    """The heroes in a form that kernels take, with lengths scaled."""
    shapes = distinct_shapes(heroes)
    starts = accumulate((shape.profile.size for shape in shapes), initial=0)
    first_voxels = dict(zip(shapes, starts, strict=False))
    rows = np.zeros(len(heroes), HERO_ROW)
    for index, hero in enumerate(heroes):
        shape, scale = hero.shape, hero.scale
        box = hero.origin_m, hero.size_m, shape.profile.shape[::-1], first_voxels[shape]
        lengths_m = scale * shape.floor_m, scale * shape.edge_m, scale * shape.distance_range_m
        rows[index] = *box, *lengths_m, scale, hero.strength, hero.anvil
    return rows
