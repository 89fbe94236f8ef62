"""The sampling of a world's effect volumes, at points and on the ground below them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acron.core.arrays import Floats
from acron.core.conditions import Values, Vector
from acron.core.interpolation import clamp
from acron.core.jit.kernels import kernel
from acron.regional.effect_volumes.optics import VolumeOptics, optics_of
from acron.regional.effect_volumes.settings import EffectVolume
from acron.regional.effect_volumes.volume import VolumeSet, VolumeValues
from acron.regional.sample_state import HIGHEST_M, LOWEST_M
from acron.regional.wind.advection import Drift
from acron.terrain import Terrain
from acron.terrain.land import HeightGrid, height_at

_OVER_GROUND_M = 1.0


@dataclass(frozen=True)
class AddedVolume:
    """The record of a call of `World.add_effect_volume`, with the air's drift at the time."""

    volume: EffectVolume
    drift_m: Drift


@dataclass(frozen=True, eq=False)
class ActiveVolumes:
    """A world's effect volumes at one moment."""

    volumes: VolumeSet
    land: Terrain
    drift_m: tuple[float, float]
    sim_s: float

    @cached_property
    def optics(self) -> tuple[VolumeOptics, ...]:
        return optics_of(self.volumes, self.drift_m, self.sim_s)

    def inside(self, x_m: Values, y_m: Values, z_m: Values) -> VolumeValues:
        points_m = np.stack(np.broadcast_arrays(x_m, y_m, z_m), axis=-1)
        rows = self.volumes.at(self.drift_m, self.sim_s, points_m.reshape(-1, 3))
        return VolumeValues(*(row.reshape(points_m.shape[:-1])[()] for row in rows.T))

    def at_ground(self, x_m: Values, y_m: Values) -> VolumeValues:
        return self.inside(x_m, y_m, self.land.height_m(x_m, y_m) + _OVER_GROUND_M)

    def at_points_and_ground(self, points_m: Floats) -> Floats:
        """Return `VolumeValues` as [point, at the point or on the ground below it, field]."""
        pairs_m = _point_and_ground(self.land.heights, points_m).reshape(-1, 3)
        return self.volumes.at(self.drift_m, self.sim_s, pairs_m).reshape(
            -1, 2, len(VolumeValues._fields)
        )


def over_site_m(land: Terrain) -> Vector:
    """Return the point at which volumes are sampled for the site's ground."""
    return 0.0, 0.0, float(land.height_m(0.0, 0.0)) + _OVER_GROUND_M


@kernel
def _point_and_ground(heights: HeightGrid, points_m: Floats) -> Floats:
    pairs_m = np.empty((len(points_m), 2, 3))
    for at in range(len(points_m)):
        x_m, y_m, z_m = points_m[at]
        pairs_m[at, 0] = x_m, y_m, clamp(z_m, LOWEST_M, HIGHEST_M)
        pairs_m[at, 1] = x_m, y_m, height_at(heights, x_m, y_m) + _OVER_GROUND_M
    return pairs_m
