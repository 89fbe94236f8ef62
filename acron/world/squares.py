"""Answering for far-flung places a square at a time, each with its own storms."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from acron.core.conditions import Values

SQUARE_M = 320_000.0  # the site is in the middle of one

Answer = TypeVar("Answer")
Chosen = NDArray[np.intp] | None  # None: all


def square_of(at_m: Values) -> Values:
    return np.rint(at_m / SQUARE_M)


def by_squares(x_m: Values, y_m: Values, answer: Callable[[Chosen], Answer]) -> Answer:
    """`answer` is given some places' flat indices, and returns a record of arrays for them."""
    squares = np.ravel(square_of(x_m) * 1e6 + square_of(y_m))
    if squares.size < 2 or (squares == squares[0]).all():
        return answer(None)
    order = np.argsort(squares, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(squares[order])) + 1)
    back = np.argsort(order).reshape(np.shape(x_m))
    joined: Answer = _joined([answer(group) for group in groups], back)
    return joined


def _joined(parts: Sequence[Any], back: NDArray[np.intp]) -> Any:
    first = parts[0]
    if isinstance(first, np.ndarray):
        return np.concatenate(parts)[back]
    names = getattr(first, "_fields", None) or [field.name for field in dataclasses.fields(first)]
    return type(first)(*(_joined([getattr(part, name) for part in parts], back) for name in names))
