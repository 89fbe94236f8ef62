"""The `Weather` handle, in a game's scene."""

import shutil
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest
from panda3d.core import (
    AsyncTaskManager,
    ColorBlendAttrib,
    CullBinManager,
    Filename,
    GraphicsThreadingModel,
    Shader,
)

import acron
from acron.atmosphere import CloudVolume
from acron.core.errors import GraphicsError, InputError
from acron.core.paths import SHADERS
from acron.render import DEBUG_VIEWS
from acron.render.gpu import programs
from acron.render.gpu.driver import check_driver, check_threading, suited_quality
from acron.render.quality import quality_names

FLAT_AND_CLEAR = {"terrain.kind": "flat", "sky.cover": 0, "sky.high_cover": 0}
RED, GLASS = (1, 0, 0, 1), (0, 1, 0, 0.5)
CENTRE = np.s_[170:190, 310:330]


@pytest.fixture
def attach(base):
    """Attaches the weather alone, to a level camera 50 m up that looks north."""
    attached = []

    def make(scenario="fair", overrides=FLAT_AND_CLEAR, quality="low", threaded=False, **options):
        world = acron.load_scenario(scenario, overrides)
        attached.append(acron.attach(base, world, quality, threaded=threaded, **options))
        return attached[-1]

    base.camera.set_pos_hpr((0, 0, 50), (0, 0, 0))
    base.camLens.set_fov(70, 43)
    base.camLens.set_near_far(1, 50_000)
    yield make
    for weather in attached:
        weather.detach()


def centre(weather):
    weather.converge()
    return weather.buffers()["radiance"][CENTRE].mean(axis=(0, 1))


def test_detach_restores_the_picture_and_frees_everything(base, attach, card):
    card((0, 100, 50), 30, RED)

    def census():
        base.task_mgr.step()
        manager, bins = AsyncTaskManager.get_global_ptr(), CullBinManager.get_global_ptr()
        return (
            bytes(base.win.get_screenshot().get_ram_image()),
            base.graphics_engine.get_num_windows(),
            manager.get_num_task_chains(),
            sorted(task.name for task in manager.get_tasks()),
            base.render.find_all_matches("**").get_num_paths(),
            [bins.get_bin_active(index) for index in bins.get_bins()],
        )

    before = census()
    weather = attach(threaded=True)
    assert census()[0] != before[0]
    base.task_mgr.remove("acron light")  # as a game's sweep of its tasks might
    weather.detach()
    assert census() == before
    with pytest.raises(acron.AcronError, match="detached"):
        weather.buffers()


def test_depth_is_distance_along_the_ray_in_metres(attach, card):
    card((0, 100, 50), 400, RED).set_z(-150)
    weather = attach(metres_per_unit=2.0)
    weather.converge()
    depth_m = weather.buffers()["depth_m"]
    assert np.isinf(depth_m[:175]).all()
    assert depth_m[181, 320] == pytest.approx(200, rel=1e-3)
    assert depth_m[181, 0] == pytest.approx(200 / np.cos(np.radians(35)), rel=3e-3)


def test_glass_shows_what_lies_behind_it_with_that_thing_s_own_fog(attach, card):
    weather = attach(
        overrides=FLAT_AND_CLEAR | {"site.fog": "fixed", "site.fixed_visibility_m": 900}
    )
    card((0, 300, 50), 100, RED)
    behind = centre(weather)
    pane = card((0, 2, 50), 1, (0, 0, 0, 0.5))
    assert centre(weather) == pytest.approx(0.5 * behind, rel=0.03)
    pane.set_y(400)
    pane.set_scale(100)
    assert centre(weather) == pytest.approx(behind, rel=1e-3)


def test_cloud_hides_glass_behind_it_but_not_glass_before_it(base, attach, card):
    weather = attach("overcast", {"terrain.kind": "flat"})
    base.camera.set_p(89)
    cloud = centre(weather)
    pane = card((0, 0, 5000), 3000, GLASS)
    pane.set_p(90)
    assert centre(weather) == pytest.approx(cloud, rel=0.02)
    pane.set_z(100)
    assert centre(weather)[0] == pytest.approx(0.5 * cloud[0], rel=0.05)


def test_a_moving_object_leaves_no_ghost_and_no_halo(base, attach, card):
    weather = attach("overcast", {"terrain.kind": "flat"}, "medium")
    base.camera.set_p(30)
    square = card((0, 100, 108), 20, (0, 0, 0, 1))

    def fly_past():
        weather.converge()
        for frame in range(12):
            square.set_x(4 * frame - 24)
            weather.draw()
        return weather.buffers()

    seen = fly_past()
    square.hide()
    error = np.abs(seen["radiance"] / fly_past()["radiance"] - 1).max(axis=-1)
    assert np.isfinite(seen["depth_m"]).sum() > 2000
    assert error[np.isinf(seen["depth_m"])].max() < 0.01


