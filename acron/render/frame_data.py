"""The render data made from a world. No Panda3D object is touched, so any thread may make it."""

from dataclasses import dataclass, replace

import numpy as np

from acron.atmosphere import Clouds
from acron.core.conditions import Vector
from acron.regional.effect_volumes.optics import VolumeOptics
from acron.regional.precipitation import Rates
from acron.render.air.ground_map import GroundMap, ground_map
from acron.render.air.profiles import AirProfiles, air_profiles
from acron.render.air.volume_inputs import drawn_optics
from acron.render.clouds import shadow_volumes, sheet_shadows
from acron.render.clouds.hero_lod import drawn_clouds
from acron.render.clouds.shadow_volumes import ShadowVolumes
from acron.render.sky.lighting import Lighting, compute_lighting
from acron.render.sky.sky_view_lut import SkyViewLut, sky_view_lut
from acron.world import Snapshot, World

# The deck that lights the camera is the mean over these offsets from it.
_NEIGHBOURHOOD_M = 3000.0 * np.array([(0, 1, 0, -1, 0), (0, 0, 1, 0, -1)])


@dataclass(frozen=True)
class FrameData:
    """A snapshot, with the lighting, LUTs and maps for one camera."""

    snapshot: Snapshot
    camera_m: Vector
    clouds: Clouds
    """The snapshot's clouds, with the decks overhead and only the heroes that are drawn."""
    lighting: Lighting
    sky_view: SkyViewLut
    ground: GroundMap
    profiles: AirProfiles
    volume_optics: tuple[VolumeOptics, ...]
    """The effect volumes that are drawn."""
    precipitation: Rates
    """The rates at the camera."""


class FrameDataBuilder:
    """Keeps the newest `data` and `shadows`. Each is replaced whole, so readers need no lock."""

    def __init__(self, world: World, camera_m: Vector) -> None:
        self.world = world
        self._cumulus_cover = 0.0
        self.data = self._build_data(None, camera_m)
        self.shadows = self._build_shadows(None)
        if self._cumulus_cover:
            self.update_data(camera_m)

    def update_data(self, camera_m: Vector) -> None:
        self.data = self._build_data(self.data, camera_m)

    def update_shadows(self) -> None:
        self.shadows = self._build_shadows(self.shadows)

    def _build_data(self, cached: FrameData | None, camera_m: Vector) -> FrameData:
        snapshot = self.world.snapshot.around(*camera_m[:2])
        clouds = snapshot.clouds.overhead(*(_NEIGHBOURHOOD_M + np.array(camera_m[:2])[:, None]))
        sky_view = sky_view_lut(cached.sky_view if cached else None, snapshot, camera_m)
        ground = ground_map(cached.ground if cached else None, snapshot, camera_m)
        below = snapshot.ground(*camera_m[:2])
        lighting = compute_lighting(
            snapshot, clouds, self._cumulus_cover, sky_view.luts, camera_m, below
        )
        return FrameData(
            snapshot=snapshot,
            camera_m=camera_m,
            clouds=drawn_clouds(clouds, camera_m),
            lighting=lighting,
            sky_view=sky_view,
            ground=ground,
            profiles=air_profiles(snapshot, clouds.deck),
            volume_optics=drawn_optics(snapshot.volume_optics, camera_m),
            precipitation=snapshot.precipitation_at(camera_m),
        )

    def _build_shadows(self, cached: ShadowVolumes | None) -> ShadowVolumes:
        data = self.data
        clouds, to_light, camera_m = data.clouds, data.lighting.key.toward, data.camera_m
        revision, ground_m = data.snapshot.revision, data.snapshot.site_elevation_m
        shadows = shadow_volumes.refreshed(cached, clouds, to_light, camera_m, revision)
        self._cumulus_cover = shadows.layer.maps.cumulus_cover if shadows.layer.maps else 0.0
        sheet = cached.sheet if cached else None
        sheet = sheet_shadows.refreshed(sheet, clouds, to_light, camera_m, ground_m, revision)
        return replace(shadows, sheet=sheet)
