"""Lightning: when and where cells flash, and the geometry of a bolt.

Strikes are a pure function of the cells, their seeds and the time.
"""

import cmath
import math
from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acron.core.arrays import Floats
from acron.core.conditions import Values, Vector
from acron.core.errors import InputError
from acron.core.interpolation import mix, smoothstep
from acron.core.random import splitmix64, stream, uniform, uniforms
from acron.storms.cell import centre_m, maturity, scale_at
from acron.storms.storm import Storm
from acron.terrain import Terrain

_SLOT_S = 2.0  # a cell flashes at most once in each
_TO_GROUND_SHARE = 0.25
_FLASHES_PER_MIN = 5.0  # of a mature cell 10 km deep
_USUAL_BASE_M = 1800.0  # above the site: the middle of the range that the deck's base moves in
_STROKE_FADES_S = 0.03
_GLOW = 0.12  # of the current that flows on between strokes
_TAIL_S = 0.15

_VISIBLE_SHARE = 0.55  # of the way up: the part below the cloud, which gets the detail
# How far a piece's middle may move to the side, over the piece's length. Photographs show a fairly
# direct path that is jagged in detail.
_FIRST_KINK, _LAST_KINK = 0.13, 0.27
_BRANCHES = 9
_SUB_BRANCHES = 2  # on each branch
_CLEARANCE_M = 60.0  # only the main channel reaches the ground


