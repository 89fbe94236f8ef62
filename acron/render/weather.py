"""`attach`, and the handle that it returns."""

import math
import statistics
import time
from collections.abc import Callable
from contextlib import nullcontext
from os import PathLike
from typing import Any

import numpy as np
from direct.showbase.ShowBase import ShowBase
from numpy.typing import NDArray
from panda3d import core as p3d

from acron.core.errors import AcronError, InputError
from acron.render.driver import check_driver, suited_quality
from acron.render.events import Events
from acron.render.feed import Feed
from acron.render.host import Host
from acron.render.overlays import DEBUG_VIEWS
from acron.render.painter import Painter
from acron.render.quality import load_quality
from acron.render.runner import Runner
from acron.render.textures import as_array
from acron.render.view import Viewpoint
from acron.world import Scenario, World, load_scenario

AnyWorld = World | Scenario | str | PathLike[str]

_QUALITY = p3d.ConfigVariableString("acron-quality", "", "The preset that attach() defaults to.")
_FLASHES = p3d.ConfigVariableBool("acron-flashes", True, "Whether lightning is shown.")
_BEFORE_DRAWING, _AFTER_DRAWING = 48, 51  # ShowBase draws at task sort 50.


def _as_world(source: AnyWorld) -> World:
    if isinstance(source, World):
        return source
    return World(source if isinstance(source, Scenario) else load_scenario(source))


