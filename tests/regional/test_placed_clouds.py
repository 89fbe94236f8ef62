"""Placed clouds, found by sampling the air."""

import numpy as np
import pytest
from scipy import ndimage

from acron.core.errors import InputError
from acron.regional.placed_clouds import patterns as patterns
from acron.regional.placed_clouds.settings import Barrier, PlacedLayer, SingleCloud, Streak
from acron.terrain import Chart, Terrain
from acron.world import Scenario, World, load_scenario, load_world, save_scenario

CLEAR = {"sky": {"cover": 0, "high_cover": 0}, "site": {"wind_mps": 5, "wind_from_deg": 250}}
STILL_AIR = {"wind.drift": False}
ACROSS_M = np.arange(-12_000, 12_000, 100.0)


def flat(*clouds):
    return World(Scenario(**CLEAR, terrain={"kind": "flat"}, clouds=clouds))


def cloudy(world, z_m):
    """A map of where there is cloud at a height, [north, east]."""
    x_m, y_m = np.meshgrid(ACROSS_M, ACROSS_M)
    points_m = np.column_stack([x_m.ravel(), y_m.ravel(), np.full(x_m.size, z_m)])
    return world.field.density_at(points_m).reshape(x_m.shape) > 0.05


def middle_m(mask):
    return tuple(ACROSS_M[at].mean() for at in np.nonzero(mask)[::-1])


@pytest.mark.parametrize("kind", ["single", "cloudbox", "layer"])
def test_a_cloud_stands_on_its_base_and_drifts_with_the_wind(kind):
    keys = {"kind": kind, "position_m": (-2000, 1000), "base_m": 1500, "depth_m": 900}
    world, fixed = flat(keys), flat(keys | {"drifts": False})
    assert not cloudy(world, 1460).any() and not cloudy(world, 2750).any()
    assert cloudy(world, 2150).any()
    before_m = middle_m(cloudy(world, 1700))
    assert before_m == pytest.approx((-2000, 1000), abs=350)
    for one, moved_m in ((world, 9 * 300), (fixed, 0)):
        one.step(300)
        assert np.subtract(middle_m(cloudy(one, 1700)), before_m) == pytest.approx(
            (moved_m, 0), abs=80
        )


def test_the_smallest_and_thinnest_layer_still_has_a_cloud():
    sheet = PlacedLayer(radii_m=(500, 500), density=0.05, edge=0.9)
    assert all(len(patterns.layer(sheet, seed).x_m) for seed in range(10))


def test_a_streak_is_a_turned_tapering_grid_with_small_clouds_at_its_edges():
    keys = {"counts": (5, 3), "spacing_m": (3000, 2500), "scatter_m": (0, 0, 0), "bearing_deg": 90}
    assert (
        ndimage.label(ndimage.binary_dilation(cloudy(flat({"kind": "streak", **keys}), 1350)))[1]
        == 15
    )
    x_m, y_m, _, radius_m, _ = patterns.streak(Streak(**keys, taper=2, edges=(0.2, 0)), 1)
    assert np.ptp(x_m) == pytest.approx(12_000)
    assert [np.ptp(y_m[abs(x_m - end_m) < 1]) for end_m in (-6000, 6000)] == pytest.approx(
        [5e3, 1e4]
    )
    assert radius_m[abs(x_m) > 5000].max() < radius_m[abs(x_m) < 5000].min()


def test_a_layer_rains_under_its_core_and_nowhere_else():
    keys = {"genus": "nimbostratus", "radii_m": (9000, 4000), "bearing_deg": 90, "rain_mm_h": 6}
    world = flat({"kind": "layer", **keys})
    world.step(100)
    ground = world.snapshot.ground(ACROSS_M, ACROSS_M[:, None])
    assert ground.rain_mm_h.max() == 6 and ground.wetness.max() == 1
    assert middle_m(ground.rain_mm_h > 0) == pytest.approx((900, 0), abs=60)
    assert cloudy(world, 1000)[ground.rain_mm_h > 0].mean() > 0.99
    under, over, beside = map(world.sample, [(3000, 0, 100), (3000, 0, 2500), (0, 5000, 100)])
    assert (under.rain_mm_h, over.rain_mm_h, beside.rain_mm_h) == (6, 0, 0)
    assert under.visibility_m < beside.visibility_m / 3
    assert world.snapshot.widespread_rain
    world.set_manual_rain(0)
    world.step(60)
    assert world.sample((3000, 0, 100)).rain_mm_h == 0


