"""Frame timing as users get it: the camera moving, and the weather running on its thread."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from direct.showbase.ShowBase import ShowBase

from acron.viewer.bench.fidelity import flight_error
from acron.viewer.bench.routes import FOV_DEG, pose_along
from acron.viewer.bench.yardstick import YARDSTICK_SIZE, yardstick_ms
from acron.viewer.demo_scene import DemoScene
from acron.viewer.display import prc_settings
from acron.world import Scenario, World

# Whole frames of @takram/three-clouds 0.7.6 in yardsticks, at 640x360 on Mesa's llvmpipe.
PEER_YARDSTICKS = {
    "low": {"ground": 5.3, "among": 5.6, "above": 6.2},
    "medium": {"ground": 9.2, "among": 11.2, "above": 11.6},
    "high": {"ground": 22.5, "among": 32.4, "above": 31.9},
}
_WARM_UP_FRAMES = 20
_FRAMES_A_PASS = 10


@dataclass(frozen=True)
class Timing:
    """One view's result, as `acron bench --json` prints it."""

    view: str
    quality: str
    size: str
    driver: str
    frames: int
    median_ms: float
    p99_ms: float
    yardstick_ms: float
    median_yardsticks: float
    times_peer: float | None  # how many times as fast; None where the peer was not timed alike
    flip_error: float | None  # against `reference`; None if not asked for
    pass_ms: dict[str, float]


def time_view(
    base: ShowBase, view: str, scenario: Scenario, quality: str, frames: int, with_flip: bool
) -> Timing:
    """Time a route of `frames` frames, between two yardsticks. `with_flip` adds its error."""
    world = World(scenario)
    # Without it a frame would count as done when it is queued, not when it is drawn.
    with prc_settings("gl-finish true", "sync-video false"):
        before_ms = yardstick_ms(base)
        with DemoScene(base, world, quality, threaded=True) as scene:
            _fly(base, scene, view, np.zeros(_WARM_UP_FRAMES))
            times_ms = _fly(base, scene, view, np.linspace(0, 1, frames))
            _fly(base, scene, view, np.full(_WARM_UP_FRAMES, 0.25))
            pass_ms = scene.weather.pass_times_ms(_FRAMES_A_PASS)
        unit_ms = (before_ms + yardstick_ms(base)) / 2

    size = base.win.get_x_size(), base.win.get_y_size()
    driver = base.win.gsg.driver_renderer
    median_ms, p99_ms = map(float, np.percentile(times_ms, (50, 99)))
    timed_alike = size == YARDSTICK_SIZE and driver.startswith("llvmpipe")
    peer = PEER_YARDSTICKS.get(quality, {}).get(view) if timed_alike else None
    return Timing(
        view=view,
        quality=quality,
        size=f"{size[0]}x{size[1]}",
        driver=driver,
        frames=frames,
        median_ms=median_ms,
        p99_ms=p99_ms,
        yardstick_ms=unit_ms,
        median_yardsticks=median_ms / unit_ms,
        times_peer=peer * unit_ms / median_ms if peer else None,
        flip_error=flight_error(base, view, scenario, quality) if with_flip else None,
        pass_ms=pass_ms,
    )


def _fly(base: ShowBase, scene: DemoScene, view: str, stops: Iterable[float]) -> list[float]:
    """Draw a frame at each point of the route, and return the milliseconds that each took."""
    times_ms = []
    for progress in stops:
        *position_m, bearing_deg, pitch_deg = pose_along(view, scene.weather.world, progress)
        start_s = time.perf_counter()
        scene.place_camera(position_m, bearing_deg, pitch_deg, FOV_DEG)
        scene.update_scenery()
        base.task_mgr.step()
        times_ms.append(1000 * (time.perf_counter() - start_s))
    return times_ms
