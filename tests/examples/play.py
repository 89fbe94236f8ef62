"""Plays an example with no window: `play.py EXAMPLE.py FOLDER [FRAMES] [WIDTH]`.

It leaves there the last frame, its buffers, and the frame after `detach`.
"""

import functools
import runpy
import sys
from pathlib import Path

import numpy as np
from direct.showbase.ShowBase import ShowBase
from PIL import Image

from acron.screenshots import go_headless

example, folder = Path(sys.argv[1]), Path(sys.argv[2])
frames, width = map(int, sys.argv[3:] or (3, 320))
size = width, width * 9 // 16
go_headless(size)
if "ursina" in example.name:
    import ursina

    ursina.Ursina = functools.partial(ursina.Ursina, window_type="offscreen", size=size)
ShowBase.run = lambda base: None

game = runpy.run_path(str(example), run_name="__main__")
base, weather = game.get("base") or game["app"], game["weather"]
for _ in range(frames):
    base.task_mgr.step()
# A cloud that is added to a running world appears once another thread has lit it.
while weather.buffers()["cloud_opacity"].max() < 0.9:
    base.task_mgr.step()
base.task_mgr.step()
Image.fromarray(weather.picture()).save(folder / "attached.png")
np.savez(folder / "buffers.npz", **weather.buffers())
weather.detach()
base.task_mgr.step()
Image.fromarray(weather.picture()).save(folder / "detached.png")
