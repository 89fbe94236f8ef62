"""The player in a process of its own, heard through OpenAL's driver that writes to a file."""

import os
import subprocess
import sys

import numpy as np

THUNDER = """
import time
from acron.viewer.sound.mix import Level
from acron.viewer.sound.player import Player

def run(seconds, **levels):
    until_s = time.monotonic() + seconds
    while (last_s := time.monotonic()) < until_s:
        time.sleep(0.01)
        player.update(time.monotonic() - last_s, levels)

player = Player()
while player.has_device and not player.ready:
    run(0.01)
player.update(0.0, {})
if player.has_device:
    player.update(1.0, {"hum": Level(0.5)})  # marks the flash
    player.expect_thunder(343.0)
    run(0.2, hum=Level(0.5))
    run(1.3, hum=Level(0.0))
    player.muted = True
    run(0.5)
"""


def play(tmp_path, driver):
    (tmp_path / "openal.conf").write_text(
        "frequency = 32000\nsample-type = float32\nchannels = stereo\ndither = false\n"
        "[wave]\nfile = heard.wav\n[alsa]\ndevice = none at all\n"
    )
    return subprocess.run(
        [sys.executable, "-c", THUNDER],
        cwd=tmp_path,
        env=os.environ | {"ALSOFT_CONF": "openal.conf", "ALSOFT_DRIVERS": driver},
        capture_output=True,
        check=True,
        timeout=120,
    )


def test_thunder_comes_a_second_late_from_343_m_and_muting_stops_it(tmp_path):
    play(tmp_path, "wave")
    sound = np.fromfile(tmp_path / "heard.wav", np.float32, offset=68)[::2]
    windows = sound[: len(sound) // 640 * 640].reshape(-1, 640)  # of 20 ms, in bins of 50 Hz
    spectra = np.abs(np.fft.rfft(windows * np.hanning(640)))
    flash, thunder = (np.argmax(band > 5) for band in (spectra[:, 12], spectra[:, 1:6].max(axis=1)))
    assert 0.8 < 0.02 * (thunder - flash) < 1.3
    assert np.abs(windows[-5:]).max() < 1e-3


def test_with_no_device_nothing_is_printed(tmp_path):
    assert play(tmp_path, "alsa").stderr == b""
