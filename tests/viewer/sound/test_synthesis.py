import numpy as np
import pytest
from scipy.signal import periodogram
from scipy.stats import kurtosis

from acron.viewer.sound import synthesis
from acron.viewer.sound.synthesis import RATE_HZ


def median_hz(sound):
    hz, power = periodogram(sound[0], RATE_HZ)
    return hz[np.searchsorted(np.cumsum(power), power.sum() / 2)]


@pytest.mark.parametrize(
    ("name", "low_hz", "high_hz"),
    [
        ("rumble", 100, 300),
        ("whistle", 500, 1100),
        ("patter", 1200, 5000),
        ("downpour", 1200, 5000),
        ("beep", 595, 605),
        ("hum", 595, 605),
    ],
)
def test_a_loop_lies_in_its_band_and_joins_itself(name, low_hz, high_hz):
    sound = getattr(synthesis, name)()
    assert low_hz < median_hz(sound) < high_hz
    assert np.abs(sound).max() < 1
    # A click would stand out in the second difference.
    bends = np.abs(np.diff(np.tile(sound, 2), 2))
    seam = bends[:, sound.shape[1] - 2 : sound.shape[1]]
    assert seam.max() <= np.quantile(bends, 0.99)


def test_light_rain_has_single_drops_and_heavy_rain_is_noise():
    assert kurtosis(synthesis.patter()[0]) > 20
    assert kurtosis(synthesis.downpour()[0]) < 2


def test_near_thunder_cracks_and_far_thunder_swells():
    near, far = synthesis.thunder(500.0, 0), synthesis.thunder(15_000.0, 0)
    assert median_hz(near) > 1.5 * median_hz(far)
    opening = slice(RATE_HZ // 20)
    assert near[:, opening].std() > near.std()
    assert far[:, opening].std() < far.std() / 2
    for sound in (near, far):
        assert np.abs(sound[:, [0, -1]]).max() < 1e-4
