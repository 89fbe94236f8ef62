"""Turns a world into what the GPU needs. It touches no Panda3D object, so any thread may run it."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from acron.atmosphere import Clouds
from acron.core.conditions import Vector
from acron.render import light_volumes
from acron.render.light_volumes import MOST_HEROES, LightVolumes
from acron.render.lighting import (
    NIGHT_GLOW,
    Lighting,
    daylight_left,
    light_up,
    sources,
)
from acron.render.scattering import Table, horizon_sine
from acron.render.sky import Sky, sky_for
from acron.render.textures import bgra
from acron.world import Snapshot, World
from acron.world.snapshot import Ground

GROUND_MAP_M = 140_000.0
_HANDOVER_SHARE = 0.1  # of the distance
_GROUND_TEXELS = 224
_GROUND_STALE_S = 3.0
_SKY_STALE_TURN = math.radians(0.04)
_TWILIGHT_END_SINE = -0.2
_ROUND_ABOUT_M = 3000.0 * np.array(
    [(0, 1, 0, -1, 0), (0, 0, 1, 0, -1)]
)  # whose decks light a place


@dataclass(frozen=True, eq=False)
class SkyView:
    sky: Sky
    to_sun: Vector
    height_m: float
    frame: Vector
    """The level direction that its azimuths start from, and its horizon's sine."""
    texels: Table


@dataclass(frozen=True, eq=False)
class GroundMap:
    snapshot: Snapshot
    centre_m: tuple[float, float]
    surface_texels: Table
    rain_texels: Table


class Falling(NamedTuple):
    """The precipitation at the camera."""

    mm_h: float
    snow_share: float
    hail_share: float


@dataclass(frozen=True)
class Moment:
    """A snapshot, with the light and the small tables that go with it."""

    snapshot: Snapshot
    camera_m: Vector
    clouds: Clouds
    """The snapshot's, with the decks that are overhead and only the heroes that are drawn."""
    lighting: Lighting
    view: SkyView
    ground: GroundMap
    falling: Falling


def _sky_view(known: SkyView | None, snapshot: Snapshot, camera_m: Vector) -> SkyView:
    sky = sky_for(snapshot.haze_per_m, snapshot.site_elevation_m)
    height_m = min(max(camera_m[2] - snapshot.site_elevation_m, 2.0), 70_000.0)
    if (
        known
        and known.sky is sky
        and math.dist(known.to_sun, snapshot.to_sun) < _SKY_STALE_TURN
        and abs(known.height_m - height_m) < 3.0 + 0.02 * height_m
    ):
        return known
    # The brighter source shapes the sky. The other only adds its mean over azimuth.
    main, other = sources(snapshot)[:: 1 if snapshot.to_sun[2] > _TWILIGHT_END_SINE else -1]
    airlight = sky.airlight(height_m, main.toward[2]) * main.irradiance + NIGHT_GLOW * 0.8
    if other.irradiance.any():
        airlight += sky.airlight(height_m, other.toward[2], columns=1) * other.irradiance
    bearing = math.atan2(main.toward[1], main.toward[0])
    frame = math.cos(bearing), math.sin(bearing), horizon_sine(height_m)
    return SkyView(sky, snapshot.to_sun, height_m, frame, bgra(airlight))


