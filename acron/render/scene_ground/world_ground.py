"""Gives a world the ground of the scene that shows it."""

from dataclasses import replace

from panda3d import core as p3d

from acron.render.scene_ground.scan import GroundScanner
from acron.terrain.scene_ground import SceneGround
from acron.world import World


class WorldGround:
    """Passes scans to a world. `level_m` is the scene's height at the site, if the host gave it."""

    def __init__(
        self,
        world: World,
        scene: p3d.NodePath,
        metres_per_unit: float,
        level_m: float | None,
        draws_terrain: bool,
    ) -> None:
        self._world, terrain = world, world.scenario.terrain
        self.elevation_m = terrain.land.site_elevation_m
        is_at_sea_level = terrain.kind == "flat" and terrain.elevation_m is None
        if level_m is None and (draws_terrain or terrain.land.chart or is_at_sea_level):
            level_m = self.elevation_m
        self._scanner = GroundScanner(scene, metres_per_unit, self.elevation_m, level_m)
        self._scans = not draws_terrain and terrain.height_map is None
        self._ground: SceneGround | None = world.terrain.scene
        self._sent: tuple[SceneGround, float] | None = None
        self._is_pending = False

    @property
    def plain_m(self) -> float | None:
        """The scene's height at the site's elevation, or None if there is nothing to go by."""
        return self._scanner.latest.plain_m

    @property
    def awaits_geometry(self) -> bool:
        return self._scans and not self._scanner.has_geometry

    def scan_now(self, waits_for_rest: bool = False) -> None:
        if self._scans:
            self._scanner.scan_now(waits_for_rest)

    def advance(self) -> None:
        if self._scans:
            self._scanner.advance()

    def send_to_world(self, bearing_deg: float) -> None:
        """Tell the world of any change, which it takes up with its next step."""
        found = self._scanner.latest.ground
        is_lost = self._scans and not self._world.terrain.scene  # as when another weather lets go
        if is_lost or self._sent != (found, bearing_deg):
            self._sent = found, bearing_deg
            ground = replace(found, bearing_deg=bearing_deg) if self._scans else None
            if not (ground and self._ground and ground.matches(self._ground)):
                self._ground = ground
            self._world.set_ground(self._ground)
            self._is_pending = True

    def flush(self) -> None:
        """Have the world take up the last change now."""
        if self._is_pending and self._world.terrain.scene is not self._ground:
            self._world.step(0.0)
        self._is_pending = False

    def close(self) -> None:
        """Stop scanning. From its next step, the world has its scenario's land again."""
        self._scanner.close()
        self._world.set_ground(None)
