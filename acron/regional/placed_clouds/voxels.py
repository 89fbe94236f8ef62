"""A placement's clouds as one voxel volume, so that it takes only one of the few hero clouds."""

import math
from typing import NamedTuple

import numpy as np

from acron.atmosphere import CloudVolume, Hero
from acron.atmosphere.ice_clouds.cirrus import cirrus
from acron.atmosphere.ice_clouds.contrail import contrail
from acron.atmosphere.ice_clouds.density_grid import IceCloud
from acron.core.arrays import Floats
from acron.core.conditions import Vector
from acron.core.interpolation import mix
from acron.core.random import uniforms
from acron.regional.placed_clouds import patterns
from acron.regional.placed_clouds.patterns import MapPoint, Puffs
from acron.regional.placed_clouds.settings import (
    Barrier,
    Cirrus,
    Cloudbox,
    Contrail,
    PlacedLayer,
    ShapedPlacement,
    SingleCloud,
    Streak,
    WaveClouds,
)
from acron.terrain import Terrain

_STORM_EDGE_M = 800.0  # a hero's noise suits this edge, so a volume is built that large and shrunk
_LEAST_SCALE = 0.2  # or the noise would be seen to repeat
_WIDEST_EDGE_M = 330.0
_ERODED_SHARE = 0.4  # of the edge, which the noise takes off a cloud's size
_TURRETS = 7  # for a cloud as deep as its radius
_MOST_TURRETS = 1500  # past that, clouds are one another's turrets
_FINEST_VOXEL_M = 30.0
_MOST_VOXELS, _MOST_A_SIDE = 600_000, 320


class EdgeStyle(NamedTuple):
    """The parameters that make a cloud's edge billowy, ragged or smooth."""

    edge_share: float  # of the clouds' depth or radius: how deep the noise cuts
    threshold: float  # how much neighbours merge
    cloud_type: float


_CUMULIFORM = EdgeStyle(edge_share=0.65, threshold=0.06, cloud_type=0.0)
_STRATIFORM = EdgeStyle(edge_share=0.9, threshold=0.1, cloud_type=0.0)
_SMOOTH = EdgeStyle(edge_share=0.3, threshold=0.3, cloud_type=0.72)


def placed_puffs(
    placement: ShapedPlacement,
    middle_m: MapPoint,
    seed: int,
    terrain: Terrain,
    wind: patterns.ShapingWind,
) -> Puffs:
    """Return a placement's layout. Raise `InputError` if it needs a hill and finds none."""
    match placement:
        case SingleCloud():
            return patterns.single(placement)
        case Streak():
            return patterns.streak(placement, seed)
        case PlacedLayer():
            return patterns.layer(placement, seed)
        case Cloudbox():
            return patterns.cloudbox(placement, seed)
        case Cirrus():
            return patterns.tufts(placement, seed)
        case Barrier():
            at_m = (*middle_m, patterns.base_of(placement, terrain, middle_m))
            return patterns.barrier(placement, seed, terrain, at_m, wind)
    assert isinstance(placement, WaveClouds)
    return patterns.lenses(placement, terrain, middle_m, wind)


def build_cloud(
    placement: ShapedPlacement,
    middle_m: MapPoint,
    seed: int,
    terrain: Terrain,
    wind: patterns.ShapingWind,
) -> Hero | IceCloud:
    """Build the cloud of a placement, at the position where it was placed."""
    at_m = (*middle_m, patterns.base_of(placement, terrain, middle_m))
    if isinstance(placement, Contrail):
        depth_m = placement.form.depth_m
        shape = contrail(placement.length_m, placement.width_m, depth_m, seed)
        return IceCloud(
            shape=shape,
            middle_m=(*middle_m, at_m[2] + 0.5 * depth_m),
            bearing_deg=placement.bearing_deg,
        )
    puffs = placed_puffs(placement, middle_m, seed, terrain, wind)
    if placement.genus == "cirrus":
        return _as_cirrus(puffs, getattr(placement, "bearing_deg", 0.0), seed, at_m)
    style = _CUMULIFORM if placement.form.cumuliform else _STRATIFORM
    if isinstance(placement, WaveClouds):
        style = _SMOOTH
    thinnest_m = float(np.percentile(np.minimum(puffs.radius_m, puffs.depth_m), 70))
    edge_m = min(style.edge_share * thinnest_m, _WIDEST_EDGE_M)
    ellipsoids = (
        _ellipsoids(puffs) if isinstance(placement, Cloudbox | WaveClouds) else _cumuli(puffs, seed)
    )
    ellipsoids[:, 3:] += _ERODED_SHARE * edge_m
    lowest_m = 0.0 if style is _SMOOTH else float(puffs.z_m.min())
    return _voxelised(ellipsoids, lowest_m, edge_m, style, at_m)


