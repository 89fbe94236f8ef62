from types import SimpleNamespace

import pytest

from acron import World, load_scenario
from acron.viewer.editor.editor import ScenarioEditor
from acron.viewer.input.weather_controls import WeatherControls
from tests.sources.hourly.files import open_meteo_json, parsed

HOURLY = {"weather": parsed(open_meteo_json(temperature_2m=9))}


@pytest.mark.parametrize("keys", [{"sky.high_cover": 0}, {"climate": "polar"}, HOURLY], ids=str)
def test_every_page_fits_a_small_window_and_leaves_no_nodes(base, keys):
    world = World(load_scenario("fair", keys))
    session = SimpleNamespace(
        world=world,
        weather_controls=WeatherControls(world),
        toast=SimpleNamespace(say=pytest.fail),
        scene=SimpleNamespace(weather=SimpleNamespace(quality="low")),
        open_scenario=None,
        set_quality=None,
    )
    before, editor = list(base.pixel2d.children), ScenarioEditor(base, session)
    editor.show()
    for tab in editor.form.rows[0]:
        tab.press()
        editor.show()
        boxes = [widget.box for row in editor.form.rows for widget in row]
        assert max(box.left + box.width for box in boxes) < 640 / 2
        assert max(box.top + box.height for box in boxes) < 360
    editor.hide()
    assert list(base.pixel2d.children) == before