class Weather:
    """The weather in a Panda3D scene. `acron.attach` is another name for this class.

    `scenario` is a bundled name, a path, a `Scenario` or a `World`. `quality` defaults to the
    setting `acron-quality`, and then to what suits the driver. With `threaded=False` nothing runs
    by itself: step `world`, then call `draw` or `converge`. `transparency=False` saves a pass in
    scenes that blend nothing. The window, camera and scene default to the ShowBase's.
    """

    def __init__(
        self,
        base: ShowBase,
        scenario: AnyWorld = "storm",
        quality: str | None = None,
        *,
        threaded: bool = True,
        transparency: bool = True,
        metres_per_unit: float = 1.0,
        window: p3d.GraphicsOutput | None = None,
        camera: "p3d.NodePath[p3d.Camera] | None" = None,
        scene: p3d.NodePath | None = None,
    ) -> None:
        window, camera, scene = window or base.win, camera or base.cam, scene or base.render
        if window is None or camera is None:
            raise InputError("the weather needs a ShowBase with a window and a camera")
        if not 0.0 < metres_per_unit < math.inf:
            raise InputError(f"metres_per_unit should be a positive number, not {metres_per_unit}")
        check_driver(window.gsg)
        preset = load_quality(
            quality or _QUALITY.value or suited_quality(window.gsg.driver_renderer)
        )
        self.quality = preset.name
        self._window, self._task_manager = window, base.task_mgr
        host = Host(window, camera)
        self._viewpoint = Viewpoint(camera, scene, metres_per_unit)
        self._feed = Feed(_as_world(scenario), self._viewpoint.view().position_m)
        self._attached: Painter | None = Painter(host, scene, preset, metres_per_unit, transparency)
        self.flashes = _FLASHES.value
        self._prepare(0.0)  # so that the scene's shaders have their inputs from now on
        self._painter.start_afresh()
        self._events = Events(base.messenger)
        self._events.watch(self.world, self._viewpoint.view().position_m)
        self._runner: Runner | None = None
        self._tasks: list[Any] = []
        self._on_destroy = base.finalExitCallbacks
        self._on_destroy.append(self.detach)
        if threaded:
            self._runner = Runner(self._feed, self._events, self._viewpoint.view().position_m)
            self._tasks = [
                self._task_manager.add(self._before_drawing, "acron frame", sort=_BEFORE_DRAWING),
                self._task_manager.add(self._after_drawing, "acron check", sort=_AFTER_DRAWING),
            ]

    @property
    def world(self) -> World:
        return self._feed.world

    @property
    def lagging(self) -> bool:
        """Whether the clock runs slower than asked, because the machine cannot keep up."""
        return self._runner is not None and self._runner.lagging

    @property
    def flashes(self) -> bool:
        """Whether lightning is shown. Set it False for people who are sensitive to flashes."""
        return self._painter.flashes

    @flashes.setter
    def flashes(self, shown: bool) -> None:
        self._painter.flashes = shown

    @property
    def debug_view(self) -> str | None:
        """One of `DEBUG_VIEWS` to show in place of the picture, or None."""
        return self._painter.debug_view

    @debug_view.setter
    def debug_view(self, name: str | None) -> None:
        if name is not None and name not in DEBUG_VIEWS:
            raise InputError(f"debug view {name!r} is not one of {', '.join(DEBUG_VIEWS)}")
        self._painter.debug_view = name

    def add_roof(self, node: p3d.NodePath) -> None:
        """Keep rain and snow from under a node's bounding box. Add it again after it has moved."""
        self._painter.roofs.add(node)

    def remove_roof(self, node: p3d.NodePath) -> None:
        self._painter.roofs.remove(node)

    def set_scenario(self, scenario: AnyWorld) -> None:
        """Cut to another world."""
        self._feed = Feed(_as_world(scenario), self._viewpoint.view().position_m)
        if self._runner:
            self._runner.feed = self._feed
        self._painter.start_afresh()

    def detach(self) -> None:
        """Give the host its own picture back, and free the threads, tasks and buffers."""
        for task in self._tasks:
            self._task_manager.remove(task)
        if self._runner:
            self._runner.stop()
        self._events.drop_unsent()
        if self._attached:
            self._attached.destroy()
            self._on_destroy.remove(self.detach)
        self._tasks, self._runner, self._attached = [], None, None

    def draw(self, dt_s: float = 1 / 30) -> None:
        """Draw one frame on top of the history, `dt_s` real seconds after the last."""
        self._require_unthreaded()
        self._feed.update_moment(self._viewpoint.view().position_m)
        self._feed.update_volumes()
        self._prepare(dt_s)
        self._render()
        self._events.watch(self.world, self._viewpoint.view().position_m)
        self._events.send()

    def converge(self) -> None:
        """Draw a settled picture that depends on nothing drawn before."""
        self._require_unthreaded()
        self.set_scenario(self.world)
        frames = self._painter.history.still_frames
        for frame in range(frames):
            self._prepare(0.0, still=True)
            settling = 0 < frame < frames - 1
            with self._painter.pipeline.only_clouds() if settling else nullcontext():
                self._render()

    def picture(self) -> NDArray[np.uint8]:
        """The window's last frame, as [row, column, rgb] from the top."""
        shot = self._window.get_screenshot()
        pixels = as_array(shot.get_ram_image_as("RGB"), np.uint8)
        return np.array(pixels.reshape(shot.y_size, shot.x_size, 3)[::-1])

    def buffers(self) -> dict[str, NDArray[np.float32]]:
        """The last frame's `radiance` (W/m²/sr), `depth_m` and `cloud_opacity`, from the top."""
        pipeline = self._painter.pipeline
        with pipeline.only([pipeline.measure]):
            self._render()
        distance_m, opacity, is_sky, _ = np.moveaxis(pipeline.measure.read(), -1, 0)
        return {
            "radiance": pipeline.composite.read()[..., :3] / np.float32(self._painter.exposure),
            "depth_m": np.where(is_sky, np.float32(np.inf), distance_m),
            "cloud_opacity": opacity.copy(),
        }

    def pass_times_ms(self, frames: int = 10) -> dict[str, float]:
        """The median time of each pass, drawn alone. It needs the setting `gl-finish true`."""
        pipeline = self._painter.pipeline

        def median_ms(job: Callable[[], None]) -> float:
            times_s = []
            for _ in range(frames):
                started_s = time.perf_counter()
                job()
                times_s.append(time.perf_counter() - started_s)
            return 1000.0 * statistics.median(times_s)

        with pipeline.only([]):
            present_ms = median_ms(self._render)
        times_ms = {}
        for target in [target for target in pipeline.targets if target.buffer.active]:
            with pipeline.only([target]):
                times_ms[target.name] = max(median_ms(self._render) - present_ms, 0.0)
        return times_ms | {"present": present_ms, "python": median_ms(lambda: self._prepare(0.0))}

    @property
    def _painter(self) -> Painter:
        if self._attached is None:
            raise AcronError("this weather has been detached")
        return self._attached

    def _require_unthreaded(self) -> None:
        if self._runner:
            raise AcronError("this weather draws by itself; attach it with threaded=False")

    def _prepare(self, dt_s: float, still: bool = False) -> None:
        self._painter.prepare(self._feed, self._viewpoint.view(), dt_s, still)

    def _render(self) -> None:
        self._window.engine.render_frame()
        self._painter.check()

    def _before_drawing(self, _: object) -> int:
        assert self._runner
        dt_s, view = p3d.ClockObject.get_global_clock().dt, self._viewpoint.view()
        self._painter.prepare(self._feed, view, dt_s)
        # Woken last, so that the world steps while this thread draws, with the GIL released.
        self._runner.advance(dt_s, view.position_m)
        return p3d.AsyncTask.DS_cont

    def _after_drawing(self, _: object) -> int:
        self._painter.check()
        self._events.send()
        return p3d.AsyncTask.DS_cont


attach = Weather
