"""The values that a set of effect volumes gives at a point."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, get_args

import numpy as np
from numpy.typing import NDArray

from acron import physics
from acron.core.arrays import Floats, Records
from acron.core.conditions import Values, Vector
from acron.core.errors import InputError
from acron.core.interpolation import mix
from acron.core.jit.kernels import formula, noalloc_kernel
from acron.regional.effect_volumes.settings import (
    LIMITS,
    MOST_KNOTS,
    Along,
    Curve,
    EffectVolume,
)


class VolumeValues(NamedTuple):
    """The values that volumes set at a point, or NaN where none does. Arrays, for many points."""

    visibility_m: Values
    rain_mm_h: Values
    snow_mm_h: Values
    turbulence: Values
    lift_mps: Values
    light: Values


NO_VOLUME_VALUES = VolumeValues._make([math.nan] * len(VolumeValues._fields))


@formula
def set_or(value: Values, otherwise: Values) -> Values:
    """Return a volume's value, or `otherwise` where it is NaN. In a kernel `np.where` allocates."""
    return np.fmax(value, otherwise - 1e300 * (1 - np.isnan(value)))


@formula
def shading_fog_per_m(fog_per_m: Values, inside: VolumeValues) -> Values:
    """Return the fog that dims the sun. Where a volume clears the air, it lets the sun in."""
    return np.fmin(fog_per_m, physics.KOSCHMIEDER / inside.visibility_m)


_PARAMETERS = len(VolumeValues._fields)


_UNSET, _FUNCTION = -1, -2  # in place of a number of knots
_SHAPE_DTYPE = np.dtype(
    [(name, "f8") for name in ("x_m", "y_m", "drifts", "east", "north", "length_m", "width_m")]
    + [("low_m", "f8"), ("high_m", "f8"), ("square", "i8")]
    + [("along", "i8", _PARAMETERS), ("knots", "i8", _PARAMETERS)]
)


class VolumeTable(NamedTuple):
    """Volumes as kernels take them, smallest first."""

    shapes: Records
    curves: Floats  # [volume, parameter, knot, at and value]; a constant has one knot


# A volume with its place, and how far the air had drifted when it was there.
AnchoredVolume = tuple[EffectVolume, tuple[float, float], tuple[float, float]]


@dataclass(frozen=True, eq=False)
class VolumeSet:
    """A set of effect volumes, ordered and packed for sampling."""

    volumes: tuple[EffectVolume, ...]
    table: VolumeTable

    @classmethod
    def of(cls, anchored: Sequence[AnchoredVolume]) -> Self:
        """Order volumes so that the smallest wins, and of two of one size the later."""
        ordered = sorted(anchored, key=lambda one: -one[0].size_m3)[::-1]
        shapes = np.zeros(len(ordered), _SHAPE_DTYPE)
        curves = np.zeros((len(ordered), _PARAMETERS, MOST_KNOTS, 2))
        for index, (volume, place_m, drift_m) in enumerate(ordered):
            along, knots = [0] * _PARAMETERS, [_UNSET] * _PARAMETERS
            for at, value in enumerate(getattr(volume, name) for name in VolumeValues._fields):
                if callable(value):
                    knots[at] = _FUNCTION
                elif isinstance(value, Curve):
                    along[at], knots[at] = get_args(Along).index(value.along), len(value.at)
                    curves[index, at, : knots[at]] = np.transpose([value.at, value.values])
                elif value is not None:
                    knots[at], curves[index, at, 0, 1] = 1, value
            x_m, y_m = np.subtract(place_m, np.multiply(drift_m, volume.drift))
            east, north, _ = physics.direction(0.0, volume.bearing_deg)
            shape = shapes[index]
            shape["x_m"], shape["y_m"], shape["drifts"] = x_m, y_m, volume.drift
            shape["east"], shape["north"] = east, north
            shape["length_m"] = volume.radius_m
            shape["width_m"] = volume.across_m or volume.radius_m
            shape["low_m"], shape["high_m"] = volume.low_m, volume.high_m
            shape["square"] = volume.shape == "rectangle"
            shape["along"], shape["knots"] = along, knots
        return cls(
            volumes=tuple(volume for volume, *_ in ordered),
            table=VolumeTable(shapes=shapes, curves=curves),
        )

    def sets(self, *names: str) -> bool:
        """Return whether any volume sets any of these parameters."""
        return any(getattr(volume, name) is not None for volume in self.volumes for name in names)

    def at(self, drift_m: tuple[float, float], sim_s: float, points_m: Floats) -> Floats:
        """Return a row of `VolumeValues` for each of (n, 3) points, at a drift of the air."""
        values = np.empty((len(points_m), _PARAMETERS))
        winners = np.empty(values.shape, np.int64)
        _fill_inside(self.table, drift_m, sim_s, points_m, values, winners)
        for index, parameter in self._functions:
            held = winners[:, parameter] == index
            if held.any():
                from_centre_m = points_m[held] - (*self.centre_m(index, drift_m), 0.0)
                values[held, parameter] = self._call_function(
                    index, parameter, from_centre_m, sim_s
                )
        return values

    def time_series(
        self, point_m: Vector, drift_m: NDArray[np.complex128], sim_s: Floats
    ) -> VolumeValues:
        """Return the values at one point, for like arrays of drifts and times.

        No Python function is called.
        """
        values = np.empty((sim_s.size, _PARAMETERS))
        winners = np.empty(_PARAMETERS, np.int64)
        _fill_time_series(self.table, point_m, drift_m.ravel(), sim_s.ravel(), values, winners)
        return VolumeValues(*(row.reshape(sim_s.shape)[()] for row in values.T))

    def own_values(self, index: int, name: str, points_m: Floats, sim_s: float) -> Floats:
        """Return one volume's values at rows of x and y from its centre, z, radius and length."""
        parameter, shape = VolumeValues._fields.index(name), self.table.shapes[index]
        if callable(getattr(self.volumes[index], name)):
            return self._call_function(index, parameter, points_m[:, :3], sim_s)
        along = (np.full(len(points_m), sim_s), *points_m.T[2:])[shape["along"][parameter]]
        curve = self.table.curves[index, parameter, : shape["knots"][parameter]]
        return np.asarray(np.interp(along, *curve.T))

    @cached_property
    def _functions(self) -> list[list[int]]:
        """The volume and the parameter of each Python function."""
        return list(np.argwhere(self.table.shapes["knots"] == _FUNCTION).tolist())

    def centre_m(self, index: int, drift_m: tuple[float, float]) -> tuple[float, float]:
        x_m, y_m, drifts, *_ = self.table.shapes[index].item()
        return x_m + drifts * drift_m[0], y_m + drifts * drift_m[1]

    def _call_function(self, index: int, parameter: int, points_m: Floats, sim_s: float) -> Floats:
        name = VolumeValues._fields[parameter]
        result = getattr(self.volumes[index], name)(*points_m.T, sim_s)
        try:
            values = np.broadcast_to(np.asarray(result, np.float64), len(points_m))
        except (TypeError, ValueError):
            values = np.array([np.nan])
        if not np.isfinite(values).all():
            raise InputError(f"a volume's function for {name} should give a finite number a point")
        return np.asarray(values.clip(*LIMITS[name]))


