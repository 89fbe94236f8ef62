"""The site model over hours and years."""

import dataclasses
import math

import numpy as np
import pytest

from acron import physics
from acron.core.errors import InputError
from acron.physics import clear_sky_ghi
from acron.site import Model, Precipitation, Settings, Surroundings, noise

HOUR_S = 3600
DAY_S = 24 * HOUR_S
SHOWER = {"rain": True, "rain_start_h": 14, "rain_end_h": 15, "rain_total_mm": 25}
CALM_NIGHT = {"start_hour_local": 20, "clouds": "clear", "wind_mps": 0.5}


def after(seconds, step_s=None, **settings):
    model = Model(Settings(**settings))
    for _ in range(round(seconds / step_s) if step_s else 1):
        model.step(step_s or seconds)
    return model.current


def batches_of(seconds, **settings):
    batches = []
    Model(Settings(**settings), on_ticks=batches.append).step(seconds)
    return batches


def ticks(seconds, **settings):
    """Return the diagnostics of every minute from the start."""
    batches = batches_of(seconds, **settings)
    rows = np.frombuffer(b"".join(batches), batches[0].dtype)  # numpy would copy field by field
    return rows[np.argmax(rows["sim_s"] > 0) :]


def test_the_default_day():
    state = Model().current
    assert (state.sim_s, state.day_index, state.day_of_year, state.local_hour) == (0, 0, 196, 10)
    assert (state.sunrise_h, state.sunset_h) == pytest.approx((6.51, 21.28), abs=0.01)
    assert (state.day_low_c, state.day_high_c, state.pressure_hpa) == (16, 28, 1013.25)
    assert state.clear_ghi_wm2 == pytest.approx(clear_sky_ghi(state.sun_elevation_deg), rel=1e-4)
    assert state.ghi_wm2 == pytest.approx(state.clear_ghi_wm2 * state.cloud_transmission)
    assert state.wind_crop_mps / state.wind_mps == pytest.approx(0.761, abs=0.001)
    assert state.precipitation is Precipitation.NONE


def test_the_kernels_sun_is_the_formulas_over_a_new_year():
    rows = ticks(400 * DAY_S)[::997]
    exact = physics.solar_position(rows["day_of_year"], rows["local_hour"], -4, 40.47, -86.99)
    ours = physics.direction(rows["sun_elevation_deg"], rows["sun_azimuth_deg"])
    assert rows["day_of_year"].max() > 366
    assert (
        np.degrees(np.linalg.norm(np.subtract(ours, physics.direction(*exact)), axis=0)).max()
        < 0.002
    )


@pytest.mark.parametrize("start_h", [13.5, 14.3037])
def test_the_size_of_a_step_changes_nothing(start_h):
    settings = {**SHOWER, "start_hour_local": start_h}
    fine = after(2 * HOUR_S, 1, **settings)
    assert fine == after(2 * HOUR_S, 600, **settings) == after(2 * HOUR_S, **settings)
    expected_mm = 25 * (1 - physics.rain_plan_fraction(start_h - 14))
    assert fine.rain_total_mm == pytest.approx(expected_mm, abs=1e-9)
    assert fine.rain_planned_mm == pytest.approx(expected_mm)


def test_the_rain_rate_adds_up_to_the_total_with_no_burst_at_a_late_start():
    model = Model(Settings(**SHOWER, start_hour_local=14.5))
    assert model.current.rain_total_mm == 0
    assert model.current.surface_wetness == 1
    rates_mm_h = [model.current.rain_mm_h]
    for _ in range(360):
        model.step(5)
        rates_mm_h.append(model.current.rain_mm_h)
    assert np.trapezoid(rates_mm_h, dx=5 / HOUR_S) == pytest.approx(
        model.current.rain_total_mm, 1e-4
    )


def test_the_rain_window_runs_on_past_midnight():
    settings = {"rain": True, "rain_start_h": 23, "rain_end_h": 26, "start_hour_local": 22}
    state = after(3 * HOUR_S, **settings)
    assert (state.day_index, state.local_hour) == (1, 1)
    assert state.rain_mm_h > 0
    assert after(3 * DAY_S, **settings).rain_total_mm == pytest.approx(10)


