"""How the weather of a place differs from the site's, at one moment.

Every quantity is the site's own plus a difference that is nothing at the site. So the `State`,
commands and blends hold there exactly, and carry over to the rest of the land.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from acron import physics
from acron.atmosphere import Deck, Sheet
from acron.atmosphere.region import Decks
from acron.core.conditions import Values, Vector
from acron.core.kernels import formula
from acron.physics.air import STANDARD_AIR_C
from acron.physics.curves import clamp, mix, smoothstep
from acron.physics.precipitation import FILM_CAPACITY_MM
from acron.regional.field import locals_at
from acron.regional.local import CHANNELS, Floats, Local
from acron.regional.stations import StationTable
from acron.regional.tiling import Tiling
from acron.site import Background, State
from acron.site.storm import overlay, rain_darkness
from acron.site.water import PUDDLE_CAPACITY_MM
from acron.terrain.projection import seen_from, to_lat_lon
from acron.world.genera import VEILS
from acron.world.region import LOWEST_BASE_M, Region
from acron.world.scenario import Scenario
from acron.world.squares import SQUARE_M, square_of
from acron.world.winds import Winds, as_complex, from_deg

_NEAR_M = 15_000.0
_TRACE_MM_H = 1e-6  # less is what rounding leaves of a difference
_LEAST_DEPTH_M = 100.0


class Here(NamedTuple):
    """The open land's weather at the site's level. Members are arrays where they vary."""

    now: Background
    pressure_hpa: Values
    decks: Decks
    sun_elevation_deg: Values
    clear_ghi_wm2: Values
    turbulence: Values = 0.0  # besides that of wind and cloud


def site_here(now: Background, site: State, deck: Deck, sheets: tuple[Sheet, ...]) -> Here:
    first, second = (*sheets, Sheet(), Sheet())[:2]
    low = deck.cover, deck.base_m, deck.depth_m, deck.stratiform
    decks = Decks._make((*low, first.cover, first.veil, second.cover, second.veil))
    return Here(now, site.pressure_hpa, decks, site.sun_elevation_deg, site.clear_ghi_wm2)


class Lights(NamedTuple):
    """As the site has them."""

    to_sun: Vector
    to_moon: Vector
    sidereal_deg: float


class Members(NamedTuple):
    """Those of a `Snapshot` that are of one place."""

    background: Background
    wind_mps: tuple[float, float]
    to_sun: Vector
    to_moon: Vector
    latitude_deg: float
    sidereal_deg: float


class Pins(NamedTuple):
    """How far commands have taken the weather's place, each 0..1."""

    cover_share: float
    cover: float
    wind_share: float


@formula
def nearness(x_m: Values, y_m: Values) -> Values:
    """1 at the site, and 0 from where it has no say of its own."""
    return 1.0 - smoothstep(0.0, _NEAR_M**2, x_m * x_m + y_m * y_m)


def _as_floats(vector: Vector) -> Vector:
    return float(vector[0]), float(vector[1]), float(vector[2])


def as_veiled(sheet: Sheet) -> Sheet:
    """The same sheet as a `DeckField` needs it: with a veil, in place of a veil's genus."""
    return replace(sheet, genus=VEILS[sheet.genus], veil=1.0) if sheet.genus in VEILS else sheet


