"""A voxel cloud, after Schneider's Nubis³ (SIGGRAPH 2023)."""

import functools
import math
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acron.atmosphere import atlas, density
from acron.atmosphere.light_sweep import MAX_SLICES
from acron.atmosphere.volume_shape import VolumeShape
from acron.atmosphere.voxels.cumulonimbus import storm_layout
from acron.atmosphere.voxels.distance import cut_floor, measure_distance
from acron.atmosphere.voxels.metaballs import sum_metaballs
from acron.atmosphere.voxels.self_shadow import SelfShadow
from acron.core.checks import (
    LIMIT,
    checked_array,
    checked_count,
    checked_number,
    checked_vector,
    unit_vector,
)
from acron.core.conditions import Vector
from acron.core.errors import InputError
from acron.core.jit import simd
from acron.core.jit.kernels import Function

if TYPE_CHECKING:
    from panda3d.core import Texture

MAX_VOXELS_A_SIDE = 512
_LEAST_LENGTH_M = 1e-3
_MOST_LENGTH_M = 1e7
_MOST_WEIGHT = 1e6
_SLENDEREST_STORM = 10.0  # depth over body radius
_DISTANCE_RANGE_VOXELS = 16.0  # so that one step of the packed distance is an eighth of a voxel
_CORNERS = np.array(list(np.ndindex(2, 2, 2)))


class EnvelopeSource(Protocol):
    """A field of cloud that `CloudVolume.build_from_field` can voxelise."""

    def envelope(
        self, x_air_m: ArrayLike, y_air_m: ArrayLike, z_m: ArrayLike
    ) -> tuple[NDArray[np.float32], float]: ...


class VoxelBuffers:
    """Working memory for builds. Volumes of any sizes may share it, one build at a time."""

    def __init__(self) -> None:
        self._floats = np.empty(0, np.float32)

    @property
    def nbytes(self) -> int:
        return self._floats.nbytes

    def grids(self, nx: int, ny: int, nz: int) -> NDArray[np.float32]:
        """Return three grids, [3, z, y, x], whose rows are whole cache lines."""
        count = 3 * nz * ny * simd.padded(nx)
        if len(self._floats) < count:
            self._floats = simd.aligned_zeros(count)
        return self._floats[:count].reshape(3, nz, ny, -1)


def _locked(method: Function) -> Function:
    """Make a method hold the volume's lock: one thread may freeze it while another rebuilds it."""

    @functools.wraps(method)
    def locked(volume: "CloudVolume", *arguments: Any, **options: Any) -> Any:
        with volume._lock:
            return method(volume, *arguments, **options)

    return cast(Function, locked)


def _property(getter: Callable[..., Any], setter: Callable[..., None] | None = None) -> Any:
    return property(getter, setter)


def _vector(array: NDArray[np.float64]) -> Vector:
    x, y, z = array.tolist()
    return x, y, z


def _float_if_scalar(values: NDArray[Any]) -> Any:
    return values if values.ndim else float(values)


