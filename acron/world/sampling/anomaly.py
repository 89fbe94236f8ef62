"""The anomaly field: how the weather of a place differs from the site's, at one moment.

Every quantity is the site's own plus an anomaly that is zero at the site. So the `State`, commands
and blends hold there exactly, and carry over to the rest of the land.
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
from acron.regional.column_field import LOWEST_BASE_M, SITE_M, ColumnField
from acron.regional.column_state import CHANNELS
from acron.regional.sample_state import (
    SampleStage,
    SampleState,
    ambient_water_shares,
    new_samples,
    site_sample,
)
from acron.regional.wind.sampling import WindModel
from acron.site import Background, Settings, State
from acron.terrain.projection import local_direction, to_lat_lon
from acron.world.sampling.anomaly_kernels import (
    ANOMALY_PARAMS_DTYPE,
    CROSSING_FLOATS,
    AnomalyParams,
    fill_ambient_air,
    fill_crossed_decks,
    fill_decks,
    site_weight,
)

_NO_DECKS = np.empty((0, RAY_POINTS, len(Decks._fields)))
_NO_RAY = (0.0, 0.0, 1.0), (0.0, 0.0), 0
_PLACES_A_PASS = 2048  # whose columns stay in a core's own cache
_CHANGED = tuple(name for name in Background._fields if name in SampleState._fields)

SunRay = tuple[Vector, tuple[float, float], int]  # to the sun, the sheets' heights, its point count


class CelestialDirections(NamedTuple):
    """The directions to sun and moon, and the sidereal time, at the site."""

    to_sun: Vector
    to_moon: Vector
    sidereal_deg: float


class PlaceState(NamedTuple):
    """The members of a `Snapshot` that depend on its place."""

    background: Background
    wind_mps: tuple[float, float]
    to_sun: Vector
    to_moon: Vector
    latitude_deg: float
    sidereal_deg: float


class OverrideWeights(NamedTuple):
    """The weights of the manual overrides, each 0..1, and the manual cover."""

    cover_share: float
    cover: float
    wind_share: float


def _as_floats(vector: Vector) -> Vector:
    return float(vector[0]), float(vector[1]), float(vector[2])


@dataclass(frozen=True, eq=False)
class AnomalyField:
    """The weather of other places at one moment, as anomalies from the site's. It is lazy."""

    fields: tuple[tuple[float, ColumnField], ...]  # each after its weight in a blend
    winds: tuple[tuple[float, WindModel], ...]  # the `[wind]` tables, each after its weight
    origin: Settings  # which has the world's latitude and longitude
    site_m: float
    now: Background
    site: State
    celestial: CelestialDirections
    sky: CloudLayers
    override_weights: OverrideWeights
    single_cumulus_share: float  # of the fields' cumulus: drawn on thermals, and not as cover

    @property
    def tiling(self) -> Tiling | None:
        """The tiles of the heaviest field, if it has any."""
        return next((field.tiling for weight, field in self.fields if weight >= 0.5), None)

    @property
    def varies(self) -> bool:
        """Whether more than the wind differs from place to place."""
        return bool(self.fields)

    @cached_property
    def has_skies(self) -> bool:
        return any(field.has_skies for _, field in self.fields)

    @property
    def layered_share(self) -> float:
        """The share of the haze that lies in one layer of air."""
        return sum(weight for weight, field in self.fields if field.has_layered_haze)

    @property
    def _winds(self) -> list[tuple[float, WindModel]]:
        """The `[wind]` tables, with the weights that a wind set by hand leaves them."""
        free = 1.0 - self.override_weights.wind_share
        return [(free * weight, winds) for weight, winds in self.winds]

    @cached_property
    def turbulence_intensity(self) -> float:
        """The site's, with that of the `[wind]` tables' gusts."""
        clock_s = self.now.clock_s
        gusty = (weight * winds.turbulence_intensity(clock_s) for weight, winds in self._winds)
        return self.now.turbulence_intensity + sum(gusty)

    @cached_property
    def site_row(self) -> Floats:
        """The site's `SampleState` as floats, from which every sample starts."""
        return site_sample(self.now, self.site)

    def skies(self, x_m: Floats, y_m: Floats) -> Floats:
        """Return rows of the members of `Decks` over places, then of the convective strength."""
        out, places_m = np.empty((len(Decks._fields) + 1, len(x_m))), np.stack([x_m, y_m], axis=1)
        for first in range(0, len(x_m), _PLACES_A_PASS):
            some_m = places_m[first : first + _PLACES_A_PASS]
            fill_decks(*self._inputs, some_m, self._columns(some_m), first, out)
        return out

    def decks(self, x_m: Floats, y_m: Floats) -> Decks:
        """Return the cloud layers over places. This is a `DeckField`."""
        return Decks(*self.skies(np.array(x_m, np.float64), np.array(y_m, np.float64))[:-1])

    def fill(self, rows: Floats, samples: Records, ray: SunRay | None = None) -> Floats | None:
        """Give samples their own ambient air. With a ray, return the decks along it.

        `rows` is the same memory as `samples`, as floats.
        """
        decks = np.zeros((len(samples), *_NO_DECKS.shape[1:])) if ray else _NO_DECKS
        crossings = np.empty((decks.shape[0] * (RAY_POINTS - 1), CROSSING_FLOATS))
        (table, at_site), (to_sun, sheets_m, ray_points) = self._inputs, ray or _NO_RAY
        columns = self._columns(rows)
        count = fill_ambient_air(
            table, at_site, to_sun, sheets_m, ray_points, columns, samples, decks, crossings
        )
        if count:
            crossings = crossings[:count]
            fill_crossed_decks(table, at_site, crossings, self._columns(crossings), decks)
        return decks if ray else None

    def place_state(self, x_m: float, y_m: float) -> PlaceState:
        """Return the weather of a place. Its wind is the ambient one, and the site's near it."""
        rows, samples = new_samples(self.site_row, np.array([[x_m, y_m]]))
        self.fill(rows, samples)
        sample, now, site = SampleState._make(samples.item()), self.now, self.site
        to_sun, to_moon, sidereal_deg = self.celestial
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
            now.gustiness * ambient_mps + site_weight(x_m, y_m) * (gusting_mps - site_mps)
        )
        origin = self.origin.latitude_deg, self.origin.longitude_deg
        latitude_deg, longitude_deg = map(float, to_lat_lon(x_m, y_m, *origin))
        return PlaceState(
            background=now._replace(turbulence_intensity=self.turbulence_intensity, **changes),
            wind_mps=(wind_mps.real, wind_mps.imag),
            to_sun=_as_floats(local_direction(to_sun, x_m, y_m)),
            to_moon=_as_floats(local_direction(to_moon, x_m, y_m)),
            latitude_deg=latitude_deg,
            sidereal_deg=(sidereal_deg + longitude_deg - origin[1]) % 360.0,
        )

    def sun_over(self, x_m: float, y_m: float) -> Vector:
        to_sun = self.celestial.to_sun
        return _as_floats(local_direction(to_sun, x_m, y_m)) if x_m or y_m else to_sun

    def wind_stages(self) -> list[SampleStage]:
        """Return the stages that replace the default wind by the `[wind]` tables', by weight."""
        mixed, stages = 1.0 - sum(weight for weight, _ in self._winds), []
        for weight, winds in self._winds:
            mixed += weight
            if weight > 0.0:
                stages.append(winds.stage(self.now.clock_s, weight / max(mixed, weight)))
        return stages

    def _columns(self, places_m: Floats) -> Floats:
        """Return the fields' columns at places, summed by their weights."""
        fields, clocks_s = self.fields, self._clocks_s
        if len(fields) == 1 and fields[0][0] == 1.0:
            return fields[0][1].columns(clocks_s, places_m)
        parts = (weight * field.columns(clocks_s, places_m) for weight, field in fields)
        return sum(parts, np.zeros((len(places_m), CHANNELS)))

    @cached_property
    def _clocks_s(self) -> Floats:
        return np.array([self.now.clock_s])

    @cached_property
    def _inputs(self) -> tuple[Records, Floats]:
        """The kernels' parameters, and two columns: the site model's, and that less the field's."""
        now, sky, manual, fields = self.now, self.sky, self.override_weights, self.fields
        given = (weight * field.at_site(now.clock_s) for weight, field in fields)
        site_column = sum(given, np.zeros(CHANNELS))
        wetness, puddles, _ = ambient_water_shares(now)
        (sun_east, sun_north, sun_up), drift_m = self.celestial.to_sun, sky.deck.offset_m
        waves_x, waves_y = street_waves(sky.deck.street_bearing_deg)
        params = AnomalyParams(
            plan_share=now.plan_share,
            skies_share=sum(weight for weight, field in fields if field.has_skies),
            radiation_fog_share=sum(weight for weight, field in fields if field.has_radiation_fog),
            uncovered_share=1.0 - now.uniform_deck_cover,
            single_cumulus_share=self.single_cumulus_share,
            cover_override_share=manual.cover_share,
            override_cover=manual.cover,
            wind_free=1.0 - manual.wind_share,
            lowest_base_m=self.site_m + LOWEST_BASE_M,
            pressure_ratio=_pressure_ratio(self.site_m),
            ambient_wetness=wetness,
            ambient_puddles=puddles,
            sun_east=sun_east,
            sun_north=sun_north,
            sun_up=sun_up,
            middle_shown=sky.shown[0],
            high_shown=sky.shown[1],
            # Streets fade out before a blend turns them to another field's bearing.
            streets_shown=max([0.0, *(2.0 * weight - 1.0 for weight, _ in fields)]),
            waves_x=waves_x,
            waves_y=waves_y,
            drift_east_m=drift_m[0],
            drift_north_m=drift_m[1],
        )
        table = records([params, deck_members(sky.deck, sky.sheets)], ANOMALY_PARAMS_DTYPE)
        return table, np.array([site_column, site_column - self._columns(SITE_M)[0]])


@lru_cache(maxsize=2)
def _pressure_ratio(site_m: float) -> float:
    return float(physics.pressure_aloft_hpa(1.0, STANDARD_AIR_C, 0.0, site_m))
