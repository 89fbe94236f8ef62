"""A storm cell: its straight track, and its life cycle from cumulus to a decaying anvil."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from acron.core.arrays import Record, Records
from acron.core.conditions import Values
from acron.core.interpolation import mix, smoothstep
from acron.core.intervals import Interval
from acron.core.jit.kernels import formula

SLOWEST_MPS = 0.01  # a shaft's rain is summed by the distance that it moves
SHAFT_RADII = 0.85  # how far a shaft may reach along the track, in radii of its cell's body
SHAFT_WIDTH_RADII = 0.75  # and to either side
_FIRST_SCALE = 0.15  # of its full size, at birth
_RAIN_FORMS = 0.5  # of the way through growth
_RAIN_ENDS = 0.6  # of the way through decay

_INSTANT_S = 1.0  # growth and decay must take some time, so a cut puts them in the past
_TIMES = ("placed_s", "born_s", "grown_s", "fading_s", "gone_s")


class Cell(NamedTuple):
    """A storm cell's track, life cycle and rain. Times are on the continuous clock."""

    x_m: float  # where its centre is at `placed_s`
    y_m: float
    placed_s: float
    heading_east: float
    heading_north: float
    speed_mps: float  # above 0
    born_s: float
    grown_s: float
    fading_s: float
    gone_s: float
    radius_m: float  # of its body, fully grown
    half_length_m: float  # of its rain shaft, along the track
    rain_mm_h: float  # the mean along the shaft's centre line, while mature
    offsets_evaporation: float = 0.0  # 1: that rain reaches the ground; 0: it leaves the cloud
    hail: float = 0.0  # the share of ice in its core
    cold_pool: float = 1.0  # the strength of its cold pool and outflow, 0..1

    @property
    def rain_span_s(self) -> tuple[float, float]:
        """The times at which its precipitation begins and ends."""
        return (
            mix(self.born_s, self.grown_s, _RAIN_FORMS),
            mix(self.fading_s, self.gone_s, _RAIN_ENDS),
        )


class CellState(NamedTuple):
    """A cell's state at one moment. Before its birth and after its end, `scale` is 0."""

    x_m: float
    y_m: float
    scale: float  # of its full size
    strength: float  # how much of its towers is left, 0..1
    anvil: float  # how much of its anvil, 0..1
    vigour: float  # of its updraught, 0..1
    aloft_mm_h: float  # the shaft's mean at the cloud's base
    ground_mm_h: float  # the shaft's mean at the ground


CELL_DTYPE = np.dtype([(name, "f8") for name in Cell._fields])
CELL_STATE_DTYPE = np.dtype([(name, "f8") for name in CellState._fields])


def cell_table(cells: Iterable[Cell]) -> Records:
    """Return cells as the `CELL_DTYPE` records that kernels take."""
    return np.array(list(cells), CELL_DTYPE)


@formula
def centre_m(cell: Record, clock_s: Values) -> tuple[Values, Values]:
    along_m = cell.speed_mps * (clock_s - cell.placed_s)
    return cell.x_m + along_m * cell.heading_east, cell.y_m + along_m * cell.heading_north


@formula
def _growth_and_decay(cell: Record, clock_s: Values) -> tuple[Values, Values]:
    """Return a cell's progress through growth and through decay, not clamped to 0..1."""
    return (
        (clock_s - cell.born_s) / (cell.grown_s - cell.born_s),
        (clock_s - cell.fading_s) / (cell.gone_s - cell.fading_s),
    )


@formula
def scale_at(cell: Record, clock_s: Values) -> Values:
    """Return a cell's size as a share of its full size."""
    growth, _ = _growth_and_decay(cell, clock_s)
    return 1.0 - (1.0 - _FIRST_SCALE) * (1.0 - smoothstep(0.0, 1.0, growth))


@formula
def maturity(cell: Record, clock_s: Values) -> Values:
    """Return the share, 0..1, that a cell has of its full rain and lightning."""
    growth, decay = _growth_and_decay(cell, clock_s)
    return (smoothstep(_RAIN_FORMS, 1.0, growth) * (1.0 - smoothstep(0.0, _RAIN_ENDS, decay))) ** 2


@formula
def shaft_mm_h(cell: Record, clock_s: float, evaporating_mm_h: float) -> tuple[float, float]:
    """Return the shaft's mean rate at cloud base and at the ground. Weak rain ends as virga."""
    aloft_mm_h = maturity(cell, clock_s) * (
        cell.rain_mm_h + cell.offsets_evaporation * evaporating_mm_h
    )
    return aloft_mm_h, max(aloft_mm_h - evaporating_mm_h, 0.0)


@formula
def fill_cell_state(state: Record, cell: Record, clock_s: float, evaporating_mm_h: float) -> None:
    """Write a cell's `CellState` at a time into a record. Outside its life, only `scale`."""
    if not cell.born_s < clock_s < cell.gone_s:
        state.scale = 0.0
        return
    growth, decay = _growth_and_decay(cell, clock_s)
    state.x_m, state.y_m = centre_m(cell, clock_s)
    state.scale = scale_at(cell, clock_s)
    formed = smoothstep(0.0, 0.15, growth)
    state.strength = formed * (1.0 - smoothstep(0.25, 0.85, decay))
    state.anvil = smoothstep(0.65, 1.0, growth) * (1.0 - smoothstep(0.6, 1.0, decay))
    state.vigour = formed * (1.0 - smoothstep(0.0, 0.4, decay))
    state.aloft_mm_h, state.ground_mm_h = shaft_mm_h(cell, clock_s, evaporating_mm_h)


def delayed(cell: Cell, by_s: float) -> Cell:
    """Return a cell whose whole life is later by `by_s`."""
    return cell._replace(**{name: getattr(cell, name) + by_s for name in _TIMES})


def blended_in(cell: Cell, span: Interval) -> Cell | None:
    """Return a cell retimed to grow as its scenario blends in over `span`.

    It is born no sooner than the span begins. The result is None if it ends within the span.
    """
    born_s = min(span.begin_s, span.end_s - _INSTANT_S)
    if cell.gone_s <= span.end_s:
        return None
    if cell.born_s >= born_s:
        return cell
    return cell._replace(born_s=born_s, grown_s=max(cell.grown_s, span.end_s))


def blended_out(cell: Cell, span: Interval) -> Cell | None:
    """Return a cell retimed to decay as its scenario blends out over `span`.

    It decays from the state that it has when the span begins, and is gone when the span ends. The
    result is None if it is not alive when the span begins.
    """
    begin_s = min(span.begin_s, span.end_s - _INSTANT_S)
    if cell.born_s >= begin_s or cell.gone_s <= begin_s:
        return None
    if cell.gone_s <= span.end_s:
        return cell
    decay = max((begin_s - cell.fading_s) / (cell.gone_s - cell.fading_s), 0.0)
    fading_s = begin_s - (span.end_s - begin_s) * decay / (1.0 - decay)
    return cell._replace(fading_s=fading_s, gone_s=span.end_s)
