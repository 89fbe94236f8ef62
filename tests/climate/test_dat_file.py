import datetime
import random
import struct

import pytest

from acron.climate import Climate, listing, load_climate, read_dat, write_dat
from acron.core.errors import InputError

MILD = (150, 120, 120, 40, 8, 1, 510, 1020)


def packed(*first_days):
    days = [*first_days, *[MILD] * (1098 - len(first_days))]
    return Climate(b"".join(struct.pack("<8h", *day) for day in days), "made.dat")


def test_any_file_of_the_right_size_comes_back_as_the_same_bytes(tmp_path):
    content = random.Random(1).randbytes(17_568)
    (tmp_path / "in.dat").write_bytes(content)
    climate = read_dat(tmp_path / "in.dat")
    write_dat(tmp_path / "out.dat", climate)
    assert (tmp_path / "out.dat").read_bytes() == content
    assert climate.days.tolist() == list(struct.iter_unpack("<8h", content))
    assert len(listing(climate).splitlines()) == 1098


def test_every_date_from_1900_to_2200_takes_the_documented_record():
    climate = packed(*((number, *MILD[1:]) for number in range(1098)))
    date = datetime.date(1900, 1, 1)
    while date.year <= 2200:
        offset = 16 * (366 * ((date.year - 1900) % 3) + date.timetuple().tm_yday - 1)
        assert climate.day(date) == struct.unpack_from("<8h", climate.content, offset)
        date += datetime.timedelta(1)


@pytest.mark.parametrize(
    ("date", "record"),
    [
        ("2001-01-01", 732),
        ("2002-01-01", 0),
        ("2028-02-29", 732 + 59),
        ("2028-12-31", 1097),
        ("2027-03-01", 366 + 59),
        ("2100-12-31", 732 + 364),
        ("1899-12-31", 732 + 364),
    ],
)
def test_leap_days_and_patterns(date, record):
    climate = packed(*((number, *MILD[1:]) for number in range(1098)))
    assert climate.day(datetime.date.fromisoformat(date)).midday_tenths_c == record


@pytest.mark.parametrize(("size", "said"), [(0, "0"), (17_567, "17,567"), (2**20, "1,048,576")])
def test_a_file_of_the_wrong_size_is_named(tmp_path, size, said):
    (tmp_path / "odd.dat").write_bytes(bytes(size))
    with pytest.raises(InputError, match=rf"odd\.dat: wrong size.*17,568 bytes.*this has {said}"):
        load_climate(tmp_path / "odd.dat")


def test_an_impossible_record_is_named():
    packed((*MILD[:4], 0, 0, *MILD[6:])).check()  # a calm needs no direction
    with pytest.raises(InputError, match=r"made\.dat: day 1 has wind_from = 9, outside 1 to 8"):
        packed(MILD, (*MILD[:5], 9, *MILD[6:])).check()


def test_the_listing_has_the_documented_columns():
    lines = listing(packed(MILD, (-4, -26, 151, 351, 12, 8, 507, 1022))).splitlines()
    assert [" ".join(line.split()) for line in lines[:2]] == [
        "Day 0 15 12 Overcast Clear skies N 8 MPH 8 : 30 17 : 0 0",
        "Day 1 0 -3 Light showers Heavy rain NW 12 MPH 8 : 27 17 : 2 0",
    ]


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [
        (-5, 100, "Clear skies"),
        (101, 150, "Overcast"),
        (151, 200, "Light showers"),
        (201, 250, "Light rain"),
        (251, 300, "Heavy showers"),
        (301, 350, "Rainy"),
        (351, 32_767, "Heavy rain"),
    ],
)
def test_the_sky_has_the_documented_words(first, last, words):
    assert listing(packed((0, 0, first, last, *MILD[4:]))).splitlines()[0].count(words) == 2


def test_a_year_is_listed_with_its_dates():
    lines = listing(packed(), 2028).splitlines()
    assert len(lines) == 366
    assert lines[59].startswith("2028-02-29  Day 791")
    assert len(listing(packed(), 2100).splitlines()) == 365
