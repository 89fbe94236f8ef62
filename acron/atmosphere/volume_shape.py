"""A voxelised cloud that no longer changes, and so may pass between threads."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Scalar = TypeVar("Scalar", bound=np.generic)


@dataclass(frozen=True, eq=False)
class VolumeShape:
    """Read-only voxels, indexed [z, y, x], with values at voxel centres."""

    distance_m: NDArray[np.float32]  # to the envelope; negative inside
    profile: NDArray[np.uint8]  # 0 at the envelope, 255 from `edge_m` inside it
    cloud_type: NDArray[np.uint8]  # 0 cumulus, 255 cumulonimbus
    size_m: tuple[float, float, float]
    edge_m: float
    floor_m: float  # above the bottom of the box
    distance_range_m: float  # the largest distance that an atlas holds
    version: int

    @property
    def voxel_size_m(self) -> tuple[float, float, float]:
        nz, ny, nx = self.distance_m.shape
        return self.size_m[0] / nx, self.size_m[1] / ny, self.size_m[2] / nz

    @cached_property
    def occupied(self) -> int:
        """The number of voxels inside the envelope."""
        return int(np.count_nonzero(self.distance_m < 0.0))

    @cached_property
    def heights_m(self) -> tuple[float, float]:
        """The envelope's lowest and highest points above the bottom of the box; 0 if empty."""
        nearest_m = self.distance_m.min(axis=(1, 2))
        filled = np.flatnonzero(nearest_m < 0.0)
        if len(filled) == 0:
            return 0.0, 0.0
        # The clear slice next to each end tells how far off the cloud is.
        side_m, below, above = self.voxel_size_m[2], filled[0] - 1, filled[-1] + 1
        base_m, top_m = 0.0, self.size_m[2]
        if below >= 0:
            base_m = (below + 0.5) * side_m + nearest_m[below]
        if above < len(nearest_m):
            top_m = (above + 0.5) * side_m - nearest_m[above]
        return float(max(base_m, self.floor_m)), float(top_m)

    def copy(self) -> "VolumeShape":
        return replace(
            self,
            distance_m=read_only(self.distance_m.copy()),
            profile=read_only(self.profile.copy()),
            cloud_type=read_only(self.cloud_type.copy()),
        )


def read_only(array: NDArray[Scalar]) -> NDArray[Scalar]:
    """Return a read-only view, so that a kernel compiles once for writable arrays and others."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
