"""Rain, wetness, snow and storm darkness over the ground round the camera."""

from dataclasses import dataclass

import numpy as np

from acron.core.conditions import Vector
from acron.render.lighting import daylight_left
from acron.render.scattering import Table
from acron.world import Snapshot

GROUND_MAP_M = 140_000.0
_TEXELS = 224
_STALE_S = 3.0


@dataclass(frozen=True, eq=False)
class GroundMap:
    snapshot: Snapshot
    centre_m: tuple[float, float]
    surface_texels: Table
    rain_texels: Table


def ground_map(known: GroundMap | None, snapshot: Snapshot, camera_m: Vector) -> GroundMap:
    """`known` if it still serves, or else what does."""
    # It moves by whole texels, so that the same places are sampled wherever the camera is.
    snap_m = 8 * GROUND_MAP_M / _TEXELS
    centre_m = snap_m * round(camera_m[0] / snap_m), snap_m * round(camera_m[1] / snap_m)
    if (
        known
        and known.centre_m == centre_m
        and abs(snapshot.site.sim_s - known.snapshot.site.sim_s) < _STALE_S
        and abs(snapshot.deck_darkness - known.snapshot.deck_darkness) < 0.004
        and snapshot.varies == known.snapshot.varies
        and snapshot.revision == known.snapshot.revision
    ):
        return known
    texels = _TEXELS if snapshot.varies else 1
    across_m = ((np.arange(texels) + 0.5) / texels - 0.5) * GROUND_MAP_M
    ground = snapshot.ground(centre_m[0] + across_m, centre_m[1] + across_m[:, None])
    daylight = daylight_left(ground.storm_darkness)
    surface = daylight, ground.puddles, ground.wetness, ground.snow_cover
    rain = daylight, ground.aloft_mm_h, ground.rain_mm_h, daylight
    surface_texels, rain_texels = (
        np.stack(bgra_planes, -1, dtype=np.float32) for bgra_planes in (surface, rain)
    )
    return GroundMap(snapshot, centre_m, surface_texels, rain_texels)