def _as_cirrus(puffs: Puffs, bearing_deg: float, seed: int, at_m: Vector) -> IceCloud:
    """Return an ice cloud with a tuft for each puff."""
    right_m, along_m = patterns.turned(puffs.y_m, puffs.x_m, -bearing_deg)
    heads_m = np.array([along_m, -right_m, puffs.z_m])
    shape, (ahead_m, left_m, up_m) = cirrus(heads_m, puffs.radius_m, puffs.depth_m, seed)
    east_m, north_m = patterns.turned(np.array(ahead_m), np.array(-left_m), bearing_deg)
    middle_m = at_m[0] + float(east_m), at_m[1] + float(north_m), at_m[2] + up_m
    return IceCloud(shape=shape, middle_m=middle_m, bearing_deg=bearing_deg)


def _ellipsoids(puffs: Puffs) -> Floats:
    """Return an ellipsoid for each puff, which its base cuts: rows of a centre and three radii."""
    x_m, y_m, z_m, radius_m, depth_m = puffs
    return np.stack([x_m, y_m, z_m + 0.3 * depth_m, radius_m, radius_m, 0.7 * depth_m], axis=1)


def _cumuli(puffs: Puffs, seed: int) -> Floats:
    """Return the ellipsoids of a broad body for each puff, with turrets up its sides to its top."""
    x_m, y_m, z_m, radius_m, depth_m = puffs
    turrets = min(_TURRETS * math.ceil(np.max(depth_m / radius_m)), _MOST_TURRETS // len(x_m))
    if turrets < 2:
        return _ellipsoids(puffs)
    turn, size, reach = uniforms(seed, "turrets", 3, turrets, len(x_m))
    rank = np.linspace(1.0, 0.0, turrets)[:, None] ** 1.4  # 1 at the top
    wide_m = radius_m * mix(0.22, 0.5, size)
    high_m = np.minimum(wide_m, 0.55 * depth_m)
    out_m = radius_m * mix(0.8, 0.25, rank) * mix(0.6, 1.25, reach)
    bearing = 2.4 * np.arange(turrets)[:, None] + 1.5 * turn + math.tau * turn[0]
    east_m, north_m = out_m * np.cos(bearing), out_m * np.sin(bearing)
    up_m = mix(0.4 * high_m, depth_m - high_m, rank)
    tops = np.stack([x_m + east_m, y_m + north_m, z_m + up_m, wide_m, wide_m, high_m], axis=-1)
    bodies = _ellipsoids(puffs._replace(radius_m=0.68 * radius_m, depth_m=0.7 * depth_m))
    return np.vstack([bodies, tops.reshape(-1, 6)])


def _voxelised(
    ellipsoids: Floats, floor_m: float, edge_m: float, style: EdgeStyle, at_m: Vector
) -> Hero:
    """Return a hero cloud of the voxels of these ellipsoids."""
    reach = (
        1.0 - math.sqrt(style.threshold)
    ) ** -0.5  # radii: as far as merged metaballs can swell
    low_m = (ellipsoids[:, :3] - reach * ellipsoids[:, 3:]).min(axis=0)
    high_m = (ellipsoids[:, :3] + reach * ellipsoids[:, 3:]).max(axis=0)
    low_m[2] = floor_m - 0.1 * (high_m[2] - floor_m)
    size_m = high_m - low_m
    # Flat placements get flat voxels.
    layers = int(np.clip(size_m[2] / _FINEST_VOXEL_M, 16, 48))
    side_m = max(math.sqrt(size_m[0] * size_m[1] * layers / _MOST_VOXELS), _FINEST_VOXEL_M)
    across, along = np.clip(size_m[:2] / side_m, 16, _MOST_A_SIDE).astype(int).tolist()

    scale = max(edge_m / _STORM_EDGE_M, _LEAST_SCALE)
    volume = CloudVolume(size_m / scale, across, along, layers)
    volume.floor, volume.edge = (floor_m - low_m[2]) / scale, edge_m / scale
    volume.threshold = style.threshold
    shapes = (ellipsoids - (*low_m, 0.0, 0.0, 0.0)) / scale
    volume.add_primitives(np.hstack([shapes, np.tile((1.0, style.cloud_type), (len(shapes), 1))]))
    volume.voxelize()
    x_m, y_m, z_m = (low_m + at_m).tolist()
    return Hero(shape=volume.freeze(), origin_m=(x_m, y_m, z_m), scale=scale)
