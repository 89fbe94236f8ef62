"""The one rule for when a cached LUT, map or shadow volume is stale.

Each keeps the `CacheKey` of the inputs that it was made from. It is used again for as long as
that key matches the key of the inputs as they are now.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple


class Near(NamedTuple):
    """Inputs that may drift: together, by a Euclidean distance of less than `tolerance`."""

    values: Sequence[float]
    tolerance: float


class CacheKey(NamedTuple):
    exact: tuple[object, ...] = ()
    """The inputs that must stay equal. `near` keeps its lengths for as long as they do."""
    near: tuple[Near, ...] = ()

    def matches(self, now: "CacheKey") -> bool:
        """Return whether what was made for this key is still valid, by the tolerances of `now`."""
        return self.exact == now.exact and all(
            math.dist(old.values, new.values) < new.tolerance
            for old, new in zip(self.near, now.near, strict=True)
        )
