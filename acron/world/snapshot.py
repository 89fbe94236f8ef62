"""The whole weather at one moment. It never changes, so any thread may read it."""

import datetime
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from acron import physics
from acron.atmosphere import Clouds
from acron.core.checks import finite_array
from acron.core.conditions import Values, Vector
from acron.regional import Report
from acron.site import Background, State
from acron.site.cell import Stage
from acron.site.storm import Below, overlay
from acron.site.water import water_shares
from acron.world.catchment import Land
from acron.world.column import open_wet_bulb_c
from acron.world.lightning import Lightning, Strike
from acron.world.storms import Storm
from acron.world.track import TrackNow


class Ground(NamedTuple):
    rain_mm_h: Values  # all precipitation that reaches the ground, as water
    wetness: Values  # 0..1
    storm_darkness: Values  # 0..1
    puddles: Values  # 0..1
    snow_cover: Values  # 0..1
    aloft_mm_h: Values  # at the cloud's base: more than `rain_mm_h` where some evaporates
    hail_share: Values  # 0..1 of `rain_mm_h`


class Footprint(NamedTuple):
    """The ground's weather, and the storm cells' own part in it."""

    ground: Ground
    cells: Below


@dataclass(frozen=True, eq=False, slots=True)
class Snapshot:
    site: State
    time_scale: float
    local_time: datetime.datetime
    manual_rain_mm_h: float | None  # None: the plan
    clouds: Clouds
    site_elevation_m: float
    latitude_deg: float
    sidereal_deg: float  # local
    to_sun: Vector
    to_moon: Vector
    moon_lit: float
    wind_mps: tuple[float, float]  # east and north, at 10 m over the site, gusting
    shafts: tuple[tuple[float, float, float], ...]  # circles (x, y, radius) round what falls
    land: Land  # the soil, its frost and the river
    background: Background
    storms: tuple[tuple[Storm, Stage], ...]  # the living cells
    lightning: Lightning
    track: TrackNow | None  # None while the ground's weather is the same everywhere
    metar: Report | None = None  # the report that holds
    metar_failure: str | None = None  # why the last live fetch failed, if it did

    @property
    def steady_wind_mps(self) -> tuple[float, float]:
        """`wind_mps` without its gusts."""
        gustiness = max(self.background.gustiness, 0.01)  # a lull can be total
        return self.wind_mps[0] / gustiness, self.wind_mps[1] / gustiness

    @property
    def haze_per_m(self) -> float:
        """Aerosol alone, at the site's elevation. It falls off by `HAZE_SCALE_HEIGHT_M`."""
        return self.background.haze_per_m

    @property
    def fog_per_m(self) -> float:
        return self.background.fog_per_m

    @property
    def fog_top_m(self) -> float:
        """Above the sea. Fog is full for `FOG_FULL_SHARE` of the way up, and then thins."""
        return self.site_elevation_m + self.background.fog_depth_m

    @property
    def deck_rain_mm_h(self) -> float:
        """The rain that falls everywhere: manual, or from nimbostratus."""
        return self.background.deck_rain_mm_h

    @property
    def deck_darkness(self) -> float:
        return self.background.deck_darkness

    @property
    def deck_precipitation_per_m(self) -> float:
        """The extinction, at the ground, of what falls everywhere."""
        now = self.background
        return float(physics.precipitation_extinction_per_m(now.deck_rain_mm_h, now.snow_share))

    @property
    def freezing_level_m(self) -> float:
        """Above the sea. In a frost it lies below the ground."""
        return float(physics.freezing_level_m(self.background.open_air_c, self.site_elevation_m))

    def snow_share_at(self, z_m: ArrayLike) -> Values:
        """What falls at heights above the sea: 0 is rain, 1 is snow, and between them is sleet."""
        site = self.site_elevation_m, self.site.pressure_hpa
        wet_bulb_c = open_wet_bulb_c(self.background, *site, finite_array(z_m, "z_m"))
        return physics.snow_share(wet_bulb_c + self.background.wet_bulb_shift_c)

    def strikes(self, from_s: float, to_s: float) -> tuple[Strike, ...]:
        """The lightning that begins from one `sim_s` up to another, in order."""
        return self.lightning.strikes(from_s, to_s)

    def ground(self, x_m: ArrayLike, y_m: ArrayLike) -> Ground:
        """What falls and what lies at places, as scalars or arrays that broadcast."""
        return self.footprint(x_m, y_m).ground

    def footprint(self, x_m: ArrayLike, y_m: ArrayLike) -> Footprint:
        """`ground`, with the cells' part in it."""
        east_m, north_m = np.broadcast_arrays(finite_array(x_m, "x_m"), finite_array(y_m, "y_m"))
        now = self.background
        if self.track is None:
            zero = np.zeros(east_m.shape)[()]
            cells = Below._make(zero for _ in Below._fields)
            lying = water_shares((now.open_film_mm, now.open_puddle_mm, now.open_snow_mm))
            wetness, puddles, snow_cover = (share + zero for share in lying)
        else:
            _, rows = self.track.look(np.stack([east_m, north_m]).reshape(2, -1))
            wetness, puddles, snow_cover, *parts = rows.reshape(len(rows), *east_m.shape)
            cells = Below(*parts)
        rain_mm_h = now.deck_rain_mm_h + cells.rain_mm_h
        ground = Ground(
            rain_mm_h,
            wetness,
            overlay(now.deck_darkness, cells.darkness),
            puddles,
            snow_cover,
            now.deck_rain_mm_h + cells.aloft_mm_h,
            cells.hail_mm_h / np.maximum(rain_mm_h, 1e-30),  # no rain has no hail
        )
        return Footprint(ground, cells)
