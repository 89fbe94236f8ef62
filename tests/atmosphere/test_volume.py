import math
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from panda3d.core import LPoint3f, LVector3f
from scipy.ndimage import distance_transform_edt

from acron.atmosphere import CloudVolume, Deck, WeatherField
from acron.atmosphere.volume import VoxelBuffers
from acron.core.errors import InputError

CENTRE_M = np.array([2030.0, 1977.0, 1910.0])


def centres_m(volume):
    voxels = np.stack(np.indices(volume.resolution[::-1])[::-1], axis=-1)
    return (voxels + 0.5) * volume.voxel_size


def ball(radius_m=1000.0, resolution=(40, 40, 40), **settings):
    volume = CloudVolume((4000, 4000, 4000), *resolution)
    for name, value in settings.items():
        setattr(volume, name, value)
    volume.add_sphere(CENTRE_M, radius_m)
    volume.voxelize()
    return volume


def jumble(seed):
    random = np.random.default_rng(seed)
    resolution = random.integers(6, 45, 3)
    volume = CloudVolume(
        resolution * (100 if seed % 2 else random.uniform(30, 100, 3)), *resolution
    )
    volume.floor = random.uniform(0, 0.4) * volume.size[2]
    balls = [
        (random.random(3) * volume.size, random.uniform(60, 450, 3), *random.uniform(0.3, 1, 2))
        for _ in range(random.integers(4, 25))
    ]
    for arguments in balls:
        volume.add_ellipsoid(*arguments)
    volume.voxelize()
    return volume, balls


def voxels_from_scipy(volume):
    distance_m, sides_m = volume.freeze().distance_m, volume.voxel_size[::-1]
    inside = distance_m < 0
    scipy_m = distance_transform_edt(~inside, sides_m) - distance_transform_edt(inside, sides_m)
    return np.abs(distance_m - scipy_m).max() / max(sides_m)


def light_at(angle_deg):
    return math.sin(math.radians(angle_deg)), 0.0, math.cos(math.radians(angle_deg))


@pytest.mark.parametrize("resolution", [(40, 40, 40), (53, 40, 70)])
@pytest.mark.parametrize("threshold", [0.1, 0.25, 0.6])
def test_a_sphere_has_its_true_distance_and_a_smooth_profile(resolution, threshold):
    volume = ball(resolution=resolution, threshold=threshold, edge=300)
    true_m = np.linalg.norm(centres_m(volume) - CENTRE_M, axis=-1) - 1000
    shape = volume.freeze()
    error_m = np.abs(shape.distance_m - true_m)
    assert error_m.max() < 20
    assert error_m[true_m < 0].max() < 6
    np.testing.assert_allclose(shape.profile / 255, np.clip(-true_m / 300, 0, 1), atol=0.02)
    assert volume.get_occupied() == pytest.approx(np.count_nonzero(true_m < 0), rel=0.01)
    assert volume.cloud_base == pytest.approx(CENTRE_M[2] - 1000, abs=10)
    assert volume.cloud_top == pytest.approx(CENTRE_M[2] + 1000, abs=10)


@pytest.mark.parametrize("seed", range(30))
def test_distances_are_within_a_voxel_of_scipys(seed):
    assert voxels_from_scipy(jumble(seed)[0]) <= 1 + 1e-6


@pytest.mark.parametrize("seed", range(4))
def test_envelope_and_type_follow_the_summed_field(seed):
    volume, balls = jumble(seed)
    points_m, shape = centres_m(volume), volume.freeze()
    fields = np.array(
        [
            4 * weight * np.maximum(1 - (((points_m - at) / radii) ** 2).sum(-1) / 2, 0) ** 4
            for at, radii, weight, _ in balls
        ]
    )
    total = fields.sum(axis=0)
    inside = (total > 0.25) & (points_m[..., 2] >= volume.floor)
    assert inside.any()
    np.testing.assert_array_equal(shape.distance_m < 0, inside)
    types = np.array([arguments[3] for arguments in balls]) @ fields[:, inside] / total[inside]
    np.testing.assert_allclose(shape.cloud_type[inside], 255 * types, atol=0.51)


def test_near_balls_merge_but_keep_their_crease():
    volume = CloudVolume((4000, 2000, 2000), 80, 40, 40)
    for x_m in (1480, 2520):
        volume.add_sphere((x_m, 1000, 1000), 500)
    volume.voxelize()
    assert volume.is_inside((2000, 1000, 1000))
    assert not volume.is_inside((2000, 1000, 1200))


