"""A site whose forcing is changed while it runs. Its stores go on through every change."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron import physics
from acron.core.arrays import Records
from acron.core.errors import InputError
from acron.core.units import DAY_S, TICK_S
from acron.site.forcing import Forcing, Passing
from acron.site.forcing_series import KNOTS_A_DAY
from acron.site.kernel import STATE_WORDS, run
from acron.site.mixing import mixed, mixed_moment
from acron.site.model import NEVER, UNSEEN, Model
from acron.site.noise import KNOT_S
from acron.site.prognostic import MEMORY
from acron.site.state import REPORT, STATE
from acron.site.water import Water
from acron.storms.cell import STAGE, Cell

_KEPT = [name for name in MEMORY.names or () if name != "knot"]  # that follows from the clock


class Part(NamedTuple):
    """A forcing's share in the weather of one moment."""

    weight: float
    forcing: Forcing
    cover: float | None = None  # in place of the forcing's own
    wind: tuple[float, float] | None = None  # likewise: its speed, and where it comes from

    def tables(self, from_s: float, to_s: float) -> tuple[Records, Records, Records]:
        """The kernel's place, days and knots for a span of the clock."""
        self.forcing.reach(from_s, to_s)
        place, days, knots = self.forcing.tables
        if self.cover is None and self.wind is None:
            return place, days, knots
        first, last = (int(at_s // DAY_S) - int(days["index"][0]) for at_s in (from_s, to_s))
        days = days[first - 1 : last + 2]
        words = knots[(first - 1) * KNOTS_A_DAY : (last + 2) * KNOTS_A_DAY].view(np.uint8)
        place, knots = place.copy(), words.copy().view(knots.dtype)
        if self.cover is not None:
            place["cover_varies"] = place["layer_only"] = False
            knots["cover"], knots["thermal_area"] = self.cover, 0.0
        if self.wind is not None:
            knots["wind_mps"], knots["wind_from_deg"] = self.wind
            steering_mps = physics.wind_vector(*self.wind) if self.forcing.drifts else (0.0, 0.0)
            knots["steering_east_mps"], knots["steering_north_mps"] = steering_mps
            knots["night_wind_share"] = 1.0
        return place, days, knots


class Steering(NamedTuple):
    """What drives the site from some moment on. Times are on the clock."""

    start_s: float  # the clock at a `sim_s` of 0. Another one makes the clock jump.
    cells: tuple[Cell, ...]
    parts: Callable[[float], Sequence[Part]]  # at a time; their weights add up to 1
    anchors_s: tuple[float, ...]  # where rates are renewed between ticks, rising
    settled_s: float  # from here on there is one part, and it stays the same
    passing: Passing | None = None


class SteeredModel(Model):
    """While parts give way to each other, the kernel runs each on one memory and they are mixed.

    So the kernel knows nothing of blends, and a change need not wait for one of its knots.
    """

    _steering: Steering | None = None
    _anchors_s: tuple[float, ...] = ()

    @property
    def sim_s(self) -> float:
        return self._sim_s

    @property
    def anchor_s(self) -> float:
        """The clock at the last tick or command."""
        return float(self._memories["clock_s"][0])

    @property
    def open_water(self) -> Water:
        """What lay then on the land clear of cells."""
        return Water(*self._memories["open_water"][0].tolist())

    def anchor(self) -> None:
        """Bring the stores up to now, as must be done before `steer`."""
        self._anchor_at(self._start_s + self._sim_s)

    def steer(self, steering: Steering) -> None:
        """Go on from here under another steering. The next `step` shows it."""
        memory, clock_s = self._memories[0], steering.start_s + self._sim_s
        memory["command_s"] += clock_s - memory["clock_s"]
        memory["clock_s"] = clock_s
        self._follow(steering)
        self.anchor()  # to hold the new rates

    def stores(self) -> dict[str, list[float]]:
        """All that the site carries from tick to tick, by name."""
        return {name: self._memories[name][:1].ravel().tolist() for name in _KEPT}

    def restore(
        self,
        steering: Steering,
        sim_s: float,
        manual_rain_mm_h: float | None,
        stores: Mapping[str, Sequence[float]],
    ) -> None:
        """Become the model that had these `stores` at that time."""
        for name in _KEPT:
            store = self._memories[name][:1]
            if len(stores.get(name, ())) != store.size:
                raise InputError(f"the site's store {name} should hold {store.size} numbers")
            store[:] = np.reshape(stores[name], store.shape)
        if (steering.start_s + sim_s) // TICK_S != self.anchor_s // TICK_S:
            raise InputError("the site's stores are of another time than its clock")
        self._sim_s = sim_s
        self._configure(manual_rain_mm_h=-1.0 if manual_rain_mm_h is None else manual_rain_mm_h)
        self._follow(steering)
        self.step(0.0)

    def _follow(self, steering: Steering) -> None:
        self._steering, self._start_s = steering, steering.start_s
        self._take_cells(steering.cells, steering.passing)
        clock_s = self._start_s + self._sim_s
        self._anchors_s = tuple(at_s for at_s in steering.anchors_s if at_s > clock_s)
        self._next_tick_s = (self.anchor_s // TICK_S + 1.0) * TICK_S
        self._memories["knot"][0] = self.anchor_s // KNOT_S + 1
        self._forcing = steering.parts(math.inf)[0].forcing

    def _tick_to(self, clock_s: float) -> None:
        while self._anchors_s and self._anchors_s[0] <= clock_s:
            at_s, self._anchors_s = self._anchors_s[0], self._anchors_s[1:]
            super()._tick_to(at_s)
            self._commit(np.array([at_s]))
        super()._tick_to(clock_s)

    def _tables(self) -> tuple[Records, Records, Records]:
        if self._steering is None:
            return super()._tables()
        (part,) = self._steering.parts(math.inf)
        return part.tables(self.anchor_s, self._next_tick_s)

    def _run(
        self, anchors_s: NDArray[np.float64], looks_s: NDArray[np.float64], seen: NDArray[np.int64]
    ) -> tuple[Records, Records]:
        steering = self._steering
        if steering is None:
            return super()._run(anchors_s, looks_s, seen)
        if self.anchor_s >= steering.settled_s:
            reports, stages = super()._run(anchors_s, looks_s, seen)
        else:
            reports, stages = self._run_mixed(steering, anchors_s, looks_s, seen)
        # The kernel counts from its forcing's own start, which a blend or a jump has left behind.
        ticks = reports[:-1]
        ticks["sim_s"] = ticks["clock_s"] - self._start_s
        if seen is not UNSEEN:
            seen.view(STATE)["sim_s"][:, 0] = looks_s - self._start_s
        return reports, stages

    def _run_mixed(
        self,
        steering: Steering,
        anchors_s: NDArray[np.float64],
        looks_s: NDArray[np.float64],
        seen: NDArray[np.int64],
    ) -> tuple[Records, Records]:
        reports, stages = np.empty(anchors_s.size + 1, REPORT), np.zeros(self._cells.size, STAGE)
        words, look = reports.view(np.int64).reshape(reports.size, -1), 0
        times = [(at_s, False) for at_s in anchors_s.tolist()]
        times += [(at_s, True) for at_s in looks_s.tolist()]
        for index, (at_s, is_look) in enumerate(sorted(times)):
            report, memory, stages = self._moment(steering.parts(at_s), at_s)
            if is_look:
                reports[-1:], look = report, look + 1
                seen[look - 1] = words[-1, :STATE_WORDS]
            else:
                reports[index - look], self._memories[:1] = report[0], memory
        return reports, stages[: self._cells.size]

    def _moment(self, parts: Sequence[Part], clock_s: float) -> tuple[Records, Records, Records]:
        """The report, the memory and the cells' stages at a time. It leaves no trace."""
        runs = [self._moment_of(part, clock_s) for part in parts]
        if len(runs) == 1:
            return runs[0]
        reports, memories, stages = zip(*runs, strict=True)
        weights, before = [part.weight for part in parts], self._memories[:1]
        place, staged = parts[0].forcing.place, mixed(stages, weights)
        cells = self._cells_until(self._next_tick_s)
        return *mixed_moment(reports, memories, weights, before, place, cells, staged), staged

    def _moment_of(self, part: Part, clock_s: float) -> tuple[Records, Records, Records]:
        cells = self._cells_until(self._next_tick_s)
        report, stages = np.empty(1, REPORT), np.zeros(cells.size, STAGE)
        memories = self._memories.view(np.int64).copy().view(MEMORY)
        forcing = *part.tables(self.anchor_s, clock_s), cells
        run(*forcing, memories, np.array([clock_s]), NEVER, report, UNSEEN, stages)
        if part.forcing.gust:
            part.forcing.gust(report, np.array([clock_s]))
        return report, memories[:1], stages
