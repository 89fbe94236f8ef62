"""The scenario that the editor is changing, and how each edit reaches the running world."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from acron.core.errors import InputError
from acron.viewer.editor.revision import continued_at, revised
from acron.viewer.session import Session
from acron.world import Scenario, World, load_scenario, save_scenario

_STORM_AHEAD_M, _CLOUDS_AHEAD_M = 14_000.0, 6000.0


class _TimedScenario(NamedTuple):
    """A scenario, and the time at which it starts."""

    scenario: Scenario
    opens_s: float  # in the world's `sim_s`


class Draft:
    """The edited scenario. An edit never waits for a step, nor depends on which step applies it."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._edits: WeakKeyDictionary[World, _TimedScenario] = WeakKeyDictionary()

    @property
    def scenario(self) -> Scenario:
        """The scenario as it was last edited. Its clock may be long out of date."""
        return self._last_edit.scenario

    def change(self, changes: Mapping[str, object]) -> None:
        """Change the weather of the running world."""
        self._carry_on(lambda now: revised(now, changes))

    def rebuild(self, edit: Callable[[Scenario], Scenario], message: str) -> None:
        """Replace the world, for settings that a running one cannot change.

        `edit` runs on a thread, so it may fetch reports.
        """
        scenario, paused = self._now().scenario, self._session.weather_controls.paused
        self._session.replace_world(lambda: _world_of(edit(scenario), paused), message)

    def put_storm(self) -> None:
        """Add a mature storm cell ahead of the camera, moving toward it."""
        bearing_deg = round(self._session.pilot.camera.bearing_deg)
        cell = {"position_m": self._ahead_m(_STORM_AHEAD_M), "from_deg": bearing_deg}
        self._carry_on(lambda now: revised(now, {"cells": (*now.cells, cell)}))

    def put_clouds(self) -> None:
        """Add a stationary line of towering cumulus across the view."""
        line = {
            "kind": "streak",
            "genus": "congestus",
            "position_m": self._ahead_m(_CLOUDS_AHEAD_M),
            "bearing_deg": round(self._session.pilot.camera.bearing_deg + 90.0) % 360,
            "counts": (4, 2),
            "drifts": False,
        }
        self.rebuild(lambda now: revised(now, {"clouds": (*now.clouds, line)}), "Clouds ahead")

    def clear(self) -> None:
        """Remove all storms, planned rain and placed clouds."""
        nothing = {"cells": (), "clouds": (), "site.rain": False}
        self.rebuild(lambda now: revised(now, nothing), "Storms and placed clouds are gone")

    def save(self, path: Path) -> None:
        """Write the scenario, and switch to its world so that the view matches the file."""
        paused = self._session.weather_controls.paused
        save_scenario(revised(self._now().scenario, {"name": path.stem}), path)
        self._session.replace_world(lambda: _world_of(load_scenario(path), paused), f"Saved {path}")

    @property
    def _last_edit(self) -> _TimedScenario:
        world = self._session.world
        return self._edits.get(world) or _TimedScenario(
            scenario=world.target, opens_s=world.target_opens_s
        )

    def _now(self) -> _TimedScenario:
        """Return the scenario that starts at this moment, from this camera."""
        session = self._session
        if session.loading:  # the edit would be lost, or undo the one that is being made
            raise InputError("Wait until the weather has been made")
        last, snapshot, weather_controls = (
            self._last_edit,
            session.world.snapshot,
            session.weather_controls,
        )
        camera, rain_mm_h = session.pilot.camera, weather_controls.manual_rain_mm_h
        now_s = snapshot.site.sim_s
        scenario = revised(
            continued_at(last.scenario, now_s - last.opens_s, snapshot.local_time),
            {
                "site.seconds_per_game_minute": 60.0 / weather_controls.clock_speed,
                "site.manual_rain_mm_h": -1.0 if rain_mm_h is None else rain_mm_h,
                "camera.position_m": tuple(round(at_m, 1) for at_m in camera.position_m),
                "camera.bearing_deg": round(camera.bearing_deg, 1),
                "camera.pitch_deg": round(camera.pitch_deg, 1),
            },
        )
        return _TimedScenario(scenario=scenario, opens_s=now_s)

    def _carry_on(self, edit: Callable[[Scenario], Scenario]) -> None:
        world, (scenario, now_s) = self._session.world, self._now()
        edited = edit(scenario)
        world.carry_on(edited, now_s)
        self._edits[world] = _TimedScenario(scenario=edited, opens_s=now_s)

    def _ahead_m(self, distance_m: float) -> tuple[int, int]:
        camera = self._session.pilot.camera
        (x_m, y_m, _), bearing = camera.position_m, math.radians(camera.bearing_deg)
        return (
            round(x_m + distance_m * math.sin(bearing)),
            round(y_m + distance_m * math.cos(bearing)),
        )


def _world_of(scenario: Scenario, paused: bool) -> World:
    world = World(scenario)
    if paused:
        world.set_time_scale(0.0)
    return world
