"""The ground's shader variants, one for each level of detail."""

from functools import cache
from typing import NamedTuple

from panda3d.core import Shader

from acron.render.gpu.llvmpipe import uniforms_as_varyings
from acron.terrain import Terrain
from acron.viewer.scenery.farmland_textures import LAND_CONSTANTS
from acron.viewer.scenery.resources import load_shader

_VERSION = "#version 330\n"


class GroundShaders(NamedTuple):
    near: Shader
    distant: Shader
    horizon: Shader


def ground_shaders(terrain: Terrain, in_software: bool) -> GroundShaders:
    near, far = "near_farmland", "far_farmland"
    if not terrain.is_farmland:
        near = far = "user_map"
    elif terrain.patches:
        near = far = "patched_farmland"
    return GroundShaders(
        near=_program(
            "ground", "clipmap", near, in_software, storms_by_pixel=not terrain.is_farmland
        ),
        distant=_program("ground", "clipmap", far, in_software, storms_by_pixel=True),
        horizon=_program("ground", "clipmap", far, in_software, mottled=False),
    )


def yard_shader(in_software: bool) -> Shader:
    return _program("farm", "yard", "yard", in_software)


@cache
def _program(
    folder: str,
    vertex: str,
    fragment: str,
    in_software: bool,
    storms_by_pixel: bool = False,
    mottled: bool = True,
) -> Shader:
    plain = load_shader(folder, vertex, fragment)
    shared = LAND_CONSTANTS | {"STORMS_BY_PIXEL": int(storms_by_pixel), "MOTTLED": int(mottled)}
    vertex_source = _defined(plain.get_text(Shader.ST_vertex), **shared, VARYING="out", IN_VERTEX=1)
    pixel_source = _defined(plain.get_text(Shader.ST_fragment), **shared, VARYING="in", IN_VERTEX=0)
    if in_software:
        vertex_source, pixel_source = uniforms_as_varyings(vertex_source, pixel_source)
    return Shader.make(Shader.SL_GLSL, vertex_source, pixel_source)


def _defined(source: str, **defines: object) -> str:
    header = "".join(f"#define {name} {value}\n" for name, value in defines.items())
    return source.replace(_VERSION, _VERSION + header, 1)
