"""The tiles of an airmass as a lattice that is advected, and its weather at a place and time.

The whole lattice is made once, in 9 MB. So any place costs the same, and nothing depends on what
was sampled before. It wraps round after 20,480 km along the wind and 10,240 km across it.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron import physics
from acron.core.arrays import Floats
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import formula
from acron.physics.radiation import random_overlap
from acron.regional.airmass.synoptic import SHAPE
from acron.regional.airmass.tiles import BANDS, TILE_M
from acron.regional.column_state import AT, CHANNELS, RANDOM_CHANNELS, ColumnRow
from acron.site import fog
from acron.site.forcing import QUARTER_S
from acron.site.forcing_series import KNOTS_A_DAY
from acron.storms.surface import rain_cooled, rain_saturation

WATER_NODES = 4  # along a tile
PATCH_NODES = 64
GROUND_LAG_S = 2700.0  # by which thermals and fog follow the sun
_PATCHES_A_TILE = 3.0
_BLEND = 0.22  # of a tile, to either side of its edge
_ALONG, _ACROSS = SHAPE[0] - 1, SHAPE[1] - 1  # as masks
_SKY_CHANNELS = AT.patchiness + 1  # the channels that a sky sets
_CUMULUS_COVER = 0.45  # at a convective strength of 1


class LatticeFrame(NamedTuple):
    """The position, axes and velocity of the lattice."""

    start_s: float
    east_mps: float
    north_mps: float
    upwind_east: float  # the axis `along`
    upwind_north: float
    hemisphere: float  # 1 north, −1 south
    along: float  # the site's place in it at the start
    across: float


class TileMap(NamedTuple):
    """The lattice of tiles, as kernels take it."""

    frame: LatticeFrame
    sky: NDArray[np.int16]  # [along, across]: a row of `skies`
    random_values: NDArray[np.float32]  # [along, across, RANDOM_CHANNELS]
    skies: Floats  # [sky, BANDS, CHANNELS], to which a tile's `random_values` are added
    water_mm: NDArray[np.float32]  # [along × WATER_NODES, across, film and puddle]
    patches: Floats  # [PATCH_NODES, PATCH_NODES], 0..1
    # [the site's quarter of an hour; warmth, cumulus growth and the sun's elevation a lag ago]
    day: Floats
    range_c: float  # of a clear day
    ahead_s_per_m: float  # how much later the day is, to the east
    low_mps: complex  # the scenario's own wind at 10 m, as east + 1j × north
    fog_forms: bool


@formula
def _wave(turns: float) -> float:
    return math.cos(math.tau * turns)


@formula
def _bend(frame: LatticeFrame, across: float) -> float:
    """Return how far a row of tiles has slid along the wind, so that no front is straight."""
    aside = across - frame.across
    return 0.9 * (_wave(aside * (1.0 / 15.0)) - 1.0) + 0.07 * _wave(aside * (1.0 / 2.7) + 0.25)


@formula
def to_lattice(frame: LatticeFrame, clock_s: float, x_m: float, y_m: float) -> tuple[float, float]:
    """Return a place in tiles, along and across. Tile (i, j) spans i to i + 1 and j to j + 1."""
    east = (x_m - frame.east_mps * (clock_s - frame.start_s)) * (1.0 / TILE_M)
    north = (y_m - frame.north_mps * (clock_s - frame.start_s)) * (1.0 / TILE_M)
    aside = north * frame.upwind_east - east * frame.upwind_north
    across = frame.across + frame.hemisphere * aside
    along = frame.along + east * frame.upwind_east + north * frame.upwind_north
    return along + _bend(frame, across), across


@formula
def from_lattice(
    frame: LatticeFrame, clock_s: float, along: float, across: float
) -> tuple[float, float]:
    """Return the x and y of a place in the lattice: the inverse of `to_lattice`."""
    upwind_m = TILE_M * (along - _bend(frame, across) - frame.along)
    aside_m = TILE_M * frame.hemisphere * (across - frame.across)
    since_s = clock_s - frame.start_s
    return (
        upwind_m * frame.upwind_east - aside_m * frame.upwind_north + frame.east_mps * since_s,
        upwind_m * frame.upwind_north + aside_m * frame.upwind_east + frame.north_mps * since_s,
    )


@formula
def sky_of(tiles: TileMap, along: int, across: int) -> int:
    """Return a tile's row of `TileMap.skies`."""
    return int(tiles.sky[along & _ALONG, across & _ACROSS])


