"""Frost in the soil, snow on a slope, and tracks that wear."""

import numpy as np

from acron.core.conditions import Values
from acron.core.interpolation import clamp
from acron.core.jit.kernels import formula
from acron.core.units import DAY_S
from acron.effects.limits import checked, plain

_DRY_SOIL_KPA = 1500.0
_FROZEN_SOIL_KPA = 5000.0
_BEARING_FROST_M = 0.2  # so much frozen soil carries any vehicle
_SLIPPERY_THAW_M = 0.02
_WEAR_PER_PRESSURE = 0.05


@checked
def stefan_depth_m(degree_days: Values) -> Values:
    """Return how deep bare, moist soil freezes or thaws in so many °C·days (Stefan).

    Not for lake ice.
    """
    return 0.05 * np.sqrt(degree_days)


@formula
def degree_days_after(
    freezing: Values, thawing: Values, air_c: Values, dt_s: Values
) -> tuple[Values, Values]:
    """Return a `Frost`'s freezing and thawing degree-days after a time at a steady temperature."""
    thawing = thawing + air_c * dt_s / DAY_S
    freezing = freezing + np.maximum(-thawing, 0.0)  # cold first undoes the thaw
    frozen = thawing < freezing
    return freezing * frozen, np.maximum(thawing, 0.0) * frozen


class Frost:
    """Soil that freezes, and thaws again from the top, at one place or an array of them.

    It is frozen between `thaw_depth_m` and `frost_depth_m`. When they meet, both return to 0.
    """

    @checked
    def __init__(self, freezing_degree_days: Values = 0.0) -> None:
        self.freezing_degree_days: Values = freezing_degree_days
        self.thawing_degree_days: Values = 0.0

    @checked
    def step(self, dt_s: Values, air_c: Values) -> None:
        """Pass so long at a steady temperature."""
        sums = degree_days_after(self.freezing_degree_days, self.thawing_degree_days, air_c, dt_s)
        self.freezing_degree_days, self.thawing_degree_days = map(plain, sums)

    @property
    def frost_depth_m(self) -> Values:
        return stefan_depth_m(self.freezing_degree_days)

    @property
    def thaw_depth_m(self) -> Values:
        return stefan_depth_m(self.thawing_degree_days)


def is_thawing(frost_depth_m: Values, thaw_depth_m: Values) -> Values:
    """Return whether thawed soil lies on frozen soil, through which it cannot drain."""
    return (thaw_depth_m >= _SLIPPERY_THAW_M) & (frost_depth_m > thaw_depth_m)


@checked
def avalanche_slope_index(slope_deg: Values) -> Values:
    """Return a game index, 0..1, of slope alone: 1 at 35°, and 0 by 15° and 55°."""
    return np.maximum(1.0 - np.abs(np.abs(slope_deg) - 35.0) / 20.0, 0.0)


@checked
def cone_index_kpa(
    soil_moisture: Values, frost_depth_m: Values = 0.0, thaw_depth_m: Values = 0.0
) -> Values:
    """Return a game index of what undisturbed soil bears.

    It is 1500 kPa when dry, 150 when sodden or thawing, and 5000 when frozen.
    """
    thawing = is_thawing(frost_depth_m, thaw_depth_m)
    unfrozen_kpa = _DRY_SOIL_KPA * 0.1 ** np.maximum(soil_moisture, thawing)
    frozen = np.minimum(frost_depth_m / _BEARING_FROST_M, 1.0) * (1.0 - thawing)
    return unfrozen_kpa + (_FROZEN_SOIL_KPA - unfrozen_kpa) * frozen


@checked
def passability_index(cone_index_kpa: Values, required_kpa: Values = 300.0) -> Values:
    """Return a game index, 0..1: the soil's cone index over what a vehicle needs."""
    return clamp(cone_index_kpa / required_kpa, 0.0, 1.0)


class Route:
    """An unpaved track, or an array of them, that traffic wears and time mends. A game index."""

    @checked
    def __init__(
        self,
        undisturbed_kpa: Values = 600.0,
        required_kpa: Values = 300.0,
        recovery_s: Values = 3 * DAY_S,
    ) -> None:
        self.undisturbed_kpa = undisturbed_kpa
        self.required_kpa = required_kpa
        self.recovery_s = recovery_s
        self.wear_kpa: Values = 0.0

    @checked
    def drive(self, ground_pressure_kpa: Values, passes: Values = 1) -> None:
        """Wear the track. Each pass takes a twentieth of its ground pressure off the cone index."""
        worn_kpa = _WEAR_PER_PRESSURE * ground_pressure_kpa * passes
        self.wear_kpa = plain(self.wear_kpa + np.minimum(worn_kpa, self.cone_index_kpa))

    @checked
    def step(self, dt_s: Values, undisturbed_kpa: Values = None) -> None:
        """Let the wear mend for so long. Give the soil's new `cone_index_kpa` if it has changed."""
        self.wear_kpa = plain(self.wear_kpa * np.exp(-dt_s / self.recovery_s))
        if undisturbed_kpa is not None:
            self.undisturbed_kpa = undisturbed_kpa

    @property
    def cone_index_kpa(self) -> Values:
        return plain(np.maximum(self.undisturbed_kpa - self.wear_kpa, 0.0))

    @property
    def passability_index(self) -> Values:
        return passability_index(self.cone_index_kpa, self.required_kpa)
