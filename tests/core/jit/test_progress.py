import numba

from acron.core.jit.progress import watching_compiles


def test_a_compile_is_seen_only_within_the_block():
    with watching_compiles() as earlier:
        pass
    with watching_compiles() as is_compiling:
        assert not is_compiling()
        numba.njit(lambda: 1)()
        assert is_compiling()
    assert not earlier()
