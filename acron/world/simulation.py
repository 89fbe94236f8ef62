"""All of a world that changes with time: the site's stores, the cells' tracks and the river."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from acron.core.arrays import Floats, Records
from acron.regional.wind.advection import AdvectionHistory, HistoryRow, UnadvectedWindHistory
from acron.scenario.schema import Scenario
from acron.site.blended import BlendedModel
from acron.site.state import STATE_DTYPE, State, unpack
from acron.terrain.scene_ground import SceneGround
from acron.world.blend import Blend
from acron.world.commands import CommandState
from acron.world.compiled_scenario import surroundings_of
from acron.world.land.gauge import RainGauge
from acron.world.land.hydrology import Catchment
from acron.world.land.swath import PrecipitationSwath
from acron.world.site_state import apply_local_weather

# Given the direction and the simulated time, it returns the direction to go on with.
Command = Callable[[CommandState, float], CommandState]


class Checkpoint(NamedTuple):
    """With a world's first scenario, all that it takes to go on from a moment."""

    sim_s: float
    commands: CommandState
    manual_rain_mm_h: float | None
    site: dict[str, list[float]]
    catchment: dict[str, float]
    strips: list[tuple[str, Records, Floats]]
    drift: list[HistoryRow]
    ground: SceneGround | None = None
    extra_rain_mm: float = 0.0  # the gauge's
    idle_winds: Sequence[HistoryRow] = ()


class LandState:
    """The stores that keep in step with the site's ticks."""

    def __init__(self, swath: PrecipitationSwath, catchment: Catchment, blend: Blend) -> None:
        self.swath, self.catchment, self.drift = swath, catchment, AdvectionHistory()
        self.blend = blend  # under which the coming ticks are made
        self.idle_winds = UnadvectedWindHistory()
        self.gauge: RainGauge | None = None  # from the start on

    def follow(self, diagnostics_table: Records) -> None:
        self.swath = self.swath.after(diagnostics_table)
        self.catchment.follow(diagnostics_table)
        self.drift.follow(diagnostics_table)
        if self.blend.has_idle_wind or self.idle_winds.rows:
            self.idle_winds.follow(diagnostics_table, self.blend.idle_wind_mps)
        if self.gauge:
            self.gauge.follow(diagnostics_table, self.blend)


class Simulation:
    """It is not thread-safe. All else in a world is a function of its `blend` and the time."""

    def __init__(self, scenario: Scenario, checkpoint: Checkpoint | None = None) -> None:
        self.scenario = scenario
        self.revision = 0  # how often it has been told to change
        commands = checkpoint.commands if checkpoint else CommandState.opening(scenario)
        terrain = scenario.terrain.land.under(checkpoint.ground if checkpoint else None)
        self.blend = Blend(commands, scenario, terrain)
        surroundings = surroundings_of(scenario)
        land_state = self.land_state = LandState(
            PrecipitationSwath.of({} if checkpoint else self.blend.cells),
            Catchment(surroundings.past_air_c),
            self.blend,
        )
        self.model = BlendedModel(scenario.site, surroundings, land_state.follow)
        land_state.catchment.add_prior_rain(scenario.site)
        if checkpoint:
            self.model.restore(
                self.blend.forcing_blend,
                *(checkpoint.sim_s, checkpoint.manual_rain_mm_h, checkpoint.site),
            )
            land_state.catchment.restore(checkpoint.catchment)
            land_state.drift = AdvectionHistory(checkpoint.drift)
            land_state.idle_winds = UnadvectedWindHistory(checkpoint.idle_winds)
            land_state.swath = PrecipitationSwath.of(
                self.blend.cells, self.model.commit_s, checkpoint.strips
            )
        extra_mm = checkpoint.extra_rain_mm if checkpoint else 0.0
        self._gauge = land_state.gauge = RainGauge(self.model.stores(), extra_mm)

    def state(self) -> State:
        """The site model's, with the effect volumes and the placed layers over the site."""
        if not (self.blend.changes_state or self._gauge.extra_mm):
            return self.model.current
        return unpack(self._local_diagnostics()[0])[0]

    def record(self, sim_s: Floats, states: Records) -> None:
        """As `Model.record` does, but each row is a `state`, and costs a step."""
        names = list(STATE_DTYPE.names or ())
        for row, at_s in enumerate(sim_s.tolist()):
            self.model.step(at_s - self.model.sim_s)
            states[row] = self._local_diagnostics()[names][0]

    def _local_diagnostics(self) -> Records:
        diagnostics = self.model.diagnostics.copy()
        total_mm = diagnostics["rain_total_mm"] + self._gauge.extra_mm_after(
            diagnostics, self.blend
        )
        diagnostics["rain_total_mm"] = total_mm.clip(min=0.0)  # what is taken off again may round
        apply_local_weather(diagnostics, self.model.background, self.blend)
        return diagnostics

    @property
    def manual_rain_mm_h(self) -> float | None:
        rate_mm_h = self.model.config.manual_rain_mm_h
        return rate_mm_h if rate_mm_h >= 0.0 else None

    def set_manual_rain(self, rain_mm_h: float | None) -> None:
        if rain_mm_h != self.manual_rain_mm_h:
            self.model.set_manual_rain(rain_mm_h)
            self.revision += 1

    def set_ground(self, ground: SceneGround | None) -> None:
        if ground is self.blend.terrain.scene:
            return
        terrain = self.scenario.terrain.land.under(ground)
        self.blend = Blend(self.blend.commands, self.scenario, terrain)
        self.land_state.blend = self.blend
        self.revision += 1
        # The land's shape touches the site only through a field or a `[wind]` table.
        if any(entry.field or entry.winds for entry in self.blend.entries):
            self.obey(())

    def obey(self, given: Sequence[Command]) -> None:
        """Take these up, in order, at the present moment."""
        model, land_state, commands = self.model, self.land_state, self.blend.commands
        for command in given:
            commands = command(commands.settled(commands.start_s + model.sim_s), model.sim_s)
        clock_s = commands.start_s + model.sim_s
        known = self.blend
        blend = self.blend = Blend(commands.settled(clock_s), self.scenario, known.terrain, known)
        model.commit()
        land_state.blend = blend
        land_state.swath = land_state.swath.revised(blend.cells, clock_s, model.ambient_water)
        model.set_forcing(blend.forcing_blend)
        self.revision += 1

    def checkpoint(self) -> Checkpoint:
        """The present moment. Later steps do not change it."""
        return Checkpoint(
            self.model.sim_s,
            self.blend.commands,
            self.manual_rain_mm_h,
            self.model.stores(),
            self.land_state.catchment.stores(),
            self.land_state.swath.pieces(),
            self.land_state.drift.rows(),
            self.blend.terrain.scene,
            self._gauge.extra_mm,
            self.land_state.idle_winds.rows,
        )
