"""Reading a user's glTF file.

panda3d-gltf's own reader checks nothing: it shows a compressed mesh, an unknown buffer or a damaged
picture as nothing, believes any size, and does not decode the name of a buffer's file.
"""

import base64
import io
import json
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from gltf import GltfSettings
from gltf._converter import Converter
from gltf.parseutils import parse_glb_data
from panda3d.core import Filename, NodePath
from PIL import JpegImagePlugin, PngImagePlugin

from acron.core.checks import finite_array
from acron.core.errors import InputError
from acron.core.files import read_limited
from acron.viewer.configuration import configured

MAX_FILE_BYTES = 512 * 2**20  # and as much again in the buffers that it names
MOST_VALUES = 50_000_000  # of one accessor
MOST_TEXELS = 2**29  # of all pictures: eight of 8192 pixels a side
_FLOAT = 5126
_COMPRESSIONS = (
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_texture_basisu",
    "EXT_texture_webp",
)


class _Converter(Converter):  # type: ignore[misc]
    """It checks each picture before Panda3D decodes it."""

    texels = 0

    def calculate_tangents(self, _: object) -> None:
        """They take most of the time, and only normal maps need them."""

    def load_texture(self, number: int, texture: dict[str, Any], parts: dict[str, Any]) -> None:
        if "source" in texture:
            self.texels += _texels(*self._picture(texture["source"], parts))
            if self.texels > MOST_TEXELS:
                raise InputError(f"a model's pictures have at most {MOST_TEXELS:,} pixels in all")
        super().load_texture(number, texture, parts)

    def _picture(self, number: int, parts: dict[str, Any]) -> tuple[object, bytes]:
        """Its name for a message, and its content."""
        image = parts["images"][number]
        if "uri" not in image:
            return number, bytes(self.get_buffer_view(parts, image["bufferView"]))
        if image["uri"].startswith("data:"):
            return number, base64.b64decode(image["uri"].partition(",")[2])
        file = Path(self.filedir.to_os_specific(), unquote(image["uri"]))
        return file, read_limited(file, "picture", MAX_FILE_BYTES)


def _texels(name: object, content: bytes) -> int:
    # Not by `Image.open`, whose own limit is lower than ours.
    is_png = content.startswith(b"\x89PNG")
    reader = PngImagePlugin.PngImageFile if is_png else JpegImagePlugin.JpegImageFile
    try:
        with reader(io.BytesIO(content)) as picture:
            picture.verify()
            return picture.width * picture.height
    except (OSError, SyntaxError):
        raise InputError(f"its picture {name} is damaged, or is no PNG or JPEG") from None


def read_gltf(path: Path) -> NodePath:
    """The scene of a `.glb` or a `.gltf`, without its animations."""
    content = read_limited(path, "model", MAX_FILE_BYTES)
    try:
        is_binary = content.startswith(b"glTF")
        parts = parse_glb_data(io.BytesIO(content)) if is_binary else json.loads(content)
        _check(parts)
        name = Filename.from_os_specific(str(path.resolve()))
        converter = _Converter(name, GltfSettings(skip_animations=True))
        converter.buffers = _buffers_beside(parts, path.parent)
        # It prints remarks on good files, and would shrink each picture to a power of two.
        with redirect_stdout(io.StringIO()), configured("textures-power-2 none"):
            converter.update(parts)
        _check_vertices(parts, converter.buffers)
        return NodePath(converter.active_scene.node())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        why = f"export it as .glb, or mend its JSON: {error}"
        raise InputError(f"{path}: not a glTF 2 model; {why}") from None
    except Exception as error:  # it fails wherever it stumbles
        why = f"{type(error).__name__}: {error}"
        raise InputError(f"{path}: not a glTF 2 model that can be shown: {why:.300}") from None


def _check(parts: dict[str, Any]) -> None:
    for node in parts.get("nodes", ()):
        for key in ("matrix", "translation", "rotation", "scale"):
            finite_array(node.get(key, ()), f"a node's {key}")
    children = [child for node in parts.get("nodes", ()) for child in node.get("children", ())]
    if len(set(children)) < len(children):  # each level of them would double the scene
        raise InputError("a node has two parents, which glTF does not allow")
    for name in parts.get("extensionsRequired", ()):
        if name in _COMPRESSIONS:
            raise InputError(f"is compressed with {name}; export it without compression")
    if sum(buffer.get("byteLength", 0) for buffer in parts.get("buffers", ())) > MAX_FILE_BYTES:
        raise InputError(f"a model's buffers hold at most {MAX_FILE_BYTES >> 20} MiB")
    for accessor in parts.get("accessors", ()):
        if not 0 <= accessor["count"] <= MOST_VALUES:
            raise InputError(f"a mesh has at most {MOST_VALUES:,} vertices or indices")


def _check_vertices(parts: dict[str, Any], buffers: dict[int, bytes]) -> None:
    """Panda3D leaves a NaN out of a model's bounds, and then draws it."""
    for mesh in parts.get("meshes", ()):
        for primitive in mesh["primitives"]:
            accessor = parts["accessors"][primitive["attributes"]["POSITION"]]
            if accessor["componentType"] != _FLOAT or "bufferView" not in accessor:
                continue
            view = parts["bufferViews"][accessor["bufferView"]]
            offset = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
            shape, strides = (accessor["count"], 3), (view.get("byteStride", 12), 4)
            if not np.isfinite(
                np.ndarray(shape, "<f4", buffers[view["buffer"]], offset, strides)
            ).all():
                raise InputError("its vertices should be finite, without NaN or infinity")


def _buffers_beside(parts: dict[str, Any], folder: Path) -> dict[int, bytes]:
    """Those in files of their own. Each loses its `uri`, so the converter takes it as loaded."""
    found = {}
    for number, buffer in enumerate(parts.get("buffers", ())):
        if "_glb_bin" in buffer or buffer.get("uri", "data:").startswith("data:"):
            continue
        file, length = folder / unquote(buffer.pop("uri")), buffer["byteLength"]
        found[number] = read_limited(file, "buffer", MAX_FILE_BYTES)[:length]
        if len(found[number]) < length:
            raise InputError(f"its buffer {file} has been cut short")
    return found
