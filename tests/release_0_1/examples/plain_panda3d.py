"""A storm over Panda3D's sample pandas, with no shaders. R makes it rain, and W detaches."""

from direct.gui.OnscreenText import OnscreenText
from direct.showbase.ShowBase import ShowBase
from panda3d.core import CardMaker, SamplerState

import acron

MIPMAPS = SamplerState.FT_linear_mipmap_linear

base = ShowBase()
card = CardMaker("ground")
card.set_frame(-2000, 2000, -2000, 2000)
card.set_uv_range((0, 0), (400, 400))
card.set_has_normals(True)
ground = base.render.attach_new_node(card.generate())
ground.set_p(-90)
ground.set_texture(base.loader.load_texture("maps/envir-ground.jpg", minfilter=MIPMAPS))
for x, y, heading in ((-4, 9, 30), (5, 12, -40), (1, 22, 80)):
    panda = base.loader.load_model("models/panda-model")
    panda.reparent_to(base.render)
    panda.set_pos_hpr_scale((x, y, 0), (heading, 0, 0), (0.003, 0.003, 0.003))
base.disable_mouse()
base.camera.set_pos_hpr((0, 0, 1.7), (0, 12, 0))
base.camLens.set_fov(80)

weather = acron.attach(base)

news = OnscreenText(pos=(0, -0.92), fg=(1, 1, 1, 1), shadow=(0, 0, 0, 1), mayChange=True)
base.accept("acron-rain-start", news.setText, ["It is raining"])
base.accept("acron-rain-stop", news.setText, ["The rain has stopped"])
base.accept("acron-lightning", lambda strike, m: news.setText(f"Lightning {m / 1000:.1f} km away"))
base.accept("r", weather.world.set_manual_rain, [20])
base.accept("w", weather.detach)
base.run()
