"""The scenario that the panel edits, and how each edit reaches the world on show."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from acron.core.errors import InputError
from acron.viewer.editor.revision import carried_on, revised
from acron.viewer.session import Session
from acron.world import Scenario, World, load_scenario, save_scenario

_STORM_AHEAD_M, _CLOUDS_AHEAD_M = 14_000.0, 6000.0


class _Plan(NamedTuple):
    scenario: Scenario
    opens_s: float  # in the world's `sim_s`


class Draft:
    """No edit waits for the weather's step, or depends on which step takes it up."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._given: WeakKeyDictionary[World, _Plan] = WeakKeyDictionary()

    @property
    def plan(self) -> Scenario:
        """As it was last edited. Its clock may be long out of date."""
        return self._last.scenario

    def change(self, changes: Mapping[str, object]) -> None:
        """Change the weather of the running world."""
        self._carry_on(lambda now: revised(now, changes))

    def rebuild(self, edit: Callable[[Scenario], Scenario], told: str) -> None:
        """For what a running world keeps for good. `edit` runs on a thread, so it may fetch."""
        scenario, paused = self._now().scenario, self._session.director.paused
        self._session.replace_world(lambda: _world_of(edit(scenario), paused), told)

    def put_storm(self) -> None:
        """A mature cell ahead, which comes toward the camera."""
        bearing_deg = round(self._session.pilot.flight.bearing_deg)
        cell = {"position_m": self._ahead_m(_STORM_AHEAD_M), "from_deg": bearing_deg}
        self._carry_on(lambda now: revised(now, {"cells": (*now.cells, cell)}))

    def put_clouds(self) -> None:
        """A line of towering cumulus across the view, which stays there."""
        line = {
            "kind": "streak",
            "genus": "congestus",
            "position_m": self._ahead_m(_CLOUDS_AHEAD_M),
            "bearing_deg": round(self._session.pilot.flight.bearing_deg + 90.0) % 360,
            "counts": (4, 2),
            "drifts": False,
        }
        self.rebuild(lambda now: revised(now, {"clouds": (*now.clouds, line)}), "Clouds ahead")

    def clear(self) -> None:
        """Take away all storms, planned rain and placed clouds."""
        nothing = {"cells": (), "clouds": (), "site.rain": False}
        self.rebuild(lambda now: revised(now, nothing), "Storms and placed clouds are gone")

    def save(self, path: Path) -> None:
        """Write the file, and go on in the world that it opens: what is seen is what was saved."""
        paused = self._session.director.paused
        save_scenario(revised(self._now().scenario, {"name": path.stem}), path)
        self._session.replace_world(lambda: _world_of(load_scenario(path), paused), f"Saved {path}")

    @property
    def _last(self) -> _Plan:
        world = self._session.world
        return self._given.get(world) or _Plan(world.target, world.target_opens_s)

    def _now(self) -> _Plan:
        """The scenario that opens on this moment, from this camera."""
        session = self._session
        if session.loading:  # the edit would be lost, or undo the one that is being made
            raise InputError("Wait until the weather has been made")
        last, snapshot, director = self._last, session.world.snapshot, session.director
        flight, rain_mm_h = session.pilot.flight, director.manual_rain_mm_h
        now_s = snapshot.site.sim_s
        scenario = revised(
            carried_on(last.scenario, now_s - last.opens_s, snapshot.local_time),
            {
                "site.seconds_per_game_minute": 60.0 / director.clock_speed,
                "site.manual_rain_mm_h": -1.0 if rain_mm_h is None else rain_mm_h,
                "camera.position_m": tuple(round(at_m, 1) for at_m in flight.position_m),
                "camera.bearing_deg": round(flight.bearing_deg, 1),
                "camera.pitch_deg": round(flight.pitch_deg, 1),
            },
        )
        return _Plan(scenario, now_s)

    def _carry_on(self, edit: Callable[[Scenario], Scenario]) -> None:
        world, (scenario, now_s) = self._session.world, self._now()
        plan = _Plan(edit(scenario), now_s)
        world.carry_on(*plan)
        self._given[world] = plan

    def _ahead_m(self, distance_m: float) -> tuple[int, int]:
        flight = self._session.pilot.flight
        (x_m, y_m, _), bearing = flight.position_m, math.radians(flight.bearing_deg)
        return (
            round(x_m + distance_m * math.sin(bearing)),
            round(y_m + distance_m * math.cos(bearing)),
        )


def _world_of(scenario: Scenario, paused: bool) -> World:
    world = World(scenario)
    if paused:
        world.set_time_scale(0.0)
    return world
