"""Each format's reader gives the same shape, whatever units and encoding a file is saved in."""

import datetime
import json

import numpy as np
import pytest

from acron.core.errors import InputError
from acron.sources.hourly.weather_file import MAX_FILE_BYTES, parse_weather_file, read_weather_file
from tests.sources.hourly.files import (
    EPW_HEADER,
    HOUR,
    START,
    epw,
    open_meteo_csv,
    open_meteo_json,
    parsed,
    times,
    tmy3,
)

AIR_C = [10.0 + at / 4 for at in range(48)]
IN_CELSIUS = {"units": {"temperature_2m": "°C"}, "temperature_2m": AIR_C}
FILES = {
    "epw": epw(times(48), air=AIR_C),
    "tmy3": tmy3(times(48), AIR_C),
    "json": open_meteo_json(**IN_CELSIUS),
    "csv": open_meteo_csv(**IN_CELSIUS),
}
SAVED = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "latin-1": lambda text: text.encode("latin-1"),
    "spreadsheet": lambda text: text.replace("\n", ",,,\n").encode(),
}
both_forms = pytest.mark.parametrize("write", [open_meteo_json, open_meteo_csv])


def column(text, name):
    return parsed(text).records.columns[name]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_is_saved(name, way):
    records = parse_weather_file(SAVED[way](FILES[name])).records
    assert records.place[1:4] == (47.5, 8.5, 400.0)
    first = "2024-06-10 01:00:00+01:00" if name in ("epw", "tmy3") else "2024-06-10 00:00:00+02:00"
    assert str(records.time(0)) == first
    assert records.columns.pop("air_c").tolist() == AIR_C
    assert np.isnan(list(records.columns.values())).all()


@both_forms
@pytest.mark.parametrize(
    ("name", "unit", "value", "key", "expected"),
    [
        ("temperature_2m", "°F", 50, "air_c", 10),
        ("dewpoint_2m", "°F", 23, "dew_point_c", -5),
        ("relativehumidity_2m", "%", 40, "relative_humidity", 0.4),
        ("windspeed_10m", "km/h", 36, "wind_mps", 10),
        ("wind_speed_10m", "mp/h", 10, "wind_mps", 4.4704),
        ("wind_speed_10m", "m/s", 3, "wind_mps", 3),
        ("windgusts_10m", "kn", 36, "gust_mps", 18.52),
        ("winddirection_10m", "°", 90, "wind_from_deg", 90),
        ("cloudcover_mid", "%", 30, "middle_cover", 0.3),
        ("precipitation", "inch", 0.1, "precipitation_mm", 2.54),
        ("snowfall", "cm", 0.7, "precipitation_mm", 1),
        ("snowfall", "inch", 7, "precipitation_mm", 25.4),
        ("snow_depth", "ft", 1, "snow_depth_m", 0.3048),
        ("visibility", "ft", 1000, "visibility_m", 304.8),
        ("shortwave_radiation", "W/m²", 9, "ghi_wm2", 9),
        ("weathercode", "wmo code", 73, "snow_share", 1),
        ("weather_code", "wmo code", 45, "coded_fog", 1),
    ],
)
def test_open_meteo_units_and_older_names(write, name, unit, value, key, expected):
    assert column(write(units={name: unit}, **{name: value}), key) == pytest.approx(expected)


@both_forms
def test_unix_time_and_gmt_name_the_same_moments_as_local_time(write):
    local = parsed(write(**IN_CELSIUS)).records
    unix = [int(local.start_s) + 3600 * at for at in range(48)]
    assert parsed(write(time=unix, **IN_CELSIUS)).records.time(0) == local.time(0)
    gmt = [f"{time:%Y-%m-%dT%H:%M}" for time in times(48, START - 2 * HOUR)]
    header = {"utc_offset_seconds": 0, "timezone": "GMT"}
    records = parsed(write(time=gmt, header=header, **IN_CELSIUS)).records
    assert (records.time(0), records.place.utc_offset_h) == (local.time(0), 1)
    assert "UTC+1" in records.notes[0]


