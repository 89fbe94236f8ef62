"""Compares each view of `views.toml` with its reference, as an eye would.

`pytest tests/screenshots --renew` rewrites the references. Look at every one that changes.
"""

import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import acron
from acron.render.gpu import llvmpipe
from acron.render.gpu.uniforms import Uniforms
from acron.render.inputs import ShaderInputs
from acron.screenshots import assert_matches, render_view
from acron.viewer import scenery
from acron.viewer.demo_scene import DemoScene
from acron.world import snapshot

pytest.importorskip("flip_evaluator")

HERE = Path(__file__).parent
VIEWS = tomllib.loads((HERE / "views.toml").read_text("utf-8"))
FRAME_S = 1 / 30


def draw_scene(base, view):
    world = acron.World(acron.load_scenario(view["scenario"], view.get("set")))
    world.set_manual_rain(view.get("rain_mm_h"))
    world.step(view.get("after_s", 0))
    if view.get("strike"):
        world.step(next(s.time_s for s in world.snapshot.strikes(0, 900) if s.to_ground) + 0.02)
    if "flight" not in view:
        camera = view.get("camera", [])
        return Image.fromarray(render_view(base, world, "medium", camera[:5], *camera[5:]))
    with DemoScene(base, world, "medium") as demo_scene:
        for frame in range(30):
            pose = view["camera"] + frame * FRAME_S * np.array(view["flight"])
            demo_scene.place_camera(pose[:3], *pose[3:])
            world.step(FRAME_S * world.time_scale)
            demo_scene.draw(FRAME_S)
        return Image.fromarray(demo_scene.weather.picture())


@pytest.fixture
def draw(base, tmp_path):
    """Return a function that draws a view, halved to keep references small and hide rounding."""

    def draw_view(name):
        view = VIEWS[name]
        if "host" not in view:
            return draw_scene(base, view).reduce(2)
        path = tmp_path / "game.png"
        subprocess.run([sys.executable, HERE / "game.py", view["host"], path], check=True)
        return Image.open(path).reduce(2)

    return draw_view


def compare(name, picture, failures, renew=False):
    reference = HERE / "references" / f"{name}.png"
    assert_matches(picture, reference, shows=VIEWS[name]["shows"], failures=failures, renew=renew)


@pytest.mark.parametrize("name", VIEWS)
def test_view_matches_its_reference(draw, name, pytestconfig):
    compare(name, draw(name), HERE / "failures", pytestconfig.getoption("--renew"))


@pytest.mark.parametrize("name", ["opening", "manual_rain", "lightning", "rainbow", "cold_front"])
def test_view_matches_with_the_shaders_as_a_gpu_gets_them(draw, name, monkeypatch):
    monkeypatch.setattr(llvmpipe, "is_driver", lambda gsg: False)
    monkeypatch.setattr(scenery, "is_software", lambda renderer: False)
    for rewrite in ("hoist_uniforms", "uniforms_as_varyings"):  # so that any use of them fails
        monkeypatch.delattr(llvmpipe, rewrite)
    compare(name, draw(name), HERE / "failures" / "as_on_a_gpu")


def pin_uniform(monkeypatch, name, value):
    write = Uniforms.set
    monkeypatch.setattr(
        Uniforms, "set", lambda self, **values: write(self, **values | {name: value})
    )


def zero_ground(monkeypatch, *fields):
    ground_of = snapshot.ground_of

    def cut_off(*arguments):
        return ground_of(*arguments)._replace(**dict.fromkeys(fields, 0.0))

    monkeypatch.setattr(snapshot, "ground_of", cut_off)


def drop_heroes(monkeypatch):
    set_clouds = ShaderInputs.set_clouds

    def without_heroes(self, clouds, volumes, view):
        emptied = replace(volumes, heroes={}, layout=volumes.layout._replace(corners=()))
        return set_clouds(self, clouds, emptied, view)

    monkeypatch.setattr(ShaderInputs, "set_clouds", without_heroes)


CUTS = {
    "sun": ("sunset", lambda patch: pin_uniform(patch, "acron_to_light", (0.0, -0.6, 0.8))),
    "fog": ("fog", lambda patch: pin_uniform(patch, "acron_fog", (0.0, 0.0, 1.0))),
    "wetness": ("wet_yard", lambda patch: zero_ground(patch, "wetness")),
    "storm darkness": ("storm_arrives", lambda patch: zero_ground(patch, "storm_darkness")),
    "hero volume": ("opening", drop_heroes),
}


@pytest.mark.parametrize("part", CUTS)
def test_comparison_fails_when_a_part_is_disconnected(draw, part, monkeypatch, tmp_path):
    name, disconnect = CUTS[part]
    disconnect(monkeypatch)
    with pytest.raises(AssertionError, match="differs from the picture"):
        compare(name, draw(name), tmp_path)
    assert Image.open(tmp_path / f"{name}.png").size == (960, 180)