@dataclass(frozen=True, eq=False)
class Locality:
    """Places are arrays of one shape, or scalars."""

    regions: tuple[tuple[float, Region], ...]  # each with its weight in a blend
    home: Scenario  # the world's first, which has its place and its land
    now: Background
    site: State
    lights: Lights
    deck: Deck  # over the site, as are the sheets
    sheets: tuple[Sheet, ...]
    pins: Pins
    heaps_apart: float = 0.0  # the share of the tiles' heaps that is drawn singly, and not as cover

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
    def _winds(self) -> list[tuple[float, Winds]]:
        """The `[wind]` tables that have a say, with their weights."""
        free = 1.0 - self.pins.wind_share
        return [(free * share, region.winds) for share, region in self.regions if region.winds]

    @cached_property
    def everywhere_mm_h(self) -> float:
        """The rain that is not the region's own."""
        rain_mm_h = self.now.deck_rain_mm_h - self.now.plan_share * self._home.rain_mm_h
        return float(rain_mm_h) if rain_mm_h > _TRACE_MM_H else 0.0

    def local(self, x_m: Values, y_m: Values) -> Local:
        """The regions' own values, each by its weight."""
        shape = np.shape(x_m)
        x_m, y_m = (np.array(at_m, np.float64).reshape(-1) for at_m in (x_m, y_m))
        rows = self._rows(x_m, y_m)
        near = np.flatnonzero(x_m * x_m + y_m * y_m < _NEAR_M**2)
        if near.size:  # the site follows straight lines between quarters of an hour
            rows[near] += nearness(x_m[near], y_m[near])[:, None] * self._residual
        return Local(*(rows.T.reshape(CHANNELS, *shape) if shape else rows[0].tolist()))

    def convection(self, x_m: Floats, y_m: Floats) -> Floats:
        """The convective strength of the tiles and stations, whatever the time of day."""
        return np.asarray(np.maximum(self.local(x_m, y_m).convection, 0.0))

    def decks(self, x_m: Floats, y_m: Floats) -> Decks:
        """A `DeckField`."""
        return self._decks(self.local(x_m, y_m))

    def here(self, x_m: Values, y_m: Values) -> tuple[Here, Local]:
        """The open air at places, and the regions' own values there."""
        site = site_here(self.now, self.site, self.deck, self.sheets)
        there, home, now = self.local(x_m, y_m), self._home, self.now
        air_c = now.open_air_c + there.air_c - home.air_c
        dew_point_c = now.open_dew_point_c + there.dew_point_c - home.dew_point_c
        gusty = (weight * winds.turbulence_intensity(now.clock_s) for weight, winds in self._winds)
        now = now._replace(
            open_air_c=air_c,
            turbulence_intensity=now.turbulence_intensity + sum(gusty),
            open_dew_point_c=np.minimum(dew_point_c, air_c),
            haze_per_m=np.maximum(now.haze_per_m + there.haze_per_m - home.haze_per_m, 0.0),
        )
        decks = site.decks
        if self.has_skies:
            decks = self._decks(there)
            now = self._under_sky(now, there, decks)
        thinning = physics.pressure_aloft_hpa(1.0, STANDARD_AIR_C, 0.0, self.site_m)
        sun_deg = np.degrees(
            np.arcsin(clamp(seen_from(self.lights.to_sun, x_m, y_m)[2], -1.0, 1.0))
        )
        here = Here(
            now,
            site.pressure_hpa + thinning * (there.pressure_hpa - home.pressure_hpa),
            decks,
            sun_deg,
            physics.clear_sky_ghi(sun_deg),
            np.maximum(there.turbulence, 0.0),
        )
        return here, there

    def members_at(self, x_m: float, y_m: float) -> Members:
        """The wind is that of the open land, and the site's own near the site."""
        now, site, (to_sun, to_moon, sidereal_deg) = (
            self.here(x_m, y_m)[0].now,
            self.site,
            self.lights,
        )
        gusting_mps = as_complex(site.wind_mps, site.wind_from_deg)
        site_mps, open_mps = (
            now.gustiness * as_complex(at.open_wind_mps, at.open_wind_from_deg)
            for at in (self.now, now)
        )
        wind_mps = complex(open_mps + nearness(x_m, y_m) * (gusting_mps - site_mps))
        origin = self.home.site.latitude_deg, self.home.site.longitude_deg
        latitude_deg, longitude_deg = map(float, to_lat_lon(x_m, y_m, *origin))
        return Members(
            Background._make(map(float, now)),
            (wind_mps.real, wind_mps.imag),
            _as_floats(seen_from(to_sun, x_m, y_m)),
            _as_floats(seen_from(to_moon, x_m, y_m)),
            latitude_deg=latitude_deg,
            sidereal_deg=(sidereal_deg + longitude_deg - origin[1]) % 360.0,
        )

    def shadows_from(self, x_m: float, y_m: float) -> Vector:
        """Toward the sun that shades all of a place's square."""
        middle_m = (SQUARE_M * square_of(at_m) for at_m in (x_m, y_m))
        return _as_floats(seen_from(self.lights.to_sun, *middle_m))

    def blown(
        self,
        usual_mps: Values,
        now: Background,
        points_m: Floats,
        ground_m: Values,
        outflow: Values,
    ) -> Values:
        """The wind at points, east + 1j × north, where `[wind]` tables replace the usual one."""
        wind_mps = usual_mps
        for weight, winds in self._winds:
            low_mps = as_complex(now.open_wind_mps, now.open_wind_from_deg)
            own_mps = winds.at(now.clock_s, points_m.reshape(-1, 3), ground_m, low_mps, outflow)
            wind_mps = wind_mps + weight * (own_mps.reshape(np.shape(usual_mps)) - usual_mps)
        return wind_mps

    def lying(self, there: Local, open_shares: tuple[float, float]) -> tuple[Values, Values]:
        """The wetness and puddles of the open land, given the site's. They are an estimate."""
        own = self.now.plan_share * sum(w for w, region in self.regions if region.has_skies)
        wetness = np.maximum(
            there.film_mm / FILM_CAPACITY_MM, smoothstep(0.0, 0.5, there.rain_mm_h)
        )
        return (
            (1.0 - own) * open_shares[0] + self.now.plan_share * wetness,
            (1.0 - own) * open_shares[1]
            + self.now.plan_share * there.puddle_mm / PUDDLE_CAPACITY_MM,
        )

    def _rows(self, x_m: Floats, y_m: Floats) -> Floats:
        clocks_s, total = np.array([self.now.clock_s]), None
        for (weight, region), stations in zip(self._varying, self._stations, strict=True):
            rows = locals_at(region.tiles, stations, clocks_s, x_m, y_m)
            if weight != 1.0:
                rows *= weight
            total = rows if total is None else total + rows
        return np.zeros((len(x_m), CHANNELS)) if total is None else total

    @cached_property
    def _varying(self) -> list[tuple[float, Region]]:
        return [(weight, region) for weight, region in self.regions if region.varies]

    @cached_property
    def _stations(self) -> list[StationTable | None]:
        return [region.stations(self.now.clock_s) for _, region in self._varying]

    @cached_property
    def _home(self) -> Local:
        """What the regions gave the site."""
        rows = (weight * region.at_site(self.now.clock_s) for weight, region in self._varying)
        return Local(*sum(rows, np.zeros(CHANNELS)).tolist())

    @cached_property
    def _residual(self) -> Floats:
        return np.asarray(self._home - self._rows(np.zeros(1), np.zeros(1))[0])

    @cached_property
    def _open(self) -> float:
        """How much of the sky is left to the region by a rain deck that covers all the land."""
        now, own = self.now, self._home.closure
        closed = (now.deck_closure - own) / max(1.0 - own, 0.05)
        if own > 0.95 and self.everywhere_mm_h:  # the site's deck was closed already
            closed = max(closed, 1.0 - now.plan_share)
        return float(1.0 - clamp(closed, 0.0, 1.0))

    def _cover(self, cover: Values, closure: Values) -> Values:
        weight = sum(weight for weight, region in self.regions if region.has_skies)
        return overlay(mix(cover, weight * self.pins.cover, self.pins.cover_share), closure)

    def _decks(self, there: Local) -> Decks:
        home, deck, (middle, high), share = self._home, self.deck, self.sheets, self._open
        cover = self._cover(mix(there.cover, there.layer_cover, self.heaps_apart), there.closure)
        cover = deck.cover + share * (cover - self._cover(home.cover, home.closure))
        base_m = deck.base_m + share * (there.base_m - home.base_m)
        return Decks(
            clamp(cover, 0.0, 1.0),
            np.maximum(base_m, self.site_m + LOWEST_BASE_M),
            np.maximum(deck.depth_m + share * (there.depth_m - home.depth_m), _LEAST_DEPTH_M),
            clamp(deck.stratiform + share * (there.stratiform - home.stratiform), 0.0, 1.0),
            clamp(middle.cover + there.middle_cover - home.middle_cover, 0.0, 1.0),
            clamp(middle.veil + there.middle_veil - home.middle_veil, 0.0, 1.0),
            clamp(high.cover + there.high_cover - home.high_cover, 0.0, 1.0),
            clamp(high.veil + there.high_veil - home.high_veil, 0.0, 1.0),
        )

    def _under_sky(self, now: Background, there: Local, decks: Decks) -> Background:
        home, free = self._home, 1.0 - self.pins.wind_share
        rain_mm_h = now.deck_rain_mm_h + now.plan_share * (there.rain_mm_h - home.rain_mm_h)
        gloom, home_gloom = (
            at.closure * rain_darkness(now.plan_share * np.maximum(at.rain_mm_h, 0.0))
            for at in (there, home)
        )
        wind_mps = as_complex(now.open_wind_mps, now.open_wind_from_deg)
        wind_mps = wind_mps + free * (there.wind_east_mps - home.wind_east_mps)
        wind_mps = wind_mps + free * (there.wind_north_mps - home.wind_north_mps) * 1j
        return now._replace(
            deck_darkness=clamp(now.deck_darkness + gloom - home_gloom, 0.0, 1.0),
            deck_rain_mm_h=rain_mm_h * (rain_mm_h > _TRACE_MM_H) + 0.0,
            wet_bulb_shift_c=now.wet_bulb_shift_c + there.wet_bulb_shift_c - home.wet_bulb_shift_c,
            open_cover=overlay(decks.cover, decks.middle_cover),
            open_wind_mps=np.abs(wind_mps),
            open_wind_from_deg=from_deg(wind_mps),
            fog_per_m=np.maximum(now.fog_per_m + there.fog_per_m - home.fog_per_m, 0.0),
            fog_depth_m=np.maximum(now.fog_depth_m + there.fog_depth_m - home.fog_depth_m, 1.0),
        )
