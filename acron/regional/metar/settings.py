"""A scenario's `[metar]` table, and the reports that it names."""

import calendar
import datetime
import math
import os
import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator

from acron.core.errors import InputError
from acron.core.files import read_limited
from acron.core.settings import Number, SettingsModel, suggestion
from acron.regional.metar.airports import Airport, find_airport
from acron.regional.metar.bulletin import (
    SAVED_HEADING,
    Bulletin,
    DatedReport,
    in_time_order,
    read_bulletin,
)
from acron.regional.metar.fetch import TIMEOUT_S, default_url, fetch_metar, latest_date, now_s
from acron.regional.metar.report import HEAD, STATION
from acron.regional.metar.timeline import Timeline
from acron.site import Settings
from acron.terrain import from_lat_lon

MAX_FILE_BYTES = 8 * 1024 * 1024
MOST_NEIGHBOURS = 32
REFRESH_S = 300.0
_FARTHEST_M = 1_000_000.0
_STALE = datetime.timedelta(hours=3)  # a station with no report so near in time is of other weather


class StationReports(NamedTuple):
    """The reports of one station, and what else their source held."""

    dated: tuple[DatedReport, ...]  # in the order of time
    refused: tuple[str, ...] = ()  # why others of it could not be read
    other_stations: tuple[str, ...] = ()
    fetched_s: float | None = None  # if they are live


