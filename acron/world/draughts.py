"""The vertical wind and the turbulence of storm cells. The shapes are tuned, not solved for."""

from typing import NamedTuple

import numpy as np

from acron.core.conditions import Values
from acron.physics.curves import smoothstep
from acron.site.storm import GUST_FRONT_RADII, rain_darkness
from acron.world.storms import Living

_UPDRAUGHT_MPS_PER_M = 0.0025  # of the cloud's depth
_INFLOW_MPS = 3.0  # under a base that does not rain yet
_DOWNDRAUGHT_MPS = 11.0  # in the heaviest shaft
_FRONT_LIFT_MPS = 5.0
_LEVEL_BELOW_M = 10.0


class Draughts(NamedTuple):
    up_mps: Values
    turbulence: Values  # 0 or more

    def plus(self, other: "Draughts") -> "Draughts":
        return Draughts(self.up_mps + other.up_mps, self.turbulence + other.turbulence)


def draughts(
    storms: Living, x_m: Values, y_m: Values, above_ground_m: Values, above_base_m: Values
) -> Draughts:
    """Air rises in a cell's tower and at its gust front, and sinks in its shaft."""
    up_mps = turbulence = 0.0 * above_ground_m
    for storm, stage in storms:
        radii = np.hypot(x_m - stage.x_m, y_m - stage.y_m) / (storm.cell.radius_m * stage.scale)
        if not (radii < GUST_FRONT_RADII + 0.25).any():
            continue
        depth_m = storm.cloud.depth_m * stage.scale
        height = above_base_m / depth_m
        force = rain_darkness(stage.aloft_mm_h)
        core = 1.0 - smoothstep(0.15, 0.8, radii)

        tower = smoothstep(-0.05, 0.5, height) * (1.0 - smoothstep(0.65, 1.05, height))
        inflow = (1.0 - force) * (1.0 - smoothstep(0.0, 0.3, height))
        rising_mps = stage.vigour * (_UPDRAUGHT_MPS_PER_M * depth_m * tower + _INFLOW_MPS * inflow)
        # As the updraught fails, the downdraught reaches up through the cloud.
        shaft = 1.0 - smoothstep(0.0, 0.7 - 0.5 * stage.vigour, height)
        sinking_mps = _DOWNDRAUGHT_MPS * force * shaft

        shallow = force * (1.0 - smoothstep(600.0, 2000.0, above_ground_m))
        front = shallow * (1.0 - smoothstep(0.0, 0.3, np.abs(radii - GUST_FRONT_RADII + 0.1)))
        free_mps = core * (rising_mps - sinking_mps) + _FRONT_LIFT_MPS * front
        up_mps = up_mps + free_mps * smoothstep(_LEVEL_BELOW_M, 600.0, above_ground_m)

        body = (1.0 - smoothstep(0.5, 1.1, radii)) * (rising_mps + sinking_mps) / 25.0
        pool = shallow * (1.0 - smoothstep(1.0, GUST_FRONT_RADII, radii))
        turbulence = turbulence + body + 0.2 * pool + 0.6 * front
    return Draughts(up_mps, turbulence)
