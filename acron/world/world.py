"""A world as its users see it: stepped, sampled and given commands, from any thread."""

import datetime
import os
import re
import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

from numpy.typing import ArrayLike

from acron.atmosphere import CloudVolume, WeatherField
from acron.core.checks import checked_number, finite_array
from acron.core.conditions import Conditions
from acron.core.errors import InputError
from acron.core.intervals import Interval
from acron.core.settings import MAX_RAIN_MM_H
from acron.core.units import DAY_S, HOUR_S
from acron.effects import Assumptions, Report, report
from acron.regional.effect_volumes.sampling import AddedVolume
from acron.regional.effect_volumes.settings import MOST_VOLUMES, EffectVolume
from acron.regional.metar.report import STATION
from acron.regional.placed_clouds.placed_cloud import AddedClouds, PlacedCloud, shaping_wind
from acron.regional.placed_clouds.settings import MOST_PLACEMENTS, Placement, placement_of
from acron.regional.wind.advection import Drift
from acron.scenario.reader import load_scenario
from acron.scenario.schema import Scenario
from acron.site.model import MAX_STEP_S
from acron.site.prognostic import DECK_CLOSES_S
from acron.site.settings import MAX_WIND_MPS, checked_date
from acron.storms.settings import MOST_CELLS, SpawnSettings
from acron.terrain import Terrain
from acron.terrain.scene_ground import SceneGround
from acron.world.commands import CommandState
from acron.world.compiled_scenario import check_hills
from acron.world.live_metar.poller import MetarPoller
from acron.world.live_metar.reports import NextStation
from acron.world.sampling.sampler import Sampler
from acron.world.simulation import Checkpoint, Command, Simulation
from acron.world.snapshot import Snapshot
from acron.world.snapshot_builder import SnapshotBuilder

MAX_TIME_SCALE = 60_000.0
MAX_CHANGE_S = 7 * DAY_S
_SAME_TIME_S = 1e-3

Arguments = ParamSpec("Arguments")


