"""Things that stand on the land, built in squares about the camera as it moves."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from panda3d.core import NodePath

from acron.render.worker import Worker
from acron.terrain.parcels import PLOT_M
from acron.terrain.relief import faceted, relief
from acron.terrain.survey import from_survey, to_survey

Square = tuple[int, int]

_STEP_M = 48.0  # how far the camera moves before the squares are looked at again


class Squares:
    """Keeps a model from `build(column, row)` for each square that is `in_sight(x, y, z)`."""

    def __init__(
        self,
        parent: NodePath,
        build: Callable[[int, int], NodePath],
        in_sight: Callable[[float, float, float], list[Square]],
    ) -> None:
        self._parent, self._build, self._in_sight = parent, build, in_sight
        self._models: dict[Square, NodePath] = {}
        self._changes: deque[Callable[[], None]] = deque()

    def prepare(self, x_m: float, y_m: float, z_m: float) -> None:
        """Build what has come into sight. This leaves the scene alone, so a worker may call it."""
        wanted = self._in_sight(x_m, y_m, z_m)
        for square in self._models.keys() - wanted:
            self._changes.append(self._models.pop(square).remove_node)
        for square in wanted:
            if square not in self._models:
                model = self._models[square] = self._build(*square)
                self._changes.append(partial(model.reparent_to, self._parent))

    def show(self) -> bool:
        """Put what is prepared into the scene, and say whether there was any."""
        count = len(self._changes)
        for _ in range(count):
            self._changes.popleft()()
        return count > 0


class Builder:
    """Keeps `Squares` up with the camera: at once, or if `threaded` a little behind it."""

    def __init__(self, squares: Sequence[Squares], threaded: bool) -> None:
        self._squares = squares
        self._step_m: list[float] = []
        self._worker = Worker("scenery", self._prepare, rest_share=2.0) if threaded else None

    def follow(self, x_m: float, y_m: float, z_m: float) -> bool:
        """Whether the scene has changed."""
        step_m = [round(at / _STEP_M) * _STEP_M for at in (x_m, y_m, z_m)]
        if step_m != self._step_m:
            self._step_m = step_m
            if self._worker:
                self._worker.wake()
            else:
                self._prepare()
        return sum(squares.show() for squares in self._squares) > 0

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()

    def _prepare(self) -> None:
        for squares in self._squares:
            squares.prepare(*self._step_m)


def squares_of_plots(
    parent: NodePath, build: Callable[[int, int, int], NodePath], plots: int, seen_m: float
) -> Squares:
    """Squares of the survey, from `build(column, row, plots)` with their first plot."""
    return Squares(
        parent,
        lambda column, row: build(column * plots, row * plots, plots),
        partial(_surveyed_in_sight, plots * PLOT_M, seen_m),
    )


def _surveyed_in_sight(
    side_m: float, seen_m: float, x_m: float, y_m: float, z_m: float
) -> list[Square]:
    """The nearest come first."""
    reach = math.ceil(seen_m / side_m) + 1
    offsets = np.indices((2 * reach + 1,) * 2).reshape(2, -1) - reach
    u_m, v_m = to_survey(x_m, y_m)
    columns, rows = offsets + np.array([[u_m // side_m], [v_m // side_m]], int)
    # The point of each square that is nearest the camera, as near as the survey can say.
    near_x_m, near_y_m = from_survey(
        np.clip(u_m, columns * side_m, (columns + 1) * side_m),
        np.clip(v_m, rows * side_m, (rows + 1) * side_m),
    )
    above_m = z_m - faceted(relief().height_m, near_x_m, near_y_m)
    squared_m2 = (near_x_m - x_m) ** 2 + (near_y_m - y_m) ** 2 + above_m**2
    in_sight = np.argsort(squared_m2)[: np.count_nonzero(squared_m2 < (seen_m + _STEP_M) ** 2)]
    return list(zip(columns[in_sight].tolist(), rows[in_sight].tolist(), strict=True))
