"""The farmland's relief: heights, forests and lakes, on a repeating grid.

Grids are indexed [y, x], and node (0, 0) is the site.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acron.core.conditions import Values
from acron.core.interpolation import smoothstep
from acron.core.jit.kernels import formula
from acron.core.random import uniforms
from acron.terrain.noise import Grid, periodic_noise

NODES = 512
SPACING_M = 128.0
PERIOD_M = NODES * SPACING_M
SITE_ELEVATION_M = 200.0

_HOME_LAKE = (-620.0, 1800.0, 700.0)  # x, y and radius
_HOME_LAKE_LEVEL_M = 174.0
_OTHER_LAKES = 26
_AXIS_M = (np.fft.fftfreq(NODES) * PERIOD_M).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Relief:
    """The farmland's read-only grids. The two outlines are signed distances, positive inside."""

    height_m: Grid
    forest_m: Grid
    water_m: Grid
    dryness: Grid  # 0 in the valleys to 1 on the uplands


@cache
def relief() -> Relief:
    """Return the farmland's relief, made on first use."""
    x_m, y_m = _AXIS_M[None, :], _AXIS_M[:, None]
    from_site_m = np.sqrt(x_m**2 + y_m**2)
    rolling = periodic_noise("rolling", NODES, (7, 150), 1.75)
    patches = periodic_noise("patches", NODES, (26, 250), 1.45)
    regions = periodic_noise("regions", NODES, (3, 9), 1.5)
    courses = periodic_noise("streams", NODES, (6, 70), 2.1)

    # Streams follow the zero contours of a noise.
    stream_m = np.abs(courses) / np.sqrt(sum(part**2 for part in slopes(courses)) + 1e-8)
    stream_m += 900 * _bell(from_site_m / 1100)
    valleys = _bell(stream_m / 520)
    hills_m = 150 * _ease(regions - 0.6) * _ease(from_site_m / 9000 - 1.5) + _ridge_m(x_m, y_m)
    spurs = 1 - np.minimum(np.abs(patches), 2)
    height_m = SITE_ELEVATION_M - 12 + (13 * rolling - 13 * valleys) * _ease(from_site_m / 3500)
    height_m += hills_m * (0.9 + 0.11 * spurs + 0.05 * rolling)
    height_m += 14 * _bell(from_site_m / 750) + 1.3 * patches - _vale_m(x_m, y_m)
    # The yard is level, and on a rise: a coarser mesh of the land must not bury it.
    height_m += (SITE_ELEVATION_M - height_m) * _ease((560 - from_site_m) / 370)
    np.minimum(height_m, SITE_ELEVATION_M, out=height_m, where=from_site_m < 400)

    forest_m = np.maximum(
        170 * (patches - 1.55 + 0.3 * regions + hills_m / 105),
        75 - stream_m + 45 * patches,
    )
    forest_m -= 700 * _bell(from_site_m / 650)

    water_m = np.full_like(height_m, -2000)
    _flood(height_m, water_m, patches, *_HOME_LAKE, _HOME_LAKE_LEVEL_M)
    for across, along, size in uniforms(0, "lakes", _OTHER_LAKES, 3):
        row, column = int(along * NODES), int(across * NODES)
        alone = water_m[_window(_AXIS_M[column], _AXIS_M[row])].max() < -1999
        if alone and from_site_m[row, column] > 12_000 and hills_m[row, column] < 5:
            place = (_AXIS_M[column], _AXIS_M[row], 230 + 600 * size**2)
            _flood(height_m, water_m, patches, *place, height_m[row, column] - 6)

    forest_m = np.maximum(forest_m, 60 - np.abs(water_m + 50) + 70 * np.roll(patches, 9, axis=0))
    dryness = np.clip(0.56 + 0.13 * rolling - 0.16 * regions - 0.3 * valleys, 0, 1)
    return Relief(
        height_m=_frozen(height_m),
        forest_m=_frozen(forest_m),
        water_m=_frozen(water_m),
        dryness=_frozen(dryness),
    )


def _frozen(values: NDArray[Any]) -> Grid:
    grid = values.astype(np.float32)
    grid.flags.writeable = False
    return grid


