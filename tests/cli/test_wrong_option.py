"""A file in one of acron's formats, given to the option of another, is named with its own."""

import io
import json

import pytest
from click.testing import CliRunner
from PIL import Image

import acron
from acron.cli import commands
from acron.climate import listing, load_climate
from acron.core.errors import InputError
from acron.core.formats import wrong_format
from acron.core.paths import ASSETS, CONFIG
from acron.viewer.input.keys import load_keys
from tests.sources.hourly.files import epw, open_meteo_csv, open_meteo_json, times, tmy3

REPORT = "LOWI 120950Z 26008KT 9999 FEW060 14/03 Q1017"
MAP = "sample --set terrain.width_m=900 --set terrain."
# By what the advice says: the commands that take such a file.
OPTIONS = {
    "SCENARIO": ["sample "],
    "--metar": ["sample --metar "],
    "--climate": ["sample --climate ", "climate show ", "climate generate -o made.dat "],
    "--weather": ["sample --weather "],
    "--scenery": ["shot -o sky.png --scenery "],
    "terrain.height_map": [f"{MAP}height_map=", f"{MAP}cover_map="],
    "--keys": ["fly --keys "],
    "--path": ["film -o sky.gif --path "],
    "load_world": [],
}


def picture(form):
    file = io.BytesIO()
    Image.new("L", (8, 8)).save(file, form)
    return file.getvalue()


FILES = {
    "day.toml": ("a scenario", "SCENARIO", (CONFIG / "scenarios/fog.toml").read_bytes()),
    "short.toml": ("a scenario", "SCENARIO", f'\ufeffmetar = "{REPORT}"'.encode()),
    "reports.txt": ("METAR reports", "--metar", REPORT.lower().encode()),
    "reports.json": ("METAR reports", "--metar", json.dumps([{"raw": REPORT}]).encode()),
    "weather.ini": ("weather.ini", "--climate", (CONFIG / "climates/polar.ini").read_bytes()),
    "years.dat": (".dat", "--climate", load_climate("polar").content),
    "years.txt": ("listing", "--climate", listing(load_climate("polar"), 2028).encode()),
    "year.epw": ("hourly", "--weather", epw(times(2), air=9).encode("utf-8-sig")),
    "year.csv": ("hourly", "--weather", tmy3(times(1), [9]).encode()),
    "days.json": ("hourly", "--weather", open_meteo_json(rain=0).encode()),
    "days.csv": ("hourly", "--weather", open_meteo_csv(rain=0).encode()),
    "farm.glb": ("glTF", "--scenery", (ASSETS / "farm.glb").read_bytes()),
    "hut.gltf": ("glTF", "--scenery", b'{\n "scene": 0,\n "asset": {"version": "2.0"}}'),
    "hills.png": ("height map", "terrain.height_map", picture("PNG")),
    "hills.tif": ("height map", "terrain.height_map", picture("TIFF")),
    "hills.r16": ("height map", "terrain.height_map", bytes(128)),
    "keys.toml": ("key bindings", "--keys", b"# mine\nrain = 'r'\n"),
    "path.toml": ("camera path", "--path", b"[[keys]]\r\nat_s = 1\r\n"),
    "quick.acron": ("saved world", "load_world", None),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", FILES)
def test_every_other_option_names_the_file_and_its_own_option(name, tmp_path):
    looks_like, option, content = FILES[name]
    if content is None:
        acron.World(acron.load_scenario("fair")).save(name)
    else:
        (tmp_path / name).write_bytes(content)
        with pytest.raises(InputError, match=f"{name}: looks like .*{looks_like}.*{option}"):
            acron.load_world(name)
    for line in (line for own, lines in OPTIONS.items() if own != option for line in lines):
        result = CliRunner().invoke(commands, (line + name).split(), catch_exceptions=False)
        assert (result.exit_code, result.stderr.count("Error:")) == (2, 1), line
        found, _, advice = result.stderr.partition(f"{name}: looks like")[2].partition(", not a")
        assert looks_like in found, result.stderr
        assert option in advice


def test_an_ini_under_another_name_is_told_how_to_be_read(tmp_path):
    (tmp_path / "weather.txt").write_bytes(FILES["weather.ini"][2])
    with pytest.raises(InputError, match=r"a name that ends in \.ini"):
        load_climate("weather.txt")


def test_a_file_of_the_right_format_may_hold_text_of_another(tmp_path):
    (tmp_path / "day.toml").write_text(f"# After {REPORT}\n[site]\nrain = 'true'\n")
    assert acron.load_scenario("day.toml").site.rain
    (tmp_path / "notes.dat").write_text(f"wind. It fell at dusk.\n{REPORT}\n")
    assert acron.load_scenario("fair", {"metar": "notes.dat"}).metar.code == "LOWI"


def test_any_one_action_or_table_is_enough_to_tell_a_file(tmp_path):
    for action in load_keys():
        assert "key bindings" in wrong_format(tmp_path, f"{action} = []".encode(), "model")
    for table in acron.Scenario.model_fields.keys() - {"version", "name", "climate"}:
        assert "a scenario" in wrong_format(tmp_path, f"[{table}]".encode(), "model")
