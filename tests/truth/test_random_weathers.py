"""The short form of `checks.py`: some random weathers, and some that are easy to get wrong."""

import pytest

from tests.truth.checks import disagreements, usual_drops
from tests.truth.weathers import Case, begun, mountains, random_case

QUALITY = "medium"
FLAT = {"terrain.kind": "flat", "site.start_hour_local": 14}
CLEAR = FLAT | {"sky.cover": 0}
FOG = {"site.fog": "fixed", "site.fixed_visibility_m": 400}
LAYER = {"kind": "layer", "position_m": (0, 0), "radii_m": (7000, 5000), "rain_mm_h": 10}
MOUNTAINS = {"terrain.height_map": mountains(), "terrain.height_range_m": (0, 3500)}


def reported(layer):
    return {"metar": f"2026/06/15\nKGSO 151754Z 22005KT 10SM {layer} 25/15 A3000\n"}


def volume(**keys):
    return {"effect_volumes": [{"radius_m": 3000, "drift": False, **keys}]}


# Each has its keys, the camera's height above the site, and its pitch.
SET_BY_HAND = {
    "fog under cumulus": (FLAT | FOG, 30, 4),
    "a thin overcast": (reported("OVC030"), 30, 10),
    "a high overcast": (reported("OVC140"), 30, 10),
    "scattered altocumulus": (reported("SCT120"), 30, 10),
    "under altostratus": (CLEAR | {"sky.middle_genus": "altostratus"}, 4750, 30),
    "in altostratus": (CLEAR | {"sky.middle_genus": "altostratus", "sky.middle_cover": 1}, 5300, 0),
    "in stratus": (FLAT | {"sky.genus": "stratus", "sky.depth_m": 1000}, 600, 0),
    "under a placed layer": (CLEAR | {"clouds": [LAYER | {"base_m": 3500}]}, 3000, 0),
    "in a volume of rain": (CLEAR | volume(rain_mm_h=30, low_m=300, high_m=900), 600, 0),
    "in a clearing": (CLEAR | FOG | volume(visibility_m=20_000), 30, 0),
    "over layered haze": ({"airmass.tile": "warm_sector", **FLAT}, 1500, 0),
    "mountains in rain": (
        {"sky.genus": "nimbostratus", "terrain.width_m": 15e3, **MOUNTAINS},
        30,
        2,
    ),
}


@pytest.fixture(scope="module")
def usual(base):
    return usual_drops(base, QUALITY)


def case_of(name):
    keys, above_m, pitch_deg = SET_BY_HAND[name]
    world = begun(keys, None)
    camera_m = 0, -500, float(world.terrain.height_m(0, -500)) + above_m
    return Case(keys, None, world, world, camera_m, 275, pitch_deg)


@pytest.mark.parametrize("name", SET_BY_HAND)
def test_a_hard_weather_is_drawn_as_it_is_sampled(base, usual, name):
    found, compared = disagreements(base, case_of(name), QUALITY, usual)
    assert not found
    assert compared["boards"] >= 2


# The last three mix snow with fog and with rain.
@pytest.mark.parametrize("seed", [*range(9), 149, 345, 436])
def test_a_random_weather_is_drawn_as_it_is_sampled(base, usual, seed):
    case = random_case(seed)
    assert not disagreements(base, case, QUALITY, usual)[0], str(case)
