import math
import os
import subprocess
import sys
import threading

import numpy as np
import pytest

from acron.core.jit import kernels
from acron.core.jit.kernels import WORKERS, fast_kernel, kernel, parallel_for

FORKS = """
import os, signal, time
from acron.core.jit.kernels import parallel_for
parallel_for(lambda start, stop: None, 8)
time.sleep(0.1)  # the pool's threads fall idle
if not os.fork():
    signal.alarm(20)
    parallel_for(lambda start, stop: None, 8)
    os._exit(0)
print(os.wait()[1])
"""


def test_work_is_spread_in_a_forked_child_too():
    assert subprocess.check_output([sys.executable, "-c", FORKS], text=True) == "0\n"


@pytest.mark.skipif(WORKERS == 1, reason="there is no pool to fill")
def test_work_is_done_while_another_thread_keeps_the_whole_pool_busy():
    freed, done = threading.Event(), np.zeros(50)
    others = [kernels._pool_of(os.getpid()).submit(freed.wait, 10) for _ in range(WORKERS)]
    parallel_for(lambda start, stop: np.add.at(done, range(start, stop), 1), done.size)
    freed.set()
    assert (done == 1).all()
    assert all(other.result() for other in others)  # none ran out of time


def test_a_kernel_still_sees_nan_when_a_fast_one_was_the_first_to_call_it(monkeypatch):
    monkeypatch.setattr(kernels, "cache_kernel", lambda dispatcher: None)
    nothing = kernel(lambda value: value * 0.0)
    assert fast_kernel(lambda value: nothing(value))(1.0) == 0.0
    assert math.isnan(nothing(math.nan))
