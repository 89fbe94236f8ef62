"""The whole weather at one moment. It never changes, so any thread may read it."""

import datetime
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from acron.atmosphere import Clouds
from acron.atmosphere.probe import DECK_AT, OWN
from acron.core.arrays import Floats, Records
from acron.core.boxes import Selection, batches, box_of, group_by_square
from acron.core.checks import checked_number, finite_array
from acron.core.conditions import Values, Vector
from acron.core.settings import MAX_REACH_M
from acron.regional import Report
from acron.regional.airmass.tiling import Front
from acron.regional.convection.sampling import Convection, Thermal
from acron.regional.effect_volumes.optics import VolumeOptics
from acron.regional.effect_volumes.sampling import ActiveVolumes
from acron.regional.effect_volumes.volume import NO_VOLUME_VALUES
from acron.regional.precipitation import (
    LayerRain,
    RainLevels,
    Rates,
    falling_mm_h,
    share_of,
    split_rates,
    with_blown_snow,
)
from acron.regional.sample_state import SampleState, new_samples, site_sample
from acron.regional.terrain_following import BaseFollowing, raise_storm_clouds
from acron.regional.wind.orographic_sampling import OrographicLift
from acron.site import Background, State
from acron.storms.cell import CellState
from acron.storms.lightning import Lightning, Strike
from acron.storms.storm import Storm, shafts_of
from acron.terrain.land import Terrain, height_at
from acron.world.land.hydrology import Hydrology
from acron.world.land.swath import SwathState
from acron.world.sampling.anomaly import AnomalyField
from acron.world.sampling.extinction_columns import ExtinctionColumns, air_columns
from acron.world.sampling.ground import Ground, ground_of, under_volumes
from acron.world.sampling.surface_sampler import SurfaceSampler, in_squares
from acron.world.sampling.upper_air import UpperAir
from acron.world.storm_index import IndexedStorm, NearbyStorms, SearchBox, search_box_of

_MOST_THERMAL_REACH_M = 200_000.0
_OVERHEAD = (0.0, 0.0, 1.0), (0.0, 0.0), 1  # a `SunRay` with no point but the place's own
_PLACES_A_PASS = 4096  # so that a larger map takes no more memory, and no longer numpy calls


