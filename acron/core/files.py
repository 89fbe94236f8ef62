"""Reads files and TOML tables within a size limit, and writes files atomically."""

import errno
import os
import re
import shutil
import stat
import tomllib
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from acron.core.errors import InputError
from acron.core.formats import wrong_format

_MOST_DOTS = 500  # tomllib's time and memory grow with the square of the dots in a key


def read_limited(path: Path, kind: str, most_bytes: int, advice: str = "") -> bytes:
    """Return the bytes of a file, unless it is too large or in another of acron's `FORMATS`.

    `kind` names the file in a refusal, and `advice` follows one that says it cannot be read.
    """
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except (OSError, ValueError) as error:
        why = getattr(error, "strerror", error)
        raise InputError(f"cannot read the {kind} {path}: {why}{advice}") from None
    if why := wrong_format(path, content, kind):
        raise InputError(f"{path}: {why}")
    if len(content) > most_bytes:
        size = f"{most_bytes >> 20} MiB" if most_bytes >> 20 else f"{most_bytes >> 10} KiB"
        raise InputError(f"{path}: a {kind} is at most {size}")
    return content


def read_table(path: Path, kind: str, most_bytes: int, advice: str = "") -> dict[str, Any]:
    """Return the table in a TOML file. The arguments are those of `read_limited`."""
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
    """Return the line that tomllib names, escaped so that invisible or look-alike letters show."""
    place = re.search(r"at line (\d+)", str(error))
    if not place:
        return ""
    line = text.split("\n")[int(place[1]) - 1].rstrip("\r")[:100]
    advice = "; write a Windows path with /, or between single quotes" if "\\" in line else ""
    return f": {line!a}{advice}"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write `path` into a message that names it."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def write_atomically(path: Path, content: bytes) -> None:
    """Create or replace a file in one step. Until then an earlier file stays whole."""
    write_together({path: [content]})


def write_together(pieces: Mapping[Path, Iterable[bytes]]) -> None:
    """Create or replace files from their pieces. None is touched until all are written out."""
    drafts: list[tuple[Path, Path, Path]] = []
    try:
        for path, content in pieces.items():
            with writing(path):
                target = _target(path)
                draft = target.with_name(f".{uuid.uuid4().hex}.part")
                with draft.open("xb") as file:
                    drafts.append((path, draft, target))
                    with suppress(OSError):  # there may be no earlier file, or no permissions
                        shutil.copymode(target, draft)
                    file.writelines(content)
                    file.flush()
                    os.fsync(file.fileno())
        for path, draft, target in drafts:
            with writing(path):
                draft.replace(target)
    finally:
        for _, draft, _ in drafts:
            draft.unlink(missing_ok=True)


def _target(path: Path) -> Path:
    """Return the file to replace, following links.

    A rename would replace anything, even a device, so all but a writable file is refused.
    """
    if "\0" in str(path):
        raise OSError(errno.EINVAL, "its name holds a null character")
    with suppress(FileNotFoundError):
        if not stat.S_ISREG(path.stat().st_mode):
            raise OSError(errno.EINVAL, "it is a folder" if path.is_dir() else "it is not a file")
        if not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, "it is read-only")
    return path.resolve()


def write_numbered(path: Path, content: bytes) -> Path:
    """Write to the first free name of `stem-001.suffix`, `stem-002.suffix`, ... and return it."""
    with writing(path):
        for number in count(1):
            claimed = path.with_stem(f"{path.stem}-{number:03}")
            try:
                claimed.touch(exist_ok=False)  # atomic, so two programs never get the same name
            except FileExistsError:
                continue
            break
    try:
        write_atomically(claimed, content)
    except BaseException:
        claimed.unlink()
        raise
    return claimed
