"""The smoke of the farmhouse's chimney."""

import math

import numpy as np
from panda3d.core import (
    ColorWriteAttrib,
    LVecBase3f,
    NodePath,
    PTA_LVecBase3f,
    TransparencyAttrib,
)

from acron.core.random import uniforms
from acron.effects import smoke_dispersal_index
from acron.viewer.scenery.resources import load_shader, make_mesh, set_box
from acron.world import Snapshot

_PUFFS = 80
_REACH_M = 110.0  # more than smoke.vert carries a puff
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


class Smoke:
    """A plume of blended billboards. It needs the weather attached with `transparency=True`."""

    def __init__(self, parent: NodePath, chimney_m: LVecBase3f) -> None:
        vertices = np.empty((_PUFFS, 4, 7))
        vertices[..., :2] = _CORNERS
        vertices[..., 2] = np.arange(_PUFFS)[:, None] / _PUFFS
        vertices[..., 3:] = uniforms(0, "smoke", _PUFFS, 1, 4)
        triangles = 4 * np.arange(_PUFFS)[:, None] + (0, 1, 2, 0, 2, 3)
        puffs = make_mesh("puffs", vertices, triangles, ("randoms",))
        set_box(puffs, (-_REACH_M, -_REACH_M, -10), (_REACH_M, _REACH_M, 40))

        self._plume = PTA_LVecBase3f.empty_array(1)
        root = parent.attach_new_node("smoke")
        root.set_pos(chimney_m)
        root.set_shader(load_shader("farm", "smoke", "smoke"))
        root.set_shader_input("plume", self._plume)
        root.set_transparency(TransparencyAttrib.M_premultiplied_alpha)
        root.set_two_sided(True)
        # Puffs must not hide each other, yet the weather needs their depth, to put fog and rain in
        # front of them. So they are drawn twice.
        colour, depth = root.attach_new_node("colour"), root.attach_new_node("depth")
        colour.set_depth_write(False)
        depth.set_attrib(ColorWriteAttrib.make(ColorWriteAttrib.C_off))
        for order, part in enumerate((colour, depth)):
            part.set_bin("fixed", order)
            puffs.instance_to(part)

    def update(self, snapshot: Snapshot) -> None:
        # A gust would swing the whole plume at once, like a rod.
        east_mps, north_mps = snapshot.steady_wind_mps
        site = snapshot.site
        lingering = smoke_dispersal_index(
            site.air_c,
            site.relative_humidity,
            math.hypot(east_mps, north_mps),
            turbulence=site.storm_darkness,
            rain_mm_h=site.precipitation_mm_h,
        )
        self._plume[0] = LVecBase3f(east_mps, north_mps, lingering)
