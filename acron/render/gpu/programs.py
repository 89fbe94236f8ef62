"""Loads GLSL programs, frees those long unused, and reports any that do not compile."""

from collections.abc import Iterable, Iterator

from panda3d.core import Filename, NodePath, Shader, ShaderAttrib, get_model_path

from acron.core.errors import GraphicsError
from acron.core.paths import SHADERS
from acron.render.gpu import llvmpipe

Defines = dict[str, float | tuple[float, ...]]

_FOLDER = Filename.from_os_specific(str(SHADERS))
_LOOPING = ("cloud/march.frag", "air/air.frag", "overlay/debug.frag")
_FEW_VERTICES = ("common/screen.vert", "scene/ground_plane.vert", "overlay/rainbow.vert")

MOST_PROGRAMS = 48  # enough for every number of storms at one preset
_used: dict[Shader, None] = {}  # least recently used first


def publish_includes() -> None:
    """Let a host's shaders include "acron/surface.glsl"."""
    if _FOLDER not in get_model_path().directories:
        get_model_path().append_directory(_FOLDER)


def _literal(value: object) -> str:
    if isinstance(value, tuple):
        return f"vec{len(value)}{value}"
    return repr(int(value) if isinstance(value, bool) else value)


def source_header(defines: Defines) -> str:
    """Return the lines that open a pass's source: the GLSL version, then the defines."""
    lines = (f"#define {name} {_literal(value)}\n" for name, value in defines.items())
    return "#version 330\n" + "".join(lines)


def load_program(vertex: str, fragment: str, defines: Defines, on_llvmpipe: bool) -> Shader:
    """Return a pass's program, from two files of `shaders/` that are compiled with defines."""
    header = source_header(defines)
    sources = [f'{header}#pragma include "{_FOLDER}/{name}"\n' for name in (vertex, fragment)]
    program = Shader.make(Shader.SL_GLSL, *sources)
    if program is None:
        raise GraphicsError(f"the shader {fragment} could not be read from {SHADERS}")
    if not on_llvmpipe:
        return program
    sources = [program.get_text(stage) for stage in (Shader.ST_vertex, Shader.ST_fragment)]
    if fragment in _LOOPING:
        sources[1] = llvmpipe.hoist_uniforms(sources[1])
    elif vertex in _FEW_VERTICES:
        sources = list(llvmpipe.uniforms_as_varyings(*sources))
    return Shader.make(Shader.SL_GLSL, *sources)


def load_shader(folder: str, vertex: str, fragment: str) -> Shader:
    """Return a program from two files in a folder of `shaders/`, as written, with no defines."""
    paths = [SHADERS / folder / name for name in (f"{vertex}.vert", f"{fragment}.frag")]
    shader = Shader.load(Shader.SL_GLSL, *(Filename.from_os_specific(str(path)) for path in paths))
    if shader is None:
        raise GraphicsError(
            f"cannot read {paths[0]}, {paths[1]} or their includes: attach the weather first"
        )
    return shader


def note_use(program: Shader) -> None:
    """Mark a program as used, and free the least recently used if there are too many.

    Panda3D never frees a program, and on a software driver each takes megabytes.
    """
    _used[program] = _used.pop(program, None)
    if len(_used) > MOST_PROGRAMS:
        oldest = next(iter(_used))
        oldest.release_all()
        del _used[oldest]


def is_held(program: Shader) -> bool:
    return program in _used


def scene_programs(scene: NodePath) -> Iterator[tuple[str, Shader]]:
    """Yield the host's own shaders that use our includes."""
    for path in scene.find_all_matches("**"):
        attrib = path.get_attrib(ShaderAttrib)
        shader = attrib.shader if isinstance(attrib, ShaderAttrib) else None
        if shader and "acron_" in shader.get_text(Shader.ST_fragment):
            yield f"the scene's shader {shader.get_filename(Shader.ST_fragment)}", shader


def check_programs(programs: Iterable[tuple[str, Shader]]) -> None:
    """Raise `GraphicsError` if any of the named programs failed to compile.

    Panda3D compiles a shader when it first draws with it, and on failure only sets a flag.
    """
    if failed := sorted({name for name, program in programs if program.get_error_flag()}):
        raise GraphicsError(
            f"this graphics driver could not compile {', '.join(failed)}; "
            "its own message is printed above"
        )
