"""Draws a scene with the renderer's own shaders and shadow volumes, under direct light alone."""

import re
from functools import lru_cache
from pathlib import Path

import numpy as np
from panda3d import core as p3d
from scenes import PIXELS

from acron.core.paths import SHADERS
from acron.render.clouds import shadow_volumes
from acron.render.gpu import programs
from acron.render.gpu.targets import RenderTarget, ScreenPass
from acron.render.host.view import CameraView
from acron.render.inputs import ShaderInputs
from acron.render.quality import load_quality
from acron.render.shader_variants import pipeline_defines

DIRECT_LIGHT = SHADERS / "cloud" / "direct_light.glsl"
FITTED_TERM = re.compile(r"^const float (\w+) = ([\d.]+);", re.M)


@lru_cache(maxsize=64)
def _shadows(clouds, to_sun):
    return shadow_volumes.refreshed(None, clouds, to_sun, (0.0, 0.0, 0.0))


class DirectLightRenderer:
    """A renderer whose `terms`, the constants of direct_light.glsl, may change between pictures."""

    def __init__(self, base, quality="medium", rays_a_side=4):
        source = DIRECT_LIGHT.read_text("utf-8")
        self.terms = {name: float(value) for name, value in FITTED_TERM.findall(source)}
        source = FITTED_TERM.sub(r"uniform float \1;", source).replace("#pragma once", "")
        source += '#pragma include "ray_march.glsl"\n'
        source = source.replace(
            'include "', f'include "{p3d.Filename.from_os_specific(str(DIRECT_LIGHT.parent))}/'
        )
        self._fragment = source + Path(__file__).with_name("direct_light.frag").read_text("utf-8")
        self._defines = pipeline_defines(
            load_quality(quality), transparency=False, tone_map=False, display_encodes=False
        )
        self._programs, self._rays_a_side = {}, rays_a_side
        self._inputs = ShaderInputs()
        self._inputs.uniforms.set(acron_curvature=0.0)
        self._screen = ScreenPass(
            "direct light", p3d.ShaderAttrib.make().set_shader_inputs(**self._inputs.by_name)
        )
        self._target = RenderTarget(base.win, "direct light", -2, bits=32)
        self._target.resize((PIXELS * rays_a_side,) * 2)
        self._target.show(self._screen.camera)

    def set_up(self, clouds, camera, to_sun):
        inputs, rays = self._inputs, camera.rays
        view = CameraView(camera.position_m, np.eye(3), rays, np.linalg.inv(rays).T, (1.0, 1.0))
        inputs.set_view(view, (PIXELS, PIXELS))
        inputs.uniforms.set(acron_to_light=to_sun)
        heroes = inputs.set_clouds(clouds, _shadows(clouds, tuple(to_sun)), view).heroes
        if heroes not in self._programs:
            variant = {"HEROES": heroes, "DISTANT": 0, "DECKS": 0, "CUMULI": 0}
            header = programs.source_header(self._defines | variant)
            vertex = (SHADERS / "common/screen.vert").read_text("utf-8")
            sources = header + vertex, header + self._fragment
            self._programs[heroes] = p3d.Shader.make(p3d.Shader.SL_GLSL, *sources)
        self._screen.triangle.set_shader(self._programs[heroes])

    def draw(self):
        """Return the radiance for each unit of irradiance, and the opacity, as [row, column]."""
        self._screen.triangle.set_shader_inputs(**self.terms)
        self._target.buffer.engine.render_frame()
        programs.check_programs(
            ("direct_light.frag", program) for program in self._programs.values()
        )
        rays = self._target.read()
        return binned(rays[..., 0], self._rays_a_side), binned(rays[..., 3], self._rays_a_side)

    def close(self):
        self._target.destroy()
        self._inputs.release()


def binned(pictures, side):
    """Return the means of squares of pixels."""
    *others, rows, columns = pictures.shape
    return pictures.reshape(*others, rows // side, side, columns // side, side).mean((-3, -1))
