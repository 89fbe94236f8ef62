"""The generation of an airmass's tiles: the kind, the sky and the air of every square."""

import cmath
import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron import physics
from acron.core.arrays import Floats
from acron.core.interpolation import mix, smoothstep
from acron.core.jit.kernels import kernel
from acron.core.random import uniforms
from acron.core.units import DAY_S, EARTH_RADIUS_M, HOUR_S
from acron.regional.airmass.settings import USUAL_SCALE_M, AirmassSettings
from acron.regional.airmass.synoptic import SHAPE, synoptic_field
from acron.regional.airmass.tile_map import (
    GROUND_LAG_S,
    PATCH_NODES,
    WATER_NODES,
    LatticeFrame,
    TileMap,
    from_lattice,
    sky_of,
    to_lattice,
)
from acron.regional.airmass.tiles import BANDS, TILE_M, Tile, TileSky
from acron.regional.column_state import AT, CHANNELS, RANDOM_CHANNELS
from acron.site import Settings
from acron.site.forcing_series import KNOT_HOURS
from acron.site.settings import FogMode
from acron.site.water import estimated_water
from acron.upper_air.wind import hemisphere_of

_BASE_M_PER_C = 122.0  # of spread
_LOWEST_BASE_M = 60.0
_NOISE_TILES = 4  # over which a random value may cross its whole range
_MOST_TURN_DEG, _MOST_GAIN_MPS = 10.0, 1.0  # of the wind, from one tile to the next
_SKEW_RAD = 0.012  # between the lattice and its motion, so that a place never meets a row again
_SKY_BANDS = [
    "depth_m",
    "stratiform",
    "streets",
    "middle_cover",
    "middle_veil",
    "high_cover",
    "high_veil",
    "rain_mm_h",
]
_FRONT_LINES: dict[str, tuple[Literal["warm", "cold"], float]] = {
    "warm_front_4": ("warm", 0.7),  # with how far through the tile the front meets the ground
    "cold_front": ("cold", 0.4),
}
_LINE_POINTS = 4  # a tile


class Front(NamedTuple):
    """A warm or cold front, as the line on which it meets the ground."""

    kind: Literal["warm", "cold"]
    line_m: Floats  # (n, 2)
    heading_deg: float


@dataclass(frozen=True, eq=False)
class Tiling:
    """A `TileMap` with the kind and the settings of each row of its skies."""

    map: TileMap
    kinds: tuple[str | None, ...]  # None: beyond a single tile
    skies: tuple[TileSky, ...]

    def later(self, by_s: float) -> "Tiling":
        """Return a tiling whose tiles pass every place later by `by_s`."""
        frame = self.map.frame._replace(start_s=self.map.frame.start_s + by_s)
        return replace(self, map=self.map._replace(frame=frame))

    def kind_at(self, clock_s: float, x_m: float, y_m: float) -> str | None:
        along, across = to_lattice(self.map.frame, clock_s, x_m, y_m)
        return self._kind(math.floor(along), math.floor(across))

    def fronts(self, clock_s: float, x_m: float, y_m: float, reach_m: float) -> tuple[Front, ...]:
        """Return the fronts within `reach_m` of a place along each axis. They may run beyond it."""
        frame = self.map.frame
        along, across = map(math.floor, to_lattice(frame, clock_s, x_m, y_m))
        tiles = math.ceil(math.sqrt(2.0) * reach_m / TILE_M) + 3  # rows slide by less than 2
        rows, columns = (np.arange(at - tiles, at + tiles + 1) for at in (along, across))
        near = self.map.sky[np.ix_(rows % SHAPE[0], columns % SHAPE[1])]
        heading_deg = math.degrees(math.atan2(-frame.upwind_east, -frame.upwind_north)) % 360.0
        fronts = []
        for name, (kind, through) in _FRONT_LINES.items():
            is_front = np.array([other == name for other in self.kinds])[near]
            steps = np.diff(is_front.astype(int), axis=1, prepend=0, append=0)
            for (row, first), (_, end) in zip(
                np.argwhere(steps > 0), np.argwhere(steps < 0), strict=True
            ):
                line = columns[0] + np.linspace(first, end, _LINE_POINTS * (end - first) + 1)
                line_m = np.array(
                    [from_lattice(frame, clock_s, rows[row] + through, at) for at in line.tolist()]
                )
                if np.abs(line_m - (x_m, y_m)).max(axis=1).min() <= reach_m + TILE_M / _LINE_POINTS:
                    fronts.append(Front(kind=kind, line_m=line_m, heading_deg=heading_deg))
        return tuple(fronts)

    def _kind(self, along: int, across: int) -> str | None:
        return self.kinds[sky_of(self.map, along, across)]


