"""Trees, as cards that face the camera."""

from collections.abc import Callable
from typing import Any

import numpy as np
from panda3d.core import NodePath

from acron.terrain.cover import UNPAINTED, Covers, painted_at
from acron.viewer.scenery.planting import FAR_SEEN_M, NEAR_SEEN_M, Plants, far_plants, near_plants
from acron.viewer.scenery.resources import (
    UNBLENDED,
    drawn_and_cast,
    load_texture,
    make_mesh,
    set_box,
)
from acron.viewer.scenery.squares import ChunkRecipe, Squares, squares_of_plots

_LARGEST_M = 30.0  # no card reaches further from its foot


def plant_trees(
    parent: NodePath, casters: NodePath, farm_trees: Plants, covers: Covers
) -> list[Squares]:
    """Plant the farm's trees, and return the squares that will hold all others."""
    trees = drawn_and_cast("tree", parent, casters)
    trees.set_shader_input("trees", load_texture("trees", UNBLENDED))
    _cards(farm_trees)().reparent_to(trees)

    def unpainted(plants: Plants) -> ChunkRecipe:
        codes = painted_at(covers.painted, covers.spacing_m, plants[:, 0], plants[:, 1])
        kept = plants[codes == UNPAINTED]
        return _cards(kept) if len(kept) else None

    return [
        squares_of_plots(trees, lambda *square: unpainted(near_plants(*square)), 64, NEAR_SEEN_M),
        squares_of_plots(trees, lambda *square: unpainted(far_plants(*square)), 128, FAR_SEEN_M),
    ]


def _cards(plants: Plants) -> Callable[[], NodePath]:
    """What makes a mesh with four corners to a plant, laid out for tree.glsl."""
    rows = np.insert(plants, 7, 0, axis=1).astype(np.float32)
    corners: Any = np.repeat(rows[:, None], 4, axis=1)
    corners[..., 7] = range(4)
    triangles = (4 * np.arange(len(plants))[:, None] + (0, 1, 3, 0, 3, 2)).astype(np.uint32)
    low_m = (plants[:, :3].min(axis=0) - _LARGEST_M).tolist()
    high_m = (plants[:, :3].max(axis=0) + _LARGEST_M).tolist()

    def make() -> NodePath:
        cards = make_mesh("trees", corners, triangles, ("shape", "look"))
        set_box(cards, low_m, high_m)
        return cards

    return make
