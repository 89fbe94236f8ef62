"""Tiles and stations together: the weather of any place, for one point or for many."""

import numpy as np

from acron.core.kernels import formula, lean_kernel
from acron.regional.local import CHANNELS, Floats, Row
from acron.regional.stations import StationTable, blend_stations
from acron.regional.tile_map import TileMap, fill_from_tiles


@formula
def fill_local(
    tiles: TileMap | None,
    stations: StationTable | None,
    clock_s: float,
    x_m: float,
    y_m: float,
    row: Row,
) -> None:
    """Write the `Local` of a place. There must be tiles or stations."""
    if tiles is not None:
        fill_from_tiles(tiles, clock_s, x_m, y_m, row)
    if stations is not None:
        blend_stations(stations, x_m, y_m, tiles is not None, row)


@lean_kernel
def _fill_locals(
    tiles: TileMap | None,
    stations: StationTable | None,
    clocks_s: Floats,
    x_m: Floats,
    y_m: Floats,
    rows: Floats,
) -> None:
    for at in range(len(x_m)):
        clock_s = clocks_s[min(at, len(clocks_s) - 1)]
        fill_local(tiles, stations, clock_s, x_m[at], y_m[at], rows[at])


def locals_at(
    tiles: TileMap | None, stations: StationTable | None, clocks_s: Floats, x_m: Floats, y_m: Floats
) -> Floats:
    """(n, CHANNELS), for n places at one time or at a time each."""
    rows = np.empty((len(x_m), CHANNELS))
    _fill_locals(tiles, stations, clocks_s, x_m, y_m, rows)
    return rows
