"""Drawing the map with Pillow: terrain, cloud, rain, lift, wind, fronts and the legend."""

import cmath
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from acron.terrain import LandCover
from acron.viewer.map.data import MapData, MapGrid

Rgb = tuple[int, int, int]

LEGEND_EM = 3.2
_SUPERSAMPLING = 2  # Pillow's lines have hard edges, so they are drawn at twice the size
_BACKGROUND, _TEXT, _DIM_TEXT = (14, 20, 29), (255, 255, 255), (184, 201, 222)
_FIELD = (74, 92, 70)
_LAND = {
    LandCover.SOIL: (80, 94, 71),
    LandCover.WOOD: (60, 81, 62),
    LandCover.WATER: (46, 78, 112),
    LandCover.ROAD: (104, 106, 100),
    LandCover.TOWN: (128, 116, 110),
}
_CLOUD, _LIFT, _SINK = (226, 230, 236), (255, 150, 30), (110, 90, 200)
_RAIN_MM_H = (0.3, 3.0, 12.0, 40.0)
_RAIN = ((90, 200, 235), (40, 130, 240), (30, 60, 200), (200, 50, 190))
FRONTS = {"warm": (235, 50, 50), "cold": (40, 120, 255)}
_FULL_LIFT_MPS = 2.5
_SPECKLED_FROM_M = 50_000.0  # a cell is then wider than a cumulus, and hits or misses by chance


def draw_map(data: MapData, side_px: int, em: int) -> Image.Image:
    """Return the map, `side_px` square, with a legend `LEGEND_EM` high below it."""
    side, size_px = _SUPERSAMPLING * side_px, (side_px, side_px + round(LEGEND_EM * em))
    raster = Image.fromarray(_raster(data)).resize((side, side), Image.Resampling.BICUBIC)
    pen = ImageDraw.Draw(raster, "RGBA")
    _draw_wind(pen, data.wind_mps, side, _SUPERSAMPLING * em)
    for kind, line_m, heading_deg in data.fronts:
        east, north = ((line_m - data.centre_m) / (2.0 * data.half_width_m)).T
        line = side * (0.5 + east + 1j * (0.5 - north))
        _draw_front(pen, kind, line, heading_deg, _SUPERSAMPLING * em)
    page = Image.new("RGB", size_px, _BACKGROUND)
    page.paste(raster.reduce(_SUPERSAMPLING))
    _write_legend(ImageDraw.Draw(page), data, side_px, em)
    return page


def _raster(data: MapData) -> NDArray[np.uint8]:
    palette = np.array([_LAND.get(cover, _FIELD) for cover in LandCover], float)
    southward, eastward = np.gradient(data.height_m, 2.0 * data.half_width_m / len(data.height_m))
    hillshade = 1.0 + 0.35 * np.tanh(5.0 * (southward + eastward))  # from the north-west
    picture = palette[data.land_cover]

    def blend(colour: ArrayLike, share: MapGrid) -> None:
        picture[:] += (np.asarray(colour) - picture) * share[..., None]

    blend(_CLOUD, 0.7 * data.cloud_depth / (data.cloud_depth + 4.0))
    if data.half_width_m > _SPECKLED_FROM_M:
        blurred = Image.fromarray(picture.astype(np.uint8)).filter(ImageFilter.GaussianBlur(1.6))
        picture[:] = np.asarray(blurred)
    strength = np.log(np.maximum(data.rain_mm_h, 1e-3))
    rain = [np.interp(strength, np.log(_RAIN_MM_H), part) for part in np.transpose(_RAIN)]
    blend(np.dstack(rain), 0.75 * data.rain_mm_h / (data.rain_mm_h + 0.4))
    picture *= hillshade[..., None]  # last, so that the hills show through any weather
    if data.lift_mps is not None:
        coarse = Image.fromarray((data.lift_mps / _FULL_LIFT_MPS).astype(np.float32))
        lift = np.asarray(coarse.resize(hillshade.shape, Image.Resampling.BILINEAR), float)
        blend(_SINK, 0.55 * np.clip(-lift - 0.1, 0.0, 1.0))
        blend(_LIFT, np.clip(lift - 0.06, 0.0, 1.0) ** 0.6)
    return picture.clip(0, 255).astype(np.uint8)


def _points(places: Sequence[complex]) -> list[tuple[float, float]]:
    return [(place.real, place.imag) for place in places]


def _draw_wind(pen: ImageDraw.ImageDraw, wind_mps: MapGrid, side: int, em: int) -> None:
    """Draw arrows that point downwind, and lengthen with the speed."""
    pitch = side / len(wind_mps)
    for row, column in np.ndindex(wind_mps.shape[:2]):
        east_mps, north_mps = wind_mps[row, column]
        wind = complex(east_mps, -north_mps)
        half = 0.5 * pitch * wind / (abs(wind) + 10.0)
        middle = pitch * complex(column + 0.5, row + 0.5)
        tip, barb = middle + half, cmath.rect(min(0.4 * em, abs(half)), cmath.phase(wind))
        arrow = [middle - half, tip, tip - barb * (0.9 + 0.5j), tip, tip - barb * (0.9 - 0.5j)]
        pen.line(_points(arrow), (*_BACKGROUND, 110), round(0.2 * em))
        pen.line(_points(arrow), (*_TEXT, 230), round(0.08 * em))


def _draw_front(
    pen: ImageDraw.ImageDraw, kind: str, line: NDArray[np.complex128], heading_deg: float, em: int
) -> None:
    """Draw a front: half discs if warm and triangles if cold, on the side that it moves to."""
    pen.line(_points(line.tolist()), (*_TEXT, 170), round(0.34 * em), joint="curve")
    pen.line(_points(line.tolist()), FRONTS[kind], round(0.2 * em), joint="curve")
    along = np.concatenate([[0.0], np.cumsum(np.abs(np.diff(line)))])
    heading = cmath.rect(1.0, math.radians(heading_deg - 90.0))
    outline = np.exp(1j * np.linspace(0.0, math.pi, 9)) if kind == "warm" else [1, 1.4j, -1]
    for distance in np.arange(em, along[-1], 2.2 * em):
        start, end = np.interp([distance - 0.45 * em, distance + 0.45 * em], along, line)
        half = (end - start) / 2
        if (1j * half * heading.conjugate()).real < 0:
            half = -half
        pen.polygon(_points([(start + end) / 2 + half * at for at in outline]), FRONTS[kind])


def _write_legend(pen: ImageDraw.ImageDraw, data: MapData, side: int, em: int) -> None:
    font = ImageFont.load_default(em)
    wind_mps = float(np.median(np.hypot(*data.wind_mps.T)))
    margin, first, second = 0.6 * em, side + 1.25 * em, side + 2.55 * em
    wind = f"{wind_mps:.0f} m/s at {round(data.wind_altitude_m, -1):,.0f} m"
    pen.text((margin, first), f"{data.half_width_m / 500:g} km wide", _TEXT, font, "ls")
    pen.text((side - margin, first), wind, _TEXT, font, "rs")
    keys: dict[str, Sequence[Rgb]] = {"cloud": [_CLOUD], "rain": _RAIN}
    if data.lift_mps is not None:
        keys |= {"lift": [_LIFT], "sink": [_SINK]}
    left = margin
    for name, colours in keys.items():
        for colour in colours:
            width = em * (0.6 if len(colours) == 1 else 0.3)
            pen.rectangle((left, second - 0.65 * em, left + width, second - 1), colour)
            left += width
        pen.text((left + 0.35 * em, second), name, _DIM_TEXT, font, "ls")
        left += pen.textlength(name, font) + 1.1 * em
