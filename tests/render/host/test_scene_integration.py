"""Where a scene is taken to stand, and what becomes of its own daylight."""

import ctypes
import gc
import platform
import weakref
from pathlib import Path

import numpy as np
import pytest
from panda3d import core as p3d
from PIL import Image

import acron
from acron.core.errors import InputError
from acron.render import frame_data, warm_up
from acron.render.gpu.uniforms import Uniforms


def load_colour_texture(folder):
    Image.new("RGB", (4, 4), "grey").save(folder / "paint.png")
    return p3d.TexturePool.load_texture(p3d.Filename.from_os_specific(str(folder / "paint.png")))


def nearest_roofs(weather):
    """The shaders' two arrays, for a camera at the world's origin."""
    uniforms = Uniforms()
    weather._roofs.set_nearest(uniforms, (0, 0, 0))
    return (np.reshape(uniforms.arrays[f"u_roof_{name}"], (-1, 4)) for name in ("place", "shape"))


def lay_ground(scene, height):
    maker = p3d.CardMaker("ground")
    maker.set_frame(-100, 100, -100, 100)
    ground = scene.attach_new_node(maker.generate())
    ground.set_pos_hpr((0, 0, height), (0, -90, 0))
    return ground


@pytest.mark.parametrize(
    ("ground_z", "camera_z", "lift_m"),
    [(0, 2, 200), (None, 2, 200), (200, 202, 0), (200, 0, 0), (None, 230, 0)],
)
def test_a_scene_is_lifted_only_if_it_was_not_built_at_the_site_s_height(
    small, ground_z, camera_z, lift_m
):
    weather = small.attach("fair")
    if ground_z is not None:
        lay_ground(small.scene, ground_z)
    small.camera.set_z(camera_z)
    weather.draw()
    assert weather.to_world((3, 4, 5)) == pytest.approx((3, 4, 5 + lift_m))


def test_with_no_scenario_named_the_storm_stands_ahead_and_then_stays_put(small):
    weather = small.attach("default")
    lay_ground(small.scene, 0)
    small.camera.set_hpr(130, 15, 0)
    weather.draw()
    x_m, y_m, _ = weather.world.snapshot.shafts[0]
    shaft = weather.to_scene((x_m, y_m, 3000))
    assert small.camera.node().is_in_view(small.camera.get_relative_point(small.scene, shaft))
    assert weather.buffers()["cloud_opacity"].mean() > 0.6
    small.camera.set_h(0)
    weather.draw()
    assert weather.to_scene((x_m, y_m, 3000)) == shaft


def test_a_given_placement_moves_points_the_sun_and_roofs_alike(small):
    weather = small.attach("fair", metres_per_unit=0.5, ground_level=-40, bearing_deg=90)
    assert weather.to_world((0, 10, -40)) == pytest.approx((5, 0, 200), abs=1e-4)
    assert tuple(weather.to_scene((0, 5, 201))) == pytest.approx((-10, 0, -38), abs=1e-4)
    assert weather.sample((0, 0, -36)).altitude_m == pytest.approx(202)
    east, north, up = weather.world.snapshot.to_sun
    shines = weather.sun.get_quat(small.scene).get_forward()
    assert tuple(-shines) == pytest.approx((-north, east, up), abs=1e-3)

    roof = small.scene.attach_new_node("roof")
    lay_ground(roof, 0).set_scale(0.3, 1, 0.1)
    roof.set_pos(0, 100, -20)
    weather.add_roof(roof)
    place, shape = nearest_roofs(weather)
    assert place[0] == pytest.approx((50, 0, 210, 15), abs=1e-3)
    assert shape[0, :3] == pytest.approx((0, -1, 5), abs=1e-3)