def test_a_thin_ball_keeps_its_type_out_to_its_skin():
    volume = CloudVolume((4000, 4000, 1000), 40, 40, 10)
    volume.add_ellipsoid((2000, 2000, 530), (1500, 1500, 110), cloud_type=1.0)
    volume.voxelize()
    points_m = np.random.default_rng(0).random((20_000, 3)) * volume.size
    assert volume.get_cloud_type(points_m[volume.is_inside(points_m)]).min() > 0.999


@pytest.mark.parametrize("floor_m", [1500, 1520, 1550, 1551, 1649.9])
def test_the_floor_is_flat_at_its_exact_height(floor_m):
    volume = ball(floor=floor_m, origin=(0, 0, 700))
    heights_m = np.linspace(floor_m - 400, floor_m + 400, 33)
    for x_m in (1800, 2030, 2222):
        points_m = [(x_m, 2000, 700 + z_m) for z_m in heights_m]
        np.testing.assert_allclose(volume.get_distance(points_m), floor_m - heights_m, atol=0.5)
    assert volume.cloud_base == pytest.approx(700 + floor_m, abs=0.5)
    assert ball(floor=3500).is_empty()
    assert ball(floor=1e6).is_empty()


def test_queries_are_in_the_air_frame():
    volume = ball(anchor=CENTRE_M)
    volume.center = LPoint3f(-50_000, 20_000, 3000)
    assert volume.origin == pytest.approx(np.array([-50_000, 20_000, 3000]) - CENTRE_M)
    assert volume.get_center() == pytest.approx((-50_000, 20_000, 3000))
    assert volume.is_inside(volume.center) is True
    assert volume.get_profile(volume.center) == pytest.approx(1)
    assert volume.get_profile((-50_000, 20_000, 3750)) == pytest.approx(0.5, abs=0.02)
    assert volume.get_distance((-48_500, 20_000, 3000)) == pytest.approx(500, abs=10)
    assert volume.cloud_top == pytest.approx(4000, abs=10)


def test_outside_the_box_there_is_nothing_and_distance_is_a_lower_bound():
    volume = CloudVolume((1000, 1000, 1000), 10, 10, 10)
    volume.add_sphere((0, 500, 500), 400, cloud_type=1)
    volume.voxelize()
    volume.update_light((1, 0, 0))
    assert volume.get_distance((-30, 500, 500)) == pytest.approx(30)
    assert 2000 <= volume.get_distance((3000, 500, 500)) <= 2600
    for query in (volume.get_profile, volume.get_cloud_type, volume.get_light_depth):
        assert query((30, 500, 500)) > 0.9
        assert query((-30, 500, 500)) == 0


def test_an_empty_volume_and_a_full_one():
    volume = CloudVolume((300, 400, 1200), 2, 3, 512)
    for _ in range(2):  # before any build, and after one of nothing
        assert volume.is_empty()
        assert volume.get_distance((10, 10, 10)) == pytest.approx(1300)
        assert volume.update_light((1, 1, 1))
        assert volume.get_light_depth((10, 10, 10)) == volume.cloud_top == volume.cloud_base == 0
        volume.voxelize()
    volume.add_sphere((0, 0, 0), 1e5)
    volume.voxelize()
    assert volume.get_occupied() == 2 * 3 * 512
    assert (volume.cloud_base, volume.cloud_top) == (0, 1200)
    assert volume.freeze().profile.min() == 255


def test_the_default_edge_follows_the_box():
    edges_m = [CloudVolume((9000, 9000, side_m), 2, 2, 2).edge for side_m in (500, 2400, 8000)]
    assert edges_m == [150, 300, 600]


def test_voxels_change_only_at_a_build_or_a_resize():
    volume = ball()
    shape, version = volume.freeze(), volume.shape_version
    assert volume.add_sphere((500, 500, 500), 300) == 1
    volume.clear_primitives()
    assert volume.get_num_primitives() == 0
    assert volume.freeze() is shape
    assert not volume.is_empty()
    volume.voxelize()
    assert volume.is_empty()
    assert volume.freeze().version == volume.shape_version == version + 1
    assert shape.distance_m.min() < -900
    assert not shape.distance_m.flags.writeable

    volume = ball()
    volume.update_light((0, 0, 1))
    volume.size = (8000, 4000, 4000)
    assert volume.is_empty()
    assert volume.get_light_depth(CENTRE_M) == 0
    assert volume.voxel_size == (200, 100, 100)
    volume.voxelize()
    assert volume.is_inside(CENTRE_M)


