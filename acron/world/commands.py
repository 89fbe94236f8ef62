"""The commands that a world has been given, as far as they are still in force.

A `CommandState` is frozen data, and its field names are the keys of a saved world. To add a
command, give it a field with a default, a method here that sets the field, and a method of `World`
that passes that to `_enqueue`. Each method takes the clock's time first. If the field holds times,
shift them in `jumped`.
"""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Self

from pydantic import Field

from acron import physics
from acron.core.interpolation import mix, smoothstep
from acron.core.intervals import ClockTime, Interval
from acron.core.settings import Count, Number, Share
from acron.core.units import HOUR_S
from acron.regional.effect_volumes.sampling import AddedVolume
from acron.regional.effect_volumes.settings import MOST_VOLUMES, EffectVolume
from acron.regional.metar.bulletin import DatedReport
from acron.regional.placed_clouds.placed_cloud import AddedClouds
from acron.regional.placed_clouds.settings import MOST_PLACEMENTS, Placement
from acron.scenario.schema import Scenario
from acron.storms.settings import MOST_CELLS, SpawnSettings
from acron.storms.storm import SpawnedStorm
from acron.world.blend_entry import BlendEntry
from acron.world.live_metar.reports import NextStation

MOST_ENTRIES = 6  # in a blend that is interrupted again and again


@dataclass(frozen=True)
class ManualOverride:
    """A manual value that fades in over the weather's own, or fades out again.

    Only its start and its goal are kept, however often it is set.
    """

    goal: tuple[Number, Number] | None = None  # a cover and 0, or a wind's east and north
    span: Interval | None = None  # of the fade; None: the goal is reached
    from_share: Share = 0.0
    from_value: tuple[Number, Number] = (0.0, 0.0)

    def at(self, clock_s: float) -> tuple[float, tuple[float, float]]:
        """Return the override's weight, 0..1, and its value."""
        left = 1.0 - self.span.progress(clock_s) if self.span else 0.0
        # The fade starts at full speed, since a dragged slider restarts it in every frame.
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

    def toward(self, goal: tuple[float, float] | None, span: Interval) -> "ManualOverride":
        """Return an override that fades to a goal, from this one's state as the span begins."""
        share, value = self.at(span.begin_s)
        if goal is None and share == 0.0:
            return ManualOverride()
        return ManualOverride(goal=goal, span=span, from_share=share, from_value=value)

    def settled(self, clock_s: float) -> "ManualOverride":
        """Return the override without its fade, if that is over."""
        return ManualOverride(goal=self.goal) if self.span and clock_s >= self.span.end_s else self

    def later(self, by_s: float) -> Self:
        return replace(self, span=self.span and self.span.later(by_s))


