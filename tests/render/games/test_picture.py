import shutil
import subprocess
import sys

import pytest

RESIZING = """
import random
from panda3d.core import WindowProperties
from acron.render import readings
from acron.viewer.display import open_window

base = open_window((320, 270))
base.set_background_color(1, 0, 0)
random.seed(1)
for _ in range(150):
    size = random.randint(100, 600), random.randint(100, 450)
    base.win.request_properties(WindowProperties(size=size))
    for _ in range(random.randint(0, 2)):
        base.task_mgr.step()
    assert readings.picture(base.win)[..., 0].max() == 255
"""


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_a_window_gives_its_picture_while_it_is_being_resized():
    subprocess.run(["xvfb-run", "-a", sys.executable, "-c", RESIZING], check=True, timeout=120)