def test_no_rain_falls_under_a_roof(attach, card):
    card((0, 40, 50), 200, (0, 0, 0, 1))
    weather = attach()
    weather.world.set_manual_rain(30)
    weather.world.step(120)

    def streaks():
        weather.converge()
        green = weather.buffers()["radiance"][..., 1]
        return (green[:, 2:-2] > 1.2 * np.maximum(green[:, :-4], green[:, 4:])).sum()

    assert streaks() > 500
    roof = card((0, 0, 90), 200, RED)
    roof.set_p(90)
    weather.add_roof(roof)
    assert streaks() == 0
    weather.remove_roof(roof)
    assert streaks() > 500


def test_lightning_lights_the_picture_unless_flashes_are_off(base, attach):
    night = {"site.start_hour_local": 23, "site.rain_start_h": 23.3, "site.rain_end_h": 23.55}
    weather = attach("storm", night)
    base.camera.set_pos_hpr((0, 0, 230), (45, 15, 0))
    weather.world.step(weather.world.snapshot.strikes(10, 600)[0].time_s + 0.02)
    weather.converge()
    flashed = weather.buffers()["radiance"].mean()
    weather.flashes = False
    weather.converge()
    assert flashed > 1.3 * weather.buffers()["radiance"].mean()


@pytest.mark.parametrize("quality", quality_names())
def test_every_preset_compiles_and_draws_the_same_storm(base, attach, quality):
    base.camera.set_pos_hpr((0, 0, 3000), (40, 10, 0))
    opacities = []
    for name in ("low", quality):
        weather = attach("storm", {}, name)
        weather.draw()
        opacities.append(weather.buffers()["cloud_opacity"].mean())
        weather.detach()
    assert 0.2 < opacities[0] < 0.9
    assert opacities[1] == pytest.approx(opacities[0], abs=0.03)


def test_each_debug_view_shows_something_of_its_own(base, attach):
    base.camera.set_pos_hpr((0, 0, 3000), (40, 10, 0))
    weather = attach("storm", {})
    pictures = []
    for weather.debug_view in (None, *DEBUG_VIEWS):
        weather.draw()
        pictures.append(weather.picture().astype(float))
        assert pictures[-1].std() > 20
        assert all(np.abs(pictures[-1] - other).mean() > 15 for other in pictures[:-1])
    with pytest.raises(InputError, match="atlas"):
        weather.debug_view = "wireframe"


def run_until(base, done):
    deadline_s = time.monotonic() + 60
    while not done():
        assert time.monotonic() < deadline_s
        base.task_mgr.step()


def test_the_world_steps_on_another_thread(base, attach, monkeypatch):
    weather = attach(threaded=True)
    threads, step = set(), weather.world.step

    def spy(dt_s):
        threads.add(threading.get_ident())
        step(dt_s)

    monkeypatch.setattr(weather.world, "step", spy)
    run_until(base, lambda: weather.world.snapshot.site.sim_s > 1)
    assert len(threads) == 1
    assert threading.get_ident() not in threads
    with pytest.raises(acron.AcronError, match="threaded=False"):
        weather.converge()


