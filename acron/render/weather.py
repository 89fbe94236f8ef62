"""The public `attach`, and the `Weather` handle that it returns."""

import copy
from contextlib import ExitStack
from functools import partial
from os import PathLike
from typing import cast

import numpy as np
from direct.showbase.ShowBase import ShowBase
from numpy.typing import ArrayLike, NDArray
from panda3d import core as p3d

from acron.core.checks import checked_number
from acron.core.conditions import Conditions, Vector
from acron.core.errors import AcronError, InputError
from acron.core.settings import MAX_REACH_M
from acron.render.dynamic_resolution import DynamicResolution
from acron.render.gpu import readback
from acron.render.gpu.driver import check_driver, check_threading, suited_quality
from acron.render.host.cameras import Cameras, check_camera
from acron.render.host.display_region import HostRegion
from acron.render.host.events import WeatherEvents
from acron.render.host.roofs import Roofs
from acron.render.host.scene_integration import SceneIntegration
from acron.render.host.scene_transform import SceneTransform
from acron.render.host.view import Viewpoint
from acron.render.overlays.geometry import DEBUG_VIEWS
from acron.render.quality import load_quality
from acron.render.runner import WorldRunner
from acron.render.scene_ground.world_ground import WorldGround
from acron.render.view_renderer import ViewRenderer
from acron.render.warmup import builder_for
from acron.site.model import MAX_STEP_S
from acron.world import Scenario, World, load_scenario

AnyWorld = World | Scenario | str | PathLike[str]

_QUALITY = p3d.ConfigVariableString("acron-quality", "", "The preset that attach() defaults to.")
_FLASHES = p3d.ConfigVariableBool("acron-flashes", True, "Whether lightning is shown.")
_BEFORE_DRAWING, _AFTER_DRAWING = 48, 51  # ShowBase draws at task sort 50.


def as_world(source: AnyWorld) -> World:
    if isinstance(source, World):
        return source
    return World(source if isinstance(source, Scenario) else load_scenario(source))


