"""A site model whose forcing changes as it runs. Its prognostic state carries across changes."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron import physics
from acron.core.arrays import Records
from acron.core.errors import InputError
from acron.core.units import DAY_S, TICK_S
from acron.site.forcing import CellFinder, ForcingTables
from acron.site.forcing_series import KNOTS_A_DAY
from acron.site.kernel import STATE_WORDS, run
from acron.site.mixing import mixed_state, weighted_mean
from acron.site.model import NO_STATES, NO_TIMES, Model
from acron.site.noise import KNOT_S
from acron.site.prognostic import PROGNOSTIC_DTYPE
from acron.site.state import DIAGNOSTICS_DTYPE, STATE_DTYPE
from acron.site.water import Water
from acron.storms.cell import CELL_STATE_DTYPE, Cell

# The index of the noise's knot is not saved, since the clock gives it.
_SAVED_FIELDS = [name for name in PROGNOSTIC_DTYPE.names or () if name != "knot"]


class ForcingShare(NamedTuple):
    """A forcing's weight in the weather at a time, with any manual overrides."""

    weight: float
    forcing: ForcingTables
    cover: float | None = None  # replaces the forcing's own cover
    wind: tuple[float, float] | None = None  # replaces its wind: speed and bearing

    def tables(self, from_s: float, to_s: float) -> tuple[Records, Records, Records]:
        """Return the kernel's parameters, days and knots for an interval of the clock."""
        self.forcing.ensure_interval(from_s, to_s)
        params, days, knots = self.forcing.tables
        if self.cover is None and self.wind is None:
            return params, days, knots
        first, last = (int(at_s // DAY_S) - int(days["index"][0]) for at_s in (from_s, to_s))
        days = days[first - 1 : last + 2]
        words = knots[(first - 1) * KNOTS_A_DAY : (last + 2) * KNOTS_A_DAY].view(np.uint8)
        params, knots = params.copy(), words.copy().view(knots.dtype)
        if self.cover is not None:
            params["cover_varies"] = params["layer_only"] = False
            knots["cover"], knots["thermal_area"] = self.cover, 0.0
        if self.wind is not None:
            knots["wind_mps"], knots["wind_from_deg"] = self.wind
            steering_mps = physics.wind_vector(*self.wind) if self.forcing.drifts else (0.0, 0.0)
            knots["steering_east_mps"], knots["steering_north_mps"] = steering_mps
            knots["night_wind_share"] = 1.0
        return params, days, knots


class ForcingBlend(NamedTuple):
    """The forcing of the site from some moment on. Times are on the world's clock."""

    start_s: float  # the clock at a `sim_s` of 0. Another one makes the clock jump.
    cells: tuple[Cell, ...]
    parts: Callable[[float], Sequence[ForcingShare]]  # at a time; their weights add up to 1
    commits_s: tuple[float, ...]  # where rates are renewed between ticks, rising
    settled_s: float  # from here on there is one part, and it stays the same
    find_cells: CellFinder | None = None
    had_cells: bool = False  # whether cells that have ended may have left the land wet


class BlendedModel(Model):
    """A `Model` driven by a weighted blend of forcings.

    During a blend, the kernel runs each forcing from the same prognostic state, and the results are
    mixed. So the kernel knows nothing of blends, and a change need not wait for a knot.
    """

    _forcing_blend: ForcingBlend | None = None
    _commits_s: tuple[float, ...] = ()

    @property
    def sim_s(self) -> float:
        return self._sim_s

    @property
    def commit_s(self) -> float:
        """The clock at the last tick or command."""
        return float(self._prognostics["clock_s"][0])

    @property
    def ambient_water(self) -> Water:
        """The water on the ground outside storms, at `commit_s`."""
        return Water(*self._prognostics["ambient_water"][0].tolist())

    def commit(self) -> None:
        """Advance the prognostic state to now. Call this before `set_forcing`."""
        self._commit_at(self._start_s + self._sim_s)

    def set_forcing(self, forcing_blend: ForcingBlend) -> None:
        """Continue from now under another forcing. The next `step` shows it."""
        prognostic, clock_s = self._prognostics[0], forcing_blend.start_s + self._sim_s
        prognostic["command_s"] += clock_s - prognostic["clock_s"]
        prognostic["clock_s"] = clock_s
        self._use_blend(forcing_blend)
        self.commit()  # to hold the new rates

    def stores(self) -> dict[str, list[float]]:
        """Return the prognostic variables by name, for saving."""
        return {name: self._prognostics[name][:1].ravel().tolist() for name in _SAVED_FIELDS}

    def restore(
        self,
        forcing_blend: ForcingBlend,
        sim_s: float,
        manual_rain_mm_h: float | None,
        stores: Mapping[str, Sequence[float]],
    ) -> None:
        """Load the prognostic variables that `stores` returned at that time."""
        for name in _SAVED_FIELDS:
            store = self._prognostics[name][:1]
            if len(stores.get(name, ())) != store.size:
                raise InputError(f"the site's store {name} should hold {store.size} numbers")
            store[:] = np.reshape(stores[name], store.shape)
        if (forcing_blend.start_s + sim_s) // TICK_S != self.commit_s // TICK_S:
            raise InputError("the site's stores are of another time than its clock")
        self._sim_s = sim_s
        self._configure(manual_rain_mm_h=-1.0 if manual_rain_mm_h is None else manual_rain_mm_h)
        self._use_blend(forcing_blend)
        self.step(0.0)

    def _use_blend(self, forcing_blend: ForcingBlend) -> None:
        self._forcing_blend, self._start_s = forcing_blend, forcing_blend.start_s
        self._set_cells(forcing_blend.cells, forcing_blend.find_cells)
        self._has_cells |= forcing_blend.had_cells
        clock_s = self._start_s + self._sim_s
        self._commits_s = tuple(at_s for at_s in forcing_blend.commits_s if at_s > clock_s)
        self._next_tick_s = (self.commit_s // TICK_S + 1.0) * TICK_S
        self._prognostics["knot"][0] = self.commit_s // KNOT_S + 1
        self._forcing = forcing_blend.parts(math.inf)[0].forcing

    def _tick_to(self, clock_s: float) -> None:
        while self._commits_s and self._commits_s[0] <= clock_s:
            at_s, self._commits_s = self._commits_s[0], self._commits_s[1:]
            super()._tick_to(at_s)
            self._commit(np.array([at_s]))
        super()._tick_to(clock_s)

    def _tables(self) -> tuple[Records, Records, Records]:
        if self._forcing_blend is None:
            return super()._tables()
        (part,) = self._forcing_blend.parts(math.inf)
        return part.tables(self.commit_s, self._next_tick_s)

    def _run(
        self,
        commits_s: NDArray[np.float64],
        evaluations_s: NDArray[np.float64],
        state_words: NDArray[np.int64],
    ) -> tuple[Records, Records]:
        forcing_blend = self._forcing_blend
        if forcing_blend is None:
            return super()._run(commits_s, evaluations_s, state_words)
        if self.commit_s >= forcing_blend.settled_s:
            diagnostic_rows, cell_states = super()._run(commits_s, evaluations_s, state_words)
        else:
            diagnostic_rows, cell_states = self._run_mixed(
                forcing_blend, commits_s, evaluations_s, state_words
            )
        # The kernel counts from its forcing's own start, which a blend or a jump has left behind.
        ticks = diagnostic_rows[:-1]
        ticks["sim_s"] = ticks["clock_s"] - self._start_s
        if state_words is not NO_STATES:
            state_words.view(STATE_DTYPE)["sim_s"][:, 0] = evaluations_s - self._start_s
        return diagnostic_rows, cell_states

    def _run_mixed(
        self,
        forcing_blend: ForcingBlend,
        commits_s: NDArray[np.float64],
        evaluations_s: NDArray[np.float64],
        state_words: NDArray[np.int64],
    ) -> tuple[Records, Records]:
        diagnostic_rows = np.empty(commits_s.size + 1, DIAGNOSTICS_DTYPE)
        cell_states = np.zeros(self._cells.size, CELL_STATE_DTYPE)
        words, evaluated = diagnostic_rows.view(np.int64).reshape(diagnostic_rows.size, -1), 0
        times = [(at_s, False) for at_s in commits_s.tolist()]
        times += [(at_s, True) for at_s in evaluations_s.tolist()]
        for index, (at_s, is_evaluation) in enumerate(sorted(times)):
            diagnostics, prognostic, cell_states = self._evaluate_blend(
                forcing_blend.parts(at_s), at_s
            )
            if is_evaluation:
                diagnostic_rows[-1:], evaluated = diagnostics, evaluated + 1
                state_words[evaluated - 1] = words[-1, :STATE_WORDS]
            else:
                diagnostic_rows[index - evaluated] = diagnostics[0]
                self._prognostics[:1] = prognostic
        return diagnostic_rows, cell_states[: self._cells.size]

    def _evaluate_blend(
        self, parts: Sequence[ForcingShare], clock_s: float
    ) -> tuple[Records, Records, Records]:
        """Return the diagnostics, prognostic state and cell states at a time, uncommitted."""
        runs = [self._evaluate_share(part, clock_s) for part in parts]
        if len(runs) == 1:
            return runs[0]
        diagnostic_rows, prognostics, cell_states = zip(*runs, strict=True)
        weights, before = [part.weight for part in parts], self._prognostics[:1]
        params, mean_states = parts[0].forcing.params, weighted_mean(cell_states, weights)
        cells = self._cells_until(self._next_tick_s)
        diagnostics, prognostic = mixed_state(
            diagnostic_rows, prognostics, weights, before, params, cells, mean_states
        )
        return diagnostics, prognostic, mean_states

    def _evaluate_share(
        self, part: ForcingShare, clock_s: float
    ) -> tuple[Records, Records, Records]:
        cells = self._cells_until(self._next_tick_s)
        diagnostics = np.empty(1, DIAGNOSTICS_DTYPE)
        cell_states = np.zeros(cells.size, CELL_STATE_DTYPE)
        prognostics = self._prognostics.view(np.int64).copy().view(PROGNOSTIC_DTYPE)
        forcing = *part.tables(self.commit_s, clock_s), cells, self._has_cells
        run(
            *forcing,
            prognostics,
            np.array([clock_s]),
            NO_TIMES,
            diagnostics,
            NO_STATES,
            cell_states,
        )
        if part.forcing.gust:
            part.forcing.gust(diagnostics, np.array([clock_s]))
        return diagnostics, prognostics[:1], cell_states
