"""The site model's time loop: it advances the prognostic state and diagnoses the weather."""

import numpy as np
from numpy.typing import NDArray

from acron.core.arrays import Records
from acron.core.interpolation import mix
from acron.core.jit.kernels import fast_noalloc_kernel
from acron.site import noise
from acron.site.diagnostics import diagnose, knot_before
from acron.site.prognostic import advance_prognostics
from acron.site.state import DIAGNOSTICS_DTYPE, STATE_DTYPE

STATE_WORDS, _DIAGNOSTIC_WORDS = STATE_DTYPE.itemsize // 8, DIAGNOSTICS_DTYPE.itemsize // 8


@fast_noalloc_kernel
def run(
    params_row: Records,
    days: Records,
    knots: Records,
    cells: Records,
    has_cells: bool,
    prognostics: Records,
    commits_s: NDArray[np.float64],
    evaluations_s: NDArray[np.float64],
    diagnostic_rows: Records,
    state_words: NDArray[np.int64],
    cell_states: Records,
) -> None:
    """Commit and evaluate at two rising lists of times. No gap between commits may span a tick.

    A commit advances the first of two prognostic states, and fills its own row of diagnostics if
    there is one before the last. An evaluation works on a copy in the second state, and in the last
    row, and so changes nothing. Its `STATE_DTYPE` fields go, as words, to its row of
    `state_words`. `cell_states` is left as the cells are at the last time. Unless the land
    `has_cells`, or has had them, nothing falls or lies beyond the site, and the kernel skips
    some work.
    """
    params, spare = params_row[0], diagnostic_rows.size - 1
    words = diagnostic_rows.view(np.int64)
    commit = evaluation = 0
    while commit < commits_s.size or evaluation < evaluations_s.size:
        if evaluation == evaluations_s.size or (
            commit < commits_s.size and commits_s[commit] <= evaluations_s[evaluation]
        ):
            clock_s, prognostic, at = commits_s[commit], prognostics[0], min(commit, spare)
            commit += 1
        else:
            prognostics[1] = prognostics[0]
            clock_s, prognostic, at = evaluations_s[evaluation], prognostics[1], spare

        row, share = knot_before(days, 0.5 * (prognostic.clock_s + clock_s))
        series_mm_h = mix(knots[row].rain_mm_h, knots[row + 1].rain_mm_h, share)
        least_snow_mm = mix(knots[row].least_snow_mm, knots[row + 1].least_snow_mm, share)
        diagnostic_rows[at].interval_least_snow_mm = least_snow_mm
        advance_prognostics(diagnostic_rows[at], prognostic, params, cells, series_mm_h, clock_s)
        while prognostic.knot * noise.KNOT_S <= clock_s:
            prognostic.knot += 1
            noise.next_knot(prognostic.knots, params.noise_key, prognostic.knot)
        diagnose(
            diagnostic_rows[at], prognostic, params, days, knots, cells, has_cells, cell_states
        )

        if evaluation < evaluations_s.size and evaluations_s[evaluation] == clock_s:
            for word in range(STATE_WORDS):
                state_words[evaluation, word] = words[at * _DIAGNOSTIC_WORDS + word]
            evaluation += 1
