"""Sampling the terrain and the weather about a place on grids, for the map."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from acron.world import World

Cell = TypeVar("Cell", bound=np.generic)
MapGrid = NDArray[np.float64]  # [row, column], with north at the top

CELLS = 160
_LIFT_CELLS, _WIND_CELLS = 80, 6
_LIFT_SEEN_WITHIN_M = 30_000.0  # on a wider map, a thermal falls between the cells
_LOWEST_WIND_M = 300.0  # above the ground: lift dies away under that
_STRIPS = 8  # numpy holds the GIL through some calls, so no call may be long


@dataclass(frozen=True)
class MapData:
    """The grids that one map shows."""

    centre_m: tuple[float, float]
    half_width_m: float  # from the centre to each side
    wind_altitude_m: float  # above the sea: where the wind and the lift are taken
    height_m: MapGrid
    land_cover: NDArray[np.uint8]
    cloud_depth: MapGrid  # optical, straight up from the ground
    rain_mm_h: MapGrid
    lift_mps: MapGrid | None
    wind_mps: MapGrid  # [row, column, (east, north)]
    fronts: tuple[tuple[str, MapGrid, float], ...]


def sample_map_data(
    world: World, camera_m: tuple[float, float, float], half_width_m: float
) -> MapData:
    # On a lattice that stays with the ground, so that the map does not shimmer as it follows.
    step_m = 2.0 * half_width_m / _LIFT_CELLS
    x_m, y_m = (round(at_m / step_m) * step_m for at_m in camera_m[:2])
    snapshot, terrain = world.snapshot.around(x_m, y_m), world.terrain
    wind_altitude_m = max(camera_m[2], float(terrain.height_m(x_m, y_m)) + _LOWEST_WIND_M)

    def on_grid(cells: int, measure: Callable[[MapGrid, MapGrid], NDArray[Cell]]) -> NDArray[Cell]:
        offsets_m = ((np.arange(cells) + 0.5) * 2.0 / cells - 1.0) * half_width_m
        east_m, north_m = np.meshgrid(x_m + offsets_m, y_m - offsets_m)
        places = zip(*(np.array_split(m.ravel(), _STRIPS) for m in (east_m, north_m)), strict=True)
        values = np.concatenate([measure(*place) for place in places])
        return values.reshape(cells, cells, *values.shape[1:])

    def cloud_depth(east_m: MapGrid, north_m: MapGrid) -> MapGrid:
        ground_m = np.column_stack([east_m, north_m, terrain.height_m(east_m, north_m)])
        return np.asarray(snapshot.clouds.sun_column(ground_m, (0.0, 0.0, 1.0)))

    def wind_mps(east_m: MapGrid, north_m: MapGrid) -> MapGrid:
        z_m = np.maximum(wind_altitude_m, terrain.height_m(east_m, north_m) + 0.2 * _LOWEST_WIND_M)
        return np.asarray(world.sample(np.column_stack([east_m, north_m, z_m])).wind_mps)

    shows_lift = half_width_m <= _LIFT_SEEN_WITHIN_M
    return MapData(
        centre_m=(x_m, y_m),
        half_width_m=half_width_m,
        wind_altitude_m=wind_altitude_m,
        height_m=on_grid(CELLS, terrain.height_m),
        land_cover=on_grid(CELLS, terrain.land_cover),
        cloud_depth=on_grid(CELLS, cloud_depth),
        rain_mm_h=on_grid(CELLS, lambda *place: snapshot.ground(*place).precipitation_mm_h),
        lift_mps=on_grid(_LIFT_CELLS, wind_mps)[..., 2] if shows_lift else None,
        wind_mps=on_grid(_WIND_CELLS, wind_mps)[..., :2],
        fronts=snapshot.fronts(x_m, y_m, half_width_m),
    )
