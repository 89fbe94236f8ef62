"""The other stations of a file of reports: their weather through time, and their storms."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from acron import physics
from acron.core.arrays import Floats
from acron.core.interpolation import mix
from acron.core.units import HOUR_S
from acron.physics.extinction import FOG_FULL_SHARE
from acron.regional.cloud_layers.plan import LayerPlan
from acron.regional.cloud_layers.settings import LOW_DECKS
from acron.regional.column_field import SITE_M, ColumnField
from acron.regional.column_state import CHANNELS, ColumnState
from acron.regional.metar.observation import Observation
from acron.regional.metar.timeline import Timeline
from acron.regional.stations import METAR_REACH_M, StationTable, fill_from_stations, station_row
from acron.site.forcing import QUARTER_S
from acron.site.forcing_series import Days, ForcingSeries
from acron.site.water import estimated_water, water_shares
from acron.sources.metar.clouds import stationary_storm
from acron.storms.storm import Storm
from acron.storms.surface import GUST_FRONT_RADII
from acron.terrain import Terrain

_PUDDLES_LAST_H = 10.0
_CLEARS_LAND_M = 300.0  # or by its whole height, where the land is higher than a station


class _Station(NamedTuple):
    place_m: tuple[float, float]
    timeline: Timeline
    above_site_m: float
    land_above_site_m: float  # the scenario's land there, which knows nothing of the station
    snow_mm: Sequence[float]  # that lies as each observation begins to hold

    def base_above_site_m(self, reported_m: float) -> float:
        over_land_m = self.land_above_site_m + min(reported_m, _CLEARS_LAND_M)
        return max(self.above_site_m + reported_m, over_land_m)


class StationNetwork(ColumnField):
    """The field between reporting stations, the site's own first. Each has its own elevation."""

    has_layered_haze = base_follows_land = False

    def __init__(
        self,
        own: Timeline,
        others: Sequence[tuple[tuple[float, float], Timeline]],
        land: Terrain,
        delay_knots: int,
    ) -> None:
        self._site_m, self._delay_s = float(land.site_elevation_m), delay_knots * QUARTER_S
        self._stations = [
            _Station(
                place_m=place_m,
                timeline=timeline,
                above_site_m=timeline.elevation_m - own.elevation_m,
                land_above_site_m=float(land.height_m(*place_m)) - self._site_m,
                snow_mm=_snow_at_starts_mm(timeline),
            )
            for place_m, timeline in (((0.0, 0.0), own), *others)
        ]
        rows_at = lru_cache(maxsize=2)(partial(_rows_at, self._stations))
        places_m = np.array([station.place_m for station in self._stations])
        self._table = lru_cache(maxsize=1)(partial(_table_at, places_m, rows_at))

    def columns(self, clocks_s: Floats, places_m: Floats) -> Floats:
        """Return the columns at the first time. The site's series does not come from here."""
        columns = np.empty((len(places_m), CHANNELS))
        fill_from_stations(self._table(clocks_s.item(0) - self._delay_s), places_m, False, columns)
        return columns

    def at_site(self, clock_s: float) -> Floats:
        return np.asarray(self.columns(np.array([clock_s]), SITE_M)[0])

    def site_series(self, series: ForcingSeries, days: Days) -> ForcingSeries:
        return series  # the site's own reports say more than a column holds

    def site_layers(self, plan: LayerPlan, clock_s: float, middle_m: float | None) -> LayerPlan:
        return plan

    def storms(self, seed: int) -> Iterator[Storm]:
        """Yield the other stations' storms, each beyond its station and clear of the site."""
        for number, station in enumerate(self._stations[1:]):
            (x_m, y_m), timeline = station.place_m, station.timeline
            bearing_deg = math.degrees(math.atan2(x_m, y_m))
            for tower, from_s, to_s in timeline.convective_spans():
                storm = stationary_storm(seed, tower, from_s, to_s, (x_m, y_m), bearing_deg)
                cell, low = storm.cell, timeline.at(from_s)[0].sky.low
                if math.hypot(cell.x_m, cell.y_m) > GUST_FRONT_RADII * cell.radius_m:
                    base_m = self._site_m + station.base_above_site_m(low.base_m)
                    yield replace(storm, base_m=base_m, seed=storm.seed + number + 1, shape_seed=0)


