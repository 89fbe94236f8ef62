"""Checks of what the graphics driver can do, and the preset that suits it."""

from panda3d.core import GraphicsStateGuardian

from acron.core.errors import GraphicsError, InputError

_SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "basic render", "software")
_INTEGRATED = ("intel", "radeon graphics", "radeon(tm) graphics", "vega", "mali", "adreno", "v3d")


def check_driver(gsg: GraphicsStateGuardian) -> None:
    glsl = gsg.get_driver_shader_version_major(), gsg.get_driver_shader_version_minor()
    needs = {
        "GLSL 3.30": glsl >= (3, 30),
        "3-D textures": gsg.get_supports_3d_texture(),
        "five render targets": gsg.get_max_color_targets() >= 5,
    }
    if missing := [need for need, met in needs.items() if not met]:
        raise GraphicsError(
            f"the graphics driver ({gsg.driver_renderer}, OpenGL {gsg.driver_version}) lacks "
            f"{' and '.join(missing)}. acron needs OpenGL 3.3; a game asks for it "
            "with the setting 'gl-version 3 3'."
        )


def check_threading(gsg: GraphicsStateGuardian) -> None:
    """Refuse Panda3D's threaded render pipeline.

    Our uniforms are arrays that are written in place, and Panda3D keeps no copy for a frame that
    another thread is still drawing. Blended objects are also told from the rest by their bins.
    """
    model = gsg.get_threading_model()
    if not model.is_default():
        raise InputError(
            f"the weather cannot be drawn under the setting 'threading-model {model.get_model()}'; "
            "leave it unset. The weather has threads of its own."
        )


def is_software(renderer: str) -> bool:
    return any(word in renderer.lower() for word in _SOFTWARE)


def suited_quality(renderer: str) -> str:
    """Return the preset for a driver, by the name that it gives itself."""
    if is_software(renderer):
        return "low"
    return "medium" if any(word in renderer.lower() for word in _INTEGRATED) else "high"
