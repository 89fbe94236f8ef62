"""All that the weather puts on the host's scene, and takes off again."""

from panda3d import core as p3d

from acron.render.gpu.programs import check_programs, scene_programs
from acron.render.host.lights import HostLights, WeatherLights
from acron.render.host.srgb import SrgbTextures
from acron.render.host.ursina import dress_ursina
from acron.render.view_renderer import ViewRenderer

_LAST_CHECKED_FRAME = 4096
_PAINT_SURVEY_FRAMES = 30


class SceneIntegration:
    def __init__(self, scene: p3d.NodePath, origin: p3d.NodePath, keep_lights: bool) -> None:
        self._scene = scene
        self._own = None if keep_lights else HostLights(scene)
        self.lamps = WeatherLights(scene, origin)
        self._entities = dress_ursina(scene)
        self._paints = SrgbTextures(scene)
        self._inputs: dict[str, object] = {}

    def update(self, outlook: ViewRenderer) -> None:
        """Light the scene as this camera finds it."""
        host = outlook.host
        self.lamps.update(outlook.feed.moment.lighting, outlook.painter.exposure, host.maps_tones)
        if self._own:
            self._own.lend_shadows(self.lamps.sun)
        # simplepbr wipes the scene's shader inputs whenever it recompiles.
        attrib = self._scene.get_attrib(p3d.ShaderAttrib)
        kept = isinstance(attrib, p3d.ShaderAttrib) and attrib.has_shader_input("acron_exposure")
        if not kept or self._inputs is not outlook.public_inputs:
            self._inputs = outlook.public_inputs
            self._scene.set_shader_inputs(**self._inputs)
        if self._entities:
            self._entities.update()
        # A host that works in linear light has marked its own paints.
        if outlook.painter.history.frame % _PAINT_SURVEY_FRAMES == 1 and not host.is_linear:
            self._paints.follow()

    def check(self, frame: int) -> None:
        """After a frame: raise if a shader that uses our includes has failed."""
        # Walking a large scene takes time, so it is done ever more rarely.
        if frame.bit_count() == 1 and frame <= _LAST_CHECKED_FRAME:
            check_programs(scene_programs(self._scene))

    def remove(self) -> None:
        if self._entities:
            self._entities.restore()
        self._paints.restore()
        self.lamps.remove()
        if self._own:
            self._own.restore()
        # Shaders that use our includes cannot draw without them: they keep the last weather.
        if not any(scene_programs(self._scene)):
            for name in self._inputs:
                self._scene.clear_shader_input(name)
            if self._scene.get_attrib(p3d.ShaderAttrib) == p3d.ShaderAttrib.make():
                self._scene.clear_attrib(p3d.ShaderAttrib)
