"""The passes of a frame, in order, and what each reads."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from panda3d import core as p3d

from acron.render.clouds.inputs import ShaderVariant
from acron.render.dynamic_resolution import Detail
from acron.render.gpu.programs import defines_for, is_held, load_program, note_use
from acron.render.gpu.targets import Screen, Target, TargetSize, cone
from acron.render.host.camera_host import Host
from acron.render.overlays.geometry import Overlays
from acron.render.quality import Quality

_SHADOWS = "ACRON_HEROES", "ACRON_WINDOWS", "ACRON_SHEET_MAP"
_HEROES = "HEROES", "DISTANT", *_SHADOWS
_AIR = "SHAFTS", "REGIONAL_AIR", "FOG_MAP"
_VEIL = *_AIR, "VOLUMES"
# A pass is told only what it needs, so that few are compiled again when the sky changes.
_CONTENTS_NEEDED = {
    "cloud/march": (*_HEROES, *_VEIL, "SHEETS", "DECKS", "CUMULI", "ICE"),
    "air/air": (*_HEROES, *_AIR, "WIDE_RAIN"),
    "overlay/debug": (*_HEROES, "DECKS", "CUMULI"),
    "scene/ground_plane": (*_SHADOWS, "ACRON_AIR_MAP"),
    **dict.fromkeys(
        (
            "composite/composite",
            "overlay/celestial",
            "overlay/rainbow",
            "overlay/bolt",
            "overlay/flash",
        ),
        _VEIL,
    ),
}
_FOLDERS = {
    "ground_plane": "scene",
    "copy_depth": "scene",
    "air": "air",
    "march": "cloud",
    "history_bounds": "temporal",
    "resolve": "temporal",
    "composite": "composite",
    "measure": "composite",
    "present": "composite",
}
_CLOUD_TARGETS = "march", "history_bounds", "resolve"


def _scaled(size: TargetSize, scale: float) -> TargetSize:
    return math.ceil(size[0] * scale), math.ceil(size[1] * scale)


class Pipeline:
    def __init__(
        self, host: Host, quality: Quality, inputs: Mapping[str, object], transparency: bool
    ) -> None:
        self._host = host
        self._in_software = host.output.gsg.driver_renderer.startswith("llvmpipe")
        self._defines = defines_for(quality)
        self._defines |= {
            "TRANSPARENCY": transparency,
            "EMPTY_ALPHA": 1024.0,
            "TONE_MAP": not host.maps_tones,
            "DISPLAY_ENCODES": host.output.get_fb_properties().srgb_color,
        }
        self._programs: dict[str, p3d.Shader] = {}
        self._contents: ShaderVariant | None = None
        self._compiled: dict[ShaderVariant, dict[str, p3d.Shader]] = {}
        self.size: TargetSize = (0, 0)
        self.cloud_size: TargetSize = (0, 0)
        self._cloud_scale = quality.cloud_scale
        self.targets: list[Target] = []
        try:
            self._build(quality, inputs, transparency)
        except BaseException:
            self.destroy()
            raise

    def _target(self, name: str, **layout: Any) -> Target:
        output = self._host.output
        # Just before the host's picture; for a window, that is after its shadow maps at -10.
        # Buffers of equal sort draw in the order made.
        self.targets.append(Target(output, name, min(output.sort, 0) - 2, **layout))
        return self.targets[-1]

    def _build(self, quality: Quality, inputs: Mapping[str, object], transparency: bool) -> None:
        scene = self._target("scene", depth=True)
        glass = self._target("transparent", depth=True) if transparency else scene
        air = self._target("air", outputs=5, stride=quality.air_stride)
        march = self._target("march", outputs=3, stride=quality.stride)
        survey = self._target("history_bounds", outputs=3, stride=quality.stride)
        self._histories = self._target("resolve"), self._target("resolve")
        self.composite = self._target("composite")
        self.measure = self._target("measure", bits=32)
        self.measure.buffer.active = False

        everything = dict(inputs)
        for target, names in (
            (scene, "scene scene_depth"),
            (glass, "transparent transparent_depth"),
            (air, "air_sunlit air_shaded shaft_levels shaft_light shaft_sunlit"),
            (march, "marched marched_distance marched_levels"),
            (survey, "history_bounds cloud_distance cloud_levels"),
            (self.composite, "radiance"),
        ):
            everything |= {f"u_{n}": t for n, t in zip(names.split(), target.textures, strict=True)}
        shared = p3d.ShaderAttrib.make().set_shader_inputs(**everything)

        self._screens: list[Screen] = []
        for target in (air, march, survey, *self._histories, self.composite, self.measure):
            self._screens.append(Screen(target.name, shared))
            target.show(self._screens[-1].camera)
        *_, even, odd, composite, measure = self._screens
        even.root.set_shader_input("u_history", self._histories[1].textures[0])
        odd.root.set_shader_input("u_history", self._histories[0].textures[0])
        # Two ready-made states: setting a shader input each frame would make a new one each time.
        self._cloud_readers = composite.root, measure.root
        self._cloud_states = [
            composite.root.get_state().set_attrib(shared.set_shader_input("u_cloud", h.textures[0]))
            for h in self._histories
        ]
        self.overlays = Overlays(composite.root, quality)

        if transparency:
            self._screens.append(copy := Screen("copy_depth", shared))
            copy.root.set_depth_write(True)
            copy.root.set_attrib(p3d.DepthTestAttrib.make(p3d.RenderAttrib.M_always))
            self._host.split_into(scene, glass, copy.camera)
        else:
            self._host.draw_into(scene)
        self._screens.append(plain := Screen("ground_plane", shared, cone()))
        plain.root.set_attrib(p3d.DepthTestAttrib.make(p3d.RenderAttrib.M_less_equal))
        scene.show(plain.camera, sort=1)
        self._screens.append(present := Screen("present", shared))
        self._host.take_over(present.camera)
        self.flip(0)

    def flip(self, frame: int) -> None:
        """Swap the history that is written with the one that is read."""
        self._histories[frame % 2].buffer.active = True
        self._histories[1 - frame % 2].buffer.active = False
        for root in self._cloud_readers:
            root.set_state(self._cloud_states[frame % 2])

    @contextmanager
    def only(self, targets: Collection[Target]) -> Iterator[None]:
        """Meanwhile draw no other target; the others keep what they hold."""
        were_active = [target.buffer.active for target in self.targets]
        for target in self.targets:
            target.buffer.active = target in targets
        try:
            yield
        finally:
            for target, active in zip(self.targets, were_active, strict=True):
                target.buffer.active = active

    def only_clouds(self) -> AbstractContextManager[None]:
        """While a still picture settles, nothing else changes."""
        names = ("march", "resolve")
        return self.only([t for t in self.targets if t.buffer.active and t.name in names])

    def resize(self, size: TargetSize, detail: Detail) -> None:
        """A history keeps its texels until it is next drawn, so it outlives a change of detail."""
        self.size = _scaled(size, detail.picture_scale)
        self.cloud_size = _scaled(self.size, detail.cloud_scale * self._cloud_scale)
        for target in self.targets:
            target.resize(self.cloud_size if target.name in _CLOUD_TARGETS else self.size)

    def specialise(self, contents: ShaderVariant, exactly: bool) -> None:
        """Use programs that can draw this.

        Compiling stalls a frame, so unless asked `exactly`, one with room to spare will do.
        """
        if not exactly and contents != self._contents:
            roomy = (
                known
                for known, programs in self._compiled.items()
                if known.holds(contents) and all(map(is_held, programs.values()))
            )
            contents = min(roomy, key=sum, default=contents)
        if contents == self._contents:
            return
        self._contents, self._programs = contents, {}
        self._compiled[contents] = self._programs
        every = {name.upper(): value for name, value in contents._asdict().items()}
        every["SHAFTS"] = contents.heroes > 0 or contents.wide_rain
        every["ACRON_HEROES"] = contents.heroes
        every["ACRON_WINDOWS"] = contents.windows
        every["ACRON_SHEET_MAP"] = contents.sheet_map
        every["ACRON_AIR_MAP"] = contents.air_map
        shaded = [
            (
                screen.triangle,
                "scene/ground_plane" if screen.name == "ground_plane" else "common/screen",
                f"{_FOLDERS[screen.name]}/{screen.name}",
            )
            for screen in self._screens
        ]
        for node, vertex, fragment in shaded + self.overlays.shaded:
            defines = {name: every[name] for name in _CONTENTS_NEEDED.get(fragment, ())}
            program = load_program(
                f"{vertex}.vert", f"{fragment}.frag", self._defines | defines, self._in_software
            )
            node.set_shader(program)
            note_use(program)
            self._programs[f"the shader {fragment}.frag"] = program

    def programs(self) -> Iterable[tuple[str, p3d.Shader]]:
        return self._programs.items()

    def destroy(self) -> None:
        self._host.restore()
        for target in self.targets:
            target.destroy()
        self.targets.clear()
