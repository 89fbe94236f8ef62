"""Panda3D pads all buffers to powers of two by default, whatever their textures ask for."""

from typing import Any

from panda3d.core import ATS_none, ATS_unspecified, Texture


class _Padding:
    """The setting is the whole process's, so it stays off while any weather has a buffer."""

    def __init__(self) -> None:
        self._buffers = 0
        self._host_setting: Any = ATS_unspecified

    def hold_off(self) -> None:
        if not self._buffers:
            is_set = Texture.has_textures_power_2()
            self._host_setting = Texture.get_textures_power_2() if is_set else ATS_unspecified
        self._buffers += 1
        Texture.set_textures_power_2(ATS_none)

    def release(self) -> None:
        self._buffers -= 1
        if not self._buffers:
            Texture.set_textures_power_2(self._host_setting)


PADDING = _Padding()
