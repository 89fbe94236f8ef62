"""Whether time and memory grow faster than the job: `python tests/benchmarks/width.py [WORD]`.

All that is not drawing is run on a small input and a large one. Times are processor time, and
memory is the peak that Python, numpy and the kernels allocate. WORD picks rows by name.
"""

import contextlib
import io
import itertools
import sys
import tempfile
import threading
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np

from acron import load_world, save_scenario
from acron.atmosphere import CloudVolume
from acron.cli import commands
from acron.regional import EffectVolume
from acron.world import World, bundled_scenarios, load_scenario
from acron.world.world import MAX_TIME_SCALE

FRAMES = 150
FRAME_S = 1 / 60
HITCH_MS = 5.0
SEEDS = itertools.count(1000)
FOLDER = tempfile.TemporaryDirectory()
FILE = Path(FOLDER.name, "file")


def points(count, reach_m=30e3):
    low_m, high_m = (-reach_m, -reach_m, 200), (reach_m, reach_m, 3000)
    return np.random.default_rng(0).uniform(low_m, high_m, (count, 3))


def world(name="fair", hour=None, **keys):
    made = World(load_scenario(name, keys))
    if hour:
        made.step_to(hour)
    return made


def placed(count, **keys):
    return [{"position_m": at, **keys} for at in points(count)[:, :2].tolist()]


def storms(count):
    return {"cells": [cell | {"seed": next(SEEDS)} for cell in placed(count)]}


def stations(count):
    air = {"air_c": 9, "dew_point_c": 3, "sea_level_pressure_hpa": 1000, "visibility_m": 9000}
    return {"stations": placed(count, **air)}


def volumes(count):
    keys = placed(count, radius_m=3000, rain_mm_h=2, visibility_m=900)
    return {"effect_volumes": [EffectVolume(**one) for one in keys]}


def ball(side):
    volume = CloudVolume((4000,) * 3, side, side, side)
    volume.add_sphere((2000,) * 3, 1500)
    volume.origin = 0, 0, 1500
    volume.voxelize()
    return volume


def command(line):
    def run():
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            commands(line.split(), standalone_mode=False)

    return run


def frame(made, step_s=FRAME_S):
    """What the weather's thread asks of a world once a frame."""
    before_s = made.snapshot.site.sim_s
    made.step(step_s)
    snapshot = made.snapshot.around(0.0, 0.0)
    snapshot.ground(0.0, 0.0)
    snapshot.strikes(max(before_s, snapshot.site.sim_s - 60), snapshot.site.sim_s)
    return snapshot.volume_optics


def framed(keys):
    made = world(**keys)
    return lambda: (frame(made), made.sample((0, 0, 500)))


def sampled(made, count=20_000, reach_m=30e3):
    return partial(made.sample, points(count, reach_m))


def effects(count):
    made = world("storm")
    return partial(made.effects, made.sample(points(count)))


def reports(count):
    """Of so many stations, of which a world blends the nearest."""
    from airportsdata import load

    codes = [code for code in load() if code.isalpha() and code.startswith("K")][:count]
    path = FILE.with_suffix(f".{count}.txt")
    path.write_text("".join(f"{code} 121650Z 27010KT 9999 SCT030 18/10 Q1015\n" for code in codes))
    return lambda: world(metar=str(path)).sample((0, 0, 500))


def lit(side):
    volume, suns = ball(side), itertools.cycle([(1, 0.2, 0.4), (0.2, 1, 0.4)])
    volume.update_light(next(suns))  # so that the timed sweeps have both their buffers
    return lambda: volume.update_light(next(suns))


def added(side):
    made, volume = world(), ball(side)
    made.add_volume(volume)
    return lambda: (volume.voxelize(), made.step(0), made.sample((2000, 2000, 3500)))


def saved(count):
    made = world(**volumes(count))
    return lambda: (made.save(FILE), load_world(FILE))


def written(count):
    scenario, path = load_scenario("fair", volumes(count)), FILE.with_suffix(".toml")
    return lambda: (save_scenario(scenario, path), load_scenario(path))


