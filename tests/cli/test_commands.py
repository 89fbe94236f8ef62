"""The commands that need no window, run as a user runs them."""

import json
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image

import acron

SMALL = ("--size", "160x90", "--quality", "low")
on_mesa = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's display and driver")


def test_help_loads_nothing_heavy(run_acron):
    status, output, imports = run_acron("--help", PYTHONPROFILEIMPORTTIME="1")
    assert status == 0
    assert all(command in output for command in ("fly", "shot", "bench"))
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "click" in loaded
    assert loaded.isdisjoint({"numba", "numpy", "panda3d", "pydantic", "PIL"})


def test_version(run_acron):
    assert run_acron("--version") == (0, f"acron, version {acron.__version__}\n", "")


def test_the_same_shot_twice_gives_the_same_bytes(run_acron, tmp_path):
    for name in "ab":
        status, _, errors = run_acron(
            "shot", "-o", f"{name}.png", "--buffers", f"{name}.npz", "--at", "15:40", *SMALL
        )
        assert status == 0, errors
    for suffix in ("png", "npz"):
        assert (tmp_path / f"a.{suffix}").read_bytes() == (tmp_path / f"b.{suffix}").read_bytes()
    picture = np.asarray(Image.open(tmp_path / "a.png"))
    assert picture.shape == (90, 160, 3)
    assert picture.std() > 10
    assert (picture.max(axis=-1) > 0).mean() > 0.99


def test_the_buffers_hold_the_geometry_of_the_camera_asked_for(run_acron, tmp_path):
    status, _, errors = run_acron(
        *("shot", "fair", "-o", "sky.png", "--buffers", "sky.npz", "--set", "terrain.kind=flat"),
        *("--camera", "-50,20,100,45,-10", "--fov", "60", *SMALL),
    )
    assert status == 0, errors
    buffers = np.load(tmp_path / "sky.npz")
    assert buffers["radiance"].shape == (90, 160, 3)
    assert buffers["cloud_opacity"].shape == (90, 160)
    assert np.isinf(buffers["depth_m"][0]).all()
    # The middle of the bottom row looks down by the pitch and all but half the field of view.
    down = np.radians(10) + np.arctan(np.tan(np.radians(30)) * 89 / 90)
    assert buffers["depth_m"][-1, 80] == pytest.approx(100 / np.sin(down), rel=0.01)


@on_mesa
def test_with_no_display_a_picture_is_saved_beside_earlier_ones(run_acron, tmp_path):
    (tmp_path / "acron-001.png").write_text("kept")
    status, output, errors = run_acron(*SMALL)
    assert status == 0, errors
    assert "No display" in errors
    assert "acron-002.png" in output
    assert (tmp_path / "acron-001.png").read_text() == "kept"
    assert Image.open(tmp_path / "acron-002.png").size == (160, 90)


@on_mesa
@pytest.mark.parametrize(
    "old_driver",
    [
        {"MESA_GL_VERSION_OVERRIDE": "2.1"},
        {"MESA_GL_VERSION_OVERRIDE": "3.2", "MESA_GLSL_VERSION_OVERRIDE": "150"},
    ],
    ids=["2.1", "3.2"],
)
def test_an_old_driver_gets_one_clear_message(run_acron, tmp_path, old_driver):
    status, _, errors = run_acron(
        "shot", "-o", "sky.png", *SMALL, LIBGL_ALWAYS_SOFTWARE="1", **old_driver
    )
    assert status == 1
    assert "Traceback" not in errors
    assert "3.3" in errors.splitlines()[-1]
    assert not list(tmp_path.iterdir())


def test_bench_prints_one_object_a_view(run_acron):
    status, output, errors = run_acron(
        *("bench", "--view", "among", "--view", "storm", "--frames", "5", "--json", *SMALL),
        patches={
            "acron.viewer.bench.yardstick._TIMED_FRAMES": 1,
            "acron.viewer.bench.fidelity._STOPS": (100,),
        },
    )
    assert status == 0, errors
    timings = [json.loads(line) for line in output.splitlines()]
    assert [timing["view"] for timing in timings] == ["among", "storm"]
    for timing in timings:
        assert timing["quality"] == "low"
        assert 0 < timing["median_ms"] <= timing["p99_ms"]
        assert timing["median_yardsticks"] * timing["yardstick_ms"] == pytest.approx(
            timing["median_ms"]
        )
        assert timing["times_peer"] is None  # the peer was timed at another size
        assert len(timing["pass_ms"]) > 1
        if find_spec("flip_evaluator"):
            assert 0 < timing["flip_error"] < 0.3
        else:
            assert timing["flip_error"] is None
