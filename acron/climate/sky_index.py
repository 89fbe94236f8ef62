"""The meaning of a climate's "rain" value, which is an index of the sky, not a depth of water."""

from enum import IntEnum

import numpy as np

from acron.core.conditions import Values

LAST_DRY = 150
WETTEST = 500  # a larger index brings no more rain


class SkyClass(IntEnum):
    CLEAR_SKIES = 0
    OVERCAST = 1
    LIGHT_SHOWERS = 2
    LIGHT_RAIN = 3
    HEAVY_SHOWERS = 4
    RAINY = 5
    HEAVY_RAIN = 6

    @property
    def words(self) -> str:
        return self.name.replace("_", " ").capitalize()


LAST_OF_EACH = (100, LAST_DRY, 200, 250, 300, 350)
_DEPTHS_MM = {LAST_DRY: 0.0, 151: 0.2, 200: 2.0, 250: 5.0, 300: 11.0, 350: 22.0, WETTEST: 80.0}
_COVERS = {0: 0.0, 50: 0.04, 100: 0.22, 101: 0.88, LAST_DRY: 0.97}
_COVER_BETWEEN_SHOWERS = 0.55


def band(index: Values) -> Values:
    """Return the `SkyClass` of an index, as a number."""
    return np.searchsorted(LAST_OF_EACH, index)


def is_showery(index: Values) -> Values:
    bands = band(index)
    return (bands == SkyClass.LIGHT_SHOWERS) | (bands == SkyClass.HEAVY_SHOWERS)


def depth_mm(index: Values) -> Values:
    """Return the water that falls in the twelve hours round the midday or midnight."""
    return np.interp(index, list(_DEPTHS_MM), list(_DEPTHS_MM.values()))


def cover(index: Values) -> Values:
    """Return the cloud cover, 0..1, while nothing falls."""
    steady = np.interp(index, list(_COVERS), list(_COVERS.values()))
    return np.where(is_showery(index), _COVER_BETWEEN_SHOWERS, steady)
