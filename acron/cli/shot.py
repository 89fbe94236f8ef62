"""`acron shot`: render one picture with no window."""

from pathlib import Path

import click

from acron.cli import options
from acron.cli.progress import announce_compiling, announce_saved
from acron.cli.scenario import open_scenario
from acron.core.files import write_together
from acron.viewer.view import Pose, Size


@click.command()
@options.scenario_argument
@click.option(
    "-o",
    "--output",
    type=options.output_file(".png"),
    required=True,
    metavar="FILE.png",
    help="The picture to write.",
)
@options.overrides_option
@options.time_option
@options.view_options
@options.scenery_option
@options.size_option(default="1280x720")
@options.quality_option(default="high")
@click.option(
    "--buffers",
    "buffers_path",
    type=options.output_file(".npz"),
    metavar="FILE.npz",
    help="Also write the radiance, depth_m and cloud_opacity arrays.",
)
def shot(
    source: str,
    output: Path,
    overrides: tuple[tuple[str, str], ...],
    local_hour: float | None,
    pose: Pose | None,
    fov_deg: float | None,
    scenery_path: Path | None,
    size: Size,
    quality: str,
    buffers_path: Path | None,
) -> None:
    """Save a picture of the weather. It needs no display.

    SCENARIO is a bundled name, storm by default, or a TOML file.
    """
    from acron.viewer.capture.image_files import encode_npz, encode_png
    from acron.viewer.capture.shot import take_shot
    from acron.viewer.display import open_headless
    from acron.viewer.gltf.model import load_model

    scenario = open_scenario(source, overrides)
    model = load_model(scenery_path)
    announce_compiling()
    base = open_headless(size)
    model_view = model.place(base.render, scenario) if model else None
    taken = take_shot(base, scenario, quality, local_hour, pose or model_view, fov_deg)
    if taken.raised_to_m is not None:
        click.echo(
            f"The camera was under the ground, and was raised to Z = {taken.raised_to_m:.1f}.",
            err=True,
        )
    files = {output: [encode_png(taken.picture)]}
    if buffers_path:
        files[buffers_path] = [encode_npz(taken.buffers)]
    write_together(files)
    announce_saved(*files)
