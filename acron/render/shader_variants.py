"""The pipeline's shader programs, and the variants that they are compiled in."""

from dataclasses import asdict
from operator import attrgetter
from typing import NamedTuple

from acron.render.gpu.programs import Defines
from acron.render.gpu.shader_constants import SHADER_CONSTANTS
from acron.render.quality import Quality


class ShaderVariant(NamedTuple):
    """The features of the sky that programs are compiled for. Each is a define, in capitals."""

    heroes: int = 0
    """The number of near heroes."""
    distant: bool = False
    """Whether there are distant heroes too."""
    sheets: int = 0
    windows: bool = False
    """Whether the low deck's shadows are two windows round the camera, not a repeating tile."""
    decks: bool = False
    """Whether the decks vary by place."""
    cumuli: bool = False
    """Whether there is a map of single cumulus."""
    sheet_map: bool = False
    """Whether a sheet has a shadow map."""
    wide_rain: bool = False
    """Whether the rain varies over the whole map, and not only in storms' shafts."""
    regional_air: bool = False
    air_map: bool = False
    """Whether fog or effect volumes change the light on the ground from place to place."""
    fog_map: bool = False
    volumes: int = 0
    """The number of slots for effect volumes."""
    ice: bool = False

    def can_draw(self, other: "ShaderVariant") -> bool:
        """Return whether this variant's programs can also draw another's sky."""
        # A map is read whenever it is compiled in, so these must match.
        maps = attrgetter("windows", "decks", "cumuli", "regional_air")
        same_maps = maps(self) == maps(other)
        return same_maps and all(mine >= needed for mine, needed in zip(self, other, strict=True))

    def defines(self) -> Defines:
        return {name.upper(): value for name, value in self._asdict().items()} | {
            "SHAFTS": self.heroes > 0 or self.wide_rain,
            "ACRON_HEROES": self.heroes,
            "ACRON_WINDOWS": self.windows,
            "ACRON_SHEET_MAP": self.sheet_map,
            "ACRON_AIR_MAP": self.air_map,
        }


class ProgramSpec(NamedTuple):
    """A program's two files in `shaders/`, and the variant's defines that it uses."""

    fragment: str
    vertex: str = "common/screen.vert"
    uses: tuple[str, ...] = ()
    """A program gets no other defines, so that few are compiled again when the sky changes."""

    def defines(self, variant: ShaderVariant) -> Defines:
        every = variant.defines()
        return {name: every[name] for name in self.uses}


_SHADOWS = "ACRON_HEROES", "ACRON_WINDOWS", "ACRON_SHEET_MAP"
_HEROES = "HEROES", "DISTANT", *_SHADOWS
_AIR = "SHAFTS", "REGIONAL_AIR", "FOG_MAP"
_AERIAL_PERSPECTIVE = *_AIR, "VOLUMES"


def _overlay(name: str, uses: tuple[str, ...] = ()) -> ProgramSpec:
    return ProgramSpec(fragment=f"overlay/{name}.frag", vertex=f"overlay/{name}.vert", uses=uses)


PROGRAMS = {
    "ground_plane": ProgramSpec(
        fragment="scene/ground_plane.frag",
        vertex="scene/ground_plane.vert",
        uses=(*_SHADOWS, "ACRON_AIR_MAP"),
    ),
    "copy_depth": ProgramSpec(fragment="scene/copy_depth.frag"),
    "air": ProgramSpec(fragment="air/air.frag", uses=(*_HEROES, *_AIR, "WIDE_RAIN")),
    "air_atlas": ProgramSpec(fragment="air/atlas.frag"),
    "march": ProgramSpec(
        fragment="cloud/march.frag",
        uses=(*_HEROES, *_AERIAL_PERSPECTIVE, "SHEETS", "DECKS", "CUMULI", "ICE"),
    ),
    "history_bounds": ProgramSpec(fragment="temporal/history_bounds.frag"),
    "resolve": ProgramSpec(fragment="temporal/resolve.frag"),
    "composite": ProgramSpec(fragment="composite/composite.frag", uses=_AERIAL_PERSPECTIVE),
    "measure": ProgramSpec(fragment="composite/measure.frag"),
    "present": ProgramSpec(fragment="composite/present.frag"),
    "stars": _overlay("celestial", _AERIAL_PERSPECTIVE),
    "discs": _overlay("celestial", _AERIAL_PERSPECTIVE),
    "rainbow": _overlay("rainbow", _AERIAL_PERSPECTIVE),
    "flash": ProgramSpec(fragment="overlay/flash.frag", uses=_AERIAL_PERSPECTIVE),
    "bolt": _overlay("bolt", _AERIAL_PERSPECTIVE),
    "splashes": _overlay("splashes"),
    "rain": _overlay("rain"),
    "debug": ProgramSpec(fragment="overlay/debug.frag", uses=(*_HEROES, "DECKS", "CUMULI")),
}
"""The program of each pass and each overlay, by name."""


def pipeline_defines(
    quality: Quality, *, transparency: bool, tone_map: bool, display_encodes: bool
) -> Defines:
    """Return the defines that last as long as a pipeline: constants, preset and output."""
    preset = {name.upper(): value for name, value in asdict(quality).items() if name != "name"}
    output = {
        "TRANSPARENCY": transparency,
        "TONE_MAP": tone_map,
        "DISPLAY_ENCODES": display_encodes,
    }
    return SHADER_CONSTANTS | preset | output
