"""Files of reports as services, archives and spreadsheets write them."""

import csv
import datetime
import io
import json
from xml.sax.saxutils import quoteattr

import pytest

from acron.core.errors import InputError
from acron.regional import read_bulletin
from acron.regional.metar.bulletin import in_time_order

TODAY = datetime.date(2026, 9, 20)
# The first two share their day of the month, so each would accept the other's date.
REPORTS = {
    datetime.datetime(2019, 11, 3, 23, 56): "KMSP 032356Z 31012KT 1 1/2SM -SN OVC011 M02/M04 A2987",
    datetime.datetime(2021, 3, 3, 1, 53): "KMSP 030153Z 18004KT 1/4SM FZFG VV002 M01/M01 A3011",
    datetime.datetime(2021, 3, 23, 17, 53): "KMSP 231753Z 20009KT 10SM FEW040 11/02 A3002",
}


def read(text):
    """Each report's text by its time. None may be refused."""
    reports, refused = read_bulletin(text)
    assert refused == ()
    return {time.replace(tzinfo=None): one.metar for time, one in in_time_order(reports, TODAY)}


def table(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def each(form, pairs):
    return "".join(form.format(time=time, text=text) for time, text in pairs)


def unix_s(time):
    return int(time.replace(tzinfo=datetime.UTC).timestamp())


LAYOUTS = {
    "json": lambda pairs: json.dumps([{"raw": text, "at": f"{time}"} for time, text in pairs]),
    "json, escaped": lambda pairs: (
        json.dumps(
            [{"at": f"{time:%Y/%m/%d}", "raw": text.replace(" A", "\nA")} for time, text in pairs]
        )
        .replace("/", "\\/")
        .replace("Z ", "Z\\u0020")
    ),
    "json, with a mark": lambda pairs: "\ufeff\n" + LAYOUTS["json"](pairs),
    "json lines": lambda pairs: each('{{"raw": "{text}", "at": "{time}"}}\n', pairs),
    "json, Unix time": lambda pairs: json.dumps(
        [{"id": 1234567890, "rawOb": text, "obsTime": unix_s(time)} for time, text in pairs]
    ),
    "json, milliseconds": lambda pairs: json.dumps(
        [[text, 1000 * unix_s(time)] for time, text in pairs]
    ),
    "json, nested time": lambda pairs: json.dumps(
        {
            "fetched": "2026-08-03T23:56:00Z",
            "data": [{"raw": text, "time": {"utc": time.isoformat()}} for time, text in pairs],
        },
        indent=1,
    ),
    "json, nested report": lambda pairs: json.dumps(
        [{"metar": {"raw": text}, "time": f"{time}"} for time, text in pairs]
    ),
    "json, several dates": lambda pairs: json.dumps(
        [{"built": "1998-05-03", "raw": text, "at": f"{time}"} for time, text in pairs]
    ),
    "xml": lambda pairs: (
        '<?xml version="1.0" encoding="ISO-8859-1"?><all xmlns="urn:x">'
        + each("<ob><raw><![CDATA[{text}]]></raw>\n<at>{time}</at></ob>", pairs)
        + "</all>"
    ),
    "xml, attributes": lambda pairs: "<all>{}</all>".format(
        "".join(
            f"<ob raw={quoteattr(text).replace('/', '&#47;')} at='{time}'/>" for time, text in pairs
        )
    ),
    "xml, text": lambda pairs: "<all>" + each("<ob at='{time}'>{text}</ob>", pairs) + "</all>",
    "xml, flat": lambda pairs: "<all>" + each("<ob>{text}</ob><at>{time}</at>", pairs) + "</all>",
    "web page": lambda pairs: (
        "<!DOCTYPE html><html><body>"
        + each("<p><b>{time}</b><br>{text}", pairs).replace("Z ", "Z&nbsp;")
    ),
    "csv": lambda pairs: table([("metar", "valid"), *((text, time) for time, text in pairs)]),
    "csv, wrapped cells": lambda pairs: table(
        [("metar", "valid"), *((text.replace(" A", "\nA"), time) for time, text in pairs)]
    ),
    "csv, a column a number": lambda pairs: each("KMSP,{time:%Y,%m,%d,%H,%M},{text}=\n", pairs),
    "csv, titled": lambda pairs: table(
        [
            ("Exported 2026-08-03",),
            (),
            *((f"{t:%d.%m.%Y}", f"{t:%H:%M}", text) for t, text in pairs),
        ],
        delimiter=";",
    ),
    "csv, a spreadsheet's days": lambda pairs: table(
        (f"{25569 + unix_s(time) / 86400:.5f}", text) for time, text in pairs
    ),
    "tabs": lambda pairs: "metar\tyear\tvalid\n" + each("{text}\t{time:%Y}\t{time}\n", pairs),
    "date above": lambda pairs: each("{time:%Y/%m/%d %H:%M}\n{text}\n\n", pairs),
    "date below": lambda pairs: each("{text}\nObserved {time:%d %B %Y}\n", pairs),
    "date below, titled": lambda pairs: "Saved 2026-08-03\n" + each("{text}\n{time}\n", pairs),
    "log": lambda pairs: each("[{time}] {text}\n", pairs),
    "tabs between groups": lambda pairs: each("{time:%F}\n{text}\n", pairs).replace(" ", "\t"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_each_report_is_whole_and_has_its_own_time(layout, step):
    assert read(LAYOUTS[layout]([*REPORTS.items()][::step])) == REPORTS


@pytest.mark.parametrize("ahead_h", [0, -6, 9])
@pytest.mark.parametrize(
    "form",
    [
        "%m/%d/%y %H:%M",
        "%d/%m/%y %H:%M",
        "%y-%m-%d %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%d.%m.%Y %H:%M:%S",
        "%m/%d/%Y",
        "%d-%b-%y",
        "%d%b%Y %H%M",
        "%A, %B %d, %Y",
        "%Y%m%d",
        "%Y%m%dT%H%M%SZ",
    ],
)
def test_a_column_of_dates_may_have_any_form_and_be_local(form, ahead_h):
    ahead = datetime.timedelta(hours=ahead_h)
    rows = [(format(time + ahead, form), text) for time, text in REPORTS.items()]
    assert read(table([("valid", "metar"), *rows])) == REPORTS


def test_a_serial_number_is_no_time():
    near = unix_s(datetime.datetime(1990, 5, 6, 2, 0))
    (report,) = read_bulletin(json.dumps({"id": near, "raw": "KMSP 060153Z 10SM"})).reports
    assert report.near_date is None


def test_the_other_rows_settle_the_order_of_day_and_month():
    text = "6/5/2020,KMSP 060153Z 10SM\n6/17/2020,KMSP 171753Z 10SM"
    assert min(read(text)) == datetime.datetime(2020, 6, 6, 1, 53)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("6/5/2020 13:00,PHNL 060000Z 10SM", "may be 2020-05-06 or 2020-06-06"),
        ("31/31/2020,PHNL 060000Z 10SM", "31/31/2020 is not a date"),
        ('[{"raw": "PHNL 060000Z 10SM"', "not valid JSON.*line 1"),
        ("<all><raw>PHNL 060000Z 10SM</all>", "not valid XML.*line 1"),
        ('<!DOCTYPE a [<!ENTITY b "PHNL 060000Z 10SM">]><a>&b;</a>', "entities"),
        ("[" * 100_000, "nested too deeply"),
        ("<a>" * 5000 + "</a>" * 5000, "nested too deeply"),
        (
            json.dumps({"at": 40 * ["2020-01-06"], "raw": {"0": "PHNL 060000Z 10SM"}}),
            "dates are listed apart",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_what_cannot_be_told_is_refused_with_its_cause(text, why):
    with pytest.raises(InputError, match=why):
        read_bulletin(text)


@pytest.mark.parametrize(
    "layout",
    [
        lambda texts: "\n".join(["2020-05-01", *texts]),
        lambda texts: json.dumps({"from": "2020-05-01", "reports": texts}),
        lambda texts: table([("From 2020-05-01",), *(("MSP", text) for text in texts)]),
    ],
    ids=["text", "json", "csv"],
)
def test_one_date_starts_the_reports_of_every_station(layout):
    days = (1, 11, 21, 31, 1)
    reports = read_bulletin(
        layout([f"{code} {day:02}1200Z 10SM" for code in ("KMSP", "KSTP") for day in days])
    ).reports
    for own in (reports[:5], reports[5:]):
        dates = [f"{time:%F}" for time, _ in in_time_order(own, TODAY)]
        assert dates == ["2020-05-01", "2020-05-11", "2020-05-21", "2020-05-31", "2020-06-01"]


def test_a_first_report_with_no_date_is_near_those_that_have_one():
    text = json.dumps(
        [{"raw": "KMSP 302353Z 10SM"}, {"raw": "KMSP 010053Z 9SM", "at": "2020-05-01"}]
    )
    assert min(read(text)) == datetime.datetime(2020, 4, 30, 23, 53)


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    "issues",
    [
        ["LFPG 080630Z 5000", "METAR COR LFPG 080630Z 0300"],
        ["LFPG 080630Z 5000", "LFPG 080630Z COR 0300"],
        ["LFPG 080630Z AUTO 5000", "LFPG 080630Z AUTO COR 0300"],
        ["LFPG 080630Z 5000", "LFPG 080630Z CCA 2000", "LFPG 080630Z CCB 0300"],
        ["SAFR31 LFPW 080630\nLFPG 080630Z 5000=", "SAFR31 LFPW 080630 CCA\nLFPG 080630Z 0300="],
        ["METAR,LFPG 080630Z 5000", "COR,LFPG 080630Z 0300"],
    ],
)
def test_the_last_correction_wins_in_any_order(issues, step):
    reports, refused = read_bulletin("\n".join(issues[::step]))
    ((_, report),) = in_time_order(reports, TODAY)
    assert (report.visibility_m, refused) == (300, ())
    assert read_bulletin(report.metar).reports == (report,)  # as a saved world holds it


@pytest.mark.parametrize(
    "forecast",
    [
        "TAF LFPG 080500Z 0806/0912 24030KT 2000 +RA OVC004",
        "LFPG 080500Z 0806/0912 24030KT 2000 +RA OVC004 TX12/0814Z",
        "LFPG 080500Z 080615 24030KT 2000 +RA OVC004",
        "LFPG 082300Z AMD 090024 24030KT 2000 +RA OVC004",
        "TAF COR LFPG 080500Z 0615 24030KT 2000 +RA OVC004",
        "TAF\nAMD LFPG 080615 24030KT 2000 +RA OVC004",
        "TAF LFPG 0806/0912 24030KT 2000 +RA OVC004",
        "LFPG TAF 080500Z 0806/0912 24030KT 2000 +RA OVC004",
        "FCFR31 LFPW 080500\nLFPO 080615 VRB02KT CAVOK=\nLFPG 080615 24030KT 2000 +RA OVC004=",
    ],
)
def test_a_forecast_is_no_observation_and_joins_none(forecast):
    (report,) = read_bulletin(f"LFPG 080430Z 20004KT 9999\n{forecast}").reports
    assert (report.title, report.weather, report.layers) == ("LFPG 080430Z", (), ())


@pytest.mark.parametrize(
    "text",
    [
        '{"rawOb": "LFPG 080430Z 20004KT", "rawTaf": "LFPG 080615 24030KT"}',
        "<a><METAR><b>LFPG 080430Z 20004KT</b></METAR><TAF><b>LFPG 080615 24030KT</b></TAF></a>",
        "type,text\nMETAR,LFPG 080430Z 20004KT\nTAF,LFPG 080615 24030KT",
    ],
)
def test_a_record_may_say_that_it_is_a_forecast(text):
    reports, refused = read_bulletin(text)
    assert [report.title for report in reports] == ["LFPG 080430Z"]
    assert "forecast" in refused[0]


def test_words_round_a_report_are_neither_a_forecast_nor_a_report():
    text = "Latest METAR and TAF\nCYQB 080400Z 20004KT 15SM 03/01 A3001 RMK LAST OBS NEXT 081000Z"
    assert len(read(text)) == 1
