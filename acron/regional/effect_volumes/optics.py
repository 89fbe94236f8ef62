"""The effect volumes that change how far one can see, in the form in which they are drawn."""

from typing import NamedTuple

import numpy as np

from acron import physics
from acron.core.arrays import Floats
from acron.regional.effect_volumes.settings import EffectVolume
from acron.regional.effect_volumes.volume import VolumeSet

PARAMETERS = ("visibility_m", "rain_mm_h", "snow_mm_h")
AXES = ("height", "radius", "length")
PROFILE_KNOTS = 8
_EVEN = np.linspace(0.0, 1.0, PROFILE_KNOTS)


class VolumeOptics(NamedTuple):
    """The profile of one parameter of a volume, along the axis on which it varies most."""

    x_m: float
    y_m: float
    volume: EffectVolume
    parameter: str
    axis: str
    profile: tuple[float, ...]  # at even steps from the foot, the centre or the back end


def optics_of(
    volumes: VolumeSet, drift_m: tuple[float, float], sim_s: float
) -> tuple[VolumeOptics, ...]:
    """Return the optics of each volume that has any, smallest volume first."""
    optics = []
    for index, volume in enumerate(volumes.volumes):
        for name in PARAMETERS:
            if (value := getattr(volume, name)) is None:
                continue
            if isinstance(value, float):  # Most are, and this runs for each frame.
                axis, profile = 0, (value,) * PROFILE_KNOTS
            else:
                values = volumes.own_values(index, name, _axes_m(volume), sim_s)
                values = values.reshape(len(AXES), PROFILE_KNOTS)
                axis = int(np.ptp(values, axis=1).argmax())
                profile = tuple(values[axis].tolist())
            x_m, y_m = volumes.centre_m(index, drift_m)
            optics.append(
                VolumeOptics(
                    x_m=x_m,
                    y_m=y_m,
                    volume=volume,
                    parameter=name,
                    axis=AXES[axis],
                    profile=profile,
                )
            )
    return tuple(optics)


def _axes_m(volume: EffectVolume) -> Floats:
    """Return knots along each of the `AXES`, as `VolumeSet.own_values` takes points."""
    east, north, _ = physics.direction(0.0, volume.bearing_deg)
    rows = np.zeros((len(AXES), PROFILE_KNOTS, 5))
    up, out, along = rows
    rows[..., 2] = 0.5 * (volume.low_m + volume.high_m)
    up[:, 2] = volume.low_m + (volume.high_m - volume.low_m) * _EVEN
    out[:, :2] = np.outer(_EVEN * (volume.across_m or volume.radius_m), (north, -east))
    out[:, 3] = _EVEN
    along[:, 4] = 2.0 * _EVEN - 1.0
    along[:, :2] = np.outer(along[:, 4] * volume.radius_m, (east, north))
    along[:, 3] = np.abs(along[:, 4])
    return rows.reshape(-1, 5)
