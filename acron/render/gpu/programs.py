"""Builds the GLSL programs, and notices when one does not compile."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict

from panda3d.core import Filename, NodePath, Shader, ShaderAttrib, get_model_path

from acron.core.errors import GraphicsError
from acron.core.paths import SHADERS
from acron.render.gpu import llvmpipe
from acron.render.gpu.shader_constants import SHADER_CONSTANTS
from acron.render.quality import Quality

_FOLDER = Filename.from_os_specific(str(SHADERS))
_LOOPING = ("cloud/march.frag", "air/air.frag", "overlay/debug.frag")
_FEW_VERTICES = ("common/screen.vert", "scene/ground_plane.vert", "overlay/rainbow.vert")

MOST_PROGRAMS = 48  # enough for every number of storms at one preset
_used: dict[Shader, None] = {}  # the longest unused first


def publish_includes() -> None:
    """Let a host's shaders include "acron/surface.glsl"."""
    if _FOLDER not in get_model_path().directories:
        get_model_path().append_directory(_FOLDER)


def _literal(value: object) -> str:
    if isinstance(value, tuple):
        return f"vec{len(value)}{value}"
    return repr(int(value) if isinstance(value, bool) else value)


def defines_for(quality: Quality) -> dict[str, object]:
    """The preset, and the constants that Python and GLSL share."""
    preset = {name.upper(): value for name, value in asdict(quality).items() if name != "name"}
    return SHADER_CONSTANTS | preset


def load_program(
    vertex: str, fragment: str, defines: Mapping[str, object], in_software: bool
) -> Shader:
    header = "".join(f"#define {name} {_literal(value)}\n" for name, value in defines.items())
    sources = [
        f'#version 330\n{header}#pragma include "{_FOLDER}/{name}"\n' for name in (vertex, fragment)
    ]
    program = Shader.make(Shader.SL_GLSL, *sources)
    if program is None:
        raise GraphicsError(f"the shader {fragment} could not be read from {SHADERS}")
    if not in_software:
        return program
    sources = [program.get_text(stage) for stage in (Shader.ST_vertex, Shader.ST_fragment)]
    if fragment in _LOOPING:
        sources[1] = llvmpipe.hoist_uniforms(sources[1])
    elif vertex in _FEW_VERTICES:
        sources = list(llvmpipe.uniforms_as_varyings(*sources))
    return Shader.make(Shader.SL_GLSL, *sources)


def load_shader(folder: str, vertex: str, fragment: str) -> Shader:
    """A program from two files in a folder of shaders/."""
    paths = [SHADERS / folder / name for name in (f"{vertex}.vert", f"{fragment}.frag")]
    shader = Shader.load(Shader.SL_GLSL, *(Filename.from_os_specific(str(path)) for path in paths))
    if shader is None:
        raise GraphicsError(
            f"cannot read {paths[0]}, {paths[1]} or their includes: attach the weather first"
        )
    return shader


def note_use(program: Shader) -> None:
    """Panda3D never frees a program, and on a software driver each takes megabytes."""
    _used[program] = _used.pop(program, None)
    if len(_used) > MOST_PROGRAMS:
        oldest = next(iter(_used))
        oldest.release_all()
        del _used[oldest]


def is_held(program: Shader) -> bool:
    return program in _used


def scene_programs(scene: NodePath) -> Iterator[tuple[str, Shader]]:
    """The host's own shaders that use our includes."""
    for path in scene.find_all_matches("**"):
        attrib = path.get_attrib(ShaderAttrib)
        shader = attrib.shader if isinstance(attrib, ShaderAttrib) else None
        if shader and "acron_" in shader.get_text(Shader.ST_fragment):
            yield f"the scene's shader {shader.get_filename(Shader.ST_fragment)}", shader


def check_programs(programs: Iterable[tuple[str, Shader]]) -> None:
    """Panda3D compiles a shader when it first draws with it, and on failure only sets a flag."""
    if failed := sorted({name for name, program in programs if program.get_error_flag()}):
        raise GraphicsError(
            f"this graphics driver could not compile {', '.join(failed)}; "
            "its own message is printed above"
        )
