"""numba's disk cache, extended so that no state of the disk can stop a kernel from running.

On its own, numba raises if no folder is writable, if the disk is full or if a file is damaged. It
also trusts its index, which it writes before the code: after a kill between the two, or a race
between two programs, it would run old code, or that for other types of argument.

This module is built on numba's private API. Only `cache.py` imports it, and does without it if that
API has changed.
"""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from acron.core.jit.fingerprints import fingerprint


class _CheckedFile(IndexDataCacheFile):  # type: ignore[misc]
    """A cache file that keeps a checksum of its machine code, and what that was compiled from."""

    def __init__(self, folder: str, name: str, source_stamp: object) -> None:
        super().__init__(folder, name, source_stamp)
        self._compiled_from = numba.__version__, source_stamp

    def save(self, key: object, code: object) -> None:
        content = dumps((self._compiled_from, key, code))
        super().save(key, (zlib.crc32(content), content))

    def load(self, key: object) -> object:
        checksum, content = super().load(key) or (None, b"")
        if checksum != zlib.crc32(content):
            return None
        compiled_from, compiled_for, code = pickle.loads(content)
        return code if (compiled_from, compiled_for) == (self._compiled_from, key) else None


class CheckedCache(FunctionCache):  # type: ignore[misc]
    """The cache of one function. Any failure to load or save is only a cache miss.

    A ufunc `needs_compiler` even on a hit, since its loop is compiled anew in every run.
    """

    def __init__(self, function: Callable[..., object], needs_compiler: bool) -> None:
        super().__init__(function)
        # If `_cache_file` were renamed, numba would use its own file, and might run stale code.
        if not isinstance(vars(self).get("_cache_file"), IndexDataCacheFile):
            raise TypeError("numba no longer keeps a cache's files in _cache_file")
        # numba watches only a kernel's own file, and would keep one whose formulas have changed.
        stamp = self._impl.locator.get_source_stamp(), fingerprint(function.__module__)
        self._cache_file = _CheckedFile(self.cache_path, self._impl.filename_base, stamp)
        # numba's public method imports the whole compiler, which slows every start.
        self._load = super().load_overload if needs_compiler else self._load_overload

    def load_overload(self, *arguments: Any, **options: Any) -> object:
        try:
            _signature, context = arguments
            rtsys.initialize(context)
            return self._load(*arguments, **options)
        except Exception:  # unpickling garbage can raise anything
            try:
                self.flush()
            except Exception:
                with suppress(Exception):
                    self.disable()
            return None

    def save_overload(self, *arguments: Any, **options: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments, **options)
