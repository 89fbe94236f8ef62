"""Telling acron's file formats apart, so that one given to the wrong option is named."""

import re
from pathlib import Path
from typing import NamedTuple

_HEAD_BYTES = 64 * 1024
_LINE = rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*"
_SCENARIO_TABLES = (
    rb"site|sky|storm|cells|terrain|camera|metar|airmass|stations|wind|effect_volumes|convection"
    rb"|lift|clouds|sounding"
)


class Format(NamedTuple):
    kinds: tuple[str, ...]  # what its readers call it, in `read_limited`
    description: str
    advice: str
    signature: bytes  # a pattern that is found near the file's start
    suffixes: tuple[str, ...] = ()  # of a form that has no signature


# The first that matches names a file, so the looser signatures come last.
FORMATS = (
    Format(
        ("saved world",),
        "a saved world",
        "open it with acron.load_world, or as quicksave.acron with F9 in the viewer",
        rb"(?s)\APK\x03\x04.{26}world\.json",
    ),
    Format(
        ("model",),
        "a glTF model",
        "give it to --scenery",
        rb'(?s)\AglTF|\A[^"]{0,9}\{.*"(?:asset|accessors|bufferViews|meshes)"\s*:',
    ),
    Format(
        ("map",),
        "a height map or a cover map",
        "give it to --set terrain.height_map=FILE or --set terrain.cover_map=FILE",
        rb"(?s)\A(?:\x89PNG|II[*+]\0|MM\0[*+]|\xff\xd8\xff|GIF8[79]a|BM.{4}\0{4}|RIFF.{4}WEBP"
        rb"|P[25]\s|(?i:ncols)\s)",
        (".r16", ".hgt", ".tga"),
    ),
    Format(
        ("weather.ini",),
        "a climate's weather.ini",
        "give it to --climate, under a name that ends in .ini",
        _LINE + rb"\[(?i:month) ?\( ?\d",
    ),
    Format(
        (),
        "a climate's listing",
        "give the .dat or .ini that it was made from to --climate",
        rb"(?m)^(?:\S+ +)?Day \d+ +-?\d+ +-?\d+ +[A-Z].{0,60} MPH ",
    ),
    Format(("camera path",), "a camera path", "give it to film --path", _LINE + rb"\[\[keys\]\]"),
    Format(
        ("scenario",),
        "a scenario",
        "give it as the command's SCENARIO, with no option before it, or to acron.load_scenario",
        _LINE
        + rb"""(?:\[?\[?(?:%b)[.\]]|version *= *\d|(?:climate|metar|sounding) *= *["'{])"""
        % _SCENARIO_TABLES,
    ),
    Format(
        ("key file",),
        "key bindings",
        "give it to fly --keys",
        _LINE
        + rb"""(?:forward|back|left|right|down|up|boost|drag|glider|panel|rain|pause|map|mute"""
        rb"""|effects|flashes|screenshot|readout|help|quit|scenarios|debug_view|more_effects"""
        rb"""|(?:fly|look|clock)_\w+|(?:save|load)_world) *= *["'\[]""",
    ),
    Format(
        ("sounding",),
        "a sounding",
        "give it to --set sounding=FILE",
        rb"(?i)\bPRES +HGHT +TEMP\b|\bpressure_hpa\b.*\b(?:geopotential )?height_m\b",
    ),
    Format(
        ("file of reports",),
        "METAR reports",
        "give it to --metar",
        rb"""(?i)(?<!= ["'])\b[A-Z][A-Z0-9]{3} \d{6}Z [A-Z0-9/\\]""",
    ),
    Format(("climate",), "a climate's .dat", "give it to --climate", rb"(?!)", (".dat",)),
)


def wrong_format(path: Path, content: bytes, kind: str) -> str | None:
    """What to tell someone who gave a file of another format as this `kind`; otherwise None."""
    if not any(kind in one.kinds for one in FORMATS):  # such as a picture that a model names
        return None
    head = content[:_HEAD_BYTES]
    matches = [one for one in FORMATS if re.search(one.signature, head)]
    if not matches and b"\0" in head:  # raw numbers, which only their name tells apart
        matches = [one for one in FORMATS if path.suffix.lower() in one.suffixes]
    if not matches or any(kind in one.kinds for one in matches):
        return None
    return f"looks like {matches[0].description}, not a {kind}; {matches[0].advice}"