@formula
def _on_curve(curve: Floats, knots: int, at: float) -> float:
    """Return the value of a `Curve`, from its first `knots` rows."""
    for knot in range(1, knots):
        if at < curve[knot, 0]:
            share = (at - curve[knot - 1, 0]) / (curve[knot, 0] - curve[knot - 1, 0])
            return float(mix(curve[knot - 1, 1], curve[knot, 1], max(share, 0.0)))
    return float(curve[knots - 1, 1])


@formula
def fill_from_volumes(
    table: VolumeTable,
    drift_m: tuple[float, float],
    sim_s: float,
    point_m: tuple[float, float, float],
    values: Floats,
    winners: NDArray[np.int64],
) -> None:
    """Write a point's `VolumeValues`, and which volume sets each. A function's stays NaN."""
    for parameter in range(_PARAMETERS):
        values[parameter], winners[parameter] = math.nan, -1
    x_m, y_m, z_m = point_m
    for index in range(table.shapes.size):
        shape = table.shapes[index]
        east_m = x_m - shape.x_m - shape.drifts * drift_m[0]
        north_m = y_m - shape.y_m - shape.drifts * drift_m[1]
        along_m = east_m * shape.east + north_m * shape.north
        if abs(along_m) > shape.length_m or not shape.low_m <= z_m <= shape.high_m:
            continue
        length = along_m / shape.length_m
        width = (east_m * shape.north - north_m * shape.east) / shape.width_m
        radius = max(abs(length), abs(width)) if shape.square else math.sqrt(length**2 + width**2)
        if radius > 1.0:
            continue
        for parameter in range(_PARAMETERS):
            knots = shape.knots[parameter]
            if winners[parameter] < 0 and knots != _UNSET:
                winners[parameter] = index
                if knots != _FUNCTION:
                    at = (sim_s, z_m, radius, length)[shape.along[parameter]]
                    values[parameter] = _on_curve(table.curves[index, parameter], knots, at)


@noalloc_kernel
def _fill_inside(
    table: VolumeTable,
    drift_m: tuple[float, float],
    sim_s: float,
    points_m: Floats,
    values: Floats,
    winners: NDArray[np.int64],
) -> None:
    for at in range(len(points_m)):
        point_m = points_m[at, 0], points_m[at, 1], points_m[at, 2]
        fill_from_volumes(table, drift_m, sim_s, point_m, values[at], winners[at])


@noalloc_kernel
def _fill_time_series(
    table: VolumeTable,
    point_m: Vector,
    drift_m: NDArray[np.complex128],
    sim_s: Floats,
    values: Floats,
    winners: NDArray[np.int64],
) -> None:
    for at in range(sim_s.size):
        east_m, north_m = drift_m[at].real, drift_m[at].imag
        fill_from_volumes(table, (east_m, north_m), sim_s[at], point_m, values[at], winners)
