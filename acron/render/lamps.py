"""Panda3D lights that follow the weather, for scenes that do not use our GLSL include."""

import math

import numpy as np
from panda3d import core as p3d

from acron.render.lighting import Lighting
from acron.render.view import host_axes

_FIRST = 100  # Shaders that take one light take the one of highest priority.


class Lamps:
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
        """A `physical` host's shader divides the beam by pi itself, as Panda3D's own does not."""
        for lamp in (self.sun, self.sky):
            if not lamp.has_parent():  # The game has emptied its scene.
                lamp.reparent_to(self._scene)
        beam = lighting.beam_at_camera * (exposure if physical else exposure / math.pi)
        self.sun.node().color = p3d.LColor(p3d.Vec3(*beam), 1.0)
        ambient = lighting.ambient_at_camera * (exposure / math.pi)
        self.sky.node().color = p3d.LColor(p3d.Vec3(*ambient), 1.0)
        turn = p3d.Quat()
        p3d.look_at(turn, p3d.Vec3(*-np.array(lighting.key.toward) @ self._from_weather))
        self.sun.set_quat(self._origin, turn)

    def remove(self) -> None:
        self.sun.node().set_shadow_caster(False)  # frees its buffer
        for lamp in (self.sun, self.sky):
            self._scene.clear_light(lamp)
            lamp.remove_node()
