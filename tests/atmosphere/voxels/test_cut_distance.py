import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree

from acron.atmosphere.voxels.cut_distance import squared_distance_to_cuts
from acron.core.jit import simd


def cuts(level):
    points = []
    for axis, step in enumerate(np.eye(3, dtype=int)):
        low = np.argwhere(np.diff(level > 0, axis=axis))
        before, after = level[tuple(low.T)], level[tuple((low + step).T)]
        points.append(low + np.outer(before / (before - after), step))
    return np.concatenate(points)


@pytest.mark.parametrize("shape", [(2, 2, 2), (5, 70, 3), (33, 17, 49), (64, 16, 32), (9, 8, 130)])
@pytest.mark.parametrize("filled", [0.002, 0.5])
def test_it_is_the_distance_to_the_nearest_cut(shape, filled):
    noise = gaussian_filter(np.random.default_rng(5).normal(size=shape), 1.5)
    level = (noise - np.quantile(noise, 1 - filled)).astype(np.float32)
    nx, sides = shape[2], np.array([0.37, 1.0, 0.8])
    padded = np.pad(level, ((0, 0), (0, 0), (0, simd.padded(nx) - nx)), constant_values=1.0)
    squared, spare = np.full((2, *padded.shape), np.nan, np.float32)
    squared_distance_to_cuts(padded, nx, tuple(sides[::-1].tolist()), squared, spare)

    centres = np.indices(shape).reshape(3, -1).T
    nearest, _ = KDTree(cuts(level) * sides).query(centres * sides)
    np.testing.assert_allclose(squared[..., :nx].ravel(), nearest**2, rtol=1e-5, atol=1e-4)
