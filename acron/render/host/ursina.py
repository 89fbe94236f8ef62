"""Ursina integration: replaces its stock shaders, which know no weather, and hides its sky."""

import sys
from typing import Any

from panda3d import core as p3d

from acron.render.gpu.programs import load_shader
from acron.render.host.display_region import net_shader

_STOCK_SHADERS = "unlit_with_fog_shader", "lit_with_shadows_shader"
_RESCAN_FRAMES = 30  # New entities are seen at once, and changes to old ones this often.


class UrsinaIntegration:
    def __init__(self, ursina: Any) -> None:
        self._ursina = ursina
        self._program = load_shader("hosts", "ursina", "ursina")
        self._shaded: set[p3d.NodePath] = set()
        self._skies: set[p3d.NodePath] = set()
        self._last_seen: object = None
        self._frame = 0
        ursina.scene.set_shader_inputs(texture_scale=(1.0, 1.0), texture_offset=(0.0, 0.0))
        self.update()  # at once, or its sky would be taken for ground

    def update(self) -> None:
        entities = self._ursina.scene.entities
        seen = len(entities), [*map(id, entities[-1:])], self._frame // _RESCAN_FRAMES
        self._frame += 1
        if seen != self._last_seen:
            self._last_seen = seen
            self._apply_to(
                [entity for entity in entities if not entity.is_empty() and entity.model]
            )

    def restore(self) -> None:
        self._apply_to([])
        for name in ("texture_scale", "texture_offset"):
            self._ursina.scene.clear_shader_input(name)

    def _apply_to(self, entities: list[Any]) -> None:
        modules = (sys.modules.get(f"ursina.shaders.{name}") for name in _STOCK_SHADERS)
        stock = [None] + [
            getattr(getattr(module, name), "_shader", None)
            for module, name in zip(modules, _STOCK_SHADERS, strict=True)
            if module
        ]
        # Copies of the paths, since Ursina empties its own when it destroys an entity.
        skies = {p3d.NodePath(e.model) for e in entities if isinstance(e, self._ursina.Sky)}
        shaded = {
            p3d.NodePath(entity.model)
            for entity in entities
            if self._ursina.scene.is_ancestor_of(entity)
            and not entity.unlit
            and net_shader(entity) in stock
        }
        for model in shaded - self._shaded:
            model.set_shader(self._program)
        for model in self._shaded - shaded:
            model.clear_shader()
        for model in skies - self._skies:
            model.hide()
        for model in self._skies - skies:
            model.show()
        self._shaded, self._skies = shaded, skies


def integrate_ursina(scene: p3d.NodePath) -> UrsinaIntegration | None:
    """Return the integration, or None if this is not an Ursina game's scene."""
    ursina = sys.modules.get("ursina")
    return UrsinaIntegration(ursina) if ursina and scene.is_ancestor_of(ursina.scene) else None
