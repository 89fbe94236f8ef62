"""Shadow maps of buildings and trees, which are redrawn only when they are out of date."""

import math
from collections.abc import Sequence

from direct.showbase.ShowBase import ShowBase
from panda3d.core import (
    Camera,
    FrameBufferProperties,
    GraphicsOutput,
    GraphicsPipe,
    LVecBase2f,
    LVecBase3f,
    NodePath,
    OrthographicLens,
    PTA_LVecBase2f,
    PTA_LVecBase3f,
    SamplerState,
    Texture,
    WindowProperties,
)

from acron.core.errors import GraphicsError
from acron.terrain.farmland.relief import SITE_ELEVATION_M

_TEXELS = 1024
_CAMERA_MAP_REACH_M = 768.0
_STEP_M = 192.0  # a whole number of texels, so shadows hold still when the coarse map moves
_DRAW_DISTANCE_M = 2500.0  # the shaders have faded shadows out by here
_LOWEST_LIGHT = math.sin(math.radians(4))  # lower light would stretch shadows off the maps
_STALE_ANGLE = math.radians(0.25)
_THROTTLE_FRAMES = 5


class ShadowMaps:
    """A fine shadow map of the yard and a coarse one about the camera, of all under `casters`.

    Positions are relative to `receivers`, whose origin is the site. `throttled` redraws one map at
    a time with a few frames between, since that can cost a software renderer a fifth of a frame.
    """

    def __init__(
        self, base: ShowBase, receivers: NodePath, yard_reach_m: float, throttled: bool
    ) -> None:
        self.casters = NodePath("shadow casters")
        self.casters.set_two_sided(True)
        self._throttled, self._frame = throttled, 0
        self._yard_map = _ShadowMap(base, "yard_shadows", yard_reach_m, self.casters, receivers)
        self._camera_map = _ShadowMap(
            base, "object_shadows", _CAMERA_MAP_REACH_M, self.casters, receivers
        )

    def update(
        self,
        to_light: Sequence[float],
        camera_m: Sequence[float],
        casters_changed: bool,
        force_redraw: bool,
    ) -> None:
        """Redraw the maps in sight once the light has turned or the camera has moved on."""
        x_m, y_m, above_m = camera_m[0], camera_m[1], camera_m[2] - SITE_ELEVATION_M
        middle_m = round(x_m / _STEP_M) * _STEP_M, round(y_m / _STEP_M) * _STEP_M
        due = []
        for shadow_map, place_m, away_m in (
            (self._yard_map, (0.0, 0.0), math.hypot(x_m, y_m, above_m)),
            (self._camera_map, middle_m, above_m),
        ):
            shadow_map.outdated |= force_redraw or casters_changed
            if away_m < _DRAW_DISTANCE_M and not shadow_map.is_valid_for(to_light, place_m):
                due.append((shadow_map, place_m))
        self._frame += 1
        if self._throttled and self._frame > 1 and not force_redraw:
            due.sort(key=lambda wanted: wanted[0].drawn_frame)
            last_frame = max(self._yard_map.drawn_frame, self._camera_map.drawn_frame)
            due = due[:1] if self._frame - last_frame >= _THROTTLE_FRAMES else []
        for shadow_map, place_m in due:
            shadow_map.redraw(to_light, place_m, self._frame)

    def destroy(self) -> None:
        for shadow_map in (self._yard_map, self._camera_map):
            shadow_map.buffer.engine.remove_window(shadow_map.buffer)
        self.casters.get_children().detach()


class _ShadowMap:
    """One depth buffer, drawn on request, and the shader inputs that project onto it."""

    def __init__(
        self, base: ShowBase, name: str, reach_m: float, casters: NodePath, receivers: NodePath
    ) -> None:
        depth_only = FrameBufferProperties()
        depth_only.set_depth_bits(16)
        self.buffer = base.graphicsEngine.make_output(
            base.pipe,
            name,
            -1000,  # before anything that reads it
            depth_only,
            WindowProperties(size=(_TEXELS, _TEXELS)),
            GraphicsPipe.BF_refuse_window,
            base.win.gsg,
            base.win,
        )
        if self.buffer is None:
            raise GraphicsError("the graphics driver cannot make a depth buffer for shadows")
        texture = Texture(name)
        self.buffer.add_render_texture(
            texture, GraphicsOutput.RTM_bind_or_copy, GraphicsOutput.RTP_depth
        )
        self.buffer.set_clear_color_active(False)
        self.buffer.set_clear_depth_active(True)
        texture.set_minfilter(SamplerState.FT_shadow)
        texture.set_magfilter(SamplerState.FT_shadow)

        self._reach_m = reach_m
        self._place_m = PTA_LVecBase3f.empty_array(1)
        self._place_m[0] = LVecBase3f(0, 0, reach_m)
        receivers.set_shader_input(name, texture)
        receivers.set_shader_input(f"{name}_m", self._place_m)
        self._light_slope = PTA_LVecBase2f.empty_array(1)
        receivers.set_shader_input(f"{name}_slope", self._light_slope)
        self._to_light: Sequence[float] = (0.0, 0.0, 0.0)
        self._middle_m = (0.0, 0.0)
        self.outdated, self.drawn_frame = True, 0

        # The shaders project for themselves. The lens only culls, with a margin for long shadows.
        lens = OrthographicLens()
        lens.set_film_size(2 * reach_m + 400)
        lens.set_near_far(-5000, 5000)
        camera = Camera(name, lens)
        self._camera = casters.attach_new_node(camera)
        self._camera.set_p(-90)
        state = NodePath("state")
        state.set_shader_inputs(map_m=self._place_m, map_slope=self._light_slope)
        camera.set_initial_state(state.get_state())
        self.buffer.make_display_region().set_camera(self._camera)
        self.buffer.set_one_shot(True)

    def is_valid_for(self, to_light: Sequence[float], middle_m: tuple[float, float]) -> bool:
        turned = math.dist(to_light, self._to_light) > _STALE_ANGLE
        return not (self.outdated or turned) and middle_m == self._middle_m

    def redraw(self, to_light: Sequence[float], middle_m: tuple[float, float], frame: int) -> None:
        self.outdated, self.drawn_frame = False, frame
        self._to_light = east, north, up = to_light
        self._middle_m = x_m, y_m = middle_m
        self._light_slope[0] = LVecBase2f(east, north) / max(up, _LOWEST_LIGHT)
        self._place_m[0] = LVecBase3f(x_m, y_m, self._reach_m)
        self._camera.set_pos(x_m, y_m, 0)
        self.buffer.set_active(True)
        self.buffer.set_one_shot(True)
