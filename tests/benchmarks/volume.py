"""Time the cloud volume's kernels beside `edt.sdf` and a copy: python tests/benchmarks/volume.py

Arguments are voxels a side (default: 128 256). Each figure is the best of several turns.
"""

import sys
import time

import edt
import numpy as np
from scipy.ndimage import distance_transform_edt

from acron.atmosphere import CloudVolume, atlas
from acron.atmosphere.light_sweep import sweep_light
from acron.atmosphere.voxels.cumulonimbus import storm_layout


def best_ms(work, turns):
    times_s = []
    for _ in range(turns):
        start_s = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - start_s)
    return 1000 * min(times_s)


def storm(side):
    layout = storm_layout(11_000, 5_000, (12, 5), 1.0, 14_000, seed=3)
    volume = CloudVolume(layout.size_m, side, side, side)
    volume.floor, volume.edge = layout.floor_m, layout.edge_m
    for ball in layout.balls:
        volume.add_ellipsoid(ball[0:3], ball[3:6], ball[6], ball[7])
    volume.voxelize()
    return volume


def report_voxelize(volume):
    distance_m = volume.freeze().distance_m
    inside, sides_m = distance_m < 0, volume.voxel_size[::-1]
    ours_ms = best_ms(volume.voxelize, 15)
    edt_ms = best_ms(lambda: edt.sdf(inside, anisotropy=sides_m, parallel=2), 3)
    print(f"  voxelize {ours_ms:.1f} ms, edt.sdf {edt_ms:.1f} ms: {edt_ms / ours_ms:.1f}x as fast")
    if inside.size <= 256**3:  # scipy takes 50 bytes a voxel
        scipy_m = distance_transform_edt(~inside, sides_m) - distance_transform_edt(inside, sides_m)
        print(
            f"  at most {np.abs(distance_m - scipy_m).max() / max(sides_m):.3f} voxels from scipy"
        )


def report_light(volume):
    shape = volume.freeze()
    depth_m = np.ones(shape.profile.shape, np.float32)
    copy_ms = best_ms(depth_m.copy, 20)
    print(f"  copy {copy_ms:.2f} ms")
    for axis, name in enumerate("xyz"):
        for sign in (1, -1):
            voxels = np.roll([sign, 0.4, 0.55], axis)
            arguments = shape.profile, volume.voxel_size, voxels * volume.voxel_size, depth_m
            sweep_ms = best_ms(lambda arguments=arguments: sweep_light(*arguments), 20)
            print(
                f"  sweep from {sign:+d} {name} {sweep_ms:.2f} ms: {sweep_ms / copy_ms:.2f} copies"
            )
    print(f"  light_texels {best_ms(lambda: atlas.light_texels(depth_m), 10):.2f} ms")
    print(f"  shape_texels {best_ms(lambda: atlas.shape_texels(shape), 10):.2f} ms")


if __name__ == "__main__":
    for side in map(int, sys.argv[1:] or (128, 256)):
        volume = storm(side)
        print(f"{side} voxels a side, {volume.get_num_primitives()} metaballs")
        report_voxelize(volume)
        report_light(volume)
