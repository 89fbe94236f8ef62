"""What is drawn is what is simulated, measured on the rendered buffers."""

import numpy as np
import pytest

import acron
from acron.physics import EARTH_RADIUS_M, direction
from acron.world import bundled_scenarios

CLEAR = {"sky__cover": 0, "sky__high_cover": 0}


def look(scene, position_m, bearing_deg, pitch_deg, fov_deg=50):
    """The buffers of a view, with each pixel's ray worked out apart from the renderer."""
    scene.place_camera(position_m, bearing_deg, pitch_deg, fov_deg)
    scene.converge()
    buffers = scene.weather.buffers()
    height, width = buffers["depth_m"].shape
    scale = 2 * np.tan(np.radians(fov_deg / 2)) / height
    across = (np.arange(width) + 0.5 - width / 2)[None, :, None] * scale
    upward = (height / 2 - np.arange(height) - 0.5)[:, None, None] * scale
    forward = np.array(direction(pitch_deg, bearing_deg))
    right = np.array(direction(0, bearing_deg + 90))
    rays = forward + across * right + upward * np.cross(right, forward)
    return buffers | {"rays": rays / np.linalg.norm(rays, axis=-1, keepdims=True)}


@pytest.mark.parametrize("hour", [7.5, 13.0, 20.5])
def test_sun_disc_is_where_the_model_says(demo_scene, hour):
    scene = demo_scene(site__start_hour_local=hour, **CLEAR)
    site = scene.weather.world.snapshot.site
    seen = look(scene, (0, 0, 30), site.sun_azimuth_deg + 17, site.sun_elevation_deg - 9)
    brightness = seen["radiance"][..., 1]
    disc = brightness > 0.3 * brightness.max()
    centre = seen["rays"][disc].mean(axis=0)
    expected = direction(site.sun_elevation_deg, site.sun_azimuth_deg)
    assert disc.sum() < 30
    assert np.degrees(np.linalg.norm(centre / np.linalg.norm(centre) - expected)) < 0.25


@pytest.mark.parametrize("preset", ["clear", "fair_cumulus", "partly_cloudy", "overcast"])
def test_cloud_hides_its_cover_from_above(demo_scene, preset):
    hidden, covers = [], []
    for seed in range(4):
        scene = demo_scene(site__clouds=preset, site__seed=seed, sky__high_cover=0)
        hidden.append(look(scene, (0, 0, 150_000), 0, -90, 12)["cloud_opacity"].mean())
        covers.append(scene.weather.world.snapshot.site.cloud_cover)
    assert abs(np.mean(hidden) - np.mean(covers)) < min(0.25 * np.mean(covers), 0.06)


def test_overcast_is_opaque(demo_scene):
    assert look(demo_scene("overcast"), (0, 0, 30), 0, 70, 100)["cloud_opacity"].min() > 0.99


def test_cloud_does_not_dim_in_the_history(demo_scene):
    scene = demo_scene("overcast", "medium")
    settled = look(scene, (0, 0, 30), 0, 70)["radiance"].mean()
    scene.weather.set_scenario(scene.weather.world)
    scene.draw()
    assert settled == pytest.approx(scene.weather.buffers()["radiance"].mean(), rel=0.002)


@pytest.mark.parametrize("visibility_m", [100, 400, 2000, 10_000])
def test_contrast_falls_to_two_percent_at_the_visibility(demo_scene, card, visibility_m):
    scene = demo_scene(site__fog="fixed", site__fixed_visibility_m=visibility_m, **CLEAR)
    assert scene.weather.world.snapshot.site.visibility_m == pytest.approx(visibility_m)

    def contrast(distance_m):
        black = card((0, distance_m, 2), distance_m / 50, (0, 0, 0, 1))
        fogged = look(scene, (0, 0, 2), 0, 0, 4)["radiance"][172:177, 300:340, 1].mean()
        black.remove_node()
        return 1 - fogged / sky

    sky = look(scene, (0, 0, 2), 0, 0, 4)["radiance"][172:177, 300:340, 1].mean()
    assert contrast(0.85 * visibility_m) > 0.02 > contrast(1.15 * visibility_m)


