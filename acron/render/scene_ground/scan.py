"""Keeps track of a scene's ground, and of the height at which the plain goes on from it."""

import math
import time
from collections.abc import Generator, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from panda3d import core as p3d

from acron.render.scene_ground.geometry import (
    NO_MESH,
    GeometryPart,
    PartKey,
    Parts,
    mesh_of,
    solid_parts,
)
from acron.terrain.mesh import STEP_M, Mesh, SceneHeights, ground_of, surfaces_of
from acron.terrain.scene_ground import SceneGround

_FRAME_BUDGET_S = 0.0005
_RESTING_FRAMES = 15
_FEW_PARTS, _FEW_SHARE = 32, 0.1
_MARGIN_SHARE = 0.1  # of the ground's relief


class GroundScan(NamedTuple):
    plain_m: float | None  # as a height of the scene; None while that holds no geometry
    ground: SceneGround


def guessed_plain_m(heights: SceneHeights, elevation_m: float, known_m: float | None) -> float:
    """Return the scene's height at which the plain goes on, so that the scene is never buried.

    That is 0 or the site's elevation, if the scene was built there. A height that is known stays
    while the ground still reaches it.
    """
    foot_m, ground_m = heights
    if ground_m is None:
        if known_m is not None:  # Props may fly anywhere.
            return known_m
        return 0.0 if abs(foot_m) < abs(foot_m - elevation_m) else elevation_m
    lowest_m, low_m, highest_m = ground_m
    margin_m = STEP_M + _MARGIN_SHARE * (highest_m - lowest_m)
    nearer_m = 0.0 if abs(low_m) < abs(low_m - elevation_m) else elevation_m
    if abs(foot_m) <= STEP_M:
        return 0.0
    for plain_m in (known_m, nearer_m):
        if plain_m is not None and lowest_m - margin_m <= plain_m <= highest_m + margin_m:
            return plain_m
    return min(low_m, elevation_m)


def _scanned(
    meshes: list[Mesh], elevation_m: float, given_m: float | None, previous: GroundScan
) -> GroundScan:
    """Find the ground among meshes. No Panda3D object is touched, so any thread may do it."""
    if not meshes:
        return GroundScan(plain_m=previous.plain_m, ground=SceneGround())
    firsts = np.cumsum([0, *(len(mesh.vertices_m) for mesh in meshes)])
    triangles = np.concatenate([mesh.triangles for mesh in meshes])
    triangles += np.repeat(firsts[:-1], [len(mesh.triangles) for mesh in meshes])[:, None]
    surfaces, heights = surfaces_of(
        Mesh(vertices_m=np.vstack([mesh.vertices_m for mesh in meshes]), triangles=triangles)
    )
    plain_m = (
        guessed_plain_m(heights, elevation_m, previous.plain_m) if given_m is None else given_m
    )
    return GroundScan(plain_m=plain_m, ground=ground_of(surfaces, plain_m))


class GroundScanner:
    """Scans a scene for its ground, into `latest`. `given_m` fixes the plain's height."""

    def __init__(
        self, scene: p3d.NodePath, metres_per_unit: float, elevation_m: float, given_m: float | None
    ) -> None:
        self._scene, self._metres_per_unit = scene, metres_per_unit
        self._elevation_m, self._given_m = elevation_m, given_m
        self.latest = GroundScan(plain_m=given_m, ground=SceneGround())
        self._seen: Parts = {}  # in the last walk
        self._counted: Parts = {}  # the last walk's parts as they last stood still
        self._wide: Parts = {}  # the wide parts in the last scan
        self._meshes: dict[PartKey, tuple[Hashable, Mesh]] = {}  # of all parts in the last scan
        self._walk: Generator[None, None, list[Mesh] | None] | None = None
        self._resting_frames = 0
        self._pool = ThreadPoolExecutor(1, thread_name_prefix="acron-ground")
        self._pending: Future[GroundScan] | None = None

    @property
    def has_geometry(self) -> bool:
        return bool(self._seen)

    def scan_now(self, waits_for_rest: bool = False) -> None:
        """Bring the scan up to date at once, or for what moves, when it next stands still."""
        if self._pending:
            self.latest = self._pending.result()
        self._pending, self._walk = None, self._changed_meshes(waits_for_rest)
        if (meshes := self._walk_until(math.inf)) is not None:
            self.latest = _scanned(meshes, self._elevation_m, self._given_m, self.latest)

    def advance(self) -> None:
        """Do a frame's share of a scan, and leave the heavy part to another thread."""
        if self._pending:
            if self._pending.done():
                self.latest, self._pending = self._pending.result(), None
        elif self._resting_frames:
            self._resting_frames -= 1
        else:
            self._walk = self._walk or self._changed_meshes(waits_for_rest=True)
            if (meshes := self._walk_until(time.perf_counter() + _FRAME_BUDGET_S)) is not None:
                arguments = meshes, self._elevation_m, self._given_m, self.latest
                self._pending = self._pool.submit(_scanned, *arguments)

    def close(self) -> None:
        self._pool.shutdown()
        self._walk, self._seen, self._counted, self._wide, self._meshes = None, {}, {}, {}, {}

    def _walk_until(self, end_s: float) -> list[Mesh] | None:
        """Walk until a deadline. Return the scene's meshes if the walk ends and they changed."""
        assert self._walk
        try:
            while time.perf_counter() < end_s:
                next(self._walk)
        except StopIteration as finished:
            self._walk, self._resting_frames = None, _RESTING_FRAMES
            meshes: list[Mesh] | None = finished.value
            return meshes
        return None

    def _changed_meshes(self, waits_for_rest: bool) -> Generator[None, None, list[Mesh] | None]:
        parts = yield from solid_parts(self._scene, self._metres_per_unit, self._seen)
        counted = {}
        for key, part in parts.items():
            if held := self._at_rest(key, part) if waits_for_rest else part:
                counted[key] = held
            yield
        self._seen, self._counted = parts, counted
        wide = {key: part for key, part in counted.items() if part.is_wide}
        # Many small parts may make ground together, but a few that come and go do not.
        leeway = max(_FEW_PARTS, _FEW_SHARE * len(self._meshes)) if self._meshes else 0
        if wide == self._wide and abs(len(counted) - len(self._meshes)) <= leeway:
            return None
        meshes = {}
        for key, part in counted.items():
            identity, mesh = self._meshes.get(key, (None, NO_MESH))
            if identity != part.identity:
                mesh = mesh_of(part, self._metres_per_unit)
            meshes[key] = part.identity, mesh
            yield
        self._wide, self._meshes = wide, meshes
        return [mesh for _, mesh in meshes.values() if len(mesh.triangles)]

    def _at_rest(self, key: PartKey, part: GeometryPart) -> GeometryPart | None:
        """Return a part as it last stood still. A part that keeps moving is not ground."""
        seen, counted = self._seen.get(key), self._counted.get(key)
        if seen is None:
            return part if part.is_wide else None
        if seen.identity == part.identity:
            return part
        return counted if counted and counted.matrix_rows == seen.matrix_rows else None
