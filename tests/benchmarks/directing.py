"""What commands, saving and loading cost, in CPU time and against a plain step."""

import tempfile
import time
from pathlib import Path

from acron.world import World, load_scenario, load_world

OVERCAST = load_scenario("overcast")
FRAMES = {
    "a plain step": lambda world, count: None,
    "a step in a blend": lambda world, count: count or world.blend_to(OVERCAST, 600),
    "set_wind and a step": lambda world, count: world.set_wind(count / 10, 270),
    "set_time and a step": lambda world, count: world.set_time(count / 10),
}


def cost_ms(work, rounds):
    work(0)
    started_s = time.process_time()
    for count in range(1, rounds + 1):
        work(count)
    return 1e3 * (time.process_time() - started_s) / rounds


def frame_ms(command):
    world = World(load_scenario("storm"))
    return cost_ms(lambda count: (command(world, count), world.step(0.1)), 200)


def report_saving(label, world, path):
    save_ms = cost_ms(lambda _: world.save(path), 10)
    load_ms = cost_ms(lambda _: load_world(path), 10)
    print(f"{label}: save {save_ms:.0f} ms, load {load_ms:.0f} ms, {path.stat().st_size:,} bytes")


def main():
    costs_ms = {label: frame_ms(command) for label, command in FRAMES.items()}
    for label, each_ms in costs_ms.items():
        print(f"{label}: {each_ms:.2f} ms, {each_ms / costs_ms['a plain step']:.0f} times")
    world = World(load_scenario("storm"))
    with tempfile.TemporaryDirectory() as folder:
        world.step(1500)
        report_saving("mid-storm", world, Path(folder, "world"))
        for hour in range(365 * 24):
            world.set_wind(hour % 15, hour % 360, over_s=0)
            world.step(3600)
        report_saving("after a year of hourly commands", world, Path(folder, "world"))


if __name__ == "__main__":
    main()
