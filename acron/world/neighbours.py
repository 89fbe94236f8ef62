"""The other stations of a file of reports: their weather through time, and their storms."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from acron import physics
from acron.core.arrays import Floats
from acron.core.curves import mix
from acron.core.units import HOUR_S
from acron.physics.precipitation import FILM_CAPACITY_MM
from acron.regional.local import USUAL_DRYING_MM_H, Local
from acron.regional.stations import METAR_REACH_M, StationTable, station_row
from acron.regional.timeline import Timeline
from acron.site.forcing import QUARTER_S
from acron.site.storm import GUST_FRONT_RADII
from acron.site.water import PUDDLE_CAPACITY_MM
from acron.terrain import Terrain
from acron.world.genera import LOW_DECKS, VEILS
from acron.world.reported import standing_storm
from acron.world.scenario import Scenario
from acron.world.storms import Storm

_PUDDLES_LAST_H = 9.0


class Neighbours:
    """All the stations of a scenario, the site's own first. Each stands on the land."""

    def __init__(self, scenario: Scenario, own: Timeline, land: Terrain) -> None:
        self._scenario, self._site_m = scenario, float(land.site_elevation_m)
        places_m, timelines = zip(((0.0, 0.0), own), *scenario.neighbours, strict=True)
        self._places_m, self._timelines = np.array(places_m), timelines
        self._above_m = land.height_m(*self._places_m.T) - self._site_m
        self._rows = lru_cache(maxsize=2)(partial(_rows_at, timelines, self._above_m))

    def table(self, clock_s: float) -> StationTable:
        """As each station's reports blend from one to the next."""
        knot, since_s = divmod(clock_s, QUARTER_S)
        rows = mix(self._rows(int(knot)), self._rows(int(knot) + 1), since_s / QUARTER_S)
        return StationTable(self._places_m, rows, METAR_REACH_M, True)

    def storms(self) -> Iterator[Storm]:
        """A distant one lies on the far side of its station. None may reach the site."""
        stations = zip(self._places_m.tolist(), self._timelines, self._above_m, strict=True)
        for number, ((x_m, y_m), timeline, above_m) in enumerate(list(stations)[1:]):
            bearing_deg = math.degrees(math.atan2(x_m, y_m))
            for tower, from_s, to_s in timeline.towers():
                storm = standing_storm(self._scenario, tower, from_s, to_s, (x_m, y_m), bearing_deg)
                cell, low = storm.cell, timeline.at(from_s)[0].sky.low
                if math.hypot(cell.x_m, cell.y_m) > GUST_FRONT_RADII * cell.radius_m:
                    base_m = float(self._site_m + above_m + low.base_m)
                    yield replace(storm, base_m=base_m, seed=storm.seed + number + 1, shape_seed=0)


def _rows_at(timelines: Sequence[Timeline], above_site_m: Floats, knot: int) -> Floats:
    stations = zip(timelines, above_site_m.tolist(), strict=True)
    return np.array([station_row(_local(line, knot), above_m) for line, above_m in stations])


def _local(timeline: Timeline, knot: int) -> Local:
    seen = timeline.at(knot * QUARTER_S)[0]
    low, middle, high = seen.sky
    deck = LOW_DECKS[low.genus]
    east_mps, north_mps = physics.wind_vector(seen.wind_mps, seen.wind_from_deg)
    film_mm, puddle_mm = _water_mm(timeline, knot)
    same_names = "air_c dew_point_c haze_per_m rain_mm_h closure fog_per_m wet_bulb_shift_c"
    return Local(
        wind_east_mps=east_mps,
        wind_north_mps=north_mps,
        base_m=low.base_m,
        convection=2.0 * low.cover * (low.genus in ("cumulus", "cumulonimbus")),
        pressure_hpa=seen.sea_level_pressure_hpa,
        cover=low.cover,
        layer_cover=low.cover * (deck.stratiform > 0.0),
        depth_m=deck.depth_m,
        stratiform=deck.stratiform,
        middle_cover=middle.cover if middle else 0.0,
        middle_veil=float(bool(middle and middle.genus in VEILS)),
        high_cover=high.cover if high else 0.0,
        high_veil=float(bool(high and high.genus in VEILS)),
        fog_depth_m=seen.fog_depth_m,
        film_mm=film_mm,
        puddle_mm=puddle_mm,
        **{name: getattr(seen, name) for name in same_names.split()},
    )


def _water_mm(timeline: Timeline, knot: int) -> tuple[float, float]:
    """The film and the puddles that a station's steady rain has left."""
    film_mm = puddle_mm = 0.0
    hours = QUARTER_S / HOUR_S
    for past in range(knot - int(_PUDDLES_LAST_H / hours), knot + 1):
        seen = timeline.observations[max(bisect_right(timeline.knots, past) - 1, 0)]
        gained_mm = hours * (seen.rain_mm_h or -USUAL_DRYING_MM_H)
        film_mm = min(max(film_mm + gained_mm, 0.0), FILM_CAPACITY_MM)
        puddle_mm += gained_mm - PUDDLE_CAPACITY_MM * hours / _PUDDLES_LAST_H
        puddle_mm = min(max(puddle_mm, 0.0), PUDDLE_CAPACITY_MM)
    return film_mm, puddle_mm
