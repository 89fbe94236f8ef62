"""The slowest frames over the median while the weather does its heaviest work, and Python's share.

python tests/benchmarks/hitches.py [QUALITY [CASE...]]
"""

import sys
import time

import numpy as np
from panda3d.core import load_prc_file_data

import acron
from acron.viewer.demo_scene import DemoScene
from acron.viewer.display import open_headless
from acron.world.world import MAX_TIME_SCALE

FRAMES = 300


def press_j(world, frame):
    if frame % 100 == 20:
        world.set_manual_rain(20 if frame % 200 < 100 else None)


def spawn_storms(world, frame):
    if frame % 100 == 20:
        world.spawn_storm((9000.0 * (frame // 100) - 9000, 25_000.0))


# A scenario, its settings, the clock's speed, the camera's metres a frame, and what is done.
CASES = {
    "calm": ("storm", {}, 1, 0, None),
    "lightning": ("storm", {"storm.flashes_per_min": 30}, 4, 0, None),
    "J": ("storm", {}, 10, 0, press_j),
    "storms-form": ("fair", {}, 300, 0, spawn_storms),
    "tiles-load": ("front", {}, 1, 300, None),
    "thermals": ("soaring", {}, 20, 30, None),
    "fastest-clock": ("storm", {}, MAX_TIME_SCALE, 0, None),
}


def fly(base, quality, scenario, settings, time_scale, metres_a_frame, command):
    """Each frame's milliseconds, and those that the main thread spent before drawing it."""
    world = acron.World(acron.load_scenario(scenario, settings))
    world.set_time_scale(0)
    camera, rows, drawing_from_s = world.scenario.camera, [], []
    watch = base.task_mgr.add(
        lambda task: drawing_from_s.append(time.thread_time()) or task.cont, "watch", sort=49
    )
    with DemoScene(base, world, quality, threaded=True) as scene:
        for frame in range(-20, FRAMES):
            if frame == 0:
                world.set_time_scale(time_scale)
            if command:
                command(world, max(frame, 0))
            start_s, own_s = time.perf_counter(), time.thread_time()
            position_m = np.add(camera.position_m, (-metres_a_frame * frame, 0, 0))
            scene.place_camera(position_m, camera.bearing_deg + 0.05 * frame, camera.pitch_deg)
            scene.update_scenery()
            base.task_mgr.step()
            rows.append((time.perf_counter() - start_s, drawing_from_s[-1] - own_s))
    base.task_mgr.remove(watch)
    return 1000 * np.transpose(rows[20:])


def main(quality="medium", *names):
    base = open_headless((640, 360))
    load_prc_file_data("", "gl-finish true")
    print(f"{'':14}median ms  p99/median  worst/median  Python ms")
    for name in names or CASES:
        frames_ms, python_ms = fly(base, quality, *CASES[name])
        median_ms, p99_ms, worst_ms = np.percentile(frames_ms, (50, 99, 100))
        ratios = f"{p99_ms / median_ms:12.2f}{worst_ms / median_ms:14.2f}"
        print(f"{name:14}{median_ms:9.1f}{ratios}{np.median(python_ms):11.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
