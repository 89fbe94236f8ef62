"""Convection in a world: its strength by place, its cumulus, and its sampling stage."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import count
from typing import NamedTuple

import numpy as np

from acron.atmosphere import Clouds
from acron.atmosphere.field import deck_members
from acron.atmosphere.layers.cumulus import CUMULUS_REACH_M, CumulusTable, cumuli_in
from acron.atmosphere.probe import DECK_AT, OWN
from acron.core.arrays import Floats, Record, Records
from acron.core.boxes import Box, box_including, contains, longer_side, widened
from acron.core.conditions import Values, Vector
from acron.core.interpolation import smoothstep
from acron.core.jit.kernels import float_record, formula, kernel, noalloc_kernel, records
from acron.core.random import stream
from acron.regional.convection.heating import surface_heating
from acron.regional.convection.population import (
    PopulationParams,
    solar_angles,
    street_waves_per_m,
    thermals_in,
)
from acron.regional.convection.settings import ConvectionSettings
from acron.regional.convection.thermal import (
    ThermalBins,
    bin_thermals,
    cap_clouds,
    lift_at,
    peak_lift_mps,
)
from acron.regional.sample_state import SampleStage
from acron.site import Settings
from acron.site.thermal_cover import (
    MOST_STRENGTH,
    ThermalForcing,
    cloud_area,
    cover_of_area,
    heated_share,
)
from acron.terrain import Terrain

_GRID_MARGIN_M = 200.0  # more than a glider flies in a frame
_GRID_MARGIN_SHARE = 0.04  # so that the passes of a batch share a grid
_RAYS_MARGIN_M = 3000.0
_WIDE_M, _BUILDS_A_WIDE_GRID, _RECENT_GRIDS = 40_000.0, 48, 4
_AREA_EDGE_M = 1500.0


class Thermal(NamedTuple):
    """A thermal, as `Snapshot.thermals` returns it."""

    x_m: float
    y_m: float
    lift_mps: float  # in its core, while it is mature
    age: float  # 0 at birth, and 1 when its lift has left the ground
    cloud_radius_m: float  # 0 for a blue thermal
    base_m: float  # of its cloud, above the sea


class ConvectiveArea(NamedTuple):
    """A square of convection that a placement of the kind `convective` adds."""

    x_m: float
    y_m: float
    half_side_m: float
    strength: float


class ConvectionInputs(NamedTuple):
    """The convection settings of one scenario of a blend."""

    table: ConvectionSettings | None
    thermals: ThermalForcing | None
    has_tiles: bool
    has_skies: bool  # whether its cloud differs from place to place


class ConvectionParams(NamedTuple):
    """The weighted sum of the `[convection]` tables of a blend."""

    strength: float  # of those without tiles
    tile_factor: float
    single_cumulus_share: float  # the share of the tiles' cumulus that stands on thermals
    roughness: float
    blue_share: float
    lifting: float  # the share of the thermals' lift that is applied

    @classmethod
    def of(cls, parts: Sequence[tuple[float, ConvectionInputs]], free: float) -> "ConvectionParams":
        """Blend weighted inputs. `free` is the share of the cover that is not set by hand."""
        tables = [(weight, one.table) for weight, one in parts if one.table]
        if not tables:
            return _NO_CONVECTION
        strength = tile_factor = tiled = varied = single_cumulus_share = 0.0
        for weight, (_, thermals, has_tiles, has_skies) in parts:
            tiled, varied = tiled + weight * has_tiles, varied + weight * has_skies
            if thermals:
                strength += weight * thermals.strength
                tile_factor += weight * thermals.tile_factor
                single_cumulus_share += weight * has_skies * thermals.replace_cumulus
        kinds = [(table.roughness, table.blue_share, table.thermals) for _, table in tables]
        weights = [weight for weight, _ in tables]
        roughness, blue_share, lifting = (np.dot(weights, kinds) / sum(weights)).tolist()
        return cls(
            strength=free * strength,
            tile_factor=free * tile_factor / (tiled or 1.0),
            single_cumulus_share=single_cumulus_share / (varied or 1.0),
            roughness=roughness,
            blue_share=blue_share,
            lifting=lifting,
        )


_NO_CONVECTION = ConvectionParams(
    strength=0.0,
    tile_factor=0.0,
    single_cumulus_share=0.0,
    roughness=ConvectionSettings().roughness,
    blue_share=0.0,
    lifting=1.0,
)
_PARAMS_DTYPE = float_record((*ConvectionParams._fields, "snow_cover", "cloud_area"))
_AREA_DTYPE = float_record(ConvectiveArea._fields)


class ThermalGrid(NamedTuple):
    """The cumulus and the lift of the thermals that reach into a box."""

    box_m: Box
    cumuli: CumulusTable
    lift: SampleStage  # adds their lift to samples, and takes the samples' decks too


@dataclass(frozen=True, eq=False)
class Convection:
    """A world's thermals and their cumulus at one moment, computed on demand."""

    params: ConvectionParams
    areas: tuple[ConvectiveArea, ...]
    site: Settings
    terrain: Terrain
    sky: Clouds  # only its time and its decks count
    skies_at: Callable[[Floats, Floats], Floats] | None  # rows of decks, and then of strength
    is_round: bool  # whether other places have a sun of their own
    to_sun: Vector
    snow_cover: float
    trail_m: Floats
    _recent: deque[ThermalGrid] = field(
        init=False, default_factory=lambda: deque(maxlen=_RECENT_GRIDS)
    )
    _wide: deque[ThermalGrid] = field(init=False, default_factory=lambda: deque(maxlen=1))
    _builds: Iterator[int] = field(init=False, default_factory=lambda: count(1))

    @cached_property
    def population(self) -> PopulationParams:
        site, params = self.site, self.params
        latitude = math.radians(site.latitude_deg)
        everywhere = params.strength + params.tile_factor * MOST_STRENGTH
        return PopulationParams(
            key=stream(site.seed, "thermals"),
            clock_s=float(self.sky.time_s),
            to_sun=self.to_sun,
            to_pole=(0.0, math.cos(latitude), math.sin(latitude)),
            is_round=self.is_round,
            trail_m=self.trail_m,
            street_waves_per_m=street_waves_per_m(self.sky.deck.streets_deg),
            strongest=max([everywhere, *(area.strength for area in self.areas)]),
            heating=surface_heating(self.terrain),
        )

    def strength(self, x_m: Floats, y_m: Floats) -> Floats:
        """Return the convective strength at (n,) places, less for cloud shade and snow."""
        if self.skies_at:
            skies = self.skies_at(x_m, y_m)
        else:  # one place serves for a level sky, which has no tiles
            skies = np.array([[*deck_members(self.sky.deck, self.sky.sheets), 0.0]]).T.copy()
        return _strengths(self._params_table, self._area_table, x_m, y_m, skies)

    def prepare(self, box_m: Box) -> None:
        """Build one grid for the many passes of a batch, wide enough for most of their rays."""
        self._grid(widened(box_m, _RAYS_MARGIN_M))

    def grids(self, own_m: Box, rays_m: Box) -> tuple[ThermalGrid, ThermalGrid]:
        """Return the grids for a box of points and a box of their rays: one, if they are close."""
        both_m = box_including(box_including(own_m, *rays_m[:2]), *rays_m[2:])
        if longer_side(both_m) > longer_side(own_m) + longer_side(rays_m) + 2.0 * CUMULUS_REACH_M:
            return self._grid(own_m), self._grid(rays_m)
        grid = self._grid(both_m)
        return grid, grid

    def cumuli(self, x_m: float, y_m: float, reach_m: float) -> Floats:
        """Return the cumulus near a place. This method is a `CumulusField`."""
        _, caps = self._near(x_m, y_m, reach_m)
        return np.asarray(caps[caps[:, 2] > 0.0])

    def thermals(self, x_m: float, y_m: float, reach_m: float) -> tuple[Thermal, ...]:
        """Return the thermals near a place that have lift, nearest first."""
        rows, caps = self._near(x_m, y_m, reach_m)
        east_m, north_m = caps.T[:2].copy()
        lift_mps = peak_lift_mps(rows, self.strength(east_m, north_m), self.params.roughness)
        base_m = self.sky.decks_at(east_m, north_m).base_m
        table = np.array(
            [east_m, north_m, lift_mps * self.params.lifting, rows["age"], caps[:, 2], base_m]
        )
        table = table[:, np.argsort(np.hypot(east_m - x_m, north_m - y_m))]
        return tuple(map(Thermal._make, table.T[(table[2] > 0.0) & (table[3] < 1.0)].tolist()))

    def _near(self, x_m: float, y_m: float, reach_m: float) -> tuple[Records, Floats]:
        return self._within(widened((float(x_m), float(y_m)) * 2, float(reach_m)))

    def _within(self, box_m: Box) -> tuple[Records, Floats]:
        west_m, south_m, east_m, north_m = box_m
        rows = thermals_in(self.population, west_m, east_m, south_m, north_m)
        strength = self.strength(rows["x_m"].copy(), rows["y_m"].copy())
        return rows, cap_clouds(rows, strength, self.params.roughness, self.params.blue_share)

    def _grid(self, box_m: Box) -> ThermalGrid:
        for grid in (*self._wide, *self._recent):
            if contains(grid.box_m, box_m):
                return grid
        # Many single points, sampled one by one, soon pay for a grid that holds them all.
        is_wide = next(self._builds) % _BUILDS_A_WIDE_GRID == 0 and longer_side(box_m) < _WIDE_M
        margin_m = _GRID_MARGIN_M + _GRID_MARGIN_SHARE * longer_side(box_m)
        box_m = widened(box_m, _WIDE_M if is_wide else margin_m)
        rows, caps = self._within(widened(box_m, CUMULUS_REACH_M))
        bins = bin_thermals(rows, self.params.roughness, box_m)
        cumuli = cumuli_in(caps[caps[:, 2] > 0.0], box_m)
        middle_cover = -1.0 if self.sky.decks else self.sky.sheets[0].cover
        lift = partial(_add_lift, self._params_table, self._area_table, middle_cover, bins)
        grid = ThermalGrid(box_m=box_m, cumuli=cumuli, lift=lift)
        (self._wide if is_wide else self._recent).append(grid)
        return grid

    @cached_property
    def _params_table(self) -> Records:
        area = cloud_area(*solar_angles(self.to_sun, self.population.to_pole))
        return records(
            [self.params, [self.snow_cover, (1.0 - self.params.blue_share) * area]], _PARAMS_DTYPE
        )

    @cached_property
    def _area_table(self) -> Records:
        return records(self.areas, _AREA_DTYPE)


