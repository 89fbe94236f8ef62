"""A glTF file's JSON, and the bytes and arrays that it refers to."""

import base64
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from acron.core.arrays import Floats
from acron.core.errors import InputError
from acron.core.files import read_limited

JsonObject = dict[str, Any]

MAX_FILE_BYTES = 512 * 2**20  # and as much again in the buffers that it names
MOST_VERTICES = 50_000_000
_SUPPORTED_EXTENSIONS = (
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_materials_variants",  # the default variant is shown
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
)
_COMPONENT_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_COMPONENT_COUNTS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def extension(table: JsonObject, name: str) -> JsonObject:
    """Return an object's data for the named extension, which is empty if it has none."""
    found: JsonObject = table.get("extensions", {}).get(name, {})
    return found


class GltfDocument:
    """A parsed `.gltf` or `.glb` file, with checked access to its buffers and accessors."""

    def __init__(self, content: bytes, folder: Path) -> None:
        self._folder = folder
        self._buffers: dict[int, memoryview] = {}
        self._glb_buffer = memoryview(b"")
        text = self._split_glb(content) if content.startswith(b"glTF") else content
        self.root: JsonObject = json.loads(text, parse_float=_number)
        self.required = self.root.get("extensionsRequired", ())
        self._check()

    def item(self, kind: str, number: int) -> JsonObject:
        listed: list[JsonObject] = self.root.get(kind, [])
        if not 0 <= number < len(listed):
            raise InputError(f"refers to {kind}[{number}], which it does not have")
        return listed[number]

    def linked(self, uri: str, kind: str) -> bytes:
        """Return the bytes of a data URI, or of a file beside the model."""
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return read_limited(self._folder / unquote(uri), kind, MAX_FILE_BYTES)

    def buffer_view(self, number: int) -> memoryview:
        view = self.item("bufferViews", number)
        return self._buffer(view["buffer"])[view.get("byteOffset", 0) :][: view["byteLength"]]

    def stored(self, number: int) -> NDArray[Any]:
        """Return an accessor's elements as rows, in the file's own type."""
        accessor = self.item("accessors", number)
        component_type = accessor["componentType"]
        shape = accessor["count"], _COMPONENT_COUNTS[accessor["type"]]
        if "bufferView" in accessor:
            rows = self._rows(accessor, component_type, shape)
        else:
            rows = np.zeros(shape, _COMPONENT_TYPES[component_type])
        if sparse := accessor.get("sparse"):
            rows, count, places = rows.copy(), sparse["count"], sparse["indices"]
            at = self._rows(places, places["componentType"], (count, 1))[:, 0]
            rows[at] = self._rows(sparse["values"], component_type, (count, shape[1]))
        return rows

    def values(self, number: int, chosen: NDArray[np.integer] | slice = slice(None)) -> Floats:
        """Return the `chosen` rows of an accessor as floats, scaled if it is normalized."""
        rows = self.stored(number)[chosen]
        if self.item("accessors", number).get("normalized") and rows.dtype.kind != "f":
            rows = np.maximum(rows / float(np.iinfo(rows.dtype).max), -1.0)
        return np.array(rows, np.float64)

    def _rows(self, table: JsonObject, component_type: int, shape: tuple[int, int]) -> NDArray[Any]:
        dtype, number = np.dtype(_COMPONENT_TYPES[component_type]), table["bufferView"]
        row_bytes = shape[1] * dtype.itemsize
        stride = self.item("bufferViews", number).get("byteStride") or row_bytes
        view, offset = self.buffer_view(number), table.get("byteOffset", 0)
        if offset + (shape[0] - 1) * stride + row_bytes > len(view):
            raise InputError(f"has an accessor that runs past the end of bufferViews[{number}]")
        return np.ndarray(shape, dtype, view, offset, (stride, dtype.itemsize))

    def _buffer(self, number: int) -> memoryview:
        if number not in self._buffers:
            buffer = self.item("buffers", number)
            content = self.linked(buffer["uri"], "buffer") if "uri" in buffer else self._glb_buffer
            if len(content) < buffer["byteLength"]:
                raise InputError(f"its buffer {buffer.get('uri', number)!s:.80} has been cut short")
            self._buffers[number] = memoryview(content[: buffer["byteLength"]])
        return self._buffers[number]

    def _split_glb(self, content: bytes) -> bytes:
        version, _, json_bytes = struct.unpack_from("<3I", content, 4)
        _check_version(version)
        after_json = memoryview(content)[20 + json_bytes :]
        if bytes(after_json[4:8]) == b"BIN\0":
            self._glb_buffer = after_json[8:]
        return content[20 : 20 + json_bytes]

    def _check(self) -> None:
        asset = self.root.get("asset", {})
        _check_version(asset.get("minVersion") or str(asset.get("version", 2)).partition(".")[0])
        if unknown := [name for name in self.required if name not in _SUPPORTED_EXTENSIONS]:
            raise InputError(
                f"requires {', '.join(unknown):.300}, which acron does not support; "
                "export it without compression, lights or special materials"
            )
        if sum(buffer["byteLength"] for buffer in self.root.get("buffers", ())) > MAX_FILE_BYTES:
            raise InputError(f"a model's buffers hold at most {MAX_FILE_BYTES >> 20} MiB")
        if any(not 0 <= one["count"] <= MOST_VERTICES for one in self.root.get("accessors", ())):
            raise InputError(f"a mesh has at most {MOST_VERTICES:,} vertices or indices")


def _check_version(version: object) -> None:
    if str(version) not in ("2", "2.0"):
        raise InputError(f"is glTF version {version!s:.20}; export it as glTF 2.0")


def _number(text: str) -> float:
    """Parse a JSON float, as an integer if it is whole: glTF lets an index be written as 3.0."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value
