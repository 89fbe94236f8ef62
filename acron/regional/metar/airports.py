"""The look-up of a station: an airport of the airportsdata package, or a bundled station."""

import csv
from functools import cache
from typing import NamedTuple

from acron.core.paths import ASSETS
from acron.core.units import FOOT_M


class Airport(NamedTuple):
    name: str
    latitude_deg: float
    longitude_deg: float
    elevation_m: float
    time_zone: str  # an IANA name; empty where there is none


def find_airport(station: str) -> Airport | None:
    """Return the airport or other weather station with this ICAO code, if it is listed."""
    return _airports().get(station.upper()) or _weather_stations().get(station.upper())


@cache
def _airports() -> dict[str, Airport]:
    import airportsdata

    return {
        code: Airport(
            name=row["name"],
            latitude_deg=row["lat"],
            longitude_deg=row["lon"],
            elevation_m=FOOT_M * row["elevation"],
            time_zone=row["tz"],
        )
        for code, row in airportsdata.load().items()
    }


@cache
def _weather_stations() -> dict[str, Airport]:
    _, *rows = csv.reader((ASSETS / "weather_stations.csv").read_text("utf-8").splitlines())
    return {
        code: Airport(
            name=name,
            latitude_deg=float(latitude),
            longitude_deg=float(longitude),
            elevation_m=float(elevation),
            time_zone=zone,
        )
        for code, name, latitude, longitude, elevation, zone in rows
    }