def test_shared_buffers_change_nothing_and_a_rebuild_allocates_little():
    buffers, large, small = VoxelBuffers(), ball(resolution=(128, 100, 200)), jumble(3)[0]
    expected_m = small.freeze().distance_m
    large.voxelize(buffers)
    capacity = buffers.nbytes
    tracemalloc.start()
    small.voxelize(buffers)
    large.voxelize(buffers)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    np.testing.assert_array_equal(small.freeze().distance_m, expected_m)
    assert buffers.nbytes == capacity
    assert peak_bytes < large.freeze().profile.nbytes


def test_volumes_build_alike_on_several_threads():
    with ThreadPoolExecutor(3) as pool:
        built = list(pool.map(lambda _: jumble(6)[0].freeze().distance_m, range(6)))
    for distance_m in built:
        np.testing.assert_array_equal(distance_m, built[0])


def test_light_depth_is_the_cloud_towards_the_light():
    volume = ball(edge=400)
    assert volume.update_light(LVector3f(3, 0, 4))
    assert volume.get_light_dir() == pytest.approx((0.6, 0, 0.8))
    radius_m = 1000 * volume.expected_density((np.arange(1000) + 0.5) / 400).mean()
    way = np.array([0.6, 0, 0.8])
    assert volume.get_light_depth(CENTRE_M) == pytest.approx(radius_m, rel=0.03)
    assert volume.get_light_depth(CENTRE_M - 1200 * way) == pytest.approx(2 * radius_m, rel=0.05)
    assert volume.get_light_depth(CENTRE_M + 1200 * way) == 0


def test_the_light_is_swept_again_in_slices_once_it_has_moved():
    volume, shaded_m = ball(), CENTRE_M - (900, 0, 1500)
    assert volume.update_light(light_at(0), max_slices=1)  # a new shape is swept at once
    before_m = volume.get_light_depth(shaded_m)
    assert not volume.update_light(light_at(0.4))
    for angle_deg in (20, 20.5, 21):
        assert not volume.update_light(light_at(angle_deg), max_slices=10)
        assert (volume.light_version, volume.get_light_depth(shaded_m)) == (1, before_m)
    assert volume.update_light(light_at(21.9), max_slices=10)
    assert volume.light_version == 2
    assert volume.get_light_dir() == pytest.approx(light_at(20))
    assert volume.get_light_depth(shaded_m) > before_m + 500


def test_a_sweep_starts_over_for_a_runaway_light_or_a_new_shape():
    volume = ball()
    volume.update_light(light_at(0))
    assert not volume.update_light(light_at(10), max_slices=30)
    assert not volume.update_light(light_at(12.1), max_slices=30)
    assert volume.update_light(light_at(12.1), max_slices=30)
    assert volume.get_light_dir() == pytest.approx(light_at(12.1))
    assert not volume.update_light(light_at(30), max_slices=30)
    volume.clear_primitives()
    volume.voxelize()
    assert volume.update_light(light_at(30), max_slices=1)
    assert volume.get_light_depth(CENTRE_M) == 0


def test_a_cumulonimbus_stands_on_its_anchor_and_fits_its_box():
    storm = CloudVolume.make_cumulonimbus(9000, 3500, (15, 0), 1.0, 9000, seed=4)
    storm.center = (0, 0, 1200)
    assert storm.cloud_base == pytest.approx(1200, abs=1)
    assert 9000 < storm.cloud_top - 1200 < 1.2 * 9000
    assert storm.is_inside((0, 0, 1300))
    shape = storm.freeze()
    inside = shape.distance_m < 0
    assert np.count_nonzero(inside[1:-1, 1:-1, 1:-1]) == storm.get_occupied()
    anvil_m = centres_m(storm)[inside & (shape.cloud_type > 240)] + storm.origin
    assert anvil_m[:, 0].mean() > 2000
    assert anvil_m[:, 2].min() > 1200 + 4500
    assert voxels_from_scipy(storm) <= 1 + 1e-6


@pytest.mark.parametrize(("depth", "body_radius"), [(100, 10), (100, 50_000), (30_000, 3000)])
def test_storms_at_the_limits_still_hold_cloud(depth, body_radius):
    assert not CloudVolume.make_cumulonimbus(depth, body_radius, (30, 0), anvil=1.0).is_empty()


def test_the_seed_alone_picks_a_storms_shape():
    one, again, other = (
        CloudVolume.make_cumulonimbus(3000, 1500, seed=seed).freeze().profile for seed in (1, 1, 2)
    )
    assert np.array_equal(one, again)
    assert not np.array_equal(one, other)


