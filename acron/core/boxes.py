"""Bounding boxes on the map, and the grouping of places by the square that they lie in."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from acron.core.jit.kernels import formula

Box = tuple[float, float, float, float]  # west, south, east and north
Selection = NDArray[np.intp] | slice  # an index that picks some rows of an array

NO_BOX = (1e30, 1e30, -1e30, -1e30)  # empty, for `box_including` to grow from


@formula
def box_including(box: Box, x: float, y: float) -> Box:
    """Return the smallest box that contains both a box and a place."""
    return min(box[0], x), min(box[1], y), max(box[2], x), max(box[3], y)


def widened(box: Box, by: float) -> Box:
    return box[0] - by, box[1] - by, box[2] + by, box[3] + by


def longer_side(box: Box) -> float:
    return max(box[2] - box[0], box[3] - box[1])


def contains(outer: Box, inner: Box) -> bool:
    west, south, east, north = inner
    return outer[0] <= west and outer[1] <= south and east <= outer[2] and north <= outer[3]


def box_of(places: NDArray[np.float64]) -> Box:
    """Return the bounding box of one or more rows that begin with x and y."""
    if len(places) == 1:
        return (places.item(0), places.item(1)) * 2
    x, y = places[:, 0], places[:, 1]
    return float(x.min()), float(y.min()), float(x.max()), float(y.max())


def group_by_square(places: NDArray[np.float64], side: float) -> Sequence[Selection]:
    """Split rows that begin with x and y into groups that are at most `side` across."""
    if not len(places):
        return ()
    if longer_side(box_of(places)) <= side:
        return (slice(None),)
    return group_by_cell(np.floor(places[:, 0] / side), np.floor(places[:, 1] / side))


def group_by_cell(columns: NDArray[np.float64], rows: NDArray[np.float64]) -> Sequence[Selection]:
    """Return the indices of the places in each cell, given each place's whole column and row."""
    keys = (columns - columns.min()) * (np.ptp(rows) + 1.0) + (rows - rows.min())
    if keys.max() < 2**16:  # which numpy sorts in linear time
        keys = keys.astype(np.uint16)
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)


def batches(selection: Selection, count: int, most: int) -> Sequence[Selection]:
    """Split a selection of `count` places into batches of at most `most`. A slice selects all."""
    if isinstance(selection, slice):
        return [slice(at, at + most) for at in range(0, count, most)]
    return [selection[at : at + most] for at in range(0, len(selection), most)]
