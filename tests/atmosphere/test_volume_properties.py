"""Seeded properties of the volume's kernels, in boxes of any shape."""

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from acron.atmosphere import CloudVolume


def triples(one):
    return st.tuples(one, one, one)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    size_m=triples(st.floats(1, 1e5)),
    resolution=triples(st.integers(2, 19)),
    balls=st.lists(st.tuples(triples(st.floats(-1, 2)), triples(st.floats(0.01, 3))), max_size=4),
    to_light=triples(st.floats(-1, 1)),
)
def test_any_volume_is_finite_and_agrees_with_itself(size_m, resolution, balls, to_light):
    assume(np.linalg.norm(to_light) > 1e-3)
    volume = CloudVolume(size_m, *resolution)
    for centre, radii in balls:
        volume.add_ellipsoid(np.multiply(centre, size_m), np.multiply(radii, size_m))
    volume.voxelize()
    volume.update_light(to_light)
    points_m = np.random.default_rng(0).uniform(-0.5, 1.5, (200, 3)) * size_m
    distance_m, profile = volume.get_distance(points_m), volume.get_profile(points_m)
    depth = volume.get_light_depth(points_m)
    assert np.isfinite([distance_m, depth]).all()
    assert 0 <= profile.min() <= profile.max() <= 1 + 1e-12  # interpolation rounds
    assert depth.min() >= 0
    assert not (volume.is_empty() and (profile.any() or depth.any()))
    assert [volume.get_distance(point_m) for point_m in points_m[:5]] == list(distance_m[:5])
