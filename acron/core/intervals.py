"""Times and intervals on the simulated clock."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from acron.core.interpolation import mix
from acron.core.settings import Number
from acron.core.units import TICK_S

MOST_CLOCK_S = 1e11  # 3,000 years
_COMMITS = 16  # within a short interval, so that the clouds' speed follows a changing wind closely

ClockTime = Annotated[Number, Field(ge=-MOST_CLOCK_S, le=MOST_CLOCK_S)]


@dataclass(frozen=True)
class Interval:
    """An interval from one time on the clock to another. Its length may be 0."""

    begin_s: ClockTime
    end_s: ClockTime

    def __post_init__(self) -> None:
        if self.end_s < self.begin_s:
            raise ValueError("should not end before it begins")

    def progress(self, clock_s: float) -> float:
        """Return the share of the interval that has passed, from 0 to 1."""
        if clock_s >= self.end_s or clock_s <= self.begin_s:
            return float(clock_s >= self.end_s)
        return (clock_s - self.begin_s) / (self.end_s - self.begin_s)

    @property
    def commits_s(self) -> list[float]:
        """The times at which the site model should commit a step, besides at its ticks."""
        count = _COMMITS if self.end_s - self.begin_s < _COMMITS * TICK_S else 1
        return [*(mix(self.begin_s, self.end_s, at / count) for at in range(1, count)), self.end_s]

    def later(self, by_s: float) -> "Interval":
        """Return the interval shifted by a time."""
        return Interval(begin_s=self.begin_s + by_s, end_s=self.end_s + by_s)
