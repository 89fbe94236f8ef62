"""A scenario's entry in a blend: its offset in time, and when it enters and leaves."""

import math
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field, InstanceOf

from acron.core.intervals import ClockTime, Interval
from acron.core.settings import Count
from acron.regional.metar.bulletin import DatedReport
from acron.regional.wind.advection import Drift
from acron.scenario.schema import Scenario
from acron.site.forcing import QUARTER_S
from acron.world.live_metar.reports import (
    ReceivedReport,
    StationCode,
    keeps_station,
    live_station,
    not_superseded,
    with_received,
)


@dataclass(frozen=True, eq=False)
class BlendEntry:
    """A scenario with its timing on the world's clock. Its field names are a save's keys."""

    scenario: Annotated[InstanceOf[Scenario], Field(exclude=True)]  # it is saved with its files
    number: Count = 0  # 0 is the one that the world began with
    delay_s: ClockTime = 0.0  # the world's clock less the scenario's own
    enters: Interval | None = None  # the blend to it
    leaves: tuple[Interval, ...] = ()  # blends away from it; each ends sooner than the one before
    station: StationCode | None = None  # if its reports are live
    received: tuple[ReceivedReport, ...] = ()
    drift_m: Drift = (0.0, 0.0)  # the air's displacement when the entry began

    @classmethod
    def of(cls, scenario: Scenario) -> "BlendEntry":
        return cls(scenario=scenario, station=live_station(scenario))

    @property
    def delay_knots(self) -> int:
        """The delay in whole knots of the forcing, on which METAR reports lie."""
        return math.floor(self.delay_s / QUARTER_S)

    def later(self, by_s: float) -> "BlendEntry":
        return replace(
            self,
            delay_s=self.delay_s + by_s,
            enters=self.enters and self.enters.later(by_s),
            leaves=tuple(span.later(by_s) for span in self.leaves),
        )

    def leaving(self, span: Interval) -> "BlendEntry":
        """Return the entry as it is once the world blends away from it over an interval."""
        if self.leaves and self.leaves[-1].end_s <= span.end_s:
            return self
        return replace(self, leaves=(*self.leaves, span))

    def with_report(self, dated: DatedReport, clock_s: float) -> "BlendEntry":
        """Return the entry with a live report that arrived at a time on the world's clock."""
        own_clock_s = clock_s - self.delay_knots * QUARTER_S
        return replace(self, received=with_received(self.received, dated, own_clock_s))

    def with_reports_of(self, earlier: "BlendEntry") -> "BlendEntry":
        """Return the entry with an earlier one's live station and reports, if they still apply."""
        if not keeps_station(self.scenario, earlier.scenario, earlier.station):
            return self
        by_s = (earlier.delay_knots - self.delay_knots) * QUARTER_S
        received = tuple(
            replace(one, own_clock_s=one.own_clock_s + by_s)
            for one in not_superseded(earlier.received, self.scenario)
        )
        return replace(self, station=earlier.station, received=received)
