"""Each way in which glTF can say a thing gives what the plain way gives."""

import base64
import io
import json
import math
import struct

import numpy as np
import pytest
from panda3d.core import GeomVertexReader
from PIL import Image
from scipy.spatial.transform import Rotation

from acron import load_scenario
from acron.core.errors import InputError
from acron.viewer.demo_scene import DemoScene
from acron.viewer.gltf import read_gltf
from acron.viewer.gltf.model import UserModel

COMPONENT_TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
SQUARE = np.array([(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0)])  # it faces +z, which is south
SOUTH = np.array([0, -1, 0])
RED = [0.8, 0.05, 0.05, 1]


class File:
    """A model of one node and one primitive, to be changed."""

    def __init__(self, corners=SQUARE, dtype="f4", mode=6, **accessor):
        self.data, self.node = b"", {"mesh": 0}
        self.root = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": []}
        self.attributes = {"POSITION": self.accessor(corners, dtype, **accessor)}
        self.primitive = {"attributes": self.attributes, "mode": mode}
        self.mesh = {"primitives": [self.primitive]}
        self.root |= {"scenes": [{"nodes": [0]}], "nodes": [self.node], "meshes": [self.mesh]}

    def view(self, content, **keys):
        place = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(content)}
        self.root["bufferViews"].append(place | keys)
        self.data += content + bytes(-len(content) % 4)
        return len(self.root["bufferViews"]) - 1

    def accessor(self, values, dtype="f4", **keys):
        rows = np.array(values, dtype).reshape(len(values), -1)
        count, width = rows.shape
        if width == 3 and rows.itemsize < 4:  # each vertex begins on a multiple of four bytes
            view = self.view(np.pad(rows, ((0, 0), (0, 1))).tobytes(), byteStride=4 * rows.itemsize)
        else:
            view = self.view(rows.tobytes())
        kind = {"componentType": COMPONENT_TYPES[dtype], "count": count, "type": TYPES[width]}
        self.root["accessors"].append({"bufferView": view} | kind | keys)
        return len(self.root["accessors"]) - 1

    def texture(self, picture, form="PNG", **keys):
        content = io.BytesIO()
        picture.save(content, form, lossless=True)
        self.root["images"] = [{"bufferView": self.view(content.getvalue())}]
        self.root["textures"] = [{"source": 0}]
        return {"index": 0} | keys

    def paint(self, **material):
        self.root["materials"], self.primitive["material"] = [material], 0
        return self

    def saved(self, folder):
        uri = f"data:application/gltf-buffer;base64,{base64.b64encode(self.data).decode()}"
        buffers = {"buffers": [{"byteLength": len(self.data), "uri": uri}]}
        (folder / "model.gltf").write_text(json.dumps(self.root | buffers))
        return folder / "model.gltf"


def drawn(path, column="vertex"):
    """The column at each corner of each point, line or triangle."""
    found = []
    for part in read_gltf(path).children:
        geom = part.node().get_geom(0)
        reader, primitive = GeomVertexReader(geom.get_vertex_data(), column), geom.get_primitive(0)
        rows = np.array([reader.get_data3() for _ in range(geom.get_vertex_data().get_num_rows())])
        each = primitive.get_num_vertices_per_primitive()
        found += list(rows[list(primitive.get_vertex_list())].reshape(-1, each, 3))
    return np.array(found)


def area_m2(path):
    """The area, as a vector out of the front faces."""
    first, second, third = drawn(path).transpose(1, 0, 2)
    return np.cross(second - first, third - first).sum(axis=0) / 2


def size_m(path):
    return np.ptp(drawn(path), axis=(0, 1))


@pytest.mark.parametrize("index_type", [None, "u1", "u2", "u4"])
@pytest.mark.parametrize(
    ("mode", "order"), [(4, [0, 1, 2, 0, 2, 3]), (5, [0, 1, 3, 2]), (6, [1, 2, 3, 0])]
)
def test_triangles_strips_and_fans_make_a_square(tmp_path, mode, order, index_type):
    file = File(np.vstack([[(9, 9, 9)], SQUARE]) if index_type else SQUARE[order], mode=mode)
    if index_type:
        file.primitive["indices"] = file.accessor(np.add(order, 1), index_type)
    assert area_m2(file.saved(tmp_path)) == pytest.approx(4 * SOUTH)
    assert size_m(file.saved(tmp_path)) == pytest.approx([2, 0, 2])


