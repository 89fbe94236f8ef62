"""Records what acron computes and draws, so that a refactoring can be shown to change nothing.

    python tests/baseline.py FILE.npz [--no-pictures]

The first run writes the file. Later runs compare with it, and list the largest differences.
"""

import dataclasses
import json
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np

import acron
from acron.screenshots import render_view
from acron.viewer.display import open_headless
from acron.world import bundled_scenarios

REPORTS = """2026/06/15
KGSO 151754Z 22008G18KT 3SM -RA BKN012 OVC030 20/18 A2990
KRDU 151751Z 20005KT 10SM TS SCT040CB BKN120 27/19 A2995
KGSO 151854Z 25010KT 10SM FEW035 BKN140 24/17 A2992
"""
STATION = {"air_c": 15, "dew_point_c": 8, "sea_level_pressure_hpa": 1010, "visibility_m": 9000}
VOLUME = {"radius_m": 3000, "high_m": 900, "rain_mm_h": 12}
CASES = {name: (name, {}) for name in bundled_scenarios()} | {
    "climate": ("fair", {"climate": "maritime"}),
    "metar": ("fair", {"metar": REPORTS, "wind": {}}),
    "stations": ("fair", {"stations": [STATION | {"position_m": (9000, 0)}]}),
    "tiles": ("fair", {"airmass.tile": "low", "convection": {}, "effect_volumes": [VOLUME]}),
}
POINTS_M = np.random.default_rng(0).uniform((-6e4, -6e4, 200), (6e4, 6e4, 6000), (400, 3))


def numbers(name, record):
    for field in dataclasses.fields(record):
        value = getattr(record, field.name)
        if dataclasses.is_dataclass(value):
            yield from numbers(f"{name}.{field.name}", value)
        elif not isinstance(value, str):
            yield f"{name}.{field.name}", np.asarray(value, float)


def moment(name, world):
    yield from numbers(f"{name} state", world.snapshot.site)
    yield from numbers(f"{name} sample", world.sample(POINTS_M))
    yield f"{name} ground", np.array(world.snapshot.ground(*POINTS_M.T[:2]))


def leaves(name, value):
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(f"{name}.{key}", part)
    else:
        yield name, np.array(float(value) if isinstance(value, int | float) else str(value))


def saved(name, world):
    with tempfile.TemporaryDirectory() as folder:
        world.save(path := Path(folder) / "world.acron")
        with zipfile.ZipFile(path) as archive:
            yield f"{name} members", np.array(" ".join(archive.namelist()))
            yield from leaves(name, json.loads(archive.read("world.json")))


def results(base):
    for name, (scenario, keys) in CASES.items():
        world = acron.World(acron.load_scenario(scenario, keys))
        yield from moment(f"{name} start", world)
        if base:
            yield f"{name} picture", render_view(base, world.scenario, "low")
        world.step(5000)
        yield from moment(f"{name} later", world)
        world.set_wind(9, 200)
        world.set_manual_rain(4)
        world.step(10)
        yield from moment(f"{name} commanded", world)
        world.blend_to("front" if name == "storm" else "storm", 900)
        world.spawn_storm((4000, 0))
        world.step(400)
        yield from moment(f"{name} blending", world)
        yield from saved(f"{name} saved", world)


def differences(before, after):
    for name in sorted(before.keys() | after.keys()):
        old, new = before.get(name), after.get(name)
        if old is None or new is None:
            if new is not None or "picture" not in name:
                yield np.inf, f"{name}: {'new' if old is None else 'gone'}"
        elif old.dtype.kind == "U" or new.dtype.kind == "U" or old.shape != new.shape:
            if not np.array_equal(old, new):
                yield np.inf, f"{name}: {old} became {new}"
        elif not np.array_equal(old, new, equal_nan=True):
            error, largest = np.abs(new.astype(float) - old).max(), np.abs(old).max()
            yield error / (largest or 1), f"{name}: by up to {error:.3g}, of {largest:.3g}"


if __name__ == "__main__":
    path = Path(sys.argv[1])
    found = dict(results(None if "--no-pictures" in sys.argv else open_headless((256, 144))))
    if not path.exists():
        np.savez_compressed(path, **found)
        sys.exit()
    changed = sorted(differences(dict(np.load(path)), found), reverse=True)
    print(*(line for _, line in changed[:40]), f"{len(changed)} of {len(found)} differ", sep="\n")
    sys.exit(bool(changed))
