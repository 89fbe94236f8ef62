"""Finds the ground among a scene's triangles, and leaves out what stands on it.

Triangles that face up, and share corners, make a surface. Walls keep a roof apart from the floor.
A surface is ground if it is broad, and either lowest or rising out of other ground.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from acron.core.arrays import Floats
from acron.core.jit.kernels import formula, kernel
from acron.terrain.noise import Grid
from acron.terrain.scene_ground import MOST_NODES, SceneGround

Indices = NDArray[np.int64]

LEAST_GROUND_M = 10.0  # across: a narrower surface is a prop's
STEP_M = 2.0  # a surface no higher than this over the ground is more ground
_BROAD_M = 50.0  # across: a narrower surface high in the air is a wing or a platform
_WALL_COSINE = 0.05  # of the slope
_SLENDEREST = 2.0  # the height of ground over its width
_STEP_PER_WIDTH = 0.02
_WELDS_WITHIN_M = 0.01
_LEVEL_WITHIN_M = 0.02
_LOW_SHARE = 0.1
_FINEST_M = 0.25
_BORDER_NODES = 3


class Mesh(NamedTuple):
    """A triangle mesh, in metres right, forward and up. Front faces run anticlockwise."""

    vertices_m: Floats
    triangles: Indices


class Surfaces(NamedTuple):
    """The surfaces that may be ground, from the lowest up."""

    mesh: Mesh  # surface by surface
    starts: Indices  # of each one's triangles, and then their end
    width_m: Floats  # the root of its area on the map
    low_m: Floats
    high_m: Floats


class SceneHeights(NamedTuple):
    """The heights that a scene spans. A low height is one that a tenth of the area lies below."""

    foot_m: float  # the low height of all geometry, with each wall counted at its foot
    ground_m: tuple[float, float, float] | None  # the lowest, low and highest of broad surfaces


def surfaces_of(mesh: Mesh) -> tuple[Surfaces, SceneHeights]:
    """Return the surfaces that may be ground, and the heights, of a mesh that is not empty."""
    vertices_m, triangles = mesh
    first_m, second_m, third_m = (vertices_m[corner] for corner in triangles.T)
    normals = 0.5 * np.cross(second_m - first_m, third_m - first_m)
    area_m2, plan_m2 = np.linalg.norm(normals, axis=1), normals[:, 2]
    heights_m = np.array([first_m[:, 2], second_m[:, 2], third_m[:, 2]])
    bottom_m, top_m = heights_m.min(axis=0), heights_m.max(axis=0)
    faces_up = plan_m2 > _WALL_COSINE * area_m2

    corners = _welded(vertices_m)[triangles]
    bodies = _components(corners, np.ones(len(corners), np.bool_))
    # Low walls are steps, and join the terraces of land that is built of blocks.
    is_step = (abs(plan_m2) <= _WALL_COSINE * area_m2) & (top_m - bottom_m <= STEP_M)
    (chosen,) = np.nonzero(faces_up)
    names, labels = np.unique(_components(corners, faces_up | is_step)[chosen], return_inverse=True)
    width_m = np.sqrt(np.bincount(labels, plan_m2[chosen], len(names)))
    low_m, high_m = _least(labels, bottom_m[chosen]), -_least(labels, -top_m[chosen])
    stands_on_m = _least(labels, _least(bodies, bottom_m)[bodies[chosen]])
    is_kept = (width_m >= LEAST_GROUND_M) & (high_m - stands_on_m <= _SLENDEREST * width_m)

    ground_m = None
    if len(broad := chosen[(is_kept & (width_m >= _BROAD_M))[labels]]):
        low_ground_m = _low(bottom_m[broad], plan_m2[broad])
        ground_m = float(bottom_m[broad].min()), low_ground_m, float(top_m[broad].max())
    (kept,) = np.nonzero(is_kept)
    kept = kept[np.argsort(low_m[kept], kind="stable")]
    ranks = np.full(len(names), len(kept))
    ranks[kept] = np.arange(len(kept))
    order = np.argsort(ranks[labels], kind="stable")
    starts = np.searchsorted(ranks[labels][order], np.arange(len(kept) + 1))
    surfaces = Surfaces(
        mesh=Mesh(vertices_m=vertices_m, triangles=triangles[chosen[order[: starts[-1]]]]),
        starts=starts,
        width_m=width_m[kept],
        low_m=low_m[kept],
        high_m=high_m[kept],
    )
    return surfaces, SceneHeights(foot_m=_low(bottom_m, area_m2), ground_m=ground_m)


def ground_of(surfaces: Surfaces, plain_m: float) -> SceneGround:
    """Return the ground, with the plain at a height of the scene.

    The grid spans only what is off that level.
    """
    (vertices_m, triangles), starts, width_m, low_m, high_m = surfaces
    is_level = np.maximum(high_m - plain_m, plain_m - low_m) < _LEVEL_WITHIN_M
    is_grounded = (width_m >= _BROAD_M) | (low_m - plain_m < 0.25 * width_m)
    off_level = triangles[np.repeat(is_grounded & ~is_level, np.diff(starts))]
    if not len(off_level):
        return SceneGround()
    places_m = vertices_m[off_level.ravel(), :2]
    first_m, extent_m = places_m.min(axis=0), np.ptp(places_m, axis=0)
    spacing_m = max(float(extent_m.max()) / (MOST_NODES - 2 * _BORDER_NODES - 2), _FINEST_M)
    columns, rows = (np.ceil(extent_m / spacing_m).astype(int) + 2 * _BORDER_NODES + 1).tolist()
    left_m, back_m = (first_m - _BORDER_NODES * spacing_m).tolist()

    vertices = (vertices_m - (left_m, back_m, plain_m)) / (spacing_m, spacing_m, 1.0)
    found_m = np.full((rows, columns), np.nan, np.float32)
    steps_m = np.where(is_level, np.inf, STEP_M + _STEP_PER_WIDTH * width_m)
    _rasterise(vertices, triangles, starts, np.flatnonzero(is_grounded), steps_m, found_m)
    found_m = np.nan_to_num(_dilated(found_m))
    if abs(found_m).max() < _LEVEL_WITHIN_M:
        return SceneGround()
    height_m = np.zeros((1 << max(rows, columns).bit_length(),) * 2, np.float32)
    height_m[1 : rows - 1, 1 : columns - 1] = found_m[1:-1, 1:-1]
    height_m.flags.writeable = False
    return SceneGround(
        height_m=height_m,
        spacing_m=spacing_m,
        corner_m=(left_m, back_m),
        size_m=((columns - 1) * spacing_m, (rows - 1) * spacing_m),
    )


def _least(labels: Indices, values: Floats) -> Floats:
    """Return the least value for each label."""
    least = np.full(labels.max(initial=-1) + 1, np.inf)
    np.minimum.at(least, labels, values)
    return least


def _low(heights_m: Floats, areas_m2: Floats) -> float:
    order = np.argsort(heights_m)
    below_m2 = np.cumsum(areas_m2[order])
    return float(heights_m[order[np.searchsorted(below_m2, _LOW_SHARE * below_m2[-1])]])


def _welded(vertices_m: Floats) -> Indices:
    """Return a number for each vertex, which those at the same place share."""
    x, y, z = np.rint(vertices_m / _WELDS_WITHIN_M).astype(np.int64).T
    hashes = x * 0x1F123BB5_159A55E5 + y * 0x05491333_F2545F49 + z  # it overflows on purpose
    return np.asarray(np.unique(hashes, return_inverse=True)[1], np.int64)


def _dilated(heights_m: Grid) -> Grid:
    """Give gaps their neighbours' height, so that the ground reaches its edge and spans cracks."""
    is_gap = np.isnan(heights_m)
    around_m = sliding_window_view(np.pad(heights_m, 1, constant_values=np.nan), (3, 3))
    filled_m = heights_m.copy()
    filled_m[is_gap] = np.fmax.reduce(around_m[is_gap], axis=(1, 2))
    return filled_m


