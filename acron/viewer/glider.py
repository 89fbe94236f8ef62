"""A training glider's flight model: a point mass in the air that `world.sample()` gives."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

from acron import physics
from acron.core.checks import checked_number
from acron.core.random import normal, stream
from acron.effects.air import STANDARD_DENSITY_KG_M3
from acron.physics.air import GRAVITY_MPS2
from acron.viewer.view import CEILING_M, RANGE_M
from acron.world import World

# A two-seat trainer. Speeds are indicated: true ones are higher in thin air.
BEST_GLIDE_RATIO = 34.0
BEST_GLIDE_MPS = 25.0
STALL_MPS = 18.0
FASTEST_MPS = 60.0
STEEPEST_BANK_DEG = 60.0
COCKPIT_HEIGHT_M = 1.0

_ROLL_DEG_PER_S = 30.0
_SPEED_LAG_S = 2.0
_STEEPEST_PATH = 0.35  # the sine of the dive or the climb that changes the speed
_LONGEST_STEP_S = 0.25
_LONGEST_ADVANCE_S = 86_400.0
_AIR_KEPT_S = 0.1  # a few metres of flight, so that quick frames need not each take a sample
_VARIOMETER_LAG_S = 0.8
_AVERAGER_LAG_S = 20.0  # about one circle
_GUST_CORRELATION_S = 1.5
_GUST_MPS, _GUST_BANK_DEG = 3.0, 12.0  # standard deviations at a turbulence of 1


def sink_mps(airspeed_mps: float, bank_deg: float = 0.0) -> float:
    """Return the sea-level polar's sink rate, from profile drag and load-squared induced drag."""
    load = 1.0 / math.cos(math.radians(bank_deg))
    ratio = airspeed_mps / BEST_GLIDE_MPS
    return 0.5 * BEST_GLIDE_MPS / BEST_GLIDE_RATIO * (ratio**3 + load**2 / ratio)


def stall_mps(bank_deg: float) -> float:
    return STALL_MPS / math.sqrt(math.cos(math.radians(bank_deg)))


class _AirSample(NamedTuple):
    """The air at the glider, as its flight model needs it."""

    east_mps: float = 0.0
    north_mps: float = 0.0
    lift_mps: float = 0.0
    turbulence: float = 0.0
    true_per_indicated: float = 1.0  # of speeds

    @classmethod
    def at(cls, world: World, position_m: Sequence[float]) -> Self:
        here = world.sample(position_m)
        density = physics.air_density(here.air_c, here.relative_humidity, here.pressure_hpa)
        true_per_indicated = math.sqrt(STANDARD_DENSITY_KG_M3 / density)
        east_mps, north_mps, lift_mps = map(float, here.wind_mps)
        return cls(
            east_mps=east_mps,
            north_mps=north_mps,
            lift_mps=lift_mps,
            turbulence=float(here.turbulence),
            true_per_indicated=true_per_indicated,
        )