class LatticeMotion(NamedTuple):
    """The advection of the lattice, and the wind under it. Vectors are east + 1j × north."""

    heading: complex  # of length 1
    speed_mps: float
    wind_mps: complex  # at 10 m; 0 where tiles are not to change it
    low_mps: complex  # at 10 m, whether they change it or not


@lru_cache(maxsize=2)
def tiling(
    settings: AirmassSettings, site: Settings, elevation_m: float, motion: LatticeMotion
) -> Tiling:
    """Generate the tiles of a scenario."""
    tiles = list(settings.kinds.values())
    own = list(settings.kinds).index(settings.tile)
    seed, scale = site.seed, settings.airmass_scale_m / USUAL_SCALE_M
    if settings.mode == "realistic":
        pressure_hpa, kind = synoptic_field(seed, scale)
        start = _well_inside(kind == own, seed)
    else:
        kind, start = np.full(SHAPE, own), (0, 0)
        pressure_hpa = _repeated_pressure_hpa(tiles[own], seed)

    pairs = [(tile, sky) for tile in tiles for sky in tile.skies or ()]
    sky = _choose_skies(tiles, kind, seed, settings.pattern_scale_m / TILE_M)
    if settings.sky:
        names = [(tile.name, sky.name) for tile, sky in pairs]
        sky[start] = names.index((settings.tile, settings.sky))
    kinds: list[str | None] = [tile.name for tile, _ in pairs]
    if settings.mode == "single":
        calm = Tile(name="around").filled
        air = {key: getattr(tiles[own], key) for key in ("air_c", "spread_c", "visibility_m")}
        chosen, sky = sky[start], np.full(SHAPE, len(pairs), np.int16)
        sky[start] = chosen
        pairs.append((calm.model_copy(update=air), TileSky()))
        kinds.append(None)

    hemisphere = hemisphere_of(site.latitude_deg)
    upwind = -motion.heading * cmath.rect(1.0, _SKEW_RAD)
    velocity = motion.heading * motion.speed_mps
    frame = LatticeFrame(
        start_s=site.start_hour_local * HOUR_S,
        east_mps=velocity.real,
        north_mps=velocity.imag,
        upwind_east=upwind.real,
        upwind_north=upwind.imag,
        hemisphere=hemisphere,
        along=start[0] + 0.5 - settings.upwind_m / TILE_M,
        across=start[1] + 0.5,
    )
    skies = np.array([_bands(*pair, motion.wind_mps, hemisphere) for pair in pairs])
    random_values = _random_values(settings, seed, elevation_m, pairs, sky, start, motion.wind_mps)
    random_values[..., AT.pressure_hpa] = pressure_hpa
    parallel_m = math.tau * EARTH_RADIUS_M * max(math.cos(math.radians(site.latitude_deg)), 0.2)
    tile_map = TileMap(
        frame=frame,
        sky=sky,
        random_values=random_values,
        skies=skies,
        water_mm=_water_mm(sky, skies, TILE_M / WATER_NODES / max(motion.speed_mps, 1.0)),
        patches=uniforms(seed, "patches", PATCH_NODES, PATCH_NODES),
        day=_diurnal_table(site),
        range_c=site.high_c - site.low_c,
        ahead_s_per_m=DAY_S / parallel_m,
        low_mps=motion.low_mps,
        fog_forms=site.fog is FogMode.AUTO,
    )
    return Tiling(map=tile_map, kinds=tuple(kinds), skies=tuple(sky for _, sky in pairs))


