"""The pixels of a map's file, whatever its format."""

import io
import re
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from acron.core.errors import InputError

MOST_PIXELS = 40_000_000
PICTURE_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "WEBP", "TGA", "PPM")
# GDAL gets no other drivers: some follow names in a file, to other files and to the network.
_GDAL_DRIVERS = {
    "GTiff": rb"II[*+]\0|MM\0[*+]",
    "PNG": rb"(?s)\x89PNG.{20}\x10",  # of 16 bits, which Pillow cuts to 8 unless they are grey
    "PNM": rb"P6(\s|#.*\n)+\d+\s+\d+\s+65535\s",
    "AAIGrid": rb"(?i)(\xef\xbb\xbf)?\s*(ncols|nrows|[xy]llc|cellsize)",
}
_NOT_A_MAP = (
    "is not a map that acron reads, such as a PNG, a TIFF or an ASCII grid; "
    "raw heights need a name that ends in .hgt or .r16, and an archive needs unpacking"
)


@dataclass(frozen=True, eq=False)
class Raster:
    """A map's decoded pixels. Arrays are indexed [row, column] as the file has them."""

    channels: NDArray[Any]  # with a third axis: one value, or red, green and blue
    opacity: NDArray[np.uint8]
    white: float
    palette_indices: NDArray[Any] | None = None
    no_data: float | None = None
    to_metres: tuple[float, float] | None = None  # the scale and offset that the file states

    @property
    def is_8_bit(self) -> bool:
        return self.channels.dtype == np.uint8


def gdal_driver(content: bytes) -> str | None:
    """Return GDAL's driver for a file, or None for a plain picture, which needs no rasterio."""
    head = content[:1024]
    return next((name for name, start in _GDAL_DRIVERS.items() if re.match(start, head)), None)


def check_size(columns: int, rows: int) -> None:
    if min(columns, rows) < 2 or columns * rows > MOST_PIXELS:
        raise InputError(
            f"is {columns} by {rows} pixels; "
            f"a map is at least 2 by 2, and at most {MOST_PIXELS:,} in all"
        )


def upright_picture(
    content: bytes, formats: tuple[str, ...]
) -> tuple[Image.Image, dict[int, object]]:
    """Return a picture turned upright, and its tags if it is a TIFF."""
    opened = None
    try:
        with warnings.catch_warnings(action="ignore"):  # of sizes, which are judged here
            opened = Image.open(io.BytesIO(content), formats=formats)
            check_size(*opened.size)
            return ImageOps.exif_transpose(opened), dict(getattr(opened, "tag_v2", {}))
    except InputError:
        raise
    except UnidentifiedImageError:
        raise InputError(_NOT_A_MAP) from None
    except Exception as error:  # Pillow's readers raise whatever they stumble on
        if opened and opened.format == "TGA":  # which has no signature, so raw heights pass for it
            raise InputError(_NOT_A_MAP) from None
        raise InputError(f"cannot be read as a picture; it may be damaged: {error}") from None


def read_picture(content: bytes) -> Raster:
    image, _ = upright_picture(content, PICTURE_FORMATS)
    if image.mode in ("I", "I;16", "F"):
        values = np.asarray(image)
        white = 1.0 if image.mode == "F" else 65535.0
        return Raster(
            channels=values[..., None], opacity=np.full(values.shape, 255, np.uint8), white=white
        )
    rgba = np.asarray(image.convert("RGBA"))
    indices = np.asarray(image) if image.mode == "P" else None
    return Raster(
        channels=rgba[..., :3], opacity=rgba[..., 3], white=255.0, palette_indices=indices
    )
