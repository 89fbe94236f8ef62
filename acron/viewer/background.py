"""Background work: jobs on daemon threads, and a second process that precompiles kernels."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from typing import TypeVar

Result = TypeVar("Result")


def in_background(name: str, job: Callable[[], Result]) -> Future[Result]:
    """Run `job` on a new thread, and return a future of its result."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(job())
        except Exception as error:
            outcome.set_exception(error)

    # A daemon rather than a pool's thread: exiting must not wait for the compiler.
    threading.Thread(target=run, name=f"acron-{name}", daemon=True).start()
    return outcome


@cache
def start_precompiling() -> subprocess.Popen[bytes]:
    """Start a process, once, that compiles the clouds' kernels while this one does the weather's.

    Numba compiles on one thread at a time; the two processes share its disk cache. The viewer
    compiles whatever the child fails to. The child ends when it is done, or with this process.
    """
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
    from acron.render.warmup import compile_kernels

    compile_kernels()
