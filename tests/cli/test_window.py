"""A real window on a virtual screen, flown with real key presses and watched through --log."""

import copy
import ctypes
import dataclasses
import json
import math
import os
import shutil
import signal
import subprocess
import time
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from acron.forecast import forecast
from acron.site import State
from acron.viewer.editor.editor import ScenarioEditor
from acron.viewer.input.weather_controls import WeatherControls
from acron.world import World, load_scenario, load_world

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)

FIRST_START_S = 300  # every kernel may have to be compiled
ANSWER_S = 60
EXIT_S = 10
EVERY_FRAME = {"acron.viewer.flight_log._INTERVAL_S": 1e-9}  # so that a step waits for no timer


@pytest.fixture(scope="module")
def display():
    """The name of a virtual screen of our own."""
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    yield f":{int(server.stdout.readline())}"
    server.terminate()
    server.wait()


class Window:
    def __init__(self, process, display, log_path):
        self.process, self.display, self.log_path = process, display, log_path
        self._records, self._read_bytes = [], 0
        self.id = self.xdotool("search", "--sync", "--onlyvisible", "--name", "^acron$")
        self.xdotool("mousemove", "--window", self.id, 100, 100, "windowfocus", self.id)

    def xdotool(self, *arguments):
        return subprocess.check_output(
            ["xdotool", *map(str, arguments)],
            env=os.environ | {"DISPLAY": self.display},
            text=True,
            timeout=ANSWER_S,
        ).strip()

    def records(self):
        content = self.log_path.read_bytes() if self.log_path.exists() else b""
        *lines, unfinished = content[self._read_bytes :].split(b"\n")
        self._read_bytes = len(content) - len(unfinished)
        self._records += map(json.loads, lines)
        return self._records

    def until(self, condition=lambda record: True, timeout_s=ANSWER_S):
        """The first record from now on that meets the condition."""
        seen, deadline_s = len(self.records()), time.monotonic() + timeout_s
        while time.monotonic() < deadline_s:
            assert self.process.poll() is None, self.process.stderr.read()
            for record in self.records()[seen:]:
                if condition(record):
                    return record
            time.sleep(0.02)
        pytest.fail(f"no such record; the last was {self.records()[-1:]}")

    def settle(self):
        """A record of a frame that began after all input so far."""
        self.until()
        return self.until()

    def hold(self, keys, condition):
        self.xdotool("keydown", keys)
        try:
            return self.until(condition)
        finally:
            self.xdotool("keyup", keys)

    def screenshot(self, path):
        self.xdotool("key", "F12")
        self.until(lambda _: path.exists() and path.stat().st_size)
        return np.asarray(Image.open(path))

    def click_close_button(self):
        """Send what a window manager sends: a WM_DELETE_WINDOW client message."""

        class ClientMessage(ctypes.Structure):
            _fields_ = (
                ("type", ctypes.c_int),
                ("serial", ctypes.c_ulong),
                ("send_event", ctypes.c_int),
                ("display", ctypes.c_void_p),
                ("window", ctypes.c_ulong),
                ("message_type", ctypes.c_ulong),
                ("format", ctypes.c_int),
                ("data", ctypes.c_long * 24),
            )

        x11 = ctypes.CDLL("libX11.so.6")
        x11.XOpenDisplay.restype = ctypes.c_void_p
        connection = ctypes.c_void_p(x11.XOpenDisplay(self.display.encode()))
        message = ClientMessage(type=33, window=int(self.id), format=32)
        message.message_type = x11.XInternAtom(connection, b"WM_PROTOCOLS", 0)
        message.data[0] = x11.XInternAtom(connection, b"WM_DELETE_WINDOW", 0)
        window, no_mask = ctypes.c_ulong(int(self.id)), ctypes.c_long(0)
        x11.XSendEvent(connection, window, 0, no_mask, ctypes.byref(message))
        x11.XCloseDisplay(connection)

    def assert_ends_cleanly(self, status):
        _, errors = self.process.communicate(timeout=EXIT_S)
        assert self.process.returncode == status, errors
        assert not any(word in errors for word in ("Traceback", "(error)", "(warning)")), errors


@pytest.fixture
def open_window(start_acron, display, tmp_path):
    def open_(*arguments, size="320x200", **environment):
        small = "--size", size, "--quality", "low", "--log", "log.jsonl"
        process = start_acron(*arguments, *small, DISPLAY=display, **environment)
        return Window(process, display, tmp_path / "log.jsonl")

    return open_


