"""A digest of all the source that a module's kernels can have compiled into them."""

import hashlib
import re
import sys
from functools import cache
from pathlib import Path

# Only imports at the top level, since a kernel sees nothing but its module's globals.
_IMPORT = re.compile(rb"\n(?:from ([\w.]+) import (\([^)]*|.*)|import ([\w.]+))")


@cache
def fingerprint(module: str) -> str:
    """Return a digest of a module and all that it imports from its package, directly or not."""
    reached, waiting = {module}, [module]
    while waiting:
        new = _read(waiting.pop())[1] - reached
        reached |= new
        waiting += new
    return hashlib.sha256(b"".join(_read(name)[0] for name in sorted(reached))).hexdigest()


@cache
def _read(module: str) -> tuple[bytes, frozenset[str]]:
    """Return the digest of a module's source, and the modules of its package that it imports."""
    path = _source_of(module)
    if not path:  # numba stamps a frozen game's kernels by its program
        return b"", frozenset()
    source = path.read_bytes()
    package, imported = module.partition(".")[0], set()
    for home, names, whole in _IMPORT.findall(b"\n" + source):
        name = (home or whole).decode()
        if name.partition(".")[0] == package:
            # Where file names have no case, the class `Model` would pass for `model.py`.
            imported |= {
                f"{name}.{part}" if part.islower() and _source_of(f"{name}.{part}") else name
                for part in re.findall(r"\w+", names.decode())
            } or {name}
    return hashlib.sha256(source).digest(), frozenset(imported)


@cache
def _source_of(module: str) -> Path | None:
    """Find a module's file on disk, since a kernel may be defined while imports are half done."""
    package, *inner = module.split(".")
    top = getattr(sys.modules.get(package), "__file__", None)
    if not top:
        return None
    stem = Path(top).parent.joinpath(*inner)
    paths = (stem / "__init__.py", stem.with_suffix(".py")) if inner else (Path(top),)
    return next((path for path in paths if path.is_file()), None)
