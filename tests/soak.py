"""A soak test: the real viewer at the fastest clock, under seeded random input and resizes.

    python tests/soak.py --seconds 1800

It fails on an exception, a deadlock, a NaN or growth in memory. It runs on Linux, on a virtual
screen of its own (Xvfb), in a temporary folder. Sound goes to OpenAL's null device, and METAR
requests to a server of its own. The seed fixes the inputs, but not the frames that they fall in.
"""

import argparse
import collections
import contextlib
import ctypes
import dataclasses
import faulthandler
import gc
import http.server
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
from panda3d.core import ButtonRegistry, WindowProperties, load_prc_file_data

from acron import World, load_scenario
from acron.cli.options import parse_size
from acron.viewer.app import Viewer
from acron.viewer.display import open_window
from acron.viewer.hud.toast import Toast
from acron.viewer.input.keys import BY_POSITION, load_keys
from acron.viewer.input.weather_controls import CLOCK_SPEEDS
from acron.viewer.map.data import sample_map_data
from acron.viewer.session import Session
from acron.world import bundled_scenarios

DEADLOCK_S = 300  # a scenario's kernels may have to be compiled
JUDGED_FROM_S = 120  # in a shorter run, caches are still filling
MOST_GROWTH_MB = 100
MOST_MB = 3000
MOST_WORLDS = 4  # on show, being made, being mapped, and one on its way out
MOST_THREADS = 64
M_ARENA_MAX = -8  # from glibc's malloc.h
REPORT = "KSFO 151756Z 28012KT 3SM -RA BKN008 OVC020 14/12 A2992"
TYPED = ("KSFO", REPORT, "nonsense", "wet day", "é{0}%s", "")


class SyntheticInput:
    """Keyboard and mouse input, injected into the window's own input device."""

    def __init__(self, base):
        self._base, self._device = base, base.win.get_input_device(0)
        # Only then may the pointer be moved.
        base.win.request_properties(WindowProperties(foreground=True))

    def key(self, name, down):
        button = ButtonRegistry.ptr().find_button(name.removeprefix(BY_POSITION))
        raw = "raw_" if name.startswith(BY_POSITION) else ""
        getattr(self._device, f"{raw}button_{'down' if down else 'up'}")(button)

    def tap(self, name):
        self.key(name, True)
        self.key(name, False)

    def point(self, x_px, y_px):
        self._device.set_pointer_in_window(-1, -1)  # Panda3D moves no pointer that is outside
        self._base.win.move_pointer(0, round(x_px), round(y_px))

    def type(self, text):
        for letter in text:
            self._device.keystroke(ord(letter))

    def resize(self, size):
        self._base.win.request_properties(WindowProperties(size=size))


def random_inputs(rng, device, viewer, keys, size):
    """Send random input without end, and yield wherever a frame should pass."""
    actions = [action for action in keys if action != "quit"]
    while True:
        for action in rng.sample(actions, len(actions)):  # so that a short run has them all
            key = rng.choice(keys[action])
            device.key(key, True)
            for _ in range(rng.choice((1, 1, 1, 4))):
                device.point(rng.randrange(size[0]), rng.randrange(size[1]))
                yield
            device.key(key, False)
            if viewer.hud.on_top == "editor":
                yield from editor_inputs(rng, device, viewer.hud)
            if rng.random() < 0.04:
                device.resize(tuple(max(round(side * rng.uniform(0.05, 1.5)), 16) for side in size))