def volumes_added(count):
    def run():
        made = world()
        for volume in volumes(count)["effect_volumes"]:
            made.add_effect_volume(volume)
        made.step(0)

    return run


def clouds_placed(count):
    made, keys = world("barrier"), {"position_m": (-6500, -1500), "size_m": 16_000, "count": count}
    keys["above_ground_m"] = 150
    return lambda: (
        made.remove_clouds(made.place_clouds("barrier", seed=next(SEEDS), **keys)) or made.step(0)
    )


def forecast(words):
    return lambda hours: command(f"forecast {words} --hours {hours} -o {FILE}.csv")


# A name, the two sizes of its job, and what makes the work for a size.
JOBS = [
    ("sample, points", 2e4, 2e5, lambda n: sampled(world("storm"), n)),
    (
        "sample soaring, km² spread over",
        3600,
        36_000,
        lambda n: sampled(world("soaring"), reach_m=500 * n**0.5),
    ),
    (
        "sample front, km² spread over",
        1e5,
        1e6,
        lambda n: sampled(world("front"), reach_m=500 * n**0.5),
    ),
    ("sample, storms", 1, 8, lambda n: sampled(world(**storms(n)))),
    ("sample, stations", 6, 64, lambda n: sampled(world(**stations(n)))),
    ("sample, effect volumes", 25, 256, lambda n: sampled(world(**volumes(n)))),
    ("effects, points", 2e3, 2e4, effects),
    (
        "ground, places",
        2e4,
        2e5,
        lambda n: partial(world("front", 13.5).snapshot.ground, *points(n).T[:2]),
    ),
    (
        "thermals, km²",
        3600,
        36_000,
        lambda n: partial(world("soaring").snapshot.thermals, 0, 0, 500 * n**0.5),
    ),
    (
        "fronts, km²",
        1e5,
        1e6,
        lambda n: partial(world("front").snapshot.fronts, 0, 0, 500 * n**0.5),
    ),
    ("strikes, seconds", 360, 3600, lambda n: partial(world("squall").snapshot.strikes, 0, n)),
    ("World, storms", 1, 8, lambda n: lambda: world(**storms(n))),
    (
        "World, front's seeds",
        1,
        10,
        lambda n: lambda: [world("front", **{"site.seed": next(SEEDS)}) and 0 for _ in range(n)],
    ),
    ("World, METAR stations", 100, 1000, reports),
    ("frame, storms", 1, 8, lambda n: framed(storms(n))),
    ("frame, stations", 6, 64, lambda n: framed(stations(n))),
    ("frame, effect volumes", 25, 256, lambda n: framed(volumes(n))),
    ("step storm, hours", 24, 240, lambda n: lambda: world("storm").step(3600 * n)),
    ("step front, hours", 24, 240, lambda n: lambda: world("front").step(3600 * n)),
    ("add_effect_volume, volumes", 25, 256, volumes_added),
    ("place_clouds, clouds", 400, 4000, clouds_placed),
    ("save and load_world, volumes", 25, 256, saved),
    ("save and load_scenario, volumes", 25, 256, written),
    ("voxelize, voxels", 238**3, 512**3, lambda n: ball(round(n ** (1 / 3))).voxelize),
    ("update_light, voxels", 238**3, 512**3, lambda n: lit(round(n ** (1 / 3)))),
    ("rebuild, step and sample, voxels", 238**3, 512**3, lambda n: added(round(n ** (1 / 3)))),
    ("acron forecast --climate, hours", 8766, 87_660, forecast("--climate maritime")),
    ("acron forecast front, hours", 876, 8760, forecast("front")),
    ("acron forecast --effects, hours", 24, 240, forecast("storm --effects all")),
    (
        "acron sample --at, hours ahead",
        2,
        20,
        lambda n: command(f"sample fair --set site.start_hour_local=1 --at {1 + n}:00 --sounding"),
    ),
    (
        "acron climate generate and show",
        1,
        1,
        lambda _: (
            lambda: [
                command(f"climate {words}")()
                for words in (
                    f"generate {Path(__file__).parents[2]}/config/climates/polar.ini -o {FILE}.dat",
                    f"show {FILE}.dat",
                )
            ]
        ),
    ),
]


