"""The weather between stations, whether listed in a scenario or reporting by METAR."""

import numpy as np
import pytest

from acron.core.errors import InputError
from acron.regional import find_airport
from acron.terrain import from_lat_lon
from acron.world import World, load_scenario, load_world, save_scenario

FOOT_M = 0.3048
KEYS = ("position_m", "air_c", "dew_point_c", "sea_level_pressure_hpa", "visibility_m")
PAIR = [
    dict(zip(KEYS, values, strict=True))
    for values in (((-10_000, 0), 10, 5, 1000, 4000), ((30_000, 0), 22, 9, 1012, 40_000))
]
REPORTS = """2026/07/15
KDEN 151153Z 27010KT 10SM FEW060 20/05 A3010
KAPA 151153Z 18005KT 1/4SM FG VV002 11/11 A3000
KCOS 151154Z 09020KT 3SM RA OVC010 09/08 A2980
KBJC 151155Z 36008KT 2SM +TSRA BKN030CB 15/13 A2995
EGLL 151150Z 24012KT 9999 SCT030 18/10 Q1008
KGXY 141153Z 00000KT 1/4SM FG VV002 11/11 A3000
KDEN 151353Z 27010KT 10SM FEW060 22/05 A3010
KAPA 151353Z 18005KT 6SM BKN040 19/11 A3000
"""


def world_of(**overrides):
    keys = {key.replace("__", "."): value for key, value in overrides.items()}
    return World(load_scenario("fair", {"terrain.kind": "flat"} | keys))


def at_airport(world, code):
    port, site = find_airport(code), world.scenario.site
    at_m = from_lat_lon(
        port.latitude_deg, port.longitude_deg, site.latitude_deg, site.longitude_deg
    )
    return np.array([*at_m, port.elevation_m])


def test_stations_have_their_own_air_and_blend_by_inverse_distance():
    world = world_of(stations=PAIR, sky__cover=0)
    for station in PAIR:
        here = world.sample((*station["position_m"], 0))
        seen = here.air_c, here.dew_point_c, here.pressure_hpa, here.visibility_m
        assert seen == pytest.approx([station[key] for key in KEYS[1:]], rel=1e-3)
    assert world.snapshot.site.air_c == pytest.approx(0.75 * 10 + 0.25 * 22, abs=0.1)
    assert world.sample((0, 0, 0)).visibility_m == pytest.approx(world.snapshot.site.visibility_m)
    air_c = world.sample(np.outer(np.arange(-3e5, 3e5, 100), (1, 0, 0))).air_c
    assert 10 <= air_c.min() <= air_c.max() <= 22
    assert np.abs(np.diff(air_c)).max() < 0.06


def test_among_tiles_a_station_has_no_say_beyond_120_km():
    alone, both = (world_of(airmass={}, stations=stations) for stations in ([], PAIR[:1]))
    assert both.sample((-10_000, 0, 0)).pressure_hpa == pytest.approx(1000, abs=0.01)
    far_m = (-131_000, 0, 0)
    assert both.sample(far_m).air_c == pytest.approx(alone.sample(far_m).air_c)


def test_visibility_grows_with_height_as_documented():
    world = world_of(stations=PAIR[:1], sky__cover=0)
    feet = np.array([0, 9000, 10_500, 40_000])
    seen_m = world.sample(np.outer(feet * FOOT_M, (0, 0, 1))).visibility_m
    assert seen_m[:3] == pytest.approx([4000, 4000 + 0.2 * 9000, 4000 + 0.2 * 9000 + 5 * 1500])
    assert seen_m[3] > 500_000

    under_cloud = world_of(stations=PAIR[:1], sky__cover=0.1, sky__base_m=3000 * FOOT_M)
    above = under_cloud.sample(
        np.outer(np.arange(30), (900, 0, 0)) + np.array((0, 0, 4500 * FOOT_M))
    )
    assert above.visibility_m.max() == pytest.approx(4000 + 0.2 * 3000 + 5 * 1500)