def test_a_volume_built_from_the_field_holds_the_layers_envelope():
    field = WeatherField(seed=3)
    field.update(0.0, Deck(0.4, 1200.0, 1300.0, 0.0, (0.0, 0.0)), (), ())
    volume = CloudVolume((9000, 8000, 2000), 75, 64, 24)
    volume.build_from_field(field, (-3000, 500, 1000))
    assert volume.origin == (-3000, 500, 1000)
    air_m = centres_m(volume) + volume.origin
    envelope_m, _ = field.envelope(air_m[0, 0, :, 0], air_m[0, :, 0, 1], air_m[:, 0, 0, 2])
    assert volume.get_occupied() > 1000
    np.testing.assert_array_equal(volume.freeze().distance_m < 0, envelope_m < 0)
    assert voxels_from_scipy(volume) <= 1 + 1e-6


@pytest.mark.parametrize(
    ("name", "misuse"),
    [
        ("nx", lambda v: CloudVolume((1, 1, 1), 1, 2, 2)),
        ("nz", lambda v: CloudVolume((1, 1, 1), 2, 2, 513)),
        ("ny", lambda v: CloudVolume((1, 1, 1), 2, 2.5, 2)),
        ("size", lambda v: v.set_size((1, 0, 1))),
        ("size", lambda v: v.set_size((1, 1))),
        ("origin", lambda v: v.set_origin((0, math.inf, 0))),
        ("center", lambda v: v.add_sphere("abc", 1)),
        ("radius", lambda v: v.add_sphere((0, 0, 0), -1)),
        ("radii", lambda v: v.add_ellipsoid((0, 0, 0), (1, math.nan, 1))),
        ("weight", lambda v: v.add_sphere((0, 0, 0), 1, weight=-1)),
        ("cloud_type", lambda v: v.add_sphere((0, 0, 0), 1, cloud_type=2)),
        ("threshold", lambda v: v.set_threshold(1)),
        ("edge", lambda v: v.set_edge(-1)),
        ("floor", lambda v: v.set_floor(math.nan)),
        ("point", lambda v: v.get_distance((0, math.nan, 0))),
        ("point", lambda v: v.get_profile((0, 0))),
        ("to_light", lambda v: v.update_light((0, 0, 0))),
        ("max_slices", lambda v: v.update_light((0, 0, 1), -1)),
        ("depth", lambda v: v.make_cumulonimbus(0, 1000)),
        ("body_radius", lambda v: v.make_cumulonimbus(12_000, 100)),
        ("shear", lambda v: v.make_cumulonimbus(5000, 1000, (1, 2, 3))),
        ("anvil", lambda v: v.make_cumulonimbus(5000, 1000, anvil=1.5)),
    ],
)
def test_bad_input_is_refused_by_name(name, misuse):
    with pytest.raises(InputError, match=name):
        misuse(CloudVolume((100, 100, 100), 2, 2, 2))


def test_extreme_balls_leave_the_voxels_finite():
    volume = CloudVolume((1e-3, 1e7, 50), 17, 3, 5)
    volume.add_sphere((1e12, -1e12, 0), 1e-3, weight=1e6)
    volume.add_ellipsoid((0, 0, 25), (1e12, 3e6, 1e-3), weight=1e6)
    volume.add_sphere((0, 0, 0), 1e12, weight=0)
    volume.voxelize()
    volume.update_light((1e-300, 1e-200, 0))
    assert volume.get_occupied() == 17
    assert np.isfinite(volume.freeze().distance_m).all()
    assert np.isfinite(volume.get_light_depth((0, 1e6, 25)))


def test_primitives_and_voxels_pass_from_one_volume_to_another():
    first, second = (CloudVolume((900, 800, 700), 18, 16, 14) for _ in range(2))
    first.add_sphere((300, 400, 350), 200, cloud_type=1)
    first.add_ellipsoid((600, 400, 300), (250, 150, 100), weight=2)
    first.voxelize()
    shape = first.freeze()
    second.load_voxels(shape.distance_m, shape.profile, shape.cloud_type)
    assert second.get_occupied() == first.get_occupied() > 0
    second.add_primitives(first.get_primitives())
    second.voxelize()
    assert (second.freeze().distance_m == shape.distance_m).all()

    with pytest.raises(InputError, match="radii"):
        second.add_primitives([(0, 0, 0, 1, 0, 1, 1, 0)])
    with pytest.raises(InputError, match="balls"):
        second.add_primitives([1, 2, 3])
    with pytest.raises(InputError, match="voxels"):
        second.load_voxels(shape.distance_m[1:], shape.profile, shape.cloud_type)
