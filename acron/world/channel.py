"""The shape of a lightning channel: crooked at every scale, with branches that fork downward."""

import math

import numpy as np
from numpy.typing import ArrayLike

from acron.core.arrays import Floats
from acron.core.draws import uniforms

_SHOWN = 0.55  # of the way up: the part below the cloud, which gets the detail
# How far a piece's middle may move to the side, over the piece's length. Photographs show a fairly
# direct course that is jagged in detail.
_FIRST_KINK, _LAST_KINK = 0.13, 0.27
_BRANCHES = 9
_TWIGS = 2  # on each branch
_CLEARANCE_M = 60.0  # only the main channel reaches the ground


def channel(origin_m: ArrayLike, foot_m: ArrayLike, seed: int) -> Floats:
    """Rows of from x, y, z; to x, y, z; brightness. The main channel comes first."""
    origin, foot = np.array(origin_m, np.float64), np.array(foot_m, np.float64)
    height_m = origin[2] - foot[2]
    knee = foot + _SHOWN * (origin - foot)
    hidden, shown = _crooked(origin, knee, 4, seed, "upper"), _crooked(knee, foot, 7, seed, "lower")
    rows = [_segments(np.concatenate([hidden[:-1], shown]), 1.0, 1.0)]
    for number, (where, size, glow) in enumerate(uniforms(seed, "branches", _BRANCHES, 3)):
        fork = int(len(shown) * (0.15 + 0.65 * (number + where) / _BRANCHES))
        length_m = height_m * (0.05 + 0.27 * size**2)
        brightness = 0.14 + 0.2 * size + 0.1 * glow
        name = f"branch {number}"
        branch = _branch(shown, fork, length_m, foot[2], 5 if size > 0.6 else 4, seed, name)
        rows.append(_segments(branch, brightness, 0.25 * brightness))
        for twig, (along, part) in enumerate(uniforms(seed, name + " twigs", _TWIGS, 2)):
            along = 0.15 + 0.55 * along
            twig_m = length_m * (0.2 + 0.35 * part)
            points = _branch(
                branch, int(along * len(branch)), twig_m, foot[2], 3, seed, f"{name}.{twig}"
            )
            first = 0.6 * brightness * (1.0 - 0.75 * along)
            rows.append(_segments(points, first, 0.25 * first))
    return np.concatenate(rows)


def _branch(
    parent: Floats, fork: int, length_m: float, ground_m: float, levels: int, seed: int, name: str
) -> Floats:
    """Points that leave the parent at a sharp angle, go on its way, and end in the air."""
    turn, spread = uniforms(seed, name + " aim", 2)
    start, onward = parent[fork], parent[-1] - parent[0]
    aside = np.array([math.cos(math.tau * turn), math.sin(math.tau * turn), 0.0])
    way = onward / np.linalg.norm(onward) + (0.7 + 0.8 * spread) * aside - (0.0, 0.0, 0.15)
    way /= np.linalg.norm(way)
    room_m = 0.7 * max(start[2] - ground_m - _CLEARANCE_M, 1.0)
    return _crooked(
        start, start + way * min(length_m, room_m / max(-way[2], 0.5)), levels, seed, name
    )


def _crooked(start: Floats, end: Floats, levels: int, seed: int, name: str) -> Floats:
    """2^levels + 1 points, by moving the middle of each piece aside and halving it."""
    kinks = 2.0 * uniforms(seed, name, 2**levels, 3) - 1.0
    points = np.empty((2**levels + 1, 3))
    points[0], points[-1] = start, end
    for level in range(levels):
        stride = 2 ** (levels - level)
        first, second = points[:-1:stride], points[stride::stride]
        kink = kinks[stride // 2 :: stride]
        piece = second - first
        # Sliding the middle along the piece as well keeps the kinks from coming at even steps.
        size = min(_FIRST_KINK + 0.05 * level, _LAST_KINK)
        moved = size * np.cross(piece, kink) + 0.2 * piece * kink.prod(axis=1, keepdims=True)
        points[stride // 2 :: stride] = 0.5 * (first + second) + moved
    return points


def _segments(points: Floats, first_brightness: float, last_brightness: float) -> Floats:
    brightness = np.linspace(first_brightness, last_brightness, len(points) - 1)
    return np.column_stack([points[:-1], points[1:], brightness])
