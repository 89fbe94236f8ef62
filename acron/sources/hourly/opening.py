"""Places a site where a file's records were made, on a day that the file has."""

import datetime
from typing import Any

import numpy as np

from acron import physics
from acron.core.settings import SettingsError
from acron.site import Settings
from acron.sources.hourly.records import HourlyRecords

_DATE_KEYS = ("year", "month", "day")
_OPENING_HOUR, _LEAST_SUN_DEG = 10.0, 15.0
_MID_MONTH = 15
_HOUR = datetime.timedelta(hours=1)


def placed_site(records: HourlyRecords, site: Settings) -> Settings:
    """Return the site with the file's place and a daylight moment, but for the keys it sets."""
    place = records.place._asdict()
    keys: dict[str, Any] = {
        key: place[key] for key in ("latitude_deg", "longitude_deg", "utc_offset_h")
    }
    keys |= site.model_dump(exclude_unset=True) | {"rain": False}
    if records.wraps:
        summer_month = 7 if records.place.latitude_deg >= 0.0 else 1
        keys = {"year": records.time(0).year, "month": summer_month, "day": _MID_MONTH} | keys
        hour = _daylight_hour(keys, Settings.model_validate(keys).date)
        return Settings.model_validate({"start_hour_local": hour} | keys)

    first, last = _span(records, keys["utc_offset_h"])
    openings = []
    for date in _dates_asked_for(keys, first.date(), last.date())[:2]:  # the first may begin late
        midnight = datetime.datetime.combine(date, datetime.time(), first.tzinfo)
        wanted_h = keys.get("start_hour_local", _daylight_hour(keys, date))
        hour = min(max(wanted_h, (first - midnight) / _HOUR), (last - midnight) / _HOUR)
        openings.append((abs(hour - wanted_h), date, hour))
    _, date, hour = min(openings)
    time = {"year": date.year, "month": date.month, "day": date.day, "start_hour_local": hour}
    return Settings.model_validate(time | keys)


def nearest_date(records: HourlyRecords, utc_offset_h: float, date: datetime.date) -> datetime.date:
    """Return the day of the file that is nearest to a date."""
    first, last = _span(records, utc_offset_h)
    return date if records.wraps else min(max(date, first.date()), last.date())


def _span(
    records: HourlyRecords, utc_offset_h: float
) -> tuple[datetime.datetime, datetime.datetime]:
    zone = datetime.timezone(datetime.timedelta(hours=utc_offset_h))
    return records.time(0, zone), records.time(len(records) - 1, zone)


def _dates_asked_for(
    keys: dict[str, Any], first: datetime.date, last: datetime.date
) -> list[datetime.date]:
    """Return the file's days that match as much of the date as the site sets."""
    asked = {key: keys[key] for key in _DATE_KEYS if key in keys}
    days = map(datetime.date.fromordinal, range(first.toordinal(), last.toordinal() + 1))
    if dates := [day for day in days if all(getattr(day, key) == asked[key] for key in asked)]:
        return dates
    wanted = ", ".join(f"{key} {value}" for key, value in asked.items())
    why = f"the hourly records run from {first} to {last}, and have no date with {wanted}"
    raise SettingsError((list(asked)[-1], why))


def _daylight_hour(keys: dict[str, Any], date: datetime.date) -> float:
    """Return mid-morning, or the hour of the highest sun if it is still low by then."""
    place = keys["utc_offset_h"], keys["latitude_deg"], keys["longitude_deg"]
    day_of_year = date.timetuple().tm_yday
    sun_deg, _ = physics.solar_position(day_of_year, np.arange(24.0), *place, date.year)
    return (
        _OPENING_HOUR if sun_deg[int(_OPENING_HOUR)] > _LEAST_SUN_DEG else float(np.argmax(sun_deg))
    )
