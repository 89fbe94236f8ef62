"""Finds the host's cameras that see the weather, anew for each frame."""

import math
from collections.abc import Callable, Iterator, Sequence

from panda3d import core as p3d

from acron.core.conditions import Vector
from acron.core.errors import InputError
from acron.render.host.display_region import HostRegion, camera_of
from acron.render.view_renderer import ViewRenderer


def check_camera(camera: "p3d.NodePath[p3d.Camera]") -> None:
    if not (isinstance(camera, p3d.NodePath) and camera and isinstance(camera.node(), p3d.Camera)):
        raise InputError(f"{camera!r} should be the NodePath of a Camera, such as base.cam")
    if not camera.node().get_lens().is_perspective():
        raise InputError("the weather needs a camera with a perspective lens")


def _draws(region: p3d.DisplayRegion, camera: "p3d.NodePath[p3d.Camera]") -> bool:
    if not (camera and region.active and camera.node().active):
        return False
    is_plain = region.stereo_channel == p3d.Lens.SC_mono and region.lens_index == 0
    return is_plain and camera.node().get_lens().is_perspective()


class Cameras:
    """Keeps a renderer for each named camera, and for any that shows the scene in `windows`."""

    def __init__(
        self,
        engine: p3d.GraphicsEngine,
        scene: p3d.NodePath,
        windows: Sequence[p3d.GraphicsOutput],
        make_renderer: Callable[[HostRegion], ViewRenderer],
    ) -> None:
        self._engine, self._scene, self._windows = engine, scene, windows
        self._make_renderer = make_renderer
        engine.open_windows()  # A new buffer is not listed until then.
        self.wanted: dict[p3d.Camera, bool] = {}
        """The cameras that the host has named, for or against."""
        self.renderers: tuple[ViewRenderer, ...] = ()
        """The renderers, replaced whole for the weather's threads. The first lights the scene."""
        self._first_m: Vector = (0.0, 0.0, 0.0)

    @property
    def first_m(self) -> Vector:
        """The first camera's last known position."""
        if renderers := self.renderers:
            self._first_m = renderers[0].camera_m
        return self._first_m

    def follow(self) -> None:
        """Add and drop renderers to match the host's cameras."""
        # Python has no weak reference to a node: drop those that nothing else holds.
        self.wanted = {node: on for node, on in self.wanted.items() if node.get_ref_count() > 1}
        outputs = list(self._engine.windows)
        # A camera that takes another's place inherits its weather, even inside a host's buffer.
        inherited = [renderer.host.region for renderer in self.renderers]
        for renderer in self.renderers:
            host = renderer.host
            if host.output in outputs:
                host.follow()
                if host.taken and self._gets_weather(host.region, host.camera, unnamed=True):
                    continue
            self._drop(renderer)
        regions = self._regions(inherited)
        for region in sorted(regions, key=lambda region: -math.prod(region.pixel_size)):
            if all(renderer.host.camera != region.camera for renderer in self.renderers):
                self._add(region)

    def close(self) -> None:
        for renderer in self.renderers:
            self._drop(renderer)

    def _add(self, region: p3d.DisplayRegion) -> None:
        renderer = self._make_renderer(HostRegion(region))
        if self.renderers:
            renderer.override_root_inputs()
        renderer.host.follow()
        self.renderers = (*self.renderers, renderer)

    def _drop(self, renderer: ViewRenderer) -> None:
        renderer.destroy()
        self.renderers = tuple(other for other in self.renderers if other is not renderer)

    def _gets_weather(
        self, region: p3d.DisplayRegion, camera: "p3d.NodePath[p3d.Camera]", unnamed: bool
    ) -> bool:
        return (
            _draws(region, camera)
            and (camera.node().scene or camera).is_same_graph(self._scene)
            and self.wanted.get(camera.node(), unnamed)
        )

    def _regions(self, inherited: list[p3d.DisplayRegion]) -> Iterator[p3d.DisplayRegion]:
        for output in self._engine.windows:
            if output.name.startswith("acron "):
                continue
            for region in output.display_regions:
                is_open = output in self._windows or region in inherited
                if self._gets_weather(region, camera_of(region), unnamed=is_open):
                    yield region
