"""What effect volumes do to the weather that is inside them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acron.core.arrays import Floats
from acron.core.conditions import Values
from acron.core.curves import clamp
from acron.core.kernels import formula, kernel
from acron.regional.volumes import EffectVolume, Inside, Murk, Volumes
from acron.site.state import Record
from acron.site.storm import storm_dimming
from acron.terrain import Terrain
from acron.terrain.land import Heights, height_at
from acron.world.column import HIGHEST_M, LOWEST_M
from acron.world.drift import Drift

_OVER_GROUND_M = 1.0
_HAS_SNOW = 1e-30  # nothing that falls has no share of it


@dataclass(frozen=True)
class AddedVolume:
    """One that a command placed, with how far the air had drifted by then."""

    volume: EffectVolume
    drift_m: Drift


@formula
def _or(value: Values, otherwise: Values) -> Values:
    """`otherwise` where the value is NaN. In a kernel, `np.where` would allocate."""
    return np.fmax(value, otherwise - 1e300 * (1 - np.isnan(value)))


@dataclass(frozen=True, eq=False)
class Overrides:
    """A world's volumes at one moment."""

    volumes: Volumes
    land: Terrain
    drift_m: tuple[float, float]
    sim_s: float

    @cached_property
    def murks(self) -> tuple[Murk, ...]:
        return self.volumes.murks(self.drift_m, self.sim_s)

    def inside(self, x_m: Values, y_m: Values, z_m: Values) -> Inside:
        points_m = np.stack(np.broadcast_arrays(x_m, y_m, z_m), axis=-1)
        rows = self.volumes.at(self.drift_m, self.sim_s, points_m.reshape(-1, 3))
        return Inside(*(row.reshape(points_m.shape[:-1])[()] for row in rows.T))

    def at_ground(self, x_m: Values, y_m: Values) -> Inside:
        return self.inside(x_m, y_m, self.land.height_m(x_m, y_m) + _OVER_GROUND_M)

    def about(self, points_m: Floats) -> Floats:
        """[point, at itself and on the ground below it, member of `Inside`]."""
        pairs_m = _with_ground(self.land.heights, points_m).reshape(-1, 3)
        return self.volumes.at(self.drift_m, self.sim_s, pairs_m).reshape(
            -1, 2, len(Inside._fields)
        )


@kernel
def _with_ground(heights: Heights, points_m: Floats) -> Floats:
    pairs_m = np.empty((len(points_m), 2, 3))
    for at in range(len(points_m)):
        x_m, y_m, z_m = points_m[at]
        pairs_m[at, 0] = x_m, y_m, clamp(z_m, LOWEST_M, HIGHEST_M)
        pairs_m[at, 1] = x_m, y_m, height_at(heights, x_m, y_m) + _OVER_GROUND_M
    return pairs_m


@formula
def falling(inside: Inside, water_mm_h: Values, frozen: Values) -> tuple[Values, Values]:
    """All that falls, and its share of snow, where volumes set the rain or the snow."""
    snow_mm_h = _or(inside.snow_mm_h, water_mm_h * frozen)
    total_mm_h = _or(inside.rain_mm_h, water_mm_h * (1.0 - frozen)) + snow_mm_h
    return total_mm_h, snow_mm_h / (total_mm_h + _HAS_SNOW) + frozen * (total_mm_h <= 0.0)


@formula
def darkness(inside: Inside) -> Values:
    """The storm darkness that leaves as much light, or as near to it as that goes."""
    return np.minimum((1.0 - _or(inside.light, 1.0)) / (1.0 - storm_dimming(1.0)), 1.0)


@formula
def override(answer: Record, inside: Inside) -> None:
    """No parameter changes another: rain in a volume leaves the visibility as it is."""
    answer.visibility_m = _or(inside.visibility_m, answer.visibility_m)
    answer.rain_mm_h = _or(inside.rain_mm_h, answer.rain_mm_h)
    answer.snow_mm_h = _or(inside.snow_mm_h, answer.snow_mm_h)
    answer.turbulence = _or(inside.turbulence, answer.turbulence)
    answer.up_mps = _or(inside.lift_mps, answer.up_mps)
    answer.sunlight *= _or(inside.light, 1.0)
    answer.ghi_wm2 *= _or(inside.light, 1.0)
