import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(not shutil.which("Xvfb"), reason="needs Xvfb")
@pytest.mark.parametrize(("layer", "seed"), [("default", "1"), ("workqueue", "2")])
def test_a_short_soak(layer, seed):
    script = Path(__file__).with_name("soak.py")
    done = subprocess.run(
        [sys.executable, script, "--seconds", "5", "--seed", seed, "--size", "200x150"],
        env=os.environ | {"NUMBA_THREADING_LAYER": layer},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stderr
    assert "Flew" in done.stdout
    assert "(error)" not in done.stderr
