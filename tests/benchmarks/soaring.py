"""The cost of placing barrier clouds, and of thermals: `python tests/benchmarks/soaring.py`."""

import itertools
import timeit

import numpy as np

from acron.regional.thermal import fill_lift
from acron.world import World, load_scenario

POINTS = 1_000_000
REACH_M = 38_000.0
BARRIER_GOAL_MS = 50.0


def best_s(work, repeats=7):
    work()
    return min(timeit.repeat(work, number=1, repeat=repeats))


def barrier():
    world, seeds = World(load_scenario("barrier", {"clouds": []})), itertools.count()
    keys = {"position_m": (-6500, -1500), "size_m": 16_000, "above_ground_m": 150, "count": 500}

    def place():
        placed = world.place_clouds("barrier", seed=next(seeds), **keys)  # never a cached one
        world.step(0)
        world.remove_clouds(placed)

    ms = 1e3 * best_s(place)
    print(f"500 barrier clouds: {ms:.0f} ms, {ms / BARRIER_GOAL_MS:.2f} of the goal")


def thermals():
    world = World(load_scenario("soaring"))
    convection = world.snapshot.convection
    places = np.random.default_rng(0).uniform(-REACH_M, REACH_M, (5, POINTS))
    places[2], places[3], places[4] = abs(places[2]) / 20, 1600.0, convection.asked.strength
    out = np.empty((2, POINTS))
    lift_s = best_s(lambda: fill_lift(convection.day, 0.5, places, out))
    cosine_s = best_s(lambda: np.cos(places[0]))
    alive = len(world.snapshot.thermals(0, 0, REACH_M))
    point_ns = 1e9 * lift_s / POINTS
    print(f"lift among {alive} thermals: {point_ns:.0f} ns, {lift_s / cosine_s:.1f} cosines")
    for reach_m in (31_000.0, 180_000.0):
        ms = 1e3 * best_s(lambda: convection.heaps(0.0, 0.0, reach_m), 3)  # noqa: B023
        print(f"their clouds within {reach_m / 1000:.0f} km: {ms:.1f} ms")


if __name__ == "__main__":
    barrier()
    thermals()