@pytest.mark.parametrize("from_deg", [90, 270])
def test_barrier_clouds_crowd_the_windward_slope(from_deg):
    land = Terrain(
        chart=Chart.of(np.array([[0, 0, 1000, 0, 0]] * 2, np.float32), None, (16e3, 16e3))
    )
    bank, wind = Barrier(size_m=14_000, reach_m=3000), patterns.ShapingWind(from_deg, 7000)
    x_m = patterns.barrier(bank, 1, land, (0, 0, 500), wind).x_m * (1 if from_deg == 90 else -1)
    assert len(x_m) == 500 and 2000 <= x_m.min() < x_m.max() <= 5000
    # The chance falls by tenths: 4 of its 5.5 lie in the nearer half.
    assert (x_m < 3500).mean() == pytest.approx(4 / 5.5, abs=0.06)


def test_the_barrier_scenario_has_cloud_on_one_side_of_the_ridge_and_lenses_on_the_waves():
    world = World(load_scenario("barrier"))
    world.step(600)
    row, ground_m = cloudy(world, 360)[100], world.terrain.height_m(ACROSS_M, -2000)
    assert row.sum() > 10 and ACROSS_M[row].min() > ACROSS_M[ground_m.argmax()]

    lenses = world.snapshot.clouds.heroes[1]
    x_m = np.arange(-24_000, -9000, 50.0)
    line_m = np.column_stack([x_m, 0 * x_m - 1000, 0 * x_m + lenses.origin_m[2] + 250])
    here = world.sample(line_m)
    assert (here.cloud_density > 0).any()
    # Air rises into a lens and sinks out of it, and the wind is from the east.
    assert (np.gradient(here.wind_mps[:, 2])[here.cloud_density > 0] > 0).all()


def test_heights_follow_the_presampled_land_and_not_a_gorge():
    heights_m = np.full((81, 81), 2000, np.float32)
    heights_m[:, 38:43] = 800
    land = Terrain(chart=Chart.of(heights_m, None, (80e3, 80e3)))
    assert patterns.base_of(SingleCloud(above_ground_m=600), land, (0, 0)) == 2600
    assert patterns.base_of(SingleCloud(genus="stratus", above_ground_m=600), land, (0, 0)) == 2000

    ramp = Terrain(chart=Chart.of(np.array([[0, 4000]] * 2, np.float32), None, (400e3, 400e3)))
    low_m, high_m = (
        patterns.base_of(SingleCloud(above_ground_m=up), ramp, (0, 0)) - up for up in (300, 3000)
    )
    assert (low_m, high_m) == pytest.approx((2000, 1760 + 240 * 305 / 2760), abs=8)


def test_a_convective_field_has_living_cumulus_within_its_square():
    world = World(Scenario(site={"start_hour_local": 16}, sky={"cover": 0}))
    world.place_clouds("convective", position_m=(20_000, 0), size_m=16_000)
    world.step(900)
    x_m, y_m, *_ = world.snapshot.clouds.cumuli(0, 0, 50_000).T
    assert len(x_m) > 60 and max(abs(x_m - 20_000).max(), abs(y_m).max()) < 9500
    assert world.snapshot.thermals(20_000, 0, 8000)[0].lift_mps > 0


def test_clouds_placed_from_python_form_are_saved_and_go_again(tmp_path):
    world = flat()
    world.step(500)
    placed = world.place_clouds(genus="congestus", position_m=(0, 3000), over_s=100)
    areas = []
    for step_s in (0, 70, 30):
        world.step(step_s)
        areas.append(cloudy(world, 1800).sum())
    assert 0 == areas[0] < areas[1] < areas[2]
    assert middle_m(cloudy(world, 1800)) == pytest.approx((900, 3000), abs=250)
    world.save(tmp_path / "world")
    loaded = load_world(tmp_path / "world")
    assert np.array_equal(cloudy(loaded, 1800), cloudy(world, 1800))
    loaded.remove_clouds(placed)
    loaded.step(0)
    assert not cloudy(loaded, 1800).any()


