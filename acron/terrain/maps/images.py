"""Heights and land cover from the pixels of a user's maps."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from acron.core.errors import InputError
from acron.core.units import FOOT_M
from acron.terrain.cover import UNPAINTED, CoverCodes, LandCover
from acron.terrain.land import HIGHEST_M
from acron.terrain.maps.raster import Raster, gdal_driver, read_picture
from acron.terrain.maps.voids import filled
from acron.terrain.noise import Grid

if TYPE_CHECKING:
    from acron.terrain.maps.georeference import Georeference

# The scale and offset that turn a value, or a colour's 24 bits, into metres.
_UNITS = {"metres": (1.0, 0.0), "feet": (FOOT_M, 0.0)}
_COLOUR_ENCODINGS = {"terrain-rgb": (0.1, -10_000.0), "terrarium": (1 / 256, -32_768.0)}
NO_DATA_BELOW = -9000.0  # surveys mark a void with -9999, -32768 or the least float
_GREY_WITHIN = 12 / 255  # of white between channels, which lossy formats stay within
_COLOUR_WITHIN = 70.0  # levels from a legend's colour
_MOST_UNKNOWN_SHARE = 0.1  # blended edges and lettering
_GIVE_RANGE = "give height_range_m, the heights of black and white"

_SWATCHES = {
    LandCover.GRASS: ("#7cc850", "#00ff00", "#22b14c", "#b5e61d"),
    LandCover.CROP: ("#f0dc3c", "#ffff00"),
    LandCover.SOIL: ("#8c5a32", "#b97a57"),
    LandCover.WOOD: ("#008000",),
    LandCover.WATER: ("#0064c8", "#0000ff", "#00a2e8", "#000080"),
    LandCover.ROAD: ("#000000",),
    LandCover.TOWN: ("#ff0000", "#c00000"),
    LandCover.ROCK: ("#808080", "#b4b4b4"),
    LandCover.SAND: ("#f0dcaa",),
    LandCover.CONIFER: ("#004628",),
    LandCover.SHRUB: ("#808000",),
    LandCover.MARSH: ("#008080",),
    LandCover.SNOW: ("#ffffff",),
    LandCover.GLACIER: ("#a0e6ff",),
}
USUAL_LEGEND = {colour: cover for cover, colours in _SWATCHES.items() for colour in colours}


def read_heights(
    content: bytes, range_m: tuple[float, float] | None, encoding: str | None = None
) -> Grid:
    """Return heights above the sea, with no voids. `range_m` is the height of black and white."""
    raster = _read_raster(content)
    values = _packed(raster) if encoding in _COLOUR_ENCODINGS else _greys(raster, np.float32)
    if raster.no_data is not None:
        values[(raster.channels == raster.no_data).all(axis=-1)] = np.nan
    values[np.isinf(values) | (values <= NO_DATA_BELOW) & (raster.to_metres is None)] = np.nan
    to_metres = (_UNITS | _COLOUR_ENCODINGS)[encoding] if encoding else raster.to_metres
    if to_metres and range_m is None:
        values = values * np.float32(to_metres[0]) + np.float32(to_metres[1])
        values[values <= NO_DATA_BELOW] = np.nan
    if np.isnan(values).all():
        raise InputError("holds no heights: every pixel is marked as missing")
    least, most = float(np.nanmin(values)), float(np.nanmax(values))
    span = f"runs from {least:g} to {most:g}"
    if range_m is not None:
        if least < 0.0 or most > raster.white:
            raise InputError(
                f"{span}, past black (0) or white ({raster.white:g}); "
                "if these are metres, leave out height_range_m"
            )
        values = np.float32(range_m[0]) + values * np.float32(np.diff(range_m)[0] / raster.white)
    elif raster.is_8_bit and not to_metres:
        raise InputError(f"has 8 bits a pixel; {_GIVE_RANGE}")
    elif most > HIGHEST_M or (not to_metres and raster.white == 1.0 and 0 < most <= 1):
        raise InputError(f"{span}, which cannot be metres; {_GIVE_RANGE}, or check height_encoding")
    return filled(values)


def read_cover(content: bytes, legend: Mapping[str, LandCover]) -> CoverCodes:
    """Return `LandCover` codes. A legend's keys are all colours, or all values such as "80"."""
    raster = _read_raster(content)
    if legend and all(key.isdecimal() for key in legend):
        return _by_value(raster, {int(key): cover for key, cover in legend.items()})
    if raster.channels.shape[-1] == 1 and not raster.is_8_bit:
        raise InputError('holds numbers, not colours; give a legend such as { 80 = "water" }')
    return _by_colour(raster, legend or USUAL_LEGEND)


