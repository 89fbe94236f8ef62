"""The layout of each kind of placement: where its clouds are, and how large."""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from acron.core.arrays import Floats
from acron.core.conditions import Vector
from acron.core.errors import InputError
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.random import uniforms
from acron.regional.placed_clouds.settings import (
    MOST_CLOUDS,
    Barrier,
    Cirrus,
    Cloudbox,
    PlacedLayer,
    ShapedPlacement,
    SingleCloud,
    Streak,
    WaveClouds,
)
from acron.regional.wind.orographic import share_in_reach, wave_grids
from acron.terrain import Terrain
from acron.terrain.farmland.relief import bilinear

MapPoint = tuple[float, float]

_FOLLOWS_WITHIN_M = 305.0  # of the ground: a cumulus this low rises with it in full
_SMALL = 0.6  # an edge's clouds, against the core's
_LAYER_CLOUDS_PER_M2 = 1.25e-6
_LAYER_EDGE_KEEPS = 0.6
_BARRIER_SAMPLES = 10
_BARRIER_CANDIDATES, _MOST_BARRIER_ROUNDS = 4096, 50
_LEAST_CREST_M = 40.0
_CLOUDY_CREST_SHARE = 0.33  # of the highest crest
_LEAST_LENS = 0.25  # of the depth
_TUFT_SHARE = 0.42
_LENS_STEPS = 110  # across the square


class ShapingWind(NamedTuple):
    """The wind at the clouds' height that shapes barrier and wave clouds."""

    from_deg: float
    wavelength_m: float  # of its lee waves
    is_wavelength_given: bool = False  # by `lift.wavelength_m`, so that no later wind changes it


class Puffs(NamedTuple):
    """Single clouds, east and north of a placement's middle and above its base."""

    x_m: Floats
    y_m: Floats
    z_m: Floats
    radius_m: Floats
    depth_m: Floats


def base_of(placement: ShapedPlacement, terrain: Terrain, middle_m: MapPoint) -> float:
    """Return a placement's cloud base above the sea.

    Cumulus go by the land's lowest fifth, so that a gorge does not draw them down. Near the ground
    they also rise with it, as far as its median. Layers keep to the lowlands.
    """
    if placement.base_m is not None:
        return placement.base_m
    levels, form = terrain.presample(*middle_m), placement.form
    if not form.cumuliform:
        return 0.5 * (levels.lowest_m + levels.low_m) + form.above_ground_m
    ground_m, base_m = terrain.height_m(*middle_m), levels.low_m + form.above_ground_m
    rise_m = clamp(ground_m, levels.low_m, levels.median_m) - levels.low_m
    return float(base_m + rise_m * _FOLLOWS_WITHIN_M / max(base_m - ground_m, _FOLLOWS_WITHIN_M))


def _puffs(*columns: object) -> Puffs:
    return Puffs(*np.broadcast_arrays(*(np.atleast_1d(np.asarray(c, float)) for c in columns)))


def turned(along_m: Floats, right_m: Floats, bearing_deg: float) -> tuple[Floats, Floats]:
    """Return offsets along a bearing and to its right as east and north."""
    east, north = math.sin(math.radians(bearing_deg)), math.cos(math.radians(bearing_deg))
    return east * along_m + north * right_m, north * along_m - east * right_m


def single(cloud: SingleCloud) -> Puffs:
    return _puffs(0, 0, 0, cloud.radius_m or cloud.form.radius_m, cloud.form.depth_m)


def streak(grid: Streak, seed: int) -> Puffs:
    """Lay out a jittered, tapering grid of clouds, with smaller ones at its edges."""
    counts = np.array(grid.counts)[:, None]
    places = np.indices(grid.counts).reshape(2, -1)
    *scatter, size = uniforms(seed, "streak", 4, places.shape[1])
    along_m, right_m = (places - 0.5 * (counts - 1)) * np.array(grid.spacing_m)[:, None]
    right_m *= mix(1.0, grid.taper, places[0] / max(grid.counts[0] - 1, 1))
    from_border = (np.minimum(places, counts - 1 - places) + 0.5) / counts
    in_edge = (from_border <= np.array(grid.edges)[:, None]).any(axis=0)
    scale = np.where(in_edge, _SMALL, 1.0) * mix(0.75, 1.25, size)
    astray_m = (2.0 * np.array(scatter) - 1.0) * np.array(grid.scatter_m)[:, None]
    x_m, y_m = turned(along_m + astray_m[0], right_m + astray_m[1], grid.bearing_deg)
    return _puffs(x_m, y_m, astray_m[2], scale * grid.form.radius_m, scale * grid.form.depth_m)


