"""Steps a world and rebuilds its cameras' frame data, on background threads."""

import threading

from acron.render.host.cameras import Cameras
from acron.render.host.events import WeatherEvents
from acron.render.threads import Worker
from acron.world import World

_MAX_BACKLOG_S = 0.5  # Real time beyond this is dropped, so the clock slows and never leaps.


class WorldRunner:
    """Two workers: one steps the world, and the other rebuilds the shadow volumes."""

    def __init__(self, world: World, cameras: Cameras, events: WeatherEvents) -> None:
        self.world, self._cameras, self._events = world, cameras, events
        self.lagging = False
        self._lock = threading.Lock()
        self._backlog_s = 0.0
        # Shadow volumes take tens of milliseconds, and must hold up neither clock nor frame.
        self._workers = (
            Worker("world", self._step),
            Worker("light", self._update_shadows, rest_share=3.0),
        )

    def advance(self, real_s: float) -> None:
        """Add a frame's real time to the backlog, and wake the workers."""
        with self._lock:
            self.lagging = self._backlog_s + real_s > _MAX_BACKLOG_S
            self._backlog_s = min(self._backlog_s + real_s, _MAX_BACKLOG_S)
        for worker in self._workers:
            worker.wake()

    def stop(self) -> None:
        for worker in self._workers:
            worker.stop()

    def _step(self) -> None:
        with self._lock:
            real_s, self._backlog_s = self._backlog_s, 0.0
        world = self.world
        self._events.step(world, real_s * world.time_scale, self._cameras.first_m)
        for renderer in self._cameras.renderers:
            renderer.builder.update_data(renderer.camera_m)

    def _update_shadows(self) -> None:
        for renderer in self._cameras.renderers:
            renderer.builder.update_shadows()
