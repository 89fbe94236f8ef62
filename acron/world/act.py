"""One scenario's weather as a world plays it: at the world's place, and on the world's clock."""

import datetime
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

from pydantic import AwareDatetime, Field, InstanceOf

from acron.core.boxes import Box
from acron.regional import Report, parse_metar
from acron.regional.bulletin import STATION, Dated
from acron.regional.fetch import LiveReports
from acron.regional.lift import wavelength_m
from acron.regional.placement_patterns import Wind
from acron.regional.timeline import Timeline
from acron.site.cell import Cell
from acron.site.forcing import QUARTER_S, Forcing
from acron.site.section import Number
from acron.world import lives
from acron.world.easing import Clock, Span
from acron.world.placement import scenario_clouds
from acron.world.region import DRIFT_A_WIND, region_of
from acron.world.reported import reported_decks, reported_storms
from acron.world.scenario import Scenario
from acron.world.sky import Decks
from acron.world.storms import Storm, scenario_storms
from acron.world.surroundings import site_surroundings
from acron.world.winds import as_complex, from_deg

# What a world keeps of its first scenario, whichever it blends to.
_HOME_KEYS = {
    *("year", "month", "day", "utc_offset_h", "latitude_deg", "longitude_deg"),
    *("roughness_m", "seed"),
}


@dataclass(frozen=True)
class Received:
    """A live report, and when it came."""

    text: str
    time: AwareDatetime
    own_clock_s: Clock  # on the clock of the act's scenario

    @cached_property
    def dated(self) -> Dated:
        return Dated(self.time.astimezone(datetime.UTC), parse_metar(self.text))


@dataclass(frozen=True, eq=False)
class Act:
    """A scenario with its place in a world's time."""

    scenario: Annotated[InstanceOf[Scenario], Field(exclude=True)]  # it is saved with its files
    number: int = 0  # 0 is the one that the world began with
    delay_s: Clock = 0.0  # the world's clock less the scenario's own
    enters: Span | None = None  # the blend to it
    leaves: tuple[Span, ...] = ()  # blends away from it, each of which ends sooner than the last
    station: Annotated[str, Field(pattern=f"^{STATION}$")] | None = None  # if its reports are live
    received: tuple[Received, ...] = ()
    drift_m: tuple[Number, Number] = (0.0, 0.0)  # of the air, when it was placed

    @classmethod
    def of(cls, scenario: Scenario) -> "Act":
        metar = scenario.metar
        return cls(scenario, station=metar.code if metar and metar.is_live else None)

    @property
    def delay_knots(self) -> int:
        """Reports lie on the site's knots, so they are delayed by whole ones."""
        return math.floor(self.delay_s / QUARTER_S)

    def later(self, by_s: float) -> "Act":
        return replace(
            self,
            delay_s=self.delay_s + by_s,
            enters=self.enters and self.enters.later(by_s),
            leaves=tuple(span.later(by_s) for span in self.leaves),
        )

    def left(self, span: Span) -> "Act":
        """As it is once the world blends away from it."""
        if self.leaves and self.leaves[-1].end_s <= span.end_s:
            return self
        return replace(self, leaves=(*self.leaves, span))

    def with_report(self, dated: Dated, clock_s: float) -> "Act":
        received = Received(dated.report.metar, dated.time, clock_s - self.delay_knots * QUARTER_S)
        return replace(self, received=(*self.received, received))

    def follow(self) -> LiveReports | None:
        """What fetches its later reports, if they are live."""
        metar = self.scenario.metar
        if not (metar and self.station):
            return None
        latest = self.received[-1].dated if self.received else metar.reports.dated[-1]
        return LiveReports(self.station, metar.url, metar.timeout_s, metar.refresh_s, latest)


