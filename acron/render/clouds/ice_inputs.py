"""The texture and the uniforms of placed cirrus and contrails."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere.density import EXTINCTION_PER_M
from acron.atmosphere.ice_clouds.density_grid import ICE_VOXELS, IceCloud, IceShape
from acron.core.conditions import Vector
from acron.render.gpu.uniforms import UniformValues, declared_floats

_FLOATS = 20
MOST_ICE_CLOUDS = declared_floats("u_ice") // _FLOATS


class IceAtlas:
    """An atlas of ice clouds. `texels` stacks the shapes, and is replaced only when they change."""

    def __init__(self) -> None:
        self._shapes: list[IceShape] = []
        self.texels: NDArray[np.uint8] = np.zeros((1, 1, 1, 1), np.uint8)

    def values(self, clouds: Sequence[IceCloud], camera_m: Vector) -> UniformValues:
        """Return the nearest clouds' uniforms, as `ice_cloud` reads them in `cloud/ice.glsl`."""
        drawn = sorted(clouds, key=lambda one: math.dist(one.middle_m, camera_m))[:MOST_ICE_CLOUDS]
        self._hold([cloud.shape for cloud in drawn])
        rows = np.zeros((MOST_ICE_CLOUDS, _FLOATS))
        for row, cloud in zip(rows, drawn, strict=False):
            shape, (east, north) = cloud.shape, cloud.heading
            x_m, y_m, z_m = np.subtract(camera_m, cloud.middle_m)
            peak_per_m = EXTINCTION_PER_M * cloud.strength * shape.peak_density
            row[:4] = x_m * east + y_m * north, y_m * east - x_m * north, z_m, peak_per_m
            row[4:8] = *shape.size_m, shape.fibrous
            row[8:11], row[12:14] = np.reciprocal(shape.noise_tile_m), cloud.heading
            row[16:19] = np.divide(shape.texels.shape, self.texels.shape[:3])[::-1]
            row[19] = self._shapes.index(shape) / len(self._shapes)
        return {"u_ice": rows.ravel(), "u_ice_count": len(drawn)}

    def _hold(self, shapes: list[IceShape]) -> None:
        if set(shapes) == set(self._shapes):
            return
        self._shapes = list(dict.fromkeys(shapes))
        blocks = np.zeros((len(self._shapes), *ICE_VOXELS) if shapes else (1, 1, 1, 1), np.uint8)
        for block, shape in zip(blocks, self._shapes, strict=False):
            slices, rows, columns = shape.texels.shape
            block[:slices, :rows, :columns] = shape.texels
        self.texels = blocks.reshape(-1, *blocks.shape[2:], 1)
