"""What rain adds to the air, the fog of tiles, and snow that blows."""

import numpy as np
import psychrolib
import pytest

from acron import Scenario, World
from acron.forecast import forecast
from acron.regional import find_airport
from acron.terrain import from_lat_lon

psychrolib.SetUnitSystem(psychrolib.SI)
FLAT = {"kind": "flat"}
BLIZZARD = "2026/02/03\nKBIS 031852Z 31030G40KT 1/4SM BLSN CLR M15/M18 A3010"


def wet_bulb_c(state):
    return psychrolib.GetTWetBulbFromTDewPoint(state.air_c, state.dew_point_c, 1e5)


def tile_world(sky, spread_c, hour, **site):
    tile = {"name": "own", "air_c": 22, "spread_c": spread_c, "skies": [sky]}
    airmass = {"mode": "repeat", "tile": "own", "tiles": [tile]}
    site = {"start_hour_local": hour, "wind_mps": 0.8, **site}
    return World(Scenario(airmass=airmass, site=site, terrain=FLAT))


def planned_rain(rain_mm_h):
    site = {"start_hour_local": 16, "dew_point_c": 12, "manual_rain_mm_h": rain_mm_h}
    world = World(Scenario(site=site))
    world.step(1800)
    return world


def tile_rain(rain_mm_h):
    return tile_world({"cover": 1, "rain_mm_h": rain_mm_h}, 14, 16)


@pytest.mark.parametrize("raining", [planned_rain, tile_rain])
def test_rain_moistens_by_its_rate_and_keeps_the_wet_bulb(raining):
    dry, light, heavy = (raining(rain_mm_h).snapshot.site for rain_mm_h in (0, 0.2, 10))
    assert 0 < light.dew_point_c - dry.dew_point_c < 1
    assert heavy.relative_humidity > 0.85
    assert wet_bulb_c(heavy) == pytest.approx(wet_bulb_c(dry), abs=0.7)


@pytest.mark.parametrize("climate", ["continental", "desert", "tropical"])
def test_a_climates_showers_make_no_water_from_nothing(climate):
    run = forecast(Scenario(climate=climate), 365 * 24, 900).columns
    rain_mm_h = np.lib.stride_tricks.sliding_window_view(run["rain_mm_h"], 9).max(axis=1)
    rise_c = run["dew_point_c"][8:] - run["dew_point_c"][:-8]  # in two hours
    is_light = (rain_mm_h > 0) & (rain_mm_h < 0.3) & (run["air_c"] - run["dew_point_c"] > 8)[:-8]
    assert is_light.any()
    assert rise_c[is_light].max() < 3
    assert rise_c[rain_mm_h > 0].max() < 7


def visibilities_m(world):
    """At the site, on its own tile and far beyond it."""
    return world.sample([(x_m, 0, 2) for x_m in (0, 4000, 17_000, 200_000)]).visibility_m


def test_tiles_form_fog_on_a_calm_clear_humid_night_and_lose_it_by_day():
    world = tile_world({}, 8, 6)
    site = world.snapshot.site
    assert visibilities_m(world).max() < 400
    assert visibilities_m(world)[:3] == pytest.approx(site.visibility_m, rel=0.1)
    assert site.relative_humidity == pytest.approx(1, abs=0.005)
    assert world.sample((200_000, 0, 150)).visibility_m > 10_000
    world.step_to(11)
    assert visibilities_m(world).min() > 10_000


@pytest.mark.parametrize(
    ("sky", "spread_c", "site"),
    [({}, 20, {}), ({"cover": 0.9}, 3, {}), ({}, 8, {"wind_mps": 6}), ({}, 8, {"fog": "off"})],
)
def test_dry_air_cloud_or_wind_keeps_a_tile_clear(sky, spread_c, site):
    assert visibilities_m(tile_world(sky, spread_c, 6, **site)).min() > 10_000


def test_a_commanded_wind_clears_the_fog_of_every_tile():
    world = tile_world({}, 8, 6)
    world.set_wind(8, 270)
    world.step(60)
    assert visibilities_m(world).min() > 10_000


def test_tile_fog_differs_by_place():
    world = World(Scenario(airmass={}, site={"start_hour_local": 6, "wind_mps": 1}, terrain=FLAT))
    across_m = np.linspace(-6e5, 6e5, 40)
    points_m = np.reshape(np.meshgrid(across_m, across_m, 2), (3, -1)).T
    assert 0.02 < (world.sample(points_m).visibility_m < 1000).mean() < 0.6


def test_blowing_snow_lies_and_blows_but_does_not_fall():
    world = World(Scenario(metar=BLIZZARD))
    lying_mm, site_m = world.snapshot.site.lying_snow_mm, world.terrain.site_elevation_m
    world.step(7200)
    now, air = world.snapshot, world.sample([(0, 0, site_m + 2), (0, 0, site_m + 300)])
    assert air.snow_mm_h[0] > 1
    assert air.snow_mm_h[1] == 0
    assert air.visibility_m[0] == pytest.approx(402, rel=0.01)
    assert now.ground(3000, -2000).snow_cover == now.site.snow_cover == 1
    assert (now.site.lying_snow_mm, now.site.rain_total_mm) == (lying_mm, 0)
    assert now.clouds.deck.cover == now.site.cloud_cover == 0


@pytest.mark.parametrize(("group", "blows"), [("BLSN", True), ("DRSN", False), ("VCBLSN", False)])
def test_a_later_report_of_raised_snow_lays_it_for_good(group, blows):
    calm = "KBIS 03{}52Z 31005KT 10SM CLR M15/M18 A3010"
    raised = f"KBIS 031852Z 31030KT 2SM {group} CLR M15/M18 A3010"
    world = World(Scenario(metar="\n".join([calm.format(17), raised, calm.format(19)])))
    seen = []
    for _ in range(3):
        air = world.sample((0, 0, world.terrain.site_elevation_m + 2))
        seen.append((air.surface.snow_cover, air.snow_mm_h > 0))
        world.step(3600)
    assert seen == [(0, False), (1, blows), (1, False)]


@pytest.mark.parametrize("group", ["BLSN CLR", "+SN OVC005"])
def test_another_stations_snow_lies_there_alone(group):
    reports = (
        f"KFAR 031853Z 31005KT 10SM CLR M15/M18 A3010\nKBIS 031852Z 31030KT 1/4SM {group} M15/M18"
    )
    world = World(Scenario(metar=reports, terrain=FLAT))
    port, site = find_airport("KBIS"), world.scenario.site
    place_m = from_lat_lon(
        port.latitude_deg, port.longitude_deg, site.latitude_deg, site.longitude_deg
    )
    air = world.sample([(0, 0, world.terrain.site_elevation_m), (*place_m, port.elevation_m)])
    assert air.snow_mm_h[0] == air.surface.snow_cover[0] == 0
    assert air.snow_mm_h[1] > 1
    assert air.surface.snow_cover[1] > 0.9
