"""numba's disk cache, made so that no state of the disk can stop a kernel from running.

On its own, numba raises if no folder is writable, if the disk is full or if a file is damaged. It
also trusts its index, which it writes before the code: after a kill between the two, or a race
between two programs, it would run old code, or that for other types of argument.
"""

import pickle
import zlib
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from acron.core.jit.fingerprints import fingerprint


class _SealedFile(IndexDataCacheFile):  # type: ignore[misc]
    """Machine code is kept with a checksum, and with what it was compiled from and for."""

    def save(self, key: object, code: object) -> None:
        content = dumps((self._version, self._source_stamp, key, code))
        super().save(key, (zlib.crc32(content), content))

    def load(self, key: object) -> object:
        checksum, content = super().load(key) or (None, b"")
        if checksum != zlib.crc32(content):
            return None
        *made_for, code = pickle.loads(content)
        return code if made_for == [self._version, self._source_stamp, key] else None


class _Cache(FunctionCache):  # type: ignore[misc]
    needs_compiler = True  # a ufunc's loop is compiled round the cached code, in every run

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        # Numba watches only a kernel's own file, and would keep one whose formulas have changed.
        stamp = self._impl.locator.get_source_stamp(), fingerprint(function.__module__)
        self._cache_file = _SealedFile(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: object, context: object) -> object:
        try:
            if self.needs_compiler:
                return super().load_overload(signature, context)
            rtsys.initialize(context)  # numba's own method would import the whole compiler too
            return self._load_overload(signature, context)
        except Exception:  # unpickling garbage can raise anything
            try:
                self.flush()
            except OSError:
                self.disable()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


def cache_for(function: Any) -> Any:
    """With no folder to write to, it keeps nothing, and each run compiles the function."""
    try:
        return _Cache(function)
    except RuntimeError:
        return NullCache()


def cached(dispatcher: Any) -> Any:
    """As `cache=True` would leave it."""
    with suppress(AttributeError):  # under NUMBA_DISABLE_JIT it is a plain function
        dispatcher._cache = cache_for(dispatcher.py_func)
        dispatcher._cache.needs_compiler = False
    return dispatcher
