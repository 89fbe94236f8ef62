"""One scenario's weather as a world plays it: at the world's place, and on the world's clock."""

import datetime
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

from pydantic import AwareDatetime, Field, InstanceOf

from acron.core.intervals import ClockTime, Interval
from acron.core.settings import Count
from acron.core.units import DAY_S
from acron.regional.metar.bulletin import DatedReport, saved_report
from acron.regional.metar.fetch import LiveReports
from acron.regional.metar.report import STATION
from acron.regional.wind.advection import Drift
from acron.scenario.schema import Scenario
from acron.site.forcing import QUARTER_S

_KEPT_REPORTS = 200  # about a week's: one that leaves a group out takes it from those before


@dataclass(frozen=True)
class ReceivedReport:
    """A live report, and when it came."""

    text: str
    time: AwareDatetime
    own_clock_s: ClockTime  # on the clock of the act's scenario

    @cached_property
    def dated(self) -> DatedReport:
        return DatedReport(self.time.astimezone(datetime.UTC), saved_report(self.text))


@dataclass(frozen=True, eq=False)
class BlendEntry:
    """A scenario with its place in a world's time."""

    scenario: Annotated[InstanceOf[Scenario], Field(exclude=True)]  # it is saved with its files
    number: Count = 0  # 0 is the one that the world began with
    delay_s: ClockTime = 0.0  # the world's clock less the scenario's own
    enters: Interval | None = None  # the blend to it
    leaves: tuple[
        Interval, ...
    ] = ()  # blends away from it, each of which ends sooner than the last
    station: Annotated[str, Field(pattern=f"^{STATION}$")] | None = None  # if its reports are live
    received: tuple[ReceivedReport, ...] = ()
    drift_m: Drift = (0.0, 0.0)  # of the air, when it was placed

    @classmethod
    def of(cls, scenario: Scenario) -> "BlendEntry":
        metar = scenario.metar
        return cls(scenario, station=metar.code if metar and metar.is_live else None)

    @property
    def delay_knots(self) -> int:
        """Reports lie on the site's knots, so they are delayed by whole ones."""
        return math.floor(self.delay_s / QUARTER_S)

    def later(self, by_s: float) -> "BlendEntry":
        return replace(
            self,
            delay_s=self.delay_s + by_s,
            enters=self.enters and self.enters.later(by_s),
            leaves=tuple(span.later(by_s) for span in self.leaves),
        )

    def left(self, span: Interval) -> "BlendEntry":
        """As it is once the world blends away from it."""
        if self.leaves and self.leaves[-1].end_s <= span.end_s:
            return self
        return replace(self, leaves=(*self.leaves, span))

    def with_report(self, dated: DatedReport, clock_s: float) -> "BlendEntry":
        """Past `_KEPT_REPORTS`, the oldest go once they have been out of date for a day."""
        own_clock_s = clock_s - self.delay_knots * QUARTER_S
        received = (*self.received, ReceivedReport(dated.report.metar, dated.time, own_clock_s))
        while len(received) > _KEPT_REPORTS and received[1].own_clock_s < own_clock_s - DAY_S:
            received = received[1:]
        return replace(self, received=received)

    def with_reports_of(self, earlier: "BlendEntry") -> "BlendEntry":
        """It goes on following the other's live station, if its reports are still from there."""
        metar, before = self.scenario.metar, earlier.scenario.metar
        if not (metar and before and metar.code == earlier.station):
            return self
        if not (metar.is_live or metar.source == before.source):  # a saved world's is a text
            return self
        by_s = (earlier.delay_knots - self.delay_knots) * QUARTER_S
        received = tuple(
            replace(one, own_clock_s=one.own_clock_s + by_s)
            for one in earlier.received
            if one.time >= metar.reports.dated[-1].time
        )
        return replace(self, station=earlier.station, received=received)

    def follow(self, known: LiveReports | None = None) -> LiveReports | None:
        """What fetches its later reports, if they are live: `known`, if that does the same."""
        metar = self.scenario.metar
        if not (metar and self.station):
            return None
        latest = self.received[-1].dated if self.received else metar.reports.dated[-1]
        request = self.station, metar.url, metar.timeout_s
        live = LiveReports(*request, metar.refresh_s, latest, metar.reports.fetched_s)
        return known if known and known.matches(live) else live
