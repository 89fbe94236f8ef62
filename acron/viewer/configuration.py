"""Panda3D's settings, changed for a while."""

from collections.abc import Iterator
from contextlib import contextmanager

from panda3d.core import load_prc_file_data, unload_prc_file


@contextmanager
def configured(*settings: str) -> Iterator[None]:
    page = load_prc_file_data("acron for a while", "\n".join(settings))
    try:
        yield
    finally:
        unload_prc_file(page)
