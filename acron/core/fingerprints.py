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
    """Of a module and all of its own package that it imports, directly or not."""
    reached, waiting = {module}, [module]
    while waiting:
        new = _read(waiting.pop())[1] - reached
        reached |= new
        waiting += new
    return hashlib.sha256(b"".join(_read(name)[0] for name in sorted(reached))).hexdigest()


@cache
def _read(module: str) -> tuple[bytes, frozenset[str]]:
    """The digest of its source, and the modules of its package that it imports."""
    path = getattr(sys.modules.get(module), "__file__", None)
    if not (path and Path(path).is_file()):  # numba stamps a frozen game's kernels by its program
        return b"", frozenset()
    source = Path(path).read_bytes()
    package, imported = module.partition(".")[0], set()
    for home, names, whole in _IMPORT.findall(b"\n" + source):
        name = (home or whole).decode()
        if name.partition(".")[0] == package:
            parts = [f"{name}.{part}" for part in re.findall(r"\w+", names.decode())]
            imported |= {name, *(part for part in parts if part in sys.modules)}
    return hashlib.sha256(source).digest(), frozenset(imported)
