"""A world's prognostic state: the site model, the precipitation swaths and the hydrology."""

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
from acron.world.land.hydrology import HydrologyModel
from acron.world.land.swath import PrecipitationSwath, SavedStrip
from acron.world.site_state import apply_local_weather

# A function from the command state and the simulated time to the new command state.
Command = Callable[[CommandState, float], CommandState]


class Checkpoint(NamedTuple):
    """The state from which a world, given its first scenario, can resume."""

    sim_s: float
    command_state: CommandState
    manual_rain_mm_h: float | None
    site: dict[str, list[float]]  # the site model's prognostic variables
    hydrology: dict[str, float]
    strips: list[SavedStrip]
    advection: list[HistoryRow]
    ground: SceneGround | None = None
    extra_rain_mm: float = 0.0  # the gauge's
    unadvected_winds: Sequence[HistoryRow] = ()


class LandState:
    """The state that is advanced at each of the site model's ticks."""

    def __init__(self, swath: PrecipitationSwath, hydrology: HydrologyModel, blend: Blend) -> None:
        self.swath, self.hydrology, self.advection = swath, hydrology, AdvectionHistory()
        self.blend = blend  # under which the coming ticks are made
        self.unadvected_winds = UnadvectedWindHistory()
        self.gauge: RainGauge | None = None  # from the start on

    def advance(self, ticks: Records) -> None:
        self.swath = self.swath.after(ticks)
        self.hydrology.advance(ticks)
        self.advection.advance(ticks)
        if self.blend.has_unadvected_wind or self.unadvected_winds.rows:
            self.unadvected_winds.advance(ticks, self.blend.unadvected_wind_mps)
        if self.gauge:
            self.gauge.advance(ticks, self.blend)


class Simulation:
    """The state of a world that is integrated through time. It is not thread-safe.

    Everything else in a world is a function of its `blend` and the time.
    """

    def __init__(self, scenario: Scenario, checkpoint: Checkpoint | None = None) -> None:
        self.scenario = scenario
        self.revision = 0  # counts the changes that commands have made
        command_state = checkpoint.command_state if checkpoint else CommandState.opening(scenario)
        terrain = scenario.terrain.land.under(checkpoint.ground if checkpoint else None)
        self.blend = Blend(command_state, scenario, terrain)
        # A checkpoint's entries may have left the first scenario behind, or delayed it.
        surroundings = (
            surroundings_of(scenario) if checkpoint else self.blend.compiled[0].surroundings
        )
        land_state = self.land_state = LandState(
            PrecipitationSwath.of({} if checkpoint else self.blend.cells),
            HydrologyModel(surroundings.past_air_c),
            self.blend,
        )
        self.model = BlendedModel(scenario.site, surroundings, land_state.advance)
        land_state.hydrology.add_prior_rain(scenario.site)
        if checkpoint:
            self.model.restore(
                self.blend.forcing_blend,
                checkpoint.sim_s,
                checkpoint.manual_rain_mm_h,
                checkpoint.site,
            )
            land_state.hydrology.restore(checkpoint.hydrology)
            land_state.advection = AdvectionHistory(checkpoint.advection)
            land_state.unadvected_winds = UnadvectedWindHistory(checkpoint.unadvected_winds)
            land_state.swath = PrecipitationSwath.of(
                self.blend.cells, self.model.commit_s, checkpoint.strips
            )
        extra_mm = checkpoint.extra_rain_mm if checkpoint else 0.0
        self._gauge = land_state.gauge = RainGauge(self.model.stores(), extra_mm)

    def state(self) -> State:
        """Return the site's `State`, with the effect volumes and placed layers over it."""
        if not (self.blend.changes_state or self._gauge.extra_mm):
            return self.model.current
        return unpack(self._local_diagnostics()[0])[0]

    def record(self, sim_s: Floats, states: Records) -> None:
        """Record rows as `Model.record` does, but of `state`, at the cost of a step each."""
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
        self.blend = Blend(self.blend.command_state, self.scenario, terrain)
        self.land_state.blend = self.blend
        self.revision += 1
        # The land's shape touches the site only through a field or a `[wind]` table.
        if any(one.field or one.winds for one in self.blend.compiled):
            self.apply_commands(())

    def apply_commands(self, given: Sequence[Command]) -> None:
        """Apply commands in order, at the present moment."""
        model, land_state, command_state = self.model, self.land_state, self.blend.command_state
        for command in given:
            command_state = command(
                command_state.settled(command_state.start_s + model.sim_s), model.sim_s
            )
        clock_s = command_state.start_s + model.sim_s
        previous = self.blend
        blend = self.blend = Blend(
            command_state.settled(clock_s), self.scenario, previous.terrain, previous
        )
        model.commit()
        land_state.blend = blend
        land_state.swath = land_state.swath.revised(blend.cells, clock_s, model.ambient_water)
        model.set_forcing(blend.forcing_blend)
        self.revision += 1

    def checkpoint(self) -> Checkpoint:
        """Return the present state. Later steps do not change it."""
        return Checkpoint(
            sim_s=self.model.sim_s,
            command_state=self.blend.command_state,
            manual_rain_mm_h=self.manual_rain_mm_h,
            site=self.model.stores(),
            hydrology=self.land_state.hydrology.stores(),
            strips=self.land_state.swath.saved_strips(),
            advection=self.land_state.advection.rows(),
            ground=self.blend.terrain.scene,
            extra_rain_mm=self._gauge.extra_mm,
            unadvected_winds=self.land_state.unadvected_winds.rows,
        )
