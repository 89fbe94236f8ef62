"""`acron film`: render a time-lapse or a camera path to a video, an animation or PNG files."""

import re
from pathlib import Path

import click

from acron.cli import options
from acron.cli.progress import announce_compiling, announce_saved, progress_bar
from acron.cli.scenario import open_scenario
from acron.core.errors import InputError
from acron.viewer.view import Pose, Size

_DEFAULT_S = 10.0


def _parse_seconds(text: str) -> float:
    from acron.viewer.capture.camera_path import LONGEST_FILM_S

    seconds = options.parse_number(text, "the length", 0, LONGEST_FILM_S)
    if not seconds:
        raise ValueError("the length must be more than 0")
    return seconds


def _parse_speed(text: str) -> float:
    from acron.world.world import MAX_TIME_SCALE

    return options.parse_number(text, "the speed", 0, MAX_TIME_SCALE)


def _parse_rate(text: str) -> float:
    return options.parse_number(text, "the frame rate", 1, 120)


def _parse_frames(text: str) -> slice:
    match = re.fullmatch(r"(\d{0,9}):(\d{0,9})", text.strip())
    if not match:
        raise ValueError(f"{text!r} is not A:B, such as 0:100 for the first hundred frames")
    return slice(*(int(end) if end else None for end in match.groups()))


def _frame_range(part: slice, seconds: float, frames_per_s: float) -> range:
    count = max(round(seconds * frames_per_s), 1)
    frames = range(part.start or 0, count if part.stop is None else part.stop)
    if not frames or frames.stop > count:
        raise InputError(
            f"--frames A:B needs 0 <= A < B <= {count}, the length of this film, "
            f"not {frames.start}:{frames.stop}"
        )
    return frames


@click.command()
@options.scenario_argument
@click.option(
    "-o",
    "--output",
    type=options.output_file(".mp4", ".webm", ".webp", ".gif", ".png"),
    required=True,
    metavar="FILE",
    help="A video (.mp4, .webm), an animation (.webp, .gif), or NAME.png for NAME-00000.png on.",
)
@click.option(
    "--seconds",
    type=_parse_seconds,
    metavar="S",
    help=f"The film's length. Default: to the path's last key, or else {_DEFAULT_S:g}.",
)
@click.option(
    "--fps",
    "frames_per_s",
    type=_parse_rate,
    default="30",
    metavar="N",
    help="Frames a second. Default: 30.",
)
@click.option(
    "--speed",
    type=_parse_speed,
    metavar="X",
    help="Simulated seconds in a second of film. Default: the scenario's.",
)
@click.option("--path", "path_file", metavar="FILE.toml", help="Keys for the camera to pass.")
@click.option(
    "--frames",
    "part",
    type=_parse_frames,
    default=":",
    metavar="A:B",
    help="Draw only from frame A up to B, just as the whole film has them.",
)
@options.overrides_option
@options.time_option
@options.view_options
@options.size_option(default="1280x720")
@options.quality_option(default="medium")
@click.option("--no-flashes", is_flag=True, help="Show no lightning.")
def film(
    source: str,
    output: Path,
    seconds: float | None,
    frames_per_s: float,
    speed: float | None,
    path_file: str | None,
    part: slice,
    overrides: tuple[tuple[str, str], ...],
    local_hour: float | None,
    pose: Pose | None,
    fov_deg: float | None,
    size: Size,
    quality: str,
    no_flashes: bool,
) -> None:
    """Film a time-lapse or a camera's flight. It needs no display.

    SCENARIO is a bundled name, such as storm (the default), or a TOML file.
    """
    from acron.viewer.capture.camera_path import CameraPath, read_keyframes
    from acron.viewer.capture.film import film_frames
    from acron.viewer.capture.shot import opening_pose
    from acron.viewer.capture.video_writer import VideoWriter
    from acron.viewer.display import open_headless
    from acron.world import World

    keyframes = () if path_file is None else read_keyframes(path_file)
    frames = _frame_range(
        part, seconds or (keyframes and keyframes[-1].at_s) or _DEFAULT_S, frames_per_s
    )
    writer = VideoWriter(output, size, frames, frames_per_s)
    scenario = open_scenario(source, overrides)
    path = CameraPath(pose or opening_pose(scenario), fov_deg or scenario.camera.fov_deg, keyframes)

    announce_compiling()
    world = World(scenario)
    if local_hour is not None:
        world.step_to(local_hour)
    if speed is not None:
        world.set_time_scale(speed)
    base = open_headless(size)
    pictures = film_frames(base, world, path, frames, frames_per_s, quality, not no_flashes)
    with progress_bar("Filming", len(frames), pictures) as counted:
        writer.write(counted)
    announce_saved(writer)
