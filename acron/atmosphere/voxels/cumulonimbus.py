"""The shape of a storm cell, as metaballs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from acron.core.random import uniforms

_UPDRAUGHT_MPS = 70.0  # Sets the tilt: the tower drifts by shear x height / this.
_TOWER_TYPE = 0.4
_MOST_VOXELS = 3_000_000
_FINEST_VOXELS_A_RADIUS = 30


@dataclass(frozen=True)
class StormLayout:
    """A box and its metaballs, in metres from the box's lowest corner."""

    size_m: tuple[float, float, float]
    resolution: tuple[int, int, int]
    anchor_m: tuple[float, float, float]
    floor_m: float
    edge_m: float
    balls: NDArray[np.float64]
    """A row each: centre x, y, z; radii x, y, z; weight; cloud type."""


def _draws(seed: int) -> Iterator[float]:
    """Yield uniform draws, made in batches, since each call of a kernel waits for the GIL."""
    given, count = 0, 2048
    while True:
        yield from uniforms(seed, "cumulonimbus", count)[given:].tolist()
        given, count = count, 2 * count


class _CellBuilder:
    """A builder of a cell's metaballs, with the origin at the middle of the tower's base."""

    def __init__(self, depth_m: float, radius_m: float, shear: complex, seed: int) -> None:
        self.depth_m = depth_m
        self.radius_m = radius_m
        self.tilt = shear / _UPDRAUGHT_MPS
        self.downwind = shear / abs(shear) if shear else 1 + 0j
        self.balls: list[tuple[float, ...]] = []
        self._draws = _draws(seed)

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * next(self._draws)

    def bearing(self) -> complex:
        angle = self.between(0.0, math.tau)
        return complex(math.cos(angle), math.sin(angle))

    def ball(
        self, at: complex, z_m: float, wide_m: float, high_m: float, cloud_type: float
    ) -> None:
        self.balls.append((at.real, at.imag, z_m, wide_m, wide_m, high_m, 1.0, cloud_type))

    def tower(self, foot: complex, top_m: float, radius_m: float, turrets: int) -> None:
        """Add a tilted stack of thermals, with turrets that bulge from its upper part."""
        radius_m = min(radius_m, 0.6 * top_m)
        count = max(2, round(top_m / radius_m))
        for level in range(count):
            share = level / (count - 1)
            size_m = radius_m * (1.0 - 0.25 * share) * self.between(0.88, 1.05)
            z_m = 0.2 * radius_m + share * (top_m - size_m - 0.2 * radius_m)
            at = foot + self.tilt * z_m + self.bearing() * 0.2 * radius_m
            self.ball(at, z_m, size_m, size_m, _TOWER_TYPE)
            for _ in range(round(turrets * (0.4 + share))):
                up = self.between(-0.1, 0.9)
                out = self.bearing() * math.sqrt(1.0 - up * up)
                turret_m = size_m * self.between(0.36, 0.58)
                reach_m = size_m * self.between(0.85, 1.0)
                height_m = min(z_m + up * reach_m, top_m - turret_m)
                self.ball(at + out * reach_m, height_m, turret_m, turret_m, _TOWER_TYPE)

    def body(self) -> None:
        """Add the main updraught on a broad base, in a ring of younger and lower towers."""
        depth_m, radius_m = self.depth_m, self.radius_m
        self.ball(0j, 0.0, radius_m, min(0.17 * depth_m, 0.5 * radius_m), _TOWER_TYPE)
        self.tower(0j, 0.97 * depth_m, 0.55 * radius_m, 5)
        first = self.bearing()
        for ring, count, low, high in ((0.44, 6, 0.66, 0.93), (0.78, 10, 0.25, 0.6)):
            for index in range(count):
                turn = math.tau * (index + self.between(-0.3, 0.3)) / count
                foot = first * complex(math.cos(turn), math.sin(turn)) * ring * radius_m
                width_m = radius_m * (0.4 - 0.2 * ring) * self.between(0.85, 1.15)
                self.tower(foot, depth_m * self.between(low, high), width_m, 4)

    def flanking_line(self) -> None:
        """Add new towers that step down from the cell on its upwind side."""
        for step, height in enumerate((0.5, 0.36, 0.24)):
            foot = -self.downwind * self.radius_m * (1.05 + 0.33 * step)
            foot += self.bearing() * 0.1 * self.radius_m
            self.tower(foot, height * self.depth_m, (0.27 - 0.03 * step) * self.radius_m, 4)

    def anvil(self, share: float, radius_m: float) -> None:
        """Add ice that spreads under the tropopause: level on top, and thinning downwind."""
        depth_m = self.depth_m
        source = self.tilt * depth_m
        ceiling_m = 0.97 * depth_m
        drift = 0.62 if self.tilt else 0.0
        for ring, count in ((0.0, 1), (0.28, 6), (0.55, 12), (0.8, 20)):
            for index in range(count):
                turn = math.tau * (index + self.between(-0.3, 0.3)) / count
                spoke = complex(1.1 * math.cos(turn) + drift, 0.66 * math.sin(turn)) * self.downwind
                at = source + spoke * ring * radius_m * share * self.between(0.85, 1.15)
                high_m = depth_m * (0.17 - 0.12 * ring) * self.between(0.9, 1.1)
                high_m *= 1.0 - 0.6 * ring * math.cos(turn)  # Upwind, the rim is blunt.
                wide_m = radius_m * share * (0.32 - 0.11 * ring)
                self.ball(at, ceiling_m - high_m - 0.02 * depth_m * ring, wide_m, high_m, 1.0)
        for _ in range(5):  # The overshooting top.
            size_m = min(self.radius_m * self.between(0.17, 0.26), 0.15 * depth_m)
            at = source + self.bearing() * self.between(0.0, 0.25) * self.radius_m
            self.ball(at, depth_m * self.between(1.04, 1.1) - size_m, size_m, size_m, _TOWER_TYPE)


def storm_layout(
    depth: float,
    body_radius: float,
    shear: tuple[float, float],
    anvil: float,
    anvil_radius: float,
    seed: int,
) -> StormLayout:
    """Return the metaballs of a cell `depth` metres tall, in a box that fits them."""
    cell = _CellBuilder(depth, body_radius, complex(*shear), seed)
    cell.body()
    if anvil > 0.0:
        cell.flanking_line()
        cell.anvil(anvil, anvil_radius or 2.5 * body_radius)
    balls = np.array(cell.balls)

    # Merged balls swell past their own radii.
    margin_m = 0.06 * np.array([body_radius, body_radius, depth])
    low_m = (balls[:, :3] - 1.2 * balls[:, 3:6]).min(axis=0) - margin_m
    low_m[2] = -0.04 * depth
    size_m = (balls[:, :3] + 1.2 * balls[:, 3:6]).max(axis=0) + margin_m - low_m
    balls[:, :3] -= low_m

    voxel_m = max(
        min(body_radius, depth) / _FINEST_VOXELS_A_RADIUS, (size_m.prod() / _MOST_VOXELS) ** (1 / 3)
    )
    nx, ny, nz = np.clip(8 * np.ceil(size_m / voxel_m / 8), 16, 512).astype(int).tolist()
    return StormLayout(
        size_m=(float(size_m[0]), float(size_m[1]), float(size_m[2])),
        resolution=(nx, ny, nz),
        anchor_m=(float(-low_m[0]), float(-low_m[1]), float(-low_m[2])),
        floor_m=float(-low_m[2]),
        edge_m=min(max(0.11 * min(body_radius, depth), 150.0), 600.0),
        balls=balls,
    )
