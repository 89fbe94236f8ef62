"""Plays an example with no window: `play.py EXAMPLE.py FOLDER [FRAMES] [WIDTH]`.

It leaves there the frames before `attach`, with the weather, and after `detach`, and the buffers.
"""

import functools
import runpy
import sys
from pathlib import Path

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d.core import Filename

import acron
from acron.screenshots import go_headless

example, folder = Path(sys.argv[1]), Path(sys.argv[2])
frames, width = map(int, sys.argv[3:] or (3, 320))
size = width, width * 9 // 16
go_headless(size)
if "ursina" in example.name:
    import ursina

    ursina.Ursina = functools.partial(ursina.Ursina, window_type="offscreen", size=size)
ShowBase.run = lambda base: None


def save(base, name, steps):
    for _ in range(steps):
        base.task_mgr.step()
    base.win.save_screenshot(Filename.from_os_specific(str(folder / f"{name}.png")))


def attach(base, *arguments):
    save(base, "before", 4)
    return acron.Weather(base, *arguments)


acron.attach = attach
game = runpy.run_path(str(example), run_name="__main__")
base, weather = game.get("base") or game["app"], game["weather"]
base.task_mgr.step()
# A cloud that is added to a running world appears once another thread has lit it.
while weather.buffers()["cloud_opacity"].max() < 0.9:
    base.task_mgr.step()
save(base, "attached", frames)
np.savez(folder / "buffers.npz", **weather.buffers())
weather.detach()
save(base, "detached", 4)
