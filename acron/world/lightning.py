"""When and where lightning strikes: a pure function of the cells, their seeds and the time."""

import cmath
import math
from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from acron.core.conditions import Values, Vector
from acron.core.curves import mix, smoothstep
from acron.core.draws import splitmix64, stream, uniform, uniforms
from acron.core.errors import InputError
from acron.site.cell import centre_m, maturity, scale_at
from acron.terrain import Terrain
from acron.world.channel import channel
from acron.world.storms import Storm

_SLOT_S = 2.0  # a cell flashes at most once in each
_TO_GROUND = 0.25
_FLASHES_PER_MIN = 5.0  # of a mature cell 10 km deep
_USUAL_BASE_M = 1800.0  # above the site: the middle of the range that the deck's base moves in
_STROKE_FADES_S = 0.03
_GLOW = 0.12  # of the current that flows on between strokes
_TAIL_S = 0.15


@dataclass(frozen=True)
class Strike:
    """One flash."""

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
        """0..1 at a time since it began: 1 at the start, and 0 outside `duration_s`."""
        starts_s, peaks = self._strokes
        since_s = np.asarray(age_s, np.float64)[..., None] - starts_s
        fading = peaks * np.exp(-np.abs(since_s) / _STROKE_FADES_S)
        lit = np.where(since_s >= 0.0, np.maximum(fading, _GLOW), 0.0).max(axis=-1)
        return lit * (1.0 - smoothstep(0.0, _TAIL_S, since_s[..., -1]))

    @cached_property
    def _segments(self) -> NDArray[np.float64]:
        rows = channel(self.origin_m, self.foot_m, self.seed) if self.foot_m else np.empty((0, 7))
        rows.flags.writeable = False
        return rows

    def segments(self) -> NDArray[np.float64]:
        """Its channel, a row each: from x, y, z; to x, y, z; relative brightness.

        The main channel comes first, in order from the origin to the foot, with a brightness of 1.
        """
        return self._segments


def _flashes_per_min(storm: Storm) -> float:
    """While mature. Charge needs ice, so a shallow cell has none."""
    depth_m = storm.cloud.depth_m
    by_depth = _FLASHES_PER_MIN * (depth_m / 10_000.0) ** 2 * smoothstep(4000.0, 7000.0, depth_m)
    given = storm.cloud.flashes_per_min
    return float(by_depth if given is None else given)


class Lightning:
    """The flashes of some storms. `start_s` is the clock's time at a `sim_s` of 0."""

    def __init__(self, storms: tuple[Storm, ...], terrain: Terrain, start_s: float) -> None:
        self._sources = [
            (storm, stream(storm.seed, "lightning"), _flashes_per_min(storm) * _SLOT_S / 60.0)
            for storm in storms
        ]
        self._terrain = terrain
        self._start_s = start_s

    def strikes(self, from_s: float, to_s: float) -> tuple[Strike, ...]:
        """Those that begin from one `sim_s` up to, but not at, another."""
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
        to_ground = kind < _TO_GROUND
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
        return Strike(clock_s - self._start_s, origin_m, foot_m, seed)
