"""Marks a plain scene's colour textures as sRGB, or the weather's linear light would pale them."""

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


class Paints:
    def __init__(self, scene: p3d.NodePath) -> None:
        self._scene = scene
        self._marked: list[tuple[p3d.Texture, p3d.Texture._Format]] = []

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
            texture.format = own_format

    def _mark(self, texture: p3d.Texture) -> None:
        from_file = texture.has_fullpath() and texture.component_width == 1
        if from_file and texture.format in _SRGB_FORMATS:
            self._marked.append((texture, texture.format))
            texture.format = _SRGB_FORMATS[texture.format]
