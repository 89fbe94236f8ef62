"""Reading a TOML file as people save it."""

import re
import tomllib
from pathlib import Path
from typing import Any

from acron.core.errors import InputError
from acron.core.files import read_limited

_MOST_DOTS = 500  # tomllib's time and memory grow with the square of those in one key


def read_table(path: Path, kind: str, most_bytes: int, advice: str = "") -> dict[str, Any]:
    """The arguments are those of `read_limited`."""
    content = read_limited(path, kind, most_bytes, advice)
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    if any(piece.count(".") > _MOST_DOTS for piece in re.split("[=,\n]", text)):
        raise InputError(f"{path}: a key or a value has at most {_MOST_DOTS} dots")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}{_faulty_line(text, error)}") from None


def _faulty_line(text: str, error: Exception) -> str:
    """The line that tomllib names, escaped so that an invisible or look-alike character shows."""
    place = re.search(r"at line (\d+)", str(error))
    if not place:
        return ""
    line = text.split("\n")[int(place[1]) - 1].rstrip("\r")[:100]
    advice = "; write a Windows path with /, or between single quotes" if "\\" in line else ""
    return f": {line!a}{advice}"
