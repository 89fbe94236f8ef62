"""Fits the constants of direct_light.glsl to the traced pictures, and writes them into it.

    python tests/pathtrace/fit.py FOLDER

Every trial is drawn by the shader itself, so the formula has no copy in Python.
"""

import sys
from pathlib import Path

import numpy as np
from direct_light import DIRECT_LIGHT, FITTED_TERM, DirectLightRenderer
from pictures import cloud_pixels, load_traced
from scenes import FITTED, TO_SUNS, scene_named

from acron.viewer.display import open_headless

_ROUNDS = 3
_NUDGE = 0.02
_DAMPING = 0.003
_AMBIENT = 0.002  # Errors in shade much darker than this are hidden by the sky's light.
_SLAB_WEIGHT = 0.4


def _misfits(renderer, folder):
    """Yield each picture's weight, the logarithms of drawn over traced, and their slopes."""
    terms = renderer.terms
    for name in FITTED:
        scene, traced = scene_named(name), load_traced(folder, name)
        for sun, to_sun in enumerate(TO_SUNS):
            for view, camera in scene.cameras.items():
                truth = traced[view].mean(0)
                renderer.set_up(scene.clouds, camera, to_sun)
                pictures = [truth[sun]]
                for nudged in (None, *terms):
                    renderer.terms = {
                        k: v * np.exp(_NUDGE * (k == nudged)) for k, v in terms.items()
                    }
                    pictures.append(renderer.draw()[0])
                logs = np.log(cloud_pixels(np.array(pictures), truth[-1], camera.block) + _AMBIENT)
                weight = _SLAB_WEIGHT if scene.periodic else 1.0
                yield weight, logs[1] - logs[0], (logs[2:] - logs[1]) / _NUDGE
    renderer.terms = terms


def improve(renderer, folder):
    """Take a Gauss-Newton step on the mean absolute misfit, and return the misfit before it."""
    curvature, slope, misfits, weights = 0.0, 0.0, [], []
    for weight, misfit, slopes in _misfits(renderer, folder):
        weighted = slopes * weight / len(misfit) / np.hypot(misfit, 0.1)
        curvature, slope = curvature + weighted @ slopes.T, slope + weighted @ misfit
        misfits.append(np.abs(misfit).mean())
        weights.append(weight)
    step = np.linalg.solve(curvature + _DAMPING * sum(weights) * np.eye(len(slope)), -slope)
    factors = np.exp(step / max(np.abs(step).max(), 1.0))
    renderer.terms = {k: v * f for (k, v), f in zip(renderer.terms.items(), factors, strict=True)}
    return np.average(misfits, weights=weights)


def main(folder, rounds=_ROUNDS):
    renderer = DirectLightRenderer(open_headless((16, 16)), rays_a_side=2)
    for _ in range(int(rounds)):
        print(f"mean misfit {improve(renderer, Path(folder)):.3f}", flush=True)

    def fitted(match):
        value = np.format_float_positional(renderer.terms[match[1]], 3, fractional=False, trim="0")
        return f"const float {match[1]} = {value};"

    DIRECT_LIGHT.write_text(FITTED_TERM.sub(fitted, DIRECT_LIGHT.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
