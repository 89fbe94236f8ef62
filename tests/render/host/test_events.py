"""The events that a game listens for."""

import math
import threading

import pytest
from direct.showbase.Messenger import Messenger

import acron
from acron.physics import sunrise_sunset
from acron.render.host.events import (
    LIGHTNING,
    RAIN_START,
    RAIN_STOP,
    SUNRISE,
    SUNSET,
    WeatherEvents,
)

YARD_M = (0.0, 0.0, 202.0)


class Listener:
    def __init__(self, world, camera_m=YARD_M):
        self.world, self.camera_m, self.heard = world, camera_m, []
        messenger = Messenger()
        self.events = WeatherEvents(messenger, world)
        for name in (RAIN_START, RAIN_STOP, LIGHTNING, SUNRISE, SUNSET):
            messenger.accept(name, self, lambda *all: self.heard.append(all), [name])

    def run(self, *steps_s):
        self.heard = []
        for step_s in steps_s:
            self.events.step(self.world, step_s, self.camera_m)
            self.events.send()
        return [name for name, *_ in self.heard if name != LIGHTNING]


def world_of(name, overrides=None):
    return acron.World(acron.load_scenario(name, overrides))


def test_one_leap_of_the_clock_hears_all_that_small_steps_do():
    slow, fast = Listener(world_of("storm")), Listener(world_of("storm"))
    assert slow.run(*[18.0] * 200) == fast.run(3600.0) == [RAIN_START, RAIN_STOP]
    strikes = fast.world.snapshot.strikes(0, 3600)
    assert len(strikes) > 20
    for listener in (slow, fast):
        heard = [arguments for name, *arguments in listener.heard if name == LIGHTNING]
        assert tuple(strike for strike, _ in heard) == strikes
        for strike, distance_m in heard:
            assert distance_m == pytest.approx(math.dist(strike.foot_m or strike.origin_m, YARD_M))


def test_the_sun_sets_when_the_almanac_says_and_once_a_day():
    listener = Listener(world_of("sunset"))
    site = listener.world.scenario.site
    place = site.utc_offset_h, site.latitude_deg, site.longitude_deg
    _, sunset_h = sunrise_sunset(site.date.timetuple().tm_yday, *place)
    assert listener.run(3600 * (sunset_h - site.start_hour_local) - 60) == []
    assert listener.run(120) == [SUNSET]
    listener.world.set_time(12)
    assert listener.run(0) == [SUNRISE]

    deaf_to_rain = Messenger()
    events, heard = WeatherEvents(deaf_to_rain, listener.world), []
    for name in (SUNRISE, SUNSET):
        deaf_to_rain.accept(name, listener, heard.append, [name])
    events.send()
    events.step(listener.world, 86_400, YARD_M)
    events.send()
    assert heard == [SUNSET, SUNRISE]


def test_it_does_not_rain_above_the_cloud_or_in_snow():
    wet = {"site.manual_rain_mm_h": 10}
    assert Listener(world_of("fair", wet)).run(60) == [RAIN_START]
    assert Listener(world_of("fair", wet), (0, 0, 9000)).run(60) == []
    assert Listener(world_of("snow", wet)).run(60) == []


def test_events_come_on_the_main_thread_and_a_handler_may_detach(base, small):
    weather, threads = small.attach(threaded=True), []

    def on_rain():
        threads.append(threading.current_thread())
        weather.detach()

    base.accept_once("acron-rain-start", on_rain)
    weather.world.set_manual_rain(20)
    weather.world.set_time_scale(600)
    for _ in range(2000):
        base.task_mgr.step()
        if threads:
            break
    assert threads == [threading.main_thread()]
    assert weather.cameras == []
