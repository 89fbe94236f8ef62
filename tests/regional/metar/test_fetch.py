"""Live reports, from the loopback service of conftest.py."""

import re
import ssl
import time
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import pytest
import trustme
import truststore
from click.testing import CliRunner

from acron.cli import commands
from acron.core.errors import InputError
from acron.regional import FetchError, fetch_metar
from acron.regional.metar import fetch
from acron.world import Scenario, World, load_scenario, load_world
from acron.world.live_metar import reports as live_reports

FAIR = "METAR KDEN 151753Z 27010KT 10SM FEW080 25/05 A3001\n"
STORM = "SPECI KDEN 151820Z 36020KT 2SM +TSRA BKN025CB 16/14 A3005\n"
FOG = "SPECI KDEN 151950Z 00000KT 1/4SM FG VV002 12/12 A3005\n"
NEXT = "METAR KCOS 151754Z 09020KT 3SM RA OVC010 09/08 A2980\n"


@pytest.fixture
def wait(monkeypatch):
    """Puts the fetcher's clock forward. It stands still otherwise, however slow the machine is."""
    skipped = [time.monotonic()]
    clock = SimpleNamespace(monotonic=lambda: sum(skipped))
    monkeypatch.setattr(fetch, "time", clock)
    return skipped.append


@pytest.fixture
def world(service, wait):
    service.body = FAIR
    return World(load_scenario("storm", {"metar": "kden"}))


def step_until(world, done):
    for _ in range(2000):
        world.step(0)
        if done():
            return
        time.sleep(0.005)
    raise AssertionError("it never happened")


def deliver(text, world, service, wait):
    service.body, revision = text, world.snapshot.revision
    wait(301)
    step_until(world, lambda: world.snapshot.revision > revision)


def present(state):
    """All but the day's extremes, which look ahead."""
    return replace(state, day_low_c=0, day_high_c=0)


def test_it_takes_the_stations_newest_report(service):
    service.body = STORM + FAIR + FOG.replace("KDEN", "KAPA")
    assert fetch_metar("kden").report.weather == ("+TSRA",)
    ((path, agent),) = service.requests
    assert path == "/metar?ids=KDEN"
    assert agent == "panda3d-acron"


@pytest.mark.parametrize(
    ("response", "why"),
    [
        ({"status": 204}, "no recent report"),
        ({"status": 429}, "429"),
        ({"body": "<html>Sign in</html>"}, "found no METAR"),
        ({"body": "KDEN 151753Z NIL"}, "no weather"),
        ({"body": FAIR.replace("KDEN", "KAPA")}, "about KAPA"),
        ({"status": 400, "body": '{"status":"error"}'}, "400"),
        ({"body": FAIR * 1300}, "over 64 KiB"),
        ({"body": FAIR[:30], "missing_bytes": 20}, "cut short"),
    ],
)
def test_a_bad_response_is_named(service, response, why):
    vars(service).update(response)
    with pytest.raises(FetchError, match=why):
        fetch_metar("KDEN")


def test_a_service_is_trusted_by_the_systems_certificates(service, monkeypatch):
    authority, served = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(served)
    service.tls, service.body = served, FAIR
    url = f"https://127.0.0.1:{service.server_port}/"
    with pytest.raises(FetchError, match=r"(?i)certificate"):
        fetch_metar("KDEN", url)

    # A test may not add to the system's store, so it adds to what truststore takes from there.
    system = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.configure_trust(system)
    monkeypatch.setattr(truststore, "SSLContext", lambda _: system)
    assert fetch_metar("KDEN", url).report.title == "KDEN 151753Z"


def test_a_trickle_does_not_outlast_the_limit(service):
    service.body, service.s_per_byte = FAIR, 0.05
    with pytest.raises(FetchError, match=r"no response in 0\.2 s"):
        fetch_metar("KDEN", timeout_s=0.2)


