"""What a scenario says about the land beyond the site, and what that asks of the site itself."""

import math
from dataclasses import replace
from functools import cached_property, lru_cache, partial

import numpy as np

from acron.atmosphere import Sheet
from acron.core.arrays import Floats
from acron.core.boxes import Box
from acron.core.interpolation import mix
from acron.core.units import DAY_S, HOUR_S
from acron.physics.radiation import random_overlap
from acron.physics.wind import as_complex, from_deg
from acron.regional.airmass.tile_map import TileMap
from acron.regional.airmass.tile_storms import SIZES, TileStorms
from acron.regional.airmass.tiling import Motion, Tiling, tiling
from acron.regional.cloud_layers.plan import LayerPlan, planned_drift_mps
from acron.regional.column_field import columns_at
from acron.regional.column_state import ColumnState
from acron.regional.metar.timeline import Timeline
from acron.regional.stations import StationTable, listed_stations
from acron.regional.wind.sampling import WindModel
from acron.scenario.schema import Scenario
from acron.site import Settings, Surroundings
from acron.site.forcing import QUARTER_S
from acron.site.forcing_series import KNOT_HOURS, Days, ForcingSeries, ObservedForcing
from acron.site.plan import planned_series
from acron.sources.metar_network import StationNetwork
from acron.storms.cell import Cell
from acron.storms.settings import CloudSettings
from acron.storms.storm import Storm
from acron.storms.surface import GUST_FRONT_RADII
from acron.terrain import Terrain
from acron.upper_air.wind import deck_ratio, hemisphere_of

_REACH_M = GUST_FRONT_RADII * max(size.radius_m for size in SIZES)
SITE_BOX_M = (-_REACH_M, -_REACH_M, _REACH_M, _REACH_M)
"""A cell that stays outside it does nothing at the site."""
_ANVIL_VEER_DEG = 25.0  # to the left of its track in the north
LOWEST_BASE_M, _MIDDLE_ABOVE_M = 30.0, 4000.0


