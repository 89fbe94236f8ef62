"""Draws a scene with the renderer's own shaders and light volumes, lit by the beam alone."""

import re
from functools import lru_cache
from pathlib import Path

import numpy as np
from panda3d import core as p3d
from scenes import PIXELS

from acron.core.paths import SHADERS
from acron.render.clouds import shadow_volumes
from acron.render.gpu import programs
from acron.render.gpu.targets import Screen, Target
from acron.render.host.view import View
from acron.render.inputs import Inputs
from acron.render.quality import load_quality

_LEFT_OUT = dict.fromkeys(("DISTANT", "DECKS", "CUMULI"), 0)
BEAM = SHADERS / "cloud" / "direct_light.glsl"
FITTED_TERM = re.compile(r"^const float (\w+) = ([\d.]+);", re.M)


@lru_cache(maxsize=64)
def _volumes(clouds, to_sun):
    return shadow_volumes.refreshed(None, clouds, to_sun, (0.0, 0.0, 0.0))


class Easel:
    """`terms` holds the constants of direct_light.glsl, which may be changed between pictures."""

    def __init__(self, base, quality="medium", rays_a_side=4):
        beam = BEAM.read_text("utf-8")
        self.terms = {name: float(value) for name, value in FITTED_TERM.findall(beam)}
        beam = FITTED_TERM.sub(r"uniform float \1;", beam).replace("#pragma once", "")
        beam += '#pragma include "ray_march.glsl"\n'
        beam = beam.replace(
            'include "', f'include "{p3d.Filename.from_os_specific(str(BEAM.parent))}/'
        )
        self._fragment = beam + Path(__file__).with_name("beam.frag").read_text("utf-8")
        self._defines = programs.defines_for(load_quality(quality))
        self._programs, self._rays_a_side = {}, rays_a_side
        self._inputs = Inputs()
        self._inputs.uniforms.set(acron_curvature=0.0)
        self._screen = Screen(
            "beam", p3d.ShaderAttrib.make().set_shader_inputs(**self._inputs.by_name)
        )
        self._target = Target(base.win, "beam", -2, bits=32)
        self._target.resize((PIXELS * rays_a_side,) * 2)
        self._target.show(self._screen.camera)

    def set_up(self, clouds, camera, to_sun):
        inputs, rays = self._inputs, camera.rays
        view = View(camera.position_m, np.eye(3), rays, np.linalg.inv(rays).T, (1.0, 1.0))
        inputs.set_view(view, (PIXELS, PIXELS))
        inputs.uniforms.set(acron_to_light=to_sun)
        heroes = inputs.set_clouds(clouds, _volumes(clouds, tuple(to_sun)), view).heroes
        if heroes not in self._programs:
            defines = (self._defines | {"HEROES": heroes} | _LEFT_OUT).items()
            lines = [f"#define {name} {programs._literal(value)}" for name, value in defines]
            header = "\n".join(["#version 330", *lines, ""])
            vertex = (SHADERS / "common/screen.vert").read_text("utf-8")
            sources = header + vertex, header + self._fragment
            self._programs[heroes] = p3d.Shader.make(p3d.Shader.SL_GLSL, *sources)
        self._screen.triangle.set_shader(self._programs[heroes])

    def draw(self):
        """Radiance for each unit of irradiance, and opacity, as [row, column]."""
        self._screen.triangle.set_shader_inputs(**self.terms)
        self._target.buffer.engine.render_frame()
        programs.check_programs(("beam.frag", program) for program in self._programs.values())
        rays = self._target.read()
        return binned(rays[..., 0], self._rays_a_side), binned(rays[..., 3], self._rays_a_side)

    def close(self):
        self._target.destroy()
        self._inputs.release()


def binned(pictures, side):
    """The means of squares of pixels."""
    *others, rows, columns = pictures.shape
    return pictures.reshape(*others, rows // side, side, columns // side, side).mean((-3, -1))
