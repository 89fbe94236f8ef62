"""A flood fill that finds which of a map's low land the sea reaches."""

import numpy as np
from numpy.typing import NDArray

from acron.core.jit.kernels import kernel


def flooded(low: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return the `low` pixels that others join to the map's edge, side to side."""
    if not (low[[0, -1]].any() or low[:, [0, -1]].any()):
        return np.zeros_like(low)
    # A ring of sea joins all the edges, and a ring of land outside it ends the flood.
    dry = np.pad(np.pad(np.ascontiguousarray(low), 1, constant_values=True), 1)
    _flood(dry.reshape(-1), dry.shape[1])
    return low & ~dry[2:-2, 2:-2]


@kernel
def _flood(dry: NDArray[np.bool_], columns: int) -> None:
    """Clear all that is joined to the second pixel of the second row."""
    stack, count = np.empty(len(dry), np.int32), 1
    stack[0] = columns + 1
    while count:
        count -= 1
        at = stack[count]
        for beside in (at - columns, at + columns, at - 1, at + 1):
            if dry[beside]:
                dry[beside], stack[count] = False, beside
                count += 1
