"""The tree atlas: eight trees grown in three dimensions and pictured from the side.

Red and green hold the normal's parts to the right and upward, blue the share of light that reaches
the leaf (near 0 for bark), and alpha the coverage. Rows run upward.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from acron.core.random import uniforms

CELL = 384
_FINE = 2 * CELL  # leaves are drawn at twice the size, then averaged


class Habit(NamedTuple):
    """A crown's shape, in a cell one unit square."""

    base: float  # the height of the lowest leaves
    widest: float  # where the crown is widest, from 0 at its base to 1 at its top
    boughs: int
    bough_radius: float
    pointed: bool = False
    stretch: float = 1.0  # how much wider it is drawn than it is pictured


HABITS = (
    Habit(0.17, 0.35, 46, 0.095),
    Habit(0.2, 0.55, 36, 0.1),
    Habit(0.14, 0.3, 70, 0.075),
    Habit(0.18, 0.45, 26, 0.115),
    Habit(0.07, 0.35, 120, 0.06),  # poplar, drawn narrow
    Habit(0.07, 0.05, 230, 0.045, pointed=True),  # spruce
    Habit(0.0, 0.25, 70, 0.115, stretch=1.5),  # shrub
    Habit(0.0, 0.25, 110, 0.13, stretch=2.6),  # a length of hedge
)


def tree_atlas() -> NDArray[np.float64]:
    """Four cells across and two up."""
    cells = [_picture(habit, f"tree {kind}") for kind, habit in enumerate(HABITS)]
    return np.vstack([np.hstack(cells[:4]), np.hstack(cells[4:])])


def _picture(habit: Habit, salt: str) -> NDArray[np.float64]:
    boughs = _boughs(habit, salt)
    points, values = (
        np.concatenate(parts)
        for parts in zip(_leaves(habit, boughs, salt), _wood(habit, boughs), strict=True)
    )
    # Each point covers a few pixels, and the nearest wins.
    steps = np.array([(0, 0), (1, 0), (0, 1), (1, 1), (-1, 0), (0, -1), (2, 1), (1, 2)])
    order = np.argsort(points[:, 1], kind="stable")[::-1]
    pixels = (points[order][:, None, [0, 2]] * _FINE + (_FINE / 2, 0)).astype(int) + steps
    column, row = np.clip(pixels, 2, _FINE - 3).reshape(-1, 2).T
    nearest = np.full((_FINE, _FINE), -1)
    np.maximum.at(nearest, (row, column), np.repeat(np.arange(len(order)), len(steps)))
    fine = np.dstack([values[order][nearest], np.ones_like(nearest)]) * (nearest >= 0)[..., None]
    cell = fine.reshape(CELL, 2, CELL, 2, 4).mean(axis=(1, 3))

    # Filtering reads the empty texels too, so they hold a plain round crown.
    up, right = np.mgrid[0.15 : 0.85 : CELL * 1j, 0.15 : 0.85 : CELL * 1j]
    plain = np.dstack([right, up, 0.25 + 0.5 * up])
    coverage = cell[..., 3:]
    return np.dstack(
        [np.where(coverage > 0, cell[..., :3] / np.maximum(coverage, 0.25), plain), coverage]
    )


def _boughs(habit: Habit, salt: str) -> Any:
    """The centres of the masses of leaves, which lie mostly on the crown's surface."""
    level, turn, depth = uniforms(0, salt + " boughs", 3, habit.boughs)
    level = (np.arange(habit.boughs) + level) / habit.boughs
    turn = 2.4 * np.arange(habit.boughs) + 1.5 * turn
    if habit.pointed:
        level = 1 - np.sqrt(1 - level)
        girth = (1 - level) * (0.85 + 0.15 * np.cos(level * 60))
    else:
        span = np.where(level > habit.widest, 1 - habit.widest, 1.2 * habit.widest)
        girth = np.sqrt(1 - ((level - habit.widest) / span) ** 2)
    margin = 1.3 * habit.bough_radius
    radius = (0.49 - margin / habit.stretch) * girth * (1 - 0.55 * depth**2)
    lowest = habit.base + 0.6 * habit.bough_radius
    return np.stack(
        [radius * np.cos(turn), radius * np.sin(turn), lowest + level * (0.99 - margin - lowest)], 1
    )


def _leaves(habit: Habit, boughs: Any, salt: str) -> tuple[Any, Any]:
    """Leaves gather in sprays, and sprays on boughs."""
    sprays = round(1500 * habit.stretch / habit.boughs)
    on_bough = _directions(salt + " sprays", habit.boughs, sprays, 1)
    on_bough[..., 2] = 0.75 * on_bough[..., 2] + 0.1
    in_spray = _directions(salt + " leaves", habit.boughs, sprays, 44)
    tilt = _directions(salt + " tilts", habit.boughs, sprays, 44)
    reach = 0.55 + 0.55 * uniforms(0, salt + " reach", habit.boughs, sprays, 1, 1)
    parallel_for, shade = uniforms(0, salt + " spread", 2, habit.boughs, sprays, 44, 1)
    in_spray_offsets = (0.012 + 0.17 * habit.bough_radius) * in_spray * np.sqrt(parallel_for)
    offsets = habit.bough_radius * on_bough * reach + in_spray_offsets * (1, 1, 0.7)
    points = boughs[:, None, None] + offsets / (habit.stretch, habit.stretch, 1)

    on_crown = (points - (0, 0, 0.42 + habit.base / 2)) / 0.45
    normals = on_crown + 0.65 * on_bough + 0.3 * in_spray + 0.35 * tilt
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    exposed = np.clip(np.linalg.norm(on_crown, axis=-1, keepdims=True), 0.3, 0.9) / 0.9
    light = exposed**1.3 * (0.72 + 0.3 * on_bough[..., 2:]) * (0.85 + 0.2 * on_crown[..., 2:])
    light = 0.14 + 0.86 * np.clip(light * (0.85 + 0.4 * shade), 0, 1)
    values = np.concatenate([0.5 + 0.5 * normals[..., [0, 2]], light], axis=-1)
    kept = points[..., 2] > 0
    return points[kept], values[kept]


def _wood(habit: Habit, boughs: Any) -> tuple[Any, Any]:
    """A tapering trunk, and a limb that curves out to each of some boughs."""
    along, across = (grid.reshape(-1, 1) for grid in np.mgrid[0:1:300j, -1:1:15j])
    flare = 0.012 * np.exp(-along * 25)
    limbs = [along * (0.01, 0, 0.7) + across * (0.019 * (1 - along) + flare) * (1, 0, 0)]
    for bough in boughs[:: max(habit.boughs // 14, 1)]:
        fork = np.array([0, 0, 0.75 * habit.base + 0.3 * (bough[2] - habit.base)])
        path = fork + (bough - fork) * along ** np.array([1.0, 1.0, 1.25])
        limbs.append(path + across * 0.007 * (1.15 - along) * (1, 0, 0.5))
    values = np.hstack([0.5 + 0.45 * across, 0.5 + 0 * across, 0 * across])
    limbs = limbs if habit.base else limbs[:1]  # a bush's limbs are all hidden
    return np.concatenate(limbs), np.tile(values, (len(limbs), 1))


def _directions(salt: str, *shape: int) -> Any:
    """Unit vectors, even over the sphere."""
    height, turn = uniforms(0, salt, 2, *shape)
    z, turn = 2 * height - 1, 2 * np.pi * turn
    return np.stack([np.sqrt(1 - z * z) * np.cos(turn), np.sqrt(1 - z * z) * np.sin(turn), z], -1)
