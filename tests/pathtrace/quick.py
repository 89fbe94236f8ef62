"""A path tracer that is quick enough to fit to. `compare.py` measures it against Mitsuba.

One camera path serves every sun, whose optical depths are tabulated. After a few bounces the
medium is swapped for a similar one: thinner, and less forward scattering, with the same
extinction x (1 - asymmetry).
"""

import math

import numpy as np
from numba import njit
from scenes import ASYMMETRY, PIXELS, TO_SUNS
from scipy import ndimage

_EXACT_BOUNCES, _ISOTROPIC_BOUNCES = 6, 16
_DARK_DEPTH = 60.0


@njit(fastmath=True, error_model="numpy", inline="always")
def _voxel(shape, x, y, z, periodic):
    """The indices of a point that is given in voxels; the first is -1 outside the grid."""
    nz, ny, nx = shape
    if periodic:
        x, y = x - nx * math.floor(x / nx), y - ny * math.floor(y / ny)
        return (int(z) if 0 <= z < nz else -1), min(int(y), ny - 1), min(int(x), nx - 1)
    inside = 0 <= x < nx and 0 <= y < ny and 0 <= z < nz
    return (int(z) if inside else -1), int(y), int(x)


@njit(fastmath=True, error_model="numpy")
def _sun_depths(grid, to_suns, periodic):
    depths = np.zeros((*grid.shape, len(to_suns)), np.float32)
    for k, j, i in np.argwhere(grid > 0):
        for sun, (east, north, up) in enumerate(to_suns):
            depth, t = 0.5 * grid[k, j, i], 1.0
            while depth < _DARK_DEPTH:
                x, y, z = i + 0.5 + t * east, j + 0.5 + t * north, k + 0.5 + t * up
                at = _voxel(grid.shape, x, y, z, periodic)
                if at[0] < 0:
                    break
                depth += max(grid[at], 0.0)
                t += max(1.0, -grid[at])
            depths[k, j, i, sun] = depth
    return depths


@njit(fastmath=True, error_model="numpy", inline="always")
def _draw(state):
    """Xorshift: the next state, and three uniform numbers."""
    state ^= state << np.uint64(13)
    state ^= state >> np.uint64(7)
    state ^= state << np.uint64(17)
    bits = np.int64((state * np.uint64(0x2545F4914F6CDD1D)) >> np.uint64(1))
    mask, unit = (1 << 21) - 1, 0.5**21
    return state, ((bits >> 42) + 0.5) * unit, (bits >> 21 & mask) * unit, (bits & mask) * unit


@njit(fastmath=True, error_model="numpy", inline="always")
def _scattered(u, v, w, g, first, second):
    cosine = 2 * first - 1
    if g > 0:
        cosine = (1 + g * g - ((1 - g * g) / (1 + g * cosine)) ** 2) / (2 * g)
    sine, turn = math.sqrt(max(1 - cosine * cosine, 0.0)), np.float32(math.tau * second)
    p, q = sine * math.cos(turn), sine * math.sin(turn)
    sign = 1.0 if w >= 0 else -1.0
    a = -1 / (sign + w)
    return (
        p * (1 + sign * u * u * a) + q * u * v * a + cosine * u,
        p * sign * u * v * a + q * (sign + v * v * a) + cosine * v,
        -p * sign * u - q * v + cosine * w,
    )


@njit(fastmath=True, error_model="numpy")
def _follow(grid, densest, depths, to_suns, periodic, start, ray, state, out):
    """Add one path's radiance under each sun to `out`, and last whether it met cloud."""
    (x, y, z), (u, v, w) = start, ray
    bounces, g, thinning = 0, ASYMMETRY, 1.0
    while True:
        state, flight, accept, _ = _draw(state)
        t = -math.log(np.float32(flight)) / (densest * thinning)
        x, y, z = x + t * u, y + t * v, z + t * w
        # The nearest voxel to a jittered point is on average a trilinear fetch.
        state, a, b, c = _draw(state)
        k, j, i = _voxel(grid.shape, x + a - 0.5, y + b - 0.5, z + c - 0.5, periodic)
        if k < 0:
            if _voxel(grid.shape, x, y, z, periodic)[0] < 0:
                return state
            continue
        here = grid[k, j, i]
        if here < 0:
            x, y, z = x - here * u, y - here * v, z - here * w
        if accept * densest >= here:
            continue
        bounces += 1
        out[-1] += bounces == 1
        next_g = g if bounces < _EXACT_BOUNCES else 0.5 if bounces < _ISOTROPIC_BOUNCES else 0.0
        thinning = (1 - ASYMMETRY) / (1 - next_g)
        for sun in range(len(to_suns)):
            depth = thinning * depths[k, j, i, sun]
            if depth < thinning * _DARK_DEPTH and depth < 12:
                cosine = u * to_suns[sun, 0] + v * to_suns[sun, 1] + w * to_suns[sun, 2]
                spread = 1 + g * g - 2 * g * cosine
                phase = (1 - g * g) / (4 * math.pi * spread * math.sqrt(spread))
                out[sun] += phase * math.exp(np.float32(-depth))
        state, a, b, _ = _draw(state)
        u, v, w = _scattered(u, v, w, g, a, b)
        g = next_g


@njit(fastmath=True, error_model="numpy")
def _picture(grid, depths, to_suns, periodic, eye, rays, samples, seed):
    sums = np.zeros((PIXELS, PIXELS, len(to_suns) + 1))
    state, densest, sides = np.uint64(seed * 0x9E3779B97F4A7C1), grid.max(), grid.shape[::-1]
    ray = np.empty(3)
    for row, column, _ in np.ndindex(PIXELS, PIXELS, samples):
        state, a, b, _ = _draw(state)
        right, up = 2 * (column + a) / PIXELS - 1, 1 - 2 * (row + b) / PIXELS
        for axis in range(3):
            ray[axis] = right * rays[0, axis] + up * rays[1, axis] + rays[2, axis]
        length = math.sqrt(ray[0] ** 2 + ray[1] ** 2 + ray[2] ** 2)
        u, v, w = ray[0] / length, ray[1] / length, ray[2] / length
        t = 0.0
        for axis in range(2 if periodic else 0, 3):
            t = max(t, length * min(-eye[axis] / ray[axis], (sides[axis] - eye[axis]) / ray[axis]))
        start, out = (eye[0] + t * u, eye[1] + t * v, eye[2] + t * w), sums[row, column]
        state = _follow(grid, densest, depths, to_suns, periodic, start, (u, v, w), state, out)
    return sums / samples


def trace(scene, first_samples):
    """Return two independent pictures for each camera: [half, suns then opacity, row, column]."""
    extinction, voxel_m = scene.grid(3e5 if scene.periodic else 5e6)
    # Cloud holds its optical depth across a voxel, and clear air minus the voxels safe to skip.
    clear = 0 if scene.periodic else ndimage.distance_transform_cdt(extinction == 0)
    grid = (extinction * voxel_m - np.maximum(clear - 3, 0)).astype(np.float32)
    depths = _sun_depths(grid, TO_SUNS, scene.periodic)
    pictures = {}
    for name, camera in scene.cameras.items():
        eye = (camera.position_m - scene.low_m) / voxel_m
        view = (
            TO_SUNS,
            scene.periodic,
            eye,
            camera.rays,
            (scene.samples if pictures else first_samples) // 2,
        )
        halves = [_picture(grid, depths, *view, seed) for seed in (1, 2)]
        pictures[name] = np.moveaxis(np.array(halves, np.float32), -1, 1)
    return pictures
