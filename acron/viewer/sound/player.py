"""Playing the sounds through Panda3D's OpenAL."""

import heapq
import math
import os
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path

from panda3d.core import AudioManager, AudioSound

from acron.viewer.background import in_background
from acron.viewer.display import memory_file
from acron.viewer.sound import synthesis
from acron.viewer.sound.mix import SOUND_MPS, THUNDER_HEARD_M, SoundLevel, thunder_volume

_LOOPS = ("rumble", "whistle", "patter", "downpour", "beep", "hum")
_THUNDER_AT_M = (500.0, 2000.0, 6000.0, 15_000.0)
_VARIANTS = 2  # of the thunder at each distance
_MOST_WAITING = 12  # thunderclaps on their way, so that a fast clock does not make one long roar
_EASING_S = 0.15
_SILENT = 1e-3
_STDERR = 2


class SoundPlayer:
    """The player of loops and thunder. It opens a device on first use, and is silent with none."""

    def __init__(self, muted: bool = False) -> None:
        self.muted = muted
        self._manager: AudioManager | None = None
        self._pending: Future[dict[str, bytes]] | None = None
        self._sounds: dict[str, AudioSound] = {}
        self._now_s = 0.0
        self._arrivals: list[tuple[float, float]] = []  # a heap of times of arrival, and distances
        self._thunder_count = 0
        self.ready = False  # all sounds are loaded

    @property
    def has_device(self) -> bool:
        return self._device().is_valid()

    def expect_thunder(self, distance_m: float) -> None:
        """Schedule the thunder of a flash that has just happened at this distance."""
        if self.ready and distance_m < THUNDER_HEARD_M:
            heapq.heappush(self._arrivals, (self._now_s + distance_m / SOUND_MPS, distance_m))
            self._arrivals = heapq.nsmallest(_MOST_WAITING, self._arrivals)

    def forget_thunder(self) -> None:
        self._arrivals.clear()

    def update(self, dt_s: float, levels: Mapping[str, SoundLevel]) -> None:
        """Ease each loop toward its level, and play the thunder that has arrived."""
        self._now_s += dt_s
        if self.muted:
            self.forget_thunder()
            if self._manager:
                self._manager.stop_all_sounds()
        elif not self.ready:
            self._prepare()
        else:
            for name, level in levels.items():
                _ease(self._sounds[name], level, -math.expm1(-dt_s / _EASING_S))
            while self._arrivals and self._arrivals[0][0] <= self._now_s:
                self._play_thunder(heapq.heappop(self._arrivals)[1])
            self._device().update()

    def _device(self) -> AudioManager:
        if self._manager is None:
            with _stderr_closed():
                self._manager = AudioManager.create_AudioManager()
        return self._manager

    def _prepare(self) -> None:
        """Load one sound at most, so that no frame is long."""
        if not self.has_device:
            return
        self._pending = self._pending or in_background("sound", _synthesise)
        if self._pending.done():
            waiting = self._pending.result()
            name, wav = waiting.popitem()
            file = memory_file(f"{name}.wav", wav)
            sound = self._sounds[name] = self._device().get_sound(file, mode=AudioManager.SM_sample)
            sound.set_loop(name in _LOOPS)
            sound.set_volume(0.0)
            self.ready = not waiting

    def _play_thunder(self, distance_m: float) -> None:
        made_at_m = min(
            _THUNDER_AT_M, key=lambda at_m: abs(math.log1p(distance_m) - math.log(at_m))
        )
        self._thunder_count += 1
        variants = [
            self._sounds[f"thunder-{made_at_m:.0f}-{(self._thunder_count + variant) % _VARIANTS}"]
            for variant in range(_VARIANTS)
        ]
        if sound := next(
            (variant for variant in variants if variant.status() != AudioSound.PLAYING), None
        ):
            sound.set_volume(thunder_volume(distance_m))
            sound.set_play_rate(0.85 + 0.3 * (0.618 * self._thunder_count % 1.0))  # no two alike
            sound.play()


def _synthesise() -> dict[str, bytes]:
    loops = {name: synthesis.encode_wav(getattr(synthesis, name)()) for name in _LOOPS}
    return loops | {
        f"thunder-{at_m:.0f}-{variant}": synthesis.encode_wav(synthesis.thunder(at_m, variant))
        for at_m in _THUNDER_AT_M
        for variant in range(_VARIANTS)
    }


def _ease(loop: AudioSound, level: SoundLevel, share: float) -> None:
    volume = loop.get_volume() + (level.volume - loop.get_volume()) * share
    loop.set_volume(volume)
    loop.set_play_rate(loop.get_play_rate() + (level.rate - loop.get_play_rate()) * share)
    playing = loop.status() == AudioSound.PLAYING
    if volume > _SILENT and not playing:
        loop.play()
    elif volume <= _SILENT and playing:
        loop.stop()


@contextmanager
def _stderr_closed() -> Iterator[None]:
    """Silence standard error: ALSA and OpenAL print pages if there is no sound card."""
    kept = os.dup(_STDERR)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), _STDERR)
        yield
    finally:
        os.dup2(kept, _STDERR)
        os.close(kept)
