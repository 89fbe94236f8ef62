"""Cover, precipitation and the cloud base, at every height and over any land."""

import io

import numpy as np
import pytest
from PIL import Image

from acron.world import World, load_scenario

UP = (0, 0, 1)


def world_of(keys, scenario="fair"):
    return World(load_scenario(scenario, keys))


def reported(layer):
    return world_of({"metar": f"2026/06/15\nKGSO 151754Z 22005KT 10SM {layer} 25/15 A3000\n"})


def scattered(z_m, count=2000):
    points_m = np.random.default_rng(0).uniform(-90_000, 90_000, (count, 3))
    points_m[:, 2] = z_m
    return points_m


def ramp(width_m, low_m=0, high_m=3500):
    """Land that is level in the west, where the site is, and rises to a plateau in the east."""
    file = io.BytesIO()
    row = np.clip(np.linspace(-3, 3, 65) - 0.5, 0, 1)
    Image.fromarray((65535 * np.tile(row, (65, 1))).astype(np.uint16)).save(file, "PNG")
    keys = {"height_map": file.getvalue(), "height_range_m": (low_m, high_m), "width_m": width_m}
    return {f"terrain.{key}": value for key, value in keys.items()}


def test_an_overcast_is_closed_at_any_height_and_lets_more_sun_through_by_degrees():
    sunshine = []
    for hundreds_ft in (10, 21, 30, 60, 80, 90, 139, 140, 150, 170, 199, 200, 220, 250, 300):
        world = reported(f"OVC{hundreds_ft:03}")
        state, points_m = world.snapshot.site, scattered(world.terrain.site_elevation_m + 2)
        assert state.cloud_cover == world.sample(points_m[0]).cloud_cover == 1
        thinnest = world.snapshot.clouds.sun_column(points_m, UP).min()
        assert thinnest > (4 if hundreds_ft <= 170 else 1)
        sunshine.append(
            np.array([state.ghi_wm2, world.sample(points_m).ghi_wm2.mean()]) / state.clear_ghi_wm2
        )
    of_state, sampled = np.transpose(sunshine)
    assert of_state[0] == pytest.approx(0.25)  # Kasten and Czeplak
    assert 0 <= np.diff(of_state).min() <= np.diff(of_state).max() < 0.2
    assert of_state[[7, 11]] == pytest.approx(of_state[[6, 10]], abs=0.01)
    assert sampled == pytest.approx(of_state, abs=0.2)


@pytest.mark.parametrize("height", ["040", "120", "180", "250"])
@pytest.mark.parametrize(("amount", "cover"), [("FEW", 0.19), ("SCT", 0.44), ("BKN", 0.75)])
def test_reported_cover_is_that_of_the_state_the_sample_and_the_cloud(amount, cover, height):
    world = reported(amount + height)
    points_m = scattered(world.terrain.site_elevation_m + 2)
    assert world.snapshot.site.cloud_cover == pytest.approx(cover, abs=0.005)
    assert world.sample(points_m).cloud_cover == pytest.approx(cover, abs=0.005)
    cloudy = world.snapshot.clouds.sun_column(points_m, UP) > 0.02
    assert cloudy.mean() == pytest.approx(cover, abs=0.08)


@pytest.mark.parametrize(
    ("deck", "genus"),
    [("middle", "altostratus"), ("middle", "altocumulus"), ("high", "cirrostratus")],
)
def test_a_sheet_has_an_inside_that_adds_up_to_its_shade(deck, genus):
    keys = {"sky.cover": 0, "sky.high_cover": 0, f"sky.{deck}_genus": genus, f"sky.{deck}_cover": 1}
    world = world_of(keys)
    (sheet,) = world.snapshot.clouds.sheets
    columns_m = np.repeat(scattered(0, 200)[:, None], 150, axis=1)
    columns_m[..., 2] = sheet.height_m - 95 + 10 * np.arange(150)
    seen = world.sample(columns_m.reshape(-1, 3))
    density = seen.cloud_density.reshape(200, 150)
    assert not density[:, [0, -1]].any()
    shade = world.snapshot.clouds.sun_column(columns_m[:, 0], UP)
    assert 10 * 0.07 * density.sum(axis=1).mean() == pytest.approx(shade.mean(), rel=0.05)
    assert (seen.visibility_m * 0.07 * seen.cloud_density).max() <= 3.912
    assert seen.cloud_cover.reshape(200, 150)[0, [0, -1]].tolist() == [1, 0]


