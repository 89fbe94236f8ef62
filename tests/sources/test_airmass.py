"""Worlds of tiles: fronts, the site's part in them, and endless flight."""

import dataclasses
import gc
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pvlib.solarposition import ephemeris

from acron.atmosphere import CloudVolume
from acron.core.errors import InputError
from acron.forecast import forecast
from acron.regional.airmass.tiles import WARM_FRONT
from acron.terrain import to_lat_lon
from acron.world import World, load_scenario, load_world, storm_index

WEST = {"airmass.from_deg": 270, "airmass.speed_mps": 12, "terrain.kind": "flat"}


def world_of(tile, seed=42, **keys):
    airmass = {f"airmass.{key}": value for key, value in keys.items()}
    return World(load_scenario("fair", WEST | {"airmass.tile": tile, "site.seed": seed} | airmass))


def numbers(conditions):
    fields = dataclasses.asdict(conditions)
    return np.hstack([*fields.pop("surface").values(), *fields.values()])


def test_the_bundled_front_opens_in_sunshine_and_runs_through_its_sequence():
    world = World(load_scenario("front"))
    assert world.snapshot.site.ghi_wm2 > 0.95 * world.snapshot.site.clear_ghi_wm2
    seen = {}
    for _ in range(7 * 6):
        snapshot = world.snapshot
        seen.setdefault(snapshot.tile_at(0, 0), []).append(snapshot)
        world.step(600)
    assert list(seen) == [*WARM_FRONT, "warm_sector", "cold_front", "cold_sector"]
    middles = {kind: snapshots[len(snapshots) // 2] for kind, snapshots in seen.items()}
    bases_m = [middles[kind].clouds.deck.base_m for kind in WARM_FRONT[1:]]
    assert bases_m == sorted(bases_m, reverse=True)
    rained = [any(one.site.rain_mm_h > 1 for one in snapshots) for snapshots in seen.values()]
    assert rained[:2] + rained[3:] == [False, False, True, False, True, False]
    before, after = middles["warm_sector"].site, middles["cold_sector"].site
    assert after.air_c < before.air_c - 5
    assert after.visibility_m > before.visibility_m
    assert after.pressure_hpa > middles["cold_front"].site.pressure_hpa


def test_the_state_the_forecast_and_samples_agree_through_a_storm():
    world = world_of("cold_front", 2, sky="squall_line", upwind_m=25_000)
    columns = forecast(world.scenario, 1.5, 137).columns
    assert columns["rain_mm_h"].max() > 40  # a mature cell crosses the site
    for row in range(len(columns["sim_s"])):
        snapshot, state = world.snapshot, world.snapshot.site
        here, ground = world.sample((0, 0, 0)), snapshot.ground(0, 0)
        for name in ("air_c", "dew_point_c", "pressure_hpa", "visibility_m", "rain_mm_h"):
            assert columns[name][row] == pytest.approx(getattr(state, name)), name
        for name in ("air_c", "dew_point_c", "pressure_hpa", "visibility_m"):
            assert getattr(here, name) == pytest.approx(getattr(state, name), rel=5e-3), name
        assert ground.rain_mm_h == pytest.approx(state.rain_mm_h, rel=5e-3, abs=0.02)
        assert ground.wetness == pytest.approx(state.surface_wetness)
        assert ground.storm_darkness == pytest.approx(state.storm_darkness, abs=1e-3)
        mast_mps = world.sample((0, 0, 10)).wind_mps[:2]
        assert mast_mps == pytest.approx(snapshot.wind_mps, abs=0.02)
        world.step(137)


@pytest.mark.parametrize("sky", ["storms", "squall_line", "broken_line"])
def test_a_cold_front_is_a_line_of_storms_within_30_km(sky):
    world = world_of("cold_front", sky=sky, upwind_m=200_000)
    far = world.snapshot.around(-200_000, 0)
    x_m = np.arange(-260_000, -140_000, 250.0)
    rain_mm_h = far.ground(x_m, np.arange(-15_000, 15_000, 1000.0)[:, None]).rain_mm_h
    assert rain_mm_h.max() > 20
    assert 250 * (rain_mm_h > 0).sum(axis=1).max() <= 30_000
    ahead, behind = (world.sample((-200_000 + off_m, 0, 2)) for off_m in (15_000, -15_000))
    assert behind.air_c < ahead.air_c - 5
    assert behind.surface.wetness > 0.3 > ahead.surface.wetness
    assert np.cross(ahead.wind_mps, behind.wind_mps)[2] < 0  # it veers

    (line_m,) = [line_m for kind, line_m, _ in far.fronts(-200_000, 0, 30_000) if kind == "cold"]
    assert len(far.storms) == len(far.clouds.heroes) >= 9
    assert not world.snapshot.storms
    for _, stage in far.storms:
        assert np.hypot(*(line_m - (stage.x_m, stage.y_m)).T).min() < 9000
    assert len(far.strikes(0, 60)) > 5
    _, stage = max(far.storms, key=lambda pair: pair[1].vigour * pair[1].scale)
    inside = world.sample((stage.x_m, stage.y_m, 5500))
    assert inside.cloud_density > 0
    assert inside.wind_mps[2] > 5


def test_fronts_move_at_the_airmasss_speed_and_heading():
    world = world_of("warm_front_4")
    (_, before_m, heading_deg), *_ = world.snapshot.fronts(0, 0, 200_000)
    world.step(1000)
    kind, after_m, _ = world.snapshot.fronts(0, 0, 200_000)[0]
    assert (kind, heading_deg) == ("warm", pytest.approx(90, abs=1))
    assert after_m - before_m == pytest.approx(np.tile((12_000, 0), (len(after_m), 1)), abs=1e-3)


def test_tropical_storms_belong_to_the_afternoon():
    world = world_of("tropical", mode="repeat")
    counts = []
    for hour in (16, 5):
        world.step_to(hour)
        counts.append(len(world.snapshot.storms))
    assert counts[0] > 10 * max(counts[1], 1)


def test_two_routes_give_the_same_sample():
    place_m, rng = (4.9e6, -1.2e6, 900.0), np.random.default_rng(1)
    direct, roundabout = world_of("cold_front"), world_of("cold_front")
    direct.step(7200)
    for point_m in rng.uniform(-3e5, 3e5, (24, 3)):
        roundabout.step(300)
        roundabout.sample(point_m)
        roundabout.snapshot.around(*point_m[:2])
    cell = direct.snapshot.storms[0][1]
    points_m = [place_m, (cell.x_m, cell.y_m, 300.0), (0.0, 0.0, 5.0)]
    batch = roundabout.sample(points_m)
    for index, point_m in enumerate(points_m):
        alone = direct.sample(point_m)
        assert (numbers(alone) == numbers(roundabout.sample(point_m))).all()
        for name in ("air_c", "rain_mm_h", "sunlight", "wind_mps", "cloud_density"):
            assert getattr(batch, name)[index] == pytest.approx(getattr(alone, name)), name


def test_there_is_no_seam_and_no_rounding_5000_km_out():
    world = world_of("high_border")
    x_m = 5e6 + np.arange(0, 1e6, 100.0)
    decks = world.snapshot.clouds.decks_at(x_m, 0.37 * x_m)
    assert np.ptp(decks.cover) > 0.5
    assert np.abs(np.diff(decks.cover)).max() < 107 / 2000  # a step, and what can be drawn
    assert np.abs(np.diff(decks.base_m)).max() < 30
    # Over centimetres, the pressure is still a straight line and not a staircase.
    fine = world.sample(np.outer(np.arange(20), (0.01, 0.003, 0)) + np.array((5e6, 0, 0)))
    slopes = np.diff(fine.pressure_hpa)
    assert slopes == pytest.approx(slopes[0], rel=1e-3, abs=0)
    assert slopes[0] != 0


def test_the_sun_is_that_of_the_place():
    world = world_of("high")
    site, x_m, y_m = world.scenario.site, -3e6, 4e6
    place = to_lat_lon(x_m, y_m, site.latitude_deg, site.longitude_deg)
    expected_deg = ephemeris(pd.DatetimeIndex([world.snapshot.local_time]), *place)[
        "elevation"
    ].item()
    assert world.sample((x_m, y_m, 0)).sun_elevation_deg == pytest.approx(expected_deg, abs=0.05)
    up = world.snapshot.around(x_m, y_m).to_sun[2]
    assert np.degrees(np.arcsin(up)) == pytest.approx(expected_deg, abs=0.05)


def test_a_2000_km_flight_holds_its_memory_level():
    world = world_of("thunderstorms", mode="repeat")

    def fly(from_km, to_km):
        for x_km in range(from_km, to_km, 25):
            world.step(100)
            assert world.snapshot.around(1000.0 * x_km, 0).storms
        world.sample((1000.0 * to_km, 0, 3000))
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    fly(-1000, -900)
    tracemalloc.start()
    try:
        early, late = fly(-900, 0), fly(0, 2000)
    finally:
        tracemalloc.stop()
    assert late - early < 300_000  # it swings with the number of storms in sight


def test_commands_reach_every_tile():
    world, x_m = world_of("warm_front_3"), np.linspace(-4e5, 4e5, 81)
    assert world.snapshot.ground(x_m, 0).rain_mm_h.max() > 1
    assert world.snapshot.deck_rain_mm_h == 0
    for rain_mm_h in (0, 7):
        world.set_manual_rain(rain_mm_h)
        world.step(900)
        assert world.snapshot.ground(x_m, 0).rain_mm_h == pytest.approx(rain_mm_h)
    assert world.snapshot.clouds.decks_at(x_m, 0 * x_m).cover == pytest.approx(1)
    assert world.snapshot.ground(x_m, 0).wetness == pytest.approx(1)

    world = world_of("high", mode="repeat")
    world.set_cover(0.7, 0)
    world.set_wind(9, 180, 0)
    world.step(1)
    assert world.snapshot.clouds.decks_at(x_m, 0 * x_m).cover == pytest.approx(0.7)
    winds_mps = world.sample(np.outer(x_m, (1, 0, 0)) + np.array((0, 0, 10))).wind_mps
    assert winds_mps == pytest.approx(np.tile((*world.snapshot.wind_mps, 0), (81, 1)))


def test_a_front_blends_in_survives_a_jump_and_is_saved(tmp_path):
    world, x_m = World(load_scenario("fair")), np.linspace(-1e5, 1e5, 41)
    world.blend_to(load_scenario("front", {"airmass.tile": "cold_front", "airmass.sky": None}), 600)
    covers = []
    for _ in range(62):
        world.step(10)
        covers.append(world.snapshot.clouds.decks_at(x_m, 0 * x_m).cover)
    assert np.abs(np.diff(covers, axis=0)).max() < 0.06
    assert np.ptp(covers[-1]) > 0.5
    lines = world.snapshot.fronts(0, 0, 1e4)
    world.set_time(2)
    world.save(tmp_path / "front.acron")
    loaded = load_world(tmp_path / "front.acron")
    assert loaded.snapshot.fronts(0, 0, 1e4)[0].line_m == pytest.approx(lines[0].line_m)
    for one in (world, loaded):
        one.step(500)
    assert (numbers(world.sample((9e3, 0, 300))) == numbers(loaded.sample((9e3, 0, 300)))).all()


def test_a_blend_of_two_fields_builds_no_storm_twice(monkeypatch):
    built, shape = [], (CloudVolume((900, 900, 900), 4, 4, 4).freeze(), (0, 0, 0))
    monkeypatch.setattr(storm_index, "shape_of", lambda *looks: built.append(looks) or shape)
    world = world_of("thunderstorms", mode="repeat")
    world.blend_to(world_of("thunderstorms", mode="repeat", from_deg=10).scenario, 600)
    built.clear()
    for _ in range(5):
        world.step(60)
    assert len({cloud.anvil_toward_deg for cloud, _, _ in built}) == 2
    assert len(built) == len(set(built))


def test_a_tile_of_ones_own(tmp_path):
    (tmp_path / "own.toml").write_text(
        """
        terrain.kind = "flat"
        airmass = {mode = "repeat", tile = "blizzard", tiles = [
            {name = "blizzard", air_c = -9, spread_c = 1, skies = [{cover = 1, rain_mm_h = 2}]},
        ]}
        """
    )
    world = World(load_scenario(tmp_path / "own.toml"))
    assert world.snapshot.tile_at(7e5, 0) == "blizzard"
    assert world.sample((7e5, 0, 2)).snow_mm_h == pytest.approx(2)
    assert world.snapshot.site.precipitation == "snow"


def test_weather_that_is_the_same_everywhere_has_no_tiles_or_fronts():
    snapshot = World(load_scenario("fair")).snapshot
    assert (snapshot.tile_at(0, 0), snapshot.fronts(0, 0, 1e5)) == (None, ())
    assert not snapshot.volume_optics
    assert not (snapshot.varies or snapshot.widespread_rain)
    with pytest.raises(InputError, match="a place"):
        snapshot.around(float("nan"), 0)


@pytest.mark.parametrize(
    ("overrides", "why"),
    [
        ({"airmass.mode": "metar"}, "needs reports"),
        ({"climate": "desert", "airmass.tile": "low"}, "not both"),
    ],
)
def test_mistakes(overrides, why):
    with pytest.raises(InputError, match=why):
        load_scenario("front", overrides)
