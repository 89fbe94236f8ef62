"""The shape of cirrus: ice falls from small heads, and the shear draws it out into fibres."""

import math

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere.ice_clouds.density_grid import ICE_VOXELS, IceShape
from acron.core.arrays import Floats
from acron.core.conditions import Vector
from acron.core.interpolation import mix, smoothstep
from acron.core.jit.kernels import kernel
from acron.core.random import uniforms

_OPTICAL_DEPTH = 0.12  # upward, as the mean over a tuft's trail
_MOST_OPTICAL_DEPTH = 0.4  # as the mean over all the ice
_TRAIL_RADII = 14.0  # a trail's length, in radii of its head
_MOST_FIBRES, _FIBRES_A_TUFT, _FIBRES_A_STRAND = 7200, 360, 12
_POINTS = 64  # along a fibre
_EDDIES, _MOST_RISE_M = 7, 25.0
_DIFFUSE_SHARE = 0.3  # of the ice, that has spread out between the fibres
_MARGIN_VOXELS = (12, 12, 3)
_NOISE_TILE_RADII = (13.0, 2.0, 3.5)


def cirrus(
    heads_m: Floats, radius_m: Floats, depth_m: Floats, seed: int
) -> tuple[IceShape, Vector]:
    """Return a cirrus's shape, and the middle of its box.

    `heads_m` is [xyz, tuft], at the height where each trail ends. The heads lead along x.
    """
    points_m, areas_m2 = _fibres(heads_m, radius_m, depth_m, seed)
    voxels, margin = np.array(ICE_VOXELS[::-1]), np.array(_MARGIN_VOXELS)
    low_m, high_m = points_m.min(axis=(0, 1)), points_m.max(axis=(0, 1))
    voxel_m = (high_m - low_m) / (voxels - 1 - 2 * margin)
    ice_m2 = np.zeros(ICE_VOXELS, np.float32)
    _draw_fibres((points_m - low_m) / voxel_m + margin, areas_m2, ice_m2)
    ice_m2 = _blurred(ice_m2, (1, 1, 0))
    ice_m2 = mix(ice_m2, _blurred(_blurred(ice_m2, (9, 9, 1)), (3, 3, 0)), _DIFFUSE_SHARE)
    # Tufts that crowd together share the air's vapour, and stay thin.
    depths = ice_m2.sum(axis=0) / (voxel_m[0] * voxel_m[1])
    ice_m2 *= min(_MOST_OPTICAL_DEPTH * depths.sum() / (depths**2).sum(), 1.0)
    size_m, tile_m = voxel_m * voxels, np.multiply(_NOISE_TILE_RADII, radius_m.mean())
    shape = IceShape.of(
        ice_m2 / np.float32(voxel_m.prod()), (*size_m.tolist(),), (*tile_m.tolist(),), 1.0
    )
    return shape, (*(0.5 * (low_m + high_m)).tolist(),)