@pytest.mark.parametrize("kind", ["flat", "farmland"])
def test_each_airport_of_a_file_has_its_own_report(kind):
    world = world_of(metar=REPORTS, terrain__kind=kind)
    assert [port.name[:4] for port, _ in world.scenario.metar.neighbours] == [
        "Cent",
        "Rock",
        "City",
    ]
    fog, rain, storm = (world.sample(at_airport(world, code)) for code in ("KAPA", "KCOS", "KBJC"))
    assert (fog.air_c, fog.rain_mm_h) == (pytest.approx(11, abs=0.05), 0)
    assert fog.visibility_m == pytest.approx(402, rel=0.02)
    assert (rain.air_c, rain.visibility_m) == pytest.approx((9, 4828), rel=0.02)
    assert (rain.rain_mm_h > 2.5, rain.surface.wetness) == (True, 1)
    assert storm.rain_mm_h > 7.6
    assert world.snapshot.strikes(0, 600)

    x_m, y_m, ground_m = at_airport(world, "KCOS")
    decks = world.snapshot.clouds.decks_at(np.array([x_m]), np.array([y_m]))
    assert (decks.cover, decks.base_m - ground_m) == pytest.approx((1, 1000 * FOOT_M))
    wind_mps = world.sample((x_m, y_m, world.terrain.height_m(x_m, y_m) + 10)).wind_mps
    assert wind_mps[:2] / world.snapshot.background.gustiness == pytest.approx((-10.3, 0), abs=0.6)

    alone = world_of(metar=REPORTS, terrain__kind=kind, metar__blend=False)
    assert world.snapshot.site.air_c == alone.snapshot.site.air_c == 20
    assert world.snapshot.ground(0, 0) == pytest.approx(alone.snapshot.ground(0, 0))
    assert alone.sample(at_airport(world, "KCOS")).rain_mm_h == 0


def test_a_neighbours_later_report_blends_in_and_is_saved(tmp_path):
    world = world_of(metar=REPORTS)
    world.save(tmp_path / "saved.acron")
    save_scenario(world.scenario, tmp_path / "saved.toml")
    point_m, air_c = at_airport(world, "KAPA"), []
    for _ in range(130):
        world.step(60)
        air_c.append(world.sample(point_m).air_c)
    assert (air_c[0], air_c[-1]) == pytest.approx((11, 19), abs=0.05)
    assert np.abs(np.diff(air_c)).max() < 0.6
    for copy in (
        load_world(tmp_path / "saved.acron"),
        World(load_scenario(tmp_path / "saved.toml")),
    ):
        copy.step(130 * 60)
        assert copy.sample(point_m).air_c == air_c[-1]


@pytest.mark.parametrize(
    ("overrides", "why"),
    [
        ({"stations": [{"air_c": 3}]}, "stations.0.dew_point_c"),
        ({"stations": [PAIR[0] | {"latitude_deg": 3}]}, "together with longitude_deg"),
        ({"stations": PAIR, "climate": "desert"}, "not both"),
    ],
)
def test_mistakes(overrides, why):
    with pytest.raises(InputError, match=why):
        world_of(**overrides)


@pytest.mark.parametrize("kind", ["farmland", "flat"])
@pytest.mark.parametrize(("first", "other"), [("EGLL", "LFPG"), ("LIMC", "LSZS"), ("LFPG", "EGLL")])
def test_another_station_stands_at_its_own_elevation(first, other, kind):
    reports = (
        f"2026/04/10\n{first} 100520Z 24003KT 9999 FEW040 09/04 Q1015\n"
        f"{other} 100520Z 20004KT 6000 OVC020 03/01 Q1009"
    )
    world = World(load_scenario("fair", {"metar": reports, "terrain.kind": kind}))
    x_m, y_m, elevation_m = at_airport(world, other)
    air = world.sample((x_m, y_m, elevation_m))
    assert (air.air_c, air.dew_point_c) == pytest.approx((3, 1), abs=0.05)
    assert air.visibility_m == pytest.approx(6000, rel=0.02)
    by_altimeter_hpa = 1009 * (1 - 2.25577e-5 * elevation_m) ** 5.25588
    assert air.pressure_hpa == pytest.approx(by_altimeter_hpa, abs=0.1)
    base_m = world.snapshot.clouds.decks_at(np.array([x_m]), np.array([y_m])).base_m
    assert base_m == pytest.approx(elevation_m + 2000 * FOOT_M, abs=1)
