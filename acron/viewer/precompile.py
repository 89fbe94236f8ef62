"""Compiles the clouds' kernels in a second process, while the viewer compiles the weather's.

Numba compiles on one thread at a time, and the two meet in its disk cache. Whatever this process
fails to do, the viewer does for itself.
"""

import os
import subprocess
import sys
import threading
from functools import cache

from acron.render.warmup import compile_kernels


@cache
def start_precompiling() -> subprocess.Popen[bytes]:
    """Once only. The process ends when it is done, or with this one."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )


def _end_with_the_viewer() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_viewer, daemon=True).start()
    compile_kernels()
