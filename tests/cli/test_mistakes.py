"""A user's mistake gets one message that names it, exit status 2, and no file."""

import pytest
from click.testing import CliRunner

from acron.cli import commands
from acron.world import bundled_scenarios

SHOT = ["shot", "-o", "sky.png"]
FILES = {
    "broken.toml": "[site",
    "windows.toml": r'climate = "C:\Users\me\weather.ini"',
    "patches.toml": "[terrain.patches]",
}


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["strom"], "storm"),
        (["forcast", "storm"], "did you mean forecast?"),
        (["help"], "did you mean --help?"),
        (["shto", "-o", "sky.png"], "did you mean shot?"),
        (["\x1b[2J\udcff"], r"\x1b[2J\udcff"),
        (["windows.toml"], "single quotes"),
        (["--set", "stations.0.air_c=3"], "stations.0.dew_point_c: is missing"),
        (["patches.toml"], "[[terrain.patches]]"),
        (["fly", "missing.toml"], "missing.toml"),
        (["broken.toml"], "broken.toml"),
        (["--set", "site.sead=1"], "site.sead"),
        (["--set", "site.wind_mps=nan"], "site.wind_mps"),
        (["--set", "site.seed"], "--set"),
        (["--quality", "best"], "--quality"),
        (["--size", "big"], "--size"),
        (["--size", "0x100"], "--size"),
        (["--size", "100000x100000"], "8192"),
        (["--log", "nowhere/log.jsonl"], "nowhere"),
        (["--log", "."], "folder"),
        (["--speed", "3"], "--speed"),
        (["sample", "--position", "0,0"], "X,Y,Z"),
        (["sample", "--position", "0,0,nan"], "--position"),
        (["sample", "--at", "25:00"], "--at"),
        (["sample", "--units", "imperial"], "aviation"),
        (["forecast", "--effects", "wbgt"], "did you mean wbgt_c?"),
        (["forecast", "--effects", "all", "-o", "week.png"], "--effects"),
        (["forecast", "--effects", "all", "--hours", "100", "--step", "1"], "200,000"),
        (["shot"], "--output"),
        (["shot", "-o", "broken.toml"], ".png"),
        (["shot", "-o", "nowhere/sky.png"], "nowhere"),
        ([*SHOT, "--buffers", "/proc/sky.npz"], "cannot write /proc/sky.npz"),
        ([*SHOT, "--buffers", "sky.png"], ".npz"),
        ([*SHOT, "--at", "25:00"], "--at"),
        ([*SHOT, "--at", "noon"], "--at"),
        ([*SHOT, "--camera", "0,0,500"], "X,Y,Z,BEARING,PITCH"),
        ([*SHOT, "--camera", "0,0,nan,0,0"], "Z must"),
        ([*SHOT, "--camera", "1e9,0,500,0,0"], "X must"),
        ([*SHOT, "--camera", "0,0,500,0,91"], "PITCH"),
        ([*SHOT, "--fov", "180"], "--fov"),
        ([*SHOT, "--fov", "inf"], "--fov"),
        (["bench", "--view", "below"], "--view"),
        (["bench", "--frames", "0"], "--frames"),
        (["bench", "--set", "sky.cover=2"], "sky.cover"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_mistake_is_named(arguments, named, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    result = CliRunner().invoke(commands, arguments, catch_exceptions=False)
    assert result.exit_code == 2
    assert result.stderr.count("Error:") == 1
    assert named in result.stderr.partition("Error:")[2]
    assert {path.name for path in tmp_path.iterdir()} == FILES.keys()


@pytest.mark.parametrize("name", bundled_scenarios())
def test_no_bundled_scenario_is_taken_for_a_misspelt_command(name):
    assert "acron fly" in CliRunner().invoke(commands, [name, "--help"]).stdout
