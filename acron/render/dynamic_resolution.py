"""Dynamic resolution: trades detail for a target frame rate, a little at a time."""

import statistics
from typing import NamedTuple

_WINDOW_S, _WINDOW_FRAMES = 0.5, 5
_MIN_PROBE_WAIT, _MAX_PROBE_WAIT = 4, 256  # in steady measuring windows
_STEP = 0.05
_TOO_SLOW, _TIME_TO_SPARE = 1.08, 0.85  # of the frame time wanted; a step cannot cross both


class DetailScales(NamedTuple):
    """The resolutions and the cloud's range at one level of detail."""

    picture_scale: float
    cloud_scale: float
    """A factor on top of the picture's scale and the preset's."""
    cloud_range_m: float

    @classmethod
    def at(cls, level: float) -> "DetailScales":
        """Return the scales at a level from 1, the whole preset, down to 0.

        Cloud gives way first, since it is soft anyway.
        """
        return cls(
            picture_scale=min(0.6 + 0.8 * level, 1.0),
            cloud_scale=max(0.4 + 0.6 * level, 0.7),
            cloud_range_m=450e3 * 0.25 ** (1 - level),
        )


class DynamicResolution:
    """A controller that moves `level` until frames take the time that `target_fps` allows."""

    def __init__(self) -> None:
        self.target_fps: float | None = None
        self.level = 1.0
        self._frames_s: list[float] = []
        self._steady, self._probe_wait, self._probing = 0, _MIN_PROBE_WAIT, False

    def note_frame(self, dt_s: float) -> None:
        if self.target_fps is None:
            self.level = 1.0
            return
        self._frames_s.append(dt_s)
        if len(self._frames_s) < _WINDOW_FRAMES or sum(self._frames_s) < _WINDOW_S:
            return
        # The median, so that one stall costs no detail.
        load = statistics.median(self._frames_s) * self.target_fps
        self._frames_s.clear()
        steps = (load < _TIME_TO_SPARE) - (load > _TOO_SLOW) - (load > 1.5 * _TOO_SLOW)
        # A screen that refreshes at the target hides any time to spare, so probe for it.
        if self._probing and steps < 0:
            self._probe_wait = min(4 * self._probe_wait, _MAX_PROBE_WAIT)
        self._steady = 0 if steps else self._steady + 1
        self._probing = self._steady > self._probe_wait
        if self._probing:
            steps, self._steady = 1, 0
        self.level = min(max(round(self.level + steps * _STEP, 2), 0.0), 1.0)
