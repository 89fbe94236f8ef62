"""Changes that take time: a span of the clock, and a value that is set by hand."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

from pydantic import Field

from acron.core.curves import mix
from acron.regional.keys import Share
from acron.site.model import TICK_S
from acron.site.section import Number, Whole

MOST_CLOCK_S = 1e11  # 3,000 years
_ANCHORS = 16  # in a quick change, so that the clouds' speed follows the wind closely

Clock = Annotated[Number, Field(ge=-MOST_CLOCK_S, le=MOST_CLOCK_S)]
Count = Annotated[Whole, Field(ge=0, le=2**53)]


@dataclass(frozen=True)
class Span:
    """From one time on the clock to another. It may take no time."""

    begin_s: Clock
    end_s: Clock

    def __post_init__(self) -> None:
        if self.end_s < self.begin_s:
            raise ValueError("should not end before it begins")

    def progress(self, clock_s: float) -> float:
        """0 until it begins, and 1 once it is over."""
        if clock_s >= self.end_s or clock_s <= self.begin_s:
            return float(clock_s >= self.end_s)
        return (clock_s - self.begin_s) / (self.end_s - self.begin_s)

    @property
    def anchors_s(self) -> list[float]:
        """Where the site should renew its rates, besides at its ticks."""
        count = _ANCHORS if self.end_s - self.begin_s < _ANCHORS * TICK_S else 1
        return [*(mix(self.begin_s, self.end_s, at / count) for at in range(1, count)), self.end_s]

    def later(self, by_s: float) -> "Span":
        return Span(self.begin_s + by_s, self.end_s + by_s)


@dataclass(frozen=True)
class Pin:
    """A value that takes the place of the weather's own by degrees, or gives it back.

    It keeps only where it came from and where it is going, however often it is set.
    """

    goal: tuple[Number, Number] | None = None  # a cover and 0, or a wind's east and north
    span: Span | None = None  # None: it is there
    from_share: Share = 0.0
    from_value: tuple[Number, Number] = (0.0, 0.0)

    def at(self, clock_s: float) -> tuple[float, tuple[float, float]]:
        """How far it has taken the weather's place, 0..1, and its value."""
        left = 1.0 - self.span.progress(clock_s) if self.span else 0.0
        # It sets off at once: a slider that is dragged sets it again in every frame.
        old, new = self.from_share * left**2, 1.0 - left**2
        if self.goal is None:
            return old, self.from_value
        if old == 0.0:
            return new, self.goal
        first, second = (
            mix(start, end, new / (old + new))
            for start, end in zip(self.from_value, self.goal, strict=True)
        )
        return min(old + new, 1.0), (first, second)

    def toward(self, goal: tuple[float, float] | None, span: Span) -> "Pin":
        """From where it is when the span begins."""
        share, value = self.at(span.begin_s)
        return Pin() if goal is None and share == 0.0 else Pin(goal, span, share, value)

    def settled(self, clock_s: float) -> "Pin":
        """Without its past, if it has arrived."""
        return Pin(self.goal) if self.span and clock_s >= self.span.end_s else self

    def later(self, by_s: float) -> Self:
        return replace(self, span=self.span and self.span.later(by_s))
