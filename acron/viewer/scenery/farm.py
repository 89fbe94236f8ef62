"""The farm at the site (yard, buildings, windsock, work lights), and neighbouring farmsteads."""

import math
from functools import cache, partial
from pathlib import Path

import gltf
import numpy as np
from panda3d.core import (
    Filename,
    LODNode,
    LVecBase3f,
    LVecBase4f,
    NodePath,
    PTA_float,
    PTA_LVecBase3f,
    PTA_LVecBase4f,
    TextureAttrib,
)

from acron.core.paths import ASSETS
from acron.terrain.farmland.relief import SITE_ELEVATION_M, SPACING_M
from acron.viewer.scenery.chunks import ChunkRecipe, farmland_chunks
from acron.viewer.scenery.ground_shaders import yard_shader
from acron.viewer.scenery.planting import FAR_DRAW_DISTANCE_M, Plants, farmsteads, plants
from acron.viewer.scenery.resources import (
    BILINEAR,
    YARD_BIN,
    grid_mesh,
    load_shader,
    load_texture,
    set_box,
    shadow_casting_node,
)
from acron.viewer.scenery.smoke import Smoke
from acron.world import Snapshot

YARD_REACH_M = SPACING_M  # the land is level this far each way from the site
_DETAIL_DISTANCE_M = 600.0
_SMOKE_DISTANCE_M = 3000.0
_BUILDINGS_DISTANCE_M = 6000.0
_FULL_SOCK_MPS = 7.7  # 15 knots, at which an airfield's windsock stands straight out
_DUSK = (math.sin(math.radians(2)), math.sin(math.radians(-1)))  # lamps off, lamps on
_STORM_DARKNESS = (0.25, 0.4)  # likewise, in storm darkness


