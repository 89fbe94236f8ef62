"""Converts a map saved by release 0.1.0, so that the present reader finds the same land in it."""

import io
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from acron.terrain.maps.images import NO_DATA_BELOW
from acron.terrain.maps.raster import PICTURE_FORMATS, upright_picture

_DEEP_MODES = ("I", "I;16", "I;16B", "I;16L", "F")
_GDAL_NO_DATA_TAG = 42113


def as_first_read(content: bytes, is_heights: bool) -> bytes:
    """Return the map upright, with no place, unit or scale, and voids at its lowest height."""
    image, tags = upright_picture(content, ("TIFF", *PICTURE_FORMATS))
    is_deep = image.mode in _DEEP_MODES
    if is_heights or is_deep or image.mode != "P":  # a legend may count a palette's indices
        values = np.array(image if is_deep else image.convert("RGBA"))
        values = values.astype(values.dtype.newbyteorder("="))
        if is_heights:
            values = _without_voids(values, tags.get(_GDAL_NO_DATA_TAG))
        image = Image.fromarray(values)
    file = io.BytesIO()
    image.save(file, "TIFF" if is_deep else "PNG")
    return file.getvalue()


def _without_voids(values: NDArray[Any], no_data: object) -> NDArray[Any]:
    if values.ndim == 3:
        values, known = values[..., 1], values[..., 3] > 0
    else:
        known = np.isfinite(values) & (values > NO_DATA_BELOW)
    with suppress(ValueError):  # it has no such value
        known &= values.astype(np.float32) != float(str(no_data))
    return np.where(known, values, values[known].min())