@dataclass(frozen=True)
class CommandState:
    """The blend entries, manual overrides and added objects that are in force."""

    start_s: ClockTime  # the clock at a `sim_s` of 0
    entries: Annotated[
        tuple[BlendEntry, ...], Field(alias="acts", min_length=1, max_length=MOST_ENTRIES)
    ]  # the blend leads to the last
    outgoing: tuple[Share, ...] = ()  # the others' weights when that blend began
    wind: ManualOverride = ManualOverride()
    cover: ManualOverride = ManualOverride()
    spawned: Annotated[tuple[SpawnedStorm, ...], Field(max_length=MOST_CELLS)] = ()
    spawns: Count = 0  # how many storms have ever been spawned
    effect_volumes: Annotated[tuple[AddedVolume, ...], Field(max_length=MOST_VOLUMES)] = ()
    clouds: Annotated[tuple[AddedClouds, ...], Field(max_length=MOST_PLACEMENTS)] = ()
    next_station: NextStation | None = None

    def __post_init__(self) -> None:
        # "Acts" is the saved world's key for the entries.
        if len(self.outgoing) != len(self.entries) - 1:
            raise ValueError("should have a weight for each act but the last")

    @classmethod
    def opening(cls, scenario: Scenario) -> Self:
        return cls(
            start_s=scenario.site.start_hour_local * HOUR_S, entries=(BlendEntry.of(scenario),)
        )

    @property
    def target(self) -> BlendEntry:
        """The entry that was last blended to, or else the first."""
        return self.entries[-1]

    @property
    def spans(self) -> list[Interval]:
        """The intervals of the blend and the fades that are under way."""
        blend = self.target.enters if self.outgoing else None
        return [span for span in (blend, self.wind.span, self.cover.span) if span]

    def weights(self, clock_s: float) -> list[float]:
        """Return each entry's weight in the weather."""
        blend = self.target.enters
        if not (blend and self.outgoing):
            return [*(0.0 for _ in self.outgoing), 1.0]
        share = float(smoothstep(0.0, 1.0, blend.progress(clock_s)))
        return [*(weight * (1.0 - share) for weight in self.outgoing), share]

    def settled(self, clock_s: float) -> Self:
        """Return the state without what has ended, so that nothing accumulates."""
        arrived = self.weights(clock_s)[-1] == 1.0
        return replace(
            self,
            entries=self.entries[-1:] if arrived else self.entries,
            outgoing=() if arrived else self.outgoing,
            wind=self.wind.settled(clock_s),
            cover=self.cover.settled(clock_s),
            spawned=tuple(storm for storm in self.spawned if storm.gone_s > clock_s),
        )

    def blended(
        self, clock_s: float, scenario: Scenario, over_s: float, drift_m: tuple[float, float]
    ) -> Self:
        """Begin a blend to a scenario, whose opening moment falls at the end of the blend."""
        span = Interval(clock_s, clock_s + over_s)
        weights = self.weights(clock_s)
        heaviest = sorted(range(len(weights)), key=weights.__getitem__)[1 - MOST_ENTRIES :]
        kept = [at for at in sorted(heaviest) if weights[at] > 0.0]
        total = sum(weights[at] for at in kept)
        entry = replace(
            BlendEntry.of(scenario),
            number=self.target.number + 1,
            delay_s=span.end_s - scenario.site.start_hour_local * HOUR_S,
            enters=span,
            drift_m=drift_m,
        )
        return replace(
            self,
            entries=(*(self.entries[at].leaving(span) for at in kept), entry),
            outgoing=tuple(weights[at] / total for at in kept),
            wind=self.wind.toward(None, span),
            cover=self.cover.toward(None, span),
            next_station=None,
        )

    def carried_on(self, clock_s: float, scenario: Scenario, opens_s: float) -> Self:
        """Cut to a scenario that opens at a `sim_s`. What drifts or grows goes on doing so."""
        cut = self.blended(clock_s, scenario, 0.0, self.target.drift_m)
        delay_s = self.start_s + opens_s - scenario.site.start_hour_local * HOUR_S
        # Rounded, since reports would come a whole knot early for a hair under 0.
        entry = replace(cut.entries[-1], delay_s=round(delay_s, 6), enters=None)
        entries = (entry.with_reports_of(self.target),)
        return replace(cut, entries=entries, outgoing=(), next_station=self.next_station)

    def with_next_station(self, _clock_s: float, station: NextStation) -> Self:
        """Request a blend to a station. Naming the current one only cancels another request."""
        is_followed = station.code == self.target.station
        return replace(self, next_station=None if is_followed else station)

    def blended_to_station(self, clock_s: float, scenario: Scenario, station: NextStation) -> Self:
        """Begin the blend to the scenario made from a station's first report."""
        begun = self.blended(clock_s, scenario, station.over_s, self.target.drift_m)
        return replace(
            begun, entries=(*begun.entries[:-1], replace(begun.entries[-1], station=station.code))
        )

    @property
    def opens_s(self) -> float:
        """The `sim_s` at which the target's scenario opens. No jump of the clock moves it."""
        entry = self.target
        return entry.delay_s + entry.scenario.site.start_hour_local * HOUR_S - self.start_s

    def jumped(self, clock_s: float, to_s: float, sim_s: float) -> Self:
        """Move the clock to another time, and with it all that is under way or to come."""
        start_s = to_s - sim_s
        if start_s + sim_s < to_s:  # or midnight would be the day before
            start_s += math.ulp(max(abs(start_s), sim_s))
        by_s = start_s + sim_s - clock_s
        return replace(
            self,
            start_s=start_s,
            entries=tuple(entry.later(by_s) for entry in self.entries),
            wind=self.wind.later(by_s),
            cover=self.cover.later(by_s),
            spawned=tuple(storm.later(by_s) for storm in self.spawned),
            clouds=tuple(replace(one, forms=one.forms.later(by_s)) for one in self.clouds),
        )

    def with_wind(self, clock_s: float, wind: tuple[float, float] | None, over_s: float) -> Self:
        if wind is not None:
            east_mps, north_mps = physics.wind_vector(*wind)
            wind = float(east_mps), float(north_mps)
        return replace(self, wind=self.wind.toward(wind, Interval(clock_s, clock_s + over_s)))

    def with_cover(self, clock_s: float, cover: float | None, over_s: float) -> Self:
        goal = None if cover is None else (cover, 0.0)
        return replace(self, cover=self.cover.toward(goal, Interval(clock_s, clock_s + over_s)))

    def with_storm(self, clock_s: float, settings: SpawnSettings) -> Self:
        spawned = SpawnedStorm(settings=settings, number=self.spawns, born_s=clock_s)
        return replace(self, spawned=(*self.spawned, spawned), spawns=self.spawns + 1)

    def with_effect_volume(self, added: AddedVolume) -> Self:
        return replace(self, effect_volumes=(*self.effect_volumes, added))

    def without_effect_volume(self, volume: EffectVolume) -> Self:
        kept = tuple(added for added in self.effect_volumes if added.volume != volume)
        return replace(self, effect_volumes=kept)

    def with_clouds(self, added: AddedClouds) -> Self:
        return replace(self, clouds=(*self.clouds, added))

    def without_clouds(self, placement: Placement) -> Self:
        return replace(self, clouds=tuple(one for one in self.clouds if one.placement != placement))

    def with_report(self, clock_s: float, dated: DatedReport) -> Self:
        return replace(self, entries=(*self.entries[:-1], self.target.with_report(dated, clock_s)))
