"""The render passes of a frame, in order, and the textures that each reads."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Literal

from panda3d import core as p3d

from acron.render.dynamic_resolution import DetailScales
from acron.render.gpu import llvmpipe
from acron.render.gpu.programs import is_held, load_program, note_use
from acron.render.gpu.targets import RenderTarget, ScreenPass, TargetSize, cone
from acron.render.host.display_region import HostRegion
from acron.render.overlays.geometry import Overlays
from acron.render.quality import Quality
from acron.render.shader_variants import PROGRAMS, ShaderVariant, pipeline_defines

_CLOUD_TARGETS = "march", "history_bounds", "resolve"


def _scaled(size: TargetSize, scale: float) -> TargetSize:
    return math.ceil(size[0] * scale), math.ceil(size[1] * scale)


class Pipeline:
    """One camera's render targets, full-screen passes and overlays."""

    def __init__(
        self, host: HostRegion, quality: Quality, inputs: Mapping[str, object], transparency: bool
    ) -> None:
        self._host = host
        self._on_llvmpipe = llvmpipe.is_driver(host.output.gsg)
        self._defines = pipeline_defines(
            quality,
            transparency=transparency,
            tone_map=not host.maps_tones,
            display_encodes=host.output.get_fb_properties().srgb_color,
        )
        self._programs: dict[str, p3d.Shader] = {}
        self._variant: ShaderVariant | None = None
        self._compiled: dict[ShaderVariant, dict[str, p3d.Shader]] = {}
        self.size: TargetSize = (0, 0)
        self.cloud_size: TargetSize = (0, 0)
        self._cloud_scale, self._air_stride = quality.cloud_scale, quality.air_stride
        self.targets: list[RenderTarget] = []
        try:
            self._build(quality, inputs, transparency)
        except BaseException:
            self.destroy()
            raise

    def _target(
        self,
        name: str,
        outputs: int = 1,
        stride: int = 1,
        depth: bool = False,
        bits: Literal[16, 32] = 16,
    ) -> RenderTarget:
        output = self._host.output
        # Just before the host's picture; for a window, that is after its shadow maps at -10.
        # Buffers of equal sort draw in the order made.
        sort = min(output.sort, 0) - 2
        target = RenderTarget(
            output, name, sort, outputs=outputs, stride=stride, depth=depth, bits=bits
        )
        self.targets.append(target)
        return target

    def _build(self, quality: Quality, inputs: Mapping[str, object], transparency: bool) -> None:
        scene = self._target("scene", depth=True)
        transparent = self._target("transparent", depth=True) if transparency else scene
        air = self._target("air", outputs=5, stride=quality.air_stride)
        atlas = self._target("air_atlas")
        march = self._target("march", outputs=3, stride=quality.stride)
        bounds = self._target("history_bounds", outputs=3, stride=quality.stride)
        self._histories = self._target("resolve"), self._target("resolve")
        self.composite = self._target("composite")
        self.measure = self._target("measure", bits=32)
        self.measure.buffer.active = False

        all_inputs = dict(inputs)
        for target, names in (
            (scene, "scene scene_depth"),
            (transparent, "transparent transparent_depth"),
            (air, "air_sunlit air_shaded shaft_levels shaft_light shaft_sunlit"),
            (atlas, "air_atlas"),
            (march, "marched marched_distance marched_levels"),
            (bounds, "history_bounds cloud_distance cloud_levels"),
            (self.composite, "radiance"),
        ):
            all_inputs |= {f"u_{n}": t for n, t in zip(names.split(), target.textures, strict=True)}
        shared = p3d.ShaderAttrib.make().set_shader_inputs(**all_inputs)

        self._screens: list[ScreenPass] = []
        for target in (air, atlas, march, bounds, *self._histories, self.composite, self.measure):
            self._screens.append(ScreenPass(target.name, shared))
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
            self._screens.append(copy := ScreenPass("copy_depth", shared))
            copy.root.set_depth_write(True)
            copy.root.set_attrib(p3d.DepthTestAttrib.make(p3d.RenderAttrib.M_always))
            self._host.split_into(scene, transparent, copy.camera)
        else:
            self._host.draw_into(scene)
        self._screens.append(ground := ScreenPass("ground_plane", shared, cone()))
        ground.root.set_attrib(p3d.DepthTestAttrib.make(p3d.RenderAttrib.M_less_equal))
        scene.show(ground.camera, sort=1)
        self._screens.append(present := ScreenPass("present", shared))
        self._host.take_over(present.camera)
        self.flip(0)

    def flip(self, frame: int) -> None:
        """Swap the history that is written with the one that is read."""
        self._histories[frame % 2].buffer.active = True
        self._histories[1 - frame % 2].buffer.active = False
        for root in self._cloud_readers:
            root.set_state(self._cloud_states[frame % 2])

    @contextmanager
    def only(self, targets: Collection[RenderTarget]) -> Iterator[None]:
        """Draw only these targets within the context. The others keep their contents."""
        were_active = [target.buffer.active for target in self.targets]
        for target in self.targets:
            target.buffer.active = target in targets
        try:
            yield
        finally:
            for target, active in zip(self.targets, were_active, strict=True):
                target.buffer.active = active

    def only_clouds(self) -> AbstractContextManager[None]:
        """Draw only the ray march and the resolve: nothing else changes in a still picture."""
        names = ("march", "resolve")
        return self.only([t for t in self.targets if t.buffer.active and t.name in names])

    def resize(self, size: TargetSize, detail: DetailScales) -> None:
        """Resize the targets. The history keeps its texels until drawn, so it survives this."""
        self.size = _scaled(size, detail.picture_scale)
        self.cloud_size = _scaled(self.size, detail.cloud_scale * self._cloud_scale)
        columns, rows = (math.ceil(side / self._air_stride) for side in self.size)
        sizes = dict.fromkeys(_CLOUD_TARGETS, self.cloud_size)
        sizes["air_atlas"] = 2 * columns, 2 * rows
        for target in self.targets:
            target.resize(sizes.get(target.name, self.size))

    def use_variant(self, variant: ShaderVariant, exactly: bool) -> None:
        """Switch to programs that can draw a variant.

        Compiling stalls a frame, so unless asked `exactly`, a compiled superset will do.
        """
        if not exactly and variant != self._variant:
            supersets = (
                compiled
                for compiled, programs in self._compiled.items()
                if compiled.can_draw(variant) and all(map(is_held, programs.values()))
            )
            variant = min(supersets, key=sum, default=variant)
        if variant == self._variant:
            return
        self._variant, self._programs = variant, {}
        self._compiled[variant] = self._programs
        nodes = [(screen.name, screen.triangle) for screen in self._screens]
        for name, node in (*nodes, *self.overlays.nodes.items()):
            spec = PROGRAMS[name]
            defines = self._defines | spec.defines(variant)
            program = load_program(spec.vertex, spec.fragment, defines, self._on_llvmpipe)
            node.set_shader(program)
            note_use(program)
            self._programs[f"the shader {spec.fragment}"] = program

    def programs(self) -> Iterable[tuple[str, p3d.Shader]]:
        """Return the programs in use, each with its name for an error message."""
        return self._programs.items()

    def destroy(self) -> None:
        self._host.restore()
        for target in self.targets:
            target.destroy()
        self.targets.clear()