@pytest.mark.parametrize(
    ("mode", "shape", "length_m"), [(0, (4, 1), 0), (1, (2, 2), 4), (2, (4, 2), 8), (3, (3, 2), 6)]
)
def test_points_and_lines(tmp_path, mode, shape, length_m):
    corners = drawn(File(mode=mode).saved(tmp_path))
    assert corners.shape[:2] == shape
    assert np.linalg.norm(np.diff(corners, axis=1), axis=-1).sum() == length_m


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2"])
def test_a_quantized_mesh_has_its_true_size_and_normals(tmp_path, dtype, normalized):
    most = np.iinfo(dtype).max
    least = -most if dtype[0] == "i" else 0
    file = File(np.where(SQUARE, most, least), dtype, normalized=normalized)
    file.node["scale"] = [2 * (most if normalized else 1) / (most - least)] * 3
    file.attributes["NORMAL"] = file.accessor([(0, 0, 127)] * 4, "i1", normalized=True)
    file.root["extensionsRequired"] = ["KHR_mesh_quantization"]
    assert area_m2(file.saved(tmp_path)) == pytest.approx(4 * SOUTH)
    assert drawn(file.saved(tmp_path), "normal")[0, 0] == pytest.approx(SOUTH)


@pytest.mark.parametrize("has_view", [True, False])
def test_a_sparse_accessor_replaces_its_rows(tmp_path, has_view):
    file = File(0 * SQUARE)
    file.root["accessors"][0]["sparse"] = {
        "count": 3,
        "indices": {"bufferView": file.view(bytes([1, 2, 3])), "componentType": 5121},
        "values": {"bufferView": file.view(SQUARE[1:].astype("f4").tobytes())},
    }
    if not has_view:
        del file.root["accessors"][0]["bufferView"]
    assert area_m2(file.saved(tmp_path)) == pytest.approx(4 * SOUTH)


def test_nodes_and_instances_compose_as_scipy_does(tmp_path):
    outer, *inner = Rotation.random(3, rng=1)
    file, shifts, scales = File(), [(1, 2, 3), (-4, 0, 9)], [(1, 2, 3), (-1, 1, 1)]
    file.attributes["NORMAL"] = file.accessor([(0, 0, 1)] * 4)
    copies = {"TRANSLATION": shifts, "ROTATION": [one.as_quat() for one in inner], "SCALE": scales}
    instancing = {"attributes": {name: file.accessor(rows) for name, rows in copies.items()}}
    file.node |= {"scale": [1, 5, 1], "extensions": {"EXT_mesh_gpu_instancing": instancing}}
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = outer.as_matrix(), (4e6, 1e3, 5e6)  # as a survey has it
    file.root["nodes"].append({"matrix": matrix.T.ravel().tolist(), "children": [0]})
    file.root["scenes"] = [{"nodes": [1]}]
    placed = [
        turn.apply(SQUARE * s) + at for turn, s, at in zip(inner, scales, shifts, strict=True)
    ]
    x, y, z = outer.apply(np.vstack(placed) * (1, 5, 1)).T
    expected, corners = np.column_stack([x, -z, y]), drawn(file.saved(tmp_path))
    in_order = expected[[[0, 1, 2], [0, 2, 3], [6, 5, 4], [7, 6, 4]]]  # the second is mirrored
    assert corners - corners[0, 0] == pytest.approx(in_order - expected[0], abs=1e-4)
    faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    faces /= np.linalg.norm(faces, axis=1, keepdims=True)
    assert drawn(file.saved(tmp_path), "normal")[:, 0] == pytest.approx(faces, abs=1e-4)


def test_a_flattened_part_keeps_its_normals(tmp_path):
    file = File()
    file.node["scale"], file.attributes["NORMAL"] = [1, 1, 0], file.accessor([(0, 0, 1)] * 4)
    assert drawn(file.saved(tmp_path), "normal")[0, 0] == pytest.approx(SOUTH)


