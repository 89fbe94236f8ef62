"""GeoTIFFs, ASCII grids, raw heights and 16-bit pictures, through rasterio and GDAL.

GDAL sees only bytes in memory, so it reads no file that lies beside a map or that a map names.
"""

import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import rasterio
from rasterio.enums import ColorInterp, MaskFlags

from acron.core.errors import InputError
from acron.core.units import FOOT_M
from acron.terrain.maps.raster import MOST_PIXELS, Raster, check_size

_SRTM_VOID = -32768
_SRTM_POLAR_SHAPE = (3601, 1801)  # of 1-second tiles beyond 50° of latitude
_ASCII_HEADER = re.compile(rb"(?i)\A\W*+((?!nan|null)[a-z_]++\s++\S++\s*+){1,9}")
_NOT_A_NUMBER = re.compile(
    rb"(?i)(?<!\S)(?!([-+]?(\d++[.,]?|\.\d)\d*+(e[-+]?\d++)?|-?nan|null)(?!\S))\S+"
)


@contextmanager
def opened(content: bytes, driver: str) -> Iterator[Any]:
    """Open a file's content as a rasterio dataset, within the limits on size."""
    if driver == "AAIGrid":
        content = content.decode("utf-8-sig", "replace").lstrip().encode()
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # that a picture has no place
            rasterio.Env(GDAL_PAM_ENABLED=False, AAIGRID_DATATYPE="Float64"),
            rasterio.MemoryFile(content, filename="map") as file,
            file.open(driver=driver) as dataset,
        ):
            check_size(dataset.width, dataset.height)
            # GDAL unpacks a whole tile at once, in every band.
            if math.prod(dataset.block_shapes[0]) * dataset.count > 4 * MOST_PIXELS:
                raise InputError(f"has tiles of more than {4 * MOST_PIXELS:,} values")
            yield dataset
    except InputError:
        raise
    except Exception as error:  # GDAL's errors have no public base class
        why = re.sub(r"/vsimem/[\w-]+/", "", str(error.__cause__ or error))
        kind = "an ASCII grid" if driver == "AAIGrid" else "a picture"
        raise InputError(f"cannot be read as {kind}; it may be damaged: {why:.300}") from None


def read_dataset(content: bytes, driver: str) -> Raster:
    with opened(content, driver) as dataset:
        if driver == "AAIGrid":
            _check_ascii_grid(content, dataset.width, dataset.height)
        if dataset.dtypes[0].startswith("complex"):
            raise InputError("holds complex numbers, not heights or colours")
        in_colour = dataset.count >= 3 and (
            dataset.colorinterp[0] == ColorInterp.red or dataset.dtypes[0] == "uint8"
        )
        channels = np.moveaxis(dataset.read([1, 2, 3] if in_colour else [1]), 0, -1)
        opacity = np.full(dataset.shape, 255, np.uint8)
        if MaskFlags.per_dataset in dataset.mask_flag_enums[0]:
            opacity = dataset.read_masks(1)
        # A palette on deeper values only tints them.
        if dataset.colorinterp[0] == ColorInterp.palette and channels.dtype == np.uint8:
            indices, palette = channels[..., 0], np.zeros((256, 4), np.uint8)
            for index, colour in dataset.colormap(1).items():
                palette[index] = colour
            opacity[indices == dataset.nodata] = 0
            return Raster(
                channels=palette[indices, :3], opacity=opacity, white=255.0, palette_indices=indices
            )
        bits = dataset.tags(1, "IMAGE_STRUCTURE").get("NBITS", min(8 * channels.itemsize, 16))
        white = 1.0 if channels.dtype.kind == "f" else 2.0 ** min(int(bits), 16) - 1.0
        unit_m = FOOT_M if re.search("(?i)ft|f[eo]{2}t", dataset.units[0] or "") else 1.0
        to_metres = dataset.scales[0] * unit_m, dataset.offsets[0] * unit_m
        is_stated = dataset.units[0] or to_metres != (1.0, 0.0)
        return Raster(
            channels=channels,
            opacity=opacity,
            white=white,
            palette_indices=None,
            no_data=dataset.nodata,
            to_metres=to_metres if is_stated else None,
        )


def _check_ascii_grid(content: bytes, columns: int, rows: int) -> None:
    """Refuse stray words, which GDAL reads as 0, and a wrong `ncols`, which shears the map."""
    body = _ASCII_HEADER.sub(b"", content, 1)
    if stray := _NOT_A_NUMBER.search(body):
        word = stray[0][:20].decode(errors="replace")
        raise InputError(f"has {word!r} among its values, which are numbers between spaces")
    is_space = np.frombuffer(b" " + body, np.uint8) <= ord(" ")
    count = np.count_nonzero(is_space[:-1] & ~is_space[1:])
    if count != columns * rows:
        raise InputError(f"has {count:,} values, where its header says {columns} by {rows}")


def raw_as_geotiff(content: bytes, name: str) -> bytes:
    """Convert a `.hgt` or `.r16` file, adding what only its name says: byte order, voids, place."""
    is_srtm = name.lower().endswith(".hgt")
    rows = columns = math.isqrt(len(content) // 2)
    if is_srtm and len(content) == 2 * math.prod(_SRTM_POLAR_SHAPE):
        rows, columns = _SRTM_POLAR_SHAPE
    if len(content) != 2 * rows * columns:
        raise InputError(f"{name} has {len(content):,} bytes, which is no square of 16-bit heights")
    check_size(columns, rows)
    stored = np.frombuffer(content, ">i2" if is_srtm else "<u2").reshape(rows, columns)
    heights = stored.astype(stored.dtype.newbyteorder("="))
    profile: dict[str, Any] = {"nodata": _SRTM_VOID} if is_srtm else {}
    if is_srtm and (tile := re.search(r"([NS])([0-8]\d|90)_?([EW])([01]\d\d)", name.upper())):
        south_deg = int(tile[2]) * (1 if tile[1] == "N" else -1)
        west_deg = int(tile[4]) * (1 if tile[3] == "E" else -1)
        x_deg, y_deg = 1 / (columns - 1), 1 / (rows - 1)  # the outer samples lie on whole degrees
        corner = west_deg - x_deg / 2, south_deg + 1 + y_deg / 2
        profile["transform"] = rasterio.Affine(x_deg, 0, corner[0], 0, -y_deg, corner[1])
        profile["crs"] = "EPSG:4326"
    with warnings.catch_warnings(action="ignore"), rasterio.MemoryFile() as file:
        with file.open("GTiff", columns, rows, 1, dtype=heights.dtype, **profile) as dataset:
            dataset.write(heights, 1)
        return bytes(file.read())