def editor_inputs(rng, device, hud):
    yield
    for _ in range(rng.randrange(6)):
        if not (hud.editor and hud.editor.form):
            return
        box = rng.choice(rng.choice([row for row in hud.editor.form.rows if row])).box
        for pressed in (None, True, None, False):
            device.point(box.left + rng.randrange(box.width), box.top + box.height // 2)
            if pressed is not None:
                device.key("mouse1", pressed)
            yield
        if hud.typing:
            for key in ("end", *["backspace"] * 80):
                device.tap(key)
            device.type(rng.choice(TYPED))
            device.tap("enter")
            yield


def check_finite(session):
    world, camera = session.world, session.pilot.camera
    here = world.sample(camera.position_m)
    values = {
        "camera": (*camera.position_m, camera.bearing_deg, camera.pitch_deg),
        "radiance": session.scene.weather.buffers()["radiance"],
    }
    for record in (world.snapshot.site, here, here.surface):
        values |= {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}
    for name, value in values.items():
        if np.asarray(value).dtype.kind == "f" and not np.isfinite(value).all():
            where = f"{world.scenario.name} at {world.snapshot.local_time}, from {values['camera']}"
            raise SystemExit(f"{name} is not finite in {where}")


def share_one_heap():
    """Limit malloc to one arena: each thread's would keep up to 64 MB that no trim gives back."""
    ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def resident_mb():
    ctypes.CDLL(None).malloc_trim(0)
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def open_scenario(base, session, name):
    session.open_scenario(name)
    while session.loading:
        base.task_mgr.step()
        time.sleep(0.2)


def visit_every_scenario(base, session):
    """Open each scenario once, so that one-time kernels and caches do not count as growth."""
    for name in bundled_scenarios():
        open_scenario(base, session, name)
        sample_map_data(session.world, session.pilot.camera.position_m, 5000.0)


def resting_mb(base, session):
    """Return the resident memory, always in `fair`: scenarios differ by more than a leak would."""
    open_scenario(base, session, "fair")
    session.set_quality("low")
    for _ in range(5):
        base.task_mgr.step()
    check_worlds_are_freed()
    return resident_mb()


def check_worlds_are_freed():
    gc.collect()
    if (count := sum(type(thing) is World for thing in gc.get_objects())) > MOST_WORLDS:
        raise SystemExit(f"{count} worlds are still held")


def fly(base, session, inputs, seconds, toasts):
    """Run the viewer under the inputs for `seconds`, and return the number of frames."""
    started_s = check_s = stepped_s = idle_s = time.monotonic()
    frames, snapshot, toast = 0, None, None
    while (now_s := time.monotonic()) < started_s + seconds:
        faulthandler.dump_traceback_later(DEADLOCK_S, exit=True)
        next(inputs)
        base.task_mgr.step()
        frames += 1
        if session.toast.text != toast:
            toasts[toast := session.toast.text] += 1
        if session.world.snapshot is not snapshot:
            snapshot, stepped_s = session.world.snapshot, now_s
        idle_s = idle_s if session.loading else now_s
        if now_s - min(stepped_s, idle_s) > DEADLOCK_S:
            faulthandler.dump_traceback()
            raise SystemExit("the weather thread or the loader is stuck")
        if now_s >= check_s:
            check_s = now_s + 0.5
            session.weather_controls.set_clock(CLOCK_SPEEDS[-1], paused=False)
            check_finite(session)
            if resident_mb() > MOST_MB:
                raise SystemExit(f"memory passed {MOST_MB} MB")
            if threading.active_count() > MOST_THREADS + os.cpu_count():
                raise SystemExit(f"threads pile up: {threading.enumerate()}")
    return frames


def soak(seconds, seed, size):
    faulthandler.dump_traceback_later(4 * DEADLOCK_S, exit=True)
    base, keys = open_window(size), load_keys()
    session = Session(base, World(load_scenario("storm")), "low", None, Toast(base))
    session.scene.weather.target_fps = 20
    viewer = Viewer(base, session, keys, muted=False)
    inputs = random_inputs(random.Random(seed), SyntheticInput(base), viewer, keys, size)
    toasts, sizes_mb, frames = collections.Counter(), [], 0
    if seconds < JUDGED_FROM_S:
        frames = fly(base, session, inputs, seconds, toasts)
        check_worlds_are_freed()
    else:
        visit_every_scenario(base, session)
        for _ in range(4):
            frames += fly(base, session, inputs, seconds / 4, toasts)
            sizes_mb.append(resting_mb(base, session))
            print(f"{sizes_mb[-1]:.0f} MB after {frames} frames", flush=True)
    for text, count in toasts.most_common():
        print(f"{count:5}  {text}")
    if sizes_mb and sizes_mb[3] - sizes_mb[1] > MOST_GROWTH_MB:
        raise SystemExit(f"memory grew by {sizes_mb[3] - sizes_mb[1]:.0f} MB in the second half")
    print(f"Flew {frames} frames in {seconds:g} s.")


class MetarHandler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(REPORT.encode())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def screen_and_server():
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), MetarHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    # With -terminate, the screen ends with its last client even if this process is killed.
    screen = "Xvfb -displayfd 1 -screen 0 1920x1080x24 -nolisten tcp -terminate"
    with (
        subprocess.Popen(screen.split(), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as xvfb,
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
    ):
        # Panda3D read DISPLAY when it was imported.
        load_prc_file_data("soak", f"display :{int(xvfb.stdout.readline())}")
        os.environ["ACRON_METAR_URL"] = f"http://127.0.0.1:{server.server_port}/{{station}}"
        os.environ["ALSOFT_DRIVERS"] = "null"
        try:
            yield
        finally:
            xvfb.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seconds", type=float, default=1800)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--size", type=parse_size, default=(320, 270))
    arguments = parser.parse_args()
    faulthandler.enable()
    share_one_heap()
    status = 1
    try:
        with screen_and_server():
            soak(arguments.seconds, arguments.seed, arguments.size)
        status = 0
    except BaseException:
        sys.__excepthook__(*sys.exc_info())
    sys.stdout.flush()
    os._exit(status)  # as the viewer does, for a thread may be deep in a kernel


if __name__ == "__main__":
    main()
