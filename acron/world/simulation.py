"""All of a world that changes with time: the site's stores, the cells' tracks and the river."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from acron.core.arrays import Floats, Records
from acron.regional.wind.advection import DriftLog, IdleWindLog, Row
from acron.scenario.schema import Scenario
from acron.site.blended import SteeredModel
from acron.site.state import STATE, State, unpack
from acron.sources.surroundings import surroundings_of
from acron.terrain.scene_ground import SceneGround
from acron.world.blend import Staging
from acron.world.commands import Direction
from acron.world.land.gauge import Gauge
from acron.world.land.hydrology import Catchment
from acron.world.land.swath import Track
from acron.world.site_state import apply_local_weather

# Given the direction and the simulated time, it returns the direction to go on with.
Command = Callable[[Direction, float], Direction]


class Checkpoint(NamedTuple):
    """With a world's first scenario, all that it takes to go on from a moment."""

    sim_s: float
    direction: Direction
    manual_rain_mm_h: float | None
    site: dict[str, list[float]]
    catchment: dict[str, float]
    strips: list[tuple[str, Records, Floats]]
    drift: list[Row]
    ground: SceneGround | None = None
    extra_rain_mm: float = 0.0  # the gauge's
    idle_winds: Sequence[Row] = ()


class Followers:
    """The stores that keep in step with the site's ticks."""

    def __init__(self, track: Track, catchment: Catchment, staging: Staging) -> None:
        self.track, self.catchment, self.drift = track, catchment, DriftLog()
        self.staging = staging  # under which the coming ticks are made
        self.idle_winds = IdleWindLog()
        self.gauge: Gauge | None = None  # from the start on

    def follow(self, reports: Records) -> None:
        self.track = self.track.after(reports)
        self.catchment.follow(reports)
        self.drift.follow(reports)
        if self.staging.has_idle_wind or self.idle_winds.rows:
            self.idle_winds.follow(reports, self.staging.idle_wind_mps)
        if self.gauge:
            self.gauge.follow(reports, self.staging)


class Simulation:
    """It is not thread-safe. All else in a world is a function of its `staging` and the time."""

    def __init__(self, scenario: Scenario, checkpoint: Checkpoint | None = None) -> None:
        self.scenario = scenario
        self.revision = 0  # how often it has been told to change
        direction = checkpoint.direction if checkpoint else Direction.opening(scenario)
        terrain = scenario.terrain.land.under(checkpoint.ground if checkpoint else None)
        self.staging = Staging(direction, scenario, terrain)
        surroundings = surroundings_of(scenario)
        followers = self.followers = Followers(
            Track.of({} if checkpoint else self.staging.cells),
            Catchment(surroundings.past_air_c),
            self.staging,
        )
        self.model = SteeredModel(scenario.site, surroundings, followers.follow)
        followers.catchment.add_prior_rain(scenario.site)
        if checkpoint:
            self.model.restore(
                self.staging.steering,
                *(checkpoint.sim_s, checkpoint.manual_rain_mm_h, checkpoint.site),
            )
            followers.catchment.restore(checkpoint.catchment)
            followers.drift = DriftLog(checkpoint.drift)
            followers.idle_winds = IdleWindLog(checkpoint.idle_winds)
            followers.track = Track.of(self.staging.cells, self.model.anchor_s, checkpoint.strips)
        extra_mm = checkpoint.extra_rain_mm if checkpoint else 0.0
        self._gauge = followers.gauge = Gauge(self.model.stores(), extra_mm)

    def state(self) -> State:
        """The site model's, with the effect volumes and the placed layers over the site."""
        if not (self.staging.changes_state or self._gauge.extra_mm):
            return self.model.current
        return unpack(self._local_report()[0])[0]

    def record(self, sim_s: Floats, states: Records) -> None:
        """As `Model.record` does, but each row is a `state`, and costs a step."""
        names = list(STATE.names or ())
        for row, at_s in enumerate(sim_s.tolist()):
            self.model.step(at_s - self.model.sim_s)
            states[row] = self._local_report()[names][0]

    def _local_report(self) -> Records:
        report = self.model.report.copy()
        total_mm = report["rain_total_mm"] + self._gauge.extra_mm_after(report, self.staging)
        report["rain_total_mm"] = total_mm.clip(min=0.0)  # what is taken off again may round
        apply_local_weather(report, self.model.background, self.staging)
        return report

    @property
    def manual_rain_mm_h(self) -> float | None:
        rate_mm_h = self.model.config.manual_rain_mm_h
        return rate_mm_h if rate_mm_h >= 0.0 else None

    def set_manual_rain(self, rain_mm_h: float | None) -> None:
        if rain_mm_h != self.manual_rain_mm_h:
            self.model.set_manual_rain(rain_mm_h)
            self.revision += 1

    def set_ground(self, ground: SceneGround | None) -> None:
        if ground is self.staging.terrain.scene:
            return
        terrain = self.scenario.terrain.land.under(ground)
        self.staging = Staging(self.staging.direction, self.scenario, terrain)
        self.followers.staging = self.staging
        self.revision += 1
        # Only a region lets the land's shape touch the site, whose ticks are else left as they are.
        if any(act.region for act in self.staging.acts):
            self.obey(())

    def obey(self, commands: Sequence[Command]) -> None:
        """Take these up, in order, at the present moment."""
        model, followers, direction = self.model, self.followers, self.staging.direction
        for command in commands:
            direction = command(direction.settled(direction.start_s + model.sim_s), model.sim_s)
        clock_s = direction.start_s + model.sim_s
        known = self.staging
        staging = self.staging = Staging(
            direction.settled(clock_s), self.scenario, known.terrain, known
        )
        model.anchor()
        followers.staging = staging
        followers.track = followers.track.revised(staging.cells, clock_s, model.open_water)
        model.steer(staging.steering)
        self.revision += 1

    def checkpoint(self) -> Checkpoint:
        """The present moment. Later steps do not change it."""
        return Checkpoint(
            self.model.sim_s,
            self.staging.direction,
            self.manual_rain_mm_h,
            self.model.stores(),
            self.followers.catchment.stores(),
            self.followers.track.pieces(),
            self.followers.drift.rows(),
            self.staging.terrain.scene,
            self._gauge.extra_mm,
            self.followers.idle_winds.rows,
        )