def test_nothing_is_fetched_unless_asked(service, wait, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "KDEN").write_text(FAIR)
    for overrides in ({}, {"metar": FAIR}, {"metar": "KDEN"}):
        world = World(load_scenario("fair", overrides))
        wait(1000)
        world.step(1)
        assert world._metar.live is None  # a request would come later, from another thread
    with pytest.raises(InputError, match="DATA is not in the list"):
        load_scenario("fair", {"metar": "data"})
    assert service.requests == []


def test_steps_go_on_while_the_service_hangs_and_the_weather_stays(world, service, wait):
    world.step(60)
    assert len(service.requests) == 1
    service.open.clear()
    wait(301)
    step_until(world, lambda: len(service.requests) == 2)
    world.step(3600)
    assert world.snapshot.metar_failure is None  # it is still waiting
    wait(11)
    world.step(3600)
    assert "no response" in world.snapshot.metar_failure
    assert world.snapshot.metar.title == "KDEN 151753Z"
    assert world.snapshot.site.air_c == pytest.approx(25, abs=1)

    service.open.set()
    deliver(FOG, world, service, wait)
    assert world.snapshot.metar_failure is None


def test_new_reports_blend_in_with_their_storms(world, service, wait):
    before = world.snapshot.site
    deliver(STORM, world, service, wait)
    assert present(world.snapshot.site) == present(before)
    air_c = [before.air_c]
    for _ in range(180):
        world.step(10)
        air_c.append(world.snapshot.site.air_c)
    assert max(abs(a - b) for a, b in pairwise(air_c)) < 0.2
    assert air_c[-1] == pytest.approx(16, abs=1)
    world.step(600)
    assert world.snapshot.site.rain_mm_h > 7.6
    assert world.snapshot.strikes(1800, 2400)
    assert world.snapshot.ground(500, 0).wetness > 0.9 > world.snapshot.ground(20_000, 0).wetness

    before = world.snapshot.site
    deliver(FOG, world, service, wait)
    assert present(world.snapshot.site) == present(before)
    world.step(3000)
    assert world.snapshot.storms == ()
    assert world.snapshot.site.visibility_m == pytest.approx(402, abs=1)


def test_an_older_report_is_not_taken_up(world, service, wait):
    service.body = FOG.replace("151950Z", "151650Z")
    wait(301)
    step_until(world, lambda: len(service.requests) == 2 and world._metar.live._fetch is None)
    world.step(3600)
    assert world.snapshot.site.visibility_m > 16_000


def test_a_correction_is_taken_up_and_not_given_up(world, service, wait):
    deliver(FAIR.replace("METAR", "METAR COR").replace("10SM", "2SM"), world, service, wait)
    service.body = FAIR
    wait(301)
    step_until(world, lambda: len(service.requests) == 3 and world._metar.live._fetch is None)
    world.step(3600)
    assert world.snapshot.site.visibility_m == pytest.approx(3219, abs=1)


def test_the_command_line(service):
    arguments = ["forecast", "--hours", "0", "--metar", "KDEN"]
    service.status = 503
    failed = CliRunner().invoke(commands, arguments)
    assert failed.exit_code == 1
    assert "cannot fetch the METAR of KDEN" in failed.stderr
    service.status, service.body = 200, FAIR.replace("A3001", "A////")
    done = CliRunner().invoke(commands, arguments)
    assert done.exit_code == 0
    assert "Denver International" in done.stderr
    assert "Unknown, and so guessed: pressure" in done.stderr
    assert len(service.requests) == 2


