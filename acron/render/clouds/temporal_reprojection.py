"""Temporal reprojection: which rays a frame marches, and how they blend with the history."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere import Clouds
from acron.core.random import uniforms
from acron.render.gpu.uniforms import Uniforms
from acron.render.host.view import CameraView
from acron.render.quality import Quality

# The order in which a block's pixels are marched, each far from the last.
_ORDERS = {
    1: (0,),
    2: (0, 3, 1, 2),
    3: (4, 0, 8, 2, 6, 1, 7, 3, 5),
    4: (5, 15, 7, 13, 0, 10, 2, 8, 4, 14, 6, 12, 1, 11, 3, 9),
}
_CURRENT_WEIGHTS = {1: 0.15, 2: 0.3, 3: 0.5, 4: 0.6}
_NEIGHBOUR_WEIGHT = 0.01
_STILL_MARGIN = 1e4
_GOLDEN = 0.6180339887
_R2_STEPS = 0.7548776662, 0.5698402910  # Roberts's R2 sequence

_SIDE = 64


class TemporalReprojection:
    """The jitter sequence and blend weights of `temporal/resolve.frag`."""

    def __init__(self, quality: Quality) -> None:
        self._quality = quality
        self.still_frames = quality.settle_cycles * quality.stride**2
        self.clear()

    def clear(self) -> None:
        self.frame = 0
        self._last: tuple[CameraView, Clouds, float] | None = None

    def advance(
        self,
        uniforms: Uniforms,
        view: CameraView,
        clouds: Clouds,
        exposure: float,
        still: bool,
        near_rain: bool,
    ) -> None:
        """Set the next frame's uniforms. A `still` frame joins an even mean, not a moving average.

        The history includes the rain in front of the cloud, so flight `near_rain` outdates it too.
        """
        stride = self._quality.stride
        cycle, turn = divmod(self.frame, stride**2)
        y, x = divmod(_ORDERS[stride][turn], stride)
        # Each cycle starts elsewhere, or a steady pan would keep in step with it and leave a grid.
        x, y = (
            (at + int(cycle * step % 1.0 * stride)) % stride
            for at, step in zip((x, y), _R2_STEPS, strict=True)
        )
        last_view, last_clouds, last_exposure = self._last or (view, clouds, exposure)

        if self._last is None or not (still or self._quality.history):
            current = neighbours = 1.0
        elif still:
            current, neighbours = 1.0 / (cycle + 1), 0.0
        else:
            current = max(_CURRENT_WEIGHTS[stride], 1.0 / (cycle + 1))
            # A sky that is closing, or evolving under a fast clock, outdates its history.
            change = 15.0 * abs(clouds.deck.cover - last_clouds.deck.cover)
            change += 0.02 * abs(clouds.noise_offset_m - last_clouds.noise_offset_m)
            change += 0.005 * near_rain * math.dist(view.position_m, last_view.position_m)
            neighbours = min(max(_NEIGHBOUR_WEIGHT, 1.0 / (self.frame + 1) ** 2, change), 0.7)
        # A pixel's own rays, a cycle apart, must cover the range of each jitter evenly.
        jitters = (cycle * _GOLDEN % 1.0, cycle * _R2_STEPS[0] % 1.0)
        within = [0.5 + 0.7 * ((cycle * step + 0.5) % 1.0 - 0.5) for step in _R2_STEPS]

        moved_m = np.subtract(view.position_m, last_view.position_m)
        moved_m[:2] -= np.subtract(clouds.deck.offset_m, last_clouds.deck.offset_m)
        margin = _STILL_MARGIN if still else 0.01 * math.exp(-float(np.abs(moved_m).sum()))
        uniforms.set(
            u_sample=(x + within[0], y + within[1], *jitters),
            u_blend=(max(current, neighbours), neighbours, margin, exposure / last_exposure),
            u_moved_m=moved_m,
            u_last_clip_x=last_view.clip[0],
            u_last_clip_y=last_view.clip[1],
            u_last_clip_w=last_view.clip[2],
        )
        self._last = view, clouds, exposure
        self.frame += 1


@cache
def blue_noise() -> NDArray[np.uint8]:
    """Return uniform blue noise, [y, x, 2], made by high-pass filtering and ranking in turn."""
    noise = uniforms(0, "jitter", 2, _SIDE, _SIDE)
    frequency = np.hypot(np.fft.fftfreq(_SIDE)[:, None], np.fft.rfftfreq(_SIDE))
    high_pass = 1.0 - np.exp(-((frequency / 0.33) ** 4))
    for _ in range(10):
        flat = np.fft.irfft2(np.fft.rfft2(noise) * high_pass).reshape(2, -1)
        noise = flat.argsort().argsort().reshape(2, _SIDE, _SIDE) / _SIDE**2
    return np.moveaxis(256 * noise, 0, -1).astype(np.uint8)
