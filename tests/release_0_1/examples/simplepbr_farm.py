"""A glTF farm under simplepbr, whose sun lends its shadows to the weather's."""

import simplepbr
from direct.showbase.ShowBase import ShowBase
from panda3d.core import CardMaker, DirectionalLight, Filename, Material

import acron
from acron.core.paths import ASSETS

base = ShowBase()
simplepbr.init(max_lights=1)  # With more, its shadows crash Mesa's software renderer.

farm = base.loader.load_model(Filename.from_os_specific(str(ASSETS / "farm.glb")))
farm.reparent_to(base.render)

card = CardMaker("ground")
card.set_frame(-5000, 5000, -5000, 5000)
card.set_has_normals(True)
ground = base.render.attach_new_node(card.generate())
ground.set_p(-90)
grass = Material()
grass.base_color, grass.roughness, grass.metallic = (0.09, 0.13, 0.035, 1), 1.0, 0.0
ground.set_material(grass)

sun = base.render.attach_new_node(DirectionalLight("sun"))
sun.set_hpr(-60, -40, 0)
sun.node().set_shadow_caster(True, 2048, 2048)
sun.node().get_lens().set_film_size(160)
sun.node().get_lens().set_near_far(-150, 150)
base.render.set_light(sun)

base.disable_mouse()
base.camera.set_pos_hpr((22, -52, 7), (25, 14, 0))
base.camLens.set_fov(80)

weather = acron.attach(base)  # after simplepbr.init
base.run()
