"""How each kind of block in a manual is run.

Only the cost is changed: pictures are tiny and not settled, and films and loops are a few frames.
"""

import re
import shlex
import tomllib
from configparser import ConfigParser
from pathlib import Path
from unittest import mock

import click
import numpy as np
from click.testing import CliRunner
from panda3d import core as p3d

import acron
from acron.cli import commands
from acron.climate import listing, load_climate
from acron.viewer.capture.camera_path import read_keyframes
from acron.viewer.input.keys import load_keys
from tests.docs.manual import CLONE

SHADER_VERTICES = """#version 330
#pragma include "acron/place.glsl"
uniform mat4 p3d_ModelViewProjectionMatrix, p3d_ModelViewMatrix;
uniform mat3 p3d_NormalMatrix;
in vec4 p3d_Vertex;
in vec3 p3d_Normal;
out vec3 v_offset_m, v_normal;
void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    v_offset_m = acron_offset_m((p3d_ModelViewMatrix * p3d_Vertex).xyz);
    v_normal = acron_direction(p3d_NormalMatrix * p3d_Normal);
}"""

# The commands that cannot be run from here, by how they begin, and where they are run instead.
# Their files, options and extras are still checked.
RUN_ELSEWHERE = {
    "pip install mitsuba": "by hand, with the path tracer",
    "pip install": ".ci/run: editable, as a wheel and from a git URL",
    "pytest": ".ci/run; with --renew, by hand",
    ".ci/run": "it is the CI",
    "acron bench": "by hand, for docs/performance.md; tests/cli has a short run",
    "python tests/benchmarks/": "by hand, for the figures in the docs",
    "python -m tests.benchmarks.": "by hand, for the figures in the docs",
    "python tests/baseline.py": "by hand, before and after a refactoring",
    "python tests/soak.py": "by hand; tests/test_soak.py has a short run",
    "python tests/decade.py": "by hand; tests/world/test_years.py has a short run",
    "python -m tests.truth.checks": "by hand; tests/truth has a short run",
    "ACRON_EXAMPLES=1000 pytest": "by hand; the tests run fewer examples",
    "python tests/installs.py": "by hand, as root",
    "python tests/screenshots/gallery.py": "by hand; its commands are run here",
    "python tests/pathtrace/": "by hand, after a change to the clouds' lighting",
    "cp traced/path_traced.npz tests/render/": "by hand, with the path tracer",
}
VARIABLES = r"^([A-Z_]+=\S+ )*"


def run_python(block, screen):
    with mock.patch("direct.showbase.ShowBase.ShowBase", lambda: screen.base):
        exec(compile("\n" * block.line + block.text, block.page.path, "exec"), {})


def run_toml(block, screen):
    path = Path(block.file_name or "block.toml")
    path.write_text(block.text, "utf-8")
    if path.name == "flight.toml":
        assert len(read_keyframes(path)) == len(tomllib.loads(block.text)["keys"])
    elif path.name == "keys.toml":
        assert load_keys(path) != load_keys(None)
    else:
        world = acron.World(acron.load_scenario(path))
        world.step(60)
        assert np.isfinite(world.sample((0, 0, 3000)).air_c)


def run_glsl(block, screen):
    base, scenario = screen.base, acron.load_scenario("fair", {"terrain.kind": "flat"})
    weather = acron.attach(base, scenario, "low", threaded=False)
    stages = {Path("wall.vert"): SHADER_VERTICES, Path("wall.frag"): block.text}
    for path, text in stages.items():
        path.write_text(text, "utf-8")
    wall = base.render.attach_new_node(p3d.CardMaker("wall").generate())
    wall.set_pos_hpr_scale((-50, 10, -48), (0, 0, 0), (100, 100, 100))
    base.camera.set_pos_hpr((0, 0, 2), (0, 0, 0))
    paths = (p3d.Filename.from_os_specific(str(path.resolve())) for path in stages)
    wall.set_shader(p3d.Shader.load(p3d.Shader.SL_GLSL, *paths))
    light = []
    for hour in (13, 1):
        weather.world.set_time(hour)
        weather.world.step(0)
        weather.converge()
        buffers = weather.buffers()
        assert buffers["depth_m"].max() < 20
        light.append(buffers["radiance"].mean())
    assert light[0] > 100 * light[1] > 0


