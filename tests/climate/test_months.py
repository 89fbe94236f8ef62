import dataclasses
import re

import pytest

from acron.climate import Month, load_months, read_ini
from acron.core.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "weather.ini"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_ini(path)

    return read


def test_each_key_reaches_its_field(read):
    month = (
        "AvTemp=-15\nDev=70\nAvRain=28\nRDev=560\nWindN=90\nWindS=30\nWindE=40\nWindW=50\n"
        "WSpeed=34\nLightup=08:06\nLightdn=15:15\n"
    )
    months = read("".join(f"[Month({number})]\n{month}" for number in range(1, 13)))
    assert months == (Month(-15, 70, 28, 560, 90, 30, 40, 50, 34, 486, 915),) * 12
    assert months[0].wind_weights == (90, 40, 30, 50)


def out_of_order(text):
    head, *sections = text.split("[")
    return "[".join([head, *reversed(sections)])


AS_SAVED = {
    "upper case": str.upper,
    "lower case": str.lower,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM before a section": lambda text: text[text.index("[") :].encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "tabs": lambda text: text.replace(" = ", "\t=\t").replace("\nDev", "\n\tDev"),
    "comments after values": lambda text: re.sub(r"(?m)([\d\]])$", r"\1; a = 5", text),
    "hash comments": lambda text: re.sub(r"(?m)(\d)$", r"\1  # 12°", text),
    "accents from Notepad": lambda text: text.replace("; Feb", "; Févr… 3°C").encode("cp1252"),
    "accent ending a line": lambda text: text.replace("; May", "; Maié").encode("cp1252"),
    "short times": lambda text: text.replace("= 0", "= "),
    "months out of order": out_of_order,
    "spaced titles": lambda text: text.replace("[Month(", "[ Month (0"),
    "quotes": lambda text: re.sub(r"= (\S+)", r'= "\1"', text),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "another section": lambda text: f"[debug]\nGenClimate = 1\n{text}[notes]\nby me",
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_an_ini_as_people_save_it_equals_the_clean_one(read, ini_text, form):
    assert AS_SAVED[form](ini_text) != ini_text
    assert read(AS_SAVED[form](ini_text)) == load_months("maritime")


def test_a_typeset_minus_is_a_minus(read, ini_text):
    assert read(ini_text.replace("AvTemp = 55", "AvTemp = −55"))[0].mean_tenths_c == -55


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[Month(3)]", "[Mnth(3)]", r"\[Month\(3\)\] \(March\) is missing"),
        ("[Month(3)]", "[Month(13)]", r"line 33: \[Month\(13\)\]: months run from 1 to 12"),
        ("[Month(3)]", "[Month(2)]", r"line 33: \[Month\(2\)\] is already on line 19"),
        ("AvTemp = 55", "AvTemp = 5500", r"line 6: .*January.* AvTemp: .*-900 to 600.*5500"),
        ("AvTemp = 55", "AvTemp = 5.5", r"line 6: .*AvTemp: .*whole number \(tenths.*5\.5"),
        ("AvTemp = 55", "AvTemp = nan", r"line 6: .*AvTemp.*nan"),
        ("AvTemp = 55", "AvTemp =", r"line 6: .*AvTemp"),
        ("AvTemp = 55", "AvTemp = 590", r"line 7: .*Dev: 59 ± 7 °C goes beyond"),
        ("AvTemp = 55", "AvTmep = 55", r"line 6: unknown key 'AvTmep'; did you mean avtemp"),
        ("AvTemp = 55", "AvTemp 55", r"line 6: 'AvTemp 55' is not KEY = VALUE"),
        ("AvTemp = 55\n", "", r"line 5: .*January.* lacks AvTemp"),
        ("Dev = 70", "Dev = -1", r"line 7: .*Dev: .*0 to 500"),
        ("Dev = 70", "Dev = 70\ndev = 60", r"line 8: Dev is already on line 7"),
        ("WindN = 25", "WindN = 101", r"WindN: .*0 to 100"),
        ("25\nWindS = 60\nWindE = 20\nWindW = 90", "0\nWindS=0\nWindE=0\nWindW=0", "no direction"),
        ("Lightup = 08", "Lightup = 25", r"line 15: .*Lightup: should be a time"),
        ("Lightup = 08:", "Lightup = 8.", r"line 15: .*Lightup: should be a time"),
        ("Lightdn = 16", "Lightdn = 04", r"line 16: .*Lightdn: is before Lightup"),
    ],
)
def test_a_mistake_is_named(read, ini_text, old, new, message):
    with pytest.raises(InputError, match=rf"weather\.ini.*{message}"):
        read(ini_text.replace(old, new, 1))


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "has no"), (bytes(range(256)) * 9, "has no"), (b";" * 2**21, "at most 1 MiB")],
    ids=["empty", "binary", "huge"],
)
def test_a_file_of_another_kind_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_many_mistakes_are_cut_short(read, ini_text):
    with pytest.raises(InputError, match=r"and \d+ more$") as refusal:
        read(ini_text.replace("= ", "= x"))
    assert len(str(refusal.value).splitlines()) == 21


def test_a_month_made_in_python_is_checked():
    with pytest.raises(InputError, match="AvRain"):
        dataclasses.replace(load_months("polar")[0], rain_tenths_mm_day=float("nan"))


def test_an_unknown_name_suggests_a_bundled_one():
    with pytest.raises(InputError, match="did you mean maritime"):
        load_months("martime")