class World:
    """A scenario's weather, stepped through simulated time.

    Any thread may read `snapshot`, call `sample` or give commands while another one steps.
    Commands never wait for a step. They take effect at the start of the next, even a step of 0.
    """

    def __init__(self, scenario: Scenario, *, _resume: Checkpoint | None = None) -> None:
        check_hills(scenario)
        self.scenario = scenario  # the first: its place, terrain and seed stay through any blend
        self.field = WeatherField(scenario.site.seed)
        self._assumptions = Assumptions(seed=scenario.site.seed)
        self._simulation = Simulation(scenario, _resume)
        self._snapshots = SnapshotBuilder(self._simulation, self.field)
        command_state = self._simulation.blend.command_state
        self._metar = MetarPoller(self._simulation)

        # Each command, and the snapshot, is passed by one assignment or append.
        self._stepping = threading.RLock()  # keeps two steppers apart
        self._counting = threading.Lock()  # keeps two callers apart, and is never held for long
        self._pending_commands: deque[Command] = deque()
        self._volume_commands = 0  # these go to the field, past the simulation
        self._spawns = command_state.spawns
        self._effect_volumes = [added.volume for added in command_state.effect_volumes]
        self._placements = [added.placement for added in command_state.clouds]
        self._time_scale = self._simulation.model.time_scale
        self._manual_rain_mm_h = self._simulation.manual_rain_mm_h
        self._ground = self.terrain.scene
        first = self._snapshots.snapshot(0, self._time_scale, None)
        self._sampler = Sampler(first, self.terrain, scenario.site)

    # Reading

    @property
    def snapshot(self) -> Snapshot:
        """The weather at the end of the last step."""
        return self._sampler.snapshot

    @property
    def terrain(self) -> Terrain:
        """The land that is sampled: the scenario's, or the ground of the scene that shows it."""
        return self._simulation.blend.terrain

    @property
    def time_scale(self) -> float:
        """Simulated seconds per real second, for whoever calls `step`."""
        return self._time_scale

    @property
    def target(self) -> Scenario:
        """The scenario that was last blended to, or else the first, as of the last step."""
        return self._simulation.blend.command_state.target.scenario

    @property
    def target_opens_s(self) -> float:
        """The `sim_s` from which the target's plan runs."""
        return self._simulation.blend.command_state.opens_s

    @property
    def target_age_s(self) -> float:
        """The time for which the target's plan has run. It is negative during the blend to it."""
        return self.snapshot.site.sim_s - self.target_opens_s

    @property
    def volumes(self) -> tuple[CloudVolume, ...]:
        """The cloud volumes that have been added, in order."""
        sources = (hero.source for hero in self.field.clouds.heroes)
        return tuple(source for source in sources if isinstance(source, CloudVolume))

    def sample(self, points_m: ArrayLike) -> Conditions:
        """Return the conditions at a point (x east, y north, z above sea) or an (n, 3) array."""
        return self._sampler.sample(points_m)

    def effects(self, conditions: Conditions) -> Report:
        """Return `effects.report` of a sample, with the solar flares of this world's seed."""
        return report(conditions, self._assumptions)

    # Commands

    def set_time_scale(self, time_scale: float) -> None:
        """Set the simulated seconds per real second: 1 is real time and 0 pauses."""
        self._time_scale = checked_number("the time scale", time_scale, 0.0, MAX_TIME_SCALE)

    def set_manual_rain(self, rain_mm_h: float | None) -> None:
        """Rain at this rate everywhere; 0 stops all rain, and None returns to the plan."""
        if rain_mm_h is not None:
            rain_mm_h = checked_number("manual rain in mm/h", rain_mm_h, 0.0, MAX_RAIN_MM_H)
        self._manual_rain_mm_h = rain_mm_h

    def set_ground(self, ground: SceneGround | None) -> None:
        """Sample a scene's ground, as `attach` finds it. None returns to the scenario's land."""
        if not isinstance(ground, SceneGround | None):
            raise InputError(f"set_ground takes a SceneGround or None, not {ground!r}")
        self._ground = ground

    def blend_to(self, scenario: Scenario | str | os.PathLike[str], over_s: float) -> None:
        """Pass, in these simulated seconds, to the weather that a scenario opens with.

        Its plan goes on from there. The clock, place, terrain and seed stay this world's. Wind,
        cover and rain that were set by hand are let go.
        """
        over_s = _checked_duration(over_s)
        if isinstance(scenario, str | os.PathLike):
            scenario = load_scenario(scenario)
        if not isinstance(scenario, Scenario):
            raise InputError(f"blend_to takes a Scenario, a name or a path, not {scenario!r}")
        coming, rain_mm_h = scenario, scenario.site.manual_rain_mm_h
        self._enqueue(lambda now, at_s: now.blended(at_s, coming, over_s, self._drift_m))
        self.set_manual_rain(rain_mm_h if rain_mm_h >= 0.0 else None)

    def blend_to_station(self, code: str, over_s: float) -> None:
        """Fetch a station's report, blend to it in these simulated seconds, and keep it live.

        The call does not wait: the weather goes on as it is until the report has come.
        """
        if not (isinstance(code, str) and re.fullmatch(STATION, code.upper())):
            raise InputError(f"blend_to_station takes an ICAO code such as KSFO, not {code!r}")
        self._enqueue(
            CommandState.with_next_station,
            NextStation(code=code.upper(), over_s=_checked_duration(over_s)),
        )

    def carry_on(self, scenario: Scenario, opens_s: float) -> None:
        """Cut to an edited copy of the target, whose plan runs from a `sim_s` that may be past.

        Unlike in a blend, placed clouds and effect volumes stay where they have drifted to, and
        manual rain and a live station's reports stay as they are.
        """
        if not isinstance(scenario, Scenario):
            raise InputError(f"carry_on takes a Scenario, not {scenario!r}")
        opens_s = checked_number("opens_s", opens_s, -MAX_STEP_S, MAX_STEP_S)
        self._enqueue(CommandState.carried_on, scenario, opens_s)

    def set_time(self, local_hour: float, date: datetime.date | str | None = None) -> None:
        """Make the clock jump, either way, to an hour of today or of a date.

        Sun, moon and the day's warmth follow. Cloud, storms, rain and wet ground carry on.
        """
        hour_s = HOUR_S * checked_number("the hour", local_hour, 0.0, 24.0)
        day = None if date is None else (checked_date(date) - self.scenario.site.date).days

        def jump(command_state: CommandState, sim_s: float) -> CommandState:
            clock_s = command_state.start_s + sim_s
            to_s = DAY_S * (clock_s // DAY_S if day is None else day) + hour_s
            return command_state.jumped(clock_s, to_s, sim_s)

        self._pending_commands.append(jump)

    def set_wind(
        self, speed_mps: float | None, from_deg: float | None = None, over_s: float = DECK_CLOSES_S
    ) -> None:
        """Ease the mean wind at 10 m to this, and hold it. None gives it back to the weather."""
        wind = None
        if speed_mps is not None:
            if from_deg is None:
                raise InputError("a wind needs the bearing that it comes from, as well as a speed")
            wind = (
                checked_number("the wind in m/s", speed_mps, 0.0, MAX_WIND_MPS),
                checked_number("the wind's bearing", from_deg, -360.0, 360.0),
            )
        self._enqueue(CommandState.with_wind, wind, _checked_duration(over_s))

    def set_cover(self, cover: float | None, over_s: float = DECK_CLOSES_S) -> None:
        """Ease the low deck's cover to 0..1, and hold it. None gives it back to the weather."""
        if cover is not None:
            cover = checked_number("the cover", cover, 0.0, 1.0)
        self._enqueue(CommandState.with_cover, cover, _checked_duration(over_s))

    def spawn_storm(self, position_m: ArrayLike, **cell_keys: Any) -> None:
        """Raise a cell from nothing. It stands full-grown over (x, y) after `grow_s` seconds.

        The other keys are those of a scenario's `[[cells]]`.
        """
        place_m = finite_array(position_m, "a storm's place")
        if place_m.shape != (2,):
            raise InputError(f"a storm's place is x and y, not {position_m!r}")
        settings = SpawnSettings(position_m=place_m.tolist(), **cell_keys)
        with self._counting:
            command_state, sim_s = self._simulation.blend.command_state, self.snapshot.site.sim_s
            living = command_state.settled(command_state.start_s + sim_s).spawned
            if len(living) + self._spawns - command_state.spawns >= MOST_CELLS:
                raise InputError(f"at most {MOST_CELLS} spawned storms may live at once")
            self._spawns += 1
            self._enqueue(CommandState.with_storm, settings)

    def add_volume(self, volume: CloudVolume) -> None:
        """Draw, sample and save a cloud of one's own. It drifts with the low deck."""
        if not isinstance(volume, CloudVolume):
            raise InputError(f"add_volume takes a CloudVolume, not {volume!r}")
        with self._counting:
            self.field.add_volume(volume)
            self._volume_commands += 1

    def remove_volume(self, volume: CloudVolume) -> None:
        """Remove a cloud volume, if it was added."""
        with self._counting:
            self.field.remove_volume(volume)
            self._volume_commands += 1

    def add_effect_volume(self, volume: EffectVolume) -> None:
        """Set some of the weather inside a shape. If it drifts, it starts from its place now."""
        if not isinstance(volume, EffectVolume):
            raise InputError(f"add_effect_volume takes an EffectVolume, not {volume!r}")
        with self._counting:
            if len(self._effect_volumes) >= MOST_VOLUMES:
                raise InputError(f"at most {MOST_VOLUMES} effect volumes may be added")
            self._effect_volumes.append(volume)
            self._enqueue(
                lambda now, _: now.with_effect_volume(
                    AddedVolume(volume=volume, drift_m=self._drift_m)
                )
            )

    def remove_effect_volume(self, volume: EffectVolume) -> None:
        """Remove any added effect volumes that equal this one."""
        with self._counting:
            self._effect_volumes = [other for other in self._effect_volumes if other != volume]
            self._enqueue(lambda now, _: now.without_effect_volume(volume))

    def place_clouds(self, kind: str = "single", *, over_s: float = 0.0, **keys: Any) -> Placement:
        """Build clouds from the keys of a scenario's `[[clouds]]`. They form in `over_s`.

        The result can be passed to `remove_clouds`.
        """
        placement, over_s = placement_of({"kind": kind, **keys}), _checked_duration(over_s)
        now, blend = self.snapshot.background, self._simulation.blend
        wind = shaping_wind(blend.deck_wind_mps(now), blend.command_state.target.scenario.lift)
        # It is built now, so that a failure is the caller's. The command holds it until the step.
        placed_cloud = PlacedCloud.of(placement, self.scenario.site, self.terrain, wind, (0.0, 0.0))
        if placed_cloud.voxels and placed_cloud.voxels.refusal:
            raise InputError(placed_cloud.voxels.refusal)

        def add(command_state: CommandState, clock_s: float) -> CommandState:
            forms = Interval(clock_s, clock_s + over_s)
            added = AddedClouds(
                placement=placed_cloud.placement,
                drift_m=self._drift_m,
                from_deg=wind.from_deg,
                wavelength_m=wind.wavelength_m,
                forms=forms,
            )
            return command_state.with_clouds(added)

        with self._counting:
            if len(self._placements) >= MOST_PLACEMENTS:
                raise InputError(f"at most {MOST_PLACEMENTS} placements may be added; remove one")
            self._placements.append(placement)
            self._enqueue(add)
        return placement

    def remove_clouds(self, placement: Placement) -> None:
        """Remove any clouds that `place_clouds` placed with these keys."""
        with self._counting:
            self._placements = [other for other in self._placements if other != placement]
            self._enqueue(lambda now, _: now.without_clouds(placement))

    @property
    def _drift_m(self) -> Drift:
        return self.snapshot.clouds.deck.offset_m

    def _enqueue(
        self,
        change: Callable[Concatenate[CommandState, float, Arguments], CommandState],
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> None:
        """Have the next step call a method of `CommandState`, with the clock's time first."""
        self._pending_commands.append(
            lambda now, sim_s: change(now, now.start_s + sim_s, *arguments, **options)
        )

    # Time

    def step(self, sim_s: float) -> None:
        """Advance by simulated seconds. The weather does not depend on how time is divided."""
        checked_number("a step in seconds", sim_s, 0.0, MAX_STEP_S)
        with self._stepping:
            self._apply_pending_commands()
            failure = self._metar.poll()
            self._simulation.model.step(sim_s)
            revision = self._simulation.revision + self._volume_commands
            snapshot = self._snapshots.snapshot(revision, self._time_scale, failure)
            self._sampler = self._sampler.for_snapshot(snapshot, self.terrain)

    def step_to(self, local_hour: float) -> None:
        """Advance to the next time that the clock shows this hour, unless it shows it now."""
        checked_number("the hour", local_hour, 0.0, 24.0)
        with self._stepping:
            self.step(0.0)  # the clock may have been set
            ahead_s = (local_hour - self.snapshot.site.local_hour) * HOUR_S % DAY_S
            if _SAME_TIME_S < ahead_s < DAY_S - _SAME_TIME_S:
                self.step(ahead_s)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the world, with the commands given so far, to a file that `load_world` opens.

        It waits for a step that is under way, but steps need not wait for the file.
        """
        # Imported here, since most games never save.
        from acron.world.saving.world_file import SavedWorld, write_saved

        with self._stepping:
            self._apply_pending_commands()
            checkpoint = self._simulation.checkpoint()
        write_saved(
            Path(path),
            SavedWorld(
                scenario=self.scenario,
                checkpoint=checkpoint,
                time_scale=self._time_scale,
                volumes=self.volumes,
            ),
        )

    def _apply_pending_commands(self) -> None:
        simulation = self._simulation
        if self._pending_commands:
            pending = self._pending_commands
            simulation.apply_commands([pending.popleft() for _ in range(len(pending))])
            self._metar.retarget()
        simulation.set_manual_rain(self._manual_rain_mm_h)
        simulation.set_ground(self._ground)


def load_world(path: str | os.PathLike[str]) -> World:
    """Load a world that `World.save` wrote. It goes on exactly as that one would have."""
    from acron.world.saving.world_file import read_saved, reading

    with reading(Path(path)):
        saved = read_saved(Path(path))
        world = World(saved.scenario, _resume=saved.checkpoint)
        world.set_time_scale(saved.time_scale)
        for volume in saved.volumes:
            world.add_volume(volume)
        world.step(0.0)
    return world


def _checked_duration(over_s: float) -> float:
    return checked_number("over_s", over_s, 0.0, MAX_CHANGE_S)
