"""A cloud built by hand: a ring of billows round a tower, in a clear evening sky."""

import math

from direct.showbase.ShowBase import ShowBase

import acron
from acron.atmosphere import CloudVolume

volume = CloudVolume((7000, 7000, 4500), 96, 96, 64)  # metres, then voxels
volume.floor = 400  # a flat base
for step in range(12):
    turn = math.tau * step / 12
    middle = (3500 + 2300 * math.cos(turn), 3500 + 2300 * math.sin(turn), 700)
    volume.add_sphere(middle, 800 + 90 * (step * 5 % 4))
for step in range(5):
    volume.add_sphere((3500 + 250 * (-1) ** step, 3500, 900 + 620 * step), 1500 - 130 * step)
volume.voxelize()
volume.origin = (-3500, 5500, 1000)  # its lowest corner: east, north and above the sea

clear = {"sky.cover": 0, "terrain.kind": "flat", "site.start_hour_local": "19:00"}
base = ShowBase()
base.disable_mouse()
base.camera.set_pos_hpr((0, 0, 30), (0, 15, 0))
base.camLens.set_fov(70)

weather = acron.attach(base, acron.load_scenario("fair", clear))
weather.world.add_volume(volume)
base.run()