def test_a_storm_darkens_cools_and_wets_and_the_ground_dries_after_it():
    dry, wet = after(4.4 * HOUR_S), after(4.4 * HOUR_S, **SHOWER)
    assert wet.storm_darkness > 0.7
    assert wet.ghi_wm2 < 0.2 * dry.ghi_wm2
    assert wet.air_c < dry.air_c - 3
    assert wet.relative_humidity > 0.9
    assert wet.visibility_m < 2000
    assert (wet.cloud_cover, wet.surface_film_mm, wet.evaporation_mm_h) == (1, 0.3, 0)
    later = after(7 * HOUR_S, **SHOWER)
    assert later.surface_wetness == later.storm_darkness == 0
    assert 20 < later.soil_water_mm < 25


@pytest.mark.parametrize(("low_c", "kind"), [(10, "rain"), (1, "sleet"), (-10, "snow")])
def test_what_falls_follows_the_temperature(low_c, kind):
    assert after(HOUR_S, low_c=low_c, high_c=low_c, manual_rain_mm_h=2).precipitation == kind


def test_manual_rain_replaces_the_plan_and_gives_it_back():
    model = Model(Settings(**SHOWER, start_hour_local=14.1))
    for rate_mm_h in (20, 0):
        before_mm = model.current.rain_total_mm
        model.set_manual_rain(rate_mm_h)
        model.step(0)
        assert model.current.rain_mm_h == model.config.manual_rain_mm_h == rate_mm_h
        model.step(450)
        assert model.current.rain_total_mm - before_mm == pytest.approx(rate_mm_h / 8)
    model.set_manual_rain(-1)
    model.step(0)
    assert model.current.rain_mm_h == pytest.approx(25 * physics.rain_plan_intensity(0.35))


def test_prior_rain_wets_the_soil_less_the_longer_ago_it_fell():
    fresh, old = (after(0, prior_rain_mm=30, prior_rain_hours=hours) for hours in (0, 48))
    assert 30 == fresh.soil_water_mm > old.soil_water_mm > after(0).soil_water_mm
    assert fresh.rain_total_mm == 0


@pytest.mark.parametrize("seed", range(5))
def test_fog_forms_on_a_calm_clear_humid_night_and_burns_off(seed):
    assert after(0, **CALM_NIGHT, seed=seed).visibility_m > 20_000
    dawn = after(10.5 * HOUR_S, **CALM_NIGHT, seed=seed)
    assert dawn.visibility_m < 400
    assert dawn.relative_humidity == pytest.approx(1)
    assert after(14.5 * HOUR_S, **CALM_NIGHT, seed=seed).visibility_m > 20_000


@pytest.mark.parametrize(
    "change", [{"wind_mps": 6}, {"clouds": "overcast"}, {"dew_point_c": 5}, {"fog": "off"}]
)
def test_fog_needs_all_its_conditions(change):
    rows = ticks(DAY_S, **{**CALM_NIGHT, **change})
    assert rows["fogginess"].max() < 0.01
    assert rows["visibility_m"].min() > 10_000


def test_a_start_before_dawn_finds_the_fog_formed():
    assert after(0, **{**CALM_NIGHT, "start_hour_local": 5.5}).visibility_m < 400


def test_fixed_fog_holds_visibility_even_in_rain():
    assert set(ticks(DAY_S, **SHOWER, fog="fixed", fixed_visibility_m=400)["visibility_m"]) == {400}
    assert after(0, fog="fixed", fixed_visibility_m=1).visibility_m == 20


def test_dry_air_has_the_clear_visibility():
    assert after(0, dew_point_c=0, clear_visibility_m=80_000).visibility_m == pytest.approx(80_000)


@pytest.mark.parametrize(
    ("clouds", "cover"),
    [("clear", 0.04), ("fair_cumulus", 0.25), ("partly_cloudy", 0.5), ("overcast", 0.93)],
)
def test_cover_keeps_to_its_preset_and_cumulus_grow_by_day(clouds, cover):
    rows = ticks(60 * DAY_S, clouds=clouds)
    dawn, afternoon = (rows["cloud_cover"][rows["local_hour"] == h].mean() for h in (6, 15))
    assert dawn == pytest.approx(cover, abs=0.015)
    assert afternoon - dawn == pytest.approx(0 if cover > 0.9 else 0.4 * min(cover, 0.25), abs=0.02)


