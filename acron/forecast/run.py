"""Running a scenario ahead, and recording the site's state at each step."""

import datetime
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from acron.core.checks import checked_number
from acron.core.errors import InputError
from acron.core.units import DAY_S, HOUR_S
from acron.site import Model, Precipitation
from acron.site.model import MAX_STEP_S
from acron.site.state import STATE_DTYPE
from acron.world import Scenario, World
from acron.world.blend import changes_state
from acron.world.compiled_scenario import surroundings_of
from acron.world.simulation import Simulation

MAX_ROWS = 2_000_000
MAX_ROWS_WITH_EXTRAS = 200_000  # they are kept as Python's objects until the end
_BATCH_S = 30 * DAY_S  # between calls of `progress`
_BATCH_ROWS = 14_400
_BLANKS = ("", math.inf, -math.inf)  # and NaN; JSON has none of these numbers

# Further columns: given the world at a row's moment, their values by name.
Extra: TypeAlias = Callable[[World], Mapping[str, float | str]]
Column: TypeAlias = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Forecast:
    """Columns of equal length: every field of `State`, any extras, and `precipitation_mm_h`.

    `precipitation` holds places in `Precipitation`; `cells` gives their names.
    """

    scenario: Scenario
    step_s: float
    columns: Mapping[str, Column]
    extra_names: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.columns["sim_s"])

    @property
    def start(self) -> datetime.datetime:
        site = self.scenario.site
        return site.midnight + datetime.timedelta(hours=site.start_hour_local)

    @property
    def local_times(self) -> NDArray[np.datetime64]:
        """The clock at the site, to the second."""
        start = np.datetime64(self.start.replace(tzinfo=None, microsecond=0), "s")
        seconds = np.rint(self.columns["sim_s"] + self.start.microsecond / 1e6)
        return np.asarray(start + seconds.astype("timedelta64[s]"))

    def cells(self, name: str, rows: slice = slice(None)) -> list[Any]:
        """Return part of a column as Python values, as a `State` has them. A blank is None."""
        values: list[Any] = self.columns[name][rows].tolist()
        if name == "precipitation":
            kinds = [kind.value for kind in Precipitation]
            return [kinds[code] for code in values]
        if name in self.extra_names:
            return [None if value in _BLANKS or value != value else value for value in values]
        return values


def row_count(hours: float, step_s: float) -> int:
    """Return the number of rows from the start to `hours` later, both ends included."""
    span_s = HOUR_S * checked_number(
        "a forecast's length in hours", hours, 0.0, MAX_STEP_S / HOUR_S
    )
    step_s = checked_number("a forecast's step in seconds", step_s, 1.0, MAX_STEP_S)
    count = math.floor(span_s / step_s + 1e-9) + 1  # 4.1 h is a hair under 246 minutes
    if count > MAX_ROWS:
        raise InputError(
            f"{hours:g} hours at steps of {step_s:g} s make {count:,} rows, and the most is "
            f"{MAX_ROWS:,}; use a step of at least {math.ceil(span_s / (MAX_ROWS - 1))} s"
        )
    return count


def forecast(
    scenario: Scenario,
    hours: float = 24.0,
    step_s: float = HOUR_S,
    extras: Sequence[Extra] = (),
    progress: Callable[[int], object] | None = None,
) -> Forecast:
    """Return the weather of a scenario at its start and after every step.

    Extras need a whole snapshot for each row, and so are far slower than the site's own columns.
    `progress` is told how many more rows are done.
    """
    rows = row_count(hours, step_s)
    if extras and rows > MAX_ROWS_WITH_EXTRAS:
        raise InputError(
            f"{rows:,} rows are too many with effects or other extra columns, where the most is "
            f"{MAX_ROWS_WITH_EXTRAS:,}; use a longer step"
        )
    is_local = changes_state(scenario.effect_volumes, scenario.clouds)
    model = Simulation(scenario) if is_local else Model(scenario.site, surroundings_of(scenario))
    states = np.empty(rows, STATE_DTYPE)
    world = World(scenario) if extras else None
    added: dict[str, list[float | str]] = {}
    stride = 1 if world else math.ceil(min(_BATCH_S / step_s, _BATCH_ROWS))
    for first in range(0, rows, stride):
        batch_s = step_s * np.arange(first, min(first + stride, rows), dtype=np.float64)
        model.record(batch_s, states[first : first + stride])
        if world:
            world.step(batch_s[0] - world.snapshot.site.sim_s)
            for name, value in (item for extra in extras for item in extra(world).items()):
                added.setdefault(name, []).append(value)
        if progress:
            progress(batch_s.size)

    columns: dict[str, Column] = {name: states[name] for name in STATE_DTYPE.names or ()}
    for name, values in added.items():
        if name in columns or name == "time":
            raise InputError(f"a forecast already has a column named {name}")
        if len(values) != rows:
            raise InputError(f"the extra column {name} should have one value in every row")
        is_mixed = len({isinstance(value, str) for value in values}) > 1
        columns[name] = np.array(values, object if is_mixed else None)  # numbers stay numbers
    columns.setdefault("precipitation_mm_h", states["rain_mm_h"])  # last, so that no other moves
    return Forecast(scenario=scenario, step_s=step_s, columns=columns, extra_names=tuple(added))
