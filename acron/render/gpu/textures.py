"""Uploads arrays to textures. Only the main thread may call these functions."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from panda3d.core import ATS_none, SamplerState, Texture

_FORMATS: dict[tuple[str, int], tuple[Any, int]] = {
    ("uint8", 1): (Texture.T_unsigned_byte, Texture.F_red),
    ("uint8", 2): (Texture.T_unsigned_byte, Texture.F_rg),
    ("uint8", 4): (Texture.T_unsigned_byte, Texture.F_rgba8),
    ("uint16", 1): (Texture.T_unsigned_short, Texture.F_r16),
    ("uint16", 2): (Texture.T_unsigned_short, Texture.F_rg16),
    ("uint16", 4): (Texture.T_unsigned_short, Texture.F_rgba16),
    ("float32", 4): (Texture.T_float, Texture.F_rgba32),
}


def as_array(panda_array: Any, dtype: DTypeLike) -> NDArray[Any]:
    """Return a view of a Panda3D array, which its type stubs do not know to be a buffer."""
    return np.frombuffer(panda_array, dtype)


def make_texture(name: str, repeating_axes: str = "") -> Texture:
    """Return a linearly filtered texture that ignores the host's global texture settings."""
    texture = Texture(name)
    texture.minfilter = texture.magfilter = SamplerState.FT_linear
    texture.anisotropic_degree = 1
    texture.auto_texture_scale = ATS_none
    texture.compression = Texture.CM_off
    for axis in "uvw":
        wrap = SamplerState.WM_repeat if axis in repeating_axes else SamplerState.WM_clamp
        setattr(texture, f"wrap_{axis}", wrap)
    return texture


def upload(texture: Texture, texels: NDArray[np.number], layered: bool = False) -> None:
    """Copy texels, [y, x, channel] or [z, y, x, channel], to a texture. Four channels are BGRA."""
    component, layout = _FORMATS[texels.dtype.name, texels.shape[-1]]
    kind: Any = Texture.TT_3d_texture if texels.ndim == 4 else Texture.TT_2d_texture
    kind = Texture.TT_2d_texture_array if layered else kind
    depth, height, width = (1, *texels.shape[:-1])[-3:]
    # Setting a texture up afresh makes the driver allocate it again.
    size = texture.x_size, texture.y_size, texture.z_size
    if (*size, texture.format) != (width, height, depth, layout):
        texture.setup_texture(kind, width, height, depth, component, layout)
    as_array(texture.modify_ram_image(), texels.dtype)[:] = texels.ravel()


def bgra(rgb: NDArray[np.floating]) -> NDArray[np.float32]:
    """Convert RGB values to float texels in Panda3D's channel order."""
    texels = np.ones((*rgb.shape[:-1], 4), np.float32)
    texels[..., 2::-1] = rgb
    return texels
