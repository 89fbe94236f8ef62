import dataclasses

import numpy as np
import pytest

from acron import World, load_scenario
from acron.viewer.hud.effects_panel import EffectsPanel
from acron.viewer.hud.instruments import SECTIONS, sections


@pytest.fixture(scope="module")
def world():
    return World(load_scenario("snow"))


def test_every_effect_has_a_reading_and_every_game_index_a_star(world):
    labels = {name: label for part in SECTIONS.values() for name, (label, _) in part.items()}
    for name in world.effects(world.sample([(0, 0, 202)])):
        if "index" in name:
            assert labels[name].endswith("*") == (name != "uv_index")
        assert name in labels


@pytest.mark.parametrize(
    ("units", "expected"),
    [
        ("metric", ["1,524 m", "1,013.2 hPa", "10.3 m/s", "360°", "5.1 m/s", "4.8 km"]),
        ("aviation", ["5,000 ft", "29.92 inHg", "20 kt", "360°", "1,000 ft/min", "3.0 SM"]),
    ],
)
def test_units(world, units, expected):
    here = dataclasses.replace(
        world.sample((0, 0, 1524)),
        pressure_hpa=1013.24,
        wind_mps=np.array([0, -10.289, 5.08]),
        visibility_m=4828,
    )
    rows = dict(sections(here, {}, units)["Weather"])
    labels = "Altitude", "Pressure", "Wind", "Wind from", "Lift", "Visibility"
    assert [rows[label] for label in labels] == expected


def test_every_page_fits_a_small_window_in_either_units(base, world):
    panel = EffectsPanel(base, "O")
    card = base.pixel2d.children[-1]
    try:
        for units in ("metric", "aviation"):
            panel.cycle()
            assert panel.units == units
            shown = ""
            for _ in SECTIONS:
                panel.turn_page()
                panel.show(world, (0, 0, 9000))
                low, high = card.get_tight_bounds()
                assert 0 <= low.x < high.x <= 640
                assert low.z >= -360
                shown += "".join(part.node().text for part in card.find_all_matches("**/+TextNode"))
            assert "Without oxygen" in shown
            assert (" kt" in shown) == (units == "aviation")
        panel.cycle()
        assert panel.units is None
    finally:
        card.remove_node()
