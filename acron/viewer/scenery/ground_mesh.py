"""The ground's mesh: a geometry clipmap that follows the camera out to the horizon."""

import math
from itertools import pairwise, product

import numpy as np
from panda3d.core import LVecBase2f, NodePath, PTA_LVecBase2f

from acron.physics import EARTH_RADIUS_M
from acron.terrain.land import HeightGrid
from acron.viewer.scenery.ground_shaders import GroundShaders
from acron.viewer.scenery.resources import (
    GROUND_BIN,
    NEAREST,
    grid_mesh,
    make_texture,
    set_box,
)

# Cells from the middle of each ring to its edge: most where hills make the skyline, and few near
# the horizon, where small triangles are slow on a software renderer. The last ends at 1310 km.
_RING_CELLS = (16, 24, 22, 16, 12, 10, 10, 10, 10, 10, 10)
_MAP_RING_CELLS = 48  # a user's mountains may stand at any distance
_FARTHEST_M = 780_000.0
_STEEP_RINGS = 3  # beyond these, the view is so grazing that a row of cells is a few pixels high


class GroundMesh:
    """A geometry clipmap: square rings whose cells double in size outward."""

    def __init__(
        self, parent: NodePath, heights: HeightGrid, shaders: GroundShaders, is_farmland: bool
    ) -> None:
        heights_m, self._spacing_m = heights.grid_m, heights.spacing_m
        rings = 1 + math.ceil(math.log2(_FARTHEST_M / (_MAP_RING_CELLS * self._spacing_m)))
        self._cells = _RING_CELLS if is_farmland else (_MAP_RING_CELLS,) * max(rings, 1)
        self._level_m = float(heights_m[0, 0] if is_farmland else heights_m.max())
        self._lowest_m, self._highest_m = float(heights_m.min()), float(heights_m.max())
        self._centre_m = PTA_LVecBase2f.empty_array(1)
        self._root = parent.attach_new_node("ground")
        self._root.set_bin(GROUND_BIN, 0)
        self._root.set_shader_inputs(
            heights=make_texture("heights", heights_m, NEAREST), centre_m=self._centre_m
        )
        self._rings = [
            self._ring(self._spacing_m * 2**index, inner // 2, cells)
            for index, (inner, cells) in enumerate(pairwise((self._cells[0], *self._cells)))
        ]
        self._shaders = shaders
        self._shown = range(0)

    def follow(self, x_m: float, y_m: float, z_m: float) -> None:
        """Centre the rings on the camera, and pick which are shown and with which shader."""
        centre_m = [at // (2 * self._spacing_m) * 2 * self._spacing_m for at in (x_m, y_m)]
        self._root.set_pos(centre_m[0], centre_m[1], 0)
        self._centre_m[0] = LVecBase2f(*centre_m)

        sight_m = sum(
            math.sqrt(2 * EARTH_RADIUS_M * max(height_m - self._lowest_m, 0))
            for height_m in (z_m, self._highest_m)
        )
        # A ring is left out once the camera is higher above the land than the first one is wide.
        rings_up = max((z_m - self._level_m) / (self._cells[0] * self._spacing_m), 0.5)
        rings_out = max(sight_m / ((self._cells[-1] - 2) * self._spacing_m), 2 * rings_up)
        shown = range(
            min(int(math.log2(2 * rings_up)), len(self._rings) - 1),
            1 + math.ceil(math.log2(rings_out)),
        )
        if shown != self._shown:
            self._shown = shown
            for index, (ring, plug) in enumerate(self._rings):
                (ring.show if index in shown else ring.hide)()
                (plug.show if index == shown.start else plug.hide)()
                near, distant, horizon = self._shaders
                grazing = index >= shown.start + _STEEP_RINGS
                ring.set_shader(horizon if grazing else distant if index else near)

    def _ring(self, cell_m: float, hole: int, cells: int) -> tuple[NodePath, NodePath]:
        """Return a ring and the plug for its hole, cut into blocks so that most are culled."""
        ring = self._root.attach_new_node(f"ring of {cell_m:.0f} m")
        ring.set_shader_inputs(cell_m=cell_m, ring_cells=(cells, max(hole + 1, 0.7 * cells)))
        plug = ring.attach_new_node("plug")
        # The first row and column are spare: the shader unfolds them when the hole is off centre.
        spans = list(pairwise((-cells - 1, -hole, 0, hole, cells)))
        for (west, east), (south, north) in product(spans, repeat=2):
            columns, rows = np.arange(west, east + 1), np.arange(south, north + 1)
            block = grid_mesh("block", columns[None, :], rows[:, None])
            farthest_m = cell_m * (math.hypot(max(-west, east), max(-south, north)) + 2)
            sunk_m = self._lowest_m - farthest_m**2 / (2 * EARTH_RADIUS_M)
            low_m = ((west - 2) * cell_m, (south - 2) * cell_m, sunk_m)
            set_box(block, low_m, (east * cell_m, north * cell_m, self._highest_m))
            block.reparent_to(plug if max(-west, east, -south, north) == hole else ring)
        return ring, plug
