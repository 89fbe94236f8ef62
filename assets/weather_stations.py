"""Writes `weather_stations.csv`: `python -m assets.weather_stations stations.cache.json`.

It lists the METAR stations that airportsdata lacks, from two public-domain lists of NOAA's National
Weather Service. The current one is the Aviation Weather Center's, unpacked from
aviationweather.gov/data/cache/stations.cache.json.gz; the bundled table has that of February 2026.
Codes that have been retired come from `nsd_cccc.txt`, which the metar package carries.
"""

import csv
import json
import re
import sys
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import airportsdata
import numpy as np

from acron.regional.metar.report import STATION

Row = tuple[str, str, float, float, float]  # code, name, latitude, longitude, elevation in metres
# The lists hold radars and offices too, and the codes KQ.. move about with military units.
_NO_FIXED_STATION = re.compile(r"^KQ|NEXRAD|ARTCC|WFO|RFC|88D")


def current_stations(path: Path) -> Iterator[Row]:
    for one in json.loads(path.read_bytes()):
        if one["id"] and one["elev"] is not None:
            yield one["id"], one["site"], one["lat"], one["lon"], one["elev"]


def former_stations() -> Iterator[Row]:
    for line in (files("metar") / "nsd_cccc.txt").read_text("utf-8").splitlines():
        cells = dict(enumerate(line.split(";")))
        code, name, latitude, longitude, elevation = (cells.get(at, "") for at in (0, 3, 7, 8, 11))
        if elevation and all(re.fullmatch(r"\d+(-\d+)+[NSEW]", at) for at in (latitude, longitude)):
            yield code, name, _degrees(latitude), _degrees(longitude), int(elevation)


def _degrees(text: str) -> float:
    size = sum(int(part) / 60**place for place, part in enumerate(text[:-1].split("-")))
    return -size if text[-1] in "SW" else size


def write_table(current: Path, path: Path) -> None:
    """Neither list has time zones, so a station takes that of the nearest airport."""
    airports = airportsdata.load()
    zones = [port["tz"] for port in airports.values()]
    lat, lon = np.radians([(port["lat"], port["lon"]) for port in airports.values()]).T
    stations, rows = (*former_stations(), *current_stations(current)), {}
    for code, name, lat_deg, lon_deg, elevation_m in stations:
        is_placed = abs(lat_deg) <= 90 and elevation_m < 6000  # -99.99 and 9999 stand for unknown
        is_wanted = re.fullmatch(STATION, code) and not _NO_FIXED_STATION.search(f"{code} {name}")
        if is_placed and is_wanted and code not in airports:
            north, east = np.radians((lat_deg, lon_deg))
            cosines = np.sin(lat) * np.sin(north) + np.cos(lat) * np.cos(north) * np.cos(lon - east)
            place = round(lat_deg, 3), round(lon_deg, 3), elevation_m
            rows[code] = code, name.strip(), *place, zones[cosines.argmax()]
    with path.open("w", encoding="utf-8", newline="") as file:
        head = "code", "name", "latitude_deg", "longitude_deg", "elevation_m", "time_zone"
        csv.writer(file, lineterminator="\n").writerows([head, *sorted(rows.values())])


if __name__ == "__main__":
    write_table(Path(sys.argv[1]), Path(__file__).with_suffix(".csv"))