def test_morph_weights_of_the_node_win_over_the_meshs(tmp_path):
    file = File()
    file.primitive["targets"] = [{"POSITION": file.accessor(SQUARE * (1, 0, 0))}]
    assert size_m(file.saved(tmp_path))[0] == 2
    file.mesh["weights"] = [0.5]
    assert size_m(file.saved(tmp_path))[0] == 3
    file.node["weights"] = [2]
    assert size_m(file.saved(tmp_path))[0] == 6


def test_a_skin_follows_its_joints_and_not_its_node(tmp_path):
    file, unbound = File(), np.eye(4)
    unbound[3, 1] = -2
    file.node |= {"skin": 0, "scale": [9, 9, 9]}
    file.root["nodes"] += [{"children": [2]}, {"translation": [0, 7, 0]}]
    file.root["skins"] = [
        {"joints": [1, 2], "inverseBindMatrices": file.accessor([np.eye(4), unbound])}
    ]
    for number, weights in enumerate([(255, 255, 102, 102), (0, 0, 153, 153)]):
        file.attributes[f"JOINTS_{number}"] = file.accessor([(number, 0, 0, 0)] * 4, "u1")
        rows = np.outer(weights, (1, 0, 0, 0))
        file.attributes[f"WEIGHTS_{number}"] = file.accessor(rows, "u1", normalized=True)
    assert size_m(file.saved(tmp_path)) == pytest.approx([2, 0, 2 + 0.6 * 5])


def test_only_what_shows_in_the_default_scene_is_drawn(tmp_path):
    file = File()
    hidden = {"extensions": {"KHR_node_visibility": {"visible": False}}, "children": [3]}
    file.root["nodes"] += [{"mesh": 0, "scale": [3, 3, 3]}, hidden, {"mesh": 0}]
    file.root |= {"scene": 1.0, "scenes": [{"nodes": [1]}, {"nodes": [0, 2]}]}
    file.root["cameras"] = [{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}]
    file.node |= {"camera": 0, "name": "\ud800"}
    file.mesh["primitives"].append({"attributes": {}})
    assert area_m2(file.saved(tmp_path)) == pytest.approx(4 * SOUTH)


def test_nodes_may_nest_to_any_depth(tmp_path):
    file = File()
    file.root["nodes"] += [{"children": [below]} for below in range(3000)]
    file.root["scenes"] = [{"nodes": [3000]}]
    assert area_m2(file.saved(tmp_path)) == pytest.approx(4 * SOUTH)


def test_a_glb_may_end_with_a_chunk_of_another_kind(tmp_path):
    file = File()
    text = json.dumps(file.root | {"buffers": [{"byteLength": len(file.data)}]}).encode()
    parts = {b"JSON": text + b" " * (-len(text) % 4), b"BIN\0": file.data, b"ACME": bytes(8)}
    body = b"".join(struct.pack("<I4s", len(part), kind) + part for kind, part in parts.items())
    (tmp_path / "a.glb").write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
    assert area_m2(tmp_path / "a.glb") == pytest.approx(4 * SOUTH)


def test_an_index_past_the_vertices_is_refused(tmp_path):
    file = File(mode=5)
    file.primitive["indices"] = file.accessor([0, 1, 255, 2], "u1")
    with pytest.raises(InputError, match="index of 255 in a mesh of 4"):
        read_gltf(file.saved(tmp_path))


