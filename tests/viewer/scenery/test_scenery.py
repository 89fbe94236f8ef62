"""The scenery as drawn through the real renderer, held against `Terrain` and plain geometry."""

import dataclasses
import time
from contextlib import contextmanager

import numpy as np
import pytest

from acron.physics import EARTH_RADIUS_M
from acron.render import attach
from acron.terrain import Chart, LandCover, Patch, Terrain
from acron.terrain.farmland.parcels import LandUse, use_at
from acron.terrain.farmland.survey import to_survey
from acron.viewer.scenery import Scenery
from acron.viewer.scenery.farmland_textures import LAND_USE_MATERIALS
from acron.world import World, load_scenario

YARD_M = Terrain().site_elevation_m
LAMP_M = (-3, -13.9)
SILO_M = (2.6, 40)
CHIMNEY_M = np.array([-36, -41.9, YARD_M + 10.65])
SWIVEL_M = np.array([42, 20, YARD_M + 7])


def clear_day(hour=15, kind="farmland"):
    world = World(
        load_scenario("fair", {"sky.cover": 0, "sky.high_cover": 0, "terrain.kind": kind})
    )
    world.step_to(hour)
    return world


class SceneryRig:
    def __init__(self, base):
        self.base = base
        self.weather = attach(base, clear_day(), "low", threaded=False, draws_terrain=True)
        self.scenery = Scenery(base, Terrain())

    def look(self, position_m, bearing_deg=0, pitch_deg=-90, fov_deg=50, **snapshot_changes):
        """Each pixel's radiance, and the world position that it shows."""
        base, lens = self.base, self.base.cam.node().get_lens()
        base.camera.set_pos_hpr(tuple(position_m), (-bearing_deg, pitch_deg, 0))
        half = np.tan(np.radians(fov_deg) / 2) * np.array([base.get_aspect_ratio(), 1])
        lens.set_fov(*np.degrees(2 * np.arctan(half)))
        lens.set_near_far(max(1, 0.01 * (position_m[2] - YARD_M)), 700_000)
        snapshot = dataclasses.replace(self.weather.world.snapshot, **snapshot_changes)
        self.scenery.update(snapshot, position_m)
        self.weather.draw()
        buffers = self.weather.buffers()

        height, width = buffers["depth_m"].shape
        rows, columns = np.indices((height, width)) + 0.5
        right, up = half[0] * (2 * columns / width - 1), half[1] * (1 - 2 * rows / height)
        rays = np.dstack([right, np.ones_like(up), up]) @ np.array(base.camera.get_mat())[:3, :3]
        self.rays = rays / np.linalg.norm(rays, axis=-1, keepdims=True)
        self.sky = np.isinf(buffers["depth_m"])
        offsets_m = self.rays * np.where(self.sky, np.nan, buffers["depth_m"])[..., None]
        offsets_m[..., 2] += (offsets_m[..., :2] ** 2).sum(axis=-1) / (2 * EARTH_RADIUS_M)
        self.radiance, self.points_m = buffers["radiance"], offsets_m + position_m

    @contextmanager
    def other_scenery(self, terrain, threaded=False):
        self.scenery.destroy()
        self.scenery = Scenery(self.base, terrain, threaded)
        try:
            yield
        finally:
            self.scenery.destroy()
            self.scenery = Scenery(self.base, Terrain())

    def near(self, x_m, y_m, radius_m=1.0):
        """The mean radiance of the ground about a place."""
        away_m = np.linalg.norm(self.points_m - (x_m, y_m, YARD_M), axis=-1)
        assert np.any(away_m < radius_m)
        return self.radiance[away_m < radius_m].mean()


@pytest.fixture(scope="module")
def rig(base):
    rig = SceneryRig(base)
    yield rig
    rig.scenery.destroy()
    rig.weather.detach()


@pytest.fixture
def day(rig):
    rig.weather.set_scenario(clear_day())
    return rig


