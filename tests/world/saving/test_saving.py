"""Saving a world, and opening it again."""

import dataclasses
import json
import os
import socket
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest

from acron.atmosphere import CloudVolume
from acron.climate import load_climate, write_dat
from acron.core.errors import InputError
from acron.site import model
from acron.world import Scenario, World, load_scenario, load_world

VERSION_1 = Path(__file__).with_name("version-1.acron")
GRID = np.meshgrid(*[np.linspace(-20_000, 20_000, 31)] * 2)
POINTS = np.random.default_rng(0).uniform((-15e3, -15e3, 200), (15e3, 15e3, 7000), (60, 3))
SMALL = {"depth_m": 7000, "body_radius_m": 2000, "anvil_radius_m": 3000, "seed": 1}
REPORTS = (
    "KDEN 151753Z 36010KT 10SM FEW080 25/07 A3002\n"
    "KDEN 151853Z 27020G30KT 2SM +TSRA BKN030CB 16/14 A3000\n"
    "KDEN 151953Z 00000KT 1/4SM FG VV002 12/12 A3004\n"
)


def everything(world):
    """All that can be read of a world, in a form that compares to the bit."""
    now, clouds = world.snapshot, world.snapshot.clouds
    *sampled, surface = dataclasses.astuple(world.sample(POINTS))
    return {
        "state": (now.site, now.background, now.land, now.local_time, now.to_sun, now.to_moon),
        "commands": (now.time_scale, now.manual_rain_mm_h),
        "decks": (clouds.seed, clouds.time_s, clouds.deck, clouds.sheets, now.shafts),
        "heroes": [
            (hero.origin_m, hero.strength, hero.anvil, hero.scale, hero.shape.size_m)
            for hero in clouds.heroes
        ],
        "samples": [np.asarray(values).tobytes() for values in (*sampled, *surface)],
        "ground": np.array(now.ground(*GRID)).tobytes(),
        "strikes": now.strikes(now.site.sim_s - 100, now.site.sim_s + 300),
        "metar": now.metar and now.metar.metar,
    }


def assert_goes_on_alike(world, path):
    world.save(path)
    loaded = load_world(path)
    for step_s in (0, 7.7, 100, 900, 9000):
        for each in (world, loaded):
            if step_s == 900:
                each.set_wind(4, 10)
                each.spawn_storm((0, 0), life_h=0.25, **SMALL)
            each.step(step_s)
        assert everything(loaded) == everything(world)


def ball():
    volume = CloudVolume((9000, 9000, 5000), 12, 12, 8)
    volume.add_sphere((4500, 4500, 2500), 4000, cloud_type=0.5)
    volume.floor = 300
    volume.voxelize()
    volume.origin = (-4500, -4500, 1500)
    return volume


def mid_storm():
    world = World(load_scenario("storm"))
    world.step(1500.3)
    assert world.snapshot.site.rain_mm_h > 10
    assert world.snapshot.strikes(1400, 1800)
    return world


def mid_blend():
    world = mid_storm()
    world.blend_to("snow", 900)
    world.step(200)
    world.blend_to(Scenario(metar=REPORTS), 700)
    world.set_cover(0.7, over_s=200)
    world.step(61.7)
    return world


def after_manual_rain():
    world = World(load_scenario("fair"))
    world.set_manual_rain(30)
    world.step(500)
    world.set_manual_rain(None)
    world.step(8)
    return world


def in_manual_rain_and_paused():
    world = World(load_scenario("fog", {"site.manual_rain_mm_h": 3}))
    world.set_manual_rain(0)
    world.set_time_scale(0)
    world.step(3)
    return world


def after_every_command():
    world = World(Scenario())
    world.spawn_storm((-1000, 0), grow_s=60, life_h=0.5, speed_mps=2, rain_mm_h=60, **SMALL)
    world.step(400)
    world.set_time(21.4, "2025-01-03")
    world.set_wind(12, 45, over_s=500)
    world.set_cover(0.6)
    world.add_volume(ball())
    world.step(100)
    world.blend_to("overcast", 600)
    world.step(200)
    return world


def with_commands_not_yet_taken_up():
    world = mid_storm()
    world.set_time(3)
    world.set_manual_rain(4)
    world.spawn_storm((0, 0), **SMALL)
    return world


def after_months_of_a_climate():
    world = World(Scenario(climate="continental", site={"month": 10}))
    world.step(100 * 86_400 + 17)
    return world


