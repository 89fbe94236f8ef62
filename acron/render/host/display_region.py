"""A host's display region: its camera is redirected to our buffers, and it shows our picture."""

from functools import partial
from typing import cast

from panda3d import core as p3d

from acron.render.gpu.targets import RenderTarget, TargetSize

_WHOLE = p3d.LVecBase4(0, 1, 0, 1)


def camera_of(region: p3d.DisplayRegion) -> "p3d.NodePath[p3d.Camera]":
    return cast("p3d.NodePath[p3d.Camera]", p3d.NodePath(region.camera))


def net_shader(node: p3d.NodePath) -> p3d.Shader | None:
    """Return a node's shader, or None for the fixed-function pipeline and the shader generator."""
    attrib = node.get_net_state().get_attrib(p3d.ShaderAttrib)
    return attrib.shader if isinstance(attrib, p3d.ShaderAttrib) else None


def _empty_camera() -> p3d.NodePath:
    return p3d.NodePath("empty").attach_new_node(p3d.Camera("empty"))


class HostRegion:
    """A display region of the host, and the camera that drew into it."""

    def __init__(self, region: p3d.DisplayRegion) -> None:
        # A region does not keep its window alive, and would point at freed memory.
        self.region, self.output = region, region.window
        self.camera = camera_of(region)
        self._screen_camera: p3d.NodePath | None = None
        self._scene_region: p3d.DisplayRegion | None = None
        self._bins: dict[int, bool] = {}
        self._second_camera: p3d.NodePath[p3d.Camera] = p3d.NodePath()

    @property
    def size(self) -> TargetSize:
        return max(self.region.get_pixel_width(), 1), max(self.region.get_pixel_height(), 1)

    @property
    def maps_tones(self) -> bool:
        """Whether the host takes linear HDR and maps it to the display itself, like simplepbr."""
        return self.output != self.output.get_host() and self.output.get_fb_properties().float_color

    @property
    def is_linear(self) -> bool:
        return self.maps_tones or self.output.get_fb_properties().srgb_color

    @property
    def taken(self) -> bool:
        """Whether the region still shows our picture."""
        return self._screen_camera is not None and self.region.camera == self._screen_camera

    def take_over(self, screen_camera: p3d.NodePath) -> None:
        self._screen_camera = self.region.camera = screen_camera

    def follow(self) -> None:
        """Keep up with what the host has done to its camera."""
        if self._second_camera:
            camera, second = self.camera.node(), self._second_camera.node()
            second.set_lens(camera.get_lens())
            second.initial_state, second.scene = camera.initial_state, camera.scene
            if not self._second_camera.has_parent():  # The game has cleared its camera's children.
                self._second_camera.reparent_to(self.camera)
        # A game that asks its camera for its region is given ours, and means its own.
        if ours := self._scene_region:
            if ours.camera != self.camera:
                self.region.camera = ours.camera
            if not ours.active:
                self.region.active, ours.active = False, True
            if ours.dimensions != _WHOLE:
                self.region.dimensions, ours.dimensions = ours.dimensions, _WHOLE

    def restore(self) -> None:
        if self.taken:
            self.region.camera = self.camera
        self._screen_camera = self._scene_region = None
        self._second_camera.remove_node()

    def draw_into(self, scene: RenderTarget) -> p3d.DisplayRegion:
        scene.buffer.set_clear_depth_active(True)
        self._scene_region = scene.show(self.camera, sort=-1)
        return self._scene_region

    def split_into(
        self, scene: RenderTarget, transparent: RenderTarget, transparent_camera: p3d.NodePath
    ) -> None:
        """Draw opaque objects into `scene` and blended ones into `transparent`.

        Panda3D can only switch a bin off for all cameras. But it culls one region after another,
        so each switches the bins just before its turn, and an empty one then puts them back.
        """
        # Given the same camera twice, Panda3D would reuse the first region's cull for the second.
        self._second_camera = self.camera.attach_new_node(p3d.Camera("acron twin"))
        transparent.show(transparent_camera, sort=0)
        regions = (
            (self.draw_into(scene), False),
            (scene.show(_empty_camera(), sort=0), None),
            (transparent.show(self._second_camera, sort=1), True),
            (transparent.show(_empty_camera(), sort=2), None),
        )
        for region, blended in regions:
            region.set_cull_callback(p3d.PythonCallbackObject(partial(self._cull, blended)))

    def _cull(self, blended: bool | None, data: p3d.DisplayRegionCullCallbackData) -> None:
        manager = p3d.CullBinManager.get_global_ptr()
        for index, active in self._bins.items():
            manager.set_bin_active(index, active)
        self._bins = {}
        if blended is not None:
            # The second camera lacks the first's mask, tag states and centres of culling and
            # detail.
            data.get_scene_setup().set_camera_node(self.camera.node())
            first_blended = manager.get_bin_sort("transparent")
            for index in manager.get_bins():
                if (manager.get_bin_sort(index) >= first_blended) != blended:
                    self._bins[index] = manager.get_bin_active(index)
                    manager.set_bin_active(index, False)
        data.upcall()
