"""One buffer for the texels of many shapes, so that a kernel can read any number of them."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere.volume_shape import read_only

Shape = TypeVar("Shape")
Texels = NDArray[np.uint8]

NO_TEXELS: Texels = read_only(np.empty(0, np.uint8))
_LEAST_BYTES = 64 << 20  # pages that are never written take no memory


class _Storage(NamedTuple):
    """A buffer, and the bytes of it that each living shape has."""

    writable: Texels
    buffer: Texels  # the same memory, read-only
    spans: WeakKeyDictionary[object, slice]


class TexelPool(Generic[Shape]):
    """A thread-safe allocator that packs each shape's texels once, into a shared flat buffer.

    A shape's bytes stay as they are while it lives, and are reused after that. When the buffer is
    full, or mostly empty, the living shapes are copied to a new one. The old buffer is never
    written again, so a kernel that is still reading it is not disturbed.
    """

    def __init__(self, pack: Callable[[Shape], Texels], least_bytes: int = _LEAST_BYTES) -> None:
        self._pack, self._least_bytes = pack, least_bytes
        self._lock = threading.Lock()
        self._storage = _Storage(writable=NO_TEXELS, buffer=NO_TEXELS, spans=WeakKeyDictionary())

    def locate(self, shapes: Sequence[Shape]) -> tuple[Texels, list[slice]]:
        """Return a read-only buffer, and where each shape lies in it. Keep the shapes alive."""
        if not shapes:
            return NO_TEXELS, []
        storage = self._storage
        try:
            return storage.buffer, [storage.spans[shape] for shape in shapes]
        except KeyError:
            for shape in shapes:
                if shape not in self._storage.spans:
                    self._add(shape, self._pack(shape).ravel())
        storage = self._storage
        return storage.buffer, [storage.spans[shape] for shape in shapes]

    def _add(self, shape: Shape, texels: Texels) -> None:
        with self._lock:
            storage = self._storage
            living = dict(storage.spans.items())
            if shape in living:  # another thread packed it meanwhile
                return
            needed = texels.size + sum(span.stop - span.start for span in living.values())
            capacity = max(2 * needed, self._least_bytes)
            start = _first_gap(living.values(), texels.size)
            if start + texels.size > storage.buffer.size or storage.buffer.size > 4 * capacity:
                storage = _compacted(storage.buffer, living, capacity)
                start = needed - texels.size
            span = slice(start, start + texels.size)
            storage.writable[span] = texels
            storage.spans[shape] = span
            self._storage = storage


def _first_gap(spans: Iterable[slice], size: int) -> int:
    """Return the lowest offset at which `size` bytes overlap none of the spans."""
    start = 0
    for span in sorted(spans, key=lambda span: span.start):
        if span.start - start >= size:
            break
        start = span.stop
    return start


def _compacted(buffer: Texels, spans: dict[object, slice], capacity: int) -> _Storage:
    """Return new storage that holds copies of some spans, end to end."""
    writable = np.empty(capacity, np.uint8)
    storage = _Storage(writable=writable, buffer=read_only(writable), spans=WeakKeyDictionary())
    start = 0
    for shape, old in spans.items():
        new = storage.spans[shape] = slice(start, start + old.stop - old.start)
        writable[new], start = buffer[old], new.stop
    return storage