def test_a_saved_world_keeps_its_live_reports_and_goes_on_fetching(world, service, wait, tmp_path):
    world.set_time(4.1)
    world.step(100)
    deliver(STORM, world, service, wait)
    world.step(2000)
    world.save(tmp_path / "world")
    asked = len(service.requests)
    loaded = load_world(tmp_path / "world")
    assert len(service.requests) == asked
    for each in (world, loaded):
        each.step(700)
    for each in (world, loaded):
        deliver(FOG, each, service, wait)
    for step_s in (0, 3000):
        world.step(step_s)
        loaded.step(step_s)
        assert loaded.snapshot.site == world.snapshot.site
        assert loaded.snapshot.ground(500, 0) == world.snapshot.ground(500, 0)
    assert loaded.snapshot.site.rain_total_mm > 1
    assert loaded.snapshot.site.visibility_m < 500


@pytest.mark.parametrize("saved", [False, True])
def test_an_edit_keeps_the_live_reports_and_the_time_of_the_next_fetch(
    world, service, wait, tmp_path, saved
):
    deliver(FOG, world, service, wait)
    world.step(86_400 + 100)
    if saved:
        world.save(tmp_path / "world")
        world = load_world(tmp_path / "world")
    now, site = world.snapshot.local_time, world.target.site
    opening = {"year": now.year, "month": now.month, "day": now.day, "start_hour_local": now.time()}
    edited = Scenario(metar=world.target.metar, site=dict(site) | opening, cells=[{"mature_h": 40}])
    wait(200)
    world.carry_on(edited, world.snapshot.site.sim_s)
    world.spawn_storm((90_000, 0), depth_m=2000, body_radius_m=2000, anvil=0)
    world.step(0)
    assert world.snapshot.metar.title == "KDEN 151950Z"
    assert world.snapshot.site.visibility_m == pytest.approx(402, abs=1)

    service.body, revision = FAIR.replace("151753Z", "152053Z"), world.snapshot.revision
    wait(101)
    step_until(world, lambda: world.snapshot.revision > revision)
    assert world.snapshot.metar.title == "KDEN 151950Z"
    world.step(1800)
    assert world.snapshot.metar.title == "KDEN 152053Z"


def test_a_world_made_from_a_scenario_that_was_loaded_long_ago_fetches_at_once(
    world, service, wait
):
    service.body = FOG
    wait(301)
    again = World(world.scenario)
    step_until(again, lambda: again.snapshot.revision > 0)
    again.step(1800)
    assert again.snapshot.metar.title == "KDEN 151950Z"


def test_old_reports_are_dropped_and_leave_the_weather_as_it_is(world, service, wait, monkeypatch):
    worlds = {200: world, 2: World(world.scenario)}
    for hour, text in enumerate([STORM, FOG, STORM, FAIR, STORM, FOG, STORM], 10):
        for kept, each in worlds.items():
            monkeypatch.setattr(live_reports, "_KEPT_REPORTS", kept)
            deliver(re.sub(r"\d{6}Z", f"16{hour}00Z", text), each, service, wait)
            each.step(50_000)
    whole, pruned = worlds.values()
    assert len(pruned._simulation.blend.command_state.entries[0].received) == 3
    assert pruned.snapshot.site == whole.snapshot.site
    assert pruned.snapshot.ground(500, 0) == whole.snapshot.ground(500, 0)


def test_a_blend_to_a_live_station_follows_it_and_one_away_stops(world, service, wait):
    other = World(load_scenario("fair"))
    other.blend_to(world.scenario, 60)
    other.step(60)
    deliver(FOG, other, service, wait)
    other.step(1800)
    assert other.snapshot.metar.title == "KDEN 151950Z"
    other.blend_to("fair", 60)
    other.step(60)
    assert (other._metar.live, other.snapshot.metar) == (None, None)


