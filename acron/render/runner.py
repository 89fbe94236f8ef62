"""Keeps a world and its cameras' feeds running behind the frames."""

import threading

from acron.render.host.cameras import Cameras
from acron.render.host.events import Events
from acron.render.threads import Worker
from acron.world import World

_MOST_OWED_S = 0.5  # Real time beyond this is dropped: the clock runs slower, and never leaps.


class Runner:
    def __init__(self, world: World, cameras: Cameras, events: Events) -> None:
        self.world, self._cameras, self._events = world, cameras, events
        self.lagging = False
        self._lock = threading.Lock()
        self._owed_s = 0.0
        # Light takes tens of milliseconds to sweep, and must hold up neither clock nor frame.
        self._workers = Worker("world", self._step), Worker("light", self._sweep, rest_share=3.0)

    def advance(self, real_s: float) -> None:
        with self._lock:
            self.lagging = self._owed_s + real_s > _MOST_OWED_S
            self._owed_s = min(self._owed_s + real_s, _MOST_OWED_S)
        for worker in self._workers:
            worker.wake()

    def stop(self) -> None:
        for worker in self._workers:
            worker.stop()

    def _step(self) -> None:
        with self._lock:
            real_s, self._owed_s = self._owed_s, 0.0
        world = self.world
        self._events.step(world, real_s * world.time_scale, self._cameras.first_m)
        for outlook in self._cameras.outlooks:
            outlook.feed.update_moment(outlook.camera_m)

    def _sweep(self) -> None:
        for outlook in self._cameras.outlooks:
            outlook.feed.update_volumes()
