"""Ways to fill the NaNs in a column of hourly values."""

import numpy as np

from acron.core.arrays import Floats
from acron.core.conditions import Values


def otherwise(values: Floats, fallback: Values) -> Floats:
    """Return the values, with the fallback where they are missing."""
    return np.where(np.isnan(values), fallback, values)


def interpolated(values: Floats, fallback: Values) -> Floats:
    """Return the values with straight lines across all gaps, or the fallback if there are none."""
    known = np.flatnonzero(np.isfinite(values))
    if not known.size:
        return otherwise(values, fallback)
    return np.interp(np.arange(values.size), known, values[known])


def bridged(values: Floats, most_h: int = 6) -> Floats:
    """Return the values with straight lines across short gaps. Longer gaps stay NaN."""
    known = np.flatnonzero(np.isfinite(values))
    ends = np.concatenate([[-1], known, [values.size]])
    gaps_h = np.diff(ends)[np.searchsorted(known, np.arange(values.size))] - 1
    return otherwise(values, np.where(gaps_h <= most_h, interpolated(values, np.nan), np.nan))
