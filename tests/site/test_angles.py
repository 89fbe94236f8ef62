import math

import numpy as np
import pytest

from acron.core.random import normal, stream
from acron.site import noise
from acron.site.angles import bearing_deg, cos_turns, wrapped_deg


def test_bearings_agree_with_atan2():
    axes = [(0.0, 1.0), (1.0, 0.0), (0.0, -1.0), (-1.0, 0.0), (1.0, 1.0), (0.0, 0.0)]
    for east, north in [*axes, *np.random.default_rng(0).normal(size=(5000, 2))]:
        assert abs(bearing_deg(east, north) - math.degrees(math.atan2(east, north))) < 2e-6


def test_the_cosine_agrees_with_the_librarys():
    turns = np.linspace(0, 1, 1001)
    assert cos_turns(turns) == pytest.approx(np.cos(2 * np.pi * turns), abs=1e-9)


def test_the_noise_draws_the_shared_normals():
    key = stream(7, "any")
    for knot in range(40):
        knots = np.zeros((2, noise.CHANNELS))
        noise.next_knot(knots, key, knot)
        draws = [normal(key, knot * noise.CHANNELS + channel) for channel in range(noise.CHANNELS)]
        assert knots[1] / np.sqrt(1 - np.square(noise._KEPT)) == pytest.approx(draws, abs=1e-8)


@pytest.mark.parametrize("angle_deg", [-720.0, -0.5, 0.0, 359.5, 360.0, 1000.25])
def test_wrapping_is_the_remainder(angle_deg):
    assert wrapped_deg(angle_deg) == angle_deg % 360
