"""A small game that has the weather added: `game.py simplepbr|plain PICTURE.png`.

It runs in a process of its own, since simplepbr cannot be taken out of a ShowBase again.
"""

import sys

from direct.showbase.ShowBase import ShowBase
from panda3d import core as p3d
from PIL import Image

import acron
from acron.screenshots import capture, go_headless

host, path = sys.argv[1:]
go_headless((640, 360))
base = ShowBase()
if host == "simplepbr":
    import simplepbr

    pipeline = simplepbr.init(msaa_samples=2, enable_shadows=False)
weather = acron.attach(base, "storm", "medium", threaded=False)
if host == "simplepbr":
    pipeline.max_lights = 4  # It recompiles, and wipes the scene's shader inputs.
    pipeline.msaa_samples = 0  # It rebuilds its buffers.
    base.task_mgr.step()


def square(parent, side_m, colour):
    maker = p3d.CardMaker("square")
    maker.set_frame(-side_m / 2, side_m / 2, -side_m / 2, side_m / 2)
    maker.set_has_normals(True)
    node = parent.attach_new_node(maker.generate())
    material = p3d.Material()
    material.base_color, material.roughness, material.metallic = colour, 0.9, 0.0
    material.ambient = material.diffuse = colour
    if host == "simplepbr":
        material.base_color = colour
    node.set_material(material)
    return node


square(base.render, 4000, (0.12, 0.16, 0.06, 1)).set_pos_hpr((0, 0, 200), (0, -90, 0))
for x_m, y_m in ((-40, 20), (-22, 45), (-90, 110)):
    box = base.render.attach_new_node("box")
    box.set_pos(x_m, y_m, 205)
    for turn in ((0, 0, 0), (90, 0, 0), (180, 0, 0), (270, 0, 0), (0, -90, 0)):
        side = square(box, 10, (0.6, 0.55, 0.45, 1))
        side.set_hpr(turn)
        side.set_y(side, -5)
pane = square(base.render, 9, (0.9, 0.05, 0.05, 0.45))
pane.set_pos_hpr((-9, 16, 207), (20, 0, 0))
pane.set_transparency(p3d.TransparencyAttrib.M_alpha)

base.disable_mouse()
base.camera.set_pos_hpr((0, 0, 206), (40, 14, 0))
base.camLens.set_fov(88, 57)
base.camLens.set_near_far(1, 3000)
Image.fromarray(capture(weather)).save(path)
weather.detach()
