import json
import resource

import pytest

from acron import World, load_scenario
from acron.core.errors import InputError
from acron.viewer import flight_log
from acron.viewer.capture.shot import opening_pose
from acron.viewer.input.pilot import Pilot


@pytest.fixture
def write_line(monkeypatch):
    """Writes a line at each call."""
    monkeypatch.setattr(flight_log, "_INTERVAL_S", 1e-9)
    world = World(load_scenario("fair", {"terrain.kind": "flat"}))
    pilot = Pilot(world, opening_pose(world.scenario))
    return lambda opened, frames_per_s: opened.write_if_due(world, pilot, frames_per_s)


def rates(path):
    return [json.loads(line)["frames_per_s"] for line in path.read_text().splitlines()]


def test_the_last_flight_is_kept_beside_this_one(tmp_path, write_line):
    path, previous = tmp_path / "flight.jsonl", tmp_path / "flight.previous.jsonl"
    write_line(flight_log.FlightLog(path), 1)
    assert list(tmp_path.iterdir()) == [path]
    path.chmod(0o600)
    flight_log.FlightLog(path)  # a start that fails before its first frame
    write_line(flight_log.FlightLog(path), 2)
    assert (rates(previous), rates(path)) == ([1], [2])
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_link_still_leads_to_the_log(tmp_path, write_line):
    (link := tmp_path / "link").symlink_to("flight.jsonl")
    for run in (1, 2):
        write_line(flight_log.FlightLog(link), run)
    assert link.is_symlink()
    assert (rates(tmp_path / "flight.previous.jsonl"), rates(link)) == ([1], [2])


def test_a_full_disk_leaves_no_half_line(tmp_path, write_line):
    path, limits = tmp_path / "flight.jsonl", resource.getrlimit(resource.RLIMIT_FSIZE)
    write_line(opened := flight_log.FlightLog(path), 1)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 100, limits[1]))
    try:
        with pytest.raises(InputError, match=r"cannot write .*flight\.jsonl"):
            write_line(opened, 2)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert rates(path) == [1]


def test_a_line_has_all_that_falls_at_the_site(tmp_path):
    world = World(load_scenario("snow", {"site.manual_rain_mm_h": 3}))
    flight_log.FlightLog(tmp_path / "log").write_if_due(
        world, Pilot(world, opening_pose(world.scenario)), 1
    )
    assert json.loads((tmp_path / "log").read_text())["precipitation_mm_h"] == pytest.approx(3)
