"""Maps round the camera of the ground's state, and of the haze, fog and rain over it."""

from dataclasses import dataclass

import numpy as np

from acron.core.conditions import Values, Vector
from acron.physics.air import LAPSE_C_PER_M
from acron.render.cache_key import CacheKey, Near
from acron.render.sky.scattering import Lut
from acron.storms.surface import storm_dimming
from acron.world import Snapshot
from acron.world.sampling.extinction_columns import rough_wet_bulb_c

GROUND_MAP_M = 140_000.0
_TEXELS = 224
_STALE_S, _STALE_DARKNESS = 3.0, 0.004
_FAINTEST_FOG_PER_M = 1e-5


@dataclass(frozen=True, eq=False)
class GroundMap:
    """The ground's and the rain's textures, and what the shaders need to know of their range."""

    key: CacheKey
    deck_rain_mm_h: float
    """The widespread rain when the map was made, which `rain_texels` leaves out."""
    centre_m: tuple[float, float]
    surface_texels: Lut
    """Three layers, as `acron/light.glsl` reads them."""
    rain_texels: Lut
    """Two layers, as `air/rain_shafts.glsl` reads them."""
    rain_top_m: float
    highest_fog_m: float
    fog_varies: bool
    light_varies: bool


def ground_map(cached: GroundMap | None, snapshot: Snapshot, camera_m: Vector) -> GroundMap:
    """Return `cached` if it is still valid, or else a new map."""
    # The map moves by whole texels, so that the same places are sampled wherever the camera is.
    snap_m = 8 * GROUND_MAP_M / _TEXELS
    centre_m = snap_m * round(camera_m[0] / snap_m), snap_m * round(camera_m[1] / snap_m)
    key = CacheKey(
        exact=(centre_m, snapshot.varies, snapshot.revision),
        near=(
            Near(values=[snapshot.site.sim_s], tolerance=_STALE_S),
            Near(values=[snapshot.deck_darkness], tolerance=_STALE_DARKNESS),
        ),
    )
    if cached and cached.key.matches(key):
        return cached
    texels = _TEXELS if snapshot.varies else 1
    across_m = ((np.arange(texels) + 0.5) / texels - 0.5) * GROUND_MAP_M
    ground, air = snapshot.columns(centre_m[0] + across_m, centre_m[1] + across_m[:, None])
    daylight = storm_dimming(ground.storm_darkness)
    warmer_c = air.wet_bulb_c - rough_wet_bulb_c(snapshot.background)
    fog_top_m = np.maximum(air.fog_top_m, snapshot.site_elevation_m + 1.0)
    lowest_m = snapshot.site_elevation_m
    return GroundMap(
        key=key,
        deck_rain_mm_h=snapshot.deck_rain_mm_h,
        centre_m=centre_m,
        surface_texels=_layers(
            (ground.wetness, ground.puddles, daylight, ground.snow_cover),
            (air.haze_per_m, air.fog_per_m, fog_top_m, 0.0),
            (air.light, air.shading_fog_per_m, fog_top_m, 0.0),
        ),
        rain_texels=_layers(
            (air.low_mm_h, air.high_mm_h, daylight, air.base_m),
            (air.top_m, warmer_c / LAPSE_C_PER_M, 0.0, 0.0),
        ),
        rain_top_m=float(air.top_m.max(initial=lowest_m, where=air.high_mm_h > 0.0)),
        highest_fog_m=float(fog_top_m.max(initial=lowest_m, where=air.fog_per_m > 0.0)),
        fog_varies=bool(np.ptp(air.fog_per_m) > _FAINTEST_FOG_PER_M),
        light_varies=bool(air.light.min() < 1.0 or np.ptp(air.shading_fog_per_m)),
    )


def _layers(*layers: tuple[Values, ...]) -> Lut:
    """Pack an array texture, given the red, green, blue and alpha of each layer."""
    texels = np.empty((len(layers), *layers[0][0].shape, 4), np.float32)
    for layer, channels in zip(texels, layers, strict=True):
        for at, values in zip((2, 1, 0, 3), channels, strict=True):  # Panda3D keeps blue first.
            layer[..., at] = values
    return texels
