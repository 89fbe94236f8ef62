"""A volume's cached depths of cloud toward the light, and when they are renewed."""

import math

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere.light_sweep import LightSweep
from acron.atmosphere.volume_shape import VolumeShape

_COS_SWEEP_AGAIN = math.cos(math.radians(0.5))
_COS_START_OVER = math.cos(math.radians(2.0))


class SelfShadow:
    """A double-buffered grid of light depths: one stays in use while a sweep fills the other."""

    def __init__(self, grid: tuple[int, int, int]) -> None:
        self.version = 0
        self.to_light = np.array([0.0, 0.0, 1.0])
        """The light's direction in the last finished sweep."""
        self._grid = grid
        self._swept_m: NDArray[np.float32] | None = None
        self._spare_m: NDArray[np.float32] | None = None
        self._sweep: LightSweep | None = None
        self._is_stale = True

    @property
    def depth_m(self) -> NDArray[np.float32]:
        """The depths, [z, y, x]. They are 0 until a sweep has finished."""
        if self._swept_m is None:
            return np.broadcast_to(np.float32(0.0), self._grid)
        return self._swept_m

    def clear(self) -> None:
        if self._swept_m is not None:
            self._swept_m = None
            self.version += 1

    def note_new_shape(self) -> None:
        self._sweep, self._is_stale = None, True

    def update(self, shape: VolumeShape, to_light: NDArray[np.float64], max_slices: int) -> bool:
        """Do the work of `CloudVolume.update_light`, for a unit vector."""
        if self._is_stale:
            max_slices = 0
        elif self._sweep is None and to_light @ self.to_light >= _COS_SWEEP_AGAIN:
            return False
        if self._spare_m is None:
            self._spare_m = np.empty(self._grid, np.float32)
        if self._sweep is None or to_light @ self._sweep.to_light < _COS_START_OVER:
            self._sweep = LightSweep(shape.profile, shape.voxel_size_m, to_light, self._spare_m)
        if not self._sweep.advance(max_slices):
            return False
        self._swept_m, self._spare_m = self._spare_m, self._swept_m
        self.to_light, self._sweep, self._is_stale = self._sweep.to_light, None, False
        self.version += 1
        return True
