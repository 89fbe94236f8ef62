"""The source that plays a station's METAR reports, with other stations' round it."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from acron.core.arrays import Floats
from acron.core.boxes import Box
from acron.physics.wind import GUST_SIGMAS
from acron.regional.cloud_layers.plan import LayerPlan
from acron.regional.metar.bulletin import SAVED_HEADING, saved_text
from acron.regional.metar.report import Report
from acron.regional.metar.settings import MetarSettings
from acron.site import Settings
from acron.site.forcing import QUARTER_S
from acron.site.forcing_series import Days, ForcingSeries
from acron.sources.base import ObservedSource, SiteSetup, SourceContext, SourceFile
from acron.sources.metar.clouds import reported_layers, stationary_storm
from acron.sources.metar.network import StationNetwork
from acron.storms.storm import Storm

_MOST_NOTES = 5  # of one kind


def _dated_text(metar: MetarSettings) -> bytes:
    """Return the reports with their dates, or they would pass for the reading month's."""
    others = (dated for _, reports in metar.neighbours for dated in reports)
    return saved_text((*metar.reports.dated, *others)).encode()


def _saved_source(content: bytes) -> str:
    return SAVED_HEADING + content.decode().removeprefix(SAVED_HEADING)  # 0.1.0 wrote no heading


def _beside(folder: Path, text: str) -> str:
    return str(folder / text) if os.path.exists(folder / text) else text  # noqa: PTH110


class MetarSource(ObservedSource[MetarSettings]):
    """The source for a scenario's `metar` key."""

    key, title = "metar", "METAR reports"
    file = SourceFile[MetarSettings](
        key="metar.source",
        suffix=".txt",
        content=_dated_text,
        value=_saved_source,
        name=lambda metar, _: metar.source if metar.is_live else None,
        beside=_beside,
    )
    machine_keys = ("metar.url",)  # which may hold a key to the service

    def __init__(self, given: MetarSettings, context: SourceContext) -> None:
        super().__init__(given, context)
        site = context.scenario_site
        (_, own), *others = given.timelines(site, context.scenario_elevation_m)
        self._undelayed = own
        for dated, clock_s in context.live_reports:
            self._undelayed = self._undelayed.then(dated, clock_s)
        # Reports lie on the site model's knots, so they are delayed by whole ones.
        delay_knots = math.floor(context.delay_s / QUARTER_S)
        knots = tuple(knot + delay_knots for knot in self._undelayed.knots)
        self._timeline = replace(self._undelayed, knots=knots)
        self._network = self.field = (
            StationNetwork(own, others, context.land, delay_knots) if others else None
        )

    @classmethod
    def site_setup(cls, given: MetarSettings, site: Settings) -> SiteSetup:
        airport = given.airport
        return SiteSetup(
            site=given.placed(site), elevation_m=airport.elevation_m if airport else None
        )

    @classmethod
    def knows_its_place(cls, given: MetarSettings) -> bool:
        return given.airport is not None

    @classmethod
    def notes(cls, given: MetarSettings, site: Settings) -> Iterator[str]:
        dated, refused, others, _ = given.reports
        name = f"{given.code}, {given.airport.name}" if given.airport else given.code
        span = f"{dated[0].time:%Y-%m-%d %H:%M}"
        if len(dated) > 1:
            span = f"{len(dated)} reports from {span} to {dated[-1].time:%Y-%m-%d %H:%M}"
        yield f"METAR of {name}: {span} UTC."
        if not given.airport:
            yield (
                f"{given.code} is not in the list of stations, so the place is the scenario's: "
                f"latitude {site.latitude_deg:g}, longitude {site.longitude_deg:g}. To move it, "
                "set site.latitude_deg, site.longitude_deg and terrain.elevation_m."
            )
        reports = [report for _, report in dated]
        lists = {
            "Unknown, and so guessed": [name for report in reports for name in report.unknown],
            "Groups not understood": [group for report in reports for group in report.ignored],
            "Reports left out": refused,
            "Blended in round it": [dated[0].report.station for _, dated in given.neighbours],
            "Other stations, for --set metar.station=CODE": others,
        }
        for label, listed in lists.items():
            if items := list(dict.fromkeys(listed)):
                more = f"; and {len(items) - _MOST_NOTES} more" if items[_MOST_NOTES:] else ""
                yield f"{label}: {'; '.join(items[:_MOST_NOTES])}{more}."

    def series(self, days: Days) -> ForcingSeries:
        return self._timeline.series(days)

    def layers(self, clock_s: float) -> LayerPlan:
        return reported_layers(self.context.layers, *self._timeline.at(clock_s))

    def gusts(self) -> Floats:
        rows = [
            (
                GUST_SIGMAS * observation.turbulence_intensity,
                math.radians(observation.gust_turn_deg),
            )
            for observation in self._timeline.observations
        ]
        times_s = QUARTER_S * np.add.outer(self._timeline.knots, (-1, 0)).ravel()
        return np.vstack([times_s[1:], np.repeat(rows, 2, axis=0)[:-1].T])

    def report(self, clock_s: float) -> Report:
        last, coming, share = self._timeline.at(clock_s)
        return (last if share < 0.5 else coming).report

    def storms(self) -> dict[str, Storm]:
        """Return a storm for each run of reports of one. A distant one stands in the view."""
        seed, view_deg = self.context.scenario_site.seed, self.context.view_bearing_deg
        spans = self._undelayed.convective_spans()
        storms = (stationary_storm(seed, *span, (0.0, 0.0), view_deg) for span in spans)
        # Named by time, since a live station's old reports are dropped.
        return {f"tower {storm.cell.placed_s:.0f}": storm for storm in storms}

    def storms_within(self, box_m: Box, from_s: float, to_s: float) -> Sequence[Storm]:
        west_m, south_m, east_m, north_m = box_m
        return [
            storm
            for storm in self._other_storms
            if west_m <= storm.cell.x_m <= east_m and south_m <= storm.cell.y_m <= north_m
            if storm.cell.born_s < to_s and from_s < storm.cell.gone_s
        ]

    @cached_property
    def _other_storms(self) -> tuple[Storm, ...]:
        return tuple(self._network.storms(self.context.scenario_site.seed) if self._network else ())
