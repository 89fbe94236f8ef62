"""Which of the host's cameras see the weather. It is decided afresh for each frame."""

import math
from collections.abc import Callable, Iterator, Sequence

from panda3d import core as p3d

from acron.core.conditions import Vector
from acron.core.errors import InputError
from acron.render.host import Host, camera_of
from acron.render.outlook import Outlook


def check_camera(camera: "p3d.NodePath[p3d.Camera]") -> None:
    if not (isinstance(camera, p3d.NodePath) and camera and isinstance(camera.node(), p3d.Camera)):
        raise InputError(f"{camera!r} should be the NodePath of a Camera, such as base.cam")
    if not camera.node().get_lens().is_perspective():
        raise InputError("the weather needs a camera with a perspective lens")


def _draws(region: p3d.DisplayRegion, camera: "p3d.NodePath[p3d.Camera]") -> bool:
    if not (camera and region.active and camera.node().active):
        return False
    return region.stereo_channel == p3d.Lens.SC_mono and camera.node().get_lens().is_perspective()


class Cameras:
    """Keeps an outlook for each named camera, and for any that shows the scene in `windows`."""

    def __init__(
        self,
        engine: p3d.GraphicsEngine,
        scene: p3d.NodePath,
        windows: Sequence[p3d.GraphicsOutput],
        make_outlook: Callable[[Host], Outlook],
    ) -> None:
        self._engine, self._scene, self._windows = engine, scene, windows
        self._make_outlook = make_outlook
        engine.open_windows()  # A new buffer is not listed until then.
        self.wanted: dict[p3d.Camera, bool] = {}
        """The cameras that the host has named, for or against."""
        self.outlooks: tuple[Outlook, ...] = ()
        """Replaced whole, for the weather's threads. The first one lights the scene."""
        self._first_m: Vector = (0.0, 0.0, 0.0)
        self._host_padding = p3d.Texture.get_textures_power_2()

    @property
    def first_m(self) -> Vector:
        """Where the first camera was last seen."""
        if outlooks := self.outlooks:
            self._first_m = outlooks[0].camera_m
        return self._first_m

    def follow(self) -> None:
        outputs = list(self._engine.windows)
        # A camera that takes another's place inherits its weather, even inside a host's buffer.
        open_to_all = [*self._windows, *(outlook.host.output for outlook in self.outlooks)]
        for outlook in self.outlooks:
            host = outlook.host
            if host.output in outputs:
                host.follow()
                wanted = self.wanted.get(host.camera.node(), True)
                if wanted and host.taken and _draws(host.region, host.camera):
                    continue
            self._drop(outlook)
        regions = self._regions(open_to_all)
        for region in sorted(regions, key=lambda region: -math.prod(region.pixel_size)):
            if all(outlook.host.camera != region.camera for outlook in self.outlooks):
                self._add(region)

    def close(self) -> None:
        for outlook in self.outlooks:
            self._drop(outlook)

    def _add(self, region: p3d.DisplayRegion) -> None:
        outlook = self._make_outlook(Host(region))
        if self.outlooks:
            outlook.outrank_root()
        outlook.host.follow()
        self._keep((*self.outlooks, outlook))

    def _drop(self, outlook: Outlook) -> None:
        outlook.destroy()
        self._keep(tuple(other for other in self.outlooks if other is not outlook))

    def _keep(self, outlooks: tuple[Outlook, ...]) -> None:
        self.outlooks = outlooks
        # Panda3D pads its buffers to powers of two by default, whatever their textures ask for.
        p3d.Texture.set_textures_power_2(p3d.ATS_none if outlooks else self._host_padding)

    def _regions(self, open_to_all: list[p3d.GraphicsOutput]) -> Iterator[p3d.DisplayRegion]:
        top = self._scene.get_top()
        for output in self._engine.windows:
            if output.name.startswith("acron "):
                continue
            for region in output.display_regions:
                if _draws(region, camera := camera_of(region)):
                    sees = (camera.node().scene or camera).get_top() == top
                    if self.wanted.get(camera.node(), sees and output in open_to_all):
                        yield region
