"""A thermal's updraught, sink, turbulence and cumulus cap, and the bins that find it fast."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.core.arrays import Floats, Records
from acron.core.boxes import Box
from acron.core.conditions import Values
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import float_record, formula, kernel
from acron.core.units import FOOT_M
from acron.regional.convection.population import presence

LEAST_LIFTING_VIGOUR = 0.7
_LEAST_LIFTING_POTENTIAL = 1.45  # a vigour of about 1 on a summer afternoon
_LIFT_MPS_PER_VIGOUR = 10.0 * FOOT_M  # so the peak is 3 + 10 (vigour - 1) ft/s
_TURBULENCE_PER_MPS = 0.03 / FOOT_M
_NOMINAL_RADII_M = (500.0, 1000.0)
_RADIUS_SHARE = 0.88
_ROUGH_RING = 1.25  # of the radius: where the turbulence ends
_FORM_RANGE = (0.7, 0.9)  # of coning, shaping and the core's share
_FADES_IN_M = 200.0
_TOP = 1.1  # of the height of the base
_STAGE = 0.1  # of a life: to build up, to climb to the base, and for the sink to follow
_BIN_M = 1000.0

_WIDEST_CAP_M, _DEEPEST_CAP_M = 1500.0, 3000.0
_CAP_GROWS, _CAP_DISSOLVES = (0.02, 0.22), (0.7, 1.12)  # ages

_UPDRAUGHT_FIELDS = "x_m y_m radius_m peak_mps turbulence threshold age coning shaping core"
_UPDRAUGHT_DTYPE = float_record(_UPDRAUGHT_FIELDS.split())


class ThermalBins(NamedTuple):
    """The thermals that lift, each listed in every square of a grid that it reaches."""

    updraughts: Records  # `_UPDRAUGHT_DTYPE` rows, square by square
    starts: NDArray[np.int64]  # of each square's rows, and then their end
    west_m: float
    south_m: float
    across: int


@formula
def widening(roughness: float) -> float:
    """Return the factor by which thermals are wider and weaker: over 1 on a calm day."""
    return float(2.0 ** (0.5 - roughness))


@formula
def _peak_mps(vigour: Values, potential: Values, roughness: float) -> Values:
    """Return a thermal's peak updraught. The smaller clouds are single bubbles, and have none."""
    peak_mps = _LIFT_MPS_PER_VIGOUR * (vigour - LEAST_LIFTING_VIGOUR) / widening(roughness)
    return peak_mps * (potential > _LEAST_LIFTING_POTENTIAL)


@formula
def _raised_cosine(share: float) -> float:
    if share <= 0.0 or share >= 1.0:
        return 1.0 if share > 0.0 else 0.0
    return 0.5 - 0.5 * math.cos(math.pi * share)


@formula
def _life_envelope(age: float) -> float:
    """Return a factor that rises over the first stage of a life and falls over the last."""
    return _raised_cosine(min(age, 1.0 - age) / _STAGE)


@formula
def lift_at(
    bins: ThermalBins, x_m: float, y_m: float, above_ground_m: float, base_m: float, strength: float
) -> tuple[float, float]:
    """Return the upward speed and the turbulence at a point within the bins, in a kernel.

    `base_m` is the cloud base above the ground there, and `strength` the convective strength.
    """
    height = above_ground_m / max(base_m, _FADES_IN_M)
    if not 0.0 < height < _TOP:
        return 0.0, 0.0
    square = int((y_m - bins.south_m) / _BIN_M) * bins.across + int((x_m - bins.west_m) / _BIN_M)
    lift_mps = sink_mps = turbulence = 0.0
    for index in range(bins.starts[square], bins.starts[square + 1]):
        updraught = bins.updraughts[index]
        cone = updraught.coning + (1.0 - updraught.coning) * height
        waist = 1.0 - 4.0 * (1.0 - updraught.shaping) * height * (1.0 - min(height, 1.0))
        radius_m = updraught.radius_m * min(cone, 1.0) * waist
        apart_m2 = (x_m - updraught.x_m) ** 2 + (y_m - updraught.y_m) ** 2
        if apart_m2 >= (_ROUGH_RING * radius_m) ** 2:
            continue
        out = math.sqrt(apart_m2) / radius_m
        present, age = (
            presence(updraught.threshold, strength),
            updraught.age - _STAGE * min(height, 1.0),
        )
        if out < updraught.core:
            profile = math.cos(0.5 * math.pi * out / updraught.core)
            lift_mps = max(lift_mps, present * updraught.peak_mps * _life_envelope(age) * profile)
        elif out < 1.0:
            profile = 0.5 * math.sin(math.pi * (out - updraught.core) / (1.0 - updraught.core))
            sink_mps = max(
                sink_mps, present * updraught.peak_mps * _life_envelope(age - _STAGE) * profile
            )
        ring = mix(0.3, 1.0, smoothstep(0.5, 1.0, out)) * (1.0 - smoothstep(1.1, _ROUGH_RING, out))
        active = smoothstep(0.0, _STAGE, min(age, 1.0 + _STAGE - age))
        turbulence = max(turbulence, present * updraught.turbulence * ring * active)
    if turbulence + lift_mps + sink_mps == 0.0:
        return 0.0, 0.0
    fade = _raised_cosine(above_ground_m / _FADES_IN_M) * _raised_cosine((_TOP - height) / 0.1)
    # Thermals that overlap merge: lifts do not add, and one's sink gives way to another's lift.
    return fade * (lift_mps - sink_mps * max(1.0 - lift_mps, 0.0)), fade * turbulence


