"""The film, the puddles and the snow on the site's ground."""

import pytest

from acron.site import Model, Settings

HOUR_S = 3600


def after(hours, **settings):
    model = Model(Settings(**settings))
    model.step(hours * HOUR_S)
    return model.current


def test_puddles_fill_after_the_film_and_dry_after_it():
    model = Model()
    model.set_manual_rain(10)
    model.step(100)
    assert 0.9 < model.current.surface_wetness < 1
    assert model.current.puddles == 0
    model.step(HOUR_S)
    assert model.current.puddles == 1
    model.set_manual_rain(0)
    model.step(2 * HOUR_S)
    assert model.current.surface_wetness == 0 < model.current.puddles < 0.8
    model.step(12 * HOUR_S)
    assert model.current.puddles == 0


def test_prior_rain_leaves_less_the_longer_ago_it_fell():
    fresh, hours, days = (after(0, prior_rain_mm=20, prior_rain_hours=h) for h in (0, 5, 48))
    assert (fresh.surface_wetness, hours.surface_wetness) == (1, 0)
    assert 1 == fresh.puddles > hours.puddles > days.puddles == 0


def test_the_ground_dries_at_night_by_wind_and_dry_air():
    night = {"start_hour_local": 23, "prior_rain_mm": 1, "prior_rain_hours": 0, "fog": "off"}
    windy, calm, saturated = (
        after(2, **night, wind_mps=wind_mps, dew_point_c=dew_c)
        for wind_mps, dew_c in ((8, 14), (0.5, 14), (8, 30))
    )
    assert windy.evaporation_mm_h == 0
    assert 0.2 < windy.surface_wetness < calm.surface_wetness < 0.95
    assert saturated.surface_wetness == pytest.approx(1)


def test_all_snow_settles_in_a_frost_and_dims_the_view_more_than_rain():
    fall = {"rain": True, "rain_start_h": 11, "rain_end_h": 15, "rain_total_mm": 6}
    frost = {"low_c": -10, "high_c": -5, "snow_depth_cm": 2}
    state = after(8, **fall, **frost)
    assert state.lying_snow_mm == pytest.approx(8)
    assert (state.snow_cover, state.surface_wetness, state.soil_water_mm) == (1, 0, 0)
    assert after(2, **fall, **frost).visibility_m < 0.15 * after(2, **fall).visibility_m


def test_a_thaw_turns_the_snow_into_wet_ground_and_soil_water():
    thaw = {"month": 2, "low_c": 3, "high_c": 8, "clouds": "overcast", "snow_depth_cm": 10}
    state = after(3, **thaw)
    assert 0 < state.lying_snow_mm < 9
    assert state.surface_wetness == 1
    assert state.puddles > 0
    assert state.soil_water_mm == pytest.approx(10 - state.lying_snow_mm, rel=0.04)
    assert after(24, **thaw).snow_cover == 0


def test_snow_that_never_thaws_stops_piling_up():
    fall = {"rain": True, "rain_start_h": 11, "rain_end_h": 35, "rain_total_mm": 300}
    frost = {"low_c": -30, "high_c": -20}
    assert after(30, **fall, **frost, snow_depth_cm=1600).lying_snow_mm == pytest.approx(1900)
    full = after(30, **fall, **frost, snow_depth_cm=1900)
    assert (full.lying_snow_mm, full.soil_water_mm) == (2000, 0)
    assert full.rain_total_mm == pytest.approx(300)
