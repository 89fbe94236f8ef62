"""Bytes under a file's name, for those of Panda3D's loaders that take nothing else."""

from functools import cache

from panda3d.core import Filename, VirtualFileMountRamdisk, VirtualFileSystem


def memory_file(name: str, content: bytes) -> Filename:
    file = _folder() / name
    VirtualFileSystem.get_global_ptr().write_file(file, content, False)
    return file


@cache
def _folder() -> Filename:
    folder = Filename("/acron-memory")
    VirtualFileSystem.get_global_ptr().mount(VirtualFileMountRamdisk(), folder, 0)
    return folder
