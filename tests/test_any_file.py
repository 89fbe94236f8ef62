"""Whatever has become of a file, it is read or refused with a message. It never runs as code.

ACRON_EXAMPLES=3000 searches much further.
"""

import io
import json
import os
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from acron.climate import load_climate
from acron.core.errors import InputError
from acron.core.paths import ASSETS, CONFIG
from acron.viewer.capture.camera_path import read_keyframes
from acron.viewer.gltf.model import UserModel
from acron.viewer.input.keys import load_keys
from acron.world import load_scenario, load_world
from acron.world.compiled_scenario import surroundings_of
from tests.sources.hourly.files import epw, open_meteo_csv, open_meteo_json, times, tmy3

EXAMPLES = int(os.environ.get("ACRON_EXAMPLES", "12"))
seeded = settings(derandomize=True, deadline=None, max_examples=EXAMPLES)
SAVED = Path(__file__).parent / "world" / "saving" / "version-1.acron"
REPORTS = b"2026/01/15\nKSFO 151756Z 28012G20KT 1 1/2SM -RA BKN020CB M01/M03 A3002 RMK AO2\n"
PATH = b"[[keys]]\nat_s = 0\nposition_m = [0, -1200.5, 500]\n[[keys]]\nat_s = 4.5\nfov_deg = 90\n"


def picture(form, dtype=np.uint8):
    file = io.BytesIO()
    Image.fromarray((255 * np.eye(8)).astype(dtype)).save(file, form)
    return file.getvalue()


def as_map(key, **keys):
    keys = {f"terrain.{name}": value for name, value in (keys | {"width_m": 900}).items()}
    return lambda path: load_scenario("fair", keys | {f"terrain.{key}": path})


def as_weather(path):
    return surroundings_of(load_scenario("fair", {"weather": path}))


READERS = {
    "scenario.toml": (load_scenario, (CONFIG / "scenarios" / "front.toml").read_bytes()),
    "weather.ini": (load_climate, (CONFIG / "climates" / "polar.ini").read_bytes()),
    "climate.dat": (lambda path: load_climate(path).check(), load_climate("polar").content),
    "reports.txt": (lambda path: surroundings_of(load_scenario("fair", {"metar": path})), REPORTS),
    "hours.epw": (as_weather, epw(times(3), air=9, ghi=5, rain=1, total=4).encode()),
    "hours.tmy3": (as_weather, tmy3(times(3), [7, 8, 9]).encode()),
    "hours.json": (as_weather, open_meteo_json(3, temperature_2m=9, weather_code=61).encode()),
    "hours.csv": (as_weather, open_meteo_csv(3, temperature_2m=9, weather_code=61).encode()),
    "heights.png": (as_map("height_map", height_range_m=(0, 99)), picture("PNG")),
    "heights.tif": (as_map("height_map"), picture("TIFF", np.float32)),
    "cover.gif": (as_map("cover_map"), picture("GIF")),
    "model.glb": (UserModel, (ASSETS / "windsock.glb").read_bytes()),
    "keys.toml": (load_keys, (CONFIG / "keys.toml").read_bytes()),
    "path.toml": (read_keyframes, PATH),
    "world.acron": (load_world, SAVED.read_bytes()),
}
# A file that a scenario names may be called by its key.
KEYS = {
    "reports.txt": "metar",
    "heights.png": "height_map",
    "heights.tif": "height_map",
    "cover.gif": "cover_map",
}
INSERTS = st.binary(max_size=3) | st.sampled_from([bytes([sign]) for sign in b'09-./ \n["MK\xff'])
EDITS = st.lists(st.tuples(st.integers(0, 999), st.booleans(), INSERTS), min_size=1, max_size=4)


@pytest.mark.parametrize("name", READERS)
def test_the_clean_file_is_read_and_a_missing_one_is_named(name, tmp_path):
    read, content = READERS[name]
    path = tmp_path / f"Zoë's 天气 {name}"
    with pytest.raises(InputError, match="Zoë's"):
        read(path)
    path.write_bytes(content)
    read(path)


@pytest.mark.parametrize("name", READERS)
@seeded
@given(edits=EDITS)
def test_a_damaged_file_is_read_or_refused(name, tmp_path_factory, edits):
    read, content = READERS[name]
    for place, keeps_length, insert in edits:
        at = place * len(content) // 1000
        content = content[:at] + insert + content[at + (len(insert) if keeps_length else 1) :]
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(content)
    try:
        read(path)
    except InputError as error:
        assert name in str(error) or KEYS.get(name, name) in str(error)


def test_a_tiff_with_a_broken_tag_is_refused_if_its_heights_depend_on_it(tmp_path):
    read, content = READERS["heights.tif"]

    def heights_m(miscounted_tag):
        at = content.index(miscounted_tag.to_bytes(2, "little"), 10) + 4
        (tmp_path / "map").write_bytes(content[:at] + b"\2" + content[at + 1 :])
        return read(tmp_path / "map").terrain.land.chart.height_m

    photometric, width = 262, 256
    assert np.array_equal(heights_m(photometric), read(content).terrain.land.chart.height_m)
    with pytest.raises(InputError, match="damaged"):
        heights_m(width)


with zipfile.ZipFile(SAVED) as archive:
    MEMBERS = {name: archive.read(name) for name in archive.namelist()}


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, key))
    yield path


def saved_with(folder, members):
    with zipfile.ZipFile(folder / "edited", "w") as archive:
        for name, content in (MEMBERS | members).items():
            archive.writestr(name, content)
    return folder / "edited"


PLACES = [
    path for path in leaves(json.loads(MEMBERS["world.json"])) if path and path[0] != "scenarios"
]


@seeded
@given(
    place=st.sampled_from(PLACES),
    value=st.sampled_from(
        [0, -1, 1, 2, 1e-300, 1e6, -1e6, 2**31, 1e14, -1e14, 1e300, None, [], {}]
    ),
)
def test_an_edited_saved_world_goes_on_or_is_refused(tmp_path_factory, place, value):
    table = manifest = json.loads(MEMBERS["world.json"])
    for key in place[:-1]:
        table = table[key]
    table[place[-1]] = value
    path = saved_with(tmp_path_factory.getbasetemp(), {"world.json": json.dumps(manifest)})
    try:
        world = load_world(path)
    except InputError as error:
        assert str(error).startswith(str(path))
    else:
        world.step(120)
        assert np.isfinite(world.sample((0, 0, 1000)).air_c)


class Toucher:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("member", MEMBERS)
def test_no_part_of_a_saved_world_is_unpickled(member, tmp_path):
    with pytest.raises(InputError):
        load_world(saved_with(tmp_path, {member: pickle.dumps(Toucher(tmp_path / "ran"))}))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("key", ["effect_volumes.0.light", "site.seed", "climate", "metar"])
def test_no_text_of_a_scenario_is_evaluated(key, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for text in ("open('ran', 'w').tell()", "$(touch ran)", "os.getpid"):
        with pytest.raises(InputError):
            load_scenario("fair", {key: text})
    assert not list(tmp_path.iterdir())
