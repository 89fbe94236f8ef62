"""A world driven by a climate."""

import dataclasses
import datetime
import itertools

import numpy as np
import pytest

from acron.climate import bundled_climates, load_climate, sky_index, write_dat
from acron.climate.dat_file import Climate, record_index
from acron.core.errors import InputError
from acron.forecast import forecast
from acron.physics import sunrise_sunset
from acron.world import World, bundled_scenarios, load_scenario

NEW_YEAR = {"site.year": 2028, "site.month": 1, "site.day": 1, "site.start_hour_local": 0}
YEAR_H = 366 * 24


def scenario_of(climate, **site):
    site = {f"site.{key}": value for key, value in site.items()}
    return load_scenario("fair", {"climate": str(climate), **NEW_YEAR, **site})


@pytest.fixture(scope="module", params=bundled_climates())
def leap_year(request):
    """A bundled climate's records for 2028, and the world's weather every five minutes of it."""
    run = forecast(scenario_of(request.param), YEAR_H, 300)
    dates = np.arange("2028", "2029", dtype="datetime64[D]")
    return load_climate(request.param).days[record_index(dates)], run.columns


@pytest.fixture
def every_day(tmp_path):
    def make(*record):
        write_dat(tmp_path / "same.dat", Climate(np.array([record] * 1098, "<i2").tobytes()))
        return tmp_path / "same.dat"

    return make


def test_midday_and_midnight_are_as_the_records_say(leap_year):
    days, columns = leap_year
    for when, rows in (("midday", slice(144, None, 288)), ("midnight", slice(288, None, 288))):
        error_c = columns["air_c"][rows] - days[f"{when}_tenths_c"] / 10
        assert np.abs(error_c).max() < 1.3  # four deviations of the site's noise
        assert abs(error_c.mean()) < 0.1
        sky, cover = days[f"{when}_sky"], columns["cloud_cover"][rows]
        assert np.array_equal(columns["rain_mm_h"][rows] > 0, sky > 150)
        assert cover[sky <= 100].max() < 0.45
        assert cover[sky > 100].min() > 0.8


def test_the_wind_is_the_records(leap_year):
    days, columns = leap_year
    midday = slice(144, None, 288)
    assert columns["wind_mps"][midday].mean() == pytest.approx(
        0.44704 * days["wind_mph"].mean(), rel=0.04
    )
    off_deg = (columns["wind_from_deg"][midday] - 45 * (days["wind_from"] - 1) + 180) % 360 - 180
    assert np.abs(off_deg).mean() < 10


def test_each_reading_brings_its_depth_of_rain(leap_year):
    days, columns = leap_year
    sky = np.stack([days["midday_sky"], days["midnight_sky"]], axis=1).ravel()[:-1]
    fallen_mm = np.diff(columns["rain_total_mm"][72::144])  # from 06:00 to 18:00, and on to 06:00
    assert fallen_mm.sum() == pytest.approx(sky_index.depth_mm(sky).sum(), rel=0.002)
    # The line up to a half day's first knot begins a quarter of an hour before it.
    early_mm = 0.125 * columns["rain_mm_h"][72::144]
    assert fallen_mm == pytest.approx(sky_index.depth_mm(sky) + np.diff(early_mm), abs=1e-6)
    assert np.trapezoid(columns["rain_mm_h"], dx=1 / 12) == pytest.approx(
        columns["rain_total_mm"][-1]
    )


def test_rain_has_a_cloud_and_all_is_finite(leap_year):
    _, columns = leap_year
    assert columns["cloud_cover"][columns["rain_mm_h"] > 0].min() > 0.99
    assert all(np.isfinite(column).all() for column in columns.values())
    assert (columns["dew_point_c"] <= columns["air_c"] + 1e-9).all()


@pytest.mark.parametrize("name", bundled_climates())
@pytest.mark.parametrize("year", [2026, 2027, 2028])
def test_nothing_jumps_at_midnight_or_at_new_year(name, year):
    run = forecast(scenario_of(name, year=year, month=12, day=29), 6 * 24, 10)
    limits = {
        "air_c": 0.05,
        "dew_point_c": 0.1,
        "pressure_hpa": 0.02,
        "cloud_cover": 0.01,
        "storm_darkness": 0.03,
        "rain_mm_h": 0.2,
        "fogginess": 0.01,
        "sun_elevation_deg": 0.042,
    }
    for column, limit in limits.items():
        assert np.abs(np.diff(run.columns[column])).max() < limit, column


def test_the_weather_does_not_depend_on_the_step():
    once, often = (World(scenario_of("maritime")) for _ in range(2))
    once.step(70 * 86_400 + 1234)
    for step_s in [*itertools.repeat(86_400 * 7, 10), 1000, 200, 34]:
        often.step(step_s)
    assert once.snapshot.site == often.snapshot.site


def test_a_date_has_the_same_weather_from_any_start():
    arrived = World(scenario_of("maritime"))
    arrived.step(86_400 * 100.5)
    began = World(scenario_of("maritime", month=4, day=10, start_hour_local=12))
    assert arrived.snapshot.local_time == began.snapshot.local_time
    for name in ("day_low_c", "day_high_c", "rain_mm_h", "pressure_hpa"):
        assert getattr(arrived.snapshot.site, name) == pytest.approx(
            getattr(began.snapshot.site, name)
        )


def test_snow_falls_in_the_cold_and_rain_in_the_warm(every_day):
    for tenths_c, kind in ((-80, "snow"), (120, "rain")):
        path = every_day(tenths_c, tenths_c - 20, 320, 320, 10, 7, 480, 960)
        assert set(forecast(scenario_of(path)).cells("precipitation")) == {kind}


