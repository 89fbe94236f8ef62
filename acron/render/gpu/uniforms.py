"""The shaders' numeric inputs, kept in one block of arrays that Panda3D reads in place.

Setting a shader input makes a new render state. Writing into an array that is already bound
costs a fraction of a microsecond.
"""

import re
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import PTA_float

from acron.core.paths import SHADERS
from acron.render.gpu.textures import as_array

UniformValues = dict[str, ArrayLike]

_DECLARATION = re.compile(r"^uniform (?:float|vec(\d)) ((?:acron|u)_\w+)(?:\[(\d+)\])?;", re.M)


@cache
def _declared() -> dict[str, int]:
    """Return the number of floats in each uniform of the passes and their includes."""
    return {
        name: int(width or 1) * int(count or 1)
        for file in SHADERS.glob("*/*.*")
        if file.parent.name not in ("scenery", "viewer")
        for width, name, count in _DECLARATION.findall(file.read_text("utf-8"))
    }


def declared_floats(name: str) -> int:
    """Return a uniform's size in floats, so that it need be written only in the shaders."""
    return _declared()[name]


class Uniforms:
    """An array for every numeric uniform that the shaders declare."""

    def __init__(self) -> None:
        self.arrays = {name: PTA_float.empty_array(size) for name, size in _declared().items()}
        self._views = {name: as_array(array, np.float32) for name, array in self.arrays.items()}

    def set(self, **values: ArrayLike) -> None:
        views = self._views
        for name, value in values.items():
            views[name][:] = value
