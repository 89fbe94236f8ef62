"""The decorators that compile kernels with numba, and a parallel loop to run them on."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import chain, pairwise
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from acron.core.jit.cache import cache_kernel, cache_ufunc

Function = TypeVar("Function", bound=Callable[..., Any])

WORKERS: int = min(numba.config.NUMBA_NUM_THREADS, 8)  # unless set, the cores this process may use


def kernel(function: Function) -> Function:
    """Compile a function on first use, cache it on disk, and release the GIL while it runs."""
    # Left out, both options would be inherited from this kernel's first caller, and then cached.
    return _compiled(function, fastmath=False, allocates=True)


def fast_kernel(function: Function) -> Function:
    """Make a `kernel` whose arithmetic may be reordered to vectorise.

    It must meet no NaN or inf.
    """
    return _compiled(function, fastmath=True, allocates=True)


def noalloc_kernel(function: Function) -> Function:
    """Make a `kernel` that inlines its formulas, counts no references, and may not allocate.

    This is for loops over points whose formulas take tuples of arrays, where reference counting
    would take most of the time.
    """
    reorder = {"contract", "reassoc", "arcp", "nsz"}  # as in a `fast_kernel`, but NaN stays NaN
    return _compiled(function, fastmath=reorder, forceinline=True, allocates=False)


def fast_noalloc_kernel(function: Function) -> Function:
    """Make a kernel that is both a `fast_kernel` and a `noalloc_kernel`."""
    return _compiled(function, fastmath=True, forceinline=True, allocates=False)


def ufunc_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a ufunc of a formula for scalars, compiled on first use and cached on disk."""
    ufunc = numba.vectorize(function)
    cache_ufunc(ufunc, function)
    return cast(Callable[..., Any], ufunc)


def _compiled(function: Function, *, allocates: bool, **options: object) -> Function:
    if _has_nrt_option():
        options["_nrt"] = allocates
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    cache_kernel(compiled)
    return cast(Function, compiled)


@cache
def _has_nrt_option() -> bool:
    """Return whether numba has its private switch for reference counting, which only adds speed."""
    try:
        from numba.core.cpu import CPUTargetOptions
    except ImportError:
        return False
    return hasattr(CPUTargetOptions, "_nrt")


def formula(function: Function) -> Function:
    """Leave a function plain Python, for scalars and arrays, and let kernels call it too."""
    return cast(Function, register_jitable(function))


def float_record(names: Iterable[str]) -> np.dtype[np.void]:
    """Return the dtype of a row of floats, which kernels read and write by name."""
    return np.dtype([(name, "f8") for name in names])


def records(rows: Iterable[Iterable[float]], record: np.dtype[np.void]) -> NDArray[np.void]:
    """Pack rows of floats as `float_record`s. A kernel takes these far faster than named tuples."""
    return np.fromiter(chain.from_iterable(rows), np.float64).view(record)


@cache
def _pool_of(_process: int) -> ThreadPoolExecutor:
    """Return a process's thread pool. A forked child would wait for its parent's for ever."""
    return ThreadPoolExecutor(WORKERS, thread_name_prefix="acron-kernel")


def parallel_for(work: Callable[..., object], count: int, *arguments: object) -> None:
    """Call `work(start, stop, *arguments)` over shares of `range(count)` on a pool of threads.

    This stands in for `parallel=True`, which aborts the process under numba's workqueue layer
    when two threads enter such kernels at once. The caller takes back what the pool has not
    begun, so it never waits behind another thread's work, and `work` may itself call this.
    """
    bounds = [count * share // WORKERS for share in range(WORKERS + 1)]
    pool = _pool_of(os.getpid())
    shares = {pool.submit(work, *span, *arguments): span for span in pairwise(bounds[1:])}
    work(0, bounds[1], *arguments)
    for share, span in shares.items():
        if share.cancel():
            work(*span, *arguments)
        else:
            share.result()