def _well_inside(is_kind: NDArray[np.bool_], seed: int) -> tuple[int, int]:
    """Return a tile of a kind that has as much of that kind to either side as any has."""
    score = is_kind * sum(np.roll(is_kind, step, 1).astype(int) for step in range(-3, 4))
    best = np.argwhere(score == score.max())
    along, across = best[int(uniforms(seed, "first tile", 1)[0] * len(best))].tolist()
    return along, across


def _smooth_noise(seed: int, salt: str) -> Floats:
    """Return noise of 0..1 that changes by at most 1 / `_NOISE_TILES` from tile to tile."""
    field = uniforms(seed, salt, *(side // _NOISE_TILES for side in SHAPE))
    for _ in SHAPE:
        shares = np.arange(_NOISE_TILES)[:, None] / _NOISE_TILES
        field = mix(field[:, None], np.roll(field, -1, 0)[:, None], shares)
        field = field.reshape(-1, field.shape[-1]).T
    return field


def _repeated_pressure_hpa(tile: Tile, seed: int) -> Floats:
    low_hpa, high_hpa = tile.pressure_hpa or ()
    swing_hpa = min(high_hpa - low_hpa, 2.0 * _NOISE_TILES)
    return np.asarray(
        0.5 * (low_hpa + high_hpa) + swing_hpa * (_smooth_noise(seed, "pressure") - 0.5)
    )


def _choose_skies(
    tiles: list[Tile], kind: NDArray[np.intp], seed: int, pattern_tiles: float
) -> NDArray[np.int16]:
    """Return each tile's sky. Tiles of a kind share one in blocks that are laid like bricks."""
    along, across = np.indices(SHAPE)
    brick_row = (across / pattern_tiles).astype(int)
    brick = (along / pattern_tiles + 0.5 * (brick_row % 2)).astype(int) % SHAPE[0]
    draw = uniforms(seed, "skies", *SHAPE)[brick, brick_row]
    # Each kind's skies share out a stretch of length 1, and so one search finds them all.
    weights = [np.cumsum([sky.weight for sky in tile.skies or ()]) for tile in tiles]
    ends = np.concatenate([index + total / total[-1] for index, total in enumerate(weights)])
    return np.asarray(np.searchsorted(ends, kind + draw * (1.0 - 1e-9), "right"), np.int16)


def _across(values: tuple[float, ...] | None) -> Floats:
    """Return a key's values at each of the `BANDS` of a tile."""
    given = values or (0.0,)
    return np.asarray(np.interp(np.linspace(0, len(given) - 1, BANDS), range(len(given)), given))


def _bands(tile: Tile, sky: TileSky, wind_mps: complex, hemisphere: float) -> Floats:
    """Return the columns that all tiles with a sky share, from leading to trailing edge."""
    bands = np.zeros((CHANNELS, BANDS))
    for name in _SKY_BANDS:
        bands[getattr(AT, name)] = _across(getattr(sky, name))
    bands[AT.layer_cover], bands[AT.base_m] = _across(sky.cover), _across(sky.base_m)
    bands[AT.high_veil] -= _across(sky.high_cells)
    bands[AT.patchiness], bands[AT.turbulence] = sky.patchiness, _across(tile.turbulence)
    bands[AT.air_c] = bands[AT.dew_point_c] = _across(tile.warmer_c)
    turn = np.exp(-1j * hemisphere * np.radians(_across(tile.wind_turn_deg)))
    change_mps = wind_mps * (_across(tile.wind_gain) * turn - 1.0)
    bands[AT.wind_east_mps], bands[AT.wind_north_mps] = change_mps.real, change_mps.imag
    return bands.T


def _random_values(
    settings: AirmassSettings,
    seed: int,
    elevation_m: float,
    pairs: list[tuple[Tile, TileSky]],
    sky: NDArray[np.int16],
    start: tuple[int, int],
    wind_mps: complex,
) -> NDArray[np.float32]:
    """Return each tile's own values, picked from the ranges of its kind."""

    def within(name: str, of_sky: bool = False) -> Floats:
        least, most = np.array([getattr(pair[of_sky], name) for pair in pairs]).T
        return np.asarray(mix(least[sky], most[sky], _smooth_noise(seed, name)))

    random_values = np.zeros((*SHAPE, RANDOM_CHANNELS), np.float32)
    air_c, spread_c = within("air_c") + settings.warmer_c, within("spread_c")
    random_values[..., AT.air_c], random_values[..., AT.dew_point_c] = air_c, air_c - spread_c
    total_per_m = physics.KOSCHMIEDER / (settings.visibility_scale * within("visibility_m"))
    random_values[..., AT.haze_per_m] = (
        total_per_m - physics.air_extinction_per_m(elevation_m)
    ).clip(0.0)
    follows = np.array([own.base_m is None for _, own in pairs])[sky]
    random_values[..., AT.base_m] = follows * np.maximum(_BASE_M_PER_C * spread_c, _LOWEST_BASE_M)
    random_values[..., AT.convection] = within("convection", of_sky=True)

    # The first tile has the wind that was asked for. A light wind changes in proportion.
    turn, gain = (_NOISE_TILES * _smooth_noise(seed, name) for name in ("wind turn", "wind gain"))
    turn_rad = math.radians(_MOST_TURN_DEG) * (turn - turn[start])
    gain = 1.0 + _MOST_GAIN_MPS * (gain - gain[start]) / max(abs(wind_mps), 2.0 * _NOISE_TILES)
    change_mps = wind_mps * (gain * np.exp(1j * turn_rad) - 1.0)
    random_values[..., AT.wind_east_mps], random_values[..., AT.wind_north_mps] = (
        change_mps.real,
        change_mps.imag,
    )
    return random_values


@kernel
def _water_mm(sky: NDArray[np.int16], skies: Floats, interval_s: float) -> NDArray[np.float32]:
    """Return the surface water that each row of tiles leaves as it passes, by the site's rule."""
    count = WATER_NODES * sky.shape[0]
    water_mm = np.zeros((count, sky.shape[1], 2), np.float32)
    for node in range(-count // 8, count):  # the last eighth first, for the wrap
        band = (node % WATER_NODES * 2 + 1) * (BANDS - 1) // (2 * WATER_NODES)
        for across in range(sky.shape[1]):
            rain_mm_h = skies[sky[node // WATER_NODES, across], band, AT.rain_mm_h]
            before = float(water_mm[node - 1, across, 0]), float(water_mm[node - 1, across, 1])
            after = estimated_water(*before, rain_mm_h, interval_s)
            water_mm[node, across, 0], water_mm[node, across, 1] = after[0], after[1]
    return water_mm


def _diurnal_table(site: Settings) -> Floats:
    """Return `TileMap.day` for the start day, which stands for every day."""
    day = physics.day_of_year(site.year, site.month, site.day)
    place = site.utc_offset_h, site.latitude_deg, site.longitude_deg, site.year
    warmth = physics.diurnal_temperature(KNOT_HOURS, *physics.sunrise_sunset(day, *place), 0, 1, 0)
    sun_deg, _ = physics.solar_position(day, KNOT_HOURS - GROUND_LAG_S / HOUR_S, *place)
    full_deg = min(max(0.8 * sun_deg.max(), 15.0), 40.0)
    return np.stack([warmth, smoothstep(2.0, full_deg, sun_deg), sun_deg], axis=1)
