"""A scene's ground as a saved world holds it: a description, and its heights beside it."""

import numpy as np
from pydantic import Field

from acron.core.errors import InputError
from acron.core.settings import Bearing, Number, SettingsModel, Whole
from acron.terrain.scene_ground import ENDLESS_M, MOST_NODES, SceneGround


class SavedGround(SettingsModel):
    """The layout of a `SceneGround`'s grid of heights."""

    nodes: Whole = Field(ge=1, le=MOST_NODES)  # along a side
    spacing_m: Number = Field(ge=1e-3, le=ENDLESS_M)
    left_m: Number = Field(ge=-ENDLESS_M, le=ENDLESS_M)
    back_m: Number = Field(ge=-ENDLESS_M, le=ENDLESS_M)
    width_m: Number = Field(ge=0, le=ENDLESS_M)
    length_m: Number = Field(ge=0, le=ENDLESS_M)
    bearing_deg: Bearing


def packed_ground(ground: SceneGround) -> tuple[SavedGround, bytes]:
    described = SavedGround(
        nodes=len(ground.height_m),
        spacing_m=ground.spacing_m,
        left_m=ground.corner_m[0],
        back_m=ground.corner_m[1],
        width_m=ground.size_m[0],
        length_m=ground.size_m[1],
        bearing_deg=ground.bearing_deg,
    )
    return described, ground.height_m.astype("<f4").tobytes()


def unpacked_ground(saved: SavedGround, content: bytes) -> SceneGround:
    height_m = np.frombuffer(content, "<f4").reshape(saved.nodes, saved.nodes).astype(np.float32)
    # The kernels wrap their indices by a mask.
    if saved.nodes.bit_count() != 1 or not np.isfinite(height_m).all():
        raise InputError("damaged: the scene's ground should be finite, and a power of two wide")
    height_m.flags.writeable = False
    return SceneGround(
        height_m=height_m,
        spacing_m=saved.spacing_m,
        corner_m=(saved.left_m, saved.back_m),
        size_m=(saved.width_m, saved.length_m),
        bearing_deg=saved.bearing_deg,
    )
