"""Swept light for the low deck: one repeating tile, or two windows round the camera."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere import Clouds
from acron.atmosphere.bake import VoxelBlock, bake_layer
from acron.atmosphere.layers.low_deck import LAYER_TEXELS, LAYER_TILE_M, spread_for
from acron.core.conditions import Vector
from acron.render.clouds import layer_maps
from acron.render.clouds.layer_maps import WINDOWS_M, Maps
from acron.render.clouds.swept_light import STALE_NOISE_OFFSET_M, STALE_SHARE, LightVolume, swept

_TILE_SLICES = 16
_WINDOW_TEXELS, _WINDOW_SLICES = 384, 20
_STALE_SHAPE_M = 12.0
_WINDOW_STALE_S = (4.0, 60.0)
_RECENTRE_M = 4000.0
_SNAP_M = 5760.0  # A whole number of every map's texels, so that a window that moves is the same.


class Window(NamedTuple):
    block: VoxelBlock
    light: LightVolume
    cumuli: layer_maps.CumulusMap


@dataclass(frozen=True, eq=False)
class LayerLight:
    windows: tuple[Window, ...]
    """The tile, whose floor is the deck's base; or the near and the far window."""
    texels: NDArray[np.uint16]
    """Theirs, stacked along z."""
    maps: Maps | None = None
    """With windows: what the shaders need to know of the cloud there."""


def refreshed(
    known: LayerLight | None, clouds: Clouds, to_light: Vector, camera_m: Vector
) -> LayerLight:
    """`known` if it still serves, or else what does."""
    if clouds.decks or clouds.cumuli:
        return _windows(known if known and known.maps else None, clouds, to_light, camera_m)
    return _tile(known if known and not known.maps else None, clouds, to_light)


def _shape_state(clouds: Clouds) -> tuple[float, ...]:
    # Once the deck has closed, spreading it further changes nothing.
    spread_m, gain_m, bias_m, _, stratiform, *_ = clouds.domes
    shape_m = min(spread_m, 3000.0), gain_m, bias_m
    return stratiform / STALE_SHARE, *(metres / _STALE_SHAPE_M for metres in shape_m)


def _tile(known: LayerLight | None, clouds: Clouds, to_light: Vector) -> LayerLight:
    state = clouds.noise_offset_m / STALE_NOISE_OFFSET_M, id(clouds.layer), *_shape_state(clouds)
    if known and known.windows[0].light.serves(to_light, state):
        return known
    domes, side_m = clouds.domes, LAYER_TILE_M / LAYER_TEXELS
    block = VoxelBlock(
        (0.0, 0.0), side_m, LAYER_TEXELS, 0.0, domes.depth_m / _TILE_SLICES, _TILE_SLICES
    )
    spread_m = spread_for(clouds.layer.quantiles_m, clouds.deck.cover, 0.0)
    deck = np.reshape((spread_m, 0.0, clouds.deck.depth_m, domes.stratiform), (4, 1, 1))
    texels = swept(bake_layer(clouds, block, deck), block.voxel_m, to_light, wrap=True)
    return LayerLight((Window(block, LightVolume(texels, to_light, state), None),), texels)


def _windows(
    known: LayerLight | None, clouds: Clouds, to_light: Vector, camera_m: Vector
) -> LayerLight:
    x_m, y_m = np.subtract(camera_m[:2], clouds.deck.offset_m).tolist()
    centre_m = known.maps.centre_m if known and known.maps else (math.inf, math.inf)
    if max(abs(x_m - centre_m[0]), abs(y_m - centre_m[1])) > _RECENTRE_M:
        centre_m, known = (_SNAP_M * round(x_m / _SNAP_M), _SNAP_M * round(y_m / _SNAP_M)), None

    # Where only the heaps vary, the deck between them may change as fast as the tile does.
    fixed = () if clouds.decks else _shape_state(clouds)
    fixed = (*fixed, *[0.0] * (4 - len(fixed)), id(clouds.layer), 2.0 * bool(clouds.cumuli))
    states = [(clouds.time_s / stale_s, *fixed) for stale_s in _WINDOW_STALE_S]
    kept = [
        known.windows[index]
        if known and known.windows[index].light.serves(to_light, state)
        else None
        for index, state in enumerate(states)
    ]
    if known and all(kept):
        return known
    decks = layer_maps.deck_planes(clouds, centre_m)
    windows = tuple(
        window or _window(clouds, decks, centre_m, side_m, to_light, state)
        for window, side_m, state in zip(kept, WINDOWS_M, states, strict=True)
    )
    texels = np.concatenate([window.light.texels for window in windows])
    return LayerLight(
        windows, texels, layer_maps.pack(centre_m, decks, [w.cumuli for w in windows])
    )


def _window(
    clouds: Clouds,
    decks: NDArray[np.float64],
    centre_m: tuple[float, float],
    side_m: float,
    to_light: Vector,
    state: tuple[float, ...],
) -> Window:
    deck = layer_maps.within(decks, side_m)
    drawn, lit = layer_maps.cumulus_maps(clouds, centre_m, side_m, _WINDOW_TEXELS)
    floor_m, top_m = layer_maps.height_range_m(deck, lit)
    corner_m = centre_m[0] - side_m / 2, centre_m[1] - side_m / 2
    heights = floor_m, (top_m - floor_m) / _WINDOW_SLICES, _WINDOW_SLICES
    block = VoxelBlock(corner_m, side_m / _WINDOW_TEXELS, _WINDOW_TEXELS, *heights)
    profile = bake_layer(clouds, block, deck, lit)
    texels = swept(profile, block.voxel_m, to_light, wrap=False)
    return Window(block, LightVolume(texels, to_light, state), drawn)