def _fibres(heads_m: Floats, radius_m: Floats, depth_m: Floats, seed: int) -> tuple[Floats, Floats]:
    """Return points, [fibre, point, xyz], and the extinction cross-section of each segment."""
    tufts = len(radius_m)
    fibres = max(min(_FIBRES_A_TUFT, _MOST_FIBRES // tufts), 2)

    def draws(salt: str, count: int, sharing: int) -> Floats:
        """Return draws, [count, tuft, fibre, 1], each shared by so many neighbouring fibres."""
        values = uniforms(seed, salt, count, tufts, -(-fibres // sharing), 1)
        return np.repeat(values, sharing, axis=2)[:, :, :fibres]

    reach, hook, turn, richness, bend = draws("tufts", 5, fibres)
    out, around, fall, speed, weight, fan, late = draws("strands", 7, _FIBRES_A_STRAND)
    aside, ahead, start, end, own, spray = draws("fibres", 6, 1)
    radius, depth = radius_m[:, None, None], depth_m[:, None, None]
    length_m = _TRAIL_RADII * radius * mix(0.6, 1.4, reach)
    along = np.linspace(0.0, 1.0, _POINTS)
    # 0 in the head, and 1 at the foot of the longest fibres.
    fallen = mix(0.08 * start + 0.5 * late**3, mix(0.7, 1.0, fall) * mix(0.8, 1.0, end), along)

    # Crystals fall steadily through a wind that changes steadily, so they lie on a parabola.
    behind_m = length_m * mix(0.75, 1.25, speed) * fallen**2
    veer = math.copysign(1.0, uniforms(seed, "veer", 1)[0] - 0.5) * mix(-0.8, 5.0, hook)
    apart_m = 0.75 * radius * np.sqrt(out) * mix(0.8, 1.8, fallen)
    x_m = apart_m * np.cos(math.tau * around) + 0.3 * radius * (ahead - 0.5) + 0.4 * length_m
    y_m = apart_m * np.sin(math.tau * around) + 0.3 * radius * (aside - 0.5)
    y_m = y_m + veer * radius * (fallen - 0.6 * fallen**2 - 0.3)
    y_m += behind_m * (0.3 * (turn - 0.5) + 0.24 * (fan - 0.5) + 0.05 * (spray - 0.5))
    y_m += 0.3 * radius * fallen * np.sin(math.tau * (bend + behind_m / length_m))
    z_m = depth * (1.0 - 0.12 * out) * (1.0 - fallen)
    points_m = np.stack([x_m - behind_m, y_m, z_m], axis=-1) + heads_m.T[:, None, None]
    points_m += _eddies_m(points_m, float(radius_m.mean()), seed)

    # A fibre is richest near its head, and sublimates as it falls.
    ice = smoothstep(0.0, 0.12, along) * (1.0 - along**2) ** 1.3 * (0.12 + fallen)
    ice = ice + 0.3 * smoothstep(0.0, 0.03, along) * smoothstep(0.16, 0.0, fallen)
    surges = np.sin(math.tau * (fan + 2.3 * fallen)) + np.sin(math.tau * (out + 5.9 * fallen))
    ice = ice * np.exp(2.6 * weight + 1.5 * own + 0.3 * surges)
    whole_m2 = _OPTICAL_DEPTH * mix(0.25, 1.75, richness) * 2.0 * radius * length_m
    ice *= whole_m2 / ice.sum(axis=(1, 2), keepdims=True)
    return points_m.reshape(-1, _POINTS, 3), ice.reshape(-1, _POINTS)


def _eddies_m(points_m: Floats, radius_m: float, seed: int) -> Floats:
    """Return shifts that bend neighbouring fibres together. Stable air damps the vertical ones."""
    across, up, phase, sway = uniforms(seed, "eddies", 4, _EDDIES)
    lengths_m = 26.0 * radius_m * 0.68 ** np.arange(_EDDIES)
    waves = np.array([np.ones(_EDDIES), 2.4 * (across - 0.5), 5.0 * (up - 0.5)]) / lengths_m
    rises_m = np.clip(0.016 * (sway - 0.5) * lengths_m, -_MOST_RISE_M, _MOST_RISE_M)
    shifts_m = np.array([np.zeros(_EDDIES), 0.02 * lengths_m, rises_m])
    turns = (points_m @ waves + phase).astype(np.float32)
    return np.asarray(np.sin(math.tau * turns) @ shifts_m.T)


def _blurred(grid: NDArray[np.float32], reaches: tuple[int, int, int]) -> NDArray[np.float32]:
    """Blur by a triangle of so many voxels along x, y and z. It wraps, within the empty margin."""
    for axis, reach in zip((2, 1, 0), reaches, strict=True):
        if reach:
            side = np.float32(0.25 if reach > 1 else 0.14)
            grid = (1 - 2 * side) * grid + side * (
                np.roll(grid, reach, axis) + np.roll(grid, -reach, axis)
            )
    return grid


@kernel
def _draw_fibres(points: Floats, amounts: Floats, grid: NDArray[np.float32]) -> None:
    """Spread each stretch's amount over the voxels that it crosses."""
    for fibre in range(len(points)):
        for at in range(points.shape[1] - 1):
            x0, y0, z0 = points[fibre, at]
            x1, y1, z1 = points[fibre, at + 1]
            steps = 1 + int(max(abs(x1 - x0), abs(y1 - y0), abs(z1 - z0)) * 1.5)
            for step in range(steps):
                share = step / steps
                x, y, z = mix(x0, x1, share), mix(y0, y1, share), mix(z0, z1, share)
                amount = mix(amounts[fibre, at], amounts[fibre, at + 1], share) / steps
                for corner in range(8):
                    i, j, k = (
                        int(x) + (corner & 1),
                        int(y) + (corner >> 1 & 1),
                        int(z) + (corner >> 2),
                    )
                    grid[k, j, i] += amount * (1 - abs(x - i)) * (1 - abs(y - j)) * (1 - abs(z - k))
