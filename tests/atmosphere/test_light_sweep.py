import numpy as np
import pytest
from scipy.ndimage import gaussian_filter, map_coordinates

from acron.atmosphere.density import expected_density
from acron.atmosphere.light_sweep import LightSweep, sweep_light
from acron.core.errors import InputError

SIDES_M = np.array([100.0, 80.0, 50.0])
SHAPE = (22, 30, 37)
# Each main axis, from either end, with every mix of signs on the other two.
OBLIQUE = [
    tuple(np.roll([main, 0.35 * second, 0.6 * third], axis) * SIDES_M)
    for axis in range(3)
    for main in (1, -1)
    for second in (1, -1)
    for third in (1, -1)
]


def swept(profile, to_light, wrap=False):
    depth_m = np.full(profile.shape, np.nan, np.float32)
    sweep_light(profile, SIDES_M, to_light, depth_m, wrap=wrap)
    return depth_m


def cumuli(wrap):
    noise = gaussian_filter(np.random.default_rng(2).normal(size=SHAPE), 4, mode="wrap")
    profile = np.clip(0.45 + 0.3 * noise / noise.std(), 0, 1)
    for axis in (0,) if wrap else (0, 1, 2):
        fade = np.hanning(SHAPE[axis]) ** 0.5
        profile = np.moveaxis(np.moveaxis(profile, axis, 2) * fade, 2, axis)
    return np.round(255 * profile).astype(np.uint8)


def ray_integrals(profile, to_light, voxels, wrap, step_m=15.0, length_m=9000.0):
    way = (np.array(to_light) / np.linalg.norm(to_light) / SIDES_M)[::-1]
    points = voxels.T[:, :, None] + way[:, None, None] * np.arange(step_m / 2, length_m, step_m)
    density = map_coordinates(expected_density(profile / 255), points, order=1, mode="grid-wrap")
    for axis in (0,) if wrap else (0, 1, 2):
        density *= (points[axis] > -0.5) & (points[axis] < profile.shape[axis] - 0.5)
    return density.sum(axis=1) * step_m


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("sign", [1, -1])
def test_along_an_axis_it_is_a_running_sum(axis, sign):
    profile = np.random.default_rng(0).integers(0, 256, SHAPE, np.uint8)
    steps_m = np.moveaxis(expected_density(profile / 255) * SIDES_M[axis], 2 - axis, 0)[::-sign]
    expected_m = np.moveaxis((steps_m.cumsum(axis=0) - steps_m / 2)[::-sign], 0, 2 - axis)
    depth_m = swept(profile, 7 * sign * np.eye(3)[axis])
    np.testing.assert_allclose(depth_m, expected_m, rtol=1e-5, atol=1e-3)


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("to_light", OBLIQUE)
def test_it_matches_rays_marched_one_by_one(to_light, wrap):
    profile = cumuli(wrap)
    voxels = np.random.default_rng(1).integers(0, SHAPE, (150, 3))
    expected_m = ray_integrals(profile, to_light, voxels, wrap)
    error_m = np.abs(swept(profile, to_light, wrap)[tuple(voxels.T)] - expected_m)
    # The sweep's repeated interpolation blurs a shadow a little.
    assert error_m.mean() < 0.08 * expected_m.mean()
    assert error_m.max() < 0.15 * expected_m.max()


@pytest.mark.parametrize("elevation_deg", [80, 30, 10, 3, -3, -45])
@pytest.mark.parametrize("azimuth_deg", [0, 20, 90, 130, 250])
def test_an_endless_slab_is_as_deep_as_its_slant(elevation_deg, azimuth_deg):
    up, around = np.radians([elevation_deg, azimuth_deg])
    to_light = np.cos(up) * np.sin(around), np.cos(up) * np.cos(around), np.sin(up)
    below_m = (np.arange(SHAPE[0]) + 0.5) * SIDES_M[2]
    slant_m = (below_m[::-1] if up > 0 else below_m) / abs(np.sin(up)) * expected_density(1.0)
    depth_m = swept(np.full(SHAPE, 255, np.uint8), to_light, wrap=True)
    np.testing.assert_allclose(depth_m, np.broadcast_to(slant_m[:, None, None], SHAPE), rtol=2e-3)


@pytest.mark.parametrize("axis", range(2))
def test_light_that_enters_by_a_side_wall_starts_there(axis):
    to_light = np.array([0.0, 0.0, 1.0])
    to_light[axis] = -0.9 * SIDES_M[axis] / SIDES_M[2]
    depth_m = np.moveaxis(swept(np.full(SHAPE, 255, np.uint8), to_light)[0], 1 - axis, 0)
    path_m = (np.arange(8) + 0.5) * SIDES_M[axis] * np.linalg.norm(to_light) / -to_light[axis]
    np.testing.assert_allclose(depth_m[:8, 5], path_m * expected_density(1.0), rtol=1e-4)


@pytest.mark.parametrize("to_light", [(1, 0.4, 0.02), (-0.3, 1, -0.01), (1, 0, 0), (0.5, -1, 0)])
def test_a_periodic_volume_has_no_seam_even_under_level_light(to_light):
    profile = cumuli(wrap=True)
    depth_m = swept(profile, to_light, wrap=True)
    moved_m = swept(np.roll(profile, (11, 20), (1, 2)), to_light, wrap=True)
    assert np.isfinite(depth_m).all()
    np.testing.assert_allclose(moved_m, np.roll(depth_m, (11, 20), (1, 2)), rtol=2e-3, atol=0.01)


@pytest.mark.parametrize("axis", range(3))
def test_a_sweep_in_parts_equals_a_whole_one(axis):
    profile, to_light = cumuli(wrap=False), OBLIQUE[8 * axis + 5]
    depth_m = np.full(SHAPE, np.nan, np.float32)
    sweep = LightSweep(profile, SIDES_M, to_light, depth_m)
    calls = 1
    while not sweep.advance(4):
        assert np.isnan(depth_m).any()
        calls += 1
    assert calls == -(-SHAPE[2 - axis] // 4)
    np.testing.assert_array_equal(depth_m, swept(profile, to_light))


def test_arrays_that_the_kernel_would_overrun_are_refused():
    profile, depth_m = np.zeros(SHAPE, np.uint8), np.zeros(SHAPE, np.float32)
    for bad_m in (depth_m[1:], depth_m.astype(float), depth_m[::-1]):
        with pytest.raises(InputError, match="depth_m"):
            sweep_light(profile, SIDES_M, (0, 0, 1), bad_m)
    with pytest.raises(InputError, match="profile"):
        sweep_light(depth_m, SIDES_M, (0, 0, 1), depth_m)
    with pytest.raises(InputError, match="max_slices"):
        LightSweep(profile, SIDES_M, (0, 0, 1), depth_m).advance(-5)