def read_georeference(content: bytes) -> "Georeference | None":
    if not (driver := gdal_driver(content)):
        return None
    from acron.terrain.maps.georeference import georeference_of

    return georeference_of(content, driver)


def _read_raster(content: bytes) -> Raster:
    if not (driver := gdal_driver(content)):
        return read_picture(content)
    from acron.terrain.maps.gdal_files import read_dataset

    return read_dataset(content, driver)


def _greys(raster: Raster, dtype: type[np.floating[Any]]) -> NDArray[Any]:
    """Return one value a pixel, however a grey picture was saved. Clear pixels are NaN."""
    channels, clear = raster.channels, raster.opacity == 0
    if (
        channels.shape[-1] > 1
        and (np.ptp(channels, -1) > _GREY_WITHIN * raster.white)[~clear].any()
    ):
        raise InputError(
            "is in colour, where shades of grey are needed; "
            'for heights that are packed in colours, set height_encoding = "terrain-rgb"'
        )
    with np.errstate(over="ignore"):  # a void may be marked by the least double
        values = channels[..., channels.shape[-1] // 2].astype(dtype, order="C")
    values[clear] = np.nan
    return values


def _packed(raster: Raster) -> Grid:
    """Return the 24 bits of each colour, which a float32 holds exactly. Clear pixels are NaN."""
    if not raster.is_8_bit or raster.channels.shape[-1] != 3:
        raise InputError("has no 8-bit colours to unpack; leave out height_encoding")
    values: Grid = raster.channels @ np.array([65536, 256, 1], np.float32)
    values[raster.opacity == 0] = np.nan
    return values


def _by_value(raster: Raster, legend: Mapping[int, LandCover]) -> CoverCodes:
    values = (
        _greys(raster, np.float64) if raster.palette_indices is None else raster.palette_indices
    )
    codes = np.full(values.shape, UNPAINTED, np.uint8)
    for value, cover in legend.items():
        codes[values == value] = cover
    unknown = (codes == UNPAINTED) & (raster.opacity > 0) & np.isfinite(values)
    unknown &= values != raster.no_data
    if unknown.mean() > _MOST_UNKNOWN_SHARE:
        raise _not_in_legend(f"{_commonest(values[unknown]):g}", unknown)
    return codes


def _by_colour(raster: Raster, legend: Mapping[str, LandCover]) -> CoverCodes:
    try:
        swatches = np.array([ImageColor.getrgb(colour)[:3] for colour in legend], np.float32)
    except ValueError as error:
        raise InputError(f'needs a legend of colours such as "#ff0000": {error}') from None
    rgba = np.empty((*raster.opacity.shape, 4), np.uint8)
    np.multiply(raster.channels, 255.5 / raster.white, rgba[..., :3], casting="unsafe")
    rgba[..., 3] = raster.opacity
    pixels = rgba.view(">u4")[..., 0]
    colours = np.unique(pixels)
    channels = colours.astype(">u4").view(np.uint8).reshape(-1, 4)
    apart = np.full(len(colours), np.inf, np.float32)
    codes = np.empty(len(colours), np.uint8)
    for swatch, cover in zip(swatches, legend.values(), strict=True):
        from_swatch = np.linalg.norm(channels[:, :3] - swatch, axis=1)
        codes[from_swatch < apart] = cover
        apart = np.minimum(apart, from_swatch)
    clear = channels[:, 3] < 128
    codes[clear] = UNPAINTED
    which = np.searchsorted(colours, pixels)
    unknown = ((apart > _COLOUR_WITHIN) & ~clear)[which]
    if unknown.mean() > _MOST_UNKNOWN_SHARE:
        raise _not_in_legend(f"#{int(_commonest(pixels[unknown])) >> 8:06x}", unknown)
    is_grey = np.ptp(channels[:, :3], axis=1).max() == 0
    if legend is USUAL_LEGEND and is_grey and apart[~clear].max(initial=0.0) > 1.0:
        raise InputError('is grey; say what its values mean, as in legend = { 80 = "water" }')
    return codes[which]


def _commonest(values: NDArray[np.generic]) -> float:
    distinct, counts = np.unique(values, return_counts=True)
    return float(distinct[counts.argmax()])


def _not_in_legend(commonest: str, unknown: NDArray[np.bool_]) -> InputError:
    return InputError(
        f"has {unknown.mean():.0%} of its pixels outside the legend, most often {commonest}"
    )
