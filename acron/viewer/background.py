"""Work that no frame should wait for."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")


def in_background(name: str, job: Callable[[], Result]) -> Future[Result]:
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(job())
        except Exception as error:
            outcome.set_exception(error)

    # A daemon rather than a pool's thread: leaving must not wait for the compiler.
    threading.Thread(target=run, name=f"acron-{name}", daemon=True).start()
    return outcome
