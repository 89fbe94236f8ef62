"""The world on show and the camera in it, and how one world gives way to the next."""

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


class _Wish(NamedTuple):
    make: Callable[[], World]
    keeps_camera: bool
    told: str  # when it has arrived


class Session:
    def __init__(
        self,
        base: ShowBase,
        world: World,
        quality: str | None,
        model: UserModel | None,
        notice: Toast,
    ) -> None:
        self._base, self._model, self.notice = base, model, notice
        self.world, self.director, self.pilot = (
            world,
            WeatherControls(world),
            self._new_pilot(world),
        )
        self.stage = DemoScene(base, world, quality, threaded=True)
        self._wish: _Wish | None = None
        self._loading: tuple[_Wish, Future[World]] | None = None

    @property
    def loading(self) -> bool:
        return bool(self._wish or self._loading)

    def open_scenario(self, name: str) -> None:
        self._wish = _Wish(lambda: World(load_scenario(name)), False, f"Scenario: {name}")
        self.notice.say(f"Loading {name}", math.inf)

    def replace_world(self, make: Callable[[], World], told: str) -> None:
        """Call `make` on a thread, and then fly on in its world. A refusal becomes a notice."""
        self._wish = _Wish(make, True, told)
        self.notice.say("Making the weather", math.inf)

    def set_quality(self, quality: str) -> None:
        self.stage.set_quality(quality)
        gc.collect()

    def follow_loading(self) -> None:
        """One world loads at a time, however fast the keys are pressed. The last wish wins."""
        if self._loading and not self._loading[1].done():
            return
        if self._wish:
            self._loading, self._wish = (self._wish, start_loading(self._wish.make)), None
        elif self._loading:
            (wish, loaded), self._loading = self._loading, None
            try:
                self._enter(loaded.result(), wish)
            except InputError as error:
                self.notice.say(str(error))

    def place_camera(self) -> None:
        flight = self.pilot.flight
        self.stage.place_camera(flight.position_m, flight.bearing_deg, flight.pitch_deg)
        self._base.camera.set_r(self.pilot.roll_deg)
        self.stage.update_scenery()

    def _enter(self, world: World, wish: _Wish) -> None:
        self.stage.set_world(world)
        self.world, self.director = world, WeatherControls(world)
        if not wish.keeps_camera:
            self.pilot = self._new_pilot(world)
        else:
            self.pilot.carry_into(world)
            if self._model:
                self._model.settle(world.scenario)
        gc.collect()  # the last world holds large arrays in a cycle, and a cut hides the pause
        self.notice.say(wish.told)

    def _new_pilot(self, world: World) -> Pilot:
        if self._model:
            return Pilot(world, self._model.stand(self._base.render, world.scenario))
        return Pilot(world, opening_pose(world.scenario))
