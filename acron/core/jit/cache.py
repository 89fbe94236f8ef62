"""Gives kernels a disk cache. If numba's private API has changed, each run compiles them."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import numba


def cache_kernel(dispatcher: Any) -> None:
    """Give the result of `numba.njit` a `CheckedCache`, in place of `cache=True`."""
    if not numba.config.DISABLE_JIT:
        with _warning_on_failure():
            _install(dispatcher, "_cache", dispatcher.py_func, needs_compiler=False)


def cache_ufunc(ufunc: Any, function: Callable[..., object]) -> None:
    """Give the result of `numba.vectorize(function)` a `CheckedCache`."""
    with _warning_on_failure():
        _install(ufunc._dispatcher, "cache", function, needs_compiler=True)


def _install(
    owner: object, attribute: str, function: Callable[..., object], *, needs_compiler: bool
) -> None:
    from acron.core.jit.checked_cache import CheckedCache

    getattr(owner, attribute)  # setting a renamed attribute would fail silently
    with suppress(RuntimeError):  # no folder is writable
        setattr(owner, attribute, CheckedCache(function, needs_compiler))


@contextmanager
def _warning_on_failure() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a changed private API can raise anything
        _warn_once(repr(error))


@cache
def _warn_once(reason: str) -> None:
    warnings.warn(
        f"acron cannot cache kernels with numba {numba.__version__}, so every start compiles "
        f"them: {reason}",
        RuntimeWarning,
        stacklevel=1,
    )
