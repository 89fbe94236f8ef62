from types import SimpleNamespace

import pytest

from acron.viewer.sound.mix import variometer_levels, weather_levels


def volumes(levels):
    return {name: level.volume for name, level in levels.items() if level.volume}


def heard(wind_mps=0, rain_mm_h=0):
    here = SimpleNamespace(wind_mps=(0, wind_mps, 0), rain_mm_h=rain_mm_h, hail_mm_h=0)
    return volumes(weather_levels(here))


def test_sound_follows_the_weather():
    assert heard() == {}
    assert list(heard(wind_mps=3)) == ["rumble"]
    assert heard(wind_mps=3)["rumble"] < heard(wind_mps=25)["whistle"] < 1
    drizzle, cloudburst = heard(rain_mm_h=0.5), heard(rain_mm_h=1000)
    assert drizzle["downpour"] < drizzle["patter"] < cloudburst["patter"] < cloudburst["downpour"]


@pytest.mark.parametrize(("mps", "tones"), [(None, []), (-1, []), (1, ["beep"]), (-3, ["hum"])])
def test_the_variometer_beeps_in_lift_and_hums_in_sink(mps, tones):
    assert list(volumes(variometer_levels(mps))) == tones


def test_the_variometers_pitch_rises_with_the_climb():
    assert variometer_levels(3)["beep"].rate > 1.25 * variometer_levels(1)["beep"].rate