@pytest.mark.parametrize("place_m", [(700, -300), (-6400, -900), (32_700, 0), (-301_000, 95_000)])
def test_the_ground_is_drawn_at_the_terrains_height(day, place_m):
    standing = [day.base.render.find(f"scenery/{name}") for name in ("tree", "building")]
    for node in standing:
        node.hide()
    day.look((*place_m, float(Terrain().height_m(*place_m)) + 600))
    for node in standing:
        node.show()
    x_m, y_m, z_m = day.points_m.T
    assert np.abs(z_m - Terrain().height_m(x_m, y_m)).max() < 0.1


def test_the_ground_has_no_cracks_and_reaches_the_horizon(day):
    random = np.random.default_rng(5)
    for above_m in np.geomspace(30, 30_000, 12):
        x_m, y_m = random.uniform(-40_000, 40_000, 2)
        z_m = float(Terrain().height_m(x_m, y_m)) + above_m
        day.look((x_m, y_m, z_m), random.uniform(0, 360), -20)
        dip = np.sqrt(2 * (z_m - 100) / EARTH_RADIUS_M)  # of a horizon below the lowest land
        assert not day.sky[day.rays[..., 2] < -dip].any()


@pytest.mark.parametrize("place_m", [(300, -500), (-20_500, 9000), (200_000, -70_000)])
def test_fields_are_drawn_where_the_map_has_them(day, place_m):
    day.look((*place_m, 1400))
    x_m, y_m, _ = day.points_m.reshape(-1, 3).T
    reds = np.array(
        [LAND_USE_MATERIALS[use].first[0] + LAND_USE_MATERIALS[use].last[0] for use in LandUse]
    )

    def agreement(shift_m):
        place = x_m + shift_m, y_m + shift_m
        wooded = Terrain().land_cover(*place) == LandCover.WOOD
        expected = np.where(wooded, 0.05, reds[use_at(*to_survey(*place))])
        return np.corrcoef(expected, day.radiance[..., 0].ravel())[0, 1]

    assert agreement(0) > 0.8
    assert agreement(0) > max(agreement(-8), agreement(8))


def test_the_lake_mirrors_the_sky(day):
    day.look((-620, 1000, 260), 0, -3, wind_mps=(0, 0))
    x_m, y_m, z_m = np.nan_to_num(day.points_m).transpose(2, 0, 1)
    cover = Terrain().land_cover(x_m, y_m)
    blueness = day.radiance[..., 2] / day.radiance[..., 1]
    water = (cover == LandCover.WATER) & (z_m < Terrain().height_m(x_m, y_m) + 0.5)
    assert np.median(blueness[water]) == pytest.approx(np.median(blueness[day.sky]), rel=0.25)
    grazing = np.median(day.radiance[water])
    day.look((-620, 1800, 260), wind_mps=(0, 0))
    assert grazing > 3 * np.median(day.radiance)  # water reflects little of what is overhead


def test_the_lake_spreads_over_its_shore_after_rain(day):
    def water_km2(rise_m):
        land = day.weather.world.snapshot.land._replace(river_rise_m=rise_m)
        day.look((-620, 1800, 2600), land=land, wind_mps=(0, 0))
        middle = day.radiance[180, 320]
        water = (np.abs(day.radiance / middle - 1) < 0.08).all(axis=-1)
        pixel_m = np.linalg.norm(day.points_m[180, 321] - day.points_m[180, 320])
        return water.sum() * pixel_m**2 / 1e6, middle[0] / middle[2]

    (dry, clear), (risen, _), (flooded, silted) = map(water_km2, (0, 0.3, 2))
    assert 1.04 * dry < risen < flooded / 1.04
    assert silted > 1.5 * clear


def test_the_lake_roughens_with_the_wind(day):
    def roughness(wind_mps):
        day.look((-620, 1800, 184), 40, -20, fov_deg=25, wind_mps=(wind_mps, 0))
        green = day.radiance[..., 1]
        ripples = (green.std(axis=1) / green.mean(axis=1)).mean()
        day.look((-620, 1800, 240), 40, -70, wind_mps=(wind_mps, 0))  # too steep to mirror much
        return ripples, (day.radiance[..., 1] > 4 * np.median(day.radiance[..., 1])).mean()

    (calm, _), (breeze, breeze_caps), (gale, caps) = map(roughness, (0, 2.5, 18))
    assert 1.5 * calm < breeze < gale / 1.5
    assert breeze_caps == 0 < caps


