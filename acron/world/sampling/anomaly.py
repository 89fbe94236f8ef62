"""How the weather of a place differs from the site's, at one moment.

Every quantity is the site's own plus a difference that is nothing at the site. So the `State`,
commands and blends hold there exactly, and carry over to the rest of the land.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from acron import physics
from acron.atmosphere.field import deck_members
from acron.atmosphere.layers.layer_field import Decks
from acron.atmosphere.layers.low_deck import street_waves
from acron.atmosphere.probe import RAY_POINTS
from acron.core.arrays import Floats, Records
from acron.core.conditions import Vector
from acron.core.jit.kernels import records
from acron.physics.air import STANDARD_AIR_C
from acron.physics.wind import as_complex, from_deg
from acron.regional.airmass.tiling import Tiling
from acron.regional.cloud_layers.plan import CloudLayers
from acron.regional.column_field import NO_STATIONS, NO_TILES, columns_at
from acron.regional.column_state import CHANNELS, ColumnState
from acron.regional.sample_state import (
    SampleStage,
    SampleState,
    ambient_water_shares,
    new_samples,
    site_sample,
)
from acron.regional.wind.sampling import WindModel
from acron.scenario.schema import Scenario
from acron.site import Background, State
from acron.sources.region import LOWEST_BASE_M, Region
from acron.terrain.projection import local_direction, to_lat_lon
from acron.world.sampling.anomaly_kernels import (
    ANOMALY_PARAMS_DTYPE,
    TRACE_MM_H,
    AnomalyInputs,
    AnomalyParams,
    fill_ambient_air,
    fill_decks,
    nearness,
)

_ORIGIN_M = np.zeros(1)
_NO_DECKS = np.empty((0, RAY_POINTS, len(Decks._fields)))
_NO_RAY = (0.0, 0.0, 1.0), (0.0, 0.0), 0
_NO_SOURCE = 0.0, NO_TILES, NO_STATIONS
_CHANGED = tuple(name for name in Background._fields if name in SampleState._fields)

SunRay = tuple[Vector, tuple[float, float], int]  # to the sun, the sheets' heights, and its stops


class CelestialDirections(NamedTuple):
    """As the site has them."""

    to_sun: Vector
    to_moon: Vector
    sidereal_deg: float


class PlaceState(NamedTuple):
    """Those of a `Snapshot` that are of one place."""

    background: Background
    wind_mps: tuple[float, float]
    to_sun: Vector
    to_moon: Vector
    latitude_deg: float
    sidereal_deg: float


class OverrideWeights(NamedTuple):
    """How far commands have taken the weather's place, each 0..1."""

    cover_share: float
    cover: float
    wind_share: float


def _as_floats(vector: Vector) -> Vector:
    return float(vector[0]), float(vector[1]), float(vector[2])


