"""The viewer's time to its first frame, warm and cold, and its peak memory. Needs Xvfb."""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# `acron`, with a task that prints a line once the viewer's first frame has been drawn in full.
WATCHED = """
from direct.task.TaskManagerGlobal import taskMgr
from acron.cli import main

def watch(task):
    if not taskMgr.hasTaskNamed("acron-viewer"):
        return task.cont
    base.win.get_screenshot()
    print(flush=True)

taskMgr.add(watch, sort=60)
main()
"""


def help_s():
    began_s = time.perf_counter()
    subprocess.run([sys.executable, ROOT / "main.py", "--help"], check=True, capture_output=True)
    return time.perf_counter() - began_s


def start(fly_s=0.0, **environment):
    """Seconds until the first frame has been drawn, and peak megabytes."""
    began_s = time.perf_counter()
    command = [sys.executable, "-c", WATCHED]
    with subprocess.Popen(
        command, cwd=ROOT, env=os.environ | environment, stdout=subprocess.PIPE
    ) as viewer:
        assert viewer.stdout.readline()
        taken_s = time.perf_counter() - began_s
        time.sleep(fly_s)
        peak_kb = Path(f"/proc/{viewer.pid}/status").read_text().split("VmHWM:")[1].split()[0]
        viewer.terminate()
    return taken_s, int(peak_kb) / 1024


def main():
    compileall.compile_dir(ROOT / "acron", quiet=1)  # as pip does
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24"], stdout=subprocess.PIPE
        ) as xvfb,
    ):
        try:
            os.environ["DISPLAY"] = f":{int(xvfb.stdout.readline())}"
            caches = {"NUMBA_CACHE_DIR": scratch, "MESA_SHADER_CACHE_DIR": scratch}
            print("cold: {:.1f} s, {:.0f} MB".format(*start(20.0, **caches)))
            warm_s = statistics.median(start(**caches)[0] for _ in range(5))
            print(f"warm: {warm_s:.2f} s, {start(20.0, **caches)[1]:.0f} MB")
            print(f"--help: {statistics.median(help_s() for _ in range(5)):.2f} s")
        finally:
            xvfb.terminate()


if __name__ == "__main__":
    main()
