"""Reports that kernels are compiling, for a loading screen or a message on the terminal."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from numba.extending import is_jitted

_COMPILE_EVENT = "numba:compile"


def on_compile(callback: Callable[[], object]) -> Callable[[], None]:
    """Call back whenever a function starts to compile. Return a function that ends this.

    If numba's event API has changed, the callback is never called.
    """
    with suppress(Exception):
        from numba.core import event

        class Listener(event.Listener):  # type: ignore[misc]
            def on_start(self, _event: object) -> None:
                callback()

            def on_end(self, _event: object) -> None:
                pass

        listener, unregister = Listener(), event.unregister
        event.register(_COMPILE_EVENT, listener)
        return lambda: unregister(_COMPILE_EVENT, listener)
    return lambda: None


@contextmanager
def watching_compiles() -> Iterator[Callable[[], bool]]:
    """Yield a function that says whether anything has started to compile within the block."""
    started = threading.Event()
    stop = on_compile(started.set)
    try:
        yield started.is_set
    finally:
        stop()


def compile_progress() -> tuple[int, int]:
    """Return how many kernels this process has compiled so far, and how many acron has."""
    compiled = 0
    with suppress(AttributeError):  # `stats` reads the private cache
        compiled = sum(bool(kernel.stats.cache_misses) for kernel in _kernels())
    return compiled, len(_kernels())


@cache
def _kernels() -> set[Any]:
    return {
        value
        for name, module in list(sys.modules.items())
        if name.startswith("acron.")
        for value in list(vars(module).values())
        if is_jitted(value)
    }
