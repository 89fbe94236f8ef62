"""The cost of `world.sample()`, for one point and for many: `python tests/benchmarks/sample.py`.

Single points are timed by the clock, as medians. A batch is timed by the clock too, and by the
processor time of all its threads, which a busy machine changes less.
"""

import statistics
import time

import numpy as np

from acron.core.jit.kernels import WORKERS
from acron.world import World, load_scenario

BATCH = 500_000
CALLS = 400
REACH_M = 38_000.0  # within which `soaring` has 1,000 thermals
FRAME_S = 1 / 60
CASES = {  # a scenario, and the hour that it runs to
    "fair": ("fair", None),
    "soaring": ("soaring", None),
    "barrier": ("barrier", None),
    "storm": ("storm", None),
    "warm front": ("front", 11.0),
    "cold front": ("front", 13.5),
}


def median_us(work, arguments, before=lambda: None):
    times_s = []
    for argument in arguments:
        before()
        start = time.perf_counter()
        work(argument)
        times_s.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times_s)


def batch_rates(world, points_m):
    """Millions of points for each second of the clock, and of one core."""
    rounds = []
    for _ in range(4):
        world.step(FRAME_S)
        start = np.array([time.perf_counter(), time.process_time()])
        world.sample(points_m)
        rounds.append((time.perf_counter(), time.process_time()) - start)
    return 1e-6 * len(points_m) / np.min(rounds, axis=0)


def row(name, hour):
    world = World(load_scenario(name))
    if hour:
        world.step_to(hour)
    low_m = np.array([-REACH_M, -REACH_M, world.terrain.site_elevation_m])
    points_m = low_m + np.random.default_rng(0).random((BATCH, 3)) * (2 * REACH_M, 2 * REACH_M, 3e3)
    route_m = [(-2700.0 + 0.5 * frame, 200.0, 1100.0) for frame in range(CALLS)]
    frames_s = [FRAME_S] * CALLS

    bare_step_us = median_us(world.step, frames_s)
    world.sample(route_m[0])
    again_us = median_us(world.sample, route_m)
    first_us = median_us(world.sample, route_m, lambda: world.step(FRAME_S))
    step_us = median_us(world.step, frames_s, lambda: world.sample(route_m[0]))
    anywhere_us = median_us(world.sample, points_m[:CALLS].tolist())
    by_clock, by_core = batch_rates(world, points_m)
    return (
        f"{again_us:7.0f}{first_us:12.0f}{step_us - bare_step_us:13.0f}{anywhere_us:10.0f}"
        f"{by_clock:9.2f}{by_core:8.2f}{len(world.snapshot.thermals(0, 0, REACH_M)):10}"
    )


def main():
    print(f"Goals: 50 µs for one point; 2 million points a second, here on {WORKERS} cores.")
    print(f"{'':12}{'one point, µs':^42}{'millions a second':>17}")
    print(f"{'':12}  again  after step  added to it  anywhere    batch  a core  thermals")
    for case, (name, hour) in CASES.items():
        print(f"{case:12}{row(name, hour)}", flush=True)


if __name__ == "__main__":
    main()