def smoke_seen(rig, *view, **changes):
    """The change that the smoke makes to each pixel's green."""
    smoke = rig.base.render.find("**/smoke")
    rig.look(*view, **changes)
    greens = []
    for switch in (smoke.hide, smoke.show):
        switch()
        rig.weather.set_scenario(rig.weather.world)  # the same clouds and dither each time
        rig.weather.draw(0.0)
        greens.append(rig.weather.buffers()["radiance"][..., 1])
    return greens[1] - greens[0]


@pytest.mark.parametrize("wind_mps", [(4, 0), (-3, 3), (0, -9)])
def test_the_smoke_blows_downwind(day, wind_mps):
    seen = smoke_seen(day, np.add(CHIMNEY_M, (0, 0, 200)), wind_mps=wind_mps)
    weights = np.where(seen > 0.1 * day.radiance[..., 1], seen, 0).ravel()
    away_m = np.average(day.points_m.reshape(-1, 3)[:, :2] - CHIMNEY_M[:2], 0, weights)
    assert np.linalg.norm(away_m) > 8
    assert np.dot(away_m, wind_mps) > 0.97 * np.linalg.norm(away_m) * np.hypot(*wind_mps)


def test_the_smoke_stands_against_the_sky_and_thins_as_it_disperses(day):
    def against_the_sky(**weather):
        site = dataclasses.replace(day.weather.world.snapshot.site, **weather)
        view = np.add(CHIMNEY_M, (0, -45, 0)), 0, 15
        return smoke_seen(day, *view, wind_mps=(0, 0), site=site)[day.sky].clip(0).sum()

    still = against_the_sky(air_c=10, relative_humidity=0.9)
    assert still > 2 * against_the_sky(air_c=35, relative_humidity=0.2, rain_mm_h=25) > 0


def test_fog_hides_the_smoke_from_afar(rig):
    fog = {"site.fog": "fixed", "site.fixed_visibility_m": 100, "sky.cover": 0}
    rig.weather.set_scenario(World(load_scenario("fair", fog)))

    def contrast(away_m):
        view = np.add(CHIMNEY_M, (0, -away_m, 0)), 0, np.degrees(6 / away_m), 1000 / away_m
        return np.abs(smoke_seen(rig, *view) / rig.radiance[..., 1]).max()

    assert contrast(25) > 0.05
    assert contrast(200) < 0.01


def test_the_silos_shadow_follows_the_sun(rig):
    east, north, up = clear_day(17).snapshot.to_sun
    x_m, y_m = np.subtract(SILO_M, 15 * np.array([east, north]) / up)

    def shaded_over_open(hour):
        rig.weather.set_scenario(clear_day(hour))
        rig.look((0, 40, YARD_M + 90))
        return rig.near(x_m, y_m) / rig.near(x_m, 10)

    assert shaded_over_open(17) < 0.55 * shaded_over_open(10)


@pytest.mark.parametrize("wind_mps", [(9, 0), (-6, 7), (0, -3), (0, 0)])
def test_the_windsock_points_downwind_and_droops_in_a_calm(day, wind_mps):
    day.look(np.add(SWIVEL_M, (-9, -9, 9)), 45, -35, wind_mps=wind_mps)
    offsets_m = (day.points_m - SWIVEL_M).reshape(-1, 3)
    reach_m = np.linalg.norm(offsets_m, axis=1)
    off_the_pole = np.hypot(*offsets_m[:, :2].T) > 0.25
    east, north, up = offsets_m[(reach_m > 2.5) & (reach_m < 4.5) & off_the_pole].mean(axis=0)
    droop_deg = np.degrees(np.arctan2(-up, np.hypot(east, north)))
    speed_mps = np.hypot(*wind_mps)
    low_deg, high_deg = (-8, 8) if speed_mps > 8 else (20, 50) if speed_mps else (60, 90)
    assert low_deg < droop_deg < high_deg
    assert np.dot((east, north), wind_mps) >= 0.98 * np.hypot(east, north) * speed_mps


