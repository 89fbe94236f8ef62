"""Trees and hedges, drawn as billboards."""

from collections.abc import Callable

import numpy as np
from panda3d.core import NodePath

from acron.terrain.cover import UNPAINTED, CoverGrids, painted_at
from acron.viewer.scenery.chunks import ChunkRecipe, ChunkSet, farmland_chunks
from acron.viewer.scenery.planting import (
    FAR_DRAW_DISTANCE_M,
    NEAR_DRAW_DISTANCE_M,
    Plants,
    far_plants,
    near_plants,
)
from acron.viewer.scenery.resources import (
    BILINEAR,
    load_texture,
    make_mesh,
    set_box,
    shadow_casting_node,
)

_LARGEST_M = 30.0  # no billboard reaches further from its foot


def plant_trees(
    parent: NodePath, casters: NodePath, farm_trees: Plants, covers: CoverGrids
) -> list[ChunkSet]:
    """Plant the farm's trees, and return the chunk sets that will hold all others."""
    trees = shadow_casting_node("trees", "tree", parent, casters)
    trees.set_shader_input("trees", load_texture("trees", BILINEAR))
    _billboards(farm_trees)().reparent_to(trees)

    def unpainted(plants: Plants) -> ChunkRecipe:
        codes = painted_at(covers.painted, covers.spacing_m, plants[:, 0], plants[:, 1])
        kept = plants[codes == UNPAINTED]
        return _billboards(kept) if len(kept) else None

    return [
        farmland_chunks(
            trees, lambda *chunk: unpainted(near_plants(*chunk)), 64, NEAR_DRAW_DISTANCE_M
        ),
        farmland_chunks(
            trees, lambda *chunk: unpainted(far_plants(*chunk)), 128, FAR_DRAW_DISTANCE_M
        ),
    ]


def _billboards(plants: Plants) -> Callable[[], NodePath]:
    """Return a function that makes a mesh of four corners a plant, laid out for billboard.glsl."""
    rows = np.insert(plants, 7, 0, axis=1).astype(np.float32)
    corners = np.repeat(rows[:, None], 4, axis=1)
    corners[..., 7] = range(4)
    triangles = (4 * np.arange(len(plants))[:, None] + (0, 1, 3, 0, 3, 2)).astype(np.uint32)
    low_m = (plants[:, :3].min(axis=0) - _LARGEST_M).tolist()
    high_m = (plants[:, :3].max(axis=0) + _LARGEST_M).tolist()

    def make() -> NodePath:
        billboards = make_mesh("trees", corners, triangles, ("shape", "look"))
        set_box(billboards, low_m, high_m)
        return billboards

    return make
