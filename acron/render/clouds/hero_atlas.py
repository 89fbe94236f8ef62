"""The layout of the heroes' voxels in the two atlas textures that hold them all."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere.atlas import MAX_LAYERS
from acron.atmosphere.volume import MAX_VOXELS_A_SIDE
from acron.atmosphere.volume_shape import Scalar, VolumeShape, read_only

_MOST_DISTANT_VOXELS = 500_000
_MOST_VOXELS = MAX_VOXELS_A_SIDE**3

Voxels = tuple[int, int, int]  # z, y, x

_halves: WeakKeyDictionary[VolumeShape, VolumeShape] = WeakKeyDictionary()


class AtlasLayout(NamedTuple):
    """An atlas's size, and the corner at which each hero starts in it."""

    size: Voxels
    corners: tuple[Voxels, ...]


def fitted(shapes: Sequence[VolumeShape], near: int) -> list[VolumeShape]:
    """Return the shapes as they are drawn: halved if distant, or if too large together.

    Noise still adds all the billows.
    """
    fitting = list(shapes)
    for index in range(near, len(fitting)):
        while fitting[index].profile.size > _MOST_DISTANT_VOXELS:
            fitting[index] = _half_of(fitting[index])
    while (size := lay_out(fitting, near).size)[0] > MAX_LAYERS or math.prod(size) > _MOST_VOXELS:
        longest = max(range(len(fitting)), key=lambda at: (max(fitting[at].profile.shape), at))
        fitting[longest] = _half_of(fitting[longest])
    return fitting


def _half_of(shape: VolumeShape) -> VolumeShape:
    if shape not in _halves:
        _halves[shape] = _halved(shape)
    return _halves[shape]


def _halved(shape: VolumeShape) -> VolumeShape:
    def means(grid: NDArray[Scalar]) -> NDArray[Scalar]:
        total = np.pad(grid, [(0, side % 2) for side in grid.shape], "edge").astype(np.float32)
        for _ in range(3):
            total = np.moveaxis(total[::2] + total[1::2], 0, -1)
        return read_only((total / 8).astype(grid.dtype))

    distance_m = means(shape.distance_m)
    x_m, y_m, z_m = np.multiply(shape.voxel_size_m, distance_m.shape[::-1]).tolist()
    return replace(
        shape,
        distance_m=distance_m,
        profile=means(shape.profile),
        cloud_type=means(shape.cloud_type),
        size_m=(2 * x_m, 2 * y_m, 2 * z_m),
    )


def lay_out(shapes: Sequence[VolumeShape], near: int) -> AtlasLayout:
    """Place shapes in an atlas. The first `near` get slices of their own, and the rest share."""
    sizes = [shape.profile.shape for shape in shapes]
    _, rows, columns = np.max([(1, 1, 1), *sizes], axis=0).tolist()
    corners: list[Voxels] = []
    z = y = x = top = row_end = 0
    for index, (nz, ny, nx) in enumerate(sizes):
        if x + nx > columns:
            y, x = row_end, 0
        if y + ny > rows or index < near:
            z, y, x, row_end = top, 0, 0, 0
        corners.append((z, y, x))
        top, row_end, x = max(top, z + nz), max(row_end, y + ny), x + nx
    return AtlasLayout(size=(max(top, 1), rows, columns), corners=tuple(corners))


def packed(
    volumes: Sequence[NDArray[Scalar]], layout: AtlasLayout, empty: NDArray[Scalar]
) -> NDArray[Scalar]:
    """Copy volumes into an atlas. With none, return `empty`."""
    if len(volumes) < 2:
        return volumes[0] if volumes else empty
    atlas = np.zeros((*layout.size, empty.shape[-1]), empty.dtype)
    for volume, (z, y, x) in zip(volumes, layout.corners, strict=True):
        nz, ny, nx, _ = volume.shape
        atlas[z : z + nz, y : y + ny, x : x + nx] = volume
    return atlas
