"""Reads a scene's solid geometry, a node at a time, so that the work can be spread over frames."""

import math
from collections.abc import Generator, Hashable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from panda3d import core as p3d

from acron.render.gpu.textures import as_array
from acron.render.host.view import host_axes
from acron.terrain.mesh import LEAST_GROUND_M, Indices, Mesh

GROUND_TAG = "acron-ground"
NO_MESH = Mesh(vertices_m=np.empty((0, 3)), triangles=np.empty((0, 3), np.int64))
_MOST_TERRAIN_NODES = 513  # along a side of a ShaderTerrainMesh
_SKIPPED_EFFECTS = p3d.BillboardEffect.get_class_type(), p3d.CompassEffect.get_class_type()
_BACK_FACES, _BOTH_FACES = (
    p3d.CullFaceAttrib.M_cull_counter_clockwise,
    p3d.CullFaceAttrib.M_cull_none,
)


class GeometryPart(NamedTuple):
    """A `Geom`, or the heightfield of a `ShaderTerrainMesh`, as it stands in the scene."""

    path: p3d.NodePath  # its key lasts only while it is held
    source: p3d.Geom | p3d.Texture
    version: Hashable
    matrix_rows: tuple[float, ...]  # its matrix, by rows
    cull_mode: int
    is_wide: bool  # enough to be ground by itself

    @property
    def identity(self) -> Hashable:
        """A value that stays the same for as long as the part's triangles do."""
        return self.version, self.matrix_rows, self.cull_mode


PartKey = tuple[int, int]  # that of the node's path, and the Geom's number
Parts = dict[PartKey, GeometryPart]


def solid_parts(
    scene: p3d.NodePath, metres_per_unit: float, previous: Parts
) -> Generator[None, None, Parts]:
    """Collect all that is drawn, but for skies, billboards and actors. Yield after each node."""
    parts: Parts = {}
    waiting = [(scene, p3d.TransformState.make_identity(), scene.get_state())]
    while waiting:
        path, transform, state = waiting.pop()
        if path.is_empty():  # The game has removed its scene.
            continue
        for key, part in _own_parts(path, transform, state, metres_per_unit):
            # New objects that lived for a whole walk would call for full garbage collections.
            is_known = key in previous and previous[key].identity == part.identity
            parts[key] = previous[key] if is_known else part
        for child in _shown_children(path):
            if _may_be_ground(child.node()):
                placed = transform.compose(child.get_transform())
                waiting.append((child, placed, state.compose(child.get_state())))
            yield
        yield
    return parts


def _own_parts(
    path: p3d.NodePath,
    transform: p3d.TransformState,
    state: p3d.RenderState,
    metres_per_unit: float,
) -> Iterator[tuple[PartKey, GeometryPart]]:
    node = path.node()
    sources: list[tuple[p3d.Geom | p3d.Texture, Hashable, p3d.RenderState, float]] = []
    if isinstance(node, p3d.GeomNode):
        for geom, own in zip(node.get_geoms(), node.get_geom_states(), strict=True):
            if geom.primitive_type == p3d.Geom.PT_polygons:
                version: Hashable = geom.get_modified().seq, geom.get_vertex_data().modified.seq
                sources.append((geom, version, state.compose(own), _radius(geom.get_bounds())))
    elif isinstance(node, p3d.ShaderTerrainMesh) and node.heightfield:
        sources.append((node.heightfield, node.heightfield.image_modified.seq, state, math.inf))
    for index, (source, version, own, radius) in enumerate(sources):
        if _is_solid(own):
            scale = max(map(abs, transform.get_scale())) if transform.has_components() else math.inf
            yield (
                (path.get_key(), index),
                GeometryPart(
                    path=path,
                    source=source,
                    version=version,
                    matrix_rows=tuple(np.asarray(transform.get_mat()).ravel().tolist()),
                    cull_mode=_cull_mode(own),
                    is_wide=2.0 * radius * scale * metres_per_unit > LEAST_GROUND_M,
                ),
            )


def mesh_of(part: GeometryPart, metres_per_unit: float) -> Mesh:
    """Return a part's triangles, in metres along the scene's own axes."""
    source = part.source
    vertices, triangles = (
        _geom_mesh(source) if isinstance(source, p3d.Geom) else _heightfield_mesh(source)
    )
    matrix = np.reshape(part.matrix_rows, (4, 4))[:, :3] @ (host_axes() * metres_per_unit)
    if not (np.isfinite(matrix).all() and np.isfinite(vertices).all()):
        return NO_MESH
    if part.cull_mode == _BOTH_FACES:
        triangles = np.vstack([triangles, triangles[:, ::-1]])
    elif part.cull_mode == _BACK_FACES:
        triangles = triangles[:, ::-1]
    return Mesh(vertices_m=vertices @ matrix[:3] + matrix[3], triangles=triangles)


