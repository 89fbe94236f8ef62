"""Parsers of option values, and the options that several commands share."""

import functools
import math
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from acron.core.files import writing
from acron.viewer.view import CEILING_M, FLOOR_M, FOV_RANGE_DEG, RANGE_M, SIDE_RANGE_PX, Pose, Size

# click calls each parser below with the option's text, and reports a ValueError under the
# option's name.


def parse_size(text: str) -> Size:
    match = re.fullmatch(r"(\d{1,9})[xX×](\d{1,9})", text.strip())
    if not match:
        raise ValueError(f"{text!r} is not WIDTHxHEIGHT, such as 1280x720")
    size = int(match[1]), int(match[2])
    least, most = SIDE_RANGE_PX
    if min(size) < least or max(size) > most:
        raise ValueError(f"each side must be {least} to {most} pixels, not {text}")
    return size


def parse_time(text: str) -> float:
    """Parse HH:MM or HH:MM:SS into hours after midnight."""
    match = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?", text.strip())
    if not match:
        raise ValueError(f"{text!r} is not a time from 00:00 to 23:59")
    return int(match[1]) + int(match[2]) / 60 + int(match[3] or 0) / 3600


def parse_position(text: str) -> tuple[float, float, float]:
    parts = text.split(",")
    if len(parts) != 3:
        raise ValueError(f"{text!r} is not X,Y,Z, such as 0,0,500")
    return (
        parse_number(parts[0], "X", -RANGE_M, RANGE_M),
        parse_number(parts[1], "Y", -RANGE_M, RANGE_M),
        parse_number(parts[2], "Z", FLOOR_M, CEILING_M),
    )


def parse_pose(text: str) -> Pose:
    parts = text.split(",")
    if len(parts) != len(Pose._fields):
        raise ValueError(f"{text!r} is not X,Y,Z,BEARING,PITCH, such as 0,0,500,315,10")
    return Pose.at(
        parse_position(",".join(parts[:3])),
        parse_number(parts[3], "BEARING", -360, 360),
        parse_number(parts[4], "PITCH", -90, 90),
    )


def parse_fov(text: str) -> float:
    return parse_number(text, "the field of view", *FOV_RANGE_DEG)


def parse_override(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise ValueError(f"{text!r} is not KEY=VALUE, such as site.seed=7")
    return key.strip(), value.strip()


def parse_quality(text: str) -> str:
    from acron.render.quality import load_quality

    load_quality(text)  # refuses a name that has no preset
    return text


def output_file(*suffixes: str) -> Callable[[str], Path]:
    """Return a parser of an output path, which finds the usual mistakes before any long work."""

    def parse_output(text: str) -> Path:
        path = Path(text)
        if suffixes and not text.lower().endswith(suffixes):
            raise ValueError(f"{text!r} must end in {' or '.join(suffixes)}")
        if os.path.isdir(path):  # noqa: PTH112 (pathlib raises on a name that is too long)
            raise ValueError(f"{text!r} is a folder")
        if not os.path.isdir(path.parent):  # noqa: PTH112
            raise ValueError(f"there is no folder {str(path.parent)!r}")
        with writing(path):
            if path.is_file() and not os.access(path, os.W_OK):
                raise ValueError(f"{text!r} is read-only")
            if path.is_file() or not path.exists():  # a device is written where it is
                tempfile.TemporaryFile(dir=Path(os.path.realpath(path)).parent).close()
        return path

    return parse_output


def parse_number(text: str, name: str, least: float, most: float) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not least <= number <= most:
        raise ValueError(f"{name} must be a number from {least:.0f} to {most:.0f}, not {text!r}")
    return number


scenario_argument = click.argument("source", metavar="[SCENARIO]", default="storm")


def overrides_option(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--set` and the options that name a weather source, which all become `overrides`."""

    @click.option(
        "--set",
        "overrides",
        type=parse_override,
        multiple=True,
        metavar="KEY=VALUE",
        help="Change a setting of the scenario, such as site.seed=7. Repeatable.",
    )
    @click.option(
        "--climate",
        metavar="FILE_OR_NAME",
        help="Take the weather from a .dat or .ini file, or from a bundled climate: continental, "
        "desert, maritime, mediterranean, polar or tropical.",
    )
    @click.option(
        "--metar",
        metavar="TEXT_FILE_OR_ICAO",
        help="Take the place, the time and the weather from a METAR report, from a file of them, "
        "or from the live reports of a station such as KSFO. Only the last uses the network.",
    )
    @click.option(
        "--weather",
        metavar="FILE",
        help="Take the place, the time and the weather from hourly records: an EPW or TMY3 file, "
        "or Open-Meteo's JSON or CSV.",
    )
    @functools.wraps(command)
    def merged(overrides: tuple[tuple[str, str], ...], **others: Any) -> None:
        for key in ("climate", "metar", "weather"):
            if (source := others.pop(key)) is not None:
                overrides += ((key, source),)
        command(overrides=overrides, **others)

    return merged


scenery_option = click.option(
    "--scenery",
    "scenery_path",
    type=Path,
    metavar="FILE.glb",
    help="Place a glTF model of your own in the weather, and open on a view of it.",
)

time_option = click.option(
    "--at",
    "local_hour",
    type=parse_time,
    metavar="HH:MM",
    help="Run the weather on until the local clock shows this time.",
)


def view_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--camera` and `--fov` to a command."""
    camera = click.option(
        "--camera",
        "pose",
        type=parse_pose,
        metavar="X,Y,Z,BEARING,PITCH",
        help="Metres east, north and above the sea; degrees from north and above level.",
    )
    fov = click.option(
        "--fov", "fov_deg", type=parse_fov, metavar="DEG", help="The vertical field of view."
    )
    return camera(fov(command))


def quality_option(default: str | None) -> Callable[[Any], Any]:
    return click.option(
        "--quality",
        type=parse_quality,
        default=default,
        metavar="Q",
        help=f"low, medium, high, ultra or reference. Default: {default or 'to suit the driver'}.",
    )


def size_option(default: str | None) -> Callable[[Any], Any]:
    least, most = SIDE_RANGE_PX
    return click.option(
        "--size",
        type=parse_size,
        default=default,
        metavar="WxH",
        help=f"Pixels, {least} to {most} a side. Default: {default or 'to suit the driver'}.",
    )
