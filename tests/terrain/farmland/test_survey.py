import numpy as np
import pytest

from acron.terrain.farmland.parcels import PLOT_M, PLOTS, use_at
from acron.terrain.farmland.survey import from_survey, to_survey

PLACES_M = np.random.default_rng(3).uniform(-1e5, 1e5, (2, 5000))


def test_the_inverse_is_exact():
    assert np.array(from_survey(*to_survey(*PLACES_M))) == pytest.approx(PLACES_M, abs=1e-6)


def test_the_yard_is_not_bent():
    corners_m = 120.0 * np.array([[-1, 1, 1, -1], [-1, -1, 1, 1]])
    assert np.array_equal(to_survey(*corners_m), corners_m)


def test_the_parcel_maps_repeat_is_hidden():
    def matching(shift_m):
        x_m, y_m = PLACES_M
        return np.mean(use_at(*to_survey(x_m, y_m)) == use_at(*to_survey(x_m + shift_m, y_m)))

    assert matching(PLOTS * PLOT_M) < matching(7000) + 0.06
