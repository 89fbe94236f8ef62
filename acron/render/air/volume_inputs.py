"""The uniform that places effect volumes about the camera, for `air/effect_volumes.glsl`."""

import math
from collections.abc import Sequence

import numpy as np

from acron import physics
from acron.core.arrays import Floats
from acron.core.conditions import Vector
from acron.regional.effect_volumes.optics import AXES, PARAMETERS, VolumeOptics
from acron.render.gpu.uniforms import declared_floats

_FLOATS = 20
MOST_VOLUMES = declared_floats("u_volumes") // _FLOATS
# A shader may have more slots than there are volumes: the rest hold one far underground.
_UNUSED = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0, -1e7, -9e6, 0.0, 0.0, 0.0, 1.0, *[1.0] * 8)


def volume_slots(count: int) -> int:
    """Round a count of volumes up to a power of two, so that few programs are compiled."""
    return 1 << (count - 1).bit_length() if count else 0


def drawn_optics(optics: Sequence[VolumeOptics], camera_m: Vector) -> tuple[VolumeOptics, ...]:
    """Return the volumes that look largest from the camera, in their original order."""
    largest = sorted(range(len(optics)), key=lambda at: _radii_away(optics[at], camera_m))
    return tuple(optics[at] for at in sorted(largest[:MOST_VOLUMES]))


def volume_rows(drawn: Sequence[VolumeOptics], camera_m: Vector) -> Floats:
    rows = [_row(optics, camera_m) for optics in drawn]
    return np.ravel(rows + [_UNUSED] * (MOST_VOLUMES - len(rows)))


def _radii_away(optics: VolumeOptics, camera_m: Vector) -> float:
    volume = optics.volume
    above_m = max(volume.low_m - camera_m[2], camera_m[2] - volume.high_m, 0.0)
    away_m = math.hypot(optics.x_m - camera_m[0], optics.y_m - camera_m[1], above_m)
    return away_m / max(volume.radius_m, volume.across_m or 0.0)


def _row(optics: VolumeOptics, camera_m: Vector) -> tuple[float, ...]:
    volume = optics.volume
    east, north, _ = physics.direction(0.0, volume.bearing_deg)
    radii_m = [volume.radius_m], [volume.across_m or volume.radius_m]
    axes = np.array([(east, north), (north, -east)]) / radii_m
    camera = axes @ (camera_m[0] - optics.x_m, camera_m[1] - optics.y_m)
    kind = PARAMETERS.index(optics.parameter), AXES.index(optics.axis)
    flags = volume.shape == "rectangle", len(set(optics.profile)) == 1
    return *axes.ravel(), *camera, volume.low_m, volume.high_m, *kind, *flags, *optics.profile
