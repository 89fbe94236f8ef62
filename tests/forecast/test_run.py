import csv
import dataclasses
import datetime
import io
import json
import math

import pytest
from PIL import Image

from acron.core.errors import InputError
from acron.forecast import as_csv, as_json, as_table, forecast, formats, meteogram
from acron.world import World, bundled_scenarios, load_scenario

SOURCES = [
    *((name, {}) for name in bundled_scenarios()),
    ("fair", {"climate": "maritime", "site.month": 12, "site.day": 31}),
    ("storm", {"site.start_hour_local": "15:30:17", "site.manual_rain_mm_h": 3}),
]


def states(run):
    rows = zip(*map(run.cells, run.columns), strict=True)
    return [dict(zip(run.columns, row, strict=True)) for row in rows]


@pytest.mark.parametrize(("name", "overrides"), SOURCES)
@pytest.mark.parametrize("step_s", [1200, 1000.5])
def test_rows_equal_a_world_stepped_frame_by_frame(name, overrides, step_s):
    scenario = load_scenario(name, overrides)
    world = World(scenario)
    for row in states(forecast(scenario, 9, step_s)):
        site = world.snapshot.site
        assert row == dataclasses.asdict(site) | {"precipitation_mm_h": site.precipitation_mm_h}
        for frame_s in (0.25, 7, step_s - 7.25):
            world.step(frame_s)


def test_the_step_changes_no_row():
    scenario = load_scenario("fair", {"climate": "tropical"})
    daily = states(forecast(scenario, 24 * 25, 86_400))
    for step_s in (60, 45, 3600):
        run = forecast(scenario, 24 * 25, step_s)
        for name in run.columns:
            assert run.cells(name, slice(None, None, 86_400 // step_s)) == [r[name] for r in daily]


def test_both_ends_are_included_and_progress_counts_the_rows():
    done = []
    assert len(forecast(load_scenario("fair"), 4.1, 60)) == 247
    assert len(forecast(load_scenario("fair"), 0)) == 1
    assert len(forecast(load_scenario("fair"), 24 * 40, progress=done.append)) == sum(done) == 961
    assert len(done) > 1


@pytest.mark.parametrize(
    ("hours", "step_s", "message"),
    [
        (math.nan, 60, "length in hours"),
        (-1, 60, "length in hours"),
        (1e9, 60, "length in hours"),
        (24, 0, "step in seconds"),
        (24, math.inf, "step in seconds"),
        (8760, 1, "31,536,001 rows.*at least 16 s"),
    ],
)
def test_a_run_that_cannot_be_made_is_refused(hours, step_s, message):
    with pytest.raises(InputError, match=message):
        forecast(load_scenario("fair"), hours, step_s)


def test_csv_and_json_hold_every_value_exactly(monkeypatch):
    monkeypatch.setattr(formats, "ROWS_A_PIECE", 7)
    run = forecast(load_scenario("storm", {"site.utc_offset_h": -3.5}), 10, 600)
    rows = json.loads("".join(as_json(run)))
    lines = list(csv.DictReader(io.StringIO("".join(as_csv(run)))))
    assert lines == [{name: str(value) for name, value in row.items()} for row in rows]
    assert len(list(as_csv(run))) == formats.piece_count(len(run))

    start = datetime.datetime.fromisoformat("2026-09-05T15:30:00-03:30")
    times = [row.pop("time") for row in rows]
    assert times == [(start + datetime.timedelta(minutes=10 * n)).isoformat() for n in range(61)]
    assert rows == states(run)


def test_the_table_is_aligned_and_rounded():
    run = forecast(load_scenario("storm"), 1, 300)
    titles, units, *lines = "".join(as_table(run)).splitlines()
    assert {len(line) for line in (units, *lines)} == {len(titles)}
    date, time, air_c, _, _, _, falls, *_ = lines[5].split()
    assert (date, time, falls) == ("2026-09-05", "15:55", "rain")
    assert float(air_c) == pytest.approx(run.columns["air_c"][5], abs=0.05)
    assert "15:30:45" in "".join(as_table(forecast(run.scenario, 0.1, 45)))


def test_extras_add_columns_and_change_no_other():
    def aloft(world):
        return {"air_at_3_km_c": world.sample((0, 0, 3000)).air_c, "name": world.scenario.name}

    scenario = load_scenario("storm")
    run = forecast(scenario, 3, extras=[aloft])
    plain = forecast(scenario, 3)
    assert all(run.cells(name) == plain.cells(name) for name in plain.columns)
    world = World(scenario)
    world.step(7200)
    assert run.columns["air_at_3_km_c"][2] == world.sample((0, 0, 3000)).air_c
    assert json.loads("".join(as_json(run)))[0]["name"] == "storm"
    assert "air_at_3_km_c" in next(as_table(run))
    with pytest.raises(InputError, match="already has a column named air_c"):
        forecast(scenario, 1, extras=[lambda world: {"air_c": 0.0}])


@pytest.mark.parametrize(
    ("hours", "step_s"), [(1, 3600), (48, 60), (8760, 7 * 86_400), (2000, 1800)]
)
def test_a_meteogram_is_drawn_for_short_and_long_runs(hours, step_s):
    run = forecast(load_scenario("fair", {"climate": "continental"}), hours, step_s)
    colours = Image.open(io.BytesIO(meteogram(run))).convert("RGB").getcolors(2**20)
    assert {colour: count for count, colour in colours}[0xD1, 0x49, 0x5B] > 200  # the air's line


def test_text_stays_text_in_a_cell_and_a_number_stays_a_number():
    cells = iter(["=1+1", "@sum", 'a,"b"\nc', "a\rb", -2.5, math.inf])
    run = forecast(load_scenario("fair"), 5, extras=[lambda _: {"+note": next(cells)}])
    written = [row[-2] for row in csv.reader(io.StringIO("".join(as_csv(run))))]
    assert written == ["'+note", "'=1+1", "'@sum", 'a,"b"\nc', r"a\rb", "-2.5", ""]
    assert [row["+note"] for row in json.loads("".join(as_json(run)))][-2:] == [-2.5, None]
