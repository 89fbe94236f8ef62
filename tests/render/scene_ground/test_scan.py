"""The ground that is sampled is the scene's, against the formulas that the scene was built from."""

import itertools

import numpy as np
import pytest
from panda3d import core as p3d

import acron
from acron.terrain import LandCover

PLACES = np.random.default_rng(1).uniform(-1, 1, (400, 2))


def land(parent, height, reach=3000, nodes=121):
    x, y = np.meshgrid(*[np.linspace(-reach, reach, nodes)] * 2)
    data = p3d.GeomVertexData("land", p3d.GeomVertexFormat.get_v3(), p3d.Geom.UH_static)
    corners = np.stack([x, y, height(x, y) + 0 * x], -1, dtype=np.float32)
    data.modify_array(0).modify_handle().set_data(corners.tobytes())
    strips = p3d.GeomTristrips(p3d.Geom.UH_static)
    for row in range(nodes - 1):
        for at in range(row * nodes, (row + 1) * nodes):
            strips.add_vertices(at + nodes, at)
        strips.close_primitive()
    geom, node = p3d.Geom(data), p3d.GeomNode("land")
    geom.add_primitive(strips)
    node.add_geom(geom)
    return parent.attach_new_node(node)


def floor(parent, z=0, reach=3000):
    return land(parent, lambda x, y: z, reach, 2)


def block(parent, place, size):
    """A box with no bottom, standing on a place."""
    box = parent.attach_new_node("block")
    for turn in ((0, 0, 0), (90, 0, 0), (180, 0, 0), (270, 0, 0), (0, -90, 0)):
        maker = p3d.CardMaker("side")
        maker.set_frame(-0.5, 0.5, -0.5, 0.5)
        side = box.attach_new_node(maker.generate())
        side.set_hpr(turn)
        side.set_y(side, -0.5)
    box.set_pos_hpr_scale((place[0], place[1], place[2] + size[2] / 2), (0, 0, 0), size)
    return box


def hills(x, y):
    return 200 + 200 * np.sin(x / 700) * np.cos(y / 900)


def ridge(x, y):
    return 400 * np.exp(-((x / 800) ** 2) - (y / 2500) ** 4)


def above_m(weather, x, y, z):
    return weather.sample((x, y, z)).surface.above_ground_m


def errors_m(weather, height, reach):
    return np.abs([above_m(weather, x, y, height(x, y) + 2) - 2 for x, y in reach * PLACES])


@pytest.mark.parametrize("reach", [None, 50, 20_000])
def test_a_flat_floor_and_the_plain_beyond_it_have_level_grass_and_wind(small, reach):
    if reach:
        floor(small.scene, 0, reach)
    weather = small.attach("fair")
    found = [weather.sample((x, y, 2)) for x, y in 10_000 * PLACES]
    assert [one.surface.above_ground_m for one in found] == pytest.approx([2] * 400, abs=1e-3)
    assert {one.surface.land_cover for one in found} == {LandCover.GRASS}
    assert min(np.hypot(*one.wind_mps[:2]) for one in found) > 1


@pytest.mark.parametrize(("has_floor", "is_flattened"), [(1, 0), (1, 1), (0, 0)])
def test_towers_and_sheds_stand_on_the_ground_and_are_not_it(small, has_floor, is_flattened):
    town = small.scene.attach_new_node("town")
    if has_floor:
        floor(town)
    for x, y in itertools.product(range(-400, 401, 200), repeat=2):
        block(town, (x, y, 0), (70, 70, 250))
    block(town, (100, 100, 0), (30, 20, 9))
    if is_flattened:
        town.flatten_strong()
    weather = small.attach("fair")
    assert weather.to_world((0, 0, 0)) == (0, 0, 200)
    for x, y, z in ((36, 0, 2), (200, 200, 252), (100, 100, 2)):
        assert above_m(weather, x, y, z) == pytest.approx(z)


@pytest.mark.parametrize("scenario", ["default", "fair"])
def test_hills_at_0_are_lifted_and_sampled_and_end_where_they_are_seen_to(small, scenario):
    land(small.scene, hills)
    block(small.scene, (500, 500, hills(500, 500) - 10), (60, 60, 50))
    small.camera.set_pos_hpr((0, 0, 300), (70, 0, 0))
    weather = small.attach(scenario)
    assert weather.to_world((0, 0, 0)) == (0, 0, 200)
    assert errors_m(weather, hills, 2999).max() < 1
    assert above_m(weather, 500, 500, hills(500, 500) + 60) == pytest.approx(60, abs=1)
    for x in (-3100, 3100, 7100, 65_536):
        assert above_m(weather, x, 0, 30) == pytest.approx(30)


def test_a_hill_set_on_a_floor_lifts_the_wind_and_raises_waves_only_there(small):
    floor(small.scene, 0, 50_000)
    land(small.scene, lambda x, y: ridge(x, y) - 5, 4000)
    keys = {"site.wind_from_deg": 340, "lift": {"ridge": True, "wave": True}, "site.wind_mps": 8}
    weather = small.attach(acron.load_scenario("fair", keys), bearing_deg=70)
    assert errors_m(weather, lambda x, y: max(ridge(x, y) - 5, 0), 5000).max() < 1.5
    windward, lee = (weather.sample((x, 0, ridge(x, 0) + 50)).wind_mps[2] for x in (-560, 560))
    assert windward > 2 and lee < -2
    near, far = (
        weather.world.sample([weather.to_world((x, 0, 2800)) for x in range(2000, 9000, 200)] + at)
        for at in (np.zeros(3), np.array([65_536, 0, 0]))
    )
    assert near.wind_mps[:, 2].max() > 0.5
    assert not far.wind_mps[:, 2].any()