@pytest.mark.parametrize(
    "played",
    [
        mid_storm,
        mid_blend,
        after_manual_rain,
        in_manual_rain_and_paused,
        after_every_command,
        with_commands_not_yet_taken_up,
        after_months_of_a_climate,
    ],
)
def test_a_loaded_world_goes_on_exactly_as_the_saved_one(played, tmp_path):
    assert_goes_on_alike(played(), tmp_path / "world.acron")


def test_saving_changes_nothing_and_a_loaded_world_saves_the_same_bytes(tmp_path):
    world, unsaved = mid_blend(), mid_blend()
    world.save(tmp_path / "first")
    load_world(tmp_path / "first").save(tmp_path / "second")
    world.step(1000)
    unsaved.step(1000)
    assert everything(world) == everything(unsaved)
    first, second = (members_of(tmp_path / name) for name in ("first", "second"))
    assert first == second


@pytest.mark.parametrize("key", ["climate", "metar"])
def test_a_saved_world_needs_none_of_the_files_that_its_scenarios_named(key, tmp_path):
    outside = tmp_path / "outside.dat"
    if key == "climate":
        write_dat(outside, load_climate("maritime", seed=3))
    else:
        outside.write_text(REPORTS)
    scenario = Scenario(**{key: outside})
    world = World(scenario)
    world.step(3000)
    world.blend_to(Scenario(**{key: outside}), 500)
    outside.unlink()
    assert_goes_on_alike(world, tmp_path / "world")


def test_a_loaded_volume_can_be_moved_built_again_and_removed(tmp_path):
    world, volume = World(Scenario()), ball()
    volume.add_sphere((1000, 1000, 1000), 900)  # not built yet
    volume.edge = 700
    world.field.add_volume(volume)
    world.save(tmp_path / "world")
    loaded = load_world(tmp_path / "world")
    (twin,) = loaded.volumes
    for _ in range(2):
        for field in ("distance_m", "profile", "cloud_type", "edge_m", "floor_m"):
            assert np.array_equal(getattr(twin.freeze(), field), getattr(volume.freeze(), field))
        twin.voxelize()
        volume.voxelize()
    assert (twin.origin, twin.get_num_primitives()) == (volume.origin, 2)
    loaded.remove_volume(twin)
    assert loaded.volumes == ()


def test_long_play_makes_neither_the_file_nor_its_loading_longer(tmp_path, monkeypatch):
    runs, kernel = [], model.run
    monkeypatch.setattr(
        model, "run", lambda *tables: (runs.append(tables[5].size), kernel(*tables))
    )
    world, costs = World(Scenario()), []
    for commands in (1, 150):
        for count in range(commands):
            world.set_wind(count % 20, count)
            world.step(30_000)
        world.save(tmp_path / "world")
        runs.clear()
        load_world(tmp_path / "world")
        costs.append(((tmp_path / "world").stat().st_size, sum(runs)))
    assert costs[1][0] < costs[0][0] + 200
    assert costs[1][1] == costs[0][1] > 0


def test_a_file_of_version_1_opens_to_the_weather_that_was_saved():
    """It is `after_every_command`, saved when the format was new. Never remake it."""
    world = load_world(VERSION_1)
    assert world.snapshot.local_time.isoformat() == "2025-01-03T21:29:00-04:00"
    assert (world.target.name, len(world.volumes), len(world.snapshot.storms)) == ("overcast", 1, 1)
    played = after_every_command()
    for each in (world, played):
        each.step(600)
    for name in ("air_c", "wind_mps", "cloud_cover", "rain_total_mm", "puddles"):
        expected = getattr(played.snapshot.site, name)
        assert getattr(world.snapshot.site, name) == pytest.approx(expected, rel=1e-3)
    assert world.snapshot.site.rain_total_mm > 1


