"""A hero cloud: a voxel shape, placed in the world and at some stage of its life."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere.atlas import shape_texels
from acron.atmosphere.texel_pool import TexelPool
from acron.atmosphere.volume_shape import VolumeShape
from acron.core.jit.kernels import records

HERO_ROW = np.dtype(
    [
        ("origin_m", "f8", 3),
        ("size_m", "f8", 3),
        ("voxels", "f8", 3),
        ("offset", "f8"),  # of its first texel, in the buffer that comes with the rows
        *((name, "f8") for name in ("floor_m", "edge_m", "range_m", "scale", "strength", "anvil")),
    ]
)

_POOL = TexelPool(shape_texels)


@dataclass(frozen=True)
class Hero:
    """A placed voxel cloud. A storm grows by `scale`, so one shape serves its whole life."""

    shape: VolumeShape
    origin_m: tuple[float, float, float]
    """The lowest corner of its box."""
    strength: float = 1.0
    """The liquid towers' strength. Below 1 they shrink and thin, and at 0 they are gone."""
    anvil: float = 1.0
    """The ice's strength, which acts as `strength` does."""
    scale: float = 1.0
    source: Hashable = None
    """The cloud's identity across rebuilds of its shape, if it has any."""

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

    def raised(self, by_m: float) -> "Hero":
        x_m, y_m, z_m = self.origin_m
        return replace(self, origin_m=(x_m, y_m, z_m + float(by_m)))

    @property
    def texels(self) -> NDArray[np.uint8]:
        """The `shape_texels`, which the GPU gets too. They are valid while the shape lives."""
        buffer, (span,) = _POOL.locate([self.shape])
        return buffer[span].reshape(*self.shape.profile.shape, 4)


def hero_rows(heroes: Sequence[Hero]) -> tuple[NDArray[np.void], NDArray[np.uint8]]:
    """Return each hero's `HERO_ROW`, with lengths scaled, and the buffer of all their texels.

    Keep the heroes alive while the buffer is in use.
    """
    buffer, spans = _POOL.locate([hero.shape for hero in heroes])
    return records(map(_row, heroes, spans), HERO_ROW), buffer


def _row(hero: Hero, span: slice) -> tuple[float, ...]:
    shape, scale = hero.shape, hero.scale
    box = *hero.origin_m, *hero.size_m, *shape.profile.shape[::-1], span.start
    lengths_m = scale * shape.floor_m, scale * shape.edge_m, scale * shape.distance_range_m
    return *box, *lengths_m, scale, hero.strength, hero.anvil
