"""Streaming trees and buildings in square chunks about the camera as it moves."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle

import numpy as np
from panda3d.core import NodePath

from acron.render.threads import Worker
from acron.terrain.farmland.parcels import PLOT_M
from acron.terrain.farmland.relief import faceted, relief
from acron.terrain.farmland.survey import from_survey, to_survey

ChunkIndex = tuple[int, int]
ChunkRecipe = Callable[[], NodePath] | None
"""A function that makes a chunk's model from prepared arrays. An empty chunk has None."""

_STEP_M = 48.0  # how far the camera moves before the chunks are checked again
_WAKE_FRAMES = 4
_MODELS_A_FRAME = 8  # or only one, in a frame in which the camera has made a step


class ChunkSet:
    """One kind of chunk: a model from `plan(column, row)` for each that is `in_sight(x, y, z)`."""

    def __init__(
        self,
        parent: NodePath,
        plan: Callable[[int, int], ChunkRecipe],
        in_sight: Callable[[float, float, float], list[ChunkIndex]],
    ) -> None:
        self._parent, self._plan, self._in_sight = parent, plan, in_sight
        self._recipes: dict[ChunkIndex, ChunkRecipe] = {}
        self._finished = self._recipes
        self._models: dict[ChunkIndex, NodePath] = {}

    def prepare(self, x_m: float, y_m: float, z_m: float) -> None:
        """Plan the chunks newly in sight.

        It touches no Panda3D object, so any thread may run it.
        """
        known = self._recipes
        self._recipes = {
            chunk: known[chunk] if chunk in known else self._plan(*chunk)
            for chunk in self._in_sight(x_m, y_m, z_m)
        }

    def show(self, most: float) -> int:
        """Drop the chunks out of sight, add up to `most` models, and return how many were added."""
        recipes, added = self._recipes, 0
        if recipes is self._finished or not most:
            return 0
        for chunk in self._models.keys() - recipes.keys():
            self._models.pop(chunk).remove_node()
        for chunk, recipe in recipes.items():
            if recipe and chunk not in self._models:
                if added == most:
                    return added
                self._models[chunk] = recipe()
                self._models[chunk].reparent_to(self._parent)
                added += 1
        self._finished = recipes
        return added


class ChunkStreamer:
    """The updater of chunk sets as the camera moves: at once, or if `threaded` a little late."""

    def __init__(self, chunks: Sequence[ChunkSet], threaded: bool) -> None:
        self._chunks = deque(chunks)
        self._step_m = self._woken_at_m = (math.nan,) * 3
        self._wake_turns = cycle(range(_WAKE_FRAMES))
        self._worker = Worker("scenery", self._prepare, rest_share=2.0) if threaded else None

    def follow(self, x_m: float, y_m: float, z_m: float) -> bool:
        """Update the chunks for the camera's position, and return whether any model was added."""
        step_m = _stepped(x_m), _stepped(y_m), _stepped(z_m)
        moved, self._step_m = step_m != self._step_m, step_m
        most, added = math.inf, 0
        if self._worker:
            most = 1 if moved else _MODELS_A_FRAME
            self._chunks.rotate()  # each kind is first in turn
            if next(self._wake_turns) == 0 and step_m != self._woken_at_m:
                self._woken_at_m = step_m
                self._worker.wake()
        elif moved:
            self._prepare()
        for chunks in self._chunks:
            added += chunks.show(most - added)
        return added > 0

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()

    def _prepare(self) -> None:
        for chunks in tuple(self._chunks):
            chunks.prepare(*self._step_m)


def _stepped(at_m: float) -> float:
    return round(at_m / _STEP_M) * _STEP_M


def farmland_chunks(
    parent: NodePath,
    plan: Callable[[int, int, int], ChunkRecipe],
    plots: int,
    draw_distance_m: float,
) -> ChunkSet:
    """Return chunks of `plots` plots a side. `plan(column, row, plots)` gets their first plot."""
    return ChunkSet(
        parent,
        lambda column, row: plan(column * plots, row * plots, plots),
        partial(_farmland_chunks_in_sight, plots * PLOT_M, draw_distance_m),
    )


def _farmland_chunks_in_sight(
    side_m: float, draw_distance_m: float, x_m: float, y_m: float, z_m: float
) -> list[ChunkIndex]:
    """Return the chunks within the draw distance, nearest first."""
    reach = math.ceil(draw_distance_m / side_m) + 1
    offsets = np.indices((2 * reach + 1,) * 2).reshape(2, -1) - reach
    u_m, v_m = to_survey(x_m, y_m)
    columns, rows = offsets + np.array([[u_m // side_m], [v_m // side_m]], int)
    # Each chunk's nearest point to the camera, found in the fields' sheared coordinates.
    near_x_m, near_y_m = from_survey(
        np.clip(u_m, columns * side_m, (columns + 1) * side_m),
        np.clip(v_m, rows * side_m, (rows + 1) * side_m),
    )
    above_m = z_m - faceted(relief().height_m, near_x_m, near_y_m)
    squared_m2 = (near_x_m - x_m) ** 2 + (near_y_m - y_m) ** 2 + above_m**2
    in_sight = np.argsort(squared_m2)[
        : np.count_nonzero(squared_m2 < (draw_distance_m + _STEP_M) ** 2)
    ]
    return list(zip(columns[in_sight].tolist(), rows[in_sight].tolist(), strict=True))
