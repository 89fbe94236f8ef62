"""Runs each program of examples/ as it stands, and looks at what it drew."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

HERE = Path(__file__).parent
EXAMPLES = sorted((HERE.parents[1] / "examples").glob("*.py"))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_example_shows_cloud_in_a_blue_sky_until_detached(example, tmp_path):
    subprocess.run([sys.executable, HERE / "play.py", example, tmp_path], check=True, timeout=300)
    before, attached, detached = (
        np.array(Image.open(tmp_path / f"{name}.png").convert("RGB"), float)
        for name in ("before", "attached", "detached")
    )
    buffers = np.load(tmp_path / "buffers.npz")
    sky, opacity = np.isinf(buffers["depth_m"]), buffers["cloud_opacity"]
    assert sky[:60].all()
    # Every example has its cloud ahead, and clear sky to the right: so none is seen in a mirror.
    assert opacity[45:80, 130:180].mean() > 0.8
    assert opacity[60:100, 270:].mean() < 0.4
    assert attached[sky & (opacity > 0.9)].mean() > 120
    red, _, blue = attached[:100][opacity[:100] < 0.02].mean(axis=0)
    assert blue > red + 25
    assert np.abs(attached - before)[sky].mean() > 20
    assert np.abs(detached - before)[:165].max() <= 1  # Under that row is an example's caption.
    if example.stem != "cloud_volume":
        assert not sky[-10:].all()
        assert 30 < attached[~sky].mean() < 160
