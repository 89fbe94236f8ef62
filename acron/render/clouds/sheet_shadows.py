"""A shadow map of the thicker sheet round the camera. It drifts with the sheet."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere import Clouds, Sheet
from acron.atmosphere.layers.sheets import optical_depths, usual_optical_depth
from acron.core.conditions import Vector
from acron.core.interpolation import smoothstep
from acron.render.cache_key import CacheKey, Near
from acron.render.gpu.uniforms import UniformValues

_SIDES_M = (30_720.0, 368_640.0)  # of the near and the far window
_TEXELS, _NODES = 256, 65
_SNAP_M = 1440.0  # A whole number of texels of both, so that a window that moves is the same.
_RECENTRE_M = 2500.0
_FAINTEST_DEPTH = 0.8  # The shadows of a thinner sheet have no pattern to speak of.
_DEEPEST = 40.0
_STALE_SHARE, _STALE_S = 0.004, 20.0
NO_TEXELS = np.zeros((1, 1, 2), np.uint16)


@dataclass(frozen=True, eq=False)
class SheetShadows:
    key: CacheKey
    slot: int
    centre_m: tuple[float, float]  # in the sheet's own frame
    texels: NDArray[np.uint16]


def mapped_slot(clouds: Clouds) -> int | None:
    """Return the index of the sheet that casts shadows, or None. Any other dims the beam evenly."""
    depths = [usual_optical_depth(sheet.form) for sheet in clouds.sheets]
    weights = [
        depth * (sheet.cover + 1e-6) * (depth > _FAINTEST_DEPTH)
        for depth, sheet in zip(depths, clouds.sheets, strict=True)
    ]
    return weights.index(max(weights)) if any(weights) else None


def refreshed(
    cached: SheetShadows | None,
    clouds: Clouds,
    to_light: Vector,
    camera_m: Vector,
    ground_m: float,
    revision: int,
) -> SheetShadows | None:
    """Return `cached` if it is still valid, or else a new map; None if no sheet casts shadows."""
    slot = mapped_slot(clouds)
    if slot is None:
        return None
    sheet = clouds.sheets[slot]
    run = (sheet.height_m - ground_m) / max(to_light[2], 0.03)
    x_m, y_m = (camera_m[at] + run * to_light[at] - sheet.origin_m[at] for at in (0, 1))
    shares = (sheet.cover, sheet.veil, math.log(sheet.optical_scale) / 10.0)
    drifts = [share / _STALE_SHARE for share in shares]
    drifts.append(clouds.time_s / _STALE_S if clouds.decks else 0.0)

    def key_at(place_m: tuple[float, float]) -> CacheKey:
        return CacheKey(
            exact=(slot, sheet.genus, bool(clouds.decks), revision),
            near=(Near(values=drifts, tolerance=1.0), Near(values=place_m, tolerance=_RECENTRE_M)),
        )

    if cached and cached.key.matches(key_at((x_m, y_m))):
        return cached
    centre_m = _SNAP_M * round(x_m / _SNAP_M), _SNAP_M * round(y_m / _SNAP_M)
    depths = np.stack([_window(clouds, slot, centre_m, side_m) for side_m in _SIDES_M], axis=-1)
    texels = (65535.0 * np.sqrt(np.minimum(depths / _DEEPEST, 1.0))).astype(np.uint16)
    return SheetShadows(key=key_at(centre_m), slot=slot, centre_m=centre_m, texels=texels)


def _window(
    clouds: Clouds, slot: int, centre_m: tuple[float, float], side_m: float
) -> NDArray[np.float64]:
    sheet, across = clouds.sheets[slot], (np.arange(_TEXELS) + 0.5) / _TEXELS - 0.5
    middle_m = np.add(centre_m, sheet.origin_m)[:, None]
    states = np.empty((3, _TEXELS, _TEXELS))
    states[0], states[1] = sheet.cover, sheet.veil
    if clouds.decks:  # The decks vary smoothly, so a coarse grid is enough.
        nodes = np.linspace(-0.5, 0.5, _NODES)
        x_m, y_m = np.meshgrid(*(middle_m + side_m * nodes))
        upper = np.array(clouds.decks_at(x_m.ravel(), y_m.ravel())[4 + 2 * slot : 6 + 2 * slot])
        weights = np.maximum(1.0 - (_NODES - 1) * np.abs(across[:, None] - nodes), 0.0)
        states[:2] = weights @ upper.reshape(2, _NODES, _NODES) @ weights.T
    # Cells fade out toward the near window's edge, since the far one is too coarse for them.
    out_m = side_m * np.hypot(across, across[:, None])
    states[2] = smoothstep(0.33 * _SIDES_M[0], 0.48 * _SIDES_M[0], out_m)
    x_m, y_m = np.meshgrid(*(middle_m + side_m * across))
    return optical_depths(sheet, x_m.ravel(), y_m.ravel(), states.reshape(3, -1)).reshape(x_m.shape)


def shadow_values(shadows: SheetShadows | None, clouds: Clouds, camera_m: Vector) -> UniformValues:
    """Return the uniforms of `acron_sheet_depth`."""
    sheet, centre_m, deepest = Sheet(), (0.0, 0.0), 0.0
    if shadows and shadows.slot < len(clouds.sheets):
        sheet, centre_m, deepest = clouds.sheets[shadows.slot], shadows.centre_m, _DEEPEST
    x_m, y_m = (camera_m[at] - sheet.origin_m[at] - centre_m[at] for at in (0, 1))
    return {
        "acron_sheet_frame": (x_m, y_m, sheet.height_m, 1.0 / sheet.form.depth_m),
        "acron_sheet_packing": (1.0 / _SIDES_M[0], 1.0 / _SIDES_M[1], deepest),
    }