@formula
def _diurnal(tiles: TileMap, clock_s: float, x_m: float, column: int) -> float:
    """Return a column of `TileMap.day` at the local time of a place."""
    knots = (clock_s + tiles.ahead_s_per_m * x_m) * (1.0 / QUARTER_S)
    knot = math.floor(knots)
    last, coming = knot % KNOTS_A_DAY, (knot + 1) % KNOTS_A_DAY
    return float(mix(tiles.day[last, column], tiles.day[coming, column], knots - knot))


@formula
def time_of_day(tiles: TileMap, clock_s: float, x_m: float) -> tuple[float, float]:
    """Return a place's diurnal cycle: the air's warmth and the growth of cumulus, each 0..1."""
    return _diurnal(tiles, clock_s, x_m, 0), _diurnal(tiles, clock_s, x_m, 1)


@formula
def _patch_noise(patches: Floats, along: float, across: float) -> float:
    """Return smooth noise of 0..1. Its grid is skewed so that it does not show."""
    u, v = _PATCHES_A_TILE * (along + 0.4 * across), _PATCHES_A_TILE * 0.7 * (across - 0.3 * along)
    i, j, mask = math.floor(u), math.floor(v), PATCH_NODES - 1
    east, north = smoothstep(0.0, 1.0, u - i), smoothstep(0.0, 1.0, v - j)
    near = mix(patches[i & mask, j & mask], patches[(i + 1) & mask, j & mask], east)
    far = mix(patches[i & mask, (j + 1) & mask], patches[(i + 1) & mask, (j + 1) & mask], east)
    return float(mix(near, far, north))


@formula
def _blend_tiles(tiles: TileMap, along: float, across: float, row: ColumnRow) -> None:
    """Write the blend of the four tiles round a place into a row.

    Most values hold inside a tile and blend near its edge. Pressure slopes all the way.
    """
    i, j = math.floor(along - 0.5), math.floor(across - 0.5)
    up, aside = along - 0.5 - i, across - 0.5 - j
    near_up = smoothstep(0.5 - _BLEND, 0.5 + _BLEND, up)
    near_aside = smoothstep(0.5 - _BLEND, 0.5 + _BLEND, aside)
    skies, random_values = tiles.skies, tiles.random_values
    for channel in range(CHANNELS):
        row[channel] = 0.0
    pressure_hpa = 0.0
    for corner in range(4):
        di, dj = corner & 1, corner >> 1
        a, b = (i + di) & _ALONG, (j + dj) & _ACROSS
        pressure_hpa += (
            abs(1 - di - up) * abs(1 - dj - aside) * random_values[a, b, AT.pressure_hpa]
        )
        weight = abs(1 - di - near_up) * abs(1 - dj - near_aside)
        if weight == 0.0:
            continue
        bands = (BANDS - 1) * clamp(along - (i + di), 0.0, 1.0)
        band, sky = min(int(bands), BANDS - 2), tiles.sky[a, b]
        later = weight * (bands - band)
        first, second = skies[sky, band], skies[sky, band + 1]
        for channel in range(_SKY_CHANNELS):
            row[channel] += (weight - later) * first[channel] + later * second[channel]
        for channel in range(RANDOM_CHANNELS):
            row[channel] += weight * random_values[a, b, channel]
    row[AT.pressure_hpa] = pressure_hpa

    # Water lies only behind its rain, so a node stands for the stretch that it ends.
    nodes = WATER_NODES * along - 1.0
    node, water_mm = math.floor(nodes), tiles.water_mm
    mask = water_mm.shape[0] - 1
    for corner in range(4):
        di, dj = corner & 1, corner >> 1
        weight = abs(1 - di - (nodes - node)) * abs(1 - dj - near_aside)
        row[AT.film_mm] += weight * water_mm[(node + di) & mask, (j + dj) & _ACROSS, 0]
        row[AT.puddle_mm] += weight * water_mm[(node + di) & mask, (j + dj) & _ACROSS, 1]


