"""Published figures, values worked by hand, and the behaviour that each model is there for."""

import math

import numpy as np
import pytest
from scipy import stats

from acron import effects
from acron.core.errors import InputError
from acron.terrain import Terrain

DAY_S = 86_400


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("penman_monteith_mm_h", (38, 0.52, 1012, 3.3, 485.8), 0.627),  # FAO-56, example 19
        ("wind_chill_c", (-20, 0), -20),
        ("wind_chill_c", (25, 10), 25),
        ("uv_index", (90,), 12.5),
        ("uv_index", (30, 300, 2000, 1), 2.336 * 1.2 * 0.3),
        ("uv_index", (90, 200), 13),
        ("uv_index", (-1,), 0),
        ("visibility_index", (5000,), 0.25),
        ("seeing_index", (1e-15,), 0.46),
        ("edr_index", (0.5,), 0.35),
        ("smoke_dispersal_index", (10, 0.5, 0), 1),
        ("smoke_dispersal_index", (0, 1, 0), 1.3 * 1.2),
        ("smoke_dispersal_index", (25, 0.2, 5, 0.4, 12.5), 1 / (1.15 * 1.6 * 1.2 * 2.5)),
        ("fire_spread_index_mps", (5, 20, 45, effects.FOREST_FUEL), 0.018 * 2 * 11 / math.e),
        ("fire_spread_index_mps", (0, 0, -30), 0.03),
        ("stefan_depth_m", (100,), 0.5),
        ("persistence_index", (15, 0.5, 0, 8), 8),
        ("persistence_index", (25, 1, 20), 1 / 6),
        ("avalanche_slope_index", ([10, 15, 25, 35, 50, 55, 80],), [0, 0, 0.5, 1, 0.25, 0, 0]),
        ("wave_height_m", (10,), 2.46),
        ("wave_height_m", (10, 1000), 0.1616),
        ("beaufort_number", ([0.2, 0.4, 5.4, 5.5, 24.4, 24.6, 70],), [0, 1, 3, 4, 9, 10, 12]),
        ("propagation_index", ([0, 75, 200], 100), [2, 1.15, 0.3]),
        ("link_margin_db", (100,), 47),
        ("ionospheric_absorption_index_db", (6e6, [90, -10], 100, 3), [3.25, 3.0125]),
        ("engine_power_index", ([1.225, 0.6125],), [1, 0.5**1.2]),
        ("turbo_power_index", ([1.225, 1.0065, 0.6971, 0.4663],), [1, 1, 0.825, 0.65]),
        ("traction_index", (0.1, "dry", 4000), 3400 * (1 - 1 / math.e)),
    ],
)
def test_known_value(name, arguments, expected):
    assert getattr(effects, name)(*arguments) == pytest.approx(expected, rel=2e-3)


def test_turbulence_classes_change_at_icaos_limits():
    classes = effects.turbulence_class([0, 0.1, 0.11, 0.19, 0.2, 0.44, 0.45, 5])
    assert list(classes) == [name for name in effects.TURBULENCE_CLASSES for _ in range(2)]
    assert effects.turbulence_class(0.3) == "moderate"


@pytest.mark.parametrize(
    ("feet", "least_s", "most_s"),
    [(18_010, 1200, 1800), (25_000, 180, 300), (32_808, 43, 86), (40_000, 15, 20), (49_000, 9, 12)],
)
def test_useful_consciousness_lies_in_the_faas_ranges(feet, least_s, most_s):
    hpa = np.geomspace(100, 1000, 9000)
    here = np.abs(effects.pressure_altitude_m(hpa) - 0.3048 * feet).argmin()
    assert least_s <= effects.useful_consciousness_s(hpa[here]) <= most_s
    assert effects.useful_consciousness_s(510) == math.inf


def test_a_hot_afternoon_shimmers_and_a_night_is_a_hundred_times_steadier():
    noon, night = effects.refractive_structure(25, 1000, [10, -10])
    assert 1e-13 < noon < 1e-12
    assert night == pytest.approx(noon / 100)


def test_grip_falls_from_dry_to_ice_at_every_slip():
    pull = effects.traction_index(np.linspace(0.01, 1, 30)[:, None], effects.SURFACES)
    assert (np.diff(pull, axis=1) < 0).all()
    with pytest.raises(InputError, match=r"dry, wet, mud, snow, ice, not 'gravel'"):
        effects.traction_index(0.2, "gravel")


@pytest.mark.parametrize(
    ("ground", "state"),
    [
        ({}, "dry"),
        ({"wetness": 1}, "wet"),
        ({"soil_moisture": 0.9}, "mud"),
        ({"soil_moisture": 0.9, "wetness": 1, "paved": True}, "wet"),
        ({"soil_moisture": 0.9, "frost_depth_m": 0.3}, "dry"),
        ({"frost_depth_m": 0.3, "thaw_depth_m": 0.1}, "mud"),
        ({"air_c": -2, "wetness": 1}, "ice"),
        ({"air_c": -2, "wetness": 1, "snow_cover": 1}, "snow"),
    ],
)
def test_surface_state(ground, state):
    assert effects.surface_state(**{"air_c": 5, "wetness": 0} | ground) == state


def test_frost_bears_more_than_dry_soil_and_a_thaw_no_more_than_a_bog():
    frozen, dry, thawing, bog = effects.cone_index_kpa(
        [1, 0, 0, 1], [0.5, 0, 0.5, 0], [0, 0, 0.1, 0]
    )
    assert frozen > dry > thawing == bog


