import shutil
import subprocess
import sys

import pytest

RESIZING = """
import random
from panda3d.core import WindowProperties
from acron.render.gpu import readback
from acron.viewer.display import open_window

base = open_window((320, 270))
base.set_background_color(1, 0, 0)
random.seed(1)
for _ in range(150):
    size = random.randint(100, 600), random.randint(100, 450)
    base.win.request_properties(WindowProperties(size=size))
    for _ in range(random.randint(0, 2)):
        base.task_mgr.step()
    assert readback.picture(base.win)[..., 0].max() == 255
"""

REOPENING = """
import acron, pytest
from direct.showbase.ShowBase import ShowBase
from panda3d.core import load_prc_file_data

load_prc_file_data("", "win-size 96 64\\naudio-library-name null")
load_prc_file_data("", "framebuffer-multisample 1\\nmultisamples 4")
base = ShowBase()
assert base.win.get_fb_properties().multisamples > 1
weather = acron.attach(base, "fair", "low", threaded=False)
weather.converge()
before = weather.picture()
base.open_main_window(keepCamera=True)
weather.converge()
assert before.std() > 20 and (weather.picture() == before).all()
base.close_window(base.win)
weather.draw()
assert base.graphics_engine.get_num_windows() == 0
with pytest.raises(acron.AcronError, match="closed"):
    weather.picture()
"""

pytestmark = pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")


def play(game):
    subprocess.run(["xvfb-run", "-a", sys.executable, "-c", game], check=True, timeout=300)


def test_a_window_gives_its_picture_while_it_is_being_resized():
    play(RESIZING)


def test_the_weather_follows_a_multisampled_window_that_is_reopened_and_closed():
    play(REOPENING)
