import subprocess
import sys

FORKS = """
import os, signal, time
from acron.core.kernels import spread
spread(lambda start, stop: None, 8)
time.sleep(0.1)  # the pool's threads fall idle
if not os.fork():
    signal.alarm(20)
    spread(lambda start, stop: None, 8)
    os._exit(0)
print(os.wait()[1])
"""


def test_work_is_spread_in_a_forked_child_too():
    assert subprocess.check_output([sys.executable, "-c", FORKS], text=True) == "0\n"