def run_sh(block, screen):
    for line in block.text.splitlines():
        if not is_run_elsewhere(line):
            run_acron(line, screen)
            screen.clear()


def run_acron(line, screen):
    program, *words = shlex.split(line, comments=True)
    assert program == "acron", f"run this, or list it in RUN_ELSEWHERE: {line}"
    parse(words)
    if words[:1] == ["film"]:
        words += ["--frames=0:2", "--size={}x{}".format(*screen.size)]
    if words[:1] in (["film"], ["shot"]):
        words += ["--quality=low"]
    result = CliRunner().invoke(commands, words, catch_exceptions=False)
    assert result.exit_code == 0, f"{line}\n{result.output}"
    if "-o" in words:
        output = Path(words[words.index("-o") + 1])
        assert output.exists() or output.with_stem(f"{output.stem}-00001").exists()


def check_text(block, screen):
    """It is a climate's listing, or else the synopsis, with every option of every command."""
    if block.text.startswith("Day "):
        assert block.text in listing(load_climate("maritime"))
        return
    assert options_shown(block.text) == options_taken()


def check_diagram(block, screen):
    """Each capitalised name in it is a class."""
    source = "".join(path.read_text("utf-8") for path in (CLONE / "acron").rglob("*.py"))
    for name in re.findall(r"\b[A-Z][a-z]\w+", block.text):
        assert re.search(rf"^class {name}\b", source, re.M), name


def options_shown(synopsis):
    shown = {}
    for usage in re.split(r"^acron ", synopsis, flags=re.M)[1:]:
        name = re.match(r"\[?([a-z]*(?: [a-z]+)?)", usage)[1]
        shown[name] = set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", usage))
    return shown


def options_taken():
    return dict(options_of(commands))


RUNNERS = {
    "python": run_python,
    "toml": run_toml,
    "glsl": run_glsl,
    "sh": run_sh,
    "text": check_text,
    "mermaid": check_diagram,
}


def options_of(command, name=""):
    """The options that name a source are left out, since they go wherever `--set` does."""
    options = [one for one in command.params if isinstance(one, click.Option)]
    if flags := {flag for one in options for flag in (one.opts[0], *one.secondary_opts)}:
        sources = {"--climate", "--metar", "--weather"}
        assert flags & sources == (sources if "--set" in flags else set())
        yield name, flags - sources
    for word, below in getattr(command, "commands", {}).items():
        yield from options_of(below, f"{name} {word}".strip())


def parse(words):
    """Raise at an unknown option or a bad value, and run nothing."""
    command = commands
    while words and words[0] in getattr(command, "commands", {}):
        command, words = command.commands[words[0]], words[1:]
    if command is commands and words not in (["--help"], ["--version"]):
        command = commands.commands["fly"]
    if words and not {"--help", "--version"} & set(words):
        command.make_context(command.name, list(words))


def is_run_elsewhere(line):
    """If so, check what can be checked without running it."""
    if not line.startswith(tuple(RUN_ELSEWHERE)):
        return False
    program, *words = shlex.split(re.sub(VARIABLES, "", line), comments=True)
    if program == "acron":
        parse([{"Q": "low"}.get(word, word) for word in words])
    elif program == "pip":
        settings = ConfigParser()
        settings.read(CLONE / "setup.cfg", encoding="utf-8")
        assert words[1:-1] in ([], ["-e"])
        target = re.fullmatch(r"(\.|panda3d-acron|mitsuba|git\+file://\S+)(?:\[(.+)\])?", words[-1])
        assert target, f"not this project: {line}"
        assert not target[2] or {*target[2].split(",")} <= {*settings["options.extras_require"]}
    else:
        if words[:1] == ["-m"]:
            words = [f"{words[1].replace('.', '/')}.py", *words[2:]]
        for word in (program, *words):
            assert not word.startswith(("tests", ".ci")) or (CLONE / word).exists(), line
        for option in (word for word in words if word.startswith("-")):
            script = "tests/conftest.py" if program == "pytest" else words[0]
            assert f'"{option}"' in (CLONE / script).read_text("utf-8"), line
    return True