@formula
def _strength(
    params: Record, areas: Records, x_m: float, y_m: float, sky: tuple[float, float, float]
) -> Values:
    """Return the convective strength. `sky` is the low and middle cover and the tiles' strength."""
    cover, middle_cover, of_tiles = sky
    strength = params.strength + params.tile_factor * min(of_tiles, MOST_STRENGTH)
    for index in range(areas.size):
        area = areas[index]
        out_m = max(abs(x_m - area.x_m), abs(y_m - area.y_m)) - area.half_side_m
        strength = max(strength, area.strength * smoothstep(_AREA_EDGE_M, -_AREA_EDGE_M, out_m))
    return strength * heated_share(cover, middle_cover, params.snow_cover)


@kernel
def _strengths(params: Records, areas: Records, x_m: Floats, y_m: Floats, skies: Floats) -> Floats:
    strengths = np.empty(len(x_m))
    for at in range(len(x_m)):
        own = min(at, skies.shape[1] - 1)
        sky = skies[DECK_AT.cover, own], skies[DECK_AT.middle_cover, own], skies[-1, own]
        strengths[at] = _strength(params[0], areas, x_m[at], y_m[at], sky)
    return strengths


@noalloc_kernel
def _add_lift(
    params: Records,
    areas: Records,
    middle_cover: float,
    bins: ThermalBins,
    samples: Records,
    decks: Floats,
) -> None:
    """Add the thermals' lift, turbulence and cover to samples.

    A negative `middle_cover` is read from the decks instead. Those of a level sky may omit it.
    """
    for at in range(samples.size):
        sample, deck = samples[at], decks[min(at, len(decks) - 1), OWN]
        middle = middle_cover if middle_cover >= 0.0 else deck[DECK_AT.middle_cover]
        sky = deck[DECK_AT.cover], middle, sample.convection
        strength = _strength(params[0], areas, sample.x_m, sample.y_m, sky)
        base_m = sample.above_ground_m - (sample.altitude_m - deck[DECK_AT.base_m])
        up_mps, turbulence = lift_at(
            bins, sample.x_m, sample.y_m, sample.above_ground_m, base_m, strength
        )
        sample.up_mps += params[0].lifting * up_mps
        sample.turbulence += params[0].lifting * turbulence
        sky = deck[DECK_AT.cover], middle, sample.mean_convection
        strength = _strength(params[0], areas[:0], sample.x_m, sample.y_m, sky)
        sample.thermal_cover = cover_of_area(params[0].cloud_area * strength)
