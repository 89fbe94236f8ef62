"""Fills the shaders' textures and uniforms from the frame data."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from panda3d.core import PTA_float, Texture

from acron import physics
from acron.atmosphere import Clouds, density
from acron.atmosphere.atlas import LIGHT_RANGE_M, LIGHT_UNIT_M
from acron.atmosphere.layers.low_deck import LayerMap
from acron.atmosphere.noise import cloud_noise, sheet_noise
from acron.core.arrays import Floats
from acron.physics.extinction import fog_above_m
from acron.render.air.ground_map import GROUND_MAP_M
from acron.render.air.profiles import LEAST_HAZE_PER_M
from acron.render.air.volume_inputs import volume_rows
from acron.render.clouds.hero_lod import NEAR_HEROES
from acron.render.clouds.ice_inputs import IceAtlas
from acron.render.clouds.inputs import hero_values, layer_values, placed_heroes, sheet_values
from acron.render.clouds.shadow_volumes import ShadowVolumes
from acron.render.clouds.sheet_shadows import NO_TEXELS, shadow_values
from acron.render.clouds.temporal_reprojection import blue_noise
from acron.render.frame_data import FrameData
from acron.render.gpu.textures import make_texture, upload
from acron.render.gpu.uniforms import Uniforms, declared_floats
from acron.render.host.view import CameraView
from acron.render.shader_variants import ShaderVariant
from acron.render.sky.lighting import BEAM_LOSS, MOON_WM2, SUN_WM2
from acron.render.sky.scattering import HAZE_COLOUR
from acron.world import Snapshot

_REPEATING_AXES = {
    "u_noise": "uv",
    "u_cloud_maps": "uv",
    "acron_layer_light": "uv",
    "acron_transmittance": "",
    "acron_sky_table": "",
    "acron_ground_map": "",
    "u_rain_map": "",
    "u_region_map": "",
    "u_ice_shapes": "",
    "acron_sheet_map": "",
    "acron_hero_lights": "",
    "u_hero_shapes": "",
}
_NO_MAPS = np.zeros((1, 1, 4), np.uint16)
_LAYERED = "u_cloud_maps", "acron_ground_map", "u_rain_map"
_MOST_SHAFTS = declared_floats("u_shafts") // 4
_BELOW_LAND_M = 300.0  # A host's own ground may lie a little lower.
_STAR_WM2 = 2.2e-5  # magnitude 0, brightened like the moon
_CURTAIN_TILE_M = 60_000.0
_MOON_DISC_WM2 = MOON_WM2 / 27
_BRIGHTEST_MOON = 2.5e-4  # after exposure; any more would wash out its phase


class ShaderInputs:
    """One camera's textures and uniforms. `by_name` binds them to a shader."""

    def __init__(self) -> None:
        self.uniforms = Uniforms()
        self._textures = {name: make_texture(name, axes) for name, axes in _REPEATING_AXES.items()}
        self._uploaded: dict[str, NDArray[np.number]] = {}
        self._had_volumes = True  # so that the slots are first marked unused
        self._ice = IceAtlas()
        self.by_name: dict[str, PTA_float | Texture] = {**self.uniforms.arrays, **self._textures}
        upload(self._textures["u_noise"], _noise_layers(), layered=True)
        self._upload(u_ice_shapes=self._ice.texels)
        self.uniforms.set(
            acron_curvature=0.5 / physics.EARTH_RADIUS_M,
            acron_fog_fullness=fog_above_m(0.0, 1.0),
            acron_light_packing=(
                density.EXTINCTION_PER_M * LIGHT_UNIT_M,
                math.log2(1.0 + LIGHT_RANGE_M / LIGHT_UNIT_M),
                BEAM_LOSS,
            ),
        )

    def release(self) -> None:
        for texture in self._textures.values():
            texture.release_all()

    def set_view(self, view: CameraView, size: tuple[int, int]) -> None:
        self.uniforms.set(
            acron_camera_m=view.position_m,
            acron_metres_per_unit=view.metres_per_unit,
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

    def set_light(self, data: FrameData, exposure: float) -> None:
        light, snapshot = data.lighting, data.snapshot
        self._upload(
            acron_transmittance=data.sky_view.luts.transmittance_texels,
            acron_sky_table=data.sky_view.texels,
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
            acron_sky_frame=data.sky_view.frame,
            u_cloud_sky_light=light.sky_on_deck * exposure,
            u_clear_sky_light=light.clear_sky * exposure,
            u_ground_light=light.ground_radiance * exposure,
            u_neighbour_light=light.neighbour_radiance * exposure,
            u_fog_light=light.clear_beam_on_ground * exposure,
            acron_sheet_shade=light.sheet_shade,
            u_daylight=light.daylight,
            u_night=light.night,
            u_to_sun=snapshot.to_sun,
            u_to_moon=snapshot.to_moon,
            u_stars_x=(-across, -sine * along, cosine * along),
            u_stars_y=(along, -sine * across, cosine * across),
            u_stars_z=(0.0, cosine, sine),
            u_celestial_light=(
                SUN_WM2 * exposure,
                min(4 * _MOON_DISC_WM2 * exposure, _BRIGHTEST_MOON),
                _STAR_WM2 * exposure * light.night * 0.25,
            ),
        )

    def set_air(self, data: FrameData, view: CameraView, rain_per_m: Floats) -> None:
        snapshot, air, ground = data.snapshot, data.sky_view.luts.air, data.ground
        x_m, y_m, z_m = view.position_m
        ground_m, profiles = snapshot.site_elevation_m, data.profiles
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
            acron_rain_mm_h=data.precipitation.rain_mm_h,
            u_lowest_m=min(snapshot.terrain.lowest_m, z_m) - _BELOW_LAND_M,
            u_air_per_m=air.air_per_m,
            u_haze_per_m=HAZE_COLOUR * max(snapshot.haze_per_m, LEAST_HAZE_PER_M),
            u_haze_layer_m=profiles.haze_layer_m,
            u_haze_layer_shares=profiles.haze_layer_shares,
            u_highest_fog_m=ground.highest_fog_m,
            u_melting_m=profiles.melting_m,
            u_rain_heights_m=profiles.rain_heights_m,
            u_rain_per_m=rain_per_m,
            u_rain_top_m=ground.rain_top_m,
            u_rain_drift=(
                *(wind_mps / physics.RAIN_FALL_MPS for wind_mps in snapshot.wind_mps),
                snapshot.site.sim_s * physics.RAIN_FALL_MPS % _CURTAIN_TILE_M,
                ground.deck_rain_mm_h,
            ),
            u_shafts=_nearest_shafts(snapshot, x_m, y_m),
        )
        if data.volume_optics or self._had_volumes:
            self.uniforms.set(u_volumes=volume_rows(data.volume_optics, view.position_m))
        self._had_volumes = bool(data.volume_optics)

    def set_clouds(self, clouds: Clouds, shadows: ShadowVolumes, view: CameraView) -> ShaderVariant:
        """Set the clouds' inputs, and return the cloud features that the shaders need."""
        layer, camera_m = shadows.layer, view.position_m
        heroes = placed_heroes(clouds, shadows)
        self._upload(
            u_cloud_maps=_cloud_maps(clouds.layer),
            acron_layer_light=layer.texels,
            u_region_map=layer.maps.texels if layer.maps else _NO_MAPS,
            acron_sheet_map=shadows.sheet.texels if shadows.sheet else NO_TEXELS,
            u_hero_shapes=shadows.shape_atlas,
            acron_hero_lights=shadows.light_atlas,
        )
        self.uniforms.set(
            **layer_values(clouds, layer, heroes, camera_m),
            **hero_values(heroes, shadows, camera_m),
            **sheet_values(clouds, camera_m),
            **shadow_values(shadows.sheet, clouds, camera_m),
        )
        if clouds.ice or self._ice.texels.size > 1:
            self.uniforms.set(**self._ice.values(clouds.ice, camera_m))
            self._upload(u_ice_shapes=self._ice.texels)
        mapped = layer.maps is not None
        return ShaderVariant(
            heroes=min(len(heroes), NEAR_HEROES),
            distant=len(heroes) > NEAR_HEROES,
            sheets=len(clouds.sheets),
            windows=mapped,
            decks=mapped and clouds.decks is not None,
            cumuli=mapped and clouds.cumuli is not None,
            ice=bool(clouds.ice),
            sheet_map=shadows.sheet is not None,
        )

    def _upload(self, **arrays: NDArray[np.number]) -> None:
        for name, texels in arrays.items():
            if self._uploaded.get(name) is not texels:
                upload(self._textures[name], texels, layered=name in _LAYERED)
                self._uploaded[name] = texels