@pytest.mark.parametrize(
    ("scenario", "position_m", "bearing_deg", "pitch_deg"),
    [
        ("fair", (0, 0, 30), 0, 40),
        ("fair", (0, 0, 5000), 90, -50),
        ("storm", (0, 0, 3500), 325, 18),
        ("squall", (-2000, -9000, 3500), 320, 15),
        ("soaring", (0, 0, 30), 90, 22),
        ("front", (-68_000, 0, 3300), 270, -30),
    ],
)
def test_opacity_agrees_with_density_along_the_rays(
    demo_scene, scenario, position_m, bearing_deg, pitch_deg
):
    scene = demo_scene(scenario, "medium", sky__high_cover=0)
    assert_opacity_agrees(scene, position_m, bearing_deg, pitch_deg)


def test_each_of_a_dozen_storms_is_drawn(demo_scene):
    cell = {"depth_m": 7000, "anvil_radius_m": 5000, "body_radius_m": 3000, "seed": 1}
    behind = [cell | {"position_m": (x_m, -12_000)} for x_m in range(-9000, 9001, 6000)]
    ahead = [cell | {"position_m": (6000 * i - 21_000, 30_000 + 9000 * (i % 2))} for i in range(8)]
    scene = demo_scene("fair", "medium", cells=behind + ahead, **CLEAR)
    assert_opacity_agrees(scene, (0, 0, 4000), 0, 0)


@pytest.mark.parametrize(
    ("keys", "position_m", "bearing_deg", "pitch_deg"),
    [
        ({"kind": "cirrus"}, (0, -6000, 2), 0, 53),
        ({"kind": "cirrus"}, (2000, -7000, 7000), -20, 9),
        ({"kind": "contrail", "width_m": 900}, (-1500, -1200, 9500), 10, 30),
    ],
)
def test_placed_ice_is_as_opaque_as_it_is_sampled(
    demo_scene, keys, position_m, bearing_deg, pitch_deg
):
    other = {"kind": "contrail", "position_m": (0, -40_000)}
    scene = demo_scene("fair", "medium", clouds=[other, keys | {"bearing_deg": 65}], **CLEAR)
    seen, world = look(scene, position_m, bearing_deg, pitch_deg, 40), scene.weather.world
    pixels, t_m = np.s_[6::16, 6::16], np.arange(5, 20_000, 10.0)[:, None]
    expected = []
    for ray in seen["rays"][pixels].reshape(-1, 3):
        points_m = position_m + ray * t_m
        points_m[:, 2] += (t_m[:, 0] * np.hypot(*ray[:2])) ** 2 / (2 * EARTH_RADIUS_M)
        expected.append(1 - np.exp(-10 * world.field.clouds.extinction_at(points_m).sum()))
    drawn = seen["cloud_opacity"][pixels].ravel()
    assert np.mean(expected) > 0.03
    assert np.abs(drawn - expected).mean() < 0.15 * np.mean(expected)


def test_a_contrail_that_is_thinner_than_the_rays_are_apart_stays_in_the_history(demo_scene):
    trail = {"kind": "contrail", "position_m": (0, 25_000), "bearing_deg": 90}
    scene = demo_scene("fair", "low", clouds=[trail], **CLEAR)
    settled = look(scene, (0, 0, 2), 0, 22)["cloud_opacity"].sum()
    for _ in range(48):
        scene.draw()
    assert scene.weather.buffers()["cloud_opacity"].sum() == pytest.approx(settled, rel=0.15)


def assert_opacity_agrees(scene, position_m, bearing_deg, pitch_deg):
    seen = look(scene, position_m, bearing_deg, pitch_deg, 40)
    pixels = np.s_[6::24, 6::24]
    t_m = np.arange(7.5, 60_000, 15.0)[:, None]
    expected = []
    for ray in seen["rays"][pixels].reshape(-1, 3):
        points_m = position_m + ray * t_m
        points_m[:, 2] += (t_m[:, 0] ** 2) * (ray[:2] @ ray[:2]) / (2 * EARTH_RADIUS_M)
        extinction = scene.weather.world.snapshot.clouds.extinction_at(points_m)
        expected.append(1 - np.exp(-15.0 * extinction.sum()))
    assert 0.1 < np.mean(expected) < 0.9
    assert np.abs(seen["cloud_opacity"][pixels].ravel() - expected).mean() < 0.05


