"""Past a limit comes a quick refusal. The real program is tried, under caps on memory and time."""

import json
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

MAIN = Path(__file__).parents[2] / "main.py"
UNDER_CAPS = """
import json, resource, sys
from click.testing import CliRunner
from acron.cli import commands
resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**29, 3 * 2**29))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
results = [CliRunner().invoke(commands, line.split()) for line in sys.argv[1:]]
print(json.dumps([(result.exit_code, result.stderr) for result in results]))
"""


def vast_png():
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    head = b"IHDR" + struct.pack(">IIBBBBB", 9000, 9000, 16, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(head) + chunk(b"IDAT")


FILES = {
    "deep.toml": b"a = " + b"[" * 100_000,
    "dots.toml": b"a" + b".a" * 100_000 + b" = 1",
    "digits.toml": b"[site]\nseed = 0x" + b"9" * 5000,
    "cells.toml": b"cells = [" + b"{}," * 5000 + b"]",
    "heads.txt": b"METAR " * 200_000,
    "layers.txt": b"KSFO 151756Z 28012KT" + b" FEW020" * 500_000,
    "deep.json": b"[" * 4_000_000,
    "laughs.xml": b'<!DOCTYPE a [<!ENTITY b "%b">]><a>%b</a>' % (b"b" * 9999, b"&b;" * 999_999),
    "vast.png": vast_png(),
    "vast.gltf": b'{"accessors": [{"count": 4000000000}]}',
    "zeros.gltf": b'{"buffers": [{"byteLength": 4000000000, "uri": "a"}]}',
}
MAP = "sample --set terrain.width_m=900 --set terrain.height_map="
REFUSALS = {
    "sample /dev/zero": "at most 256 KiB",
    "sample deep.toml": "not valid TOML",
    "sample dots.toml": "at most 500 dots",
    "sample digits.toml": "site.seed",
    "sample cells.toml": "at most 12 cells",
    "sample --climate /dev/zero": "at most 1 MiB",
    "sample --metar /dev/zero": "at most 8 MiB",
    "sample --metar heads.txt": "found no METAR",
    "sample --metar deep.json": "nested too deeply",
    "sample --metar laughs.xml": "declares entities",
    "sample --metar layers.txt": "at most 5,000 groups",
    "sample --set clouds.0.kind=streak --set clouds.0.counts=99999,99999": "clouds.0.counts",
    f"{MAP}/dev/zero": "at most 100 MiB",
    f"{MAP}vast.png": "at most 40,000,000",
    "climate generate /dev/zero -o a.dat": "at most 1 MiB",
    "forecast --hours 1e9": "175680",
    "forecast --hours 100000 --step 1": "2,000,000",
    "fly --keys /dev/zero": "at most 16 KiB",
    "shot -o a.png --size 99999x99999": "8192",
    "shot -o a.png --scenery /dev/zero": "at most 512 MiB",
    "shot -o a.png --scenery vast.gltf": "at most 50,000,000 vertices",
    "shot -o a.png --scenery zeros.gltf": "at most 512 MiB",
    "film -o a.gif --seconds 1e9": "3600",
    "film -o a.gif --seconds 3600": "holds at most",
    "film -o a.gif --path /dev/zero": "at most 256 KiB",
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for name, content in FILES.items():
        (folder / name).write_bytes(content)
    command = [sys.executable, "-c", UNDER_CAPS, *REFUSALS]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True)
    return dict(zip(REFUSALS, json.loads(done.stdout), strict=True))


@pytest.mark.parametrize("line", REFUSALS)
def test_the_refusal_names_the_limit(results, line):
    status, message = results[line]
    assert (status, message.count("Error:")) == (2, 1)
    assert REFUSALS[line] in message


def test_a_full_disk_under_the_output_gets_one_message():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, MAIN, "climate", "show", "polar"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, done.stderr) == (1, "Error: [Errno 28] No space left on device\n")


def test_a_name_is_shown_whatever_the_outputs_encoding(run_acron):
    arguments = "climate", "show", "polar", "-o", "天\a.txt"
    assert run_acron(*arguments, PYTHONIOENCODING="cp1252") == (0, "Saved \\u5929\\x07.txt\n", "")
