"""Screenshot tests: draw a view, and compare it with a reference as an eye would."""

import os
import sys
from pathlib import Path

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d.core import ConfigPage, load_prc_file_data
from PIL import Image

from acron.core.checks import checked_number, finite_array
from acron.core.errors import InputError
from acron.core.files import write_atomically, writing
from acron.render import Weather
from acron.render.weather import AnyWorld, as_world
from acron.viewer.capture.comparison import Difference, Picture, as_pixels, compare, size_text
from acron.viewer.capture.image_files import encode_png
from acron.viewer.capture.shot import opening_pose, raised_if_underground
from acron.viewer.demo_scene import DemoScene
from acron.viewer.view import FOV_RANGE_DEG, SIDE_RANGE_PX, Pose, Size

__all__ = ["Difference", "assert_matches", "capture", "compare", "go_headless", "render_view"]

MOST_MEAN_ERROR = 0.03
MOST_TILE_ERROR = 0.15


def go_headless(size: Size = (640, 360)) -> ConfigPage:
    """Have the next `ShowBase()` draw with no window and no sound; on Linux, with no display."""
    width, height = (int(checked_number("a side in pixels", side, *SIDE_RANGE_PX)) for side in size)
    settings = f"window-type offscreen\nwin-size {width} {height}\naudio-library-name null\n"
    display = "load-display p3headlessgl" if sys.platform == "linux" else ""
    return load_prc_file_data("acron headless", settings + display)


def capture(weather: Weather) -> Picture:
    """Return a settled, repeatable picture of a game's scene. Attach with `threaded=False`."""
    weather.converge()
    return weather.picture()


def render_view(
    base: ShowBase,
    scenario: AnyWorld = "storm",
    quality: str = "medium",
    camera: tuple[float, float, float, float, float] | None = None,
    fov_deg: float | None = None,
) -> Picture:
    """Return a settled picture over acron's own scenery. `camera` is as `acron shot` takes it."""
    if camera and finite_array(camera, "the camera").shape != (len(Pose._fields),):
        raise InputError(f"the camera should be x, y, z, bearing and pitch, not {camera!r}")
    if fov_deg is not None:
        checked_number("fov_deg", fov_deg, *FOV_RANGE_DEG)
    world = as_world(scenario)
    asked = Pose(*camera) if camera else opening_pose(world.scenario)
    pose = raised_if_underground(asked, world.terrain)
    with DemoScene(base, world, quality) as scene:
        scene.place_camera(pose[:3], pose.bearing_deg, pose.pitch_deg, fov_deg)
        scene.converge()
        return scene.weather.picture()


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
    new, path = as_pixels(picture), Path(reference)
    failure_path = (path.parent / "failures" if failures is None else Path(failures)) / path.name
    if failure_path.resolve() == path.resolve():
        raise InputError(f"failures should be another folder than that of the reference {path}")
    if renew:
        _save(path, new)
        return

    panels = [new]
    if not path.exists():
        why = "does not exist; if the picture is right, pass renew=True once"
    elif (old := _read(path)).shape != new.shape:
        why = f"is {size_text(old)}, and the picture is {size_text(new)}"
    else:
        found = compare(new, old)
        if found.mean <= most_mean and found.worst_tile <= most_tile:
            return
        panels = [old, new, np.dstack([255 * found.errors**0.5] * 3).astype(np.uint8)]
        why = (
            f"differs from the picture: mean {found.mean:.3f} (at most {most_mean:g}), worst tile "
            f"{found.worst_tile:.3f} (at most {most_tile:g}) at {found.worst_tile_px}"
        )
    _save(failure_path, np.hstack(panels))
    advice = f" It should show: {shows}" if shows else ""
    raise AssertionError(f"The reference {path} {why}.{advice} See {failure_path}")


def _read(path: Path) -> Picture:
    try:
        with Image.open(path, formats=["PNG"]) as image:
            return as_pixels(image)
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"cannot read the reference {path}: {error}") from None


def _save(path: Path, pixels: Picture) -> None:
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, encode_png(pixels))
