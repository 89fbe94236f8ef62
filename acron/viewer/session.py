"""The viewer's current world and camera, and switching to another world."""

import gc
import math
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

from direct.showbase.ShowBase import ShowBase

from acron.core.errors import InputError
from acron.viewer.capture.shot import opening_pose
from acron.viewer.demo_scene import DemoScene
from acron.viewer.gltf.model import UserModel
from acron.viewer.hud.toast import Toast
from acron.viewer.input.pilot import Pilot
from acron.viewer.input.weather_controls import WeatherControls
from acron.viewer.loading import start_loading
from acron.world import World, load_scenario


class _WorldRequest(NamedTuple):
    """A world that is yet to be loaded."""

    make: Callable[[], World]
    keeps_camera: bool
    message: str  # shown once the world has loaded


class Session:
    """The state that the viewer's parts share: the world, its scene, the pilot and the toast."""

    def __init__(
        self,
        base: ShowBase,
        world: World,
        quality: str | None,
        model: UserModel | None,
        toast: Toast,
    ) -> None:
        self._base, self._model, self.toast = base, model, toast
        self.world = world
        self.weather_controls = WeatherControls(world)
        self.pilot = self._new_pilot(world)
        self.scene = DemoScene(base, world, quality, threaded=True)
        self._request: _WorldRequest | None = None
        self._loading: tuple[_WorldRequest, Future[World]] | None = None

    @property
    def loading(self) -> bool:
        return bool(self._request or self._loading)

    def open_scenario(self, name: str) -> None:
        self._request = _WorldRequest(
            make=lambda: World(load_scenario(name)), keeps_camera=False, message=f"Scenario: {name}"
        )
        self.toast.say(f"Loading {name}", math.inf)

    def replace_world(self, make: Callable[[], World], message: str) -> None:
        """Call `make` on a thread, and switch to its world. An `InputError` becomes a toast."""
        self._request = _WorldRequest(make=make, keeps_camera=True, message=message)
        self.toast.say("Making the weather", math.inf)

    def set_quality(self, quality: str) -> None:
        self.scene.set_quality(quality)
        gc.collect()

    def poll_loading(self) -> None:
        """Advance the loading; call it each frame. One world loads at a time, and the last wins."""
        if self._loading and not self._loading[1].done():
            return
        if self._request:
            self._loading, self._request = (self._request, start_loading(self._request.make)), None
        elif self._loading:
            (request, loaded), self._loading = self._loading, None
            try:
                self._switch_world(loaded.result(), request)
            except InputError as error:
                self.toast.say(str(error))

    def place_camera(self) -> None:
        camera = self.pilot.camera
        self.scene.place_camera(camera.position_m, camera.bearing_deg, camera.pitch_deg)
        self._base.camera.set_r(self.pilot.roll_deg)
        self.scene.update_scenery()

    def _switch_world(self, world: World, request: _WorldRequest) -> None:
        self.scene.set_world(world)
        self.world, self.weather_controls = world, WeatherControls(world)
        if not request.keeps_camera:
            self.pilot = self._new_pilot(world)
        else:
            self.pilot.move_to_world(world)
            if self._model:
                self._model.snap_to_ground(world.scenario)
        gc.collect()  # the old world holds large arrays in a cycle; the switch hides the pause
        self.toast.say(request.message)

    def _new_pilot(self, world: World) -> Pilot:
        if self._model:
            return Pilot(world, self._model.place(self._base.render, world.scenario))
        return Pilot(world, opening_pose(world.scenario))
