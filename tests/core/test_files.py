import errno
import os
import subprocess
import sys

import pytest

from acron.core.errors import InputError
from acron.core.files import write_atomically, write_numbered, write_together


@pytest.fixture
def full_disk(monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", refuse)


def test_a_write_replaces_the_file_and_leaves_nothing_else(tmp_path):
    path = tmp_path / "sky.png"
    path.write_bytes(b"old")
    write_atomically(path, b"new")
    assert path.read_bytes() == b"new"
    assert list(tmp_path.iterdir()) == [path]


def test_a_new_file_gets_the_usual_permissions(tmp_path):
    (tmp_path / "plain").write_bytes(b"")
    write_atomically(tmp_path / "atomic", b"")
    assert (tmp_path / "atomic").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_a_full_disk_leaves_the_earlier_file_whole(tmp_path, full_disk):
    path = tmp_path / "sky.png"
    path.write_bytes(b"old")
    with pytest.raises(InputError, match=r"sky\.png: No space left"):
        write_atomically(path, b"new")
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("write", [write_atomically, write_numbered])
def test_a_missing_folder_is_named(tmp_path, write):
    with pytest.raises(InputError, match=r"cannot write .*nowhere"):
        write(tmp_path / "nowhere" / "sky.png", b"")


def test_numbered_files_never_overwrite(tmp_path):
    (tmp_path / "sky-002.png").write_bytes(b"kept")
    names = [write_numbered(tmp_path / "sky.png", b"new").name for _ in range(2)]
    assert names == ["sky-001.png", "sky-003.png"]
    assert (tmp_path / "sky-002.png").read_bytes() == b"kept"
    assert (tmp_path / "sky-003.png").read_bytes() == b"new"


def test_a_failed_numbered_write_gives_its_name_back(tmp_path, full_disk):
    with pytest.raises(InputError):
        write_numbered(tmp_path / "sky.png", b"new")
    assert not list(tmp_path.iterdir())


def test_files_written_together_are_all_kept_if_one_fails(tmp_path):
    first = tmp_path / "first"
    first.write_text("old")
    with pytest.raises(InputError, match="absent"):
        write_together({first: [b"new"], tmp_path / "absent" / "second": [b"new"]})
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("first", "old")]


def test_a_kill_in_the_middle_of_a_write_leaves_the_earlier_file_whole(tmp_path):
    path = tmp_path / "sky.csv"
    path.write_bytes(b"old")
    program = """
import os, pathlib, sys
from acron.core.files import write_together
def pieces():
    yield bytes(2**20)
    os.kill(os.getpid(), 9)
write_together({pathlib.Path(sys.argv[1]): pieces()})
"""
    assert subprocess.run([sys.executable, "-c", program, path], check=False).returncode == -9
    assert path.read_bytes() == b"old"


def test_a_replaced_file_keeps_its_permissions_and_the_link_to_it(tmp_path):
    (tmp_path / "private").touch(0o600)
    (tmp_path / "link").symlink_to("private")
    write_atomically(tmp_path / "link", b"new")
    assert (tmp_path / "private").read_bytes() == b"new"
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "why"), [("pipe", "not a file"), ("loop", "symbolic links"), ("a\0b", "null")]
)
def test_what_is_no_file_is_not_replaced(tmp_path, name, why):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(InputError, match=why):
        write_atomically(tmp_path / name, b"new")
    assert (tmp_path / "pipe").is_fifo()