def test_the_lamps_throw_pools_of_light_at_night_and_in_a_storm(rig):
    def pool(hour, darkness):
        rig.weather.set_scenario(clear_day(hour))
        site = dataclasses.replace(rig.weather.world.snapshot.site, storm_darkness=darkness)
        rig.look((0, 0, YARD_M + 60), site=site)
        return rig.near(LAMP_M[0] - 2, LAMP_M[1] + 2) / rig.near(14, 9)

    assert pool(15, 0.0) == pytest.approx(1, abs=0.35)
    assert pool(15, 0.8) > 1.3 * pool(15, 0.0)
    assert pool(1, 0.0) > 5


def test_the_floor_of_the_shed_stays_dry(rig):
    def floor_over_apron(rain_mm_h):
        world = World(load_scenario("overcast"))
        world.set_manual_rain(rain_mm_h)
        world.step(600)
        rig.weather.set_scenario(world)
        dry_site = dataclasses.replace(world.snapshot.site, storm_darkness=0.0)
        rig.look((-32, 0.5, YARD_M + 3.6), 270, -89, fov_deg=90, site=dry_site)
        return rig.near(-34, 0.5, 0.6) / rig.near(-30.5, 0.5, 0.6)

    assert floor_over_apron(4) > 1.3 * floor_over_apron(0)


def planted_boxes(base):
    models = base.render.find_all_matches("scenery/**/+GeomNode")
    return sorted(str(model.node().get_bounds()) for model in models)


def test_a_worker_plants_what_the_main_thread_would(day):
    place_m = (5200, -3100, YARD_M + 150)
    day.look(place_m, 40, -20)
    wanted_m, planted = day.points_m, planted_boxes(day.base)
    with day.other_scenery(Terrain(), threaded=True):
        day.scenery.update(day.weather.world.snapshot, (0, 0, YARD_M + 20))
        deadline_s = time.monotonic() + 30
        while planted_boxes(day.base) != planted:
            assert time.monotonic() < deadline_s
            day.scenery.update(day.weather.world.snapshot, place_m)
            time.sleep(0.01)
        day.look(place_m, 40, -20)
    assert np.isclose(day.points_m, wanted_m, atol=1, equal_nan=True).mean() > 0.99


def test_flat_ground_is_level_and_plain_and_nothing_is_left_behind(rig):
    base = rig.base
    rig.scenery.destroy()
    assert base.render.find("**/scenery").is_empty()
    windows = base.graphicsEngine.get_num_windows()
    rig.weather.set_scenario(clear_day(kind="flat"))
    rig.scenery = Scenery(base, Terrain("flat"))
    try:
        rig.look((1e5, -3e4, 100))
        assert np.abs(rig.points_m[..., 2]).max() < 0.05
        assert np.ptp(rig.radiance[..., 1]) < 0.05 * rig.radiance[..., 1].mean()
        rig.look((0, 0, 12_000), 77, -10)
        assert not rig.sky[rig.rays[..., 2] < -1.01 * np.sqrt(24_000 / EARTH_RADIUS_M)].any()
    finally:
        rig.scenery.destroy()
        rig.scenery = Scenery(base, Terrain())
    assert base.graphicsEngine.get_num_windows() == windows + 2  # the two shadow maps


@pytest.mark.parametrize("is_mapped", [True, False])
def test_a_users_land_and_patches_are_drawn_where_the_terrain_has_them(day, is_mapped):
    hills_m = np.random.default_rng(0).uniform(300, 500, (9, 9)).astype(np.float32)
    chart = Chart.of(hills_m, None, (9000, 9000)) if is_mapped else None
    land = Terrain(chart=chart, patches=(Patch(LandCover.SNOW, 3200, -2100, 300),))
    with day.other_scenery(land):
        day.look((3000, -2000, 1500))
    x_m, y_m, z_m = day.points_m.reshape(-1, 3).T
    assert np.median(np.abs(z_m - land.height_m(x_m, y_m))) < 0.1
    snow, blue = land.land_cover(x_m, y_m) == LandCover.SNOW, day.radiance[..., 2].ravel()
    assert 0.05 < snow.mean() < 0.5
    assert np.mean((blue > 0.5 * np.median(blue[snow])) == snow) > 0.98
