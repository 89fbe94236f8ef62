"""The lakes' flooding and waves, from the river's rise and the wind."""

import math

from panda3d.core import LVecBase3f, NodePath, PTA_LVecBase3f

from acron.effects import wave_height_m
from acron.world import Snapshot

_FETCH_M = 1400.0
_FLAT_SHORE_M = 72.0  # farmland.glsl knows the distance to the water no further inland
_HALF_FLOODED_M = 0.4  # of the river's rise


class Lake:
    """The lakes' shader input. The shore is almost level, so a rise spreads silty water over it."""

    def __init__(self, parent: NodePath) -> None:
        self._lake = PTA_LVecBase3f.empty_array(1)
        parent.set_shader_input("lake", self._lake)

    def update(self, snapshot: Snapshot) -> None:
        rise_m = snapshot.land.river_rise_m
        flooded = rise_m / (rise_m + _HALF_FLOODED_M)
        waves_m = wave_height_m(math.hypot(*snapshot.steady_wind_mps), _FETCH_M)
        self._lake[0] = LVecBase3f(_FLAT_SHORE_M * flooded, flooded * flooded, waves_m)
