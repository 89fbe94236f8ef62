"""A METAR report, decoded by the `metar` library.

That library reads groups in their official order, and takes a stray one for whatever it could be
next. So the groups are sorted here first, and it is given only those that are beyond doubt.
"""

import datetime
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from acron.core.errors import InputError

if TYPE_CHECKING:
    from metar.Metar import Metar

STATION = r"[A-Z][A-Z0-9]{3}"
# A time with a figure too few or too many still begins a report, so that it is refused by name.
HEAD = re.compile(
    r"(?<![A-Z0-9/])(?:(?P<bulletin>[A-Z]{4}\d\d) +(?=[A-Z]{4} +\d{6}\s))?"
    r"(?P<flags>(?:(?:METAR|SPECI|TAF|AMD|COR|CC[A-Z])\s+){0,4})"
    rf"(?!NEXT)(?P<station>{STATION})\s+(?P<stamp>\d{{6}}|\d{{5,7}}(?=Z))Z?(?!\w)"
)
_NO_WIND = "/////KT"  # without a wind, the library takes the visibility for one
_BEARING = r"([0-2]\d\d|3[0-5]\d|360)"
_WEATHER_CODES = "MI PR BC DR BL SH TS FZ DZ RA SN SG IC PL GR GS UP BR FG FU VA DU SA HZ PY PO SQ"
_WEATHER_CODES += " FC SS DS"
_FRACTION = r"(\d ?)?\d/[1-9]|\d/[1-9]\d"  # the library takes 11/2 for 1 1/2, and 15/16 for 1 5/16
_KINDS = {  # in their official order
    "wind": rf"({_BEARING}|VRB|///)P?\d{{2,3}}(GP?(\d{{2,3}}|//))?(KTS?|MPS|KMH)",
    "sector": rf"{_BEARING}V{_BEARING}",
    "visibility": rf"[MP]?(\d{{4}}(NDV|[NS][EW]?|[EW])?|(\d{{1,3}}|{_FRACTION})(SM|KM))|CAVOK",
    "weather": rf"[-+]?(VC)?({'|'.join(_WEATHER_CODES.split())})+",
    "sky": r"(FEW|SCT|BKN|OVC|VV|///)(\d{3}|///)?(CB|TCU|///)?|CLR|SKC|NSC|NCD",
    "temperature": r"([M-]?\d\d|//|XX)/([M-]?\d\d|//|XX)?",
    "pressure": r"[AQ]\d{4}",
}
# What is left blank, and what says nothing that is drawn, such as a runway's range.
_PASSED_OVER = r"AUTO|CORR?|CC[A-Z]|RTD|NIL|M|[AQ]?/+(KT|MPS|SM)?|R\d\d[LRC]?/.*|R/+"
_OBSERVATION_ENDS = r"RMKS?|TEMPO|BECMG|NOSIG|INTER|PROB\d\d|FM\d{4,6}"
_GROUP = r"[MP]?\d \d/\d\d?SM|\S+"  # 1 1/2SM is the one group with a space in it
# Stray spaces, and the E with which an observer marks a wind or a pressure as estimated.
_STRAY = (
    r"(?<=FEW|SCT|BKN|OVC) (?=\d{3}(?!\d))|(?<=[WTNC]\d{3}) (?=(?:CB|TCU)\b)|(?<=\d) (?=KT\b)"
    r"|(?<!\S)E(?=(?:\d{3}|VRB)\d\d+(?:G\d+)?(?:KT|MPS|KMH)|[AQ]\d{4})"
)
_MOST_GROUPS = 5000  # with any text that follows it; the library's time grows with their square
_POSSIBLE = {  # by the library's name: the unit, the least and the most
    "temp": ("C", -90.0, 60.0),
    "dewpt": ("C", -99.0, 40.0),
    "wind_speed": ("MPS", 0.0, 100.0),
    "wind_gust": ("MPS", 0.0, 120.0),
    "press": ("HPA", 850.0, 1100.0),
}


