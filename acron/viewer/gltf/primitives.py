"""Baking a mesh primitive's morph targets, skin and instances into its vertices.

Panda3D's own transforms will not do: it takes a quantized mesh's tiny scale for a singular one.
"""

from collections.abc import Sequence
from functools import cache
from itertools import count, takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from panda3d.core import (
    Geom,
    GeomLines,
    GeomPoints,
    GeomTriangles,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
)

from acron.core.arrays import Floats
from acron.core.errors import InputError
from acron.viewer.gltf.document import GltfDocument, JsonObject
from acron.viewer.gltf.materials import TextureMapping

_POINTS, _LINES, _LINE_LOOP, _LINE_STRIP, _TRIANGLES, _TRIANGLE_STRIP, _TRIANGLE_FAN = range(7)
_KINDS = {1: GeomPoints, 2: GeomLines, 3: GeomTriangles}
_CONTENTS: dict[str, Any] = {"vertex": Geom.C_point, "normal": Geom.C_normal}


class MeshTransform(NamedTuple):
    """A node's instances, skin and morph weights. The matrices map to the scene's space."""

    copies: Floats  # a matrix for each instance
    joints: Floats | None  # of a skin, which takes the place of `copies`
    morph_weights: Sequence[float]


class BakedPrimitive(NamedTuple):
    """A primitive's vertex columns and indices, in the scene's space."""

    columns: dict[str, Floats]  # by the shader's names, each indexed [copy, vertex, component]
    corners: NDArray[np.uint32]  # a row for each point, line or triangle


def bake_primitive(
    document: GltfDocument,
    primitive: JsonObject,
    transform: MeshTransform,
    mappings: Sequence[TextureMapping],
) -> BakedPrimitive:
    attributes = primitive["attributes"]
    used, indices = _used_vertices(document, primitive)

    def morphed(name: str) -> Floats:
        values = document.values(attributes[name], used)
        for weight, target in zip(
            transform.morph_weights, primitive.get("targets", ()), strict=False
        ):
            if weight and name in target:
                change = document.values(target[name], used)
                values[:, : change.shape[1]] += weight * change
        return values

    corners = _corners(indices, primitive.get("mode", _TRIANGLES))
    positions = morphed("POSITION")
    matrices = transform.copies[:, None]
    if transform.joints is not None and "JOINTS_0" in attributes:
        matrices = _skin_matrices(document, attributes, used, transform.joints)[None]
    linear = matrices[..., :3, :3]
    columns = {"vertex": (linear @ positions[..., None])[..., 0] + matrices[..., :3, 3]}

    # Cofactors turn normals as the inverse transpose does, and exist for a flattened part too.
    cofactors = np.cross(linear[..., [1, 2, 0], :], linear[..., [2, 0, 1], :])
    is_mirrored = np.linalg.det(linear).sum(axis=1) < 0.0
    if "NORMAL" in attributes:
        normals = (cofactors @ morphed("NORMAL")[..., None])[..., 0]
        normals[is_mirrored] *= -1.0
        columns["normal"] = normals / np.linalg.norm(normals, axis=-1, keepdims=True).clip(1e-300)
    else:  # the shader gives a face with no normal a flat one
        columns["normal"] = np.array([0.0, 0.0, corners.shape[1] < 3])
    colours = morphed("COLOR_0") if "COLOR_0" in attributes else np.ones((1, 3))
    columns["colour"] = np.hstack([colours, np.ones((len(colours), 4 - colours.shape[1]))])
    for mapping in mappings:
        if mapping.attribute in attributes:
            columns[mapping.uv_name] = (
                morphed(mapping.attribute) @ mapping.matrix.T + mapping.offset
            )

    firsts = len(positions) * np.arange(len(matrices), dtype=np.uint32)[:, None, None]
    copied = firsts + np.where(is_mirrored[:, None, None], corners[:, ::-1], corners)
    return BakedPrimitive(columns=columns, corners=copied.reshape(-1, corners.shape[1]))


