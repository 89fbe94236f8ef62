"""Links the shaders with glslang, the reference compiler, which is stricter than Mesa."""

import itertools
import random
import re
import shutil
import subprocess
from functools import cache
from types import SimpleNamespace

import pytest
from panda3d.core import Shader

from acron.core.paths import SHADERS
from acron.render.air.volume_inputs import MOST_VOLUMES, volume_slots
from acron.render.clouds.hero_lod import NEAR_HEROES
from acron.render.gpu.programs import load_program, load_shader, publish_includes
from acron.render.quality import load_quality, quality_names
from acron.render.shader_variants import PROGRAMS, ShaderVariant, pipeline_defines
from acron.viewer.scenery.ground_shaders import ground_shaders, yard_shader

pytestmark = pytest.mark.skipif(not shutil.which("glslangValidator"), reason="needs glslang")

MOST_SAMPLERS = 16  # for each stage; all that OpenGL 3.3 promises
MOST_PASS_SAMPLERS = 13  # the ray march's, with a full sky; the rest are room to grow
# A sampler's line in glslang's reflection, known by OpenGL's codes for the sampler types.
SAMPLER_SIZE = re.compile(r"type (?:8b5[d-f]|8b6[0-4]|8dc[0-59a-f]|8dd[0-8]), size (\d+)")

COUNTS = {
    "heroes": range(NEAR_HEROES + 1),
    "sheets": range(3),
    "volumes": sorted({volume_slots(count) for count in range(MOST_VOLUMES + 1)}),
}
VALUES = {name: COUNTS.get(name, (False, True)) for name in ShaderVariant._fields}
FULLEST = ShaderVariant(**{name: max(values) for name, values in VALUES.items()})
PIPELINES = [
    pipeline_defines(load_quality(name), transparency=a, tone_map=b, display_encodes=c)
    for name in quality_names()
    for a, b, c in itertools.product((True, False), repeat=3)
]
VERTEX = "#version 330\nin vec4 p3d_Vertex;\nvoid main() { gl_Position = p3d_Vertex; }\n"


@cache
def every_variant():
    """Return all variants that the renderer can ask for, in a fixed random order."""
    variants = [
        variant
        for variant in map(ShaderVariant._make, itertools.product(*VALUES.values()))
        if (variant.heroes == NEAR_HEROES or not variant.distant)
        and (variant.windows or not (variant.decks or variant.cumuli))
    ]
    random.Random(0).shuffle(variants)
    return [variant.defines() for variant in variants]


def sources(program):
    return program.get_text(Shader.ST_vertex), program.get_text(Shader.ST_fragment)


def define_sets(spec):
    """Return enough sets of defines to cover all variants of a program.

    There is one for every combination of the defines that an `#if` tests. The others are only
    numbers in the code, and vary at random. The fullest variant follows, at every preset.
    """
    source = "".join(sources(load_program(spec.vertex, spec.fragment, {}, on_llvmpipe=False)))
    tested = set(re.findall(r"\w+", " ".join(re.findall(r"^#(?:el)?if (.*)", source, re.M))))
    pipelines, chosen = random.Random(0), {}
    for variant in every_variant():
        pipeline, own = pipelines.choice(PIPELINES), {name: variant[name] for name in spec.uses}
        branches = tuple(bool(own.get(name, pipeline.get(name))) for name in tested)
        if branches not in chosen:
            chosen[branches] = pipeline | own
    return [*chosen.values(), *(pipeline | spec.defines(FULLEST) for pipeline in PIPELINES[::8])]


def active_samplers(paths, what):
    """Link some stages, and return the number of samplers that their `main`s can reach."""
    command = "glslangValidator", "-l", "-q", *paths
    linked = subprocess.run(command, capture_output=True, text=True, check=False)
    assert linked.returncode == 0, f"{what}\n{linked.stdout}"
    return sum(map(int, SAMPLER_SIZE.findall(linked.stdout)))


