import dataclasses
import threading
import time

import numpy as np
import pytest

from acron import World, load_scenario
from acron.viewer.input.free_camera import FreeCamera
from acron.viewer.map import data as map_data
from acron.viewer.map.card import MapCard
from acron.viewer.map.data import sample_map_data
from acron.viewer.map.draw import FRONTS, draw_map


@pytest.fixture(scope="module")
def world():
    return World(load_scenario("storm"))


@pytest.fixture(scope="module")
def found(world):
    return sample_map_data(world, (0.0, 0.0, 1000.0), 25_000.0)


def test_the_map_has_the_storm_in_its_place_with_north_at_the_top(world, found):
    x_m, y_m, _ = world.snapshot.shafts[0]
    page = np.asarray(draw_map(found, 200, 11), int)[:200]
    red, green, blue = np.moveaxis(page, -1, 0)
    heavy_rain, lift = (blue > green + 70) & (red > green), (red > blue + 110)
    for painted in (heavy_rain, lift):
        rows, columns = np.nonzero(painted)
        assert 250 * (columns.mean() - 100) == pytest.approx(x_m, abs=1500)
        assert 250 * (100 - rows.mean()) == pytest.approx(y_m, abs=1500)
    assert found.cloud_depth.flat[found.rain_mm_h.argmax()] > 20


@pytest.mark.parametrize("kind", FRONTS)
@pytest.mark.parametrize("heading_deg", [0, 180])
def test_a_front_has_its_marks_on_the_side_that_it_moves_to(found, kind, heading_deg):
    front = kind, np.array([(-3e4, 0), (3e4, 0)]), heading_deg
    page = np.asarray(draw_map(dataclasses.replace(found, fronts=(front,)), 200, 11))[:200]
    rows, _ = np.nonzero((page == FRONTS[kind]).all(axis=-1))
    assert (rows.min() < 96, rows.max() > 103) == (heading_deg == 0, heading_deg == 180)


def test_no_frame_waits_for_the_map(base, world, found, monkeypatch):
    released, threads = threading.Event(), []

    def slow_sampling(*_):
        threads.append(threading.current_thread())
        released.wait(60)
        return found

    monkeypatch.setattr(map_data, "sample_map_data", slow_sampling)
    card, camera = MapCard(base), FreeCamera(world.terrain, (0, 0, 1000), 0, 0)
    card.cycle()
    try:
        for _ in range(3):
            card.show(world, camera)
        assert base.pixel2d.find("map").is_hidden()
        released.set()
        deadline_s = time.monotonic() + 60
        while base.pixel2d.find("map").is_hidden():
            assert time.monotonic() < deadline_s
            time.sleep(0.01)
            card.show(world, camera)
    finally:
        base.pixel2d.find("map").remove_node()
    assert len(threads) == 1
    assert threads[0] is not threading.main_thread()