def _shown_children(path: p3d.NodePath) -> Iterable[p3d.NodePath]:
    node, children = path.node(), path.get_children()
    if isinstance(node, p3d.LODNode) and node.get_num_switches():
        shown = int(np.argmin(node.get_outs()))
    elif isinstance(node, p3d.SwitchNode):
        shown = node.visible_child
    else:
        return children
    return [children[shown]] if 0 <= shown < len(children) else []


def _may_be_ground(node: p3d.PandaNode) -> bool:
    return not (
        node.is_overall_hidden()
        or isinstance(node, p3d.Character | p3d.Camera)
        or node.get_tag(GROUND_TAG) == "no"
        or any(map(node.has_effect, _SKIPPED_EFFECTS))
    )


def _is_solid(state: p3d.RenderState) -> bool:
    depth, order = state.get_attrib(p3d.DepthWriteAttrib), state.get_attrib(p3d.CullBinAttrib)
    if isinstance(depth, p3d.DepthWriteAttrib):
        return depth.mode == p3d.DepthWriteAttrib.M_on
    return not (isinstance(order, p3d.CullBinAttrib) and order.bin_name == "background")


def _radius(bounds: p3d.BoundingVolume) -> float:
    if bounds.is_empty():
        return 0.0
    if isinstance(bounds, p3d.FiniteBoundingVolume) and not bounds.is_infinite():
        is_ball = isinstance(bounds, p3d.BoundingSphere)
        return (bounds.max - bounds.min).length() / (2.0 * math.sqrt(3.0) if is_ball else 2.0)
    return math.inf


def _cull_mode(state: p3d.RenderState) -> int:
    attrib = state.get_attrib(p3d.CullFaceAttrib) or p3d.CullFaceAttrib.make_default()
    assert isinstance(attrib, p3d.CullFaceAttrib)
    return int(attrib.effective_mode)


def _geom_mesh(geom: p3d.Geom) -> Mesh:
    data = geom.get_vertex_data()
    if not data.has_column("vertex"):
        return NO_MESH
    rows = data.convert_to(p3d.GeomVertexFormat.get_v3()).get_array(0).get_handle().get_data()
    vertices = as_array(rows, np.float32).reshape(-1, 3)
    triangles = np.vstack([NO_MESH.triangles, *map(_triangles, geom.get_primitives())])
    return (
        Mesh(vertices_m=vertices, triangles=triangles)
        if triangles.max(initial=0) < len(vertices)
        else NO_MESH
    )


def _triangles(primitive: p3d.GeomPrimitive) -> Indices:
    is_strips = isinstance(primitive, p3d.GeomTristrips)
    if not is_strips:  # Panda3D takes a microsecond for each triangle of a strip.
        primitive = primitive.decompose()
    if primitive.is_indexed():
        listed = primitive.get_vertices().get_handle().get_data()
        corners = as_array(listed, f"u{primitive.index_stride}").astype(np.int64)
    else:
        corners = primitive.get_first_vertex() + np.arange(primitive.get_num_vertices())
    if not is_strips or len(corners) < 3:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    # Unused corners join the strips, and every second triangle of each runs clockwise.
    ends = as_array(primitive.get_ends(), np.int32)
    starts = np.append(0, ends[:-1] + primitive.get_num_unused_vertices_per_primitive())
    counts = np.maximum(ends - starts - 2, 0)
    within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    firsts, odd = np.repeat(starts, counts) + within, within & 1
    return np.column_stack([corners[firsts + odd], corners[firsts + 1 - odd], corners[firsts + 2]])


def _heightfield_mesh(field: p3d.Texture) -> Mesh:
    """Return the triangles of a `ShaderTerrainMesh`, which fills the unit cube."""
    kind = np.dtype(
        f"{'f' if field.component_type == field.T_float else 'u'}{field.component_width}"
    )
    texels = as_array(field.get_ram_image_as("R"), kind)
    if texels.size != field.x_size * field.y_size:  # It is on the graphics card alone.
        return NO_MESH
    count = min(field.x_size, _MOST_TERRAIN_NODES)
    at = np.linspace(0, field.x_size - 1, count).round().astype(int)
    heights = texels.reshape(field.y_size, -1)[np.ix_(at, at)]
    white = np.iinfo(kind).max if kind.kind == "u" else 1.0
    across = at / (field.x_size - 1)
    vertices = np.stack([*np.meshgrid(across, across), heights / white], axis=-1).reshape(-1, 3)
    cells = np.arange(count * count).reshape(count, count)[:-1, :-1].reshape(-1, 1)
    halves = np.array([0, 1, count + 1, 0, count + 1, count])
    return Mesh(vertices_m=vertices, triangles=(cells + halves).reshape(-1, 3))
