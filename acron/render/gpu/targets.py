"""Offscreen render targets, and the full-screen passes that draw into them."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from panda3d import core as p3d
from panda3d.core import ATS_none, ATS_unspecified, Texture

from acron.core.errors import GraphicsError
from acron.render.gpu.textures import as_array, make_texture

TargetSize = tuple[int, int]

_CONE_SIDES = 24
_AUX_PLANES = (
    p3d.GraphicsOutput.RTP_aux_hrgba_0,
    p3d.GraphicsOutput.RTP_aux_hrgba_1,
    p3d.GraphicsOutput.RTP_aux_hrgba_2,
    p3d.GraphicsOutput.RTP_aux_hrgba_3,
)


def triangles(
    name: str, vertices: NDArray[np.floating], indices: NDArray[np.integer]
) -> p3d.NodePath:
    """Return geometry that is never culled. A vertex is eight floats: p3d_Vertex, p3d_Color."""
    layout = p3d.GeomVertexArrayFormat()
    layout.add_column("vertex", 4, p3d.Geom.NT_float32, p3d.Geom.C_clip_point)
    layout.add_column("color", 4, p3d.Geom.NT_float32, p3d.Geom.C_other)
    data = p3d.GeomVertexData(
        name, p3d.GeomVertexFormat.register_format(layout), p3d.Geom.UH_static
    )
    data.modify_array_handle(0).copy_data_from(vertices.astype(np.float32).ravel())
    faces = p3d.GeomTriangles(p3d.Geom.UH_static)
    faces.set_index_type(p3d.Geom.NT_uint32)
    faces.modify_vertices().modify_handle().copy_data_from(indices.astype(np.uint32).ravel())
    geom = p3d.Geom(data)
    geom.add_primitive(faces)
    geom.set_bounds(p3d.OmniBoundingVolume())
    node = p3d.GeomNode(name)
    node.add_geom(geom)
    node.set_bounds(p3d.OmniBoundingVolume())
    node.set_final(True)
    path = p3d.NodePath(node)
    path.set_attrib(p3d.ColorAttrib.make_vertex())
    return path


def screen_triangle() -> p3d.NodePath:
    corners = np.zeros((3, 8))
    corners[:, :4] = (-1, -1, 0, 1), (3, -1, 0, 1), (-1, 3, 0, 1)
    return triangles("screen", corners, np.arange(3))


def cone() -> p3d.NodePath:
    """Return a fan of unit vectors about a zero one, which a vertex shader makes directions."""
    turns = np.linspace(0.0, 2.0 * np.pi, _CONE_SIDES, endpoint=False)
    corners = np.zeros((1 + _CONE_SIDES, 8))
    corners[1:, 0], corners[1:, 1] = np.cos(turns), np.sin(turns)
    rim = np.arange(_CONE_SIDES)
    return triangles("cone", corners, np.stack([0 * rim, 1 + rim, 1 + np.roll(rim, 1)], axis=1))


class ScreenPass:
    """A scene of one full-screen triangle, or another `cover`. Its children are drawn in order."""

    def __init__(
        self, name: str, inputs: p3d.RenderAttrib, cover: p3d.NodePath | None = None
    ) -> None:
        self.name = name
        self.root = p3d.NodePath(name)
        self.root.set_attrib(inputs)
        self.root.set_depth_test(False)
        self.root.set_depth_write(False)
        self.root.set_two_sided(True)
        self.root.set_bin("unsorted", 0)
        self.camera = self.root.attach_new_node(p3d.Camera(name))
        self.triangle = cover or screen_triangle()
        self.triangle.reparent_to(self.root)


class RenderTarget:
    """A float buffer with up to five colour textures, at a fraction of the picture's size."""

    def __init__(
        self,
        host: p3d.GraphicsOutput,
        name: str,
        sort: int,
        *,
        outputs: int = 1,
        stride: int = 1,
        depth: bool = False,
        bits: Literal[16, 32] = 16,
    ) -> None:
        properties = p3d.FrameBufferProperties()
        properties.float_color = properties.rgb_color = True
        properties.set_rgba_bits(bits, bits, bits, bits)
        properties.aux_hrgba = outputs - 1
        properties.depth_bits = 24 if depth else 0
        flags = p3d.GraphicsPipe.BF_refuse_window | p3d.GraphicsPipe.BF_resizeable
        size = p3d.WindowProperties(size=(4, 4))
        buffer = host.engine.make_output(
            host.pipe, f"acron {name}", sort, properties, size, flags, host.gsg, host.get_host()
        )
        if not isinstance(buffer, p3d.GraphicsBuffer):
            raise GraphicsError(
                f"the graphics driver ({host.gsg.driver_renderer}) cannot draw into "
                f"{bits}-bit float buffers, which acron needs"
            )
        self.name, self.buffer, self._stride = name, buffer, stride
        PADDING.hold_off()
        buffer.disable_clears()
        self.textures = [make_texture(f"acron {name}") for _ in range(outputs + depth)]
        planes: list[Any] = [p3d.GraphicsOutput.RTP_color, *_AUX_PLANES[: outputs - 1]]
        if depth:
            planes.append(p3d.GraphicsOutput.RTP_depth)
            for texture in self.textures:  # read pixel for pixel, and cheapest so
                texture.minfilter = texture.magfilter = p3d.SamplerState.FT_nearest
        for texture, plane in zip(self.textures, planes, strict=True):
            buffer.add_render_texture(texture, p3d.GraphicsOutput.RTM_bind_or_copy, plane)

    def show(self, camera: p3d.NodePath, sort: int = 0) -> p3d.DisplayRegion:
        region = self.buffer.make_mono_display_region()
        region.sort = sort
        region.camera = camera
        return region

    def resize(self, size: TargetSize) -> None:
        self.buffer.set_size(*(-(-side // self._stride) for side in size))

    def read(self) -> NDArray[np.float32]:
        """Return the first texture as [row, column, rgba], top row first."""
        texture = self.textures[0]
        self.buffer.engine.extract_texture_data(texture, self.buffer.gsg)
        kind = np.float32 if texture.component_width == 4 else np.float16
        texels = as_array(texture.get_ram_image(), kind).reshape(texture.y_size, -1, 4)
        rgba = np.array(texels[::-1, :, [2, 1, 0, 3]], np.float32)
        texture.clear_ram_image()
        return rgba

    def destroy(self) -> None:
        self.buffer.remove_all_display_regions()
        self.buffer.clear_render_textures()
        self.buffer.engine.remove_window(self.buffer)
        for texture in self.textures:
            texture.release_all()
        PADDING.release()


class _Padding:
    """Keeps power-of-two padding off while any target exists, since the setting is global."""

    def __init__(self) -> None:
        self._buffers = 0
        self._host_setting: Any = ATS_unspecified

    def hold_off(self) -> None:
        if not self._buffers:
            is_set = Texture.has_textures_power_2()
            self._host_setting = Texture.get_textures_power_2() if is_set else ATS_unspecified
        self._buffers += 1
        Texture.set_textures_power_2(ATS_none)

    def release(self) -> None:
        self._buffers -= 1
        if not self._buffers:
            Texture.set_textures_power_2(self._host_setting)


PADDING = _Padding()
