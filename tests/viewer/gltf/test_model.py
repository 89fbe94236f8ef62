import base64
import json
import struct

import numpy as np
import pytest

from acron import World, load_scenario
from acron.core.errors import InputError
from acron.core.paths import ASSETS
from acron.viewer.demo_scene import DemoScene
from acron.viewer.gltf.model import UserModel

HOUSE = ASSETS / "steading0.glb"


def test_a_model_stands_in_view_and_is_lit_by_the_weather(base):
    scenario = load_scenario("fair", {"terrain.kind": "flat", "site.clouds": "clear"})
    world, light = World(scenario), []
    pose = UserModel(HOUSE).place(base.render, scenario)
    try:
        with DemoScene(base, world, "low") as scene:
            scene.place_camera(pose[:3], pose.bearing_deg, pose.pitch_deg)
            for hour in (13, 1):
                world.set_time(hour)
                world.step(0)
                scene.draw()
                light.append(scene.weather.buffers())
            base.render.find("model").hide()
            scene.draw()
            bare = scene.weather.buffers()
    finally:
        base.render.find("model").remove_node()
    covered = light[1]["depth_m"] < 0.99 * bare["depth_m"]
    assert 0.01 < covered.mean() < 0.5
    assert not covered[[0, -1]].any()
    day, night = (np.median(buffers["radiance"][covered]) for buffers in light)
    assert day > 1000 * night > 0


def wall(folder, alpha_mode, alpha, east_scale=1):
    corners = base64.b64encode(struct.pack("<9f", -2, 0, 0, 2, 0, 0, 0, 4, 0)).decode()
    paint = {"baseColorFactor": [1, 0, 0, alpha]}
    parts = {
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "scale": [east_scale, 1, 1]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"alphaMode": alpha_mode, "pbrMetallicRoughness": paint}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": f"data:application/octet-stream;base64,{corners}"}],
    }
    (folder / "wall.gltf").write_text(json.dumps(parts))
    return UserModel(folder / "wall.gltf")


def test_parts_are_cut_out_blended_and_mirrored_as_gltf_says(base, tmp_path):
    scenario = load_scenario("fair", {"terrain.kind": "flat", "site.clouds": "clear"})
    pose = wall(tmp_path, "OPAQUE", 0).place(base.render, scenario)

    def seen(*changes):
        if changes:
            wall(tmp_path, *changes).place(base.render, scenario)
        scene.draw()
        base.render.find_all_matches("model").detach()
        return scene.weather.buffers()["radiance"][270, 320]

    with DemoScene(base, scenario, "low") as scene:
        scene.place_camera(pose[:3], pose.bearing_deg, pose.pitch_deg)
        red, grass = seen(), seen()
        assert red[0] > 5 * red[1]
        assert grass[0] < grass[1]
        assert seen("MASK", 0.6) == pytest.approx(red, rel=0.02)
        assert seen("MASK", 0.4) == pytest.approx(grass, rel=0.02)
        assert seen("BLEND", 0.5) == pytest.approx((red + grass) / 2, rel=0.05)
        assert seen("OPAQUE", 1, -1) == pytest.approx(red, rel=0.02)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (None, "cannot read the model"),
        (b"", "not a glTF 2 model"),
        (b"Kaydara FBX Binary  \0\x1a\0\xe8", "export it as .glb"),
        (HOUSE.read_bytes()[:900], "not a glTF 2 model"),
        (b'{"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}', "has no mesh"),
    ],
    ids=["missing", "empty", "another format", "cut short", "no mesh"],
)
def test_a_bad_file_is_refused_by_name(tmp_path, content, complaint):
    if content is not None:
        (tmp_path / "barn.glb").write_bytes(content)
    with pytest.raises(InputError, match=r"barn\.glb") as refusal:
        UserModel(tmp_path / "barn.glb")
    assert complaint in str(refusal.value)