def test_a_flight(open_window, tmp_path):
    window = open_window(patches=EVERY_FRAME)
    first = window.until(timeout_s=FIRST_START_S)
    assert {field.name for field in dataclasses.fields(State)} < set(first)
    assert (first["scenario"], first["time_scale"], first["rain_mm_h"]) == ("storm", 10, 0)

    # P stops the clock, so that the storm stays away however slow this machine is.
    window.xdotool("key", "p")
    paused = window.until(lambda record: record["time_scale"] == 0)

    # Q sinks, E climbs, and W flies along the bearing.
    x_m, y_m, z_m, bearing_deg, pitch_deg = first["camera"]
    window.hold("q", lambda record: record["camera"][2] < z_m - 1)
    window.hold("e", lambda record: record["camera"][2] > z_m + 20)
    flown = window.hold("shift+w", lambda record: math.dist(record["camera"][:2], (x_m, y_m)) > 200)
    track_deg = math.degrees(math.atan2(flown["camera"][0] - x_m, flown["camera"][1] - y_m))
    assert track_deg % 360 == pytest.approx(bearing_deg % 360, abs=0.1)
    window.xdotool("click", 4)
    window.until(lambda record: record["speed_mps"] > first["speed_mps"])

    # The mouse turns the view only while it is dragged.
    window.xdotool("mousemove_relative", 20, 0)
    assert window.settle()["camera"][3:] == [bearing_deg % 360, pitch_deg]
    window.xdotool("mousedown", 1)
    window.settle()
    window.xdotool("mousemove_relative", "--", 20, -10)
    turned = window.until(lambda record: record["camera"][4] != pitch_deg)
    window.xdotool("mouseup", 1)
    assert (turned["camera"][3] - bearing_deg) % 360 == pytest.approx(11)
    assert turned["camera"][4] - pitch_deg == pytest.approx(5.5)

    # F12 follows a resize, and keeps earlier screenshots.
    assert window.screenshot(tmp_path / "acron-001.png").shape == (200, 320, 3)
    window.xdotool("windowsize", "--sync", window.id, 400, 180)
    window.settle()
    resized = window.screenshot(tmp_path / "acron-002.png")
    assert resized.shape == (180, 400, 3)
    assert resized[:, -10:].mean() > 30
    assert window.until()["sim_s"] == paused["sim_s"]

    # J brings rain and wets the ground; J again stops it; Shift+J returns to the plan.
    window.xdotool("key", "6", "2")
    fair = window.until(lambda record: record["scenario"] == "fair")
    assert fair["surface_wetness"] == 0
    window.xdotool("key", "bracketright", "bracketright")
    window.until(lambda record: record["time_scale"] == 60)
    window.xdotool("key", "j")
    window.until(lambda record: record["rain_mm_h"] == 20 and record["surface_wetness"] > 0.9)
    window.xdotool("key", "j")
    window.until(lambda record: record["manual_rain_mm_h"] == 0 and record["rain_mm_h"] == 0)
    window.xdotool("key", "shift+j", "bracketleft")
    window.until(lambda record: record["manual_rain_mm_h"] is None and record["time_scale"] == 30)

    # I shows the effects in each of its units, and the viewer flies on.
    for _ in range(2):
        window.xdotool("key", "i")
        window.settle()

    window.xdotool("key", "F1", "Escape")
    window.assert_ends_cleanly(0)


@pytest.fixture
def controls(base):
    """The editor's widgets by their labels, laid out as in any window up to 400 pixels high."""
    world = World(load_scenario("fair"))
    session = SimpleNamespace(
        world=world, weather_controls=WeatherControls(world), toast=SimpleNamespace(say=0)
    )
    editor, found = ScenarioEditor(base, session), {}
    for _ in ("Sky", "Time and place"):
        editor.show()
        for row in filter(None, editor.form.rows):
            for widget in row:  # a button has its own text, and a label names what follows it
                text = getattr(widget, "text", None)
                name, named = (text(), row[1]) if callable(text) else (text, widget)
                found.setdefault(name, copy.copy(named))
        found["Time and place"].press()
    editor.hide()
    return found


