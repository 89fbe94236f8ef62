"""A change in numba's private API costs the cache, and kernels still compile and run.

Each case renames one name in a copy of numba's source, as a new release might, and runs a program
twice against that copy. A constant is edited between the runs, so stale code would show.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

KERNELS = """
from acron.core.jit.kernels import kernel, noalloc_kernel, ufunc_kernel
from game.figures import GAIN

@kernel
def plain(x):
    return GAIN * x

@noalloc_kernel
def inlined(x):
    return GAIN * x

@ufunc_kernel
def ufunc(x):
    return GAIN * x
"""
PROGRAM = """
import numba
from acron.core.jit.progress import compile_progress, watching_compiles
from game.kernels import inlined, plain, ufunc

assert numba.__file__.startswith(FOLDER)
with watching_compiles():
    print(plain(1), inlined(1), ufunc(1))
compile_progress()
assert plain.signatures and inlined.signatures
"""
# The old name, the files that it is renamed in, and whether acron should notice and warn.
RENAMES = {
    "_impl": ("core/caching.py", True),
    "_cache_file": ("core/caching.py", True),
    "_load_overload": ("core/caching.py", True),
    "IndexDataCacheFile": ("core/caching.py", True),
    "rtsys": ("**/*.py", True),
    "_cache": ("core/dispatcher.py", True),
    "_index_key": ("core/caching.py", False),
    "_nrt": ("core/*.py", False),
    "unregister": ("core/event.py", False),
}


def changed_numba(folder, name, pattern):
    """Copy numba into a folder with a name changed. Other files are links, and stay compiled."""
    source = Path(numba.__file__).parent
    copy = folder / "numba"
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns("tests"), copy_function=os.symlink)
    changes = 0
    for file in copy.glob(pattern):
        text, count = re.subn(rf"\b{name}\b", f"{name}_renamed", file.read_text("utf-8"))
        if count:
            file.unlink()
            file.write_text(text, "utf-8")
        changes += count
    assert changes


@pytest.mark.parametrize("name", RENAMES)
def test_kernels_compile_and_run_after_a_rename(tmp_path, name):
    pattern, warns = RENAMES[name]
    changed_numba(tmp_path, name, pattern)
    game = tmp_path / "game"
    game.mkdir()
    (game / "__init__.py").touch()
    (game / "kernels.py").write_text(KERNELS)
    command = [sys.executable, "-B", "-c", PROGRAM.replace("FOLDER", repr(str(tmp_path)))]
    for gain in (2, 30):
        (game / "figures.py").write_text(f"GAIN = {gain}\n")
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (0, f"{gain} {gain} {gain}\n"), done.stderr
        assert ("cannot cache kernels" in done.stderr) == warns, done.stderr
