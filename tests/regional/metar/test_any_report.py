"""Seeded properties of the reading of METAR text. ACRON_EXAMPLES=3000 searches much further."""

import dataclasses
import datetime
import math
import os

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from acron.regional import parse_metar, read_bulletin
from acron.regional.metar.bulletin import in_time_order
from acron.regional.metar.observation import observe

EXAMPLES = int(os.environ.get("ACRON_EXAMPLES", "60"))
seeded = settings(derandomize=True, deadline=None, max_examples=EXAMPLES)
MPS = {"KT": 1852 / 3600, "MPS": 1, "KMH": 1 / 3.6}
MILES = {"M1/4": 0.25, "3/16": 3 / 16, "1 1/2": 1.5, "2 3/4": 2.75, "7": 7, "P6": 6, "120": 120}


def degrees(value):
    return "//" if value is None else f"{'M' * (value < 0)}{abs(value):02}"


@st.composite
def observations(draw):
    """Groups that are written from values, and those values. Any group may be left out."""
    tens, speed, unit = draw(
        st.tuples(st.integers(1, 36), st.integers(1, 99), st.sampled_from([*MPS]))
    )
    metres, miles = draw(st.integers(0, 9000)), draw(st.sampled_from([*MILES]))
    air_c, dew_c = (draw(st.none() | st.integers(-60, 40)) for _ in range(2))
    amount, hundreds = draw(st.sampled_from(["FEW", "OVC", "VV"])), draw(st.integers(0, 400))
    weather = draw(st.sampled_from(["-RA", "+TSRAGR", "VCSH", "FZFG", "SN", "BLDU"]))
    kinds = [
        [(f"{tens:02}0{speed:02}{unit}", {"wind_mps": speed * MPS[unit]})],
        [
            (f"{metres:04}", {"visibility_m": metres}),
            (f"{miles}SM", {"visibility_m": MILES[miles] * 1609.344}),
        ],
        [(weather, {"weather": (weather,)})],
        [(f"{amount}{hundreds:03}", {"bases_m": [hundreds * 30.48]})],
        [(f"{degrees(air_c)}/{degrees(dew_c)}", {"temp_c": air_c, "dewpoint_c": dew_c})],
        [("Q0998", {"pressure_hpa": 998}), ("A3010", {"pressure_hpa": 1019.3})],
    ]
    chosen = [draw(st.sampled_from([("", {}), *forms, *forms])) for forms in kinds]
    chosen[:4] = draw(st.permutations(chosen[:4]))
    expected = dict.fromkeys(("wind_mps", "visibility_m", "temp_c", "dewpoint_c", "pressure_hpa"))
    expected |= {"weather": (), "bases_m": []}
    for _, values in chosen:
        expected |= values
    return " ".join(group for group, _ in chosen), expected


@seeded
@given(observations())
def test_what_is_written_is_read_whatever_is_left_out(observation):
    groups, expected = observation
    assume(groups.strip(" /"))
    report = parse_metar(f"EGLL 151150Z {groups}")
    found = vars(report) | {"bases_m": [layer.base_m for layer in report.layers]}
    for name, value in expected.items():
        assert found[name] == value or found[name] == pytest.approx(value, rel=1e-4), name
    assert report.ignored == ()


GROUP = st.one_of(
    st.from_regex(r"[MP]?[0-9/]{1,5}( [0-9]/[0-9]{1,2})?(SM|KM|KT|[NSEW]{1,2})?", fullmatch=True),
    st.from_regex(r"(FEW|OVC|VV|///|[AQ]|[-+]?(TS|RA|SN|FG))[0-9/]{0,4}(CB)?", fullmatch=True),
    st.text(max_size=4),
)


@seeded
@given(st.lists(GROUP, max_size=8))
def test_no_stray_group_costs_a_report_its_weather_or_makes_that_infinite(groups):
    report = parse_metar(f"EGLL 151150Z 24005KT {' '.join(groups)}")
    assert report.wind_mps == pytest.approx(5 * MPS["KT"], rel=1e-4)
    assert parse_metar(report.metar) == report  # as a saved world holds it
    seen = dataclasses.astuple(observe(report, 12.0, 100.0))
    assert all(math.isfinite(value) for value in seen if isinstance(value, float))


@seeded
@given(
    st.datetimes(datetime.datetime(1950, 1, 1), datetime.datetime(2150, 1, 1)),
    st.lists(st.integers(1, 13 * 24 * 60), max_size=5),
    st.sampled_from(["%Y/%m/%d", "%Y%m%d%H%M", "%d %b %Y", "%B %d, %Y", "%d.%m.%Y", "%m/%d/%Y"]),
)
def test_one_date_line_dates_all_the_reports_that_follow(first, gaps_min, form):
    times = [first.replace(second=0, microsecond=0, tzinfo=datetime.UTC)]
    for gap_min in gaps_min:
        times.append(times[-1] + datetime.timedelta(minutes=gap_min))
    text = "\n".join([first.strftime(form), *(f"EGLL {time:%d%H%M}Z 9999" for time in times)])
    dated = in_time_order(read_bulletin(text).reports, datetime.date(2026, 1, 1))
    assert [time for time, _ in dated] == times
