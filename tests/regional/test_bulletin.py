import datetime
from dataclasses import replace

import pytest

from acron.core.errors import InputError
from acron.regional import find_airport, parse_metar, read_bulletin
from acron.regional.bulletin import in_time_order

PLAIN = "KSFO 311756Z 28012G20KT 1 1/2SM -RA BR FEW008 BKN020CB M01/M03 A3002"
KNOT_MPS, MILE_M, FOOT_M = 1852 / 3600, 1609.344, 0.3048


def body(groups):
    return parse_metar(f"EGLL 151150Z {groups}")


def test_every_field():
    report = parse_metar(PLAIN)
    assert (report.station, report.day, report.time) == ("KSFO", 31, datetime.time(17, 56))
    assert (report.temp_c, report.dewpoint_c, report.wind_from_deg) == (-1, -3, 280)
    measured = report.wind_mps, report.gust_mps, report.visibility_m, report.pressure_hpa
    expected = 12 * KNOT_MPS, 20 * KNOT_MPS, 1.5 * MILE_M, 30.02 * 33.8639
    assert measured == pytest.approx(expected, rel=1e-4)
    assert dict(report.layers) == pytest.approx({"FEW": 800 * FOOT_M, "BKN": 2000 * FOOT_M})
    assert (report.weather, report.towers) == (("-RA", "BR"), "CB")
    assert report.unknown == report.ignored == ()


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.lower(),
        PLAIN.replace(" 1/2SM", "\r\n     1/2SM").replace(" BKN", "\n\tBKN"),
        PLAIN.replace(" ", "\u00a0"),
        PLAIN + "=",
        PLAIN + " =\n\n",
        "2026/01/31 17:56\n" + PLAIN,
        "\ufeffMETAR COR " + PLAIN,
        f'station,valid,metar\nSFO,2026-01-31 17:56,"{PLAIN}"\n',
        PLAIN.replace("56Z", "56Z AUTO"),
        PLAIN.replace("FEW008 BKN020CB", "FEW 008 BKN020 CB"),
        PLAIN.replace("1 1/2SM -RA BR", "-RA BR 1 1/2SM R28L/2400V4000FT"),
        PLAIN + " RMK AO2 T01500100",
        PLAIN + " FM1830 18030KT 0400 +TSRA OVC002",
        PLAIN.replace(" A3002", " A3002 Q1000"),
    ],
)
def test_the_way_it_is_written_changes_nothing(text):
    plain = parse_metar(PLAIN)
    assert replace(parse_metar(text), metar=plain.metar, near_date=None) == plain


@pytest.mark.parametrize("trend", ["TEMPO", "BECMG", "INTER", "PROB30", "FM1200", "RMK", "NOSIG"])
def test_a_trend_is_not_the_present(trend):
    report = body(f"24005KT 8000 {trend} 1200 SHRA BKN004 10/09 Q0990")
    assert (report.visibility_m, report.weather, report.layers) == (8000, (), ())
    assert report.temp_c is report.pressure_hpa is None


@pytest.mark.parametrize(
    ("groups", "field", "value"),
    [
        ("36007MPS", "wind_from_deg", 0),
        ("36007MPS", "wind_mps", 7),
        ("18036KMH", "wind_mps", 10),
        ("00000KT", "wind_from_deg", None),
        ("VRB03KT", "wind_from_deg", None),
        ("/////KT 0200 FG", "wind_mps", None),
        ("/////KT 0200 FG", "visibility_m", 200),
        ("24005KT //// FEW010", "visibility_m", None),
        ("9000 2300NE", "visibility_m", 9000),
        ("CAVOK", "visibility_m", 10_000),
        ("9999NDV", "visibility_m", 10_000),
        ("M1/4SM", "visibility_m", MILE_M / 4),
        ("1/16SM", "visibility_m", MILE_M / 16),
        ("120SM", "visibility_m", 120 * MILE_M),
        ("12/", "temp_c", 12),
        ("12///", "dewpoint_c", None),
        ("FEW020 ///10", "dewpoint_c", 10),
        ("M0400", "visibility_m", 400),
        ("11/2SM", "visibility_m", 1.5 * MILE_M),
        ("24005KT 15/16SM", "visibility_m", None),
        ("24005KT 4000SN", "visibility_m", None),
        ("01012KT 340V050", "wind_sector_deg", 70),
        ("12/10 1013", "visibility_m", None),
        ("Q0987", "pressure_hpa", 987),
    ],
)
def test_groups(groups, field, value):
    assert getattr(body(groups), field) == pytest.approx(value, abs=0.2)


