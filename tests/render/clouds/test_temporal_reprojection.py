import numpy as np

from acron.render.clouds.temporal_reprojection import blue_noise


def test_jitter_is_even_and_has_little_low_frequency():
    noise = blue_noise()[..., 0].astype(float)
    assert np.bincount(blue_noise()[..., 0].ravel()).tolist() == [16] * 256
    block_means = noise.reshape(16, 4, 16, 4).mean(axis=(1, 3))
    assert block_means.std() < 0.5 * noise.std() / 4  # white noise gives a quarter
