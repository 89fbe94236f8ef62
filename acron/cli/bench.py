"""`acron bench`: frame times and image error along fixed routes."""

import dataclasses
import json
from importlib.util import find_spec
from typing import TYPE_CHECKING

import click

from acron.cli import options
from acron.cli.progress import announce_compiling
from acron.viewer.view import Size

if TYPE_CHECKING:
    from acron.viewer.bench.timing import Timing

_VIEWS = ("ground", "among", "above", "storm")


@click.command()
@click.option(
    "--view",
    "views",
    type=click.Choice(_VIEWS),
    multiple=True,
    default=_VIEWS,
    help="Repeatable. Default: all four.",
)
@options.quality_option(default="medium")
@options.size_option(default="640x360")
@options.overrides_option
@click.option(
    "--frames",
    type=click.IntRange(2, 100_000),
    default=200,
    metavar="N",
    help="Frames to time in each view. Default: 200.",
)
@click.option(
    "--flip/--no-flip",
    "with_flip",
    default=find_spec("flip_evaluator") is not None,
    help="Also measure the clouds' error against the reference preset. Default: if the "
    "screenshots extra is installed.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a view.")
def bench(
    views: tuple[str, ...],
    quality: str,
    size: Size,
    overrides: tuple[tuple[str, str], ...],
    frames: int,
    with_flip: bool,
    as_json: bool,
) -> None:
    """Time frames with the camera moving and the weather running."""
    from acron.viewer.bench.routes import view_scenario
    from acron.viewer.bench.timing import time_view
    from acron.viewer.capture.comparison import require_flip
    from acron.viewer.display import open_headless

    if with_flip:
        require_flip()
    scenarios = {view: view_scenario(view, dict(overrides)) for view in views}
    announce_compiling()
    base = open_headless(size)
    if not as_json:
        click.echo(f"{quality} at {size[0]}x{size[1]} on {base.win.gsg.driver_renderer}")
    for view, scenario in scenarios.items():
        timing = time_view(base, view, scenario, quality, frames, with_flip)
        click.echo(json.dumps(dataclasses.asdict(timing)) if as_json else _describe(timing))


def _describe(timing: "Timing") -> str:
    headline = f"{timing.view}: median {timing.median_ms:.1f} ms, p99 {timing.p99_ms:.1f} ms"
    in_yardsticks = f"{timing.median_yardsticks:.2f} yardsticks of {timing.yardstick_ms:.1f} ms"
    if timing.times_peer:
        in_yardsticks += f", {timing.times_peer:.1f} times as fast as the peer"
    if timing.flip_error is not None:
        in_yardsticks += f"; FLIP error {timing.flip_error:.3f}"
    passes = (f"  {name:<16}{time_ms:7.2f} ms" for name, time_ms in timing.pass_ms.items())
    return "\n".join(("", headline, f"  {in_yardsticks}", *passes))
