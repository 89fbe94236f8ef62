"""Where cloud is: the low deck, the sheets and the hero volumes, in world metres."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acron.atmosphere.arguments import unit_vector
from acron.atmosphere.density import BOIL_MPS, EXTINCTION_PER_M
from acron.atmosphere.heaps import NO_HEAPS, heaps_near
from acron.atmosphere.hero import Hero, distinct_shapes, hero_rows
from acron.atmosphere.layer import Deck, Domes, LayerMap, fill_envelope, layer_map
from acron.atmosphere.noise import cloud_noise
from acron.atmosphere.probe import Medium, columns_m, densities
from acron.atmosphere.region import DeckField, Decks, Floats, HeapField
from acron.atmosphere.sheets import Sheet
from acron.atmosphere.volume_shape import VolumeShape
from acron.core.errors import InputError

if TYPE_CHECKING:
    from acron.atmosphere.volume import CloudVolume

__all__ = ["Clouds", "Deck", "Hero", "Sheet", "WeatherField"]

_SQUARE_M = 60_000.0  # Points are answered by squares of this side, each with its own heaps.
_SHADING_REACH_M = 6000.0  # Heaps this far from where a ray enters the deck may shade it.
_FARTHEST_SHADE_M = 100_000.0


@lru_cache(maxsize=1)
def _hero_voxels(shapes: tuple[VolumeShape, ...]) -> NDArray[np.uint8]:
    rows = [Hero(shape, (0.0, 0.0, 0.0)).texels.reshape(-1, 4) for shape in shapes]
    return np.concatenate([*rows, np.zeros((1, 4), np.uint8)])


def _as_points(points_m: ArrayLike) -> NDArray[np.float64]:
    mistake = InputError("a point is three finite numbers, x, y and z; many are an (n, 3) array")
    try:
        points = np.array(points_m, np.float64, order="C")
    except (TypeError, ValueError):
        raise mistake from None
    if points.ndim not in (1, 2) or points.shape[-1] != 3 or not np.isfinite(points).all():
        raise mistake
    return points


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
    heaps: HeapField | None = None

    @property
    def layer(self) -> LayerMap:
        return layer_map(self.seed, self.deck.streets_deg)

    @cached_property
    def domes(self) -> Domes:
        return self.layer.domes(self.deck)

    @property
    def boil_m(self) -> float:
        return BOIL_MPS * self.time_s

    @cached_property
    def medium(self) -> Medium:
        """For the kernels of `probe`, without the heaps."""
        east_m, north_m = map(float, self.deck.offset_m)
        return Medium(
            cloud_noise(),
            self.layer.texels,
            self.layer.quantiles_m,
            (east_m, north_m),
            self.boil_m,
            hero_rows(self.heroes),
            _hero_voxels(distinct_shapes(self.heroes)),
            NO_HEAPS,
        )

    def decks_at(self, x_m: Floats, y_m: Floats) -> Decks:
        """The decks over places, each (n,). The sheets come in their order in `sheets`."""
        if self.decks:
            return self.decks(np.ascontiguousarray(x_m), np.ascontiguousarray(y_m))
        deck, (first, second) = self.deck, (*self.sheets, Sheet(), Sheet())[:2]
        low = deck.cover, deck.base_m, deck.depth_m, deck.stratiform
        values = *low, first.cover, first.veil, second.cover, second.veil
        return Decks(*np.repeat(np.array(values, np.float64)[:, None], len(x_m), axis=1))

    def overhead(self, x_m: Floats, y_m: Floats) -> "Clouds":
        """These clouds, with `deck` and `sheets` set to their means over some places."""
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
        """Cloud density, 0..1, as it is drawn."""
        shaped = _as_points(points_m)
        points = shaped.reshape(-1, 3)
        return self._probe(densities, points, points, 0.0).reshape(shaped.shape[:-1])[()]

    def extinction_at(self, points_m: ArrayLike) -> Any:
        """Per metre."""
        return EXTINCTION_PER_M * self.density_at(points_m)

    def sun_column(self, points_m: ArrayLike, to_light: ArrayLike) -> Any:
        """The optical depth of all cloud between each point and a distant light."""
        shaped, toward = _as_points(points_m), unit_vector("to_light", to_light)
        points = shaped.reshape(-1, 3)
        rise = toward[2] or 1e-9

        # A ray takes the deck to be, all along, as it is where the ray enters it.
        entries = points
        if self.decks or self.heaps:
            to_base_m = (self.decks_at(*points.T[:2]).base_m - points[:, 2]) / rise
            entries = points + to_base_m.clip(0.0, _FARTHEST_SHADE_M)[:, None] * toward
        depth = self._probe(columns_m, points, entries, _SHADING_REACH_M, tuple(toward.tolist()))
        depth *= EXTINCTION_PER_M

        for slot, sheet in enumerate(self.sheets):
            to_sheet_m = (sheet.height_m - points[:, 2:]) / rise
            xy_m = points[:, :2] + to_sheet_m * toward[:2]
            near_m = points[:, :2] + to_sheet_m.clip(0.0, _FARTHEST_SHADE_M) * toward[:2]
            through = sheet.optical_depth(xy_m, *self.decks_at(*near_m.T)[4 + 2 * slot :][:2])
            depth += (to_sheet_m[:, 0] > 0.0) * through / max(abs(rise), 0.1)
        return depth.reshape(shaped.shape[:-1])[()]

    def _probe(
        self,
        probe: Callable[..., Floats],
        points: Floats,
        places: Floats,
        reach_m: float,
        *more: Any,
    ) -> Floats:
        """Run a kernel of `probe` on points, with the deck and the heaps that are at `places`."""
        decks = np.array(self.decks_at(*places[: None if self.decks else 1].T[:2])[:4])
        if not self.heaps:
            return probe(self.medium, decks, points, *more)
        out = np.empty(len(points))
        squares = np.round(places[:, 0] / _SQUARE_M) + 1j * np.round(places[:, 1] / _SQUARE_M)
        for square in np.unique(squares):
            chosen = squares == square
            low_m, high_m = places[chosen, :2].min(axis=0), places[chosen, :2].max(axis=0)
            x_m, y_m = ((low_m + high_m) / 2).tolist()
            heaps = heaps_near(self.heaps, x_m, y_m, float(max(high_m - low_m)) / 2 + reach_m + 1.0)
            own = np.ascontiguousarray(decks[:, chosen]) if self.decks else decks
            out[chosen] = probe(self.medium._replace(heaps=heaps), own, points[chosen], *more)
        return out


class WeatherField:
    """The clouds of a world as they change, with any volumes that a game has added."""

    def __init__(self, seed: int = 0) -> None:
        self._weather = Clouds(seed)
        self._volumes: tuple[CloudVolume, ...] = ()

    def update(
        self,
        time_s: float,
        deck: Deck,
        sheets: tuple[Sheet, ...],
        heroes: tuple[Hero, ...],
        decks: DeckField | None = None,
        heaps: HeapField | None = None,
    ) -> Clouds:
        """Move on to another moment."""
        sheets = tuple(sheet for sheet in sheets if decks or sheet.cover > 0.0)
        seed = self._weather.seed
        self._weather = Clouds(seed, time_s, deck, sheets, tuple(heroes), decks, heaps)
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
            heroes += (Hero(volume.freeze(), (x_m + east_m, y_m + north_m, z_m), source=volume),)
        return replace(weather, heroes=heroes)

    def add_volume(self, volume: "CloudVolume") -> None:
        """Count a volume in. Its origin is in the air frame, so it drifts with the low deck."""
        if volume not in self._volumes:
            self._volumes += (volume,)

    def remove_volume(self, volume: "CloudVolume") -> None:
        self._volumes = tuple(held for held in self._volumes if held is not volume)

    def density_at(self, points_m: ArrayLike) -> Any:
        """See `Clouds.density_at`."""
        return self.clouds.density_at(points_m)

    def sun_column(self, points_m: ArrayLike, to_light: ArrayLike) -> Any:
        """See `Clouds.sun_column`."""
        return self.clouds.sun_column(points_m, to_light)

    def envelope(
        self, x_air_m: ArrayLike, y_air_m: ArrayLike, z_m: ArrayLike
    ) -> tuple[NDArray[np.float32], float]:
        """The low deck's signed distance over an air-frame grid, [z, y, x], and its cloud type."""
        weather = self._weather
        x, y, z = (np.array(axis, np.float64) for axis in (x_air_m, y_air_m, z_m))
        distance_m = np.empty((len(z), len(y), len(x)), np.float32)
        texels = weather.layer.texels
        fill_envelope(texels, weather.domes, x, y, z - weather.deck.base_m, distance_m)
        return distance_m, 0.0
