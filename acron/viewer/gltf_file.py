"""Reading a user's glTF file.

panda3d-gltf's own reader checks nothing: it shows a compressed mesh or an unknown buffer as
nothing, believes any size, and does not decode the name of a buffer's file.
"""

import io
import json
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from gltf import GltfSettings
from gltf._converter import Converter
from gltf.parseutils import parse_glb_data
from panda3d.core import Filename, NodePath

from acron.core.checks import finite_array
from acron.core.errors import InputError
from acron.core.files import read_limited

MAX_FILE_BYTES = 512 * 2**20  # and as much again in the buffers that it names
MOST_VALUES = 50_000_000  # of one accessor
_FLOAT = 5126
_COMPRESSIONS = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_texture_basisu")


def read_gltf(path: Path) -> NodePath:
    """The scene of a `.glb` or a `.gltf`, without its animations."""
    content = read_limited(path, "model", MAX_FILE_BYTES)
    try:
        is_binary = content.startswith(b"glTF")
        parts = parse_glb_data(io.BytesIO(content)) if is_binary else json.loads(content)
        _check(parts)
        name = Filename.from_os_specific(str(path.resolve()))
        converter = Converter(name, GltfSettings(skip_animations=True))
        converter.buffers = _buffers_beside(parts, path.parent)
        converter.update(parts)
        _check_vertices(parts, converter.buffers)
        return NodePath(converter.active_scene.node())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except Exception as error:  # it fails wherever it stumbles
        why = f"{type(error).__name__}: {error}"
        raise InputError(f"{path}: not a glTF 2 model that can be shown: {why:.300}") from None


def _check(parts: dict[str, Any]) -> None:
    for node in parts.get("nodes", ()):
        for key in ("matrix", "translation", "rotation", "scale"):
            finite_array(node.get(key, ()), f"a node's {key}")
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
