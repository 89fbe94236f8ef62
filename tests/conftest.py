import os
import signal

import pytest

# Longest first. Workers take whole files in this order, and the short rest lets them end together.
SLOW = (
    "tests/truth/",
    "tests/screenshots/test_screenshots.py",
    "tests/render/test_truth.py",
    "tests/render/test_weather.py",
    "tests/render/test_shader_variants.py",
    "tests/cli/test_window.py",
    "tests/docs/test_blocks.py",
    "tests/cli/test_commands.py",
    "tests/scenario/test_any_scenario.py",
    "tests/test_soak.py",
    "tests/examples/",
    "tests/viewer/scenery/",
    "tests/render/",
    "tests/viewer/",
)


def pytest_configure():
    # Idle BLAS threads spin, for half a second in each program that a test starts.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ.pop("ACRON_KEYS", None)
    # A shell's background job ignores Ctrl+C, and so would the programs that tests send it to.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    def rank(item):
        return next((at for at, path in enumerate(SLOW) if item.nodeid.startswith(path)), len(SLOW))

    items.sort(key=rank)


@pytest.fixture(scope="session")
def _show_base():
    from acron.viewer.display import open_headless

    base = open_headless((640, 360))
    yield base
    base.destroy()


@pytest.fixture(scope="module")
def base(_show_base):
    """The one ShowBase of a test run: headless, 640x360. Leave it as you found it.

    Only the camera's pose and lens are put back, after each file.
    """
    base = _show_base
    pose, lens = base.camera.get_transform(), base.camLens.make_copy()
    yield base
    base.camera.set_transform(pose)
    base.cam.node().set_lens(lens)
    base.camLens = lens


def _refuse_skip(report):
    """With ACRON_NO_SKIPS=1 a skip fails, so that a missing tool cannot hide a test in CI."""
    if report.skipped and os.environ.get("ACRON_NO_SKIPS") == "1":
        report.outcome = "failed"
        report.longrepr = f"ACRON_NO_SKIPS=1 allows no skip: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _refuse_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _refuse_skip((yield))


def pytest_addoption(parser):
    parser.addoption("--renew", action="store_true", help="rewrite the screenshot references")
