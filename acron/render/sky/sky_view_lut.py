"""The sky-view LUT: the air's own radiance in each direction from the camera."""

import math
from dataclasses import dataclass

from acron.core.conditions import Vector
from acron.render.gpu.textures import bgra
from acron.render.sky.lighting import NIGHT_GLOW, sources
from acron.render.sky.luts import AtmosphereLuts, atmosphere_luts
from acron.render.sky.scattering import Lut, horizon_sine
from acron.world import Snapshot

_STALE_TURN = math.radians(0.04)
_TWILIGHT_END_SINE = -0.2


@dataclass(frozen=True, eq=False)
class SkyViewLut:
    luts: AtmosphereLuts
    to_sun: Vector
    height_m: float
    frame: Vector
    """The level direction that its azimuths start from, and its horizon's sine."""
    texels: Lut


def sky_view_lut(cached: SkyViewLut | None, snapshot: Snapshot, camera_m: Vector) -> SkyViewLut:
    """Return `cached` if it is still valid, or else a new LUT."""
    luts = atmosphere_luts(snapshot.haze_per_m, snapshot.site_elevation_m)
    height_m = min(max(camera_m[2] - snapshot.site_elevation_m, 2.0), 70_000.0)
    if (
        cached
        and cached.luts is luts
        and math.dist(cached.to_sun, snapshot.to_sun) < _STALE_TURN
        and abs(cached.height_m - height_m) < 3.0 + 0.02 * height_m
    ):
        return cached
    # The brighter source shapes the sky. The other only adds its mean over azimuth.
    main, other = sources(snapshot)[:: 1 if snapshot.to_sun[2] > _TWILIGHT_END_SINE else -1]
    airlight = luts.airlight(height_m, main.toward[2]) * main.irradiance + NIGHT_GLOW * 0.8
    if other.irradiance.any():
        airlight += luts.airlight(height_m, other.toward[2], columns=1) * other.irradiance
    bearing = math.atan2(main.toward[1], main.toward[0])
    frame = math.cos(bearing), math.sin(bearing), horizon_sine(height_m)
    return SkyViewLut(
        luts=luts, to_sun=snapshot.to_sun, height_m=height_m, frame=frame, texels=bgra(airlight)
    )
