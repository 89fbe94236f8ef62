import pytest

from acron.regional import parse_metar
from acron.regional.metar.observation import observe


def seen(groups, hour=14.0, last=None, elevation_m=0.0):
    return observe(parse_metar(f"EGLL 151150Z {groups}"), hour, elevation_m, last)


@pytest.mark.parametrize(
    ("groups", "hour", "genera"),
    [
        ("FEW030 Q1020", 3, "cumulus"),
        ("SCT030 Q1020", 10, "cumulus"),
        ("SCT030 Q1020", 8, "stratocumulus"),
        ("BKN030 Q1020", 14, "cumulus"),
        ("BKN030 Q1020", 10, "stratocumulus"),
        ("BKN030 Q1005", 10, "stratus"),
        ("SCT070 Q1020", 14, "cumulus"),
        ("SCT075 Q1020", 14, "stratocumulus"),
        ("SCT030 OVC100 Q1020", 14, "stratocumulus altostratus"),
        ("OVC019", 14, "nimbostratus"),
        ("OVC020", 14, "stratus"),
        ("-RA OVC030", 14, "stratus"),
        ("RA OVC030", 14, "nimbostratus"),
        ("-RA BKN049", 14, "nimbostratus"),
        ("-RA BKN050", 14, "stratus"),
        ("-SHRA SCT020", 14, "cumulus"),
        ("TSRA BKN025CB", 2, "cumulonimbus"),
        ("FG VV001", 14, "stratus"),
        ("SCT090", 14, "altocumulus"),
        ("BKN130", 14, "altocumulus"),
        ("OVC190", 14, "altostratus"),
        ("BKN200", 14, "cirrostratus"),
        ("FEW030 SCT120 SCT250", 14, "cumulus altocumulus cirrocumulus"),
        ("FEW250", 14, "cirrus"),
        ("CAVOK", 14, ""),
    ],
)
def test_the_guess_at_genus(groups, hour, genera):
    clouds = seen(groups, hour).sky
    assert [cloud.genus for cloud in clouds if cloud and cloud.cover] == genera.split()


def test_low_layers_become_one_deck_at_the_ceiling():
    deck = seen("FEW005 BKN010 OVC030").sky.low
    assert (deck.cover, deck.base_m) == pytest.approx((1.0, 304.8))


def test_a_missing_base_is_where_the_air_condenses():
    assert seen("BKN/// 20/12").sky.low.base_m == pytest.approx(1000, rel=0.05)


def test_gaps_are_filled_from_the_last_report_or_else_from_the_weather():
    later = seen("9999 FEW030", last=seen("12020KT 9999 31/20 Q0995"))
    assert (later.air_c, later.dew_point_c, later.sea_level_pressure_hpa) == (31, 20, 995)
    assert (later.wind_mps, later.wind_from_deg) == pytest.approx((10.29, 120), abs=0.01)
    assert seen("9999", elevation_m=2000).air_c == pytest.approx(2)
    assert seen("SN").air_c < 0 < seen("SN").cover


def test_gusts_in_a_calm_are_finite():
    assert seen("00000G15KT").turbulence_intensity == seen("00000KT").turbulence_intensity < 1


@pytest.mark.parametrize("groups", ["BLSN", "DRSN", "VCSH", "VCTS", "TS", "BR", "RERA"])
def test_nothing_falls_at_the_station(groups):
    observation = seen(f"5000 {groups} BKN020")
    assert observation.rain_mm_h == 0
    assert observation.convective_cloud is None or observation.convective_cloud.distance_m > 5000


def test_heavier_codes_rain_harder():
    rates = [seen(f"2000 {code} OVC010").rain_mm_h for code in ("-DZ", "DZ", "-RA", "RA", "+RA")]
    assert rates == sorted(set(rates))
    assert rates[2] < 2.5 <= rates[3] < 7.6 <= rates[4]  # the usual bounds of the three classes