def test_placements_made_in_python_survive_a_scenario_file(tmp_path):
    scenario = Scenario(clouds=[Barrier(base_m=300), Streak()], convection={})
    save_scenario(scenario, tmp_path / "default.toml")
    assert load_scenario(tmp_path / "default.toml") == scenario


def test_a_blend_leaves_out_what_its_land_has_no_hills_for():
    world = flat()
    world.blend_to("barrier", 0)
    world.step(0)
    assert world.snapshot.clouds.heroes == ()
    assert World(load_scenario("barrier", {"terrain.kind": "flat"})).snapshot.clouds.heroes == ()


def test_a_file_whose_clouds_find_no_hill_makes_no_world_but_may_be_blended_to(tmp_path):
    path = tmp_path / "hills.toml"
    path.write_text('[[clouds]]\n[[clouds]]\nkind = "barrier"\nbase_m = 2000')
    with pytest.raises(InputError, match=r"clouds\.1: no land"):
        World(load_scenario(path))
    with pytest.raises(InputError, match=r"clouds\.0: no hill"):
        World(Scenario(clouds=[{"kind": "wave", "size_m": 5000}]))
    world = World(Scenario(terrain={"elevation_m": 1750}))
    world.blend_to(load_scenario(path), 0)
    world.step(0)
    assert len(world.snapshot.clouds.heroes) == 2


def lens_line(world, x_m):
    """Along a line from west to east, at the lenses' height: their density, and the lift."""
    z_m = patterns.base_of(world.target.clouds[1], world.terrain, (-20_000, 0)) + 150
    here = world.sample(np.column_stack([x_m, 0 * x_m - 1000, 0 * x_m + z_m]))
    return here.cloud_density, here.wind_mps[:, 2]


@pytest.mark.parametrize("by", ["command", "command without drift", "blend", "report"])
def test_barrier_and_wave_clouds_change_sides_with_the_wind(by, tmp_path):
    keys, west = {"clouds.1.position_m": (-5000, 0)}, {"site.wind_from_deg": 256}
    scenario = load_scenario("barrier", keys)
    world = World(scenario)
    if by.startswith("command"):
        world = world if by == "command" else World(load_scenario("barrier", keys | STILL_AIR))
        world.set_wind(7.5, 256)
    elif by == "blend":
        world = World(load_scenario("fair", {"sky.cover": 0}))
        world.blend_to(load_scenario("barrier", keys | west), 100)
    else:
        metar = "KLAF 201300Z 26015KT CAVOK 15/05 A3002"
        world = World(Scenario(metar=metar, lift=scenario.lift, clouds=scenario.clouds))
    world.step(400)
    row = cloudy(world, 360 + world.terrain.lift_m)[100]
    crest_m = ACROSS_M[world.terrain.height_m(ACROSS_M, -2000).argmax()]
    assert row.sum() > 5 and ACROSS_M[row].max() < crest_m

    x_m = np.arange(-20_000, 10_000, 50.0)
    density, lift_mps = lens_line(world, x_m)
    assert x_m[density > 0].min() > crest_m
    # Air rises into a lens and sinks out of it. Lenses turn by steps, so their fringes may be off.
    assert np.average(np.gradient(lift_mps) < 0, weights=density) > 0.9
    world.save(tmp_path / "world")
    assert np.array_equal(lens_line(load_world(tmp_path / "world"), x_m)[0], density)


