"""Reading the programs that are drawn as they are written, with no defines."""

from panda3d.core import Filename, Shader

from acron.core.errors import GraphicsError
from acron.core.paths import SHADERS


def load_shader(folder: str, vertex: str, fragment: str) -> Shader:
    """A program from two files in a folder of shaders/."""
    paths = [SHADERS / folder / name for name in (f"{vertex}.vert", f"{fragment}.frag")]
    shader = Shader.load(Shader.SL_GLSL, *(Filename.from_os_specific(str(path)) for path in paths))
    if shader is None:
        raise GraphicsError(
            f"cannot read {paths[0]}, {paths[1]} or their includes: attach the weather first"
        )
    return shader
