"""Towns: one repeating plan of streets and lots, and its houses near the camera."""

import math
from functools import cache, partial
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from panda3d.core import NodePath

from acron.core.arrays import Floats
from acron.core.random import uniforms
from acron.terrain import LandCover, Terrain
from acron.viewer.scenery.chunks import ChunkIndex, ChunkRecipe, ChunkSet
from acron.viewer.scenery.resources import load_shader, make_mesh

TOWN_M = 1024.0
_TEXEL_M = 2.0
_DRAW_DISTANCE_M = 3000.0
_STREETS_EAST_M = (0, 120, 264, 380, 540, 650, 790, 900, 1024)
_STREETS_NORTH_M = (0, 76, 160, 232, 320, 398, 470, 560, 636, 716, 790, 872, 948, 1024)
_STREET_M, _LOT_M = 10, 21
_PARK_SHARE, _WORKS_SHARE = 0.07, 0.14  # of the blocks
_ASPHALT, _LAWN, _TREE = (0.115, 0.112, 0.108), (0.095, 0.12, 0.055), (0.036, 0.056, 0.026)
_PAVING = (0.22, 0.21, 0.19)
_TILES = np.array([(0.27, 0.11, 0.07), (0.2, 0.11, 0.08), (0.1, 0.1, 0.11), (0.26, 0.25, 0.24)])
_WALL = np.array((0.5, 0.46, 0.4))

# A gabled house with its ridge running east: x, y, whether at the eaves, and whether at the ridge.
_SIDE = ((-1, -1, 0, 0), (1, -1, 0, 0), (1, -1, 1, 0), (-1, -1, 1, 0))
_END = ((1, -1, 0, 0), (1, 1, 0, 0), (1, 1, 1, 0), (1, -1, 1, 0))
_GABLE = ((1, -1, 1, 0), (1, 1, 1, 0), (1, 0, 1, 1), (1, 0, 1, 1))
_ROOF = ((-1, -1, 1, 0), (1, -1, 1, 0), (1, 0, 1, 1), (-1, 0, 1, 1))
_HALF = np.array([_SIDE, _END, _GABLE, _ROOF], float)
_FACES = np.concatenate([_HALF, _HALF * (-1, -1, 1, 1)])
_IS_ROOF = np.tile([False, False, False, True], 2)


class TownPlan(NamedTuple):
    """The repeating tile of a town: its ground colour and its houses."""

    albedo: Floats  # [y, x, 3]
    houses: Floats  # rows of x, y, half sides east and north, eaves, the roof's rise and its albedo


@cache
def town_plan() -> TownPlan:
    texels = int(TOWN_M / _TEXEL_M)
    albedo = np.full((texels, texels, 3), _ASPHALT)
    randoms = iter(uniforms(0, "town", 40_000).tolist())
    houses = []

    def fill(x_m: float, y_m: float, half_x_m: float, half_y_m: float, colour: object) -> None:
        rows, columns = (
            slice(max(round((at - half) / _TEXEL_M), 0), round((at + half) / _TEXEL_M))
            for at, half in ((y_m, half_y_m), (x_m, half_x_m))
        )
        albedo[rows, columns] = colour

    for (west, east), (south, north) in product(
        *map(pairwise, (_STREETS_EAST_M, _STREETS_NORTH_M))
    ):
        x_m, y_m, use = (west + east) / 2, (south + north) / 2, next(randoms)
        half_x_m, half_y_m = (east - west - _STREET_M) / 2, (north - south - _STREET_M) / 2
        fill(x_m, y_m, half_x_m, half_y_m, _PAVING if use < _WORKS_SHARE else _LAWN)
        if use < _WORKS_SHARE:
            halves_m = (
                half_x_m * (0.45 + 0.4 * next(randoms)),
                half_y_m * (0.5 + 0.3 * next(randoms)),
            )
            houses.append((x_m, y_m, *halves_m, 7.0, 2.0, *[0.16 + 0.3 * next(randoms)] * 3))
            continue
        for _ in range(int(half_x_m * (0.1 + 1.6 * next(randoms) ** 2))):
            east_m, north_m = (half * (2 * next(randoms) - 1) for half in (half_x_m, half_y_m))
            fill(
                x_m + east_m, y_m + north_m, 2.5 + 3 * next(randoms), 2.5 + 3 * next(randoms), _TREE
            )
        lots = 0 if use > 1 - _PARK_SHARE else int(2 * half_x_m / _LOT_M)
        for lot, side in product(range(lots), (-1, 1)):
            place_m = x_m + (lot - (lots - 1) / 2) * _LOT_M, y_m + side * (half_y_m - 11)
            tiles = _TILES[int(3.2 * use + 1.8 * next(randoms)) % 4] * (0.75 + 0.5 * next(randoms))
            sizes_m = 5.5 + 3.5 * next(randoms), 4.5 + 2 * next(randoms), 3 + 3 * next(randoms), 3.0
            houses.append((*place_m, *sizes_m, *tiles))
    for x_m, y_m, half_x_m, half_y_m, _, _, *colour in houses:
        fill(x_m, y_m, half_x_m, half_y_m, colour)
    return TownPlan(albedo=albedo, houses=np.array(houses))


def build_houses(parent: NodePath, terrain: Terrain) -> ChunkSet:
    """Return the chunks of houses: one for each repeat of the plan, where the cover is town."""
    root = parent.attach_new_node("houses")
    root.set_shader(load_shader("town", "house", "house"))
    root.set_shader_input("draw_distance_m", _DRAW_DISTANCE_M)
    return ChunkSet(root, partial(_houses, terrain), _in_sight)


def _in_sight(x_m: float, y_m: float, _: float) -> list[ChunkIndex]:
    column, row = math.floor(x_m / TOWN_M), math.floor(y_m / TOWN_M)
    reach = math.ceil(_DRAW_DISTANCE_M / TOWN_M)
    offsets = range(-reach, reach + 1)
    return [(column + east, row + north) for east, north in product(offsets, offsets)]


def _houses(terrain: Terrain, column: int, row: int) -> ChunkRecipe:
    houses = town_plan().houses.copy()
    houses[:, :2] += column * TOWN_M, row * TOWN_M
    houses = houses[terrain.land_cover(houses[:, 0], houses[:, 1]) == LandCover.TOWN]
    if not len(houses):
        return None
    foot_m = terrain.height_m(houses[:, 0], houses[:, 1])[:, None, None] - terrain.lift_m
    x_m, y_m, half_x_m, half_y_m, eaves_m, rise_m = houses.T[:6, :, None, None]
    east, north, at_eaves, at_ridge = _FACES.transpose(2, 0, 1)
    up_m = (eaves_m + 3.0) * at_eaves + rise_m * at_ridge - 3.0  # walls reach into a slope
    corners = np.stack([x_m + half_x_m * east, y_m + half_y_m * north, foot_m + up_m], axis=-1)
    normals = np.cross(corners[:, :, 1] - corners[:, :, 0], corners[:, :, 2] - corners[:, :, 0])
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    vertices = np.ones((*up_m.shape, 11))
    vertices[..., :3], vertices[..., 3:6], vertices[..., 6] = corners, normals[:, :, None], up_m
    vertices[..., 7:10] = np.where(_IS_ROOF[:, None], houses[:, None, 6:], _WALL)[:, :, None]
    triangles = 4 * np.arange(up_m.size // 4)[:, None] + (0, 1, 2, 0, 2, 3)
    arrays = vertices.astype(np.float32), triangles.astype(np.uint32)
    return partial(make_mesh, "houses", *arrays, ("facing", "paint"))