@pytest.mark.parametrize(("given_m", "keys"), [(None, {}), (6000, {}), (None, STILL_AIR)])
def test_lee_waves_and_their_lenses_stretch_with_the_wind_unless_given_a_length(given_m, keys):
    lift = {"lift.wavelength_m": given_m, "lift.ridge": False}
    world = World(load_scenario("barrier", keys | lift))
    x_m = np.arange(-32_000, -7000, 50.0)
    for wind_mps in (5, 10):
        world.set_wind(wind_mps, 76, over_s=0)
        world.step(400)
        aloft_mps = np.hypot(*world.sample((0, 0, 1000)).wind_mps[:2])
        density, lift_mps = lens_line(world, x_m)
        strongest_m = x_m[lift_mps > 0.6 * lift_mps.max()].max()
        sinks_m = x_m[1:][(lift_mps[:-1] < 0) & (lift_mps[1:] >= 0) & (x_m[1:] < strongest_m)]
        # Stable air bobs once in 2π / N, with N = 0.012 / s.
        expected_m = given_m or aloft_mps * 2 * np.pi / 0.012
        assert sinks_m[-1] - sinks_m[-2] == pytest.approx(expected_m, rel=0.15)
        assert np.average(np.gradient(lift_mps) > 0, weights=density) > 0.9


def test_a_wind_that_is_set_blows_aloft_whether_or_not_it_carries_the_clouds():
    winds_mps = []
    for drift in (True, False):
        keys = {"wind": {"speed_mps": 13, "drift": drift}, "site.turbulence_intensity": 0}
        world = World(load_scenario("barrier", keys))
        world.set_wind(5, 100, over_s=0)
        world.step(400)
        winds_mps.append(world.sample((-16_000, -1000, 3000)).wind_mps)
    assert np.hypot(*winds_mps[0][:2]) > 5 and winds_mps[1] == pytest.approx(winds_mps[0])


def test_wave_lift_makes_no_jump_as_the_wind_rises():
    world, lifts_mps = World(load_scenario("barrier", {"clouds": []})), []
    world.set_wind(10, 76, over_s=600)
    for _ in range(200):
        world.step(3)
        lifts_mps.append(world.sample((-16_000, -1000, 3000)).wind_mps[2])
    assert np.abs(np.diff(lifts_mps, 2)).max() < 0.02 * np.ptp(lifts_mps)


def ice_points_m(world, reach_m, heights_m):
    """Random points, and the density at each."""
    low_m, high_m = (-reach_m, -reach_m, heights_m[0]), (reach_m, reach_m, heights_m[1])
    points_m = np.random.default_rng(0).uniform(low_m, high_m, (400_000, 3))
    return points_m, world.field.density_at(points_m)


def test_a_contrail_lies_along_its_bearing_and_widens_behind_the_aircraft():
    world = flat({"kind": "contrail", "bearing_deg": 60, "length_m": 16_000, "base_m": 9000})
    points_m, density = ice_points_m(world, 9000, (8700, 9600))
    x_m, y_m, z_m = points_m[density > 0.002].T
    along_m, right_m = x_m * 0.75**0.5 + y_m * 0.5, x_m * 0.5 - y_m * 0.75**0.5
    assert -8000 < along_m.min() < -6500 and 6500 < along_m.max() < 8000
    assert abs(right_m).max() < 450 and np.median(z_m) == pytest.approx(9150, abs=40)
    assert right_m[along_m < -3000].std() > 3 * right_m[along_m > 4000].std()


@pytest.mark.parametrize("bearing_deg", [0, 90, 215])
def test_cirrus_trails_down_and_back_from_its_head(bearing_deg):
    world = flat({"kind": "cirrus", "count": 1, "radii_m": (900, 900), "bearing_deg": bearing_deg})
    points_m, density = ice_points_m(world, 7000, (7000, 9600))
    ahead_m = points_m[:, :2] @ (np.sin(np.radians(bearing_deg)), np.cos(np.radians(bearing_deg)))
    spread = np.cov(ahead_m, points_m[:, 2], aweights=density)
    assert spread[0, 1] > 0.8 * np.sqrt(spread[0, 0] * spread[1, 1])
    assert 7500 < np.average(points_m[:, 2], weights=density) < 9100


