"""Intervals of the simulated clock."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from acron.core.interpolation import mix
from acron.core.settings import Number, Whole
from acron.core.units import TICK_S

MOST_CLOCK_S = 1e11  # 3,000 years
_COMMITS = 16  # in a quick change, so that the clouds' speed follows the wind closely

ClockTime = Annotated[Number, Field(ge=-MOST_CLOCK_S, le=MOST_CLOCK_S)]
Count = Annotated[Whole, Field(ge=0, le=2**53)]


@dataclass(frozen=True)
class Interval:
    """From one time on the clock to another. It may take no time."""

    begin_s: ClockTime
    end_s: ClockTime

    def __post_init__(self) -> None:
        if self.end_s < self.begin_s:
            raise ValueError("should not end before it begins")

    def progress(self, clock_s: float) -> float:
        """0 until it begins, and 1 once it is over."""
        if clock_s >= self.end_s or clock_s <= self.begin_s:
            return float(clock_s >= self.end_s)
        return (clock_s - self.begin_s) / (self.end_s - self.begin_s)

    @property
    def commits_s(self) -> list[float]:
        """Where the site should renew its rates, besides at its ticks."""
        count = _COMMITS if self.end_s - self.begin_s < _COMMITS * TICK_S else 1
        return [*(mix(self.begin_s, self.end_s, at / count) for at in range(1, count)), self.end_s]

    def later(self, by_s: float) -> "Interval":
        return Interval(self.begin_s + by_s, self.end_s + by_s)
