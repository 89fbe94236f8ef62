"""Making Panda3D's shaders, textures and meshes from bundled files and numpy arrays."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d.core import (
    BoundingBox,
    CullBinManager,
    Filename,
    Geom,
    GeomNode,
    GeomTriangles,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
    LPoint3f,
    NodePath,
    SamplerState,
    Shader,
    Texture,
    TexturePool,
)

from acron.core.paths import ASSETS
from acron.render.gpu import programs

# Objects are drawn first, then the yard, then the ground, each from near to far, so that hidden
# pixels are not shaded.
_OBJECTS_BIN, YARD_BIN, GROUND_BIN = _BINS = ("scenery-objects", "scenery-yard", "scenery-ground")
for _order, _name in enumerate(_BINS, start=15):
    CullBinManager.get_global_ptr().add_bin(_name, CullBinManager.BT_front_to_back, _order)

# Blending two mipmap levels costs a software renderer twice as much, and noise does not need it.
TRILINEAR = SamplerState.FT_linear_mipmap_linear
BILINEAR = SamplerState.FT_linear_mipmap_nearest
NEAREST = SamplerState.FT_nearest


def load_shader(folder: str, vertex: str, fragment: str) -> Shader:
    return programs.load_shader(f"scenery/{folder}", vertex, fragment)


def shadow_casting_node(folder: str, shader: str, parent: NodePath, casters: NodePath) -> NodePath:
    """Return a node drawn by `shader` under `parent`, and by its `_shadow` twin under `casters`."""
    shared = NodePath("shared")
    for root, name in ((parent, shader), (casters, f"{shader}_shadow")):
        holder = root.attach_new_node(name)
        holder.set_shader(load_shader(folder, name, name))
        holder.set_bin(_OBJECTS_BIN, 0)
        shared.instance_to(holder)
    return shared


def load_texture(name: str, minfilter: int) -> Texture:
    """Load a PNG from assets."""
    texture = TexturePool.load_texture(Filename.from_os_specific(str(ASSETS / f"{name}.png")))
    return _filtered(texture, minfilter)


def preload_textures() -> None:
    """Decode every PNG in assets. Decoding releases the GIL."""
    for path in sorted(ASSETS.glob("*.png")):
        load_texture(path.stem, BILINEAR)


def make_texture(name: str, texels: NDArray[np.number], minfilter: int) -> Texture:
    """Return a repeating texture of bytes or floats, with one channel or four in BGRA order."""
    texture = Texture(name)
    height, width = texels.shape[:2]
    if texels.dtype == np.float32:
        texture.setup_2d_texture(width, height, Texture.T_float, Texture.F_r32)
    else:
        layout = Texture.F_rgba8 if texels.ndim == 3 else Texture.F_red
        texture.setup_2d_texture(width, height, Texture.T_unsigned_byte, layout)
    texture.set_ram_image(np.ascontiguousarray(texels))
    return _filtered(texture, minfilter)


def make_mesh(
    name: str,
    vertices: NDArray[np.number],
    triangles: NDArray[np.number],
    extra_columns: tuple[str, ...] = (),
) -> NodePath:
    """Return a triangle mesh. A vertex is x, y and z, and four numbers for each extra column."""
    data = GeomVertexData(name, _vertex_format(extra_columns), Geom.UH_static)
    data.modify_array_handle(0).copy_data_from(np.ascontiguousarray(vertices, np.float32))
    primitive = GeomTriangles(Geom.UH_static)
    primitive.set_index_type(Geom.NT_uint32)
    indices = np.ascontiguousarray(triangles, np.uint32)
    primitive.modify_vertices().modify_handle().copy_data_from(indices)
    geom = Geom(data)
    geom.add_primitive(primitive)
    node = GeomNode(name)
    node.add_geom(geom)
    return NodePath(node)


def grid_mesh(name: str, x: NDArray[np.number], y: NDArray[np.number]) -> NodePath:
    """Return a level grid mesh, with cells triangulated as `Terrain.height_m` does it."""
    x, y = np.broadcast_arrays(x, y)
    columns = x.shape[1]
    south_west = np.arange(x.size).reshape(x.shape)[:-1, :-1, None]
    corners = np.array([0, 1, columns + 1, 0, columns + 1, columns])
    return make_mesh(name, np.dstack([x, y, np.zeros_like(x)]), south_west + corners)


def set_box(model: NodePath, low_m: Iterable[float], high_m: Iterable[float]) -> None:
    """Set the bounding box of a model whose shader moves its vertices, for correct culling."""
    node = model.node()
    node.set_bounds(BoundingBox(LPoint3f(*low_m), LPoint3f(*high_m)))
    node.set_bounds_type(BoundingBox.BT_box)
    node.set_final(True)


@cache
def _vertex_format(extra_columns: tuple[str, ...]) -> GeomVertexFormat:
    layout = GeomVertexArrayFormat("vertex", 3, Geom.NT_float32, Geom.C_point)
    for column in extra_columns:
        layout.add_column(column, 4, Geom.NT_float32, Geom.C_other)
    return GeomVertexFormat.register_format(layout)


def _filtered(texture: Texture, minfilter: Any) -> Texture:
    texture.set_minfilter(minfilter)
    if minfilter == NEAREST:
        texture.set_magfilter(SamplerState.FT_nearest)
    return texture
