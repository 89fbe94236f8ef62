"""The sky-view LUT: the air's own radiance in each direction from the camera."""

import math
from dataclasses import dataclass

from acron.core.conditions import Vector
from acron.render.cache_key import CacheKey, Near
from acron.render.gpu.textures import bgra
from acron.render.sky.lighting import NIGHT_GLOW, sources
from acron.render.sky.luts import AtmosphereLuts, atmosphere_luts
from acron.render.sky.scattering import Lut, horizon_sine
from acron.world import Snapshot

_STALE_TURN = math.radians(0.04)
_TWILIGHT_END_SINE = -0.2


@dataclass(frozen=True, eq=False)
class SkyViewLut:
    key: CacheKey
    luts: AtmosphereLuts
    frame: Vector
    """The level direction that its azimuths start from, and its horizon's sine."""
    texels: Lut


def sky_view_lut(cached: SkyViewLut | None, snapshot: Snapshot, camera_m: Vector) -> SkyViewLut:
    """Return `cached` if it is still valid, or else a new LUT."""
    luts = atmosphere_luts(snapshot.haze_per_m, snapshot.site_elevation_m)
    height_m = min(max(camera_m[2] - snapshot.site_elevation_m, 2.0), 70_000.0)
    key = CacheKey(
        exact=(luts,),
        near=(
            Near(values=snapshot.to_sun, tolerance=_STALE_TURN),
            Near(values=[height_m], tolerance=3.0 + 0.02 * height_m),
        ),
    )
    if cached and cached.key.matches(key):
        return cached
    # The brighter source shapes the sky. The other only adds its mean over azimuth.
    main, other = sources(snapshot)[:: 1 if snapshot.to_sun[2] > _TWILIGHT_END_SINE else -1]
    airlight = luts.airlight(height_m, main.toward[2]) * main.irradiance + NIGHT_GLOW * 0.8
    if other.irradiance.any():
        airlight += luts.airlight(height_m, other.toward[2], columns=1) * other.irradiance
    bearing = math.atan2(main.toward[1], main.toward[0])
    frame = math.cos(bearing), math.sin(bearing), horizon_sine(height_m)
    return SkyViewLut(key=key, luts=luts, frame=frame, texels=bgra(airlight))
