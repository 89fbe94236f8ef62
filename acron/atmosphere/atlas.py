"""Cloud volumes packed as texels, in 3-D textures whose slots are stacked along z."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere.volume_shape import VolumeShape, read_only
from acron.core.checks import checked_count
from acron.core.errors import InputError
from acron.core.jit.kernels import fast_kernel

if TYPE_CHECKING:
    from panda3d.core import Texture

LIGHT_RANGE_M = 16_000.0
LIGHT_UNIT_M = 8.0  # the packed light is linear well below this depth and logarithmic above it
MAX_LAYERS = 2048  # the side of a 3-D texture that desktop drivers accept
MAX_BYTES = 2**31 - 1  # Panda3D counts a texture's bytes in an int

# What an unwritten slot holds; zeros would say that it is deep inside a cloud.
_CLEAR_AIR: NDArray[Any] = np.array([0, 0, 255, 0], np.uint8).view(np.uint32)
_CODES_PER_OCTAVE = 65535.0 / math.log2(1.0 + LIGHT_RANGE_M / LIGHT_UNIT_M)


def shape_texels(shape: VolumeShape) -> NDArray[np.uint8]:
    """Pack a shape as uint8[z, y, x, 4], in Panda3D's BGRA: type, profile, distance, inside.

    The distance is 0.5 + d / (2 `distance_range_m`), rounded down so that a ray never skips cloud.
    """
    texels = np.empty((*shape.profile.shape, 4), np.uint8)
    _pack_shape(
        read_only(shape.distance_m).ravel(),
        read_only(shape.profile).ravel(),
        read_only(shape.cloud_type).ravel(),
        127.5 / shape.distance_range_m,
        texels.view("<u4").ravel(),
    )
    return texels


def light_texels(depth_m: NDArray[np.float32]) -> NDArray[np.uint16]:
    """Pack depths as uint16: log2(1 + depth / 8 m), as a share of its value at `LIGHT_RANGE_M`."""
    texels = np.empty(depth_m.shape, np.uint16)
    _pack_light(read_only(np.asarray(depth_m, np.float32)).ravel(), texels.ravel())
    return texels


def write_slot(
    texture: "Texture", texels: NDArray[np.uint8 | np.uint16], slot: int = 0, slots: int = 1
) -> None:
    """Copy shape or light texels into a slot. A texture of another layout is set up afresh."""
    from panda3d.core import SamplerState, Texture

    component: Any
    if texels.dtype == np.uint8 and texels.shape[3:] == (4,):
        component, layout, empty = Texture.T_unsigned_byte, Texture.F_rgba8, _CLEAR_AIR
    elif texels.dtype == np.uint16 and texels.ndim == 3:
        component, layout, empty = Texture.T_unsigned_short, Texture.F_r16, np.zeros(1, "u2")
    else:
        raise InputError(f"{texels.dtype}{texels.shape} are neither shape nor light texels")
    nz, ny, nx = texels.shape[:3]
    slots = checked_count("slots", slots, 1, min(MAX_LAYERS // nz, MAX_BYTES // texels.nbytes))
    slot = checked_count("slot", slot, 0, slots - 1)
    is_set_up = (
        texture.has_ram_image()
        and texture.get_texture_type() == Texture.TT_3d_texture
        and (texture.get_component_type(), texture.get_format()) == (component, layout)
        and (texture.get_x_size(), texture.get_y_size()) == (nx, ny)
        and texture.get_z_size() == nz * slots
    )
    if not is_set_up:
        texture.setup_3d_texture(nx, ny, nz * slots, component, layout)
        texture.wrap_u = texture.wrap_v = texture.wrap_w = SamplerState.WM_clamp
        texture.minfilter = texture.magfilter = SamplerState.FT_linear
    texture.set_keep_ram_image(True)  # or the other slots would be lost at the first upload
    ram_image: Any = texture.modify_ram_image()
    atlas = np.frombuffer(ram_image, texels.dtype)
    if not is_set_up and slots > 1:
        atlas.view(empty.dtype).fill(empty[0])
    atlas.reshape(slots, *texels.shape)[slot] = texels


@fast_kernel
def _pack_shape(
    distance_m: NDArray[np.float32],
    profile: NDArray[np.uint8],
    cloud_type: NDArray[np.uint8],
    codes_per_m: float,
    texels: NDArray[np.uint32],
) -> None:
    for index in range(len(texels)):
        distance = np.int32(min(max(127.5 + distance_m[index] * codes_per_m, 0.0), 255.0))
        inside = 255 if distance_m[index] < 0.0 else 0
        texels[index] = cloud_type[index] | profile[index] << 8 | distance << 16 | inside << 24


@fast_kernel
def _pack_light(depth_m: NDArray[np.float32], texels: NDArray[np.uint16]) -> None:
    """Pack depths, with a log2 made of the exponent's bits and a short series, which vectorises."""
    f32 = np.float32
    for index in range(len(texels)):
        depth = min(max(depth_m[index], f32(0.0)), f32(LIGHT_RANGE_M))
        bits = f32(f32(1.0) + depth * f32(1.0 / LIGHT_UNIT_M)).view(np.int32)
        mantissa = np.int32(bits & 0x7FFFFF | 0x3F800000).view(np.float32)
        ratio = (mantissa - f32(1.0)) / (mantissa + f32(1.0))  # log(m) = 2 artanh(ratio)
        square = ratio * ratio
        series = f32(1 / 5) + square * (f32(1 / 7) + square * f32(1 / 9))
        series = f32(1.0) + square * (f32(1 / 3) + square * series)
        octaves = f32(np.int32((bits >> 23) - 127)) + f32(2.0 / math.log(2.0)) * ratio * series
        texels[index] = np.int32(octaves * f32(_CODES_PER_OCTAVE) + f32(0.5))
