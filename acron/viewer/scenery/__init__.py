"""The demo scenery: an ordinary Panda3D scene, lit only through the public shader includes."""

from collections.abc import Sequence
from itertools import cycle

from direct.showbase.ShowBase import ShowBase
from panda3d.core import NodePath

from acron.render.gpu.driver import is_software
from acron.render.sky.lighting import key_light
from acron.terrain import Terrain
from acron.viewer.scenery.chunks import ChunkStreamer
from acron.viewer.scenery.farm import YARD_REACH_M, Farm, read_models
from acron.viewer.scenery.farmland_textures import land_inputs, land_texels
from acron.viewer.scenery.ground_mesh import GroundMesh
from acron.viewer.scenery.ground_shaders import ground_shaders
from acron.viewer.scenery.lake import Lake
from acron.viewer.scenery.painted_cover import cover_inputs, map_inputs
from acron.viewer.scenery.resources import preload_textures
from acron.viewer.scenery.shadow_maps import ShadowMaps
from acron.viewer.scenery.town import build_houses
from acron.viewer.scenery.trees import plant_trees
from acron.world import Snapshot

_SLOW_FRAMES = 4  # between updates of the lake, smoke, lamps and sun, when threaded


def prepare_land(terrain: Terrain) -> None:
    """Do the slowest part of building a `Scenery` ahead of time. Any thread may call this."""
    if terrain.is_farmland:
        land_texels()


def read_assets() -> None:
    """Load the scenery's textures and models ahead of time. Call it on the main thread."""
    preload_textures()
    read_models()


class Scenery:
    """A terrain's ground, trees and buildings under `base.render`. Attach the weather first.

    Plain flat terrain needs nothing: the weather draws level grass wherever a scene has none. If
    `threaded`, trees and houses are built by a worker, and may come a few frames late.
    """

    def __init__(self, base: ShowBase, terrain: Terrain, threaded: bool = False) -> None:
        self._root = root = NodePath("scenery")
        self._terrain = terrain
        self._ground = self._farmland = None
        chunks = []
        in_software = is_software(base.win.gsg.driver_renderer)
        is_painted = bool(terrain.chart or terrain.patches)
        if terrain.is_farmland or is_painted:
            root.set_shader_inputs(**land_inputs())
            shaders = ground_shaders(terrain, in_software)
            self._ground = GroundMesh(root, terrain.heights, shaders, terrain.is_farmland)
        if is_painted:
            root.set_shader_inputs(**cover_inputs(terrain))
            chunks.append(build_houses(root, terrain))
        if terrain.is_farmland:
            self._farmland = _Farmland(base, root, terrain, in_software, threaded)
            chunks += self._farmland.chunks
        elif is_painted:
            root.set_shader_inputs(**map_inputs(terrain))
        root.set_z(terrain.lift_m)
        root.reparent_to(base.render)
        self.roofs = self._farmland.farm.roofs() if self._farmland else []
        self._streamer = ChunkStreamer(chunks, threaded and bool(chunks))

    def update(
        self, snapshot: Snapshot, camera_position_m: Sequence[float], force_redraw: bool = False
    ) -> None:
        """Update before each frame. `force_redraw` redraws even valid shadow maps."""
        if not self._ground:
            return
        x_m, y_m, z_m = map(float, camera_position_m)
        # The land repeats, so all of it is drawn about the nearest repeat of the site.
        period_m, lift_m = self._terrain.period_m, self._terrain.lift_m
        site_x_m, site_y_m = (round(at / period_m) * period_m for at in (x_m, y_m))
        self._root.set_pos(site_x_m, site_y_m, lift_m)
        from_site_m = x_m - site_x_m, y_m - site_y_m, z_m - lift_m
        self._ground.follow(*from_site_m)
        casters_changed = self._streamer.follow(*from_site_m)
        if self._farmland:
            self._farmland.update(snapshot, from_site_m, casters_changed, force_redraw)

    def destroy(self) -> None:
        self._streamer.stop()
        if self._farmland:
            self._farmland.shadows.destroy()
        self._root.remove_node()


class _Farmland:
    """The farmland's farm, trees, lakes and shadow maps."""

    def __init__(
        self, base: ShowBase, root: NodePath, terrain: Terrain, in_software: bool, threaded: bool
    ) -> None:
        self._lake = Lake(root)
        self.shadows = ShadowMaps(base, root, YARD_REACH_M, throttled=in_software and threaded)
        self.farm = Farm(root, self.shadows.casters, in_software)
        trees = plant_trees(root, self.shadows.casters, self.farm.trees(), terrain.covers)
        self.chunks = [*trees, self.farm.neighbours]
        self._slow_turns = cycle(range(_SLOW_FRAMES if threaded else 1))
        self._to_light: Sequence[float] = ()

    def update(
        self,
        snapshot: Snapshot,
        camera_m: Sequence[float],
        casters_changed: bool,
        force_redraw: bool,
    ) -> None:
        if next(self._slow_turns) == 0 or force_redraw:
            self.farm.update(snapshot)
            self._lake.update(snapshot)
            self._to_light = key_light(snapshot).toward
        self.farm.turn_windsock(snapshot)
        self.shadows.update(self._to_light, camera_m, casters_changed, force_redraw)
