"""A placed cloud in a world, as it is advected or changes its shape with the wind."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple, Self
from weakref import WeakValueDictionary

import numpy as np
from pydantic import Field

from acron.atmosphere import Hero
from acron.atmosphere.ice_clouds.density_grid import IceCloud
from acron.core.errors import InputError
from acron.core.intervals import Interval
from acron.core.random import stream
from acron.core.settings import Bearing, Number
from acron.physics.wind import from_deg
from acron.regional.convection.population import TRAIL_STEP_S
from acron.regional.convection.sampling import ConvectiveArea
from acron.regional.placed_clouds.patterns import MapPoint, ShapingWind
from acron.regional.placed_clouds.settings import (
    Barrier,
    ConvectiveField,
    PlacedLayer,
    Placement,
    ShapedPlacement,
    WaveClouds,
)
from acron.regional.placed_clouds.voxels import build_cloud
from acron.regional.precipitation import LayerRain
from acron.regional.terrain_following import BaseFollowing, base_rise_m
from acron.regional.wind.advection import Drift
from acron.regional.wind.orographic import WAVELENGTH_RATIO, WAVELENGTHS_M, wavelength_m
from acron.regional.wind.settings import LiftSettings
from acron.site import Settings
from acron.terrain import Terrain

_TURN_STEP_DEG = 10.0
_ROUNDS_UP_FROM = 0.497  # of a step. At 0.5, a wind that is set 5° on would flicker between two.
_CALM_MPS = 0.5


@dataclass(frozen=True)
class AddedClouds:
    """The record of a call of `World.place_clouds`, with the drift and the wind at the time."""

    placement: Placement
    drift_m: Drift
    from_deg: Bearing
    wavelength_m: Annotated[Number, Field(ge=WAVELENGTHS_M[0], le=WAVELENGTHS_M[1])]
    forms: Interval

    def placed_cloud(self, site: Settings, terrain: Terrain, lift: LiftSettings) -> "PlacedCloud":
        wind = ShapingWind(
            from_deg=self.from_deg,
            wavelength_m=lift.wavelength_m or self.wavelength_m,
            is_wavelength_given=bool(lift.wavelength_m),
        )
        return PlacedCloud.of(self.placement, site, terrain, wind, self.drift_m)


class VoxelKey(NamedTuple):
    """The cache key of a placement's voxels: the arguments of `build_cloud`."""

    placement: ShapedPlacement
    middle_m: MapPoint
    seed: int
    terrain: Terrain
    wind: ShapingWind

    @classmethod
    def of(
        cls, placement: ShapedPlacement, site: Settings, terrain: Terrain, wind: ShapingWind
    ) -> Self:
        """Return a placement's key. `site` is the one that its position counts from."""
        middle_m, seed = placement.place_m(site), placement.seed
        if seed is None:
            seed = int(stream(site.seed, f"{placement.kind} {middle_m[0]:.0f} {middle_m[1]:.0f}"))
        shaping = (
            wind if _is_shaped_by_wind(placement) else ShapingWind(from_deg=0.0, wavelength_m=0.0)
        )
        return cls(placement=placement, middle_m=middle_m, seed=seed, terrain=terrain, wind=shaping)


@dataclass(frozen=True, eq=False)
class CloudVoxels:
    """A placement's built cloud, or the reason why it could not be built."""

    key: VoxelKey
    cloud: Hero | IceCloud | None
    refusal: str = ""  # why it has none


_in_use: WeakValueDictionary[VoxelKey, CloudVoxels] = WeakValueDictionary()


def _cached_voxels(key: VoxelKey) -> CloudVoxels:
    """Return a key's voxels. They are cached while in use, so that no command rebuilds them."""
    if voxels := _in_use.get(key):
        return voxels
    try:
        voxels = CloudVoxels(key=key, cloud=build_cloud(*key))
    except InputError as error:
        voxels = CloudVoxels(key=key, cloud=None, refusal=str(error))
    return _in_use.setdefault(key, voxels)


def rains(placement: Placement) -> bool:
    return isinstance(placement, PlacedLayer) and placement.rain_mm_h > 0.0


def _is_shaped_by_wind(placement: ShapedPlacement | ConvectiveField) -> bool:
    if isinstance(placement, Barrier):
        return placement.from_deg is None
    return isinstance(placement, WaveClouds)


