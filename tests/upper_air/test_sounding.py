"""Reading soundings in each format, and refusing those that are bad or short."""

import numpy as np
import pytest

from acron.core.errors import InputError
from acron.upper_air import parse_sounding, read_sounding

KNOT_MPS = 1852 / 3600
OWN_HEADER = "pressure_hpa,height_m,air_c,dew_point_c,wind_mps,wind_from_deg"


def wyoming_rows(levels, unit_mps):
    return [
        f"{hpa:7.1f}{m:7.0f}{air:7.1f}{dew:7.1f}{50:7}{1:7.2f}{deg:7.0f}{mps / unit_mps:7.2f}"
        f"{300:7.1f}{310:7.1f}{301:7.1f}"
        for hpa, m, air, dew, mps, deg in levels
    ]


def wyoming_page(rows, speed="SKNT"):
    headings = f"PRES HGHT TEMP DWPT RELH MIXR DRCT {speed} THTA THTE THTV".split()
    lines = [
        "<HTML><H2>99999 XYZ Observations at 12Z 01 May 2020</H2><PRE>",
        "-" * 77,
        "".join(f"{heading:>7}" for heading in headings),
        "    hPa     m      C      C      %    g/kg    deg   knot     K      K      K ",
        "-" * 77,
        " 1000.0    108",  # below the ground
        *rows,
        "</PRE><H3>Station information and sounding indices</H3><PRE>",
        "1000 hPa to 500 hPa thickness: 5600.00",
    ]
    return "\n".join(lines)


def wyoming_csv(levels):
    header = (
        "time,longitude,latitude,pressure_hPa,geopotential height_m,temperature_C,"
        "dew point temperature_C,relative humidity_%,wind direction_degree,wind speed_m/s\n"
    )
    return header + "".join(
        f"2020-05-01 11:02:00,-97.4,35.2, {hpa}, {m}, {air}, {dew}, 50,{deg}, {mps}\n"
        for hpa, m, air, dew, mps, deg in levels
    )


def own_csv(levels, header=OWN_HEADER):
    return "\n".join([header, *(",".join(map(str, row)) for row in levels)])


FORMS = {
    "text in knots": lambda levels: wyoming_page(wyoming_rows(levels, KNOT_MPS)),
    "text in m/s": lambda levels: wyoming_page(wyoming_rows(levels, 1), "SPED"),
    "two soundings": lambda levels: (
        wyoming_page(wyoming_rows(levels, KNOT_MPS))
        + wyoming_page(wyoming_rows(levels + 1, KNOT_MPS))
    ),
    "wyoming csv": wyoming_csv,
    "own csv": own_csv,
    "typed": lambda levels: own_csv(levels).replace("_", " ").replace("-", "−"),
    "top first": lambda levels: own_csv(levels[::-1]),
    "a level twice": lambda levels: own_csv(levels[[0, 1, 1, *range(2, len(levels))]]),
    "spreadsheet": lambda levels: (
        "\ufeffMay\r\n\r\n"
        + own_csv(levels).upper().replace(",", ";").replace(".", ",").replace("\n", "\r\n")
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_levels(levels, form):
    found = parse_sounding(FORMS[form](levels).encode())
    speed_mps = np.hypot(found.east_mps, found.north_mps)
    from_deg = np.degrees(np.arctan2(-found.east_mps, -found.north_mps)) % 360
    columns = found.pressure_hpa, found.height_m, found.air_c, found.dew_point_c
    assert np.column_stack([*columns, speed_mps, from_deg]) == pytest.approx(levels, abs=0.01)


def test_blanks_in_the_text_do_not_shift_its_columns(levels):
    rows = wyoming_rows(levels, KNOT_MPS)
    for at in (4, -1):
        rows[at] = rows[at][:21] + " " * 21 + rows[at][42:]
    found = parse_sounding(wyoming_page(rows).encode())
    assert np.hypot(found.east_mps, found.north_mps) == pytest.approx(levels[:, 4], abs=0.01)
    spread_c = found.air_c - found.dew_point_c
    assert 16.5 < spread_c[4] < 19
    assert spread_c[-1] > spread_c[-2] + 10


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda levels: "", "not a sounding"),
        (lambda levels: "Can't get 99999 XYZ Observations", "not a sounding"),
        (lambda levels: own_csv(levels[:0]), "too short.* has 0"),
        (lambda levels: own_csv(levels[[0, -1]]), "too short.* has 2"),
        (lambda levels: own_csv(levels[:5]), "ends at 7.* should reach 500 hPa"),
        (lambda levels: own_csv(levels, OWN_HEADER.replace("air_c", "t")), "no column air_c"),
        (lambda levels: own_csv(levels).replace("16.5", "warm"), "line 3: air_c .* 'warm'"),
        (lambda levels: own_csv(levels).replace("16.5", "16,5"), "line 3 has 7 values"),
        (lambda levels: own_csv(levels).replace(",800.0", ",8000"), "1500 m, below one"),
        (lambda levels: own_csv(np.add(levels, (0, 0, 273, 273, 0, 0))), "line 2: air_c"),
        (lambda levels: own_csv(levels * (100, 1, 1, 1, 1, 1)), "line 2: pressure_hpa"),
        (lambda levels: own_csv(levels * (1, 3.28, 1, 1, 1, 1)), "give metres"),
        (lambda levels: own_csv(levels * (1, 1, 1, np.nan, 1, 1)), "has a dew point"),
    ],
)
def test_a_mistake_is_named_with_its_file(levels, tmp_path, spoil, why):
    path = tmp_path / "bad.csv"
    path.write_text(spoil(levels))
    with pytest.raises(InputError, match=rf"bad\.csv: .*{why}"):
        read_sounding(path)
