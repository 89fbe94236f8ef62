"""Periodic noise on a square grid."""

import numpy as np
from numpy.typing import NDArray

from acron.core.random import uniforms

Grid = NDArray[np.float32]


def periodic_noise(salt: str, size: int, cycles: tuple[float, float], falloff: float) -> Grid:
    """Return noise of mean 0 and deviation 1, with so many `cycles` (fewest, most) across it.

    Amplitude falls as frequency to the power `falloff`: at 1 every octave is equally strong.
    """
    fewest, most = cycles
    reach = min(int(most), size // 2 - 1)
    rows, columns = np.arange(-reach, reach + 1), np.arange(reach + 1)
    frequency = np.hypot(rows[:, None].astype(np.float32), columns.astype(np.float32))
    amplitude = np.maximum(frequency, fewest) ** -falloff * (frequency > 0) * (frequency <= most)
    draws = uniforms(0, salt, *frequency.shape, 2).astype(np.float32) - 0.5
    spectrum = np.zeros((size, size // 2 + 1), np.complex64)
    spectrum[rows, : reach + 1] = amplitude * draws.view(np.complex64)[..., 0]
    noise = np.fft.irfft2(spectrum).astype(np.float32, copy=False)
    noise /= noise.std()
    return noise
