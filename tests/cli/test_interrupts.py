import subprocess
import sys

LANDS_IN_A_FINALISER = """
import sys, time
from acron.cli import commands, main

class Doomed:
    def __del__(self):
        raise KeyboardInterrupt

@commands.command()
def wait():
    Doomed()
    for _ in range(500):
        time.sleep(0.01)

sys.argv[1:] = ["wait"]
main()
"""


def test_ctrl_c_that_lands_in_a_finaliser_still_ends_the_program():
    ended = subprocess.run([sys.executable, "-c", LANDS_IN_A_FINALISER], capture_output=True)
    assert (ended.returncode, ended.stderr) == (130, b"")