@formula
def _add_fog(tiles: TileMap, clock_s: float, x_m: float, range_c: float, row: ColumnRow) -> None:
    """Add radiation fog to a row, by the site model's law.

    A place keeps no state, so it has the fog that was due `GROUND_LAG_S` ago.
    """
    wind_mps = tiles.low_mps + complex(row[AT.wind_east_mps], row[AT.wind_north_mps])
    speed_mps = math.sqrt(wind_mps.real**2 + wind_mps.imag**2)
    cover = random_overlap(
        random_overlap(row[AT.cover], row[AT.rain_deck_cover]), row[AT.middle_cover]
    )
    fogginess = 0.0
    if tiles.fog_forms and fog.most_fogginess(speed_mps, cover) > 0.0:
        warmed = _diurnal(tiles, clock_s, x_m, 0) - _diurnal(tiles, clock_s - GROUND_LAG_S, x_m, 0)
        humidity = physics.relative_humidity(row[AT.air_c] - range_c * warmed, row[AT.dew_point_c])
        sun_deg = _diurnal(tiles, clock_s, x_m, 2)
        fogginess = fog.radiation_fogginess(humidity, speed_mps, cover, sun_deg)
        saturation = fog.fog_saturation(fogginess)
        row[AT.dew_point_c] = mix(row[AT.dew_point_c], row[AT.air_c], saturation)
    row[AT.fog_per_m] = fog.fog_extinction_per_m(fogginess)
    row[AT.fog_depth_m] = fog.fog_depth_m(fogginess)


@formula
def fill_from_tiles(tiles: TileMap, clock_s: float, x_m: float, y_m: float, row: ColumnRow) -> None:
    """Write the `ColumnState` of a place."""
    along, across = to_lattice(tiles.frame, clock_s, x_m, y_m)
    _blend_tiles(tiles, along, across, row)
    layer, rain_mm_h = row[AT.layer_cover], row[AT.rain_mm_h]
    if row[AT.patchiness] > 0.0:
        gap = row[AT.patchiness] * (
            1.0 - smoothstep(0.1, 0.7, _patch_noise(tiles.patches, along, across))
        )
        layer *= 1.0 - 0.8 * gap
        rain_mm_h *= 1.0 - smoothstep(0.0, 0.4, gap)
    closed = smoothstep(0.6, 1.0, layer)
    rain_mm_h *= closed  # it needs a cloud
    warmth, cumuli = time_of_day(tiles, clock_s, x_m)
    cover = random_overlap(layer, cumuli * min(_CUMULUS_COVER * row[AT.convection], 0.6))
    wet = smoothstep(0.0, 1.0, rain_mm_h)
    row[AT.layer_cover], row[AT.rain_mm_h] = layer, rain_mm_h
    row[AT.rain_deck_cover] = wet * closed
    row[AT.cover] = cover

    # A tile's temperature is its afternoon's. Cloud and damp air keep the night from cooling.
    shade = random_overlap(layer, row[AT.middle_cover] * row[AT.middle_veil])
    spread_c = max(row[AT.air_c] - row[AT.dew_point_c], 0.0)
    range_c = min(tiles.range_c * (1.0 - 0.7 * shade), 0.9 * spread_c)
    fall_c = range_c * (1.0 - warmth)
    row[AT.mean_air_c] = row[AT.air_c] - 0.5 * range_c
    saturation = rain_saturation(rain_mm_h, spread_c - fall_c) if rain_mm_h > 0.0 else 0.0
    row[AT.air_c], row[AT.dew_point_c] = rain_cooled(
        row[AT.air_c] - fall_c, row[AT.air_c] - spread_c, saturation
    )
    _add_fog(tiles, clock_s, x_m, range_c, row)
