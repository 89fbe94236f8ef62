"""Trades detail for a frame rate, a little at a time."""

import statistics
from typing import NamedTuple

_JUDGED_S, _JUDGED_FRAMES = 0.5, 5
_LEAST_PATIENCE, _MOST_PATIENCE = 4, 256  # steady spells before a try at more detail
_STEP = 0.05
_TOO_SLOW, _TIME_TO_SPARE = 1.08, 0.85  # of the frame time wanted; a step cannot cross both


class Detail(NamedTuple):
    picture_scale: float
    cloud_scale: float
    """On top of the picture's and the preset's."""
    cloud_range_m: float

    @classmethod
    def at(cls, level: float) -> "Detail":
        """From 1, the preset, down to 0. Cloud gives way first, for it is soft anyway."""
        return cls(
            min(0.6 + 0.8 * level, 1.0), max(0.4 + 0.6 * level, 0.7), 450e3 * 0.25 ** (1 - level)
        )


class DynamicResolution:
    def __init__(self) -> None:
        self.target_fps: float | None = None
        self.level = 1.0
        self._frames_s: list[float] = []
        self._steady, self._patience, self._trying = 0, _LEAST_PATIENCE, False

    def note_frame(self, dt_s: float) -> None:
        if self.target_fps is None:
            self.level = 1.0
            return
        self._frames_s.append(dt_s)
        if len(self._frames_s) < _JUDGED_FRAMES or sum(self._frames_s) < _JUDGED_S:
            return
        # The median, so that one stall costs no detail.
        load = statistics.median(self._frames_s) * self.target_fps
        self._frames_s.clear()
        steps = (load < _TIME_TO_SPARE) - (load > _TOO_SLOW) - (load > 1.5 * _TOO_SLOW)
        # A screen that refreshes at the target hides any time to spare: only trying finds it.
        if self._trying and steps < 0:
            self._patience = min(4 * self._patience, _MOST_PATIENCE)
        self._steady = 0 if steps else self._steady + 1
        self._trying = self._steady > self._patience
        if self._trying:
            steps, self._steady = 1, 0
        self.level = min(max(round(self.level + steps * _STEP, 2), 0.0), 1.0)
