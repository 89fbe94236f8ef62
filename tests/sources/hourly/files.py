"""Made-up files of hourly records, in each format."""

import datetime
import json

import numpy as np

from acron.sources.hourly.weather_file import parse_weather_file

PLACE = {"latitude": 47.5, "longitude": 8.5, "elevation": 400.0}
ZONE = {"utc_offset_seconds": 7200, "timezone": "Europe/Zurich", "timezone_abbreviation": "CEST"}
START = datetime.datetime(2024, 6, 10)
HOUR = datetime.timedelta(hours=1)
EPW_HEADER = """\
LOCATION,Zürich,-,CHE,made up,0,47.5,8.5,1.0,400.0
DESIGN CONDITIONS,0
TYPICAL/EXTREME PERIODS,0
GROUND TEMPERATURES,0
HOLIDAYS/DAYLIGHT SAVINGS,No,0,0,0
COMMENTS 1,"Made up, for tests"
COMMENTS 2,
DATA PERIODS,1,1,Data,Sunday, 1/ 1,12/31
"""
# Each field's position and its code for a missing value.
EPW_FIELDS = {
    "air": (6, 99.9),
    "dew": (7, 99.9),
    "humidity": (8, 999),
    "pressure": (9, 999999),
    "ghi": (13, 9999),
    "bearing": (20, 999),
    "wind": (21, 999),
    "total": (22, 99),
    "opaque": (23, 99),
    "visibility": (24, 9999),
    "ceiling": (25, 99999),
    "observed": (26, 9),
    "codes": (27, 999999999),
    "snow": (30, 999),
    "rain": (33, 999),
    "period": (34, 99),
}


def times(count, start=START, step=HOUR):
    return [start + at * step for at in range(count)]


def _column(values, count):
    return [values] * count if np.isscalar(values) else list(values)


def epw(starts, header=EPW_HEADER, **columns):
    """Return an EPW with a row for the hour that begins at each time."""
    columns = {name: _column(values, len(starts)) for name, values in columns.items()}
    lines = []
    for row, start in enumerate(starts):
        cells = [start.year, start.month, start.day, start.hour + 1, 0, "?9", *[0] * 29]
        for name, (at, missing) in EPW_FIELDS.items():
            value = columns[name][row] if name in columns else None
            cells[at] = missing if value is None else value
        lines.append(",".join(map(str, cells)))
    return header + "\n".join(lines) + "\n"


def tmy3(starts, air_c):
    rows = (
        f"{start:%m/%d/%Y},{start.hour + 1:02}:00,{value},-9900"
        for start, value in zip(starts, air_c, strict=True)
    )
    header = (
        '1,"ZÜRICH",ZH,1.0,47.5,8.5,400\nDate (MM/DD/YYYY),Time (HH:MM),Dry-bulb (C),Hvis (m)\n'
    )
    return header + "\n".join(rows) + "\n"


def open_meteo_json(count=48, units=None, header=None, time=None, **columns):
    time = time or [f"{one:%Y-%m-%dT%H:%M}" for one in times(count)]
    hourly = {"time": time} | {name: _column(one, len(time)) for name, one in columns.items()}
    reply = PLACE | ZONE | (header or {}) | {"hourly_units": units or {}, "hourly": hourly}
    return json.dumps(reply, ensure_ascii=False)


def open_meteo_csv(*arguments, **keys):
    """Return the same as a download, between tables of the current weather and of days."""
    reply = json.loads(open_meteo_json(*arguments, **keys))
    hourly, units = reply.pop("hourly"), reply.pop("hourly_units")
    rows = [
        *(reply, reply.values(), []),
        *(["time", "temperature_2m (°C)"], ["2024-06-10T12:15", 50], []),
        [f"{name} ({units[name]})" if name in units else name for name in hourly],
        *zip(*hourly.values(), strict=True),
        *([], ["time", "weather_code (wmo code)"], ["2024-06-10", 3], ["2024-06-11", 3]),
    ]
    return "".join(",".join(map(str, row)).replace("None", "NaN") + "\n" for row in rows)


def parsed(text):
    return parse_weather_file(text.encode())
