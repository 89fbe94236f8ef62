"""A scenario with a user's own land."""

import numpy as np
import pytest
from PIL import Image

from acron.core.errors import InputError
from acron.terrain import LandCover
from acron.world import World, load_scenario, load_world, save_scenario

ISLAND = """
[terrain]
height_map = "heights.png"
cover_map = "cover.png"
width_m = 20_000
height_range_m = [0, 1020]
"""


@pytest.fixture
def island(tmp_path):
    out = np.hypot(*np.mgrid[-1:1:101j, -1:1:101j])
    Image.fromarray((255 * (1 - out).clip(0, 1)).astype(np.uint8)).save(tmp_path / "heights.png")
    colours = np.where(out[..., None] < 1, (128, 128, 128), (0, 0, 255)).astype(np.uint8)
    Image.fromarray(colours).save(tmp_path / "cover.png")
    (tmp_path / "island.toml").write_text(ISLAND)
    return tmp_path / "island.toml"


def test_a_world_stands_on_the_maps_beside_its_scenario(island):
    world = World(load_scenario(island))
    below = world.sample([(5000, 0, 2000), (9000, 9000, 2000)]).surface
    assert below.above_ground_m == pytest.approx([1490, 2000], abs=5)
    assert below.land_cover.tolist() == [LandCover.ROCK, LandCover.WATER]
    assert world.snapshot.site_elevation_m == 1020
    assert world.scenario.camera.position_m[2] > 1100


def test_saved_worlds_and_scenarios_carry_their_maps(island, tmp_path):
    scenario = load_scenario(island)
    World(scenario).save(tmp_path / "world")
    save_scenario(scenario, tmp_path / "copy.toml")
    for name in ("heights.png", "cover.png"):
        (tmp_path / name).unlink()
    assert load_scenario(tmp_path / "copy.toml") == scenario
    assert load_world(tmp_path / "world").terrain.height_m(5000, 0) == pytest.approx(510, abs=5)


@pytest.mark.parametrize(
    ("overrides", "why"),
    [
        ({"terrain.height_map": "gone.png"}, r"terrain.height_map.*cannot read the map gone.png"),
        ({"terrain.width_m": "none"}, "terrain.width_m"),
        ({"terrain.height_range_m": "none"}, "terrain.height_map: has 8 bits"),
        ({"terrain.height_range_m": "0,8000"}, "centre_m"),
        ({"terrain.legend.red": "twon"}, "did you mean town"),
        ({"terrain.legend.red": "town"}, "terrain.cover_map: .* outside the legend"),
    ],
)
def test_a_mistake_names_its_key(island, overrides, why):
    with pytest.raises(InputError, match=why):
        load_scenario(island, overrides)