def slopes(grid: Grid, spacing_m: float = SPACING_M) -> tuple[Grid, Grid]:
    """Return a grid's gradient: its rise for each metre east and north."""
    east, north = (np.roll(grid, -1, axis) - np.roll(grid, 1, axis) for axis in (1, 0))
    return east / np.float32(2 * spacing_m), north / np.float32(2 * spacing_m)


@formula
def faceted(grid: Grid, x_m: Values, y_m: Values, spacing_m: float = SPACING_M) -> Values:
    """Interpolate over triangles, with each cell cut from south-west to north-east."""
    column, row, east, north = _cell(x_m, y_m, spacing_m)
    south_west, north_east = node(grid, column, row), node(grid, column + 1, row + 1)
    corner = node(grid, column + (east > north), row + (east <= north))
    further, nearer = np.maximum(east, north), np.minimum(east, north)
    return south_west + further * (corner - south_west) + nearer * (north_east - corner)


@formula
def bilinear(grid: Grid, x_m: Values, y_m: Values, spacing_m: float = SPACING_M) -> Values:
    """Interpolate as a texture does."""
    column, row, east, north = _cell(x_m, y_m, spacing_m)
    south_west, south_east = node(grid, column, row), node(grid, column + 1, row)
    north_west, north_east = node(grid, column, row + 1), node(grid, column + 1, row + 1)
    southern = south_west + east * (south_east - south_west)
    return southern + north * (north_west + east * (north_east - north_west) - southern)


@formula
def node(grid: NDArray[Any], column: Values, row: Values) -> Values:
    """Return a value of a repeating square grid, whose side is a power of two."""
    last = len(grid) - 1
    return grid[row & last, column & last]


@formula
def _cell(x_m: Values, y_m: Values, spacing_m: float) -> tuple[Values, Values, Values, Values]:
    """Return the node south-west of each point, and how far east and north of it the point is."""
    x, y = x_m / spacing_m, y_m / spacing_m
    west, south = np.floor(x), np.floor(y)
    return np.int64(west), np.int64(south), x - west, y - south


def _ridge_m(x_m: Grid, y_m: Grid) -> Values:
    """Return the height of the ridge west of the site."""
    crest_x_m = -7000 + 0.13 * y_m + 450 * np.sin(y_m / 1500)
    summits = _bell(((y_m + 1900) / 5600) ** 2) * (1 + 0.1 * np.sin(y_m / 520 - 0.6))
    return 345 * summits * _bell((x_m - crest_x_m) / 1350)


def _vale_m(x_m: Grid, y_m: Grid) -> Values:
    """Return the depth of the valley at the ridge's foot."""
    floor_x_m = -3900 + 0.2 * y_m + 350 * np.sin(y_m / 1100)
    return 38 * _bell(y_m / 9000) * _bell((x_m - floor_x_m) / 1200)


def _window(x_m: float, y_m: float) -> tuple[Any, ...]:
    """Return the index of the nodes that a lake at this place can touch."""
    rows, columns = ((round(at / SPACING_M) + np.arange(-18, 19)) % NODES for at in (y_m, x_m))
    return np.ix_(rows, columns)


def _flood(
    height_m: Grid,
    water_m: Grid,
    bays: Grid,
    x_m: float,
    y_m: float,
    radius_m: float,
    level_m: Values,
) -> None:
    """Add a lake, and lead the land down to its shore."""
    window = rows, columns = _window(x_m, y_m)
    east_m, north_m = (
        (_AXIS_M[nodes] - at + PERIOD_M / 2) % PERIOD_M - PERIOD_M / 2
        for nodes, at in ((columns, x_m), (rows, y_m))
    )
    inside_m = radius_m - np.hypot(0.8 * east_m - 0.25 * north_m, 1.15 * north_m)
    inside_m += 0.2 * radius_m * (bays[window] - bays[window].mean())
    water_m[window] = np.maximum(inside_m, -1999)
    # Every cell that the shore crosses must be level, so the land starts to rise a diagonal away.
    height_m[window] += (level_m - height_m[window]) * _ease((inside_m + 900) / 680)


def _bell(x: Values) -> Values:
    # The limit keeps the result clear of subnormal numbers, which are very slow.
    return np.exp(-np.minimum(x * x, 25))


def _ease(x: Values) -> Values:
    return smoothstep(0.0, 1.0, x)
