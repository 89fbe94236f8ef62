import csv
import datetime
import zoneinfo
from dataclasses import replace

import pytest

from acron.core.errors import InputError
from acron.core.paths import ASSETS
from acron.regional import find_airport, parse_metar, read_bulletin
from acron.regional.metar.bulletin import in_time_order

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
        "\ufeffMETAR " + PLAIN,
        f'station,valid,metar\nSFO,2026-01-31 17:56,"{PLAIN}"\n',
        PLAIN.replace("56Z", "56Z AUTO"),
        PLAIN.replace("28012G20KT", "E28012G20KT").replace("A3002", "EA3002"),
        PLAIN.replace("20KT", "20 KT"),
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


@pytest.mark.parametrize(
    ("good", "bad", "fields"),
    [
        *[
            ("28012G20KT", bad, ("wind_mps", "gust_mps", "wind_from_deg"))
            for bad in ("47012KT", "280300KT", "28012G400KT", "311212", "28O12KT")
        ],
        *[
            ("M01/M03", bad, ("temp_c", "dewpoint_c"))
            for bad in ("88/10", "10/77", "M95/M99", "17/15/88", "M0#/M03")
        ],
        *[("A3002", bad, ("pressure_hpa",)) for bad in ("A1013", "Q2992", "Q0101", "A0000")],
    ],
)
def test_a_bad_group_costs_only_itself(good, bad, fields):
    report = parse_metar(PLAIN.replace(good, bad))
    lost = dict.fromkeys(fields)
    assert report == replace(parse_metar(PLAIN), metar=report.metar, ignored=(bad,), **lost)


def test_a_good_group_stands_in_for_a_bad_one_of_its_kind():
    assert body("9999 12/10 A1013 Q1013").pressure_hpa == 1013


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
        ("EGLL 15115Z 9999", "15115 is not a day"),
        ("EGLL 151150Z 47010KT", "47010KT is not understood"),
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


def test_airports_are_in_metres():
    denver = find_airport("kden")
    assert denver.elevation_m == pytest.approx(1655, abs=3)
    assert denver.time_zone == "America/Denver"
    assert find_airport("QQQQ") is None


@pytest.mark.parametrize(
    ("code", "place", "zone"),
    [
        ("KMWN", (44.27, -71.30, 1911), "America/New_York"),  # a summit
        ("EHSA", (52.0, 3.28, 18), "Europe/Amsterdam"),  # a platform at sea
        ("UTSS", (39.70, 66.98, 678), "Asia/Samarkand"),  # a retired code
    ],
)
def test_stations_that_are_not_listed_as_airports_are_known(code, place, zone):
    station = find_airport(code)
    assert (station.latitude_deg, station.longitude_deg) == pytest.approx(place[:2], abs=0.15)
    assert (station.elevation_m, station.time_zone) == (pytest.approx(place[2], abs=50), zone)


def test_every_station_of_the_table_can_be_a_site():
    rows = list(csv.DictReader((ASSETS / "weather_stations.csv").read_text("utf-8").splitlines()))
    assert len(rows) > 2000
    assert {row["time_zone"] for row in rows} <= zoneinfo.available_timezones()
    for row in rows:
        assert abs(float(row["latitude_deg"])) <= 90 >= abs(float(row["longitude_deg"])) / 2, row
        assert -450 <= float(row["elevation_m"]) <= 6000, row
