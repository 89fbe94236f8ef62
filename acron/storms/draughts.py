"""The updraught, downdraught and gust-front lift of storm cells. Their shapes are tuned."""

from acron.core.arrays import Record, Records
from acron.core.interpolation import smoothstep
from acron.core.jit.kernels import float_record, formula, records
from acron.storms.storm import LivingStorms
from acron.storms.surface import GUST_FRONT_RADII, rain_darkness

_UPDRAUGHT_MPS_PER_M = 0.0025  # of the cloud's depth
_INFLOW_MPS = 3.0  # under a base that does not rain yet
_DOWNDRAUGHT_MPS = 11.0  # in the heaviest shaft
_FRONT_LIFT_MPS = 5.0
_LEVEL_BELOW_M = 10.0  # above the ground: lower air moves only horizontally
DRAUGHT_REACH_RADII = GUST_FRONT_RADII + 0.25

_DRAUGHT_DTYPE = float_record(("x_m", "y_m", "radius_m", "depth_m", "aloft_mm_h", "vigour"))


def draught_table(storms: LivingStorms) -> Records:
    """Return the living cells as the records that `add_draughts` takes."""
    rows = (
        (
            state.x_m,
            state.y_m,
            storm.cell.radius_m * state.scale,
            storm.cloud.depth_m * state.scale,
            state.aloft_mm_h,
            state.vigour,
        )
        for storm, state in storms
    )
    return records(rows, _DRAUGHT_DTYPE)


@formula
def add_draughts(sample: Record, cell: Record, radii: float, above_base_m: float) -> None:
    """Add a cell's vertical wind and turbulence to a sample that lies `radii` from its axis.

    Air rises in the cell's tower and at its gust front, and sinks in its rain shaft.
    """
    height, intensity = above_base_m / cell.depth_m, rain_darkness(cell.aloft_mm_h)
    core = 1.0 - smoothstep(0.15, 0.8, radii)
    sample.under_cells = max(sample.under_cells, 1.0 - smoothstep(0.7, 1.0, height))

    tower = smoothstep(-0.05, 0.5, height) * (1.0 - smoothstep(0.65, 1.05, height))
    inflow = (1.0 - intensity) * (1.0 - smoothstep(0.0, 0.3, height))
    rising_mps = cell.vigour * (_UPDRAUGHT_MPS_PER_M * cell.depth_m * tower + _INFLOW_MPS * inflow)
    # As the updraught fails, the downdraught reaches up through the cloud.
    shaft = 1.0 - smoothstep(0.0, 0.7 - 0.5 * cell.vigour, height)
    sinking_mps = _DOWNDRAUGHT_MPS * intensity * shaft

    shallow = intensity * (1.0 - smoothstep(600.0, 2000.0, sample.above_ground_m))
    gust_front = shallow * (1.0 - smoothstep(0.0, 0.3, abs(radii - GUST_FRONT_RADII + 0.1)))
    free_mps = core * (rising_mps - sinking_mps) + _FRONT_LIFT_MPS * gust_front
    sample.up_mps += free_mps * smoothstep(_LEVEL_BELOW_M, 600.0, sample.above_ground_m)

    body = (1.0 - smoothstep(0.5, 1.1, radii)) * (rising_mps + sinking_mps) / 25.0
    cold_pool = shallow * (1.0 - smoothstep(1.0, GUST_FRONT_RADII, radii))
    sample.turbulence += body + 0.2 * cold_pool + 0.6 * gust_front