def test_a_streak_of_cirrus_lies_along_its_bearing():
    keys = {"genus": "cirrus", "counts": (8, 1), "spacing_m": (3000, 0), "bearing_deg": 120}
    points_m, density = ice_points_m(flat({"kind": "streak"} | keys), 15_000, (7000, 9600))
    east, north = np.linalg.eigh(np.cov(points_m[:, :2].T, aweights=density))[1][:, -1]
    assert np.degrees(np.arctan2(east, north)) % 180 == pytest.approx(120, abs=5)


@pytest.mark.parametrize("kind", ["cirrus", "contrail"])
def test_ice_forms_drifts_dims_the_sun_is_saved_and_is_removed(kind, tmp_path):
    world = flat()
    world.step_to(13)
    placed = world.place_clouds(kind, over_s=100)
    world.step(100)
    points_m, density = ice_points_m(world, 6000, (7500, 10_400))
    thickest_m, to_sun = points_m[density.argmax()], np.array(world.snapshot.to_sun)
    inside, shaded = world.sample(thickest_m), world.sample(thickest_m - 3000 * to_sun)
    assert inside.cloud_density == pytest.approx(density.max()) and inside.visibility_m < 5000
    ray_m = thickest_m + np.arange(-3000, 3000, 2.0)[:, None] * to_sun
    depth = 2 * world.field.clouds.extinction_at(ray_m).sum()
    assert depth > 0.2 and -np.log(shaded.sunlight) == pytest.approx(depth, rel=0.25)

    world.save(tmp_path / "world")
    assert np.array_equal(load_world(tmp_path / "world").field.density_at(points_m), density)
    start_m = np.array([*world.snapshot.clouds.deck.offset_m, 0])
    world.step(200)
    moved_m = np.array([*world.snapshot.clouds.deck.offset_m, 0]) - start_m
    assert world.sample(thickest_m + moved_m).cloud_density == pytest.approx(density.max())
    world.remove_clouds(placed)
    world.step(0)
    assert not world.field.density_at(points_m + moved_m).any()


def test_clouds_that_drift_or_were_given_a_wind_keep_their_shape_through_any_command():
    bank = {"kind": "barrier", "base_m": 360, "position_m": (-6500, -1500), "count": 20}
    world = World(Scenario(clouds=[bank | {"from_deg": 90}, bank | {"drifts": True}, {}]))
    shapes = [hero.shape for hero in world.snapshot.clouds.heroes]
    assert len(shapes) == 3
    world.set_wind(9, 10)
    world.set_time(3)
    world.step(400)
    assert [hero.shape for hero in world.snapshot.clouds.heroes] == shapes


def test_waves_and_placed_clouds_have_the_wind_that_carries_nothing():
    worlds = [
        World(load_scenario("barrier", {"wind": {"speed_mps": 13, "from_deg": 96, "drift": drift}}))
        for drift in (True, False)
    ]
    for world in worlds:
        world.place_clouds("wave", position_m=(-20_000, 0), above_ground_m=1500)
        world.step(0)
    carried, idle = (lens_line(world, np.arange(-24_000, -9000, 50.0))[1] for world in worlds)
    assert carried.max() > 1 and idle == pytest.approx(carried)
    carried, idle = (world.snapshot.clouds.heroes[2] for world in worlds)
    assert idle.origin_m == pytest.approx(carried.origin_m)


@pytest.mark.parametrize(
    ("keys", "why"),
    [
        ({"kind": "streek"}, "did you mean streak"),
        ({"kind": "layer", "rain": 3}, "did you mean rain_mm_h"),
        ({"position_m": (0, float("nan"))}, "position_m"),
        ({"base_m": 900, "above_ground_m": 900}, "not both"),
        ({"kind": "streak", "counts": (100, 100)}, "at most 4000"),
        ({"kind": "streak", "counts": (100, 1)}, "60 km"),
        ({"kind": "barrier"}, "no land"),
        ({"kind": "wave"}, "no hill"),
        ({"kind": "layer", "genus": "cirrus", "rain_mm_h": 1}, "rain_mm_h: cirrus gives no rain"),
    ],
)
def test_a_mistake_is_refused_at_the_call(keys, why):
    with pytest.raises(InputError, match=why):
        flat().place_clouds(**keys)
