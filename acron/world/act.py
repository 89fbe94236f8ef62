"""One scenario's weather as a world plays it: at the world's place, and on the world's clock."""

import datetime
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

from pydantic import AwareDatetime, Field, InstanceOf

from acron.atmosphere import Sheet
from acron.core.boxes import Box
from acron.core.units import DAY_S, HOUR_S
from acron.regional import Report
from acron.regional.bulletin import Dated, saved_report
from acron.regional.fetch import LiveReports
from acron.regional.report import STATION
from acron.regional.timeline import Timeline
from acron.site.cell import Cell
from acron.site.forcing import QUARTER_S, Forcing
from acron.terrain import Terrain
from acron.upper_air.wind import cloud_ratio, hemisphere_of, sounded_steering_mps, sounded_wind_mps
from acron.world import lives
from acron.world.drift import Drift
from acron.world.easing import Clock, Count, Span
from acron.world.placement import Standing, planned_wind
from acron.world.region import region_of
from acron.world.reported import reported_decks, reported_storms
from acron.world.scenario import Scenario
from acron.world.sky import SkyPlan
from acron.world.storms import Storm, scenario_storms
from acron.world.surroundings import site_surroundings
from acron.world.winds import Winds

# What a world keeps of its first scenario, whichever it blends to.
_HOME_KEYS = {
    *("year", "month", "day", "utc_offset_h", "latitude_deg", "longitude_deg"),
    *("roughness_m", "seed"),
}
_KEPT_REPORTS = 200  # about a week's: one that leaves a group out takes it from those before


@dataclass(frozen=True)
class Received:
    """A live report, and when it came."""

    text: str
    time: AwareDatetime
    own_clock_s: Clock  # on the clock of the act's scenario

    @cached_property
    def dated(self) -> Dated:
        return Dated(self.time.astimezone(datetime.UTC), saved_report(self.text))


@dataclass(frozen=True, eq=False)
class Act:
    """A scenario with its place in a world's time."""

    scenario: Annotated[InstanceOf[Scenario], Field(exclude=True)]  # it is saved with its files
    number: Count = 0  # 0 is the one that the world began with
    delay_s: Clock = 0.0  # the world's clock less the scenario's own
    enters: Span | None = None  # the blend to it
    leaves: tuple[Span, ...] = ()  # blends away from it, each of which ends sooner than the last
    station: Annotated[str, Field(pattern=f"^{STATION}$")] | None = None  # if its reports are live
    received: tuple[Received, ...] = ()
    drift_m: Drift = (0.0, 0.0)  # of the air, when it was placed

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
        """Past `_KEPT_REPORTS`, the oldest go once they have been out of date for a day."""
        own_clock_s = clock_s - self.delay_knots * QUARTER_S
        received = (*self.received, Received(dated.report.metar, dated.time, own_clock_s))
        while len(received) > _KEPT_REPORTS and received[1].own_clock_s < own_clock_s - DAY_S:
            received = received[1:]
        return replace(self, received=received)

    def with_reports_of(self, earlier: "Act") -> "Act":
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
        return known if known and known.does_as(live) else live


class Staged:
    """What an act asks of the site and of the sky, in a world whose first scenario is `home`.

    All of it follows from the two, so it is made again after a command and never saved.
    """

    def __init__(self, act: Act, home: Scenario, land: Terrain) -> None:
        self.act, self._hemisphere = act, hemisphere_of(home.site.latitude_deg)
        scenario, timeline = act.scenario, act.scenario.timeline
        for received in act.received:
            timeline = timeline and timeline.then(received.dated, received.own_clock_s)
        self._timeline = timeline and _later(timeline, act.delay_knots)

        elevation_m = float(land.site_elevation_m)
        decks = SkyPlan.of(scenario, float(scenario.terrain.land.site_elevation_m))
        lift_m = elevation_m - decks.site_elevation_m
        self._plan = replace(
            decks,
            site_elevation_m=elevation_m,
            base_m=None if decks.base_m is None else decks.base_m + lift_m,
            streets_deg=SkyPlan.of(home, elevation_m).streets_deg,  # others are another pattern
        )

        site = scenario.site.model_copy(update=home.site.model_dump(include=_HOME_KEYS))
        surroundings = site_surroundings(scenario, self._timeline)
        self.region = region_of(scenario, site, land, self._timeline, act.delay_s)
        if self.region:
            surroundings = self.region.surroundings(surroundings)
            self._plan = replace(self._plan, varies=self.region.has_skies)
        self.forcing = Forcing(
            site, replace(surroundings, elevation_m=elevation_m, delay_s=act.delay_s)
        )

        wind = planned_wind(scenario, land, site)
        self.clouds = [
            Standing.of(placement, scenario.site, land, wind, act.drift_m)
            for placement in scenario.clouds
        ]

        named = {f"cell {number}": one for number, one in enumerate(scenario_storms(scenario))}
        for storm in reported_storms(scenario, timeline):  # by time, since old reports are dropped
            named[f"tower {storm.cell.placed_s:.0f}"] = storm
        self.storms = {
            f"act {act.number} {name}": staged
            for name, storm in named.items()
            if (staged := self._staged(storm))
        }

    @property
    def idle_winds(self) -> Winds | None:
        """Its `[wind]` table, if that carries nothing because `wind.drift` is off."""
        winds = self.region.winds if self.region else None
        return winds if winds and not winds.settings.drift else None

    def under_its_sky(self, storm: Storm) -> Storm:
        """With lightning only if the scenario allows it, from the scenario's cloud base."""
        cloud = storm.cloud
        if not self.act.scenario.sky.lightning:
            cloud = cloud.model_copy(update={"flashes_per_min": 0.0})
        base_m = self._plan.base_m if storm.base_m is None else storm.base_m
        return replace(storm, cloud=cloud, base_m=base_m)

    def sky_at(self, clock_s: float) -> tuple[SkyPlan, Report | None]:
        """Its decks, and the METAR report that holds."""
        if not self._timeline:
            plan = self.region.decks(self._plan, clock_s) if self.region else self._plan
            return self._sheared(plan, clock_s), None
        last, coming, share = self._timeline.at(clock_s)
        report = (last if share < 0.5 else coming).report
        return self._sheared(reported_decks(self._plan, last, coming, share), clock_s), report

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

    def _sheared(self, plan: SkyPlan, clock_s: float) -> SkyPlan:
        """With its sheets as far from their usual drift as a sounding's wind has taken them."""
        scenario, hemisphere = self.act.scenario, self._hemisphere
        sounding = scenario.wind_sounding
        if not sounding:
            return plan
        age_s = clock_s - self.act.delay_s - scenario.site.start_hour_local * HOUR_S
        steering_mps = sounded_steering_mps(sounding, hemisphere, plan.site_elevation_m)

        def moved(sheet: Sheet) -> Sheet:
            usual_mps = cloud_ratio(hemisphere, sheet.height_m) * steering_mps
            offset_m = age_s * (sounded_wind_mps(sounding, sheet.height_m) - usual_mps)
            return replace(sheet, offset_m=(offset_m.real, offset_m.imag))

        return replace(plan, middle=moved(plan.middle), high=moved(plan.high))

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
