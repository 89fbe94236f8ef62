"""A storm over Panda3D's own sample scene, with no shaders. R makes it rain, and W detaches."""

from direct.gui.OnscreenText import OnscreenText
from direct.showbase.ShowBase import ShowBase

import acron

base = ShowBase()
scene = base.loader.load_model("models/environment")
scene.reparent_to(base.render)
scene.set_scale(0.25)
scene.set_pos(-8, 42, 0)
base.disable_mouse()
base.camera.set_pos_hpr((-30, 0, 22), (140, 10, 0))
base.camLens.set_fov(80)

weather = acron.attach(base)

news = OnscreenText(pos=(0, -0.92), fg=(1, 1, 1, 1), shadow=(0, 0, 0, 1), mayChange=True)
base.accept("acron-rain-start", news.setText, ["It is raining"])
base.accept("acron-rain-stop", news.setText, ["The rain has stopped"])
base.accept("acron-lightning", lambda strike, m: news.setText(f"Lightning {m / 1000:.1f} km away"))
base.accept("r", weather.world.set_manual_rain, [20])
base.accept("w", weather.detach)
base.run()