def test_a_tilted_roof_shelters_all_that_lies_under_it(small):
    weather = small.attach()
    roof = lay_ground(small.scene, 80)  # a square that stands upright in its own frame
    roof.set_hpr(90, -60, 0)
    weather.add_roof(roof)
    place, shape = nearest_roofs(weather)
    assert place[0] == pytest.approx((0, 0, 80 + 100 / 2, 100), abs=1e-3)
    assert abs(shape[0, :3]) == pytest.approx((0, 1, 100 * 3**0.5 / 2), abs=1e-3)


def test_mistakes_are_refused_and_leave_the_scene_alone(small):
    for option in ("ground_level", "bearing_deg"):
        with pytest.raises(InputError, match=option):
            small.attach(**{option: float("inf")})
    with pytest.raises(InputError, match="display region"):
        small.attach(camera=small.new_camera())
    assert small.scene.get_state().is_empty()
    assert not small.scene.find("acron*")
    with pytest.raises(InputError, match="three numbers"):
        small.attach().to_world((1, 2))


def test_the_scene_s_own_daylight_and_textures_give_way_and_come_back(small, tmp_path):
    scene = small.scene
    sun, sky, lamp = (
        scene.attach_new_node(kind("own"))
        for kind in (p3d.DirectionalLight, p3d.AmbientLight, p3d.PointLight)
    )
    sun.node().set_shadow_caster(True, 32, 32)
    for light in (sun, sky, lamp):
        scene.set_light(light)
    scene.set_fog(p3d.Fog("own"))
    paint = load_colour_texture(tmp_path)
    lay_ground(scene, 0).set_texture(paint)
    before = scene.get_state(), paint.format

    weather = small.attach()
    assert [scene.has_light(light) for light in (sun, sky, lamp)] == [False, False, True]
    assert weather.sun.node().shadow_caster
    assert not scene.has_fog()
    assert paint.format == p3d.Texture.F_srgb
    weather.detach()
    assert (scene.get_state(), paint.format) == before

    small.attach(keep_lights=True)
    assert scene.has_light(sun)
    assert scene.has_fog()


def test_a_roof_is_forgotten_when_it_or_its_building_is_removed(small):
    weather, building = small.attach(), small.scene.attach_new_node("building")
    roofs = [lay_ground(parent, 9) for parent in (small.scene, building, small.scene)]
    roofs.append(lay_ground(p3d.NodePath("never in the scene"), 9))
    nodes = [roof.node() for roof in roofs]
    for roof in roofs:
        weather.add_roof(roof)
    roofs[0].remove_node()
    building.remove_node()
    roofs[2].hide()
    weather.draw()
    place, _ = nearest_roofs(weather)
    assert np.count_nonzero(place[:, 3]) == 2
    assert nodes[0].get_ref_count() == 1
    for stray in (roofs[0], "barn"):
        with pytest.raises(InputError, match="NodePath"):
            weather.add_roof(stray)


def test_a_texture_is_marked_when_it_is_used_and_let_go_when_it_is_dropped(small, tmp_path):
    def follow():
        p3d.RenderState.clear_cache()
        for _ in range(3):
            p3d.RenderState.garbage_collect()
            p3d.RenderAttrib.garbage_collect()
        weather._integration._srgb_textures.follow()

    file = load_colour_texture(tmp_path).fullpath
    weather = small.attach()
    for _ in range(2):  # The pool holds it all along.
        ground = lay_ground(small.scene, 0)
        ground.set_texture(p3d.TexturePool.load_texture(file))
        follow()
        follow()
        assert ground.get_texture().format == p3d.Texture.F_srgb
        ground.remove_node()
        follow()
        assert p3d.TexturePool.load_texture(file).format == p3d.Texture.F_rgb
    p3d.TexturePool.garbage_collect()
    assert not p3d.TexturePool.has_texture(file)