class Layer(NamedTuple):
    """A cloud layer of a report."""

    cover: str  # FEW, SCT, BKN, OVC, or VV for a sky that cannot be seen
    base_m: float | None  # above the station


@dataclass(frozen=True)
class Report:
    """A decoded METAR report. A field that is None was not reported."""

    metar: str  # the text, on one line
    station: str
    day: int  # of the month; the day and the time are UTC
    time: datetime.time
    near_date: datetime.date | None  # from a date that is written with it
    correction: int  # 0 for the first issue; 1 for COR or CCA, 2 for CCB, and so on
    temp_c: float | None
    dewpoint_c: float | None
    wind_mps: float | None  # the mean at 10 m
    wind_from_deg: float | None  # None also when calm or variable
    gust_mps: float | None
    wind_sector_deg: float | None  # how wide the range is that the direction varies over
    visibility_m: float | None
    visibility_is_floor: bool  # as with 9999, 10SM, P6SM and CAVOK
    pressure_hpa: float | None  # QNH
    layers: tuple[Layer, ...]
    sky_is_reported: bool  # with no layers: clear, rather than unknown
    towers: str | None  # CB or TCU, if any layer has them
    weather: tuple[str, ...]  # such as +TSRA
    ignored: tuple[str, ...]  # groups of the observation that could not be read

    @property
    def title(self) -> str:
        return f"{self.station} {self.day:02}{self.time:%H%M}Z"

    @property
    def unknown(self) -> tuple[str, ...]:
        """The names, in words, of what the report leaves out."""
        missing = {
            "wind": self.wind_mps is None,
            "wind direction": bool(self.wind_mps) and self.wind_from_deg is None,
            "visibility": self.visibility_m is None,
            "cloud": not self.sky_is_reported,
            "cloud base": any(layer.base_m is None for layer in self.layers),
            "temperature": self.temp_c is None,
            "dew point": self.dewpoint_c is None,
            "pressure": self.pressure_hpa is None,
        }
        return tuple(name for name, is_missing in missing.items() if is_missing)


def decode(station: str, stamp: str, body: str, flags: list[str], is_saved: bool = False) -> Report:
    """Decode a station's report at DDHHMM, from the upper-case words after and before those two.

    A report that `is_saved` was accepted once, and so is not judged again.
    """
    title = f"{station} {stamp}Z"
    day, hour, minute = int(stamp[:2]), int(stamp[2:4]), int(stamp[4:])
    if not (len(stamp) == 6 and 1 <= day <= 31 and hour < 24 and minute < 60):
        raise InputError(f"{title}: {stamp} is not a day, an hour and a minute")
    if len(body.split(maxsplit=_MOST_GROUPS)) > _MOST_GROUPS:
        raise InputError(f"{title}: a report has at most {_MOST_GROUPS:,} groups")
    words = [*filter(_correction, flags), *body.split()]  # so that the text keeps a correction
    groups, ignored = _sorted_groups(" ".join(words))
    if not is_saved and _is_forecast(day, words, flags, groups):
        raise InputError(f"{title} is a forecast (TAF), not a METAR report")
    if not (is_saved or any(groups.values())):
        unread = f"; {' '.join(ignored):.60} is not understood" if ignored else ""
        raise InputError(f"{title} reports no weather{unread}")

    # The library needs neither the time, whose month it would guess, nor the weather, of which
    # it drops some. Of a repeated group the first counts: the prevailing visibility.
    firsts = {kind: listed[:1] for kind, listed in groups.items()}
    later = [*firsts["visibility"], *groups["sky"], *firsts["temperature"], *firsts["pressure"]]
    read = _read(title, *firsts["wind"] or [_NO_WIND], *later)
    wind_mps, visibility_m = _value(read.wind_speed, "MPS"), _value(read.vis, "M")
    visibility = "".join(firsts["visibility"])
    layers = tuple(
        Layer(cover=cover, base_m=_value(height, "M"))
        for cover, height, _ in read.sky
        if cover in ("FEW", "SCT", "BKN", "OVC", "VV")
    )
    sectors_deg = (float((int(group[4:]) - int(group[:3])) % 360) for group in groups["sector"])
    kinds = [kind for _, _, kind in read.sky]
    return Report(
        metar=" ".join([title, *words]),
        station=station,
        day=day,
        time=datetime.time(hour, minute),
        near_date=None,
        correction=max(map(_correction, words[:3])),
        temp_c=_value(read.temp, "C"),
        dewpoint_c=_value(read.dewpt, "C"),
        wind_mps=wind_mps,
        wind_from_deg=read.wind_dir.value() % 360.0 if wind_mps and read.wind_dir else None,
        gust_mps=_value(read.wind_gust, "MPS"),
        wind_sector_deg=next(sectors_deg, None),
        visibility_m=visibility_m,
        visibility_is_floor=visibility.startswith(("9999", "10SM", "P", "CAVOK")),
        pressure_hpa=_value(read.press, "HPA"),
        layers=layers,
        sky_is_reported=visibility == "CAVOK" or any(sky[0] != "///" for sky in read.sky),
        towers=next((kind for kind in ("CB", "TCU") if kind in kinds), None),
        weather=tuple(groups["weather"]),
        ignored=tuple(ignored),
    )


