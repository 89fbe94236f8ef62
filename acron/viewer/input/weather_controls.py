"""The viewer's weather commands: rain on and off, and the speed of the clock."""

from collections.abc import Sequence

from acron.world import World

MANUAL_RAIN_MM_H = 20.0
NOTICEABLE_RAIN_MM_H = 0.05
CLOCK_SPEEDS = (1, 3, 10, 30, 60, 180, 600, 1800, 5760)  # the last is a day in 15 s


class WeatherControls:
    """The sender of rain and clock commands to a world.

    A command shows in the snapshot only after the next step, so this remembers what it asked for:
    two quick presses of a key then count as two.
    """

    def __init__(self, world: World) -> None:
        self._world = world
        self.manual_rain_mm_h = world.snapshot.manual_rain_mm_h
        self.paused = world.time_scale == 0
        self.clock_speed = world.time_scale or 60.0 / world.scenario.site.seconds_per_game_minute

    def toggle_rain(self, camera_m: Sequence[float]) -> None:
        """Stop the rain if it is falling at the camera or was switched on; otherwise start it."""
        if self.manual_rain_mm_h is None:
            here = self._world.sample(camera_m)
            raining = here.precipitation_mm_h >= NOTICEABLE_RAIN_MM_H
        else:
            raining = self.manual_rain_mm_h > 0
        self.set_rain(0.0 if raining else MANUAL_RAIN_MM_H)

    def follow_plan(self) -> None:
        self.set_rain(None)

    def speed_up(self) -> None:
        faster = (speed for speed in CLOCK_SPEEDS if speed > self.clock_speed)
        self.set_clock(min(faster, default=self.clock_speed), paused=False)

    def slow_down(self) -> None:
        slower = (speed for speed in CLOCK_SPEEDS if speed < self.clock_speed)
        self.set_clock(max(slower, default=self.clock_speed), paused=False)

    def toggle_pause(self) -> None:
        self.set_clock(self.clock_speed, paused=not self.paused)

    def set_rain(self, rain_mm_h: float | None) -> None:
        self.manual_rain_mm_h = rain_mm_h
        self._world.set_manual_rain(rain_mm_h)

    def set_clock(self, speed: float, paused: bool) -> None:
        self.clock_speed, self.paused = speed, paused
        self._world.set_time_scale(0.0 if paused else speed)
