"""Panda3D lights that follow the weather, for scenes that do not use our GLSL include."""

import math
from typing import Any

import numpy as np
from panda3d import core as p3d

from acron.render.host.view import host_axes
from acron.render.sky.lighting import Lighting

_FIRST = 100  # Shaders that take one light take the one of highest priority.

_FILM_MARGIN = 1.2  # The weather's sun sees the same things from another side.


class WeatherLights:
    """A directional light for the sun or moon, and an ambient light for the sky."""

    def __init__(self, scene: p3d.NodePath, origin: p3d.NodePath) -> None:
        """The right, forward and up of `origin` are east, north and up."""
        self._scene, self._origin = scene, origin
        self._from_weather = host_axes().T
        self.sun = scene.attach_new_node(p3d.DirectionalLight("acron sun"))
        self.sky = scene.attach_new_node(p3d.AmbientLight("acron sky"))
        self.sun.node().priority = _FIRST
        scene.set_light(self.sun)
        scene.set_light(self.sky)

    def update(self, lighting: Lighting, exposure: float, physical: bool) -> None:
        """Set the lights. A `physical` host's shader divides the beam by pi, unlike Panda3D's."""
        for light in (self.sun, self.sky):
            if not light.has_parent():  # The game has emptied its scene.
                light.reparent_to(self._scene)
        beam = lighting.beam_at_camera * (exposure if physical else exposure / math.pi)
        self.sun.node().color = p3d.LColor(p3d.Vec3(*beam), 1.0)
        ambient = lighting.ambient_at_camera * (exposure / math.pi)
        self.sky.node().color = p3d.LColor(p3d.Vec3(*ambient), 1.0)
        turn = p3d.Quat()
        p3d.look_at(turn, p3d.Vec3(*-np.array(lighting.key.toward) @ self._from_weather))
        self.sun.set_quat(self._origin, turn)

    def remove(self) -> None:
        self.sun.node().set_shadow_caster(False)  # frees its buffer
        for light in (self.sun, self.sky):
            self._scene.clear_light(light)
            light.remove_node()


class HostLights:
    """Takes the fog, and the ambient and directional lights, off a scene's root."""

    def __init__(self, scene: p3d.NodePath) -> None:
        self._scene = scene
        attrib = scene.get_attrib(p3d.LightAttrib)
        lights = attrib.on_lights if isinstance(attrib, p3d.LightAttrib) else ()
        kinds = p3d.AmbientLight, p3d.DirectionalLight
        self._lights: list[Any] = [light for light in lights if isinstance(light.node(), kinds)]
        # A light need not stand in the scene that it lights.
        self._in_scene = {light for light in self._lights if light.is_same_graph(scene)}
        self._transferring = False
        self._fog = scene.get_fog()
        for light in self._lights:
            scene.clear_light(light)
        if self._fog:
            scene.clear_fog()

    def transfer_shadows(self, sun: "p3d.NodePath[p3d.DirectionalLight]") -> None:
        """If the scene's own sun cast shadows, have `sun` cast them over the same things."""
        self._forget_removed()
        suns = (light for light in self._lights if isinstance(light.node(), p3d.DirectionalLight))
        own = next((light for light in suns if light.node().shadow_caster), None)
        ours = sun.node()
        if self._transferring and own is None:
            ours.set_shadow_caster(False)
        self._transferring = own is not None
        if own is None:
            return
        theirs = own.node()
        if not ours.shadow_caster:
            width, height = theirs.shadow_buffer_size
            ours.set_shadow_caster(True, width, height, theirs.get_shadow_buffer_sort())
            ours.camera_mask = theirs.camera_mask
            # Pushed back a little, or a wall that the moving sun grazes would shadow itself.
            ours.initial_state = theirs.initial_state.add_attrib(p3d.DepthOffsetAttrib.make(-2))
        # The middle of its film, at the depth of the scene's origin.
        lens = theirs.get_lens()
        depth = own.get_relative_point(self._scene, p3d.Point3()).dot(p3d.Vec3.forward())
        across, above = lens.film_offset
        sun.set_pos(own, p3d.Point3.rfu(across, min(max(depth, lens.near), lens.far), above))
        side = _FILM_MARGIN * max(lens.film_size) * own.get_sx(self._scene)
        if abs(ours.get_lens().film_size[0] - side) > 1e-3 * side:
            ours.get_lens().set_film_size(side, side)
            ours.get_lens().set_near_far(-side, side)

    def restore(self) -> None:
        self._forget_removed()
        for light in self._lights:
            self._scene.set_light(light)
        if self._fog and not self._scene.has_fog():
            self._scene.set_fog(self._fog)

    def _forget_removed(self) -> None:
        for light in [light for light in self._in_scene if not light.is_same_graph(self._scene)]:
            self._in_scene.remove(light)
            self._lights.remove(light)
