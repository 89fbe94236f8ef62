"""Seeded properties of every table of a scenario. ACRON_EXAMPLES=3000 searches much further."""

import os
import runpy
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest
import tomli_w
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from acron.core.errors import InputError
from acron.core.settings import SettingsModel
from acron.regional.effect_volumes.settings import Curve, EffectVolume
from acron.regional.effect_volumes.volume import VolumeValues
from acron.regional.placed_clouds.settings import AnyPlacement
from acron.world import Scenario, World, load_scenario, load_world, save_scenario

EXAMPLES = int(os.environ.get("ACRON_EXAMPLES", "8"))
seeded = settings(
    derandomize=True, deadline=None, max_examples=EXAMPLES, suppress_health_check=list(HealthCheck)
)
numbers_of = runpy.run_path(str(Path(__file__).parents[1] / "decade.py"))["numbers_of"]

STATION = {"air_c": 20, "dew_point_c": 10, "sea_level_pressure_hpa": 1010, "visibility_m": 9000}
CLOUDS = [kind.model_fields["kind"].default for kind in AnyPlacement.__args__]
CURVE = {"along": "time", "at": [0], "values": [0.5]}
BY_PART = {  # between them they hold every table
    "plan": {"site": {"rain": True}, "terrain": {"patches": [{}]}, "cells": [{}]},
    "tiles": {"airmass": {"tiles": [{"name": "high_border", "skies": [{}]}]}, "convection": {}},
    "stations": {"stations": [STATION], "wind": {"waypoints": [{"levels": [[0, 5, 90]]}]}},
    "volumes": {"effect_volumes": [{"light": CURVE}], "wind": {}, "convection": {}},
    "reports": {"metar": {"source": "KDEN 151753Z 36010KT 2SM -RA OVC008 08/07 A3002"}},
    **{kind: {"clouds": [{"kind": kind}]} for kind in CLOUDS},
}
# Nothing here may be fetched.
NAME_FILES = ("climate", "weather", "height_map", "cover_map", "source", "url")


def tables_of(table, path=()):
    yield path, type(table)
    for key, value in table:
        first = value[0] if isinstance(value, tuple) and value else None
        if isinstance(value, SettingsModel):
            yield from tables_of(value, (*path, key))
        elif isinstance(first, SettingsModel):
            yield from tables_of(first, (*path, key, 0))


def changed(keys, path, value):
    first, *rest = path
    if isinstance(keys, list):
        return [changed(keys[0], rest, value)]
    return keys | {first: changed(keys.get(first, {}), rest, value) if rest else value}


TABLES = {part: dict(tables_of(Scenario(**keys))) for part, keys in BY_PART.items()}
EACH_TABLE = {kind: (part, path) for part in TABLES for path, kind in TABLES[part].items()}
every_table = pytest.mark.parametrize("kind", EACH_TABLE, ids=lambda kind: kind.__name__)


def refusal(kind, key, value):
    part, path = EACH_TABLE[kind]
    with pytest.raises(InputError) as refused:
        Scenario(**changed(BY_PART[part], (*path, key), value))
    return str(refused.value)


@every_table
def test_a_misspelt_key_suggests_the_right_one(kind):
    for key in kind.model_fields:
        swapped = key[0] + key[3:0:-1] + key[4:] if key[6:] else key
        for slip in {key.upper(), key + key[-1], swapped} - {key}:
            assert f"{slip}: unknown key; did you mean {key}?" in refusal(kind, slip, 1)


@every_table
@pytest.mark.parametrize(
    "bad", [np.nan, np.inf, "-inf", 10**400], ids=["nan", "inf", "text", "vast"]
)
def test_no_key_takes_nan_or_infinity(kind, bad):
    for key, field in kind.model_fields.items():
        if not (
            isinstance(bad, str) and ("str" in str(field.annotation) or key in ("metar", "climate"))
        ):
            for value in (bad, [bad], [bad, bad], [[bad] * 3]):
                assert key in refusal(kind, key, value)


def allowed(schema, named):
    """Values that a JSON schema allows, with its bounds often among them."""
    schema = named.get(schema.get("$ref", "").rpartition("/")[2], schema)
    kind = schema.get("type")
    if "anyOf" in schema:
        bounds = {key: value for key, value in schema.items() if key != "anyOf"}
        return st.one_of([allowed(one | bounds, named) for one in schema["anyOf"]])
    if "enum" in schema or kind == "boolean":
        return st.sampled_from(schema.get("enum", [False, True]))
    if "prefixItems" in schema:
        return st.tuples(*(allowed(one, named) for one in schema["prefixItems"]))
    if kind == "array":
        return st.lists(allowed(schema["items"], named), min_size=1, max_size=2)
    if kind not in ("number", "integer"):
        return st.nothing()
    low = next(
        (schema[key] for key in ("minimum", "ge", "exclusiveMinimum", "gt") if key in schema),
        -1e300,
    )
    high = next(
        (schema[key] for key in ("maximum", "le", "exclusiveMaximum", "lt") if key in schema), 1e300
    )
    between = st.floats(low, high) if kind == "number" else st.integers(int(low), int(high))
    return st.sampled_from([low, high]) | between