def layer(sheet: PlacedLayer, seed: int) -> Puffs:
    """Lay out an ellipse of clouds, with fewer and smaller ones at its edge."""
    form, (long_m, wide_m) = sheet.form, sheet.radii_m
    wanted = max(_LAYER_CLOUDS_PER_M2 * sheet.density * math.pi * long_m * wide_m, 1.0)
    count = min(round(wanted), MOST_CLOUDS)
    stray, kept, size, rise = uniforms(seed, "layer", 4, count)
    # A jittered golden-angle spiral: random places would leave holes over the rain.
    out = np.sqrt((np.arange(count) + stray) / count)
    turn = math.pi * (3.0 - math.sqrt(5.0)) * np.arange(count) + (size - 0.5) / (out * count**0.5)
    x_m, y_m = turned(long_m * out * np.cos(turn), wide_m * out * np.sin(turn), sheet.bearing_deg)
    in_edge = out > 1.0 - sheet.edge
    scale = np.where(in_edge, _SMALL, 1.0) * mix(0.8, 1.2, size)
    thinning = 1.0 - 0.5 * smoothstep(0.5, 1.0, out)
    radius_m = scale * form.radius_m * math.sqrt(wanted / count)
    puffs = _puffs(x_m, y_m, 0, radius_m, form.depth_m * thinning * mix(0.55, 1.1, rise))
    kept[0] = 0.0  # so that the smallest layer still has a cloud
    return Puffs._make(column[~in_edge | (kept < _LAYER_EDGE_KEEPS)] for column in puffs)


def tufts(patch: Cirrus, seed: int) -> Puffs:
    """Lay out cirrus tufts of many sizes, which grow with the space that each has."""
    (long_m, wide_m), form = patch.radii_m, patch.form
    stray, aside, size, rise = uniforms(seed, "tufts", 4, patch.count)
    out = np.sqrt((np.arange(patch.count) + stray) / patch.count)
    turn = math.pi * (3.0 - math.sqrt(5.0)) * np.arange(patch.count) + 2.0 * aside
    x_m, y_m = turned(long_m * out * np.cos(turn), wide_m * out * np.sin(turn), patch.bearing_deg)
    radius_m = _TUFT_SHARE * math.sqrt(long_m * wide_m / patch.count) * mix(0.4, 1.5, size)
    depth_m = form.depth_m * mix(0.6, 0.85, size)
    return _puffs(x_m, y_m, rise * (form.depth_m - depth_m), radius_m, depth_m)


def cloudbox(box: Cloudbox, seed: int) -> Puffs:
    """Lay out the lumps of one cloud: its core, its body and its flat bottom."""
    half_m, depth_m = 0.5 * np.array(box.size_m)[:, None], box.form.depth_m
    lump_m = 0.24 * min(float(half_m.min()), depth_m)
    core = box.core_offset * (2.0 * uniforms(seed, "core", 2, 1) - 1.0)

    def part(
        name: str, count: int, middle: Floats, ring: tuple[float, float], top_m: float
    ) -> Floats:
        """Return lumps in a ring of the box's half sides, under a dome."""
        turn, out, up, size = uniforms(seed, name, 4, count)
        reach = np.sqrt(mix(ring[0] ** 2, ring[1] ** 2, out))
        place = middle + reach * np.array([np.cos(math.tau * turn), np.sin(math.tau * turn)])
        along_m, right_m = place * (half_m - lump_m)
        radius_m = lump_m * mix(0.8, 1.6, size**2)
        tall_m = np.minimum(1.2 * radius_m, max(top_m, 1.0))
        z_m = np.maximum(top_m * (1.0 - 0.5 * out) - tall_m, 0.0) * up
        return np.array([*turned(along_m, right_m, box.bearing_deg), z_m, radius_m, tall_m])

    core_m, bottom_m = depth_m * box.core_height, depth_m * box.bottom_thickness
    parts = (
        part("core lumps", box.core_count, core, (0.0, box.core_width), core_m),
        part("body", box.count, core, (box.core_width, 1.0), 0.55 * depth_m),
        part("bottom", box.bottom_count, 0.0 * core, (0.0, box.bottom_width), bottom_m),
    )
    return _puffs(*np.hstack(parts))


