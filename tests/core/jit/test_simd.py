"""Each operation's compiled form agrees with its NumPy body."""

import numba
import numpy as np
import pytest

from acron.core.jit import simd


def arithmetic(values, out):
    a, b = simd.load(values, 3), simd.load(values, 40)
    rows = simd.truncate(a * 5.0)
    results = (
        (a + b) * (1.0 - a) / (b + 2.0) - 3,
        simd.minimum(a, b) + simd.maximum(a, 0.5) * simd.sqrt(b),
        simd.where_less(a, b, simd.lane_indices(), -1.0),
        simd.shift(a, b, 3) + simd.shift(0.0, a, 8),
        simd.broadcast_last(a) + simd.broadcast(simd.horizontal_min(b)),
        simd.broadcast(simd.mask_less(a, b)),
        simd.broadcast(simd.first_lane(simd.mask_less(a, 0.3))),
        simd.look_up(values, b * 60.0),
        simd.gather(values, rows, 11, b * 9.0, 2),
    )
    for row, result in enumerate(results):
        simd.store(out, row * simd.WIDTH, result)


def copy_run(source, target, step, count):
    simd.store_run(target, 25, -step, count, simd.load_run(source, 20, step, count) + 1.5)


def turn(source, source_rows, target, target_rows):
    simd.transpose_tile(source, source_rows, target, target_rows)


def test_arithmetic_and_shuffles():
    values = np.random.default_rng(1).random(64, np.float32)
    plain, compiled = np.zeros((2, 9, simd.WIDTH), np.float32)
    arithmetic(values, plain)
    numba.njit(arithmetic)(values, compiled)
    np.testing.assert_allclose(compiled, plain, rtol=1e-6)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_runs_touch_only_their_own_values(dtype):
    source, compiled_copy = np.arange(150, 200).astype(dtype), numba.njit(copy_run)
    for step in (1, -1):
        for count in (1, 7, 16, 30):
            plain, compiled = np.zeros((2, 50), dtype)
            copy_run(source, plain, step, count)
            compiled_copy(source, compiled, step, count)
            np.testing.assert_array_equal(compiled, plain)
            assert np.count_nonzero(compiled) == min(count, 16)


def test_a_tile_is_transposed_within_the_rows_that_exist():
    source, compiled_turn = np.arange(320, dtype=np.float32).reshape(16, 20), numba.njit(turn)
    for have, want in ((16, 16), (5, 99), (16, 3)):
        plain, compiled = np.zeros((2, 16, 16), np.float32)
        turn(source, (2, 20, have), plain, (0, 16, want))
        compiled_turn(source, (2, 20, have), compiled, (0, 16, want))
        np.testing.assert_array_equal(compiled, plain)
        np.testing.assert_array_equal(compiled[:want, :have], source[:have, 2:18].T[:want])