@dataclass(frozen=True, eq=False)
class PlacedCloud:
    """A placement in a world."""

    placement: Placement
    middle_m: MapPoint
    drift_m: Drift  # of the air, when it was placed
    voxels: CloudVoxels | None  # a convective field has no voxels
    risen_m: float = 0.0  # since it was placed, with the land below it

    @classmethod
    def of(
        cls,
        placement: Placement,
        site: Settings,
        terrain: Terrain,
        wind: ShapingWind,
        drift_m: Drift,
    ) -> Self:
        voxels = None
        if isinstance(placement, ShapedPlacement):
            voxels = _cached_voxels(VoxelKey.of(placement, site, terrain, wind))
        return cls(
            placement=placement, middle_m=placement.place_m(site), drift_m=drift_m, voxels=voxels
        )

    @property
    def turns(self) -> bool:
        """Whether it stays by its hill, and so takes the shape of each later wind."""
        return _is_shaped_by_wind(self.placement) and not self.drifts

    def shapes_in_wind(
        self, recent_mps: Sequence[complex], sim_s: float
    ) -> list[tuple[float, Self]]:
        """Return its shapes in the winds of two past minutes, as pairs of a share and a cloud.

        Through each minute the shape for the first, newer wind forms, and then that for the older
        one dissolves. So a sudden turn makes no jump, and no shape has to be remembered.
        """
        if not (self.voxels and self.turns):
            return [(1.0, self)]
        key, share = self.voxels.key, sim_s % TRAIL_STEP_S / TRAIL_STEP_S
        coming, last = (_in_wind(key, wind_mps) for wind_mps in recent_mps)
        parts = [(1.0, last)]
        if coming != last:
            parts = [(min(2.0 - 2.0 * share, 1.0), last), (min(2.0 * share, 1.0), coming)]
        return [
            (part, replace(self, voxels=_cached_voxels(one))) for part, one in parts if part > 0.0
        ]

    def over_land(self, following: BaseFollowing | None, offset_m: Drift) -> Self:
        """Return the cloud raised or lowered with the land below, unless its base is given."""
        placement, hero = self.placement, self._hero
        if not (
            following
            and hero
            and isinstance(placement, ShapedPlacement)
            and placement.base_m is None
        ):
            return self
        base_m = hero.origin_m[2] + hero.scale * hero.shape.floor_m
        stratiform = float(not placement.form.cumuliform)
        now_m = np.add(self.middle_m, self._moved_m(offset_m)).tolist()
        rises_m = [
            base_rise_m(following, x_m, y_m, base_m, stratiform)
            for x_m, y_m in (self.middle_m, now_m)
        ]
        return replace(self, risen_m=float(rises_m[1] - rises_m[0]))

    def heroes(self, share: float, offset_m: Drift) -> list[Hero]:
        """Return its water cloud, if any, formed to `share` and advected to `offset_m`."""
        if not (hero := self._hero):
            return []
        (x_m, y_m, z_m), (east_m, north_m) = hero.origin_m, self._moved_m(offset_m)
        origin_m = x_m + east_m, y_m + north_m, z_m + self.risen_m
        return [replace(hero, origin_m=origin_m, strength=share, anvil=share)]

    def ice(self, share: float, offset_m: Drift) -> list[IceCloud]:
        """Return its cirrus or contrail, if any, formed to `share` and advected to `offset_m`."""
        if not (self.voxels and isinstance(cloud := self.voxels.cloud, IceCloud)):
            return []
        (x_m, y_m, z_m), (east_m, north_m) = cloud.middle_m, self._moved_m(offset_m)
        return [replace(cloud, middle_m=(x_m + east_m, y_m + north_m, z_m), strength=share)]

    def convective_areas(self, share: float) -> list[ConvectiveArea]:
        field = self.placement
        if not isinstance(field, ConvectiveField):
            return []
        x_m, y_m = self.middle_m
        return [
            ConvectiveArea(
                x_m=x_m, y_m=y_m, half_side_m=0.5 * field.size_m, strength=share * field.strength
            )
        ]

    def layer_rains(self, share: float, offset_m: Drift) -> list[LayerRain]:
        layer, hero = self.placement, self._hero
        if not (isinstance(layer, PlacedLayer) and hero and share * layer.rain_mm_h > 0.0):
            return []
        (x_m, y_m), (east_m, north_m) = self.middle_m, self._moved_m(offset_m)
        base_m = hero.origin_m[2] + hero.scale * hero.shape.floor_m + self.risen_m
        bearing, rain_mm_h = math.radians(layer.bearing_deg), share * layer.rain_mm_h
        length_m, width_m = ((1.0 - layer.edge) * radius_m for radius_m in layer.radii_m)
        return [
            LayerRain(
                x_m=x_m + east_m,
                y_m=y_m + north_m,
                east=math.sin(bearing),
                north=math.cos(bearing),
                half_length_m=length_m,
                half_width_m=width_m,
                rain_mm_h=rain_mm_h,
                base_m=base_m,
            )
        ]

    @property
    def _hero(self) -> Hero | None:
        cloud = self.voxels.cloud if self.voxels else None
        return cloud if isinstance(cloud, Hero) else None

    @property
    def drifts(self) -> bool:
        return isinstance(self.placement, ShapedPlacement) and self.placement.drifts

    @property
    def drift_to_site_m(self) -> Drift:
        """The drift of the air that would bring its middle over the site."""
        return self.drift_m[0] - self.middle_m[0], self.drift_m[1] - self.middle_m[1]

    def _moved_m(self, offset_m: Drift) -> Drift:
        drifts = self.drifts
        return drifts * (offset_m[0] - self.drift_m[0]), drifts * (offset_m[1] - self.drift_m[1])


def _in_wind(key: VoxelKey, wind_mps: complex) -> VoxelKey:
    """Return a key turned and stretched by whole steps to a wind aloft, unless that is calm."""
    wind = key.wind
    if abs(wind_mps) <= _CALM_MPS:
        return key
    turns = math.ceil((from_deg(wind_mps) - wind.from_deg) / _TURN_STEP_DEG - _ROUNDS_UP_FROM)
    wind = wind._replace(from_deg=wind.from_deg + _TURN_STEP_DEG * turns % 360.0)
    if isinstance(key.placement, WaveClouds) and not wind.is_wavelength_given:
        steps = round(math.log(wavelength_m(abs(wind_mps)) / wind.wavelength_m, WAVELENGTH_RATIO))
        wind = wind._replace(wavelength_m=wind.wavelength_m * WAVELENGTH_RATIO**steps)
    return key._replace(wind=wind)


def shaping_wind(aloft_mps: complex, lift: LiftSettings) -> ShapingWind:
    """Return the `ShapingWind` of a wind at the clouds' height."""
    length_m = lift.wavelength_m or wavelength_m(abs(aloft_mps))
    return ShapingWind(
        from_deg=float(from_deg(aloft_mps)),
        wavelength_m=length_m,
        is_wavelength_given=bool(lift.wavelength_m),
    )