class MetarSettings(SettingsModel):
    """The `[metar]` table: where the reports come from."""

    source: str = Field(min_length=1)  # reports, a file of them, or an ICAO code to fetch
    station: str | None = None  # None: that of the first report
    blend: bool = True  # the other stations of the source give the weather round them
    month: str | None = None  # of the first report; None: the latest that it can be
    url: str = Field(default_factory=default_url, validate_default=True)
    timeout_s: Number = Field(default=TIMEOUT_S, gt=0, le=600)
    refresh_s: Number = Field(default=REFRESH_S, ge=1, le=86_400)

    @field_validator("month")
    @classmethod
    def _check_month(cls, month: str | None) -> str | None:
        if month is not None and not re.fullmatch(r"(19|20|21)\d\d-(0?[1-9]|1[0-2])", month):
            raise ValueError('should be a year and a month, such as "2026-01"')
        return month

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: str) -> str:
        if not url.startswith(("http://", "https://")):
            raise ValueError("should begin with http:// or https://")
        return url

    @cached_property
    def is_live(self) -> bool:
        return bool(re.fullmatch(STATION, self.source.upper())) and not self._is_file

    @cached_property
    def code(self) -> str:
        """The station's ICAO code. Reading it fetches nothing."""
        return self.source.upper() if self.is_live else self.reports.dated[0].report.station

    @property
    def airport(self) -> Airport | None:
        return find_airport(self.code)

    @cached_property
    def reports(self) -> StationReports:
        """The station's reports, which are read or fetched once, on first use."""
        if self.is_live:
            return StationReports(
                dated=(fetch_metar(self.code, self.url, self.timeout_s),), fetched_s=now_s()
            )
        _ = self._text  # a refusal of the file names it already
        try:
            return self._of_station()
        except InputError as error:
            raise InputError(f"{self.source}: {error}" if self._is_file else str(error)) from None

    @cached_property
    def neighbours(self) -> tuple[tuple[Airport, tuple[DatedReport, ...]], ...]:
        """The nearest other airports of the source, each with its reports."""
        home = None if self.is_live or not self.blend else self.airport
        if not home:
            return ()
        by_station = defaultdict(list)
        for report in self._bulletin.reports:
            by_station[report.station].append(report)
        found = [
            (_apart_m(port, home), code, port)
            for code in self.reports.other_stations
            if (port := find_airport(code))
        ]
        start, end = self.reports.dated[0].time, self.reports.dated[-1].time
        neighbours = []
        for _, code, port in sorted(near for near in found if near[0] <= _FARTHEST_M):
            first, *later = by_station[code]
            first = replace(first, near_date=first.near_date or start.date())
            dated = in_time_order([first, *later], start.date())
            if any(start - _STALE <= time <= end + _STALE for time, _ in dated):
                neighbours.append((port, dated))
            if len(neighbours) == MOST_NEIGHBOURS:
                break
        return tuple(neighbours)

    def timelines(
        self, site: Settings, site_m: float
    ) -> list[tuple[tuple[float, float], Timeline]]:
        """Return the place and the weather of the site's own station, and then of each neighbour.

        Each stands as far above the site as it does above the site's own station.
        """
        key = (
            site.midnight.isoformat(),
            site.start_hour_local,
            site.latitude_deg,
            site.longitude_deg,
        )
        if not (found := self._timelines.get((*key, site_m))):
            lift_m = site_m - self.airport.elevation_m if self.airport else 0.0
            found = [((0.0, 0.0), Timeline.of(self.reports.dated, site, site_m))]
            for port, dated in self.neighbours:
                x_m, y_m = from_lat_lon(port.latitude_deg, port.longitude_deg, *key[2:])
                timeline = Timeline.of(dated, site, port.elevation_m + lift_m)
                found.append(((float(x_m), float(y_m)), timeline))
            self._timelines.clear()
            self._timelines[*key, site_m] = found
        return found

    @cached_property
    def _timelines(self) -> dict[object, list[tuple[tuple[float, float], Timeline]]]:
        return {}

    def placed(self, site: Settings) -> Settings:
        """Return the site moved to the station and its first report's time, but for given keys."""
        given, airport = site.model_dump(exclude_unset=True), self.airport
        place = {}
        if airport:
            place = {"latitude_deg": airport.latitude_deg, "longitude_deg": airport.longitude_deg}
        elif self.is_live and not {"latitude_deg", "longitude_deg"} <= given.keys():
            raise InputError(  # a mistyped file name should not go to the network
                f"{self.code} is not in the list of stations; to fetch one that is missing from "
                "it, set site.latitude_deg, site.longitude_deg and terrain.elevation_m"
            )
        hour = datetime.timedelta(hours=1)
        zone: datetime.tzinfo = datetime.timezone(hour * site.utc_offset_h)
        if "utc_offset_h" not in given and airport and airport.time_zone:
            zone = ZoneInfo(airport.time_zone)
        elif "utc_offset_h" not in given and "longitude_deg" in place | given:
            zone = datetime.timezone(hour * round((place | given)["longitude_deg"] / 15.0))
        start = self.reports.dated[0].time.astimezone(zone)
        time = {
            "year": start.year,
            "month": start.month,
            "day": start.day,
            "start_hour_local": start.hour + start.minute / 60.0,
            "utc_offset_h": (start.utcoffset() or 0 * hour) / hour,
        }
        values: dict[str, Any] = place | time | given | {"rain": False}
        return Settings(**values)

    @cached_property
    def _is_file(self) -> bool:
        return os.path.exists(self.source)  # noqa: PTH110 (pathlib raises on a long report)

    @cached_property
    def _text(self) -> str:
        is_saved = self.source.startswith(SAVED_HEADING)
        if not (self._is_file or is_saved or HEAD.search(self.source.upper())):
            raise InputError(
                f"{self.source[:80]!r} is not a file, an ICAO code such as KSFO, or a report "
                "that begins with a station and a time, such as KSFO 151756Z 28012KT 10SM"
            )
        return _read_text(Path(self.source)) if self._is_file else self.source

    @cached_property
    def _bulletin(self) -> Bulletin:
        return read_bulletin(self._text)

    def _of_station(self) -> StationReports:
        reports, refused = self._bulletin
        stations = list(dict.fromkeys(report.station for report in reports))
        station = (self.station or stations[0]).upper()
        if station not in stations:
            raise InputError(
                f"there is no report of {station}; {suggestion(station, stations[:20])}"
            )
        own = [report for report in reports if report.station == station]
        not_after = latest_date()
        if self.month and not own[0].near_date:
            year, month = map(int, self.month.split("-"))
            if own[0].day > calendar.monthrange(year, month)[1]:
                raise InputError(f"{own[0].title} cannot be of {self.month}, which has no such day")
            not_after = datetime.date(year, month, own[0].day)
        others = tuple(other for other in stations if other != station)
        refused = tuple(why for why in refused if not why.startswith(others))
        return StationReports(
            dated=in_time_order(own, not_after), refused=refused, other_stations=others
        )


def _apart_m(port: Airport, home: Airport) -> float:
    origin = home.latitude_deg, home.longitude_deg
    return math.hypot(*from_lat_lon(port.latitude_deg, port.longitude_deg, *origin))


def _read_text(path: Path) -> str:
    content = read_limited(path, "file of reports", MAX_FILE_BYTES)
    if b"\0" in content:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8")
    return content.decode(errors="replace")  # reports are ASCII, whatever lies between them