def test_a_failure_on_the_weather_thread_reaches_the_main_thread(base, attach, monkeypatch):
    weather = attach(threaded=True)
    monkeypatch.setattr(weather.world, "step", lambda dt_s: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run_until(base, lambda: False)


def test_a_pass_that_does_not_compile_is_named(attach, tmp_path, monkeypatch):
    shutil.copytree(SHADERS, tmp_path / "shaders")
    (tmp_path / "shaders" / "temporal/resolve.frag").write_text("void main() { nonsense; }")
    monkeypatch.setattr(programs, "_FOLDER", Filename.from_os_specific(str(tmp_path / "shaders")))
    monkeypatch.setattr("acron.render.view_renderer.publish_includes", lambda: None)
    with pytest.raises(GraphicsError, match=r"resolve\.frag"):
        attach().draw()


def test_a_host_shader_that_misuses_our_include_is_reported(attach, card):
    weather = attach()
    vertex = "#version 330\nin vec4 p3d_Vertex;\nvoid main() { gl_Position = p3d_Vertex; }"
    fragment = '#version 330\n#pragma include "acron/surface.glsl"\nvoid main() { acron_shade(); }'
    card((0, 100, 50), 30, RED).set_shader(Shader.make(Shader.SL_GLSL, vertex, fragment))
    with pytest.raises(GraphicsError, match="scene's shader"):
        weather.draw()


def test_an_old_driver_is_refused_by_name():
    class OldDriver:
        driver_renderer, driver_version = "GDI Generic", "2.1"
        get_driver_shader_version_major = staticmethod(lambda: 1)
        get_driver_shader_version_minor = staticmethod(lambda: 20)
        get_supports_3d_texture = staticmethod(lambda: True)
        get_max_color_targets = staticmethod(lambda: 8)

    with pytest.raises(GraphicsError, match=r"GDI Generic.*GLSL 3\.30"):
        check_driver(OldDriver())


@pytest.mark.parametrize("model", ["Cull/Draw", "/Draw", "-"])
def test_a_threaded_or_unsorted_render_pipeline_is_refused(model):
    with pytest.raises(InputError, match=f"threading-model {model}"):
        check_threading(SimpleNamespace(get_threading_model=lambda: GraphicsThreadingModel(model)))


def test_default_quality_suits_the_driver():
    assert suited_quality("llvmpipe (LLVM 15.0.6, 256 bits)") == "low"
    assert suited_quality("Mesa Intel(R) UHD Graphics 620") == "medium"
    assert suited_quality("NVIDIA GeForce RTX 3060/PCIe/SSE2") == "high"


def test_mistakes_are_refused(attach):
    with pytest.raises(InputError, match="medium"):
        attach(quality="meduim")
    with pytest.raises(InputError, match="metres_per_unit"):
        attach(metres_per_unit=float("nan"))
    attach()
    with pytest.raises(InputError, match="already"):
        attach()


def test_additive_sparks_add_light_and_hide_nothing(attach, card):
    weather = attach()
    sky = centre(weather)
    spark = card((0, 10, 50), 5, (0.25, 0, 0, 1))
    spark.set_attrib(ColorBlendAttrib.make(ColorBlendAttrib.M_add))
    spark.set_bin("fixed", 0)
    spark.set_depth_write(False)
    red, green, blue = centre(weather)
    assert red > sky[0] + 30
    assert (green, blue) == pytest.approx(tuple(sky[1:]), rel=0.01)


def ball_at(x_m, y_m):
    volume = CloudVolume((2000, 2000, 2000), 24 + x_m // 1000, 24, 28 + y_m // 1000)
    volume.add_sphere((1000, 1000, 1000), 800)
    volume.voxelize()
    volume.origin = (x_m - 1000, y_m - 1000, 0)
    return volume


def test_the_nearest_volumes_are_drawn_however_many_there_are(attach):
    weather = attach()
    shares = []
    for x_m, y_m in ((0, 5000), (-2500, 5000), (2500, 5000), (0, -5900), (100, -5900), (0, -9000)):
        weather.world.field.add_volume(ball_at(x_m, y_m))
        weather.world.step(0)
        weather.converge()
        shares.append(weather.buffers()["cloud_opacity"].mean())
    assert 0.02 < shares[0] < 0.6 * shares[1] < 0.5 * shares[2]
    assert shares[3:] == pytest.approx([shares[2]] * 3, rel=0.02)


def test_a_volume_that_is_rebuilt_never_blinks_out(base, attach):
    weather, volume = attach(threaded=True), ball_at(0, 5000)
    weather.world.field.add_volume(volume)
    run_until(base, lambda: weather.buffers()["cloud_opacity"].mean() > 0.025)
    for _ in range(15):
        volume.voxelize()
        base.task_mgr.step()
        assert weather.buffers()["cloud_opacity"].mean() > 0.02


def test_a_shader_with_our_includes_still_draws_after_detach(base, attach, card):
    weather = attach()
    vertex = "#version 330\nin vec4 p3d_Vertex;\nvoid main() { gl_Position = p3d_Vertex.xzyw; }"
    fragment = """#version 330
        #pragma include "acron/surface.glsl"
        out vec4 colour;
        void main() { colour = vec4(acron_weather(vec3(0)).direct, 1); }"""
    card((0, 100, 50), 30, RED).set_shader(Shader.make(Shader.SL_GLSL, vertex, fragment))
    weather.draw()
    weather.detach()
    base.graphics_engine.render_frame()
    assert weather.picture().min() > 200


@pytest.mark.parametrize("ending", ["base.task_mgr.stop()", "base.destroy(); sys.exit()"])
def test_a_game_with_stock_settings_can_end_without_detaching(ending):
    game = f"""if True:
        import sys, acron
        from direct.showbase.ShowBase import ShowBase
        from acron.screenshots import go_headless
        go_headless((160, 90))
        base = ShowBase()
        weather = acron.attach(base, "fair", "low")
        def end(task):
            if task.frame < 5:
                return task.cont
            assert weather.buffers()["depth_m"].shape == (90, 160)
            {ending}
        base.task_mgr.add(end)
        base.run()
    """
    subprocess.run([sys.executable, "-c", game], check=True, timeout=300)
