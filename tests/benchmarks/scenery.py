"""Time the scenery beside flat ground: python tests/benchmarks/scenery.py

A figure is the processor time, over all threads, of the scene's pass at 640x360. On flat terrain
that is the weather's own plain.
"""

import time

import numpy as np
from panda3d.core import load_prc_file_data

from acron.viewer.demo_scene import DemoScene
from acron.viewer.display import open_headless
from acron.world import World, load_scenario

VIEWS = {  # x, y, height above the site, bearing and pitch
    "opening": (130, -130, 25, 322, 16),
    "yard": (14, -14, 1.7, 322, 4),
    "300 m": (420, -420, 300, 320, -22),
    "1.5 km": (1500, -1500, 1500, 315, -24),
    "12 km": (9000, -9000, 12_000, 315, -35),
}


def scenery_ms(base, scene):
    """Only the scene's own buffer is drawn, so that the weather's passes add no noise."""
    scene.draw()
    scene_buffer = base.cam.node().get_display_region(0).window
    others = [window for window in base.graphicsEngine.windows if window.is_active()]
    for window in others:
        window.set_active(window == scene_buffer)
    times_s = []
    for _ in range(15):
        start_s = time.process_time()
        base.graphicsEngine.render_frame()
        times_s.append(time.process_time() - start_s)
    for window in others:
        window.set_active(True)
    return 1000 * np.median(times_s)


def update_ms(base):
    """The main thread's time for the scenery in a low flight at 300 m a frame: mean and worst."""
    times_s = []
    with DemoScene(base, World(load_scenario("fair")), "low", threaded=True) as scene:
        for frame in range(100):
            scene.place_camera((-300 * frame, 0, 600), 270, 0)
            start_s = time.thread_time()
            scene.update_scenery()
            times_s.append(time.thread_time() - start_s)
            base.task_mgr.step()
    return 1000 * np.mean(times_s[1:]), 1000 * max(times_s[1:])


def main():
    load_prc_file_data("", "gl-finish true")
    base = open_headless((640, 360))
    costs_ms = {}
    for kind in ("flat", "farmland"):
        world = World(load_scenario("fair", {"terrain.kind": kind}))
        with DemoScene(base, world, "medium") as scene:
            for view, (x_m, y_m, z_m, bearing_deg, pitch_deg) in VIEWS.items():
                position_m = (x_m, y_m, z_m + world.terrain.site_elevation_m)
                scene.place_camera(position_m, bearing_deg, pitch_deg, 50)
                costs_ms[kind, view] = scenery_ms(base, scene)
    for view in VIEWS:
        flat_ms, farmland_ms = costs_ms["flat", view], costs_ms["farmland", view]
        print(f"{view:8} flat {flat_ms:5.1f} ms, farmland {farmland_ms:5.1f} ms, ", end="")
        print(f"{farmland_ms / flat_ms:.1f} times")
    print("update in fast flight: {:.2f} ms, at worst {:.2f}".format(*update_ms(base)))


if __name__ == "__main__":
    main()