def _ground_map(known: GroundMap | None, snapshot: Snapshot, camera_m: Vector) -> GroundMap:
    # It moves by whole texels, so that the same places are sampled wherever the camera is.
    snap_m = 8 * GROUND_MAP_M / _GROUND_TEXELS
    centre_m = snap_m * round(camera_m[0] / snap_m), snap_m * round(camera_m[1] / snap_m)
    if (
        known
        and known.centre_m == centre_m
        and abs(snapshot.site.sim_s - known.snapshot.site.sim_s) < _GROUND_STALE_S
        and abs(snapshot.deck_darkness - known.snapshot.deck_darkness) < 0.004
        and len(snapshot.shafts) == len(known.snapshot.shafts)
        and snapshot.varies == known.snapshot.varies
        and snapshot.manual_rain_mm_h == known.snapshot.manual_rain_mm_h
    ):
        return known
    texels = _GROUND_TEXELS if snapshot.varies else 1
    across_m = ((np.arange(texels) + 0.5) / texels - 0.5) * GROUND_MAP_M
    ground = snapshot.ground(centre_m[0] + across_m, centre_m[1] + across_m[:, None])
    daylight = daylight_left(ground.storm_darkness)
    surface = daylight, ground.puddles, ground.wetness, ground.snow_cover
    rain = daylight, ground.aloft_mm_h, ground.rain_mm_h, daylight
    surface_texels, rain_texels = (
        np.stack(bgra_planes, -1, dtype=np.float32) for bgra_planes in (surface, rain)
    )
    return GroundMap(snapshot, centre_m, surface_texels, rain_texels)


def _drawn_clouds(clouds: Clouds, camera_m: Vector) -> Clouds:
    """Past `MOST_HEROES` the farthest give way. The last dwindles as the next draws level."""
    if len(clouds.heroes) <= MOST_HEROES:
        return clouds
    distances_m = [math.dist(hero.middle_m, camera_m) for hero in clouds.heroes]
    ranks = np.argsort(distances_m).tolist()
    last, dropped = ranks[MOST_HEROES - 1 : MOST_HEROES + 1]
    kept = min((1.0 - distances_m[last] / max(distances_m[dropped], 1.0)) / _HANDOVER_SHARE, 1.0)
    drawn = {index: clouds.heroes[index] for index in sorted(ranks[:MOST_HEROES])}
    hero = drawn[last]
    drawn[last] = replace(hero, strength=hero.strength * kept, anvil=hero.anvil * kept)
    return replace(clouds, heroes=tuple(drawn.values()))


def falling_at(snapshot: Snapshot, camera_m: Vector, below: Ground) -> Falling:
    z_m, base_m = camera_m[2], snapshot.clouds.decks_at(*np.array(camera_m)[:2, None]).base_m[0]
    heights_m = snapshot.site_elevation_m, base_m, base_m + 300.0
    mm_h = np.interp(z_m, heights_m, (below.rain_mm_h, below.aloft_mm_h, 0.0))
    shares = float(snapshot.snow_share_at(z_m)), float(below.hail_share)
    return Falling(float(mm_h), *shares)


class Feed:
    """The newest `moment` and `volumes`. Each is replaced whole, so readers need no lock."""

    def __init__(self, world: World, camera_m: Vector) -> None:
        self.world = world
        self._heap_cover = 0.0
        self.moment = self._moment(None, camera_m)
        self.volumes = self._volumes(None)
        if self._heap_cover:
            self.update_moment(camera_m)

    def update_moment(self, camera_m: Vector) -> None:
        self.moment = self._moment(self.moment, camera_m)

    def update_volumes(self) -> None:
        self.volumes = self._volumes(self.volumes)

    def _moment(self, known: Moment | None, camera_m: Vector) -> Moment:
        snapshot = self.world.snapshot.around(*camera_m[:2])
        clouds = snapshot.clouds.overhead(*(_ROUND_ABOUT_M + np.array(camera_m[:2])[:, None]))
        view = _sky_view(known.view if known else None, snapshot, camera_m)
        ground = _ground_map(known.ground if known else None, snapshot, camera_m)
        below = snapshot.ground(*camera_m[:2])
        lighting = light_up(snapshot, clouds, self._heap_cover, view.sky, camera_m, below)
        falling = falling_at(snapshot, camera_m, below)
        clouds = _drawn_clouds(clouds, camera_m)
        return Moment(snapshot, camera_m, clouds, lighting, view, ground, falling)

    def _volumes(self, known: LightVolumes | None) -> LightVolumes:
        moment = self.moment
        toward = moment.lighting.key.toward
        volumes = light_volumes.refreshed(known, moment.clouds, toward, moment.camera_m)
        self._heap_cover = volumes.layer.maps.heap_cover if volumes.layer.maps else 0.0
        return volumes
