import os
import subprocess
import sys
from pathlib import Path

import pytest

MAIN = Path(__file__).parents[2] / "main.py"
PATCHED_MAIN = """
import runpy
from unittest import mock
for name, value in {patches!r}.items():
    mock.patch(name, value).start()
runpy.run_path({main!r}, run_name="__main__")
"""


@pytest.fixture
def start_acron(tmp_path):
    """Starts the real program in an empty folder, with no display unless it is given one.

    `patches` gives other values to its constants, by their dotted names.
    """
    started = []

    def start(*arguments, patches=None, **variables):
        program = (
            ["-c", PATCHED_MAIN.format(patches=patches, main=str(MAIN))] if patches else [MAIN]
        )
        # With DISPLAY unset, Panda3D would try :0, and open a window on whatever is there.
        inherited = os.environ | {"DISPLAY": "none"}
        process = subprocess.Popen(
            [sys.executable, *program, *arguments],
            cwd=tmp_path,
            env=inherited | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        with process:  # closes its pipes, and waits
            process.kill()


@pytest.fixture
def run_acron(start_acron):
    """Runs the real program to its end, and gives (status, stdout, stderr)."""

    def run(*arguments, **variables):
        process = start_acron(*arguments, **variables)
        output, errors = process.communicate(timeout=600)
        return process.returncode, output, errors

    return run
