"""The field of an airmass's tiles and of listed stations, alone or blended together."""

import numpy as np

from acron.core.arrays import Floats
from acron.core.jit.kernels import noalloc_kernel
from acron.regional.airmass.tile_map import TileMap, fill_from_tiles
from acron.regional.airmass.tiling import Tiling
from acron.regional.column_field import ColumnField
from acron.regional.column_state import CHANNELS
from acron.regional.stations import StationTable, fill_from_stations


class TileField(ColumnField):
    """A `ColumnField` of tiles, of stations, or of stations blended into tiles."""

    def __init__(self, tiling: Tiling | None, stations: StationTable | None) -> None:
        self.tiling, self._stations = tiling, stations
        self.has_skies = self.has_radiation_fog = self.sets_convection = tiling is not None

    def columns(self, clocks_s: Floats, places_m: Floats) -> Floats:
        columns = np.empty((len(places_m), CHANNELS))
        if self.tiling:
            _fill_tiles(self.tiling.map, clocks_s, places_m, columns)
        if self._stations:
            fill_from_stations(self._stations, places_m, self.tiling is not None, columns)
        return columns


@noalloc_kernel
def _fill_tiles(tiles: TileMap, clocks_s: Floats, places_m: Floats, columns: Floats) -> None:
    for at in range(len(places_m)):
        clock_s = clocks_s[min(at, len(clocks_s) - 1)]
        fill_from_tiles(tiles, clock_s, places_m[at, 0], places_m[at, 1], columns[at])
