"""Prints how far the shader is from the traced pictures.

    python tests/pathtrace/compare.py FOLDER [QUALITY]

It also writes FOLDER/compare.png (traced and drawn, in pairs) and FOLDER/path_traced.npz, the
reference of tests/render/test_against_path_tracer.py.
"""

import sys
from pathlib import Path

import numpy as np
from direct_light import DirectLightRenderer, binned
from pictures import cloud_pixels, load_traced, mean_error, noise, total_error
from PIL import Image
from scenes import FITTED, HELD_OUT, REPORTED_SUNS, SUNS, TO_SUNS, scene_named

from acron.viewer.display import open_headless

_COARSE = 8
_WHITE = 0.35


def draw_all(renderer, name):
    """Return a scene's pictures for each camera, as [sun, row, column]."""
    scene = scene_named(name)
    drawn = {view: [] for view in scene.cameras}
    for to_sun in TO_SUNS:
        for view, camera in scene.cameras.items():
            renderer.set_up(scene.clouds, camera, to_sun)
            drawn[view].append(renderer.draw()[0])
    return {view: np.array(pictures) for view, pictures in drawn.items()}


def print_scene(name, drawn, traced):
    for view, camera in scene_named(name).cameras.items():
        truth = traced[view].mean(0)
        ours, theirs, halves = (
            cloud_pixels(pictures, truth[-1], camera.block)
            for pictures in (drawn[view], truth, traced[view])
        )
        cells = [
            f"{total_error(ours[sun], theirs[sun]):5.0%} {noise(halves[:, sun]):4.0%} "
            f"{ours[sun].mean() / theirs[sun].mean():5.2f}"
            for sun in range(len(SUNS))
        ]
        print(f"{name + ', ' + view:24}", *cells, sep=" |")


def print_held_out(name, drawn, halves):
    opacity = halves[:, -1].mean(0)
    for sun, label in enumerate(REPORTED_SUNS):
        ours, theirs = (cloud_pixels(p, opacity) for p in (drawn[sun], halves[:, sun]))
        print(
            f"{name}, {label}: mean relative error {mean_error(ours, theirs.mean(0)):.1%} "
            f"over {len(ours)} pixels with noise {noise(theirs):.1%}"
        )


def print_mitsuba(folder, name, drawn, truth):
    for sun, label in enumerate(REPORTED_SUNS):
        if not (path := folder / f"mitsuba {name} {label}.npy").exists():
            print(f"{name}, {label}: not traced in Mitsuba")
            continue
        halves = np.load(path)
        ours, quick, exact = (
            cloud_pixels(pictures, truth[-1], _COARSE)
            for pictures in (drawn[sun], truth[sun], halves)
        )
        print(
            f"{name}, {label}: Mitsuba's noise {noise(cloud_pixels(halves, truth[-1])):.0%} "
            f"a pixel. In squares of {_COARSE}: its noise {noise(exact):.1%}; "
            f"quick tracer's error {mean_error(quick, exact.mean(0)):.1%}, "
            f"its mean {quick.mean() / exact.mean():.3f} of Mitsuba's; "
            f"shader's error {mean_error(ours, exact.mean(0)):.1%}"
        )


def main(folder, quality="medium"):
    folder, renderer = Path(folder), DirectLightRenderer(open_headless((16, 16)), quality)
    print("Mean error over mean radiance, the reference's noise, and mean drawn over mean traced")
    print(" " * 24, *(f"{sun:>16}" for sun in SUNS), sep=" |")
    rows, reference = [], {}
    for name in FITTED + HELD_OUT:
        drawn, traced = draw_all(renderer, name), load_traced(folder, name)
        print_scene(name, drawn, traced)
        if "level" not in drawn:
            continue
        truth = traced["level"].mean(0)
        rows.append(np.hstack([*map(np.hstack, zip(truth, drawn["level"], strict=False))]))
        if name in HELD_OUT:
            print_held_out(name, drawn["level"], traced["level"])
            print_mitsuba(folder, name, drawn["level"], truth)
            reference[name] = binned(truth[[*range(len(REPORTED_SUNS)), -1]], _COARSE)
    grey = 255 * (np.vstack(rows) / _WHITE).clip(0, 1) ** (1 / 2.2)
    Image.fromarray(grey.astype(np.uint8).repeat(2, 0).repeat(2, 1)).save(folder / "compare.png")
    np.savez(folder / "path_traced.npz", **reference)


if __name__ == "__main__":
    main(*sys.argv[1:])
