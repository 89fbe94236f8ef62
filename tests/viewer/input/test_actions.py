import threading
import time
from unittest.mock import Mock

import pytest

from acron import World, load_scenario, load_world
from acron.viewer.input.actions import SAVED_WORLD, Actions
from acron.viewer.input.keys import load_keys
from acron.viewer.input.weather_controls import WeatherControls


@pytest.fixture
def viewer(base, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    world = World(load_scenario("fair"))
    session = Mock(world=world, weather_controls=WeatherControls(world))
    session.pilot.camera.position_m = (0, 0, 230)
    controls = Mock(keys=load_keys(), holds=lambda _: False)
    return session, Actions(base, session, controls, Mock(typing=False), Mock())


def run_until_saved(base):
    deadline_s = time.monotonic() + 60
    while base.task_mgr.hasTaskNamed("acron-saving"):
        assert time.monotonic() < deadline_s
        base.task_mgr.step()


def test_frames_go_on_while_a_save_waits_and_later_keys_stay_out_of_it(base, viewer):
    (session, actions), step_ends = viewer, threading.Event()
    world, save = session.world, session.world.save
    world.save = lambda path: step_ends.wait(10) and save(path)
    actions.press("save_world", "f5")
    actions.press("rain", "j")
    base.task_mgr.step()
    assert not SAVED_WORLD.exists()
    step_ends.set()
    run_until_saved(base)
    world.step(0)
    assert world.snapshot.manual_rain_mm_h == 20
    assert load_world(SAVED_WORLD).snapshot.manual_rain_mm_h is None


def test_leaving_waits_for_a_save(base, viewer, monkeypatch):
    session, actions = viewer
    save, found = session.world.save, []
    session.world.save = lambda path: time.sleep(0.1) or save(path)
    monkeypatch.setattr(base, "finalizeExit", lambda: found.append(SAVED_WORLD.exists()))
    actions.press("save_world", "f5")
    actions.quit()
    run_until_saved(base)
    assert found == [True]

    SAVED_WORLD.unlink()
    actions.press("save_world", "f5")
    actions.finish_saving()
    assert SAVED_WORLD.exists()
    run_until_saved(base)


def test_a_save_that_fails_says_why_and_keeps_the_world(base, viewer):
    session, actions = viewer
    SAVED_WORLD.mkdir()
    actions.press("save_world", "f5")
    actions.press("scenarios", "2")
    actions.quit()
    run_until_saved(base)
    session.toast.say.assert_called_once_with("cannot write quicksave.acron: it is a folder")
    session.open_scenario.assert_not_called()