class Farm:
    """The farm's models, built about the origin of `parent`, which is the site."""

    def __init__(self, parent: NodePath, casters: NodePath, in_software: bool) -> None:
        root = parent.attach_new_node("farm")
        root.set_z(SITE_ELEVATION_M)

        nodes_m = np.array([-YARD_REACH_M, 0, YARD_REACH_M])
        yard = grid_mesh("yard", nodes_m[None, :], nodes_m[:, None])
        yard.set_shader(yard_shader(in_software))
        yard.set_shader_input("yard", load_texture("yard", BILINEAR))
        yard.set_depth_offset(1)  # it lies in the plane of the ground, and must win
        yard.set_bin(YARD_BIN, 0)
        yard.reparent_to(root)

        buildings = shadow_casting_node("farm", "building", parent, casters)
        self._model = _load_model("farm")
        self._model.set_shader_input("placed_m", (0.0, 0.0))
        fine = _lod_node(self._model, _DETAIL_DISTANCE_M)
        self._model.find_all_matches("**/=fine=True").reparent_to(fine)
        site = buildings.attach_new_node("site")
        site.set_z(SITE_ELEVATION_M)
        self._model.reparent_to(_lod_node(site, _BUILDINGS_DISTANCE_M))

        self._farmsteads = [_load_model(f"steading{kind}") for kind in range(3)]
        self.neighbours = farmland_chunks(
            buildings, self._plan_neighbours, 128, FAR_DRAW_DISTANCE_M
        )

        self._windsock = PTA_LVecBase3f.empty_array(1)
        swivel_m = self._model.find("**/windsock").get_pos()
        sleeve = _load_model("windsock")
        sleeve.set_shader(load_shader("farm", "windsock", "building"))
        sleeve.set_shader_inputs(windsock=self._windsock, swivel_m=swivel_m)
        set_box(sleeve, swivel_m - LVecBase3f(4.5), swivel_m + LVecBase3f(4.5))
        sleeve.reparent_to(_lod_node(root, _DETAIL_DISTANCE_M))

        chimney_m = self._model.find("**/chimney").get_pos(self._model)
        self._smoke = Smoke(_lod_node(root, _SMOKE_DISTANCE_M), chimney_m)

        self._lamps_on = PTA_float.empty_array(1)
        lamps = PTA_LVecBase4f()
        for lamp in self._model.find_all_matches("**/lamp"):
            lamps.push_back(LVecBase4f(lamp.get_pos(), float(lamp.get_tag("power"))))
        parent.set_shader_inputs(lamps=lamps, lamps_on=self._lamps_on)

    def trees(self) -> Plants:
        """Return the trees that the farm's model marks."""
        marks = [
            (*tree.get_pos().xy, float(tree.get_tag("height_m")), float(tree.get_tag("kind")))
            for tree in self._model.find_all_matches("**/tree")
        ]
        x_m, y_m, height_m, kind = np.array(marks).T
        return plants(
            x_m, y_m, height_m, kind, np.arange(len(marks)) * 0.618 % 1, FAR_DRAW_DISTANCE_M
        )

    def roofs(self) -> list[NodePath]:
        """Return hidden rectangles over the floors that the model marks as sheltered."""
        roofs = []
        for mark in self._model.find_all_matches("**/shelter"):
            x_m, y_m = (
                float(mark.get_tag(side)) * np.array([-0.5, 0.5])
                for side in ("width_m", "length_m")
            )
            roofs.append(grid_mesh("roof", x_m[None, :], y_m[:, None]))
            roofs[-1].reparent_to(mark)
            mark.hide()
        return roofs

    def turn_windsock(self, snapshot: Snapshot) -> None:
        east_mps, north_mps = snapshot.wind_mps
        downwind = math.atan2(north_mps, east_mps)
        filled = min(math.hypot(east_mps, north_mps) / _FULL_SOCK_MPS, 1.0)
        self._windsock[0] = LVecBase3f(math.cos(downwind), math.sin(downwind), filled)

    def update(self, snapshot: Snapshot) -> None:
        self._smoke.update(snapshot)
        self._lamps_on[0] = max(
            _ramp(snapshot.to_sun[2], *_DUSK), _ramp(snapshot.site.storm_darkness, *_STORM_DARKNESS)
        )

    def _plan_neighbours(self, column: int, row: int, plots: int) -> ChunkRecipe:
        farms = farmsteads(column, row, plots).tolist()
        return partial(self._neighbours, farms) if farms else None

    def _neighbours(self, farms: list[list[float]]) -> NodePath:
        chunk = NodePath("neighbours")
        for x_m, y_m, z_m, random in farms:
            farmstead = self._farmsteads[int(random * len(self._farmsteads))].copy_to(chunk)
            farmstead.set_pos(x_m, y_m, z_m)
            farmstead.set_shader_input("placed_m", (x_m, y_m))
        return chunk


def _ramp(value: float, zero_at: float, one_at: float) -> float:
    return min(max((value - zero_at) / (one_at - zero_at), 0.0), 1.0)


def _lod_node(parent: NodePath, distance_m: float) -> NodePath:
    """Return a node that is drawn only while the camera is within `distance_m` of the site."""
    switch = LODNode("switch")
    switch.add_switch(distance_m, 0)
    return parent.attach_new_node(switch).attach_new_node(f"within {distance_m:.0f} m")


def _load_model(name: str) -> NodePath:
    return read_models()[name].copy_to(NodePath())


@cache
def read_models() -> dict[str, NodePath]:
    return {path.stem: _read_model(path) for path in ASSETS.glob("*.glb")}


def _read_model(path: Path) -> NodePath:
    model = NodePath(gltf.load_model(Filename.from_os_specific(str(path))))
    # The loader gives plain materials stand-in textures, which would be bound for nothing.
    model.set_attrib(TextureAttrib.make_all_off(), 1)
    for part in model.find_all_matches("**/=seam_depth"):
        tags = ("upright_seams_per_m", "level_seams_per_m", "seam_depth")
        part.set_shader_input("seams", tuple(float(part.get_tag(tag)) for tag in tags))
    return model