@pytest.mark.parametrize(("scenario", "x_m", "y_m"), [("fair", 0, 0), ("storm", -4500, 10_000)])
def test_ground_lies_in_shadow_where_sample_says(demo_scene, scenario, x_m, y_m):
    scene = demo_scene(scenario, sky__high_cover=0, site__clear_visibility_m=200_000)
    scene.weather.world.set_manual_rain(0)
    scene.weather.world.step(60)
    seen = look(scene, (x_m, y_m, 1200), 0, -90, 120)
    pixels = np.s_[::6, ::6]
    ground_m = (x_m, y_m, 1200) + seen["rays"][pixels] * seen["depth_m"][pixels][..., None]
    sunlight = scene.weather.world.sample(ground_m.reshape(-1, 3)).sunlight
    brightness = seen["radiance"][pixels][..., 1].ravel()
    lit, shaded = sunlight > 0.9, sunlight < 0.01
    assert min(lit.mean(), shaded.mean()) > 0.1
    bright, dark = np.median(brightness[lit]), np.median(brightness[shaded])
    assert dark < 0.6 * bright
    looks_lit = brightness > (bright + dark) / 2
    assert looks_lit[lit].mean() > 0.93
    assert looks_lit[shaded].mean() < 0.07


@pytest.mark.parametrize("scenario", bundled_scenarios())
def test_no_nan_or_black_hole_at_any_hour_height_or_pitch(demo_scene, scenario):
    scene = demo_scene(scenario)
    poses = [(2, 0), (2, 90), (1700, -90), (1700, 0), (9000, 90), (30_000, -90), (30_000, -15)]
    for turn in range(8):
        for z_m, pitch_deg in (poses[turn % 7], poses[(turn + 3) % 7]):
            scene.place_camera((-9000, 9000, z_m), 45 * turn, pitch_deg, 70)
            scene.weather.set_scenario(scene.weather.world)
            scene.draw()
            radiance = scene.weather.buffers()["radiance"]
            where = f"after {3 * turn} h, from {z_m} m at pitch {pitch_deg}"
            assert np.isfinite(radiance).all(), where
            assert radiance.min() >= 0, where
            assert radiance.sum(axis=-1).min() > 0, where
        scene.weather.world.step(3 * 3600)


def test_clear_sky_has_no_seam(demo_scene):
    scene = demo_scene(site__start_hour_local=19.5, **CLEAR)
    away_deg = scene.weather.world.snapshot.site.sun_azimuth_deg + 180
    for pitch_deg in (28, 90):
        sky = np.log(look(scene, (0, 0, 30), away_deg, pitch_deg)["radiance"])
        assert max(np.abs(np.diff(sky, axis=axis)).max() for axis in (0, 1)) < 0.03


def test_rainbow_stands_42_degrees_from_the_antisolar_point(demo_scene):
    times = {"site__start_hour_local": 19, "site__rain_start_h": 18.75, "site__rain_end_h": 19}
    scene = demo_scene("storm", storm__from_deg=270, storm__anvil_toward_deg=20, **times, **CLEAR)
    seen = look(scene, (-100, -100, 30), 87, 28, 20)
    angle_deg = np.degrees(np.arccos(seen["rays"] @ -np.array(scene.weather.world.snapshot.to_sun)))
    rings = np.arange(38.0, 46.0, 0.25)
    red = [seen["radiance"][..., 0][abs(angle_deg - ring) < 0.125].mean() for ring in rings]
    assert rings[np.argmax(red)] == pytest.approx(42.0, abs=0.5)
    assert max(red) > 1.2 * red[-1]


def test_stars_hide_behind_cloud(demo_scene):
    def twinkles(scene):
        green = look(scene, (0, 0, 30), 0, 60)["radiance"][..., 1]
        return (green[1:-1, 2:-2] > 1.5 * np.maximum(green[1:-1, :-4], green[1:-1, 4:])).sum()

    assert twinkles(demo_scene("night", **CLEAR)) > 30
    assert twinkles(demo_scene("night", sky__cover=1)) == 0


def test_the_same_world_gives_the_same_bytes_whatever_came_before(demo_scene):
    scene = demo_scene("storm")
    scene.converge()
    first = scene.weather.picture()
    camera = acron.load_scenario("storm").camera
    for turn in range(5):
        scene.place_camera((900 * turn, 0, 3000), 40 * turn, 0)
        scene.draw()
    scene.place_camera(camera.position_m, camera.bearing_deg, camera.pitch_deg)
    scene.converge()
    assert np.array_equal(scene.weather.picture(), first)
