"""The river, frost, a route, hypoxia and fire."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

from acron import effects
from acron.core.errors import InputError

HOUR_S, DAY_S = 3600, 86_400
examples = settings(derandomize=True, database=None, deadline=None, max_examples=30)


def worn_route():
    route = effects.Route()
    route.drive(100, passes=80)
    return route


# How to make each, the range of what drives it, the longest spell, and what to read.
MEMORIES = {
    "river": (effects.River, (0, 100), DAY_S, lambda it: it.stores_mm),
    "frost": (effects.Frost, (-60, 55), DAY_S, lambda it: tuple(vars(it).values())),
    "route": (worn_route, (150, 1500), DAY_S, lambda it: it.cone_index_kpa),
    "hypoxia": (effects.Hypoxia, (120, 700), 100, lambda it: it.risk),
    "fire": (effects.Fire, (0, 5), DAY_S, lambda it: it.area_m2),
}


@pytest.mark.parametrize("name", MEMORIES)
@examples
@given(data=st.data())
def test_the_size_of_a_step_does_not_matter(name, data):
    make, drive, longest_s, read = MEMORIES[name]
    spell = st.tuples(st.floats(0, longest_s), st.floats(*drive), st.integers(2, 40))
    whole, divided = make(), make()
    for interval_s, value, parts in data.draw(st.lists(spell, max_size=6)):
        whole.step(interval_s, value)
        for _ in range(parts):
            divided.step(interval_s / parts, value)
        assert read(divided) == pytest.approx(read(whole), rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("name", MEMORIES)
def test_an_array_is_so_many_of_them_and_a_bad_step_changes_nothing(name):
    make, drive, longest_s, read = MEMORIES[name]
    many, one = make(), make()
    many.step(longest_s, list(drive))
    one.step(longest_s, drive[1])
    for bad in ((-1, drive[0]), (1, math.nan)):
        with pytest.raises(InputError):
            one.step(*bad)
    assert np.array(read(many))[..., 1] == pytest.approx(read(one))


def hydrograph(river, hourly_mm, hours, step_s=120):
    flows = [river.flow_m3_s]
    for rain_mm_h in [*hourly_mm, *[0] * (hours - len(hourly_mm))]:
        for _ in range(HOUR_S // step_s):
            river.step(step_s, rain_mm_h)
            flows.append(river.flow_m3_s)
    return step_s * np.arange(len(flows)), np.array(flows)


@examples
@given(st.lists(st.floats(0, 100), max_size=8), st.floats(1800, 4 * HOUR_S))
def test_the_river_conserves_water(hourly_mm, lag_s):
    river = effects.River(area_km2=10, lag_s=lag_s, base_flow_m3_s=0)
    time_s, flow_m3_s = hydrograph(river, hourly_mm, hours=10)
    flowed_mm = 1000 * integrate.simpson(flow_m3_s, x=time_s) / 10e6
    assert flowed_mm + sum(river.stores_mm) == pytest.approx(sum(hourly_mm), rel=1e-6, abs=1e-9)


@examples
@given(st.lists(st.floats(0.1, 100), min_size=1, max_size=4), st.floats(1800, 3 * HOUR_S))
def test_the_river_peaks_after_the_rain_and_lower(rising_mm, lag_s):
    hourly_mm = sorted(rising_mm) + sorted(rising_mm, reverse=True)[1:]
    river = effects.River(area_km2=3.6, lag_s=lag_s, base_flow_m3_s=0)  # 1 m³/s is 1 mm/h
    time_s, flow_m3_s = hydrograph(river, hourly_mm, hours=14)
    assert len(rising_mm) * HOUR_S < time_s[flow_m3_s.argmax()] < time_s[-1]
    assert flow_m3_s.max() < max(hourly_mm)


def test_the_rivers_answer_to_an_hour_of_rain_is_nashs_gamma_curve():
    river = effects.River(area_km2=3.6, base_flow_m3_s=0)
    time_s, flow_m3_s = hydrograph(river, [10], hours=20)
    arrived = stats.gamma(3, scale=river.lag_s).cdf
    assert flow_m3_s == pytest.approx(10 * (arrived(time_s) - arrived(time_s - HOUR_S)), abs=1e-9)


def test_the_river_rises_with_what_runs_off_and_falls_back():
    river = effects.River()
    assert river.rise_m == 0 < river.level_m
    river.step(5 * HOUR_S, 5, runoff_share=[0, 0.2, 0.8])
    assert 0 == river.rise_m[0] < river.rise_m[1] < river.rise_m[2]
    river.step(10 * DAY_S)
    assert river.rise_m == pytest.approx(0, abs=1e-9)


def test_frost_deepens_thaws_from_the_top_and_leaves():
    frost = effects.Frost()
    frost.step(30 * DAY_S, 20)  # a warm autumn is not held against the winter
    frost.step(10 * DAY_S, -10)
    assert (frost.frost_depth_m, frost.thaw_depth_m) == pytest.approx((0.5, 0))
    frost.step(5 * DAY_S, 5)
    assert (frost.frost_depth_m, frost.thaw_depth_m) == pytest.approx((0.5, 0.25))
    frost.step(DAY_S, -46)
    assert (frost.frost_depth_m, frost.thaw_depth_m) == pytest.approx((0.55, 0))
    frost.step(13 * DAY_S, 10)
    assert frost.frost_depth_m == frost.thaw_depth_m == 0


def test_a_route_wears_by_ground_pressure_and_mends():
    route = effects.Route(undisturbed_kpa=400, required_kpa=300, recovery_s=DAY_S)
    route.drive(100, passes=10)
    assert (route.cone_index_kpa, route.passability_index) == (350, 1)
    route.drive(400, passes=10)
    assert (route.cone_index_kpa, route.passability_index) == (150, 0.5)
    route.drive(400, passes=1000)
    assert route.passability_index == 0
    route.step(DAY_S)
    assert route.cone_index_kpa == pytest.approx(400 * (1 - 1 / math.e))


def test_hypoxia_adds_up_over_heights_and_clears_below():
    hypoxia = effects.Hypoxia()
    for hpa in (376, 301):  # 25,000 and 30,000 ft
        hypoxia.step(effects.useful_consciousness_s(hpa) / 4, hpa)
    assert hypoxia.risk == pytest.approx(0.5)
    hypoxia.step(600, 301)
    assert hypoxia.risk == 1
    hypoxia.step(600, 800)
    assert hypoxia.risk < 1e-4


def test_a_fire_grows_as_a_circle():
    fire = effects.Fire()
    fire.step(1000, 0.1)
    assert fire.area_m2 == pytest.approx(math.pi * 100**2)
    assert fire.perimeter_m == pytest.approx(2 * math.pi * math.sqrt(fire.area_m2 / math.pi))
