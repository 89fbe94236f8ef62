"""Tiles and stations together: the weather of any place, for one point or for many."""

import numpy as np

from acron.core.arrays import Floats
from acron.core.jit.kernels import formula, noalloc_kernel
from acron.regional.airmass.tile_map import LatticeFrame, TileMap, fill_from_tiles
from acron.regional.column_state import CHANNELS, ColumnRow
from acron.regional.stations import StationTable, blend_stations

# In place of None, so that one compiled kernel serves every region.
NO_TILES = TileMap(
    LatticeFrame(*[0.0] * len(LatticeFrame._fields)),
    sky=np.empty((0, 0), np.int16),
    drawn=np.empty((0, 0, 0), np.float32),
    skies=np.empty((0, 0, 0)),
    water_mm=np.empty((0, 0, 0), np.float32),
    patches=np.empty((0, 0)),
    day=np.empty((0, 0)),
    range_c=0.0,
    ahead_s_per_m=0.0,
    low_mps=0j,
    fog_forms=False,
)
NO_STATIONS = StationTable(np.empty((0, 2)), np.empty((0, CHANNELS)), 0.0, False)


@formula
def fill_column(
    tiles: TileMap, stations: StationTable, clock_s: float, x_m: float, y_m: float, row: ColumnRow
) -> None:
    """Write the `ColumnState` of a place. There must be tiles or stations."""
    if tiles.sky.size:
        fill_from_tiles(tiles, clock_s, x_m, y_m, row)
    if stations.rows.size:
        blend_stations(stations, x_m, y_m, tiles.sky.size > 0, row)


@noalloc_kernel
def _fill_columns(
    tiles: TileMap, stations: StationTable, clocks_s: Floats, x_m: Floats, y_m: Floats, rows: Floats
) -> None:
    for at in range(len(x_m)):
        clock_s = clocks_s[min(at, len(clocks_s) - 1)]
        fill_column(tiles, stations, clock_s, x_m[at], y_m[at], rows[at])


def columns_at(
    tiles: TileMap | None, stations: StationTable | None, clocks_s: Floats, x_m: Floats, y_m: Floats
) -> Floats:
    """(n, CHANNELS), for n places at one time or at a time each."""
    rows = np.empty((len(x_m), CHANNELS))
    _fill_columns(tiles or NO_TILES, stations or NO_STATIONS, clocks_s, x_m, y_m, rows)
    return rows