def changes_to(part):
    for path, kind in TABLES[part].items():
        for key, field in kind.model_fields.items():
            if kind is EffectVolume and key in VolumeValues._fields:  # these have no schema
                yield st.tuples(
                    st.just((*path, key)), st.sampled_from([-100, 0, 1, 100, 1000, 1e6])
                )
            elif path and key not in NAME_FILES and kind is not Curve:
                schema = TypeAdapter(
                    Annotated[(field.annotation, None, *field.metadata)]
                ).json_schema()
                yield st.tuples(st.just((*path, key)), allowed(schema, schema.get("$defs", {})))


@pytest.fixture(scope="module")
def changes():
    return {part: st.one_of(*changes_to(part)) for part in BY_PART}


def readings(world):
    x_m, y_m, z_m = np.random.default_rng(0).uniform(-1, 1, (3, 60)) * np.geomspace(1, 9000, 60)
    found = world.sample(np.stack([x_m, y_m, world.terrain.height_m(x_m, y_m) + abs(z_m)], axis=1))
    now = world.snapshot
    return dict(numbers_of((now.site, now.background, now.ground(x_m, y_m), found)))


@seeded
@given(data=st.data(), part=st.sampled_from(list(BY_PART)), step_s=st.floats(0, 40_000))
def test_whatever_is_accepted_gives_finite_weather_and_is_saved_whole(
    changes, tmp_path_factory, data, part, step_s
):
    keys, scenario = BY_PART[part], Scenario(**BY_PART[part])
    for path, value in data.draw(st.lists(changes[part], min_size=12, max_size=30)):
        try:
            scenario = Scenario(**changed(keys, path, value))
            keys = changed(keys, path, value)
        except InputError:
            continue
    try:
        world, folder = World(scenario), tmp_path_factory.mktemp("saved")
    except InputError as error:
        assert part in ("barrier", "wave")  # a `Scenario` may be meant for another's hills
        assert "clouds.0: no " in str(error)
        return
    world.step(step_s)
    found = readings(world)
    assert [name for name, values in found.items() if not np.isfinite(values).all()] == []
    world.effects(world.sample((0, 0, world.terrain.site_elevation_m + 2)))

    world.save(folder / "world")
    np.testing.assert_equal(readings(load_world(folder / "world")), found)
    save_scenario(scenario, folder / "scenario.toml")
    assert load_scenario(folder / "scenario.toml").site == scenario.site


@pytest.mark.parametrize("anvil", [1e-300, 1e-4])
def test_a_cell_may_have_next_to_no_anvil(anvil):
    cell = {"anvil": anvil, "anvil_radius_m": 1000, "depth_m": 2000, "body_radius_m": 2000}
    assert World(Scenario(cells=[cell])).snapshot.clouds.heroes


ANYTHING = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.dates() | st.times(),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=2)
    ),
    max_leaves=5,
)
KEYS = [
    (part, (*path, key))
    for kind, (part, path) in EACH_TABLE.items()
    for key in kind.model_fields
    if key not in (*NAME_FILES, "metar")
]


@settings(seeded, max_examples=5 * EXAMPLES)
@given(key=st.sampled_from(KEYS), value=ANYTHING)
def test_any_value_for_any_key_is_taken_or_refused_by_name(tmp_path_factory, key, value):
    part, path = key
    file = tmp_path_factory.getbasetemp() / "any.toml"
    file.write_text(tomli_w.dumps(changed(BY_PART[part], path, value)), "utf-8")
    try:
        assert isinstance(load_scenario(file), Scenario)
    except InputError as error:
        assert str(error).startswith(f"{file}: ")


PARTS = sorted({str(part) for _, path in KEYS for part in path} - {"metar"} | {"1", "-1", ""})


@settings(seeded, max_examples=10 * EXAMPLES)
@given(
    st.dictionaries(
        st.sampled_from([path for _, path in KEYS if "metar" not in path])
        | st.lists(st.sampled_from(PARTS), min_size=1, max_size=4).map(tuple),
        st.text('0129.,:-e[]"no ', max_size=8) | st.sampled_from(["none", "true", {}, [], [{}]]),
        max_size=3,
    )
)
def test_any_overrides_are_taken_or_refused_by_name(overrides):
    typed = {".".join(map(str, path)): value for path, value in overrides.items()}
    try:
        assert isinstance(load_scenario("squall", typed), Scenario)
    except InputError as error:
        assert str(error).startswith(("squall: ", "cannot set "))