@pytest.mark.parametrize(("z", "sea_m"), [(-50, 200), (120, 200), (200, 200), (900, 900)])
def test_a_floor_at_any_height_is_the_ground_and_never_under_the_plain(small, z, sea_m):
    floor(small.scene, z)
    weather = small.attach("fair")
    assert weather.to_world((0, 0, z))[2] == pytest.approx(sea_m)
    assert above_m(weather, 900, 900, z + 2) == pytest.approx(2, abs=1e-3)


def test_water_covers_its_bed_in_a_scene_of_another_unit(small):
    land(small.scene, lambda x, y: ridge(x, y) - 300)
    floor(small.scene, 0, 4000)
    weather = small.attach("fair", metres_per_unit=0.5)
    assert above_m(weather, 2000, 0, 10) == pytest.approx(5)
    assert above_m(weather, 0, 0, 110) == pytest.approx(5, abs=0.2)


def test_what_is_hidden_tagged_or_a_backdrop_is_no_ground(small):
    floor(small.scene)
    land(small.scene, hills).hide()
    land(small.scene, hills).set_tag("acron-ground", "no")
    floor(small.scene, -900).set_bin("background", 0)
    floor(small.scene, -800).set_depth_write(False)
    assert errors_m(small.attach("fair"), lambda x, y: 0, 3000).max() < 1e-3


def test_a_shader_terrain_mesh_is_read_from_its_heightfield(small):
    x, y = np.meshgrid(*[np.linspace(-3000, 3000, 256)] * 2)
    field, node = p3d.Texture(), p3d.ShaderTerrainMesh()
    field.setup_2d_texture(256, 256, field.T_unsigned_short, field.F_r16)
    field.set_ram_image((hills(x, y) * 65535 / 400).astype(np.uint16).tobytes())
    node.heightfield = field
    terrain = small.scene.attach_new_node(node)
    terrain.set_pos_hpr_scale((-3000, -3000, 0), (0, 0, 0), (6000, 6000, 400))
    assert errors_m(small.attach("fair"), hills, 2999).max() < 1


def test_a_scene_built_on_the_scenario_s_land_keeps_its_heights_and_its_lake(small):
    weather = small.attach("fair")
    farmland = weather.world.terrain
    land(small.scene, farmland.height_m, 8192, 129)
    assert weather.to_world((0, 0, 0)) == (0, 0, 0)
    assert np.median(errors_m(weather, farmland.height_m, 8000)) < 0.1
    assert weather.sample((-620, 1800, 300)).surface.land_cover == LandCover.WATER
    beyond = weather.world.sample(np.column_stack([9000 * PLACES + 18_000, np.full(400, 210)]))
    assert (beyond.surface.land_cover == LandCover.GRASS).all()
    assert beyond.surface.above_ground_m == pytest.approx(10)


def test_a_running_weather_follows_ground_that_is_added_and_removed(base, small):
    floor(small.scene)
    weather = small.attach("fair", threaded=True)

    def run_until(expected_m):
        for _ in range(5000):
            base.task_mgr.step()
            if above_m(weather, 0, 0, 500) == pytest.approx(expected_m, abs=1):
                return True
        return False

    assert run_until(500)
    hill = land(small.scene, ridge)
    assert run_until(100)
    hill.set_z(-50)
    assert run_until(150)
    hill.remove_node()
    assert run_until(500)


def test_a_deck_is_ground_while_it_lies_still_and_bullets_change_nothing(small):
    deck = floor(small.scene, 3, 30)
    weather = small.attach("fair", ground_level=0)
    weather.draw()
    assert above_m(weather, 0, 0, 10) == pytest.approx(7)
    for x in range(100, 500, 100):
        deck.set_x(x)
        weather.draw()
    assert above_m(weather, 0, 0, 10) == above_m(weather, 400, 0, 10) == 10
    weather.draw()
    assert above_m(weather, 400, 0, 10) == pytest.approx(7)
    terrain = weather.world.terrain
    for x in range(12):
        block(small.scene, (x, 0, 1), (0.1, 0.1, 0.1))
        weather.draw()
    assert weather.world.terrain is terrain


def test_land_built_of_small_blocks_is_ground(small):
    for x, y in itertools.product(range(24), range(16)):
        block(small.scene, (x, y, x // 4), (1, 1, 1))
    weather = small.attach("fair")
    assert [above_m(weather, x, 8, 10) for x in (2, 10, 22)] == pytest.approx([9, 7, 4])


def test_the_ground_goes_with_cuts_and_saves_and_leaves_the_site_s_weather_alone(small, tmp_path):
    land(small.scene, hills)
    world, twin = (acron.World(acron.load_scenario("soaring")) for _ in range(2))
    weather = small.attach("fair", bearing_deg=30)
    world.step(100), twin.step(100)
    weather.set_scenario(world)
    assert weather.world is world and errors_m(weather, hills, 2999).max() < 1
    world.save(tmp_path / "world")
    loaded = acron.load_world(tmp_path / "world")
    for one in (world, twin, loaded):
        one.step(500)
    assert world.snapshot.site == twin.snapshot.site
    points_m = np.column_stack([5000 * PLACES, np.full(400, 800)])
    assert np.array_equal(loaded.sample(points_m).wind_mps, world.sample(points_m).wind_mps)
    weather.detach()
    world.step(0)
    assert np.array_equal(twin.sample(points_m).wind_mps, world.sample(points_m).wind_mps)


def test_a_game_that_draws_the_scenario_s_terrain_has_it_sampled(small):
    floor(small.scene)  # as a mesh is before a vertex shader raises it
    weather = small.attach("fair", draws_terrain=True)
    assert errors_m(weather, acron.load_scenario("fair").terrain.land.height_m, 9000).max() < 1e-3
