"""What the product has, the manual names; and what the API page names, the product has."""

import dataclasses
import inspect
import re
import tomllib
import typing
from importlib import import_module

import pydantic
import pytest

import acron
from acron.climate import bundled_climates
from acron.core.conditions import Surface
from acron.core.paths import CONFIG
from acron.site import State
from acron.viewer.bench.timing import Timing
from acron.world import Conditions, Ground, bundled_scenarios

PACKAGES = [
    "acron",
    "acron.atmosphere",
    "acron.climate",
    "acron.effects",
    "acron.forecast",
    "acron.physics",
    "acron.regional",
    "acron.render",
    "acron.screenshots",
    "acron.site",
    "acron.terrain",
    "acron.upper_air",
    "acron.world",
]
PAGE_OF_TABLE = {
    "airmass": "local-weather",
    "clouds": "soaring",
    "convection": "soaring",
    "effect_volumes": "local-weather",
    "lift": "soaring",
    "metar": "metar",
    "stations": "local-weather",
    "terrain": "terrain",
    "wind": "local-weather",
}


def keys_within(kind):
    if inspect.isclass(kind) and issubclass(kind, pydantic.BaseModel):
        for key, field in kind.model_fields.items():
            yield key
            yield from keys_within(field.annotation)
    for argument in typing.get_args(kind):
        yield from keys_within(argument)


@pytest.mark.parametrize("table", acron.Scenario.model_fields)
def test_every_scenario_key_is_documented(table, pages):
    keys = set(keys_within(acron.Scenario.model_fields[table].annotation))
    assert keys or table in ("version", "name", "climate", "sounding", "weather")
    assert table in pages["scenarios"].names
    assert keys - pages[PAGE_OF_TABLE.get(table, "scenarios")].names == set()


def test_all_that_is_bundled_is_documented(pages):
    presets = tomllib.loads((CONFIG / "quality.toml").read_text("utf-8")).keys() - {"default"}
    assert presets <= pages["commands"].names
    assert set(bundled_scenarios()) <= pages["scenarios"].names
    assert set(bundled_climates()) <= pages["climate"].names
    assert {path.stem for path in CONFIG.glob("tiles/*.toml")} <= pages["local-weather"].names


@pytest.mark.parametrize("package", PACKAGES)
def test_the_api_page_has_a_row_for_each_public_name(package, pages):
    module = import_module(package)
    section = pages["api"].text.split(f"\n## `{package}`\n")[1].split("\n#")[0]
    rows = dict(re.findall(r"^\| `(\w+)(?:\((.*?)\))?` \|", section, re.M))
    inherited = set() if module is acron else set(acron.__all__)
    assert rows.keys() == set(module.__all__) - inherited
    for name, arguments in rows.items():
        if arguments:
            shown = [argument.partition("=")[0] for argument in arguments.split(", ")]
            taken = list(inspect.signature(getattr(module, name)).parameters)
            assert shown == taken[: len(shown)], name


@pytest.mark.parametrize(
    ("kind", "places"), [(acron.Weather, ["games"]), (acron.World, ["api", "directing"])]
)
def test_every_member_and_argument_is_documented(kind, places, pages):
    names = [*vars(kind), *inspect.signature(kind).parameters]
    public = {name for name in names if not name.startswith("_")}
    assert public.difference(*(pages[place].names for place in places)) == set()


@pytest.mark.parametrize(
    ("record", "place"),
    [(State, "api"), (Conditions, "api"), (Surface, "api"), (Ground, "api"), (Timing, "commands")],
)
def test_every_field_is_documented(record, place, pages):
    fields = getattr(record, "_fields", None) or [one.name for one in dataclasses.fields(record)]
    assert set(fields) - pages[place].names == set()
