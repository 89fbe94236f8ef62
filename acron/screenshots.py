"""Screenshot tests: draw a view, and compare it with a reference as an eye would."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from direct.showbase.ShowBase import ShowBase
from numpy.typing import NDArray
from panda3d.core import ConfigPage, load_prc_file_data
from PIL import Image

from acron.core.checks import checked_number
from acron.core.errors import InputError
from acron.core.files import write_atomically, writing
from acron.render import Weather
from acron.render.weather import AnyWorld
from acron.viewer.pictures import encode_png
from acron.viewer.shot import opening_pose
from acron.viewer.stage import Stage
from acron.viewer.view import SIDE_RANGE_PX, Pose, Size

__all__ = ["Difference", "assert_matches", "capture", "compare", "go_headless", "render_view"]

Picture = NDArray[np.uint8]

MOST_MEAN_ERROR = 0.03
MOST_TILE_ERROR = 0.15
TILE_PX = 20


@dataclass(frozen=True, eq=False)
class Difference:
    """FLIP runs from 0 to 1. The mean catches a change of the whole, the worst tile a local one."""

    errors: NDArray[np.float32]
    """For each pixel, from the top."""
    mean: float
    worst_tile: float
    worst_tile_px: tuple[int, int]
    """Its left and top."""


def go_headless(size: Size = (640, 360)) -> ConfigPage:
    """Have the next `ShowBase()` draw with no window and no sound; on Linux, with no display."""
    width, height = (int(checked_number("a side in pixels", side, *SIDE_RANGE_PX)) for side in size)
    settings = f"window-type offscreen\nwin-size {width} {height}\naudio-library-name null\n"
    display = "load-display p3headlessgl" if sys.platform == "linux" else ""
    return load_prc_file_data("acron headless", settings + display)


def capture(weather: Weather) -> Picture:
    """A settled, repeatable picture of a game's scene. Attach with `threaded=False`."""
    weather.converge()
    return weather.picture()


def render_view(
    base: ShowBase,
    scenario: AnyWorld = "storm",
    quality: str = "medium",
    camera: tuple[float, float, float, float, float] | None = None,
    fov_deg: float | None = None,
) -> Picture:
    """A settled picture over acron's own scenery. `camera` is as `acron shot` takes it."""
    with Stage(base, scenario, quality) as stage:
        pose = Pose(*camera) if camera else opening_pose(stage.weather.world.scenario)
        stage.place_camera(pose[:3], pose.bearing_deg, pose.pitch_deg, fov_deg)
        stage.converge()
        return stage.weather.picture()


def compare(picture: Picture | Image.Image, reference: Picture | Image.Image) -> Difference:
    """How two pictures of one size differ."""
    try:
        import flip_evaluator
    except ImportError:
        raise InputError('comparing needs: pip install "panda3d-acron[screenshots]"') from None
    new, old = _pixels(picture), _pixels(reference)
    if new.shape != old.shape:
        raise InputError(f"a picture of {_size(new)} cannot be compared with one of {_size(old)}")
    pair = (pixels.astype(np.float32) / 255 for pixels in (old, new))
    errors = flip_evaluator.evaluate(*pair, "LDR", applyMagma=False)[0].reshape(new.shape[:2])
    # The last tiles overlap their neighbours, so that a sliver cannot count as a whole one.
    tops, lefts = (
        [max(min(at, side - TILE_PX), 0) for at in range(0, side, TILE_PX)] for side in errors.shape
    )
    worst, place_px = max(
        (float(errors[top : top + TILE_PX, left : left + TILE_PX].mean()), (left, top))
        for top in tops
        for left in lefts
    )
    return Difference(errors, float(errors.mean()), worst, place_px)


def assert_matches(
    picture: Picture | Image.Image,
    reference: str | os.PathLike[str],
    *,
    shows: str = "",
    failures: str | os.PathLike[str] | None = None,
    renew: bool = False,
    most_mean: float = MOST_MEAN_ERROR,
    most_tile: float = MOST_TILE_ERROR,
) -> None:
    """Raise `AssertionError` unless the picture looks like the reference, a PNG file.

    A failure saves the reference, the picture and their difference side by side in `failures`, by
    default a folder of that name beside the reference. Only `renew` writes a reference.
    """
    __tracebackhide__ = True  # pytest then points at the caller
    for name, limit in (("most_mean", most_mean), ("most_tile", most_tile)):
        checked_number(name, limit, 0.0, 1.0)
    new, path = _pixels(picture), Path(reference)
    evidence = (path.parent / "failures" if failures is None else Path(failures)) / path.name
    if evidence.resolve() == path.resolve():
        raise InputError(f"failures should be another folder than that of the reference {path}")
    if renew:
        _save(path, new)
        return

    panels = [new]
    if not path.exists():
        why = "does not exist; if the picture is right, pass renew=True once"
    elif (old := _read(path)).shape != new.shape:
        why = f"is {_size(old)}, and the picture is {_size(new)}"
    else:
        found = compare(new, old)
        if found.mean <= most_mean and found.worst_tile <= most_tile:
            return
        panels = [old, new, np.dstack([255 * found.errors**0.5] * 3).astype(np.uint8)]
        why = (
            f"differs from the picture: mean {found.mean:.3f} (at most {most_mean:g}), worst tile "
            f"{found.worst_tile:.3f} (at most {most_tile:g}) at {found.worst_tile_px}"
        )
    _save(evidence, np.hstack(panels))
    advice = f" It should show: {shows}" if shows else ""
    raise AssertionError(f"The reference {path} {why}.{advice} See {evidence}")


def _pixels(picture: Picture | Image.Image) -> Picture:
    pixels = np.asarray(picture.convert("RGB") if isinstance(picture, Image.Image) else picture)
    if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,) or not pixels.size:
        raise InputError(
            f"a picture should be uint8 [row, column, rgb], not {pixels.dtype} {pixels.shape}"
        )
    return np.ascontiguousarray(pixels)


def _size(pixels: Picture) -> str:
    return f"{pixels.shape[1]}x{pixels.shape[0]}"


def _read(path: Path) -> Picture:
    try:
        with Image.open(path, formats=["PNG"]) as image:
            return _pixels(image)
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"cannot read the reference {path}: {error}") from None


def _save(path: Path, pixels: Picture) -> None:
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, encode_png(pixels))
