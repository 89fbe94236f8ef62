import numpy as np
import pytest

from acron import World, load_scenario
from acron.core.errors import InputError
from acron.core.paths import ASSETS
from acron.viewer.model import Model
from acron.viewer.stage import Stage

HOUSE = ASSETS / "steading0.glb"


def test_a_model_stands_in_view_and_is_lit_by_the_weather(base):
    scenario = load_scenario("fair", {"terrain.kind": "flat", "site.clouds": "clear"})
    world, light = World(scenario), []
    pose = Model(HOUSE).stand(base.render, scenario)
    try:
        with Stage(base, world, "low") as stage:
            stage.place_camera(pose[:3], pose.bearing_deg, pose.pitch_deg)
            for hour in (13, 1):
                world.set_time(hour)
                world.step(0)
                stage.draw()
                light.append(stage.weather.buffers())
            base.render.find("model").hide()
            stage.draw()
            bare = stage.weather.buffers()
    finally:
        base.render.find("model").remove_node()
    covered = light[1]["depth_m"] < 0.99 * bare["depth_m"]
    assert 0.01 < covered.mean() < 0.5
    assert not covered[[0, -1]].any()
    day, night = (np.median(buffers["radiance"][covered]) for buffers in light)
    assert day > 1000 * night > 0


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (None, "cannot read the model"),
        (b"", "not a glTF 2 model"),
        (HOUSE.read_bytes()[:900], "not a glTF 2 model"),
        (b'{"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}', "has no mesh"),
    ],
    ids=["missing", "empty", "cut short", "no mesh"],
)
def test_a_bad_file_is_refused_by_name(tmp_path, content, complaint):
    if content is not None:
        (tmp_path / "barn.glb").write_bytes(content)
    with pytest.raises(InputError, match=r"barn\.glb") as refusal:
        Model(tmp_path / "barn.glb")
    assert complaint in str(refusal.value)
