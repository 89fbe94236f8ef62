"""A glTF scene's nodes, as one Panda3D node for each primitive."""

import json
import struct
from pathlib import Path

import numpy as np
from panda3d.core import GeomNode, NodePath

from acron.core.arrays import Floats
from acron.core.checks import finite_array
from acron.core.errors import InputError
from acron.core.files import read_limited
from acron.viewer.gltf.document import (
    MAX_FILE_BYTES,
    MOST_VERTICES,
    GltfDocument,
    JsonObject,
    extension,
)
from acron.viewer.gltf.materials import MaterialCache
from acron.viewer.gltf.primitives import MeshTransform, bake_primitive, make_geom

_Z_UP_FROM_Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
_IDENTITY_TRS = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
_INDICES_PER_VERTEX = 6  # in a closed mesh


def read_gltf(path: Path) -> NodePath:
    """Read the default scene of a `.glb` or a `.gltf`, with z up and one of its vertices at 0."""
    content = read_limited(path, "model", MAX_FILE_BYTES)
    try:
        with np.errstate(all="ignore"):  # what overflows is refused as not finite
            return _scene(GltfDocument(content, path.parent))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (json.JSONDecodeError, UnicodeDecodeError, struct.error) as error:
        why = f"export it as .glb, or mend its JSON: {error}"
        raise InputError(f"{path}: not a glTF 2 model; {why}") from None
    except Exception as error:  # any key may be missing, or of the wrong type
        why = f"{type(error).__name__}: {error}"
        raise InputError(f"{path}: not a glTF 2 model that can be shown: {why:.300}") from None


def _scene(document: GltfDocument) -> NodePath:
    if not document.root.get("scenes"):
        raise InputError("has no scene to show")
    scene = document.item("scenes", document.root.get("scene", 0))
    matrices, shown = _node_matrices(document, scene.get("nodes", []))
    nodes = {number: document.item("nodes", number) for number in shown}
    nodes = {number: node for number, node in nodes.items() if "mesh" in node}
    if sum(_vertex_count(document, node) for node in nodes.values()) > MOST_VERTICES:
        raise InputError(f"a model has at most {MOST_VERTICES:,} vertices, counting every copy")

    root, materials, origin_m = NodePath("scene"), MaterialCache(document), None
    for number, node in nodes.items():
        weights = (document.item("meshes", node["mesh"]) | node).get("weights", ())
        copies = matrices[number] @ _instances(document, node)
        transform = MeshTransform(
            copies=copies, joints=_joints(document, node, matrices), morph_weights=weights
        )
        for primitive in _primitives(document, node):
            material = materials.get(primitive.get("material"))
            baked = bake_primitive(document, primitive, transform, material.mappings)
            if not len(baked.corners):
                continue
            if origin_m is None:  # a surveyed model lies too far from its own 0 for float32
                origin_m = baked.columns["vertex"][0, 0]
            part = GeomNode(str(node.get("name", number)).encode(errors="replace").decode())
            part.add_geom(make_geom(baked, origin_m), material.state)
            root.attach_new_node(part)
    return root


def _node_matrices(document: GltfDocument, roots: list[int]) -> tuple[dict[int, Floats], list[int]]:
    """Return every node's matrix (a joint may be outside the scene), and the visible nodes."""
    nodes = document.root.get("nodes", ())
    children = [child for node in nodes for child in node.get("children", ())]
    if len(set(children)) < len(children):
        raise InputError("a node has two parents, which glTF does not allow")
    in_scene, tops = set(roots), sorted(set(range(len(nodes))).difference(children))
    waiting = [(number, _Z_UP_FROM_Y_UP, False) for number in tops]
    matrices, shown = {}, []
    for number, parent_matrix, parent_shows in waiting:  # it grows, so any depth will do
        node = document.item("nodes", number)
        matrices[number] = parent_matrix @ _matrix(node)
        shows = parent_shows or number in in_scene
        if shows := shows and extension(node, "KHR_node_visibility").get("visible", True):
            shown.append(number)
        waiting += [(child, matrices[number], shows) for child in node.get("children", ())]
    if not in_scene <= matrices.keys():
        raise InputError("not a glTF 2 model: its scene has a node that is missing or in a loop")
    return matrices, shown


def _matrix(node: JsonObject) -> Floats:
    if "matrix" in node:
        return finite_array(node["matrix"], "a node's matrix").reshape(4, 4).T
    parts = (
        finite_array([node.get(key, _IDENTITY_TRS[key])], f"a node's {key}")
        for key in _IDENTITY_TRS
    )
    return np.asarray(_compose_trs(*parts)[0])


def _compose_trs(translations: Floats, rotations: Floats, scales: Floats) -> Floats:
    """Return a matrix for each row of translation, rotation and scale. A single row broadcasts."""
    x, y, z, w = (rotations / np.linalg.norm(rotations, axis=1, keepdims=True).clip(1e-30)).T
    skew = np.array([[0 * x, -z, y], [z, 0 * x, -x], [-y, x, 0 * x]]).transpose(2, 0, 1)
    turned = np.eye(3) + 2.0 * (w[:, None, None] * skew + skew @ skew)
    matrices = np.tile(np.eye(4), (max(map(len, (translations, rotations, scales))), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = turned * scales[:, None], translations
    return matrices


def _instancing(node: JsonObject) -> dict[str, int]:
    return dict(extension(node, "EXT_mesh_gpu_instancing").get("attributes", {}))


def _instances(document: GltfDocument, node: JsonObject) -> Floats:
    accessors = _instancing(node)
    return _compose_trs(
        *(
            document.values(accessors[key.upper()])
            if key.upper() in accessors
            else np.array([rest])
            for key, rest in _IDENTITY_TRS.items()
        )
    )


def _joints(document: GltfDocument, node: JsonObject, matrices: dict[int, Floats]) -> Floats | None:
    if "skin" not in node:
        return None
    skin = document.item("skins", node["skin"])
    joints = np.array([matrices[joint] for joint in skin["joints"]])
    if "inverseBindMatrices" not in skin:
        return joints
    inverse_binds = document.values(skin["inverseBindMatrices"], slice(len(joints)))
    return joints @ inverse_binds.reshape(-1, 4, 4).transpose(0, 2, 1)


def _primitives(document: GltfDocument, node: JsonObject) -> list[JsonObject]:
    primitives = document.item("meshes", node["mesh"])["primitives"]
    return [primitive for primitive in primitives if "POSITION" in primitive["attributes"]]


def _vertex_count(document: GltfDocument, node: JsonObject) -> int:
    """Return how many vertices a node's mesh counts toward the limit, from the JSON alone."""

    def length(accessor: int) -> int:
        return int(document.item("accessors", accessor)["count"])

    vertices = 0
    for primitive in _primitives(document, node):
        positions = primitive["attributes"]["POSITION"]
        indices = length(primitive.get("indices", positions))
        vertices += max(min(length(positions), indices), indices // _INDICES_PER_VERTEX)
    return max(vertices, 1) * max(map(length, _instancing(node).values()), default=1)