def test_slopes_in_a_rain_deck_are_rained_on_and_a_summit_above_it_is_dry_and_sunlit():
    world = world_of(ramp(12_000, high_m=4500) | {"sky.high_cover": 0}, "overcast")
    world.step_to(15.5)
    x_m = np.linspace(0, 4000, 200)
    points_m = np.stack([x_m, 0 * x_m, world.terrain.height_m(x_m, 0)], axis=1)
    seen, ground = world.sample(points_m), world.snapshot.ground(x_m, 0)
    assert seen.precipitation_mm_h == pytest.approx(ground.precipitation_mm_h)
    assert ground.precipitation_mm_h[0] == pytest.approx(world.snapshot.site.precipitation_mm_h)
    in_cloud = (seen.cloud_density > 0.2) & (points_m[:, 2] < 2000)
    assert in_cloud.any()
    assert ground.precipitation_mm_h[in_cloud].min() > 1
    assert seen.sunlight[-1] == 1
    assert ground.precipitation_mm_h[-1] == ground.wetness[-1] == ground.storm_darkness[-1] == 0


def test_the_drops_have_the_rate_of_the_samples_anywhere():
    layer = {"kind": "layer", "position_m": (0, 0), "rain_mm_h": 10, "base_m": 3500}
    volume = {"radius_m": 3000, "low_m": 300, "high_m": 900, "rain_mm_h": 30}
    cell = {"position_m": (3000, 0), "hail": 0.5}
    world = world_of({"clouds": [layer], "effect_volumes": [volume], "cells": [cell]})
    points_m = np.random.default_rng(0).uniform((-5000, -5000, 200), (5000, 5000, 4500), (300, 3))
    seen = world.sample(points_m)
    drawn = np.array([world.snapshot.precipitation_at(tuple(point_m)) for point_m in points_m])
    assert pytest.approx(np.array([seen.rain_mm_h, seen.snow_mm_h, seen.hail_mm_h])) == drawn.T
    assert (drawn > 1).any(axis=0).all()


@pytest.mark.parametrize("keys", [{}, {"sky.genus": "stratus"}, {"airmass.tile": "high"}])
def test_the_base_rises_with_a_plateau_unless_it_is_fixed(keys):
    land = ramp(600_000, high_m=2000)
    level, rising = (world_of(keys | one) for one in (ramp(600_000, high_m=1), land))
    x_m = np.array([0.0, -150_000, 250_000])
    bases_m = [one.snapshot.clouds.decks_at(x_m, 0 * x_m).base_m for one in (level, rising)]
    assert bases_m[1] - bases_m[0] == pytest.approx((0, 0, 2000), abs=30)

    points_m = scattered(bases_m[1][2] + np.linspace(-500, 800, 2000)) / (20, 20, 1) + (
        x_m[2],
        0,
        0,
    )
    density = rising.sample(points_m).cloud_density
    assert density == pytest.approx(rising.snapshot.clouds.density_at(points_m), abs=1e-6)
    assert points_m[density > 0, 2].min(initial=np.inf) > bases_m[1][2] - 150
    fixed = world_of(land | {"sky.base_m": 1500})
    assert fixed.snapshot.clouds.decks_at(x_m, 0 * x_m).base_m.tolist() == [1500] * 3


def test_storms_and_drifting_clouds_rise_with_the_land():
    cell = {"position_m": (250_000, 0), "speed_mps": 0}
    keys = {"cells": [cell], "clouds": [{"position_m": (0, 0)}], "wind.speed_mps": 50}
    worlds = [world_of(keys | ramp(600_000, high_m=high_m)) for high_m in (1, 2000)]

    def rises_m():
        level, rising = (
            [hero.origin_m[2] for hero in one.snapshot.clouds.heroes] for one in worlds
        )
        return np.subtract(rising, level)

    assert rises_m() == pytest.approx((2000, 0), abs=30)
    for world in worlds:
        world.set_wind(25, 270, over_s=0)
        world.step(6000)
    assert worlds[1].snapshot.clouds.deck.offset_m[0] > 150_000
    assert rises_m()[-1] == pytest.approx(2000, abs=100)


