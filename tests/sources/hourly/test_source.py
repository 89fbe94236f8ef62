"""Hourly records drive a world, and are saved, blended and edited like any other source."""

import datetime
import itertools

import numpy as np
import pytest
from click.testing import CliRunner

from acron import Scenario, World, load_scenario, load_world
from acron.cli import commands
from acron.core.errors import InputError
from acron.forecast import forecast
from acron.site.forcing_series import Days
from acron.viewer.editor.revision import continued_at, source_of, with_source
from acron.world import save_scenario
from tests.sources.hourly.files import epw, open_meteo_json, parsed, times

WAVE = np.sin(np.arange(48) * 0.9)
RAIN_MM = [0] * 13 + [2, 0.1, 9, 0, 0, 4] + [0] * 29
CHANGEABLE = open_meteo_json(
    temperature_2m=15 + 5 * WAVE,
    relative_humidity_2m=70,
    precipitation=RAIN_MM,
    cloud_cover=60 + 30 * WAVE,
    cloud_cover_low=30 + 20 * WAVE,
    cloud_cover_mid=30 - 25 * np.roll(WAVE, 2),
    cloud_cover_high=50,
    shortwave_radiation=[max(600 - 80 * abs(at % 24 - 14), 0) for at in range(48)],
    wind_speed_10m=18,
    wind_gusts_10m=36,
)


def scenario(text=CHANGEABLE, **site):
    return Scenario(weather=parsed(text), site=site, terrain={"kind": "flat"})


def run(text, hours=47, step_s=3600, **site):
    return forecast(scenario(text, **{"start_hour_local": 0} | site), hours, step_s).columns


def typical_year(leap):
    """Return an EPW whose months are of different years, and whose air tells the date."""
    hours = times(24 * (365 + leap), datetime.datetime(2000 + (not leap), 1, 1))
    starts = [time.replace(year=1980 + 4 * time.month) for time in hours]
    return epw(starts, air=[time.month + time.day / 100 for time in hours])


def test_each_hours_precipitation_is_kept_under_a_closed_deck():
    columns = run(CHANGEABLE, step_s=300)
    assert np.diff(columns["rain_total_mm"][::12]) == pytest.approx(RAIN_MM[1:], abs=1e-9)
    assert columns["cloud_cover"][columns["rain_mm_h"] > 0] == pytest.approx(1)
    assert np.abs(np.diff(columns["air_c"])).max() < 0.4
    assert np.abs(np.diff(columns["cloud_cover"])).max() < 0.1


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        ({"temperature_2m": 4, "snowfall": 0.7}, "snow"),
        ({"temperature_2m": -3, "snowfall": 0}, "rain"),
        ({"temperature_2m": -3, "weather_code": 66}, "rain"),
        ({"temperature_2m": -3}, "snow"),
    ],
    ids=str,
)
def test_the_file_decides_between_rain_and_snow(keys, name):
    site = World(scenario(open_meteo_json(precipitation=1, **keys))).snapshot.site
    assert site.precipitation.value == name


def test_wind_turns_as_a_vector_and_has_the_files_gusts():
    keys = {"wind_speed_10m": 36, "wind_direction_10m": [330, 30] * 24}
    columns = run(open_meteo_json(wind_gusts_10m=37.8, **keys), 1, 1800)
    assert columns["gust_mps"] == pytest.approx([10.5, 10.5 * np.cos(np.pi / 6), 10.5], rel=0.02)
    assert (columns["wind_from_deg"] + 180) % 360 - 180 == pytest.approx([-30, 0, 30], abs=3)


def test_pressure_visibility_and_snow_depth():
    keys = {"temperature_2m": 3, "visibility": 300, "snow_depth": 0.2}
    site = World(scenario(open_meteo_json(surface_pressure=960, **keys))).snapshot.site
    assert (site.pressure_hpa, site.visibility_m, site.lying_snow_mm) == pytest.approx(
        (960, 300, 20)
    )
    site = World(scenario(open_meteo_json(pressure_msl=1013.25))).snapshot.site
    assert site.pressure_hpa == pytest.approx(966.1, abs=0.1)


def test_the_low_deck_lies_at_the_ceiling_and_thin_cloud_is_high():
    one = scenario(epw(times(48), total=9, opaque=6, ceiling=900))
    layers = one.open_source(one, one.terrain.land).layers(40_000)
    assert (layers.base_m, layers.middle.cover, layers.high.cover) == pytest.approx((1300, 0, 0.75))


def test_an_overcast_stays_closed_as_its_ceiling_passes_between_layers():
    text = epw(times(48), total=10, opaque=10, ceiling=[900, 4500, 900, 7600, 4500, 7600] * 8)
    columns = run(text, step_s=300)
    assert columns["cloud_cover"] == pytest.approx(1)
    assert columns["cloud_transmission"] == pytest.approx(0.25)


def test_the_cover_that_is_sampled_is_the_states():
    world = World(scenario(start_hour_local=6))
    for _ in range(40):
        world.step(1234)
        assert world.sample((0, 0, 400)).cloud_cover == pytest.approx(
            world.snapshot.site.cloud_cover, abs=1e-6
        )


def test_samples_under_a_closed_deck_have_the_files_irradiance():
    world = World(scenario(start_hour_local=14.5))
    assert world.snapshot.site.ghi_wm2 == pytest.approx(520, rel=0.05)
    assert world.sample((0, 0, 400)).ghi_wm2 == pytest.approx(520, rel=0.05)


