"""The demo scene: the weather, the scenery and a camera, as every command draws them."""

import math
from collections.abc import Sequence
from typing import Self

from direct.showbase.ShowBase import ShowBase

from acron.render import attach
from acron.render.quality import load_quality
from acron.render.weather import AnyWorld, as_world
from acron.viewer.scenery import Scenery
from acron.world import World

_FAR_M = 700_000.0  # beyond the horizon from the camera's ceiling
_NEAR_RANGE_M = (0.3, 200.0)
_TALLEST_SCENERY_M = 40.0
_NEAR_PER_CLEARANCE = 0.2  # leaves room for a slope, and for the corners of a wide lens


class DemoScene:
    """The weather attached to a ShowBase, over the scenery. A ShowBase holds one at a time.

    If `threaded`, the world runs by itself: call `update_scenery` and step the task manager.
    Otherwise step `weather.world`, and call `draw` or `converge`.
    """

    def __init__(
        self,
        base: ShowBase,
        scenario: AnyWorld,
        quality: str | None = None,
        threaded: bool = False,
    ) -> None:
        world = as_world(scenario)
        self._base, self._threaded = base, threaded
        self._use_scenario_view(world)
        self._build(world, quality)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def set_world(self, world: World) -> None:
        """Show another world, from its scenario's camera."""
        same_land = world.scenario.terrain.land == self._terrain
        self._use_scenario_view(world)
        if same_land:
            self.weather.set_scenario(world)
        else:
            self._rebuild(world, self.weather.quality)

    def set_quality(self, quality: str) -> None:
        """Draw the same world at another preset. `weather` is a new object afterwards."""
        load_quality(quality)  # refused before anything is torn down
        self._rebuild(self.weather.world, quality)

    def place_camera(
        self,
        position_m: Sequence[float],
        bearing_deg: float,
        pitch_deg: float,
        fov_deg: float | None = None,
    ) -> None:
        """Put the camera at (east, north, height above the sea). The field of view is vertical."""
        x_m, y_m, z_m = self._position_m = tuple(map(float, position_m))
        self._base.camera.set_pos_hpr((x_m, y_m, z_m), (-float(bearing_deg), float(pitch_deg), 0))
        if fov_deg is not None:
            self._fov_deg = float(fov_deg)

        lens = self._base.camLens
        half_width = math.tan(math.radians(self._fov_deg) / 2) * self._base.get_aspect_ratio()
        lens.set_fov(2 * math.degrees(math.atan(half_width)), self._fov_deg)
        # Depth precision is set by the near plane, so it moves out as the ground falls away.
        clearance_m = z_m - float(self._terrain.height_m(x_m, y_m)) - _TALLEST_SCENERY_M
        nearest_m, farthest_m = _NEAR_RANGE_M
        near_m = min(max(_NEAR_PER_CLEARANCE * clearance_m, nearest_m), farthest_m)
        lens.set_near_far(near_m, _FAR_M)

    def update_scenery(self) -> None:
        """Bring the scenery up to date with the weather and the camera."""
        self._scenery.update(self.weather.world.snapshot, self._position_m)

    def draw(self, dt_s: float = 1 / 30) -> None:
        """Draw one frame, blended with the temporal history. Only when not threaded."""
        self.update_scenery()
        self.weather.draw(dt_s)

    def converge(self, real_s: float = 0.0) -> None:
        """Reset the temporal history, and draw until it converges. Only when not threaded."""
        self._scenery.update(self.weather.world.snapshot, self._position_m, force_redraw=True)
        self.weather.converge(real_s)

    def close(self) -> None:
        self._scenery.destroy()
        self.weather.detach()

    def _build(self, world: World, quality: str | None) -> None:
        # Bare ground, with no smoke and no user's model, needs no transparency pass.
        is_bare = self._terrain.kind == "flat" and not self._base.render.find("**/+GeomNode")
        self.weather = attach(
            self._base,
            world,
            quality,
            threaded=self._threaded,
            transparency=not is_bare,
            draws_terrain=True,
        )
        try:
            self._scenery = Scenery(self._base, self._terrain, self._threaded)
            for roof in self._scenery.roofs:
                self.weather.add_roof(roof)
        except BaseException:
            self.weather.detach()
            raise

    def _rebuild(self, world: World, quality: str) -> None:
        kept = self.weather.flashes, self.weather.target_fps, self.weather.debug_view
        self.close()
        self._build(world, quality)
        self.weather.flashes, self.weather.target_fps, self.weather.debug_view = kept

    def _use_scenario_view(self, world: World) -> None:
        self._terrain = world.scenario.terrain.land
        camera = world.scenario.camera
        self.place_camera(camera.position_m, camera.bearing_deg, camera.pitch_deg, camera.fov_deg)