@kernel
def bin_thermals(thermals: Records, roughness: float, box_m: Box) -> ThermalBins:
    """Return the bins of a box, from the `THERMAL_DTYPE` rows that lie in or near it."""
    (west_m, south_m, east_m, north_m), wider = box_m, widening(roughness)
    across, along = int((east_m - west_m) / _BIN_M) + 1, int((north_m - south_m) / _BIN_M) + 1
    # A counting sort. Counts go two places on, so that filling leaves each start in its place.
    starts, updraughts = np.zeros(across * along + 2, np.int64), np.empty(0, _UPDRAUGHT_DTYPE)
    for filling in (False, True):
        for thermal in thermals:
            peak_mps = _peak_mps(thermal.vigour, thermal.potential, roughness)
            if peak_mps <= 0.0:
                continue
            size = 0.5 * thermal.size + 0.5 * min(thermal.vigour - LEAST_LIFTING_VIGOUR, 1.0)
            radius_m = _RADIUS_SHARE * mix(*_NOMINAL_RADII_M, size) * wider
            reach_m = _ROUGH_RING * radius_m
            for row in _bins_between(thermal.y_m - south_m, reach_m, along):
                for square in _bins_between(thermal.x_m - west_m, reach_m, across):
                    at = row * across + square + 2 - filling
                    if filling:
                        updraught = updraughts[starts[at]]
                        updraught.x_m, updraught.y_m, updraught.radius_m = (
                            thermal.x_m,
                            thermal.y_m,
                            radius_m,
                        )
                        updraught.peak_mps, updraught.threshold = peak_mps, thermal.threshold
                        updraught.turbulence = _TURBULENCE_PER_MPS * peak_mps * 2.0 * roughness
                        updraught.age, updraught.core = thermal.age, mix(*_FORM_RANGE, thermal.core)
                        updraught.coning = mix(*_FORM_RANGE, thermal.coning)
                        updraught.shaping = mix(*_FORM_RANGE, thermal.shaping)
                    starts[at] += 1
        if not filling:
            starts = np.cumsum(starts)
            updraughts = np.empty(starts[-1], _UPDRAUGHT_DTYPE)
    return ThermalBins(
        updraughts=updraughts, starts=starts, west_m=west_m, south_m=south_m, across=across
    )


@formula
def _bins_between(at_m: float, reach_m: float, bins: int) -> range:
    first, last = math.floor((at_m - reach_m) / _BIN_M), math.floor((at_m + reach_m) / _BIN_M)
    return range(max(first, 0), min(last + 1, bins))


@kernel
def cap_clouds(thermals: Records, strength: Floats, roughness: float, blue_share: float) -> Floats:
    """Return each thermal's cumulus as a row of x, y, radius, depth and look.

    A rough day's clouds are flatter and less alike.
    """
    rows = np.empty((len(thermals), 5))
    for at in range(len(thermals)):
        thermal = thermals[at]
        vigour, age = thermal.vigour, thermal.age
        scatter = 1.0 + (0.3 + 0.6 * roughness) * (thermal["size"] - 0.5)
        full_m = 150.0 * math.exp(1.2 * vigour) * scatter * smoothstep(0.15, 0.3, vigour)
        present = presence(thermal.threshold, strength[at]) * (thermal.capping >= blue_share)
        grown, left = smoothstep(*_CAP_GROWS, age), 1.0 - smoothstep(*_CAP_DISSOLVES, age)
        radius_m = min(full_m, _WIDEST_CAP_M) * present * math.sqrt(grown) * left**0.6
        # A cloud spreads before it towers, and slumps before it shrinks.
        aspect = (
            (0.75 + 0.55 * vigour**2) * mix(0.75, 1.25, thermal.coning) * (1.2 - 0.4 * roughness)
        )
        rows[at, 0], rows[at, 1], rows[at, 2] = thermal.x_m, thermal.y_m, radius_m
        rows[at, 3] = clamp(radius_m * aspect * mix(0.55, 1.0, grown * left), 0.0, _DEEPEST_CAP_M)
        rows[at, 4] = thermal.look
    return rows


def peak_lift_mps(thermals: Records, strength: Floats, roughness: float) -> Floats:
    """Return each mature thermal's updraught in its core: 0 or less if it never lifts."""
    present = presence(thermals["threshold"], strength)
    return np.asarray(present * _peak_mps(thermals["vigour"], thermals["potential"], roughness))
