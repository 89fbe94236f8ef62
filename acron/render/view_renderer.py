"""The weather as one camera sees it."""

from panda3d import core as p3d

from acron.render.frame_data import FrameDataBuilder
from acron.render.host.camera_host import Host
from acron.render.host.roofs import Roofs
from acron.render.host.view import Viewpoint
from acron.render.painter import Painter
from acron.render.quality import Quality

_OVER_THE_ROOT = 1  # the priority of a shader input


class ViewRenderer:
    def __init__(
        self,
        host: Host,
        viewpoint: Viewpoint,
        feed: FrameDataBuilder,
        roofs: Roofs,
        quality: Quality,
        transparency: bool,
    ) -> None:
        self.host, self.viewpoint, self.feed = host, viewpoint, feed
        self.camera_m = viewpoint.view().position_m
        """At the last frame. The weather's thread reads it."""
        self.painter = Painter(host, roofs, quality, transparency)
        self.public_inputs = self.painter.public
        self._states: tuple[p3d.RenderState, p3d.RenderState] | None = None

    def outrank_root(self) -> None:
        """Give the scene's shaders this camera's inputs, where the root holds another's."""
        holder, camera = p3d.NodePath("inputs"), self.host.camera.node()
        holder.set_state(camera.initial_state)
        for name, value in self.public_inputs.items():
            holder.set_shader_input(name, value, priority=_OVER_THE_ROOT)
        self._states = camera.initial_state, holder.get_state()
        camera.initial_state = holder.get_state()

    def prepare(self, dt_s: float, still: bool = False) -> None:
        view = self.viewpoint.view()
        self.camera_m = view.position_m
        self.painter.prepare(self.feed, view, dt_s, still)

    def destroy(self) -> None:
        camera = self.host.camera.node()
        if self._states and camera.initial_state == self._states[1]:
            camera.initial_state = self._states[0]
        self.painter.destroy()
