"""All that the weather puts on the host's scene, and takes off again: lights, inputs and sRGB."""

from collections.abc import Mapping

from panda3d import core as p3d

from acron.render.gpu.programs import check_programs, scene_programs
from acron.render.host.lights import HostLights, WeatherLights
from acron.render.host.srgb import SrgbTextures
from acron.render.host.ursina import integrate_ursina
from acron.render.view_renderer import ViewRenderer

_LAST_CHECKED_FRAME = 4096
_SRGB_CHECK_FRAMES = 30


class SceneIntegration:
    def __init__(self, scene: p3d.NodePath, origin: p3d.NodePath, keep_lights: bool) -> None:
        self._scene = scene
        self._host_lights = None if keep_lights else HostLights(scene)
        self.lights = WeatherLights(scene, origin)
        self._ursina = integrate_ursina(scene)
        self._srgb_textures = SrgbTextures(scene)
        self._inputs: Mapping[str, object] = {}

    def update(self, renderer: ViewRenderer) -> None:
        """Light the scene as one camera's renderer finds it."""
        host = renderer.host
        self.lights.update(renderer.builder.data.lighting, renderer.exposure, host.maps_tones)
        if self._host_lights:
            self._host_lights.transfer_shadows(self.lights.sun)
        # simplepbr wipes the scene's shader inputs whenever it recompiles.
        attrib = self._scene.get_attrib(p3d.ShaderAttrib)
        kept = isinstance(attrib, p3d.ShaderAttrib) and attrib.has_shader_input("acron_exposure")
        if not kept or self._inputs is not renderer.public_inputs:
            self._inputs = renderer.public_inputs
            self._scene.set_shader_inputs(**self._inputs)
        if self._ursina:
            self._ursina.update()
        # A host that works in linear light has marked its own textures.
        if renderer.temporal.frame % _SRGB_CHECK_FRAMES == 1 and not host.is_linear:
            self._srgb_textures.follow()

    def check(self, frame: int) -> None:
        """Raise `GraphicsError` if a shader that uses our includes has failed."""
        # Walking a large scene takes time, so it is done ever more rarely.
        if frame.bit_count() == 1 and frame <= _LAST_CHECKED_FRAME:
            check_programs(scene_programs(self._scene))

    def remove(self) -> None:
        if self._ursina:
            self._ursina.restore()
        self._srgb_textures.restore()
        self.lights.remove()
        if self._host_lights:
            self._host_lights.restore()
        # Shaders that use our includes cannot draw without them: they keep the last weather.
        if not any(scene_programs(self._scene)):
            for name in self._inputs:
                self._scene.clear_shader_input(name)
            if self._scene.get_attrib(p3d.ShaderAttrib) == p3d.ShaderAttrib.make():
                self._scene.clear_attrib(p3d.ShaderAttrib)
