"""Cirrus and contrails: thin ice, held as densities in a box that may be turned to any bearing.

`shaders/cloud/ice.glsl` has the same logic as `_density_at`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere.density import EXTINCTION_PER_M
from acron.atmosphere.noise import clamped_corners, trilinear
from acron.atmosphere.probe import DENSITY, OPTICAL_DEPTH, between_m, mixed_noise
from acron.atmosphere.texel_pool import TexelPool
from acron.atmosphere.volume_shape import read_only
from acron.core.arrays import Floats, Record
from acron.core.conditions import Vector
from acron.core.interpolation import mix
from acron.core.jit.kernels import fast_noalloc_kernel, formula, records

ICE_VOXELS = (32, 256, 512)
"""The most voxels of any shape: up, across and along."""

ICE_COARSE_DEPTHS = (0.8, 0.45)
ICE_FINE_DEPTH = 0.85
"""How far noise moves the density, as a share of it: coarse billows, coarse fibres, and fine."""

ICE_FINE_SCALE = 4.3

_MOST_COLUMN_STEPS = 64
_COLUMN_STEP_M = 15.0
_CLIPPED_SHARE = 1e-4  # of the voxels that hold any ice

ICE_ROW = np.dtype(
    [
        *((name, "f8", 3) for name in ("middle_m", "size_m", "voxels", "noise_per_m")),
        *((name, "f8") for name in ("east", "north", "peak_density", "fibrous", "offset")),
    ]
)


@dataclass(frozen=True, eq=False)
class IceShape:
    """A grid of ice densities. Its axes run along its bearing, to the left of that, and up."""

    texels: NDArray[np.uint8]  # [z, y, x]: the root of the density over its peak; 0 on every face
    size_m: Vector
    peak_density: float
    noise_tile_m: Vector
    fibrous: float  # its noise is billows at 0 and fibres at 1

    @classmethod
    def of(
        cls,
        extinction_per_m: NDArray[np.float32],
        size_m: Vector,
        noise_tile_m: Vector,
        fibrous: float,
    ) -> Self:
        peak_per_m = float(np.quantile(extinction_per_m[extinction_per_m > 0], 1 - _CLIPPED_SHARE))
        shares = np.sqrt(np.clip(extinction_per_m[1:-1, 1:-1, 1:-1] / peak_per_m, 0.0, 1.0))
        texels = read_only(np.pad(np.rint(255 * shares).astype(np.uint8), 1))
        return cls(
            texels=texels,
            size_m=size_m,
            peak_density=peak_per_m / EXTINCTION_PER_M,
            noise_tile_m=noise_tile_m,
            fibrous=fibrous,
        )


@dataclass(frozen=True)
class IceCloud:
    """An `IceShape`, placed in the world."""

    shape: IceShape
    middle_m: Vector  # of its box
    bearing_deg: float
    strength: float = 1.0

    @property
    def heading(self) -> tuple[float, float]:
        """The unit vector of the bearing, east and north."""
        return math.sin(math.radians(self.bearing_deg)), math.cos(math.radians(self.bearing_deg))


_POOL = TexelPool[IceShape](lambda shape: shape.texels)


def ice_rows(clouds: Sequence[IceCloud]) -> tuple[NDArray[np.void], NDArray[np.uint8]]:
    """Return each cloud's `ICE_ROW`, and the buffer of all their texels.

    Keep the clouds alive while the buffer is in use.
    """
    buffer, spans = _POOL.locate([cloud.shape for cloud in clouds])
    return records(map(_row, clouds, spans), ICE_ROW), buffer


def _row(cloud: IceCloud, span: slice) -> tuple[float, ...]:
    shape = cloud.shape
    box = *cloud.middle_m, *shape.size_m, *shape.texels.shape[::-1]
    noise_per_m = (1.0 / side_m for side_m in shape.noise_tile_m)
    peak = cloud.strength * shape.peak_density
    return *box, *noise_per_m, *cloud.heading, peak, shape.fibrous, span.start


@formula
def _to_local(cloud: Record, x: float, y: float, z: float) -> Vector:
    return x * cloud["east"] + y * cloud["north"], y * cloud["east"] - x * cloud["north"], z


@formula
def _density_at(
    cloud: Record,
    texels: NDArray[np.uint8],
    noise: NDArray[np.uint8],
    x_m: float,
    y_m: float,
    z_m: float,
) -> float:
    """Return the density at a point in metres from the cloud's middle, along its own axes."""
    size_m, per_m = cloud["size_m"], cloud["noise_per_m"]
    u, v, w = 0.5 + x_m / size_m[0], 0.5 + y_m / size_m[1], 0.5 + z_m / size_m[2]
    if not (min(u, v, w) > 0.0 and max(u, v, w) < 1.0):
        return 0.0
    nx, ny, nz = int(cloud["voxels"][0]), int(cloud["voxels"][1]), int(cloud["voxels"][2])
    corners, weights = clamped_corners((nx, ny, nz), 1, u * nx - 0.5, v * ny - 0.5, w * nz - 0.5)
    root = trilinear(texels, int(cloud["offset"]), corners, weights)
    density = cloud["peak_density"] * root * root
    coarse_depth = mix(*ICE_COARSE_DEPTHS, cloud["fibrous"])
    for scale, depth in ((1.0, coarse_depth), (ICE_FINE_SCALE, ICE_FINE_DEPTH)):
        at = scale * x_m * per_m[0], scale * y_m * per_m[1], scale * z_m * per_m[2]
        density *= 1.0 + depth * (2.0 * mixed_noise(noise, *at, cloud["fibrous"]) - 1.0)
    return float(density)


@fast_noalloc_kernel
def add_ice(
    clouds: NDArray[np.void],
    texels: NDArray[np.uint8],
    noise: NDArray[np.uint8],
    probes: Floats,
    toward: Vector,
    enough: float,
) -> None:
    """Add to the densities and optical depths that `fill_probes` has written."""
    for index in range(clouds.size):
        cloud = clouds[index]
        middle_m, ray = cloud["middle_m"], _to_local(cloud, *toward)
        for at in range(len(probes)):
            x_m, y_m, z_m = point_m = _to_local(
                cloud,
                probes[at, 0] - middle_m[0],
                probes[at, 1] - middle_m[1],
                probes[at, 2] - middle_m[2],
            )
            probes[at, DENSITY] = min(
                probes[at, DENSITY] + _density_at(cloud, texels, noise, *point_m), 1.0
            )
            from_m, to_m = 0.0, 1e9 if enough > 0.0 else 0.0
            for axis in range(3):
                half_m = 0.5 * cloud["size_m"][axis]
                span_m = between_m(point_m[axis], ray[axis], -half_m, half_m)
                from_m, to_m = max(from_m, span_m[0]), min(to_m, span_m[1])
            if from_m >= to_m:
                continue
            step_m = max((to_m - from_m) / _MOST_COLUMN_STEPS, _COLUMN_STEP_M)
            t_m, depth = from_m + 0.5 * step_m, probes[at, OPTICAL_DEPTH]
            while t_m < to_m:
                on_ray_m = x_m + t_m * ray[0], y_m + t_m * ray[1], z_m + t_m * ray[2]
                depth += EXTINCTION_PER_M * step_m * _density_at(cloud, texels, noise, *on_ray_m)
                t_m += step_m
            probes[at, OPTICAL_DEPTH] = min(depth, enough)
