"""Heights and land cover from a user's pictures. An array's first row is the north edge."""

import io
import warnings
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageOps, UnidentifiedImageError

from acron.core.errors import InputError
from acron.terrain.cover import UNPAINTED, Codes, LandCover
from acron.terrain.land import HIGHEST_M
from acron.terrain.noise import Grid

MOST_PIXELS = 40_000_000
_FORMATS = ("PNG", "TIFF", "JPEG", "BMP", "GIF", "WEBP", "TGA", "PPM")
_DEEP_MODES = ("I", "I;16", "I;16B", "I;16L", "F")
_NO_DATA_BELOW = -9000.0  # surveys mark a gap with -9999, -32768 or the least float
_GDAL_NO_DATA_TAG = 42113
_GREY_WITHIN = 12  # levels between channels, which lossy formats stay within
_COLOUR_WITHIN = 70.0  # levels from a legend's colour
_MOST_UNKNOWN_SHARE = 0.1  # blended edges and lettering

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


def read_heights(content: bytes, range_m: tuple[float, float] | None) -> Grid:
    """Metres above the sea. `range_m` is the height of black and of white; None reads metres."""
    image, tags = _opened(content)
    if image.mode in _DEEP_MODES:
        values = np.array(image, np.float32)
        white = 1.0 if image.mode == "F" else 65535.0
    elif range_m is None:
        raise InputError("has 8 bits a pixel; give height_range_m, the heights of black and white")
    else:
        values, white = _greys(image), 255.0

    known = np.isfinite(values) & (values > _NO_DATA_BELOW)
    if _GDAL_NO_DATA_TAG in tags:
        known &= values != _number(tags[_GDAL_NO_DATA_TAG])
    if not known.any():
        raise InputError("holds no heights: every pixel is marked as missing")
    least, most = float(values[known].min()), float(values[known].max())
    values[~known] = least
    if range_m is None:
        if most > HIGHEST_M or (image.mode == "F" and 0 < most <= 1):
            raise InputError(
                f"runs from {least:g} to {most:g}, which cannot be metres; "
                "give height_range_m, the heights of black and white"
            )
        return values
    if least < 0.0 or most > white:
        raise InputError(
            f"runs from {least:g} to {most:g}, past black (0) or white ({white:g}); "
            "if these are metres, leave out height_range_m"
        )
    return np.float32(range_m[0]) + values * np.float32((range_m[1] - range_m[0]) / white)


def read_cover(content: bytes, legend: Mapping[str, LandCover]) -> Codes:
    """`LandCover` codes. A legend's keys are all colours, or all pixel values such as "80"."""
    image, _ = _opened(content)
    if legend and all(key.isdecimal() for key in legend):
        return _by_value(image, {int(key): cover for key, cover in legend.items()})
    if image.mode in _DEEP_MODES:
        raise InputError('holds numbers, not colours; give a legend such as { 80 = "water" }')
    return _by_colour(image, legend or USUAL_LEGEND)


def _opened(content: bytes) -> tuple[Image.Image, Mapping[int, object]]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of sizes and tags, which are judged here
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
            if not (min(image.size) > 1 and image.width * image.height <= MOST_PIXELS):
                raise InputError(
                    f"is {image.width} by {image.height} pixels; "
                    f"a map is at least 2 by 2, and at most {MOST_PIXELS:,} in all"
                )
            return ImageOps.exif_transpose(image), dict(getattr(image, "tag_v2", {}))
    except InputError:
        raise
    except UnidentifiedImageError:
        raise InputError("is not a picture that acron reads; save it as PNG or TIFF") from None
    except Exception as error:  # Pillow's readers raise whatever they stumble on
        raise InputError(f"cannot be read as a picture; it may be damaged: {error}") from None


def _number(text: object) -> float:
    try:
        return float(str(text))
    except ValueError:
        return np.nan


def _greys(image: Image.Image) -> Grid:
    """Levels from 0 to 255, however a grey picture was saved. Clear pixels are NaN."""
    pixels = np.asarray(image.convert("RGBA"))
    clear = pixels[..., 3] == 0
    if (np.ptp(pixels[..., :3], axis=-1) > _GREY_WITHIN)[~clear].any():
        raise InputError("is in colour, where shades of grey are needed")
    return np.where(clear, np.float32(np.nan), pixels[..., 1].astype(np.float32))


def _by_value(image: Image.Image, legend: Mapping[int, LandCover]) -> Codes:
    values = np.asarray(image) if image.mode in ("P", *_DEEP_MODES) else _greys(image)
    codes = np.full(values.shape, UNPAINTED, np.uint8)
    for value, cover in legend.items():
        codes[values == value] = cover
    unknown = (codes == UNPAINTED) & np.isfinite(values)
    if unknown.mean() > _MOST_UNKNOWN_SHARE:
        raise _not_in_legend(f"{_commonest(values[unknown]):g}", unknown)
    return codes


def _by_colour(image: Image.Image, legend: Mapping[str, LandCover]) -> Codes:
    try:
        swatches = np.array([ImageColor.getrgb(colour)[:3] for colour in legend], np.float32)
    except ValueError as error:
        raise InputError(f'needs a legend of colours such as "#ff0000": {error}') from None
    pixels = np.asarray(image.convert("RGBA")).view(">u4")[..., 0]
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