def test_a_polar_spring_starts_with_the_winters_snow():
    assert World(scenario_of("polar", month=4)).snapshot.ground(0, 0).snow_cover > 0.95
    assert World(scenario_of("polar", month=8)).snapshot.ground(0, 0).snow_cover < 0.05


def test_fog_comes_on_still_damp_nights_and_not_in_a_desert():
    damp = forecast(scenario_of("maritime"), YEAR_H).columns
    foggy = damp["visibility_m"] < 1000
    foggy &= damp["rain_mm_h"] == 0
    assert 20 < foggy.sum() < 500
    assert damp["wind_mps"][foggy].mean() < 2
    assert damp["sun_elevation_deg"][foggy].mean() < 0
    dry = forecast(scenario_of("desert"), YEAR_H).columns
    assert (dry["visibility_m"] < 1000).sum() < 10
    assert dry["relative_humidity"].mean() < 0.45 < 0.75 < damp["relative_humidity"].mean()


def test_manual_rain_overrides_the_climate(every_day):
    world = World(scenario_of(every_day(150, 120, 320, 320, 10, 7, 480, 960)))
    world.set_manual_rain(0)
    world.step(60)
    before_mm = world.snapshot.site.rain_total_mm
    world.step(3600)
    assert (world.snapshot.site.rain_mm_h, world.snapshot.site.rain_total_mm) == (0, before_mm)
    world.set_manual_rain(None)
    world.step(60)
    assert world.snapshot.site.rain_mm_h > 0.5


@pytest.mark.parametrize("name", bundled_scenarios())
def test_no_bundled_scenario_pins_a_climates_sky(name):
    keys = {"climate": "continental", "site.seed": 42, "sky.high_cover": 0.05}  # it has no cirrus
    keys["convection"] = None  # whose clouds would take the place of the climate's cumulus
    scenario = load_scenario(name, keys | NEW_YEAR)
    ours, plain = (forecast(s, 24 * 30).columns for s in (scenario, scenario_of("continental")))
    for column in ("cloud_cover", "rain_mm_h", "day_high_c"):
        assert ours[column][24:] == pytest.approx(plain[column][24:], abs=0.1)
    assert np.ptp(ours["cloud_cover"]) > 0.8


def test_a_climate_replaces_the_planned_storm():
    world = World(load_scenario("storm", {"climate": "desert"}))
    assert not world.snapshot.clouds.heroes
    assert forecast(world.scenario, 2, 60).columns["rain_total_mm"][-1] == 0


@pytest.mark.parametrize("name", ["maritime", "mediterranean", "tropical"])
def test_the_site_moves_to_where_the_sun_keeps_the_light_times(name):
    run = forecast(scenario_of(name), YEAR_H - 24, 86_400)
    days = load_climate(name).days[732:]
    assert run.columns["sunrise_h"] * 60 == pytest.approx(days["light_up_min"], abs=15)
    assert run.columns["sunset_h"] * 60 == pytest.approx(days["light_down_min"], abs=15)


def test_a_place_that_is_given_keeps_its_own_sun():
    site = World(scenario_of("mediterranean", latitude_deg=60, longitude_deg=-50)).snapshot.site
    assert (site.sunrise_h, site.sunset_h) == pytest.approx(sunrise_sunset(1, -4, 60, -50, 2028))


@pytest.mark.parametrize("place", [(90, 0), (-90, 0), (0, 120), (66.6, 30)])
def test_any_sun_gives_sane_temperatures(place):
    scenario = scenario_of("desert", latitude_deg=place[0], longitude_deg=place[1])
    air_c = forecast(scenario, YEAR_H).columns["air_c"]
    assert -8 < air_c.min() < air_c.max() < 55


def test_a_generated_file_gives_the_weather_of_its_ini(tmp_path):
    write_dat(tmp_path / "own.dat", load_climate("tropical"))
    by_name, by_file = (World(scenario_of(source)) for source in ("Tropical", tmp_path / "own.dat"))
    assert by_name.snapshot.site == by_file.snapshot.site


def test_a_scenario_finds_its_climate_beside_it(tmp_path, every_day):
    every_day(-80, -100, 0, 0, 10, 7, 480, 960)
    (tmp_path / "cold.toml").write_text('climate = "same.dat"\n[site]\nstart_hour_local = 12')
    snapshot = World(load_scenario(tmp_path / "cold.toml")).snapshot
    assert snapshot.site.air_c == pytest.approx(-8, abs=1.3)
    assert snapshot.local_time.date() == datetime.date(2026, 7, 15)
    assert load_scenario(tmp_path / "cold.toml", {"climate": "none"}).climate is None


def test_an_impossible_file_is_refused_with_its_day(every_day):
    with pytest.raises(InputError, match=r"same\.dat: day 0 has midday_tenths_c = 9000"):
        scenario_of(every_day(9000, 0, 0, 0, 0, 1, 480, 960))


def test_the_wildest_possible_file_gives_finite_weather(tmp_path):
    bounds = [(-900, 600)] * 2 + [(-32_768, 32_767)] * 2 + [(0, 400), (1, 8)] + [(0, 1440)] * 2
    records = np.random.default_rng(0).integers(*np.transpose(bounds), (1098, 8), endpoint=True)
    write_dat(tmp_path / "wild.dat", Climate(records.astype("<i2").tobytes()))
    world = World(scenario_of(tmp_path / "wild.dat"))
    assert all(np.isfinite(c).all() for c in forecast(world.scenario, YEAR_H).columns.values())
    assert np.isfinite(np.hstack(dataclasses.astuple(world.sample((0, 0, 500))))).all()