class CloudVolume:
    """A box of voxels that holds a cloud's envelope, its inner profile, type and self-shadow.

    Lengths are metres. A *local* point counts from the box's lowest corner. An *air* point has x
    and y in the frame that drifts with the wind and z above the sea; the methods that take one
    also take an (n, 3) array, and then return an array. To share a volume between threads, pass
    on what `freeze` returns.
    """

    def __init__(self, size: ArrayLike, nx: int, ny: int, nz: int) -> None:
        self._lock = threading.RLock()
        self._resolution = (
            checked_count("nx", nx, 2, MAX_VOXELS_A_SIDE),
            checked_count("ny", ny, 2, MAX_VOXELS_A_SIDE),
            checked_count("nz", nz, 2, MAX_VOXELS_A_SIDE),
        )
        self._origin_m = np.zeros(3)
        self._anchor_m = np.zeros(3)
        self._edge_m = 0.0
        self._floor_m = 0.0
        self._threshold = 0.25
        self._balls: list[tuple[float, ...]] = []
        self._buffers = VoxelBuffers()
        self._shape_version = -1
        self._frozen: VolumeShape | None = None
        self._shadow = SelfShadow(self._resolution[::-1])
        self.set_size(size)

    @staticmethod
    def make_cumulonimbus(
        depth: float,
        body_radius: float,
        shear: ArrayLike = (0.0, 0.0),
        anvil: float = 0.0,
        anvil_radius: float = 0.0,
        seed: int = 0,
        *,
        buffers: VoxelBuffers | None = None,
    ) -> "CloudVolume":
        """Return a voxelised storm cell, `depth` tall on a flat base, anchored at its tower's foot.

        It tilts with `shear` (x, y in m/s). `anvil`, 0..1, spreads an anvil of `anvil_radius`.
        """
        shear_mps = checked_array("shear", shear, -200.0, 200.0)
        if shear_mps.shape != (2,):
            raise InputError(f"shear must be two numbers (x, y), not {shear!r}")
        depth = checked_number("depth", depth, 100.0, 30_000.0)
        layout = storm_layout(
            depth,
            checked_number("body_radius", body_radius, depth / _SLENDEREST_STORM, 50_000.0),
            (float(shear_mps[0]), float(shear_mps[1])),
            checked_number("anvil", anvil, 0.0, 1.0),
            checked_number("anvil_radius", anvil_radius, 0.0, 200_000.0),
            checked_count("seed", seed, -(2**63), 2**64 - 1),
        )
        volume = CloudVolume(layout.size_m, *layout.resolution)
        volume.anchor, volume.floor, volume.edge = layout.anchor_m, layout.floor_m, layout.edge_m
        volume.add_primitives(layout.balls)
        # A storm is seldom built again, so it keeps no working memory of its own.
        volume.voxelize(buffers or VoxelBuffers())
        return volume

    # The box

    def get_size(self) -> Vector:
        return _vector(self._size_m)

    @_locked
    def set_size(self, size: ArrayLike) -> None:
        """Resize the box. This clears the voxels and keeps the primitives."""
        self._size_m = checked_vector("size", size, _LEAST_LENGTH_M, _MOST_LENGTH_M)
        self._voxel_size_m = self._size_m / self._resolution
        grid = self._resolution[::-1]
        # Until the first build these are one value each, and take no memory.
        self._distance_m = np.broadcast_to(np.float32(math.hypot(*self._size_m)), grid)
        self._profile = self._cloud_type = np.broadcast_to(np.uint8(0), grid)
        self._shadow.clear()
        self._note_new_shape()

    def get_resolution(self) -> tuple[int, int, int]:
        return self._resolution

    def get_voxel_size(self) -> Vector:
        return _vector(self._voxel_size_m)

    def get_origin(self) -> Vector:
        """Return the air point of the box's lowest corner."""
        return _vector(self._origin_m)

    def set_origin(self, origin: ArrayLike) -> None:
        self._origin_m = checked_vector("origin", origin)

    def get_anchor(self) -> Vector:
        """Return the local point that `center` places."""
        return _vector(self._anchor_m)

    def set_anchor(self, anchor: ArrayLike) -> None:
        self._anchor_m = checked_vector("anchor", anchor)

    def get_center(self) -> Vector:
        """Return the air point of the anchor."""
        return _vector(self._origin_m + self._anchor_m)

    def set_center(self, center: ArrayLike) -> None:
        self._origin_m = checked_vector("center", center) - self._anchor_m

    # What the next build is made from

    def get_edge(self) -> float:
        """Return how far inside the envelope the profile reaches 1."""
        return self._edge_m or min(max(float(self._size_m.min()) / 8.0, 150.0), 600.0)

    def get_edge_setting(self) -> float:
        """Return what `set_edge` was last given, which may be 0."""
        return self._edge_m

    def set_edge(self, edge: float) -> None:
        """Set the edge. 0 chooses an eighth of the box's smallest side, within 150 to 600 m."""
        self._edge_m = checked_number("edge", edge, _LEAST_LENGTH_M if edge else 0.0)

    def get_floor(self) -> float:
        """Return the local height of the flat base."""
        return self._floor_m

    def set_floor(self, floor: float) -> None:
        self._floor_m = checked_number("floor", floor)

    def get_threshold(self) -> float:
        """Return the field's iso level. Balls keep their radii at any; a higher one merges more."""
        return self._threshold

    def set_threshold(self, threshold: float) -> None:
        self._threshold = checked_number("threshold", threshold, 0.01, 0.99)

    def add_sphere(
        self, center: ArrayLike, radius: float, weight: float = 1.0, cloud_type: float = 0.0
    ) -> int:
        """Add a metaball at a local point and return its index. Type 1 is cumulonimbus."""
        radius = checked_number("radius", radius, _LEAST_LENGTH_M)
        return self.add_ellipsoid(center, (radius, radius, radius), weight, cloud_type)

    def add_ellipsoid(
        self, center: ArrayLike, radii: ArrayLike, weight: float = 1.0, cloud_type: float = 0.0
    ) -> int:
        """Add a metaball as `add_sphere` does, with a radius for each of x, y and z."""
        ball = (
            *checked_vector("center", center).tolist(),
            *checked_vector("radii", radii, _LEAST_LENGTH_M).tolist(),
            checked_number("weight", weight, 0.0, _MOST_WEIGHT),
            checked_number("cloud_type", cloud_type, 0.0, 1.0),
        )
        self._balls.append(ball)
        return len(self._balls) - 1

    def add_primitives(self, balls: ArrayLike) -> None:
        """Add many metaballs at once: rows of a centre, three radii, a weight and a type."""
        rows = checked_array("balls", balls)
        if rows.size and rows.shape[1:] != (8,):
            raise InputError(f"balls should be (n, 8) numbers; got shape {rows.shape}")
        rows = rows.reshape(-1, 8)
        checked_array("radii", rows[:, 3:6], _LEAST_LENGTH_M)
        checked_array("weight", rows[:, 6], 0.0, _MOST_WEIGHT)
        checked_array("cloud_type", rows[:, 7], 0.0, 1.0)
        self._balls += map(tuple, rows.tolist())

    def clear_primitives(self) -> None:
        """Forget the metaballs. The voxels stay until the next build."""
        self._balls.clear()

    def get_primitives(self) -> tuple[tuple[float, ...], ...]:
        """Return each metaball's centre, radii, weight and type, as eight numbers."""
        return tuple(self._balls)

    def get_num_primitives(self) -> int:
        return len(self._balls)

    # Builds

    @_locked
    def voxelize(self, buffers: VoxelBuffers | None = None) -> None:
        """Build the voxels from the metaballs, working in `buffers` or in the volume's own."""
        grids = self._prepare_build(buffers)
        balls = np.array(self._balls).reshape(-1, 8)
        sum_metaballs(balls, self._threshold, self._voxel_size_m, grids[0], self._cloud_type)
        self._finish_build(grids)

    @_locked
    def build_from_field(
        self, field: EnvelopeSource, air_min: ArrayLike, buffers: VoxelBuffers | None = None
    ) -> None:
        """Put the box's lowest corner at `air_min` and fill it with the layer's envelope."""
        corner_m = checked_vector("air_min", air_min)
        envelope_m, cloud_type = field.envelope(
            *(
                corner_m[axis] + (np.arange(count) + 0.5) * self._voxel_size_m[axis]
                for axis, count in enumerate(self._resolution)
            )
        )
        if envelope_m.shape != self._profile.shape or np.isnan(envelope_m).any():
            raise InputError(f"the field's envelope is not {self._profile.shape} numbers")
        type_code = round(255.0 * checked_number("the field's cloud type", cloud_type, 0.0, 1.0))
        self._origin_m = corner_m
        grids = self._prepare_build(buffers)
        level, nx = grids[0], self._resolution[0]
        np.clip(envelope_m, -LIMIT, LIMIT, out=level[..., :nx])
        level[..., nx:] = 1.0
        np.negative(level, out=level)
        self._cloud_type[:] = type_code
        self._finish_build(grids)

    @_locked
    def load_voxels(self, distance_m: ArrayLike, profile: ArrayLike, cloud_type: ArrayLike) -> None:
        """Take the grids of an earlier `freeze`, as if built with the present edge and floor."""
        grids = [np.asarray(grid) for grid in (distance_m, profile, cloud_type)]
        shape, kinds = self._resolution[::-1], (np.float32, np.uint8, np.uint8)
        if any(
            one.shape != shape or one.dtype != kind for one, kind in zip(grids, kinds, strict=True)
        ):
            raise InputError(f"a volume's voxels should be float32, uint8 and uint8, each {shape}")
        if not np.isfinite(grids[0]).all():
            raise InputError("a volume's distances should be finite")
        self._distance_m, self._profile, self._cloud_type = (grid.copy() for grid in grids)
        self._note_new_shape()

    def _prepare_build(self, buffers: VoxelBuffers | None) -> NDArray[np.float32]:
        if not self._distance_m.flags.writeable:
            grid = self._distance_m.shape
            self._distance_m = np.empty(grid, np.float32)
            self._profile, self._cloud_type = np.empty(grid, np.uint8), np.empty(grid, np.uint8)
        return (buffers or self._buffers).grids(*self._resolution)

    def _finish_build(self, grids: NDArray[np.float32]) -> None:
        cut_floor(grids[0], self._floor_m / self._voxel_size_m[2])
        measure_distance(
            grids, self._voxel_size_m, self.get_edge(), self._distance_m, self._profile
        )
        self._note_new_shape()

    def _note_new_shape(self) -> None:
        self._shadow.note_new_shape()
        self._shape_version += 1
        # The volume's own arrays, which the next build overwrites.
        self._shape = VolumeShape(
            distance_m=self._distance_m,
            profile=self._profile,
            cloud_type=self._cloud_type,
            size_m=self.get_size(),
            edge_m=self.get_edge(),
            floor_m=self._floor_m,
            distance_range_m=_DISTANCE_RANGE_VOXELS * float(self._voxel_size_m.mean()),
            version=self._shape_version,
        )

    # The shape

    def get_shape_version(self) -> int:
        """Return a number that rises whenever the voxels change."""
        return self._shape_version

    @_locked
    def freeze(self) -> VolumeShape:
        """Return a read-only copy of the voxels, made once for each `shape_version`."""
        shape = self._shape
        if self._frozen is None or self._frozen.version != shape.version:
            self._frozen = shape.copy()
        return self._frozen

    def get_distance_range(self) -> float:
        """Return the largest distance that `fill_shape` can pack: 16 mean voxel sides."""
        return self._shape.distance_range_m

    def get_occupied(self) -> int:
        """Return how many voxels lie inside the envelope."""
        return self._shape.occupied

    def is_empty(self) -> bool:
        return self._shape.occupied == 0

    def get_cloud_base(self) -> float:
        """Return the envelope's lowest altitude; for an empty volume, the box's."""
        return float(self._origin_m[2]) + self._shape.heights_m[0]

    def get_cloud_top(self) -> float:
        """Return the envelope's highest altitude; for an empty volume, the box's lowest."""
        return float(self._origin_m[2]) + self._shape.heights_m[1]

    def get_distance(self, point: ArrayLike) -> Any:
        """Return the signed distance from an air point to the envelope.

        It is negative inside, and only a lower bound outside the box.
        """
        distance_m, beyond_m = self._sample(self._distance_m, point)
        outside_m = np.hypot(np.maximum(distance_m, 0.0), beyond_m)
        return _float_if_scalar(np.where(beyond_m > 0.0, outside_m, distance_m))

    def is_inside(self, point: ArrayLike) -> Any:
        return self.get_distance(point) < 0.0

    def get_profile(self, point: ArrayLike) -> Any:
        """Return the profile: 0 at the envelope and outside it, rising to 1 at `edge` inside."""
        profile, _ = self._sample(self._profile, point)
        return _float_if_scalar(profile / 255.0 * self.is_inside(point))

    def get_cloud_type(self, point: ArrayLike) -> Any:
        """Return the type at an air point: 0 cumulus to 1 cumulonimbus, and 0 outside the box."""
        cloud_type, beyond_m = self._sample(self._cloud_type, point)
        return _float_if_scalar(cloud_type / 255.0 * (beyond_m == 0.0))

    def _sample(self, voxels: NDArray[Any], point: ArrayLike) -> tuple[Any, Any]:
        """Return the trilinear value at the box's nearest point, and that point's distance."""
        air_m = checked_array("point", point)
        if air_m.shape[-1:] != (3,):
            raise InputError(f"point must be (x, y, z) or an (n, 3) array, not {air_m.shape}")
        local_m = air_m - self._origin_m
        beyond_m = np.linalg.norm(local_m - np.clip(local_m, 0.0, self._size_m), axis=-1)
        last = np.array(self._resolution) - 1
        index = np.clip(local_m / self._voxel_size_m - 0.5, 0.0, last)[..., None, :]
        corners = np.minimum(index.astype(int), last - 1) + _CORNERS
        weights = (1.0 - np.abs(index - corners)).prod(axis=-1)
        values = voxels[corners[..., 2], corners[..., 1], corners[..., 0]]
        return (weights * values).sum(axis=-1), beyond_m

    # The light

    def update_light(self, to_light: ArrayLike, max_slices: int = 0) -> bool:
        """Keep the self-shadow up to date. True when a sweep has finished in this call.

        A new shape is swept at once. A light that has moved half a degree is swept again,
        `max_slices` slices a call (0: all), while the last result stays in use; if it moves on
        two degrees more meanwhile, that sweep starts over.
        """
        direction = unit_vector("to_light", to_light)
        max_slices = checked_count("max_slices", max_slices, 0, MAX_SLICES)
        return self._shadow.update(self._shape, direction, max_slices)

    def get_light_version(self) -> int:
        """Return a number that rises whenever the light depth changes."""
        return self._shadow.version

    def get_light_dir(self) -> Vector:
        """Return the unit vector to the light of the last finished sweep; up before the first."""
        return _vector(self._shadow.to_light)

    def get_light_depth(self, point: ArrayLike) -> Any:
        """Return the expected density times metres to the light; 0 outside the box."""
        depth_m, beyond_m = self._sample(self._shadow.depth_m, point)
        return _float_if_scalar(depth_m * (beyond_m == 0.0))

    @staticmethod
    def get_light_range() -> float:
        """Return the largest depth that `fill_light` can pack."""
        return atlas.LIGHT_RANGE_M

    @staticmethod
    def expected_density(profile: ArrayLike) -> Any:
        """Return the density, 0..1, that a profile has on average over the eroding noise."""
        profiles = np.clip(checked_array("profile", profile), 0.0, 1.0)
        return _float_if_scalar(np.asarray(density.expected_density(profiles)))

    # Textures

    def fill_shape(self, texture: "Texture", slot: int = 0, slots: int = 1) -> None:
        """Write distance, profile, type and inside to r, g, b and a of an RGBA8 atlas."""
        atlas.write_slot(texture, atlas.shape_texels(self._shape), slot, slots)

    def fill_light(self, texture: "Texture", slot: int = 0, slots: int = 1) -> None:
        """Write the light depth, on a logarithmic scale, to an R16 atlas."""
        atlas.write_slot(texture, atlas.light_texels(self._shadow.depth_m), slot, slots)

    anchor: Vector = _property(get_anchor, set_anchor)
    center: Vector = _property(get_center, set_center)
    cloud_base: float = _property(get_cloud_base)
    cloud_top: float = _property(get_cloud_top)
    edge: float = _property(get_edge, set_edge)
    floor: float = _property(get_floor, set_floor)
    light_version: int = _property(get_light_version)
    origin: Vector = _property(get_origin, set_origin)
    resolution: tuple[int, int, int] = _property(get_resolution)
    shape_version: int = _property(get_shape_version)
    size: Vector = _property(get_size, set_size)
    threshold: float = _property(get_threshold, set_threshold)
    voxel_size: Vector = _property(get_voxel_size)