def _is_forecast(
    day: int, words: list[str], flags: list[str], groups: dict[str, list[str]]
) -> bool:
    """Return whether words are a TAF, which has no temperature or QNH.

    A TAF opens with its period: DDHH/DDHH, or formerly DDHHHH.
    """
    first = next((word for word in words if word != "AMD" and not _correction(word)), "")
    period = rf"\d{{4}}/\d{{4}}|({day:02}|{day + 1:02}|01)([01]\d|2[0-4]){{2}}"
    is_marked = "TAF" in flags or re.fullmatch(period, first)
    return bool(is_marked) and not (groups["temperature"] or groups["pressure"])


def _correction(word: str) -> int:
    """Return the number of the correction that a word marks, or 0."""
    if re.fullmatch("CC[A-Z]", word):
        return ord(word[2]) - ord("A") + 1
    return int(word in ("COR", "CORR"))


def _read(title: str, *groups: str) -> "Metar":
    from metar.Metar import Metar, ParserError  # only those who read a report pay for the import

    # It would take ///10, a dew point alone, for a cloud.
    text = " ".join(["XXXX", *(re.sub(r"^//(?=/[M-]?\d\d$)", "XX", group) for group in groups)])
    try:
        return Metar(text)
    except ParserError as error:
        raise InputError(f"{title}: {str(error).splitlines()[-1].strip()}") from None


@lru_cache(maxsize=4096)
def _kind(group: str) -> str | None:
    """Return a group's kind, or None if it has none or holds a value that cannot be right."""
    kind = next((kind for kind, form in _KINDS.items() if re.fullmatch(form, group)), None)
    if kind in ("wind", "temperature", "pressure"):
        read = _read(group, *[_NO_WIND] * (kind != "wind"), group)
        for name, (unit, least, most) in _POSSIBLE.items():
            value = _value(getattr(read, name), unit)
            if value is not None and not least <= value <= most:
                return None
    return kind


def _sorted_groups(body: str) -> tuple[dict[str, list[str]], list[str]]:
    """Return the groups by kind, and those of no kind. Trends and remarks are left out."""
    groups: dict[str, list[str]] = {kind: [] for kind in _KINDS}
    ignored = []
    for group in re.findall(_GROUP, re.sub(_STRAY, "", body)):
        if re.fullmatch(_OBSERVATION_ENDS, group):
            break
        if re.fullmatch(_PASSED_OVER, group):
            continue
        kind = _kind(group)
        if kind is None or (kind == "visibility" and groups["temperature"]):
            ignored.append(group)  # so late, four digits are a pressure that lost its letter
            continue
        groups[kind].append(group)
        if kind == "pressure":  # what follows is national habit and free text
            break
    return groups, ignored


def _value(quantity: Any, unit: str) -> float | None:
    """Return a quantity of the library in a unit. Its kinds share no type."""
    return None if quantity is None else float(quantity.value(unit))