class Weather:
    """The weather in a Panda3D scene. `acron.attach` is another name for this class.

    `scenario` is a bundled name, a path, a `Scenario` or a `World`; the default is a storm.
    `quality` defaults to the setting `acron-quality`, and then to what suits the driver. With
    `threaded=False` nothing runs by itself: step `world`, then call `draw` or `converge`.
    `transparency=False` saves a pass in scenes that blend nothing.

    `ground_level` is the height of the scene's ground at its origin, and `bearing_deg` that of its
    forward axis. The ground that is sampled is the scene's own, unless `draws_terrain` says that
    the game draws the scenario's.

    `keep_lights` leaves the scene its own sun, ambient light and fog. Every camera
    that shows the scene in a window gets the weather, unless `window` or `camera` names one.
    """

    def __init__(
        self,
        base: ShowBase,
        scenario: AnyWorld | None = None,
        quality: str | None = None,
        *,
        threaded: bool = True,
        transparency: bool = True,
        metres_per_unit: float = 1.0,
        ground_level: float | None = None,
        bearing_deg: float | None = None,
        draws_terrain: bool = False,
        keep_lights: bool = False,
        target_fps: float | None = None,
        window: p3d.GraphicsOutput | None = None,
        camera: "p3d.NodePath[p3d.Camera] | None" = None,
        scene: p3d.NodePath | None = None,
    ) -> None:
        all_windows = cast("list[p3d.GraphicsOutput]", base.winList)  # Its stub is wrong.
        windows = [] if camera else [window] if window else all_windows
        self._base, self._named_window = base, window
        window, scene = self._window, scene or base.render
        if window is None:
            raise InputError("the weather needs a ShowBase with a window")
        if main_camera := camera or (base.cam if window == base.win else None):
            check_camera(main_camera)
        check_threading(window.gsg)
        check_driver(window.gsg)
        self._preset = load_quality(
            quality or _QUALITY.value or suited_quality(window.gsg.driver_renderer)
        )
        self.quality = self._preset.name
        self.flashes: bool = _FLASHES.value
        """Whether lightning is shown. Set it False for people who are sensitive to flashes."""
        self._resolution = DynamicResolution()
        self.target_fps = target_fps
        self._debug_view: str | None = None
        self._engine, self._transparency = window.engine, transparency
        self._world = as_world("storm" if scenario is None else scenario)
        self._faces_storm = scenario is None and bearing_deg is None
        self._events = WeatherEvents(base.messenger, self._world)
        self._runner: WorldRunner | None = None
        self._detached = self._has_drawn = self._was_asked = False
        if ground_level is not None:
            checked_number("ground_level", ground_level, -MAX_REACH_M, MAX_REACH_M)

        with ExitStack() as undo:
            self._transform = SceneTransform(scene, metres_per_unit, bearing_deg)
            undo.callback(self._transform.remove)
            self._new_ground = partial(
                WorldGround,
                scene=scene,
                metres_per_unit=metres_per_unit,
                level_m=None if ground_level is None else ground_level * metres_per_unit,
                draws_terrain=draws_terrain,
            )
            self._ground = self._new_ground(self._world)
            undo.callback(lambda: self._ground.close())
            self._roofs = Roofs(scene, self._transform.origin, metres_per_unit)
            self._integration = SceneIntegration(scene, self._transform.origin, keep_lights)
            undo.callback(self._integration.remove)
            self._cameras = Cameras(self._engine, scene, windows, self._make_renderer)
            undo.callback(self._cameras.close)
            if main_camera:
                self._cameras.wanted[main_camera.node()] = True
            self._open(must_draw=camera is not None)
            undo.callback(self._events.drop_unsent)
            if threaded:
                self._runner = WorldRunner(self._world, self._cameras, self._events)
                undo.callback(self._runner.stop)
                for job, name, sort in (
                    (self._before_drawing, "acron frame", _BEFORE_DRAWING),
                    (self._after_drawing, "acron check", _AFTER_DRAWING),
                ):
                    undo.callback(base.task_mgr.remove, base.task_mgr.add(job, name, sort=sort))
            base.finalExitCallbacks.append(self.detach)
            undo.callback(base.finalExitCallbacks.remove, self.detach)
            self._undo = undo.pop_all()

    @property
    def world(self) -> World:
        return self._world

    @property
    def lagging(self) -> bool:
        """Whether the clock runs slower than asked, because the machine cannot keep up."""
        return self._runner is not None and self._runner.lagging

    @property
    def target_fps(self) -> float | None:
        """The frame rate that resolution and cloud range give way to, if any, while threaded."""
        return self._resolution.target_fps

    @target_fps.setter
    def target_fps(self, fps: float | None) -> None:
        self._resolution.target_fps = (
            None if fps is None else checked_number("target_fps", fps, 1, 1000)
        )

    @property
    def detail(self) -> float:
        """The level of detail: 1 is the whole preset, and `target_fps` may lower it to 0."""
        return self._resolution.level

    @property
    def exposure(self) -> float:
        """The factor from W/m²/sr to the colours that shaders write, for the first camera."""
        return self._first_renderer.exposure

    @property
    def cameras(self) -> "list[p3d.NodePath[p3d.Camera]]":
        """The cameras that saw the weather last frame. Events and lights follow the first."""
        return [renderer.host.camera for renderer in self._cameras.renderers]

    @property
    def sun(self) -> "p3d.NodePath[p3d.DirectionalLight]":
        """The directional light of the sun, and at night of the moon."""
        return self._integration.lights.sun

    @property
    def debug_view(self) -> str | None:
        """The debug view shown in place of the picture: one of `DEBUG_VIEWS`, or None."""
        return self._debug_view

    @debug_view.setter
    def debug_view(self, name: str | None) -> None:
        if name is not None and name not in DEBUG_VIEWS:
            raise InputError(f"debug view {name!r} is not one of {', '.join(DEBUG_VIEWS)}")
        self._debug_view = name

    def to_world(self, point: ArrayLike) -> Vector:
        """Convert a point of the scene to metres east, north and above the sea."""
        self._settle_ground_once()
        return self._transform.to_world(point)

    def to_scene(self, point_m: ArrayLike) -> p3d.Point3:
        """Convert metres east, north and above the sea to a point of the scene."""
        self._settle_ground_once()
        return self._transform.to_scene(point_m)

    def sample(self, point: ArrayLike) -> Conditions:
        """Return the conditions at a point of the scene."""
        return self._world.sample(self.to_world(point))

    def add_camera(self, camera: "p3d.NodePath[p3d.Camera]") -> None:
        """From the next frame, show the weather to a camera that draws into a buffer."""
        check_camera(camera)
        self._cameras.wanted[camera.node()] = True

    def remove_camera(self, camera: "p3d.NodePath[p3d.Camera]") -> None:
        """From the next frame, keep the sky and the air from a camera."""
        check_camera(camera)
        self._cameras.wanted[camera.node()] = False

    def add_roof(self, node: p3d.NodePath) -> None:
        """Keep rain and snow from under a node's bounding box, until the node leaves the scene.

        Add it again after it has moved.
        """
        self._roofs.add(node)

    def remove_roof(self, node: p3d.NodePath) -> None:
        self._roofs.remove(node)

    def set_scenario(self, scenario: AnyWorld) -> None:
        """Switch to another world at once."""
        self._require_attached()
        self._world = as_world(scenario)
        self._ground.close()
        self._ground = self._new_ground(self._world)
        self._ground.scan_now()
        self._follow_host()
        self._ground.flush()
        self._reset()
        if self._runner:
            self._runner.world = self._world

    def detach(self) -> None:
        """Give the host its own picture back, and free the threads, tasks and buffers."""
        self._undo.close()
        self._runner, self._detached = None, True

    def draw(self, dt_s: float = 1 / 30) -> None:
        """Draw one frame on top of the history, `dt_s` real seconds after the last."""
        self._require_unthreaded()
        checked_number("dt_s", dt_s, 0.0, MAX_STEP_S)
        self._ground.scan_now(waits_for_rest=self._has_drawn)
        self._follow_host()
        self._ground.flush()
        for renderer in self._cameras.renderers:
            renderer.builder.update_data(renderer.viewpoint.view().position_m)
            renderer.builder.update_shadows()
        self._prepare(dt_s)
        self._render()
        self._events.watch(self._world, self._cameras.first_m)
        self._events.send()

    def converge(self, real_s: float = 0.0) -> None:
        """Draw a settled picture that depends on nothing drawn before.

        Raindrops and gusts, which play in real time, are shown as they are after `real_s`.
        """
        self._require_unthreaded()
        checked_number("real_s", real_s, 0.0, MAX_STEP_S)
        self._ground.scan_now()
        self._follow_host()
        self._ground.flush()
        self._reset()
        frames = self._first_renderer.temporal.still_frames
        for frame in range(frames):
            self._prepare(0.0 if frame else real_s, still=True)
            with ExitStack() as settling:
                for renderer in self._cameras.renderers if 0 < frame < frames - 1 else ():
                    settling.enter_context(renderer.pipeline.only_clouds())
                self._render()

    def picture(self) -> NDArray[np.uint8]:
        """Return the window's last frame, as [row, column, rgb] from the top."""
        return readback.picture(self._window)

    def buffers(self) -> dict[str, NDArray[np.float32]]:
        """Return the last frame's `radiance` (W/m²/sr), `depth_m` and `cloud_opacity`.

        Their top rows come first.
        """
        return readback.buffers(self._first_renderer, self._render)

    def pass_times_ms(self, frames: int = 10) -> dict[str, float]:
        """Return the median time of each pass, drawn alone. It needs `gl-finish true`."""
        return readback.pass_times_ms(
            self._first_renderer, self._render, frames, partial(self._prepare, 0.0)
        )

    @property
    def _window(self) -> p3d.GraphicsOutput | None:
        """The window that is drawn into. A game may close its main window and open another."""
        return self._named_window or self._base.win

    @property
    def _first_renderer(self) -> ViewRenderer:
        self._require_attached()
        if not self._cameras.renderers:
            raise AcronError("no camera sees this weather: it needs an active, perspective one")
        return self._cameras.renderers[0]

    def _require_attached(self) -> None:
        if self._detached:
            raise AcronError("this weather has been detached")

    def _require_unthreaded(self) -> None:
        self._require_attached()
        if self._runner:
            raise AcronError("this weather draws by itself; attach it with threaded=False")

    def _open(self, must_draw: bool) -> None:
        """Find the ground and the cameras, and give the scene's shaders their first inputs."""
        self._ground.scan_now()
        self._cameras.follow()
        if must_draw and not self._cameras.renderers:
            raise InputError("the camera draws the scene into no active display region")
        self._ground.flush()
        self._prepare(0.0)
        for renderer in self._cameras.renderers:
            renderer.reset()

    def _make_renderer(self, host: HostRegion) -> ViewRenderer:
        viewpoint = Viewpoint(host.camera, self._transform.origin, self._transform.metres_per_unit)
        if others := self._cameras.renderers:
            builder = copy.copy(others[0].builder)
            builder.update_data(viewpoint.view().position_m)
        else:
            self._place(host.camera)
            builder = builder_for(self._world, viewpoint.view().position_m)
        return ViewRenderer(host, viewpoint, builder, self._roofs, self._preset, self._transparency)

    def _place(self, camera: p3d.NodePath) -> None:
        self._transform.fit(self._ground.elevation_m, self._ground.plain_m, camera)
        if self._faces_storm:
            self._transform.face(camera, self._world.scenario.camera.bearing_deg)
        # An empty scene may be about to be built on the heights of `world.terrain`.
        if self._has_drawn or self._was_asked or not self._ground.awaits_geometry:
            self._ground.send_to_world(self._transform.bearing_deg)

    def _settle_ground_once(self) -> None:
        """Scan the ground on the first query: the game may have built its scene since `attach`."""
        if self._was_asked:
            return
        self._was_asked = True
        if not self._has_drawn and self._cameras.renderers:
            self._ground.scan_now()
            self._place(self.cameras[0])
        self._ground.flush()

    def _follow_host(self) -> None:
        self._roofs.forget_removed()
        self._cameras.follow()
        if self._cameras.renderers:
            self._has_drawn = True
            self._place(self.cameras[0])
            self._faces_storm = False

    def _reset(self) -> None:
        for renderer in self._cameras.renderers:
            renderer.camera_m = renderer.viewpoint.view().position_m
            renderer.builder = builder_for(self._world, renderer.camera_m)
            renderer.reset()

    def _prepare(self, dt_s: float, still: bool = False) -> None:
        for renderer in self._cameras.renderers:
            renderer.flashes, renderer.debug_view = self.flashes, self._debug_view
            renderer.detail_level = self._resolution.level
            renderer.prepare(dt_s, still)
        if self._cameras.renderers:
            self._integration.update(self._cameras.renderers[0])

    def _render(self) -> None:
        self._engine.render_frame()
        self._check()

    def _check(self) -> None:
        for renderer in self._cameras.renderers:
            renderer.check()
        if self._cameras.renderers:
            self._integration.check(self._first_renderer.temporal.frame)

    def _before_drawing(self, _: object) -> int:
        assert self._runner
        dt_s = p3d.ClockObject.get_global_clock().dt
        self._resolution.note_frame(dt_s)
        if self._has_drawn:
            self._ground.advance()
        else:
            self._ground.scan_now()
        self._follow_host()
        self._prepare(dt_s)
        # Woken last, so that the world steps while this thread draws, with the GIL released.
        self._runner.advance(dt_s)
        return p3d.AsyncTask.DS_cont

    def _after_drawing(self, _: object) -> int:
        self._check()
        self._events.send()
        return p3d.AsyncTask.DS_cont


attach = Weather
