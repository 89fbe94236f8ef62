import numpy as np
import pytest

# A made-up spring morning with a cap at 1.5 km and a jet from the north-west. The columns are
# height [m], temperature, dew point, wind [m/s] and its bearing.
_LEVELS = np.array(
    [
        (200, 21.0, 17.0, 5, 170),
        (800, 16.5, 15.0, 12, 190),
        (1500, 11.5, 10.5, 16, 210),
        (1800, 17.0, -2.0, 17, 225),
        (3000, 7.0, -11.0, 19, 250),
        (5600, -13.5, -30.0, 26, 275),
        (9000, -41.0, -52.0, 44, 300),
        (11500, -58.0, -70.0, 51, 305),
        (16000, -61.0, -85.0, 18, 290),
    ]
)


@pytest.fixture
def levels():
    """Rows in the order of acron's own columns."""
    layer_k = 273.15 + (_LEVELS[1:, 1] + _LEVELS[:-1, 1]) / 2
    falls = np.cumsum(np.diff(_LEVELS[:, 0]) / (29.27 * layer_k))
    return np.column_stack([np.round(989.4 * np.exp(-np.append(0, falls)), 1), _LEVELS])


@pytest.fixture
def sounding_file(levels, tmp_path):
    path = tmp_path / "morning.csv"
    header = "pressure_hpa,height_m,air_c,dew_point_c,wind_mps,wind_from_deg"
    np.savetxt(path, levels, "%g", ",", header=header, comments="")
    return path
