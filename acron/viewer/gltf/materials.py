"""glTF materials, as the render states that `shaders/viewer/model.frag` takes."""

import io
import math
from typing import Any, NamedTuple

import numpy as np
from panda3d.core import (
    CullFaceAttrib,
    LVecBase4f,
    NodePath,
    RenderState,
    SamplerState,
    ShaderInput,
    Texture,
    TransparencyAttrib,
)
from PIL import Image, JpegImagePlugin, PngImagePlugin, WebPImagePlugin

from acron.core.arrays import Floats
from acron.core.checks import finite_array
from acron.core.errors import InputError
from acron.viewer.gltf.document import GltfDocument, JsonObject, extension

MOST_TEXELS = 2**29  # of all pictures: eight of 8192 pixels a side
_WHITE = -1  # stands for a picture's number where a material has none
_GLASS_CLARITY = 0.7  # nothing is refracted, so wholly clear glass would vanish
_MOST_EMISSION = 1000.0  # half floats must hold it
_SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"
_UNLIT = "KHR_materials_unlit"
# Not `Image.open`, whose own limit on size is lower than ours.
_READERS = {b"\x89PNG": PngImagePlugin.PngImageFile, b"RIFF": WebPImagePlugin.WebPImageFile}
_WRAPS: dict[int, Any] = {33071: SamplerState.WM_clamp, 33648: SamplerState.WM_mirror}
_FILTERS: dict[int, Any] = {
    9728: SamplerState.FT_nearest,
    9729: SamplerState.FT_linear,
    9984: SamplerState.FT_nearest_mipmap_nearest,
    9985: SamplerState.FT_linear_mipmap_nearest,
    9986: SamplerState.FT_nearest_mipmap_linear,
    9987: SamplerState.FT_linear_mipmap_linear,
}


class TextureMapping(NamedTuple):
    """A texture's UV attribute, and the transform that is baked into it."""

    uv_name: str  # of the vertices' column
    attribute: str  # that fills it
    matrix: Floats
    offset: Floats


class Material(NamedTuple):
    """A glTF material's render state, and the UV columns that its textures need."""

    state: RenderState
    mappings: list[TextureMapping]