def _table_at(places_m: Floats, rows_at: Callable[[int], Floats], clock_s: float) -> StationTable:
    knot, since_s = divmod(clock_s, QUARTER_S)
    rows = mix(rows_at(int(knot)), rows_at(int(knot) + 1), since_s / QUARTER_S)
    return StationTable(places_m=places_m, rows=rows, reach_m=METAR_REACH_M, have_skies=True)


def _rows_at(stations: Sequence[_Station], knot: int) -> Floats:
    return np.array([station_row(_column_of(one, knot), one.above_site_m) for one in stations])


def _column_of(station: _Station, knot: int) -> ColumnState:
    """Return a station's column at a knot. Haze, fog and cloud are relative to the site's level."""
    timeline, above_m = station.timeline, station.above_site_m
    observation = timeline.at(knot * QUARTER_S)[0]
    ground_m = max(above_m, station.land_above_site_m, 0.0)
    low, middle, high = observation.sky
    deck = LOW_DECKS[low.genus]
    east_mps, north_mps = physics.wind_vector(observation.wind_mps, observation.wind_from_deg)
    film_mm, puddle_mm = _water_mm(timeline, knot)
    return ColumnState(
        wind_east_mps=east_mps,
        wind_north_mps=north_mps,
        haze_per_m=observation.haze_per_m * math.exp(above_m / physics.HAZE_SCALE_HEIGHT_M),
        base_m=station.base_above_site_m(low.base_m),
        convection=2.0 * (observation.cover - observation.layer_cover),
        pressure_hpa=observation.sea_level_pressure_hpa,
        cover=low.cover,
        layer_cover=observation.layer_cover,
        depth_m=deck.depth_m,
        stratiform=deck.stratiform,
        middle_cover=middle.cover if middle else 0.0,
        middle_veil=middle.sheet(0.0).veiled().veil if middle else 0.0,
        high_cover=high.cover if high else 0.0,
        high_veil=high.sheet(0.0).veiled().veil if high else 0.0,
        fog_depth_m=observation.fog_depth_m + ground_m / FOG_FULL_SHARE,
        snow_cover=water_shares((0.0, 0.0, _snow_mm(station, knot)))[2],
        blown_snow_mm_h=observation.blown_snow_mm_h,
        film_mm=film_mm,
        puddle_mm=puddle_mm,
        air_c=observation.air_c,
        dew_point_c=observation.dew_point_c,
        mean_air_c=observation.mean_air_c,
        rain_mm_h=observation.rain_mm_h,
        rain_deck_cover=observation.rain_deck_cover,
        fog_per_m=observation.fog_per_m,
        wet_bulb_shift_c=observation.wet_bulb_shift_c,
    )


def _snow_after_mm(snow_mm: float, observation: Observation, knots: int) -> float:
    gain_mm_h = observation.rain_mm_h * observation.snow_share - physics.snow_melt_mm_h(
        observation.air_c, 0.0
    )
    return float(max(snow_mm + gain_mm_h * knots * QUARTER_S / HOUR_S, observation.least_snow_mm))


def _snow_at_starts_mm(timeline: Timeline) -> list[float]:
    snow_mm = [0.0]
    for observation, knots in zip(
        timeline.observations, np.diff(timeline.knots).tolist(), strict=False
    ):
        snow_mm.append(_snow_after_mm(snow_mm[-1], observation, knots))
    return snow_mm


def _snow_mm(station: _Station, knot: int) -> float:
    """Return the lying snow, as water, that a station's reports imply."""
    timeline = station.timeline
    at = max(bisect_right(timeline.knots, knot) - 1, 0)
    knots = max(knot - timeline.knots[at], 0)
    return _snow_after_mm(station.snow_mm[at], timeline.observations[at], knots)


def _water_mm(timeline: Timeline, knot: int) -> tuple[float, float]:
    """Return the film and the puddles that a station's steady rain has left."""
    film_mm = puddle_mm = 0.0
    hours = QUARTER_S / HOUR_S
    for past in range(knot - int(_PUDDLES_LAST_H / hours), knot + 1):
        observation = timeline.observations[max(bisect_right(timeline.knots, past) - 1, 0)]
        rain_mm_h = observation.rain_mm_h * (1.0 - observation.snow_share)
        film_mm, puddle_mm, _ = estimated_water(film_mm, puddle_mm, rain_mm_h, QUARTER_S)
    return film_mm, puddle_mm
