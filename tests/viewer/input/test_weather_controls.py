import pytest

from acron import World, load_scenario
from acron.viewer.input.weather_controls import WeatherControls

FARM_M = (0, 0, 230)


def rain_after(world, *commands):
    for command in commands:
        command()
    world.step(0)
    return world.snapshot.manual_rain_mm_h


def test_j_switches_between_20_and_0_and_shift_j_returns_to_the_plan():
    world = World(load_scenario("fair"))
    weather_controls = WeatherControls(world)
    assert rain_after(world, lambda: weather_controls.toggle_rain(FARM_M)) == 20
    assert rain_after(world, lambda: weather_controls.toggle_rain(FARM_M)) == 0
    assert rain_after(world, lambda: weather_controls.toggle_rain(FARM_M)) == 20
    assert rain_after(world, weather_controls.follow_plan) is None


@pytest.mark.parametrize(("in_shaft", "expected_mm_h"), [(True, 0), (False, 20)])
def test_j_goes_by_the_rain_at_the_camera_not_at_the_farm(in_shaft, expected_mm_h):
    world = World(load_scenario("storm"))
    assert world.snapshot.site.rain_mm_h == 0
    x_m, y_m, _ = world.snapshot.shafts[0]
    camera_m = (x_m, y_m, 700) if in_shaft else FARM_M
    assert rain_after(world, lambda: WeatherControls(world).toggle_rain(camera_m)) == expected_mm_h


def test_rain_that_was_switched_on_can_be_switched_off_from_above_the_clouds():
    world = World(load_scenario("fair"))
    weather_controls = WeatherControls(world)
    weather_controls.toggle_rain(FARM_M)
    world.step(120)
    assert rain_after(world, lambda: weather_controls.toggle_rain((0, 0, 15_000))) == 0


def test_two_presses_between_steps_count_as_two():
    world = World(load_scenario("fair"))
    weather_controls = WeatherControls(world)
    assert rain_after(world, *[lambda: weather_controls.toggle_rain(FARM_M)] * 2) == 0


def test_the_clock_runs_from_real_time_to_a_day_in_15_seconds():
    world = World(load_scenario("fair", {"site.seconds_per_game_minute": 5}))
    weather_controls = WeatherControls(world)
    weather_controls.slow_down()
    assert world.time_scale == 10  # from 12, which is not one of the steps
    for _ in range(20):
        weather_controls.speed_up()
    assert 86_400 / world.time_scale == 15
    for _ in range(20):
        weather_controls.slow_down()
    assert world.time_scale == 1


def test_a_pause_keeps_the_speed():
    world = World(load_scenario("storm"))
    weather_controls = WeatherControls(world)
    weather_controls.toggle_pause()
    assert world.time_scale == 0
    weather_controls.toggle_pause()
    assert world.time_scale == 10
