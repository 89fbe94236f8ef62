"""The public names of release 0.1.0 keep their import paths and their arguments."""

import inspect
import tomllib
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import acron

NAMES = tomllib.loads(Path(__file__).with_name("names.toml").read_text("utf-8"))


def assert_has(owner, names):
    for shown in names.split():
        name, _, arguments = shown.removesuffix(")").partition("(")
        member = getattr(owner, name)
        if arguments:
            first = arguments.split(",")
            assert list(inspect.signature(member).parameters)[: len(first)] == first, name


@pytest.fixture(scope="module")
def world():
    return acron.World(acron.load_scenario("storm"))


@pytest.mark.parametrize("module", NAMES["modules"])
def test_module_keeps_its_names(module):
    assert_has(import_module(module), NAMES["modules"][module])


@pytest.mark.parametrize("expression", NAMES["members"])
def test_object_keeps_its_members(expression, world):
    for module in NAMES["modules"]:
        import_module(module)
    assert_has(eval(expression, {"acron": acron, "world": world}), NAMES["members"][expression])


def test_attach_keeps_its_arguments_and_members(screen):
    assert {*NAMES["attach"]["arguments"].split()} <= {*inspect.signature(acron.attach).parameters}
    weather = acron.attach(screen.base, "fair", "low", threaded=False)
    assert isinstance(weather, acron.Weather)
    assert_has(weather, NAMES["attach"]["members"])


def test_the_report_of_effects_keeps_its_keys(world):
    report = world.effects(world.sample(np.array([(0, 0, 300), (0, 0, 9000)])))
    assert {*NAMES["effects"]["report"].split()} <= report.keys()


def test_errors_keep_their_bases():
    from acron.core.errors import GraphicsError, InputError
    from acron.regional import FetchError

    assert issubclass(InputError, ValueError)
    assert all(issubclass(one, acron.AcronError) for one in (InputError, GraphicsError, FetchError))