@dataclass(frozen=True)
class Strike:
    """A lightning flash, within a cloud or from it to the ground."""

    time_s: float  # in `sim_s`
    origin_m: Vector  # in the cloud
    foot_m: Vector | None  # on the terrain; None for a flash that stays in the cloud
    seed: int

    @property
    def to_ground(self) -> bool:
        return self.foot_m is not None

    @cached_property
    def _strokes(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The start [s] and peak of each of three to six strokes. The first is the brightest."""
        count, gaps, peaks = uniforms(self.seed, "strokes", 3, 6)
        strokes = 3 + int(4 * count[0])
        gaps_s, peaks = mix(0.04, 0.11, gaps), mix(0.4, 0.9, peaks)
        gaps_s[0], peaks[0] = 0.0, 1.0
        return np.cumsum(gaps_s)[:strokes], peaks[:strokes]

    @property
    def duration_s(self) -> float:
        return float(self._strokes[0][-1]) + _TAIL_S

    def brightness(self, age_s: Values) -> Values:
        """Return the brightness, 0..1, at an age: 1 at the start, and 0 outside `duration_s`."""
        starts_s, peaks = self._strokes
        since_s = np.asarray(age_s, np.float64)[..., None] - starts_s
        fading = peaks * np.exp(-np.abs(since_s) / _STROKE_FADES_S)
        lit = np.where(since_s >= 0.0, np.maximum(fading, _GLOW), 0.0).max(axis=-1)
        return lit * (1.0 - smoothstep(0.0, _TAIL_S, since_s[..., -1]))

    @cached_property
    def _segments(self) -> NDArray[np.float64]:
        rows = (
            lightning_channel(self.origin_m, self.foot_m, self.seed)
            if self.foot_m
            else np.empty((0, 7))
        )
        rows.flags.writeable = False
        return rows

    def segments(self) -> NDArray[np.float64]:
        """Return the channel, a row a segment: from x, y, z; to x, y, z; relative brightness.

        The main channel comes first, in order from the origin to the foot, with a brightness of 1.
        """
        return self._segments


def _flashes_per_min(storm: Storm) -> float:
    """Return a mature cell's flash rate. Charge needs ice, so a shallow cell has none."""
    depth_m = storm.cloud.depth_m
    by_depth = _FLASHES_PER_MIN * (depth_m / 10_000.0) ** 2 * smoothstep(4000.0, 7000.0, depth_m)
    given = storm.cloud.flashes_per_min
    return float(by_depth if given is None else given)


class Lightning:
    """A generator of the flashes of some storms. `start_s` is the clock at a `sim_s` of 0."""

    def __init__(self, storms: tuple[Storm, ...], terrain: Terrain, start_s: float) -> None:
        self._sources = [
            (storm, stream(storm.seed, "lightning"), _flashes_per_min(storm) * _SLOT_S / 60.0)
            for storm in storms
        ]
        self._terrain = terrain
        self._start_s = start_s

    def strikes(self, from_s: float, to_s: float) -> tuple[Strike, ...]:
        """Return the strikes that begin from one `sim_s` up to, but not at, another."""
        for time_s in (from_s, to_s):
            if not (isinstance(time_s, Real) and math.isfinite(time_s)):
                raise InputError(f"a time of lightning should be a finite number, not {time_s!r}")
        found = []
        for storm, key, chance in self._sources:
            first_s, last_s = storm.cell.rain_span_s
            # A slot to spare on each side, for the rounding between the two clocks.
            first = math.floor(max(from_s + self._start_s, first_s) / _SLOT_S) - 1
            last = math.floor(min(to_s + self._start_s, last_s) / _SLOT_S) + 1
            for slot in range(first, last + 1):
                draw = uniform(key, 3 * slot)
                if draw >= chance:
                    continue
                clock_s = (slot + uniform(key, 3 * slot + 1)) * _SLOT_S
                within = from_s <= clock_s - self._start_s < to_s
                if within and draw < chance * maturity(storm.cell, clock_s):
                    found.append(self._strike(storm, clock_s, int(splitmix64(key, 3 * slot + 2))))
        return tuple(sorted(found, key=lambda strike: strike.time_s))

    def _strike(self, storm: Storm, clock_s: float, seed: int) -> Strike:
        kind, turn, out, up, swerve, reach = uniforms(seed, "strike", 6).tolist()
        scale = float(scale_at(storm.cell, clock_s))
        radius_m, depth_m = scale * storm.cell.radius_m, scale * storm.cloud.depth_m
        to_ground = kind < _TO_GROUND_SHARE
        # Flashes to ground start in the lower charge, and the others anywhere up the tower.
        height = mix(0.2, 0.35 if to_ground else 0.7, up)
        widest_m = radius_m * (0.62 - 0.55 * height)
        at = complex(*centre_m(storm.cell, clock_s))
        at += cmath.rect(widest_m * math.sqrt(out), math.tau * turn)
        base_m = storm.base_m
        if base_m is None:  # the true one moves, and a strike is the same whenever it is asked for
            base_m = self._terrain.site_elevation_m + _USUAL_BASE_M
        origin_m = at.real, at.imag, base_m + height * depth_m
        foot_m = None
        if to_ground:
            at += cmath.rect(0.4 * radius_m * reach, math.tau * (turn + 0.4 * (swerve - 0.5)))
            foot_m = at.real, at.imag, float(self._terrain.height_m(at.real, at.imag))
        return Strike(time_s=clock_s - self._start_s, origin_m=origin_m, foot_m=foot_m, seed=seed)


def lightning_channel(origin_m: ArrayLike, foot_m: ArrayLike, seed: int) -> Floats:
    """Return a bolt's segments, in the form of `Strike.segments`."""
    origin, foot = np.array(origin_m, np.float64), np.array(foot_m, np.float64)
    height_m = origin[2] - foot[2]
    knee = foot + _VISIBLE_SHARE * (origin - foot)
    hidden, visible = (
        _displaced_line(origin, knee, 4, seed, "upper"),
        _displaced_line(knee, foot, 7, seed, "lower"),
    )
    rows = [_segments(np.concatenate([hidden[:-1], visible]), 1.0, 1.0)]
    for number, (where, size, glow) in enumerate(uniforms(seed, "branches", _BRANCHES, 3)):
        fork = int(len(visible) * (0.15 + 0.65 * (number + where) / _BRANCHES))
        length_m = height_m * (0.05 + 0.27 * size**2)
        brightness = 0.14 + 0.2 * size + 0.1 * glow
        name = f"branch {number}"
        branch = _branch(visible, fork, length_m, foot[2], 5 if size > 0.6 else 4, seed, name)
        rows.append(_segments(branch, brightness, 0.25 * brightness))
        for twig, (along, part) in enumerate(uniforms(seed, name + " twigs", _SUB_BRANCHES, 2)):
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
    """Return the points of a branch: it leaves its parent sharply, and ends in the air."""
    turn, spread = uniforms(seed, name + " aim", 2)
    start, onward = parent[fork], parent[-1] - parent[0]
    aside = np.array([math.cos(math.tau * turn), math.sin(math.tau * turn), 0.0])
    heading = onward / np.linalg.norm(onward) + (0.7 + 0.8 * spread) * aside - (0.0, 0.0, 0.15)
    heading /= np.linalg.norm(heading)
    headroom_m = 0.7 * max(start[2] - ground_m - _CLEARANCE_M, 1.0)
    return _displaced_line(
        start,
        start + heading * min(length_m, headroom_m / max(-heading[2], 0.5)),
        levels,
        seed,
        name,
    )


def _displaced_line(start: Floats, end: Floats, levels: int, seed: int, name: str) -> Floats:
    """Return a jagged line of 2^levels + 1 points, made by midpoint displacement."""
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
