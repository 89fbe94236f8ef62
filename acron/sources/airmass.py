"""The source that moves an airmass's tiles over the land, with their storms."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial

import numpy as np

from acron.core.boxes import Box
from acron.physics.wind import as_complex
from acron.regional.airmass.settings import AirmassSettings
from acron.regional.airmass.tile_storms import SIZES, TileStorms
from acron.regional.airmass.tiling import LatticeMotion, Tiling, tiling
from acron.regional.cloud_layers.plan import LayerPlan, planned_drift_mps
from acron.regional.cloud_layers.settings import DECK_KEYS
from acron.regional.column_state import AT
from acron.regional.wind.sampling import WindModel
from acron.site.forcing_series import Days, ForcingSeries
from acron.sources.base import SourceContext, WeatherSource
from acron.sources.plan import plan_of
from acron.sources.tile_field import TileField
from acron.storms.cell import Cell
from acron.storms.settings import CloudSettings
from acron.storms.storm import Storm
from acron.storms.surface import GUST_FRONT_RADII

_REACH_M = GUST_FRONT_RADII * max(size.radius_m for size in SIZES)
SITE_BOX_M = (-_REACH_M, -_REACH_M, _REACH_M, _REACH_M)
"""A cell that stays outside this box does nothing at the site."""
_ANVIL_VEER_DEG = 25.0  # to the left of its motion in the northern hemisphere


class AirmassSource(WeatherSource[AirmassSettings]):
    """The source for a scenario's `[airmass]` table."""

    key, title = "airmass", "an airmass"
    takes_stations = True
    ignored_sky_keys = (*DECK_KEYS, "high_cover")

    def __init__(self, given: AirmassSettings, context: SourceContext) -> None:
        super().__init__(given, context)
        self._undelayed = _tiling_of(given, context)  # storms are found on the scenario's clock
        self._tiling = self._undelayed.later(context.delay_s)
        self.field = TileField(self._tiling, context.station_table)
        # A cache of a method would tie it in a cycle, and keep its tiles after each command.
        self._storm = lru_cache(maxsize=256)(partial(_storm_of, self._tiling, context))

    def series(self, days: Days) -> ForcingSeries:
        return plan_of(self.context, days)

    def layers(self, clock_s: float) -> LayerPlan:
        frame = self._tiling.map.frame
        bearing_deg = math.degrees(math.atan2(frame.upwind_east, frame.upwind_north))
        return replace(self.context.layers, street_bearing_deg=bearing_deg)

    def storms_within(self, box_m: Box, from_s: float, to_s: float) -> Sequence[Storm]:
        found = self._finder.within(box_m, from_s, to_s).tolist() if self._finder.any else ()
        return [self._storm(*row) for row in found]

    def cells_near_site(self, from_s: float, to_s: float) -> list[Cell]:
        if not self._finder.any:
            return []
        return list(map(Cell._make, self._finder.within(SITE_BOX_M, from_s, to_s)["cell"].tolist()))

    @cached_property
    def _finder(self) -> TileStorms:
        return TileStorms(self._undelayed, self.context.site.seed)


def _tiling_of(airmass: AirmassSettings, context: SourceContext) -> Tiling:
    site, site_m, table = context.site, float(context.land.site_elevation_m), context.wind
    low_mps = as_complex(site.wind_mps, site.wind_from_deg)
    drift_mps = planned_drift_mps(context.wind_sounding, low_mps, site.latitude_deg, site_m)
    if table:
        winds = WindModel.of(table, context.scenario_site, context.land, site)
        low_mps = winds.low_mps(low_mps)
        drift_mps = complex(winds.drift_mps(low_mps))
    heading = drift_mps / abs(drift_mps) if drift_mps else as_complex(1.0, site.wind_from_deg)
    if airmass.from_deg is not None:
        heading = as_complex(1.0, airmass.from_deg)
    speed_mps = abs(drift_mps) if airmass.speed_mps is None else airmass.speed_mps
    motion = LatticeMotion(
        heading=complex(heading),
        speed_mps=float(speed_mps) * (not table or table.drift),
        wind_mps=complex(low_mps) * (not table or table.follows_tiles),
        low_mps=complex(low_mps),
    )
    return tiling(airmass, site, site_m, motion)


def _storm_of(
    tiles: Tiling, context: SourceContext, row: tuple[float, ...], size: float, seed: float
) -> Storm:
    """Return the storm of a row that `TileStorms` has found."""
    cell, dimensions = Cell._make(row), SIZES[int(size)]
    heading_deg = math.degrees(math.atan2(cell.heading_east, cell.heading_north))
    cloud = CloudSettings(
        depth_m=dimensions.depth_m,
        anvil_radius_m=dimensions.anvil_radius_m,
        anvil_toward_deg=round(heading_deg - tiles.map.frame.hemisphere * _ANVIL_VEER_DEG),
    )
    clocks_s, places_m = np.array([cell.placed_s + context.delay_s]), np.array([cell[:2]])
    base_m = TileField(tiles, None).columns(clocks_s, places_m)[0, AT.base_m]
    return Storm(
        cell=cell,
        cloud=cloud,
        seed=int(seed),
        base_m=float(context.land.site_elevation_m) + float(base_m),
        shape_seed=int(seed) % 2 if dimensions is SIZES[-1] else 0,
    )
