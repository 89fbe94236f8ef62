import dataclasses
import json
import os
from pathlib import Path

import numpy as np
import pytest

from acron.regional import find_airport, parse_metar, read_bulletin
from acron.world import World, load_scenario

TOLERANCES = {
    "temp_c": 0.9,
    "dewpoint_c": 0.9,
    "wind_mps": 0.05,
    "wind_from_deg": 0,
    "visibility_m": 2,
    "pressure_hpa": 1,
}


def read(name):
    if "ACRON_TEST_DATA" not in os.environ:
        pytest.skip("ACRON_TEST_DATA is not set")
    return (Path(os.environ["ACRON_TEST_DATA"]) / "metar" / name).read_text()


def test_every_expected_value():
    cases = [json.loads(line) for line in read("expected.jsonl").splitlines()]
    assert len(cases) > 500
    for case in cases:
        text, report = case["metar"], parse_metar(case["metar"])
        for field, tolerance in TOLERANCES.items():
            assert getattr(report, field) == pytest.approx(case[field], abs=tolerance), text
        layers = [(cover, pytest.approx(base_m, abs=2)) for cover, base_m in case["layers"]]
        assert (list(report.layers), list(report.weather)) == (layers, case["weather"]), text


def test_a_file_reads_as_its_lines_do():
    text = read("reports.txt")
    assert read_bulletin(text) == (tuple(map(parse_metar, text.splitlines())), ())


def test_nearly_every_station_is_known():
    stations = {report.station for report in read_bulletin(read("reports.txt")).reports}
    assert {code for code in stations if not find_airport(code)} <= {"HTMH"}


def test_every_report_gives_a_finite_world_that_agrees_with_it():
    for line in read("reports.txt").splitlines():
        report, overrides = parse_metar(line), {"metar": line, "metar.month": "2026-01"}
        world = World(load_scenario("storm", overrides))
        site = world.snapshot.site
        here = world.sample([(0, 0, world.terrain.site_elevation_m + up_m) for up_m in (2, 900)])
        values = (*dataclasses.astuple(site)[1:], *dataclasses.astuple(here))
        assert all(np.isfinite(value).all() for value in values), line
        if report.temp_c is not None:
            assert site.air_c == pytest.approx(report.temp_c), line
        if report.visibility_m and not (report.visibility_is_floor or site.rain_mm_h):
            assert site.visibility_m == pytest.approx(report.visibility_m, rel=0.01), line
