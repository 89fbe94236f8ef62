"""Weather stations, and the inverse-distance interpolation of the weather between them."""

import math
from typing import NamedTuple

import numpy as np
from pydantic import Field

from acron import physics
from acron.core.arrays import Floats
from acron.core.interpolation import smoothstep
from acron.core.jit.kernels import formula, noalloc_kernel
from acron.core.settings import Number
from acron.regional.airmass.tiles import TILE_M
from acron.regional.column_state import AT, CHANNELS, ColumnRow, ColumnState
from acron.regional.position import PositionSettings
from acron.site import Settings
from acron.terrain import Terrain

MOST_STATIONS = 64
REACH_M, METAR_REACH_M = 120_000.0, 250_000.0
_NEAREST_M = 100.0
_OWN_M = 2000.0  # inside this, a station's weight rises faster, so that it has its own weather
_TILE_WEIGHT = 2.0 / TILE_M  # a tile counts as a station half its width away
_LEAST_HAZE_PER_M = 1e-7
_AIR = (AT.air_c, AT.dew_point_c, AT.mean_air_c, AT.pressure_hpa, AT.haze_per_m)
_SMOOTH = (*_AIR, AT.wind_east_mps, AT.wind_north_mps, AT.station_above_m)
_SHARP = tuple(channel for channel in range(CHANNELS) if channel not in _SMOOTH)


class Station(PositionSettings):
    """A `[[stations]]` table: a place on the ground whose air is known."""

    air_c: Number = Field(ge=-90, le=60)
    dew_point_c: Number = Field(ge=-100, le=40)
    sea_level_pressure_hpa: Number = Field(ge=850, le=1100)
    visibility_m: Number = Field(ge=20, le=300_000)


class StationTable(NamedTuple):
    """Stations and their weather, as kernels take them."""

    places_m: Floats  # [station, x and y]
    rows: Floats  # [station, CHANNELS], with the logarithm of the haze
    reach_m: float
    have_skies: bool  # or else they give the air alone


def station_row(column: ColumnState, above_site_m: float) -> Floats:
    """Return a station's row of a `StationTable`: its weather reduced to the site's level."""
    warmer_c = physics.air_aloft_c(0.0, above_site_m, 0.0)
    return np.array(
        column._replace(
            air_c=column.air_c + warmer_c,
            dew_point_c=min(column.dew_point_c, column.air_c) + warmer_c,
            mean_air_c=column.mean_air_c + warmer_c,
            station_above_m=above_site_m,
            haze_per_m=math.log(max(column.haze_per_m, _LEAST_HAZE_PER_M)),
        )
    )


def listed_stations(stations: tuple[Station, ...], site: Settings, land: Terrain) -> StationTable:
    """Return the table of a scenario's `[[stations]]`."""
    places_m = np.array([station.place_m(site) for station in stations]).reshape(-1, 2)
    rows = np.zeros((len(stations), CHANNELS))
    air_per_m = physics.air_extinction_per_m(land.site_elevation_m)
    for row, station, place_m in zip(rows, stations, places_m, strict=True):
        column = ColumnState(
            air_c=station.air_c,
            mean_air_c=station.air_c,
            dew_point_c=station.dew_point_c,
            pressure_hpa=station.sea_level_pressure_hpa,
            haze_per_m=physics.KOSCHMIEDER / station.visibility_m - air_per_m,
        )
        row[:] = station_row(column, float(land.height_m(*place_m)) - land.site_elevation_m)
    return StationTable(places_m=places_m, rows=rows, reach_m=REACH_M, have_skies=False)


@formula
def _distance_m2(stations: StationTable, index: int, x_m: float, y_m: float) -> float:
    east_m, north_m = x_m - stations.places_m[index, 0], y_m - stations.places_m[index, 1]
    return float(max(east_m * east_m + north_m * north_m, _NEAREST_M**2))


@formula
def _weight(stations: StationTable, index: int, x_m: float, y_m: float, reach_m: float) -> float:
    return _weight_at(_distance_m2(stations, index, x_m, y_m), reach_m)


@formula
def _weight_at(distance_m2: float, reach_m: float) -> float:
    distance_m = math.sqrt(distance_m2)
    fade = 1.0 - smoothstep(0.5 * reach_m, reach_m, distance_m)
    return float(fade * (distance_m2 + _OWN_M**2) / (distance_m2 * distance_m))


@formula
def _blend_stations(
    stations: StationTable, x_m: float, y_m: float, over_tile: bool, row: ColumnRow
) -> None:
    """Write the `ColumnState` of a place, or blend its air into the tile's, which is in the row.

    Weights go as 1 / distance. Cloud, rain and fog come only from the stations that are less than
    about twice as far as the nearest: otherwise it would drizzle everywhere.
    """
    count, rows = stations.rows.shape[0], stations.rows
    reach_m = stations.reach_m
    if not over_tile:  # the nearest holds however far off it is
        nearest_m2 = _distance_m2(stations, 0, x_m, y_m)
        for index in range(1, count):
            nearest_m2 = min(nearest_m2, _distance_m2(stations, index, x_m, y_m))
        reach_m = max(reach_m, 2.0 * math.sqrt(nearest_m2))
    total = _TILE_WEIGHT if over_tile else 0.0
    if over_tile:
        row[AT.haze_per_m] = math.log(max(row[AT.haze_per_m], _LEAST_HAZE_PER_M))
        for channel in _AIR:
            row[channel] *= total
    else:
        for channel in range(CHANNELS):
            row[channel] = 0.0
    greatest = 0.0
    for index in range(count):
        weight = _weight(stations, index, x_m, y_m, reach_m)
        total, greatest = total + weight, max(greatest, weight)
        for channel in _SMOOTH:
            row[channel] += weight * rows[index, channel]
    for channel in _AIR:
        row[channel] /= total
    row[AT.haze_per_m] = math.exp(row[AT.haze_per_m])
    # The site's own air is known at the site's level, so its weight has no bound.
    row[AT.station_above_m] /= total + _weight_at(max(x_m * x_m + y_m * y_m, 1e-6), reach_m)
    if not stations.have_skies:
        row[AT.fog_per_m] *= _TILE_WEIGHT / total  # a station has its own visibility
        return
    row[AT.wind_east_mps] /= total
    row[AT.wind_north_mps] /= total

    total = 0.0
    for index in range(count):
        weight = smoothstep(0.5, 1.0, _weight(stations, index, x_m, y_m, reach_m) / greatest)
        if weight > 0.0:
            total += weight
            for channel in _SHARP:
                row[channel] += weight * rows[index, channel]
    for channel in _SHARP:
        row[channel] /= total


@noalloc_kernel
def fill_from_stations(
    stations: StationTable, places_m: Floats, over_tiles: bool, columns: Floats
) -> None:
    """Write the column of each place, or blend the stations' air into the tiles' that is there."""
    for at in range(len(places_m)):
        _blend_stations(stations, places_m[at, 0], places_m[at, 1], over_tiles, columns[at])
