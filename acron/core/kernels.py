"""How numba kernels are compiled and spread over cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

WORKERS = min(os.cpu_count() or 1, 8)
_pool = ThreadPoolExecutor(WORKERS, thread_name_prefix="acron-kernel")


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk and release the GIL."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def fast_kernel(function: Function) -> Function:
    """A `kernel` whose arithmetic may be reordered to vectorise. It must meet no NaN or inf."""
    compile_ = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
    return cast(Function, compile_(function))


def lean_kernel(function: Function) -> Function:
    """A `kernel` with its formulas inlined, that counts no references. Nothing in it may allocate.

    For loops over points whose formulas take tuples of arrays: the counting would be most of it.
    """
    reorder = {"contract", "reassoc", "arcp", "nsz"}  # as in a `fast_kernel`, but NaN stays NaN
    options = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": reorder}
    return cast(Function, numba.njit(**options, forceinline=True, _nrt=False)(function))


def formula(function: Function) -> Function:
    """Leave a function plain Python, for scalars and arrays, and let kernels call it too."""
    return cast(Function, register_jitable(function))


def spread(work: Callable[..., object], count: int, *arguments: object) -> None:
    """Call `work(start, stop, *arguments)` over shares of `range(count)` on a pool of threads.

    This stands in for `parallel=True`, which aborts the process under numba's workqueue layer
    when two threads enter such kernels at once.
    """
    bounds = [count * share // WORKERS for share in range(WORKERS + 1)]
    shares = [_pool.submit(work, start, stop, *arguments) for start, stop in pairwise(bounds[1:])]
    work(0, bounds[1], *arguments)
    for share in shares:
        share.result()
