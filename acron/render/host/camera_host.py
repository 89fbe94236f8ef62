"""The host's side: its camera is turned into our buffers, and its picture is replaced by ours."""

from functools import partial
from typing import cast

from panda3d import core as p3d

from acron.render.gpu.targets import Target, TargetSize

_WHOLE = p3d.LVecBase4(0, 1, 0, 1)


def camera_of(region: p3d.DisplayRegion) -> "p3d.NodePath[p3d.Camera]":
    return cast("p3d.NodePath[p3d.Camera]", p3d.NodePath(region.camera))


def net_shader(node: p3d.NodePath) -> p3d.Shader | None:
    """What draws a node, or None for the fixed-function pipeline and the shader generator."""
    attrib = node.get_net_state().get_attrib(p3d.ShaderAttrib)
    return attrib.shader if isinstance(attrib, p3d.ShaderAttrib) else None


def _empty_camera() -> p3d.NodePath:
    return p3d.NodePath("empty").attach_new_node(p3d.Camera("empty"))


class Host:
    """One of the host's display regions, and the camera that drew into it."""

    def __init__(self, region: p3d.DisplayRegion) -> None:
        # A region does not keep its window alive, and would point at freed memory.
        self.region, self.output = region, region.window
        self.camera = camera_of(region)
        self._screen_camera: p3d.NodePath | None = None
        self._stand_in: p3d.DisplayRegion | None = None
        self._bins: dict[int, bool] = {}
        self._twin: p3d.NodePath[p3d.Camera] = p3d.NodePath()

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
        if self._twin:
            camera, twin = self.camera.node(), self._twin.node()
            twin.set_lens(camera.get_lens())
            twin.initial_state, twin.scene = camera.initial_state, camera.scene
            if not self._twin.has_parent():  # The game has cleared its camera's children.
                self._twin.reparent_to(self.camera)
        # A game that asks its camera for its region is given ours, and means its own.
        if ours := self._stand_in:
            if ours.camera != self.camera:
                self.region.camera = ours.camera
            if not ours.active:
                self.region.active, ours.active = False, True
            if ours.dimensions != _WHOLE:
                self.region.dimensions, ours.dimensions = ours.dimensions, _WHOLE

    def restore(self) -> None:
        if self.taken:
            self.region.camera = self.camera
        self._screen_camera = self._stand_in = None
        self._twin.remove_node()

    def draw_into(self, scene: Target) -> p3d.DisplayRegion:
        scene.buffer.set_clear_depth_active(True)
        self._stand_in = scene.show(self.camera, sort=-1)
        return self._stand_in

    def split_into(self, scene: Target, glass: Target, glass_camera: p3d.NodePath) -> None:
        """Draw opaque objects into `scene` and blended ones into `glass`.

        Panda3D can only switch a bin off for all cameras. But it culls one region after another,
        so each switches the bins just before its turn, and an empty one then puts them back.
        """
        # Given the same camera twice, Panda3D would reuse the first region's cull for the second.
        self._twin = self.camera.attach_new_node(p3d.Camera("acron twin"))
        glass.show(glass_camera, sort=0)
        turns = (
            (self.draw_into(scene), False),
            (scene.show(_empty_camera(), sort=0), None),
            (glass.show(self._twin, sort=1), True),
            (glass.show(_empty_camera(), sort=2), None),
        )
        for region, blended in turns:
            region.set_cull_callback(p3d.PythonCallbackObject(partial(self._cull, blended)))

    def _cull(self, blended: bool | None, data: p3d.DisplayRegionCullCallbackData) -> None:
        manager = p3d.CullBinManager.get_global_ptr()
        for index, active in self._bins.items():
            manager.set_bin_active(index, active)
        self._bins = {}
        if blended is not None:
            # The twin has none of the camera's mask, tag states and centres of culling and detail.
            data.get_scene_setup().set_camera_node(self.camera.node())
            first_blended = manager.get_bin_sort("transparent")
            for index in manager.get_bins():
                if (manager.get_bin_sort(index) >= first_blended) != blended:
                    self._bins[index] = manager.get_bin_active(index)
                    manager.set_bin_active(index, False)
        data.upcall()