@lru_cache(maxsize=2)
def _cloud_maps(layer: LayerMap) -> NDArray[np.uint16]:
    """Stack the low deck's map and the sheets', so that they share a sampler."""
    return np.stack([layer.texels, sheet_noise()[0].astype(np.uint16) * np.uint16(257)])


def _noise_layers() -> NDArray[np.uint8]:
    """Pack the 3-D noise as `cloud/noise.glsl` reads it, with the blue noise as a last layer.

    A layer's red and green are one slice, and its blue and alpha the next.
    """
    noise = cloud_noise()
    jitter = np.tile(blue_noise(), (1, *(len(noise) // len(blue_noise()),) * 2, 1))
    noise, above = np.vstack([noise, jitter]), np.vstack([np.roll(noise, -1, axis=0), jitter])
    return np.stack([above[..., 0], noise[..., 1], noise[..., 0], above[..., 1]], axis=-1)


def _nearest_shafts(snapshot: Snapshot, x_m: float, y_m: float) -> list[float]:
    """Return the rain shafts' circles relative to the camera, widened for the rain's slant."""
    circles = [(x - x_m, y - y_m, radius + 1000.0, 0.0) for x, y, radius in snapshot.shafts]
    circles.sort(key=lambda circle: math.hypot(*circle[:2]) - circle[2])
    circles += [(0.0, 0.0, 0.0, 0.0)] * _MOST_SHAFTS
    return [number for circle in circles[:_MOST_SHAFTS] for number in circle]
