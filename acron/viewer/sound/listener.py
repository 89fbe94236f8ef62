"""The sound at the camera: it passes the weather, lightning and the variometer to the player."""

from direct.showbase.DirectObject import DirectObject

from acron.render.host.events import LIGHTNING
from acron.viewer.input.pilot import Pilot
from acron.viewer.sound.mix import SoundLevel, variometer_levels, weather_levels
from acron.viewer.sound.player import SoundPlayer
from acron.world import World

_FIRST_AFTER_S = 1.0  # the first frames come before any work on sound
_INTERVAL_S = 0.2  # between samples of the weather


class SoundListener(DirectObject):
    def __init__(self, muted: bool) -> None:
        self.player = SoundPlayer(muted)
        self._world: World | None = None
        self._levels: dict[str, SoundLevel] = {}
        self._now_s, self._due_s = -_FIRST_AFTER_S, 0.0
        self.accept(LIGHTNING, lambda _, distance_m: self.player.expect_thunder(distance_m))

    def update(self, dt_s: float, world: World, pilot: Pilot) -> None:
        self._now_s += dt_s
        if self._now_s < 0.0:
            return
        if world is not self._world:
            self._world = world
            self.player.forget_thunder()
        glider = pilot.glider
        if self._now_s >= self._due_s and not self.player.muted and self.player.has_device:
            self._due_s = self._now_s + _INTERVAL_S
            here = world.sample(pilot.camera.position_m)
            airspeed_mps = glider.airspeed_mps if glider and not glider.landed else None
            self._levels = weather_levels(here, airspeed_mps)
        tones = variometer_levels(glider.variometer_mps if glider else None)
        self.player.update(dt_s, self._levels | tones)
