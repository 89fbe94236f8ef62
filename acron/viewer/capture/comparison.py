"""The perceptual difference between two pictures, by NVIDIA's FLIP."""

from dataclasses import dataclass
from types import ModuleType
from typing import cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from acron.core.errors import InputError

Picture = NDArray[np.uint8]

TILE_PX = 20


@dataclass(frozen=True, eq=False)
class Difference:
    """FLIP errors, from 0 to 1. The mean catches a global change, the worst tile a local one."""

    errors: NDArray[np.float32]
    """The error of each pixel, top row first."""
    mean: float
    worst_tile: float
    worst_tile_px: tuple[int, int]
    """The worst tile's left and top."""


def require_flip() -> ModuleType:
    """Return the optional `flip_evaluator` module, or raise an error that says how to get it."""
    try:
        import flip_evaluator
    except ImportError:
        raise InputError('comparing needs: pip install "panda3d-acron[screenshots]"') from None
    return cast(ModuleType, flip_evaluator)


def compare(picture: Picture | Image.Image, reference: Picture | Image.Image) -> Difference:
    """Return the FLIP difference between two pictures of one size."""
    new, old = as_pixels(picture), as_pixels(reference)
    if new.shape != old.shape:
        raise InputError(
            f"a picture of {size_text(new)} cannot be compared with one of {size_text(old)}"
        )
    pair = (pixels.astype(np.float32) / 255 for pixels in (old, new))
    errors = require_flip().evaluate(*pair, "LDR", applyMagma=False)[0].reshape(new.shape[:2])
    # The last tiles overlap their neighbours, so that a sliver cannot count as a whole one.
    tops, lefts = (
        [max(min(at, side - TILE_PX), 0) for at in range(0, side, TILE_PX)] for side in errors.shape
    )
    worst, place_px = max(
        (float(errors[top : top + TILE_PX, left : left + TILE_PX].mean()), (left, top))
        for top in tops
        for left in lefts
    )
    return Difference(
        errors=errors, mean=float(errors.mean()), worst_tile=worst, worst_tile_px=place_px
    )


def as_pixels(picture: Picture | Image.Image) -> Picture:
    pixels = np.asarray(picture.convert("RGB") if isinstance(picture, Image.Image) else picture)
    if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,) or not pixels.size:
        raise InputError(
            f"a picture should be uint8 [row, column, rgb], not {pixels.dtype} {pixels.shape}"
        )
    return np.ascontiguousarray(pixels)


def size_text(pixels: Picture) -> str:
    return f"{pixels.shape[1]}x{pixels.shape[0]}"
