"""The scenarios and the climate files of release 0.1.0 still give their weather."""

import datetime
import struct
from pathlib import Path

import numpy as np
import pytest

import acron
from acron import climate
from acron.forecast import forecast
from acron.world import bundled_scenarios

HERE = Path(__file__).parent
INI, DAT = HERE / "climate/weather.ini", HERE / "climate/climate.dat"

# What the manual says of each scenario: a local hour, and what holds then.
PROMISED = {
    "storm": (15.92, lambda now: now.site.rain_mm_h > 4 and now.clouds.heroes),
    "fair": (17.0, lambda now: 0.05 < now.site.cloud_cover < 0.7 and not now.site.rain_mm_h),
    "overcast": (17.0, lambda now: now.site.cloud_cover > 0.9 and now.site.rain_mm_h > 0.5),
    "fog": (8.3, lambda now: now.site.visibility_m < 1000),
    "sunset": (22.0, lambda now: now.site.sun_elevation_deg < 0),
    "night": (1.0, lambda now: now.site.sun_elevation_deg < -10 and now.moon_lit > 0.9),
    "snow": (12.0, lambda now: now.site.precipitation == "snow" and now.site.snow_cover > 0.5),
    "squall": (15.1, lambda now: len(now.clouds.heroes) >= 3),
    "front": (13.0, lambda now: now.site.rain_total_mm > 0.5 and now.fronts(0, 0, 150_000)),
    "soaring": (15.5, lambda now: now.thermals(0, 0, 20_000)),
    "barrier": (9.1, lambda now: now.clouds.heroes),
}


@pytest.mark.parametrize("name", PROMISED)
def test_scenario_gives_its_weather(name):
    assert name in bundled_scenarios()
    local_hour, holds = PROMISED[name]
    world = acron.World(acron.load_scenario(HERE / f"scenarios/{name}.toml"))
    world.step_to(local_hour)
    assert holds(world.snapshot)
    here = world.sample(world.scenario.camera.position_m)
    assert np.isfinite([here.air_c, here.visibility_m, here.sunlight, *here.wind_mps]).all()


def test_bundled_climates_keep_their_names():
    names = {"continental", "desert", "maritime", "mediterranean", "polar", "tropical"}
    assert names <= set(climate.bundled_climates())


def test_a_dat_is_read_by_its_layout_and_written_back_whole(tmp_path):
    read = climate.read_dat(DAT)
    offset = 16 * (366 * ((2028 - 1900) % 3) + 60 - 1)
    day = read.day(datetime.date(2028, 2, 29))
    assert struct.unpack_from("<8h", DAT.read_bytes(), offset) == (
        *(day.midday_tenths_c, day.midnight_tenths_c, day.midday_sky, day.midnight_sky),
        *(day.wind_mph, day.wind_from, day.light_up_min, day.light_down_min),
    )
    climate.write_dat(tmp_path / "again.dat", read)
    assert (tmp_path / "again.dat").read_bytes() == DAT.read_bytes()
    assert (HERE / "climate/listing.txt").read_text("utf-8") in climate.listing(read)


def test_an_ini_gives_its_months():
    days = climate.generate(climate.read_ini(INI)).days
    mean_c = (days["midday_tenths_c"] + days["midnight_tenths_c"]) / 20
    assert mean_c[:31].mean() == pytest.approx(-12, abs=0.5)
    assert mean_c[181:212].mean() == pytest.approx(21.5, abs=0.5)


@pytest.mark.parametrize(("path", "january_c"), [(INI, -12), (DAT, 5.5)], ids=["ini", "dat"])
def test_a_climate_file_drives_the_world(path, january_c):
    scenario = acron.Scenario(climate=path, site={"month": 1, "day": 1})
    air_c = forecast(scenario, hours=30 * 24).columns["air_c"]
    assert air_c.mean() == pytest.approx(january_c, abs=2.5)
