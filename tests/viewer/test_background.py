"""The second process that compiles kernels on a first start."""

from acron.render.warmup import compile_kernels
from acron.viewer.background import start_precompiling


def test_the_precompiler_runs_to_its_end():
    compile_kernels()  # here a failure has a traceback, and the process then finds a full cache
    with start_precompiling.__wrapped__() as process:
        assert process.wait(120) == 0


def test_the_precompiler_ends_with_the_viewer_and_does_not_compile_on(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    with start_precompiling.__wrapped__() as process:
        process.stdin.close()
        assert process.wait(60) == 0
    assert not list(tmp_path.rglob("*.nbc"))