def cost(work):
    """Milliseconds and megabytes. The run that counts memory also warms the work."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    times_s = []
    while len(times_s) < 20 and sum(times_s) < 0.3:
        start_s = time.process_time()
        work()
        times_s.append(time.process_time() - start_s)
    return 1e3 * min(times_s), peak / 1e6


def report_growth(word):
    print(f"{'':36}{'large job':>12}{'ms':>9}{'MB':>8}   growth of job, time and memory")
    for name, small, large, make in JOBS:
        if word in name:
            make(int(small))()  # compiles
            (small_ms, small_mb), (ms, mb) = cost(make(int(small))), cost(make(int(large)))
            growth = large / small, ms / small_ms, mb / max(small_mb, 0.1)
            verdict = "  faster than the job" if max(growth[1:]) > 1.3 * growth[0] else ""
            ratios = "".join(f"{ratio:8.1f}" for ratio in growth)
            print(f"{name:36}{large:12,.0f}{ms:9.1f}{mb:8.1f}{ratios}{verdict}", flush=True)


def frame_costs(work):
    """The median and the worst of some frames, and the longest hold on the GIL, in ms.

    A rival thread asks for the GIL all the time, and is given it only when the work lets go. Holds
    read too long unless it has a core to itself.
    """
    clock, times_s, holds_s = time.pthread_getcpuclockid(threading.get_ident()), [], [0.0]

    def rival():
        while len(times_s) < FRAMES:
            frames, start_s = len(times_s), time.clock_gettime(clock)
            time.sleep(2e-4)
            if frames == len(times_s):
                holds_s.append(time.clock_gettime(clock) - start_s)

    sys.setswitchinterval(10.0)
    watcher = threading.Thread(target=rival)
    watcher.start()
    for _ in range(FRAMES):
        start_s = time.thread_time()
        work()
        took_s = time.thread_time() - start_s
        time.sleep(1e-3)
        times_s.append(took_s)
    watcher.join()
    sys.setswitchinterval(0.005)
    return 1e3 * np.median(times_s), 1e3 * max(times_s), 1e3 * max(holds_s)


def directed(name, give):
    made, turns = world(name), itertools.count()
    return lambda: (give(made, next(turns)), frame(made))


def spawn(made, turn):
    if turn % 30 == 0:
        made.spawn_storm((500 * turn, 0), grow_s=1)


def report_frames(word):
    fastest_s = MAX_TIME_SCALE * FRAME_S
    cases = {
        f"fastest clock, {name}": lambda name=name: partial(frame, world(name), fastest_s)
        for name in bundled_scenarios()
    }
    for name in ("storm", "front"):
        for command_name, give in {
            "real time": lambda made, turn: None,
            "set_wind": lambda made, turn: made.set_wind(turn % 20, 270),
            "set_time": lambda made, turn: made.set_time(turn % 24),
            "spawn_storm": spawn,
        }.items():
            cases[f"{command_name}, {name}"] = partial(directed, name, give)
    print(f"\n{'a step, around, ground and strikes':36}{'median ms':>12}{'worst':>9}{'GIL':>8}")
    for name, make in cases.items():
        if word in name:
            warming = make()
            for _ in range(FRAMES // 5):
                warming()
            median_ms, worst_ms, held_ms = frame_costs(make())
            verdict = "  a hitch" if held_ms > HITCH_MS else ""
            print(f"{name:36}{median_ms:12.2f}{worst_ms:9.1f}{held_ms:8.1f}{verdict}", flush=True)


if __name__ == "__main__":
    with FOLDER:
        report_growth("".join(sys.argv[1:2]))
        report_frames("".join(sys.argv[1:2]))
