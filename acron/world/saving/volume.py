"""A game's `CloudVolume` as it is saved: its voxels as built, and what builds the next ones."""

from typing import Annotated

import numpy as np
from pydantic import Field

from acron.atmosphere import CloudVolume
from acron.core.errors import InputError
from acron.core.settings import Number, SettingsModel, Whole

Triple = tuple[Number, Number, Number]
_VOXEL_BYTES = 6  # a float of distance, then the profile and the type


class SavedVolume(SettingsModel):
    """The settings and metaballs of a `CloudVolume`."""

    size_m: Triple
    resolution: tuple[Whole, Whole, Whole]
    origin_m: Triple
    anchor_m: Triple
    edge_m: Number  # 0: by its size
    floor_m: Number
    threshold: Number
    balls: list[Annotated[list[Number], Field(min_length=8, max_length=8)]]
    built_edge_m: Number
    built_floor_m: Number


def packed_volume(volume: CloudVolume) -> tuple[SavedVolume, bytes]:
    """Return a volume's description and its voxels."""
    shape = volume.freeze()
    saved = SavedVolume(
        size_m=shape.size_m,
        resolution=volume.resolution,
        origin_m=volume.origin,
        anchor_m=volume.anchor,
        edge_m=volume.get_edge_setting(),
        floor_m=volume.floor,
        threshold=volume.threshold,
        balls=[list(ball) for ball in volume.get_primitives()],
        built_edge_m=shape.edge_m,
        built_floor_m=shape.floor_m,
    )
    grids = shape.distance_m.astype("<f4"), shape.profile, shape.cloud_type
    return saved, b"".join(grid.tobytes() for grid in grids)


def unpacked_volume(saved: SavedVolume, voxels: bytes) -> CloudVolume:
    """Return the volume that was packed, without voxelizing it again."""
    volume = CloudVolume(saved.size_m, *saved.resolution)
    grid, count = saved.resolution[::-1], int(np.prod(saved.resolution))
    if len(voxels) != _VOXEL_BYTES * count:
        raise InputError("a volume's voxels do not fill its box")
    distance_m = np.frombuffer(voxels, "<f4", count).astype(np.float32, copy=False).reshape(grid)
    codes = np.frombuffer(voxels, np.uint8, offset=4 * count).reshape(2, *grid)
    volume.edge, volume.floor = saved.built_edge_m, saved.built_floor_m
    volume.load_voxels(distance_m, codes[0], codes[1])

    volume.edge, volume.floor, volume.threshold = saved.edge_m, saved.floor_m, saved.threshold
    volume.origin, volume.anchor = saved.origin_m, saved.anchor_m
    volume.add_primitives(saved.balls)
    return volume