def test_the_editor_saves_weather_that_opens_again(open_window, tmp_path, controls):
    (tmp_path / "keys.toml").write_text('pause = "space"')
    (tmp_path / "my-weather.toml").write_text("precious")
    arguments = "fair", "--set", "terrain.kind=flat", "--set", "sky.high_cover=0"
    arguments += "--keys", "keys.toml"
    window = open_window(*arguments, size="300x260", patches=EVERY_FRAME)

    def point(name, step=None):
        widget = controls[name]
        x_px = widget.box.width // 2 if step is None else round(widget.x_px(step))
        return "mousemove", "--window", window.id, widget.box.left + x_px, widget.box.top + 8

    def click(name, step=None, until=lambda record: True):
        window.xdotool(*point(name, step), "click", 1)
        window.until()  # this frame may have begun before the click
        return window.until(until)

    first = window.until(timeout_s=FIRST_START_S)
    window.xdotool("key", "space", "Tab")
    window.until(lambda record: record["time_scale"] == 0)

    # The editor is shown once the kernels that it needs are ready.
    deadline_s = time.monotonic() + FIRST_START_S
    while click("Low cloud", 1)["cloud_cover"] != pytest.approx(0.05):
        assert time.monotonic() < deadline_s

    # The sky follows a drag before the button is let go, and the view does not.
    window.xdotool(*point("Low cloud", 3), "mousedown", 1)
    window.until(lambda record: record["cloud_cover"] == pytest.approx(0.15))
    window.xdotool(*point("Low cloud", 16))
    window.until(lambda record: record["cloud_cover"] == pytest.approx(0.8))
    window.xdotool("mouseup", 1)
    window.settle()
    click("Wind", 20, lambda record: record["wind_mps"] > 9)
    click("Fog", 8, lambda record: record["visibility_m"] == pytest.approx(400))
    click("Storm")

    # A file that is there is left alone. Typing is not taken for keys: 2 would open `fair`.
    click("Save")
    click("Save as")
    window.xdotool("key", "End", "minus", "2")
    click("Time and place")
    edited = click("Time", 144, lambda record: 11.9 < record["local_hour"] < 12.1)
    click("Sky")
    shown = click("Save", until=lambda record: record["scenario"] == "my-weather-2")
    assert (tmp_path / "my-weather.toml").read_text() == "precious"
    assert shown["camera"] == edited["camera"] == first["camera"]

    saved = load_scenario(tmp_path / "my-weather-2.toml")
    opened = dataclasses.asdict(World(saved).snapshot.site)
    assert opened.items() <= shown.items()
    # The random wander of wind and warmth has a history, which a scenario does not hold.
    for name in ("local_hour", "cloud_cover", "visibility_m", "gust_mps", "sun_elevation_deg"):
        assert opened[name] == pytest.approx(edited[name], rel=0.01), name
    assert len(saved.cells) == 1

    # F9 goes back to what F5 saved, and G changes to the glider.
    window.xdotool("key", "F5", "j")
    window.until(lambda record: record["manual_rain_mm_h"] == 20)
    window.xdotool("key", "F9", "g")
    window.until(lambda record: record["manual_rain_mm_h"] is None and record["variometer_mps"])

    # The close button waits for a save, even one that is asked for in the same frame.
    (tmp_path / "quicksave.acron").unlink()
    window.xdotool("key", "F5")
    window.click_close_button()
    window.assert_ends_cleanly(0)
    assert load_world(tmp_path / "quicksave.acron").scenario.name == "my-weather-2"


def test_the_viewer_shows_what_a_forecast_says(open_window):
    arguments = "fair", "--climate", "maritime", "--set", "site.seconds_per_game_minute=0.01"
    window = open_window(*arguments, size="64x64")
    window.until(lambda record: record["sim_s"] > 8 * 3600, FIRST_START_S)
    scenario = load_scenario("fair", {"climate": "maritime"})
    for record in [record for record in window.records() if record["sim_s"] >= 1]:
        run = forecast(scenario, record["sim_s"] / 3600, record["sim_s"])
        assert {name: run.cells(name)[1] for name in run.columns}.items() <= record.items()


def test_a_failure_in_flight_ends_in_one_message(run_acron, display):
    status, _, errors = run_acron("--size", "64x64", "--log", "/dev/full", DISPLAY=display)
    assert status == 2
    assert errors.endswith("Error: cannot write /dev/full: No space left on device\n")
    assert "Traceback" not in errors


@pytest.mark.parametrize("compiling", [False, True], ids=["in flight", "while compiling"])
@pytest.mark.parametrize("how", ["close button", "Ctrl+C"])
def test_leaving_is_prompt_and_clean(open_window, tmp_path, how, compiling):
    if compiling:
        window = open_window(NUMBA_CACHE_DIR=str(tmp_path / "empty cache"))
        assert any("Compiling" in line for line in window.process.stderr)
    else:
        window = open_window()
        window.until(timeout_s=FIRST_START_S)
    if how == "Ctrl+C":
        window.process.send_signal(signal.SIGINT)
    else:
        window.click_close_button()
    window.assert_ends_cleanly(130 if how == "Ctrl+C" else 0)