def test_wind_has_its_mean_its_night_lull_and_its_turbulence():
    rows = ticks(40 * DAY_S, wind_mps=6)
    day = rows[rows["sun_elevation_deg"] > 25]
    night = rows[rows["sun_elevation_deg"] < 0]
    assert day["wind_mps"].mean() == pytest.approx(6, rel=0.02)
    assert night["wind_mps"].mean() == pytest.approx(0.65 * 6, rel=0.02)
    assert day["wind_mps"].std() / 6 == pytest.approx(0.2, rel=0.05)
    assert day["wind_from_deg"].mean() == pytest.approx(225, abs=1)
    assert (rows["gust_mps"] >= rows["wind_mps"]).all()


def test_noise_is_an_ornstein_uhlenbeck_process():
    knots, values = np.zeros((2, noise.CHANNELS)), []
    for knot in range(20_000):
        noise.next_knot(knots, np.uint64(1), knot)
        values.append(knots[1, noise.WIND])
    assert np.std(values) == pytest.approx(1, abs=0.03)
    # Two knots are this channel's correlation time.
    assert np.corrcoef(values[2:], values[:-2])[0, 1] == pytest.approx(1 / math.e, abs=0.03)


def test_later_days_drift_by_their_sigma():
    lows_c = ticks(300 * DAY_S, day_to_day_sigma_c=2)["day_low_c"][::1440]
    assert lows_c[0] == 16
    assert lows_c.std() == pytest.approx(2, rel=0.15)
    assert set(ticks(5 * DAY_S, day_to_day_sigma_c=0)["day_low_c"]) == {16}


@pytest.mark.parametrize(
    ("lat", "lon", "offset_h"), [(90, 0, 0), (-90, 0, 0), (70, 20, 1), (0, 180, -12), (40, 120, -4)]
)
def test_a_year_stays_finite_in_range_and_without_jumps(lat, lon, offset_h):
    batches = batches_of(366 * DAY_S, latitude_deg=lat, longitude_deg=lon, utc_offset_h=offset_h)

    def column(name):  # whole rows would take 300 MB more
        return np.concatenate([batch[name] for batch in batches])

    assert all(np.isfinite(column(name)).all() for name in batches[0].dtype.names)
    air_c = column("air_c")
    assert 10 < air_c.min() < air_c.max() < 34
    assert np.abs(np.diff(air_c)).max() < 0.3
    assert (column("dew_point_c") <= air_c + 1e-9).all()
    for name in ("relative_humidity", "cloud_cover", "fogginess", "cloud_transmission"):
        assert 0 <= column(name).min() <= column(name).max() <= 1


def test_the_seed_alone_decides_and_reset_starts_again():
    model = Model(Settings(seed=7))
    model.set_manual_rain(5)
    model.step(DAY_S)
    model.reset(Settings(seed=7))
    model.step(HOUR_S)
    assert model.current == after(HOUR_S, seed=7) != after(HOUR_S, seed=2**64 - 1)


def test_the_start_hour_does_not_change_the_weather():
    early, late = (
        after(5 * HOUR_S, **SHOWER, start_hour_local=8),
        after(0, **SHOWER, start_hour_local=13),
    )
    assert dataclasses.replace(early, sim_s=0) == late


def test_pressure_falls_with_the_sites_elevation():
    model = Model(Settings(), Surroundings(elevation_m=4000))
    assert model.current.pressure_hpa == pytest.approx(616.4, abs=0.1)


def test_the_clock_speed_is_set_and_floored():
    model = Model()
    assert model.time_scale == 1
    model.set_seconds_per_game_minute(1)
    assert model.time_scale == 60
    model.set_seconds_per_game_minute(0)
    assert model.config.seconds_per_game_minute == 0.001


def test_the_high_is_raised_above_the_low():
    assert Model(Settings(low_c=35)).config.high_c == 36


@pytest.mark.parametrize("bad", [math.nan, math.inf, 1e12, "soon"])
def test_bad_commands_are_refused_and_change_nothing(bad):
    model = Model()
    with pytest.raises(InputError, match="step"):
        model.step(bad)
    with pytest.raises(InputError, match="manual rain"):
        model.set_manual_rain(bad)
    model.step(60)
    assert model.current == after(60)


def test_bad_settings_name_their_key():
    with pytest.raises(InputError, match=r"wind_mps: .*finite"):
        Settings(wind_mps=math.nan)
