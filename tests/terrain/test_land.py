import numpy as np
import pytest
from scipy import ndimage

from acron.core.errors import InputError
from acron.terrain import LandCover, Terrain
from acron.terrain.farmland.relief import PERIOD_M

FARMLAND = Terrain()


def square(reach_m, step_m):
    return np.meshgrid(*[np.arange(-reach_m, reach_m, step_m)] * 2)


def test_flat_is_grass_at_sea_level():
    flat = Terrain("flat")
    assert flat.site_elevation_m == flat.height_m(1e6, -3) == 0
    assert np.all(flat.land_cover([0, 5e4], 7) == LandCover.GRASS)


@pytest.mark.parametrize("kind", ["farmland", "flat"])
@pytest.mark.parametrize("method", ["height_m", "land_cover"])
def test_scalars_and_arrays_agree(kind, method):
    ask = getattr(Terrain(kind), method)
    x_m, y_m = [[-1e-20], [950.5], [-7e6]], [3, -4000]
    assert np.ndim(ask(1, 2)) == 0
    assert ask(x_m, y_m).tolist() == [[ask(x, y) for y in y_m] for (x,) in x_m]


@pytest.mark.parametrize("method", ["height_m", "land_cover"])
@pytest.mark.parametrize("bad", [np.nan, np.inf, [0, -np.inf]])
def test_a_place_must_be_finite(method, bad):
    with pytest.raises(InputError, match="finite"):
        getattr(FARMLAND, method)(bad, 0)


def test_unknown_kind():
    with pytest.raises(InputError, match="alps"):
        Terrain("alps")


def test_the_yard_is_level_at_the_sites_elevation():
    assert np.all(FARMLAND.height_m(*square(128, 8)) == FARMLAND.site_elevation_m)


def test_no_cliffs_even_where_the_land_repeats():
    heights_m = FARMLAND.height_m(*square(0.6 * PERIOD_M, 100))
    assert max(np.abs(np.diff(heights_m, axis=axis)).max() for axis in (0, 1)) / 100 < 0.8


def test_a_ridge_stands_to_the_west_behind_a_valley():
    x_m = np.arange(-10_000, 0, 50)
    above_site_m = FARMLAND.height_m(x_m, -1000) - FARMLAND.site_elevation_m
    assert 250 < above_site_m.max() < 400
    assert -9000 < x_m[above_site_m.argmax()] < -5000
    assert above_site_m[above_site_m.argmax() :].min() < -30


def test_lakes_are_level_and_one_is_near_the_farm():
    x_m, y_m = square(PERIOD_M / 2, 60)
    water = FARMLAND.land_cover(x_m, y_m) == LandCover.WATER
    lakes, count = ndimage.label(water)
    heights_m, labels = FARMLAND.height_m(x_m[water], y_m[water]), lakes[water]
    assert count > 5
    assert max(np.ptp(heights_m[labels == lake + 1]) for lake in range(count)) < 0.5
    assert 1000 < np.hypot(x_m, y_m)[water].min() < 3000


def test_it_is_mostly_farmed_and_has_every_cover():
    covers = FARMLAND.land_cover(*square(20_000, 97)).ravel()
    shares = np.bincount(covers) / covers.size
    assert len(shares) == LandCover.ROAD + 1
    assert shares.min() > 0.001
    assert shares[[LandCover.GRASS, LandCover.CROP, LandCover.SOIL]].sum() > 0.65
    assert 0.1 < shares[LandCover.WOOD] < 0.3
