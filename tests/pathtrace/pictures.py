"""The path-traced pictures on disk, and how far a drawn one is from them."""

import numpy as np
from direct_light import binned

_LEAST_OPACITY = 0.5


def load_traced(folder, name):
    """Return two independent pictures for each camera: [half, suns then opacity, row, column]."""
    return dict(np.load(folder / f"{name}.npz"))


def cloud_pixels(picture, opacity, block=1):
    """The values of the squares that cloud covers at least half of."""
    return binned(picture, block)[..., binned(opacity, block) > _LEAST_OPACITY]


def mean_error(values, truth):
    """The mean of each pixel's relative error. The darkest pixels weigh the most in it."""
    return float(np.mean(np.abs(values - truth) / truth))


def total_error(values, truth):
    """The mean error, relative to the mean radiance."""
    return float(np.abs(values - truth).sum() / truth.sum())


def noise(halves):
    """The relative standard deviation of the mean of two independent estimates."""
    return float(np.sqrt(np.mean(((halves[0] - halves[1]) / (halves.sum(0) + 1e-9)) ** 2)))