def tiles(**sky):
    tile = {"name": "own", "skies": [{"convection": 0.6, **sky}]}
    keys = {"airmass.mode": "repeat", "airmass.tile": "own", "airmass.tiles": [tile]}
    return world_of(keys | {"site.start_hour_local": 14, "terrain.kind": "flat"})


def test_a_tiles_streets_line_its_cumulus_up_along_the_wind_and_keep_its_cover():
    def cloudy(world):
        bearing = np.radians(world.snapshot.clouds.deck.street_bearing_deg)
        drift_m = np.subtract(*(one.snapshot.clouds.deck.offset_m for one in (later, world)))
        assert abs(np.cos(np.arctan2(*drift_m) - bearing)) > 0.95
        along, across = np.meshgrid(np.linspace(-9e3, 9e3, 60), np.linspace(-25e3, 25e3, 200))
        east, north = np.sin(bearing), np.cos(bearing)
        points_m = np.stack(
            [along * east + across * north, along * north - across * east, 0 * along]
        )
        depths = world.snapshot.clouds.sun_column(points_m.reshape(3, -1).T, UP)
        return (depths > 0.02).reshape(along.shape).mean(axis=1)

    later = tiles()
    later.step(600)
    plain, streets = cloudy(tiles()), cloudy(tiles(streets=1))
    assert streets.mean() == pytest.approx(plain.mean(), abs=0.06)
    assert (streets < 0.02).mean() > 0.25 > 3 * (plain < 0.02).mean()


def test_a_tile_can_have_cirrocumulus():
    def roughness(world):
        points_m = np.stack([np.arange(0, 60_000, 60.0), *np.full((2, 1000), 6000.0)], axis=1)
        depths = world.snapshot.clouds.sun_column(points_m, UP)
        return np.abs(np.diff(depths)).mean() / depths.mean()

    assert roughness(tiles(high_cover=0.8, high_cells=1)) > 4 * roughness(tiles(high_cover=0.8))


@pytest.mark.parametrize("hour", [3, 11, 16, 21])
@pytest.mark.parametrize(
    "keys",
    [
        {"site.clouds": "partly_cloudy", "convection": {}},
        {"convection": {"strength": 2, "blue_share": 0.3}},
        {"convection": {}, "sky.genus": "stratocumulus", "sky.cover": 0.4},
        {"convection": {"strength": 1.5}, "airmass.tile": "high_border", "airmass.mode": "single"},
    ],
)
def test_the_cover_counts_the_clouds_that_thermals_have(keys, hour):
    keys = keys | {"site.start_hour_local": hour, "sky.high_cover": 0, "terrain.kind": "flat"}
    world = world_of(keys)
    points_m = np.random.default_rng(0).uniform(-40_000, 40_000, (4000, 3))
    points_m[:, 2] = world.terrain.site_elevation_m + 1
    cloudy = (world.snapshot.clouds.sun_column(points_m, (0, 0, 1)) > 0.02).mean()
    assert world.sample(points_m).cloud_cover.mean() == pytest.approx(cloudy, abs=0.06)
    at_site = world.sample((0, 0, points_m[0, 2])).cloud_cover
    assert world.snapshot.site.cloud_cover == pytest.approx(at_site, abs=0.01)


@pytest.mark.parametrize("cover", [0.25, 0.5])
def test_the_middle_and_the_high_sheet_overlap_at_random(cover):
    def cloudy(middle, high):
        keys = {"sky.middle_genus": "altostratus", "sky.middle_cover": middle, "sky.cover": 0}
        clouds = world_of(keys | {"sky.high_cover": high}).snapshot.clouds
        points_m = np.random.default_rng(0).uniform(-90_000, 90_000, (3000, 3)) * (1, 1, 0)
        return (clouds.sun_column(points_m, UP) > 0.02).mean()

    middle, high = cloudy(cover, 0), cloudy(0, cover)
    assert cloudy(cover, cover) == pytest.approx(middle + high - middle * high, abs=0.03)
