"""`acron fly`, the default command: open the interactive viewer."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from acron.cli import options
from acron.cli.progress import announce_compiling, announce_saved
from acron.cli.scenario import open_scenario
from acron.viewer.view import Size

_PICTURE_SIZE = (1280, 720)


@contextmanager
def _gc_frozen() -> Iterator[None]:
    """Exempt new objects from garbage collection: scanning modules takes a sixth of start-up."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@click.command()
@options.scenario_argument
@options.overrides_option
@options.quality_option(default=None)
@options.size_option(default=None)
@click.option(
    "--log",
    "log_path",
    type=options.output_file(),
    metavar="FILE.jsonl",
    help="Write the weather and the camera to this file twice a second. An earlier one becomes "
    "FILE.previous.jsonl.",
)
@options.scenery_option
@click.option(
    "--keys",
    "keys_path",
    type=Path,
    envvar="ACRON_KEYS",
    show_envvar=True,
    metavar="FILE.toml",
    help='Bind keys anew, with lines such as rain = "r".',
)
@click.option("--mute", "muted", is_flag=True, help="Start without sound.")
@click.option(
    "--fps",
    "target_fps",
    type=click.IntRange(0, 1000),
    metavar="N",
    help="Lower the resolution as needed to hold this frame rate; 0 never does. "
    "Default: 30, or 20 on a software driver.",
)
def fly(
    source: str,
    overrides: tuple[tuple[str, str], ...],
    quality: str | None,
    size: Size | None,
    log_path: Path | None,
    scenery_path: Path | None,
    keys_path: Path | None,
    muted: bool,
    target_fps: int | None,
) -> None:
    """Fly through the weather in a window. F1 shows the keys.

    SCENARIO is a bundled name, storm by default, or a TOML file.
    """
    # Our matrices are small, and an idle BLAS thread spins on a core that start-up needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with _gc_frozen():
        from acron.viewer.app import run_viewer
        from acron.viewer.capture.image_files import save_screenshot
        from acron.viewer.capture.shot import take_shot
        from acron.viewer.display import NoDisplayError, open_headless
        from acron.viewer.gltf.model import load_model
        from acron.viewer.input.keys import load_keys

    scenario = open_scenario(source, overrides)
    keys, model = load_keys(keys_path), load_model(scenery_path)
    announce_compiling()
    try:
        run_viewer(scenario, quality, size, log_path, keys, model, muted, target_fps)
    except NoDisplayError:
        click.echo("No display was found, so acron is saving a picture instead.", err=True)
    base = open_headless(size or _PICTURE_SIZE)
    pose = model.place(base.render, scenario) if model else None
    shot = take_shot(base, scenario, quality, pose=pose)
    announce_saved(save_screenshot(shot.picture))
