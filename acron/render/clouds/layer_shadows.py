"""Shadow volumes for the low deck: one repeating tile, or two windows round the camera."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere import Clouds
from acron.atmosphere.bake import VoxelBlock, bake_layer
from acron.atmosphere.layers.low_deck import LAYER_TEXELS, LAYER_TILE_M, spread_for
from acron.core.conditions import Vector
from acron.render.cache_key import CacheKey, Near
from acron.render.clouds import layer_maps
from acron.render.clouds.layer_maps import WINDOWS_M, RegionMaps
from acron.render.clouds.optical_depth import (
    STALE_NOISE_OFFSET_M,
    STALE_SHARE,
    OpticalDepthVolume,
    swept_optical_depth,
    volume_key,
)

_TILE_SLICES = 16
_WINDOW_TEXELS, _WINDOW_SLICES = 384, 20
_STALE_SHAPE_M = 12.0
_WINDOW_STALE_S = (4.0, 60.0)
_RECENTRE_M = 4000.0
_SNAP_M = 5760.0  # A whole number of every map's texels, so that a window that moves is the same.


class ShadowWindow(NamedTuple):
    """One shadow volume of the low deck, and the block of space that it covers."""

    block: VoxelBlock
    light: OpticalDepthVolume
    cumuli: layer_maps.CumulusMap | None


@dataclass(frozen=True, eq=False)
class LayerShadows:
    key: CacheKey
    windows: tuple[ShadowWindow, ...]
    """The tile, whose floor is the deck's base; or the near and the far window."""
    texels: NDArray[np.uint16]
    """The windows' texels, stacked along z."""
    maps: RegionMaps | None = None
    """The maps of the cloud in the windows, or None for a tile."""


def refreshed(
    cached: LayerShadows | None,
    clouds: Clouds,
    to_light: Vector,
    camera_m: Vector,
    revision: int = 0,
) -> LayerShadows:
    """Return `cached` if it is still valid, or else new shadows."""
    if clouds.decks or clouds.cumuli:
        return _windows(cached, clouds, to_light, camera_m, revision)
    return _tile(cached, clouds, to_light)


def _shape_drifts(clouds: Clouds) -> tuple[float, ...]:
    # Once the deck has closed, spreading it further changes nothing.
    spread_m, gain_m, bias_m, _, stratiform, *_ = clouds.domes
    shape_m = min(spread_m, 3000.0), gain_m, bias_m
    return stratiform / STALE_SHARE, *(metres / _STALE_SHAPE_M for metres in shape_m)


def _tile(cached: LayerShadows | None, clouds: Clouds, to_light: Vector) -> LayerShadows:
    drifts = clouds.noise_offset_m / STALE_NOISE_OFFSET_M, *_shape_drifts(clouds)
    key = volume_key((clouds.layer,), to_light, drifts)
    if cached and cached.key.matches(key):
        return cached
    domes, side_m = clouds.domes, LAYER_TILE_M / LAYER_TEXELS
    block = VoxelBlock(
        corner_m=(0.0, 0.0),
        texel_m=side_m,
        texels=LAYER_TEXELS,
        floor_m=0.0,
        slice_m=domes.depth_m / _TILE_SLICES,
        slices=_TILE_SLICES,
    )
    spread_m = spread_for(clouds.layer.quantiles_m, clouds.deck.cover, 0.0)
    deck = np.reshape((spread_m, 0.0, clouds.deck.depth_m, domes.stratiform), (4, 1, 1))
    profile = bake_layer(clouds, block, deck)
    light = swept_optical_depth(key, profile, block.voxel_m, to_light, wrap=True)
    window = ShadowWindow(block=block, light=light, cumuli=None)
    return LayerShadows(key=key, windows=(window,), texels=light.texels)


def _place_key(place_m: tuple[float, float], revision: int) -> CacheKey:
    """Return the key that both windows share.

    Time alone tells when the cloud in them has changed, so a command must outdate them too.
    """
    near = tuple(Near(values=[at_m], tolerance=_RECENTRE_M) for at_m in place_m)
    return CacheKey(exact=(revision,), near=near)


def _windows(
    cached: LayerShadows | None, clouds: Clouds, to_light: Vector, camera_m: Vector, revision: int
) -> LayerShadows:
    x_m, y_m = np.subtract(camera_m[:2], clouds.deck.offset_m).tolist()
    if cached and cached.maps and cached.key.matches(_place_key((x_m, y_m), revision)):
        centre_m = cached.maps.centre_m
    else:
        centre_m, cached = (_SNAP_M * round(x_m / _SNAP_M), _SNAP_M * round(y_m / _SNAP_M)), None

    # Where only the cumulus varies, the deck between may change as fast as the tile does.
    shape = () if clouds.decks else _shape_drifts(clouds)
    exact = clouds.layer, bool(clouds.decks), bool(clouds.cumuli)
    keys = [volume_key(exact, to_light, (clouds.time_s / s, *shape)) for s in _WINDOW_STALE_S]
    kept = [
        cached.windows[index] if cached and cached.windows[index].light.key.matches(key) else None
        for index, key in enumerate(keys)
    ]
    if cached and all(kept):
        return cached
    decks = layer_maps.deck_planes(clouds, centre_m)
    windows = tuple(
        window or _window(clouds, decks, centre_m, side_m, to_light, key)
        for window, side_m, key in zip(kept, WINDOWS_M, keys, strict=True)
    )
    return LayerShadows(
        key=_place_key(centre_m, revision),
        windows=windows,
        texels=np.concatenate([window.light.texels for window in windows]),
        maps=layer_maps.pack(centre_m, decks, [window.cumuli for window in windows]),
    )


def _window(
    clouds: Clouds,
    decks: NDArray[np.float64],
    centre_m: tuple[float, float],
    side_m: float,
    to_light: Vector,
    key: CacheKey,
) -> ShadowWindow:
    deck = layer_maps.within(decks, side_m)
    drawn, lit = layer_maps.cumulus_maps(clouds, centre_m, side_m, _WINDOW_TEXELS)
    floor_m, top_m = layer_maps.height_range_m(deck, lit)
    corner_m = centre_m[0] - side_m / 2, centre_m[1] - side_m / 2
    block = VoxelBlock(
        corner_m=corner_m,
        texel_m=side_m / _WINDOW_TEXELS,
        texels=_WINDOW_TEXELS,
        floor_m=floor_m,
        slice_m=(top_m - floor_m) / _WINDOW_SLICES,
        slices=_WINDOW_SLICES,
    )
    profile = bake_layer(clouds, block, deck, lit)
    light = swept_optical_depth(key, profile, block.voxel_m, to_light, wrap=False)
    return ShadowWindow(block=block, light=light, cumuli=drawn)
