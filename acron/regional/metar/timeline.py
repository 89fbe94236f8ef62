"""A station's weather through time: each report holds until the next has blended in."""

import datetime
import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Self

import numpy as np

from acron.core.conditions import Values
from acron.core.units import HOUR_S
from acron.regional.metar.bulletin import DatedReport
from acron.regional.metar.observation import ConvectiveCloud, Observation, observe
from acron.site import Settings
from acron.site.forcing import QUARTER_S
from acron.site.forcing_series import KNOTS_A_DAY, Days, ForcingSeries, ObservedForcing, daily_mean

_WET_BEFORE_KNOTS = 8  # what falls at the start has done so for two hours


@dataclass(frozen=True)
class Timeline:
    """A station's observations, each with the knot of the forcing from which it holds in full.

    It blends in from the knot before, a quarter of an hour earlier. The first holds for all the
    past and the last for all the future.
    """

    knots: tuple[int, ...]
    observations: tuple[Observation, ...]
    midnight: datetime.datetime
    elevation_m: float

    @classmethod
    def of(cls, reports: Sequence[DatedReport], site: Settings, elevation_m: float) -> Self:
        """Build a timeline. Each report holds by its time, unless that cuts the first short."""
        knots = [
            math.floor((time - site.midnight).total_seconds() / QUARTER_S) for time, _ in reports
        ]
        timeline = cls(knots=(), observations=(), midnight=site.midnight, elevation_m=elevation_m)
        first = timeline._observe(reports[0], None)
        wet_from = min(knots[0], math.floor(site.start_hour_local * HOUR_S / QUARTER_S))
        wet_from -= _WET_BEFORE_KNOTS
        by_knot = {
            wet_from - 1: replace(first, rain_mm_h=0.0, convective_cloud=None),
            wet_from: first,
        }
        last = first
        for knot, dated in zip(knots[1:], reports[1:], strict=True):
            last = by_knot[max(knot, knots[0] + 2)] = timeline._observe(dated, last)
        return replace(timeline, knots=tuple(by_knot), observations=tuple(by_knot.values()))

    def then(self, dated: DatedReport, clock_s: float) -> Self:
        """Return the timeline with a new report added. Nothing changes before the next knot."""
        knot = math.floor(clock_s / QUARTER_S) + 2
        kept = bisect_right(self.knots, knot - 1)
        observations = (*self.observations[:kept], self._observe(dated, self.observations[-1]))
        return replace(self, knots=(*self.knots[:kept], knot), observations=observations)

    def at(self, clock_s: float) -> tuple[Observation, Observation, float]:
        """Return the observations at the knots round a time, and the share of the second."""
        knot, since_s = divmod(clock_s, QUARTER_S)
        last, coming = (max(bisect_right(self.knots, at) - 1, 0) for at in (knot, knot + 1))
        return self.observations[last], self.observations[coming], since_s / QUARTER_S

    def convective_spans(self) -> Iterator[tuple[ConvectiveCloud, float, float]]:
        """Yield each convective cloud, with the times [s] between which it holds in full."""
        ends = [*(knot - 1 for knot in self.knots[1:]), math.inf]
        spans = zip(self.observations, self.knots, ends, strict=True)
        for convective_cloud, grouped in groupby(spans, key=lambda span: span[0].convective_cloud):
            if convective_cloud:
                run = list(grouped)
                yield convective_cloud, run[0][1] * QUARTER_S, run[-1][2] * QUARTER_S

    def series(self, days: Days) -> ForcingSeries:
        """Return the site's forcing for these days."""
        knots = days.since_start * KNOTS_A_DAY + np.arange(KNOTS_A_DAY)
        holding = np.maximum(np.searchsorted(self.knots, knots, "right") - 1, 0)

        def column(name: str) -> Values:
            return np.array(
                [getattr(observation, name) for observation in self.observations], float
            )[holding]

        air_c = column("air_c")
        same_names = "dew_point_c sea_level_pressure_hpa cover wind_mps wind_from_deg rain_mm_h"
        return ForcingSeries(
            low_c=air_c.min(axis=1, keepdims=True),
            high_c=air_c.max(axis=1, keepdims=True),
            air_c=air_c,
            mean_air_c=daily_mean(column("mean_air_c")),
            warmth=0.0,
            rain_deck_cover=column("rain_deck_cover"),
            layer_cover=column("layer_cover"),
            observed=ObservedForcing._make(map(column, ObservedForcing._fields)),
            **{name: column(name) for name in same_names.split()},
        )

    def _observe(self, dated: DatedReport, last: Observation | None) -> Observation:
        local_hour = (dated.time - self.midnight).total_seconds() / HOUR_S % 24.0
        return observe(dated.report, local_hour, self.elevation_m, last)
