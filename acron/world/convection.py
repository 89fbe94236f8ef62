"""A world's thermals and their cumulus at one moment: how strong convection is, place by place."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from acron.atmosphere import Clouds, Deck
from acron.core.conditions import Values, Vector
from acron.core.draws import stream
from acron.physics.curves import smoothstep
from acron.regional.convection import Day, Floats, street_waves_per_m, thermals_in
from acron.regional.convection_ground import heating_of
from acron.regional.convection_settings import MOST_STRENGTH, USUAL_STRENGTH, ConvectionSettings
from acron.regional.thermal import cap_clouds, fill_lift, peak_lift_mps
from acron.world.draughts import Draughts
from acron.world.locality import Locality
from acron.world.scenario import Scenario

_FIELD_EDGE_M = 1500.0
_SHADING_COVERS = (0.3, 0.9)  # of the low deck, between which convection dies
_MIDDLE_SHADE, _SNOW_SHADE = 0.7, 0.8


class Thermal(NamedTuple):
    x_m: float
    y_m: float
    lift_mps: float  # in its core, while it is mature
    age: float  # 0 at birth, and 1 when its lift has left the ground
    cloud_radius_m: float  # 0 for a blue thermal
    base_m: float  # of its cloud, above the sea


class Square(NamedTuple):
    """A convective field that has been placed."""

    x_m: float
    y_m: float
    half_side_m: float
    strength: float


class Asked(NamedTuple):
    """The `[convection]` tables of a blend, each by its weight."""

    strength: float  # of those without tiles
    tile_factor: float
    heaps_apart: float  # the share of the tiles' heaps that stand on thermals
    deck_replaced: float  # likewise, of a plain deck's
    roughness: float
    blue_share: float
    lifting: float

    @classmethod
    def of(cls, scenarios: Sequence[tuple[float, Scenario]], free: float) -> "Asked":
        """`free` is how far the cover is the weather's own, and not set by hand."""
        tables = [(weight, one.convection) for weight, one in scenarios if one.convection]
        if not tables:
            return _NOT_ASKED
        strength = tile_factor = tiled = heaps_apart = deck_replaced = 0.0
        for weight, scenario in scenarios:
            table, sky = scenario.convection, scenario.sky
            has_tiles = scenario.airmass is not None and not scenario.metar
            tiled += weight * has_tiles
            if table and has_tiles:
                heaps_apart += weight
                tile_factor += weight * (1.0 if table.strength is None else table.strength)
            elif table:
                strength += weight * (USUAL_STRENGTH if table.strength is None else table.strength)
                deck_replaced += weight * (sky.genus is None and sky.cover is None)
        kinds = [(table.roughness, table.blue_share, table.thermals) for _, table in tables]
        weights = [weight for weight, _ in tables]
        return cls(
            free * strength,
            free * tile_factor / (tiled or 1.0),
            heaps_apart / (tiled or 1.0),
            free * deck_replaced,
            *(np.dot(weights, kinds) / sum(weights)).tolist(),
        )

    def deck(self, deck: Deck) -> Deck:
        """Without those of its heaps whose place the thermals' clouds take."""
        if not self.deck_replaced:
            return deck
        return replace(
            deck, cover=deck.cover * (1.0 - self.deck_replaced * (1.0 - deck.stratiform))
        )


_NOT_ASKED = Asked(0.0, 0.0, 0.0, 0.0, ConvectionSettings().roughness, 0.0, 1.0)


@dataclass(frozen=True, eq=False)
class Convection:
    """It works nothing out until it is asked."""

    asked: Asked
    squares: tuple[Square, ...]
    home: Scenario
    sky: Clouds  # only its time and its decks count
    locality: Locality | None
    to_sun: Vector
    snow_cover: float
    trail_m: Floats

    @cached_property
    def day(self) -> Day:
        site, asked = self.home.site, self.asked
        latitude = math.radians(site.latitude_deg)
        everywhere = asked.strength + asked.tile_factor * MOST_STRENGTH
        return Day(
            stream(site.seed, "thermals"),
            float(self.sky.time_s),
            self.to_sun,
            (0.0, math.cos(latitude), math.sin(latitude)),
            self.locality is not None,
            self.trail_m,
            street_waves_per_m(self.sky.deck.streets_deg),
            max([everywhere, *(square.strength for square in self.squares)]),
            heating_of(self.home.terrain.land),
        )

    def strength(self, x_m: Floats, y_m: Floats) -> Floats:
        """Over places, each (n,), after the shade of other cloud and any snow on the ground."""
        strength = np.full(len(x_m), self.asked.strength)
        if self.locality and self.asked.tile_factor:
            of_tiles = np.minimum(self.locality.convection(x_m, y_m), MOST_STRENGTH)
            strength += self.asked.tile_factor * of_tiles
        for square in self.squares:
            out_m = np.maximum(abs(x_m - square.x_m), abs(y_m - square.y_m)) - square.half_side_m
            inside = smoothstep(_FIELD_EDGE_M, -_FIELD_EDGE_M, out_m)
            strength = np.maximum(strength, square.strength * inside)
        some = slice(None if self.sky.decks else 1)  # one place serves for a level sky
        decks = self.sky.decks_at(x_m[some], y_m[some])
        sunny = 1.0 - smoothstep(*_SHADING_COVERS, decks.cover)
        sunny *= (1.0 - _MIDDLE_SHADE * decks.middle_cover) * (1.0 - _SNOW_SHADE * self.snow_cover)
        return np.asarray(strength * sunny)

    def heaps(self, x_m: float, y_m: float, reach_m: float) -> Floats:
        """A `HeapField`."""
        _, caps = self._near(x_m, y_m, reach_m)
        return np.asarray(caps[caps[:, 2] > 0.0])

    def thermals(self, x_m: float, y_m: float, reach_m: float) -> tuple[Thermal, ...]:
        """Those that lift, nearest first."""
        rows, caps = self._near(x_m, y_m, reach_m)
        east_m, north_m = caps.T[:2].copy()
        lift_mps = peak_lift_mps(rows, self.strength(east_m, north_m), self.asked.roughness)
        base_m = self.sky.decks_at(east_m, north_m).base_m
        table = np.array(
            [east_m, north_m, lift_mps * self.asked.lifting, rows["age"], caps[:, 2], base_m]
        )
        table = table[:, np.argsort(np.hypot(east_m - x_m, north_m - y_m))]
        return tuple(map(Thermal._make, table.T[(table[2] > 0.0) & (table[3] < 1.0)].tolist()))

    def draughts(
        self, x_m: Values, y_m: Values, above_ground_m: Values, above_base_m: Values
    ) -> Draughts:
        """At points, as scalars or arrays of one shape."""
        places = np.empty((5, np.size(x_m)))
        places[0], places[1], places[2] = x_m, y_m, above_ground_m
        places[3], places[4] = above_ground_m - above_base_m, self.strength(places[0], places[1])
        out = np.empty((2, places.shape[1]))
        fill_lift(self.day, self.asked.roughness, places, out)
        return Draughts(*(self.asked.lifting * out).reshape(2, *np.shape(x_m)))

    def _near(self, x_m: float, y_m: float, reach_m: float) -> tuple[np.ndarray, Floats]:
        box_m = x_m - reach_m, x_m + reach_m, y_m - reach_m, y_m + reach_m
        rows = thermals_in(self.day, *map(float, box_m))
        strength = self.strength(rows["x_m"].copy(), rows["y_m"].copy())
        return rows, cap_clouds(rows, strength, self.asked.roughness, self.asked.blue_share)
