"""Reading a TOML file as people save it."""

import re
import tomllib
from pathlib import Path
from typing import Any

from acron.core.errors import InputError


def read_table(path: Path, kind: str, most_bytes: int, advice: str = "") -> dict[str, Any]:
    """`kind` names the file in a refusal, and `advice` follows one that says it cannot be read."""
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except (OSError, ValueError) as error:
        why = getattr(error, "strerror", error)
        raise InputError(f"cannot read the {kind} {path}: {why}{advice}") from None
    if len(content) > most_bytes:
        raise InputError(f"{path}: a {kind} is at most {most_bytes // 1024} KiB")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}{_faulty_line(text, error)}") from None


def _faulty_line(text: str, error: Exception) -> str:
    """The line that tomllib names, escaped so that an invisible or look-alike character shows."""
    place = re.search(r"at line (\d+)", str(error))
    return ": " + ascii(text.split("\n")[int(place[1]) - 1].rstrip("\r")[:100]) if place else ""
