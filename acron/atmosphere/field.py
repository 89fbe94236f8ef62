"""All clouds at one moment, with queries of density and optical depth in world metres."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acron.atmosphere.density import EXTINCTION_PER_M, NOISE_RISE_MPS
from acron.atmosphere.hero import Hero, hero_rows
from acron.atmosphere.ice_clouds.density_grid import IceCloud, add_ice, ice_rows
from acron.atmosphere.layers.cumulus import CUMULUS_REACH_M, NO_CUMULI, cumuli_in
from acron.atmosphere.layers.layer_field import CumulusField, DeckField, Decks
from acron.atmosphere.layers.low_deck import (
    Deck,
    Domes,
    LayerMap,
    fill_envelope,
    layer_map,
    street_waves,
)
from acron.atmosphere.layers.sheets import Sheet, sheet_rows
from acron.atmosphere.noise import cloud_noise, sheet_noise
from acron.atmosphere.probe import (
    DENSITY,
    ENTRY,
    FIRST_SHEET,
    OPTICAL_DEPTH,
    OWN,
    PROBE_FIELDS,
    RAY_POINTS,
    CloudMedium,
    cumulus_boxes,
    fill_probes,
    shade_distance_m,
)
from acron.core.arrays import Floats
from acron.core.boxes import Box, group_by_square, longer_side
from acron.core.checks import checked_array, finite_array, finite_points, unit_vector
from acron.core.conditions import Vector
from acron.core.errors import InputError

if TYPE_CHECKING:
    from acron.atmosphere.volume import CloudVolume

__all__ = ["Clouds", "Deck", "Hero", "Sheet", "WeatherField"]

CUMULUS_SQUARE_M = 80_000.0
"""Points that lie farther apart than this are probed in squares, each with its own cumulus."""

_UP = (0.0, 0.0, 1.0)
_NO_DEPTH_LIMIT = 1e30
_NO_SHEET = Sheet()


def deck_members(deck: Deck, sheets: tuple[Sheet, ...]) -> tuple[float, ...]:
    """Return the members of `Decks` under a sky that is the same everywhere."""
    first, second, *_ = *sheets, _NO_SHEET, _NO_SHEET
    low = deck.cover, deck.base_m, deck.depth_m, deck.stratiform
    return *low, first.cover, first.veil, second.cover, second.veil, 0.0


@dataclass(frozen=True, eq=False)
class Clouds:
    """All cloud at one moment. Queries take a point, or an (n, 3) array and then give an array."""

    seed: int = 0
    time_s: float = 0.0
    deck: Deck = field(default_factory=Deck)
    sheets: tuple[Sheet, ...] = ()
    heroes: tuple[Hero, ...] = ()
    decks: DeckField | None = None
    """If given, `deck` and the two `sheets` keep only their drift, streets, heights and genera."""
    cumuli: CumulusField | None = None
    ice: tuple[IceCloud, ...] = ()

    @property
    def layer(self) -> LayerMap:
        return layer_map(self.seed, self.deck.streets_deg)

    @cached_property
    def domes(self) -> Domes:
        return self.layer.domes(self.deck)

    @property
    def street_waves(self) -> tuple[float, float]:
        return street_waves(self.deck.street_bearing_deg)

    @property
    def noise_offset_m(self) -> float:
        return NOISE_RISE_MPS * self.time_s

    @cached_property
    def medium(self) -> CloudMedium:
        """The clouds as `fill_probes` takes them. Keep this object alive while that is in use."""
        if len(self.sheets) > RAY_POINTS - FIRST_SHEET:
            raise InputError(f"clouds have at most two sheets, not {len(self.sheets)}")
        layer, (east_m, north_m) = self.layer, self.deck.offset_m
        (heroes, hero_texels), sheets = hero_rows(self.heroes), sheet_rows(self.sheets)
        # The kernel computes indices from these, and checks none.
        numbers = self.noise_offset_m, east_m, north_m, *deck_members(self.deck, self.sheets)
        rows = heroes.view(np.float64), sheets.view(np.float64)
        finite_array(np.concatenate([numbers, *rows]), "the clouds' time, decks and heroes")
        return CloudMedium(
            noise=cloud_noise(),
            layer=layer.texels,
            quantiles_m=layer.quantiles_m,
            offset_m=(float(east_m), float(north_m)),
            street_waves=self.street_waves,
            noise_offset_m=self.noise_offset_m,
            heroes=heroes,
            hero_texels=hero_texels,
            sheet_noise=sheet_noise(),
            sheets=sheets,
        )

    @cached_property
    def level_decks(self) -> Floats:
        """The decks that `fill_probes` takes when `decks` is None."""
        members = deck_members(self.deck, self.sheets)
        return np.array(members * RAY_POINTS, np.float64).reshape(1, RAY_POINTS, -1)

    def add_ice(self, probes: Floats, toward: Vector, enough: float) -> None:
        """Add the cirrus and contrails to probes that `fill_probes` has filled."""
        if self.ice:
            add_ice(*self._ice_rows, cloud_noise(), probes, toward, enough)

    @cached_property
    def _ice_rows(self) -> tuple[NDArray[np.void], NDArray[np.uint8]]:
        return ice_rows(self.ice)

    def decks_at(self, x_m: Floats, y_m: Floats) -> Decks:
        """Return the decks over n places, each member (n,).

        Sheets come in their order in `sheets`.
        """
        if self.decks:
            return self.decks(np.ascontiguousarray(x_m), np.ascontiguousarray(y_m))
        return Decks._make(np.repeat(self.level_decks[0, OWN, :, None], len(x_m), axis=1))

    def overhead(self, x_m: Floats, y_m: Floats) -> "Clouds":
        """Return a copy with `deck` and `sheets` set to their means over some places."""
        if not self.decks:
            return self
        cover, base_m, depth_m, stratiform, *upper = np.mean(self.decks_at(x_m, y_m), 1).tolist()
        deck = replace(
            self.deck, cover=cover, base_m=base_m, depth_m=depth_m, stratiform=stratiform
        )
        states = zip(self.sheets, upper[::2], upper[1::2], strict=False)
        sheets = tuple(replace(sheet, cover=cover, veil=veil) for sheet, cover, veil in states)
        return replace(self, deck=deck, sheets=sheets)

    def density_at(self, points_m: ArrayLike) -> Any:
        """Return the cloud's density, 0..1, as it is drawn."""
        return self._probe(points_m, None)

    def extinction_at(self, points_m: ArrayLike) -> Any:
        """Return the cloud's extinction per metre."""
        return EXTINCTION_PER_M * self.density_at(points_m)

    def sun_column(self, points_m: ArrayLike, to_light: ArrayLike) -> Any:
        """Return the optical depth of all cloud between each point and a distant light."""
        east, north, up = unit_vector("to_light", to_light).tolist()
        return self._probe(points_m, (east, north, up))

    def _probe(self, given_m: ArrayLike, toward: Vector | None) -> Any:
        """Return the optical depths toward a light or, without one, the densities."""
        shaped_m = checked_array("a point", finite_points(given_m))
        points_m = shaped_m.reshape(-1, 3)
        results, scratch = np.empty(len(points_m)), np.empty(len(self.heroes), np.int64)
        request = (False, toward, _NO_DEPTH_LIMIT) if toward else (True, _UP, 0.0)
        for selection in group_by_square(points_m, CUMULUS_SQUARE_M if self.cumuli else math.inf):
            probes = np.zeros((len(points_m[selection]), len(PROBE_FIELDS)))
            probes[:, :3] = points_m[selection]
            decks, cumuli = self._ray_decks(probes[:, :3], toward), NO_CUMULI
            if self.cumuli:
                box_m = cumulus_boxes(decks, probes, request[1])[bool(toward)]
                cumuli = cumuli_in(_cumuli_about(self.cumuli, box_m), box_m)
            fill_probes(self.medium, cumuli, decks, probes, *request, scratch)
            self.add_ice(probes, request[1], request[2])
            results[selection] = probes[:, OPTICAL_DEPTH if toward else DENSITY]
        return results.reshape(shaped_m.shape[:-1])[()]

    def _ray_decks(self, points_m: Floats, toward: Vector | None) -> Floats:
        """Return the decks that `fill_probes` takes, at each of the `RAY_POINTS`."""
        if not self.decks:
            return self.level_decks
        (x_m, y_m, z_m), decks = points_m.T, np.zeros((len(points_m), *self.level_decks.shape[1:]))
        own = self.decks_at(x_m, y_m)
        decks[:, OWN] = np.transpose(own)
        if toward:
            heights_m = own.base_m, *(sheet.height_m for sheet in self.sheets)
            for ray_point, height_m in enumerate(heights_m, ENTRY):
                t_m = shade_distance_m(z_m, toward, height_m)
                there = self.decks_at(x_m + t_m * toward[0], y_m + t_m * toward[1])
                decks[:, ray_point] = np.transpose(there)
        return decks


