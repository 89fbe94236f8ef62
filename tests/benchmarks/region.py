"""A point in each regional kernel, beside numpy's sine, and what the renderer asks for."""

import time

import numpy as np

from acron.regional import EffectVolume
from acron.regional.sample_state import new_samples
from acron.sources.tile_field import TileField
from acron.world import World, load_scenario

POINTS = 20_000
ROUNDS = 30


def cpu_s(work):
    rounds = []
    for _ in range(ROUNDS):
        start = time.thread_time()
        work()
        rounds.append(time.thread_time() - start)
    return min(rounds)


def main():
    points_m = np.random.default_rng(0).uniform(
        (-185e3, -185e3, 0), (185e3, 185e3, 3e3), (POINTS, 3)
    )
    x_m, y_m = points_m.T[:2].copy()
    air = {"air_c": 9, "dew_point_c": 3, "sea_level_pressure_hpa": 1000, "visibility_m": 9000}
    keys = {
        "stations": [air | {"position_m": point_m[:2].tolist()} for point_m in points_m[:4]],
        "wind": {"levels": [[0, 5, 240], [3000, 15, 270]], "gust_strength": 0.5},
        "effect_volumes": [
            EffectVolume(position_m=at.tolist()[:2], light=0.5) for at in points_m[:8]
        ],
    }
    scenario = load_scenario("front", keys)
    snapshot = World(scenario).snapshot
    source = scenario.open_source(scenario, snapshot.terrain)
    tiles = TileField(source.field.tiling, None)
    stations = TileField(None, source.context.station_table)
    ((_, winds),) = snapshot.anomaly.winds
    clock_s = np.array([snapshot.background.clock_s])
    _, samples = new_samples(snapshot.anomaly.site_row, points_m)
    works = {
        "np.sin": lambda: np.sin(x_m),
        "tiles": lambda: tiles.columns(clock_s, points_m),
        "4 stations": lambda: stations.columns(clock_s, points_m),
        "wind": lambda: winds.stage(0.0, 1.0)(samples),
        "8 volumes": lambda: snapshot.active_volumes.volumes.at((0.0, 0.0), 0.0, points_m),
    }
    times_s = {name: cpu_s(work) for name, work in works.items()}
    for name, time_s in times_s.items():
        print(f"{name:<12}{1e9 * time_s / POINTS:6.0f} ns, {time_s / times_s['np.sin']:.1f} sines")

    world = World(load_scenario("front"))
    world.step_to(13.0)
    decks_s = cpu_s(lambda: world.snapshot.clouds.decks_at(x_m, y_m))
    frame_s = cpu_s(lambda: (world.step(0.5), world.snapshot.around(3e4, 0.0)))
    print(f"decks at {POINTS:,} places: {1e3 * decks_s:.1f} ms")
    print(f"a step and `around`, beside a cold front: {1e3 * frame_s:.2f} ms")


if __name__ == "__main__":
    main()
