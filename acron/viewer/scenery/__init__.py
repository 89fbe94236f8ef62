"""A place to fly over. It is an ordinary scene, lit only through the weather's public includes."""

from collections.abc import Sequence

from direct.showbase.ShowBase import ShowBase
from panda3d.core import NodePath

from acron.render.lighting import key_light
from acron.terrain import Terrain
from acron.viewer.scenery.covers import cover_inputs, map_inputs
from acron.viewer.scenery.farm import YARD_REACH_M, Farm
from acron.viewer.scenery.ground import BareGround, Ground
from acron.viewer.scenery.lake import Lake
from acron.viewer.scenery.palette import land_inputs
from acron.viewer.scenery.shadows import Shadows
from acron.viewer.scenery.town import Houses
from acron.viewer.scenery.trees import plant_trees
from acron.world import Snapshot


class Scenery:
    """Builds a terrain under `base.render`. Attach the weather first."""

    def __init__(self, base: ShowBase, terrain: Terrain) -> None:
        self._root = root = NodePath("scenery")
        self._terrain = terrain
        self._bare = self._farmland = None
        self._followers: list[Ground | Houses] = []
        is_painted = bool(terrain.chart or terrain.patches)
        if terrain.is_farmland or is_painted:
            root.set_shader_inputs(**land_inputs())
            ground = Ground(root, terrain.heights, _ground_shaders(terrain), terrain.is_farmland)
            self._followers.append(ground)
        else:
            self._bare = BareGround(root)
        if is_painted:
            root.set_shader_inputs(**cover_inputs(terrain))
            self._followers.append(Houses(root, terrain))
        if terrain.is_farmland:
            self._farmland = _Farmland(base, root, terrain)
        elif is_painted:
            root.set_shader_inputs(**map_inputs(terrain))
        root.set_z(terrain.lift_m)
        root.reparent_to(base.render)
        self.roofs = self._farmland.farm.roofs() if self._farmland else []

    def update(
        self, snapshot: Snapshot, camera_position_m: Sequence[float], afresh: bool = False
    ) -> None:
        """Follow the camera and the weather, before each frame. `afresh` reuses no old shadows."""
        x_m, y_m, z_m = map(float, camera_position_m)
        if self._bare:
            self._bare.follow(x_m, y_m)
            return
        # The land repeats, so all of it is drawn about the nearest repeat of the site.
        period_m, lift_m = self._terrain.period_m, self._terrain.lift_m
        site_x_m, site_y_m = (round(at / period_m) * period_m for at in (x_m, y_m))
        self._root.set_pos(site_x_m, site_y_m, lift_m)
        from_site_m = x_m - site_x_m, y_m - site_y_m, z_m - lift_m
        for follower in self._followers:
            follower.follow(*from_site_m)
        if self._farmland:
            self._farmland.update(snapshot, *from_site_m, afresh)

    def destroy(self) -> None:
        if self._farmland:
            self._farmland.shadows.destroy()
        self._root.remove_node()


def _ground_shaders(terrain: Terrain) -> tuple[str, str]:
    if not terrain.is_farmland:
        return "mapped_ground", "mapped_ground"
    return ("patched_ground", "patched_ground") if terrain.patches else ("ground", "distant_ground")


class _Farmland:
    """What stands on the farmland, and its lakes."""

    def __init__(self, base: ShowBase, root: NodePath, terrain: Terrain) -> None:
        self._lake = Lake(root)
        self.shadows = Shadows(base, root, YARD_REACH_M)
        self.farm = Farm(root, self.shadows.casters)
        trees = plant_trees(root, self.shadows.casters, self.farm.trees(), terrain.covers)
        self._squares = [*trees, self.farm.neighbours]

    def update(self, snapshot: Snapshot, x_m: float, y_m: float, z_m: float, afresh: bool) -> None:
        self.farm.update(snapshot)
        self._lake.update(snapshot)
        for squares in self._squares:
            squares.follow(x_m, y_m, z_m)
        to_light = key_light(snapshot).toward
        self.shadows.update(to_light, x_m, y_m, z_m, afresh)
