"""Fixtures that stand in for a reader's files, METAR service and screen."""

import gc
import http.server
import shutil
import threading
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
from panda3d import core as p3d
from PIL import Image

from acron import screenshots
from acron.render.clouds import temporal_reprojection
from acron.viewer import app, display
from acron.viewer.input.controls import Controls
from tests.docs.manual import CLONE
from tests.sources.hourly.files import epw, times

SIZE = 32, 18
FRAMES = 3
REPORT = "EGLL 151150Z 24012KT 9999 -RA BKN012 12/10 Q1008\n"


@pytest.fixture(scope="module")
def metar_url():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(REPORT.replace("EGLL", self.path.strip("/")).encode())

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{{station}}"
        server.shutdown()


@pytest.fixture
def folder(block, tmp_path, monkeypatch, metar_url):
    """The current folder, with the files that the page shows, and those that a reader brings."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ACRON_METAR_URL", metar_url)
    monkeypatch.setenv("no_proxy", "*")
    for other in block.page.blocks:
        if other.file_name:
            Path(other.file_name).write_text(other.text, "utf-8")
    Path("zurich.epw").write_text(epw(times(48), air=18, total=4), "utf-8")
    Path("reports.txt").write_text(REPORT)
    shutil.copy(CLONE / "config/climates/maritime.ini", "weather.ini")
    shutil.copy(CLONE / "assets/steading0.glb", "barn.glb")
    Image.linear_gradient("L").resize((16, 16)).save("island.png")
    Image.new("RGB", (16, 16), "#008000").save("island-cover.png")
    Image.new("L", (16, 16), 10).save("survey.png")
    Path("N46E007.hgt").write_bytes((600).to_bytes(2, "big") * 16**2)


@pytest.fixture
def tiny_base(base, monkeypatch):
    """The ShowBase, drawing into a tiny buffer. It is put back as it was."""
    window = base.win.make_texture_buffer("manual", *SIZE)
    window.set_clear_color_active(True)
    window.make_display_region().camera = base.cam
    with ExitStack() as undo:
        undo.callback(window.engine.remove_window, window)
        for region in base.win.active_display_regions:
            region.active = False
            undo.callback(region.set_active, True)
        undo.callback(base.camera.set_transform, base.camera.get_transform())
        undo.callback(base.cam.node().set_lens, base.camLens)
        lens = base.camLens.make_copy()
        base.cam.node().set_lens(lens)
        stand_ins = {"win": window, "winList": [window], "camLens": lens, "finalExitCallbacks": []}
        for name, value in stand_ins.items():
            monkeypatch.setattr(base, name, value)
        yield base


class Untouched(Controls):
    """Controls with no window to listen to."""

    key_label = str

    def __init__(self, _, keys):
        self.keys, self._held = keys, set()


def sweeper(base):
    """A function that takes away the weather, tasks, listeners and nodes made from now on."""
    tasks, messenger = set(base.task_mgr.getAllTasks()), base.messenger

    def nodes():
        return {child for root in (base.render, base.pixel2d) for child in root.children}

    def listeners():
        return {listener for _, listener in messenger._id2object.values()}

    old_nodes, old_listeners, old_events = nodes(), listeners(), set(base.get_all_accepting())

    def sweep():
        for detach in list(base.finalExitCallbacks):
            detach()
        base.task_mgr.remove([*set(base.task_mgr.getAllTasks()) - tasks])
        for listener in listeners() - old_listeners:
            messenger.ignore_all(listener)
        for event in set(base.get_all_accepting()) - old_events:
            base.ignore(event)
        for node in nodes() - old_nodes:
            node.remove_node()

    return sweep


@pytest.fixture
def screen(tiny_base, monkeypatch):
    """Every command's window is the tiny one, and every loop ends after a few frames."""
    base, make_history, make_viewer = (
        tiny_base,
        temporal_reprojection.TemporalReprojection.__init__,
        app.Viewer,
    )
    leaving, sweep = ExitStack(), sweeper(base)

    def unsettled(self, *arguments):
        make_history(self, *arguments)
        self.still_frames = 2

    def run():
        for _ in range(FRAMES):
            base.task_mgr.step()

    def fly_briefly(_, session, *arguments):
        leaving.callback(session.scene.close)
        make_viewer(base, session, *arguments)
        run()
        raise SystemExit(0)

    def clear():
        leaving.close()
        sweep()

    monkeypatch.setattr(temporal_reprojection.TemporalReprojection, "__init__", unsettled)
    monkeypatch.setattr(base, "run", run)
    monkeypatch.setattr(display, "open_headless", lambda size: base)
    monkeypatch.setattr(app, "open_window", lambda size: base)
    monkeypatch.setattr(app, "Viewer", fly_briefly)
    # A buffer has no keyboard. tests/cli/test_window.py has a real window.
    monkeypatch.setattr(app, "Controls", Untouched)
    # What `fly` does to its process must not outlast the test.
    monkeypatch.setattr(gc, "freeze", lambda: None)
    go_headless = screenshots.go_headless
    monkeypatch.setattr(
        screenshots,
        "go_headless",
        lambda size: leaving.callback(p3d.unload_prc_file, go_headless(size)),
    )
    yield SimpleNamespace(base=base, size=SIZE, clear=clear)
    clear()
