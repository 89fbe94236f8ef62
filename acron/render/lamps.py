"""Panda3D lights that follow the weather, for scenes that do not use our GLSL include."""

import math

import numpy as np
from panda3d import core as p3d

from acron.render.lighting import Lighting
from acron.render.view import host_axes

_FIRST = 100  # Shaders that take one light take the one of highest priority.


class Lamps:
    def __init__(self, scene: p3d.NodePath) -> None:
        self._scene = scene
        self._from_weather = host_axes().T
        self.physical = False
        """Whether the host's shader divides the beam by pi itself, as Panda3D's own does not."""
        self.sun = scene.attach_new_node(p3d.DirectionalLight("acron sun"))
        self.sky = scene.attach_new_node(p3d.AmbientLight("acron sky"))
        self.sun.node().priority = _FIRST
        self.north = scene
        """The node whose right, forward and up are east, north and up."""
        scene.set_light(self.sun)
        scene.set_light(self.sky)

    def update(self, lighting: Lighting, exposure: float) -> None:
        beam = lighting.beam_at_camera * (exposure if self.physical else exposure / math.pi)
        self.sun.node().color = p3d.LColor(p3d.Vec3(*beam), 1.0)
        ambient = lighting.ambient_at_camera * (exposure / math.pi)
        self.sky.node().color = p3d.LColor(p3d.Vec3(*ambient), 1.0)
        turn = p3d.Quat()
        p3d.look_at(turn, p3d.Vec3(*-np.array(lighting.key.toward) @ self._from_weather))
        self.sun.set_quat(self.north, turn)

    def remove(self) -> None:
        self.sun.node().set_shadow_caster(False)  # frees its buffer
        for lamp in (self.sun, self.sky):
            self._scene.clear_light(lamp)
            lamp.remove_node()