def _cumuli_about(field: CumulusField, box_m: Box) -> Floats:
    west_m, south_m, east_m, north_m = box_m
    reach_m = 0.5 * longer_side(box_m) + CUMULUS_REACH_M
    return field(0.5 * (west_m + east_m), 0.5 * (south_m + north_m), reach_m)


class WeatherField:
    """The clouds of a world as they change, with any volumes that a game has added."""

    def __init__(self, seed: int = 0) -> None:
        self._weather = Clouds(seed=seed)
        self._volumes: tuple[CloudVolume, ...] = ()

    def update(
        self,
        time_s: float,
        deck: Deck,
        sheets: tuple[Sheet, ...],
        heroes: tuple[Hero, ...],
        decks: DeckField | None = None,
        cumuli: CumulusField | None = None,
        ice: tuple[IceCloud, ...] = (),
    ) -> Clouds:
        """Replace the clouds with those of another moment, and return them."""
        sheets = tuple(sheet for sheet in sheets if decks or sheet.cover > 0.0)
        seed = self._weather.seed
        self._weather = Clouds(
            seed=seed,
            time_s=time_s,
            deck=deck,
            sheets=sheets,
            heroes=tuple(heroes),
            decks=decks,
            cumuli=cumuli,
            ice=ice,
        )
        return self.clouds

    @property
    def clouds(self) -> Clouds:
        weather = self._weather
        if not self._volumes:
            return weather
        east_m, north_m = weather.deck.offset_m
        heroes = weather.heroes
        for volume in self._volumes:
            x_m, y_m, z_m = volume.origin
            origin_m = x_m + east_m, y_m + north_m, z_m
            heroes += (Hero(shape=volume.freeze(), origin_m=origin_m, source=volume),)
        return replace(weather, heroes=heroes)

    def add_volume(self, volume: "CloudVolume") -> None:
        """Add a volume. Its origin is in the air frame, so it drifts with the low deck."""
        if volume not in self._volumes:
            self._volumes += (volume,)

    def remove_volume(self, volume: "CloudVolume") -> None:
        self._volumes = tuple(held for held in self._volumes if held is not volume)

    def density_at(self, points_m: ArrayLike) -> Any:
        """Return `Clouds.density_at` for the present clouds."""
        return self.clouds.density_at(points_m)

    def sun_column(self, points_m: ArrayLike, to_light: ArrayLike) -> Any:
        """Return `Clouds.sun_column` for the present clouds."""
        return self.clouds.sun_column(points_m, to_light)

    def envelope(
        self, x_air_m: ArrayLike, y_air_m: ArrayLike, z_m: ArrayLike
    ) -> tuple[NDArray[np.float32], float]:
        """Return the low deck's signed distance on an air-frame grid, [z, y, x], and its type."""
        weather = self._weather
        x, y, z = (checked_array("a grid's axis", axis).ravel() for axis in (x_air_m, y_air_m, z_m))
        distance_m = np.empty((len(z), len(y), len(x)), np.float32)
        texels = weather.layer.texels
        fill_envelope(texels, weather.domes, x, y, z - weather.deck.base_m, distance_m)
        return distance_m, 0.0
