"""The site's random variability. Each channel has unit variance."""

import math

import numpy as np
from numpy.typing import NDArray

from acron.core.interpolation import mix, smoothstep
from acron.core.jit.kernels import formula
from acron.core.random import polar_normal, uniform

KNOT_S = 300.0
AIR, DEW, COVER, WIND, VEER = range(5)
_CORRELATION_S = (2400.0, 7200.0, 5400.0, 600.0, 900.0)
CHANNELS = len(_CORRELATION_S)
_KEPT = tuple(math.exp(-KNOT_S / correlation_s) for correlation_s in _CORRELATION_S)
_GUST_S = 4.0


@formula
def next_knot(knots: NDArray[np.float64], key: np.uint64, knot: int) -> None:
    """Move a pair of knots [2, CHANNELS] on by one exact Ornstein-Uhlenbeck update."""
    for channel in range(CHANNELS):
        kept = _KEPT[channel]
        radius, turns = polar_normal(key, knot * CHANNELS + channel)
        kick = math.sqrt(1.0 - kept * kept) * (radius * math.cos(math.tau * turns))
        knots[0, channel] = knots[1, channel]
        knots[1, channel] = kept * knots[1, channel] + kick


@formula
def between_knots(knots: NDArray[np.float64], channel: int, clock_s: float) -> float:
    """Return a channel's value at a time between the pair of knots."""
    share = (clock_s - math.floor(clock_s) // int(KNOT_S) * KNOT_S) / KNOT_S
    return float(mix(knots[0, channel], knots[1, channel], share))


@formula
def gust(key: np.uint64, clock_s: float) -> float:
    """Return smooth noise over seconds. It depends on time alone, so it needs no ticks."""
    knot = math.floor(clock_s / _GUST_S)
    share = smoothstep(0.0, 1.0, clock_s / _GUST_S - knot)
    blend = mix(uniform(key, knot), uniform(key, knot + 1), share) - 0.5
    return float(blend * math.sqrt(12.0 / (share * share + (1.0 - share) ** 2)))
