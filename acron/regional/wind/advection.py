"""The recent history of advection, which tells what ground each thermal has drifted over."""

from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from acron.core.arrays import Floats, Records
from acron.core.settings import Number
from acron.core.units import TICK_S
from acron.regional.convection.population import TRAIL_KNOTS, TRAIL_STEP_S
from acron.site import Background
from acron.upper_air.wind import deck_ratio

MOST_DISPLACEMENT_M = 1e14  # ten times what a storm's wind covers in the clock's range
Displacement = Annotated[Number, Field(ge=-MOST_DISPLACEMENT_M, le=MOST_DISPLACEMENT_M)]
Drift = tuple[Displacement, Displacement]  # how far the air has gone, east and north
HistoryRow = tuple[
    float, float, float
]  # `sim_s`, and the steering wind's displacement east and north

_KNOTS_AGO_S = TRAIL_STEP_S * np.arange(TRAIL_KNOTS)
_KEPT_S = TRAIL_STEP_S * TRAIL_KNOTS
_FINEST_S = 4.0  # a slider that is dragged turns the wind in every frame
_SAME_MPS = 1e-4
KEPT_TICKS = 6
_WIND_FIELDS = ["sim_s", "clock_s", "ambient_wind_mps", "ambient_wind_from_deg"]


class AdvectionHistory:
    """The air's displacement over a thermal's lifetime, kept as the corners of its path.

    A steady wind leaves only the two ends.
    """

    def __init__(self, rows: list[HistoryRow] | None = None) -> None:
        self._rows = np.array(rows or [], np.float64).reshape(-1, 3)

    def rows(self) -> list[HistoryRow]:
        return [(sim_s, east_m, north_m) for sim_s, east_m, north_m in self._rows.tolist()]

    def advance(self, diagnostics: Records) -> None:
        """Add the displacements of the site's latest steps, and drop what is too old."""
        new = np.stack(
            [
                diagnostics["sim_s"],
                diagnostics["displacement_east_m"],
                diagnostics["displacement_north_m"],
            ],
            axis=1,
        )
        rows = np.vstack([self._rows, new])
        if (at_start := rows[:, 0] == 0.0).any():  # the site counts displacement afresh from there
            rows[rows[:, 0] < 0.0, 1:] -= rows[at_start.argmax(), 1:]
            rows[at_start, 1:] = 0.0
        rows = rows[max(int(np.searchsorted(rows[:, 0], rows[-1, 0] - _KEPT_S)) - 1, 0) :]
        rows = rows[np.diff(rows[:, 0] // _FINEST_S, prepend=-np.inf) > 0.0]
        steps = np.diff(rows, axis=0)
        is_corner = np.ones(len(rows), bool)
        turns_mps = np.diff(steps[:, 1:] / steps[:, :1], axis=0)
        is_corner[1:-1] = np.abs(turns_mps).max(axis=1) > _SAME_MPS
        self._rows = rows[is_corner]

    def trail_m(self, sim_s: float, background: Background) -> Floats:
        """Return the low deck's offsets, now and lately, as `PopulationParams.trail_m`."""
        rows = np.vstack(
            [self._rows, (sim_s, background.displacement_east_m, background.displacement_north_m)]
        )
        times_s = np.append(sim_s, sim_s // TRAIL_STEP_S * TRAIL_STEP_S - _KNOTS_AGO_S)
        east_m, north_m = (
            np.interp(times_s, rows[:, 0], displacement_m) for displacement_m in rows.T[1:]
        )
        drift_m = deck_ratio(background.hemisphere) * (east_m + 1j * north_m)
        return np.stack([drift_m.real, drift_m.imag], axis=1)


class UnadvectedWindHistory:
    """The wind at the last few ticks that advected nothing, because `wind.drift` was off."""

    def __init__(self, rows: Sequence[HistoryRow] = ()) -> None:
        self.rows = list(rows)  # `sim_s`, east and north

    def advance(
        self, diagnostics: Records, unadvected_mps: Callable[[float, float, float], complex]
    ) -> None:
        """Add the wind of each tick among the site's latest steps.

        `unadvected_mps` takes the clock, and the ambient wind's speed and bearing.
        """
        ticks = diagnostics[
            (diagnostics["clock_s"] % TICK_S == 0.0) & (diagnostics["interval_s"] > 0.0)
        ]
        for sim_s, *moment in ticks[_WIND_FIELDS][-KEPT_TICKS:].tolist():
            wind_mps = unadvected_mps(*moment)
            self.rows = [*self.rows, (sim_s, wind_mps.real, wind_mps.imag)][-KEPT_TICKS:]

    def at(self, sim_s: float) -> complex:
        """Return the wind at the last tick up to a time, or 0 if that is not known."""
        return next((complex(*row[1:]) for row in reversed(self.rows) if row[0] <= sim_s), 0j)