@dataclass(frozen=True, eq=False, slots=True)
class Snapshot:
    """The weather at the end of a step: at the site, in the sky, and at any place."""

    site: State
    revision: int  # rises when a command or a live report changes the weather, even in no time
    time_scale: float
    local_time: datetime.datetime
    manual_rain_mm_h: float | None  # None: the plan
    clouds: Clouds
    terrain: Terrain
    site_elevation_m: float
    latitude_deg: float
    sidereal_deg: float  # local
    to_sun: Vector
    to_moon: Vector
    moon_lit: float
    wind_mps: tuple[float, float]  # east and north, at 10 m over the site, gusting
    shafts: tuple[tuple[float, float, float], ...]  # circles (x, y, radius) round what falls
    land: Hydrology  # the soil, its frost and the river
    background: Background
    upper_air: UpperAir
    storms: tuple[tuple[Storm, CellState], ...]  # the living cells
    lightning: Lightning
    swath: SwathState | None  # None while the ground's weather is the same everywhere
    anomaly: AnomalyField | None = None  # None while the ambient weather is the same everywhere
    base_following: BaseFollowing | None = None  # None while the deck's base is level
    nearby_storms: NearbyStorms | None = None  # those of a `StormIndex`; they come last in `storms`
    active_volumes: ActiveVolumes | None = None  # the effect volumes
    convection: Convection | None = None  # the thermals, if there can be any
    orographic_lift: OrographicLift | None = None  # ridge lift and waves
    layer_rains: tuple[LayerRain, ...] = ()  # from placed layers
    place_m: tuple[float, float] = (0.0, 0.0)  # for which the members without a place hold
    metar: Report | None = None  # the report that holds
    metar_failure: str | None = None  # why the last live fetch failed, if it did

    @property
    def steady_wind_mps(self) -> tuple[float, float]:
        """The wind of `wind_mps`, without its gusts."""
        gustiness = max(self.background.gustiness, 0.01)  # a lull can be total
        return self.wind_mps[0] / gustiness, self.wind_mps[1] / gustiness

    @property
    def haze_per_m(self) -> float:
        """The extinction of aerosol alone, at the site's elevation."""
        return self.background.haze_per_m

    @property
    def layered_haze_share(self) -> float:
        """The share of the haze that lies in one layer of air."""
        return self.anomaly.layered_share if self.anomaly else 0.0

    @property
    def fog_per_m(self) -> float:
        return self.background.fog_per_m

    @property
    def fog_top_m(self) -> float:
        """The fog's top above the sea. It is full for `FOG_FULL_SHARE` of its depth, then thins."""
        return self.site_elevation_m + self.background.fog_depth_m

    @property
    def deck_rain_mm_h(self) -> float:
        """The rain that falls everywhere: manual, or from nimbostratus."""
        return self.background.uniform_rain_mm_h

    @property
    def deck_darkness(self) -> float:
        return self.background.deck_darkness

    @property
    def freezing_level_m(self) -> float:
        """The freezing level above the sea. It is underground in a frost with no thaw aloft."""
        return self.upper_air.freezing_level_m(self._ambient_samples(0.0))

    @property
    def varies(self) -> bool:
        """Whether `columns` differ from place to place."""
        now, highest_m = self.background, self.terrain.highest_m
        is_wet = (
            now.deck_rain_mm_h or now.ambient_film_mm or now.ambient_puddle_mm or now.deck_darkness
        )
        by_height = is_wet and (self.base_following or highest_m > self.clouds.deck.base_m)
        by_region = self.anomaly and self.anomaly.varies
        return bool(self.swath or self.active_volumes or self.layer_rains or by_region or by_height)

    @property
    def widespread_rain(self) -> bool:
        """Whether cloud may rain besides `deck_rain_mm_h` and what is in the `shafts`."""
        return bool(self.layer_rains or (self.anomaly and self.anomaly.has_skies))

    @property
    def volume_optics(self) -> tuple[VolumeOptics, ...]:
        """The visibility, rain and snow that effect volumes set, smallest volume first."""
        return self.active_volumes.optics if self.active_volumes else ()

    def snow_share_at(self, z_m: ArrayLike) -> Values:
        """Return the phase at heights above the sea: 0 is rain, 1 is snow, and between is sleet."""
        z_m = finite_array(z_m, "z_m")
        share = self.ambient_snow_share(z_m)
        if not self.active_volumes:
            return share
        inside = self.active_volumes.inside(*self.place_m, z_m)
        rain_mm_h, snow_mm_h, _ = split_rates(self.background.deck_rain_mm_h, 0.0, share, inside)
        falls_mm_h = rain_mm_h + snow_mm_h
        return share_of(snow_mm_h, falls_mm_h) + share * (falls_mm_h <= 0.0)

    def ambient_snow_share(self, z_m: Values) -> Values:
        """Return `snow_share_at`, ignoring effect volumes."""
        return self.upper_air.snow_shares(self._ambient_samples(z_m)).reshape(np.shape(z_m))[()]

    def precipitation_at(self, point_m: Vector) -> Rates:
        """Return the precipitation that `World.sample` has at a point, at a lower cost."""
        (x_m, y_m), z_m = _place(*point_m[:2]), float(point_m[2])
        ((_, sample, levels),) = self._ground_samples(np.array([[x_m, y_m]]))
        all_mm_h, hail_mm_h = falling_mm_h(sample, self.layer_rains, levels, z_m)
        frozen = (
            self.upper_air.snow_shares(self._ambient_samples(z_m, (x_m, y_m))) if all_mm_h else [0]
        )
        inside = (
            self.active_volumes.inside(x_m, y_m, z_m) if self.active_volumes else NO_VOLUME_VALUES
        )
        rates = split_rates(all_mm_h, hail_mm_h, frozen[0], inside)
        return Rates(*map(float, with_blown_snow(rates, sample, levels, z_m)))

    def strikes(self, from_s: float, to_s: float) -> tuple[Strike, ...]:
        """Return the lightning that begins from one `sim_s` up to another, in order.

        Generated storms count only if they are near `place_m` at about this time.
        """
        strikes = self.lightning.strikes(from_s, to_s)
        if self.nearby_storms:
            strikes += self.nearby_storms.storm_set.lightning.strikes(from_s, to_s)
        return tuple(sorted(strikes, key=lambda strike: strike.time_s))

    def tile_at(self, x_m: float, y_m: float) -> str | None:
        """Return the kind of tile over a place, if there is one."""
        tiles = self.anomaly and self.anomaly.tiling
        return tiles.kind_at(self.background.clock_s, *_place(x_m, y_m)) if tiles else None

    def fronts(self, x_m: float, y_m: float, reach_m: float) -> tuple[Front, ...]:
        """Return the fronts that come within a reach of a place, along each axis."""
        tiles = self.anomaly and self.anomaly.tiling
        asked = *_place(x_m, y_m), checked_number("reach_m", reach_m, 0.0, MAX_REACH_M)
        return tiles.fronts(self.background.clock_s, *asked) if tiles else ()

    def thermals(self, x_m: float, y_m: float, reach_m: float) -> tuple[Thermal, ...]:
        """Return the thermals within a reach of a place, along each axis, nearest first."""
        asked = *_place(x_m, y_m), checked_number("reach_m", reach_m, 0.0, _MOST_THERMAL_REACH_M)
        return self.convection.thermals(*asked) if self.convection else ()

    def around(self, x_m: float, y_m: float) -> "Snapshot":
        """Return the snapshot with the haze, fog, wind, sun and storms of another place.

        `site` stays the site's, and every method that takes a place gives the same results.
        """
        x_m, y_m = _place(x_m, y_m)
        if not self.anomaly:
            return replace(self, place_m=(x_m, y_m)) if self.active_volumes else self
        return replace(
            self.with_storms_in(search_box_of(x_m, y_m, x_m, y_m)),
            place_m=(x_m, y_m),
            **self.anomaly.place_state(x_m, y_m)._asdict(),
        )

    def with_storms_in(self, search_box: SearchBox) -> "Snapshot":
        """Return the snapshot with the generated storms of another search box."""
        if not self.nearby_storms:
            return self
        nearby_storms = self.nearby_storms.in_box(search_box)
        if nearby_storms is self.nearby_storms:
            return self
        storms = (
            self.storms[: len(self.storms) - len(self.nearby_storms.living)] + nearby_storms.living
        )
        heroes = tuple(
            one for one in self.clouds.heroes if not isinstance(one.source, IndexedStorm)
        )
        heroes += raise_storm_clouds(
            nearby_storms.heroes, nearby_storms.living, self.base_following, self.clouds.deck
        )
        return replace(
            self,
            nearby_storms=nearby_storms,
            storms=storms,
            shafts=shafts_of(storms) if self.background.plan_share > 0.0 else (),
            clouds=replace(self.clouds, heroes=heroes),
        )

    def ground(self, x_m: ArrayLike, y_m: ArrayLike) -> Ground:
        """Return the precipitation and surface water at places: scalars, or arrays to broadcast."""
        return Ground._make(self._ground_rows(x_m, y_m, with_air=False))

    def columns(self, x_m: ArrayLike, y_m: ArrayLike) -> tuple[Ground, ExtinctionColumns]:
        """Return the `ground` at places, and the extinction of the air over them."""
        members, split = self._ground_rows(x_m, y_m, with_air=True), len(Ground._fields)
        return Ground._make(members[:split]), ExtinctionColumns._make(members[split:])

    @property
    def surface_sampler(self) -> SurfaceSampler:
        """The first stage of sampling, for places among the `nearby_storms`."""
        return SurfaceSampler(
            site_row=self.anomaly.site_row
            if self.anomaly
            else site_sample(self.background, self.site),
            anomaly=self.anomaly,
            swath=self.swath,
            nearby_storms=self.nearby_storms,
            level_decks=self.clouds.level_decks,
            base_following=self.base_following,
        )

    def _ambient_samples(self, z_m: Values, place_m: tuple[float, float] | None = None) -> Records:
        """Return samples of the ambient air at heights over a place, or else over `place_m`."""
        points_m = np.empty((np.size(z_m), 3))
        points_m[:, :2], points_m[:, 2] = place_m or self.place_m, np.ravel(z_m)
        rows, samples = new_samples(self.surface_sampler.site_row, points_m)
        if self.anomaly:
            self.anomaly.fill(rows, samples)
        return samples

    def _ground_rows(self, x_m: ArrayLike, y_m: ArrayLike, with_air: bool) -> Floats:
        east_m, north_m = np.broadcast_arrays(finite_array(x_m, "x_m"), finite_array(y_m, "y_m"))
        count = len(Ground._fields) + with_air * len(ExtinctionColumns._fields)
        members = np.empty((count, east_m.size))
        for chosen, sample, levels in self._ground_samples(
            np.stack([east_m.ravel(), north_m.ravel()], 1)
        ):
            ground, inside = ground_of(sample, self.layer_rains, levels), NO_VOLUME_VALUES
            if self.active_volumes:
                inside = self.active_volumes.at_ground(sample.x_m, sample.y_m)
                ground = under_volumes(ground, inside, self.background.snow_share)
            air = with_air and air_columns(
                sample, self.layer_rains, levels, self.deck_rain_mm_h, inside
            )
            for row, values in zip(members, (*ground, *(air or ())), strict=True):
                row[chosen] = values
        return members.reshape(count, *east_m.shape)

    def _ground_samples(
        self, places_m: Floats
    ) -> Iterator[tuple[Selection, SampleState, RainLevels]]:
        """Yield the surface samples of places in batches: as arrays, or as floats for one."""
        for square in (
            in_squares(places_m) if self.nearby_storms else group_by_square(places_m, math.inf)
        ):
            surface_sampler = self.surface_sampler
            if self.nearby_storms:
                surface_sampler = surface_sampler._replace(
                    nearby_storms=self.nearby_storms.in_box(
                        search_box_of(*box_of(places_m[square]))
                    )
                )
            for chosen in batches(square, len(places_m), _PLACES_A_PASS):
                rows, _, decks = surface_sampler.samples(places_m[chosen], _OVERHEAD)
                sample, over = (
                    one[0].tolist() if len(one) == 1 else one.T for one in (rows, decks[:, OWN])
                )
                sample = SampleState._make(sample)
                ground_m = height_at(self.terrain.heights, sample.x_m, sample.y_m)
                levels = RainLevels(
                    site_m=self.site_elevation_m,
                    base_m=over[DECK_AT.base_m],
                    depth_m=over[DECK_AT.depth_m],
                )
                yield chosen, sample._replace(ground_m=ground_m), levels


def _place(x_m: float, y_m: float) -> tuple[float, float]:
    """Return a place clamped to the reach of `sample`, which a camera may leave."""
    x_m, y_m = (checked_number("a place", at_m, -1e300, 1e300) for at_m in (x_m, y_m))
    return min(max(x_m, -MAX_REACH_M), MAX_REACH_M), min(max(y_m, -MAX_REACH_M), MAX_REACH_M)