def test_a_removed_sun_takes_its_shadows_along_and_a_loose_light_comes_back(small):
    scene, level = small.scene, small.scene.attach_new_node("level")
    sun = level.attach_new_node(p3d.DirectionalLight("own"))
    sun.node().set_shadow_caster(True, 32, 32)
    loose = p3d.NodePath(p3d.AmbientLight("own"))
    for light in (sun, loose):
        scene.set_light(light)
    weather = small.attach()
    level.remove_node()
    weather.draw()
    assert not weather.sun.node().shadow_caster
    weather.detach()
    assert [scene.has_light(light) for light in (sun, loose)] == [False, True]


def test_a_scene_may_be_flattened_or_emptied(small):
    small.scene.set_pos(0, 0, 500)
    weather = small.attach(ground_level=-3, bearing_deg=90)
    weather.converge()
    before = weather.picture()
    small.scene.get_children().detach()
    small.camera.reparent_to(small.scene)
    weather.converge()
    assert weather.sun.parent == small.scene
    np.testing.assert_array_equal(weather.picture(), before)
    small.scene.clear_transform()
    small.scene.flatten_strong()
    weather.draw()
    assert weather.to_world((0, 10, -3)) == pytest.approx((10, 0, 0), abs=1e-4)


def test_attach_takes_over_the_work_of_warm_up(small, monkeypatch):
    world = acron.World(acron.load_scenario("fair", dict(small.CLEAR)))
    warm_up(world)
    monkeypatch.delattr(frame_data.FrameDataBuilder, "__init__")
    assert small.attach(world).cameras == [small.camera]


def heap_mb():
    """What C holds, the driver included. The resident size wanders by far more than a leak."""

    class Heap(ctypes.Structure):
        _fields_ = [("counts", ctypes.c_size_t * 10)]

    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = Heap
    _, _, _, _, mapped, _, _, allocated, _, _ = mallinfo().counts
    return (mapped + allocated) / 1e6


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="memory is counted by glibc")
def test_fifty_rounds_leave_no_thread_task_or_memory(base, small):
    world = acron.World(acron.load_scenario("fair", dict(small.CLEAR)))
    manager = p3d.AsyncTaskManager.get_global_ptr()

    def one_round():
        weather = acron.attach(base, world, "low", window=small.window, scene=small.scene)
        base.task_mgr.step()
        weather.detach()
        return weakref.ref(weather)

    def census():
        base.task_mgr.step()
        gc.collect()
        counts = (
            len(list(Path("/proc/self/task").iterdir())),
            manager.get_num_tasks(),
            manager.get_num_task_chains(),
            base.graphics_engine.get_num_windows(),
            base.win.gsg.prepared_objects.get_num_prepared(),
            len(base.finalExitCallbacks),
        )
        return counts, np.array([len(gc.get_objects()), heap_mb()])

    gc.collect()  # what earlier tests left is freed in the next frames
    for _ in range(5):
        one_round()
    censuses, rounds = [census()], []
    for _ in range(5):
        rounds += [one_round() for _ in range(10)]
        censuses.append(census())
    counts, sizes = zip(*censuses, strict=True)
    assert len(set(counts)) == 1
    assert not any(weather() for weather in rounds)
    # A leak grows in every ten rounds, unlike what the driver or numba compiles once, and late.
    objects, megabytes = np.median(np.diff(sizes, axis=0), axis=0)
    assert objects < 20  # The weak references are ten.
    assert megabytes < 0.5


def test_a_host_s_own_height_map_keeps_the_scene_s_heights(small, tmp_path):
    Image.fromarray(np.tile(np.arange(256, dtype=np.uint8), (256, 1))).save(tmp_path / "land.png")
    land = {"height_map": tmp_path / "land.png", "width_m": 4000, "height_range_m": (0, 600)}
    weather = small.attach(acron.load_scenario("fair", {"terrain": land}))
    lay_ground(small.scene, 0)
    small.camera.set_pos(-1900, 0, 20)
    weather.draw()
    assert weather.sample((1000, 0, 500)).surface.above_ground_m == pytest.approx(50, abs=2)
