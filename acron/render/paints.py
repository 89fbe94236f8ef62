"""Marks a plain scene's colour textures as sRGB, or the weather's linear light would pale them."""

from typing import Any

from panda3d import core as p3d

from acron.render.host import net_shader

_SRGB_FORMATS = {
    p3d.Texture.F_rgb: p3d.Texture.F_srgb,
    p3d.Texture.F_rgb8: p3d.Texture.F_srgb,
    p3d.Texture.F_rgba: p3d.Texture.F_srgb_alpha,
    p3d.Texture.F_rgba8: p3d.Texture.F_srgb_alpha,
}
_COLOUR_MODES = (
    p3d.TextureStage.M_modulate,
    p3d.TextureStage.M_modulate_glow,
    p3d.TextureStage.M_modulate_gloss,
    p3d.TextureStage.M_decal,
    p3d.TextureStage.M_replace,
)


def _reformat(texture: p3d.Texture, new_format: Any) -> None:
    texture.get_ram_image()  # Read back now, or Panda3D would show a thumbnail while it does so.
    texture.format = new_format
    texture.release_all()  # The driver's copy would keep the old one.


class Paints:
    def __init__(self, scene: p3d.NodePath) -> None:
        self._scene = scene
        self._marked: list[tuple[p3d.Texture, Any]] = []

    def mark(self) -> None:
        """What a host's own shader reads is left alone: it may not be colour."""
        for node in self._scene.find_all_matches("**/+GeomNode"):
            if net_shader(node) is None:
                for stage in node.find_all_texture_stages():
                    if stage.mode in _COLOUR_MODES:
                        for texture in node.find_all_textures(stage):
                            self._mark(texture)

    def restore(self) -> None:
        for texture, own_format in self._marked:
            _reformat(texture, own_format)

    def _mark(self, texture: p3d.Texture) -> None:
        from_file = texture.has_fullpath() and texture.component_width == 1
        if from_file and texture.format in _SRGB_FORMATS:
            self._marked.append((texture, texture.format))
            _reformat(texture, _SRGB_FORMATS[texture.format])
