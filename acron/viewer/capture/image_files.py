"""Encoding pictures as PNG and buffers as NPZ. The same arrays give the same bytes."""

import io
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from acron.core.files import write_numbered


def encode_png(picture: NDArray[np.uint8]) -> bytes:
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "PNG")
    return file.getvalue()


def encode_npz(buffers: Mapping[str, NDArray[np.generic]]) -> bytes:
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **buffers)
    return file.getvalue()


def save_screenshot(picture: NDArray[np.uint8]) -> Path:
    """Save a picture in the current folder, under the next free numbered name."""
    return write_numbered(Path("acron.png"), encode_png(picture))
