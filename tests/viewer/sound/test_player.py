"""The player in a process of its own, heard through OpenAL's driver that writes to a file."""

import os
import subprocess
import sys

import numpy as np

RATE_HZ = 32_000
HEADER_BYTES, FRAME_BYTES = 68, 8

# The player's clock is moved by hand, and waits are counted in samples, so nothing is timed.
# After each call it prints how many bytes have been heard.
THUNDER = f"""
import os, time
from acron.viewer.sound.mix import SoundLevel
from acron.viewer.sound.player import SoundPlayer

def play_for(dt_s, **levels):
    player.update(dt_s, levels)
    enough = os.path.getsize("heard.wav") + 0.3 * {RATE_HZ * FRAME_BYTES}
    while os.path.getsize("heard.wav") < enough:
        time.sleep(0.01)
    print(os.path.getsize("heard.wav"))

player = SoundPlayer()
while player.has_device and not player.ready:
    time.sleep(0.01)
    player.update(0.01, {{}})
player.update(0.0, {{}})
if player.has_device:
    player.expect_thunder(343.0)
    play_for(0.95, hum=SoundLevel(0.5))
    play_for(0.1)
    player.muted = True
    play_for(0.0)
"""


def play(tmp_path, driver):
    (tmp_path / "openal.conf").write_text(
        f"frequency = {RATE_HZ}\nsample-type = float32\nchannels = stereo\ndither = false\n"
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


def spectrum(sound):
    """The peak level in each bin of 50 Hz."""
    length = RATE_HZ // 50
    windows = sound[: len(sound) // length * length].reshape(-1, length)
    return np.abs(np.fft.rfft(windows * np.hanning(length))).max(axis=0)


def test_thunder_comes_a_second_late_from_343_m_and_muting_stops_all_sound(tmp_path):
    sizes = play(tmp_path, "wave").stdout.split()
    sound = np.fromfile(tmp_path / "heard.wav", np.float32, offset=HEADER_BYTES)[::2]
    early, due, muted, _ = np.split(sound, [(int(n) - HEADER_BYTES) // FRAME_BYTES for n in sizes])
    hum, thunder = 12, slice(1, 6)
    assert spectrum(early)[hum] > 5
    assert spectrum(early)[thunder].max() < 5 < spectrum(due)[thunder].max()
    assert np.abs(muted[-RATE_HZ // 10 :]).max() < 1e-3


def test_with_no_device_nothing_is_printed(tmp_path):
    assert play(tmp_path, "alsa").stderr == b""
