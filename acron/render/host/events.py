"""Notices rain, lightning, sunrise and sunset, and announces them as Panda3D events."""

import math
from collections import deque

from direct.showbase.Messenger import Messenger

from acron.core.conditions import Vector
from acron.world import Snapshot, World

RAIN_START, RAIN_STOP = "acron-rain-start", "acron-rain-stop"
SUNRISE, SUNSET = "acron-sunrise", "acron-sunset"
LIGHTNING = "acron-lightning"

_STARTS_MM_H, _STOPS_MM_H = 0.1, 0.05  # apart, so that the edge of a shower does not chatter
_SUNRISE_SINE = math.sin(math.radians(-0.833))  # the upper limb, with refraction
_RAIN_POLL_S, _SUN_POLL_S = 30.0, 600.0


class WeatherEvents:
    """An event queue. One thread at a time watches the world, and the main thread sends."""

    def __init__(self, messenger: Messenger, world: World) -> None:
        self._messenger = messenger
        self._unsent: deque[tuple[str, list[object]]] = deque()
        self._raining = False
        self._day: bool | None = None
        self._seen = world, world.snapshot
        self._poll_s = _RAIN_POLL_S

    def step(self, world: World, sim_s: float, camera_m: Vector) -> None:
        """Step a world in pieces, so that a fast clock cannot leap over a shower or a night."""
        pieces = max(math.ceil(sim_s / self._poll_s), 1)
        for _ in range(pieces):
            world.step(sim_s / pieces)
            self.watch(world, camera_m)

    def watch(self, world: World, camera_m: Vector) -> None:
        """Queue the events that have happened since the last call."""
        snapshot = world.snapshot.around(*camera_m[:2])
        (last_world, last), self._seen = self._seen, (world, snapshot)
        if last_world is not world:  # A switch of worlds is no sunset.
            self._day, last = None, snapshot
        if self._day is None:  # only now is the camera's place known
            self._watch_sun(last.around(*camera_m[:2]))
        if last_world is world and last.site.sim_s < snapshot.site.sim_s:
            for strike in snapshot.strikes(last.site.sim_s, snapshot.site.sim_s):
                distance_m = math.dist(strike.foot_m or strike.origin_m, camera_m)
                self._unsent.append((LIGHTNING, [strike, distance_m]))
        self._watch_rain(snapshot, camera_m)
        self._watch_sun(snapshot)

    def send(self) -> None:
        """Send the queued events. Call this on the main thread."""
        # Frequent polling slows the fastest clocks, so it is done only for a listener.
        listening = any(map(self._messenger.whoAccepts, (RAIN_START, RAIN_STOP)))
        self._poll_s = _RAIN_POLL_S if listening else _SUN_POLL_S
        while self._unsent:
            self._messenger.send(*self._unsent.popleft())

    def drop_unsent(self) -> None:
        self._unsent.clear()

    def _watch_rain(self, snapshot: Snapshot, camera_m: Vector) -> None:
        rain_mm_h = snapshot.precipitation_at(camera_m).rain_mm_h
        raining = rain_mm_h > (_STOPS_MM_H if self._raining else _STARTS_MM_H)
        if raining != self._raining:
            self._unsent.append((RAIN_START if raining else RAIN_STOP, []))
        self._raining = raining

    def _watch_sun(self, snapshot: Snapshot) -> None:
        day = snapshot.to_sun[2] > _SUNRISE_SINE
        if self._day not in (None, day):
            self._unsent.append((SUNRISE if day else SUNSET, []))
        self._day = day