class Glider:
    """A glider that moves gradually toward the bank and the airspeed that its pilot asks for.

    It never stalls: asked for too little speed, it holds its stall speed. It does not step the
    world. On touching the ground it has `landed`, and stays there.
    """

    def __init__(self, world: World, position_m: Sequence[float], heading_deg: float) -> None:
        self.world = world
        self.heading_deg = heading_deg % 360
        self.airspeed_mps = BEST_GLIDE_MPS
        self.path_deg = 0.0  # through the air, above level
        self.variometer_mps = 0.0  # total energy: pulling up does not count as lift
        self.average_mps = 0.0
        self.landed = False
        self._held_bank_deg = 0.0
        self._gusts = [0.0, 0.0]  # in lift and in bank, each of unit variance
        self._turbulence = 0.0
        self._air, self._air_age_s = _AirSample(), math.inf
        self._key, self._draws = stream(world.scenario.site.seed, "glider"), 0
        self.move_to(*position_m)

    @property
    def bank_deg(self) -> float:
        """The bank angle, with gusts. Right wing down is positive."""
        return self._held_bank_deg + _GUST_BANK_DEG * self._turbulence * self._gusts[1]

    def advance(self, dt_s: float, bank_deg: float, airspeed_mps: float) -> None:
        """Fly for `dt_s` seconds, toward this bank and this indicated speed."""
        checked_number("dt_s", dt_s, 0.0, _LONGEST_ADVANCE_S)
        checked_number("airspeed_mps", airspeed_mps, -math.inf, math.inf)
        checked_number("bank_deg", bank_deg, -math.inf, math.inf)
        bank_deg = _clamp_abs(bank_deg, STEEPEST_BANK_DEG)
        steps = math.ceil(dt_s / _LONGEST_STEP_S)
        for _ in range(steps):
            if not self.landed:
                self._step(dt_s / steps, bank_deg, min(airspeed_mps, FASTEST_MPS))

    def _step(self, dt_s: float, bank_deg: float, airspeed_mps: float) -> None:
        if self._air_age_s >= _AIR_KEPT_S:
            self._air, self._air_age_s = _AirSample.at(self.world, self.position_m), 0.0
        self._air_age_s += dt_s
        east_mps, north_mps, lift_mps, turbulence, true_per_indicated = self._air
        self._step_gusts(dt_s, turbulence)
        self._held_bank_deg += _clamp_abs(bank_deg - self._held_bank_deg, _ROLL_DEG_PER_S * dt_s)

        # A change of speed is traded against height.
        wanted_mps = max(airspeed_mps, stall_mps(self._held_bank_deg))
        gained_mps = _clamp_abs(
            (wanted_mps - self.airspeed_mps) * _lag_factor(dt_s, _SPEED_LAG_S),
            _STEEPEST_PATH * GRAVITY_MPS2 * dt_s / true_per_indicated,
        )
        indicated_mps = self.airspeed_mps + gained_mps / 2
        self.airspeed_mps += gained_mps
        true_mps = indicated_mps * true_per_indicated
        dive_mps = true_mps * gained_mps * true_per_indicated / (GRAVITY_MPS2 * dt_s)
        sinking_mps = sink_mps(indicated_mps, self._held_bank_deg) * true_per_indicated
        path = -math.asin((dive_mps + sinking_mps) / true_mps)
        self.path_deg = math.degrees(path)

        climb_mps = lift_mps + _GUST_MPS * self._turbulence * self._gusts[0] - sinking_mps
        self.variometer_mps += (climb_mps - self.variometer_mps) * _lag_factor(
            dt_s, _VARIOMETER_LAG_S
        )
        self.average_mps += (climb_mps - self.average_mps) * _lag_factor(dt_s, _AVERAGER_LAG_S)

        turn = GRAVITY_MPS2 * math.tan(math.radians(self.bank_deg)) / true_mps * dt_s
        course = math.radians(self.heading_deg) + turn / 2
        self.heading_deg = (self.heading_deg + math.degrees(turn)) % 360
        level_mps = true_mps * math.cos(path)
        x_m, y_m, z_m = self.position_m
        self.move_to(
            x_m + (east_mps + level_mps * math.sin(course)) * dt_s,
            y_m + (north_mps + level_mps * math.cos(course)) * dt_s,
            z_m + (climb_mps - dive_mps) * dt_s,
        )

    def _step_gusts(self, dt_s: float, turbulence: float) -> None:
        """Advance the gusts too small for the weather to resolve: an Ornstein-Uhlenbeck process."""
        self._turbulence = turbulence
        kept = 1.0 - _lag_factor(dt_s, _GUST_CORRELATION_S)
        for index, gust in enumerate(self._gusts):
            self._draws += 1
            kick = math.sqrt(1.0 - kept * kept) * normal(self._key, self._draws)
            self._gusts[index] = _clamp_abs(kept * gust + kick, 2.0)  # so no bank passes 90 degrees

    def move_to(self, x_m: float, y_m: float, z_m: float) -> None:
        x_m, y_m = _clamp_abs(x_m, RANGE_M), _clamp_abs(y_m, RANGE_M)
        ground_m = float(self.world.terrain.height_m(x_m, y_m))
        self.landed |= z_m <= ground_m + COCKPIT_HEIGHT_M
        if self.landed:
            z_m = ground_m + COCKPIT_HEIGHT_M
            self.airspeed_mps = self.variometer_mps = self.average_mps = 0.0
            self.path_deg = self._held_bank_deg = self._turbulence = 0.0
        self.position_m = (x_m, y_m, min(z_m, CEILING_M))
        self.above_ground_m = self.position_m[2] - ground_m


def _clamp_abs(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


def _lag_factor(dt_s: float, lag_s: float) -> float:
    """Return the share of the remaining difference that a first-order lag closes in `dt_s`."""
    return -math.expm1(-dt_s / lag_s)
