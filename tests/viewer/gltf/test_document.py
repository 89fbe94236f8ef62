import base64
import io
import json
import math
import struct

import pytest
from panda3d.core import ShaderAttrib
from PIL import Image

from acron.core.errors import InputError
from acron.viewer.gltf import materials, read_gltf

CORNERS = 0, 0, 0, 2, 0, 0, 0, 3, 1
TRIANGLE = {
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36, "uri": "my%20b%C3%A4rn.BIN"}],
}


def painted(form, length=None):
    file = io.BytesIO()
    Image.new("RGB", (12, 20)).save(file, form)
    uri = f"data:image/{form};base64,{base64.b64encode(file.getvalue()[:length]).decode()}"
    return {
        "images": [{"uri": uri}],
        "textures": [{"source": 0}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
    }


def saved(folder, corners=CORNERS, encoding="utf-8", **changes):
    (folder / "my bärn.BIN").write_bytes(struct.pack(f"<{len(corners)}f", *corners))
    (folder / "barn.gltf").write_text(json.dumps(TRIANGLE | changes), encoding)
    return folder / "barn.gltf"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_buffer_is_found_by_its_name_as_blender_writes_it(tmp_path, encoding, capsys):
    low, high = read_gltf(saved(tmp_path, encoding=encoding)).get_tight_bounds()
    assert tuple(high - low) == pytest.approx((2, 1, 3))
    assert not capsys.readouterr().out


@pytest.mark.parametrize("form", ["png", "jpeg", "webp"])
def test_a_picture_keeps_its_size_up_to_the_limit(tmp_path, monkeypatch, form):
    path = saved(tmp_path, **painted(form))
    state = read_gltf(path).get_child(0).node().get_geom_state(0)
    texture = state.get_attrib(ShaderAttrib).get_shader_input("base_texture").get_texture()
    assert (texture.x_size, texture.y_size) == (12, 20)
    monkeypatch.setattr(materials, "MOST_TEXELS", 239)
    with pytest.raises(InputError, match="at most 239 pixels"):
        read_gltf(path)


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"extensionsRequired": ["KHR_draco_mesh_compression"]}, "without compression"),
        ({"extensionsRequired": ["KHR_texture_transform", "ACME_fur"]}, "requires ACME_fur, which"),
        ({"extensionsRequired": ["KHR_lights_punctual"]}, "requires KHR_lights_punctual"),
        ({"asset": {"version": "1.0"}}, "version 1; export"),
        ({"asset": {"version": "2.1", "minVersion": "2.1"}}, "version 2.1"),
        ({"scenes": []}, "no scene"),
        ({"nodes": [{"mesh": -1}]}, r"meshes\[-1\]"),
        ({"bufferViews": [{"buffer": 0, "byteLength": 35}]}, "runs past the end"),
        ({"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 7}]}]}, "mode 7"),
        ({"buffers": [{"byteLength": 36, "uri": "gone.bin"}]}, "gone.bin: No such file"),
        ({"corners": CORNERS[:4]}, "cut short"),
        ({"corners": (*CORNERS[:8], math.nan)}, "finite"),
        ({"nodes": [{"mesh": 0, "scale": [1, math.inf, 1]}]}, "scale should be finite"),
        ({"nodes": [{"children": [1, 1]}, {"mesh": 0}]}, "two parents"),
        (painted("png", -30), "picture 0 is damaged"),
        (painted("gif"), "no PNG, JPEG or WebP"),
        (painted("png") | {"images": [{"uri": "my%20paint.png"}]}, "my paint.png: No such file"),
        ({"nodes": [{"children": [0]}]}, "not a glTF 2 model"),
    ],
)
def test_a_fault_is_named(tmp_path, changes, why):
    with pytest.raises(InputError, match=rf"barn\.gltf: .*{why}"):
        read_gltf(saved(tmp_path, **changes))
