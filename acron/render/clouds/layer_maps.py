"""Maps round the camera of cloud that differs from place to place, for `cloud/region.glsl`.

They lie in the low deck's frame, so they drift with it between rebuilds.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere import Clouds
from acron.atmosphere.bake import NO_CUMULUS_MAP
from acron.atmosphere.layers.cumulus import CUMULUS_CLEAR_M, cumulus_map, lobes_near
from acron.atmosphere.layers.low_deck import LAYER_ASPECT, LAYER_EDGE_M, LAYER_TILE_M, spreads_for

WINDOWS_M = (LAYER_TILE_M, 6.0 * LAYER_TILE_M)
REGION_NODES = 193
REGION_CUMULUS_TEXELS = 512
REGION_LOWEST_M, REGION_RANGE_M = -4096.0, 16384.0
"""The range of lengths that is packed into 16 bits."""

_HEIGHT_STEP_M = 100.0


class CumulusMap(NamedTuple):
    texels: NDArray[np.uint16]
    cover: float


@dataclass(frozen=True, eq=False)
class RegionMaps:
    centre_m: tuple[float, float]
    texels: NDArray[np.uint16]
    """Near and far cumulus, in two channels each. Above them the low deck, then the sheets."""
    cumulus_cover: float
    """The share of the near window that cumulus covers."""


def deck_planes(clouds: Clouds, centre_m: tuple[float, float]) -> NDArray[np.float64]:
    """Return the fields of `Decks` over the far window, as [8, y, x].

    Spread is in place of cover, and streets are subtracted from stratiform: no place has both.
    """
    across_m = np.linspace(-0.5, 0.5, REGION_NODES) * WINDOWS_M[1]
    x_m, y_m = np.meshgrid(*(np.add(centre_m, clouds.deck.offset_m)[:, None] + across_m))
    planes = np.array(clouds.decks_at(x_m.ravel(), y_m.ravel()))
    planes[0] = spreads_for(clouds.layer.quantiles_m, planes[0], planes[-1])
    planes[3] -= planes[-1]
    return planes[:-1].reshape(-1, REGION_NODES, REGION_NODES)


def within(planes: NDArray[np.float64], side_m: float) -> NDArray[np.float64]:
    """Crop the low deck's planes to one of the windows."""
    margin = round((1.0 - side_m / WINDOWS_M[1]) * (REGION_NODES - 1) / 2)
    inner = slice(margin, REGION_NODES - margin)
    return np.ascontiguousarray(planes[:4, inner, inner])


def cumulus_maps(
    clouds: Clouds, centre_m: tuple[float, float], side_m: float, light_texels: int
) -> tuple[CumulusMap | None, NDArray[np.float32]]:
    """Return a window's cumulus map twice: for the shaders, and for the shadow volume."""
    if not clouds.cumuli:
        return None, NO_CUMULUS_MAP
    x_m, y_m = np.add(centre_m, clouds.deck.offset_m).tolist()
    lobes = lobes_near(clouds.cumuli, x_m, y_m, side_m / 2)
    drawn, lit = (
        cumulus_map(lobes, (x_m - side_m / 2, y_m - side_m / 2), side_m / texels, texels)
        for texels in (REGION_CUMULUS_TEXELS, light_texels)
    )
    cover = float((drawn[..., 0] < -0.5 * LAYER_EDGE_M).mean())
    return CumulusMap(texels=_packed_m(drawn), cover=cover), lit


def height_range_m(deck: NDArray[np.float64], cumuli: NDArray[np.float32]) -> tuple[float, float]:
    """Return the height range of a window's low cloud, in steps, so that it seldom changes."""
    spread_m, base_m, depth_m, _ = deck
    cloudy = (
        spread_m > spread_m.min() if np.ptp(spread_m) and not cumuli.size else spread_m < np.inf
    )
    tallest_m = np.maximum(
        depth_m + 0.5 * LAYER_EDGE_M, cumuli[..., 1].max(initial=0) / LAYER_ASPECT
    )
    low, high = (
        base_m[cloudy].min() / _HEIGHT_STEP_M,
        (base_m + tallest_m)[cloudy].max() / _HEIGHT_STEP_M,
    )
    return float(np.floor(low)) * _HEIGHT_STEP_M, float(np.ceil(high)) * _HEIGHT_STEP_M


def pack(
    centre_m: tuple[float, float], planes: NDArray[np.float64], cumuli: list[CumulusMap | None]
) -> RegionMaps:
    texels = np.zeros((REGION_CUMULUS_TEXELS + REGION_NODES, REGION_CUMULUS_TEXELS, 4), np.uint16)
    # Panda3D keeps blue first.
    for channels, window in zip((np.s_[2:0:-1], np.s_[::3]), cumuli, strict=True):
        none = _packed_m(np.array([CUMULUS_CLEAR_M, 0.0]))
        texels[:REGION_CUMULUS_TEXELS, :, channels] = window.texels if window else none
    units = planes[3:].copy()
    units[::2] = 0.5 + 0.5 * units[::2]  # The form and the veils have signs.
    shares = (units.clip(0.0, 1.0) * 65535.0 + 0.5).astype(np.uint16)
    nodes = np.concatenate([_packed_m(planes[:3]), shares])
    for column, order in ((0, [2, 1, 0, 3]), (REGION_NODES, [6, 5, 4, 7])):
        texels[REGION_CUMULUS_TEXELS:, column : column + REGION_NODES] = nodes[order].transpose(
            1, 2, 0
        )
    return RegionMaps(
        centre_m=centre_m, texels=texels, cumulus_cover=cumuli[0].cover if cumuli[0] else 0.0
    )


def _packed_m(lengths_m: NDArray[np.floating]) -> NDArray[np.uint16]:
    steps = (lengths_m - REGION_LOWEST_M) * (65535.0 / REGION_RANGE_M) + 0.5
    return steps.clip(0.0, 65535.0).astype(np.uint16)
