"""Warm-up: does a world's slow first work ahead of `attach`, and hands the result over."""

from dataclasses import replace

from acron.atmosphere import Clouds, CloudVolume, Deck, Hero, Sheet
from acron.atmosphere.noise import sheet_noise
from acron.core.conditions import Vector
from acron.render.clouds import shadow_volumes
from acron.render.frame_data import FrameDataBuilder
from acron.render.sky.luts import atmosphere_luts
from acron.world import World

_warmed: dict[World, FrameDataBuilder] = {}


def compile_kernels() -> None:
    """Compile the cloud and sky kernels, which need no world. The slowest come first."""
    to_light, camera_m = (0.6, 0.0, 0.8), (0.0, 0.0, 0.0)
    clouds = Clouds(deck=Deck(cover=0.3), sheets=(Sheet(cover=0.3),))
    clouds.sun_column(camera_m, to_light)
    atmosphere_luts(1e-5, 0.0).beam_at(0.0, 1.0)
    shadow_volumes.refreshed(None, clouds, to_light, camera_m)
    storm = Hero(
        shape=CloudVolume.make_cumulonimbus(8000.0, 3000.0).freeze(), origin_m=(0.0, 0.0, 1000.0)
    )
    shadow_volumes.refreshed(None, replace(clouds, heroes=(storm,)), to_light, camera_m)


def warm_up(world: World) -> None:
    """Compile the kernels and build the LUTs that `attach` needs. Any thread may call this."""
    sheet_noise()
    builder = FrameDataBuilder(world, world.scenario.camera.position_m)
    _warmed.clear()  # One is enough, and a world that is never shown must not stay for good.
    _warmed[world] = builder


def builder_for(world: World, camera_m: Vector) -> FrameDataBuilder:
    """Return an up-to-date builder for a camera: the one from `warm_up`, if there is one."""
    builder = _warmed.pop(world, None)
    if builder is None:
        return FrameDataBuilder(world, camera_m)
    builder.update_data(camera_m)
    builder.update_shadows()
    return builder