@dataclass(frozen=True, eq=False)
class AnomalyField:
    """It works nothing out until it is asked."""

    regions: tuple[tuple[float, Region], ...]  # each with its weight in a blend
    home: Scenario  # the world's first, which has its place and its land
    now: Background
    site: State
    lights: CelestialDirections
    sky: CloudLayers
    override_weights: OverrideWeights
    single_cumulus_share: float = (
        0.0  # the share of the tiles' heaps that is drawn singly, and not as cover
    )

    @cached_property
    def site_m(self) -> float:
        return self.home.terrain.land.site_elevation_m

    @property
    def tiling(self) -> Tiling | None:
        """That which has the most say."""
        weight, region = max(self.regions, key=lambda pair: pair[0])
        return region.tiling if weight >= 0.5 else None

    @cached_property
    def varies(self) -> bool:
        return any(region.varies for _, region in self.regions)

    @cached_property
    def has_skies(self) -> bool:
        return any(region.has_skies for _, region in self.regions)

    @property
    def layered_share(self) -> float:
        """How far the haze is that of one layer of air."""
        return sum(weight for weight, region in self.regions if region.has_layered_haze)

    @property
    def _winds(self) -> list[tuple[float, WindModel]]:
        """The `[wind]` tables that have a say, with their weights."""
        free = 1.0 - self.override_weights.wind_share
        return [(free * share, region.winds) for share, region in self.regions if region.winds]

    @cached_property
    def everywhere_mm_h(self) -> float:
        """The rain that is not the region's own."""
        rain_mm_h = self.now.deck_rain_mm_h - self.now.plan_share * self._home.rain_mm_h
        return float(rain_mm_h) if rain_mm_h > TRACE_MM_H else 0.0

    @cached_property
    def turbulence_intensity(self) -> float:
        """The site's, with that of the `[wind]` tables' gusts."""
        clock_s = self.now.clock_s
        gusty = (weight * winds.turbulence_intensity(clock_s) for weight, winds in self._winds)
        return self.now.turbulence_intensity + sum(gusty)

    @cached_property
    def start(self) -> Floats:
        """The site's spot."""
        return site_sample(self.now, self.site)

    def skies(self, x_m: Floats, y_m: Floats) -> Floats:
        """Rows of the members of `Decks` over places, and then of their convective strength."""
        out = np.empty((len(Decks._fields) + 1, len(x_m)))
        fill_decks(self._differences, x_m, y_m, out, np.empty((2, CHANNELS)))
        return out

    def decks(self, x_m: Floats, y_m: Floats) -> Decks:
        """A `DeckField`."""
        return Decks(*self.skies(np.array(x_m, np.float64), np.array(y_m, np.float64))[:-1])

    def fill(self, samples: Records, ray: SunRay | None = None) -> Floats | None:
        """Give spots their own open air. With a ray, return the decks that their probes need."""
        decks = np.zeros((len(samples), *_NO_DECKS.shape[1:])) if ray else _NO_DECKS
        fill_ambient_air(
            self._differences, *(ray or _NO_RAY), samples, decks, np.empty((2, CHANNELS))
        )
        return decks if ray else None

    def members_at(self, x_m: float, y_m: float) -> PlaceState:
        """The wind is that of the open land, and the site's own near the site."""
        _, samples = new_samples(self.start, np.array([[x_m, y_m]]))
        self.fill(samples)
        sample, now, site = SampleState._make(samples.item()), self.now, self.site
        to_sun, to_moon, sidereal_deg = self.lights
        ambient_mps = complex(sample.ambient_east_mps, sample.ambient_north_mps)
        changes = {name: getattr(sample, name) for name in _CHANGED}
        if self.has_skies:
            changes.update(
                ambient_wind_mps=abs(ambient_mps),
                ambient_wind_from_deg=float(from_deg(ambient_mps)),
            )
        gusting_mps = as_complex(site.wind_mps, site.wind_from_deg)
        site_mps = now.gustiness * as_complex(now.ambient_wind_mps, now.ambient_wind_from_deg)
        wind_mps = complex(
            now.gustiness * ambient_mps + nearness(x_m, y_m) * (gusting_mps - site_mps)
        )
        origin = self.home.site.latitude_deg, self.home.site.longitude_deg
        latitude_deg, longitude_deg = map(float, to_lat_lon(x_m, y_m, *origin))
        return PlaceState(
            now._replace(turbulence_intensity=self.turbulence_intensity, **changes),
            (wind_mps.real, wind_mps.imag),
            _as_floats(local_direction(to_sun, x_m, y_m)),
            _as_floats(local_direction(to_moon, x_m, y_m)),
            latitude_deg=latitude_deg,
            sidereal_deg=(sidereal_deg + longitude_deg - origin[1]) % 360.0,
        )

    def sun_over(self, x_m: float, y_m: float) -> Vector:
        to_sun = self.lights.to_sun
        return _as_floats(local_direction(to_sun, x_m, y_m)) if x_m or y_m else to_sun

    def wind_stages(self) -> list[SampleStage]:
        """For spots that have the usual wind, where `[wind]` tables replace it by their weights."""
        mixed, stages = 1.0 - sum(weight for weight, _ in self._winds), []
        for weight, winds in self._winds:
            mixed += weight
            if weight > 0.0:
                stages.append(winds.stage(self.now.clock_s, weight / max(mixed, weight)))
        return stages

    @cached_property
    def _varying(self) -> list[tuple[float, Region]]:
        return [(weight, region) for weight, region in self.regions if region.varies]

    @cached_property
    def _home(self) -> ColumnState:
        """What the regions gave the site."""
        rows = (weight * region.at_site(self.now.clock_s) for weight, region in self._varying)
        return ColumnState(*sum(rows, np.zeros(CHANNELS)).tolist())

    @cached_property
    def _differences(self) -> AnomalyInputs:
        now, sky, override_weights = self.now, self.sky, self.override_weights
        sources = [
            (float(weight), region.tiles or NO_TILES, region.stations(now.clock_s) or NO_STATIONS)
            for weight, region in self._varying
        ]
        at_site, clocks_s = np.array([self._home, self._home]), np.array([now.clock_s])
        for weight, tiles, stations in sources:
            at_site[1] -= weight * columns_at(tiles, stations, clocks_s, _ORIGIN_M, _ORIGIN_M)[0]
        sources += [_NO_SOURCE] * (2 - len(sources))  # so that a blend needs no other kernel
        params = AnomalyParams(
            *(now.clock_s, now.plan_share),
            sum(weight for weight, region in self.regions if region.has_skies),
            *(
                self._open,
                self.single_cumulus_share,
                override_weights.cover_share,
                override_weights.cover,
                1.0 - override_weights.wind_share,
            ),
            *(self.site_m + LOWEST_BASE_M, _thinning(self.site_m), *ambient_water_shares(now)[:2]),
            *(*self.lights.to_sun, *sky.shown),
            *(self._streets_shown, *street_waves(sky.deck.street_bearing_deg), *sky.deck.offset_m),
            tiles_share=sum(weight for weight, region in self.regions if region.tiling),
        )
        decks = deck_members(sky.deck, sky.sheets)
        return AnomalyInputs(
            tuple(sources), at_site, records([params, decks], ANOMALY_PARAMS_DTYPE)
        )

    @property
    def _streets_shown(self) -> float:
        """Streets fade out before a blend turns them to another region's bearing."""
        return max(2.0 * max(weight for weight, _ in self.regions) - 1.0, 0.0)

    @cached_property
    def _open(self) -> float:
        """How much of the sky is left to the region by a rain deck that covers all the land."""
        now, own = self.now, self._home.rain_deck_cover
        closed = (now.rain_deck_cover - own) / max(1.0 - own, 0.05)
        if own > 0.95 and self.everywhere_mm_h:  # the site's deck was closed already
            closed = max(closed, 1.0 - now.plan_share)
        return 1.0 - min(max(closed, 0.0), 1.0)


@lru_cache(maxsize=2)
def _thinning(site_m: float) -> float:
    return float(physics.pressure_aloft_hpa(1.0, STANDARD_AIR_C, 0.0, site_m))
