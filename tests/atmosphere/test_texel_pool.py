"""Whatever shapes come and go, each living one finds its own texels in the pool."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from acron.atmosphere.texel_pool import TexelPool


class Shape:
    def __init__(self, size, value):
        self.texels, self.packings = np.full(size, value, np.uint8), 0


def pack(shape):
    shape.packings += 1
    return shape.texels


def holds(located, shapes):
    buffer, spans = located
    pairs = zip(spans, shapes, strict=True)
    return all(np.array_equal(buffer[span], shape.texels) for span, shape in pairs)


def churn(pool, seed, shared=()):
    random, shapes = np.random.default_rng(seed), []
    for step in range(400):
        before, earlier = pool.locate(shapes), list(shapes)
        shapes = [shape for shape in shapes if random.random() < 0.9]
        shapes.append(Shape(random.integers(1, 300), step % 256))
        assert holds(pool.locate([*shared, *shapes]), [*shared, *shapes])
        assert holds(before, earlier)
    return shapes


def test_each_shape_is_packed_once_and_earlier_buffers_stay_right():
    assert {shape.packings for shape in churn(TexelPool(pack, least_bytes=16), 0)} == {1}


def test_threads_may_share_a_pool_and_its_shapes():
    pool, shared = TexelPool(pack, least_bytes=16), [Shape(99, 7), Shape(5, 8)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda seed: churn(pool, seed, shared), range(4)))


def test_a_shape_that_is_rebuilt_every_frame_never_moves_the_others():
    pool, storm = TexelPool(pack, least_bytes=1000), Shape(500, 1)
    first, _ = pool.locate([storm])
    for frame in range(100):
        shapes = [storm, Shape(200, frame)]
        assert pool.locate(shapes)[0] is first
    assert not first.flags.writeable


def test_the_buffer_shrinks_after_its_shapes_are_gone():
    pool = TexelPool(pack, least_bytes=16)
    assert pool.locate([Shape(10_000, 1)])[0].size >= 10_000
    assert pool.locate([Shape(10, 2)])[0].size < 100