def test_a_day_does_not_depend_on_which_days_are_asked_for():
    one = scenario()
    source = one.open_source(one, one.terrain.land)
    wide, narrow = (
        source.series(Days(np.arange(*span)[:, None], None, None, None)).observed.irradiance_scale
        for span in ((-4, 5), (1, 2))
    )
    assert np.array_equal(wide[5], narrow[0])


def test_a_gap_keeps_the_daily_cycle():
    air_c = [10 + 5 * np.cos(at * np.pi / 12) for at in range(96)]
    text = open_meteo_json(96, temperature_2m=air_c[:30] + [None] * 40 + air_c[70:])
    assert run(text, 95)["air_c"] == pytest.approx(air_c)


def test_after_the_last_record_its_last_day_repeats_without_rain():
    columns = run(open_meteo_json(temperature_2m=range(48), precipitation=1), 95)
    assert columns["air_c"][48:].tolist() == [*range(24, 48)] * 2
    assert columns["rain_total_mm"][47:] == pytest.approx(47)


@pytest.mark.parametrize(
    ("leap", "year", "expected"),
    [
        (False, 2026, [2.28, 3.01, 3.02]),
        (False, 2028, [2.28, 2.28, 3.01]),
        (True, 2026, [2.28, 3.01, 3.02]),
        (True, 2028, [2.28, 2.29, 3.01]),
    ],
)
def test_a_typical_year_follows_the_calendar_and_wraps(leap, year, expected):
    text, noon = typical_year(leap), {"start_hour_local": 12, "year": year}
    assert run(text, 48, 86_400, month=2, day=28, **noon)["air_c"] == pytest.approx(expected)
    assert run(text, 24, 86_400, month=12, day=31, **noon)["air_c"] == pytest.approx([12.31, 1.01])


@pytest.mark.parametrize(
    ("hours", "site", "expected"),
    [
        (range(48), {}, (10, 10)),
        (range(20, 68), {}, (11, 10)),
        (range(13, 16), {}, (10, 13)),
        (range(48), {"day": 11, "start_hour_local": 3}, (11, 3)),
    ],
)
def test_it_opens_in_daylight_or_when_it_is_told(hours, site, expected):
    time = [f"{times(68)[at]:%Y-%m-%dT%H:%M}" for at in hours]
    site = scenario(open_meteo_json(time=time, temperature_2m=9), **site).site
    assert (site.year, site.month, site.day, site.start_hour_local) == (2024, 6, *expected)


def test_another_time_zone_shows_the_same_moments():
    own = run(CHANGEABLE, 5, start_hour_local=9)
    other = run(CHANGEABLE, 5, start_hour_local=7, utc_offset_h=0)
    for name in ("air_c", "ghi_wm2"):
        assert other[name] == pytest.approx(own[name], rel=1e-3)


def test_a_date_outside_the_file_is_refused():
    with pytest.raises(
        InputError, match=r"site\.month: .* from 2024-06-10 to 2024-06-11, .* month 7"
    ):
        scenario(month=7)


def test_any_one_variable_is_enough():
    names = "dew_point_2m relative_humidity_2m wind_direction_10m wind_gusts_10m cloud_cover_high"
    for name, count in itertools.product([*names.split(), "shortwave_radiation", "rain"], (1, 30)):
        columns = run(open_meteo_json(count, **{name: 20}), 60)
        assert all(np.isfinite(values).all() for values in columns.values()), name


def test_it_is_saved_with_the_world_and_with_the_scenario(tmp_path):
    (path := tmp_path / "zurich.json").write_text(CHANGEABLE, "utf-8")
    world = World(load_scenario("fair", {"weather": path}))
    world.step(9000)
    world.save(tmp_path / "world")
    save_scenario(world.scenario, tmp_path / "day.toml")
    path.unlink()
    assert load_scenario(tmp_path / "day.toml") == world.scenario
    again = load_world(tmp_path / "world")
    for one in (world, again):
        one.step(9000)
    assert again.snapshot.site == world.snapshot.site


def test_it_blends_to_and_from_other_sources():
    world, own = World(load_scenario("fair")), World(scenario())
    world.blend_to(own.scenario, 900)
    world.step(900 + 3600)
    own.step(3600)
    for name in ("air_c", "cloud_cover"):
        assert getattr(world.snapshot.site, name) == pytest.approx(getattr(own.snapshot.site, name))
    own.blend_to(Scenario(metar="LSZH 101050Z 26008KT 9999 FEW060 31/03 Q1017"), 900)
    own.step(2700)
    assert own.snapshot.site.air_c == pytest.approx(31)


def test_the_editor_continues_it_on_any_date_and_can_leave_it():
    elsewhen = datetime.datetime(2026, 7, 15, 8, tzinfo=datetime.UTC)
    for age_h, expected in ((2, (10, 12)), (24 * 9 + 1, (11, 11))):
        site = continued_at(scenario(), 3600 * age_h, elsewhen).site
        assert (site.year, site.day, site.start_hour_local) == (2024, *expected)
    assert source_of(with_source(scenario(), "climate", "polar")) == "climate"


def test_the_option_prints_what_was_guessed(tmp_path):
    (path := tmp_path / "day.json").write_text(open_meteo_json(temperature_2m=[None] + [21.5] * 47))
    result = CliRunner().invoke(commands, ["forecast", "--weather", str(path), "--hours", "2"])
    assert result.exit_code == 0
    assert "21.5" in result.stdout
    assert "guessed: humidity, pressure" in result.stderr
    assert "filled in: temperature 1." in result.stderr
