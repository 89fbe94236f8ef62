"""Clouds that a scenario or a command has placed, and the rain from those that are layers."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from acron.atmosphere import Hero
from acron.core.conditions import Values
from acron.core.draws import stream
from acron.core.errors import InputError
from acron.core.kernels import float_record, formula
from acron.physics.curves import smoothstep
from acron.regional.keys import Bearing
from acron.regional.lift import WAVELENGTHS_M
from acron.regional.placement import placed_hero
from acron.regional.placement_patterns import Place, Wind
from acron.regional.placement_settings import (
    MOST_PLACEMENTS,
    ConvectiveField,
    Layer,
    Placement,
    Shaped,
)
from acron.site import Settings
from acron.site.section import Number
from acron.world.convection import Square
from acron.world.easing import Span
from acron.world.scenario import Scenario

UNDER_ALL_M = -1e30
"""The height at which to ask for the showers that reach the ground."""

_RAIN_THINS = (0.7, 1.0)  # of the core's radii
_RAIN_FORMS_OVER_M = 300.0

_hero_of = lru_cache(maxsize=MOST_PLACEMENTS)(
    placed_hero
)  # hands a command's volume on to the next step


@dataclass(frozen=True)
class AddedClouds:
    """What a command placed, with the air's drift and the wind at that moment."""

    placement: Placement
    drift_m: tuple[Number, Number]
    from_deg: Bearing
    wavelength_m: Annotated[Number, Field(ge=WAVELENGTHS_M[0], le=WAVELENGTHS_M[1])]
    forms: Span

    def standing(self, home: Scenario) -> "Standing":
        wind = Wind(self.from_deg, self.wavelength_m)
        return Standing.of(self.placement, home.site, home, wind, self.drift_m)


class Shower(NamedTuple):
    """The rain from a layer's core."""

    x_m: float
    y_m: float
    east: float  # the direction of its length
    north: float
    half_length_m: float
    half_width_m: float
    rain_mm_h: float
    base_m: float


SHOWER = float_record(Shower._fields)


@dataclass(frozen=True, eq=False)
class Standing:
    """A placement that has been built."""

    placement: Placement
    middle_m: Place
    drift_m: tuple[float, float]  # of the air, when it was placed
    hero: Hero | None  # a convective field has none

    @classmethod
    def of(
        cls,
        placement: Placement,
        site: Settings,
        home: Scenario,
        wind: Wind,
        drift_m: tuple[float, float],
    ) -> "Standing":
        """`site` is the one that its place counts from."""
        middle_m = placement.place_m(site)
        if isinstance(placement, ConvectiveField):
            return cls(placement, middle_m, drift_m, None)
        seed = placement.seed
        if seed is None:
            seed = int(stream(site.seed, f"{placement.kind} {middle_m[0]:.0f} {middle_m[1]:.0f}"))
        terrain = home.terrain.land
        return cls(placement, middle_m, drift_m, _hero_of(placement, middle_m, seed, terrain, wind))

    def _moved_m(self, offset_m: tuple[float, float]) -> tuple[float, float]:
        drifts = isinstance(self.placement, Shaped) and self.placement.drifts
        return drifts * (offset_m[0] - self.drift_m[0]), drifts * (offset_m[1] - self.drift_m[1])

    def heroes(self, share: float, offset_m: tuple[float, float]) -> list[Hero]:
        """Its cloud, if it has one, when it is so far formed and the air has drifted so far."""
        if not self.hero:
            return []
        (x_m, y_m, z_m), (east_m, north_m) = self.hero.origin_m, self._moved_m(offset_m)
        origin_m = x_m + east_m, y_m + north_m, z_m
        return [replace(self.hero, origin_m=origin_m, strength=share, anvil=share)]

    def squares(self, share: float) -> list[Square]:
        field = self.placement
        if not isinstance(field, ConvectiveField):
            return []
        return [Square(*self.middle_m, 0.5 * field.size_m, share * field.strength)]

    def showers(self, share: float, offset_m: tuple[float, float]) -> list[Shower]:
        layer, hero = self.placement, self.hero
        if not (isinstance(layer, Layer) and hero and share * layer.rain_mm_h > 0.0):
            return []
        (x_m, y_m), (east_m, north_m) = self.middle_m, self._moved_m(offset_m)
        base_m = hero.origin_m[2] + hero.scale * hero.shape.floor_m
        bearing, rain_mm_h = math.radians(layer.bearing_deg), share * layer.rain_mm_h
        length_m, width_m = ((1.0 - layer.edge) * radius_m for radius_m in layer.radii_m)
        core = math.sin(bearing), math.cos(bearing), length_m, width_m
        return [Shower(x_m + east_m, y_m + north_m, *core, rain_mm_h, base_m)]


def scenario_clouds(
    scenario: Scenario, home: Scenario, wind: Wind, drift_m: tuple[float, float]
) -> list[Standing]:
    """Those that find no hill are left out on level land, and on another scenario's."""
    built = []
    for number, placement in enumerate(scenario.clouds):
        try:
            built.append(Standing.of(placement, scenario.site, home, wind, drift_m))
        except InputError as error:
            if scenario is home and np.ptp(home.terrain.land.heights.grid_m) > 0.0:
                raise InputError(f"{scenario.name}: clouds.{number}: {error}") from None
    return built


@formula
def shower_rain_mm_h(showers: Any, x_m: Values, y_m: Values, z_m: Values) -> Values:
    """From `Shower`s, or in a kernel from their records."""
    rain_mm_h = 0.0
    for index in range(len(showers)):
        shower = showers[index]
        east_m, north_m = x_m - shower.x_m, y_m - shower.y_m
        along = (east_m * shower.east + north_m * shower.north) / shower.half_length_m
        across = (east_m * shower.north - north_m * shower.east) / shower.half_width_m
        under = 1.0 - smoothstep(*_RAIN_THINS, np.sqrt(along * along + across * across))
        below = 1.0 - smoothstep(0.0, _RAIN_FORMS_OVER_M, z_m - shower.base_m)
        rain_mm_h = rain_mm_h + shower.rain_mm_h * under * below
    return rain_mm_h
