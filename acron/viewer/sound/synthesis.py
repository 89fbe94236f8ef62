"""Synthesis of the sounds, as arrays [channel, sample] within ±1.

Noise is built from its spectrum, and drops by circular convolution, so every loop is seamless.
"""

import io
import wave
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from acron.core.interpolation import smoothstep
from acron.core.random import uniforms

Samples = NDArray[np.float64]

RATE_HZ = 32_000
TONE_HZ = 600.0
_THUNDER_S = 9.0
_CLAPS = 24
_PEAK = 0.9


def rumble() -> Samples:
    """Return a loop of wind buffeting the ears."""
    noise = _noise("rumble", 7.0, lambda hz: _band(hz, 50, 260))
    return _normalised(noise * _modulation("rumble", 7.0, 1.2, 0.3))


def whistle() -> Samples:
    """Return a loop of wind past wires and edges: a rush, and narrow bands that come and go."""
    sound = 0.7 * _noise("rush", 9.0, lambda hz: _band(hz, 350, 1300))
    for pitch_hz in (480, 690, 1010):
        name = f"whistle {pitch_hz}"
        band = _noise(name, 9.0, _resonance(pitch_hz, 25))
        sound += 0.4 * band * _modulation(name, 9.0, 0.4, 0.7)
    return _normalised(sound)


def patter() -> Samples:
    """Return a loop of light rain, in which single drops stand out."""
    return _normalised(_drops("patter", 6.0, 320))


def downpour() -> Samples:
    """Return a loop of heavy rain, in which the drops merge."""
    wash = _noise("wash", 5.0, lambda hz: _band(hz, 150, 900))
    return _normalised(
        (_drops("downpour", 5.0, 16_000) + 0.6 * wash) * _modulation("rain", 5.0, 0.6, 0.08)
    )


def beep() -> Samples:
    """Return one beep and its pause. Played faster, it rises in pitch and in tempo together."""
    time_s = _times_s(0.5)
    gate: Samples = smoothstep(0.0, 0.015, time_s) * (1.0 - smoothstep(0.24, 0.27, time_s))
    return hum() * gate


def hum() -> Samples:
    phase = 2.0 * np.pi * TONE_HZ * _times_s(0.5)
    return _normalised(np.tile(np.sin(phase) + 0.15 * np.sin(2.0 * phase), (2, 1)))


def thunder(distance_m: float, seed: int) -> Samples:
    """Return thunder: claps from a channel's bends.

    Distance takes the treble and softens onsets.
    """
    name, time_s = f"thunder {distance_m} {seed}", _times_s(_THUNDER_S)
    when, strength = uniforms(0, name, 2, _CLAPS)
    starts_s, strengths = 5.5 * when**1.5, (0.15 + strength**3) * np.exp(-2.0 * when)
    starts_s[0], strengths[0] = 0.0, 1.5 / (1.0 + distance_m / 2500.0)
    claps = np.bincount((starts_s * RATE_HZ).astype(int), strengths, len(time_s))
    onset = -np.expm1(-time_s / (0.002 + distance_m / 60_000.0))
    highest_hz = 1500.0 / (1.0 + distance_m / 900.0) + 40.0

    roll = _noise(name, _THUNDER_S, lambda hz: _band(hz, 35, 70 + 0.08 * highest_hz, slope=2))
    roll *= _convolved(claps, onset * np.exp(-time_s / 0.7))
    crack = _noise(f"{name} crack", _THUNDER_S, lambda hz: _band(hz, 60, highest_hz, slope=2))
    crack *= _convolved(claps, onset * np.exp(-time_s / 0.12))
    ends = smoothstep(0.0, 0.003, time_s) * smoothstep(0.0, 2.5, time_s[::-1])
    mixed = _normalised((roll + 1.5 * crack) * _modulation(name, _THUNDER_S, 9.0, 0.3) * ends)
    return _normalised(np.tanh(2.0 * mixed))  # louder within the same peak


def encode_wav(sound: Samples) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((len(sound), 2, RATE_HZ, 0, "NONE", ""))
        writer.writeframes(np.rint(sound.T * 32767).astype(np.int16).tobytes())
    return file.getvalue()


def _times_s(seconds: float) -> Samples:
    return np.arange(round(seconds * RATE_HZ), dtype=np.float64) / RATE_HZ


def _band(hz: Samples, low_hz: float, high_hz: float, slope: float = 1.5) -> Samples:
    """Return a band-pass filter's gain, which falls as the frequency to the `slope` above it."""
    return hz**2 / np.hypot(hz**2, low_hz**2) / np.hypot(1.0, (hz / high_hz) ** slope)


def _resonance(pitch_hz: float, sharpness: float) -> Callable[[Samples], Samples]:
    return lambda hz: hz / np.hypot(hz, sharpness * (hz**2 - pitch_hz**2) / pitch_hz)


def _noise(name: str, seconds: float, gain: Callable[[Samples], Samples]) -> Samples:
    """Return stereo noise of unit variance with the spectrum `gain`, different in each channel."""
    hz = np.arange(len(_times_s(seconds)) // 2 + 1) / seconds
    phases = np.exp(2j * np.pi * uniforms(0, name, 2, len(hz)))
    noise: Samples = np.fft.irfft(gain(hz) * phases)
    return noise / float(noise.std())


def _modulation(name: str, seconds: float, fastest_hz: float, depth: float) -> Samples:
    """Return a gain that wanders about 1, the same in both channels."""
    slow = _noise(f"{name} swell", seconds, lambda hz: hz * np.exp(-((hz / fastest_hz) ** 2)))
    return np.exp(1.5 * depth * np.tanh(slow[:1] / 1.5))  # no peak that gives the loop away


def _drops(name: str, seconds: float, per_s: float) -> Samples:
    """Return raindrops: clicks that ring for 1 or 2 ms. Most are faint; the largest ring lowest."""
    time_s = _times_s(seconds)
    pitches_hz = np.geomspace(900, 7500, 8)
    sound = np.zeros((2, len(time_s)))
    for pitch_hz in pitches_hz:
        count = round(per_s * seconds / len(pitches_hz))
        when, size, side = uniforms(0, f"{name} {pitch_hz:.0f}", 3, count)
        at = (when * len(time_s)).astype(int)
        impulses = np.array(
            [np.bincount(at, size**3 * ear, len(time_s)) for ear in (side, 1 - side)]
        )
        ring = np.sin(2.0 * np.pi * pitch_hz * time_s) * np.exp(-1.2 * pitch_hz * time_s)
        sound += _convolved(impulses, np.diff(ring, prepend=0.0) * (900 / pitch_hz) ** 0.7)
    return sound / float(sound.std())


def _convolved(impulses: NDArray[np.number], impulse_response: Samples) -> Samples:
    return np.fft.irfft(np.fft.rfft(impulses) * np.fft.rfft(impulse_response))


def _normalised(sound: Samples) -> Samples:
    return sound * float(_PEAK / np.abs(sound).max())
