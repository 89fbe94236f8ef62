"""One thermal's lift, sink, turbulence and cap cloud; and those of many, binned for speed."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.core.arrays import Floats
from acron.core.boxes import Box
from acron.core.conditions import Values
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import formula, kernel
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

_UPDRAUGHT_DTYPE = np.dtype(
    [
        (name, "f8")
        for name in (
            *("x_m", "y_m", "radius_m", "peak_mps", "turbulence"),
            *("needs", "age", "coning", "shaping", "core"),
        )
    ]
)


class ThermalBins(NamedTuple):
    """The thermals that lift, each listed in every square of a grid that it reaches."""

    columns: NDArray[np.void]  # `COLUMN` rows, square by square
    starts: NDArray[np.int64]  # of each square's rows, and then their end
    west_m: float
    south_m: float
    across: int


@formula
def widening(roughness: float) -> float:
    """A calm day's thermals are this much wider and weaker, and a rough day's the reverse."""
    return float(2.0 ** (0.5 - roughness))


@formula
def _peak_mps(vigour: Values, potential: Values, roughness: float) -> Values:
    """The smaller clouds of any hour stand on single bubbles, with no column of lift."""
    peak_mps = _LIFT_MPS_PER_VIGOUR * (vigour - LEAST_LIFTING_VIGOUR) / widening(roughness)
    return peak_mps * (potential > _LEAST_LIFTING_POTENTIAL)


@formula
def _raised_cosine(share: float) -> float:
    if share <= 0.0 or share >= 1.0:
        return 1.0 if share > 0.0 else 0.0
    return 0.5 - 0.5 * math.cos(math.pi * share)


@formula
def _alive(age: float) -> float:
    """Up over the first stage of a life and down over the last."""
    return _raised_cosine(min(age, 1.0 - age) / _STAGE)


@formula
def lift_at(
    bins: ThermalBins, x_m: float, y_m: float, above_ground_m: float, base_m: float, strength: float
) -> tuple[float, float]:
    """The upward speed and the turbulence at a point within the bins, for use in a kernel.

    `base_m` is the cloud base above the ground there, and `strength` the convective strength.
    """
    height = above_ground_m / max(base_m, _FADES_IN_M)
    if not 0.0 < height < _TOP:
        return 0.0, 0.0
    square = int((y_m - bins.south_m) / _BIN_M) * bins.across + int((x_m - bins.west_m) / _BIN_M)
    lift_mps = sink_mps = turbulence = 0.0
    for index in range(bins.starts[square], bins.starts[square + 1]):
        column = bins.columns[index]
        cone = column.coning + (1.0 - column.coning) * height
        waist = 1.0 - 4.0 * (1.0 - column.shaping) * height * (1.0 - min(height, 1.0))
        radius_m = column.radius_m * min(cone, 1.0) * waist
        apart_m2 = (x_m - column.x_m) ** 2 + (y_m - column.y_m) ** 2
        if apart_m2 >= (_ROUGH_RING * radius_m) ** 2:
            continue
        out = math.sqrt(apart_m2) / radius_m
        there, age = presence(column.needs, strength), column.age - _STAGE * min(height, 1.0)
        if out < column.core:
            profile = math.cos(0.5 * math.pi * out / column.core)
            lift_mps = max(lift_mps, there * column.peak_mps * _alive(age) * profile)
        elif out < 1.0:
            profile = 0.5 * math.sin(math.pi * (out - column.core) / (1.0 - column.core))
            sink_mps = max(sink_mps, there * column.peak_mps * _alive(age - _STAGE) * profile)
        ring = mix(0.3, 1.0, smoothstep(0.5, 1.0, out)) * (1.0 - smoothstep(1.1, _ROUGH_RING, out))
        stirred = smoothstep(0.0, _STAGE, min(age, 1.0 + _STAGE - age))
        turbulence = max(turbulence, there * column.turbulence * ring * stirred)
    if turbulence + lift_mps + sink_mps == 0.0:
        return 0.0, 0.0
    fade = _raised_cosine(above_ground_m / _FADES_IN_M) * _raised_cosine((_TOP - height) / 0.1)
    # Thermals that overlap merge: lifts do not add, and one's sink gives way to another's lift.
    return fade * (lift_mps - sink_mps * max(1.0 - lift_mps, 0.0)), fade * turbulence


@kernel
def bin_thermals(thermals: NDArray[np.void], roughness: float, box_m: Box) -> ThermalBins:
    """What `lift_at` needs in a box, from the `THERMAL_DTYPE` rows that lie in or near it."""
    (west_m, south_m, east_m, north_m), wider = box_m, widening(roughness)
    across, along = int((east_m - west_m) / _BIN_M) + 1, int((north_m - south_m) / _BIN_M) + 1
    # A counting sort. Counts go two places on, so that filling leaves each start in its place.
    starts, columns = np.zeros(across * along + 2, np.int64), np.empty(0, _UPDRAUGHT_DTYPE)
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
                        column = columns[starts[at]]
                        column.x_m, column.y_m, column.radius_m = thermal.x_m, thermal.y_m, radius_m
                        column.peak_mps, column.needs = peak_mps, thermal.needs
                        column.turbulence = _TURBULENCE_PER_MPS * peak_mps * 2.0 * roughness
                        column.age, column.core = thermal.age, mix(*_FORM_RANGE, thermal.core)
                        column.coning = mix(*_FORM_RANGE, thermal.coning)
                        column.shaping = mix(*_FORM_RANGE, thermal.shaping)
                    starts[at] += 1
        if not filling:
            starts = np.cumsum(starts)
            columns = np.empty(starts[-1], _UPDRAUGHT_DTYPE)
    return ThermalBins(columns, starts, west_m, south_m, across)


@formula
def _bins_between(at_m: float, reach_m: float, bins: int) -> range:
    first, last = math.floor((at_m - reach_m) / _BIN_M), math.floor((at_m + reach_m) / _BIN_M)
    return range(max(first, 0), min(last + 1, bins))


@kernel
def cap_clouds(
    thermals: NDArray[np.void], strength: Floats, roughness: float, blue_share: float
) -> Floats:
    """A row of x, y, radius, depth and look for each. A rough day's are flatter and less alike."""
    rows = np.empty((len(thermals), 5))
    for at in range(len(thermals)):
        thermal = thermals[at]
        vigour, age = thermal.vigour, thermal.age
        scatter = 1.0 + (0.3 + 0.6 * roughness) * (thermal["size"] - 0.5)
        full_m = 150.0 * math.exp(1.2 * vigour) * scatter * smoothstep(0.15, 0.3, vigour)
        there = presence(thermal.needs, strength[at]) * (thermal.capping >= blue_share)
        grown, left = smoothstep(*_CAP_GROWS, age), 1.0 - smoothstep(*_CAP_DISSOLVES, age)
        radius_m = min(full_m, _WIDEST_CAP_M) * there * math.sqrt(grown) * left**0.6
        # A cloud spreads before it towers, and slumps before it shrinks.
        build = (
            (0.75 + 0.55 * vigour**2) * mix(0.75, 1.25, thermal.coning) * (1.2 - 0.4 * roughness)
        )
        rows[at, 0], rows[at, 1], rows[at, 2] = thermal.x_m, thermal.y_m, radius_m
        rows[at, 3] = clamp(radius_m * build * mix(0.55, 1.0, grown * left), 0.0, _DEEPEST_CAP_M)
        rows[at, 4] = thermal.look
    return rows


def peak_lift_mps(thermals: NDArray[np.void], strength: Floats, roughness: float) -> Floats:
    """In the core of each, while it is mature. It is 0 or less for one that never lifts."""
    there = presence(thermals["needs"], strength)
    return np.asarray(there * _peak_mps(thermals["vigour"], thermals["potential"], roughness))