def test_a_route_blends_to_the_next_station_and_follows_it(world, service, wait):
    world.step(600)
    before = world.snapshot
    service.body = NEXT
    service.open.clear()
    world.blend_to_station("kcos", 600)
    world.step(300)
    assert world.snapshot.site.air_c == 25

    service.open.set()
    step_until(world, lambda: world.target.name == "KCOS")
    air_c = [world.snapshot.site.air_c]
    for _ in range(60):
        world.step(10)
        air_c.append(world.snapshot.site.air_c)
    now = world.snapshot
    assert (air_c[0], air_c[30], air_c[-1]) == pytest.approx((25, 17, 9))
    assert (now.site.visibility_m, now.metar.station) == (pytest.approx(4828, abs=1), "KCOS")
    assert now.site_elevation_m == before.site_elevation_m
    assert (now.local_time - before.local_time).total_seconds() == 900

    service.body = NEXT.replace("1754Z", "1854Z").replace("09/08", "12/08")
    wait(300)
    step_until(world, lambda: world.snapshot.revision > now.revision)
    world.step(1800)
    assert world.snapshot.site.air_c == 12
    assert [path[-4:] for path, _ in service.requests] == ["KDEN", "KCOS", "KCOS"]


def test_a_route_is_saved_while_it_waits_and_while_it_blends(service, wait, tmp_path):
    service.body = NEXT
    world = World(load_scenario("soaring"))
    world.blend_to_station("KCOS", 600)
    world.save(tmp_path / "waiting.acron")
    world = load_world(tmp_path / "waiting.acron")
    step_until(world, lambda: world.target.name == "KCOS")
    assert world.target.convection == world.scenario.convection
    world.step(200)
    world.save(tmp_path / "blending.acron")
    again = load_world(tmp_path / "blending.acron")
    for one in (world, again):
        one.step(500)
    assert again.snapshot.site == world.snapshot.site
    assert again.snapshot.site.air_c == 9

    service.body = NEXT.replace("1754Z", "1854Z")
    wait(300)
    revision = again.snapshot.revision
    step_until(again, lambda: again.snapshot.revision > revision)


def test_a_station_that_fails_is_tried_again_until_it_is_called_off(world, service, wait):
    service.status = 503
    world.blend_to_station("KCOS", 0)
    step_until(world, lambda: world.snapshot.metar_failure)
    assert "KCOS" in world.snapshot.metar_failure
    assert world.snapshot.metar.station == "KDEN"
    service.status, service.body = 200, FAIR + NEXT
    wait(300)
    step_until(world, lambda: world.snapshot.metar.station == "KCOS")

    world.blend_to_station("KAPA", 0)
    step_until(world, lambda: world.snapshot.metar_failure)
    world.blend_to("fair", 0)
    world.step(0)
    assert world.snapshot.metar_failure is world.snapshot.metar is None


def test_a_route_that_wavers_fetches_each_station_once(world, service):
    service.body = FAIR + NEXT
    for code in ("KCOS", "KDEN", "KCOS", "KCOS", "KDEN"):
        world.blend_to_station(code, 60)
        step_until(world, lambda code=code: world.target.name == code)
        world.sample((1e5, 0, 2000))
        world.step(10)
    assert [path[-4:] for path, _ in service.requests] == ["KDEN", "KCOS", "KDEN"]


@pytest.mark.parametrize("arguments", [("../KSFO", 60), (None, 60), ("KSFO", -1)])
def test_a_bad_station_or_duration_is_refused_in_the_caller(world, arguments):
    with pytest.raises(InputError):
        world.blend_to_station(*arguments)


@pytest.mark.parametrize("station", ["KDEN&x=1", "K/..", "KDE#", "KDEN\n", "K%41"])
def test_only_a_stations_code_goes_into_the_address(service, station):
    with pytest.raises(InputError, match="not an ICAO code"):
        fetch_metar(station)
    assert service.requests == []


def test_the_public_service_is_asked_once_a_minute_at_most(service, wait, monkeypatch):
    monkeypatch.setattr(fetch, "_PUBLIC_URL", fetch.default_url())
    service.body = FAIR
    world = World(load_scenario("storm", {"metar": "kden", "metar.refresh_s": 1}))
    wait(30)
    world.step(0)
    assert world._metar.live._fetch is None
    wait(31)
    step_until(world, lambda: len(service.requests) == 2)