class Staged:
    """What an act asks of the site and of the sky, in a world whose first scenario is `home`.

    All of it follows from the two, so it is made again after a command and never saved.
    """

    def __init__(self, act: Act, home: Scenario) -> None:
        self.act = act
        scenario, timeline = act.scenario, act.scenario.timeline
        for received in act.received:
            timeline = timeline and timeline.then(received.dated, received.own_clock_s)
        self._timeline = timeline and _later(timeline, act.delay_knots)

        elevation_m = float(home.terrain.land.site_elevation_m)
        decks = Decks.of(scenario, float(scenario.terrain.land.site_elevation_m))
        lift_m = elevation_m - decks.site_elevation_m
        self._decks = replace(
            decks,
            site_elevation_m=elevation_m,
            base_m=None if decks.base_m is None else decks.base_m + lift_m,
            streets_deg=Decks.of(home, elevation_m).streets_deg,  # others are another pattern
        )

        site = scenario.site.model_copy(update=home.site.model_dump(include=_HOME_KEYS))
        surroundings = site_surroundings(scenario, self._timeline)
        self.region = region_of(scenario, site, home.terrain.land, self._timeline, act.delay_s)
        if self.region:
            surroundings = self.region.surroundings(surroundings)
        self.forcing = Forcing(
            site, replace(surroundings, elevation_m=elevation_m, delay_s=act.delay_s)
        )

        low_mps = as_complex(site.wind_mps, site.wind_from_deg)
        winds = self.region.winds if self.region else None
        aloft_mps = winds.drift_mps(winds.low_mps(low_mps)) if winds else DRIFT_A_WIND * low_mps
        length_m = scenario.lift.wavelength_m or wavelength_m(abs(aloft_mps))
        self.wind = Wind(float(from_deg(aloft_mps)), length_m)
        self.clouds = scenario_clouds(scenario, home, self.wind, act.drift_m)

        storms = scenario_storms(scenario) + reported_storms(scenario, timeline)
        self.storms = {
            f"act {act.number} cell {number}": staged
            for number, storm in enumerate(storms)
            if (staged := self._staged(storm))
        }

    def under_its_sky(self, storm: Storm) -> Storm:
        """With lightning only if the scenario allows it, from the scenario's cloud base."""
        cloud = storm.cloud
        if not self.act.scenario.sky.lightning:
            cloud = cloud.model_copy(update={"flashes_per_min": 0.0})
        base_m = self._decks.base_m if storm.base_m is None else storm.base_m
        return replace(storm, cloud=cloud, base_m=base_m)

    def sky_at(self, clock_s: float) -> tuple[Decks, Report | None]:
        """Its decks, and the METAR report that holds."""
        if not self._timeline:
            return self.region.decks(self._decks, clock_s) if self.region else self._decks, None
        last, coming, share = self._timeline.at(clock_s)
        report = (last if share < 0.5 else coming).report
        return reported_decks(self._decks, last, coming, share), report

    def roaming(self, box_m: Box, from_s: float, to_s: float) -> list[Storm]:
        """Its region's storms that pass over a box in a span of the world's clock."""
        delay_s = self.act.delay_s
        storms = self.region.storms(box_m, from_s - delay_s, to_s - delay_s) if self.region else ()
        return [staged for storm in storms if (staged := self._staged(storm))]

    def passing(self, from_s: float, to_s: float) -> list[Cell]:
        """The cells of those that may do something at the site."""
        delay_s = self.act.delay_s
        cells = self.region.passing(from_s - delay_s, to_s - delay_s) if self.region else ()
        return [lived for cell in cells if (lived := self._lived(cell))]

    def _lived(self, planned: Cell) -> Cell | None:
        act = self.act
        moved = lives.later(planned, act.delay_s)
        cell = lives.entering(moved, act.enters) if act.enters else moved
        for span in act.leaves:
            cell = cell and lives.leaving(cell, span)
        return cell

    def _staged(self, storm: Storm) -> Storm | None:
        cell = self._lived(storm.cell)
        return cell and self.under_its_sky(replace(storm, cell=cell))


def _later(timeline: Timeline, knots: int) -> Timeline:
    return replace(timeline, knots=tuple(knot + knots for knot in timeline.knots))