class MaterialCache:
    """A cache of materials and images, each read once and only if the scene uses it."""

    def __init__(self, document: GltfDocument) -> None:
        self._document, self._texels = document, 0
        self._materials: dict[int | None, Material] = {}
        self._textures = {_WHITE: _as_texture(Image.new("RGB", (1, 1), "white"))}

    def get(self, number: int | None) -> Material:
        if number not in self._materials:
            table = {} if number is None else self._document.item("materials", number)
            self._materials[number] = self._read(table)
        return self._materials[number]

    def _read(self, table: JsonObject) -> Material:
        extensions = table.get("extensions", ())
        pbr = table.get("pbrMetallicRoughness", {})
        base, base_texture = pbr.get("baseColorFactor", (1, 1, 1, 1)), pbr.get("baseColorTexture")
        specular, specular_texture, roughness = (0, 0, 0), None, pbr.get("roughnessFactor", 1)
        if _SPECULAR_GLOSSINESS in extensions:
            pbr = extension(table, _SPECULAR_GLOSSINESS)
            base, base_texture = pbr.get("diffuseFactor", (1, 1, 1, 1)), pbr.get("diffuseTexture")
            specular, roughness = (
                pbr.get("specularFactor", (1, 1, 1)),
                1 - pbr.get("glossinessFactor", 1),
            )
            specular_texture = pbr.get("specularGlossinessTexture")
        strength = extension(table, "KHR_materials_emissive_strength").get("emissiveStrength", 1)
        emission = np.multiply(table.get("emissiveFactor", (0, 0, 0)), strength)
        # Scans are often marked unlit. They are still lit, unless the file requires the extension.
        is_unlit = _UNLIT in extensions and _UNLIT in self._document.required
        alpha_mode = table.get("alphaMode", "OPAQUE")
        glass = extension(table, "KHR_materials_transmission")
        if (
            alpha_mode == "OPAQUE"
            and glass.get("transmissionFactor")
            and "transmissionTexture" not in glass
        ):
            alpha_mode, base = (
                "BLEND",
                (*base[:3], 1 - _GLASS_CLARITY * glass["transmissionFactor"]),
            )
        cutoff = table.get("alphaCutoff", 0.5) if alpha_mode == "MASK" else 0

        holder, mappings = NodePath("material"), []
        for name, values in {
            "base_colour": base,
            "emission_and_unlit": (*np.minimum(emission, _MOST_EMISSION), is_unlit),
            "specular_and_roughness": (*specular, roughness),
        }.items():
            holder.set_shader_input(name, LVecBase4f(*finite_array(values, "a material's factors")))
        holder.set_shader_input(
            "alpha_cutoff_and_blend", (float(cutoff), float(alpha_mode == "BLEND"))
        )
        for name, use in {
            "base": base_texture,
            "emission": table.get("emissiveTexture"),
            "specular": specular_texture,
        }.items():
            holder.set_shader_input(self._sampler_input(f"{name}_texture", use))
            if use:
                mappings.append(_mapping(f"{name}_uv", use))
        if alpha_mode == "BLEND":
            holder.set_transparency(TransparencyAttrib.M_alpha)
        if table.get("doubleSided"):
            holder.set_attrib(CullFaceAttrib.make(CullFaceAttrib.M_cull_none))
        return Material(state=holder.get_state(), mappings=mappings)

    def _sampler_input(self, name: str, use: JsonObject | None) -> ShaderInput:
        texture = self._document.item("textures", use["index"]) if use else {}
        source = (extension(texture, "EXT_texture_webp") | texture).get("source", _WHITE)
        if source not in self._textures:
            self._textures[source] = _as_texture(self._picture(source))
        table = self._document.item("samplers", texture["sampler"]) if "sampler" in texture else {}
        sampler = SamplerState()
        sampler.wrap_u = _WRAPS.get(table.get("wrapS", 0), SamplerState.WM_repeat)
        sampler.wrap_v = _WRAPS.get(table.get("wrapT", 0), SamplerState.WM_repeat)
        sampler.magfilter = _FILTERS[9728 if table.get("magFilter") == 9728 else 9729]
        sampler.minfilter = _FILTERS.get(table.get("minFilter", 0), _FILTERS[9987])
        return ShaderInput(name, self._textures[source], sampler)

    def _picture(self, number: int) -> Image.Image:
        image = self._document.item("images", number)
        if "uri" in image:
            content = self._document.linked(image["uri"], "picture")
        else:
            content = bytes(self._document.buffer_view(image["bufferView"]))
        try:
            picture = _READERS.get(content[:4], JpegImagePlugin.JpegImageFile)(io.BytesIO(content))
            self._texels += picture.width * picture.height
            if self._texels > MOST_TEXELS:
                raise InputError(f"a model's pictures have at most {MOST_TEXELS:,} pixels in all")
            picture.load()
        except (OSError, SyntaxError):
            name = number if image.get("uri", "data:").startswith("data:") else image["uri"]
            raise InputError(f"its picture {name} is damaged, or is no PNG, JPEG or WebP") from None
        if picture.mode in ("I", "I;16"):  # which `convert` would clip, not scale
            return Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        return picture


def _as_texture(picture: Image.Image) -> Texture:
    """Return an sRGB texture whose top row is at v = 0, as in glTF."""
    texture = Texture("picture")
    texture.setup_2d_texture(*picture.size, Texture.T_unsigned_byte, Texture.F_srgb_alpha)
    texture.set_ram_image(picture.convert("RGBA").tobytes("raw", "BGRA"))
    texture.minfilter = SamplerState.FT_linear_mipmap_linear
    return texture


def _mapping(uv_name: str, use: JsonObject) -> TextureMapping:
    transform = extension(use, "KHR_texture_transform")
    cos, sin = math.cos(transform.get("rotation", 0)), math.sin(transform.get("rotation", 0))
    matrix = np.array([[cos, sin], [-sin, cos]]) * transform.get("scale", (1, 1))
    attribute = f"TEXCOORD_{transform.get('texCoord', use.get('texCoord', 0))}"
    return TextureMapping(
        uv_name=uv_name,
        attribute=attribute,
        matrix=matrix,
        offset=np.array(transform.get("offset", (0, 0))),
    )