class Region:
    """It holds no state. `site`, `land` and `timeline` are as the world that plays it has them.

    `delay_s` is that world's clock less the scenario's own.
    """

    def __init__(
        self,
        scenario: Scenario,
        site: Settings,
        land: Terrain,
        timeline: Timeline | None,
        delay_s: float,
    ) -> None:
        self._scenario, self._site, self._delay_s = scenario, site, delay_s
        self._site_m = float(land.site_elevation_m)
        self.winds = None
        if scenario.wind:
            winds = WindModel.of(scenario.wind, scenario.site, land, site)
            self.winds = winds.with_reports(timeline)
        self._undelayed = self._tiling()  # storms are found on the scenario's own clock
        self.tiling = self._undelayed and self._undelayed.later(delay_s)
        self.tiles = self.tiling.map if self.tiling else None
        self._listed = None
        if scenario.stations:
            self._listed = listed_stations(scenario.stations, scenario.site, land)
        self._neighbours = None
        if scenario.timeline and scenario.neighbours:
            self._neighbours = StationNetwork(scenario, scenario.timeline, land)
        # Caches of its own methods would tie it in a cycle, and keep its tiles after each command.
        self._storm = lru_cache(maxsize=256)(partial(_storm_of, self.tiles, self._site_m, delay_s))
        self._knot = lru_cache(maxsize=2)(partial(_at_knot, self.tiles, self._listed))

    @property
    def has_skies(self) -> bool:
        """Whether cloud and rain differ from place to place."""
        return bool(self.tiling or self._neighbours)

    @property
    def varies(self) -> bool:
        """Whether the air does."""
        return self.has_skies or self._listed is not None

    @property
    def has_layered_haze(self) -> bool:
        return self.varies and not self._neighbours

    def stations(self, clock_s: float) -> StationTable | None:
        if not self._neighbours:
            return self._listed
        return self._neighbours.table(clock_s - self._delay_s // QUARTER_S * QUARTER_S)

    def at_site(self, clock_s: float) -> Floats:
        """The column that the site is given: a line between two quarters of an hour."""
        if self._neighbours:
            return self._over_site(np.array([clock_s])).ravel()
        knot, since_s = divmod(clock_s, QUARTER_S)
        return np.asarray(mix(self._knot(knot), self._knot(knot + 1.0), since_s / QUARTER_S))

    def decks(self, decks: LayerPlan, clock_s: float) -> LayerPlan:
        """The scenario's decks, as the tiles have them over the site."""
        if not self.tiling:
            return decks
        here, frame = ColumnState(*self.at_site(clock_s).tolist()), self.tiling.map.frame
        middle_m = self._scenario.sky.middle_height_m or self._site_m + _MIDDLE_ABOVE_M
        return replace(
            decks,
            base_m=self._site_m + max(here.base_m, LOWEST_BASE_M),
            depth_m=here.depth_m,
            stratiform=here.stratiform,
            rain_deck_cover=here.rain_deck_cover,
            street_bearing_deg=math.degrees(math.atan2(frame.upwind_east, frame.upwind_north)),
            middle=Sheet(here.middle_cover, middle_m, genus="altocumulus", veil=here.middle_veil),
            high=replace(decks.high, cover=here.high_cover, genus="cirrus", veil=here.high_veil),
        )

    def surroundings(self, planned: Surroundings) -> Surroundings:
        """What the site model needs to have this region's weather."""
        cover = self._site.clouds.cover if planned.cover is None else planned.cover

        def source(days: Days) -> ForcingSeries:
            given = planned.source(days) if planned.source else None
            series = given or planned_series(self._site, cover, days)
            usual = ObservedForcing(
                fog_depth_m=1.0,
                turbulence_intensity=self._site.turbulence_intensity,
                sheet_cover=planned.sheet_cover,
                upper_cover=planned.upper_cover,
            )
            return self._course(series._replace(observed=series.observed or usual), days)

        return replace(
            planned,
            source=source,
            observed=planned.observed or self.varies,
            has_tiles=self.tiling is not None,
            passing=self.passing if self._finder else None,
            gust=self.winds.gust_site if self.winds else None,
            drifts=self.winds.settings.drift if self.winds else True,
        )

    def storms(self, box_m: Box, from_s: float, to_s: float) -> tuple[Storm, ...]:
        """Those that pass over a box in a span of time. All times are on the scenario's clock."""
        west_m, south_m, east_m, north_m = box_m
        found = self._finder.within(box_m, from_s, to_s).tolist() if self._finder else ()
        return tuple(self._storm(*row) for row in found) + tuple(
            storm
            for storm in self._standing
            if west_m <= storm.cell.x_m <= east_m and south_m <= storm.cell.y_m <= north_m
            if storm.cell.born_s < to_s and from_s < storm.cell.gone_s
        )

    def passing(self, from_s: float, to_s: float) -> list[Cell]:
        """The cells of tiles that may do something at the site."""
        found = self._finder.within(SITE_BOX_M, from_s, to_s) if self._finder else None
        return [] if found is None else list(map(Cell._make, found["cell"].tolist()))

    @cached_property
    def _finder(self) -> TileStorms | None:
        finder = self._undelayed and TileStorms(self._undelayed, self._site.seed)
        return finder if finder and finder.any else None

    @cached_property
    def _standing(self) -> tuple[Storm, ...]:
        return tuple(self._neighbours.storms()) if self._neighbours else ()

    def _tiling(self) -> Tiling | None:
        airmass, site, winds = self._scenario.airmass, self._site, self.winds
        if not airmass or airmass.mode == "metar":
            return None
        low_mps = as_complex(site.wind_mps, site.wind_from_deg)
        drift_mps = planned_drift_mps(
            self._scenario.wind_sounding, low_mps, site.latitude_deg, self._site_m
        )
        if winds:
            low_mps = winds.low_mps(low_mps)
            drift_mps = complex(winds.drift_mps(low_mps))
        heading = drift_mps / abs(drift_mps) if drift_mps else as_complex(1.0, site.wind_from_deg)
        if airmass.from_deg is not None:
            heading = as_complex(1.0, airmass.from_deg)
        speed_mps = abs(drift_mps) if airmass.speed_mps is None else airmass.speed_mps
        motion = Motion(
            heading=complex(heading),
            speed_mps=float(speed_mps) * (not winds or winds.settings.drift),
            wind_mps=complex(low_mps) * (not winds or winds.settings.follows_tiles),
            low_mps=complex(low_mps),
        )
        return tiling(airmass, site, self._site_m, motion)

    def _over_site(self, clocks_s: Floats) -> Floats:
        origin_m = np.zeros(len(clocks_s))
        return columns_at(self.tiles, self.stations(clocks_s[0]), clocks_s, origin_m, origin_m)

    def _course(self, series: ForcingSeries, days: Days) -> ForcingSeries:
        observed, winds = series.observed or ObservedForcing(), self.winds
        low_mps = as_complex(series.wind_mps, series.wind_from_deg)
        if winds:
            low_mps = winds.low_mps(low_mps)
            ratio = deck_ratio(hemisphere_of(self._site.latitude_deg))
            steering_mps = winds.drift_mps(low_mps) / ratio
            observed = observed._replace(turbulence_intensity=0.0)  # its own gusts come later
        else:
            steering_mps = low_mps

        if self.tiling or self._listed:
            clocks_s = DAY_S * days.since_start + HOUR_S * KNOT_HOURS
            here = ColumnState(*self._over_site(clocks_s.ravel()).T.reshape(-1, *clocks_s.shape))
            observed = observed._replace(haze_per_m=here.haze_per_m)
            series = series._replace(
                low_c=here.air_c.min(axis=1, keepdims=True),
                high_c=here.air_c.max(axis=1, keepdims=True),
                air_c=here.air_c,
                mean_air_c=here.mean_air_c,
                dew_point_c=here.dew_point_c,
                sea_level_pressure_hpa=here.pressure_hpa,
            )
            if self.tiling:
                low_mps = low_mps + here.wind_east_mps + 1j * here.wind_north_mps
                observed = observed._replace(
                    sheet_cover=here.middle_cover,
                    upper_cover=random_overlap(here.middle_cover, here.high_cover),
                    fog_per_m=here.fog_per_m,
                    fog_depth_m=here.fog_depth_m,
                )
                series = series._replace(
                    layer_cover=here.layer_cover,
                    convection=here.convection,
                    cover=here.cover,
                    rain_mm_h=here.rain_mm_h,
                    rain_deck_cover=here.rain_deck_cover,
                )
        if winds or self.tiling:
            series = series._replace(
                wind_mps=np.abs(low_mps),
                wind_from_deg=from_deg(low_mps),
                night_wind_share=1.0,
                steering_mps=(np.real(steering_mps), np.imag(steering_mps)),
            )
        return series._replace(observed=observed)


def _at_knot(tiles: TileMap | None, stations: StationTable | None, knot: float) -> Floats:
    """The row of a `ColumnState` over the site."""
    return columns_at(tiles, stations, np.array([knot * QUARTER_S]), *np.zeros((2, 1))).ravel()


def _storm_of(
    tiles: TileMap | None,
    site_m: float,
    delay_s: float,
    row: tuple[float, ...],
    size: float,
    seed: float,
) -> Storm:
    """From a row that `TileStorms` has found."""
    cell, looks = Cell._make(row), SIZES[int(size)]
    heading_deg = math.degrees(math.atan2(cell.heading_east, cell.heading_north))
    hemisphere = tiles.frame.hemisphere if tiles else 1.0
    cloud = CloudSettings(
        depth_m=looks.depth_m,
        anvil_radius_m=looks.anvil_radius_m,
        anvil_toward_deg=round(heading_deg - hemisphere * _ANVIL_VEER_DEG),
    )
    at = (np.array([value]) for value in (cell.placed_s + delay_s, cell.x_m, cell.y_m))
    base_m = ColumnState(*columns_at(tiles, None, *at)[0]).base_m
    shape_seed = int(seed) % 2 if looks is SIZES[-1] else 0
    return Storm(cell, cloud, int(seed), site_m + float(base_m), shape_seed)


def region_of(
    scenario: Scenario,
    site: Settings,
    land: Terrain,
    timeline: Timeline | None,
    delay_s: float = 0.0,
) -> Region | None:
    """A `Region`, unless the scenario's weather is that of its site alone."""
    if scenario.has_tiles or scenario.stations or scenario.wind or scenario.neighbours:
        return Region(scenario, site, land, timeline, delay_s)
    return None