def test_copies_count_toward_the_limit_before_any_is_made(tmp_path):
    file = File()
    file.root["accessors"].append({"componentType": 5126, "count": 13_000_000, "type": "VEC3"})
    file.node["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}}
    with pytest.raises(InputError, match="50,000,000 vertices, counting every copy"):
        read_gltf(file.saved(tmp_path))


@pytest.fixture
def seen(base, tmp_path):
    """The light from the middle of a model, which is a square."""
    scenario = load_scenario("fair", {"terrain.kind": "flat", "site.clouds": "clear"})
    UserModel(File().saved(tmp_path)).place(base.render, scenario)

    def light(file):
        base.render.find_all_matches("model").detach()
        UserModel(file.saved(tmp_path)).place(base.render, scenario)
        scene.draw()
        radiance = scene.weather.buffers()["radiance"]
        return pytest.approx(radiance[len(radiance) // 2, radiance.shape[1] // 2], rel=0.03)

    with DemoScene(base, scenario, "low") as scene:
        x_m, y_m, _ = scenario.camera.position_m
        scene.place_camera((x_m, y_m - 5, 1), 0, 0)
        yield light
    base.render.find_all_matches("model").detach()


def plain(colour=RED, **material):
    return File().paint(pbrMetallicRoughness={"baseColorFactor": colour}, **material)


def textured(picture, form="PNG", **use):
    file = File()
    file.attributes["TEXCOORD_0"] = file.accessor([(0.75, 0.75)] * 4)
    file.attributes["TEXCOORD_1"] = file.accessor([(49151, 16384)] * 4, "u2", normalized=True)
    texture = file.texture(picture, form, **use)
    return file.paint(pbrMetallicRoughness={"baseColorTexture": texture})


def test_a_colour_looks_the_same_however_it_is_given(seen):
    red = seen(plain()).expected
    assert red[0] > 5 * red[1]

    def glossy(**keys):
        keys["glossinessFactor"] = 0
        return File().paint(extensions={"KHR_materials_pbrSpecularGlossiness": keys})

    assert seen(glossy(diffuseFactor=RED, specularFactor=[0.04] * 3)) == red
    assert seen(glossy(diffuseFactor=[0, 0, 0, 1], specularFactor=[0.84, 0.09, 0.09])) == red
    file = File()
    file.attributes["COLOR_0"] = file.accessor([(204, 13, 13)] * 4, "u1", normalized=True)
    assert seen(file) == red
    file = plain()
    file.attributes["NORMAL"] = file.accessor([(0, 0, 1)] * 4)
    assert seen(file) == red
    file.node["scale"] = [1, 1, -1]  # now it faces away
    assert seen(file) != red
    file.root["materials"][0]["doubleSided"] = True
    assert seen(file) == red

    corner = Image.new("RGB", (16, 16), "blue")
    corner.paste((231, 63, 63), (8, 0, 16, 8))  # red in sRGB, at the top right
    assert seen(textured(corner)) != red
    assert seen(textured(corner, texCoord=1)) == red
    for transform in (
        {"texCoord": 1},
        {"offset": [0, -0.5]},
        {"scale": [1, 1 / 3]},
        {"rotation": math.pi / 2},  # to (0.75, -0.75), which repeats
    ):
        assert seen(textured(corner, extensions={"KHR_texture_transform": transform})) == red
    file = textured(corner, "WEBP", texCoord=1)
    file.root["textures"] = [{"extensions": {"EXT_texture_webp": {"source": 0}}}]
    assert seen(file) == red

    grey = seen(plain([0.216, 0.216, 0.216, 1])).expected
    assert seen(textured(Image.new("L", (4, 4), 128))) == grey
    assert seen(textured(Image.new("I;16", (4, 4), 128 * 257))) == grey


def test_emission_unlit_parts_and_glass(seen):
    dark = seen(plain([0, 0, 0, 1])).expected
    stronger = {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}
    glow = seen(plain([0, 0, 0, 1], emissiveFactor=RED[:3])).expected
    assert glow[0] > 10 * dark[0]
    assert (
        seen(plain([0, 0, 0, 1], emissiveFactor=[0.2, 0.0125, 0.0125], extensions=stronger)) == glow
    )

    unlit = plain(extensions={"KHR_materials_unlit": {}})
    assert seen(unlit) == seen(plain()).expected
    unlit.root["extensionsRequired"] = ["KHR_materials_unlit"]
    assert seen(unlit) == glow - dark

    glass = plain(extensions={"KHR_materials_transmission": {"transmissionFactor": 1}})
    assert seen(glass) == seen(plain([*RED[:3], 0.3], alphaMode="BLEND")).expected
