"""A kernel gives the right answer whatever state its disk cache is in."""

import errno
import importlib.util
import subprocess
import sys
import tempfile

import pytest
from numba.core import config
from numba.core.caching import IndexDataCacheFile

SOURCE = (
    "from acron.core.jit.kernels import {0}\n@{0}\ndef scaled(value):\n    return {1} * value\n"
)


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Imports a kernel afresh, as a new run of the program does."""
    monkeypatch.setattr(config, "CACHE_DIR", "")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def imported(factor=2, kind="kernel"):
        (tmp_path / "scaling.py").write_text(SOURCE.format(kind, factor))
        spec = importlib.util.spec_from_file_location("scaling", tmp_path / "scaling.py")
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "scaling", module)
        spec.loader.exec_module(module)
        return module.scaled

    return imported


def refuse(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


DAMAGE = {
    "empty": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "garbage": lambda content: b"garbage" * 99,
    "zeros inside": lambda content: content[:-200] + bytes(100) + content[-100:],
}


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_made_again(start, tmp_path, suffix, damage):
    start()(1)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    after, mended = start(), start()
    assert (after(4), mended(4)) == (8, 8)
    assert (len(after.stats.cache_hits), len(mended.stats.cache_hits)) == (0, 1)


def test_a_full_disk_never_leaves_old_code_under_a_new_index(start, monkeypatch):
    assert start(2)(1) == 2
    with monkeypatch.context() as full:
        full.setattr(IndexDataCacheFile, "_save_data", refuse)
        assert start(30)(1) == 30
    assert start(30)(1) == 30


def test_a_race_never_runs_the_code_for_another_type(start, tmp_path):
    first = start()
    first(1), first(1.5)
    whole, fractional = sorted(tmp_path.rglob("*.nbc"))
    fractional.write_bytes(whole.read_bytes())
    assert start()(1.25) == 2.5


@pytest.mark.parametrize("kind", ["kernel", "ufunc_kernel"])
def test_it_runs_with_no_folder_to_write_to(start, tmp_path, monkeypatch, kind):
    monkeypatch.setattr(tempfile, "TemporaryFile", refuse)  # how numba tries a folder
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert start(kind=kind)(4) == 8
    assert not list(tmp_path.rglob("*.nb?"))


def test_a_cached_ufunc_runs_in_a_process_that_has_compiled_nothing(start, tmp_path):
    assert start(kind="ufunc_kernel")(4.0) == 8
    command = [sys.executable, "-c", "import scaling; print(scaling.scaled(4.0))"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "8.0\n"
