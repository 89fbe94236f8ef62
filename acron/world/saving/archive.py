"""The container of a saved world: a zip file, read within limits so that none can be a bomb."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from acron.core.errors import InputError
from acron.core.files import write_atomically
from acron.core.formats import wrong_format

MAX_BYTES = 256 * 2**20  # of the file, and of all that it holds
_MAX_DIRECTORY_BYTES = 2**20  # zipfile lists all members before any limit can be applied
_END_BYTES = 22  # the record that ends a zip file without a comment


def write_archive(path: Path, members: Mapping[str, bytes]) -> None:
    """Create or replace the file in one step. The same members give the same bytes."""
    if sum(map(len, members.values())) > MAX_BYTES:
        raise InputError(f"cannot write {path}: a saved world holds at most {MAX_BYTES >> 20} MiB")
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED, compresslevel=1)
    write_atomically(path, content.getvalue())


def read_archive(path: Path) -> dict[str, bytes]:
    """Return all members, checked by CRC. The caller names the file in an `InputError`."""
    try:
        if path.stat().st_size > MAX_BYTES or not path.is_file():
            raise InputError(f"a saved world is a file of at most {MAX_BYTES >> 20} MiB")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    if not content.startswith(b"PK\3\4"):
        raise InputError(wrong_format(path, content, "saved world") or "not a saved world")
    end = content[-_END_BYTES:]
    if not end.startswith(b"PK\5\6"):
        raise InputError("damaged: it has been cut short, or added to")
    is_zip64 = content[-_END_BYTES - 20 :].startswith(b"PK\6\7")
    if is_zip64 or int.from_bytes(end[12:16], "little") > _MAX_DIRECTORY_BYTES:
        raise InputError("holds too many files for a saved world")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            listed = archive.infolist()
            if sum(member.file_size for member in listed) > MAX_BYTES:
                raise InputError(f"unpacks to more than a saved world's {MAX_BYTES >> 20} MiB")
            return {member.filename: _read(archive, member) for member in listed}
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"damaged: {error}") from None


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # Only with these methods, and a size, does zipfile stop unpacking at the size that is declared.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"damaged: {member.filename} is packed by an unknown method")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)
