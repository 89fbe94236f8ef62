"""Rewrites shaders for Mesa's llvmpipe, where reading a uniform costs as much as ten additions.

llvmpipe reads a uniform again wherever the source does, even in each iteration of a loop, but a
flat input from the vertex stage is free. The picture stays the same.
"""

import re

from panda3d.core import GraphicsStateGuardian

# Long arrays are left alone: their copies would cost more than they save.
_UNIFORM = re.compile(r"^uniform (float|vec\d) (\w+)(\[\d\])?;", re.M)
_FLAT = "flat in {0} held_{1};\n#define {1} held_{1}\n"


def is_driver(gsg: GraphicsStateGuardian) -> bool:
    """Return whether llvmpipe is the driver, and so the passes are to be rewritten."""
    return gsg.driver_renderer.startswith("llvmpipe")


def hoist_uniforms(fragment: str) -> str:
    """Rewrite a fragment shader to read every uniform before `main`, and so outside its loops."""

    def held(found: re.Match[str]) -> str:
        kind, name, length = found.groups("")
        parts = [f"{name}[{index}]" for index in range(int(length[1:-1]))] if length else [name]
        # The compiler would move a plain copy back to where it is used.
        values = ", ".join(f"{part} * gl_FragCoord.w" for part in parts)
        copy = f"{kind} held_{name}{length} = {kind}{length}({values});"
        return f"{found[0]} {copy}\n#define {name} held_{name}\n"

    return _UNIFORM.sub(held, fragment)


def uniforms_as_varyings(vertex: str, fragment: str) -> tuple[str, str]:
    """Pass all uniforms but arrays through the vertex stage, which has room for 128 floats."""
    plain = [(kind, name) for kind, name, length in _UNIFORM.findall(fragment) if not length]
    own = {name for _, name, _ in _UNIFORM.findall(vertex)}
    declared = "".join(
        ("" if name in own else f"uniform {kind} {name};") + f"flat out {kind} held_{name};\n"
        for kind, name in plain
    )
    # The linker would see through a plain copy, and undo it.
    copies = "".join(f"held_{name} = {name} * min(gl_VertexID + 1, 1);\n" for _, name in plain)
    vertex = vertex.replace("void main() {", f"{declared}void main() {{\n{copies}")
    fragment = _UNIFORM.sub(
        lambda found: found[0] if found[3] else _FLAT.format(*found.groups()),
        fragment,
    )
    return vertex, fragment
