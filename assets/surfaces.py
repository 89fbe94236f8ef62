"""Textures for the ground, with four channels from 0 to 1. Rows run northward."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acron.core.random import uniforms
from acron.terrain.noise import periodic_noise

from . import plan

SIZE = 512


def mottle() -> NDArray[np.float64]:
    """A kilometre of land: how crops vary, then a wood's light and its normal's east and north."""
    soil = periodic_noise("soil", SIZE, (5, 250), 1.15)
    drains = periodic_noise("drains", SIZE, (4, 60), 1.8)
    crops = 0.5 + 0.14 * soil - 0.13 * (np.exp(-((drains / 0.2) ** 2)) - 0.15)

    top = np.zeros((SIZE, SIZE))
    wood = np.zeros((SIZE, SIZE, 3))
    stands = periodic_noise("stands", SIZE, (6, 50), 1.2)
    for across, along, size, height, tone in uniforms(0, "crowns", 17_000, 5):
        x, y, radius = across * SIZE, along * SIZE, 1.8 + 2.6 * size**2
        rows, columns = int(y) + np.arange(-5, 6)[:, None], int(x) + np.arange(-5, 6)
        east, north = np.broadcast_arrays((columns - x) / radius, (rows - y) / radius)
        dome = np.sqrt(np.maximum(1 - east**2 - north**2, 0))
        crown = (dome > 0) * (2 + 2 * height + radius * (0.4 + dome))
        rows, columns = np.broadcast_arrays(rows % SIZE, columns % SIZE)
        seen = crown > top[rows, columns]
        top[rows[seen], columns[seen]] = crown[seen]
        light = (0.3 + 0.7 * dome) * (0.5 + 0.3 * tone + 0.2 * height)
        wood[rows[seen], columns[seen]] = np.dstack([light, east, north])[seen]
    return np.dstack([crops, wood[..., 0] * (1 + 0.1 * stands), 0.5 + 0.5 * wood[..., 1:]])


def grain() -> NDArray[np.float64]:
    """Sixteen metres close up: tufts, stones, and the two slopes of ripples."""
    tufts = 0.11 * periodic_noise("tufts", SIZE, (8, 250), 0.85)
    blades = 0.11 * periodic_noise("blades", SIZE, (200, 255), 0.1)
    stones = 0.17 * periodic_noise("stones", SIZE, (20, 255), 0.45)
    ripples = [0.16 * periodic_noise(salt, SIZE, (7, 40), 1.5) for salt in ("east", "north")]
    return np.dstack([0.5 + part for part in (tufts + blades, stones, *ripples)])


def yard() -> NDArray[np.float64]:
    """The 256 m about the site: gravel, concrete, the share of sky seen, and wear.

    The first two are outlines at 0.5, which stay sharp when magnified.
    """
    y, x = (np.mgrid[:SIZE, :SIZE] + 0.5) / 2 - 128
    rough = periodic_noise("verges", SIZE, (12, 160), 1.2)
    lanes_m = np.min([_from_line_m(x, y, lane) for lane in plan.LANES], axis=0)
    court_m = np.minimum(_from_box_m(x, y, -8, 2, 19, 10) - 7, _from_box_m(x, y, 14, 19, 8, 4) - 4)
    # The smooth minimum flares each lane where it meets the court.
    gravel_m = -1.5 * np.logaddexp(-court_m / 1.5, (2.1 - lanes_m) / 1.5) + 0.3 * rough
    barn, shed = plan.BARN, plan.SHED
    concrete_m = np.minimum(
        _from_box_m(x, y, barn.x, barn.y - barn.length / 2 - 3, barn.width / 2, 4),
        _from_box_m(x, y, shed.x + shed.width / 2, shed.y, 3, shed.length / 2),
    )

    from_walls_m = [
        _from_box_m(x, y, at_x, at_y, *np.array([width, length])[:: -1 if turned else 1] / 2)
        for at_x, at_y, width, length, turned in (barn, shed, plan.HOUSE, plan.WING)
    ] + [np.hypot(x - at_x, y - at_y) - radius for at_x, at_y, radius in (plan.SILO, *plan.BINS)]
    shades = [1 - 0.5 * np.exp(-np.maximum(from_m, 0) / 2.2) for from_m in from_walls_m]
    for at_x, at_y, height, _ in plan.TREES:
        shades.append(
            1 - 0.5 * np.exp(-(np.minimum(np.hypot(x - at_x, y - at_y) / (0.4 * height), 9) ** 2))
        )

    turning_m = np.abs(np.hypot((x + 9) / 1.5, y - 1) - 9.5 + 0.15 * rough)
    ruts = np.exp(-(((np.minimum(lanes_m, turning_m) - 0.9) / 0.55).clip(max=9) ** 2))
    wear = 0.42 + 0.12 * periodic_noise("wear", SIZE, (18, 200), 1.1) + 0.2 * ruts
    return np.dstack([0.5 - gravel_m / 4, 0.5 - concrete_m / 4, np.prod(shades, axis=0), wear])


def _from_box_m(x: Any, y: Any, at_x: float, at_y: float, half_x: float, half_y: float) -> Any:
    east, north = np.abs(x - at_x) - half_x, np.abs(y - at_y) - half_y
    return np.hypot(east.clip(0), north.clip(0)) + np.maximum(east, north).clip(max=0)


def _from_line_m(x: Any, y: Any, points: Any) -> Any:
    distances = []
    for (x0, y0), (x1, y1) in pairwise(points):
        east, north = x1 - x0, y1 - y0
        along = (((x - x0) * east + (y - y0) * north) / (east**2 + north**2)).clip(0, 1)
        distances.append(np.hypot(x - x0 - along * east, y - y0 - along * north))
    return np.min(distances, axis=0)
