"""A cached kernel is compiled again when, and only when, something in it may have changed."""

import subprocess
import sys

_SOURCES = {
    "__init__": "",
    "figures": "GAIN = 2\n",
    "formulas": "from acron.core.jit.kernels import formula\nfrom game.figures import GAIN\n"
    "@formula\ndef gained(x):\n    return GAIN * x\n",
    "unrelated": "",
    "loops": "from acron.core.jit.kernels import kernel\nfrom game import (\n    formulas,\n)\n"
    "@kernel\ndef run(x):\n    return formulas.gained(x)\n",
}
_SCRIPT = """
import pathlib, sys
from acron.core.jit import fingerprints

for name, source in [("figures", "GAIN = 2"), ("unrelated", "A = 1"), ("figures", "GAIN = 30")]:
    pathlib.Path(f"game/{name}.py").write_text(source)
    # As a new process would find things.
    for module in [module for module in sys.modules if module.startswith("game")]:
        del sys.modules[module]
    fingerprints.fingerprint.cache_clear(), fingerprints._read.cache_clear()
    import game.unrelated
    from game.loops import run
    print(run(1), len(run.stats.cache_hits))
"""


def test_an_edit_two_imports_away_renews_a_kernel_and_an_unrelated_one_does_not(tmp_path):
    (tmp_path / "game").mkdir()
    for name, source in _SOURCES.items():
        (tmp_path / "game" / f"{name}.py").write_text(source)
    done = subprocess.run(
        [sys.executable, "-B", "-c", _SCRIPT], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.splitlines() == ["2 0", "2 1", "30 0"], done.stderr


def test_a_module_that_is_not_yet_imported_counts_all_the_same(tmp_path):
    (tmp_path / "game").mkdir()
    command = [sys.executable, "-B", "-c", "import game"]
    asks = "from acron.core.jit.fingerprints import fingerprint\nprint(fingerprint('game'))\n"
    found = []
    for gain in (2, 30):
        (tmp_path / "game/__init__.py").write_text(f"{asks}from game.figures import GAIN\n")
        (tmp_path / "game/figures.py").write_text(f"GAIN = {gain}\n")
        found.append(subprocess.check_output(command, cwd=tmp_path))
    assert found[0] != found[1]
