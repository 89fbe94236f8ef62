"""The live reports that a blend entry holds, and a request to change station. Both are saved."""

import datetime
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from pydantic import AwareDatetime, Field

from acron.core.intervals import MOST_CLOCK_S, ClockTime
from acron.core.settings import Number
from acron.core.units import DAY_S
from acron.regional.metar.bulletin import DatedReport, saved_report
from acron.regional.metar.report import STATION
from acron.scenario.schema import Scenario

_KEPT_REPORTS = 200  # about a week's: a report that omits a group takes it from earlier ones

StationCode = Annotated[str, Field(pattern=f"^{STATION}$")]


@dataclass(frozen=True)
class NextStation:
    """A station that the world will blend to when its first report arrives."""

    code: StationCode
    over_s: Annotated[Number, Field(ge=0, le=MOST_CLOCK_S)]


@dataclass(frozen=True)
class ReceivedReport:
    """A live report, and when it arrived."""

    text: str
    time: AwareDatetime
    own_clock_s: ClockTime  # on the clock of the entry's scenario

    @cached_property
    def dated(self) -> DatedReport:
        return DatedReport(time=self.time.astimezone(datetime.UTC), report=saved_report(self.text))


def live_station(scenario: Scenario) -> str | None:
    """Return the code of the station whose reports a scenario fetches live, if it does."""
    metar = scenario.metar
    return metar.code if metar and metar.is_live else None


def keeps_station(edited: Scenario, before: Scenario, station: str | None) -> bool:
    """Return whether an edited scenario still takes its reports from this live station."""
    metar = edited.metar
    if not (metar and before.metar and metar.code == station):
        return False
    return metar.is_live or metar.source == before.metar.source  # a saved world's source is text


def not_superseded(
    received: tuple[ReceivedReport, ...], scenario: Scenario
) -> list[ReceivedReport]:
    """Return the received reports that are no older than the scenario's own last report."""
    metar = scenario.metar
    return [one for one in received if metar and one.time >= metar.reports.dated[-1].time]


def with_received(
    received: tuple[ReceivedReport, ...], dated: DatedReport, own_clock_s: float
) -> tuple[ReceivedReport, ...]:
    """Append a report. Beyond `_KEPT_REPORTS`, drop the oldest once they are a day out of date."""
    new = ReceivedReport(text=dated.report.metar, time=dated.time, own_clock_s=own_clock_s)
    received = (*received, new)
    while len(received) > _KEPT_REPORTS and received[1].own_clock_s < own_clock_s - DAY_S:
        received = received[1:]
    return received
