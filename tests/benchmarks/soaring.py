"""The cost of placing barrier clouds and finding cumulus: `python tests/benchmarks/soaring.py`."""

import itertools
import timeit

from acron.world import World, load_scenario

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
    for reach_m in (31_000.0, 180_000.0):
        ms = 1e3 * best_s(lambda: convection.cumuli(0.0, 0.0, reach_m), 3)  # noqa: B023
        print(f"cumulus within {reach_m / 1000:.0f} km: {ms:.1f} ms")


if __name__ == "__main__":
    barrier()
    thermals()
