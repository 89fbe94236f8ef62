"""Fills the shaders' textures and uniforms from the feed."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acron import physics
from acron.atmosphere import Clouds, Hero, Sheet, density
from acron.atmosphere.atlas import LIGHT_RANGE_M, LIGHT_UNIT_M
from acron.atmosphere.layer import LAYER_NOISE_TILE_M, LAYER_TILE_M
from acron.atmosphere.noise import cloud_noise, sheet_noise
from acron.atmosphere.sheets import GENERA, SHEET_TILE_M
from acron.render.feed import GROUND_MAP_M, Moment
from acron.render.jitter import blue_noise
from acron.render.light_volumes import MOST_HEROES, LightVolumes
from acron.render.lighting import BEAM_LOSS, MOON_WM2, SUN_WM2
from acron.render.textures import make_texture, upload
from acron.render.uniforms import Uniforms
from acron.render.view import View
from acron.world import Snapshot

_REPEATING_AXES = {
    "u_noise": "uvw",
    "u_sheet_map": "uv",
    "u_layer_map": "uv",
    "acron_layer_light": "uv",
    "acron_transmittance": "",
    "acron_sky_table": "",
    "acron_ground_map": "",
    "u_rain_map": "",
    "u_jitter": "",
    "acron_hero_lights": "",
    "u_hero_shapes": "",
}
_NOWHERE_M = 0.0, 0.0, -1e5
_STAR_WM2 = 2.2e-5  # magnitude 0, brightened like the moon
_CURTAIN_TILE_M = 60_000.0
_MOON_DISC_WM2 = MOON_WM2 / 27
_BRIGHTEST_MOON = 2.5e-4  # after exposure; any more would burn its phase out


class Inputs:
    def __init__(self, metres_per_unit: float) -> None:
        self.uniforms = Uniforms()
        self._textures = {name: make_texture(name, axes) for name, axes in _REPEATING_AXES.items()}
        self._uploaded: dict[str, NDArray[Any]] = {}
        self.by_name: dict[str, Any] = self.uniforms.arrays | self._textures
        self._upload(u_noise=cloud_noise(), u_sheet_map=sheet_noise()[0])
        self._upload(u_jitter=blue_noise())
        self.uniforms.set(
            acron_metres_per_unit=metres_per_unit,
            acron_curvature=0.5 / physics.EARTH_RADIUS_M,
            acron_light_packing=(
                density.EXTINCTION_PER_M * LIGHT_UNIT_M,
                math.log2(1.0 + LIGHT_RANGE_M / LIGHT_UNIT_M),
                BEAM_LOSS,
            ),
        )

    def release(self) -> None:
        for texture in self._textures.values():
            texture.release_all()

    def set_view(self, view: View, size: tuple[int, int]) -> None:
        self.uniforms.set(
            acron_camera_m=view.position_m,
            acron_view_x=view.axes[0],
            acron_view_y=view.axes[2],
            acron_view_z=-view.axes[1],
            u_ray_right=view.rays[0],
            u_ray_up=view.rays[1],
            u_ray_centre=view.rays[2],
            u_clip_x=view.clip[0],
            u_clip_y=view.clip[1],
            u_clip_w=view.clip[2],
            u_inverse_depth=view.inverse_depth,
            u_size=size,
        )

    def set_light(self, moment: Moment, exposure: float) -> None:
        light, snapshot = moment.lighting, moment.snapshot
        self._upload(
            acron_transmittance=moment.view.sky.transmittance_texels,
            acron_sky_table=moment.view.texels,
        )
        latitude, turned = math.radians(snapshot.latitude_deg), math.radians(snapshot.sidereal_deg)
        sine, cosine = math.sin(latitude), math.cos(latitude)
        along, across = math.cos(turned), math.sin(turned)
        self.uniforms.set(
            acron_exposure=exposure,
            acron_to_light=light.key.toward,
            acron_key_light=light.key.irradiance * exposure,
            acron_sky_light=light.sky_on_ground * exposure,
            acron_deck_light=light.under_deck * exposure,
            acron_sky_frame=moment.view.frame,
            u_cloud_sky_light=light.sky_on_deck * exposure,
            u_ground_light=light.ground_radiance * exposure,
            u_neighbour_light=light.neighbour_radiance * exposure,
            u_fog_light=light.beam_on_ground * exposure,
            acron_sheet_shade=light.sheet_shade,
            u_daylight=light.daylight,
            u_night=light.night,
            u_to_sun=snapshot.to_sun,
            u_to_moon=snapshot.to_moon,
            u_stars_x=(-across, -sine * along, cosine * along),
            u_stars_y=(along, -sine * across, cosine * across),
            u_stars_z=(0.0, cosine, sine),
            u_heaven_light=(
                SUN_WM2 * exposure,
                min(4 * _MOON_DISC_WM2 * exposure, _BRIGHTEST_MOON),
                _STAR_WM2 * exposure * light.night * 0.25,
            ),
        )

    def set_air(self, moment: Moment, view: View, rain_per_m: float) -> None:
        snapshot, air, ground = moment.snapshot, moment.view.sky.air, moment.ground
        x_m, y_m, _ = view.position_m
        ground_m = snapshot.site_elevation_m
        fog_m = max(snapshot.fog_top_m - ground_m, 1.0)
        self._upload(acron_ground_map=ground.surface_texels, u_rain_map=ground.rain_texels)
        self.uniforms.set(
            acron_ground_m=ground_m,
            acron_wind_mps=(*snapshot.wind_mps, 0.0),
            acron_fog=(
                snapshot.fog_per_m,
                ground_m + physics.FOG_FULL_SHARE * fog_m,
                ground_m + fog_m,
            ),
            acron_ground_frame=(
                0.5 + (x_m - ground.centre_m[0]) / GROUND_MAP_M,
                0.5 + (y_m - ground.centre_m[1]) / GROUND_MAP_M,
                1.0 / GROUND_MAP_M,
            ),
            u_air_per_m=air.air_per_m,
            u_haze_per_m=air.haze_per_m,
            acron_rain_mm_h=moment.falling.mm_h * (1.0 - moment.falling.snow_share),
            u_rain_per_m=rain_per_m,
            u_rain_drift=(
                *(wind_mps / physics.RAIN_FALL_MPS for wind_mps in snapshot.wind_mps),
                snapshot.site.sim_s * physics.RAIN_FALL_MPS % _CURTAIN_TILE_M,
                ground.snapshot.deck_rain_mm_h,
            ),
            u_shafts=_nearest_shafts(snapshot, x_m, y_m),
        )

    def set_clouds(self, clouds: Clouds, volumes: LightVolumes, view: View) -> tuple[int, int]:
        """Returns how many heroes and sheets there are to draw."""
        deck, depth_m = clouds.deck, clouds.domes.depth_m
        x_m, y_m, z_m = view.position_m
        east, north, up = volumes.layer.to_light
        # The atlases say what is drawn: a hero waits for its light to be swept, keeps its old shape
        # until the new one's is, and holds its slot for a moment after it has gone.
        placed = {hero.key: hero for hero in clouds.heroes}
        heroes = [
            replace(placed[key], shape=shape)
            if key in placed
            else Hero(shape, _NOWHERE_M, 0.0, 0.0)
            for key, (shape, _) in volumes.heroes.items()
        ]
        tops_m = [hero.top_m for hero in heroes] + [sheet.height_m for sheet in clouds.sheets]
        self._upload(u_layer_map=clouds.layer.texels, acron_layer_light=volumes.layer.texels)
        self.uniforms.set(
            acron_deck=(deck.base_m, depth_m, deck.cover, deck.stratiform),
            acron_layer_origin_m=(
                (x_m - deck.offset_m[0]) % LAYER_TILE_M,
                (y_m - deck.offset_m[1]) % LAYER_TILE_M,
                z_m - deck.base_m,
            ),
            acron_layer_scale=(1.0 / LAYER_TILE_M, 1.0 / LAYER_TILE_M, 1.0 / depth_m),
            acron_layer_slope=(east / max(up, 0.02), north / max(up, 0.02)),
            u_domes_m=clouds.domes[:4],
            u_boil=(
                clouds.boil_m / LAYER_NOISE_TILE_M % 1.0,
                clouds.boil_m / density.HERO_NOISE_TILE_M % 1.0,
            ),
            u_cloud_top_m=max([deck.base_m + depth_m, *tops_m]),
        )
        self._set_heroes(heroes, volumes, view)
        self._set_sheets(clouds.sheets, view)
        return len(heroes), len(clouds.sheets)

    def _set_heroes(self, heroes: list[Hero], volumes: LightVolumes, view: View) -> None:
        origins, scales, forms, slots = np.zeros((4, MOST_HEROES, 4))
        first_slice = 0
        for slot, hero in enumerate(heroes):
            shape, scale = hero.shape, hero.scale
            origins[slot] = *np.subtract(view.position_m, hero.origin_m), scale
            scales[slot] = *np.reciprocal(hero.size_m), scale * shape.distance_range_m
            forms[slot] = scale * shape.floor_m, scale * shape.edge_m, hero.strength, hero.anvil
            slots[slot] = *shape.profile.shape[::-1], first_slice
            first_slice += len(shape.profile)
        self._upload(u_hero_shapes=volumes.shape_atlas, acron_hero_lights=volumes.light_atlas)
        self.uniforms.set(
            acron_heroes=len(heroes),
            acron_hero_slot=slots.ravel(),
            acron_atlas_texel=np.reciprocal(volumes.light_atlas.shape[2::-1], dtype=float),
            acron_hero_origin_m=origins.ravel(),
            acron_hero_scale=scales.ravel(),
            u_hero_form=forms.ravel(),
        )

    def _set_sheets(self, sheets: tuple[Sheet, ...], view: View) -> None:
        places, genera = np.zeros((2, 2, 4))
        for slot, sheet in enumerate(sheets):
            uv = np.subtract(view.position_m[:2], sheet.offset_m) / SHEET_TILE_M % 1.0
            places[slot], genera[slot] = (*uv, sheet.height_m, sheet.cover), GENERA[sheet.genus]
        self.uniforms.set(u_sheet=places.ravel(), u_sheet_genus=genera.ravel())

    def _upload(self, **arrays: NDArray[Any]) -> None:
        for name, texels in arrays.items():
            if self._uploaded.get(name) is not texels:
                upload(self._textures[name], texels)
                self._uploaded[name] = texels


def _nearest_shafts(snapshot: Snapshot, x_m: float, y_m: float) -> list[float]:
    """Circles from the camera, widened for the rain's slant."""
    circles = [(x - x_m, y - y_m, radius + 1000.0, 0.0) for x, y, radius in snapshot.shafts]
    circles.sort(key=lambda circle: math.hypot(*circle[:2]) - circle[2])
    circles += [(0.0, 0.0, 0.0, 0.0)] * MOST_HEROES
    return [number for circle in circles[:MOST_HEROES] for number in circle]
