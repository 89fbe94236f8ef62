import numpy as np
import pytest

from acron.terrain import LandCover, Terrain
from acron.viewer.scenery.planting import far_plants, near_plants

CHUNKS = [(0, 0), (-128, 128), (-896, 0), (2048, -3072)]


@pytest.mark.parametrize("plant", [near_plants, far_plants])
@pytest.mark.parametrize("chunk", CHUNKS)
def test_plants_stand_on_wooded_ground(plant, chunk):
    x_m, y_m, z_m = plant(*chunk, 128)[:, :3].T
    assert len(x_m) > 20
    assert np.all(Terrain().land_cover(x_m, y_m) == LandCover.WOOD)
    assert z_m == pytest.approx(Terrain().height_m(x_m, y_m))


@pytest.mark.parametrize("plant", [near_plants, far_plants])
def test_the_plants_do_not_depend_on_how_the_land_is_cut_up(plant):
    quarters = np.vstack([plant(column, row, 64) for column in (-128, -64) for row in (128, 192)])
    whole = plant(-128, 128, 128)
    assert np.sort(quarters[:, :5], axis=0) == pytest.approx(np.sort(whole[:, :5], axis=0))
