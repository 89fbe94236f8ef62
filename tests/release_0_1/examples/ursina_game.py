"""A storm in an Ursina game. Drag with the right button to look round."""

from ursina import AmbientLight, DirectionalLight, EditorCamera, Entity, Sky, Ursina, camera, color

import acron

app = Ursina(development_mode=False, fullscreen=False)
Sky()
Entity(model="plane", scale=160, texture="grass", texture_scale=(8, 8), color=color.light_gray)
for step in range(6):
    height = 2 + step * 3 % 5
    place = (5 * step - 13, height / 2, 4 * (step % 3))
    paint = color.hsv(8 + 7 * step, 0.45, 1)
    Entity(model="cube", texture="brick", color=paint, position=place, scale=(3, height, 3))
DirectionalLight(shadows=True)
AmbientLight(color=color.gray)
EditorCamera(y=7, z=-8, rotation=(-13, 0, 0))
camera.fov = 80

weather = acron.attach(app)
app.run()
