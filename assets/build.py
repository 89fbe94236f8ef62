"""Builds the models and textures in this folder: `python -m assets.build [FOLDER]`."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from acron.core.files import write_atomically
from acron.viewer.capture.image_files import encode_png

from . import farm, foliage, surfaces
from .mesh import Mesh

MODELS: dict[str, Callable[[], Mesh]] = {"farm.glb": farm.farm, "windsock.glb": farm.windsock}
MODELS |= {f"steading{kind}.glb": partial(farm.steading, kind) for kind in range(3)}
TEXTURES = {
    "trees.png": foliage.tree_atlas,
    "mottle.png": surfaces.mottle,
    "grain.png": surfaces.grain,
    "yard.png": surfaces.yard,
}


def build(folder: Path) -> None:
    """Write every asset into a folder."""
    for name, model in MODELS.items():
        write_atomically(folder / name, model().glb())
    for name, paint in TEXTURES.items():
        texels = np.rint(255 * paint().clip(0, 1)).astype(np.uint8)
        write_atomically(folder / name, encode_png(texels[::-1]))  # a PNG's rows run downward


if __name__ == "__main__":
    build(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
