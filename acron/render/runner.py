"""Keeps a world and its feed running behind the frames."""

import threading

from acron.core.conditions import Vector
from acron.render.events import Events
from acron.render.feed import Feed
from acron.render.worker import Worker

_MOST_OWED_S = 0.5  # Real time beyond this is dropped: the clock runs slower, and never leaps.


class Runner:
    def __init__(self, feed: Feed, events: Events, camera_m: Vector) -> None:
        self.feed, self._events = feed, events
        self.lagging = False
        self._lock = threading.Lock()
        self._owed_s = 0.0
        self._camera_m = camera_m
        # Light takes tens of milliseconds to sweep, and must hold up neither clock nor frame.
        self._workers = Worker("world", self._step), Worker("light", self._sweep, rest_share=3.0)

    def advance(self, real_s: float, camera_m: Vector) -> None:
        with self._lock:
            self.lagging = self._owed_s + real_s > _MOST_OWED_S
            self._owed_s = min(self._owed_s + real_s, _MOST_OWED_S)
            self._camera_m = camera_m
        for worker in self._workers:
            worker.wake()

    def stop(self) -> None:
        for worker in self._workers:
            worker.stop()

    def _step(self) -> None:
        with self._lock:
            real_s, self._owed_s = self._owed_s, 0.0
        feed = self.feed
        self._events.step(feed.world, real_s * feed.world.time_scale, self._camera_m)
        feed.update_moment(self._camera_m)

    def _sweep(self) -> None:
        self.feed.update_volumes()
