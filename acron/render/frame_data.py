"""Turns a world into what the GPU needs. It touches no Panda3D object, so any thread may run it."""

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
from acron.render.clouds.shadow_volumes import LightVolumes
from acron.render.sky.lighting import Lighting, light_up
from acron.render.sky.sky_view_lut import SkyViewLut, sky_view
from acron.world import Snapshot, World

# The places whose decks light the camera's.
_ROUND_ABOUT_M = 3000.0 * np.array([(0, 1, 0, -1, 0), (0, 0, 1, 0, -1)])


@dataclass(frozen=True)
class FrameData:
    """A snapshot, with the light and the small tables that go with it."""

    snapshot: Snapshot
    camera_m: Vector
    clouds: Clouds
    """The snapshot's, with the decks that are overhead and only the heroes that are drawn."""
    lighting: Lighting
    view: SkyViewLut
    ground: GroundMap
    profiles: AirProfiles
    volume_optics: tuple[VolumeOptics, ...]
    """Those that are drawn."""
    falling: Rates
    """At the camera."""


class FrameDataBuilder:
    """The newest `moment` and `volumes`. Each is replaced whole, so readers need no lock."""

    def __init__(self, world: World, camera_m: Vector) -> None:
        self.world = world
        self._cumulus_cover = 0.0
        self.moment = self._moment(None, camera_m)
        self._swept_revision = self.moment.snapshot.revision
        self.volumes = self._volumes(None)
        if self._cumulus_cover:
            self.update_moment(camera_m)

    def update_moment(self, camera_m: Vector) -> None:
        self.moment = self._moment(self.moment, camera_m)

    def update_volumes(self) -> None:
        self.volumes = self._volumes(self.volumes)

    def _moment(self, known: FrameData | None, camera_m: Vector) -> FrameData:
        snapshot = self.world.snapshot.around(*camera_m[:2])
        clouds = snapshot.clouds.overhead(*(_ROUND_ABOUT_M + np.array(camera_m[:2])[:, None]))
        view = sky_view(known.view if known else None, snapshot, camera_m)
        ground = ground_map(known.ground if known else None, snapshot, camera_m)
        below = snapshot.ground(*camera_m[:2])
        lighting = light_up(snapshot, clouds, self._cumulus_cover, view.sky, camera_m, below)
        return FrameData(
            snapshot=snapshot,
            camera_m=camera_m,
            clouds=drawn_clouds(clouds, camera_m),
            lighting=lighting,
            view=view,
            ground=ground,
            profiles=air_profiles(snapshot, clouds.deck),
            volume_optics=drawn_optics(snapshot.volume_optics, camera_m),
            falling=snapshot.precipitation_at(camera_m),
        )

    def _volumes(self, known: LightVolumes | None) -> LightVolumes:
        moment = self.moment
        toward = moment.lighting.key.toward
        commanded = self._swept_revision != moment.snapshot.revision
        volumes = shadow_volumes.refreshed(known, moment.clouds, toward, moment.camera_m, commanded)
        self._swept_revision = moment.snapshot.revision
        self._cumulus_cover = volumes.layer.maps.cumulus_cover if volumes.layer.maps else 0.0
        lasting, ground_m = (
            None if commanded or not known else known.sheet,
            moment.snapshot.site_elevation_m,
        )
        sheet = sheet_shadows.refreshed(lasting, moment.clouds, toward, moment.camera_m, ground_m)
        return replace(volumes, sheet=sheet)
