"""Tells acron's file formats apart, so that a file given to the wrong option is named."""

import re
from pathlib import Path
from typing import NamedTuple

_HEAD_BYTES = 64 * 1024
_LINE = rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*"
_SCENARIO_TABLES = (
    rb"site|sky|storm|cells|terrain|camera|metar|airmass|stations|wind|effect_volumes|convection"
    rb"|lift|clouds|sounding|weather"
)


class FileFormat(NamedTuple):
    """How to recognise one kind of file, and what to tell a user who misplaces it."""

    kinds: tuple[str, ...]  # what its readers call it, in `read_limited`
    description: str
    advice: str
    signature: bytes  # a pattern that is found near the file's start
    suffixes: tuple[str, ...] = ()  # of a form that has no signature


# The first that matches names a file, so the looser signatures come last.
FORMATS = (
    FileFormat(
        kinds=("saved world",),
        description="a saved world",
        advice="open it with acron.load_world, or as quicksave.acron with F9 in the viewer",
        signature=rb"(?s)\APK\x03\x04.{26}world\.json",
    ),
    FileFormat(
        kinds=("model",),
        description="a glTF model",
        advice="give it to --scenery",
        signature=rb'(?s)\AglTF|\A[^"]{0,9}\{.*"(?:asset|accessors|bufferViews|meshes)"\s*:',
    ),
    FileFormat(
        kinds=("map",),
        description="a height map or a cover map",
        advice="give it to --set terrain.height_map=FILE or --set terrain.cover_map=FILE",
        signature=rb"(?s)\A(?:\x89PNG|II[*+]\0|MM\0[*+]|\xff\xd8\xff|GIF8[79]a|BM.{4}\0{4}|RIFF.{4}WEBP"
        rb"|P[25]\s|(?i:ncols)\s)",
        suffixes=(".r16", ".hgt", ".tga"),
    ),
    FileFormat(
        kinds=("file of hourly records",),
        description="hourly weather records",
        advice="give it to --weather",
        signature=_LINE + rb"""(?i:"?(?:LOCATION"?[,;].*\d|Date \(MM/DD/YYYY\)))"""
        rb"""|\butc_offset_seconds["',;]""",
    ),
    FileFormat(
        kinds=("weather.ini",),
        description="a climate's weather.ini",
        advice="give it to --climate, under a name that ends in .ini",
        signature=_LINE + rb"\[(?i:month) ?\( ?\d",
    ),
    FileFormat(
        kinds=(),
        description="a climate's listing",
        advice="give the .dat or .ini that it was made from to --climate",
        signature=rb"(?m)^(?:\S+ +)?Day \d+ +-?\d+ +-?\d+ +[A-Z].{0,60} MPH ",
    ),
    FileFormat(
        kinds=("camera path",),
        description="a camera path",
        advice="give it to film --path",
        signature=_LINE + rb"\[\[keys\]\]",
    ),
    FileFormat(
        kinds=("scenario",),
        description="a scenario",
        advice="give it as the command's SCENARIO, with no option before it, "
        "or to acron.load_scenario",
        signature=_LINE
        + rb"""(?:\[?\[?(?:%b)[.\]]|version *= *\d|(?:climate|metar|sounding|weather) *= *["'{])"""
        % _SCENARIO_TABLES,
    ),
    FileFormat(
        kinds=("key file",),
        description="key bindings",
        advice="give it to fly --keys",
        signature=_LINE
        + rb"""(?:forward|back|left|right|down|up|boost|drag|glider|panel|rain|pause|map|mute"""
        rb"""|effects|flashes|screenshot|readout|help|quit|scenarios|debug_view|more_effects"""
        rb"""|(?:fly|look|clock)_\w+|(?:save|load)_world) *= *["'\[]""",
    ),
    FileFormat(
        kinds=("sounding",),
        description="a sounding",
        advice="give it to --set sounding=FILE",
        signature=rb"(?i)\bPRES +HGHT +TEMP\b|\bpressure_hpa\b.*\b(?:geopotential )?height_m\b",
    ),
    FileFormat(
        kinds=("file of reports",),
        description="METAR reports",
        advice="give it to --metar",
        signature=rb"""(?i)(?<!= ["'])\b[A-Z][A-Z0-9]{3} \d{6}Z [A-Z0-9/\\]""",
    ),
    FileFormat(
        kinds=("climate",),
        description="a climate's .dat",
        advice="give it to --climate",
        signature=rb"(?!)",
        suffixes=(".dat",),
    ),
)


def wrong_format(path: Path, content: bytes, kind: str) -> str | None:
    """Return what to tell someone who gave a file of another format as this `kind`, or None."""
    if not any(kind in one.kinds for one in FORMATS):  # such as a picture that a model names
        return None
    head = content[:_HEAD_BYTES]
    matches = [one for one in FORMATS if re.search(one.signature, head)]
    if not matches and b"\0" in head:  # raw numbers, which only their name tells apart
        matches = [one for one in FORMATS if path.suffix.lower() in one.suffixes]
    if not matches or any(kind in one.kinds for one in matches):
        return None
    return f"looks like {matches[0].description}, not a {kind}; {matches[0].advice}"