def _used_vertices(
    document: GltfDocument, primitive: JsonObject
) -> tuple[NDArray[np.integer] | slice, NDArray[np.uint32]]:
    """Return the vertices that a primitive uses, and its indices among those.

    Many primitives may share one long accessor.
    """
    vertices = document.item("accessors", primitive["attributes"]["POSITION"])["count"]
    if "indices" not in primitive:
        return slice(vertices), np.arange(vertices, dtype=np.uint32)
    indices = document.stored(primitive["indices"])[:, 0].astype(np.uint32)
    if (indices >= vertices).any():
        raise InputError(f"has an index of {indices.max()} in a mesh of {vertices} vertices")
    used = np.unique(indices) if len(indices) < vertices else np.flatnonzero(np.bincount(indices))
    places = np.empty(vertices, np.uint32)
    places[used] = np.arange(len(used))
    return used, places[indices]


def _corners(indices: NDArray[np.uint32], mode: int) -> NDArray[np.uint32]:
    if mode in (_POINTS, _LINES, _TRIANGLES):
        each = {_POINTS: 1, _LINES: 2, _TRIANGLES: 3}[mode]
        return indices[: len(indices) // each * each].reshape(-1, each)
    if mode in (_LINE_LOOP, _LINE_STRIP):
        lines = np.column_stack([indices, np.roll(indices, -1)])
        return lines if mode == _LINE_LOOP else lines[:-1]
    triangles = np.column_stack([indices[:-2], indices[1:-1], indices[2:]])
    if mode == _TRIANGLE_STRIP:
        triangles[1::2] = triangles[1::2, [0, 2, 1]]
    elif mode == _TRIANGLE_FAN:
        triangles[:, 0] = indices[:1]
    else:
        raise InputError(f"has a primitive of mode {mode}, which glTF does not define")
    return triangles


def _skin_matrices(
    document: GltfDocument,
    attributes: JsonObject,
    used: NDArray[np.integer] | slice,
    joints: Floats,
) -> Floats:
    """Return each vertex's weighted blend of joint matrices."""
    blended: Floats = np.zeros((1, 4, 4))
    for number in takewhile(lambda number: f"JOINTS_{number}" in attributes, count()):
        chosen = document.stored(attributes[f"JOINTS_{number}"])[used]
        weights = document.values(attributes[f"WEIGHTS_{number}"], used)
        for joint, weight in zip(chosen.T, weights.T, strict=True):
            blended = blended + weight[:, None, None] * joints[np.where(weight, joint, 0)]
    return np.asarray(blended / blended[:, 3:, 3:].clip(1e-9))  # rounded weights miss a sum of 1


def make_geom(baked: BakedPrimitive, origin_m: Floats) -> Geom:
    layout = tuple((name, column.shape[-1]) for name, column in baked.columns.items())
    rows = np.empty(baked.columns["vertex"].shape[:2], [(name, "f4", n) for name, n in layout])
    for name, column in baked.columns.items():
        rows[name] = column - origin_m if name == "vertex" else column
    if not np.isfinite(rows["vertex"]).all():  # Panda3D would leave it out of the bounds
        raise InputError("its vertices should be finite, without NaN or infinity")
    rows["normal"] = np.nan_to_num(rows["normal"])
    data = GeomVertexData("primitive", _format(layout), Geom.UH_static)
    data.modify_array_handle(0).copy_data_from(rows.reshape(-1).view(np.uint8))
    primitive = _KINDS[baked.corners.shape[1]](Geom.UH_static)
    primitive.set_index_type(Geom.NT_uint32)
    primitive.modify_vertices().modify_handle().copy_data_from(
        np.ravel(baked.corners).view(np.uint8)
    )
    geom = Geom(data)
    geom.add_primitive(primitive)
    return geom


@cache
def _format(layout: tuple[tuple[str, int], ...]) -> GeomVertexFormat:
    array = GeomVertexArrayFormat()
    for name, components in layout:
        array.add_column(
            name, components, Geom.NT_float32, _CONTENTS.get(name, Geom.C_other), -1, 4
        )
    return GeomVertexFormat.register_format(array)
