import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from acron import World, load_scenario, load_world
from acron.core.errors import InputError
from acron.viewer.capture.shot import opening_pose
from acron.viewer.editor.draft import Draft
from acron.viewer.editor.pages import Pages
from acron.viewer.input.pilot import Pilot
from acron.viewer.input.weather_controls import WeatherControls

DRIFTING = {"clouds.0.kind": "single", "effect_volumes.0.visibility_m": 200}


def session_of(name, keys=None):
    world = World(load_scenario(name, keys))
    pilot = Pilot(world, opening_pose(world.scenario))
    return SimpleNamespace(
        world=world, weather_controls=WeatherControls(world), pilot=pilot, loading=False
    )


def places_m(world):
    snapshot = world.snapshot
    heroes = [hero.origin_m[:2] for hero in snapshot.clouds.heroes]
    return np.array([*heroes, *(one[:2] for one in snapshot.volume_optics)])


def test_edits_move_nothing_however_late_they_are_taken_up(tmp_path):
    session, untouched = session_of("storm", DRIFTING), session_of("storm", DRIFTING).world
    draft, world = Draft(session), session.world
    opening_m = places_m(world)
    world.step(600)
    for cover in (0.3, 0.4):
        # The weather's thread is in the middle of a long step, so the edit misses it.
        held, world.carry_on = [], lambda *plan: held.append(plan)  # noqa: B023
        draft.change({"sky.high_cover": cover})
        world.step(200)
        World.carry_on(world, *held[0])
        world.step(0)
    untouched.step(1000)
    assert world.snapshot.clouds.sheets[-1].cover == 0.4
    assert len(opening_m) == 3
    assert (np.hypot(*(places_m(world) - opening_m).T) > 2000).all()
    assert places_m(world) == pytest.approx(places_m(untouched), abs=1)
    world.save(tmp_path / "edited.acron")
    assert places_m(load_world(tmp_path / "edited.acron")) == pytest.approx(places_m(world))


def test_many_edits_leave_a_storms_track_wet():
    session, untouched = session_of("storm"), session_of("storm").world
    draft, world = Draft(session), session.world
    passed_m = world.snapshot.shafts[0][:2]
    world.step(1500)
    for percent in range(20):
        draft.change({"sky.high_cover": percent / 100})
        world.step(3)
    untouched.step(1560)
    wanted = untouched.snapshot.ground(*passed_m).puddles
    assert wanted > 0.5
    assert world.snapshot.ground(*passed_m).puddles == pytest.approx(wanted, abs=0.01)


def test_a_growing_storm_goes_on_growing():
    session = session_of("fair", {"cells.0.mature_h": 12.5, "site.start_hour_local": 12})
    ((_, before),) = session.world.snapshot.storms
    Draft(session).change({"sky.high_cover": 0.5})
    session.world.step(0)
    ((_, after),) = session.world.snapshot.storms
    assert 0.1 < before.scale < 1
    assert (after.scale, after.strength) == pytest.approx((before.scale, before.strength))


def test_an_edit_does_not_wait_for_a_step():
    session, stepping, released = session_of("fair"), threading.Event(), threading.Event()

    def hold(direction, _):
        stepping.set()
        assert released.wait(10)
        return direction

    session.world._pending_commands.append(hold)
    with ThreadPoolExecutor(1) as pool:
        step = pool.submit(session.world.step, 60)
        assert stepping.wait(60)
        Draft(session).change({"sky.cover": 0.8})
        released.set()
        step.result()
    session.world.step(0)
    assert session.world.target.sky.cover == 0.8


def test_nothing_is_saved_or_rebuilt_from_a_world_that_is_being_replaced(tmp_path):
    session = session_of("fair")
    session.loading, draft = True, Draft(session)
    for edit in (draft.clear, draft.put_storm, lambda: draft.save(tmp_path / "stale.toml")):
        with pytest.raises(InputError, match="Wait"):
            edit()
    assert not any(tmp_path.iterdir())


def test_another_scenario_shows_its_own_source():
    session = session_of("fair")
    pages = Pages(session, Draft(session))
    pages._choose_source("metar")
    assert pages.source == "metar"
    session.world = World(load_scenario("night"))
    assert pages.source == "plan"
