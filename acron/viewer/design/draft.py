"""The scenario that the panel edits, and how each edit reaches the world on show."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path

from acron.core.errors import InputError
from acron.viewer.design.revision import carried_on, revised
from acron.viewer.session import Session
from acron.world import Scenario, World, load_scenario, save_scenario

_STORM_AHEAD_M, _CLOUDS_AHEAD_M = 14_000.0, 6000.0


class Draft:
    """It is the world's own plan, so nothing here can fall out of step with the keys."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._given: tuple[World, Scenario] | None = None  # until the world's next step

    @property
    def plan(self) -> Scenario:
        """As it was last edited. Its clock may be long out of date."""
        world = self._session.world
        if self._given and (self._given[0] is not world or self._given[1] is world.target):
            self._given = None
        return self._given[1] if self._given else world.target

    def now(self) -> Scenario:
        """The scenario that opens on this moment, from this camera."""
        plan, world, director = self.plan, self._session.world, self._session.director
        flight, rain_mm_h = self._session.pilot.flight, director.manual_rain_mm_h
        age_s = 0.0 if self._given else world.target_age_s
        return revised(
            carried_on(plan, age_s, world.snapshot.local_time),
            {
                "site.seconds_per_game_minute": 60.0 / director.clock_speed,
                "site.manual_rain_mm_h": -1.0 if rain_mm_h is None else rain_mm_h,
                "camera.position_m": tuple(round(at_m, 1) for at_m in flight.position_m),
                "camera.bearing_deg": round(flight.bearing_deg, 1),
                "camera.pitch_deg": round(flight.pitch_deg, 1),
            },
        )

    def change(self, changes: Mapping[str, object]) -> None:
        """Change the weather of the running world."""
        if self._session.loading:
            raise InputError("Wait until the weather has been made")
        world, scenario = self._session.world, revised(self.now(), changes)
        world.blend_to(scenario, 0.0)
        self._given = world, scenario

    def rebuild(self, edit: Callable[[Scenario], Scenario], told: str) -> None:
        """For what a running world keeps for good. `edit` runs on a thread, so it may fetch."""
        scenario, paused = self.now(), self._session.director.paused
        self._session.replace_world(lambda: _world_of(edit(scenario), paused), told)

    def put_storm(self) -> None:
        """A mature cell ahead, which comes toward the camera."""
        bearing_deg = round(self._session.pilot.flight.bearing_deg)
        cell = {"position_m": self._ahead_m(_STORM_AHEAD_M), "from_deg": bearing_deg}
        self.change({"cells": (*self.now().cells, cell)})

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
        save_scenario(revised(self.now(), {"name": path.stem}), path)
        self._session.replace_world(lambda: _world_of(load_scenario(path), paused), f"Saved {path}")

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