def test_a_saved_world_holds_the_address_of_a_service_only_if_its_scenario_does(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("ACRON_METAR_URL", "http://127.0.0.1/?key=private")
    for metar, is_held in (({}, False), ({"url": "http://127.0.0.1/?key=shared"}, True)):
        World(Scenario(metar={"source": REPORTS, **metar})).save(tmp_path / "world")
        assert (b"key=" in members_of(tmp_path / "world")["world.json"]) == is_held


def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    path = tmp_path / "world"
    path.write_bytes(b"earlier")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        World(Scenario()).save(path)
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(path, b"earlier")]


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edited(tmp_path, key, value):
    """The fixture, with a member or a dotted key of its manifest replaced."""
    members = members_of(VERSION_1)
    if key in members:
        members[key] = value
    else:
        table = manifest = json.loads(members["world.json"])
        *tables, name = (int(part) if part.isdigit() else part for part in key.split("."))
        for part in tables:
            table = table[part]
        table[name] = value
        members["world.json"] = json.dumps(manifest)
    with zipfile.ZipFile(tmp_path / "edited", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return tmp_path / "edited"


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("version", 2, "version 2 of the format.*install a newer acron"),
        ("format", "other", "not a saved world"),
        ("world.json", b"[" * 100_000, "damaged"),
        ("world.json", b"\xff{", "damaged"),
        ("sim_s", float("nan"), "sim_s"),
        ("sim_s", 1e9, "of another time"),
        ("time_scale", -1, "the time scale"),
        ("site.water", [0.1], "water should hold 3"),
        ("site.fogginess", [float("inf")], "site.fogginess"),
        ("site.fogginess", [40.0], "site.fogginess: should be from 0 to 1, not 40"),
        ("site.water", [0.1, 900.0, 0.0], "site.water.1"),
        ("site.soaking", [40.0], "site.soaking: should be from 0 to 1"),
        ("site.open_water", [0.1, 900.0, 0.0], "site.open_water.1"),
        ("site.command_s", [0.0], "site.command_s"),
        ("site.knots.3", 1e6, "site.knots"),
        ("catchment.freezing", -1.0, "catchment.freezing"),
        ("catchment.arrived_mm", -1e9, "catchment.arrived_mm"),
        ("strips/0", np.full(47 * 24 * 3, -1.0).tobytes(), "strips/0"),
        ("strips/0", np.full(47 * 24 * 3, np.nan).tobytes(), "strips/0"),
        ("drift", [[9.0, 0, 0], [1.0, 0, 0]], "drift.0"),
        ("direction.wind.goal", [1e6, 0], "direction.wind.goal"),
        ("direction.cover.from_value.0", 7, "direction.cover.from_value"),
        ("direction.outgoing", [0.1], "direction.outgoing"),
        ("direction.acts.1.enters.begin_s", 0, "should not end before it begins"),
        ("direction.acts.1.drift_m", [1e300, 0], "drift_m"),
        ("catchment", {}, "catchment's stores"),
        ("direction.outgoing", [], "a weight for each act"),
        ("direction.start_s", float("nan"), "direction.start_s"),
        ("direction.tide", 1, "direction.tide"),
        ("direction.spawned.0.settings.depth_m", 1e9, "depth_m"),
        ("scenarios", None, "damaged"),
        ("scenarios.0.site.month", 13, "site.month"),
        ("scenarios.0.climate", "maritime", "climate should be held in the file"),
        ("scenarios.0.metar", "KDEN", "metar.source should be held in the file"),
        ("scenarios.0.metar", {"source": "KDEN"}, "metar.source should be held in the file"),
        ("strips.0.rows", 5000, "damaged"),
        ("strips/0", b"", "damaged"),
        ("volumes.0.resolution", [512, 512, 512], "do not fill its box"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_file_with_wrong_contents_is_refused_by_name(key, value, message, tmp_path, monkeypatch):
    monkeypatch.delattr(socket, "create_connection")
    with pytest.raises(InputError, match=f"edited: .*{message}"):
        load_world(edited(tmp_path, key, value))


def test_a_file_that_is_cut_short_or_has_a_changed_byte_never_gives_other_weather(tmp_path):
    content, path = VERSION_1.read_bytes(), tmp_path / "world"
    expected = load_world(VERSION_1).snapshot.site
    for at in (*range(0, len(content) - 200, 97), *range(len(content) - 200, len(content), 3)):
        path.write_bytes(content[:at])
        with pytest.raises(InputError, match=r"cut short|not a saved world"):
            load_world(path)
        path.write_bytes(content[:at] + bytes([content[at] ^ 0x55]) + content[at + 1 :])
        try:
            found = load_world(path).snapshot.site
        except InputError:
            continue
        assert found == expected  # the byte was a date or the like


def test_other_files_are_refused(tmp_path):
    (tmp_path / "scenario.toml").write_text("version = 1")
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("a.txt", "text")
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(2**28 + 1)
    messages = {
        "scenario.toml": "load_scenario",
        "other.zip": "not a saved world",
        "huge": "at most 256 MiB",
        "missing": "No such file",
        "": "is a file",
    }
    for name, message in messages.items():
        with pytest.raises(InputError, match=message):
            load_world(tmp_path / name)


@pytest.mark.parametrize(("declared", "message"), [(2**30, "unpacks to more"), (100, "damaged")])
def test_a_zip_bomb_is_refused_without_being_unpacked(declared, message, tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("world.json", bytes(2**25))
        archive.getinfo("world.json").file_size = declared
    load_world(VERSION_1)  # its imports
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            load_world(tmp_path / "bomb")
        assert tracemalloc.get_traced_memory()[1] < 2**21
    finally:
        tracemalloc.stop()