@formula
def _root(parents: Indices, at: int) -> int:
    while parents[at] != at:
        parents[at] = parents[parents[at]]
        at = parents[at]
    return at


@kernel
def _components(corners: Indices, joins: NDArray[np.bool_]) -> Indices:
    """Label connected triangles, by union-find. Only those that `joins` marks connect others."""
    parents = np.arange(corners.max() + 1)
    for at in range(len(corners)):
        if joins[at]:
            for corner in (1, 2):
                parents[_root(parents, corners[at, corner])] = _root(parents, corners[at, 0])
    labels = np.empty(len(corners), np.int64)
    for at in range(len(corners)):
        labels[at] = _root(parents, corners[at, 0])
    return labels


@formula
def _cover_nodes(vertices: Floats, triangle: Indices, heights_m: Grid, raises: bool) -> float:
    """Return a triangle's least gap over the heights so far, and raise them to it if asked."""
    first, second, third = vertices[triangle[0]], vertices[triangle[1]], vertices[triangle[2]]
    x, y, z_m = first[0], first[1], first[2]
    x1, y1, x2, y2 = second[0] - x, second[1] - y, third[0] - x, third[1] - y
    per_area, z1_m, z2_m = 1.0 / (x1 * y2 - x2 * y1), second[2] - z_m, third[2] - z_m
    # A slope meets the ground between nodes, and so up to a node's rise away from them.
    rise_m = per_area * math.hypot(z1_m * y2 - z2_m * y1, z2_m * x1 - z1_m * x2)
    rows, columns = heights_m.shape
    gap_m = math.inf
    for row in _between(y + min(0.0, y1, y2), y + max(0.0, y1, y2), rows):
        for column in _between(x + min(0.0, x1, x2), x + max(0.0, x1, x2), columns):
            one = ((column - x) * y2 - (row - y) * x2) * per_area
            two = ((row - y) * x1 - (column - x) * y1) * per_area
            if min(one, two, 1.0 - one - two) > -1e-6:
                own_m, under_m = z_m + one * z1_m + two * z2_m, heights_m[row, column]
                if not math.isnan(under_m):
                    gap_m = min(gap_m, own_m - under_m - rise_m)
                if raises and not under_m >= own_m:
                    heights_m[row, column] = own_m
    return gap_m


@formula
def _between(low: float, high: float, count: int) -> range:
    return range(max(math.ceil(low - 1e-6), 0), min(math.floor(high + 1e-6) + 1, count))


@kernel
def _rasterise(
    vertices: Floats,
    triangles: Indices,
    starts: Indices,
    surfaces: Indices,
    steps_m: Floats,
    heights_m: Grid,
) -> None:
    """Lay each surface on the heights, unless it stays more than its step above all of them."""
    for surface in surfaces:
        gap_m = math.inf
        for raises in (False, True):
            if not (raises and steps_m[surface] < gap_m < math.inf):
                for at in range(starts[surface], starts[surface + 1]):
                    gap_m = min(gap_m, _cover_nodes(vertices, triangles[at], heights_m, raises))
