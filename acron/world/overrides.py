"""What effect volumes do to the weather that is inside them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from acron.core.conditions import Conditions, Values
from acron.regional.volumes import EffectVolume, Inside, Murk, Volumes
from acron.site.section import Number
from acron.site.storm import storm_dimming
from acron.terrain import Terrain

_OVER_GROUND_M = 1.0
_HAS_SNOW = 1e-30  # nothing that falls has no share of it


@dataclass(frozen=True)
class AddedVolume:
    """One that a command placed, with how far the air had drifted by then."""

    volume: EffectVolume
    drift_m: tuple[Number, Number]


def _or(value: Values, otherwise: Values) -> Values:
    return np.asarray(np.where(np.isnan(value), otherwise, value))[()]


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
        return Inside(*(row.reshape(points_m.shape[:-1])[()] for row in rows))

    def at_ground(self, x_m: Values, y_m: Values) -> Inside:
        return self.inside(x_m, y_m, self.land.height_m(x_m, y_m) + _OVER_GROUND_M)


def falling(inside: Inside, water_mm_h: Values, frozen: Values) -> tuple[Values, Values]:
    """All that falls, and its share of snow, where volumes set the rain or the snow."""
    snow_mm_h = _or(inside.snow_mm_h, water_mm_h * frozen)
    total_mm_h = _or(inside.rain_mm_h, water_mm_h * (1.0 - frozen)) + snow_mm_h
    return total_mm_h, np.where(total_mm_h > 0.0, snow_mm_h / (total_mm_h + _HAS_SNOW), frozen)[()]


def darkness(inside: Inside) -> Values:
    """The storm darkness that leaves as much light, or as near to it as that goes."""
    return np.minimum((1.0 - _or(inside.light, 1.0)) / (1.0 - storm_dimming(1.0)), 1.0)


def overridden(open_air: Conditions, inside: Inside) -> Conditions:
    """No parameter changes another: rain in a volume leaves the visibility as it is."""
    light, wind_mps = _or(inside.light, 1.0), open_air.wind_mps.copy()
    wind_mps[..., 2] = _or(inside.lift_mps, wind_mps[..., 2])
    same_names = "visibility_m", "rain_mm_h", "snow_mm_h", "turbulence"
    return replace(
        open_air,
        wind_mps=wind_mps,
        sunlight=open_air.sunlight * light,
        ghi_wm2=open_air.ghi_wm2 * light,
        **{name: _or(getattr(inside, name), getattr(open_air, name)) for name in same_names},
    )
