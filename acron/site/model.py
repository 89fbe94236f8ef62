"""The site model: settings in, a `State` for any later moment out."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from acron.core.arrays import Records
from acron.core.checks import checked_number
from acron.core.errors import InputError
from acron.core.settings import MAX_RAIN_MM_H
from acron.core.units import DAY_S, HOUR_S, TICK_S
from acron.site.forcing import CellFinder, ForcingTables, Surroundings
from acron.site.kernel import STATE_WORDS, run
from acron.site.noise import KNOT_S
from acron.site.plan import planned_cell
from acron.site.prognostic import PROGNOSTIC_DTYPE, SOIL_CAPACITY_MM, SOIL_DRAINS_H, command_rain
from acron.site.settings import Settings
from acron.site.state import DIAGNOSTICS_DTYPE, STATE_DTYPE, Background, State, unpack
from acron.site.water import SNOW_CAPACITY_MM, Water, prior_water
from acron.storms.cell import CELL_STATE_DTYPE, Cell, cell_table

MAX_STEP_S = 20 * 366 * DAY_S
_MANUAL_HEAD_START_S = 600.0
_TICKS_A_BATCH = 1440
_TICKS_A_BATCH_UNREPORTED = 14_400  # without `on_ticks`, no diagnostics are kept
_TICK_OFFSETS_S = TICK_S * np.arange(_TICKS_A_BATCH_UNREPORTED)
NO_TIMES = np.empty(0)
NO_STATES = np.empty((1, STATE_WORDS), np.int64)  # written to, and never read


class Model:
    """Weather over time at one place. It is not thread-safe.

    `on_ticks` is given the diagnostics of all ticks and commands, in batches and in order,
    from the spin-up on. A caller can so keep state of its own in step with the model's.
    """

    current: State
    background: Background
    config: Settings
    diagnostics: Records  # the one `DIAGNOSTICS_DTYPE` row behind `current` and `background`
    cell_states: Records  # a `CELL_STATE_DTYPE` row for each cell, now

    def __init__(
        self,
        settings: Settings | None = None,
        surroundings: Surroundings | None = None,
        on_ticks: Callable[[Records], None] | None = None,
    ) -> None:
        self._surroundings = surroundings or Surroundings()
        self._on_ticks = on_ticks
        self.reset(settings or Settings())

    def reset(self, settings: Settings) -> None:
        """Start again, after a spin-up that gives fog and wet ground from the first moment."""
        self.config = settings
        self._forcing = ForcingTables(settings, self._surroundings)
        cells = self._surroundings.cells
        if cells is None:
            cells = (planned_cell(settings),) if settings.rain_is_cell else ()
        self._set_cells(cells, self._surroundings.find_cells)
        # The spin-up begins at the same time for every start hour, so all share one weather.
        first_s = -DAY_S * self._surroundings.history_days
        self._prognostics = np.zeros(2, PROGNOSTIC_DTYPE)
        prognostic = self._prognostics[0]
        prognostic["clock_s"] = prognostic["command_s"] = first_s
        prognostic["knot"] = first_s // KNOT_S
        prognostic["plan_share"] = 1.0
        snow_mm = min(self._surroundings.old_snow_mm, SNOW_CAPACITY_MM)
        prognostic["water"] = prognostic["ambient_water"] = Water(
            film_mm=0.0, puddle_mm=0.0, snow_mm=snow_mm
        )
        self._next_tick_s = first_s

        self._start_s = settings.start_hour_local * HOUR_S
        self._sim_s = 0.0
        if settings.manual_rain_mm_h >= 0.0:
            self._command_rain(self._start_s - _MANUAL_HEAD_START_S, settings.manual_rain_mm_h)
        self._commit_at(self._start_s)
        for name in ("rain_mm", "displacement_east_m", "displacement_north_m"):
            prognostic[name] = 0.0
        prior_mm = min(settings.prior_rain_mm, SOIL_CAPACITY_MM)
        prior_mm *= math.exp(-settings.prior_rain_hours / SOIL_DRAINS_H)
        prognostic["soil_water_mm"] = min(prognostic["soil_water_mm"] + prior_mm, SOIL_CAPACITY_MM)
        for water in (prognostic["water"], prognostic["ambient_water"]):
            np.maximum(water, prior_water(settings), out=water)
        self._commit_at(self._start_s)  # again, to pass that water on
        self.step(0.0)

    def step(self, dt_s: float) -> None:
        """Advance by simulated seconds. A step of 0 only applies new commands."""
        self._sim_s += checked_number("a step in seconds", dt_s, 0.0, MAX_STEP_S)
        clock_s = self._start_s + self._sim_s
        self._tick_to(clock_s)
        self.diagnostics, self.cell_states = self._run(NO_TIMES, np.array([clock_s]), NO_STATES)
        self.diagnostics["sim_s"] = self._sim_s  # free of the clock's rounding
        self.current, self.background = unpack(self.diagnostics[0])

    def record(self, sim_s: NDArray[np.float64], states: Records) -> None:
        """Advance through rising times since the start, and write each one's `STATE_DTYPE` row.

        The rows are what `current` would be after a step to each, at a small part of the cost.
        """
        if not (
            (states.dtype, states.shape, sim_s.ndim) == (STATE_DTYPE, sim_s.shape, 1)
            and sim_s.size
            and self._sim_s <= sim_s[0] <= sim_s[-1] <= self._sim_s + MAX_STEP_S
            and (sim_s[1:] > sim_s[:-1]).all()
        ):
            raise InputError("record needs rising times from now on, and a STATE row for each")
        evaluations_s = self._start_s + np.asarray(sim_s, np.float64)
        state_words = states.view(np.int64).reshape(-1, STATE_WORDS)
        done = 0
        while done < sim_s.size:
            ticks_s = self._next_ticks(evaluations_s[-1])
            due = int(np.searchsorted(evaluations_s, self._next_tick_s))
            self._commit(ticks_s, evaluations_s[done:due], state_words[done:due])
            done = due
        rounded = np.flatnonzero(evaluations_s - self._start_s != sim_s)
        states["sim_s"][rounded] = sim_s[rounded]  # as in `step`
        self._sim_s = float(sim_s[-1])
        self.step(0.0)

    @property
    def time_scale(self) -> float:
        """Simulated seconds per real second."""
        return 60.0 / self.config.seconds_per_game_minute

    def set_seconds_per_game_minute(self, seconds: float) -> None:
        """Set the clock's speed: real seconds per simulated minute, at least 0.001."""
        self._configure(seconds_per_game_minute=seconds)

    def set_manual_rain(self, rain_mm_h: float | None) -> None:
        """Replace the planned rain by a rate. None or a negative rate returns to the plan."""
        rate_mm_h = -1.0 if rain_mm_h is None else rain_mm_h
        rate_mm_h = checked_number("manual rain in mm/h", rate_mm_h, -math.inf, MAX_RAIN_MM_H)
        rate_mm_h = max(rate_mm_h, -1.0)
        if rate_mm_h != self.config.manual_rain_mm_h:
            self._configure(manual_rain_mm_h=rate_mm_h)
            self._command_rain(self._start_s + self._sim_s, rate_mm_h if rate_mm_h >= 0 else None)

    def _set_cells(self, cells: tuple[Cell, ...], find_cells: CellFinder | None) -> None:
        self._cells, self._find_cells = cell_table(cells), find_cells
        self._found_days: tuple[float, float] | None = None
        self._has_cells = bool(cells or find_cells)

    def _cells_until(self, to_s: float) -> Records:
        """Return the listed cells, then the generated ones from the last commit up to a time."""
        if not self._find_cells:
            return self._cells
        days = first, last = float(self._prognostics["clock_s"][0]) // DAY_S, to_s // DAY_S
        if days != self._found_days:
            found = cell_table(self._find_cells(first * DAY_S, (last + 1.0) * DAY_S))
            self._found_days, self._with_found = days, np.concatenate([self._cells, found])
        return self._with_found

    def _configure(self, **changes: float) -> None:
        self.config = Settings(**{**dict(self.config), **changes})

    def _command_rain(self, clock_s: float, rain_mm_h: float | None) -> None:
        self._commit_at(clock_s)
        command_rain(self._prognostics[0], rain_mm_h, self._surroundings.rain_fade_s)
        self._commit_at(clock_s)  # again, to hold the new rates

    def _commit_at(self, clock_s: float) -> None:
        self._tick_to(clock_s)
        self._commit(np.array([clock_s]))

    def _tick_to(self, clock_s: float) -> None:
        while self._next_tick_s <= clock_s:
            self._commit(self._next_ticks(clock_s))

    def _next_ticks(self, clock_s: float) -> NDArray[np.float64]:
        """Return a batch of the ticks that are due by this time. The caller must commit them."""
        most = _TICKS_A_BATCH if self._on_ticks else _TICKS_A_BATCH_UNREPORTED
        count = min(int((clock_s - self._next_tick_s) // TICK_S) + 1, most)
        ticks_s = self._next_tick_s + _TICK_OFFSETS_S[: max(count, 0)]
        self._forcing.ensure_interval(self._next_tick_s, self._next_tick_s + count * TICK_S)
        self._next_tick_s += ticks_s.size * TICK_S
        return ticks_s

    def _commit(
        self,
        commits_s: NDArray[np.float64],
        evaluations_s: NDArray[np.float64] = NO_TIMES,
        state_words: NDArray[np.int64] = NO_STATES,
    ) -> None:
        diagnostic_rows, _ = self._run(commits_s, evaluations_s, state_words)
        if self._on_ticks and commits_s.size:
            self._on_ticks(diagnostic_rows[:-1])

    def _run(
        self,
        commits_s: NDArray[np.float64],
        evaluations_s: NDArray[np.float64],
        state_words: NDArray[np.int64],
    ) -> tuple[Records, Records]:
        kept = commits_s.size if self._on_ticks else 0
        cells = self._cells_until(self._next_tick_s)
        diagnostic_rows = np.empty(kept + 1, DIAGNOSTICS_DTYPE)
        cell_states = np.zeros(cells.size, CELL_STATE_DTYPE)
        run(
            *self._tables(),
            cells,
            self._has_cells,
            self._prognostics,
            commits_s,
            evaluations_s,
            diagnostic_rows,
            state_words,
            cell_states,
        )
        if self._forcing.gust and evaluations_s.size:
            self._forcing.gust(
                diagnostic_rows[-1:]
                if state_words is NO_STATES
                else state_words.view(STATE_DTYPE)[:, 0],
                evaluations_s,
            )
        return diagnostic_rows, cell_states[: self._cells.size]

    def _tables(self) -> tuple[Records, Records, Records]:
        return self._forcing.tables
