"""Marks a plain scene's colour textures as sRGB, or the weather's linear light would pale them."""

from typing import Any

from panda3d import core as p3d

from acron.render.host.display_region import net_shader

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


def _reformat(texture: p3d.Texture, new_format: Any, shown: bool = True) -> None:
    if shown:
        texture.get_ram_image()  # Read back now, or Panda3D would show a thumbnail meanwhile.
    texture.format = new_format
    texture.release_all()  # The driver's copy would keep the old one.


class SrgbTextures:
    def __init__(self, scene: p3d.NodePath) -> None:
        self._scene = scene
        self._own_formats: dict[p3d.Texture, Any] = {}
        self._in_use: set[tuple[int, str]] | None = None

    def follow(self) -> None:
        """Restore the textures that the host has dropped, and mark any that it has taken up."""
        pooled = set(p3d.TexturePool.find_all_textures())
        in_use = set()
        for texture in pooled | self._own_formats.keys():
            # Python has no weak reference to a texture. The pool and each of our sets count one.
            if texture.get_ref_count() > 2 * (texture in pooled) + (texture in self._own_formats):
                in_use.add((hash(texture), texture.name))
            elif texture in self._own_formats:
                _reformat(texture, self._own_formats.pop(texture), shown=False)
        if self._in_use is None or in_use - self._in_use:
            self._mark_scene()
        self._in_use = in_use

    def restore(self) -> None:
        while self._own_formats:
            _reformat(*self._own_formats.popitem())

    def _mark_scene(self) -> None:
        """Mark colour textures. What a host's own shader reads may not be colour, and stays."""
        for node in self._scene.find_all_matches("**/+GeomNode"):
            if net_shader(node) is None:
                for stage in node.find_all_texture_stages():
                    if stage.mode in _COLOUR_MODES:
                        for texture in node.find_all_textures(stage):
                            self._mark(texture)

    def _mark(self, texture: p3d.Texture) -> None:
        from_file = texture.has_fullpath() and texture.component_width == 1
        if from_file and texture.format in _SRGB_FORMATS:
            self._own_formats[texture] = texture.format
            _reformat(texture, _SRGB_FORMATS[texture.format])
