"""Counter-based random numbers, from SplitMix64 (Steele, Lea and Flood 2014).

A draw is a pure function of its seed, salt and index, so it is the same on every machine and in
any order of asking.
"""

import math
import zlib

import numpy as np
from numpy.typing import NDArray

from acron.core.jit.kernels import formula, kernel

_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


@kernel
def splitmix64(seed: np.uint64, index: int) -> np.uint64:
    """Return output number `index`, from 0, of the generator started at `seed`."""
    bits = np.uint64(seed) + (np.uint64(index) + np.uint64(1)) * _GOLDEN_GAMMA
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def stream(seed: int, salt: str) -> np.uint64:
    """Return the key of an independent sequence of draws. `salt` names its use."""
    return np.uint64(splitmix64(np.uint64(seed % 2**64), zlib.crc32(salt.encode())))


@kernel
def uniform(key: np.uint64, index: int) -> float:
    """Return draw number `index` of a stream, in [0, 1)."""
    return float(splitmix64(key, index) >> np.uint64(11)) * 2.0**-53


@formula
def polar_normal(key: np.uint64, index: int) -> tuple[float, float]:
    """Return the radius, and the angle in turns, of the Box-Muller transform behind `normal`."""
    radius = math.sqrt(-2.0 * math.log(1.0 - uniform(key, 2 * index)))
    return radius, uniform(key, 2 * index + 1)


@kernel
def normal(key: np.uint64, index: int) -> float:
    """Return draw number `index` of a stream, from the standard normal distribution."""
    radius, turns = polar_normal(key, index)
    return radius * math.cos(2.0 * math.pi * turns)


@kernel
def _fill_uniform(key: np.uint64, draws: NDArray[np.float64]) -> None:
    for index in range(draws.size):
        draws[index] = uniform(key, index)


def uniforms(seed: int, salt: str, *shape: int) -> NDArray[np.float64]:
    """Return the first draws of a stream, as an array in [0, 1)."""
    draws = np.empty(shape)
    _fill_uniform(stream(seed, salt), draws.reshape(-1))
    return draws