@pytest.fixture
def link(tmp_path):
    """Return a function that links a program, checks its samplers and returns their number."""

    def count_samplers(program, what):
        paths = tmp_path / "program.vert", tmp_path / "program.frag"
        for path, source in zip(paths, sources(program), strict=True):
            path.write_text(source, "utf-8")
        count = active_samplers(paths, what)
        if count > MOST_SAMPLERS:  # The reflection is wrong about which stage uses which.
            assert max(active_samplers([path], what) for path in paths) <= MOST_SAMPLERS, what
        return count

    publish_includes()
    return count_samplers


@pytest.mark.parametrize("name", [name for name in PROGRAMS if name != "discs"])  # as "stars"
def test_every_variant_links_within_the_samplers(link, name):
    spec = PROGRAMS[name]
    for defines in define_sets(spec):
        program = load_program(spec.vertex, spec.fragment, defines, on_llvmpipe=False)
        variant = {key: defines[key] for key in spec.uses}
        assert link(program, variant) <= MOST_PASS_SAMPLERS, variant


def test_every_stage_of_the_renderer_is_in_a_program():
    listed = {name for spec in PROGRAMS.values() for name in (spec.vertex, spec.fragment)}
    stages = (path for path in SHADERS.glob("*/*") if path.suffix in (".vert", ".frag"))
    assert listed == {
        f"{path.parent.name}/{path.name}"
        for path in stages
        if path.parent.name not in ("hosts", "viewer")
    }


@pytest.mark.parametrize("include", sorted(path.name for path in SHADERS.glob("acron/*")))
def test_a_public_include_links_by_itself_with_no_defines(link, include):
    fragment = f'#version 330\n#pragma include "acron/{include}"\nvoid main() {{}}\n'
    assert link(Shader.make(Shader.SL_GLSL, VERTEX, fragment), include) == 0


def test_the_surface_include_leaves_a_game_ten_samplers(link):
    fragment = """#version 330
        #pragma include "acron/surface.glsl"
        in vec3 v;
        out vec4 colour;
        void main() { colour = vec4(acron_shade(acron_weather(v), v, v, v, 0.5), 1.0); }"""
    vertex = VERTEX.replace("void main() {", "out vec3 v;\nvoid main() { v = p3d_Vertex.xyz;")
    assert link(Shader.make(Shader.SL_GLSL, vertex, fragment), "surface.glsl") == 6


@pytest.mark.parametrize(
    "files",
    [
        "hosts ursina ursina",
        "scenery/farm building building",
        "scenery/farm building_shadow building_shadow",
        "scenery/farm smoke smoke",
        "scenery/farm windsock building",
        "scenery/town house house",
        "scenery/trees tree tree",
        "scenery/trees tree_shadow tree_shadow",
        "viewer model model",
        *(f"viewer overlay {name}" for name in ("card", "dial", "map", "text", "yardstick")),
    ],
)
def test_a_program_with_no_variants_links(link, files):
    link(load_shader(*files.split()), files)


def test_the_scenery_s_ground_links(link):
    link(yard_shader(in_software=False), "yard")
    for is_farmland, patches in ((True, False), (True, True), (False, False)):
        terrain = SimpleNamespace(is_farmland=is_farmland, patches=patches)
        for program in ground_shaders(terrain, in_software=False):
            link(program, terrain)


def test_a_broken_or_greedy_program_is_noticed(link):
    with pytest.raises(AssertionError, match="undeclared"):
        link(Shader.make(Shader.SL_GLSL, VERTEX, "#version 330\nvoid main() { x; }"), "broken")
    reads = " + ".join(f"texture(maps[{index}], vec2(0))" for index in range(17))
    greedy = f"#version 330\nuniform sampler2D maps[17]; out vec4 c; void main() {{ c = {reads}; }}"
    with pytest.raises(AssertionError, match="greedy"):
        link(Shader.make(Shader.SL_GLSL, VERTEX, greedy), "greedy")
