"""No cloud jumps: at midnight, as the wind turns, as the clock changes speed, or in a blend."""

from itertools import pairwise

import numpy as np
import pytest

from acron.world import World, load_scenario

# On this clock the sun is high at midnight, so that there are thermals.
EVE = {"site.start_hour_local": "23:59:30", "site.utc_offset_h": 8}
SHEETS = {"sky.middle_genus": "altocumulus", "sky.high_genus": "cirrus"}
SMALL = {"depth_m": 7000, "body_radius_m": 2000, "anvil_radius_m": 3000, "seed": 1}
WORLDS = {
    "storms and sheets": ("fair", {"cells": [SMALL], "clouds": [{}], **SHEETS}, "heroes sheets"),
    "cumulus": ("soaring", {}, "cumulus"),
    "hills": ("barrier", {}, "heroes"),
    "tiles": ("fair", {"airmass.tile": "cold_front"}, "heroes decks"),
    "cumulus of tiles": ("fair", {"airmass.tile": "high", "convection": {}}, "cumulus decks"),
}
EVENTS = {
    60: lambda world: world.set_wind(12, 121, over_s=0),
    91: lambda world: world.set_time_scale(60_000),
    120: lambda world: world.set_wind(12, 300, over_s=40),
    150: lambda world: world.set_time_scale(1),
    210: lambda world: world.set_wind(None),
}
FASTEST_MPS = 3.6 * 12  # of the wind at the cirrus
PLACES_M = np.random.default_rng(0).uniform(-60_000, 60_000, (2, 200))


def parts_of(clouds):
    """For each kind of cloud, and each one of it: where it is, and how much there is of it."""
    cumuli = clouds.cumuli(*clouds.deck.offset_m, 8000) if clouds.cumuli else ()
    decks = clouds.decks_at(*PLACES_M)
    return {
        "heroes": {
            hero.key: (hero.origin_m, hero.scale * max(hero.strength, hero.anvil))
            for hero in clouds.heroes
        },
        "sheets": {one.genus: ((*one.offset_m, one.height_m), one.cover) for one in clouds.sheets},
        "cumulus": {seed: ((x_m, y_m), radius_m / 500) for x_m, y_m, radius_m, _, seed in cumuli},
        "decks": {
            at: ((*clouds.deck.offset_m, base_m, depth_m), cover + sum(upper))
            for at, (cover, base_m, depth_m, _, *upper) in enumerate(np.transpose(decks).tolist())
        },
    }


def tiles(kind):
    return load_scenario("fair", {"airmass.tile": kind})


def sheets_at_places(world):
    """For each pattern and height of sheet: how much of it is thin at each place, and veiled."""
    clouds, found = world.snapshot.clouds, {}
    upper = clouds.decks_at(*PLACES_M)[4:]
    for sheet, cover, veil in zip(clouds.sheets, upper[::2], upper[1::2], strict=False):
        plain = sheet.veiled()
        veil = veil if clouds.decks else np.full_like(veil, plain.veil)
        found[plain.genus, plain.height_m] = cover * np.array([1 - veil, veil])
    return found


def greatest_change_of_sheets(world, steps, step_s):
    frames = [sheets_at_places(world)]
    for _ in range(steps):
        world.step(step_s)
        frames.append(sheets_at_places(world))
    changes = [
        np.abs(last.get(key, 0.0) - now.get(key, 0.0)).max()
        for last, now in pairwise(frames)
        for key in last.keys() | now.keys()
    ]
    assert sum(changes) > 0.5
    return max(changes)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (tiles("warm_front_2"), load_scenario("fair", SHEETS | {"sky.middle_height_m": 6000})),
        (load_scenario("fair", {"terrain.elevation_m": 900}), tiles("warm_front_2")),
        (load_scenario("fair", {"sky.middle_genus": "altostratus"}), tiles("warm_front_1")),
        (tiles("warm_front_1"), tiles("warm_front_3")),
    ],
)
def test_no_sheet_jumps_anywhere_in_a_blend_of_fields(first, second):
    world = World(first)
    world.blend_to(second, 200)
    assert greatest_change_of_sheets(world, 105, 2) < 0.1


def test_another_airports_sheet_does_not_jump_when_the_sites_takes_another_height():
    reports = "KDEN 151753Z 9999 SCT120 KDEN 151820Z 9999 SCT160 KAPA 151753Z 9999 OVC120"
    world = World(load_scenario("fair", {"metar": reports}))
    assert greatest_change_of_sheets(world, 100, 15) < 0.1


@pytest.mark.parametrize("name", WORLDS)
def test_each_cloud_moves_grows_and_goes_by_degrees(name):
    scenario, keys, kinds = WORLDS[name]
    world, frames = World(load_scenario(scenario, EVE | keys)), []
    for second in range(420):
        EVENTS.get(second, lambda _: None)(world)
        world.step(1)
        frames.append(parts_of(world.snapshot.clouds))
    assert world.snapshot.site.day_index == 1
    assert all(frame[kind] for frame in frames for kind in kinds.split())

    for kind in frames[0]:
        for last, now in pairwise(frame[kind] for frame in frames):
            both = list(last.keys() & now.keys())
            moved_m = np.subtract(*([one[key][0] for key in both] for one in (last, now)))
            assert np.abs(moved_m).max(initial=0) < FASTEST_MPS, kind
            for key in last.keys() | now.keys():
                before, after = (one[key][1] if key in one else 0.0 for one in (last, now))
                assert abs(after - before) < 0.08, kind