def test_spring_tides_come_every_fortnight():
    port = effects.Port(effects.SYNTHETIC_PORT.constituents[:2])
    time_s = np.arange(0, DAY_S / 2, 60)
    spring, neap, next_spring = (
        effects.tide_m(time_s + (day - 0.25) * DAY_S, port).max() for day in (0, 7.383, 14.765)
    )
    assert (spring, neap, next_spring) == pytest.approx((1.47, 0.53, 1.47), abs=0.01)


def test_a_port_has_its_own_phases_and_epoch():
    port = effects.Port((effects.Constituent(30, 2, phase_deg=90),), epoch_s=1e9)
    assert effects.tide_m(1e9 + 3600 * np.array([0, 3, 6]), port) == pytest.approx([2, 0, -2])
    with pytest.raises(InputError, match="amplitude_m"):
        effects.Constituent(30, math.nan)


def test_weather_moves_a_links_loss_both_ways():
    free_db = effects.free_space_loss_db(50_000, 150e6)
    assert effects.path_loss_db(50_000, 150e6) == free_db
    assert effects.path_loss_db(50_000, 150e6, ducting=1) == pytest.approx(free_db - 10, abs=0.1)
    assert effects.path_loss_db(50_000, 150e6, 45, 0) == pytest.approx(free_db + 6, abs=0.1)


def test_the_ridge_and_the_horizon_block_a_link():
    beyond_ridge, high_above = (-12_000, -1900, 230), (-12_000, -1900, 3000)
    low_db, high_db = effects.terrain_loss_db(
        Terrain(), (0, 0, 230), [beyond_ridge, high_above], 150e6
    )
    assert low_db > 20
    assert high_db == 0
    # Masts of 100 m just see each other at 82.4 km, and a grazing ray loses 6 dB.
    grazing_db = effects.terrain_loss_db(Terrain("flat"), (0, 0, 100), (82_430, 0, 100), 1e9)
    assert grazing_db == pytest.approx(6, abs=0.1)
    with pytest.raises(InputError, match="x, y and z"):
        effects.terrain_loss_db(Terrain("flat"), (0, 0), (1, 1), 1e9)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_each_link_may_have_its_own_frequency(count):
    land, mast_m = Terrain("flat"), (0, 0, 10)
    ends_m = [(30_000 * (1 + link), 0, 10) for link in range(count)]
    frequencies_hz = [1e8 * (1 + link) for link in range(count)]
    alone = [
        effects.terrain_loss_db(land, mast_m, *link)
        for link in zip(ends_m, frequencies_hz, strict=True)
    ]
    assert effects.terrain_loss_db(land, mast_m, ends_m, frequencies_hz) == pytest.approx(alone)
    assert effects.terrain_loss_db(land, mast_m, ends_m[0], frequencies_hz).shape == (count,)


def test_a_link_may_reach_an_orbit_or_far_past_the_horizon():
    orbit_db, far_db = effects.terrain_loss_db(
        Terrain("flat"), (0, 0, 10), [(9000, 0, 4e5), (4e6, 0, 10)], 1e8
    )
    assert (orbit_db, far_db > 50) == (0, True)


def test_surfaces_that_do_not_match_the_slips_are_named():
    with pytest.raises(InputError, match=r"slip \(3,\), surface \(2,\)"):
        effects.traction_index([0.1, 0.2, 0.3], ["dry", "wet"])


def test_flares_are_rare_brief_and_only_by_day():
    peaks_s = 3600 * np.arange(50_000) + 400
    flares_db = effects.flare_index_db(peaks_s, 3e6, 90)
    assert (flares_db > 0).mean() == pytest.approx(0.02, rel=0.1)
    assert flares_db.max() == pytest.approx(40, rel=0.02)
    assert effects.flare_index_db(peaks_s + 3000, 3e6, 90).max() < 1e-3
    assert not effects.flare_index_db(peaks_s, 3e6, -5).any()
    assert not effects.flare_index_db(peaks_s, 3e6, 90, sunspots=0).any()


def splitmix64(seed, index):
    """In Python's own integers, which are the same everywhere."""
    bits = (seed + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


@pytest.mark.parametrize("time_s", [-90.5, 0, 59.9, 60, 1.8e9])
@pytest.mark.parametrize("seed", [0, 7, 2**64 - 1])
def test_a_draw_is_the_same_on_every_machine(time_s, seed):
    key = splitmix64(seed, 0xCBF43926)  # the CRC-32 of the salt
    expected = (splitmix64(key, int(time_s // 60)) >> 11) / 2**53
    assert effects.event_draw(time_s, "123456789", seed, period_s=60) == expected


def test_draws_are_uniform_and_independent():
    time_s = np.arange(20_000)
    draws = effects.event_draw(time_s, "a")
    assert stats.kstest(draws, "uniform").pvalue > 0.01
    for other in ((time_s + 1, "a"), (time_s, "b"), (time_s, "a", 1)):
        assert abs(np.corrcoef(draws, effects.event_draw(*other))[0, 1]) < 0.03
    with pytest.raises(InputError, match="salt"):
        effects.event_draw(0, 5)
    with pytest.raises(InputError, match="seed"):
        effects.event_draw(0, "a", 0.5)
