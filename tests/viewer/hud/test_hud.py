import numpy as np
import pytest
from panda3d.core import Texture

from acron import World, load_scenario
from acron.viewer.hud.effects_panel import EffectsPanel
from acron.viewer.hud.instruments import SECTIONS
from acron.viewer.hud.readout import readout
from acron.viewer.input.free_camera import FreeCamera
from acron.viewer.input.weather_controls import WeatherControls
from acron.viewer.ui.panel import Panel


def read(world, weather_controls, position_m, lagging=False):
    camera = FreeCamera(world.terrain, position_m, 270, 0)
    title, rows = readout(world, weather_controls, camera, lagging, 29.6)
    return title, dict(rows)


def test_the_readout_gives_time_clock_weather_and_frame_rate():
    settings = {"start_hour_local": "09:05", "wind_from_deg": 90, "seconds_per_game_minute": 6}
    world = World(load_scenario("fair", {"site": settings, "terrain.kind": "flat"}))
    weather_controls = WeatherControls(world)
    title, rows = read(world, weather_controls, (0, 0, 10))
    assert title.split() == ["09:05", "15", "Jul"]
    assert rows["Clock"] == "10x"
    assert rows["Wind"].endswith("from E")
    assert rows["Rain"] == "none"
    assert rows["Height"] == "10 m, facing W"
    assert rows["Frames"] == "30 a second"

    weather_controls.toggle_rain((0, 0, 10))
    world.step(60)
    _, rows = read(world, weather_controls, (0, 0, 10), lagging=True)
    assert rows["Rain"] == "20.0 mm/h, manual"
    assert rows["Clock"] == "10x, lagging"

    weather_controls.toggle_pause()
    assert read(world, weather_controls, (0, 0, 10))[1]["Clock"] == "paused"


def test_the_readout_is_of_the_weather_at_the_camera():
    world = World(load_scenario("storm"))
    x_m, y_m, _ = world.snapshot.shafts[0]
    assert read(world, WeatherControls(world), (0, 0, 700))[1]["Rain"] == "none"
    assert read(world, WeatherControls(world), (x_m, y_m, 700))[1]["Rain"].endswith("mm/h")


def test_the_readout_names_a_report_and_what_it_leaves_out():
    world = World(load_scenario("storm", {"metar": "EGLL 151150Z 24005KT 9999 BKN/// 12/08 Q1010"}))
    rows = read(world, WeatherControls(world), (0, 0, 100))[1]
    assert (rows["METAR"], rows["Unknown"]) == ("EGLL 151150Z", "cloud base")


def luminance(base, background):
    """The window's relative luminance as WCAG defines it, top row first."""
    earlier = base.get_background_color()
    base.set_background_color(background, background, background)
    base.graphics_engine.render_frame()
    texture: Texture = base.win.get_screenshot()
    base.set_background_color(earlier)
    rgb = np.frombuffer(texture.get_ram_image_as("RGB"), np.uint8).reshape(360, 640, 3)[::-1] / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return linear @ (0.2126, 0.7152, 0.0722)


@pytest.mark.parametrize("background", [0.0, 1.0], ids=["night", "sunlit cloud"])
def test_a_panel_is_legible_in_its_corner(base, background):
    panel = Panel(base, anchor=(1, 1))
    try:
        panel.show("HHH lll", [("Visibility", "60 km"), ("Air", "20 °C")])
        picture = luminance(base, background)
    finally:
        panel.destroy()
    rows, columns = np.nonzero(np.abs(picture - background) > 1e-3)
    assert 340 < rows.max() < 359
    assert 620 < columns.max() < 639
    card = picture[rows.min() + 3 : rows.max() - 3, columns.min() + 3 : columns.max() - 3]
    assert (card.max() + 0.05) / (np.median(card) + 0.05) > 7  # WCAG's strictest contrast


def test_each_page_of_effects_leaves_most_of_a_small_window_clear(base):
    world, panel, texts = World(load_scenario("fair")), EffectsPanel(base, "O"), ""
    card = base.pixel2d.children[-1]
    try:
        for _ in range(5):
            panel.turn_page()
            panel.show(world, (0, 0, 230))
            assert (luminance(base, 1.0) < 0.99).mean() < 0.25
            texts += "".join(text.node().text for text in card.find_all_matches("**/+TextNode"))
    finally:
        card.remove_node()
    assert all(heading.upper() in texts for heading in SECTIONS)