def test_what_is_missing_or_mistyped_is_named():
    report = body("24O05KT //// +DSSS BKN/// ///TCU 12/// Q////")
    assert (report.layers, report.weather) == ((("BKN", None),), ("+DSSS",))
    assert report.unknown == ("wind", "visibility", "cloud base", "dew point", "pressure")
    assert (report.ignored, report.towers) == (("24O05KT",), "TCU")
    assert "cloud" in body("9999").unknown
    assert all("cloud" not in body(clear).unknown for clear in ("CAVOK", "NSC", "CLR"))


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("", "found no METAR"),
        ("1/16SM FZFG VV001", "a station and a time"),
        ("EGLL 151150Z NIL=", "reports no weather"),
        ("EGLL 151150Z LOVELY DAY", "reports no weather"),
        ("EGLL 321150Z 9999", "not a day"),
        ("EGLL 152450Z 9999", "not a day"),
        ("EGLL 151150Z 9999 88/10", "temperature of 88"),
        ("EGLL 151150Z 9999 Q0101", "pressure of 101"),
        ("EGLL 151150Z 240300KT", "wind of 154"),
        ("EGLL 151150Z 47010KT", "direction"),
        ("TAF EGLL 151100Z 1512/1618 24010KT 9999", "forecast"),
        ("2026/02/30\nEGLL 151150Z 9999", "2026/02/30"),
        ("01/02/2026\nEGLL 151150Z 9999", "YYYY-MM-DD"),
        (f"{PLAIN}\n{PLAIN}", "several"),
    ],
)
def test_refusals(text, why):
    with pytest.raises(InputError, match=why):
        parse_metar(text)


def test_a_bulletin_keeps_reports_apart_and_tells_of_bad_ones():
    reports, refused = read_bulletin(
        "202601151150 METAR EGLL 151150Z 24005KT\n    9999 FEW030=\n"
        "EGKK 151150Z NIL=\n"
        "# EGLC is shut\nSPECI EGSS 151203Z 0300 FG\n2026/01/15 12:20\nEGLL 151220Z 12/08\n"
    )
    assert [report.metar for report in reports] == [
        "EGLL 151150Z 24005KT 9999 FEW030",
        "EGSS 151203Z 0300 FG",
        "EGLL 151220Z 12/08",
    ]
    assert refused == ("EGKK 151150Z reports no weather",)


@pytest.mark.parametrize(
    ("text", "times"),
    [
        ("EGLL 311150Z 9999", ["2026-01-31 11:50"]),  # February has no such day
        ("EGLL 051150Z 9999", ["2026-03-05 11:50"]),
        ("EGLL 282350Z 9999 EGLL 010020Z 9999", ["2026-02-28 23:50", "2026-03-01 00:20"]),
        ("EGLL 010020Z 9999 EGLL 282350Z 9999", ["2026-02-28 23:50", "2026-03-01 00:20"]),
        ("2020/01/01 00:02\nEGLL 312350Z 9999", ["2019-12-31 23:50"]),
        ("02/01/2020 EGLL 021150Z 9999", ["2020-01-02 11:50"]),
        ("02/01/2020 EGLL 011150Z 9999", ["2020-02-01 11:50"]),
        ("2 January 2020\nEGLL 021150Z 9999", ["2020-01-02 11:50"]),
        ("Feb 2, 2020\nEGLL 011150Z 9999", ["2020-02-01 11:50"]),
        (
            "EGLL 021150Z 9999,2020-01-02\nEGLL 021150Z 9999,2020-06-02",
            ["2020-01-02 11:50", "2020-06-02 11:50"],
        ),
    ],
)
def test_dates(text, times):
    dated = in_time_order(read_bulletin(text).reports, datetime.date(2026, 3, 5))
    assert [f"{time:%Y-%m-%d %H:%M}" for time, _ in dated] == times


def test_a_correction_replaces_its_report():
    reports = read_bulletin("EGLL 151150Z 9999 COR EGLL 151150Z 0900").reports
    ((_, report),) = in_time_order(reports, datetime.date(2026, 3, 5))
    assert report.visibility_m == 900


def test_airports_are_in_metres():
    denver = find_airport("kden")
    assert denver.elevation_m == pytest.approx(1655, abs=3)
    assert denver.time_zone == "America/Denver"
    assert find_airport("QQQQ") is None