def barrier(bank: Barrier, seed: int, terrain: Terrain, at_m: Vector, wind: ShapingWind) -> Puffs:
    """Lay out clouds on windward slopes, the more densely the sooner the wind meets high land."""
    steps_m = bank.reach_m * np.arange(_BARRIER_SAMPLES + 1) / _BARRIER_SAMPLES
    from_deg = wind.from_deg if bank.from_deg is None else bank.from_deg
    east_m, north_m = turned(-steps_m, 0.0 * steps_m, from_deg)
    middle_x_m, middle_y_m, base_m = at_m
    found = np.empty((4, 0))
    for round_ in range(_MOST_BARRIER_ROUNDS):
        across, along, draw, size = uniforms(seed, f"barrier {round_}", 4, _BARRIER_CANDIDATES)
        x_m, y_m = (across - 0.5) * bank.size_m, (along - 0.5) * bank.size_m
        path_m = middle_x_m + x_m[:, None] + east_m, middle_y_m + y_m[:, None] + north_m
        first = (terrain.height_m(*path_m) > base_m).argmax(axis=1)  # 0: in the hill, or none met
        nearness = np.where(first > 0, 1.0 - (first - 1) / _BARRIER_SAMPLES, 0.0)
        found = np.hstack([found, np.array([x_m, y_m, nearness, size])[:, draw < nearness]])
        if found.shape[1] >= bank.count or found.shape[1] == 0:
            break
    if found.shape[1] == 0:
        raise InputError(
            f"no land in its square rises through the base at {base_m:.0f} m; "
            "set base_m between the hills' foot and their crest"
        )
    x_m, y_m, nearness, size = found[:, : bank.count]
    scale = mix(0.5, 1.0, nearness) * mix(0.7, 1.3, size)
    depth_m = bank.form.depth_m * mix(0.3, 1.0, nearness**2) * mix(0.6, 1.15, size**2)
    return _puffs(x_m, y_m, 0, scale * bank.radius_m, depth_m)


def lenses(clouds: WaveClouds, terrain: Terrain, middle_m: MapPoint, wind: ShapingWind) -> Puffs:
    """Lay out lenticular cloud where lee waves lift the air most, thickest along each crest."""
    crests_m = wave_grids(terrain, wind.wavelength_m, (wind.from_deg + 180.0) % 360.0)[1]
    across_m = np.linspace(-0.5, 0.5, _LENS_STEPS) * clouds.size_m
    x_m, y_m = (grid.ravel() for grid in np.meshgrid(across_m, across_m))
    middle_x_m, middle_y_m = middle_m
    spacing_m = terrain.period_m / len(crests_m)
    raised_m = bilinear(crests_m, middle_x_m + x_m, middle_y_m + y_m, spacing_m)
    raised_m *= share_in_reach(terrain.hills_reach_m, middle_x_m + x_m, middle_y_m + y_m)
    if raised_m.max() < _LEAST_CREST_M:
        raise InputError("no hill raises a wave in its square; move it to the lee of a ridge")
    excess = (raised_m / raised_m.max() - _CLOUDY_CREST_SHARE) / (1.0 - _CLOUDY_CREST_SHARE)
    excess *= smoothstep(0.5, 0.42, np.maximum(abs(x_m), abs(y_m)) / clouds.size_m)
    # A crest that barely reaches the cloud's level would show as a ragged film.
    windows = sliding_window_view(np.pad(excess.reshape(_LENS_STEPS, -1), 4), (9, 9))
    cloudy = (excess > 0.0) & (windows.max(axis=(2, 3)).ravel() > _LEAST_LENS)
    if not cloudy.any():
        raise InputError("its square holds only the edge of a wave; move it, or make it larger")
    depth_m = clouds.form.depth_m * excess[cloudy]
    step_m = across_m[1] - across_m[0]
    return _puffs(x_m[cloudy], y_m[cloudy], 0.2 * clouds.form.depth_m, 1.6 * step_m, depth_m)