@both_forms
def test_three_hourly_rows_share_their_precipitation(write):
    time = [f"{one:%Y-%m-%dT%H:%M}" for one in times(3, step=3 * HOUR)]
    hourly_mm = column(write(time=time, precipitation=[0, 6, 3]), "precipitation_mm")
    assert hourly_mm.tolist() == [0, 0, 0, 2, 2, 2, 1, 1, 1]


def test_a_total_of_several_hours_is_shared_by_those_without_their_own():
    text = epw(times(6), rain=[None, 1, None, None, None, 11], period=[None, 1, *[None] * 3, 6])
    assert column(text, "precipitation_mm").tolist() == [2, 1, 2, 2, 2, 2]


def test_totals_in_tenths_of_a_millimetre_are_recognised():
    records = parsed(epw(times(48), rain=[3, 5, 8, 13] * 12)).records
    assert records.columns["precipitation_mm"][:2] == pytest.approx([0.3, 0.5])
    assert "divided by 10" in records.notes[0]
    assert column(epw(times(48), rain=[1, 2, 3, 5] * 12), "precipitation_mm")[2] == 3


def test_epw_codes_that_lost_a_leading_zero_and_visibility_in_metres():
    codes = ["919999999", "19999999", "999099999.0", "'999999599"]
    columns = parsed(epw(times(4), observed=0, codes=codes, visibility=9600)).records.columns
    assert columns["coded_mm_h"].tolist() == [3, 3, 0.3, 0]
    assert columns["snow_share"][:3].tolist() == [0, 0, 1]
    assert columns["coded_fog"].tolist() == [0, 0, 0, 1]
    assert columns["visibility_m"][0] == 9600


def test_headings_may_be_respelt():
    assert column(FILES["tmy3"].replace("Dry-bulb", "Dry Bulb"), "air_c").tolist() == AIR_C
    assert column(FILES["csv"].replace("temperature_", "Temperature "), "air_c").tolist() == AIR_C


def test_rows_may_be_out_of_order_or_missing():
    text = epw([START + 3 * HOUR, START], air=[4, 1])
    assert column(text, "air_c") == pytest.approx([1, np.nan, np.nan, 4], nan_ok=True)


def test_real_days_over_a_new_year_keep_their_dates():
    records = parsed(epw(times(72, datetime.datetime(2019, 12, 30)), air=1)).records
    assert (records.time(0).year, len(records), records.wraps) == (2019, 72, False)


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("", "is empty"),
        ("hello", "line 1: should begin an EPW file"),
        (EPW_HEADER, "no hourly rows"),
        (epw(times(2)), "no values that acron can use"),
        (FILES["epw"].replace(",", ";"), "semicolons"),
        (FILES["epw"].replace("10.25", "warm"), "line 10: the dry bulb temperature .* 'warm'"),
        (FILES["epw"].replace("10.25", "10,25"), "line 10: should have 35 values, not 36"),
        (FILES["epw"][:-70], "line 56: should have 35 values"),
        (FILES["epw"].replace("47.5", "147.5"), "latitude should be from -90 to 90"),
        (FILES["epw"].replace("PERIODS,1,1", "PERIODS,1,4"), "4 records an hour"),
        (FILES["tmy3"].replace("06/11/", "31/06/"), "line 27: there is no day 6 of month 31"),
        (FILES["csv"].replace("2024-06-10T03:00", "6/10/2024 3:00"), "line 11: a time should"),
        (FILES["json"][:-9], "not valid JSON"),
        (json.dumps([json.loads(FILES["json"])] * 2), "several places"),
        ('{"error": true, "reason": "Bad latitude"}', "refusal from Open-Meteo: Bad latitude"),
        ('{"latitude": 1, "daily": {}}', "no hourly values"),
        (open_meteo_json(pm10=1), "none of the variables .* temperature_2m"),
        (open_meteo_json(temperature_2m=[1]), "should list 48 values"),
        (open_meteo_json(units={"rain": "pt"}, rain=1), "rain is in 'pt'"),
        (FILES["epw"].encode("utf-16"), "save it as UTF-8"),
        (b"PK\3\4", "zip archive"),
        (b" " * (MAX_FILE_BYTES + 1), "at most 16 MiB"),
    ],
    ids=lambda value: str(value[:24]),
)
def test_a_refusal_names_the_file_and_the_cause(content, why, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(InputError, match=f"mine.csv: .*{why}"):
        read_weather_file(path)
